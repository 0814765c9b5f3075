"""What all learners share: input checks, `auto`, and sweeps.

A learner supplies `_store` (keep the training rows) and `_sweep` (answer for many k or h at once).
Prediction is a sweep of one value, and `auto` is a sweep over the training rows, each left out.
"""

from collections.abc import Sequence
from copy import copy
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d, validate_data

from nonparam.checks import InputError, check_count, check_positive
from nonparam.learners import tuning
from nonparam.search.rows import as_rows

_CELLS = 2**23  # numbers held at a time per sweep, beside the answers themselves


class Sweep(NamedTuple):
    """`answers` is (values, rows). `n_empty` counts each value's rows with an empty window."""

    answers: np.ndarray
    n_empty: np.ndarray | None = None


class Learner(BaseEstimator):
    name: ClassVar[str]  # on the command line
    task: ClassVar[str]  # classifier, density, smoother or outlier
    axis: ClassVar[str | None] = None  # k or h
    rules: ClassVar[tuple[str, ...]] = ("auto",)  # what the axis takes besides a number

    def check(self, n_rows: int, n_features: int) -> None:
        """Refuse settings that cannot work on training data of this shape."""
        if self.axis:
            self._check_value(getattr(self, self.axis), n_rows, self.rules)

    def fit(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Fit to `X` (N, d). With `groups` (N,), `auto` leaves whole groups out."""
        rows = self._rows(X, training=True)
        self.check(*rows.shape)
        targets = self._targets(y, len(rows))
        self.n_rows_ = len(rows)
        self._store(rows, targets)
        if self.axis:
            value = getattr(self, self.axis)
            if isinstance(value, str):
                groups = None if groups is None else _one_per_row(groups, "groups", len(rows))
                value = self._choose(value, rows, targets, groups)
            setattr(self, f"{self.axis}_", int(value) if self.axis == "k" else float(value))
        return self

    def sweep(self, X: ArrayLike, values: Sequence[float]) -> Sweep:
        """The answers for `X` at each k or h in `values`, as if fitted with each in turn."""
        return self._sweep_all(self._rows(X), self._values(values))

    def _values(self, values: Sequence[float]) -> np.ndarray:
        for value in values:
            self._check_value(value, self.n_rows_)
        return np.array(values, np.intp if self.axis == "k" else np.float64)

    def _store(self, rows: np.ndarray, targets: Any) -> None:
        raise NotImplementedError

    def _sweep(self, queries: np.ndarray, values: np.ndarray, own: np.ndarray | None) -> Sweep:
        """With `own`, query i is training row `own[i]`, and must be answered without it."""
        raise NotImplementedError

    def _cells_per_answer(self) -> int:
        return 4

    def _sweep_all(
        self, queries: np.ndarray, values: np.ndarray, own: np.ndarray | None = None
    ) -> Sweep:
        step = 1 + _CELLS // (len(values) * self._cells_per_answer())
        parts = [
            self._sweep(
                queries[at : at + step], values, None if own is None else own[at : at + step]
            )
            for at in range(0, len(queries), step)
        ]
        if len(parts) == 1:
            return Sweep(np.ascontiguousarray(parts[0].answers), parts[0].n_empty)
        answers = np.ascontiguousarray(np.concatenate([part.answers for part in parts], axis=1))
        counts = [part.n_empty for part in parts if part.n_empty is not None]
        return Sweep(answers, np.sum(counts, axis=0) if counts else None)

    def _answer(self, X: ArrayLike) -> np.ndarray:
        rows = self._rows(X)
        return self._sweep_all(rows, np.array([getattr(self, f"{self.axis}_")])).answers[0]

    def _choose(self, rule: str, rows: np.ndarray, targets: Any, groups: Any) -> float:
        """The k or h with the least loss on rows that are left out."""
        scored = tuning.scored_rows(rows, targets, self._most_scored())
        folds = tuning.group_folds(groups)

        def answers(values: np.ndarray) -> np.ndarray:
            if folds is None:
                return self._sweep_all(rows[scored], values, scored).answers
            result = np.empty((len(values), len(scored)))
            for fold in np.unique(folds[scored]):
                twin, kept, held = copy(self), folds != fold, folds[scored] == fold
                twin.n_rows_ = int(kept.sum())
                twin._store(rows[kept], None if targets is None else targets[kept])
                result[:, held] = twin._sweep_all(rows[scored[held]], values).answers
            return result

        def losses(values: np.ndarray) -> np.ndarray:
            truth = rows if targets is None else targets
            return self._losses(rule, values, answers(values), truth[scored])

        if self.axis == "k":
            grid = self._k_grid(len(rows) - (1 if folds is None else np.bincount(folds).max()))
            return tuning.best_k(losses, grid) if len(grid) else 1
        span = tuning.spacing_and_diameter(self._tuning_space(rows), scored)
        if span is None:
            return 1.0  # all rows are the same, and give no scale to follow
        return tuning.best_h(losses, *self._h_range(*span), smooth=self.task != "classifier")

    def _losses(self, rule: str, values: np.ndarray, answers: np.ndarray, truth: Any) -> np.ndarray:
        """Each value's loss, from the answers for left-out rows and their targets (or rows)."""
        raise NotImplementedError

    def _most_scored(self) -> int:
        """How many left-out rows `auto` scores on large data."""
        return 10_000

    def _tuning_space(self, rows: np.ndarray) -> np.ndarray:
        """The training rows in the units of h."""
        return rows

    def _k_grid(self, n_rows: int) -> np.ndarray:
        return tuning.k_grid(n_rows)

    def _h_range(self, spacing: float, diameter: float) -> tuple[float, float]:
        # In d dimensions a Gaussian's mass lies h√d from its centre.
        return spacing / (3 * self.n_features_in_**0.5), 2 * diameter

    def _check_value(self, value: object, n_rows: int, rules: tuple[str, ...] = ()) -> None:
        if self.axis == "h":
            check_positive("h", value, self.name, rules)
            return
        check_count("k", value, self.name, rules)
        if not isinstance(value, str) and value > n_rows:  # type: ignore[operator]
            raise InputError(
                f"k={value} for {self.name} is more than the training rows (n_samples={n_rows}). "
                f"Give k={n_rows} or less, or more rows."
            )

    def _rows(self, X: Any, training: bool = False) -> np.ndarray:
        if not training and not hasattr(self, "n_rows_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        # scikit-learn's check costs more than a small fit, and a plain array needs little of it.
        plain = type(X) is np.ndarray and X.dtype.kind in "fi" and X.ndim == 2 and X.size > 0
        if plain and training:
            self.n_features_in_ = X.shape[1]
            self.__dict__.pop("feature_names_in_", None)
        elif not plain or X.shape[1] != self.n_features_in_ or hasattr(self, "feature_names_in_"):
            X = validate_data(self, X, reset=training, dtype=np.float64, ensure_all_finite=False)
        return as_rows(X, training=training)

    def _targets(self, y: Any, n_rows: int) -> np.ndarray | None:
        return None


def _one_per_row(values: Any, name: str, n_rows: int) -> np.ndarray:
    if values is None:
        raise InputError("This learner requires y to be passed, but the target y is None.")
    if type(values) is not np.ndarray or values.ndim != 1 or values.dtype.kind == "c":
        values = column_or_1d(values, warn=True)
    if len(values) != n_rows:
        raise InputError(
            f"{name} has {len(values)} values and X has {n_rows} rows. Give one per row."
        )
    return values


class Classifier(ClassifierMixin, Learner):
    """Targets and answers are codes into `classes_`."""

    task = "classifier"

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class of each row of `X`."""
        codes = self._answer(X)
        return self.classes_[codes]

    def _targets(self, y: Any, n_rows: int) -> np.ndarray:
        labels = _one_per_row(y, "y", n_rows)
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

    def _losses(self, rule: str, values: np.ndarray, answers: np.ndarray, truth: Any) -> np.ndarray:
        return (answers != truth).sum(axis=1)


class Smoother(RegressorMixin, Learner):
    task = "smoother"

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The smoothed response at each row of `X`."""
        return self._answer(X)

    def _targets(self, y: Any, n_rows: int) -> np.ndarray:
        responses = _one_per_row(y, "y", n_rows)
        try:
            responses = responses.astype(np.float64)
        except ValueError:
            raise InputError(
                f"{self.name} is a smoother and needs a numeric target, but y holds text. "
                "Use a classifier, such as knn."
            ) from None
        return as_rows(responses, "y")[:, 0]

    def _losses(self, rule: str, values: np.ndarray, answers: np.ndarray, truth: Any) -> np.ndarray:
        return ((answers - truth) ** 2).mean(axis=1)
