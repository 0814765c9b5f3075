"""The k-nearest-neighbour classifier."""

import numpy as np
from numpy.typing import ArrayLike

from nonparam.learners.base import Classifier, Sweep
from nonparam.learners.neighbour_learner import NeighbourLearner
from nonparam.learners.radii import check_has_volume, kth_radii, log_volumes
from nonparam.learners.votes import Voter, favour


class KNNClassifier(Classifier, NeighbourLearner):
    """The class with the most votes among the k nearest rows. No result depends on row order.

    `k` is a whole number or "auto"; the one in use is `k_`. `metric` is euclidean, manhattan,
    chebyshev or hamming; `index` is auto, brute, kdtree or lsh, which `random_state` seeds.

    >>> KNNClassifier(k=1).fit([[0], [3]], ["a", "b"]).predict([[1]]).tolist()
    ['a']
    """

    name = "knn"

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """kᵢ/k, of shape (rows, classes)."""
        rows = self._rows(X)
        return favour(*self._voter.shares(rows, self.k_))

    def class_densities(self, X: ArrayLike) -> np.ndarray:
        """kᵢ/(NᵢV), of shape (rows, classes). V is the volume out to the k-th neighbour."""
        check_has_volume(self.metric, self.name)
        rows = self._rows(X)
        radii = kth_radii(self._neighbours, rows, np.array([self.k_]))[0]
        votes = self._voter.shares(rows, self.k_)[0] * self.k_
        per_volume = np.exp(-log_volumes(radii, rows.shape[1], self.metric))
        return votes / np.bincount(self._voter.codes) * per_volume[:, None]

    def _store(self, rows: np.ndarray, targets: np.ndarray) -> None:
        # Votes are whole numbers, so they add up the same in any order.
        self._voter = Voter(self._index_rows(rows, ordered=False), targets, len(self.classes_))

    def _sweep(self, queries: np.ndarray, values: np.ndarray, own: np.ndarray | None) -> Sweep:
        return Sweep(self._voter.winners(queries, values, own))

    def _cells_per_answer(self) -> int:
        return 1
