"""Everything that is refused before any fitting, each with what would work."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from nonparam.checks import InputError, check_choice, check_count, check_positive
from nonparam.data import SCALERS
from nonparam.evaluation.estimators import (
    Value,
    axis_of,
    configured,
    final_step,
    is_ours,
    parts_of,
    task_of,
    value_of,
)
from nonparam.evaluation.evaluator import MEASURES
from nonparam.evaluation.setup import Setup

MAX_VALUES = 100_000
MAX_FOLD_ROWS = 10_000_000  # values × folds
MAX_SCORES = 20_000_000  # values × rows, in an outlier run

_KINDS = {
    "classifier": ("a classifier", "knn"),
    "smoother": ("a smoother", "kernel_smoother"),
    "density": ("a density", "kde"),
    "outlier": ("an outlier detector", "lof"),
}


def check(setup: Setup) -> None:
    """Raise InputError if this experiment cannot work."""
    if isinstance(setup.seed, bool) or not isinstance(setup.seed, Integral) or setup.seed < 0:
        raise InputError(f"seed={setup.seed} is not allowed. Give a whole number of 0 or more.")
    check_choice("scaler", setup.scaler, SCALERS)
    _check_sides(setup)
    _check_target(setup)
    _check_measure(setup)
    _check_rows(setup)
    _check_values(setup)


def _check_sides(setup: Setup) -> None:
    name, evaluator = setup.learner_name, setup.evaluator
    kind, example = _KINDS[setup.task]
    if evaluator.compares and setup.baseline is None:
        raise InputError(
            f"evaluator={evaluator.name} compares two learners. Add one, such as "
            f"baseline={example}, or use evaluator=cv."
        )
    if setup.baseline is None:
        return
    if not evaluator.compares:
        raise InputError(
            f"evaluator={evaluator.name} judges one learner, so baseline={setup.baseline_name} "
            "would go unused. Use evaluator=paired_t, or leave the baseline out."
        )
    tasks = {setup.task, task_of(setup.baseline)}
    if len(tasks) > 1 and tasks != {"outlier", "density"}:
        raise InputError(
            f"{name} is {kind} and baseline={setup.baseline_name} is "
            f"{_KINDS[task_of(setup.baseline)][0]}, so no measure fits both. "
            f"Give {kind} as the baseline, such as baseline={example}."
        )


def _check_target(setup: Setup) -> None:
    data, name = setup.dataset, setup.learner_name
    if setup.task not in ("classifier", "smoother"):
        return
    if data.y is None:
        sample = "randn2d" if setup.task == "classifier" else "curve"
        raise InputError(
            f"{name} needs a target, and {data.name} has none. Give one (y, or dataset.target for "
            f"a file), or use dataset={sample}, or a density such as learner=kde."
        )
    target = f"the target {data.target_name or 'y'} of {data.name}"
    if setup.task == "smoother":
        if data.target_kind == "labels":
            raise InputError(
                f"{name} predicts numbers, but {target} holds labels. "
                "Use a classifier such as learner=knn, or dataset=curve."
            )
        return
    measured = data.target_kind == "numbers" or (
        data.target_kind == "either" and len(setup.classes[0]) > max(20, len(data.y) / 2)
    )
    if measured:
        raise InputError(
            f"{name} predicts classes, but {target} holds measurements. "
            "Use a smoother such as learner=knn_smoother, or a target of labels."
        )
    labels, codes = setup.classes
    codes = codes if data.is_test is None else codes[~data.is_test]
    if len(codes) and np.ptp(codes) == 0:
        raise InputError(
            f"{name} needs two or more classes, but {target} has one class only "
            f"({labels[codes[0]]}) to train on. For one-class data use learner=lof."
        )


def _check_measure(setup: Setup) -> None:
    evaluator, measure = setup.evaluator, setup.measure
    for estimator, name in setup.sides:
        task = task_of(estimator)
        if measure not in MEASURES[task]:
            raise InputError(
                f"evaluator.measure={measure} does not apply to {name}, which is "
                f"{_KINDS[task][0]}. Choose from: {', '.join(MEASURES[task])}."
            )
    if setup.finds_outliers:
        _check_outliers(setup)
    elif measure != "error" and not evaluator.uses_folds:
        raise InputError(
            f"evaluator={evaluator.name} counts errors, but {setup.learner_name} is "
            f"{_KINDS[setup.task][0]}. Use evaluator={'paired_t' if evaluator.compares else 'cv'}."
        )
    elif setup.task == "density":
        for estimator, name in setup.sides:
            _check_density(setup, estimator, name)


def _check_outliers(setup: Setup) -> None:
    evaluator, data = setup.evaluator, setup.dataset
    if setup.measure == "flagged":
        if evaluator.compares:
            raise InputError(
                "The share of flagged rows does not say which detector is better. "
                "Use evaluator.measure=auc, on data whose labels mark the outliers."
            )
        return
    if setup.outlier_code is None:
        way = "Use such data (dataset=outliers), or run learner=lof alone."
        if data.is_test is not None and data.y is not None and evaluator.uses_folds:
            other = "paired_holdout" if evaluator.compares else "binomial"
            way = f"Folds use the training rows; evaluator={other} scores the test rows."
        raise InputError(
            f"ROC AUC needs a target of two labels, one of them rare or named outlier, and "
            f"{data.name} has none among the rows to score. {way}"
        )
    if evaluator.name == "two_hypothesis":
        raise InputError("ROC AUC is compared on the same rows. Use evaluator=paired_holdout.")
    if evaluator.method != "default":
        raise InputError(
            f"evaluator.method={evaluator.method} does not apply to ROC AUC. Use method=default."
        )
    if evaluator.side != "both":
        raise InputError("evaluator.side=upper does not apply to ROC AUC. Use side=both.")


def _check_density(setup: Setup, estimator: Any, name: str) -> None:
    data, measure, last = setup.dataset, setup.measure, final_step(estimator)
    if any(isinstance(part, Pipeline) and len(part) > 1 for part in parts_of(estimator)):
        raise InputError(
            f"In a Pipeline, {name} is a density of the transformed rows, whose score cannot be "
            "compared with any other. Give the density alone, with scaler= if you need one."
        )
    if data.categories:
        column = data.feature_names[min(data.categories)]
        raise InputError(
            f"{name} is a density of numbers, but the feature {column} holds text. "
            "Leave it out with dataset.features."
        )
    if measure == "nll":
        if not getattr(last, "proper", True):
            raise InputError(
                f"{name} does not integrate to 1, so evaluator.measure=nll cannot score it. "
                "Use evaluator.measure=lscv, or learner=kde."
            )
        return
    if not is_ours(last):
        raise InputError(
            f"evaluator.measure={measure} needs the integral of the squared density, which "
            f"{name} does not give. Use evaluator.measure=nll."
        )
    if setup.scaler == "sigmoid":
        raise InputError(
            f"Under scaler=sigmoid, {measure} cannot be had in the data's own units. "
            "Use scaler=standard, or evaluator.measure=nll with learner=kde."
        )
    last.check_integrable(data.X.shape[1])
    if measure == "ise" and not (data.truth and data.truth.density and data.X.shape[1] <= 2):
        raise InputError(
            f"evaluator.measure=ise needs the true density in one or two dimensions, which "
            f"{data.name} does not have. Use evaluator.measure=lscv, or dataset=randv2n."
        )


def _check_rows(setup: Setup) -> None:
    data, splits = setup.dataset, setup.splits[0]
    if data.groups is not None and data.is_test is not None and not setup.evaluator.uses_folds:
        shared = np.intersect1d(data.groups[data.is_test], data.groups[~data.is_test])
        if len(shared):
            raise InputError(
                f"{len(shared)} group(s) have rows in both the training and the test part, which "
                "would leak. Leave out the split, so that whole groups are held out, or the group."
            )
    if splits.in_sample and data.groups is not None and np.ptp(data.groups) == 0:
        raise InputError("All rows are in one group. Give two or more groups, or none.")
    if splits.sizes()[0].min() < 1:
        raise InputError(f"{data.name} has too few rows to both train and test. Give more rows.")


def _check_values(setup: Setup) -> None:
    axis, name = axis_of(setup.learner), setup.learner_name
    count = 1 if setup.values is None else len(setup.values)
    if setup.values is not None and axis is None:
        raise InputError(f"{name} has neither k nor h to sweep. Leave them out.")
    if not count:
        raise InputError(f"The sweep over {axis} is empty. Give at least one value.")
    splits = setup.splits[0]
    most = min(MAX_VALUES, MAX_FOLD_ROWS // splits.count)
    if setup.finds_outliers:
        most = min(most, max(MAX_SCORES // len(setup.dataset.X), 1))
    if count > most:
        raise InputError(
            f"{count:,} values of {axis} are past the limit of {most:,} for these rows and folds. "
            "Sweep a coarser grid."
        )
    n_rows = int(splits.sizes()[0].min())
    _check_settings(setup, setup.learner, name, setup.points, n_rows)
    if setup.baseline is not None:
        value = value_of(setup.baseline)
        _check_settings(setup, setup.baseline, str(setup.baseline_name), [value], n_rows)


def _check_settings(
    setup: Setup, estimator: Any, name: str, values: list[Value], n_rows: int
) -> None:
    last, axis, data = configured(final_step(estimator)), axis_of(estimator), setup.dataset
    n_features = data.X.shape[1]
    if getattr(last, "metric", None) != "hamming":
        n_features += sum(len(levels) - 1 for levels in data.categories.values())
    for value in values:
        if is_ours(last):
            if axis:
                setattr(last, axis, value)
            last.check(n_rows, n_features)
        elif axis == "k" and isinstance(value, int) and value > n_rows:
            raise InputError(
                f"k={value} for {name} is above the {n_rows} training rows. Give a smaller k."
            )
        elif value == value_of(last):
            continue  # how another library's estimator was constructed is its own affair
        elif axis == "h":
            check_positive("h", value, name, rules=("scott", "silverman"))
        else:
            check_count("k", value, name)
