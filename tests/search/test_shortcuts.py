"""The quick paths for particular data give what the definition gives."""

import naive
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from shapes import SHAPES, table

from nonparam import nearest, use_threads
from nonparam.search import cells, neighbours, sieve
from nonparam.search.bitmaps import bitmaps_of
from nonparam.search.neighbours import NeighbourSearch


@pytest.mark.parametrize("values", [2, 3, 9, 64])
@pytest.mark.parametrize("d", [3, 15, 16, 17, 64, 127, 256, 300])
def test_bitmaps_equal_the_definition(values, d):
    random = np.random.default_rng([values, d])
    codes = (random.random((1_130, d)) ** random.uniform(0.2, 9, d) * values).astype(int)
    X, Q = np.split(codes * random.normal(size=d), [1_100])
    X[:, 1], Q[:3] = 0, X[:3]
    Q[3] = np.where(X[0] == X.max(axis=0), X.min(axis=0), X.max(axis=0))  # far from the first row
    assert bitmaps_of(X)
    unseen = np.where(random.random(Q.shape) < 0.2, 0.5, Q)
    for queries, k, threads in [(Q, 1, 1), (Q, 10, 3), (unseen, 7, 2), (Q[:4], len(X), 1)]:
        with use_threads(threads):
            assert_array_equal(
                nearest(X, queries, k, "hamming"), naive.nearest(X, queries, k, "hamming")
            )


@pytest.mark.parametrize("index", ["auto", "kdtree", "lsh"])
@pytest.mark.parametrize(("dtype", "values"), [(bool, 2), (np.uint8, 3), (np.uint8, 256)])
@pytest.mark.parametrize("shape", [(40, 1), (900, 6), (900, 100)])
def test_bytes_give_what_floats_give(index, dtype, values, shape):
    X = np.random.default_rng(0).integers(values, size=shape).astype(dtype)
    found, expected = (nearest(rows, X[:30], 4, "hamming", index) for rows in (X, X * 1.0))
    assert_array_equal(found, expected)


def test_a_value_first_seen_in_the_last_row_and_thousands_of_ties():
    X = np.eye(3_000, 60)
    X[60:, 40:] = np.random.default_rng(0).integers(2, size=(2_940, 20))
    X[-1, 0] = 7
    Q = np.vstack([X[-1], np.full(60, 5.0), X[0]])
    assert_array_equal(nearest(X, Q, 3, "hamming"), naive.nearest(X, Q, 3, "hamming"))


@pytest.mark.parametrize("d", [1, 3])
def test_queries_that_match_nothing_are_answered_once(d):
    random = np.random.default_rng(d)
    X, Q = np.split(random.normal(size=(1_000, d)), [900])
    Q[:5, 0] = X[:5, 0]
    Q[5] = X.max(axis=0)
    assert len(NeighbourSearch(X, "hamming").alike(Q)[0]) == 7
    assert_array_equal(nearest(X, Q, 4, "hamming"), naive.nearest(X, Q, 4, "hamming"))


def test_copies_that_a_sample_misses_are_found_in_order():
    X = np.random.default_rng(0).normal(size=(3_000, 30))
    X[[2_000, 7]] = X[500]
    assert nearest(X, X[500:501], 3)[1].tolist() == [[7, 500, 2_000]]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("d", "pivots"), [(4, 32), (13, 16), (70, 48)])
def test_cells_lose_no_neighbour_whatever_the_pivots(monkeypatch, shape, d, pivots):
    monkeypatch.setattr(sieve, "choose_pivots", lambda points, _: points[:pivots])
    X, _, _, Q, unit = table(shape, 1_500, d, queries=40)
    centres = np.random.default_rng(d).integers(-2, 3, (7, d)) * 3 * unit
    X, Q = X + centres[np.arange(len(X)) % 7], Q + centres[np.arange(len(Q)) % 7]
    Q[-1] = 1e100
    for k in (1, 9, 400):
        assert_array_equal(nearest(X, Q, k, index="brute"), naive.nearest(X, Q, k))


def test_cells_are_made_for_clusters_and_many_queries_only():
    random = np.random.default_rng(0)
    noise = random.normal(size=(5_000, 60))
    clusters = noise + random.normal(0, 3, (10, 60))[random.integers(10, size=len(noise))]
    assert len(cells.choose_pivots(clusters, 10**4)) == 16
    assert len(cells.choose_pivots(clusters, 10)) == len(cells.choose_pivots(noise, 10**4)) == 0
    found = nearest(clusters, clusters, 5, index="brute")
    assert_array_equal(found, nearest(clusters, clusters, 5, index="kdtree"))


def test_hashing_one_feature_is_exact():
    X, _, _, Q, _ = table("normal", 5_000, 1, queries=200)
    assert_array_equal(nearest(X, Q, 9, index="lsh"), naive.nearest(X, Q, 9))


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "hamming"])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_full_scan_equals_the_definition(monkeypatch, shape, metric):
    monkeypatch.setattr(neighbours, "fastest_indexes", lambda *_: ["full scan"])
    for n, d, ks in [(15, 2, [1, 15]), (65, 9, [1, 16, 64, 65]), (500, 5, [3, 100, 490])]:
        X, _, _, Q, _ = table(shape, n, d)
        for k in ks:
            assert_array_equal(nearest(X, Q, k, metric), naive.nearest(X, Q, k, metric))


def test_the_full_scan_finds_room_for_thousands_of_ties(monkeypatch):
    monkeypatch.setattr(neighbours, "fastest_indexes", lambda *_: ["full scan"])
    X = np.random.default_rng(0).choice([-1.0, 1.0], size=(3_000, 24))
    Q = np.vstack([np.zeros((40, 24)), X[:2]])
    assert_array_equal(nearest(X, Q, 3), naive.nearest(X, Q, 3))


@pytest.mark.parametrize(
    ("n", "d", "k", "expected"),
    [(700, 10, 100, "full scan"), (20_000, 2, 5, "kdtree"), (4_000, 100, 5, "sieve")],
)
def test_auto_takes_the_index_that_is_clearly_fastest(n, d, k, expected):
    X = np.random.default_rng(0).normal(size=(n, d))
    search = NeighbourSearch(X)
    search.closest(X[:700], k)
    assert [expected in name for name in search._built] == [True]
