"""What an experiment consists of, what follows from that, and how one of its learners is fitted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nonparam.data import Dataset, Preparer, label_codes
from nonparam.evaluation.estimators import (
    Value,
    configured,
    final_prefix,
    final_step,
    is_composite,
    is_ours,
    task_of,
    value_of,
)
from nonparam.evaluation.evaluator import MEASURES, Evaluator
from nonparam.evaluation.model import Model, TablePreparer, take_rows
from nonparam.evaluation.outliers import outlier_class
from nonparam.evaluation.splits import Rows, Splits, learner_seed, make_splits


@dataclass(frozen=True, eq=False)
class Setup:
    """The settings of an `Experiment`, which documents them."""

    dataset: Dataset
    learner: Any
    evaluator: Evaluator
    learner_name: str
    baseline: Any = None
    baseline_name: str | None = None
    scaler: str = "none"
    seed: int = 0
    values: Sequence[Value] | None = None
    table: Any = None

    @cached_property
    def task(self) -> str:
        return task_of(self.learner)

    @property
    def sides(self) -> list[tuple[Any, str]]:
        """The learner and, if there is one, the baseline, each with its name."""
        both = [(self.learner, self.learner_name), (self.baseline, str(self.baseline_name))]
        return both[: 1 if self.baseline is None else 2]

    @cached_property
    def points(self) -> list[Value]:
        """The value of k or h in each row of the results."""
        values = [value_of(self.learner)] if self.values is None else self.values
        return [value.item() if isinstance(value, np.generic) else value for value in values]

    @cached_property
    def classes(self) -> tuple[np.ndarray, np.ndarray]:
        """The distinct labels, and each row's code."""
        assert self.dataset.y is not None
        return label_codes(self.dataset.y)

    @cached_property
    def outlier_code(self) -> int | None:
        """The class of the outliers, if the labels mark some among the rows to be scored."""
        data = self.dataset
        if data.y is None or data.target_kind == "numbers":
            return None
        scored = data.is_test
        if scored is not None and self.evaluator.uses_folds:
            scored = ~scored
        return outlier_class(*self.classes, data.is_test, scored)

    @cached_property
    def is_outlier(self) -> np.ndarray:
        return self.classes[1] == self.outlier_code

    @cached_property
    def measure(self) -> str:
        """The evaluator's measure, or else the one that suits the learners and the data."""
        if self.evaluator.measure:
            return self.evaluator.measure
        if "outlier" in [task_of(estimator) for estimator, _ in self.sides]:
            labelled = self.outlier_code is not None
            return "auc" if labelled or self.baseline is not None else "flagged"
        if self.task == "density" and not all(is_ours(final_step(e)) for e, _ in self.sides):
            return "nll"  # lscv needs the integral of the squared density
        return MEASURES[self.task][0]

    @property
    def finds_outliers(self) -> bool:
        return self.measure in MEASURES["outlier"]

    @cached_property
    def splits(self) -> tuple[Splits, Splits]:
        """The learner's and the baseline's."""
        data = self.dataset
        # Strata would hide a part of the variance of any other measure.
        classes = self.classes[1] if self.measure in ("error", "auc") else None
        rows = Rows(len(data.X), classes, data.groups, data.is_test)
        return make_splits(rows, self.evaluator, self.seed, in_sample=self.finds_outliers)

    def inputs(self, estimator: Any) -> Any:
        """All the rows, in the form that this estimator's models take."""
        as_given = self.table is not None and is_composite(estimator)
        return self.table if as_given else self.dataset.X

    def fit(self, estimator: Any, value: Value, rows: np.ndarray, fold: int | None = None) -> Model:
        """Prepare these rows, and fit a copy of the estimator on them alone."""
        data, inputs, task = self.dataset, self.inputs(estimator), task_of(estimator)
        fresh = configured(estimator, value, learner_seed(self.seed, fold))
        last = final_step(fresh)
        hamming = getattr(last, "metric", None) == "hamming"
        preparer = (
            Preparer(data, self.scaler, keep_codes=hamming)
            if inputs is data.X
            else TablePreparer(self.scaler)
        )
        labels, y, extra = None, data.y if task in ("classifier", "smoother") else None, {}
        if is_ours(last) and task == "classifier":
            labels, y = self.classes
        if is_ours(last) and data.groups is not None:
            extra[f"{final_prefix(fresh)}groups"] = data.groups[rows]
        X = take_rows(inputs, rows)
        fresh.fit(preparer.fit(X).transform(X), None if y is None else y[rows], **extra)
        return Model(preparer, fresh, task, labels)
