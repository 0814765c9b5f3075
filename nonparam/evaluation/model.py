"""A fitted learner with its preparation, answering rows in the data's own units."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from nonparam.data.scalers import Scaler
from nonparam.evaluation.estimators import Value, axis_of, can_sweep, final_step, is_ours, value_of


class TablePreparer:
    """Hands on the caller's own table, its numeric columns scaled if a scaler is named."""

    def __init__(self, scaler: str) -> None:
        self.scaler = scaler

    def fit(self, table: Any) -> "TablePreparer":
        if self.scaler != "none":
            self._columns = table.select_dtypes("number").columns
            self._scaler = Scaler.fit(self.scaler, table[self._columns].to_numpy(float))
        return self

    def transform(self, table: Any) -> Any:
        if self.scaler == "none":
            return table
        scaled = table.copy()
        scaled[self._columns] = self._scaler.transform(table[self._columns].to_numpy(float))
        return scaled

    def log_jacobian(self, table: Any) -> np.ndarray:
        if self.scaler == "none":
            return np.zeros(table.shape[0])
        return self._scaler.log_jacobian(table[self._columns].to_numpy(float))


def take_rows(table: Any, rows: np.ndarray) -> Any:
    """These rows of an array, a data frame or a sparse matrix."""
    return table.take(rows, axis=0) if hasattr(table, "take") else table[rows]


@dataclass(frozen=True, eq=False)
class Model:
    """`estimator`, fitted on rows that went through `preparer`.

    Our classifiers are fitted on codes, which `labels` turns back into the data's own labels.
    """

    preparer: Any
    estimator: Any
    task: str
    labels: np.ndarray | None = None

    @property
    def last(self) -> Any:
        """The estimator, or its last step."""
        return final_step(self.estimator)

    @property
    def value(self) -> Value:
        """The k or h in use, also where a rule chose it."""
        if is_ours(self.last) and (axis := axis_of(self.last)):
            return getattr(self.last, f"{axis}_")
        return getattr(self.last, "bandwidth_", None) or value_of(self.last)

    @property
    def threshold(self) -> float:
        """The outlier score above which a row is flagged; NaN for a density, which has none."""
        if is_ours(self.last):
            return float(getattr(self.last, "threshold", np.nan))
        return -float(np.squeeze(getattr(self.last, "offset_", np.nan)))

    def answer(self, X: Any) -> np.ndarray:
        """Labels, predictions, log densities or outlier factors for raw rows, (M,)."""
        answers = self.sweep(X, [self.value])[0][0]
        return answers if self.labels is None else self.labels[answers]

    def sweep(self, X: Any, values: Sequence[Value]) -> tuple[np.ndarray, np.ndarray | None]:
        """Answers (len(values), M), and for each value the rows whose window was empty.

        Only our own learners take several values. For an outlier detector, `X=None` asks for the
        training rows' own factors.
        """
        last, n_empty = self.last, None
        if can_sweep(last):
            answers, n_empty = last.sweep(self.prepared(X), values)
            if self.task == "classifier" and last.classes_[-1] >= len(last.classes_):
                answers = last.classes_[answers]  # the training part lacks a class
        elif X is None:
            answers = -last.negative_outlier_factor_[None]
        elif self.task in ("classifier", "smoother"):
            predictions = self.estimator.predict(self.preparer.transform(X))
            answers = np.asarray(predictions).reshape(1, -1)
        else:
            scores = np.asarray(self.estimator.score_samples(self.preparer.transform(X)))
            answers = (-scores if self.task == "outlier" else scores)[None]
        if self.task == "density" and self.preparer.scaler != "none":
            answers = answers + self.preparer.log_jacobian(X)
        return answers, n_empty

    def prepared(self, X: Any) -> Any:
        """Raw rows as the last step takes them."""
        if X is None:
            return None
        X, estimator = self.preparer.transform(X), self.estimator
        while isinstance(estimator, Pipeline):
            for _, step in estimator.steps[:-1]:
                if hasattr(step, "transform"):  # not "passthrough", nor a resampler
                    X = step.transform(X)
            estimator = estimator.steps[-1][1]
        return X

    @property
    def has_own_factors(self) -> bool:
        """Whether it scores a training row without counting that row as its own neighbour."""
        factors = is_ours(self.last) or hasattr(self.last, "negative_outlier_factor_")
        return self.task == "outlier" and factors
