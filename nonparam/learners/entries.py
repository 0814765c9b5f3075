"""The training rows as a vote or a mean reads them: merged by site, class and fold.

Merging makes copies cost nothing. A query may leave out its own row or, given folds, its own fold.
"""

from collections.abc import Callable

import numpy as np

from nonparam.learners.neighbour_lists import ENOUGH, Neighbours, Reach
from nonparam.search.compiled import inlined
from nonparam.search.row_sums import sum_of_others
from nonparam.search.sites import totals_by_code

_NONE = np.empty(0, np.intp)
_SURELY_ENOUGH = (1 + ENOUGH) / 2  # a walker adds in another order, and must reach k as well


@inlined
def read_list(
    firsts: np.ndarray, weights: np.ndarray, folds: np.ndarray, own: int, rest: float, k: float,
    distances: np.ndarray, sites: np.ndarray, met: np.ndarray, found: np.ndarray,
) -> bool:  # fmt: skip
    """Write out the entries of one list that count for its query. False if they weigh less than k.

    `found` gets the entries, and `met` their distances (ending in infinity) and weights. The
    query's own row is in the entry `own` (or -1), beside other rows that weigh `rest`. No branch
    here depends on what is left out, which makes the walk that follows predictable.
    """
    own_fold, one = folds[own] if len(folds) else 0, np.uintp(1)
    count, taken, last = np.uintp(0), 0.0, 0.0
    for i in range(len(sites)):
        if taken * _SURELY_ENOUGH >= k and distances[i] != last:
            break
        site, last = np.uintp(sites[i]), distances[i]
        entry, end = (firsts[site], firsts[site + one]) if len(firsts) else (site, site + one)
        while entry < end:
            weight = rest if np.intp(entry) == own else weights[entry]
            if len(folds):
                weight = weights[entry] * (folds[entry] != own_fold)
            met[0, count], met[1, count], found[count] = last, weight, entry
            count, taken = count + np.uintp(weight > 0), taken + weight
            entry += one
    met[0, count] = np.inf
    return taken * _SURELY_ENOUGH >= k


class Entries:
    """A site's entries are `firsts[site]:firsts[site + 1]`. `of_row` has each row's entry."""

    def __init__(
        self, neighbours: Neighbours, weights: np.ndarray | None,
        labels: np.ndarray | None = None, folds: np.ndarray | None = None,
    ) -> None:  # fmt: skip
        self.neighbours, self.row_weights = neighbours, weights
        n_sites, keys, kinds = len(neighbours.sites), neighbours.of_row, 1
        self._merged = n_sites < neighbours.sites.n_rows
        for codes in (labels, folds):
            if self._merged and codes is not None:
                count = int(codes.max()) + 1
                keys, kinds = keys * count + codes, kinds * count
        self._most_at_a_site = kinds
        if kinds == 1:
            self.of_row, self.firsts, self._size = keys, np.empty(0, np.uint32), n_sites
        else:
            found, self.of_row = np.unique(keys, return_inverse=True)
            self._size = len(found)
            self.firsts = np.searchsorted(found, np.arange(n_sites + 1) * kinds).astype(np.uint32)
        self.weights = self.totals(weights)
        # The k that reaches the nearest rows and no others, however light they are.
        self.nearest_k = np.array([1.0 if weights is None else min(1.0, weights.min())])
        self.folds = self.shared(_NONE if folds is None else folds)
        seen = 1.0 if folds is None else 1 - np.bincount(folds).max() / len(folds)
        self.reach = Reach(weights, neighbours.share * seen)

    def totals(self, values: np.ndarray | None) -> np.ndarray:
        """The sum of the rows' values (or ones) in each entry, added in order of size."""
        if values is None:
            return np.bincount(self.of_row, minlength=self._size).astype(np.float64)
        return totals_by_code(self.of_row, values, self._size)

    def rest(self, values: np.ndarray | None, own: np.ndarray | None, count: int) -> np.ndarray:
        """For each of `count` queries, the values (or ones) of its `own` row's copies, summed."""
        if own is None or not self._merged or len(self.folds):
            return np.zeros(count)
        if values is None:
            return self.weights[self.of_row[own]] - 1
        near = np.flatnonzero(np.isin(self.of_row, self.of_row[own], kind="table"))
        return sum_of_others(self.of_row[near], values[near])[np.searchsorted(near, own)]

    def shared(self, codes: np.ndarray) -> np.ndarray:
        """For each entry, the code that its rows share."""
        result = np.zeros(self._size if len(codes) else 0, np.uint32)
        result[self.of_row[: len(codes)]] = codes
        return result

    def walk(
        self, walker: Callable[..., None], queries: np.ndarray, ks: np.ndarray,
        own: np.ndarray | None, ordered: bool = True,
    ) -> None:  # fmt: skip
        """As `Neighbours.walk`. The walker first gets what `read_list` needs."""
        own_entries = np.full(len(queries), -1) if own is None else self.of_row[own]
        rests, size = self.rest(self.row_weights, own, len(queries)), len(self.weights)

        def walk_batch(*batch: np.ndarray) -> None:
            starts, stops = batch[-4:-2]
            room = 1 + min(size, int((stops - starts).max(initial=0)) * self._most_at_a_site)
            scratch = np.empty((2, room)), np.empty(room, np.uint32)
            walker(self.firsts, self.weights, self.folds, own_entries, rests, *scratch, *batch)

        sites, extra = None if own is None else self.neighbours.of_row[own], int(own is not None)
        self.neighbours.walk(walk_batch, queries, ks, self.reach, extra, sites, ordered)
