"""The five evaluators: from tallies to estimates, intervals and tests."""

import numpy as np

from nonparam import stats
from nonparam.evaluation.evaluator import RATES
from nonparam.evaluation.tally import Tally
from nonparam.stats import Difference, Interval
from nonparam.stats.basics import Numbers
from nonparam.stats.folds import overlap_factor


def fold_method(measure: str, method: str) -> str:
    """ise has no held-out rows: its folds are one fit, jackknifed."""
    return "jackknife" if measure == "ise" and method != "textbook" else method


def method_used(tally: Tally) -> str:
    """The name that the results give to the method."""
    setup = tally.setup
    if setup.measure == "auc":
        return "delong"
    method = fold_method(setup.measure, setup.evaluator.method_name)
    return "group_t" if method == "mcnemar" and setup.dataset.groups is not None else method


def estimate(tally: Tally) -> Interval:
    """Each value's own loss, with its interval."""
    setup = tally.setup
    evaluator, confidence = setup.evaluator, setup.evaluator.confidence
    if setup.measure == "auc":
        found = [stats.auc_interval(row, *_auc_terms(tally)) for row in _tested_scores(tally)]
        return Interval(*np.array(found).T)
    if evaluator.uses_folds:
        return _over_folds(tally)
    method = evaluator.method if evaluator.method in ("textbook", "wilson") else "clopper_pearson"
    n = _independent_rows(tally, tally.wrong)
    rate = tally.losses[:, 0]
    return Interval(
        rate, *stats.binomial_interval(rate * n, n, confidence, method, evaluator.side)[1:]
    )


def compare(tally: Tally, baseline: Tally) -> Difference:
    """Each value's loss minus the baseline's, with its interval and p-value."""
    setup = tally.setup
    evaluator, confidence = setup.evaluator, setup.evaluator.confidence
    if setup.measure == "auc":
        (theirs,), terms = _tested_scores(baseline), _auc_terms(tally)
        found = [stats.auc_difference(row, theirs, *terms) for row in _tested_scores(tally)]
        return Difference(*np.array(found).T)
    if evaluator.name == "paired_t":
        return paired_losses(tally.losses, baseline.losses, **_fold_terms(tally, tally.disputed))
    ours, theirs = tally.losses[:, 0], baseline.losses[:, 0]
    if evaluator.name == "two_hypothesis":
        n_a, n_b = (_independent_rows(side, side.wrong) for side in (tally, baseline))
        method = evaluator.method_name
        return stats.two_proportions(ours * n_a, n_a, theirs * n_b, n_b, confidence, method)
    if evaluator.method == "textbook":  # the classroom gives the difference, and no test
        return Difference(ours - theirs, *np.full((3, len(ours)), np.nan))
    only_a = np.maximum(tally.disputed + tally.wrong - baseline.wrong, 0) // 2
    only_b = np.maximum(tally.disputed - only_a, 0)
    if setup.dataset.groups is None:
        return stats.mcnemar(only_a[:, 0], only_b[:, 0], tally.n_test[0], confidence)
    return stats.paired_groups(only_a, only_b, tally.unit_sizes, confidence)


def _independent_rows(tally: Tally, counts: np.ndarray) -> Numbers:
    """The tested rows or, with groups, how many independent rows they are worth."""
    if tally.setup.dataset.groups is None:
        return tally.n_test.sum()
    confidence = tally.setup.evaluator.confidence
    # Value by value, since there may be nearly as many groups as rows.
    return np.array([stats.effective_rows(row, tally.unit_sizes, confidence) for row in counts])


def _fold_terms(tally: Tally, counts: np.ndarray) -> dict[str, Numbers]:
    """The keywords of `stats.cv_interval` and `stats.paired_t`."""
    setup = tally.setup
    terms = {
        "n": _independent_rows(tally, counts) if setup.measure in RATES else None,
        "confidence": setup.evaluator.confidence,
        "method": fold_method(setup.measure, setup.evaluator.method_name),
    }
    if tally.n_groups is not None:  # only folds of whole groups differ in size by more than a row
        terms.update(sizes=tally.n_test, groups=tally.n_groups.sum())
    return terms


def _over_folds(tally: Tally) -> Interval:
    terms = _fold_terms(tally, tally.wrong)
    measure, method = tally.setup.measure, terms["method"]
    finite: Numbers = np.isfinite(tally.losses).all(axis=1)
    mean, low, high = stats.cv_interval(np.where(finite[:, None], tally.losses, 0.0), **terms)
    if method == "jackknife":  # a squared error is skewed, and its logarithm much less so
        with np.errstate(all="ignore"):
            factor = np.exp(np.minimum((high - mean) / mean, 100))
        low, high = mean / factor, mean * factor
    elif measure == "mse" and method != "textbook":
        low = np.maximum(low, 0)
    # One row of infinite loss makes the expected loss infinite.
    return Interval(*np.where(finite, [mean, low, high], np.inf))


def paired_losses(ours: np.ndarray, theirs: np.ndarray, **terms: Numbers) -> Difference:
    """`stats.paired_t` on losses (values, folds). An infinite one leaves nothing to test."""
    with np.errstate(invalid="ignore"):
        differences, untested = ours - theirs, ours.mean(axis=1) - theirs.mean(axis=1)
    finite: Numbers = np.isfinite(differences).all(axis=1)
    found = stats.paired_t(np.where(finite[:, None], differences, 0), **terms)
    otherwise = (untested, -np.inf, np.inf, 1.0)
    return Difference(*(np.where(finite, *pair) for pair in zip(found, otherwise, strict=True)))


def _tested_scores(tally: Tally) -> list[np.ndarray]:
    """Each value's scores, pooled over the folds. A failed value's are zeros, never reported."""
    tested = tally.splits.tested
    return [
        np.zeros(tested.sum()) if position in tally.reasons else row[tested]
        for position, row in enumerate(tally.scores)
    ]


def _auc_terms(tally: Tally) -> tuple[np.ndarray, float, np.ndarray | None, float]:
    setup, tested, count = tally.setup, tally.splits.tested, tally.splits.count
    groups = None if setup.dataset.groups is None else setup.dataset.groups[tested]
    # Where the scored rows also train, widen as for folds: in sample, each row is a fold.
    folds = len(tested) if tally.splits.in_sample else count
    widen = overlap_factor(folds) if folds > 1 else 1.0
    return setup.is_outlier[tested], setup.evaluator.confidence, groups, widen
