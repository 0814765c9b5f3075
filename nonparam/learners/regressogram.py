"""The regressogram."""

import numpy as np

from nonparam.learners.base import Smoother, Sweep
from nonparam.learners.bins import BinnedLearner
from nonparam.learners.knn_smoother import Averager
from nonparam.learners.neighbour_learner import Neighbours


class Regressogram(Smoother, BinnedLearner):
    """The mean response in the query's bin. In an empty bin the nearest rows answer.

    Bins are [origin + mh, origin + (m + 1)h). `origin` is one number, or one for each feature.

    >>> Regressogram(h=2).fit([[0], [1], [2]], [10, 20, 30]).predict([[1.9], [2]])
    array([15., 30.])
    """

    name = "regressogram"

    def _store(self, rows: np.ndarray, targets: np.ndarray) -> None:
        self._averager = Averager(Neighbours(rows), targets)
        self._keep(self._averager.neighbours.sites, self._averager.totals)

    def _sweep(self, queries: np.ndarray, values: np.ndarray, own: np.ndarray | None) -> Sweep:
        counts, totals = self._totals_at(queries, values)
        if own is not None:
            counts, totals = counts - 1, totals - self._averager.responses[own]
        return self._averager.fill_empty(totals / np.maximum(counts, 1), counts == 0, queries, own)
