"""What all intervals and tests share: result types, quantiles, the t test and Holm's step."""

from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from nonparam.checks import InputError

Numbers = Any  # a number, or an array with one entry per learner or setting
SMALLEST_P = float(np.finfo(float).tiny)  # no finite sample proves anything with p = 0


class Interval(NamedTuple):
    """An estimate and its confidence limits."""

    estimate: Numbers
    low: Numbers
    high: Numbers


class Difference(NamedTuple):
    """First minus second. The limits leave out 0 just when `p_value` < 1 − confidence."""

    diff: Numbers
    low: Numbers
    high: Numbers
    p_value: Numbers


def plain(*parts: Numbers) -> list[Numbers]:
    """Floats where plain numbers were given, arrays otherwise."""
    return [float(part) if np.ndim(part) == 0 else part for part in parts]


def check_confidence(confidence: object, key: str = "confidence") -> None:
    """Refuse a level that is no fraction, or so low that it must be a significance level."""
    if not isinstance(confidence, Real) or not 0.5 <= float(confidence) < 1:
        raise InputError(
            f"{key}={confidence} is not allowed. Give a fraction from 0.5 to below 1, such as 0.95."
        )


def z_value(confidence: float = 0.95) -> float:
    """The two-sided quantile of the standard normal distribution.

    >>> round(z_value(0.95), 4)
    1.96
    """
    check_confidence(confidence)
    return float(special.ndtri((1 + confidence) / 2))


def t_value(confidence: float, degrees: Numbers) -> Numbers:
    """The two-sided quantile of Student's t.

    >>> round(t_value(0.95, 9), 4)
    2.2622
    """
    check_confidence(confidence)
    return plain(special.stdtrit(degrees, (1 + confidence) / 2))[0]


def t_test(
    diff: Numbers, error: Numbers, units: int, confidence: float, n: Numbers = None
) -> Difference:
    """A difference with its standard `error` from `units` folds or groups.

    For a difference of rates give `n`, the number of independent rows. A kind of row rarer than
    −ln(1 − confidence)/n may well be missing from them, so the half-width is at least that.
    """
    size, degrees = np.abs(diff), units - 1
    if n is None:
        # Identical differences have no spread to go by: claim what the sign test does.
        by_signs = -special.stdtrit(degrees, max(0.5**units, 1e-100))
        error = np.where(error <= 1e-12 * size, size / by_signs, error)
    with np.errstate(divide="ignore", invalid="ignore"):
        p_value = np.where(size == 0, 1.0, 2 * special.stdtr(degrees, -size / error))
    half, bound = t_value(confidence, degrees) * error, np.inf
    if n is not None:
        half, bound = np.maximum(half, -np.log1p(-confidence) / n), 1.0
        p_value = np.maximum(p_value, np.exp(-n * size))
    low, high = np.maximum(diff - half, -bound), np.minimum(diff + half, bound)
    return Difference(*plain(diff, low, high, np.maximum(p_value, SMALLEST_P)))


def holm(p_values: Numbers) -> np.ndarray:
    """Holm's adjustment for asking many questions at once. NaN stays NaN and is not counted.

    >>> holm([0.01, 0.04, 0.03]).round(2).tolist()
    [0.03, 0.06, 0.06]
    """
    adjusted = np.array(p_values, dtype=float)
    count = int(np.count_nonzero(~np.isnan(adjusted)))
    order = np.argsort(adjusted, kind="stable")[:count]
    steps = adjusted[order] * np.arange(count, 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(steps), 1.0)
    return adjusted
