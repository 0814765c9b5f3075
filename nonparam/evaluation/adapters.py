"""The one way to an estimator, be it ours or another library's. Nothing else probes one."""

import inspect
from functools import cache, cached_property
from numbers import Real
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import ClassifierMixin, OutlierMixin, RegressorMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from nonparam.checks import InputError, check_count, check_positive
from nonparam.learners.base import Learner

Value = Any  # of k or h: a number, one for each feature, a rule's name, or None without either

# scikit-learn's tag for each task, and its mixin, whose tag is lost if it follows BaseEstimator.
_TASKS = {
    "classifier": ("classifier", ClassifierMixin),
    "smoother": ("regressor", RegressorMixin),
    "outlier": ("outlier_detector", OutlierMixin),
}
_FOREIGN_AXES = {"n_neighbors": "k", "bandwidth": "h", "k": "k", "h": "h"}


def adapt(estimator: Any) -> "Adapter":
    """The adapter for an unfitted estimator or Pipeline."""
    last = final_step(estimator)
    if isinstance(last, type):
        raise InputError(f"{last.__name__} is a class. Give an instance: {last.__name__}().")
    return NativeAdapter(estimator) if isinstance(last, Learner) else Adapter(estimator)


def final_step(estimator: Any) -> Any:
    """The estimator that answers: a Pipeline's last step, else itself."""
    while isinstance(estimator, Pipeline):
        estimator = estimator.steps[-1][1]
    return estimator


class Adapter:
    """Any scikit-learn estimator. It is refitted for each value of k or h.

    Methods that take `fitted` work on a copy that `fit` returned.
    """

    native = False  # ours, so it tunes itself by the run's groups, time and measure
    takes_codes = False  # fitted on class codes in place of the labels
    sweeps = False  # one fit answers for many values
    is_thread_safe = False  # all its code is ours, so copies can be fitted side by side

    def __init__(self, estimator: Any) -> None:
        self.estimator, self.last = estimator, final_step(estimator)
        self.task = self._task()

    @property
    def name(self) -> str:
        return type(self.last).__name__

    @cached_property
    def _parameter(self) -> str | None:
        settings = vars(self.last)
        return next((k for k in _FOREIGN_AXES if isinstance(settings.get(k), Real | str)), None)

    @property
    def axis(self) -> str | None:
        """The parameter that a sweep sets: k, h or None."""
        return _FOREIGN_AXES.get(self._parameter or "")

    @property
    def value(self) -> Value:
        """The k or h that it was constructed with."""
        return getattr(self.last, self._parameter) if self._parameter else None

    def setting(self, name: str) -> Any:
        """A setting of the last step, or None if it has no such setting."""
        return getattr(self.last, name, None)

    @cached_property
    def parts(self) -> list[Any]:
        return _parts(self.estimator)

    @cached_property
    def is_composite(self) -> bool:
        """Whether it wraps other estimators, and so may pick and prepare columns by itself."""
        return any(hasattr(part, "fit") for part in self.parts[1:])

    @property
    def transforms(self) -> bool:
        """Whether rows go through a Pipeline's transformer before they are answered."""
        return any(isinstance(part, Pipeline) and len(part) > 1 for part in self.parts)

    @cached_property
    def is_search(self) -> bool:
        """Whether its last step is a `GridSearchCV` or one of its like."""
        return all(hasattr(self.last, name) for name in ("cv", "scoring", "refit", "estimator"))

    def tunes(self, value: Value) -> bool:
        """Whether a fit chooses a setting by the run's measure."""
        return self.is_search

    def gives(self, response: str) -> bool:
        """Whether a classifier can give the response that a measure needs."""
        ways = {"probability": ["predict_proba"], "ranking": ["predict_proba", "decision_function"]}
        return any(hasattr(self.estimator, way) for way in ways.get(response, ["predict"]))

    @property
    def weighs_classes_equally(self) -> bool:
        """Whether a setting tells it to treat rare and common classes alike."""
        names = ("class_weight", "priors", "class_prior")
        settings = {str(getattr(part, name, None)) for part in self.parts for name in names}
        return bool(settings - {"None", "training"})

    def with_equal_priors(self) -> "Adapter":
        """Ours take equal priors unless told otherwise. A user's own estimator stays as it is."""
        return self

    @cached_property
    def weight_keywords(self) -> list[str]:
        """The keywords by which row weights reach it; none if they cannot."""
        return _weight_keywords(self.estimator)

    def check(self, values: list[Value], n_rows: int, n_features: int, name: str) -> None:
        """Refuse values of k or h that cannot work on training data of this shape."""
        for value in values:
            if self.axis == "k" and isinstance(value, int) and value > n_rows:
                raise InputError(
                    f"k={value} for {name} is above the {n_rows} training rows. Give a smaller k."
                )
            if value == self.value:
                continue  # how another library's estimator was constructed is its own affair
            if self.axis == "h":
                check_positive("h", value, name, rules=("scott", "silverman"))
            else:
                check_count("k", value, name)

    def configured(self, value: Value = None, seed: int | None = None) -> Any:
        """A copy to fit, with k or h at `value`, and `seed` wherever `random_state` is None."""
        fresh = self._copy(seed)
        last = final_step(fresh)
        if value is not None and self._parameter:
            setattr(last, self._parameter, value)
        if hasattr(last, "novelty"):  # without it, scikit-learn's LOF scores no new rows
            last.novelty = True
        return fresh

    def fit(self, fresh: Any, X: Any, y: Any, weights: Any, **tuning: Any) -> Any:
        """Fit a configured copy. `tuning` holds the groups, time and measure, or None."""
        keywords = self._tuning_keywords(tuning)
        if weights is not None:
            keywords |= dict.fromkeys(self.weight_keywords, weights)
        if keywords and self.is_composite:
            with config_context(enable_metadata_routing=False):  # keywords name their steps
                fresh.fit(X, y, **keywords)
        else:
            fresh.fit(X, y, **keywords)
        return fresh

    def answers(self, fitted: Any, X: Any, values: Any) -> tuple[np.ndarray, np.ndarray | None]:
        """Labels, numbers, log densities or outlier scores (values, rows), and empty windows.

        `values=None` is the fitted value. For a detector, `X=None` is the training rows.
        """
        if X is None:
            return -final_step(fitted).negative_outlier_factor_[None], None
        if self.task in ("classifier", "smoother"):
            return np.asarray(fitted.predict(X)).reshape(1, -1), None
        scores = np.asarray(fitted.score_samples(X))[None]
        return -scores if self.task == "outlier" else scores, None

    def class_scores(self, fitted: Any, X: Any, values: Any) -> tuple[np.ndarray, Any]:
        """Probabilities, else decision values, (values, rows, fitted classes); empty windows."""
        if self.gives("probability"):
            return np.asarray(fitted.predict_proba(X), float)[None], None
        scores = np.asarray(fitted.decision_function(X), float)
        return (np.column_stack([-scores, scores]) if scores.ndim == 1 else scores)[None], None

    def fitted_value(self, fitted: Any) -> Value:
        """The k or h in use, also where a rule chose it."""
        last = final_step(fitted)
        return getattr(last, "bandwidth_", None) or getattr(last, self._parameter or "", None)

    def chosen(self, fitted: Any, value: Value) -> Any:
        """What the fit chose, if anything: a k or h, or a search's settings by name."""
        if self.is_search:
            best = final_step(fitted).best_params_
            return {key.rpartition("__")[2]: setting for key, setting in best.items()}
        return self.fitted_value(fitted) if isinstance(value, str) else None

    def thresholds(self, fitted: Any, values: Any) -> np.ndarray:
        """For each value, the outlier score above which a row is flagged; NaN if there is none."""
        return -np.ravel(getattr(final_step(fitted), "offset_", np.nan))

    def scores_own_rows(self, fitted: Any) -> bool:
        """Whether it scores a training row without counting that row as its own neighbour."""
        return hasattr(final_step(fitted), "negative_outlier_factor_")

    def diagnostics(self, fitted: Any, X: Any, values: Any) -> dict[str, Any]:
        """Figures of the fit for the results table."""
        return {}

    def _task(self) -> str:
        last = self.last
        if hasattr(last, "__sklearn_tags__"):
            for task, (tag, mixin) in _TASKS.items():
                if isinstance(last, mixin) or get_tags(last).estimator_type == tag:
                    return task
            if hasattr(last, "score_samples"):
                return "density"
        raise InputError(
            f"{last!r} cannot be evaluated. Give a scikit-learn classifier, regressor, density or "
            "outlier detector, such as nonparam.KNNClassifier(). A class of your own needs the "
            "mixin for its task, such as ClassifierMixin."
        )

    def _copy(self, seed: int | None) -> Any:
        fresh = clone(self.estimator)
        if seed is not None:
            # Shuffling splitters, as in GridSearchCV(cv=...), are among the parts too.
            unseeded = [p for p in _parts(fresh) if getattr(p, "random_state", 0) is None]
            for place, part in enumerate(unseeded):
                part.random_state = seed + place
        return fresh

    def _tuning_keywords(self, tuning: dict[str, Any]) -> dict[str, Any]:
        return {}


class RivalAdapter(Adapter):
    """An estimator that a `Rival` built. It needs no labels, and no second check of its input."""

    takes_codes = True

    def fit(self, fresh: Any, X: Any, y: Any, weights: Any, **tuning: Any) -> Any:
        with config_context(assume_finite=True, skip_parameter_validation=True):
            return super().fit(fresh, X, y, weights, **tuning)


class NativeAdapter(Adapter):
    """One of our learners, alone or as a Pipeline's last step."""

    native = takes_codes = True

    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        last = self.last
        # A subclass with a method of its own may answer otherwise than its sweep does.
        methods = [getattr(last, n, last.fit) for n in ("fit", "predict", "score_samples")]
        intact = all(method.__module__.startswith("nonparam.") for method in methods)
        self.sweeps = bool(last.axis) and (intact or self.task == "outlier")
        is_ours = type(last).__module__.startswith("nonparam.") and not self.is_composite
        self.is_thread_safe = is_ours and not callable(self.setting("kernel"))

    @property
    def name(self) -> str:
        return str(self.last.name)

    @cached_property
    def _parameter(self) -> str | None:
        return self.last.axis

    @cached_property
    def is_composite(self) -> bool:
        return self.estimator is not self.last

    def tunes(self, value: Value) -> bool:
        return isinstance(value, str) and self.task in ("classifier", "smoother")

    def with_equal_priors(self) -> Adapter:
        if getattr(self.last, "priors", "") is not None:
            return self
        fresh = self.configured()
        final_step(fresh).priors = "equal"
        return NativeAdapter(fresh)

    def check(self, values: list[Value], n_rows: int, n_features: int, name: str) -> None:
        last = final_step(self.configured())
        for value in values:
            if self.axis:
                setattr(last, self.axis, value)
            last.check(n_rows, n_features)

    @property
    def answers_folds_at_once(self) -> bool:
        """Whether `sweep_folds` may spare the refits."""
        return self.sweeps and not self.is_composite and hasattr(self.last, "sweep_folds")

    def answers(self, fitted: Any, X: Any, values: Any) -> tuple[np.ndarray, np.ndarray | None]:
        if not self.sweeps:
            return super().answers(fitted, X, values)
        last = final_step(fitted)
        answers, n_empty = last.sweep(through_steps(fitted, X), values)
        if self.task == "classifier" and last.classes_[-1] >= len(last.classes_):
            answers = last.classes_[answers]  # the training part lacks a class
        return answers, n_empty

    def class_scores(self, fitted: Any, X: Any, values: Any) -> tuple[np.ndarray, Any]:
        if self.sweeps and self.gives("probability"):
            return final_step(fitted).sweep_proba(through_steps(fitted, X), values)
        return super().class_scores(fitted, X, values)

    def fitted_value(self, fitted: Any) -> Value:
        return getattr(final_step(fitted), f"{self.axis}_") if self.axis else None

    def thresholds(self, fitted: Any, values: Any) -> np.ndarray:
        if self.task == "outlier":
            return final_step(fitted).thresholds(values)
        return super().thresholds(fitted, values)

    def scores_own_rows(self, fitted: Any) -> bool:
        return self.task == "outlier"

    def diagnostics(self, fitted: Any, X: Any, values: Any) -> dict[str, Any]:
        last = final_step(fitted)
        found = {name: getattr(last, f"{name}_", None) for name in ("n_stored", "cost")}
        if self.setting("index") == "lsh":
            found["recall"] = last.recall(through_steps(fitted, X), values or [last.k_])
        return found

    def _task(self) -> str:
        return str(self.last.task)

    @cached_property
    def _plain_settings(self) -> dict[str, Any] | None:
        """The constructor's arguments, if copies can share them."""
        kind: type = type(self.last)
        settings = {name: getattr(self.last, name) for name in _keywords(kind)}
        plain = all(isinstance(value, Real | str | None) for value in settings.values())
        return settings if plain and not self.is_composite else None

    def _copy(self, seed: int | None) -> Any:
        if self._plain_settings is None:
            return super()._copy(seed)
        fresh = type(self.last)(**self._plain_settings)  # `clone` costs more than a small fit
        if getattr(fresh, "random_state", 0) is None:
            fresh.random_state = seed
        return fresh

    def _tuning_keywords(self, tuning: dict[str, Any]) -> dict[str, Any]:
        taken, prefix = _keywords(type(self.last).fit), _prefix(self.estimator)
        return {prefix + key: v for key, v in tuning.items() if v is not None and key in taken}


def through_steps(fitted: Any, X: Any) -> Any:
    """Rows as a fitted Pipeline's last step takes them."""
    while isinstance(fitted, Pipeline) and X is not None:
        for _, step in fitted.steps[:-1]:
            if hasattr(step, "transform"):  # not "passthrough", nor a resampler
                X = step.transform(X)
        fitted = fitted.steps[-1][1]
    return X


def _parts(estimator: Any) -> list[Any]:
    return [estimator, *estimator.get_params(deep=True).values()]


def _prefix(estimator: Any) -> str:
    """What goes before a keyword meant for the final step."""
    if not isinstance(estimator, Pipeline):
        return ""
    name, last = estimator.steps[-1]
    return f"{name}__{_prefix(last)}"


@cache
def _keywords(function: Any) -> dict[str, inspect.Parameter]:
    return dict(inspect.signature(function).parameters)


def _weight_keywords(estimator: Any) -> list[str]:
    last = final_step(estimator)
    taken = _keywords(type(last).fit)
    inner = getattr(last, "estimator", None) or getattr(last, "regressor", None)
    if "sample_weight" in taken:
        names = ["sample_weight"]
    elif any(keyword.kind is keyword.VAR_KEYWORD for keyword in taken.values()):
        names = ["sample_weight"] if inner is None else _weight_keywords(inner)
    else:
        names = []
    return [_prefix(estimator) + name for name in names]
