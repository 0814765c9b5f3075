"""Rough dot products, in a matrix product whose results stay in registers to be tested at once.

A BLAS product would write every result to memory, to be read again, and has no 16-bit form, which
is twice as fast as float32. Each row is stored as whole numbers times a unit of its own.
"""

from typing import Any, NamedTuple

import numpy as np

from nonparam.search.compiled import compiled, inlined
from nonparam.search.intrinsics import add_outer, as_float32, filled, load, register_rows
from nonparam.search.lanes import NARROW_WIDTH as PANEL
from nonparam.search.lanes import REGISTER_ROWS, WIDTH, Lanes, aligned, multiply_add, total
from nonparam.threads import in_blocks


class Precision(NamedTuple):
    number: type
    word: type  # 32 bits: one float, or two 16-bit numbers
    length: float  # of every row, in its own unit


# At this length no coordinate overflows 16 bits, and no dot product overflows 32.
COARSE = Precision(np.int16, np.int32, 2.0**15 - 1)
FINE = Precision(np.float32, np.float32, 2.0**24)


class Rounded(NamedTuple):
    """Rows in blocks (blocks, words, width), with each row's unit and true squared norm."""

    words: np.ndarray
    units: np.ndarray
    norms: np.ndarray


@inlined
def dots(panels: np.ndarray, panel: int, groups: np.ndarray, group: int) -> Any:
    """For each row of a group, its dot products with the 32 rows of a panel, without units."""
    sums, words = register_rows(panels), panels.shape[1]
    for j in range(words):
        column = load(panels, (panel * words + j) * PANEL)
        sums = add_outer(sums, column, groups, (group * words + j) * REGISTER_ROWS)
    return sums


@inlined
def scaled(dot: Lanes, panel_units: Lanes, unit: float, offsets: Lanes) -> Lanes:
    """A row of `dots` in real units, plus offsets."""
    return multiply_add(as_float32(dot) * panel_units, unit, offsets)


@inlined
def _squared_gap(row: np.ndarray, centre: np.ndarray) -> float:
    whole, lanes = len(row) - len(row) % WIDTH, filled(0.0)
    for j in range(0, whole, WIDTH):
        gap = load(row, j) - load(centre, j)
        lanes = multiply_add(gap, gap, lanes)
    square = total(lanes)
    for j in range(np.uintp(whole), np.uintp(len(row))):
        square += (row[j] - centre[j]) ** 2
    return square


@compiled
def _round_rows(
    points: np.ndarray, order: np.ndarray, centre: np.ndarray, scale: float, length: float,
    numbers: np.ndarray, as_words: np.ndarray,
    words: np.ndarray, units: np.ndarray, norms: np.ndarray, start: int, stop: int,
) -> None:  # fmt: skip
    """Each row is rounded into `numbers`, where that vectorises, then moved word by word."""
    width = words.shape[2]
    for block in range(start, stop):
        for lane in range(width):
            place = block * width + lane
            row = points[order[min(place, len(order) - 1)]]
            size = np.sqrt(_squared_gap(row, centre))
            factor = length / size if size > 1e-150 else 0.0
            for j in range(len(row)):
                numbers[j] = np.int32(np.rint((row[j] - centre[j]) * factor))
            for j in range(len(as_words)):
                words[block, j, lane] = as_words[j]
            units[place], norms[place] = size * scale / length, (size * scale) ** 2


def rounded(
    points: np.ndarray, order: np.ndarray,
    frame: tuple[np.ndarray, float], precision: Precision, width: int,
) -> Rounded:  # fmt: skip
    """`(points[order] - centre) * scale`, in blocks of `width` rows, padded with the last."""
    blocks, count = -(-len(order) // width), -(-points.shape[1] * precision.number().itemsize // 4)
    result = Rounded(
        aligned((blocks, count, width), precision.word),
        aligned((blocks * width,), np.float32),
        np.empty(blocks * width),
    )

    def fill(start: int, stop: int) -> None:
        words = np.zeros(count, precision.word)
        _round_rows(
            points,
            order,
            *frame,
            precision.length,
            words.view(precision.number),
            words,
            *result,
            start,
            stop,
        )

    in_blocks(fill, blocks, 1 + 2**17 // (count * width))
    return result


def frame_of(points: np.ndarray) -> tuple[np.ndarray, float]:
    """A centre among the rows, and a scale that brings typical ones near 1."""
    sample = points[:: 1 + len(points) // 64]
    centre = np.sort(sample, axis=0)[len(sample) // 4 : len(sample) - len(sample) // 4].mean(axis=0)
    spread = np.abs(sample - centre).max()
    return centre, 1 / spread if spread > 1e-130 else 1.0
