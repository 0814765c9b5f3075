"""A float32 matrix product whose results stay in registers, for the caller to test at once.

A BLAS product would write every result to memory, to be read again; at small d that costs more
than the arithmetic.
"""

from typing import Any

import numpy as np

from nonparam.search.compiled import compiled, inlined
from nonparam.search.lanes import NARROW_WIDTH as PANEL
from nonparam.search.lanes import REGISTER_ROWS, Lanes, add_outer, aligned, load, register_rows
from nonparam.threads import in_blocks


@inlined
def products(start: Lanes, panels: np.ndarray, panel: int, groups: np.ndarray, group: int) -> Any:
    """For each row of a group, `start` plus its dot products with the 32 rows of a panel."""
    sums, features = register_rows(start), panels.shape[1]
    for j in range(features):
        column = load(panels, (panel * features + j) * PANEL)
        sums = add_outer(sums, column, groups, (group * features + j) * REGISTER_ROWS)
    return sums


@compiled
def _narrow(
    points: np.ndarray, order: np.ndarray, centre: np.ndarray, scale: float,
    narrow: np.ndarray, norms: np.ndarray, start: int, stop: int,
) -> None:  # fmt: skip
    width = narrow.shape[2]
    for block in range(start, stop):
        for lane in range(width):
            row, norm = points[order[min(block * width + lane, len(order) - 1)]], 0.0
            for j in range(len(row)):
                value = (row[j] - centre[j]) * scale
                narrow[block, j, lane] = value
                norm += value * value
            norms[block * width + lane] = norm


def in_float32(
    points: np.ndarray, order: np.ndarray, centre: np.ndarray, scale: float, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """`(points[order] - centre) * scale` with shape (blocks, d, width), and its squared norms."""
    narrow = aligned((-(-len(order) // width), points.shape[1], width), np.float32)
    norms = np.empty(len(narrow) * width)
    in_blocks(
        lambda *run: _narrow(points, order, centre, scale, narrow, norms, *run),
        len(narrow),
        1 + 2**18 // narrow[0].size,
    )
    return narrow, norms


def frame_of(points: np.ndarray) -> tuple[np.ndarray, float]:
    """A centre and a scale that bring typical rows near 1, where float32 serves best."""
    sample = points[:: 1 + len(points) // 64]
    centre = np.sort(sample, axis=0)[len(sample) // 2]
    spread = np.abs(sample - centre).max()
    return centre, 1 / spread if spread > 1e-150 else 1.0
