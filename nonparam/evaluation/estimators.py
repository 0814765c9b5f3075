"""What evaluation needs to know of an estimator, be it ours, scikit-learn's or a Pipeline."""

import inspect
from functools import cache
from numbers import Real
from typing import Any

from sklearn.base import ClassifierMixin, OutlierMixin, RegressorMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from nonparam.checks import InputError

Value = int | float | str | None  # of k or h: a number, a rule's name, or None without an axis

# scikit-learn's tag for each task, and its mixin, whose tag is lost if it follows BaseEstimator.
_TASKS = {
    "classifier": ("classifier", ClassifierMixin),
    "smoother": ("regressor", RegressorMixin),
    "outlier": ("outlier_detector", OutlierMixin),
}
_FOREIGN_AXES = {"n_neighbors": "k", "bandwidth": "h", "k": "k", "h": "h"}


def is_ours(estimator: Any) -> bool:
    """Whether it keeps the contract of our learners: `task`, `axis`, `check` and `sweep`."""
    return all(hasattr(estimator, name) for name in ("task", "axis", "check"))


def can_sweep(estimator: Any) -> bool:
    """Whether one fit answers for many values. Not so where a subclass has its own methods."""
    if not is_ours(estimator) or not estimator.axis:
        return False
    methods = [
        getattr(estimator, name, estimator.fit) for name in ("fit", "predict", "score_samples")
    ]
    return estimator.task == "outlier" or all(m.__module__.startswith("nonparam.") for m in methods)


def final_step(estimator: Any) -> Any:
    """The estimator that answers: a Pipeline's last step, else itself."""
    while isinstance(estimator, Pipeline):
        estimator = estimator.steps[-1][1]
    return estimator


def final_prefix(estimator: Any) -> str:
    """What goes before a keyword meant for the final step."""
    if not isinstance(estimator, Pipeline):
        return ""
    name, last = estimator.steps[-1]
    return f"{name}__{final_prefix(last)}"


def name_of(estimator: Any) -> str:
    """Our learner's command-line name, else the class name."""
    last = final_step(estimator)
    return str(last.name) if is_ours(last) else type(last).__name__


def task_of(estimator: Any) -> str:
    """One of classifier, smoother, density and outlier.

    >>> from sklearn.linear_model import Ridge
    >>> task_of(Ridge())
    'smoother'
    """
    last = final_step(estimator)
    if isinstance(last, type):
        raise InputError(f"{last.__name__} is a class. Give an instance: {last.__name__}().")
    if is_ours(last):
        return str(last.task)
    if hasattr(last, "__sklearn_tags__"):
        for task, (tag, mixin) in _TASKS.items():
            if isinstance(last, mixin) or get_tags(last).estimator_type == tag:
                return task
        if hasattr(last, "score_samples"):
            return "density"
    raise InputError(
        f"{last!r} cannot be evaluated. Give a scikit-learn classifier, regressor, density or "
        "outlier detector, such as nonparam.KNNClassifier(). A class of your own needs the mixin "
        "for its task, such as ClassifierMixin."
    )


def axis_of(estimator: Any) -> str | None:
    """Its axis: k, h or None. On other libraries' estimators they mean n_neighbors and bandwidth.

    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> axis_of(KNeighborsClassifier())
    'k'
    """
    last = final_step(estimator)
    if is_ours(last):
        return last.axis
    return _FOREIGN_AXES.get(_axis_key(last) or "")


def _axis_key(last: Any) -> str | None:
    if is_ours(last):
        return last.axis
    settings = vars(last)
    return next((key for key in _FOREIGN_AXES if isinstance(settings.get(key), Real | str)), None)


def value_of(estimator: Any) -> Value:
    """The k or h that it was constructed with."""
    last = final_step(estimator)
    key = _axis_key(last)
    return None if key is None else getattr(last, key)


def configured(estimator: Any, value: Value = None, seed: int | None = None) -> Any:
    """A copy to fit, with k or h at `value`, and `seed` wherever `random_state` is None."""
    own_module = type(estimator).__module__.startswith("nonparam.learners")
    if own_module and isinstance(getattr(estimator, "random_state", 0), int | None):
        # These hold no other estimators, and `clone` would cost more than a small fit.
        kind: type = type(estimator)
        fresh = kind(**{name: getattr(estimator, name) for name in _keywords(kind)})
        if getattr(fresh, "random_state", 0) is None:
            fresh.random_state = seed
    else:
        fresh = clone(estimator)
        _seed_all(fresh, seed)
    last = final_step(fresh)
    if value is not None and (key := _axis_key(last)):
        setattr(last, key, value)
    if hasattr(last, "novelty"):  # without it, scikit-learn's LOF scores no new rows
        last.novelty = True
    return fresh


@cache
def _keywords(kind: type) -> list[str]:
    return list(inspect.signature(kind).parameters)


def _seed_all(estimator: Any, seed: int | None) -> None:
    if seed is None:
        return
    # Shuffling splitters, as in GridSearchCV(cv=...), are among the parts, and have no get_params.
    unseeded = [part for part in parts_of(estimator) if getattr(part, "random_state", 0) is None]
    for place, part in enumerate(unseeded):
        part.random_state = seed + place


def parts_of(estimator: Any) -> list[Any]:
    """The estimator, and all that is nested in it."""
    return [estimator, *estimator.get_params(deep=True).values()]


def is_composite(estimator: Any) -> bool:
    """Whether it wraps other estimators, and so may pick and prepare columns by itself."""
    return not is_ours(estimator) and any(hasattr(part, "fit") for part in parts_of(estimator)[1:])
