"""The evaluators against scikit-learn's own fold loop, and the promises about sweeps and leaks."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats as scipy_stats
from sklearn import neighbors
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import nonparam as npm
from nonparam import Evaluator, InputError, KNNClassifier, evaluate, stats
from nonparam.data import make_curve, make_outliers, make_randn2d, make_randv2n
from nonparam.evaluation import Experiment, Result, experiment_for, finish, fold_loop

CLUSTERS, CURVE, LINE = (
    make_randn2d(n=150, seed=0),
    make_curve(n=90, seed=0),
    make_randv2n(n=90, seed=0),
)
X, y = CLUSTERS.X, CLUSTERS.y


def splits_of(trial, side=0):
    folds = trial.samples[side].resampling.repeats[0]
    return [(folds.train(fold), test) for fold, test in enumerate(folds.tests)]


@pytest.mark.parametrize("scaler", ["none", "standard"])
def test_cv_agrees_with_cross_val_score_on_the_same_folds(scaler):
    trial = experiment_for(KNNClassifier(), X * [1, 30], y, k=[1, 7], scaler=scaler)
    results, folds, _ = trial.run()
    for point, k in enumerate([1, 7]):
        steps = [StandardScaler()] * (scaler != "none") + [neighbors.KNeighborsClassifier(k)]
        cv = splits_of(trial)
        errors = 1 - cross_val_score(make_pipeline(*steps), X * [1, 30], y, cv=cv)
        assert folds.estimate[folds.point == point].tolist() == pytest.approx(errors)
        found = results.loc[point, ["estimate", "ci_low", "ci_high"]].tolist()
        assert found == pytest.approx(stats.cv_interval(errors, 150))
    assert results.loc[0, ["n_train", "n_test"]].tolist() == [135, 15]


def test_mse_agrees_with_cross_val_score():
    trial = experiment_for(npm.KNNRegressor(4), CURVE.X, CURVE.y)
    theirs = cross_val_score(
        neighbors.KNeighborsRegressor(4), CURVE.X, CURVE.y,
        cv=splits_of(trial), scoring="neg_mean_squared_error",
    )  # fmt: skip
    assert trial.run().folds.estimate.tolist() == pytest.approx(-theirs)


def test_hold_out_evaluators_agree_with_counting_by_hand():
    def wrong(estimator, splits):
        ((train, test),) = splits
        return estimator.fit(X[train], y[train]).predict(X[test]) != y[test]

    def run(name, baseline=None, **settings):
        evaluator = Evaluator(name, **settings)
        trial = experiment_for(KNNClassifier(3), X, y, baseline=baseline, evaluator=evaluator)
        ours = wrong(neighbors.KNeighborsClassifier(3), splits_of(trial))
        return trial.results().iloc[0], ours, wrong(LogisticRegression(), splits_of(trial, 1))

    row, ours, _ = run("binomial")
    assert (row.n_train, row.n_test) == (100, 50)
    exact = scipy_stats.binomtest(ours.sum(), 50).proportion_ci()
    assert (row.ci_low, row.ci_high) == pytest.approx(exact)
    row, ours, theirs = run("paired_holdout", LogisticRegression())
    signs = scipy_stats.binomtest((ours & ~theirs).sum(), (ours != theirs).sum())
    assert (row["diff"], row.p_value) == pytest.approx((ours.mean() - theirs.mean(), signs.pvalue))
    row, ours, theirs = run("two_hypothesis", LogisticRegression())
    expected = stats.two_proportions(ours.sum(), 25, theirs.sum(), 25)
    assert row[["diff", "diff_low", "diff_high", "p_value"]].tolist() == pytest.approx(expected)
    row, _, _ = run("paired_holdout", LogisticRegression(), method="textbook")
    assert (row.method, row.verdict, np.isnan(row.p_value)) == ("textbook", "not tested", True)


SWEEPS = [
    (CLUSTERS, KNNClassifier(), [1, 4, "auto", 9], "binomial", None),
    (CLUSTERS, KNNClassifier(), [1, 9], "split_half", KNNClassifier(3)),
    (CLUSTERS, KNNClassifier(), [1, 4, 9], "paired_t", npm.Perceptron(epochs=5)),
    (CLUSTERS, KNNClassifier(), [1, 9], "paired_holdout", npm.MajorityClassifier()),
    (CLUSTERS, npm.ParzenClassifier(kernel="box"), [0.1, 1.0], "two_hypothesis", KNNClassifier()),
    (CURVE, npm.KernelSmoother(), [0.1, 0.3, 2.0], "paired_t", npm.RunningLine(0.5)),
    (LINE, npm.KernelDensity(), [0.2, "silverman", 1.0], "cv", None),
    (make_outliers(n=120, seed=0), npm.LocalOutlierFactor(), [5, 20], "cv", None),
]


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize(("data", "learner", "values", "name", "baseline"), SWEEPS)
def test_a_row_of_a_sweep_equals_that_point_alone(data, learner, values, name, baseline, grouped):
    if grouped:
        data = replace(data, groups=np.arange(len(data.X)) % 17)

    def rows(values):
        trial = Experiment(data, learner, Evaluator(name), "a", baseline, "b", "minmax", 3, values)
        results = trial.results().drop(
            columns=["p_adjusted", "verdict", "selection_estimate"], errors="ignore"
        )
        assert (results.status == "ok").all()
        return [row.dropna().to_dict() for _, row in results.iterrows()]

    assert rows(values) == [rows([value])[0] for value in values]


def test_a_long_sweep_in_several_passes_gives_the_same_table(monkeypatch):
    whole = evaluate(KNNClassifier(), X, y, k=range(1, 9))
    monkeypatch.setattr(fold_loop, "BYTES_AT_ONCE", 360)
    pd.testing.assert_frame_equal(evaluate(KNNClassifier(), X, y, k=range(1, 9)), whole)


def test_pooled_labels_do_not_make_room_for_probabilities(monkeypatch):
    monkeypatch.setattr(fold_loop, "BYTES_AT_ONCE", 40 * len(X))
    totals = set()
    trial = experiment_for(KNNClassifier(), X, y, k=range(1, 9), measure=["f1", "brier"])
    trial.run(lambda done, total: totals.add(total))
    assert totals == {10}


@pytest.mark.parametrize("k", [3, np.int64(3), [3], (3,), range(3, 4), np.array([3]), iter([3])])
def test_k_may_be_given_in_any_form(k):
    pd.testing.assert_frame_equal(
        evaluate(KNNClassifier(), X, y, k=k), evaluate(KNNClassifier(3), X, y)
    )


def test_foreign_estimators_and_pipelines_are_swept_by_refitting():
    ours = evaluate(KNNClassifier(), X, y, k=[1, 5], scaler="standard")
    for last in (neighbors.KNeighborsClassifier(), KNNClassifier()):
        theirs = evaluate(make_pipeline(StandardScaler(), last), X, y, k=[1, 5])
        assert theirs[["k", "estimate"]].equals(ours[["k", "estimate"]])
    nll = Evaluator("cv", measure="nll")
    ours = evaluate(npm.KernelDensity(), LINE.X, h=[0.3, 1], evaluator=nll)
    theirs = evaluate(neighbors.KernelDensity(), LINE.X, h=[0.3, 1])
    assert theirs.estimate.tolist() == pytest.approx(ours.estimate.tolist())


@pytest.mark.parametrize("scaler", ["none", "standard"])
def test_a_pipeline_gets_the_data_frame(scaler):
    frame = pd.DataFrame({"colour": np.where(y == y[0], "red", "blue"), "size": X[:, 0]})
    frame.index = frame.index[::-1]
    columns = make_column_transformer((OneHotEncoder(), ["colour"]), ("passthrough", ["size"]))
    pipeline = make_pipeline(columns, LogisticRegression())
    settings = {"evaluator": "paired_holdout", "baseline": KNNClassifier(1), "scaler": scaler}
    assert evaluate(pipeline, frame, y, **settings).estimate[0] == 0


def test_a_pipeline_may_fill_in_missing_values():
    holes = np.where(np.arange(150)[:, None] % 30 == 0, np.nan, X)
    assert evaluate(make_pipeline(SimpleImputer(), KNNClassifier()), holes, y).estimate[0] < 0.4


def test_nested_randomness_follows_the_seed_and_leaves_the_estimator_alone():
    forest = make_pipeline(StandardScaler(), RandomForestClassifier(1))
    trial = experiment_for(forest, X, y, baseline=forest, evaluator=Evaluator("paired_t", folds=3))
    pd.testing.assert_frame_equal(trial.results(), trial.results())
    assert trial.results().loc[0, ["diff", "p_value"]].tolist() == [0, 1]
    assert forest[-1].random_state is None
    states = {
        trial.trainer(trial.sides[0]).fit(None, np.arange(150), fold).last.random_state
        for fold in range(3)
    }
    assert len(states) == 3
    fixed = experiment_for(npm.Perceptron(random_state=7), X, y)
    assert fixed.fit_all().estimator.random_state == 7


class Counted(KNNClassifier):
    fits = 0

    def fit(self, X, y, groups=None):
        Counted.fits, Counted.groups = Counted.fits + 1, groups
        if self.k == 13:
            raise RuntimeError("unlucky\nnumber")
        return super().fit(X, y, groups=groups)


def test_the_baseline_keeps_its_settings_and_is_fitted_once_a_fold():
    Counted.fits = 0
    with npm.use_threads(1):  # a fit in a worker process would go uncounted
        results = evaluate(
            KNNClassifier(), X, y, k=[1, 3, 9], baseline=Counted(3), evaluator="paired_t"
        )
    assert Counted.fits == 10
    assert (results.baseline_estimate == results.estimate[1]).all()
    assert results.p_adjusted.tolist() == stats.holm(results.p_value).tolist()


def test_groups_reach_our_learners_also_in_a_pipeline():
    for learner in (Counted(), make_pipeline(StandardScaler(), Counted())):
        Counted.groups = None
        evaluate(learner, X, y, groups=np.arange(150) % 15, evaluator="binomial")
        assert len(set(Counted.groups)) == 10


def test_one_failing_point_leaves_the_others():
    trial = experiment_for(
        Counted(), X, y, k=[1, 13, 5], baseline=npm.MajorityClassifier(), evaluator="paired_t"
    )
    results, folds, _ = trial.run()
    assert results.status.tolist() == ["ok", "failed", "ok"]
    assert results.reason[1] == "RuntimeError: unlucky number"
    assert results.loc[1, ["estimate", "ci_low", "diff", "p_adjusted", "verdict"]].isna().all()
    assert (
        results.estimate[[0, 2]].tolist()
        == evaluate(KNNClassifier(), X, y, k=[1, 5]).estimate.tolist()
    )
    assert set(folds.point) == {0, 2}
    pd.testing.assert_frame_equal(finish(Result.from_tables(results)).results, results)
    with pytest.warns(RuntimeWarning, match="1 of 2 values failed"):
        evaluate(Counted(), X, y, k=[1, 13])
    with pytest.raises(InputError, match=r"baseline failed.*unlucky"):
        evaluate(KNNClassifier(), X, y, baseline=Counted(13))


def test_auto_with_a_scaler_finds_nothing_in_noise():
    random = np.random.default_rng(0)
    errors = [
        evaluate(
            KNNClassifier("auto"),
            random.normal(size=(100, 5)),
            np.arange(100) % 2,
            scaler="standard",
        ).estimate[0]
        for _ in range(20)
    ]
    assert np.mean(errors) == pytest.approx(0.5, abs=0.04)


def test_a_table_sorted_by_class_is_shuffled():
    results = evaluate(
        KNNClassifier(5), *load_iris(return_X_y=True), evaluator=Evaluator("cv", folds=3)
    )
    assert results.estimate[0] < 0.1


@pytest.mark.parametrize("name", ["binomial", "cv", "two_hypothesis", "paired_holdout", "paired_t"])
def test_copies_within_a_group_neither_leak_nor_narrow_the_interval(name):
    baseline = npm.MajorityClassifier() if name not in ("binomial", "cv") else None
    low, high = ("diff_low", "diff_high") if baseline else ("ci_low", "ci_high")
    settings = {"baseline": baseline, "evaluator": name}
    plain = evaluate(KNNClassifier(1), X, y, **settings).iloc[0]
    groups = np.arange(150).repeat(20)
    copied = evaluate(KNNClassifier(1), X[groups], y[groups], groups=groups, **settings).iloc[0]
    assert copied.estimate == pytest.approx(plain.estimate)
    assert copied[high] - copied[low] > 0.9 * (plain[high] - plain[low])


def test_a_class_that_a_training_part_lacks_does_not_shift_the_labels():
    labels = np.array(["a", *["b"] * 20, *["c"] * 20])
    points = np.r_[-100, np.arange(20), 100 + np.arange(20)]
    trial = experiment_for(KNNClassifier(1), points, labels)
    folds = trial.run().folds
    assert (folds.estimate * folds.n_test).sum() == pytest.approx(1)
    assert trial.fit_all(rows=slice(1, None)).answer(np.array([[0.0], [110]])).tolist() == [
        "b",
        "c",
    ]


def test_extra_columns_and_progress():
    steps = []
    results = experiment_for(KNNClassifier(index="lsh"), X, y, k=[3, "auto"]).run(
        lambda *step: steps.append(step)
    )[0]
    assert steps == [(done, 20) for done in range(21)]
    assert results.recall.between(0.5, 1).all()
    assert results.chosen.isna().tolist() == [True, False]
    assert 0 < evaluate(npm.CondensedNN(), X, y).n_stored[0] < 135
    empty = evaluate(npm.RunningMean(), CURVE.X, CURVE.y, h=[1e-9, 5]).n_empty
    assert empty.tolist() == [90, 0]


class Plain(BaseEstimator, ClassifierMixin):  # in the order that hides scikit-learn's tag
    def __init__(self, k=1):
        self.k = k

    def fit(self, X, y):
        self.model_ = neighbors.KNeighborsClassifier(self.k).fit(X, y)
        return self

    def predict(self, X):
        return self.model_.predict(X)


def test_a_users_own_class_and_an_already_fitted_learner():
    fitted = KNNClassifier().fit(X, 1 - y)
    assert evaluate(Plain(), X, y, k=[1, 5]).estimate.equals(
        evaluate(fitted, X, y, k=[1, 5]).estimate
    )


def test_a_sweep_that_breaks_at_one_value_is_taken_apart(monkeypatch):
    expected = evaluate(KNNClassifier(), X, y, k=[1, 2, 4, 5], scaler="minmax")
    sweep = KNNClassifier.sweep

    def fragile(self, X, values):
        if 3 in values:
            raise MemoryError
        return sweep(self, X, values)

    monkeypatch.setattr(KNNClassifier, "sweep", fragile)
    results = experiment_for(KNNClassifier(), X, y, k=range(1, 6), scaler="minmax").results()
    assert results.reason.dropna().str[:27].to_dict() == {2: "There was not enough memory"}
    assert results.estimate.dropna().tolist() == expected.estimate.tolist()
