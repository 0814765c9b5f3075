"""Selection and sorting of (key, id) pairs, in place.

On a few dozen numbers a mispredicted branch costs more than the arithmetic, so the inner loops
here have no branch that depends on a key.
"""

import numpy as np

from nonparam.search.compiled import compiled, inlined
from nonparam.search.intrinsics import filled, load, on_stack, store
from nonparam.search.lanes import WIDTH, count_below

_FEW = 64  # up to here, comparing all pairs in lanes beats partitioning


@inlined
def _rank_sort(keys: np.ndarray, ids: np.ndarray, low: int, high: int) -> None:
    """Sort up to `_FEW` pairs: each goes to the place given by the count of smaller keys."""
    old_keys, old_ids = on_stack(_FEW, np.float64), on_stack(_FEW, np.int32)
    ranks, taken = on_stack(_FEW, np.float64), on_stack(_FEW, np.uint8)
    size = high - low
    taken[:] = 0
    for start in range(0, size, WIDTH):
        store(old_keys, start, filled(0.0))
    for i in range(size):
        old_keys[i], old_ids[i] = keys[np.uintp(low + i)], ids[np.uintp(low + i)]
    for start in range(0, size, WIDTH):
        these, smaller = load(old_keys, start), filled(0.0)
        for i in range(size):
            smaller = count_below(smaller, old_keys[i], these)
        store(ranks, start, smaller)
    for i in range(size):
        rank = np.uintp(np.intp(ranks[i]))
        place = np.uintp(low) + rank + taken[rank]  # equal keys share a rank and queue behind it
        taken[rank] += 1
        keys[place], ids[place] = old_keys[i], old_ids[i]


@compiled
def partition(keys: np.ndarray, ids: np.ndarray, low: int, high: int, pivot: float) -> int:
    """Move the keys that are at most `pivot` to the front, and return where they end."""
    end = np.uintp(low)  # unsigned, or numba tests every index for wrapping around
    for i in range(np.uintp(low), np.uintp(high)):
        key, id_ = keys[i], ids[i]
        keys[i], ids[i] = keys[end], ids[end]
        keys[end], ids[end] = key, id_
        end += np.uintp(key <= pivot)
    return int(np.intp(end))


@inlined
def _pivot(keys: np.ndarray, low: int, high: int) -> float:
    """The median of three keys, from places that no regular pattern in the data lines up with."""
    size = high - low
    a, b = keys[low + size * 47 // 256], keys[low + size * 131 // 256]
    return max(min(a, b), min(max(a, b), keys[low + size * 211 // 256]))


@compiled
def settle(keys: np.ndarray, ids: np.ndarray, low: int, high: int, first: int, last: int) -> None:
    """Reorder `low:high` so that places `first:last` hold what a full sort would put there.

    Nothing before them is larger and nothing after them smaller. This is quickselect for one
    place and quicksort for all.
    """
    waiting, depth = on_stack(128, np.intp), 0
    while True:
        if low < last and high > first:
            if high - low <= (_FEW if last - first > 1 else WIDTH):
                _rank_sort(keys, ids, low, high)
            else:
                pivot = _pivot(keys, low, high)
                middle = partition(keys, ids, low, high, pivot)
                if middle == high:  # the pivot is the largest key: its copies need no sorting
                    high = partition(keys, ids, low, high, np.nextafter(pivot, -np.inf))
                    continue
                # The larger side waits, which keeps the stack logarithmic.
                if middle - low > high - middle:
                    waiting[depth], waiting[depth + 1], low = low, middle, middle
                else:
                    waiting[depth], waiting[depth + 1], high = middle, high, middle
                depth += 2
                continue
        if depth == 0:
            return
        depth -= 2
        low, high = waiting[depth], waiting[depth + 1]
