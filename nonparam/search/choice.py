"""`index=auto`: forecast the cost of the kd-tree and of the scans, and take the lowest.

A scan's cost follows from the shape of the data. A tree's depends on their intrinsic dimension, so
it is measured, in steps taken for a few of the queries: first on two small samples, then, if there
is hope, on the tree itself. Costs are nanoseconds on one core, fitted to `python -m benchmarks
indexes`. Only their ratios matter, and a wrong choice costs time but changes no answer.
"""

from collections.abc import Callable

import numpy as np

from nonparam.search.candidates import Neighbourhoods
from nonparam.search.distances import HAMMING
from nonparam.search.kdtree import KDTree
from nonparam.search.lanes import AVX512
from nonparam.search.sieve import scans

_TRIAL_QUERIES = 12
_PYTHON = 60_000  # the fixed cost of building a tree
_PER_NUMBER = {"coarse sieve": 0.0055, "fine sieve": 0.011, "scan": 0.042, "full scan": 0.065}
_MOST_FOR_FULL_SCAN = 2**19  # numbers in the table, which must stay in the cache for every query
_SURELY_PRUNES = 4  # features


def _steps(tree: KDTree, queries: np.ndarray, k: int) -> float:
    k = min(k, len(tree.order))
    found = Neighbourhoods.empty(len(queries), len(queries) * (8 * k + 2048))
    return tree.fill(queries, k, found) / len(queries)


def fastest_indexes(
    points: np.ndarray, metric: int, queries: np.ndarray, count: int, k: int,
    tree: Callable[[], KDTree], built: bool,
) -> list[str]:  # fmt: skip
    """The index for each round of `count` queries like these.

    `tree()` builds the real tree, or returns it if it is `built`.
    """
    n, d = points.shape
    names, pace = scans(metric, d), 1 if AVX512 else 1.5
    scan = n * (5 + 2 * d) + _PYTHON * (1 if names == ["scan"] else 3)
    scan += count * (n * d * _PER_NUMBER[names[0]] * pace + _cuts(k, n))
    if points.size <= _MOST_FOR_FULL_SCAN:
        full = n * (5 + d) + count * (n * (d + 2) * _PER_NUMBER["full scan"] * pace + 12 * k)
        scan, names = min((scan, names), (full, ["full scan"]))
    beats = _tree_beats(scan, points, metric, queries, count, k, tree, built)
    return ["kdtree"] if beats else names


def _cuts(k: int, n: int) -> float:
    """What one query's list costs where its bound starts at infinity and falls as rows are met."""
    return 500 * k**0.7 * min(1, n / 2000) ** 0.5


def _tree_beats(
    scan: float, points: np.ndarray, metric: int, queries: np.ndarray, count: int, k: int,
    tree: Callable[[], KDTree], built: bool,
) -> bool:  # fmt: skip
    n, d = points.shape
    build = 0 if built else _PYTHON / 2 + n * (25 + 3.5 * d)
    if d <= _SURELY_PRUNES and metric != HAMMING:
        return build + count * d * (100 + 10 * k) < scan
    lists = count * min(100 * k**0.7 + 60 * k, _cuts(k, n))
    if build + lists + 4 * _PYTHON > scan / 1.3:  # even a tree that took no step would gain little
        return False
    step = (10 + 1.2 * d) * (2.2 if points.nbytes > 2**24 else 1)  # out of the cache

    def searching(steps: float) -> float:
        return count * steps * step + lists

    trial = np.ascontiguousarray(queries[:: 1 + len(queries) // _TRIAL_QUERIES])
    if not built:
        sample = points.take(np.random.default_rng(0).integers(n, size=n // 8 + 1), axis=0)
        few, more = (
            _steps(KDTree(part, metric), trial, k) for part in (sample[: n // 64 + 1], sample)
        )
        forecast = more * (more / few) ** (0.8 if more < len(sample) / 20 else 1)
        if build + searching(forecast) > 0.9 * scan:
            return False
    return searching(_steps(tree(), trial, k)) < scan
