"""The kernel smoother and the running mean: weighted means of the responses."""

import numpy as np
from numpy.typing import ArrayLike

from nonparam.learners.bands import curve_band, upper_level
from nonparam.learners.bandwidth_learner import Bandwidth
from nonparam.learners.base import Smoother, Sweep
from nonparam.learners.kernel_learner import KernelLearner
from nonparam.learners.knn_smoother import Averager
from nonparam.learners.neighbour_lists import Neighbours
from nonparam.learners.training import Training
from nonparam.search.kernel_sums import Sums
from nonparam.search.kernels import shape_of
from nonparam.search.row_sums import RowSums

_SQUARED_ERRORS = ("mse", "rmse", "r2")


class KernelSmoother(Smoother, KernelLearner):
    """Predict a weighted mean of the training responses, in which nearer rows weigh more.

    This is the Nadaraya-Watson estimate, ΣK·r/ΣK. In an empty window the nearest rows answer.

    Parameters
    ----------
    h : float, sequence of float, "auto" or "common", default="auto"
        The bandwidth: one number, or one for each feature. "auto" chooses one for each feature by
        leaving rows out, and "common" chooses one for all.
    kernel : str or callable, default="gaussian"
        "gaussian", whose h is its standard deviation; "box", "epanechnikov" or "triangular",
        whose h is the radius; or a function of an array of distances over h.

    Attributes
    ----------
    h_ : float or ndarray of shape (d,)
        The bandwidth in use. It can be passed back as `h`.
    relevance_ : ndarray of shape (d,)
        Each feature's standard deviation over its h. A feature near 0 is smoothed away.

    Examples
    --------
    >>> KernelSmoother(h=0.1).fit([[0], [1], [2]], [10, 20, 30]).predict([[0.5], [10]])
    array([15., 30.])
    """

    name = "kernel_smoother"
    _line = False

    def band(self, X: ArrayLike, confidence: float = 0.95) -> tuple[np.ndarray, np.ndarray]:
        """Compute a confidence interval for the true mean response at each row.

        It allows for the bias of smoothing and for uneven noise, so it need not be centred on the
        prediction. It is no interval for a single new response.

        Parameters
        ----------
        X : array-like of shape (rows, d)
            Where to compute it.
        confidence : float, default=0.95
            The level of each interval by itself.

        Returns
        -------
        low, high : ndarray of shape (rows,)

        Examples
        --------
        >>> x = np.linspace(0, 6, 300)
        >>> y = np.sin(x) + np.random.default_rng(0).normal(0, 0.2, 300)
        >>> low, high = KernelSmoother().fit(x[:, None], y).band([[np.pi / 2]])
        >>> bool(low[0] < 1 < high[0])
        True
        """
        rows, level = self._rows(X), upper_level(confidence)
        if self.n_rows_ < 3:
            return np.full(len(rows), -np.inf), np.full(len(rows), np.inf)
        data = self._data._replace(rows=self._in_units(self._data.rows), time=None)
        order = data.scored(self.n_rows_)
        left_out = self._left_out(data, order)(np.array([self._width]))[0]
        data = (data._replace(groups=None) if data.folds() is None else data).take(order)
        queries, h = self._in_units(rows), self._width / self._widening()
        low, high = curve_band(data, data.targets - left_out, queries, h, level)
        estimates = self._answers(rows, None).answers[0]
        return np.minimum(low, estimates), np.maximum(high, estimates)

    def _store(self, rows: np.ndarray, targets: np.ndarray) -> None:
        self._averager = Averager(Neighbours(rows), targets, self._weights)
        sites, search = self._averager.neighbours.sites, self._averager.neighbours.search
        self._sums = RowSums(sites, self._weights, targets, self._line, search)

    def _sweep(self, queries: np.ndarray, values: np.ndarray, own: np.ndarray | None) -> Sweep:
        shape = shape_of(self.kernel)
        sums = self._sums.without_rows(queries, values, shape, own)
        empty = sums.moments[:, :, 0] <= 0
        sums.moments[empty, 0] = 1
        answers = self._rise(sums, queries) + sums.levels[:, None]
        result = self._averager.fill_empty(answers.T, empty.T, queries, own)
        return result if shape.compact else Sweep(result.answers)

    def _rise(self, sums: Sums, queries: np.ndarray) -> np.ndarray:
        """The answer less the level that the sums count from, of shape (queries, values)."""
        return sums.moments[:, :, 1] / sums.moments[:, :, 0]

    def _cells_per_answer(self) -> int:
        return 5 + len(self._sums.terms)

    def _is_settled_by_gradient(self, data: Training) -> bool:
        is_squared = data.measure is None or data.measure.name in _SQUARED_ERRORS
        return is_squared and self.kernel == "gaussian" and not self._line


class RunningMean(KernelSmoother):
    """Predict the mean response of the training rows nearer than h.

    It is `KernelSmoother` with the box kernel.

    Parameters
    ----------
    h : float, sequence of float, "auto" or "common", default="auto"
        The radius of the window, as for `KernelSmoother`.

    Attributes
    ----------
    h_ : float or ndarray of shape (d,)
        The radius in use.

    Examples
    --------
    >>> RunningMean(h=1).fit([[0], [1], [2]], [10, 20, 30]).predict([[1.5], [10]])
    array([25., 30.])
    """

    name = "running_mean"
    kernel = "box"

    def __init__(self, h: Bandwidth = "auto") -> None:
        self.h = h
