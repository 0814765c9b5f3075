"""The k-nearest-neighbour smoother."""

from functools import cached_property, partial

import numpy as np

from nonparam.learners.base import Smoother, Sweep
from nonparam.learners.entries import Entries, read_list
from nonparam.learners.knn_predictor import KNNPredictor
from nonparam.learners.neighbour_lists import ENOUGH, Neighbours
from nonparam.learners.votes import closeness
from nonparam.search.compiled import compiled


@compiled
def _average(
    totals: np.ndarray, rest_totals: np.ndarray, by_distance: bool, means: np.ndarray,
    firsts: np.ndarray, weights: np.ndarray, folds: np.ndarray,
    owns: np.ndarray, rests: np.ndarray, met: np.ndarray, found: np.ndarray,
    ks: np.ndarray, columns: np.ndarray, short: np.ndarray, places: np.ndarray,
    starts: np.ndarray, stops: np.ndarray, distances: np.ndarray, sites: np.ndarray,
) -> None:  # fmt: skip
    """Walk outwards shell by shell. The rows at the k-th distance share the weight that is left."""
    one = np.uintp(1)
    for q, place in enumerate(places):
        own, near, at = owns[place], distances[starts[q] : stops[q]], sites[starts[q] : stops[q]]
        if not read_list(firsts, weights, folds, own, rests[place], ks[-1], near, at, met, found):
            short[place] = True
            continue
        i, j, taken, total, mass = np.uintp(0), np.uintp(0), 0.0, 0.0, 0.0
        while j < len(ks):
            distance, rows, shell = met[0, i], 0.0, 0.0
            while met[0, i] == distance:
                shell += rest_totals[place] if found[i] == own else totals[found[i]]
                rows, i = rows + met[1, i], i + one
            pull = closeness(by_distance, met[0, 0], distance)
            while j < len(ks) and ks[j] <= (taken + rows) * ENOUGH:
                left = pull * (ks[j] - taken)
                mean = (total + shell * (left / rows)) / (mass + left)
                means[np.uintp(columns[j]), np.uintp(place)] = mean
                j += one
            taken, total, mass = taken + rows, total + pull * shell, mass + pull * rows


class Averager:
    """Averages the responses of the nearest training rows.

    Without `folds`, `totals` is the sum of weight times response at each site. With them, a query
    that is a training row leaves out its whole fold.
    """

    def __init__(
        self, neighbours: Neighbours, responses: np.ndarray, weights: np.ndarray | None = None,
        *, by_distance: bool = False, folds: np.ndarray | None = None,
    ) -> None:  # fmt: skip
        self.neighbours, self.responses, self._by_distance = neighbours, responses, by_distance
        self._weights, self._folds = weights, folds
        self._weighted = responses if weights is None else responses * weights

    @cached_property
    def _entries(self) -> Entries:
        """Built on demand: a smoother with an h needs it only where a window is empty."""
        return Entries(self.neighbours, self._weights, folds=self._folds)

    @cached_property
    def totals(self) -> np.ndarray:
        return self._entries.totals(self._weighted)

    def means(self, queries: np.ndarray, ks: np.ndarray, own: np.ndarray | None) -> np.ndarray:
        """Shape (ks, queries)."""
        means = np.empty((len(ks), len(queries)))
        rest_totals = self._entries.rest(self._weighted, own, len(queries))
        walker = partial(_average, self.totals, rest_totals, self._by_distance, means)
        self._entries.walk(walker, queries, ks, own)
        return means

    def fill_empty(
        self, answers: np.ndarray, empty: np.ndarray, queries: np.ndarray, own: np.ndarray | None
    ) -> Sweep:
        """Answer from the nearest rows where `empty`, which like `answers` is (values, queries)."""
        lost = np.flatnonzero(empty.any(axis=0))
        if len(lost):
            left_out = None if own is None else own[lost]
            nearest = self.means(queries[lost], self._entries.nearest_k, left_out)
            answers[:, lost] = np.where(empty[:, lost], nearest, answers[:, lost])
        return Sweep(answers, empty.sum(axis=1))


class KNNRegressor(Smoother, KNNPredictor):
    """Predict the mean response of the k nearest rows.

    Rows that tie for the k-th place share the weight that is left, so no result depends on the
    order of the rows.

    Parameters
    ----------
    k : int or "auto", default=5
        The number of neighbours. "auto" takes the k that predicts left-out rows best.
    metric : {"euclidean", "manhattan", "chebyshev", "hamming", "cosine"}, default="euclidean"
        How distance is measured.
    index : {"auto", "brute", "kdtree", "lsh"}, default="auto"
        How neighbours are found. All but "lsh" are exact, and give the same answers.
    random_state : int, optional
        The seed for "lsh". None means 0.
    weights : {"uniform", "distance"}, default="uniform"
        With "distance", a response counts as one over the neighbour's distance. Neighbours at
        distance 0 then decide alone.

    Attributes
    ----------
    k_ : int
        The k in use.

    Examples
    --------
    >>> KNNRegressor(k=2).fit([[0], [1], [5]], [10, 20, 90]).predict([[0.2]])
    array([15.])
    >>> KNNRegressor(k=2, weights="distance").fit([[0], [1], [5]], [10, 20, 90]).predict([[0.2]])
    array([12.])
    """

    name = "knn_smoother"

    def __init__(
        self,
        k: int | str = 5,
        metric: str = "euclidean",
        index: str = "auto",
        random_state: int | None = None,
        *,
        weights: str = "uniform",
    ) -> None:
        super().__init__(k, metric, index, random_state)
        self.weights = weights

    def _keep_targets(self, targets: np.ndarray, folds: np.ndarray | None = None) -> None:
        by_distance = self.weights == "distance"
        self._averager = Averager(
            self._neighbours, targets, self._weights, by_distance=by_distance, folds=folds
        )

    def _sweep(self, queries: np.ndarray, values: np.ndarray, own: np.ndarray | None) -> Sweep:
        return Sweep(self._averager.means(queries, values, own))

    def _cells_per_answer(self) -> int:
        return 2
