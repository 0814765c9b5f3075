"""What all learners share: input checks, weights, `auto`, and sweeps.

A learner supplies `_store` (keep the training rows) and `_sweep` (answer for many k or h at once).
Prediction is a sweep of one value, and `auto` is a sweep over training rows that are left out.
"""

from collections.abc import Callable, Sequence
from copy import copy
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from nonparam.checks import InputError, check_count
from nonparam.learners import tuning
from nonparam.learners.training import Folds, Training, one_per_row, training_set
from nonparam.search.rows import as_rows

_CELLS = 2**23  # numbers held at a time per sweep, beside the answers themselves
_TUNING_CELLS = 2**24  # class probabilities held at a time by `auto`
_KEPT_CELLS = 2**20  # in the training rows of all the inner fits that `auto` keeps

LeftOut = Callable[[np.ndarray], np.ndarray]  # from values of k or h to answers for left-out rows


class Sweep(NamedTuple):
    """What a learner answers at several values of k or h.

    Attributes
    ----------
    answers : ndarray of shape (values, rows) or (values, rows, classes)
        Class codes, predictions, log densities, outlier scores or class probabilities.
    n_empty : ndarray of shape (values,), or None
        For each value, the number of rows whose window or bin held no training row.

    Examples
    --------
    >>> from nonparam import KNNRegressor
    >>> KNNRegressor(k=1).fit([[0], [1]], [10, 20]).sweep([[0]], [1, 2]).answers.tolist()
    [[10.0], [15.0]]
    """

    answers: np.ndarray
    n_empty: np.ndarray | None = None


class Learner(BaseEstimator):
    """The base of every learner. See the module's text for what a subclass supplies."""

    name: ClassVar[str]  # on the command line
    task: ClassVar[str]  # classifier, density, smoother or outlier
    axis: ClassVar[str | None] = None  # the parameter that is swept and tuned: k or h
    rules: ClassVar[tuple[str, ...]] = ("auto",)  # what that parameter takes besides a number

    # With scikit-learn's metadata routing on, the groups of a splitter also reach `auto`.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    def check(self, n_rows: int, n_features: int) -> None:
        """Refuse settings that cannot work on training data of this shape.

        Parameters
        ----------
        n_rows, n_features : int
            The shape of the training data.

        Examples
        --------
        >>> from nonparam import KNNClassifier
        >>> KNNClassifier(k=5).check(100, 3)
        """
        if self.axis:
            self._check_setting(getattr(self, self.axis), n_rows, n_features, self.rules)

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        *,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        time: ArrayLike | None = None,
        measure: Any = None,
    ) -> Self:
        """Learn from the training rows. A fit that fails leaves the learner unfitted.

        Parameters
        ----------
        X : array-like of shape (N, d)
            The training rows.
        y : array-like of shape (N,), optional
            Their classes or responses. Densities and outlier detectors ignore it.
        sample_weight : array-like of shape (N,), optional
            Weights of 0 or more. Whole numbers count copies of a row. Other weights are
            relative, and are scaled to average 1.
        groups : array-like of shape (N,), optional
            With groups, `auto` leaves whole groups out in place of single rows.
        time : array-like of shape (N,), optional
            With times, `auto` predicts later rows from earlier ones.
        measure : str or Measure, optional
            What `auto` optimises for a classifier or a smoother. The default is the error rate
            or the squared error.

        Returns
        -------
        self

        Examples
        --------
        >>> from nonparam import KNNRegressor
        >>> model = KNNRegressor(k=4).fit([[0], [1]], [10, 50], sample_weight=[3, 1])
        >>> model.predict([[0]])
        array([20.])
        """
        try:
            data = self._training(X, y, sample_weight, groups, time, measure)
            self.check(data.size, self.n_features_in_)
            self._fit(data)
        except BaseException:
            # Parts of two fits must never answer together: compiled code checks no bounds.
            for name in [name for name in vars(self) if name.endswith("_")]:
                delattr(self, name)
            raise
        return self

    def sweep(self, X: ArrayLike, values: Sequence[Any] | None = None) -> Sweep:
        """Answer at several values of k or h in one computation, as if fitted with each in turn.

        Parameters
        ----------
        X : array-like of shape (rows, d)
            The rows to answer for.
        values : sequence, optional
            The values of k or h. The default is the one in use.

        Returns
        -------
        Sweep
            Its answers have shape (values, rows). A classifier's are places in `classes_`, and a
            density's are logarithms.

        Examples
        --------
        >>> from nonparam import KNNClassifier
        >>> model = KNNClassifier(k=1).fit([[0], [2], [3]], ["a", "b", "b"])
        >>> model.classes_[model.sweep([[0.5]], [1, 3]).answers].tolist()
        [['a'], ['b']]
        """
        if self.axis is None and values is None:
            return Sweep(self._answer(X)[None])
        return self._answers(self._rows(X), values)

    # What a learner supplies.

    def _store(self, rows: np.ndarray, targets: Any) -> None:
        """Keep the training rows. `_weights` has their weights, all above 0, or is None."""
        raise NotImplementedError

    def _sweep(self, queries: np.ndarray, values: np.ndarray, own: np.ndarray | None) -> Sweep:
        """With `own`, query i is training row `own[i]`, and must be answered without it."""
        raise NotImplementedError

    def _cells_per_answer(self) -> int:
        return 4

    def _targets(self, y: Any, n_rows: int) -> np.ndarray | None:
        return None

    def _settle(self, value: Any, data: Training) -> None:
        """The last step of a fit: take `value`, given or chosen, as the k in use."""
        self.k_ = int(value)

    # Fitting and answering.

    def _training(
        self, X: Any, y: Any, weights: Any, groups: Any, time: Any, measure: Any
    ) -> Training:
        rows = self._rows(X, training=True)
        data = training_set(rows, self._targets(y, len(rows)), weights, groups, time)
        return data._replace(measure=None if measure is None else self._measure(measure))

    def _fit(self, data: Training) -> None:
        """Store the rows and settle k. A learner with an h has its own way."""
        self._keep_training(data)
        if self.axis:
            value = getattr(self, self.axis)
            self._settle(self._choose(value, data) if isinstance(value, str) else value, data)

    def _keep_training(self, data: Training) -> None:
        self.n_rows_, self._weights = len(data.rows), data.weights
        self._total_weight = data.size
        self._store(data.rows, data.targets)

    def _refitted(self, data: Training) -> Self:
        """A copy that stores other rows, and keeps the classes."""
        twin = copy(self)
        twin._keep_training(data)
        return twin

    def _sweep_all(
        self,
        queries: np.ndarray,
        values: np.ndarray,
        own: np.ndarray | None = None,
        proba: bool = False,
    ) -> Sweep:
        sweep: Callable[..., Sweep] = getattr(self, "_sweep_proba" if proba else "_sweep")
        cells = self._cells_per_answer() + (2 * len(self.classes_) if proba else 0)
        step = 1 + _CELLS // (len(values) * cells)
        parts = [
            sweep(queries[at : at + step], values, None if own is None else own[at : at + step])
            for at in range(0, len(queries), step)
        ]
        if len(parts) == 1:
            return Sweep(np.ascontiguousarray(parts[0].answers), parts[0].n_empty)
        answers = np.ascontiguousarray(np.concatenate([part.answers for part in parts], axis=1))
        counts = [part.n_empty for part in parts if part.n_empty is not None]
        return Sweep(answers, np.sum(counts, axis=0) if counts else None)

    def _answer(self, X: ArrayLike) -> np.ndarray:
        return self._answers(self._rows(X), None).answers[0]

    def _answers(
        self, rows: np.ndarray, values: Sequence[Any] | None, proba: bool = False
    ) -> Sweep:
        """Every public answer passes through here, with the values as the caller gave them."""
        return self._sweep_all(rows, self._values(values), proba=proba)

    # Choosing k or h.

    def _choose(self, rule: str, data: Training) -> Any:
        """The k with the least loss on rows that are left out. `data` is what is stored."""
        losses = self._left_out_losses(rule, data)
        return tuning.best_k(losses, tuning.k_candidates(data, self._k_grid))

    def _left_out_losses(
        self, rule: str, data: Training, scored: np.ndarray | None = None
    ) -> tuning.Losses:
        """The function from values of k or h to their losses on the `scored` rows of `data`."""
        rows = data.scored(self._most_scored()) if scored is None else scored
        truth, proba = data.take(rows), data.response in ("probability", "ranking")
        answers = self._left_out(data, rows, proba)
        step = 1 + _TUNING_CELLS // (len(rows) * (len(self.classes_) if proba else 1))

        def losses(values: np.ndarray) -> np.ndarray:
            parts = (values[at : at + step] for at in range(0, len(values), step))
            return np.concatenate([self._losses(rule, v, answers(v), truth) for v in parts])

        return losses

    def _left_out(self, data: Training, scored: np.ndarray, proba: bool = False) -> LeftOut:
        """Answers for the `scored` rows, each without itself or, if there are any, its fold."""
        if (folds := data.folds_for(scored)) is None:
            queries = data.rows[scored]
            return lambda values: self._sweep_all(queries, values, scored, proba).answers
        return self._out_of_fold(data, folds, scored, proba)

    def _out_of_fold(
        self, data: Training, folds: Folds, scored: np.ndarray, proba: bool
    ) -> LeftOut:
        codes = folds.codes[scored]
        asked = {fold: data.rows[scored[codes == fold]] for fold in np.unique(codes).tolist()}
        places = np.argsort(np.argsort(codes, kind="stable"))

        # The search for h comes back several times, so the fits are kept if they are small.
        @lru_cache(len(asked) if len(asked) * data.rows.size <= _KEPT_CELLS else 1)
        def fitted(fold: int) -> Learner:
            return self._fitted_to_part(data, folds.training(fold))

        def answers(values: np.ndarray) -> np.ndarray:
            parts = [fitted(f)._sweep_all(rows, values, None, proba) for f, rows in asked.items()]
            return np.concatenate([part.answers for part in parts], axis=1).take(places, axis=1)

        return answers

    def _fitted_to_part(self, data: Training, rows: np.ndarray) -> Self:
        return self._refitted(data.take(rows))

    def _losses(
        self, rule: str, values: np.ndarray, answers: np.ndarray, scored: Training
    ) -> np.ndarray:
        """Each value's loss, from the answers for the left-out rows `scored`."""
        raise NotImplementedError

    def _measure(self, measure: Any) -> Any:
        """The measure that `auto` follows. A density has its own rules."""
        return None

    def _most_scored(self) -> int:
        """How many left-out rows `auto` scores on large data."""
        return 10_000

    def _k_grid(self, n_rows: int) -> np.ndarray:
        return tuning.k_grid(n_rows)

    # Checks.

    def _values(self, values: Sequence[Any] | None) -> np.ndarray:
        self._check_fitted()
        if values is None:
            return np.array([getattr(self, f"{self.axis}_") if self.axis else 0])
        self._check_values(values)
        return np.array(values, np.intp)

    def _check_values(self, values: Sequence[Any]) -> None:
        self._check_fitted()
        if self.axis is None or len(values) == 0:
            way = f"Give at least one {self.axis}" if self.axis else "It has no k or h"
            raise InputError(f"{self.name} cannot sweep over {list(values)}. {way}.")
        for value in values:
            self._check_setting(value, self._total_weight, self.n_features_in_)

    def _check_setting(
        self, value: Any, n_rows: int, n_features: int, rules: tuple[str, ...] = ()
    ) -> None:
        self._check_value(value, n_rows, rules)

    def _check_value(self, value: Any, n_rows: int, rules: tuple[str, ...] = ()) -> None:
        check_count("k", value, self.name, rules)
        if not isinstance(value, str) and value > n_rows:
            raise InputError(
                f"k={value} for {self.name} is more than the training rows (n_samples={n_rows}). "
                f"Give k={n_rows} or less, or more rows."
            )

    def _check_fitted(self) -> None:
        if not hasattr(self, "n_rows_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def _rows(self, X: Any, training: bool = False) -> np.ndarray:
        if not training:
            self._check_fitted()
        # scikit-learn's check costs more than a small fit, and a plain array needs little of it.
        plain = type(X) is np.ndarray and X.dtype.kind in "fi" and X.ndim == 2 and X.size > 0
        if plain and training:
            self.n_features_in_ = X.shape[1]
            self.__dict__.pop("feature_names_in_", None)
        elif not plain or X.shape[1] != self.n_features_in_ or hasattr(self, "feature_names_in_"):
            X = validate_data(self, X, reset=training, dtype=np.float64, ensure_all_finite=False)
        return as_rows(X, training=training)


class Unweighted(Learner):
    """A learner that has no use for row weights. List it first among the base classes."""

    def fit(  # type: ignore[override]
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        time: ArrayLike | None = None,
        measure: Any = None,
    ) -> Self:
        """Learn from the training rows. A fit that fails leaves the learner unfitted.

        Parameters
        ----------
        X : array-like of shape (N, d)
            The training rows.
        y : array-like of shape (N,)
            Their classes.
        groups, time, measure : optional
            As for the other learners, where they guide `auto`.

        Returns
        -------
        self

        Examples
        --------
        >>> from nonparam import Perceptron
        >>> Perceptron().fit([[0], [4]], ["a", "b"]).classes_.tolist()
        ['a', 'b']
        """
        return super().fit(X, y, groups=groups, time=time, measure=measure)


class Classifier(ClassifierMixin, Learner):
    """The base of the classifiers. Their targets and answers are places in `classes_`."""

    task = "classifier"

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict the class of each row.

        Parameters
        ----------
        X : array-like of shape (rows, d)
            The rows to classify.

        Returns
        -------
        ndarray of shape (rows,)
            Labels from `classes_`.

        Examples
        --------
        >>> from nonparam import KNNClassifier
        >>> KNNClassifier(k=1).fit([[0], [3]], ["a", "b"]).predict([[1]]).tolist()
        ['a']
        """
        codes = self._answer(X)
        return self.classes_[codes]

    def _targets(self, y: Any, n_rows: int) -> np.ndarray:
        labels = one_per_row(y, "y", n_rows)
        if labels.dtype == np.intp and labels.min() >= 0 and labels.max() < n_rows:
            present = np.bincount(labels) > 0  # labels that are codes already need no hashing
            self.classes_ = np.flatnonzero(present)
            return (np.cumsum(present) - 1)[labels]
        codes, classes = pd.factorize(labels, sort=True)
        if labels.dtype.kind == "f":
            as_rows(labels, "y")
        if codes.min() < 0:
            raise InputError(f"y has NaN in row {codes.argmin()}. Drop rows without a label first.")
        if labels.dtype.kind not in "biuU":
            check_classification_targets(classes[:19])  # more would draw a warning on their number
        if labels.dtype.kind == "f" and (classes % 1 != 0).any():
            check_classification_targets(classes)
        self.classes_ = classes.astype(labels.dtype, copy=False)
        return codes

    def _training(self, X: Any, y: Any, weights: Any, *rest: Any) -> Training:
        data = super()._training(X, y, weights, *rest)
        if weights is None:
            return data
        # A class whose rows all weigh nothing is gone, as it would be without those rows.
        present, codes = np.unique(data.targets, return_inverse=True)
        self.classes_ = self.classes_[present]
        return data._replace(targets=codes)

    def _measure(self, measure: Any) -> Any:
        return tuning.checked_measure(measure, ("label", "probability", "ranking"), self.name)

    def _losses(
        self, rule: str, values: np.ndarray, answers: np.ndarray, scored: Training
    ) -> np.ndarray:
        if scored.measure is None:
            wrong = answers != scored.targets.astype(answers.dtype)
            return (wrong if scored.weights is None else wrong * scored.weights).sum(axis=1)
        losses = scored.measure.loss(scored.targets, answers, scored.weights, self.classes_)
        # A measure of labels or ranks moves in steps, and rounding must not break its ties.
        return losses if scored.response == "probability" else losses.round(12)


class ProbabilityClassifier(Classifier):
    """A classifier that also gives class probabilities, through `_sweep_proba`."""

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Estimate the probability of each class. The largest is always that of `predict`.

        Parameters
        ----------
        X : array-like of shape (rows, d)
            The rows to classify.

        Returns
        -------
        ndarray of shape (rows, classes)
            The columns follow `classes_`.

        Examples
        --------
        >>> from nonparam import KNNClassifier
        >>> KNNClassifier(k=4).fit([[0], [1], [2], [3]], [0, 0, 0, 1]).predict_proba([[1]])
        array([[0.75, 0.25]])
        """
        return self.sweep_proba(X).answers[0]

    def sweep_proba(self, X: ArrayLike, values: Sequence[Any] | None = None) -> Sweep:
        """Estimate class probabilities at several values of k or h in one computation.

        Parameters
        ----------
        X : array-like of shape (rows, d)
            The rows to classify.
        values : sequence, optional
            The values of k or h. The default is the one in use.

        Returns
        -------
        Sweep
            Its answers have shape (values, rows, classes). Their argmax is what `sweep` answers.

        Examples
        --------
        >>> from nonparam import KNNClassifier
        >>> model = KNNClassifier(k=1).fit([[0], [1], [2], [3]], [0, 0, 0, 1])
        >>> model.sweep_proba([[1]], [1, 4]).answers.tolist()
        [[[1.0, 0.0]], [[0.75, 0.25]]]
        """
        return self._answers(self._rows(X), values, proba=True)

    def _sweep_proba(
        self, queries: np.ndarray, values: np.ndarray, own: np.ndarray | None
    ) -> Sweep:
        """As `_sweep`, with answers of shape (values, queries, classes)."""
        raise NotImplementedError


class Smoother(RegressorMixin, Learner):
    """The base of the learners that predict a number."""

    task = "smoother"

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict the response at each row.

        Parameters
        ----------
        X : array-like of shape (rows, d)
            The rows to predict for.

        Returns
        -------
        ndarray of shape (rows,)
            The smoothed responses.

        Examples
        --------
        >>> from nonparam import KNNRegressor
        >>> KNNRegressor(k=2).fit([[0], [1], [5]], [10, 20, 90]).predict([[0.2]])
        array([15.])
        """
        return self._answer(X)

    def _targets(self, y: Any, n_rows: int) -> np.ndarray:
        responses = one_per_row(y, "y", n_rows)
        try:
            responses = responses.astype(np.float64)
        except ValueError:
            raise InputError(
                f"{self.name} is a smoother and needs a numeric target, but y holds text. "
                "Use a classifier, such as knn."
            ) from None
        return as_rows(responses, "y")[:, 0]

    def _measure(self, measure: Any) -> Any:
        return tuning.checked_measure(measure, ("number",), self.name)

    def _losses(
        self, rule: str, values: np.ndarray, answers: np.ndarray, scored: Training
    ) -> np.ndarray:
        if scored.measure is None:
            errors = answers - scored.targets
            return np.average(np.square(errors, out=errors), axis=1, weights=scored.weights)
        return scored.measure.loss(scored.targets, answers, scored.weights)
