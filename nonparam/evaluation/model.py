"""A fitted learner with its preparation, answering rows in the data's own units."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from nonparam.data.scalers import Scaler
from nonparam.evaluation.adapters import Adapter, Value, final_step, through_steps


class TablePreparer:
    """Hands on the caller's own table, its numeric columns scaled if a scaler is named."""

    def __init__(self, scaler: str) -> None:
        self.scaler = scaler

    def fit(self, table: Any, weights: np.ndarray | None = None) -> "TablePreparer":
        if self.scaler != "none":
            self._columns = table.select_dtypes("number").columns
            self._scaler = Scaler.fit(self.scaler, table[self._columns].to_numpy(float), weights)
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


def label_positions(labels: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """Each answer's position in `labels`. One that is no label comes after them all."""
    positions = pd.Index(labels).get_indexer(answers.ravel()).reshape(answers.shape)
    return np.where(positions < 0, len(labels), positions)


@dataclass(frozen=True, eq=False)
class Model:
    """`estimator`, fitted on rows that went through `preparer`. Every method takes raw rows.

    `labels` are the classes of the whole data, some of which the training rows may lack. Where a
    method takes `values` of k or h, only our own learners take any but None, the fitted one.
    """

    preparer: Any
    estimator: Any
    adapter: Adapter
    labels: np.ndarray | None = None

    @property
    def task(self) -> str:
        return self.adapter.task

    @property
    def last(self) -> Any:
        """The estimator, or its last step."""
        return final_step(self.estimator)

    @property
    def value(self) -> Value:
        """The k or h in use, also where a rule chose it."""
        return self.adapter.fitted_value(self.estimator)

    @property
    def threshold(self) -> float:
        """The outlier score above which a row is flagged; NaN for a density, which has none."""
        return float(self.adapter.thresholds(self.estimator, None)[0])

    @property
    def prototypes(self) -> np.ndarray | None:
        """The positions among the training rows of those that condensing kept."""
        return getattr(self.last, "support_", None) if self.adapter.native else None

    def answer(self, X: Any) -> np.ndarray:
        """Labels, predictions, log densities or outlier factors, (rows,)."""
        if self.labels is not None and not self.adapter.takes_codes:
            return self.adapter.answers(self.estimator, self._prepare(X), None)[0][0]
        answers = self.sweep(X)[0][0]
        return answers if self.labels is None else self.labels[answers]

    def probabilities(self, X: Any) -> np.ndarray | None:
        """A column for each of `labels`, or None if the learner has no probabilities."""
        has_them = self.labels is not None and self.adapter.gives("probability")
        return self.class_scores(X)[0][0] if has_them else None

    def band(self, X: Any, confidence: float) -> tuple[np.ndarray, np.ndarray] | None:
        """The pointwise limits of a density or a curve, or None if the learner has no band."""
        if not (self.adapter.native and hasattr(self.last, "band")):
            return None
        low, high = self.last.band(self.prepared(X), confidence)
        stretch = np.exp(self.preparer.log_jacobian(X)) if self.task == "density" else 1
        return low * stretch, high * stretch

    def sweep(self, X: Any, values: Any = None) -> tuple[np.ndarray, np.ndarray | None]:
        """Answers (values, rows), a classifier's as codes, and each value's empty windows.

        For an outlier detector, `X=None` asks for the training rows' own factors.
        """
        answers, n_empty = self.adapter.answers(self.estimator, self._prepare(X), values)
        if self.labels is not None and not self.adapter.takes_codes:
            answers = label_positions(self.labels, answers)
        if self.task == "density" and self.preparer.scaler != "none":
            answers = answers + self.preparer.log_jacobian(X)
        return answers, n_empty

    def class_scores(self, X: Any, values: Any = None) -> tuple[np.ndarray, np.ndarray | None]:
        """Probabilities, else decision values, (values, rows, labels), and the empty windows."""
        assert self.labels is not None
        scores, n_empty = self.adapter.class_scores(self.estimator, self._prepare(X), values)
        seen = np.asarray(self.estimator.classes_)
        codes = seen if self.adapter.takes_codes else label_positions(self.labels, seen)
        absent = 0.0 if self.adapter.gives("probability") else -np.inf
        return in_all_classes(scores, codes, len(self.labels), absent), n_empty

    def prepared(self, X: Any) -> Any:
        """Raw rows as the last step takes them."""
        return through_steps(self.estimator, self._prepare(X))

    def diagnostics(self, X: Any, values: Any) -> dict[str, Any]:
        """Figures of the fit for the results table."""
        searches_roughly = self.adapter.setting("index") == "lsh"  # only recall needs the rows
        rows = self._prepare(X) if searches_roughly else None
        return self.adapter.diagnostics(self.estimator, rows, values)

    def _prepare(self, X: Any) -> Any:
        return None if X is None else self.preparer.transform(X)


def in_all_classes(scores: np.ndarray, codes: np.ndarray, count: int, absent: float) -> np.ndarray:
    """Scores for the classes `codes`, laid out with a column for each of `count` classes."""
    if np.array_equal(codes, np.arange(count)):
        return scores
    whole = np.full((*scores.shape[:-1], count), absent)
    whole[..., codes] = scores
    return whole
