"""The plain linear scan: every distance in float64, for any metric."""

import math

import numpy as np

from nonparam.search.candidates import (
    CROWDED,
    SPARE,
    Neighbourhoods,
    append_within,
    cut,
    finish,
    next_cut,
)
from nonparam.search.compiled import compiled
from nonparam.search.distances import in_block_form, to_block
from nonparam.search.lanes import WIDTH


def scattered(count: int) -> np.ndarray:
    """`range(count)` in golden-ratio steps, eight rows at a time so that they are quick to read.

    Scanned in their own order, each row of sorted data would beat the one before.
    """
    runs = count // 8
    step = int(runs * 0.618) + 1
    while math.gcd(step, runs) > 1:
        step += 1
    order = np.arange(count, dtype=np.int32)
    order[: 8 * runs] = (
        order[: 8 * runs]
        .reshape(runs, 8)
        .take(np.arange(runs) * step % max(runs, 1), axis=0)
        .ravel()
    )
    return order


@compiled
def _search(
    metric: int, blocks: np.ndarray, order: np.ndarray, queries: np.ndarray, k: int,
    bounds: np.ndarray, limits: np.ndarray,
    starts: np.ndarray, stops: np.ndarray, keys: np.ndarray, ids: np.ndarray,
) -> None:  # fmt: skip
    """All queries pass over one tile of blocks while it sits in the first-level cache."""
    room, tile = len(keys) // len(queries), 1 + 192 // queries.shape[1]
    for first in range(0, len(blocks), tile):
        for q in range(len(queries)):
            query, end, bound = queries[q], stops[q], bounds[q]
            if end == CROWDED:
                continue
            for block in range(first, min(first + tile, len(blocks))):
                found = to_block(metric, blocks, block, query)
                end = append_within(found, bound, block * WIDTH, len(order), keys, ids, end)
                if end - starts[q] >= limits[q]:
                    end, bound = cut(keys, ids, starts[q], end, k)
                    limits[q] = next_cut(end - starts[q], k)
                    if limits[q] + SPARE > room:
                        end = CROWDED
                        break
            stops[q], bounds[q] = end, bound
    for q in range(len(queries)):
        if stops[q] != CROWDED:
            for i in range(starts[q], stops[q]):
                ids[i] = order[ids[i]]
            stops[q] = finish(metric, keys, ids, starts[q], stops[q], k)


def open_lists(queries: int, k: int, room: int) -> tuple[np.ndarray, np.ndarray, Neighbourhoods]:
    """The first bounds, the lengths at which to cut, and an empty list of `room` per query."""
    found = Neighbourhoods.empty(queries, queries * room)
    found.starts[:] = found.stops[:] = np.arange(0, queries * room, room)
    return np.full(queries, np.inf), np.full(queries, k), found


class Scan:
    def __init__(self, points: np.ndarray, metric: int) -> None:
        self.metric = metric
        self.order = scattered(len(points))
        self.blocks = in_block_form(points, self.order)

    def arrange(self, queries: np.ndarray) -> np.ndarray:
        return np.arange(len(queries), dtype=np.int32)

    def batch(self, k: int) -> int:
        return int(np.clip(2**24 // self.blocks.size, 16, 1024))

    def search(self, queries: np.ndarray, k: int, room: int) -> Neighbourhoods:
        bounds, limits, found = open_lists(len(queries), k, room)
        _search(self.metric, self.blocks, self.order, queries, k, bounds, limits, *found)
        return found
