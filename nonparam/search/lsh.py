"""Locality-sensitive hashing, for the Euclidean and Hamming metrics.

Each table gives a row a code of 32 random bits that near rows tend to share: the side of a
hyperplane on which it lies, or whether one feature equals a sampled value. Sorted by code, a table
holds buckets of every size at once (an LSH forest). A query takes from each table the `window`
rows whose codes share the longest prefix with its own, and measures those.

The window is the smallest that reaches `AIM` recall on a sample of the rows themselves.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from nonparam.search.candidates import (
    CROWDED,
    SPARE,
    Neighbourhoods,
    cut,
    finish,
    measure,
    next_cut,
)
from nonparam.search.compiled import compiled, inlined
from nonparam.search.distances import EUCLIDEAN, add_feature
from nonparam.search.lanes import NARROW_WIDTH as BITS
from nonparam.search.lanes import REGISTER_ROWS, WIDTH, at_most, filled, load, total
from nonparam.search.products import frame_of, in_float32, products
from nonparam.threads import in_blocks

TABLES = 12
AIM = 0.95
_TRIAL_ROWS = 96


def tier(k: int) -> int:
    """The k that the window is tuned for. All k of one tier see the same candidates."""
    return max(16, 1 << (int(k) - 1).bit_length())


def recall(found: np.ndarray, exact: np.ndarray) -> float:
    """The share of found neighbours that are true ones, judged by distance: a tie is no miss."""
    return float(np.mean(found <= exact[:, -1:]))


@compiled
def _plane_codes(
    planes: np.ndarray, offsets: np.ndarray, groups: np.ndarray, codes: np.ndarray
) -> None:
    for group in range(len(groups)):
        for table in range(TABLES):
            sides = products(load(offsets, table * BITS), planes, table, groups, group)
            for r in range(REGISTER_ROWS):
                codes[group * REGISTER_ROWS + r, table] = at_most(sides[r], 0.0)


@compiled
def _value_codes(
    features: np.ndarray, values: np.ndarray, rows: np.ndarray, codes: np.ndarray
) -> None:
    for i in range(len(rows)):
        for table in range(TABLES):
            code = 0
            for bit in range(table * BITS, (table + 1) * BITS):
                code = 2 * code + (rows[i, features[bit]] == values[bit])
            codes[i, table] = code


@inlined
def _window_start(codes: np.ndarray, code: int, place: int, window: int) -> int:
    """Of the windows that touch `place`, the one whose codes share most with the query's."""
    low, high = max(0, place - window), min(place, len(codes) - window)
    while low < high:
        middle = (low + high) // 2
        # Fewer leading bits differ where the exclusive or has a lower top bit.
        left, right = codes[middle] ^ code, codes[middle + window] ^ code
        same_prefix = (left ^ right) <= (left & right)
        if place - middle > middle + window - place if same_prefix else right < left:
            low = middle + 1
        else:
            high = middle
    return low


@inlined
def _rough_distance(metric: int, points: np.ndarray, site: int, query: np.ndarray) -> float:
    """With features across the lanes: quick for one row, but rounded in its own way."""
    lanes, whole = filled(0.0), len(query) - len(query) % WIDTH
    for j in range(0, whole, WIDTH):
        lanes = add_feature(metric, lanes, load(points, site * len(query) + j) - load(query, j))
    distance = total(lanes)
    for j in range(whole, len(query)):
        gap = points[site, j] - query[j]
        distance += gap * gap if metric == EUCLIDEAN else gap != 0
    return distance


@compiled
def _search(
    metric: int, points: np.ndarray, table_codes: np.ndarray, table_sites: np.ndarray, window: int,
    queries: np.ndarray, codes: np.ndarray, places: np.ndarray, k: int,
    seen: np.ndarray, met: np.ndarray,
    starts: np.ndarray, stops: np.ndarray, keys: np.ndarray, ids: np.ndarray,
) -> None:  # fmt: skip
    room = len(keys) // len(queries)
    for q in range(len(queries)):
        count = np.uintp(0)
        for table in range(TABLES):
            first = _window_start(table_codes[table], codes[q, table], places[table, q], window)
            for site in table_sites[table, first : first + window]:
                met[count] = site
                count += np.uintp(not seen[np.uintp(site)])
                seen[np.uintp(site)] = True
        start = end = q * room
        bound, limit = np.inf, k
        for site in met[:count]:
            seen[np.uintp(site)] = False
            if limit + SPARE <= room:
                keys[end], ids[end] = _rough_distance(metric, points, site, queries[q]), site
                end += keys[end] <= bound
                if end - start >= limit:
                    end, bound = cut(keys, ids, start, end, k)
                    limit = next_cut(end - start, k)
        starts[q], stops[q] = start, CROWDED
        if limit + SPARE <= room:
            end, bound = cut(keys, ids, start, end, k)
            measure(metric, points, queries[q], keys, ids, start, end)
            stops[q] = finish(metric, keys, ids, start, end, k)


class HashTables:
    def __init__(self, points: np.ndarray, metric: int, seed: Any) -> None:
        self.points, self.metric = points, metric
        random, features = np.random.default_rng(seed), points.shape[1]
        self.trial = points[
            random.choice(len(points), min(len(points), _TRIAL_ROWS), replace=False)
        ]
        # Each bit cuts through a random row, so cuts are dense where rows are.
        through = points[random.integers(len(points), size=TABLES * BITS)]
        if metric == EUCLIDEAN:
            self.frame = centre, scale = frame_of(points)
            normals = random.standard_normal((TABLES * BITS, features))
            heights = ((through - centre) * scale * normals).sum(axis=1)
            self.offsets = (-heights).astype(np.float32)
            self.planes = normals.reshape(TABLES, BITS, -1).swapaxes(1, 2).astype(np.float32, "C")
        else:
            self.features = random.integers(features, size=TABLES * BITS)
            self.values = through[np.arange(TABLES * BITS), self.features]
        codes = self.codes_of(points)
        self.codes = np.empty((TABLES, len(points)), np.uint32)
        self.sites = np.empty((TABLES, len(points)), np.int32)

        def sort(table: int, _: int) -> None:
            pairs = codes[:, table].astype(np.uint64) << 32 | np.arange(
                len(points), dtype=np.uint64
            )
            pairs.sort()
            self.codes[table], self.sites[table] = pairs >> 32, pairs

        in_blocks(sort, TABLES, 1)
        self._windows: dict[int, int] = {}

    def codes_of(self, rows: np.ndarray) -> np.ndarray:
        """Shape (rows, TABLES)."""
        codes = np.empty((len(rows) + REGISTER_ROWS, TABLES), np.uint32)

        def encode(start: int, stop: int) -> None:
            if self.metric == EUCLIDEAN:
                order = np.arange(start, stop, dtype=np.int32)
                groups, _ = in_float32(rows, order, *self.frame, REGISTER_ROWS)
                _plane_codes(self.planes, self.offsets, groups, codes[start:])
            else:
                _value_codes(self.features, self.values, rows[start:stop], codes[start:])

        in_blocks(encode, len(rows), 512 * REGISTER_ROWS)
        return codes[: len(rows)]

    def tuned(self, k: int, exact: Callable[[np.ndarray, int], np.ndarray]) -> "Probe":
        """The index to search for k neighbours. `exact(queries, k)` gives true distances."""
        size, k = len(self.points), tier(k)
        if k not in self._windows:
            window, wanted = k, min(k + 1, size)
            truth = exact(self.trial, wanted)[:, 1:]  # each trial row finds itself first
            while (window := min(size, window * 3 // 2)) < size:
                found = Probe(self, window).search(self.trial, wanted, 2 * TABLES * window + 64)
                near = found.distances[found.starts[:, None] + np.arange(1, wanted)]
                if recall(near, truth) >= AIM:
                    break
            self._windows[k] = window
        return Probe(self, self._windows[k])


@dataclass(frozen=True)
class Probe:
    """The tables, read through windows of one size."""

    tables: HashTables
    window: int

    def arrange(self, queries: np.ndarray) -> np.ndarray:
        return np.argsort(self.tables.codes_of(queries)[:, 0]).astype(np.int32)

    def batch(self, k: int) -> int:
        return int(np.clip(2**24 // (self.window * self.tables.points.shape[1]), 4, 512))

    def search(self, queries: np.ndarray, k: int, room: int) -> Neighbourhoods:
        tables, size = self.tables, len(self.tables.points)
        codes = tables.codes_of(queries)
        places = np.array(
            [np.searchsorted(*pair) for pair in zip(tables.codes, codes.T, strict=True)]
        )
        found = Neighbourhoods.empty(len(queries), len(queries) * room)
        seen, met = np.zeros(size, bool), np.empty(min(size, TABLES * self.window) + 1, np.int32)
        arrays = tables.points, tables.codes, tables.sites
        _search(tables.metric, *arrays, self.window, queries, codes, places, k, seen, met, *found)
        return found
