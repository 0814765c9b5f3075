"""The k-nearest-neighbour smoother."""

from functools import partial

import numpy as np

from nonparam.learners.base import Smoother, Sweep
from nonparam.learners.neighbour_learner import NeighbourLearner, Neighbours
from nonparam.search.compiled import compiled


@compiled
def _average(
    counts: np.ndarray, totals: np.ndarray, own_sites: np.ndarray, own_responses: np.ndarray,
    ks: np.ndarray, means: np.ndarray, places: np.ndarray,
    starts: np.ndarray, stops: np.ndarray, distances: np.ndarray, sites: np.ndarray,
) -> None:  # fmt: skip
    """Walk outwards shell by shell. The rows at the k-th distance share the weight that is left."""
    for q, place in enumerate(places):
        i, taken, total, j = starts[q], 0, 0.0, 0
        while j < len(ks):
            distance, rows, shell = distances[i], 0, 0.0
            while i < stops[q] and distances[i] == distance:
                own = len(own_sites) > 0 and sites[i] == own_sites[place]
                rows += counts[sites[i]] - own
                shell += totals[sites[i]] - (own_responses[place] if own else 0.0)
                i += 1
            while j < len(ks) and ks[j] <= taken + rows:
                means[place, j] = (total + shell * ((ks[j] - taken) / rows)) / ks[j]
                j += 1
            taken, total = taken + rows, total + shell


class Averager:
    """Averages the responses of the nearest training rows."""

    def __init__(self, neighbours: Neighbours, responses: np.ndarray) -> None:
        self.neighbours, self.responses = neighbours, responses
        self.totals = neighbours.sites.totals(responses)

    def means(self, queries: np.ndarray, ks: np.ndarray, own: np.ndarray | None) -> np.ndarray:
        """Shape (ks, queries)."""
        sites, left_out = self.neighbours.sites, np.empty(0, np.intp) if own is None else own
        own_rows = sites.of_row[left_out], self.responses[left_out]
        fill = partial(_average, sites.counts, self.totals, *own_rows)
        return self.neighbours.table(queries, ks, int(own is not None), np.float64, fill)

    def fill_empty(
        self, answers: np.ndarray, empty: np.ndarray, queries: np.ndarray, own: np.ndarray | None
    ) -> Sweep:
        """Answer from the nearest rows where `empty`, which like `answers` is (values, queries)."""
        lost = np.flatnonzero(empty.any(axis=0))
        if len(lost):
            nearest = self.means(queries[lost], np.array([1]), None if own is None else own[lost])
            answers[:, lost] = np.where(empty[:, lost], nearest, answers[:, lost])
        return Sweep(answers, empty.sum(axis=1))


class KNNRegressor(Smoother, NeighbourLearner):
    """The mean response of the k nearest rows. Settings as for `KNNClassifier`.

    >>> KNNRegressor(k=2).fit([[0], [1], [5]], [10, 20, 90]).predict([[0.2]])
    array([15.])
    """

    name = "knn_smoother"

    def _store(self, rows: np.ndarray, targets: np.ndarray) -> None:
        self._averager = Averager(self._index_rows(rows), targets)

    def _sweep(self, queries: np.ndarray, values: np.ndarray, own: np.ndarray | None) -> Sweep:
        return Sweep(self._averager.means(queries, values, own))

    def _cells_per_answer(self) -> int:
        return 2
