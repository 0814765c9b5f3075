"""Experiments on arrays and data frames."""

import warnings
from collections.abc import Sized
from typing import Any

import numpy as np
import pandas as pd

from nonparam.checks import InputError
from nonparam.data import from_arrays
from nonparam.evaluation.estimators import axis_of, is_composite, name_of, task_of
from nonparam.evaluation.evaluator import Evaluator
from nonparam.evaluation.experiment import Experiment


def evaluate(
    learner: Any,
    X: Any,
    y: Any = None,
    *,
    baseline: Any = None,
    evaluator: str | Evaluator | None = None,
    seed: int = 0,
    k: Any = None,
    h: Any = None,
    groups: Any = None,
    scaler: str = "none",
) -> pd.DataFrame:
    """The results table for a learner on rows X (N, d): one row for each value of `k` or `h`.

    The learner is any scikit-learn estimator or Pipeline; on other libraries' estimators k means
    `n_neighbors` and h `bandwidth`. A `baseline` keeps its own settings. The evaluator is `cv`,
    or `paired_t` given a baseline. Rows of one of the `groups` (N,) stay together in every split.
    A value that fails gets status=failed, with a warning; if all fail, the reason is raised.

    >>> from sklearn.datasets import load_iris
    >>> from nonparam import KNNClassifier
    >>> results = evaluate(KNNClassifier(), *load_iris(return_X_y=True), k=[1, 5])
    >>> results.k.tolist(), bool((results.estimate < 0.1).all())
    ([1, 5], True)
    """
    results = experiment_for(
        learner, X, y, baseline=baseline, evaluator=evaluator, seed=seed, k=k, h=h,
        groups=groups, scaler=scaler,
    ).results()  # fmt: skip
    if "reason" in results:
        reasons = results["reason"].dropna()
        if len(reasons) == len(results):
            raise InputError(f"Evaluating {name_of(learner)} failed. {reasons.iloc[0]}")
        message = f"{len(reasons)} of {len(results)} values failed. {reasons.iloc[0]}"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return results


def experiment_for(
    learner: Any,
    X: Any,
    y: Any = None,
    *,
    baseline: Any = None,
    evaluator: str | Evaluator | None = None,
    seed: int = 0,
    k: Any = None,
    h: Any = None,
    groups: Any = None,
    scaler: str = "none",
) -> Experiment:
    """The Experiment that `evaluate` runs. Its `run()` also gives folds and outlier scores."""
    if evaluator is None:
        evaluator = "cv" if baseline is None else "paired_t"
    sides = [learner] if baseline is None else [learner, baseline]
    for side in sides:
        task_of(side)  # refuses what is no estimator
    # Pipelines get X as it is. Only a data frame can be scaled and stay what it was.
    as_given = [
        is_composite(side) and (scaler == "none" or hasattr(X, "columns")) for side in sides
    ]
    table = _indexable(X) if any(as_given) else None
    if all(as_given) and scaler == "none":
        # What X may hold (NaN, documents, a sparse matrix) is then for the Pipeline to say.
        X = np.zeros((table.shape[0], 1))  # type: ignore[union-attr]
    return Experiment(
        from_arrays(X, y, groups),
        learner,
        evaluator if isinstance(evaluator, Evaluator) else Evaluator(evaluator),
        name_of(learner),
        baseline,
        None if baseline is None else name_of(baseline),
        scaler,
        seed,
        _values(learner, k=k, h=h),
        table,
    )


def _indexable(X: Any) -> Any:
    if hasattr(X, "tocsr"):
        return X.tocsr()
    if hasattr(X, "iloc"):
        return X
    table = np.asarray(X)
    if not table.ndim:
        raise InputError("X is a single value. Give a table of shape (N, d).")
    return table[:, None] if table.ndim == 1 and table.dtype.kind in "fiub" else table


def _values(learner: Any, **axes: Any) -> Any:
    axis = axis_of(learner)
    for key, given in axes.items():
        if given is not None and key != axis:
            way = f"Give {axis} instead." if axis else "A baseline keeps its own settings."
            raise InputError(f"{key} is given, but {name_of(learner)} has no {key}. {way}")
    given = axes.get(axis or "")
    if given is None:
        return None
    if isinstance(given, str) or not np.iterable(given):
        return [given[()] if isinstance(given, np.ndarray) else given]
    return given if isinstance(given, Sized) else list(given)  # a vast range is refused unread
