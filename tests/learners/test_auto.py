"""What `auto` follows: a measure, weights, groups and time, each against a plain search."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from shapes import table
from sklearn import metrics
from sklearn.base import clone
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut, TimeSeriesSplit

import nonparam as npm
from nonparam.learners import base

N = 120
X, CLASSES, RESPONSES, *_ = table("normal", N, 2, seed=3)
NOISE = np.random.default_rng(0).normal(size=N)
RARE, WILD = CLASSES == 2, RESPONSES + 9.0 * (np.arange(N) % 40 == 1)


def best_by_refits(learner, y, splits, ks, loss, method="sweep", weights=None):
    """The middle of the best ks, from the pooled answers of one fit for each split."""
    answers, tested = [], []
    for train, test in splits:
        given = None if weights is None else weights[train]
        model = clone(learner).set_params(k=1).fit(X[train], y[train], sample_weight=given)
        answers.append(getattr(model, method)(X[test], list(ks)).answers)
        tested.extend(test)
    losses = np.array([loss(y[tested], each) for each in np.concatenate(answers, axis=1)])
    best = np.flatnonzero(losses <= losses.min() + 1e-12)
    return ks[best[(len(best) - 1) // 2]]


@pytest.mark.parametrize(
    ("measure", "y", "method", "loss"),
    [
        ("balanced_error", RARE, "sweep", lambda y, p: -metrics.balanced_accuracy_score(y, p)),
        ("f1", RARE, "sweep", lambda y, p: -metrics.f1_score(y, p)),
        ("brier", RARE, "sweep_proba", lambda y, p: metrics.brier_score_loss(y, p[:, 1])),
        ("auc", RARE, "sweep_proba", lambda y, p: -metrics.roc_auc_score(y, p[:, 1])),
        ("mae", WILD, "sweep", metrics.mean_absolute_error),
        ("r2", WILD, "sweep", metrics.mean_squared_error),
    ],
)
def test_auto_optimises_the_measure(measure, y, method, loss, monkeypatch):
    monkeypatch.setattr(base, "_TUNING_CELLS", 4_000)  # so that the values come in several parts
    learner = npm.KNNClassifier("auto") if y is RARE else npm.KNNRegressor("auto")
    expected = best_by_refits(learner, y, LeaveOneOut().split(X), range(1, 45), loss, method)
    assert learner.fit(X, y, measure=measure).k_ == expected


def test_many_classes_are_tuned_by_their_probabilities_too():
    y, sure = RESPONSES.argsort().argsort() // 12, np.eye(10)
    expected = best_by_refits(
        npm.KNNClassifier(), y, LeaveOneOut().split(X), range(1, 45),
        lambda y, shares: np.square(shares - sure[y]).sum(), "sweep_proba",
    )  # fmt: skip
    assert npm.KNNClassifier("auto").fit(X, y, measure="brier").k_ == expected


def test_the_measure_changes_the_choice():
    assert len({npm.KNNRegressor("auto").fit(X, WILD, measure=m).k_ for m in ("mse", "mae")}) == 2
    chosen = {npm.KNNClassifier("auto").fit(X, RARE, measure=m).k_ for m in (None, "f1", "brier")}
    assert len(chosen) > 1


@pytest.mark.parametrize(
    "learner", [npm.KNNRegressor("auto"), npm.KNNRegressor("auto", index="lsh")]
)
def test_auto_leaves_groups_out(learner):
    groups = np.argsort(np.argsort(X[:, 1])) // 10
    splits = LeaveOneGroupOut().split(X, groups=groups)
    expected = best_by_refits(learner, RESPONSES, splits, range(1, 43), metrics.mean_squared_error)
    assert learner.fit(X, RESPONSES, groups=groups).k_ == expected


def test_groups_that_lie_apart_are_refitted_with_the_same_result():
    rows, _, responses, *_ = table("normal", 3_000)
    groups = np.arange(3_000) % 2
    rows = rows + [0, 20] * groups[:, None]
    halves = [npm.KNNRegressor().fit(rows[groups != g], responses[groups != g]) for g in (0, 1)]
    errors = sum(
        np.square(half.sweep(rows[groups == g], range(1, 156)).answers - responses[groups == g])
        for g, half in enumerate(halves)
    )
    chosen = npm.KNNRegressor("auto").fit(rows, responses, groups=groups).k_
    assert chosen == errors.sum(axis=1).argmin() + 1


@pytest.mark.parametrize(("size", "folds"), [(1, 1), (4, 4), (400, 20)])
def test_on_large_data_only_the_scored_rows_groups_are_left_out(size, folds):
    rows, _, responses, *_ = table("normal", 12_000, 1)
    groups = np.random.default_rng(0).permutation(len(rows)) // size
    learner = npm.KernelSmoother(0.1).fit(rows, responses, groups=groups)
    scored = learner._data.scored(600)
    codes = learner._data.folds_for(scored).codes
    assert set(codes[scored]) == set(range(folds))
    assert pd.Series(codes).groupby(groups).nunique().max() == 1
    assert np.bincount(codes[codes >= 0]).max() < len(rows) / 14
    answers = learner._left_out(learner._data, scored)(np.array([0.1]))[0]
    for row, answer in zip(scored[::50], answers[::50], strict=True):
        weights = np.exp(-50 * (rows[:, 0] - rows[row, 0]) ** 2) * (codes != codes[row])
        assert_allclose(answer, np.average(responses, weights=weights), atol=1e-9)


def test_copies_lead_auto_to_one_neighbour_unless_they_are_a_group():
    rows, noise, copies = X.repeat(3, axis=0), NOISE.repeat(3), np.arange(3 * N) // 3
    assert npm.KNNRegressor("auto").fit(rows, noise).k_ <= 2
    assert npm.KNNRegressor("auto").fit(rows, noise, groups=copies).k_ > 15


def test_auto_goes_forward_in_time_whatever_the_order_of_the_rows():
    learner, order = npm.KNNRegressor("auto"), np.random.default_rng(0).permutation(N)
    splits = TimeSeriesSplit(5).split(X)
    expected = best_by_refits(learner, RESPONSES, splits, range(1, 21), metrics.mean_squared_error)
    dates = pd.Series(pd.date_range("2020-01-01", periods=N))
    assert learner.fit(X[order], RESPONSES[order], time=dates[order]).k_ == expected


def test_rows_of_one_time_are_left_out_together():
    rows, noise, days = X.repeat(3, axis=0), NOISE.repeat(3), np.arange(3 * N) // 3
    assert npm.KNNRegressor("auto").fit(rows, noise, time=days).k_ > 15
    assert npm.KNNRegressor("auto").fit(rows, noise, time=0 * days).k_ <= 2


def test_auto_weighs_the_losses_and_counts_k_in_weight():
    weights = np.where(X[:, 1] > 0.8, 900, 100)
    ks = (np.arange(1, 45) * weights.mean()).round().astype(int)
    expected = best_by_refits(
        npm.KNNRegressor(),
        RESPONSES,
        LeaveOneOut().split(X),
        ks,
        lambda y, answers: metrics.mean_squared_error(y, answers, sample_weight=weights),
        weights=weights,
    )
    assert npm.KNNRegressor("auto").fit(X, RESPONSES, sample_weight=weights).k_ == expected


@pytest.mark.parametrize("kind", [npm.KNNDensity, npm.AdaptiveKernelDensity])
def test_a_densitys_default_k_follows_the_number_of_rows(kind):
    assert kind().fit(table("normal", 100, 5).X).k_ == 10
    density, grid = kind().fit(table("normal", 2_500, 1).X), np.linspace(-1, 1, 500)[:, None]
    assert density.k_ == 50
    assert_allclose(density.score_samples(grid), -(grid[:, 0] ** 2) / 2 - 0.919, atol=0.5)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"sample_weight": np.ones(3)}, "Give one per row"),
        ({"sample_weight": np.r_[1, -2, np.ones(N - 2)]}, "-2 in row 1"),
        ({"sample_weight": np.r_[np.nan, np.ones(N - 1)]}, "nan in row 0"),
        ({"sample_weight": np.zeros(N)}, "is zero"),
        ({"sample_weight": ["heavy"] * N}, "must hold numbers"),
        ({"time": np.r_[np.arange(N - 1), np.nan]}, f"gap in row {N - 1}"),
        ({"time": np.arange(N), "groups": np.arange(N)}, "both groups and time"),
        ({"measure": "mse"}, "measure=mse cannot score knn"),
        ({"measure": "acu"}, "Did you mean auc"),
    ],
)
def test_what_comes_with_the_rows_is_checked(given, message):
    with pytest.raises(npm.InputError, match=message):
        npm.KNNClassifier("auto").fit(X, CLASSES, **given)
