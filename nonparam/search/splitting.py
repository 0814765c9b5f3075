"""Median splits, which put rows that are near in space near in memory."""

import numpy as np

from nonparam.search.compiled import compiled, inlined
from nonparam.search.lanes import WIDTH
from nonparam.search.ordering import settle
from nonparam.threads import in_blocks

_SUBTREE = 2**13  # rows that one thread splits all the way down while they stay in its cache


@inlined
def _widest_feature(points: np.ndarray, order: np.ndarray, start: int, stop: int) -> int:
    """Judged by the steps between a few rows, which heavy tails mislead less than the range."""
    step = 1 + (stop - start) // (8 if stop - start <= 64 else 32)
    widest, width = 0, -1.0
    for j in range(points.shape[1]):
        spread = 0.0
        for i in range(start + step, stop, step):
            spread += abs(points[order[i], j] - points[order[i - step], j])
        if spread > width:
            widest, width = j, spread
    return widest


@compiled
def _split(
    points: np.ndarray, order: np.ndarray, keys: np.ndarray, start: int,
    stop: int, size: int, leaf: int,
) -> None:  # fmt: skip
    """Halve each run of `size` rows in `start:stop`, again and again, down to runs of `leaf`."""
    while size > leaf:
        for low in range(start, stop - size // 2, size):
            high, middle = min(low + size, stop), low + size // 2
            feature = np.uintp(_widest_feature(points, order, low, high))
            for i in range(np.uintp(low), np.uintp(high)):
                keys[i] = points[np.uintp(order[i]), feature]
            settle(keys, order, low, high, middle, middle + 1)
        size //= 2


def spatial_order(points: np.ndarray) -> np.ndarray:
    """An order of the rows in which every aligned run of 16, 32, 64, ... rows is a kd cell."""
    count = len(points)
    order, keys = np.arange(count, dtype=np.int32), np.empty(count)
    if count <= WIDTH or (points.shape[1] == 1 and (points[1:] >= points[:-1]).all()):
        return order

    def split(size: int, leaf: int) -> None:
        in_blocks(lambda *run: _split(points, order, keys, *run, size, leaf), count, size)

    size = 1 << (count - 1).bit_length()
    while size > _SUBTREE:
        split(size, size // 2)
        size //= 2
    split(size, WIDTH)
    return order
