"""One learner of an experiment: the one that is judged, or the baseline."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from nonparam.data import Dataset
from nonparam.evaluation.adapters import Adapter, RivalAdapter, Value, adapt
from nonparam.evaluation.defaults import scaler_for
from nonparam.measures import BALANCED_ERROR, Measure
from nonparam.rivals import Rival


@dataclass(frozen=True, eq=False)
class Side:
    """`learner` is an unfitted estimator or a `Rival`, which then `classifies` or not."""

    dataset: Dataset
    learner: Any
    name: str
    named_values: Sequence[Value] | None
    named_scaler: str | None
    classifies: bool
    _adapters: dict[tuple[bool, bool], Adapter] = field(default_factory=dict)

    @property
    def adapter(self) -> Adapter:
        return self.adapter_for(None)

    def adapter_for(self, measure: Measure | None) -> Adapter:
        """The estimator as this measure wants it. Measures that agree get the same object."""
        is_rival = isinstance(self.learner, Rival)
        equal = self.wants_equal_priors(measure)
        calibrated = is_rival and measure is not None and measure.response == "probability"
        if (equal, calibrated) not in self._adapters:
            if is_rival:
                priors = self.learner.priors or ("equal" if equal else None)
                adapter: Adapter = RivalAdapter(
                    replace(self.learner, priors=priors).build(self.classifies, calibrated)
                )
            else:
                adapter = self.adapter.with_equal_priors() if equal else adapt(self.learner)
            self._adapters[equal, calibrated] = adapter
        return self._adapters[equal, calibrated]

    def wants_equal_priors(self, measure: Measure | None) -> bool:
        """Balanced error counts the classes alike, so on a user's file the learners do too."""
        return self.dataset.own_file and measure is not None and measure.name == BALANCED_ERROR.name

    @cached_property
    def values(self) -> list[Value]:
        """The value of k or h in each of its rows of results."""
        values = [self.adapter.value] if self.named_values is None else self.named_values
        return [v.tolist() if isinstance(v, np.generic | np.ndarray) else v for v in values]

    @cached_property
    def scaler(self) -> str:
        return self.named_scaler or scaler_for(self.dataset, self.adapter, self.values)

    def batches(self, size: int) -> list[list[int]]:
        """The places of values that one fit serves. Rules and other libraries' values fit alone."""
        shared = [self.adapter.sweeps and isinstance(value, Real) for value in self.values]
        numbers = [place for place, is_shared in enumerate(shared) if is_shared]
        alone = [[place] for place, is_shared in enumerate(shared) if not is_shared]
        return [numbers[at : at + size] for at in range(0, len(numbers), size)] + alone

    def sharing_a_fit(self, measures: Sequence[Measure], value: Value) -> list[list[Measure]]:
        """One fit serves all measures, unless the measure decides what is fitted."""
        groups: dict[Any, list[Measure]] = {}
        for measure in measures:
            adapter = self.adapter_for(measure)
            groups.setdefault((adapter, adapter.tunes(value) and measure.name), []).append(measure)
        return list(groups.values())

    def check(self, n_rows: int) -> None:
        """Refuse settings that cannot work on so many training rows."""
        data, n_features = self.dataset, self.dataset.X.shape[1]
        if self.adapter.setting("metric") != "hamming":
            n_features += sum(len(levels) - 1 for levels in data.categories.values())
        self.adapter.check(self.values, n_rows, n_features, self.name)
