import numpy as np
import pytest
from scipy import stats as scipy_stats

from nonparam import InputError
from nonparam.stats import binomial_interval, mcnemar, two_proportions, z_value


@pytest.mark.parametrize(
    ("errors", "n", "settings", "limits"),
    [
        (12, 40, {}, (0.1656, 0.4653)),
        (12, 40, {"method": "wilson"}, (0.1807, 0.4543)),
        (12, 40, {"method": "textbook"}, (0.1580, 0.4420)),
        (12, 40, {"method": "textbook", "side": "upper"}, (0, 0.425)),
        (0, 30, {}, (0, 0.1157)),
    ],
)
def test_worked_binomial_intervals(errors, n, settings, limits):
    assert binomial_interval(errors, n, **settings)[1:] == pytest.approx(limits, abs=5e-5)


def test_worked_z_values():
    found = [z_value(level) for level in (0.8, 0.9, 0.95, 0.98, 0.99)]
    assert found == pytest.approx([1.2816, 1.6449, 1.9600, 2.3263, 2.5758], abs=5e-5)


@pytest.mark.parametrize(("ours", "theirs"), [("clopper_pearson", "exact"), ("wilson", "wilson")])
@pytest.mark.parametrize(("side", "alternative"), [("both", "two-sided"), ("upper", "less")])
def test_binomial_intervals_agree_with_scipy(ours, theirs, side, alternative):
    found = binomial_interval(np.arange(18), 17, 0.9, ours, side)
    for errors in range(18):
        test = scipy_stats.binomtest(errors, 17, alternative=alternative)
        limits = (found.low[errors], found.high[errors])
        assert limits == pytest.approx(test.proportion_ci(0.9, theirs), abs=1e-9)


def test_exact_coverage_of_the_default_and_the_textbook():
    def coverage(method, n, rate):
        found = binomial_interval(np.arange(n + 1), n, method=method)
        chances = scipy_stats.binom.pmf(np.arange(n + 1), n, rate)
        return chances[(found.low <= rate) & (rate <= found.high)].sum()

    assert min(coverage("clopper_pearson", 30, p) for p in np.linspace(0.01, 0.99, 50)) >= 0.95
    assert coverage("textbook", 30, 0.05) == pytest.approx(0.78, abs=0.005)
    assert coverage("textbook", 100, 0.01) == pytest.approx(0.63, abs=0.005)


def test_worked_two_proportions():
    assert two_proportions(30, 100, 20, 100)[1:3] == pytest.approx((-0.0202, 0.2167), abs=5e-5)
    textbook = two_proportions(30, 100, 20, 100, method="textbook")
    assert textbook[1:3] == pytest.approx((-0.0192, 0.2192), abs=5e-5)
    assert textbook.p_value == pytest.approx(2 * scipy_stats.norm.sf(0.1 / np.sqrt(0.0037)))


@pytest.mark.parametrize("confidence", [0.8, 0.95, 0.999])
@pytest.mark.parametrize("method", ["newcombe", "textbook"])
def test_two_proportions_interval_agrees_with_its_p_value(confidence, method):
    a, b = np.mgrid[:21, :31]
    found = two_proportions(a, 20, b, 30, confidence, method)
    assert np.array_equal((found.low > 0) | (found.high < 0), found.p_value < 1 - confidence)
    assert (found.p_value > 0).all()


def test_mcnemar_without_disagreement():
    found = mcnemar(0, 0, 10)
    assert found.p_value == 1
    assert found.low < 0 < found.high


def test_mcnemar_is_the_sign_test_and_its_interval_agrees_and_covers():
    n = 14
    a, b = np.array([(a, b) for a in range(n + 1) for b in range(n + 1 - a)]).T
    found = mcnemar(a, b, n)
    signs = [
        scipy_stats.binomtest(x, x + y).pvalue if x + y else 1 for x, y in zip(a, b, strict=True)
    ]
    assert found.p_value == pytest.approx(signs)
    assert np.array_equal((found.low > 0) | (found.high < 0), found.p_value < 0.05)
    assert ((found.low <= found.diff) & (found.diff <= found.high)).all()
    for only_a, only_b, both in np.random.default_rng(0).dirichlet([0.5] * 3, 100):
        counts = np.column_stack([a, b, n - a - b])
        chances = scipy_stats.multinomial.pmf(counts, n, [only_a, only_b, both])
        truth = only_a - only_b
        assert chances[(found.low <= truth) & (truth <= found.high)].sum() >= 0.95


@pytest.mark.parametrize(("a", "b", "n"), [(10, 2, 100), (1, 50, 60), (4000, 3900, 100_000)])
def test_mcnemar_limit_agrees_with_sampling_its_definition(a, b, n):
    random, m = np.random.default_rng(0), a + b
    share = 2 * random.beta(a, b + 1, 200_000) - 1
    rate = np.where(
        share > 0, random.beta(m, n - m + 1, 200_000), random.beta(m + 1, n - m, 200_000)
    )
    found = mcnemar(a, b, n)
    slack = 0.01 * (found.high - found.low)
    assert found.low == pytest.approx(np.quantile(share * rate, 0.025), abs=slack)


@pytest.mark.parametrize(
    "call",
    [
        lambda: binomial_interval(5, 4),
        lambda: binomial_interval(0, 0),
        lambda: binomial_interval(np.nan, 4),
        lambda: binomial_interval(1, 4, 95),
        lambda: binomial_interval(1, 4, 0.05),
        lambda: binomial_interval(1, 4, method="wald"),
        lambda: two_proportions(1, 4, -1, 4),
        lambda: mcnemar(3, 3, 5),
    ],
)
def test_impossible_input_is_refused(call):
    with pytest.raises(InputError):
        call()
