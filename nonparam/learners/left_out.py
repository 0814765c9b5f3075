"""Gaussian sums at rows that are left out, and how they change with each feature's bandwidth.

They only steer a search, so they are kept in float32, which doubles their speed.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from nonparam.search.compiled import compiled, inlined
from nonparam.search.intrinsics import filled, load, store
from nonparam.search.lanes import (
    NARROW_WIDTH,
    WIDTH,
    Lanes,
    LanesType,
    aligned,
    larger,
    least,
    multiply_add,
    shuffle,
    smaller,
    total,
)
from nonparam.search.rough_sums import rough_exp2
from nonparam.threads import even_block, in_blocks

DENSITY, MEAN, SAME_CLASS = range(3)

_TILE_CELLS, _GROUP = 5_000, 8


@intrinsic
def _widened(typing: Any, lanes: Any, half: Any) -> Any:
    """The first half of float32 lanes, or else the second, as doubles."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        halves = (shuffle(builder, values[0], range(at, at + WIDTH)) for at in (0, WIDTH))
        picked = builder.select(values[1], *halves)
        return builder.fpext(picked, ir.VectorType(ir.DoubleType(), WIDTH))

    return LanesType(types.float64)(lanes, types.boolean), build


@inlined
def _total(lanes: Lanes) -> float:
    return total(_widened(lanes, True) + _widened(lanes, False))


@inlined
def _response(kind: int, targets: np.ndarray, at: int, own: float) -> Lanes:
    """The response less the query's own or, for classes, 1 where the class is the query's."""
    gap = load(targets, at) - own
    return larger(1.0 - abs(gap), 0.0) if kind == SAME_CLASS else gap


@inlined
def _measure(
    blocks: np.ndarray, query: np.ndarray, offsets: np.ndarray, work: np.ndarray,
    tile: int, end: int,
) -> None:  # fmt: skip
    """Write each row's squared distance, plus the offset that stands for its weight."""
    for start in range(tile, end, NARROW_WIDTH):
        distance, at = load(offsets, start), start * len(query)
        for j in range(len(query)):
            gap = load(blocks, at + j * NARROW_WIDTH) - query[j]
            distance = multiply_add(gap, gap, distance)
        store(work, start, distance)


@inlined
def _weigh(kind: int, targets: np.ndarray, own: float, work: np.ndarray) -> tuple[float, float]:
    """Turn distances into what each row adds to the derivative. Gives the answer, and its unit."""
    lowest = load(work, 0)
    for at in range(0, len(work), NARROW_WIDTH):
        lowest = smaller(lowest, load(work, at))
    nearest = least(smaller(_widened(lowest, True), _widened(lowest, False)))
    for at in range(0, len(work), NARROW_WIDTH):
        store(work, at, rough_exp2(nearest - load(work, at)))
    weights = responses = filled(np.float32(0))
    for at in range(0, len(work), NARROW_WIDTH):
        weights += load(work, at)
        responses = multiply_add(load(work, at), _response(kind, targets, at, own), responses)
    weight_sum = _total(weights)
    if kind == DENSITY:
        return math.log(weight_sum) - nearest * math.log(2), weight_sum
    mean = _total(responses) / weight_sum
    for at in range(0, len(work), NARROW_WIDTH):
        store(work, at, load(work, at) * (_response(kind, targets, at, own) - mean))
    return mean, weight_sum


@inlined
def _second_moment(
    blocks: np.ndarray, query: np.ndarray, j: int, work: np.ndarray, tile: int, end: int
) -> float:
    moment = filled(np.float32(0))
    for start in range(tile, end, NARROW_WIDTH):
        gap = load(blocks, start * len(query) + j * NARROW_WIDTH) - query[j]
        moment = multiply_add(gap * gap, load(work, start), moment)
    return _total(moment)


@compiled
def _answer(
    kind: int, blocks: np.ndarray, offsets: np.ndarray, targets: np.ndarray,
    queries: np.ndarray, own_targets: np.ndarray, skipped: np.ndarray, work: np.ndarray,
    answers: np.ndarray, units: np.ndarray, moments: np.ndarray, start: int, stop: int,
) -> None:  # fmt: skip
    """As many queries as `work` has rows share each tile of rows while it is in the cache."""
    n, size = len(offsets), NARROW_WIDTH * max(8, _TILE_CELLS // NARROW_WIDTH // queries.shape[1])
    for first in range(start, stop, len(work)):
        last = min(first + len(work), stop)
        for tile in range(0, n, size):
            for q in range(first, last):
                _measure(blocks, queries[q], offsets, work[q - first], tile, min(tile + size, n))
        for q in range(first, last):
            for i in range(skipped[q, 0], skipped[q, 1]):
                work[q - first, i] = np.inf
            answers[q], units[q] = _weigh(kind, targets, own_targets[q], work[q - first])
        for tile in range(0, n, size):
            end = min(tile + size, n)
            for q in range(first, last):
                for j in range(moments.shape[1]):
                    moments[q, j] += _second_moment(
                        blocks, queries[q], j, work[q - first], tile, end
                    )


class LeftOutSums:
    """Answers for the `scored` rows, row i from all rows but `skipped[i, 0]:skipped[i, 1]`.

    By its `kind` an answer is the logarithm of the kernel sum, the kernel smoother's error, or
    the share of the sum that comes from the row's own class.
    """

    def __init__(
        self,
        kind: int,
        rows: np.ndarray,
        targets: np.ndarray,
        weights: np.ndarray,
        scored: np.ndarray,
        skipped: np.ndarray,
    ) -> None:
        def padded(values: np.ndarray, filler: float) -> np.ndarray:
            result = aligned(
                (-(-len(rows) // NARROW_WIDTH) * NARROW_WIDTH, *values.shape[1:]), np.float32
            )
            result[: len(rows)], result[len(rows) :] = values, filler
            return result

        self.kind, self.skipped = kind, skipped
        self.targets, self.offsets = padded(targets, 0), padded(-np.log2(weights), np.inf)
        rows = padded(rows, 0)
        self.queries, self.own_targets = rows[scored], self.targets[scored]
        self.blocks = rows.reshape(-1, NARROW_WIDTH, rows.shape[1]).transpose(0, 2, 1).copy()
        self.scaled = aligned(self.blocks.shape, np.float32)

    def at(self, log_h: np.ndarray, with_slopes: bool = True) -> tuple[np.ndarray, np.ndarray]:
        """The answers (scored,), and their derivatives in each log h (scored, d)."""
        # In these units the Gaussian is 2 to the power of minus the squared distance.
        rates = (np.exp(-log_h) / math.sqrt(math.log(4))).astype(np.float32)
        np.multiply(self.blocks, rates[:, None], out=self.scaled)
        count = len(self.queries)
        answers, units = np.empty((2, count))
        moments = np.zeros((count, len(log_h) * with_slopes))
        rows = self.kind, self.scaled, self.offsets, self.targets
        queries = self.queries * rates, self.own_targets, self.skipped

        def answer(start: int, stop: int) -> None:
            work = aligned((_GROUP, len(self.offsets)), np.float32)
            _answer(*rows, *queries, work, answers, units, moments, start, stop)

        in_blocks(answer, count, even_block(count, _GROUP * (1 + 2**19 // self.blocks.size)))
        return answers, moments * (math.log(4) / units)[:, None]
