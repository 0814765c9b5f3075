"""What the histogram and the regressogram share: bins, of which only occupied ones exist."""

import math
from collections.abc import Iterator
from numbers import Real
from typing import Any

import numpy as np

from nonparam.checks import InputError
from nonparam.learners.base import Learner
from nonparam.search.sites import Sites

_MOST_BINS = 1e14  # from the origin, along a feature: past it rounding blurs the edges together


def bin_numbers(rows: np.ndarray, h: float, origin: Any) -> np.ndarray:
    """m for each value in [origin + mh, origin + (m + 1)h). Within rounding of an edge is on it."""
    with np.errstate(over="ignore"):
        slack = (np.abs(rows) + np.abs(origin)) * (4 * np.finfo(float).eps)
        return np.floor(np.clip((rows - origin + slack) / h, -2 * _MOST_BINS, 2 * _MOST_BINS))


class BinnedLearner(Learner):
    axis = "h"
    h_: float

    def __init__(self, h: float | str = "auto", origin: Any = 0.0) -> None:
        self.h, self.origin = h, origin

    def check(self, n_rows: int, n_features: int) -> None:
        super().check(n_rows, n_features)
        parts = np.ravel(np.array(self.origin, object))
        if len(parts) not in (1, n_features) or not all(
            isinstance(p, Real) and math.isfinite(p) for p in parts
        ):
            raise InputError(
                f"origin={self.origin} for {self.name} is not allowed. "
                f"Give one finite number, or one for each of the {n_features} features."
            )

    def _keep(self, sites: Sites, *columns: np.ndarray) -> None:
        """Keep the sites, and the values at them that are to be totalled bin by bin."""
        self._sites, self._columns = sites, (sites.counts.astype(np.float64), *columns)
        self._origin = np.asarray(self.origin, np.float64).ravel()
        extent = max(sites.points.max(), -sites.points.min()) + np.abs(self._origin).max()
        self._least_h = float(extent) / _MOST_BINS
        self._last: dict[float, tuple[Sites, np.ndarray]] = {}

    def _bins(self, h: float) -> tuple[Sites, np.ndarray]:
        """The occupied bins and their totals (columns, bins + 1), the last being an empty bin's."""
        if h < self._least_h:
            raise InputError(
                f"h={h:g} for {self.name} makes more than {_MOST_BINS:g} bins between the origin "
                "and the data. Give a larger h, or an origin near the data."
            )
        if (kept := self._last.get(h)) is None:
            bins = Sites(bin_numbers(self._sites.points, h, self._origin))
            totals = np.array([np.bincount(bins.of_row, c, len(bins) + 1) for c in self._columns])
            self._last.clear()
            self._last[h] = kept = bins, totals
        return kept

    def _totals_at(self, queries: np.ndarray, values: np.ndarray) -> np.ndarray:
        """The totals in each query's bin, of shape (columns, values, queries)."""

        def each() -> Iterator[np.ndarray]:
            for h in values.tolist():
                bins, totals = self._bins(h)
                yield totals[:, bins.find(bin_numbers(queries, h, self._origin))]

        return np.stack(list(each()), axis=1)

    def _h_range(self, spacing: float, diameter: float) -> tuple[float, float]:
        low, high = super()._h_range(spacing, diameter)
        low = max(low, 4 * self._least_h)
        return low, max(high, 2 * low)
