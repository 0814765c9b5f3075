"""The baseline that ignores the features."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nonparam.learners.base import Classifier
from nonparam.learners.votes import favour


class MajorityClassifier(Classifier):
    """Always the class with the most training rows or, of several, the first.

    >>> MajorityClassifier().fit([[0], [1], [2]], ["a", "b", "b"]).predict([[0]]).tolist()
    ['b']
    """

    name = "majority"

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The classes' shares of the training rows, of shape (rows, classes)."""
        winners = self._answer(X)
        return favour(np.tile(self.priors_, (len(winners), 1)), winners)

    def _answer(self, X: ArrayLike) -> np.ndarray:
        return np.full(len(self._rows(X)), self.priors_.argmax())

    def _store(self, rows: np.ndarray, targets: np.ndarray) -> None:
        self.priors_ = np.bincount(targets) / len(targets)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags
