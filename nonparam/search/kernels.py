"""Kernel shapes, their volumes, and their values in lanes."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from nonparam.search.compiled import inlined
from nonparam.search.intrinsics import filled
from nonparam.search.lanes import (
    Lanes,
    larger,
    low_bits_as_exponent,
    multiply_add,
    root,
    where_positive,
)


@dataclass(frozen=True)
class Kernel:
    """A radial shape, not yet of unit volume.

    Without a polynomial it is exp(-u²/2). With one it is polynomial(1 - |u|) · (1 - u²)^(power/2)
    for |u| < 1. Counting from the edge keeps the digits of small values there.
    """

    polynomial: tuple[float, ...] = ()
    power: int = 0

    @property
    def compact(self) -> bool:
        return bool(self.polynomial)


GAUSSIAN = Kernel()
SHAPES = {
    "gaussian": GAUSSIAN,
    "box": Kernel((1.0,)),
    "epanechnikov": Kernel((0.0, 2.0, -1.0)),
    "triangular": Kernel((0.0, 1.0)),
}


def log_ball_volume(d: int, metric: str = "euclidean") -> float:
    """The log volume of the ball of radius 1 in d dimensions."""
    if metric == "euclidean":
        return d / 2 * math.log(math.pi) - math.lgamma(d / 2 + 1)
    return d * math.log(2) - (math.lgamma(d + 1) if metric == "manhattan" else 0)


def log_volume(name: str, d: int) -> float:
    """The log of what a shape integrates to in d dimensions."""
    if name == "gaussian":
        return d / 2 * math.log(2 * math.pi)
    share = {"box": 1, "epanechnikov": 2 / (d + 2), "triangular": 1 / (d + 1)}[name]
    return log_ball_volume(d) + math.log(share)


@dataclass(frozen=True)
class Term:
    """sign · exp(log_factor) · kernel(u / stretch)"""

    kernel: Kernel
    stretch: float
    log_factor: float
    sign: int = 1


@cache
def overlap(name: str, d: int) -> tuple[Term, ...]:
    """∫K(x)K(x - u)dx for the kernel of unit volume. Its mean over pairs of rows is ∫p̂²."""
    if name == "gaussian":
        return (Term(GAUSSIAN, math.sqrt(2), -d / 2 * math.log(4 * math.pi)),)
    if d > 1:
        return (_fitted_overlap(name, d),)
    cube = Kernel((0.0, 0.0, 0.0, 1.0))
    return {
        "box": (Term(SHAPES["triangular"], 2, math.log(1 / 2)),),
        "epanechnikov": (Term(Kernel((0.0, 0.0, 0.0, 5.0, -5.0, 1.0)), 2, math.log(3 / 5)),),
        "triangular": (Term(cube, 2, math.log(4 / 3)), Term(cube, 1, math.log(2 / 3), -1)),
    }[name]


def _fitted_overlap(name: str, d: int) -> Term:
    """The overlap dies out as a known power at its edge; a polynomial fits the gentle rest."""
    shape, power = Polynomial(SHAPES[name].polynomial), d + (1 if name == "box" else 5)
    nodes, weights = np.polynomial.legendre.leggauss(48 + d // 8)
    nodes, weights = (nodes + 1) / 2, weights / 2

    def rest(from_edge: np.ndarray) -> np.ndarray:
        # Half of the lens between two balls, by angle from their axis and by distance from it.
        half_gap = (1 - from_edge)[:, None, None]
        widest = np.arccos(half_gap)
        angle = widest * nodes[:, None]
        along, across = np.cos(angle), np.sin(angle) * nodes
        both = shape(1 - np.hypot(along, across)) * shape(
            1 - np.hypot(along - 2 * half_gap, across)
        )
        rim = np.sin(widest)
        element = (across / rim) ** (d - 2) * np.sin(angle) ** 2 * widest / rim ** (power - d + 2)
        return (both * element) @ weights @ weights

    fit = Chebyshev.interpolate(rest, 16, (0, 1)).convert(domain=(-1, 1), kind=Polynomial)
    log_factor = math.log(2 * (d - 1)) + log_ball_volume(d - 1) - 2 * log_volume(name, d)
    return Term(Kernel(tuple(fit.coef), power), 2, log_factor)


LOG2_E = math.log2(math.e)
# Near-minimax on [-1/2, 1/2], to 2e-14. Highest power first.
_EXP2 = tuple(
    Chebyshev.interpolate(np.exp2, 9, (-0.5, 0.5)).convert(domain=(-1, 1), kind=Polynomial).coef
)[::-1]
_ROUNDER = (
    2.0**52 + 1023
)  # adding it leaves the whole part, plus the exponent's bias, in the low bits


@inlined
def exp2(exponent: Lanes) -> Lanes:
    """2 to a power below 1000, and exactly 0 from -1023 down. numba's own does not vectorise."""
    exponent = larger(exponent, -1023.0)
    rounded = exponent + _ROUNDER
    fraction = exponent - (rounded - _ROUNDER)
    square, odd, even = fraction * fraction, filled(_EXP2[0]), filled(_EXP2[1])
    for i in range(2, len(_EXP2), 2):  # two short chains finish sooner than one long one
        odd, even = multiply_add(odd, square, _EXP2[i]), multiply_add(even, square, _EXP2[i + 1])
    return multiply_add(odd, fraction, even) * low_bits_as_exponent(rounded)


@inlined
def compact_value(polynomial: np.ndarray, power: int, distance: Lanes, h: float) -> Lanes:
    """A compact kernel's value at `distance`."""
    from_edge, value = (h - distance) * (1 / h), filled(polynomial[-1])
    for i in range(len(polynomial) - 2, -1, -1):
        value = multiply_add(value, from_edge, polynomial[i])
    if power:
        cap = from_edge * (2.0 - from_edge)
        for _ in range(power // 2):
            value *= cap
        if power % 2:
            value *= root(cap)
    return where_positive(value, h - distance)
