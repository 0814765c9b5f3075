"""The running line: a kernel-weighted straight line, fitted around each query."""

import numpy as np

from nonparam.learners.kernel_smoother import KernelSmoother
from nonparam.search.compiled import compiled, inlined
from nonparam.threads import in_blocks

_DEPENDENT = 1e-10  # a feature with less of its variance left is a combination of earlier ones
_OFF_THE_SPAN = 1e-4  # in that feature's standard deviations


@inlined
def _line_at(
    moments: np.ndarray, offset: np.ndarray, varies: np.ndarray, work: np.ndarray
) -> float:
    """Solve the weighted normal equations by Cholesky's method, and evaluate at the offset.

    Rows d and d + 1 of `work` carry the covariances with the response and the query through the
    same elimination, so that the slope's share of the answer is their dot product. A dependent
    feature is skipped. If the query does not depend on the others in the same way, the weights
    leave no slope towards it, and the weighted mean answers.
    """
    d, share = len(offset), 1 / moments[0]
    mean, rise, at = moments[1] * share, 0.0, 2 + 2 * d
    for i in range(d):
        centre = moments[2 + i] * share
        work[d, i], work[d + 1, i] = moments[2 + d + i] * share - centre * mean, offset[i] - centre
        for j in range(i + 1):
            work[i, j] = moments[at + j] * share - centre * (moments[2 + j] * share)
        at += i + 1
    for j in range(d):
        variance = max(work[j, j], 0.0)
        for i in range(j, d + 2):
            for earlier in range(j):
                work[i, j] -= work[i, earlier] * work[j, earlier]
        scale = 0.0
        if work[j, j] > _DEPENDENT * variance + 1e-290:
            scale = 1 / np.sqrt(work[j, j])
        elif varies[j] and abs(work[d + 1, j]) > _OFF_THE_SPAN * np.sqrt(variance):
            return mean
        for i in range(j, d + 2):
            work[i, j] *= scale
        rise += work[d, j] * work[d + 1, j]
    return mean + rise if np.isfinite(rise) else mean


@compiled
def _lines_at(
    moments: np.ndarray,
    offsets: np.ndarray,
    varies: np.ndarray,
    work: np.ndarray,
    rises: np.ndarray,
) -> None:
    for q in range(len(moments)):
        for i in range(moments.shape[1]):
            rises[q, i] = _line_at(moments[q, i], offsets[q], varies, work)


class RunningLine(KernelSmoother):
    """Local linear regression. Where the weights leave no slope, the weighted mean answers.

    >>> RunningLine(h=1).fit([[0], [1], [2]], [10, 20, 30]).predict([[3]]).round(9)
    array([40.])
    """

    name = "running_line"
    _line = True

    def _store(self, rows: np.ndarray, targets: np.ndarray) -> None:
        super()._store(rows, targets)
        self._varies = (rows != rows[0]).any(axis=0)

    def _most_scored(self) -> int:
        if self.n_features_in_ == 1:
            return super()._most_scored()
        # A line takes about d²/2 sums where a mean takes one.
        return min(
            super()._most_scored(), max(400, 10**9 // (self.n_rows_ * len(self._sums.terms)))
        )

    def _rise(self, moments: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        rises, d = np.empty(moments.shape[:2]), offsets.shape[1]

        def solve(start: int, stop: int) -> None:
            part = slice(start, stop)
            _lines_at(moments[part], offsets[part], self._varies, np.empty((d + 2, d)), rises[part])

        in_blocks(solve, len(moments), 1 + 2**18 // moments[0].size)
        return rises
