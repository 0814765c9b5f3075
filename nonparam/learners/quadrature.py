"""A midpoint grid for integrating a density that has no closed form, in one or two dimensions."""

import numpy as np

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
    """The midpoints (cells, d) and log volumes of cells that are small where the points are dense."""
    d, diameter = points.shape[1], max(float(np.ptp(column)) for column in points.T) or 1.0
    edges = [np.unique(_edges(column, _CELLS[d], _TAIL_CELLS[d], diameter)) for column in points.T]
    middles = np.meshgrid(*((edge[1:] + edge[:-1]) / 2 for edge in edges))
    log_widths = np.meshgrid(*(np.log(np.diff(edge)) for edge in edges))
    return np.column_stack([middle.ravel() for middle in middles]), np.sum(
        log_widths, axis=0
    ).ravel()
