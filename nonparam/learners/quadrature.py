"""Grids on which to integrate the square of a density, in few dimensions."""

import numpy as np

from nonparam.search.sites import Sites

# A squared Gaussian estimate is a sum of bumps of width h/√2. Summed over a lattice of this step,
# each is right to exp(-π²/0.6²) = 1e-12, and has fallen as low 9 steps from its centre.
LATTICE_STEP = 0.6
_PATCH = 9

_CELLS = {1: 1024, 2: 40}  # per feature, once by quantile and once by length
_TAIL_CELLS = {1: 96, 2: 24}


def _edges(column: np.ndarray, cells: int, tail_cells: int, diameter: float) -> np.ndarray:
    """Edges at the data's own values, so that no midpoint falls on a spike of copies."""
    values = np.unique(column)
    knots = values[np.unique(np.linspace(0, len(values) - 1, cells).round().astype(int))]
    step = (knots[-1] - knots[0] or diameter) / cells
    pieces = np.r_[0, np.cumsum(np.ceil(np.diff(knots) / step + 1e-6))]
    inner = np.interp(np.arange(pieces[-1] + 1), pieces, knots)
    tail = np.geomspace(step / 2, 30 * diameter, tail_cells)  # p̂² falls only as a power
    return np.r_[knots[0] - tail[::-1], inner, knots[-1] + tail]


def grid_around(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The midpoints (cells, d) and log volumes of cells that are small where points are dense."""
    d, diameter = points.shape[1], max(float(np.ptp(column)) for column in points.T) or 1.0
    edges = [np.unique(_edges(column, _CELLS[d], _TAIL_CELLS[d], diameter)) for column in points.T]
    middles = np.meshgrid(*((edge[1:] + edge[:-1]) / 2 for edge in edges))
    log_widths = np.meshgrid(*(np.log(np.diff(edge)) for edge in edges))
    return np.column_stack([middle.ravel() for middle in middles]), np.sum(
        log_widths, axis=0
    ).ravel()


def _cube(size: int, d: int) -> np.ndarray:
    return np.indices((size,) * d).reshape(d, -1).T


def lattice_near(points: np.ndarray, h: float, most: int) -> np.ndarray | None:
    """The lattice's nodes in the patches that touch the points' own. None if more than `most`."""
    d, step, origin = points.shape[1], LATTICE_STEP * h, points[len(points) // 2]
    if (3 * _PATCH) ** d > most or np.abs(points).max() > 1e5 * step:  # or nodes would be rounded
        return None
    patches = Sites(np.floor((points - origin) / (_PATCH * step))).points
    if len(patches) * _PATCH**d <= most:
        patches = Sites((patches[:, None] + _cube(3, d) - 1).reshape(-1, d)).points
    if len(patches) * _PATCH**d > most:
        return None
    return origin + step * (patches[:, None] * _PATCH + _cube(_PATCH, d)).reshape(-1, d)
