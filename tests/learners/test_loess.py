"""Loess against R's values and against its definition."""

import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose
from shapes import table
from sklearn.preprocessing import PolynomialFeatures

from nonparam import Loess
from nonparam.learners import loess


@pytest.mark.parametrize(
    ("degree", "robust", "expected"),
    [
        (1, False, [5.3134, 12.6386, 7.5245]),
        (1, True, [4.9239, 9.2284, 7.2534]),
        (2, False, [5.3010, 15.9497, 6.9677]),
        (2, True, [5.2604, 9.9995, 7.9463]),
    ],
)
def test_the_values_of_r(degree, robust, expected):
    y = [2.1, 3.9, 6.2, 7.8, 9.1, 25, 10.4, 10.1, 9.2, 7.7, 6.1, 3.8]
    model = Loess(9, degree, robust).fit(np.arange(1, 13)[:, None], y)
    assert_allclose(model.predict([[2.5], [6], [10]]), expected, atol=5e-5)


def by_definition(X, y, queries, k, degree, robust):
    def at(query, trust):
        d = naive.distances(X, query)
        root = np.sqrt(trust * np.maximum(1 - (d / np.sort(d)[k - 1]) ** 3, 0) ** 3)
        terms = PolynomialFeatures(degree).fit_transform(X - query)
        return np.linalg.lstsq(terms * root[:, None], y * root)[0][0]

    trust = np.ones(len(X))
    for _ in range(3 * robust):
        misses = np.abs(y - [at(row, trust) for row in X])
        trust = np.maximum(1 - (misses / (6 * np.median(misses))) ** 2, 0) ** 2
    return [at(query, trust) for query in queries]


@pytest.mark.parametrize(("shape", "d"), [("normal", 1), ("rounded", 1), ("normal", 3)])
@pytest.mark.parametrize("degree", [1, 2])
@pytest.mark.parametrize("robust", [False, True])
def test_it_follows_its_definition(shape, d, degree, robust):
    X, _, y, queries, _ = table(shape, 90, d)
    expected = by_definition(X, y, queries[7:], 50, degree, robust)
    model = Loess(20, degree, robust).fit(X, y)
    assert_allclose(model.sweep(queries[7:], [20, 50]).answers[1], expected, atol=1e-8)


def test_too_few_neighbours_lower_the_degree():
    X = np.arange(6.0)[:, None]
    answers = Loess(4).fit(X, X[:, 0] ** 2).sweep([[2.2]], [1, 2, 3, 4]).answers
    assert_allclose(answers[:, 0], [4, 4, 5, 2.2**2])


def test_a_yes_no_feature_and_a_constant_one_do_no_harm():
    x, flag = np.linspace(0, 3, 40), np.arange(40) % 2
    X, y = np.column_stack([x, flag, np.full(40, 7)]), x**2 + 3 * flag
    assert_allclose(Loess(35).fit(X, y).predict(X), y, atol=1e-8)


def test_the_robust_form_recovers_an_exact_line():
    x = np.arange(30.0)
    y = np.where(x == 15, 500, 2 * x)
    assert_allclose(Loess(9, 1, True).fit(x[:, None], y).predict(x[:, None]), 2 * x, atol=1e-8)


def test_robust_auto_follows_a_curve_through_wild_responses():
    random, x = np.random.default_rng(0), np.linspace(0, 12, 300)[:, None]
    truth = np.sin(x[:, 0])
    y = truth + random.normal(0, 0.1, 300) + 30 * (random.random(300) < 0.05)
    robust, plain = (np.abs(Loess(robust=r).fit(x, y).predict(x) - truth) for r in (True, False))
    assert robust.max() < 0.15 < 1 < plain.mean()


def test_it_does_not_run_wild_far_from_the_rows():
    X, _, y, *_ = table("normal", 200, 1)
    assert np.abs(Loess(20).fit(X, y).predict([[8], [50], [1e6]])).max() < 3


def test_robust_auto_weighs_the_rows_once_however_many_groups_are_left_out(monkeypatch):
    X, _, responses, *_ = table("normal", 200, 1)
    groups, refits, bisquare = np.arange(200) // 4, [], loess._bisquare
    expected = Loess(robust=True).fit(X, responses, groups=groups).predict(X)
    monkeypatch.setattr(loess, "_bisquare", lambda *a: refits.append(1) or bisquare(*a))
    wild = responses + 500 * (np.arange(200) % 25 == 0)
    found = Loess(robust=True).fit(X, wild, groups=groups).predict(X)
    assert np.median(np.abs(found - expected)) < responses.std() / 10
    assert len(refits) == 2 * loess._REFITS  # for choosing k, and for the fit
