"""What the methods with a k share: the metric, the index, and one search for a whole sweep."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nonparam.learners.base import Learner
from nonparam.search import lsh
from nonparam.search.neighbours import NeighbourSearch, check_search
from nonparam.search.sites import Sites

_RECALL_ROWS = 256


class Neighbours:
    """Training rows as sites, ready to search."""

    def __init__(
        self, rows: np.ndarray, metric: str = "euclidean", index: str = "auto", seed: Any = None,
        ordered: bool = True,
    ) -> None:  # fmt: skip
        self.sites = Sites(rows, ordered or index == "lsh")
        self.search = NeighbourSearch(self.sites.points, metric, index, whole_seed(seed))

    def searches(self, ks: np.ndarray, extra: int) -> Iterator[tuple[np.ndarray, int]]:
        """The places in `ks`, by rising k, that one search serves, and that search's own k.

        One exact search serves all. Hashing looks harder for a larger k, so it takes one per tier.
        """
        order = np.argsort(ks, kind="stable")
        hashed = self.search.index == "lsh"
        tiers = np.array([lsh.tier(k + extra) if hashed else 0 for k in ks[order].tolist()])
        for tier in dict.fromkeys(tiers.tolist()):
            places = order[tiers == tier]
            yield places, int(ks[places[-1]]) + extra

    def table(
        self,
        queries: np.ndarray,
        ks: np.ndarray,
        extra: int,
        dtype: type,
        fill: Callable[..., None],
    ) -> np.ndarray:
        """Shape (ks, queries), from `fill(rising ks, table (queries, ks), places, *found)`."""

        def part(rising: np.ndarray, k: int) -> np.ndarray:
            values: np.ndarray = np.empty((len(queries), len(rising)), dtype)
            # Only sums of real numbers depend on the order of their terms.
            self.search.visit(
                queries, k, lambda at, found: fill(rising, values, at, *found), dtype is np.float64
            )
            return values.T

        result: np.ndarray = np.empty((len(ks), len(queries)), dtype)
        for columns, k in self.searches(ks, extra):
            result[columns] = part(ks[columns], k)
        return result


def whole_seed(random_state: Any) -> int:
    """A seed from whatever scikit-learn accepts as a `random_state`. None means 0, not chance."""
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int(random_state.random() * 2**53)
    return 0 if random_state is None else random_state


class NeighbourLearner(Learner):
    axis = "k"
    k_: int

    def __init__(
        self,
        k: int | str = 5,
        metric: str = "euclidean",
        index: str = "auto",
        random_state: int | None = None,
    ) -> None:
        self.k, self.metric, self.index, self.random_state = k, metric, index, random_state

    def check(self, n_rows: int, n_features: int) -> None:
        super().check(n_rows, n_features)
        check_search(self.metric, self.index, self.name)

    def recall(self, X: ArrayLike | None, values: Sequence[int]) -> np.ndarray:
        """For each k, the share of true neighbours that the index finds for a sample of `X`.

        `X=None` means the training rows, each left out.
        """
        search, own = self._neighbours.search, int(X is None)
        rows = search.points if X is None else self._rows(X)
        sample = np.ascontiguousarray(rows[:: 1 + len(rows) // _RECALL_ROWS])
        ks, shares = np.array(values), np.empty(len(values))
        for places, most in self._neighbours.searches(ks, own):
            found, true = search.closest(sample, most)[0], search.exactly_closest(sample, most)[0]
            first = min(own, found.shape[1] - 1)
            for place in places:
                wanted = slice(first, ks[place] + own)
                shares[place] = lsh.recall(found[:, wanted], true[:, wanted])
        return shares

    def _index_rows(self, rows: np.ndarray, ordered: bool = True) -> Neighbours:
        self._neighbours = Neighbours(rows, self.metric, self.index, self.random_state, ordered)
        return self._neighbours
