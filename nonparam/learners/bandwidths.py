"""Rules for the bandwidth of a Gaussian density of one feature."""

import math

import numpy as np
from numpy.polynomial import HermiteE
from scipy.optimize import brentq

from nonparam.search.compiled import compiled
from nonparam.search.sites import Sites

_STEPS = 128  # lattice steps to the smaller pilot bandwidth
_REACH = 12  # in larger pilot bandwidths; no pair farther apart counts

# ∫K² and the variance of each kernel.
_ROUGHNESS_AND_VARIANCE = {
    "gaussian": (1 / (2 * math.sqrt(math.pi)), 1),
    "box": (1 / 2, 1 / 3),
    "epanechnikov": (3 / 5, 1 / 5),
    "triangular": (2 / 3, 1 / 6),
}


def equivalent_width(kernel: str) -> float:
    """The h at which a kernel smooths as much as a Gaussian with h = 1 (canonical bandwidths)."""
    own, gaussian = (_ROUGHNESS_AND_VARIANCE[name] for name in (kernel, "gaussian"))
    return (own[0] / own[1] ** 2 / gaussian[0]) ** 0.2


def _spread(sites: Sites, normal_range: float) -> float:
    """min(sd, IQR/normal_range), or sd alone where the IQR is 0."""
    x = sites.points[:, 0] if len(sites) == sites.n_rows else np.repeat(sites.points, sites.counts)
    places = (len(x) - 1) * np.array([0.25, 0.75])
    below = places.astype(int)
    lower, upper = x[below] + (places - below) * (x[below + 1] - x[below])
    deviation = float(x.std(ddof=1))
    return min(deviation, float(upper - lower) / normal_range) or deviation


def silverman(sites: Sites) -> float:
    """0.9 · min(sd, IQR/1.34) · N^(-1/5); 1 if all rows are the same."""
    return 0.9 * _spread(sites, 1.34) * sites.n_rows**-0.2 if len(sites) > 1 else 1.0


@compiled
def _count_lags(
    x: np.ndarray, counts: np.ndarray, step: float, nodes: np.ndarray,
    masses: np.ndarray, lags: np.ndarray,
) -> None:  # fmt: skip
    """Share each row between two lattice nodes, then count ordered pairs by their lag in steps.

    Only occupied nodes exist and wide gaps are closed up, so heavy tails cost nothing.
    """
    size, start, base = 0, x[0], 0
    for i in range(len(x)):
        if i and x[i] - x[i - 1] > (len(lags) + 2) * step:
            start, base = x[i], nodes[size - 1] + len(lags)
        place = (x[i] - start) / step
        node = base + int(place)
        for new in range(node if size == 0 else max(node, nodes[size - 1] + 1), node + 2):
            nodes[size], masses[size], size = new, 0.0, size + 1
        masses[size - 1] += counts[i] * (place - int(place))
        masses[size - 2] += counts[i] * (1 - (place - int(place)))
    for i in range(size):
        lags[0] += masses[i] ** 2
        for j in range(i + 1, size):
            if nodes[j] - nodes[i] >= len(lags):
                break
            lags[np.uintp(nodes[j] - nodes[i])] += 2 * masses[i] * masses[j]


def sheather_jones(sites: Sites) -> float:
    """The solve-the-equation bandwidth of Sheather and Jones (1991), with the constants of R."""
    if len(sites) == 1:
        return 1.0
    n, scale = sites.n_rows, _spread(sites, 1.349)
    a, b = 1.24 * n ** (-1 / 7), 1.23 * n ** (-1 / 9)  # all widths here are in units of the scale
    step, lags = a / _STEPS, np.zeros(math.ceil(_REACH * _STEPS * b / a))
    scratch = np.empty(2 * len(sites), np.intp), np.empty(2 * len(sites))
    _count_lags(sites.points[:, 0], sites.counts, step * scale, *scratch, lags)
    distances = np.arange(len(lags)) * step

    def roughness(order: int, width: float) -> float:
        """∫(f⁽ᵒʳᵈᵉʳ⁾)², by a kernel of that width, less the variance that the lattice added."""
        width = math.sqrt(max(width**2 - step**2 / 3, step**2))
        u = distances / width
        pairs = (lags * HermiteE.basis(2 * order)(u) * np.exp(-(u**2) / 2)).sum()
        return abs(pairs) / (n * (n - 1) * width ** (2 * order + 1) * math.sqrt(2 * math.pi))

    pilot = 1.357 * (roughness(2, a) / roughness(3, b)) ** (1 / 7)

    def excess(h: float) -> float:
        return (2 * math.sqrt(math.pi) * n * roughness(2, pilot * h ** (5 / 7))) ** -0.2 - h

    low, high = 0.1144 * n**-0.2, 1.144 * n**-0.2
    while excess(low) < 0:
        low /= 1.2
    while excess(high) > 0:
        high *= 1.2
    return scale * brentq(excess, low, high, xtol=1e-12, rtol=1e-9)
