"""Means over cross-validation folds, whose training parts overlap."""

import numpy as np

from nonparam.checks import InputError, check_choice
from nonparam.stats.basics import Difference, Interval, Numbers, plain, t_test, t_value
from nonparam.stats.groups import pooled_mean
from nonparam.stats.proportions import binomial_interval

METHODS = ("corrected_t", "jackknife", "textbook")


def overlap_factor(count: int, method: str = "corrected_t") -> float:
    """What s/√K is multiplied by, because the K folds share their training rows.

    corrected_t: Nadeau and Bengio's √(1/K + n_test/n_train), where n_test/n_train = 1/(K − 1).
    jackknife: for a figure of the fitted model alone, which no held-out row enters.
    """
    check_choice("method", method, METHODS)
    corrected = float(np.sqrt(1 + count / (count - 1)))
    return {"corrected_t": corrected, "jackknife": max(count - 1, corrected), "textbook": 1}[method]


def _few_groups_factor(groups: int | None, count: int, confidence: float) -> float:
    """What widens t where the groups are few: losses are skewed, and the bad groups often unseen.

    It is the Cornish–Fisher correction for groups whose loss is one squared normal draw each.
    Without it, 15 groups give 8–13% false alarms at the 5% level.
    """
    t = t_value(confidence, count - 1)
    return float(1 + np.sqrt(8 / groups) * (2 * t * t + 1) / (6 * t)) if groups else 1.0


def _mean_and_error(folds: Numbers, sizes: Numbers, method: str) -> tuple[Numbers, Numbers, int]:
    folds = np.atleast_1d(np.asarray(folds, dtype=float))
    count = folds.shape[-1]
    if count < 2 or not np.isfinite(folds).all():
        raise InputError("Give one finite number for each of two or more folds.")
    sizes = np.ones(count) if sizes is None else np.asarray(sizes)
    mean, error = pooled_mean(folds * sizes, sizes)
    return mean, error * overlap_factor(count, method), count


def cv_interval(
    losses: Numbers,
    n: Numbers = None,
    confidence: float = 0.95,
    method: str = "corrected_t",
    sizes: Numbers = None,
    groups: int | None = None,
) -> Interval:
    """One learner's expected loss, from its loss in each of K folds.

    For error rates give `n`, the rows in all folds together: the interval then also contains
    Clopper–Pearson's. `sizes` weighs folds by their rows. For other losses, give the number of
    `groups` if the rows come in groups.

    >>> [round(x, 4) for x in cv_interval([0, 0, 0], n=30)]
    [0.0, 0.0, 0.1157]
    """
    mean, error, count = _mean_and_error(losses, sizes, method)
    half = t_value(confidence, count - 1) * error
    low, high = mean - half, mean + half
    if n is not None and method != "textbook":
        pooled = binomial_interval(mean * n, n, confidence)
        low, high = np.clip(low, 0, pooled.low), np.clip(high, pooled.high, 1)
    elif method != "textbook":
        high = mean + half * _few_groups_factor(groups, count, confidence)
    return Interval(*plain(mean, low, high))


def paired_t(
    differences: Numbers,
    n: Numbers = None,
    confidence: float = 0.95,
    method: str = "corrected_t",
    sizes: Numbers = None,
    groups: int | None = None,
) -> Difference:
    """Two algorithms on the same K folds, from the difference of their losses in each.

    For error rates give `n`, the rows in all folds together, which puts a floor under the width.
    `sizes` weighs folds by their rows; `groups` is their number, if the rows come in groups.

    >>> found = paired_t([0.05, 0.02, 0.04, 0, 0.03], n=500)
    >>> round(found.diff, 3), round(found.high - found.diff, 5)
    (0.028, 0.03583)
    """
    mean, error, count = _mean_and_error(differences, sizes, method)
    if method == "textbook":
        return t_test(mean, error, count, confidence)
    return t_test(mean, error * _few_groups_factor(groups, count, confidence), count, confidence, n)
