"""The Euclidean linear scan: float32 rules rows out, and float64 measures the few that are left.

Why no neighbour is lost. Let x and q be a centred row and query, S = |x|² + |q|² and u = 2⁻²⁴.
The sieve computes s = (1 - m)|x|² - 2 q·x in float32. Since 2|q||x| ≤ S, its error is at most

    2u·S          from rounding x and q,
    u·S           from rounding the norm,
    2(d + 1)u·S   from d products and sums, whose terms add up to at most 2S in size.

With t = (2d + 16)u, the margin m = t / (1 - t) covers these (2d + 5)u·S, their higher orders,
the rounding of the bound to float32 (at most 2u·S near s), and all float64 rounding. So

    s + (1 - m)|q|²  ≤  |x - q|²  ≤  s + 2m|x|² + (1 + m)|q|².

Take any k rows. A row whose left side passes the largest of their right sides is farther than all
k. So the bound on s is max(s + 2m|x|²) + 2m|q|² over the k best so far, plus `_UNDERFLOW` for
terms too small for float32. Where the margin lets too many rows through, or a number is too large
for float32, the plain scan answers instead.
"""

import numpy as np

from nonparam.search.candidates import (
    CROWDED,
    SPARE,
    Neighbourhoods,
    append_within,
    finish,
    measure,
    next_cut,
)
from nonparam.search.compiled import compiled
from nonparam.search.distances import EUCLIDEAN
from nonparam.search.lanes import NARROW_WIDTH, REGISTER_ROWS, aligned, at_most, load
from nonparam.search.ordering import partition, settle
from nonparam.search.products import frame_of, in_float32, products
from nonparam.search.scan import open_lists, scattered

_UNDERFLOW = 2.0**-100
_TOO_LARGE = 1e36  # for a squared norm


@compiled
def _cut(
    keys: np.ndarray, ids: np.ndarray, start: int, end: int, k: int, margins: np.ndarray, own: float
) -> tuple[int, float]:
    """Like `candidates.cut`, with the bound derived above."""
    settle(keys, ids, start, end, start + k - 1, start + k)
    bound = -np.inf
    for i in range(start, start + k):
        bound = max(bound, keys[i] + margins[ids[i]] + own)
    return partition(keys, ids, start + k, end, bound), bound


@compiled
def _sift(
    panels: np.ndarray, norms: np.ndarray, margins: np.ndarray, groups: np.ndarray,
    query_margins: np.ndarray, k: int, bounds: np.ndarray, limits: np.ndarray,
    starts: np.ndarray, stops: np.ndarray, keys: np.ndarray, ids: np.ndarray,
) -> None:  # fmt: skip
    """All groups of queries pass over one tile of panels while it sits in the cache."""
    room, tile = len(keys) // len(starts), 1 + 1024 // panels.shape[1]
    for first in range(0, len(panels), tile):
        for group in range(len(groups)):
            for panel in range(first, min(first + tile, len(panels))):
                row = panel * NARROW_WIDTH
                scores, hits = products(load(norms, row), panels, panel, groups, group), 0
                for r in range(REGISTER_ROWS):
                    hits |= at_most(scores[r], bounds[np.uintp(group * REGISTER_ROWS + r)])
                if hits == 0:
                    continue
                for r in range(REGISTER_ROWS):
                    q = np.uintp(group * REGISTER_ROWS + r)
                    end = append_within(
                        scores[r], bounds[q], row, len(margins), keys, ids, stops[q]
                    )
                    if end - starts[q] >= limits[q]:
                        end, bounds[q] = _cut(
                            keys, ids, starts[q], end, k, margins, query_margins[q]
                        )
                        limits[q] = next_cut(end - starts[q], k)
                        if limits[q] + SPARE > room:
                            end, bounds[q] = CROWDED, np.nan  # nothing is within NaN
                    stops[q] = end


@compiled
def _confirm(
    points: np.ndarray, order: np.ndarray, margins: np.ndarray, queries: np.ndarray,
    query_margins: np.ndarray, k: int,
    starts: np.ndarray, stops: np.ndarray, keys: np.ndarray, ids: np.ndarray,
) -> None:  # fmt: skip
    for q in range(len(queries)):
        if stops[q] != CROWDED:
            end, _ = _cut(keys, ids, starts[q], stops[q], k, margins, query_margins[q])
            for i in range(starts[q], end):
                ids[i] = order[ids[i]]
            measure(np.intp(EUCLIDEAN), points, queries[q], keys, ids, starts[q], end)
            stops[q] = finish(np.intp(EUCLIDEAN), keys, ids, starts[q], end, k)


class Sieve:
    def __init__(self, points: np.ndarray) -> None:
        self.points, self.order = points, scattered(len(points))
        self.centre, self.scale = frame_of(points)
        self.panels, norms = in_float32(points, self.order, self.centre, self.scale, NARROW_WIDTH)
        rounding = (2 * points.shape[1] + 16) * 2.0**-24
        self.margin = rounding / (1 - rounding)
        self.usable = rounding < 0.5 and norms.max() < _TOO_LARGE
        self.norms = aligned(norms.shape, np.float32)
        self.norms[:] = np.minimum(norms, _TOO_LARGE) * (1 - self.margin)
        self.margins = 2 * self.margin * norms[: len(points)]

    def arrange(self, queries: np.ndarray) -> np.ndarray:
        return np.arange(len(queries), dtype=np.int32)

    def batch(self, k: int) -> int:
        return 48 * int(np.clip(2**22 // self.panels.size, 2, 16))

    def search(self, queries: np.ndarray, k: int, room: int) -> Neighbourhoods:
        count = len(queries)
        groups, norms = in_float32(
            queries, self.arrange(queries), self.centre, -2 * self.scale, REGISTER_ROWS
        )
        margins = 2 * self.margin * norms / 4 + _UNDERFLOW
        bounds, limits, found = open_lists(len(norms), k, room)
        left_out = ~(norms < _TOO_LARGE) | (not self.usable)
        left_out[count:] = True
        bounds[left_out], found.stops[left_out] = np.nan, CROWDED
        bounds = bounds.astype(np.float32)
        _sift(self.panels, self.norms, self.margins, groups, margins, k, bounds, limits, *found)
        _confirm(self.points, self.order, self.margins, queries, margins, k, *found)
        return found._replace(starts=found.starts[:count], stops=found.stops[:count])
