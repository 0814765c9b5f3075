"""Seeded data for the benchmarks."""

import numpy as np


def clusters(n, d, count=10, spread=3.0, seed=0):
    """Rows from `count` unit Gaussians whose centres have standard deviation `spread`."""
    random = np.random.default_rng(seed)
    labels = random.integers(count, size=n)
    return random.normal(0, spread, (count, d))[labels] + random.normal(size=(n, d)), labels


def rows_and_queries(n, queries, d, **shape):
    X, _ = clusters(n + queries, d, **shape)
    return X[:n], X[n:]


def two_classes(n, d):
    """Classes that overlap, with the same Bayes error (16%) in any dimension."""
    random = np.random.default_rng(0)
    y = random.integers(2, size=n)
    return random.normal(size=(n, d)) + y[:, None] * 2 / d**0.5, y


def curve(n):
    random = np.random.default_rng(0)
    x = random.uniform(0, 8, (n, 1))
    return x, np.sin(x[:, 0]) + random.normal(0, 0.3, n)


def _flat(random, n, d):
    return np.tanh(random.normal(size=(n, 3))) @ np.random.default_rng(1).normal(size=(3, d))


SHAPES = {
    "clusters": lambda random, n, d: clusters(n, d)[0],
    "normal": lambda random, n, d: random.normal(size=(n, d)),
    "uniform": lambda random, n, d: random.random((n, d)),
    "heavy tails": lambda random, n, d: random.standard_t(1.5, (n, d)),
    "skewed": lambda random, n, d: random.lognormal(0, 1.5, (n, d)),
    "rounded": lambda random, n, d: random.normal(size=(n, d)).round(1),
    "few values": lambda random, n, d: random.integers(3, size=(n, d)) * 1.0,
    "3-D sheet": _flat,
}


def shaped(shape, n, d):
    return SHAPES[shape](np.random.default_rng(0), n, d)
