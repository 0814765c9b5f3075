"""The first primitive: find each query's neighbours, ties included."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Protocol

import numpy as np

from nonparam.checks import INDEXES, METRICS, InputError, check_choice
from nonparam.search.bitmaps import TILE, bitmaps_of
from nonparam.search.candidates import CROWDED, Neighbourhoods, conclude, order_ties
from nonparam.search.choice import fastest_indexes
from nonparam.search.directions import unit_vectors
from nonparam.search.distances import COSINE, EUCLIDEAN, HAMMING
from nonparam.search.full_scan import FullScan
from nonparam.search.kdtree import KDTree
from nonparam.search.lsh import HashTables
from nonparam.search.products import COARSE, FINE
from nonparam.search.scan import Scan
from nonparam.search.sieve import Sieve, scans
from nonparam.search.sites import Sites
from nonparam.threads import even_block, in_blocks

_LIST_PLACES = 2**21  # per thread, in all the lists of a batch
_CALL_IN_QUERIES = 24  # a scan for one query reads all the rows, and costs as much as this many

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
    if index == "lsh" and metric not in ("euclidean", "cosine", "hamming"):
        raise InputError(
            f"index=lsh does not work with metric={metric}. "
            "Use metric=euclidean, cosine or hamming, or index=auto."
        )


class NeighbourSearch:
    """Searches distinct `points`. An index is built when it is first needed, and then kept.

    Points are float64, or under the Hamming metric also bytes. Queries are float64.
    """

    def __init__(
        self, points: np.ndarray, metric: str = "euclidean", index: str = "auto", seed: Any = 0
    ) -> None:
        self.points, self.metric, self.seed = points, METRICS.index(metric), seed
        # One feature has too few buckets to hash into, and a tree is both exact and quicker.
        self.index = "auto" if index == "lsh" and points.shape[1] == 1 else index
        self._indexed = self._embed(points)
        self._indexed_metric = EUCLIDEAN if self.metric == COSINE else self.metric
        self._built: dict[str, Any] = {}
        self._asked = 0
        self._review_at = 0
        self._names = (
            ["kdtree"] if index == "kdtree" else scans(self._indexed_metric, self._indexed.shape[1])
        )

    def visit(self, queries: np.ndarray, k: int, consume: Consumer, ordered: bool = True) -> None:
        """Call `consume(places, neighbourhoods)` for batch after batch, on several threads.

        `places` says which queries a batch holds. Each neighbourhood has the k nearest points (all,
        if there are fewer) and every point that ties with the k-th. Tied points come in order of
        number, unless `ordered` is false.
        """
        if len(queries) == 0:
            return

        def deliver(places: np.ndarray, asked: np.ndarray, found: Neighbourhoods) -> None:
            conclude(self.metric, self._indexed, asked, k, *found)
            if found.stops.min() == CROWDED:
                done = found.stops != CROWDED
                places = places[done]
                found = found._replace(starts=found.starts[done], stops=found.stops[done])
            if ordered:
                order_ties(*found)
            consume(places, found)

        k, queries = min(int(k), len(self.points)), self._embed(queries)
        indexes, room = self._indexes(queries, k), 4 * k + 512
        index = next(indexes)
        crowded = _one_round(index, queries, index.arrange(queries), k, room, deliver)
        while len(crowded):
            index, room = next(indexes, index), 4 * room
            crowded = _one_round(index, queries, crowded, k, room, deliver)

    def closest(self, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """The distances and numbers of the k nearest points, each of shape (queries, k)."""
        k = min(k, len(self.points))
        distances, sites = np.empty((len(queries), k)), np.empty((len(queries), k), np.intp)

        def keep(places: np.ndarray, found: Neighbourhoods) -> None:
            entries = found.starts[:, None] + np.arange(k)
            distances[places], sites[places] = found.distances[entries], found.sites[entries]

        self.visit(queries, k, keep)
        return distances, sites

    def alike(self, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
        """`(firsts, inverse)`: query i is as far from every point as query `firsts[inverse[i]]`.

        Under the Hamming metric, values that no point has are interchangeable. Where most are such,
        all points tie for every query, and answering a few queries for all saves quadratic time.
        None means that there is little to gain.
        """
        few = len(self.points) < TILE or len(queries) < _CALL_IN_QUERIES
        if self.metric != HAMMING or few or self.built("bitmaps"):
            return None
        codes = np.empty(queries.shape)
        for j, column in enumerate(self.built("sorted columns")):
            places = np.searchsorted(column[:-1], queries[:, j])
            codes[:, j] = np.where(column[places] == queries[:, j], places, -1)
        inverse = Sites(codes).of_row
        return np.unique(inverse, return_index=True)[1], inverse

    def built(self, name: str) -> Any:
        """The index of that name."""
        if name not in self._built:
            metric = self._indexed_metric
            points = self._indexed if name == "bitmaps" else np.asarray(self._indexed, np.float64)
            self._built[name] = {
                "bitmaps": lambda: bitmaps_of(points),
                "sorted columns": lambda: np.sort(points.T.copy()),
                "kdtree": lambda: KDTree(points, metric),
                "scan": lambda: Scan(points, metric),
                "full scan": lambda: FullScan(points, metric),
                "coarse sieve": lambda: Sieve(points, COARSE, self._asked),
                "fine sieve": lambda: Sieve(points, FINE, self._asked),
                "lsh": lambda: HashTables(points, metric, self.seed),
            }[name]()
        return self._built[name]

    def _embed(self, rows: np.ndarray) -> np.ndarray:
        """The rows in the space that the indexes search."""
        return unit_vectors(rows) if self.metric == COSINE else rows

    def _indexes(self, queries: np.ndarray, k: int) -> Iterator[Index]:
        """The index for each round. The last one serves all later rounds."""
        if self.index == "lsh":
            exact = NeighbourSearch(self._indexed, METRICS[self._indexed_metric])
            yield self.built("lsh").tuned(k, exact.exactly_closest)
            return
        if self.metric == HAMMING and self.index != "kdtree" and self.built("bitmaps"):
            yield self.built("bitmaps")
            return
        # Calls add up, so that queries that come one at a time earn a tree in the end.
        self._asked += max(len(queries), _CALL_IN_QUERIES)
        if self.index == "auto" and self._asked > self._review_at:
            self._review_at, tree = 4 * self._asked, partial(self.built, "kdtree")
            points, built = np.asarray(self._indexed, np.float64), "kdtree" in self._built
            self._names = fastest_indexes(
                points, self._indexed_metric, queries, self._asked, k, tree, built
            )
        yield from map(self.built, self._names)

    def exactly_closest(self, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """As `closest`, by an exact index that is not kept."""
        return NeighbourSearch(self.points, METRICS[self.metric]).closest(queries, k)


def _one_round(
    index: Index,
    queries: np.ndarray,
    places: np.ndarray,
    k: int,
    room: int,
    deliver: Callable[[np.ndarray, np.ndarray, Neighbourhoods], None],
) -> np.ndarray:
    """Search the queries at `places`, and return those that need more room."""
    crowded = [places[:0]]

    def search(start: int, stop: int) -> None:
        batch = places[start:stop]
        asked = queries.take(batch, axis=0)
        found = index.search(asked, k, room)
        crowded.append(batch[found.stops == CROWDED])
        deliver(batch, asked, found)

    most = min(index.batch(k), 1 + _LIST_PLACES // room)
    in_blocks(search, len(places), even_block(len(places), most))
    return np.concatenate(crowded)
