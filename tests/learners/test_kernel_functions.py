"""Kernels given as functions of the distance: against the named ones, and closed forms."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from shapes import table

import nonparam as npm
from nonparam.search.kernels import axis_deviation, draw_radii, log_volume, roughness_and_variance

# None has unit volume, nor the value 1 at its centre.
TWINS = {
    "gaussian": lambda u: 7 * np.exp(-(u**2) / 2),
    "box": lambda u: u < 1,
    "epanechnikov": lambda u: np.maximum(1 - u**2, 0) / 50,
    "triangular": lambda u: np.where(u < 1, 3 - 3 * u, 0),
}
twins = pytest.mark.parametrize("name", TWINS)


def cauchy(u):
    return 1 / (1 + u**2)


@twins
@pytest.mark.parametrize("d", [1, 3])
def test_a_function_answers_as_the_named_kernel_of_its_shape(name, d):
    X, y, responses, queries, _ = table("rounded", 200, d)
    queries, weights = queries[7:], np.random.default_rng(0).uniform(0.2, 3, 200)
    values, own = np.array([0.77, 1.93]), np.arange(20)
    for learner, target in [
        (npm.KernelDensity, None),
        (npm.KernelSmoother, responses),
        (npm.RunningLine, responses),
        (npm.ParzenClassifier, y),
    ]:
        results, proba = [], learner is npm.ParzenClassifier
        for kernel in (name, TWINS[name]):
            model = learner(1.0, kernel).fit(X, target, sample_weight=weights)
            swept = (model.sweep_proba if proba else model.sweep)(queries, values)
            results.append(np.hstack([swept[0], model._sweep_all(X[own], values, own, proba)[0]]))
        assert_allclose(*results, rtol=1e-7, atol=1e-8)
    adaptive = [npm.AdaptiveKernelDensity(9, kernel) for kernel in (name, TWINS[name])]
    assert_allclose(*(model.fit(X).score_samples(queries) for model in adaptive), atol=1e-8)


@twins
def test_a_function_has_the_integrals_of_the_named_kernel(name):
    for d in (1, 2, 7, 100):
        assert log_volume(TWINS[name], d) == pytest.approx(log_volume(name, d), abs=1e-9)
    assert_allclose(roughness_and_variance(TWINS[name]), roughness_and_variance(name), rtol=1e-9)
    for d in (1, 3):
        models = [npm.KernelDensity(1.0, kernel) for kernel in (name, TWINS[name])]
        X = table("normal", 50, d).X
        assert_allclose(*(model.fit(X).squared_integral([0.3, 2]) for model in models), rtol=2e-3)


def test_a_heavy_tailed_kernel_is_normalised():
    x = np.array([[0], [0.4], [-30], [1e6]])
    model = npm.KernelDensity(2.0, cauchy).fit([[0]])
    assert_allclose(model.score_samples(x), stats.cauchy(0, 2).logpdf(x[:, 0]), atol=1e-9)
    square = npm.KernelDensity(2.0, cauchy).fit([[0], [30]]).squared_integral()
    assert square[0] == pytest.approx(stats.cauchy(0, 4).pdf([0, 30]).mean(), rel=1e-3)
    assert roughness_and_variance(cauchy) == pytest.approx((1 / (2 * math.pi), math.inf))


def test_a_kernel_may_have_steps_a_hole_and_any_width():
    def rings(u):
        return ((u > 0.3) & (u < 700)) + 5.0 * ((u > 10) & (u < 33))

    assert math.exp(log_volume(rings, 1)) == pytest.approx(2 * (699.7 + 5 * 23) / 6, rel=1e-8)


def test_radii_are_drawn_from_the_kernel():
    random = np.random.default_rng(0)
    for kernel, d, law in [("gaussian", 4, stats.chi(4)), (cauchy, 1, stats.halfcauchy())]:
        assert stats.kstest(draw_radii(kernel, d, 20_000, random), law.cdf).pvalue > 0.01


def test_a_function_that_has_changed_is_measured_again():
    radius = 1

    def box(u):
        return u < radius

    before = log_volume(box, 1)
    radius = 3
    assert log_volume(box, 1) - before == pytest.approx(math.log(3))


@pytest.mark.parametrize(
    "kernel", [cauchy, lambda u: np.maximum(1 - (u / 40) ** 3, 0) ** 3], ids=["cauchy", "wide"]
)
@pytest.mark.parametrize("d", [1, 2])
def test_auto_finds_a_good_h_for_a_function(kernel, d):
    X, _, responses, _, _ = table("normal", 400, d)
    errors = [
        np.mean((model.fit(X[:200], responses[:200]).predict(X[200:]) - responses[200:]) ** 2)
        for model in (npm.KernelSmoother(kernel=kernel), npm.KernelSmoother())
    ]
    assert errors[0] < 1.25 * errors[1]


def test_an_empty_window_is_answered_by_the_nearest_row():
    model = npm.KernelSmoother(0.5, TWINS["box"]).fit([[0], [1]], [10, 20])
    answers, n_empty = model.sweep([[0.1], [5]])
    assert_array_equal([*answers[0], *n_empty], [10, 20, 1])


@pytest.mark.parametrize(
    ("kernel", "words"),
    [
        (lambda u: 1 - u**2, "at least 0"),
        (lambda u: 1 / u, "gives inf at distance 0"),
        (lambda u: np.sin(u) ** 2 / u**2, "gives nan at distance 0"),
        (lambda u: max(1 - u, 0), "array of distances"),
        (lambda u: 1.0, "array of distances"),
        (lambda u: 0 * u, "0 at every distance"),
        (cauchy, "no finite volume on 2 features"),
    ],
)
def test_a_function_that_is_no_kernel_is_refused_with_the_cause(kernel, words):
    with pytest.raises(ValueError, match=words):
        npm.KernelDensity(1.0, kernel).fit(table("normal").X)


@pytest.mark.parametrize("kind", [npm.KernelDensity, npm.KernelSmoother, npm.ParzenClassifier])
@pytest.mark.parametrize("d", [1, 2])
def test_on_many_rows_auto_converts_a_gaussians_bandwidth(kind, d):
    random, pairs = np.random.default_rng(0), []
    X = random.normal(size=(1_500, d))
    y = np.sin(2 * X.sum(axis=1)) + random.normal(0, 0.4, len(X))
    y = y > 0 if kind is npm.ParzenClassifier else y

    def narrow_gaussian(u):
        pairs.append(u.size)
        return np.exp(-((3 * u) ** 2) / 2)

    assert_allclose(kind(kernel=narrow_gaussian).fit(X, y).h_, 3 * kind().fit(X, y).h_, rtol=1e-3)
    assert sum(pairs) < len(X) ** 2


@pytest.mark.parametrize("d", [1, 2, 7])
def test_a_kernels_deviation_along_an_axis(d):
    assert_allclose(axis_deviation(lambda u: u < 2, d), 2 / math.sqrt(d + 2))
    assert_allclose(axis_deviation(TWINS["epanechnikov"], d), 1 / math.sqrt(d + 4))
    assert axis_deviation(cauchy, d) == math.inf
