import numpy as np
import pytest
from scipy import stats
from scipy.spatial import cKDTree

from nonparam import data
from nonparam.checks import InputError

MAKERS = [getattr(data, name) for name in data.__all__ if name.startswith("make_")]


@pytest.mark.parametrize("make", MAKERS)
def test_the_seed_alone_decides_the_rows(make):
    assert make(seed=1).fingerprint() == make(seed=1).fingerprint() != make(seed=2).fingerprint()
    X = make(n=37).X
    assert len(X) == 37 and X.dtype == float and X.flags.c_contiguous


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize("n", [0, -1, 2.5, "many", 10**12])
def test_a_bad_size_is_refused(make, n):
    with pytest.raises(InputError, match=r"dataset\.n"):
        make(n=n)


def test_bayes_error_of_two_equal_clusters_is_the_normal_tail():
    plane = data.make_randn2d(p=[[50, 0, 0, 4, 4], [50, 3, 4, 4, 4]])
    line = data.make_randv2n(n1=5, s1=0, r1=1, n2=5, s2=2, r2=1)
    assert plane.truth.bayes_error == pytest.approx(stats.norm.cdf(-5 / 2 / 2), abs=1e-5)
    assert line.truth.bayes_error == pytest.approx(stats.norm.cdf(-1), abs=1e-5)


def test_bayes_error_is_what_the_best_rule_makes():
    p = np.array([[1, 0, 0, 3, 0.3], [2, 1, 0, 0.1, 2], [1, 0, 1, 1, 1]])
    sample = data.make_randn2d(p=p, n=100_000)
    joint = [c[0] * stats.multivariate_normal(c[1:3], np.diag(c[3:])).pdf(sample.X) for c in p]
    error = (np.argmax(joint, axis=0) != sample.y).mean()
    assert sample.truth.bayes_error == pytest.approx(error, abs=0.005)


def test_bayes_error_of_discrete_data_is_what_the_nearer_pattern_makes():
    sample = data.make_discrete(n=100_000, d=4, levels=3, flip=0.6)
    patterns = [stats.mode(sample.X[sample.y == c]).mode for c in (0, 1)]
    lead = (patterns[1] == sample.X).sum(axis=1) - (patterns[0] == sample.X).sum(axis=1)
    error = np.abs((np.sign(lead) + 1) / 2 - sample.y).mean()
    assert sample.truth.bayes_error == pytest.approx(error, abs=0.005)


def test_the_default_clusters_have_a_best_k_inside_the_sweep():
    errors = []
    for seed in range(8):
        train, test = data.make_randn2d(seed=seed), data.make_randn2d(n=1000, seed=100 + seed)
        votes = train.y[cKDTree(train.X).query(test.X, 151)[1]]
        errors.append([((votes[:, :k].mean(1) > 0.5) != test.y).mean() for k in (1, 21, 151)])
    small, middle, large = np.mean(errors, axis=0)
    assert middle + 0.02 < min(small, large)


@pytest.mark.parametrize(
    "sample",
    [
        data.make_randv2n(n=50_000),
        data.make_randn2d(n=50_000),
        data.make_halfplane(n=50_000),
        data.make_normal(n=50_000, d=2, mean=3, variance=4),
        data.make_uniform(n=50_000, d=2, a=-1, b=3),
    ],
    ids=lambda sample: sample.name,
)
def test_the_true_density_is_that_of_the_sample(sample):
    truth = sample.truth
    axes = [low + (np.arange(200) + 0.5) * (high - low) / 200 for low, high in truth.bounds]
    density = truth.density(np.array([part.ravel() for part in np.meshgrid(*axes)]).T)
    volume = np.prod(np.diff(truth.bounds))
    assert density.mean() * volume == pytest.approx(1, abs=1e-6)
    assert (density**2).mean() * volume == pytest.approx(truth.squared_integral, rel=1e-6)
    assert truth.density(sample.X).mean() == pytest.approx(truth.squared_integral, rel=0.02)


def test_noise_features_leave_the_rest_alone():
    few, many = (data.make_randn2d(noise_features=count) for count in (1, 4))
    assert many.X.shape == (400, 6) and (many.X[:, :3] == few.X).all() and (many.y == few.y).all()
    assert many.truth.bayes_error == data.make_randn2d().truth.bayes_error


def test_halfplane_follows_its_rule():
    sample = data.make_halfplane()
    assert (sample.y == (sample.X @ [1, -3] >= 0.5)).all()


@pytest.mark.parametrize("shape", data.CURVES)
def test_a_curve_knows_its_noise(shape):
    sample = data.make_curve(n=20_000, shape=shape, noise=0.5)
    assert sample.truth.noise_variance == 0.25
    assert np.mean((sample.y - sample.truth.curve(sample.X)) ** 2) == pytest.approx(0.25, rel=0.05)


def test_outliers_are_found_locally_but_not_by_distance():
    from sklearn.metrics import roc_auc_score
    from sklearn.neighbors import LocalOutlierFactor

    sample = data.make_outliers()
    local = -LocalOutlierFactor(20).fit(sample.X).negative_outlier_factor_
    distance = cKDTree(sample.X).query(sample.X, 21)[0][:, -1]
    assert sample.y.sum() == 12
    assert roc_auc_score(sample.y, local) > max(0.98, roc_auc_score(sample.y, distance))


def test_classroom_samples_take_variances_and_are_shuffled():
    x = data.randv2n(10_000, -100, 4, 20_000, 100, 9, seed=0)
    assert (x < 0).sum() == 10_000 and 0 < (x[:50] < 0).sum() < 50
    assert [x[x < 0].var(), x[x > 0].var()] == pytest.approx([4, 9], rel=0.05)
    X = data.randn2d([20_000, 1, 2, 4, 9], seed=0)
    assert [*X.mean(0), *X.var(0)] == pytest.approx([1, 2, 4, 9], rel=0.05)


def test_randn2d_draws_on_request():
    from matplotlib.figure import Figure

    axes = Figure().subplots()
    X = data.randn2d([[5, 0, 0, 1, 1]], plot=axes)
    assert (axes.collections[0].get_offsets() == X).all()


def test_selectk_takes_whole_rows_once():
    rows = data.selectk(np.arange(40).reshape(20, 2), 15, seed=0)
    assert len(set(rows[:, 0])) == 15 and (rows[:, 1] == rows[:, 0] + 1).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: data.selectk([1, 2], 3), "k=3"),
        (lambda: data.randv2n(1, 0, -1, 1, 0, 1), "r1=-1"),
        (lambda: data.randn2d([[1, 2, 3]]), "a row for each cluster"),
        (lambda: data.make_randn2d(p=[[5, 0, 0, 0, 1]]), "variance above 0"),
        (lambda: data.make_uniform(a=2, b=1), "a < b"),
        (lambda: data.make_curve(shape="sin"), "Did you mean sine"),
        (lambda: data.make_curve(noise=float("nan")), "noise=nan"),
        (lambda: data.make_halfplane(seed=-1), "seed=-1"),
    ],
)
def test_bad_settings_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
