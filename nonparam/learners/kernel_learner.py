"""What the methods with a kernel share."""

import math
from copy import copy

from nonparam.learners.bandwidth_learner import Bandwidth, BandwidthLearner
from nonparam.learners.bandwidths import equivalent_width
from nonparam.learners.training import Training
from nonparam.search.kernels import KernelSetting, axis_deviation, check_kernel, shape_of

_FEW_ROWS = 1_000
_SEARCHES = ("auto", "common", "cv")


class KernelLearner(BandwidthLearner):
    """The base of the learners that have an h and a kernel."""

    def __init__(self, h: Bandwidth = "auto", kernel: KernelSetting = "gaussian") -> None:
        self.h, self.kernel = h, kernel

    def check(self, n_rows: int, n_features: int) -> None:
        super().check(n_rows, n_features)
        check_kernel(self.kernel, n_features, self.name)

    def _fit(self, data: Training) -> None:
        # A search would call a user's function for every pair of rows, dozens of times.
        searches = isinstance(self.h, str) and self.h in _SEARCHES
        is_slow = searches and callable(self.kernel) and len(data.rows) > _FEW_ROWS
        spread = axis_deviation(self.kernel, self.n_features_in_) if is_slow else math.inf
        if spread < math.inf:
            gaussian = copy(self)
            gaussian.kernel = "gaussian"
            self._use(self._as_value(gaussian._tuned(str(self.h), data) / spread), data)
        else:
            super()._fit(data)

    def _most_scored(self) -> int:
        # In several dimensions a sum reads most rows for every row that is scored.
        return 2_000 if self.n_features_in_ > 1 else super()._most_scored()

    def _h_range(self, spacing: float, diameter: float) -> tuple[float, float]:
        low, high = super()._h_range(spacing, diameter)
        if callable(self.kernel):  # a function may come in any width
            return low * self._widening() / 2, high * self._widening()
        return spacing / 2 if shape_of(self.kernel).compact else low, high

    def _widening(self) -> float:
        # A ball's spread along one axis falls with the dimension, and a Gaussian's does not.
        is_ball = shape_of(self.kernel).radius <= 1
        return (
            equivalent_width(self.kernel) * ((self.n_features_in_ + 2) / 3 if is_ball else 1) ** 0.5
        )
