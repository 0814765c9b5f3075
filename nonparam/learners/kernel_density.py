"""The kernel density estimator and its simplest case, the naive estimator."""

from typing import Any

import numpy as np

from nonparam.learners.base import Sweep
from nonparam.learners.density import BandwidthDensity, log_mean
from nonparam.learners.kernel_learner import KernelLearner
from nonparam.learners.quadrature import LATTICE_STEP, lattice_near
from nonparam.learners.whitening import Whitening, check_covariance
from nonparam.search.kernel_sums import KernelSums
from nonparam.search.kernels import SHAPES, log_volume, overlap
from nonparam.search.sites import Sites


class KernelDensity(BandwidthDensity, KernelLearner):
    """ΣK((x - xᵗ)/h)/(Nhᵈ). `score_samples` is its logarithm.

    `h` is a number, or "auto", "sj", "silverman" or "cv"; the one in use is `h_`. `kernel` is as
    for `ParzenClassifier`. `covariance` is None for a spheric kernel; or a matrix S, or "estimate"
    for the data's own, for an ellipsoid one whose Gaussian has covariance h²S.

    >>> density = KernelDensity(h=1).fit([[0, 5], [1, 5], [2, 5]])
    >>> np.exp(density.score_samples([[1, 5]])).round(6)
    array([0.117407])
    """

    name = "kde"

    def __init__(
        self, h: float | str = "auto", kernel: str = "gaussian", covariance: Any = None
    ) -> None:
        self.h, self.kernel, self.covariance = h, kernel, covariance

    def check(self, n_rows: int, n_features: int) -> None:
        super().check(n_rows, n_features)
        check_covariance(self.covariance, n_rows, n_features)

    def _store(self, rows: np.ndarray, targets: None) -> None:
        self._whiten = Whitening(self.covariance, rows)
        self._sites = Sites(self._whiten(rows))
        self._sums = KernelSums(self._sites.points, self._sites.counts)

    def _tuning_space(self, rows: np.ndarray) -> np.ndarray:
        return self._sites.rows

    def _sweep(self, queries: np.ndarray, values: np.ndarray, own: np.ndarray | None) -> Sweep:
        sites = None if own is None else self._sites.of_row[own]
        logs = self._sums.log_at(self._whiten(queries), values, SHAPES[self.kernel], sites).T
        unit = log_volume(self.kernel, self.n_features_in_)
        logs = logs - self._log_rows_left(own) - (unit + self._log_size(values))[:, None]
        return Sweep(logs, np.isinf(logs).sum(axis=1) if SHAPES[self.kernel].compact else None)

    def _log_size(self, values: np.ndarray) -> np.ndarray:
        return self.n_features_in_ * np.log(values) + self._whiten.log_volume

    def _log_squared_integral(self, values: np.ndarray, sample: np.ndarray | None) -> np.ndarray:
        if sample is not None:
            logs = self._log_mean_overlap(values, self._whiten(sample), None)
        else:
            logs = np.array([self._log_on_lattice(h) for h in values.tolist()])
            if (rest := np.isnan(logs)).any():
                logs[rest] = self._log_mean_overlap(
                    values[rest], self._sites.points, self._sites.counts
                )
        return logs - np.log(self.n_rows_) - self._log_size(values)

    def _log_on_lattice(self, h: float) -> float:
        """As `_log_mean_overlap`, but in linear time, where rows outnumber a lattice. Else NaN."""
        sites, d = self._sites, self.n_features_in_
        nodes = lattice_near(sites.points, h, 2 * len(sites)) if self.kernel == "gaussian" else None
        if nodes is None:
            return np.nan
        logs = self._sums.log_at(nodes, np.array([h]), SHAPES[self.kernel])[:, 0]
        total = log_mean(2 * (logs - log_volume(self.kernel, d))) + np.log(
            len(nodes) / sites.n_rows
        )
        return float(total + d * np.log(LATTICE_STEP))

    def _log_mean_overlap(self, values: np.ndarray, points: np.ndarray, weights: Any) -> np.ndarray:
        """The closed form: the mean over the points of their kernel's overlap with all rows'."""
        terms = overlap(self.kernel, self.n_features_in_)
        logs = np.empty((len(terms), len(values)))
        step = 1 + 2**21 // len(points)
        for row, term in zip(logs, terms, strict=True):
            for at in range(0, len(values), step):
                sums = self._sums.log_at(points, values[at : at + step] * term.stretch, term.kernel)
                row[at : at + step] = log_mean(sums.T, weights) + term.log_factor
        shares = sum(
            term.sign * np.exp(row - logs[0]) for row, term in zip(logs, terms, strict=True)
        )
        return logs[0] + np.log(shares)


class NaiveDensity(KernelDensity):
    """The share of rows nearer than h, over the volume of that ball: the box kernel.

    >>> np.exp(NaiveDensity(h=1).fit([[0], [1], [2], [3]]).score_samples([[0.5]]))
    array([0.25])
    """

    name = "naive"
    kernel = "box"
    covariance = None

    def __init__(self, h: float | str = "auto") -> None:
        self.h = h
