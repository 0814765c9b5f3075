"""What the methods with a kernel share."""

import numpy as np

from nonparam.checks import KERNELS, check_choice
from nonparam.learners.base import Learner
from nonparam.search.kernel_sums import KernelSums, Sums
from nonparam.search.kernels import SHAPES


class KernelLearner(Learner):
    axis = "h"
    h_: float

    def __init__(self, h: float | str = "auto", kernel: str = "gaussian") -> None:
        self.h, self.kernel = h, kernel

    def check(self, n_rows: int, n_features: int) -> None:
        super().check(n_rows, n_features)
        check_choice("kernel", self.kernel, KERNELS, self.name)

    def _most_scored(self) -> int:
        # In several dimensions a sum reads most rows for every row that is scored.
        return 2_000 if self.n_features_in_ > 1 else super()._most_scored()

    def _h_range(self, spacing: float, diameter: float) -> tuple[float, float]:
        low, high = super()._h_range(spacing, diameter)
        return spacing / 2 if SHAPES[self.kernel].compact else low, high

    def _sums_without_row(
        self, sums: KernelSums, queries: np.ndarray, values: np.ndarray, sites: np.ndarray
    ) -> tuple[Sums, np.ndarray]:
        """Sums less one row at each query's own site (or -1), and where that row has copies.

        A lone row is skipped, since subtracting it would cancel the digits of all the rest. A row
        with copies is its own anchor, weighs 1, and can be subtracted safely.
        """
        copied = (sites >= 0) & (sums.counts[sites] > 1)
        result = sums.at(queries, values, SHAPES[self.kernel], np.where(copied, -1, sites))
        result.moments[copied, :, 0] -= 1
        return result, copied
