"""One estimator on one data set: fit it on some rows, and have it answer for others."""

from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from nonparam.data import Dataset, Preparer
from nonparam.evaluation.adapters import Adapter, NativeAdapter, Value, final_step
from nonparam.evaluation.inner_search import Scorer, align_search
from nonparam.evaluation.model import Model, TablePreparer, in_all_classes, take_rows
from nonparam.evaluation.resampling import Round, Rows, learner_seed
from nonparam.evaluation.responses import (
    Responses,
    class_responses,
    needs_class_scores,
    respond,
)
from nonparam.evaluation.workers import one_thread_each
from nonparam.measures import Measure

FEW_ROWS = 20_000  # on more, one fit keeps all cores busy by itself


class Predictions(NamedTuple):
    """The responses for the test rows of one fold, or of several in a row."""

    responses: Responses
    diagnostics: list[dict[str, Any]]  # for each fold; a figure is one for all values, or one each


@dataclass(frozen=True, eq=False)
class Trainer:
    """`table` is the caller's own X, for a Pipeline that prepares it itself. `classes` holds a
    classifier's labels and each row's code. `queries` stand in for the rows when they are scored.
    """

    dataset: Dataset
    adapter: Adapter
    scaler: str
    seed: int
    measure: Measure | None = None  # what the estimator tunes itself by
    classes: tuple[np.ndarray, np.ndarray] | None = None
    table: Any = None
    queries: np.ndarray | None = None

    @property
    def inputs(self) -> Any:
        """All the rows, in the form that this estimator's models take."""
        return self.dataset.X if self.table is None else self.table

    @property
    def responses_for_figures(self) -> set[str]:
        """What `HeldOut` keeps. Probabilities are drawn only for two classes."""
        if self.classes is None:
            return {"number"}
        drawn = len(self.classes[0]) == 2 and self.adapter.gives("probability")
        return {"label", "probability"} if drawn else {"label"}

    def thread_limit(self, n_fits: int) -> AbstractContextManager[Any]:
        """Another library's threads only wait for each other on few rows, or beside other fits."""
        alone = n_fits == 1 and len(self.dataset.X) > FEW_ROWS
        return nullcontext() if self.adapter.native or alone else one_thread_each()

    def fit(self, value: Value, rows: np.ndarray, fold: int | None = None) -> Model:
        """Prepare these rows, and fit a copy of the estimator on them alone."""
        data, adapter, seed = self.dataset, self.adapter, learner_seed(self.seed, fold)
        fresh, preparer = adapter.configured(value, seed), self._preparer()
        labels, codes = self.classes or (None, None)
        X, y, weights = take_rows(self.inputs, rows), self._targets(rows), _at(data.weights, rows)
        X = preparer.fit(X, weights).transform(X)
        tuning = self._tuning(rows, y) | {"time": _at(data.time, rows)}
        if adapter.is_search:
            known = Rows(np.arange(len(rows)), _at(codes, rows), tuning["groups"], tuning["time"])
            scorer = Scorer(self.measure, labels, type(adapter)) if self.measure else None
            align_search(final_step(fresh), known, scorer, seed)
        return Model(preparer, adapter.fit(fresh, X, y, weights, **tuning), adapter, labels)

    def predict(
        self,
        values: list[Value],
        wanted: Collection[str],
        train: np.ndarray,
        test: np.ndarray,
        fold: int,
    ) -> Predictions:
        """One fit's responses at every value. Several values must all be numbers."""
        model = self.fit(values[0], train, fold)
        swept = values if self.adapter.sweeps and isinstance(values[0], Real) else None
        X = None
        if test is not train or not self.adapter.scores_own_rows(model.estimator):
            X = take_rows(self.inputs if self.queries is None else self.queries, test)
        responses, n_empty = respond(model, X, swept, wanted, self.dataset.truth)
        diagnostics = model.diagnostics(X, swept) | {"n_empty": n_empty}
        diagnostics["chosen"] = [self.adapter.chosen(model.estimator, values[0])]
        if "flag" in wanted and not np.isnan(model.threshold):
            diagnostics["n_flagged"] = responses["flag"].sum(axis=1)
        return Predictions(responses, [diagnostics])

    @cached_property
    def may_spare_refits(self) -> bool:
        """Whether rows reach the learner unchanged, so that one search can serve every fold."""
        shares = isinstance(self.adapter, NativeAdapter) and self.adapter.answers_folds_at_once
        supervised = self.adapter.task in ("classifier", "smoother")
        return shares and supervised and not self._preparer().learns

    def predict_folds(
        self, values: list[Value], wanted: Collection[str], folds: Round
    ) -> Predictions | None:
        """What `predict` gives for all of a round's folds, or None if refits are needed."""
        rows, by_class = folds.rows, needs_class_scores(wanted)
        y = self._targets(rows)
        found = self.adapter.last.sweep_folds(
            self.dataset.X[rows], y, np.repeat(np.arange(len(folds)), folds.n_test), values,
            proba=by_class, sample_weight=_at(self.dataset.weights, rows), **self._tuning(rows, y),
        )  # fmt: skip
        if found is None:
            return None
        answers, chosen = found
        tuned = isinstance(values[0], str)
        diagnostics = [{"chosen": one} for one in chosen.T.tolist()] if tuned else [{}] * len(folds)
        if self.classes is None:
            return Predictions({"number": answers}, diagnostics)
        count, seen = len(self.classes[0]), np.flatnonzero(np.bincount(y))
        if by_class:
            scores = in_all_classes(answers, seen, count, 0.0)
            return Predictions(class_responses(scores, None, count), diagnostics)
        labels = answers if len(seen) == count else seen[answers]
        return Predictions(class_responses(None, labels, count), diagnostics)

    def _preparer(self) -> Any:
        if self.table is not None:
            return TablePreparer(self.scaler)
        hamming = self.adapter.setting("metric") == "hamming"
        return Preparer(self.dataset, self.scaler, keep_codes=hamming)

    def _targets(self, rows: np.ndarray) -> Any:
        if self.classes is not None and self.adapter.takes_codes:
            return self.classes[1][rows]
        return (
            _at(self.dataset.y, rows) if self.adapter.task in ("classifier", "smoother") else None
        )

    def _tuning(self, rows: np.ndarray, y: Any) -> dict[str, Any]:
        data, measure = self.dataset, self.measure
        if measure and self.adapter.native and self.classes and measure.positive not in y:
            measure = replace(measure, positive=None)
        return {
            "groups": None if data.time is not None else _at(data.units, rows),
            "measure": measure,
        }


def _at(column: np.ndarray | None, rows: np.ndarray) -> np.ndarray | None:
    return None if column is None else column[rows]
