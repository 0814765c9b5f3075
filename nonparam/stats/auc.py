"""The area under the ROC curve: how often a positive row scores above a negative one."""

import numpy as np

from nonparam.checks import InputError
from nonparam.stats.basics import Difference, Interval, Numbers, t_test
from nonparam.stats.groups import effective_sample_size
from nonparam.stats.proportions import binomial_interval


def placements(
    scores: np.ndarray, is_positive: np.ndarray, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """For each row of `scores`: the area, and how far each column moves it for each unit of its
    weight (DeLong's placements)."""
    scores = np.ascontiguousarray(scores)
    count, lines = scores.shape[1], np.arange(len(scores))[:, None]
    order = scores.argsort(axis=-1) + count * lines
    ranked, ranks = np.take(scores, order), np.zeros(scores.shape, np.intp)
    np.cumsum(ranked[:, 1:] != ranked[:, :-1], axis=1, out=ranks[:, 1:])
    # Each score's cell in a table of (row of scores, distinct score, kind of row). Votes tie
    # heavily, which keeps that table small.
    cells, width = np.empty_like(ranks), int(ranks[:, -1].max()) + 1
    cells.ravel()[order] = 2 * (ranks + width * lines)
    cells += is_positive
    repeated = None if weights is None else np.tile(weights, len(scores))
    sizes = np.bincount(cells.ravel(), repeated, 2 * width * len(scores)).reshape(-1, width, 2)
    running = sizes.cumsum(axis=1)
    totals = running[:, -1:]
    below = (running - sizes / 2) / totals  # a tie counts half
    # Added one by one, so that the table's width, which other rows set, changes no bit.
    area = (below[..., 0] * sizes[..., 1]).cumsum(axis=1)[:, -1:] / totals[..., 1]
    effects = np.stack([1 - below[..., 1] - area, below[..., 0] - area], axis=2) / totals
    return area, effects.ravel()[cells]


def _influences(scores: Numbers, is_outlier: Numbers) -> tuple[float, np.ndarray]:
    scores, is_outlier = np.asarray(scores, dtype=float), np.asarray(is_outlier, dtype=bool)
    if scores.shape != is_outlier.shape or np.isnan(scores).any():
        raise InputError("ROC AUC needs one score, not NaN, for each label.")
    if is_outlier.all() or not is_outlier.any():
        raise InputError("ROC AUC needs both outliers and normal rows.")
    area, influences = placements(scores[None], is_outlier)
    return area.item(), influences[0]


def _error(influences: np.ndarray, is_outlier: Numbers, groups: Numbers) -> tuple[float, int]:
    """The standard error, and the number of independent rows or groups of the rarer kind."""
    is_outlier = np.asarray(is_outlier, dtype=bool)
    units = min(int(is_outlier.sum()), int((~is_outlier).sum()))
    if groups is not None:
        codes = np.unique(groups, return_inverse=True)[1]
        influences = np.bincount(codes, influences)
        units = min(len(np.unique(codes[is_outlier])), len(np.unique(codes[~is_outlier])))
    return float(np.sqrt(np.square(influences).sum() * units / max(units - 1, 1))), units


def share_interval(share: Numbers, error: Numbers, units: float, confidence: float) -> Interval:
    """Clopper–Pearson's limits at the sample size that a share's standard error implies.

    Unlike share ± z·error they keep a width at 0 and 1. `units` is the least that it can be worth.
    """
    share = np.clip(share, 0, 1)
    n = effective_sample_size(share, error, units, events=units * np.minimum(share, 1 - share))
    return binomial_interval(share * n, n, confidence)


def roc_auc(scores: Numbers, is_outlier: Numbers) -> float:
    """Measure how often an outlier scores above a normal row. A tie counts half.

    Parameters
    ----------
    scores : array-like of shape (rows,)
        Higher scores mean stranger rows.
    is_outlier : array-like of shape (rows,)
        True for the outliers, or for the positive class.

    Returns
    -------
    float
        The area under the ROC curve.

    Examples
    --------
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
    """Put an interval around a ROC AUC.

    The limits are Clopper–Pearson's at the sample size that DeLong's variance implies, so they
    keep a width at an area of 1.

    Parameters
    ----------
    scores, is_outlier : array-like of shape (rows,)
        As for `roc_auc`.
    confidence : float, default=0.95
        The level.
    groups : array-like of shape (rows,), optional
        The uncertainty is then taken between the groups.
    widen : float, default=1
        A multiplier for the standard error.

    Returns
    -------
    Interval
        The area and its limits.

    Examples
    --------
    >>> round(auc_interval(range(100), [False] * 70 + [True] * 30).low, 4)
    0.8843
    """
    area, influences = _influences(scores, is_outlier)
    error, units = _error(influences, is_outlier, groups)
    return share_interval(area, widen * error, units, confidence)


def auc_difference(
    scores_a: Numbers,
    scores_b: Numbers,
    is_outlier: Numbers,
    confidence: float = 0.95,
    groups: Numbers = None,
    widen: float = 1.0,
) -> Difference:
    """Compare two ROC AUCs on the same rows, by DeLong's variance and Student's t.

    Parameters
    ----------
    scores_a, scores_b, is_outlier : array-like of shape (rows,)
        As for `roc_auc`.
    confidence : float, default=0.95
        The level.
    groups : array-like of shape (rows,), optional
        The uncertainty is then taken between the groups.
    widen : float, default=1
        A multiplier for the standard error.

    Returns
    -------
    Difference
        A's area minus B's, its limits and its p-value. The degrees of freedom are one fewer than
        the rows of the rarer kind.

    Examples
    --------
    >>> auc_difference([1, 2, 3, 4], [1, 2, 3, 4], [False, True, False, True]).p_value
    1.0
    """
    area_a, influences_a = _influences(scores_a, is_outlier)
    area_b, influences_b = _influences(scores_b, is_outlier)
    error, units = _error(influences_a - influences_b, is_outlier, groups)
    return t_test(np.float64(area_a - area_b), widen * error, max(units - 1, 1), confidence)
