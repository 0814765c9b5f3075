"""The area under the ROC curve: how often an outlier scores above a normal row."""

import numpy as np

from nonparam.checks import InputError
from nonparam.stats.basics import Difference, Interval, Numbers, t_test
from nonparam.stats.groups import cautious_size
from nonparam.stats.proportions import binomial_interval


def _share_below(scores: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each score, the share of `others` under it. A tie counts half."""
    others = np.sort(others)
    return (others.searchsorted(scores) + others.searchsorted(scores, "right")) / (2 * len(others))


def _influences(scores: Numbers, is_outlier: Numbers) -> tuple[float, np.ndarray]:
    """The area, and how far each row moves it (DeLong's placements)."""
    scores, is_outlier = np.asarray(scores, dtype=float), np.asarray(is_outlier, dtype=bool)
    if scores.shape != is_outlier.shape or np.isnan(scores).any():
        raise InputError("ROC AUC needs one score, not NaN, for each label.")
    outliers, normal = scores[is_outlier], scores[~is_outlier]
    if not len(outliers) or not len(normal):
        raise InputError("ROC AUC needs both outliers and normal rows.")
    placements = _share_below(outliers, normal)
    area = float(placements.mean())
    influences = np.empty(len(scores))
    influences[is_outlier] = (placements - area) / len(outliers)
    influences[~is_outlier] = (1 - _share_below(normal, outliers) - area) / len(normal)
    return area, influences


def _error(influences: np.ndarray, is_outlier: Numbers, groups: Numbers) -> tuple[float, int]:
    """The standard error, and the number of independent rows or groups of the rarer kind."""
    is_outlier = np.asarray(is_outlier, dtype=bool)
    units = min(int(is_outlier.sum()), int((~is_outlier).sum()))
    if groups is not None:
        codes = np.unique(groups, return_inverse=True)[1]
        influences = np.bincount(codes, influences)
        units = min(len(np.unique(codes[is_outlier])), len(np.unique(codes[~is_outlier])))
    return float(np.sqrt(np.square(influences).sum() * units / max(units - 1, 1))), units


def roc_auc(scores: Numbers, is_outlier: Numbers) -> float:
    """The area alone. Higher scores mean stranger rows.

    >>> roc_auc([1, 2, 3, 4], [False, True, False, True])
    0.75
    """
    return _influences(scores, is_outlier)[0]


def auc_interval(
    scores: Numbers,
    is_outlier: Numbers,
    confidence: float = 0.95,
    groups: Numbers = None,
    widen: float = 1.0,
) -> Interval:
    """The area, with Clopper–Pearson limits at the sample size that DeLong's variance implies.

    Unlike area ± z·error it keeps a width at an area of 1. `widen` multiplies the error.

    >>> round(auc_interval(range(100), [False] * 70 + [True] * 30).low, 4)
    0.8843
    """
    area, influences = _influences(scores, is_outlier)
    error, units = _error(influences, is_outlier, groups)
    n = cautious_size(area, widen * error, units, events=units * min(area, 1 - area))
    return Interval(area, *binomial_interval(area * n, n, confidence)[1:])


def auc_difference(
    scores_a: Numbers,
    scores_b: Numbers,
    is_outlier: Numbers,
    confidence: float = 0.95,
    groups: Numbers = None,
    widen: float = 1.0,
) -> Difference:
    """A's area minus B's on the same rows: DeLong's test, with the floor of `paired_t`.

    >>> auc_difference([1, 2, 3, 4], [1, 2, 3, 4], [False, True, False, True]).p_value
    1.0
    """
    area_a, influences_a = _influences(scores_a, is_outlier)
    area_b, influences_b = _influences(scores_b, is_outlier)
    error, units = _error(influences_a - influences_b, is_outlier, groups)
    return t_test(np.float64(area_a - area_b), widen * error, max(units, 2), confidence, units)
