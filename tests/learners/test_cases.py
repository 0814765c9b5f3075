"""Small inputs with known answers, most of which well-known libraries get wrong."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nonparam as npm


def column(*values):
    return np.array(values, float)[:, None]


def test_the_perceptron_on_six_points():
    X, c = [[1, 1], [3, 4], [4, 4], [2, 3], [3, 1], [4, 2]], [1, 0, 0, 1, 1, 0]
    learner = npm.Perceptron(rate=0.5, weights=[1, 3, -1], shuffle=False).fit(X, c)
    assert learner.n_iter_ == 49
    assert_array_equal(learner.weights_, [-3.5, -0.5, 11.5])
    assert_array_equal(learner.predict(X), c)


def test_the_perceptron_does_not_stop_early():
    X, c = column(10, 11, 12, 13), [0, 0, 1, 1]
    assert npm.Perceptron(epochs=1000, weights=[0, 0], shuffle=False).fit(X, c).score(X, c) == 1


@pytest.mark.parametrize("labels", [["a", "b"], ["z", "b"]])
def test_a_tied_vote_does_not_follow_the_spelling(labels):
    learner = npm.KNNClassifier(k=2).fit(column(0, 3), labels)
    assert learner.predict(column(1))[0] == labels[0]
    assert learner.classes_[learner.predict_proba(column(1)).argmax()] == labels[0]


@pytest.mark.parametrize("learner", [npm.KNNClassifier(k=1), npm.ParzenClassifier(h=1)], ids=repr)
def test_a_distance_tie_is_shared(learner):
    assert_allclose(
        learner.fit(column(-1, 1), [0, 1]).predict_proba(column(0)), [[0.5, 0.5]], atol=1e-12
    )


def test_duplicates_leave_the_outlier_factor_finite():
    detector = npm.LocalOutlierFactor(k=2).fit(column(0, 0, 0, 0.1, 1, 2, 9))
    assert_allclose(detector.outlier_factor_[[3, 6]], [0.9847, 5.8190], atol=5e-5)
    assert_array_equal(detector.predict(column(0.5, 30)), [1, -1])


def test_silvermans_rule_follows_the_scale():
    density = npm.KernelDensity(h="silverman").fit(column(0, 1000, 2000, 3000, 4000))
    assert density.h_ == pytest.approx(973.58, abs=0.005)


def test_a_constant_feature():
    density = npm.KernelDensity(h=1).fit([[0, 5], [1, 5], [2, 5]])
    assert np.exp(density.score_samples([[1, 5]]))[0] == pytest.approx(0.117407, abs=5e-7)


def test_selection_does_not_collapse_on_ties():
    assert npm.KernelDensity(h="cv").fit(column(*[1, 2, 3, 4, 5] * 4)).h_ == pytest.approx(
        1.633, abs=5e-4
    )


def test_weights_do_not_underflow():
    assert npm.KernelSmoother(h=0.1).fit(column(0, 1, 2), [10, 20, 30]).predict(column(10))[0] == 30


def test_an_empty_window_is_answered_and_counted():
    answers, n_empty = (
        npm.RunningMean(h=1).fit(column(0, 1, 2), [10, 20, 30]).sweep(column(10), [1])
    )
    assert (answers[0, 0], n_empty[0]) == (30, 1)


@pytest.mark.parametrize("start", [0, -7, 1000])
def test_decimals_on_bin_edges(start):
    X = column(*(round(start + i / 10, 1) for i in range(10)))
    assert_allclose(np.exp(npm.HistogramDensity(h=0.1).fit(X).score_samples(X + 0.05)), 1)


@pytest.mark.parametrize(
    ("learner", "y", "message"),
    [
        (npm.KernelSmoother(), list("abcd"), "needs a numeric target.*knn"),
        (npm.KernelDensity(h="sj"), None, "one feature.*h=auto"),
        (npm.KernelDensity(covariance=[[1, 2], [2, 1]]), None, "positive definite"),
        (npm.KernelDensity(covariance=[1, 2, 3]), None, "2 by 2 matrix"),
        (npm.KernelDensity(covariance="estimate"), None, "positive definite"),
        (npm.KernelDensity(kernel="gauss"), None, "Did you mean gaussian"),
        (npm.KNNDensity(k=2, metric="hamming"), None, "no volume"),
        (npm.HistogramDensity(origin=[0, 1, 2]), None, "origin="),
        (npm.HistogramDensity(h=1e-20), None, "bins"),
        (npm.Perceptron(weights=[1, 2]), [0, 1, 0, 1], "needs 3"),
        (npm.Perceptron(epochs=0), [0, 1, 0, 1], "epochs=0"),
        (npm.CondensedNN(penalty=-1), [0, 1, 0, 1], "penalty=-1"),
        (npm.KNNClassifier(k=1), [0, 1, np.nan, 1], "NaN in row 2"),
        (npm.LocalOutlierFactor(k=2, variant="x"), None, "variant=x"),
    ],
    ids=str,
)
def test_what_cannot_work_is_refused(learner, y, message):
    with pytest.raises(ValueError, match=message):
        learner.fit([[0, 5], [1, 5], [2, 5], [3, 5]], y).score_samples([[0, 5]])


def test_a_knn_density_in_three_dimensions_answers_but_cannot_be_tuned():
    X = np.eye(3)
    assert np.isfinite(npm.KNNDensity(k=2).fit(X).score_samples(X)).all()
    with pytest.raises(ValueError, match="learner=kde"):
        npm.KNNDensity(k="auto").fit(X)
