"""From a model's answers on one fold to its losses."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from nonparam.checks import InputError
from nonparam.data import Truth
from nonparam.evaluation.estimators import Value
from nonparam.evaluation.model import Model
from nonparam.evaluation.setup import Setup

# Points that integrate over one and two dimensions. A Fibonacci lattice, unlike a square grid,
# does not line up with a histogram's edges.
_LINE, _LATTICE, _STRIDE = 16_384, 46_368, 28_657


def wrong_rows(setup: Setup, model: Model, answers: np.ndarray, test: np.ndarray) -> np.ndarray:
    """(values, rows) True where a classifier errs."""
    assert setup.dataset.y is not None
    if model.labels is None:
        return np.asarray(answers != setup.dataset.y[test])
    # In the answers' own small type, the comparison needs no conversion.
    truth = setup.classes[1][test].astype(np.min_scalar_type(-len(model.labels)))
    return answers != truth


def mean_loss(
    setup: Setup, model: Model, values: Sequence[Value], answers: np.ndarray, test: np.ndarray
) -> np.ndarray:
    """(values,) the fold's mse, nll, lscv or ise, in the data's own units."""
    data, measure = setup.dataset, setup.measure
    answers = np.ascontiguousarray(answers, dtype=float)  # so that each row sums as it would alone
    if measure == "mse":
        assert data.y is not None
        if not np.isfinite(answers).all():
            raise InputError("The learner answered infinity.")
        return np.square(answers - data.y[test]).mean(axis=1)
    if measure == "nll":
        return -answers.mean(axis=1)
    # The scaler is linear here, so one row's Jacobian is every row's.
    stretch = np.exp(model.preparer.log_jacobian(data.X[:1])[0])
    squared = model.last.squared_integral(values) * stretch
    if measure == "lscv":
        losses = squared - 2 * np.exp(answers).mean(axis=1)
    else:
        assert data.truth is not None
        losses = _squared_error(model, values, squared, data.truth)
    if not np.isfinite(losses).all() or not squared.all():
        raise InputError(
            f"{measure} is beyond the range of floating point here. Use evaluator.measure=nll."
        )
    return losses


def _squared_error(
    model: Model, values: Sequence[Value], squared: np.ndarray, truth: Truth
) -> np.ndarray:
    """∫(p̂ − p)² = ∫p̂² − 2∫p̂p + ∫p². Only the middle term needs quadrature."""
    assert truth.bounds is not None and truth.density and truth.squared_integral
    low, span = truth.bounds[:, 0], np.ptp(truth.bounds, axis=1)
    points = low + span * _unit_points(len(span))
    weights = truth.density(points) * span.prod() / len(points)
    matters = weights > 1e-8 * weights.max()
    points, weights = points[matters], weights[matters]
    overlap = [(np.exp(model.sweep(points, [value])[0][0]) * weights).sum() for value in values]
    errors = squared - 2 * np.array(overlap) + truth.squared_integral
    return np.maximum(errors, 1e-12 * truth.squared_integral)


@cache
def _unit_points(n_features: int) -> np.ndarray:
    count = _LINE if n_features == 1 else _LATTICE
    steps = np.arange(count)
    return (np.column_stack([steps, steps * _STRIDE % count])[:, :n_features] + 0.5) / count
