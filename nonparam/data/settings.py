"""Checks of the settings that generators and scalers take, and the data's random stream."""

import math
from numbers import Integral, Real

import numpy as np

from nonparam.checks import InputError

Seed = int | np.random.Generator | None

_DATA_STREAM = 0xDA7A  # keeps the data apart from folds and learners that have the same seed


def data_stream(seed: Seed) -> np.random.Generator:
    """The generator for a seed. None gives fresh randomness; a generator is used as it is."""
    if seed is None or isinstance(seed, np.random.Generator):
        return np.random.default_rng(seed)
    return np.random.default_rng([whole("seed", seed), _DATA_STREAM])


def number(key: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """`value` as a float, if it is finite and within [low, high]."""
    if isinstance(value, Real) and math.isfinite(value) and low <= float(value) <= high:
        return float(value)
    span = f" from {low:g} to {high:g}" if high < math.inf else f" of {low:g} or more"
    raise InputError(
        f"{key}={value} is not allowed. Give a finite number{span if low > -math.inf else ''}."
    )


def whole(key: str, value: object, low: int = 0) -> int:
    """`value` as an int, if it is a whole number of `low` or more (1e6 is one)."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= low:
        return int(value)
    raise InputError(f"{key}={value} is not allowed. Give a whole number of {low} or more.")


def interval(a: object, b: object, prefix: str = "") -> tuple[float, float]:
    """The ends of [a, b] as floats, if a is below b."""
    low, high = number(f"{prefix}a", a), number(f"{prefix}b", b)
    if low >= high:
        raise InputError(f"{prefix}a={a} is not below {prefix}b={b}. Give a range with a < b.")
    return low, high
