import numpy as np
import pytest

from nonparam import Evaluator, InputError
from nonparam.evaluation.splits import Rows, make_splits


def random_rows(seed, grouped=False):
    random = np.random.default_rng(seed)
    count = int(random.integers(60, 200))
    groups = random.integers(0, 25, count) if grouped else None
    return Rows(count, random.choice(3, count, p=[0.7, 0.25, 0.05]), groups)


@pytest.mark.parametrize("seed", range(5))
def test_folds_test_every_row_once_and_are_stratified(seed):
    rows = random_rows(seed)
    splits = make_splits(rows, Evaluator("cv", folds=7), seed)[0]
    tests = [splits.test(fold) for fold in range(7)]
    assert sorted(np.concatenate(tests)) == list(range(rows.count))
    for fold, test in enumerate(tests):
        assert sorted([*test, *splits.train(fold)]) == list(range(rows.count))
    counts = np.array([np.bincount(rows.classes[test], minlength=3) for test in tests])
    assert np.ptp(counts, axis=0).max() <= 1
    assert np.ptp(counts.sum(axis=1)) <= 1


@pytest.mark.parametrize("name", ["binomial", "cv", "two_hypothesis", "paired_holdout", "paired_t"])
def test_groups_stay_whole(name):
    rows = random_rows(0, grouped=True)
    for splits in make_splits(rows, Evaluator(name), 0):
        for fold in range(splits.count):
            test = splits.test(fold)
            assert np.isin(rows.groups, rows.groups[test]).sum() == len(test) > 0


def test_two_hypothesis_halves_the_held_out_third():
    rows = Rows(120, np.arange(120) % 2)
    ours, theirs = make_splits(rows, Evaluator("two_hypothesis"), 0)
    held = make_splits(rows, Evaluator("binomial"), 0)[0].test(0)
    assert len(ours.test(0)) == len(theirs.test(0)) == 20
    assert sorted([*ours.test(0), *theirs.test(0)]) == held.tolist()
    assert np.array_equal(ours.train(0), theirs.train(0))


def test_the_seed_alone_shuffles_the_folds():
    def part(name, seed):
        return make_splits(Rows(50), Evaluator(name), seed)[0].part.tolist()

    assert part("cv", 1) == part("paired_t", 1) != part("cv", 2)


def test_own_test_rows_are_the_hold_out_and_are_never_folded():
    rows = Rows(40, is_test=np.arange(40) >= 30)
    assert make_splits(rows, Evaluator("binomial"), 0)[0].test(0).tolist() == list(range(30, 40))
    splits = make_splits(rows, Evaluator("cv"), 0)[0]
    assert max(max(*splits.train(fold), *splits.test(fold)) for fold in range(10)) == 29


def test_few_groups_are_one_fold_each_unless_more_folds_are_asked_for():
    rows = Rows(40, groups=np.arange(40) % 4)
    assert make_splits(rows, Evaluator("cv"), 0)[0].count == 4
    with pytest.raises(InputError, match="folds=5 is more than the 4 groups"):
        make_splits(rows, Evaluator("cv", folds=5), 0)
    with pytest.raises(InputError, match=r"held-out groups.*paired_t"):
        make_splits(rows, Evaluator("two_hypothesis"), 0)
    with pytest.raises(InputError, match="3 or more"):
        make_splits(Rows(40, groups=np.arange(40) % 2), Evaluator("cv"), 0)
