"""The fold loop: fit, answer, and keep only what the intervals need."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from nonparam.checks import InputError
from nonparam.evaluation.estimators import Value, axis_of, can_sweep, final_step, is_ours
from nonparam.evaluation.evaluator import RATES
from nonparam.evaluation.measures import mean_loss, wrong_rows
from nonparam.evaluation.model import Model, take_rows
from nonparam.evaluation.setup import Setup
from nonparam.evaluation.splits import Splits
from nonparam.stats import roc_auc

ANSWERS_AT_ONCE = 10_000_000  # values × test rows; a longer sweep is taken in several passes


class Tally:
    """One learner's losses at each of its values (the first axis of every array).

    `rival` is the baseline's tally on the same rows, for counting where the two disagree.
    """

    def __init__(
        self,
        setup: Setup,
        estimator: Any,
        values: list[Value],
        splits: Splits,
        rival: "Tally | None" = None,
    ) -> None:
        self.setup, self.estimator, self.values, self.splits = setup, estimator, values, splits
        self.rival, self.inputs = rival, setup.inputs(estimator)
        self.n_train, self.n_test = splits.sizes()
        self.losses = np.zeros((len(values), splits.count))  # the mean in each fold
        self.extras: dict[str, np.ndarray] = {}  # more columns, shaped like `losses`
        self.reasons: dict[int, str] = {}  # why a value failed
        rows, groups = len(splits.part), setup.dataset.groups
        # Counts are kept by unit: each tested group or, without groups, each fold.
        self._unit, self.unit_sizes, self.n_groups = splits.part, self.n_test, None
        if groups is not None:
            tested = splits.tested
            names, first, self.unit_sizes = np.unique(
                groups[tested], return_index=True, return_counts=True
            )
            self._unit = np.searchsorted(names, groups)
            self.n_groups = np.bincount(splits.part[tested][first])
        units = len(self.unit_sizes) if setup.measure in RATES else 0
        self.wrong, self.disputed = np.zeros((2, len(values), units), dtype=np.int32)
        self._wrong_rows = np.zeros(rows, dtype=bool)  # at the first value, for a rival
        if setup.finds_outliers:
            self.scores = np.full((len(values), rows), np.nan)
            self.flags = np.zeros((len(values), rows), dtype=bool)
            self.can_flag = False

    def batches(self) -> list[list[int]]:
        """The positions of values that one fit serves. Rules and foreign learners fit alone."""
        shared = can_sweep(final_step(self.estimator))
        numbers: list[int] = []
        alone: list[list[int]] = []
        for position, value in enumerate(self.values):
            if shared and isinstance(value, Real):
                numbers.append(position)
            else:
                alone.append([position])
        size = max(ANSWERS_AT_ONCE // int(self.n_test.max()), 1)
        return [numbers[i : i + size] for i in range(0, len(numbers), size)] + alone

    def run(self, advance: Callable[[], None]) -> None:
        """Score every value on every fold, calling `advance` after each batch."""
        batches = self.batches()
        for fold in range(self.splits.count):
            train, test = self.splits.train(fold), self.splits.test(fold)
            for batch in batches:
                self._attempt([i for i in batch if i not in self.reasons], fold, train, test)
                advance()

    def _attempt(self, batch: list[int], fold: int, train: np.ndarray, test: np.ndarray) -> None:
        if not batch:
            return
        try:
            self._score(batch, fold, train, test)
        except Exception as error:  # any learner may raise anything; the other values go on
            if len(batch) == 1:
                kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
                self.reasons[batch[0]] = " ".join(f"{kind}{error}".split()).rstrip(":")
            else:
                self._attempt(batch[: len(batch) // 2], fold, train, test)
                self._attempt(batch[len(batch) // 2 :], fold, train, test)

    def _score(self, batch: list[int], fold: int, train: np.ndarray, test: np.ndarray) -> None:
        setup, values = self.setup, [self.values[i] for i in batch]
        model = setup.fit(self.estimator, values[0], train, fold)
        extras = _fitted_extras(model)
        if isinstance(values[0], str):
            extras["chosen"] = model.value
            values = [model.value]
        X = take_rows(self.inputs, test)
        own = self.splits.in_sample and model.has_own_factors
        answers, extras["n_empty"] = model.sweep(None if own else X, values)
        if answers.dtype.kind == "f" and np.isnan(answers).any():
            raise InputError("The learner answered NaN.")
        if is_ours(model.last) and getattr(model.last, "index", None) == "lsh":
            extras["recall"] = model.last.recall(None if own else model.prepared(X), values)
        if setup.finds_outliers:
            extras["n_flagged"] = self._keep_scores(model, batch, values, answers, train, test)
        if setup.measure == "error":
            losses = self._count(wrong_rows(setup, model, answers, test), batch, fold, test)
        elif setup.measure == "flagged":
            losses = self._count(answers > model.threshold, batch, fold, test)
        elif setup.measure == "auc":
            losses = np.array([_area(self.scores[i, test], setup.is_outlier[test]) for i in batch])
        else:
            losses = mean_loss(setup, model, values, answers, test)
        self.losses[batch, fold] = losses
        for name, column in extras.items():
            if column is not None:
                if name not in self.extras:
                    self.extras[name] = np.full(self.losses.shape, np.nan)
                self.extras[name][batch, fold] = column

    def _count(
        self, wrong: np.ndarray, batch: list[int], fold: int, test: np.ndarray
    ) -> np.ndarray:
        """Add (values, rows) flags to their units, and give the fold's rates."""
        units, starts, order = np.array([fold]), np.array([0]), slice(None)
        if self.setup.dataset.groups is not None:
            order = np.argsort(self._unit[test])  # type: ignore[assignment]
            units, starts = np.unique(self._unit[test[order]], return_index=True)
        cells = np.ix_(np.array(batch), units)
        self.wrong[cells] = counts = np.add.reduceat(wrong[:, order], starts, 1, np.int32)
        self._wrong_rows[test] = wrong[0]
        if self.rival is not None:
            disputed = wrong != self.rival._wrong_rows[test]
            self.disputed[cells] = np.add.reduceat(disputed[:, order], starts, 1, np.int32)
        return counts.sum(axis=1) / len(test)

    def _keep_scores(
        self,
        model: Model,
        batch: list[int],
        values: list[Value],
        answers: np.ndarray,
        train: np.ndarray,
        test: np.ndarray,
    ) -> np.ndarray | None:
        """Store each row's outlier score and flag, and give the number of test rows flagged."""
        parts = [(test, answers)]
        if self.splits.count == 1 and not self.splits.in_sample:  # no fold scores these rows
            X = None if model.has_own_factors else take_rows(self.inputs, train)
            parts.append((train, model.sweep(X, values)[0]))
        for rows, found in parts:
            cells = np.ix_(np.array(batch), rows)
            self.scores[cells] = -found if model.task == "density" else found
            self.flags[cells] = found > model.threshold
        self.can_flag = not np.isnan(model.threshold)
        if self.setup.measure == "flagged" and not self.can_flag:
            raise InputError("This detector has no offset_ to flag rows by. Give outlier labels.")
        return (answers > model.threshold).sum(axis=1) if self.can_flag else None

    @property
    def axis(self) -> str | None:
        return axis_of(self.estimator)


def _fitted_extras(model: Model) -> dict[str, Any]:
    names = ("n_stored", "cost") if is_ours(model.last) else ()
    return {name: getattr(model.last, f"{name}_", None) for name in names}


def _area(scores: np.ndarray, is_outlier: np.ndarray) -> float:
    """A fold's own ROC AUC, which it has only if it holds both kinds of row."""
    return roc_auc(scores, is_outlier) if 0 < is_outlier.sum() < len(scores) else np.nan
