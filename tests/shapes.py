"""Seeded tables of the kinds that break numerical code."""

from typing import NamedTuple

import numpy as np

SHAPES = {
    "normal": lambda random, size: random.normal(size=size),
    "duplicates": lambda random, size: random.integers(-3, 4, size=size) * 1.0,
    "rounded": lambda random, size: random.normal(size=size).round(1),
    "heavy tails": lambda random, size: random.standard_cauchy(size=size),
    "constant column": lambda random, size: np.where(
        np.arange(size[1]) == 1, 5, random.normal(size=size)
    ),
    "far from the origin": lambda random, size: 1.7e9 + random.normal(size=size),
    "tight clusters": lambda random, size: (
        random.integers(3, size=(size[0], 1)) * 1e5 + random.normal(size=size)
    ),
    "tiny": lambda random, size: 1e-9 * random.normal(size=size),
    "huge": lambda random, size: 1e9 * random.normal(size=size),
}


class Table(NamedTuple):
    X: np.ndarray
    classes: np.ndarray
    responses: np.ndarray
    queries: np.ndarray
    unit: float


def table(shape, n=150, d=2, queries=24, seed=0):
    """The queries include training rows, and points far from all of them."""
    random, unit = np.random.default_rng([seed, n, d]), {"tiny": 1e-9, "huge": 1e9}.get(shape, 1.0)
    X, Q = SHAPES[shape](random, (n, d)), SHAPES[shape](random, (queries, d))
    Q[:3] = X[random.integers(n, size=3)]
    Q[3:7] += unit * np.array([[3], [-6], [40], [1e4]])
    rank = X[:, 0].argsort().argsort() / n
    classes = np.clip(3 * rank + random.normal(0, 0.8, n), 0, 2).astype(int)
    return Table(X, classes, np.sin(6 * rank) + random.normal(0, 0.3, n), Q, unit)
