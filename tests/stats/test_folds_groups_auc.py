import numpy as np
import pytest
from scipy import stats as scipy_stats
from sklearn.metrics import roc_auc_score

from nonparam import InputError, stats

DIFFERENCES = [0.05, 0.02, 0.04, 0, 0.03]


@pytest.mark.parametrize(("method", "half"), [("corrected_t", 0.03583), ("textbook", 0.02388)])
def test_worked_paired_t(method, half):
    found = stats.paired_t(DIFFERENCES, 500, method=method)
    assert found[:3] == pytest.approx((0.028, 0.028 - half, 0.028 + half), abs=5e-6)


def test_textbook_paired_t_is_scipys():
    found = stats.paired_t(DIFFERENCES, method="textbook")
    theirs = scipy_stats.ttest_1samp(DIFFERENCES, 0)
    assert found.p_value == pytest.approx(theirs.pvalue)
    assert found[1:3] == pytest.approx(tuple(theirs.confidence_interval()))


def test_the_same_errors_in_every_fold():
    found = stats.paired_t([0] * 10, 100)
    assert found == pytest.approx((0, np.log(0.05) / 100, -np.log(0.05) / 100, 1))


def test_identical_differences_prove_no_more_than_their_number_allows():
    assert stats.paired_t([0.1] * 5, 20).p_value == pytest.approx(np.exp(-2))
    assert stats.paired_t([0.1] * 5).p_value == pytest.approx(2 / 2**5)
    assert stats.paired_t([0.1] * 10, 20, method="textbook").p_value == pytest.approx(2 / 2**10)
    assert stats.paired_t([1.0] * 10, 10**6).p_value > 0


@pytest.mark.parametrize("n", [None, 40])
@pytest.mark.parametrize("method", ["corrected_t", "textbook"])
def test_paired_t_interval_agrees_with_its_p_value(n, method):
    differences = np.random.default_rng(0).integers(0, 3, (500, 4)) / 10
    found = stats.paired_t(differences, n, 0.9, method)
    assert np.array_equal((found.low > 0) | (found.high < 0), found.p_value < 0.1)
    assert 0 < (found.p_value < 0.1).sum() < 500


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_cv_interval_follows_its_formula_at_any_scale(scale):
    losses = np.random.default_rng(1).random(7)
    half = scipy_stats.t.ppf(0.975, 6) * losses.std(ddof=1) * np.sqrt(1 / 7 + 1 / 6)
    found = np.array(stats.cv_interval(losses * scale)) / scale
    assert found == pytest.approx(losses.mean() + np.array([0, -half, half]))


def test_cv_interval_of_errors_holds_clopper_pearson_and_stays_in_range():
    assert stats.cv_interval([0.3] * 4, 40)[1:] == pytest.approx((0.1656, 0.4653), abs=5e-5)
    assert stats.cv_interval([0, 1, 0.5], 30)[1:] == (0, 1)


def test_too_few_or_infinite_folds_are_refused():
    for folds in ([0.1], [0.1, np.inf]):
        with pytest.raises(InputError, match="two or more folds"):
            stats.cv_interval(folds)


def test_holm_follows_its_definition():
    p = np.random.default_rng(2).random(12) ** 3
    ranked = sorted(p)
    naive = [min(1, max((12 - j) * q for j, q in enumerate(ranked) if q <= own)) for own in p]
    assert stats.holm([*p, np.nan]) == pytest.approx([*naive, np.nan], nan_ok=True)


def test_effective_rows_lie_between_the_groups_and_the_rows():
    sizes = np.full(200, 20)
    independent = np.random.default_rng(3).binomial(20, 0.3, 200)
    assert 3000 < stats.effective_rows(independent, sizes) <= 4000
    assert stats.effective_rows(20 * (independent > 6), sizes) == pytest.approx(200)
    assert stats.effective_rows(0 * sizes, sizes) == pytest.approx(200)


@pytest.mark.parametrize("shape", [0.02, 0.3, 5])
def test_grouped_intervals_cover_however_much_groups_differ(shape):
    random = np.random.default_rng(4)
    sizes = random.integers(5, 60, 10)
    errors, others = random.binomial(sizes, random.beta(shape, 9 * shape, (2, 2000, 10)))
    n = stats.effective_rows(errors, sizes)
    found = stats.binomial_interval(errors.sum(axis=1) / sizes.sum() * n, n)
    assert np.mean((found.low <= 0.1) & (found.high >= 0.1)) > 0.94
    paired = stats.paired_groups(errors // 2, others // 2, sizes)
    assert np.mean(paired.p_value < 0.05) < 0.06


def test_roc_auc_agrees_with_scikit_learn_under_ties():
    random = np.random.default_rng(5)
    for _ in range(20):
        labels = np.arange(40) < random.integers(1, 39)
        scores = random.integers(0, 6, 40) + labels
        assert stats.roc_auc(scores, labels) == pytest.approx(roc_auc_score(labels, scores))


def test_auc_difference_has_delongs_variance():
    random = np.random.default_rng(6)
    labels = np.arange(1000) < 500
    a, b = random.normal(size=(2, 1000)) + labels
    wins = (a[:500, None] > a[500:]).astype(float) - (b[:500, None] > b[500:])
    error = np.sqrt((wins.mean(0).var(ddof=1) + wins.mean(1).var(ddof=1)) / 500)
    found = stats.auc_difference(a, b, labels)
    assert found.diff == pytest.approx(wins.mean())
    assert found.high - found.diff == pytest.approx(scipy_stats.t.ppf(0.975, 499) * error)


def test_copies_in_one_group_do_not_narrow_the_auc_interval():
    labels = np.arange(60) < 20
    scores = np.random.default_rng(7).normal(size=60) + labels
    copies = stats.auc_interval(scores.repeat(5), labels.repeat(5), groups=np.arange(60).repeat(5))
    assert copies == pytest.approx(stats.auc_interval(scores, labels))


@pytest.mark.parametrize("groups", [6, 15])
def test_a_skewed_loss_in_few_groups_is_covered(groups):
    losses = np.random.default_rng(8).chisquare(1, (4000, groups))
    for found in (stats.cv_interval(losses, groups=groups), stats.paired_t(losses, groups=groups)):
        assert np.mean((found.low <= 1) & (found.high >= 1)) >= 0.95
