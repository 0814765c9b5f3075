"""`index=auto`: forecast the cost of the kd-tree and of the scan, and take the lower.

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
_PER_NUMBER = {"coarse sieve": 0.0055, "fine sieve": 0.011, "scan": 0.042}
_SURELY_PRUNES = 4  # features


def _steps(tree: KDTree, queries: np.ndarray, k: int) -> float:
    k = min(k, len(tree.order))
    found = Neighbourhoods.empty(len(queries), len(queries) * (8 * k + 2048))
    return tree.fill(queries, k, found) / len(queries)


def tree_is_faster(
    points: np.ndarray, metric: int, queries: np.ndarray, count: int, k: int,
    tree: Callable[[], KDTree], built: bool,
) -> bool:  # fmt: skip
    """For `count` queries like these. `tree()` builds the real tree, or returns it."""
    n, d = points.shape
    per_number = _PER_NUMBER[scans(metric, d)[0]] * (1 if AVX512 else 1.5)
    scan = n * (5 + 2 * d) + count * (n * d * per_number + 500 * k**0.7 * min(1, n / 2000) ** 0.5)
    build = 0 if built else _PYTHON + n * (25 + 3.5 * d)
    if d <= _SURELY_PRUNES and metric != HAMMING:
        return n < 10_000 or build < scan
    if build + 4 * _PYTHON > scan / 1.3:  # even a tree that answered for free would gain little
        return False
    step = (10 + 1.2 * d) * (2.2 if points.nbytes > 2**24 else 1)  # out of the cache

    def searching(steps: float) -> float:
        return count * (steps * step + 100 * k**0.7)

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
