"""One data set, one learner over its values of k or h, perhaps a baseline, and one evaluator."""

from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nonparam.checks import InputError
from nonparam.evaluation import refusals
from nonparam.evaluation.estimators import Value, value_of
from nonparam.evaluation.model import Model
from nonparam.evaluation.setup import Setup
from nonparam.evaluation.tables import folds_table, results_table, scores_table
from nonparam.evaluation.tally import Tally

Progress = Callable[[int, int], object]


class Outcome(NamedTuple):
    """A run's tables. In `folds` and `scores`, `point` is a row's position in `results`."""

    results: pd.DataFrame
    folds: pd.DataFrame
    scores: pd.DataFrame | None


class Experiment(Setup):
    """What the command line and `evaluate` both run.

    `learner` and `baseline` are unfitted estimators, ours or scikit-learn's. `values` are the
    learner's values of k or h, numbers or rule names (None: as constructed); the baseline keeps
    its own settings. `table` is the caller's own X, for Pipelines that prepare it themselves.

    >>> from nonparam import KNNClassifier
    >>> from nonparam.data import load_bundled
    >>> from nonparam.evaluation import Evaluator
    >>> trial = Experiment(load_bundled("iris"), KNNClassifier(), Evaluator("cv"), "knn")
    >>> trial.run().folds.shape[0]
    10
    """

    def check(self) -> None:
        """Raise InputError if this cannot work. Nothing is fitted."""
        refusals.check(self)

    def run(self, progress: Progress | None = None) -> Outcome:
        """Judge every value. One that fails gets status=failed and a reason; the others go on."""
        sides = self._tallies(progress)
        return Outcome(results_table(*sides), folds_table(*sides), scores_table(*sides))

    def results(self) -> pd.DataFrame:
        """`run().results`, without building the other tables."""
        return results_table(*self._tallies(None))

    def fit_all(self, value: Value = None, rows: Any = None, baseline: bool = False) -> Model:
        """The learner (or the baseline) at `value`, fitted on these rows or on all."""
        if baseline and self.baseline is None:
            raise InputError("This experiment has no baseline to fit.")
        everything = np.arange(len(self.dataset.X))
        estimator = self.baseline if baseline else self.learner
        return self.fit(estimator, value, everything if rows is None else everything[rows])

    def notes(self) -> list[str]:
        """Sentences on what was decided for the user. Call it once `check` has passed."""
        data, evaluator, splits = self.dataset, self.evaluator, self.splits[0]
        notes = []
        if evaluator.uses_folds and splits.count < evaluator.folds:
            notes.append(f"There are only {splits.count} groups, so each is one fold.")
        if evaluator.uses_folds and data.is_test is not None:
            note = f"The folds use the training rows alone; {data.is_test.sum():,} test rows stay"
            other = "paired_holdout" if evaluator.compares else "binomial"
            usable = self.measure == "error" or self.finds_outliers
            notes.append(note + (f" unseen, for evaluator={other}." if usable else " unseen."))
        if self.measure == "auc":
            label = self.classes[0][self.outlier_code]
            notes.append(f"Rows labelled {label} count as the outliers.")
        elif self.measure == "flagged" and data.y is not None and not evaluator.measure:
            notes.append(
                "There is no ROC AUC: the scored rows do not have two labels, one of them rare "
                "or named outlier."
            )
        elif self.task == "density" and (copies := _share_of_copies(data.X)) > 0.1:
            notes.append(
                f"{copies:.0%} of the rows are copies of others. A very small h scores well just "
                "by finding them; h=auto is not misled so."
            )
        return notes

    def _tallies(self, progress: Progress | None) -> tuple[Tally, Tally | None]:
        self.check()
        baseline = None
        if self.baseline is not None:
            baseline = Tally(self, self.baseline, [value_of(self.baseline)], self.splits[1])
        tally = Tally(self, self.learner, self.points, self.splits[0], rival=baseline)
        total, done = tally.splits.count * (len(tally.batches()) + (baseline is not None)), count(1)

        def advance() -> None:
            if progress:
                progress(next(done), total)

        if baseline is not None:
            baseline.run(advance)
        if baseline is None or not baseline.reasons:
            tally.run(advance)
        return tally, baseline


def _share_of_copies(X: np.ndarray) -> float:
    """Among the first rows, which is enough to notice rounded data."""
    return float(pd.DataFrame(X[:20_000]).duplicated().mean())
