"""A `GridSearchCV` or its like must tune as the run judges: by its splits and by its measure."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nonparam.evaluation.adapters import Adapter
from nonparam.evaluation.model import Model, TablePreparer, label_positions
from nonparam.evaluation.resampling import Rows, cross_validation
from nonparam.measures import Measure

_USUAL_FOLDS = 5  # scikit-learn's


def align_search(search: Any, rows: Rows, scorer: "Scorer | None", seed: int) -> None:
    """Set up an unfitted search for its training `rows`. A scoring of its own is kept."""
    if search.scoring is None:
        search.scoring = scorer
    if rows.units is None and rows.time is None:
        return
    folds = getattr(search.cv, "n_splits", search.cv)
    folds = folds if isinstance(folds, int) else _USUAL_FOLDS
    moments = rows.n_units if rows.time is None else len(np.unique(rows.time)) // 2
    inner = cross_validation(rows, max(min(folds, moments), 2), np.random.default_rng(seed))
    search.cv = [(inner.train(fold), test) for fold, test in enumerate(inner.tests)]


@dataclass(frozen=True, eq=False)
class Scorer:
    """A measure as scikit-learn's scorers are: higher is better."""

    measure: Measure
    labels: np.ndarray | None
    adapt: type[Adapter]

    def __call__(self, fitted: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        model = Model(TablePreparer("none"), fitted, self.adapt(fitted), self.labels)
        by_class = self.measure.response in ("probability", "ranking")
        predictions = (model.class_scores if by_class else model.sweep)(X)[0]
        truth, classes = np.asarray(y), None
        if self.labels is not None:
            classes = np.arange(len(self.labels))
            truth = truth if self.adapt.takes_codes else label_positions(self.labels, truth)
        value = self.measure.value(truth, predictions, sample_weight, classes)[0]
        # A fold that cannot give the measure, for lack of a class, favours no setting.
        return 0.0 if np.isnan(value) else -self.measure.sign * float(value)
