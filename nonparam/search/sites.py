"""Sites: the distinct rows of a table, each with its number of copies.

Searching sites makes duplicates cost nothing. Putting them in an order that follows from their
values makes every sum, to its last bit, independent of the order of the rows.
"""

from functools import cached_property

import numpy as np

from nonparam.search.compiled import compiled
from nonparam.threads import in_blocks, thread_count


@compiled
def _project(
    points: np.ndarray, weights: np.ndarray, keys: np.ndarray, start: int, stop: int
) -> None:
    """Four rows at a time, since each addition must wait for the one before it in its row."""
    for a in range(start, stop, 4):
        b, c, d = min(a + 1, stop - 1), min(a + 2, stop - 1), min(a + 3, stop - 1)
        key_a = key_b = key_c = key_d = 0.0
        for j in range(len(weights)):
            key_a += points[a, j] * weights[j]
            key_b += points[b, j] * weights[j]
            key_c += points[c, j] * weights[j]
            key_d += points[d, j] * weights[j]
        keys[a], keys[b], keys[c], keys[d] = key_a, key_b, key_c, key_d


def _keys(points: np.ndarray) -> np.ndarray:
    """One number per row: equal for equal rows, seldom for others, and in step with their scale."""
    count, features = points.shape
    if features == 1:
        return points[:, 0]
    weights, keys = np.cos(np.arange(features) ** 1.5), np.empty(count)
    in_blocks(lambda *run: _project(points, weights, keys, *run), count, 1 + 2**19 // features)
    return keys


@compiled
def _mark_changes(points: np.ndarray, order: np.ndarray, keys: np.ndarray, new: np.ndarray) -> None:
    for i in range(1, len(order)):
        new[i] = keys[i] != keys[i - 1]
        for j in range(0 if new[i] else points.shape[1]):
            new[i] |= points[order[i], j] != points[order[i - 1], j]


def _sorted_rows(points: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The order of the rows by key and then by value, and where in it a new site begins."""
    order = np.arange(len(keys)) if (keys[1:] >= keys[:-1]).all() else np.argsort(keys)
    keys, new = keys[order], np.ones(len(keys), bool)
    _mark_changes(points, order, keys, new)
    clashes = keys[1:][new[1:] & (keys[1:] == keys[:-1])]
    if len(clashes):
        mixed = np.isin(keys, clashes)
        order[mixed] = order[mixed][np.lexsort((*points[order[mixed]].T, keys[mixed]))]
        _mark_changes(points, order, keys, new)
    return order, new


def value_order(rows: np.ndarray, targets: np.ndarray | None) -> np.ndarray:
    """An order that depends on the values alone. Targets order the copies of a row."""
    table = rows if targets is None else np.column_stack([rows, targets])
    return _sorted_rows(table, _keys(rows))[0]


@compiled
def _confirm(
    points: np.ndarray, keys: np.ndarray, rows: np.ndarray, row_keys: np.ndarray, places: np.ndarray
) -> None:
    for i in range(len(rows)):
        site, places[i] = places[i], -1
        while site < len(keys) and keys[site] == row_keys[i] and places[i] < 0:
            same = True
            for j in range(rows.shape[1]):
                same &= points[site, j] == rows[i, j]
            places[i] = site if same else -1
            site += 1


class Sites:
    """`points` (sites, d), their `counts`, and each row's site in `of_row`.

    With `ordered=False`, rows without duplicates stay as they are, which saves a sort and a copy.
    """

    def __init__(self, rows: np.ndarray, ordered: bool = True) -> None:
        self.rows, self.n_rows = rows, len(rows)
        keys = _keys(rows)
        if rows.shape[1] == 1:  # sorting values is several times faster than sorting places
            values, self.counts = _runs(_sorted(keys))
            self.points = values[:, None]
        elif not ordered and len(_runs(_sorted(keys))[0]) == len(rows):
            self.points, self.counts = rows, np.ones(len(rows), np.intp)
            self.of_row = np.arange(len(rows))
        else:
            order, new = _sorted_rows(rows, keys)
            self.of_row = _numbered(order, np.cumsum(new) - 1)
            self.points, self.counts = rows.take(order[new], axis=0), np.bincount(self.of_row)

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def of_row(self) -> np.ndarray:
        order, new = _sorted_rows(self.rows, _keys(self.rows))
        return _numbered(order, np.cumsum(new) - 1)

    @cached_property
    def _point_keys(self) -> np.ndarray:
        return _keys(self.points)

    def find(self, rows: np.ndarray) -> np.ndarray:
        """The site at which each row lies, or -1. The sites must be ordered."""
        keys = _keys(rows)
        places = np.searchsorted(self._point_keys, keys)
        _confirm(self.points, self._point_keys, rows, keys, places)
        return places

    def totals(self, values: np.ndarray) -> np.ndarray:
        """The sum of the rows' values at each site, added in order of size."""
        return totals_by_code(self.of_row, values, len(self))


def totals_by_code(codes: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """The sum of the values for each of `count` codes, the same in any order of the rows."""
    is_crowded = np.bincount(codes) > 2  # two values add up alike in either order
    if is_crowded.any():
        order, crowded = np.arange(len(codes)), np.flatnonzero(is_crowded[codes])
        order[crowded] = crowded[np.argsort(values[crowded])]
        codes, values = codes[order], values[order]
    return np.bincount(codes, values, count)


def _sorted(values: np.ndarray) -> np.ndarray:
    """A sorted copy. Many values are split at the median, and the halves sorted side by side."""
    if len(values) < 2**17 or thread_count() == 1:
        return np.sort(values)
    half = (len(values) + 1) // 2
    result = np.partition(values, half)
    in_blocks(lambda start, stop: result[start:stop].sort(), len(result), half)
    return result


def _runs(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    changes = values[1:] != values[:-1]
    if changes.all():
        return values, np.ones(len(values), np.intp)
    starts = np.flatnonzero(np.r_[True, changes, True])
    return values[starts[:-1]], np.diff(starts)


def _numbered(order: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    result = np.empty(len(order), np.intp)
    result[order] = numbers
    return result
