"""Kernel shapes, their volumes, and their values in lanes."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from nonparam.checks import KERNELS, InputError, check_choice
from nonparam.search.compiled import inlined
from nonparam.search.custom_kernels import CustomKernel, RadialDistribution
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

    @property
    def radius(self) -> float:
        return 1.0 if self.compact else math.inf

    def __call__(self, u: np.ndarray) -> np.ndarray:
        if not self.compact:
            return np.exp(-(u**2) / 2)
        from_edge = 1 - np.minimum(u, 1)
        cap = (from_edge * (2 - from_edge)) ** (self.power / 2)
        return np.where(u < 1, np.polyval(self.polynomial[::-1], from_edge) * cap, 0.0)


Shape = Kernel | CustomKernel
KernelSetting = str | Callable[[np.ndarray], np.ndarray]

GAUSSIAN = Kernel()
SHAPES = {
    "gaussian": GAUSSIAN,
    "box": Kernel((1.0,)),
    "epanechnikov": Kernel((0.0, 2.0, -1.0)),
    "triangular": Kernel((0.0, 1.0)),
}


def check_kernel(kernel: KernelSetting, n_features: int, owner: str = "") -> None:
    """Refuse all but a kernel's name or a function that can serve as a kernel."""
    if callable(kernel):
        shape_of(kernel)
    else:
        check_choice("kernel", kernel, KERNELS, owner)


def shape_of(kernel: KernelSetting) -> Shape:
    """The shape for a name, or for a function of distance/h."""
    return SHAPES[kernel] if isinstance(kernel, str) else CustomKernel(kernel)


def log_ball_volume(d: int, metric: str = "euclidean") -> float:
    """The log volume of the ball of radius 1 in d dimensions."""
    if metric == "euclidean":
        return d / 2 * math.log(math.pi) - math.lgamma(d / 2 + 1)
    return d * math.log(2) - (math.lgamma(d + 1) if metric == "manhattan" else 0)


@lru_cache(64)
def _radii(shape: Shape, d: int) -> RadialDistribution:
    return RadialDistribution(shape, shape.radius, d)


def log_volume(kernel: KernelSetting, d: int) -> float:
    """The log of what a shape integrates to in d dimensions."""
    if not isinstance(kernel, str):
        return log_ball_volume(d) + math.log(d) + _radii(shape_of(kernel), d).log_integral
    if kernel == "gaussian":
        return d / 2 * math.log(2 * math.pi)
    share = {"box": 1, "epanechnikov": 2 / (d + 2), "triangular": 1 / (d + 1)}[kernel]
    return log_ball_volume(d) + math.log(share)


def roughness_and_variance(kernel: KernelSetting) -> tuple[float, float]:
    """∫K² and ∫u²K for the kernel of unit volume on one feature. The variance may be infinite."""
    if isinstance(kernel, str):
        return {
            "gaussian": (1 / (2 * math.sqrt(math.pi)), 1.0),
            "box": (1 / 2, 1 / 3),
            "epanechnikov": (3 / 5, 1 / 5),
            "triangular": (2 / 3, 1 / 6),
        }[kernel]
    shape = shape_of(kernel)
    half = _radii(shape, 1).log_integral
    square = _radii(CustomKernel(lambda u: shape(u) ** 2), 1).log_integral
    return math.exp(square - 2 * half) / 2, axis_deviation(kernel, 1) ** 2


def axis_deviation(kernel: KernelSetting, d: int) -> float:
    """The kernel's standard deviation along one of d axes, at h = 1. It may be infinite."""
    shape = shape_of(kernel)
    try:
        log_square = _radii(shape, d + 2).log_integral - _radii(shape, d).log_integral
    except InputError:
        return math.inf
    return math.sqrt(math.exp(log_square) / d)


def draw_radii(kernel: KernelSetting, d: int, n: int, random: np.random.Generator) -> np.ndarray:
    """The distances from the centre of n draws from the kernel in d dimensions, at h = 1."""
    return _radii(shape_of(kernel), d).quantile(random.random(n))


@dataclass(frozen=True)
class Term:
    """sign · exp(log_factor) · kernel(u / stretch)"""

    kernel: Shape
    stretch: float
    log_factor: float
    sign: int = 1


def overlap(kernel: KernelSetting, d: int) -> tuple[Term, ...]:
    """∫K(x)K(x - u)dx for the kernel of unit volume. Its mean over pairs of rows is ∫p̂²."""
    if isinstance(kernel, str):
        return _named_overlap(kernel, d)
    table = _radii(shape_of(kernel), d).overlap
    return (Term(table, 1, math.log(table.peak) - log_volume(kernel, d)),)


@cache
def _named_overlap(name: str, d: int) -> tuple[Term, ...]:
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
