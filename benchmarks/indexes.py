"""How near `index=auto` comes to the better exact index."""

from functools import partial

import numpy as np

import nonparam as npm
from benchmarks import tables
from benchmarks.timing import best_time

SIZES = [(5_000, 1_000, 5), (50_000, 5_000, 10), (300_000, 1_000, 30)]  # rows, queries, k
FEATURES = [2, 6, 8, 10, 14, 20, 30, 100]


def choices():
    for shape in ("normal", "clusters", "3-D sheet", "skewed"):
        for n, queries, k in SIZES:
            row = {"shape": shape, "rows": f"{n:,}", "k": k}
            for d in FEATURES:
                X, Q = np.split(tables.shaped(shape, n + queries, d), [n])
                auto, *others = (
                    best_time(partial(npm.nearest, X, Q, k, index=index), 0.25, 15, least=2)[0]
                    for index in ("auto", "brute", "kdtree")
                )
                row[f"d={d}"] = auto / min(others)
            yield row
