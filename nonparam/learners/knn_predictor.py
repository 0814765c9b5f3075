"""What the k-NN classifier and smoother share: one search of all rows serves every fold."""

from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from nonparam.checks import InputError, check_choice
from nonparam.learners import tuning
from nonparam.learners.base import LeftOut
from nonparam.learners.neighbour_learner import NeighbourLearner, worth_checking
from nonparam.learners.neighbour_lists import KeptLists, Reach, RefitIsCheaperError
from nonparam.learners.training import Folds, Training, one_per_row

_MOST_BYTES = 2**26  # in the answers for all folds at once; past it refits are as quick
_MOST_KEPT_ROWS = 50_000  # of more, `auto` scores few of the same rows in different folds


class KNNPredictor(NeighbourLearner):
    """The base of the learners that predict from the targets of the k nearest rows."""

    weights: str

    def check(self, n_rows: int, n_features: int) -> None:
        super().check(n_rows, n_features)
        check_choice("weights", self.weights, ("uniform", "distance"), self.name)

    def sweep_folds(
        self,
        X: ArrayLike,
        y: ArrayLike,
        folds: ArrayLike,
        values: Sequence[int | str],
        *,
        proba: bool = False,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        measure: Any = None,
    ) -> tuple[np.ndarray, np.ndarray] | None:
        """Answer each row from the rows of the other folds, as a fit for each fold would.

        All folds share one neighbour search. The learner itself is not fitted or changed.

        The result is None where separate fits are needed: with `index="lsh"`, with weights that
        are not whole numbers above 0, where the answers would pass 64 MB, and where a row's
        neighbours are nearly all in its own fold.

        Parameters
        ----------
        X : array-like of shape (N, d)
            The rows.
        y : array-like of shape (N,)
            Their classes or responses.
        folds : array-like of shape (N,)
            Each row's fold, numbered from 0.
        values : sequence of int or "auto"
            The values of k. "auto" is chosen anew in each fold's training rows.
        proba : bool, default=False
            Whether a classifier gives probabilities in place of classes.
        sample_weight, groups, measure : optional
            As for `fit`.

        Returns
        -------
        answers : ndarray of shape (values, N) or (values, N, classes)
            Predictions, probabilities, or places in `numpy.unique(y)`.
        chosen : ndarray of shape (values, folds)
            The k in use in each fold.

        Examples
        --------
        >>> from nonparam import KNNRegressor
        >>> X, y = [[0], [1], [2], [4]], [10, 20, 30, 40]
        >>> KNNRegressor().sweep_folds(X, y, [0, 1, 0, 1], [1, 2])[0]
        array([[20., 20., 20., 30.],
               [30., 20., 30., 20.]])
        """
        if proba and self.task != "classifier":
            raise InputError(f"{self.name} has no probabilities. Leave proba out.")
        whole = copy(self)
        data = whole._training(X, y, sample_weight, groups, None, measure)
        if sample_weight is not None:
            kept = np.ones(len(data.rows)) if data.weights is None else data.weights
            if not np.array_equal(kept, sample_weight):
                return None  # each fit would drop or rescale the weights in its own way
        codes = _fold_codes(folds, len(data.rows))
        whole.k = 1
        whole.check(*data.rows.shape)
        fewest = round(Folds(codes).training_sizes(data.weights).min())
        for value in worth_checking(values):
            whole._check_value(value, fewest, whole.rules)
        size = len(values) * len(codes) * 8 * (len(whole.classes_) if proba else 1)
        if self.index != "lsh" and size <= _MOST_BYTES:
            with suppress(RefitIsCheaperError):
                return whole._sweep_folds(data, codes, values, proba)
        return None

    def _keep_targets(self, targets: np.ndarray, folds: np.ndarray | None = None) -> None:
        """Attach the targets to `_neighbours`. With `folds`, an `own` row stands for its fold."""
        raise NotImplementedError

    def _store(self, rows: np.ndarray, targets: np.ndarray) -> None:
        self._index_rows(rows, ordered=self._needs_order())
        self._keep_targets(targets)

    def _needs_order(self) -> bool:
        """Whether its sums could round differently in another order of the rows."""
        return True

    def _left_out(self, data: Training, scored: np.ndarray, proba: bool = False) -> LeftOut:
        if (folds := data.folds()) is None or folds.forward:
            return super()._left_out(data, scored, proba)
        if self.index == "lsh":
            return self._out_of_fold(data, folds, scored, proba)
        twin = copy(self)
        twin._keep_targets(data.targets, folds.codes)

        def answers(values: np.ndarray) -> np.ndarray:
            with suppress(RefitIsCheaperError):
                return twin._sweep_all(data.rows[scored], values, scored, proba).answers
            return self._out_of_fold(data, folds, scored, proba)(values)

        return answers

    def _sweep_folds(
        self, data: Training, folds: np.ndarray, values: Sequence[Any], proba: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        self._weights = data.weights
        self._index_rows(data.rows, ordered=self._needs_order())
        if self._neighbours.ties_exceed(max(len(folds) ** 2 / 2, 2**22), data.rows, 1):
            raise RefitIsCheaperError("Where all rows tie, a fit answers many new rows at once.")
        self._keep_targets(data.targets, folds)
        tuned = np.array([isinstance(value, str) for value in values])
        chosen = np.zeros((len(values), folds.max() + 1), np.intp)
        chosen[~tuned] = np.array([value for value in values if not isinstance(value, str)])[
            :, None
        ]
        if not tuned.any():
            everyone = np.arange(len(folds))
            return self._sweep_all(data.rows, chosen[:, 0].copy(), everyone, proba).answers, chosen
        if len(folds) <= _MOST_KEPT_ROWS:
            self._keep_lists(data, 1 - np.bincount(folds).max() / len(folds))
        members, parts = [np.flatnonzero(folds == fold) for fold in range(chosen.shape[1])], []
        for fold in range(len(members)):
            training = data.take(folds != fold)
            chosen[tuned, fold] = self._among(training, folds != fold)._choose("auto", training)
        for ks, rows in zip(chosen.T.copy(), members, strict=True):
            parts.append(self._sweep_all(data.rows[rows], ks, rows, proba).answers)
        places = np.argsort(np.concatenate(members))
        return np.concatenate(parts, axis=1).take(places, axis=1), chosen

    def _keep_lists(self, data: Training, share: float = 1.0) -> None:
        """Keep each row's list, long enough for the largest k that `auto` tries on this `share`."""
        n_rows = len(data.rows)
        if data.groups is not None and (inner := data.folds()):
            share *= 1 - 1.25 * np.bincount(inner.codes).max() / n_rows
        most = tuning.k_grid(n_rows)[-1] * data.size / n_rows
        length = Reach(data.weights, max(share, 0.25)).rows_for(most) + 2
        search = self._neighbours.search
        self._neighbours.kept = KeptLists(search, search.points, length, self._needs_order())

    def _among(self, part: Training, rows: np.ndarray) -> Self:
        """A copy that is trained on `part`, which holds these `rows`, and shares the search."""
        twin = copy(self)
        twin.n_rows_, twin._weights, twin._total_weight = len(part.rows), part.weights, part.size
        twin._neighbours = self._neighbours.among(rows)
        twin._keep_targets(part.targets)
        return twin


def _fold_codes(folds: ArrayLike, n_rows: int) -> np.ndarray:
    codes = one_per_row(folds, "folds", n_rows)
    numbered = codes.dtype.kind in "iu" and codes.min() == 0 < codes.max() < n_rows
    if not numbered or not np.bincount(codes := codes.astype(np.intp)).all():
        raise InputError("folds must number two folds or more from 0, with none empty.")
    return codes
