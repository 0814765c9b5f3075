"""The first primitive: find each query's neighbours, ties included."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from nonparam.checks import INDEXES, METRICS, InputError, check_choice
from nonparam.search.candidates import CROWDED, Neighbourhoods
from nonparam.search.choice import tree_is_faster
from nonparam.search.distances import EUCLIDEAN
from nonparam.search.kdtree import KDTree
from nonparam.search.lsh import HashTables
from nonparam.search.scan import Scan
from nonparam.search.sieve import Sieve
from nonparam.threads import in_blocks

_LIST_PLACES = 2**21  # per thread, in all the lists of a batch

Consumer = Callable[[np.ndarray, Neighbourhoods], object]


class Index(Protocol):
    def arrange(self, queries: np.ndarray) -> np.ndarray:
        """The best order in which to search the queries."""

    def batch(self, k: int) -> int:
        """How many queries to search at a time."""

    def search(self, queries: np.ndarray, k: int, room: int) -> Neighbourhoods:
        """Search with lists of about `room` places, marking queries that need more as CROWDED."""


def check_search(metric: object, index: object, owner: str = "") -> None:
    check_choice("metric", metric, METRICS, owner)
    check_choice("index", index, INDEXES, owner)
    if index == "lsh" and metric not in ("euclidean", "hamming"):
        raise InputError(
            f"index=lsh does not work with metric={metric}. "
            "Use metric=euclidean or hamming, or index=auto."
        )


class NeighbourSearch:
    """Searches distinct `points`. An index is built when it is first needed, and then kept."""

    def __init__(
        self, points: np.ndarray, metric: str = "euclidean", index: str = "auto", seed: Any = 0
    ) -> None:
        self.points, self.metric, self.index, self.seed = points, METRICS.index(metric), index, seed
        self._built: dict[str, Any] = {}
        self._asked = 0
        self._review_at = 0
        self._use_tree = index == "kdtree"

    def visit(self, queries: np.ndarray, k: int, consume: Consumer) -> None:
        """Call `consume(places, neighbourhoods)` for batch after batch, on several threads.

        `places` says which queries a batch holds. Each neighbourhood has the k nearest points (all,
        if there are fewer) and every point that ties with the k-th.
        """
        if len(queries):
            k = min(int(k), len(self.points))
            self._visit(self._index_for(queries, k), queries, k, consume)

    def closest(self, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """The distances and numbers of the k nearest points, each of shape (queries, k)."""
        k = min(k, len(self.points))
        distances, sites = np.empty((len(queries), k)), np.empty((len(queries), k), np.intp)

        def keep(places: np.ndarray, found: Neighbourhoods) -> None:
            entries = found.starts[:, None] + np.arange(k)
            distances[places], sites[places] = found.distances[entries], found.sites[entries]

        self.visit(queries, k, keep)
        return distances, sites

    def built(self, name: str) -> Any:
        """The index of that name."""
        if name not in self._built:
            self._built[name] = {
                "kdtree": lambda: KDTree(self.points, self.metric),
                "scan": lambda: Scan(self.points, self.metric),
                "sieve": lambda: Sieve(self.points),
                "lsh": lambda: HashTables(self.points, self.metric, self.seed),
            }[name]()
        return self._built[name]

    def _index_for(self, queries: np.ndarray, k: int) -> Index:
        if self.index == "lsh":
            return self.built("lsh").tuned(k, self._exact_distances)
        return self._exact_index(queries, k)

    def _exact_index(self, queries: np.ndarray, k: int) -> Index:
        # Queries add up: those that come one at a time earn a tree in the end.
        self._asked += len(queries)
        if self.index in ("auto", "lsh") and self._asked > self._review_at:
            self._review_at = 4 * self._asked
            self._use_tree = tree_is_faster(
                self.points, self.metric, queries, self._asked, k, "kdtree" in self._built
            )
        if self._use_tree:
            return self.built("kdtree")
        return self.built("sieve" if self.metric == EUCLIDEAN else "scan")

    def _exact_distances(self, queries: np.ndarray, k: int) -> np.ndarray:
        return NeighbourSearch(self.points, METRICS[self.metric]).closest(queries, k)[0]

    def _visit(self, index: Index, queries: np.ndarray, k: int, consume: Consumer) -> None:
        places, room = index.arrange(queries), 4 * k + (64 if isinstance(index, KDTree) else 512)
        while len(places):
            places = _one_round(index, queries, places, k, room, consume)
            room *= 8
            if isinstance(index, Sieve) and len(places):
                index = self.built("scan")


def _one_round(
    index: Index, queries: np.ndarray, places: np.ndarray, k: int, room: int, consume: Consumer
) -> np.ndarray:
    """Search the queries at `places`, and return the places of those that need more room."""
    crowded = [places[:0]]

    def search(start: int, stop: int) -> None:
        batch = places[start:stop]
        found = index.search(queries.take(batch, axis=0), k, room)
        if found.stops.min() == CROWDED:
            done = found.stops != CROWDED
            crowded.append(batch[~done])
            batch = batch[done]
            found = found._replace(starts=found.starts[done], stops=found.stops[done])
        consume(batch, found)

    in_blocks(search, len(places), min(index.batch(k), 1 + _LIST_PLACES // room))
    return np.concatenate(crowded)
