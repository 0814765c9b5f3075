from dataclasses import replace

import numpy as np
import pytest
from sklearn import neighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import nonparam as npm
from nonparam import Evaluator, InputError, evaluate
from nonparam.data import from_arrays
from nonparam.evaluation import Experiment

X, y = np.random.default_rng(0).normal(size=(40, 2)), np.arange(40) % 2
KNN, KDE, LOF = npm.KNNClassifier(), npm.KernelDensity(), npm.LocalOutlierFactor(5)


def by(measure):
    return {"evaluator": Evaluator("cv", measure=measure)}


@pytest.mark.parametrize(
    ("learner", "settings", "message"),
    [
        (KNN, {"k": [1, 0]}, "k=0 for knn"),
        (KNN, {"k": [1, 37]}, "k=37 for knn.*36"),
        (KNN, {"k": []}, "empty"),
        (KNN, {"k": range(1, 10**9)}, "past the limit"),
        (KNN, {"h": 1}, "knn has no h"),
        (KNN, {"seed": -1}, "seed=-1"),
        (KNN, {"scaler": "standrad"}, "Did you mean standard"),
        (KNN, {"y": None}, "needs a target"),
        (KNN, {"y": np.zeros(40)}, "one class only"),
        (KNN, {"y": X[:, 0]}, "measurements.*knn_smoother"),
        (KNN, {"X": X * [1, np.nan]}, "NaN"),
        (KNN, {"X": X[:8], "y": y[:8]}, "folds=10 is more than the 8 rows"),
        (KNN, {"evaluator": "paired_t"}, "compares two learners"),
        (KNN, {"evaluator": "cv", "baseline": KNN}, "unused.*paired_t"),
        (KNN, {"baseline": KDE}, "no measure fits both"),
        (KNN, {"baseline": npm.KNNClassifier(99)}, "k=99"),
        (KNN, by("mse"), "Choose from: error"),
        (npm.KNNClassifier, {}, "instance"),
        (StandardScaler(), {}, "cannot be evaluated"),
        ("knn", {}, "cannot be evaluated"),
        (npm.Perceptron(), {"k": 3, "baseline": KNN}, "baseline keeps its own"),
        (npm.ParzenClassifier(), {"h": np.nan}, "h=nan"),
        (neighbors.KNeighborsClassifier(), {"k": "auto"}, "k=auto"),
        (neighbors.KNeighborsClassifier(), {"k": 37}, "36 training rows"),
        (npm.KernelSmoother(), {"y": ["a", "b"] * 20}, "labels.*learner=knn"),
        (npm.KernelSmoother(), {"evaluator": "binomial"}, "Use evaluator=cv"),
        (KDE, {"evaluator": "binomial"}, "Use evaluator=cv"),
        (KDE, {"h": "sj"}, "sj"),
        (KDE, {"scaler": "sigmoid"}, "own units"),
        (KDE, by("ise"), "true density"),
        (KDE, {"X": [["a"], ["b"]] * 20}, "holds text"),
        (npm.KNNDensity(), by("nll"), "integrate to 1.*lscv"),
        (npm.KNNDensity(), {"X": np.c_[X, X]}, "kde"),
        (neighbors.KernelDensity(), by("lscv"), "measure=nll"),
        (make_pipeline(StandardScaler(), KDE), {}, "transformed rows"),
        (LOF, {"y": None, "baseline": LOF}, "ROC AUC needs"),
    ],
)
def test_refused_with_the_cause(learner, settings, message):
    with pytest.raises(InputError, match=message):
        evaluate(learner, **{"X": X, "y": y, **settings})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"name": "paired"}, "Did you mean paired_t"),
        ({"confidence": 95}, "confidence=95"),
        ({"folds": 1}, "folds=1 "),
        ({"folds": 10**9}, "2 to 10,000"),
        ({"method": "wilson"}, "wilson for cv"),
        ({"measure": "accuracy"}, "accuracy"),
        ({"side": "upper"}, "needs evaluator=binomial"),
    ],
)
def test_bad_evaluators(settings, message):
    with pytest.raises(InputError, match=message):
        Evaluator(**{"name": "cv", **settings})


def test_an_own_split_that_cuts_a_group_is_refused():
    data = replace(from_arrays(X, y, np.arange(40) // 4), is_test=np.arange(40) >= 30)
    with pytest.raises(InputError, match="would leak"):
        Experiment(data, KNN, Evaluator("binomial"), "knn").check()
