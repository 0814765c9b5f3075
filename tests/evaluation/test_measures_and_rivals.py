"""Measures, weights and tuning reach every kind of learner, as scikit-learn's own loop shows."""

import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics, neighbors
from sklearn.base import clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import (
    GridSearchCV,
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import nonparam as npm
from nonparam import Evaluator, InputError, KNNClassifier, KNNRegressor, evaluate, rivals
from nonparam.data import from_arrays, make_curve
from nonparam.evaluation import experiment_for, workers
from nonparam.evaluation.adapters import adapt

RANDOM = np.random.default_rng(0)
y = np.where(RANDOM.random(160) < 0.25, "ill", "well")
X = RANDOM.normal(size=(160, 2)) + (y == "ill")[:, None]
CURVE, FOLDS = make_curve(n=90, seed=0), StratifiedKFold(4, shuffle=True, random_state=0)
CLASS_MEASURES = ["error", "balanced_error", "f1", "auc", "log_loss", "brier"]


def by_scikit_learn(estimator):
    labels = cross_val_predict(estimator, X, y, cv=FOLDS)
    ill = cross_val_predict(estimator, X, y, cv=FOLDS, method="predict_proba")[:, 0]
    return {
        "error": 1 - metrics.accuracy_score(y, labels),
        "balanced_error": 1 - metrics.balanced_accuracy_score(y, labels),
        "f1": metrics.f1_score(y, labels, pos_label="ill"),
        "auc": cross_val_score(estimator, X, y, cv=FOLDS, scoring="roc_auc").mean(),
        "log_loss": metrics.log_loss(y == "ill", ill),
        "brier": metrics.brier_score_loss(y == "ill", ill),
    }


@pytest.mark.parametrize("scaler", ["none", "standard"])
@pytest.mark.parametrize("native", [True, False])
def test_a_classifiers_measures_and_the_trivial_ones(native, scaler):
    theirs = neighbors.KNeighborsClassifier(7)
    results = evaluate(
        KNNClassifier(7) if native else theirs,
        X,
        y,
        measure=CLASS_MEASURES,
        cv=FOLDS,
        scaler=scaler,
    )
    peer = make_pipeline(StandardScaler(), theirs) if scaler == "standard" else theirs
    found = results.set_index("measure")
    assert found.estimate.to_dict() == pytest.approx(by_scikit_learn(peer))
    assert found.trivial.to_dict() == pytest.approx(by_scikit_learn(DummyClassifier()))
    assert ((found.ci_low < found.estimate) & (found.estimate < found.ci_high)).all()


def test_each_fold_shows_the_measure_on_its_own_rows():
    folds = experiment_for(KNNClassifier(7), X, y, measure="f1", cv=FOLDS).run().folds
    scorer = metrics.make_scorer(metrics.f1_score, pos_label="ill")
    theirs = cross_val_score(neighbors.KNeighborsClassifier(7), X, y, cv=FOLDS, scoring=scorer)
    assert folds.estimate.tolist() == pytest.approx(theirs)


@pytest.mark.parametrize("weighted", [False, True])
def test_a_regression_is_scored_on_its_own_test_rows(weighted):
    test = np.arange(90) % 3 == 0
    weights = RANDOM.uniform(0.2, 4, 90) if weighted else np.ones(90)
    data = replace(CURVE, is_test=test, weights=weights if weighted else None)
    peers = {
        "mse": metrics.mean_squared_error,
        "rmse": metrics.root_mean_squared_error,
        "mae": metrics.mean_absolute_error,
        "r2": metrics.r2_score,
    }
    results = evaluate(Ridge(), data, measure=list(peers))
    assert set(results.evaluator) == {"holdout"}
    for column, estimator in (("estimate", Ridge()), ("trivial", DummyRegressor())):
        found = estimator.fit(data.X[~test], data.y[~test], weights[~test]).predict(data.X[test])
        expected = [
            peer(data.y[test], found, sample_weight=weights[test]) for peer in peers.values()
        ]
        assert results[column].tolist() == pytest.approx(expected)


def test_a_density_is_scored_on_its_own_test_rows():
    test = np.arange(160) < 50
    row = evaluate(
        npm.KernelDensity(0.5), replace(from_arrays(X), is_test=test), measure="nll"
    ).iloc[0]
    theirs = neighbors.KernelDensity(bandwidth=0.5).fit(X[~test]).score_samples(X[test])
    assert (row.evaluator, row.estimate) == ("holdout", pytest.approx(-theirs.mean()))


def test_decision_values_serve_for_auc_but_not_for_log_loss():
    theirs = cross_val_score(SVC(), X, y, cv=FOLDS, scoring="roc_auc").mean()
    assert evaluate(SVC(), X, y, measure="auc", cv=FOLDS).estimate[0] == pytest.approx(theirs)
    with pytest.raises(InputError, match="needs probabilities, which SVC does not give"):
        evaluate(SVC(), X, y, measure="log_loss")


def test_the_positive_class_is_the_rarer_unless_named():
    labels = cross_val_predict(KNNClassifier(), X, y, cv=FOLDS)
    evaluator = Evaluator("cv", measure="f1", positive="well")
    found = evaluate(KNNClassifier(), X, y, evaluator=evaluator, cv=FOLDS)
    assert found.estimate[0] == pytest.approx(metrics.f1_score(y, labels, pos_label="well"))
    assert "The positive class is well" in found.attrs["notes"][0]


def test_several_measures_cost_one_fit_and_each_equals_its_run_alone(monkeypatch):
    fits, fit = [], LogisticRegression.fit
    monkeypatch.setattr(LogisticRegression, "fit", lambda *a: fits.append(1) or fit(*a))
    with npm.use_threads(1):
        evaluate(LogisticRegression(), X, y, measure=CLASS_MEASURES)
    assert len(fits) == 10
    together = evaluate(KNNClassifier(), X, y, k=[3, "auto"], measure=["auc", "error", "brier"])
    for measure, rows in together.groupby("measure"):
        alone = evaluate(KNNClassifier(), X, y, k=[3, "auto"], measure=measure)
        pd.testing.assert_frame_equal(rows.reset_index(drop=True), alone)


@pytest.mark.parametrize("measure", ["balanced_error", "log_loss"])
def test_auto_tunes_by_the_runs_measure(measure):
    trial = experiment_for(KNNClassifier("auto"), X, y, measure=measure, cv=FOLDS)
    chosen = trial.run().folds.chosen.tolist()
    by_measure, by_error = (
        [
            KNNClassifier("auto").fit(X[train], y[train], measure=m).k_
            for train, _ in FOLDS.split(X, y)
        ]
        for m in (measure, None)
    )
    assert chosen == by_measure != by_error


def search():
    return GridSearchCV(neighbors.KNeighborsClassifier(), {"n_neighbors": [1, 25]}, cv=3)


def test_a_search_tunes_by_the_runs_measure_and_shows_its_choice():
    results = evaluate(search(), X, y, measure=["balanced_error", "auc"], cv=FOLDS)
    assert results.chosen.tolist() == ["n_neighbors=1", "n_neighbors=25"]
    theirs = cross_val_score(
        search().set_params(scoring="roc_auc"), X, y, cv=FOLDS, scoring="roc_auc"
    )
    assert results.estimate[1] == pytest.approx(theirs.mean())
    own = search().set_params(scoring="roc_auc")
    assert evaluate(own, X, y, measure="balanced_error", cv=FOLDS).chosen[0] == "n_neighbors=25"


@pytest.mark.parametrize("role", ["groups", "time"])
def test_a_search_gets_the_runs_groups_and_time_order(role):
    units = RANDOM.permutation(160) // 8
    trial = experiment_for(make_pipeline(StandardScaler(), search()), X, y, **{role: units})
    train = trial.resampling.repeats[0].train(5)
    inner = trial.fit_all(rows=train).last.cv
    assert len(inner) == 3
    for earlier, later in ((units[train][a], units[train][b]) for a, b in inner):
        assert not np.isin(earlier, later).any()
        assert role == "groups" or earlier.max() < later.min()


@pytest.mark.parametrize(
    "rival", [rivals.Linear(), rivals.Forest(trees=10), rivals.SVM(), rivals.Boosting()]
)
def test_a_rival_is_a_classifier_or_a_regressor_as_the_target_demands(rival):
    weights = RANDOM.uniform(0.5, 2, 160)
    settings = {"evaluator": "holdout", "sample_weight": weights}
    numbers = evaluate(rival, X * [1e4, 1], 1e3 * X.sum(axis=1), **settings).iloc[0]
    classes = evaluate(rival, X * [1e4, 1], X.sum(axis=1) > 0, measure="brier", **settings).iloc[0]
    assert (numbers.measure, classes.learner) == ("mse", rival.name)
    assert numbers.estimate < numbers.trivial / 3 and classes.estimate < classes.trivial / 2
    assert ("chosen" in numbers) == (rival.name != "forest")


def test_a_rival_takes_the_task_of_the_other_learner():
    counts = (X[:, 0] > 0).astype(int) + (X[:, 1] > 0)
    settings = {"baseline": rivals.Linear(), "evaluator": "paired_holdout"}
    assert evaluate(KNNRegressor(), X, counts, **settings).measure[0] == "mse"
    assert evaluate(KNNClassifier(), X, counts, **settings).measure[0] == "error"


def test_a_learner_that_cannot_use_weights_is_refused():
    with pytest.raises(InputError, match="KNeighborsClassifier cannot use row weights"):
        evaluate(neighbors.KNeighborsClassifier(), X, y, sample_weight=np.arange(160) + 1)


def test_folds_that_go_to_other_processes_give_the_same_bytes(monkeypatch):
    tree, sent = DecisionTreeClassifier(max_features=1), []
    settings = {"measure": ["error", "auc"], "evaluator": Evaluator("cv", folds=4)}
    with npm.use_threads(1):
        expected = evaluate(clone(tree), X, y, **settings)

    def wait_for_a_worker(queue, index):
        if index == 0:  # so that the worker takes all the other folds
            queue._feed(workers._pool(1))
            sent.extend(queue.results)
        return queue.task_at(index)()

    monkeypatch.setattr(workers._Queue, "watch", lambda *_: None)
    monkeypatch.setattr(workers._Queue, "run_here", wait_for_a_worker)
    pd.testing.assert_frame_equal(evaluate(tree, X, y, **settings), expected, check_exact=True)
    assert sent == [0, 1, 2, 3]


@pytest.mark.parametrize("learner", [KNNClassifier("auto"), npm.ParzenClassifier()], ids=repr)
def test_our_folds_give_the_same_bytes_on_other_threads(monkeypatch, learner):
    settings = {"measure": ["error", "auc"], "scaler": "standard"}
    with npm.use_threads(1):
        expected = evaluate(learner, X, y, **settings)
    run_here, helped, main = workers._Queue.run_here, threading.Event(), threading.current_thread()

    def wait_for_help(queue, index):
        if threading.current_thread() is not main:
            helped.set()
        elif index:  # the pace is known from the second fit on
            assert helped.wait(20)
        return run_here(queue, index)

    monkeypatch.setattr(workers._Queue, "run_here", wait_for_help)
    with npm.use_threads(3):
        found = evaluate(learner, X, y, **settings)
    pd.testing.assert_frame_equal(found, expected, check_exact=True)


def test_only_our_own_code_shares_threads():
    class Own(KNNClassifier):
        pass

    others = [Own(), DecisionTreeClassifier(), npm.ParzenClassifier(kernel=lambda u: u < 1)]
    assert adapt(KNNClassifier()).is_thread_safe
    assert not any(adapt(each).is_thread_safe for each in others)


def test_a_rival_answers_in_labels_even_where_training_lacks_a_class():
    labels = np.where(np.arange(160) < 8, "absent", y)
    model = experiment_for(rivals.Linear(), X, labels).fit_all(rows=np.arange(8, 160))
    theirs = experiment_for(rivals.Linear().build(True), X, labels).fit_all(rows=np.arange(8, 160))
    assert model.answer(X).tolist() == theirs.answer(X).tolist()
    np.testing.assert_array_equal(model.probabilities(X), theirs.probabilities(X))
    assert set(model.answer(X)) == {"ill", "well"} and not model.probabilities(X)[:, 0].any()
