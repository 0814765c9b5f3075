"""The histogram, and the empirical distribution function."""

import numpy as np
from numpy.typing import ArrayLike

from nonparam.checks import InputError, check_positive
from nonparam.learners.base import Sweep
from nonparam.learners.bins import BinnedLearner
from nonparam.learners.density import BandwidthDensity, log_mean
from nonparam.search.rows import as_rows
from nonparam.search.sites import Sites


class HistogramDensity(BandwidthDensity, BinnedLearner):
    """#{rows in the same bin}/(Nhᵈ). Bins as for `Regressogram`, `h` as for `KernelDensity`.

    >>> np.exp(HistogramDensity(h=2).fit([[0], [1], [2], [5]]).score_samples([[1.5], [9]]))
    array([0.25, 0.  ])
    """

    name = "histogram"
    kernel = "triangular"  # for the rules: it is what a histogram averages to over all origins

    def _store(self, rows: np.ndarray, targets: None) -> None:
        self._keep(Sites(rows))

    def _sweep(self, queries: np.ndarray, values: np.ndarray, own: np.ndarray | None) -> Sweep:
        (counts,) = self._totals_at(queries, values)
        if own is not None:
            counts -= self._sites.counts[self._sites.of_row[own]]
        with np.errstate(divide="ignore"):
            logs = np.log(counts) - self._log_rows_left(own)
        return Sweep(
            logs - self.n_features_in_ * np.log(values)[:, None], (counts == 0).sum(axis=1)
        )

    def _log_squared_integral(self, values: np.ndarray, sample: np.ndarray | None) -> np.ndarray:
        if sample is not None:
            return log_mean(self._sweep(sample, values, None).answers)
        squares = [(self._bins(h)[1] ** 2).sum() for h in values.tolist()]
        return np.log(squares) - 2 * np.log(self.n_rows_) - self.n_features_in_ * np.log(values)


def ecdf(sample: ArrayLike, x: ArrayLike | None = None, h: float | None = None) -> np.ndarray:
    """F(x), the share of `sample` at or below each x; with `h`, (F(x + h) - F(x))/h.

    `x` defaults to the sample itself. For a sample of shape (N, d), F counts the rows at or below x
    in every feature, and the quotient is the share in the cube (x, x + h], over hᵈ.

    >>> ecdf([1, 2, 2, 4], [0, 2, 3])
    array([0.  , 0.75, 0.75])
    >>> ecdf([1, 2, 2, 4], [1], h=2)
    array([0.25])
    """
    rows = as_rows(sample, "sample", training=True)
    at = rows if x is None else as_rows(np.atleast_1d(x), "x")
    if at.shape[1] != rows.shape[1]:
        raise InputError(
            f"x has {at.shape[1]} features and the sample {rows.shape[1]}. Give both the same."
        )
    if h is not None:
        check_positive("h", h, "ecdf")
    lows, highs = (np.full_like(at, -np.inf), at) if h is None else (at, at + h)
    if rows.shape[1] == 1:
        values = np.sort(rows[:, 0])
        counts = np.searchsorted(values, highs[:, 0], "right") - np.searchsorted(
            values, lows[:, 0], "right"
        )
    else:
        counts = np.array(
            [((rows > a) & (rows <= b)).all(axis=1).sum() for a, b in zip(lows, highs, strict=True)]
        )
    shares = counts / len(rows) / (1 if h is None else h ** rows.shape[1])
    return shares[0] if x is not None and np.ndim(x) == 0 else shares
