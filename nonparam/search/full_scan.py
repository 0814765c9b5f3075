"""A scan that holds all of a query's distances, for few rows or a k that is a large share of them.

The other indexes lower their bound as they go, and cut a long list several times. Here one bound is
found first. The rows are dealt into groups: if k groups have a row within a bound, so do k rows.
"""

import numpy as np

from nonparam.search.candidates import CROWDED, NEARLY_TIED, TINY, Neighbourhoods, finish
from nonparam.search.compiled import compiled, inlined
from nonparam.search.distances import in_block_form, to_block
from nonparam.search.intrinsics import filled, load, lowest_bit, store
from nonparam.search.lanes import (
    WIDTH,
    aligned,
    at_most,
    count_below,
    greatest,
    larger,
    least,
    smaller,
    total,
)
from nonparam.search.scan import scattered

_WORD = 4 * WIDTH  # rows whose hits fill one word of bits
_GROUPS_FOR_EACH = 4  # of the k; about 1.15 k rows then lie within the bound
_HALVINGS = 12


@inlined
def _group_minima(distances: np.ndarray, minima: np.ndarray) -> tuple[float, float]:
    """Fill in each group's least distance. Returns the least and the greatest of those."""
    low, high = filled(np.inf), filled(0.0)
    for group in range(0, len(minima), WIDTH):
        nearest = load(distances, group)
        for at in range(group + len(minima), len(distances), len(minima)):
            nearest = smaller(nearest, load(distances, at))
        store(minima, group, nearest)
        low, high = smaller(low, nearest), larger(high, nearest)
    return least(low), greatest(high)


@inlined
def _bound(minima: np.ndarray, k: int, low: float, high: float) -> float:
    """A number that k of the `minima` do not pass, and with luck few more."""
    for _ in range(_HALVINGS):
        middle, below = (low + high) / 2, filled(0.0)
        for at in range(0, len(minima), WIDTH):
            below = count_below(below, load(minima, at), middle)
        count = total(below)
        low, high = (low, middle) if count >= k else (middle, high)
        if k <= count <= k + 2 + k // 16:
            break
    return high


@compiled
def _search(
    metric: int, blocks: np.ndarray, order: np.ndarray, queries: np.ndarray, k: int,
    distances: np.ndarray, minima: np.ndarray,
    starts: np.ndarray, stops: np.ndarray, keys: np.ndarray, ids: np.ndarray,
) -> None:  # fmt: skip
    start, rows = 0, len(order)
    for q in range(len(queries)):
        for block in range(len(blocks)):
            store(distances, block * WIDTH, to_block(metric, blocks, block, queries[q]))
        distances[rows:] = np.inf
        bound = np.inf
        if len(minima) >= k:
            low, high = _group_minima(distances, minima)
            bound = _bound(minima, k, low, high) * NEARLY_TIED + TINY * TINY
        end = np.uintp(start)
        for first in range(0, rows, _WORD):
            hits = 0
            for at in range(0, _WORD, WIDTH):
                hits |= at_most(load(distances, first + at), bound) << at
            while hits:
                row = np.uintp(min(first + lowest_bit(hits), rows))
                hits &= hits - 1
                if row == rows:
                    break
                keys[end], ids[end] = distances[row], order[row]
                end += np.uintp(1)
        # `keys` has room for every row past the lists, so only a finished list can fail to fit.
        stop = finish(metric, keys, ids, start, np.intp(end), k)
        starts[q], stops[q] = start, stop if stop + rows <= len(keys) else CROWDED
        start = max(start, stops[q])


class FullScan:
    def __init__(self, points: np.ndarray, metric: int) -> None:
        self.metric, self.order = metric, scattered(len(points))
        self.blocks = in_block_form(points, self.order)

    def arrange(self, queries: np.ndarray) -> np.ndarray:
        return np.arange(len(queries), dtype=np.int32)

    def batch(self, k: int) -> int:
        return 1 + min(2**17 // (k + 8), 2**24 // self.blocks.size)

    def search(self, queries: np.ndarray, k: int, room: int) -> Neighbourhoods:
        rows = len(self.order)
        found = Neighbourhoods.empty(len(queries), rows + room + len(queries) * (k + room // 32))
        padded, groups = -(-rows // _WORD) * _WORD, min(_GROUPS_FOR_EACH * k + WIDTH, rows)
        work = aligned((padded + groups // WIDTH * WIDTH,))
        _search(
            self.metric, self.blocks, self.order, queries, k, work[:padded], work[padded:], *found
        )
        return found
