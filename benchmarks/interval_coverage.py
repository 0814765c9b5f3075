"""Do the intervals hold? Simulate each evaluator, through the code that users run.

    python benchmarks/interval_coverage.py [--repeats 1000] [--only WORD]

Prints a Markdown table, and exits with 1 if a default misses its 95% level by more than three
standard errors of the simulation.
"""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.pipeline import Pipeline

import nonparam
from nonparam import (
    KernelDensity,
    KernelSmoother,
    KNNClassifier,
    KNNRegressor,
    LocalOutlierFactor,
    Perceptron,
)
from nonparam.data import from_arrays, make_normal
from nonparam.evaluation import Evaluator, Experiment

LEVEL = 0.95
FRESH_ROWS = 6_000  # on which a fitted model's true loss is measured


def classes(random, n, gap=1.0):
    """Two equally likely classes, `gap` apart on each of two independent features."""
    y = random.integers(2, size=n)
    return from_arrays(random.normal(size=(n, 2)) + gap * y[:, None], y)


def speakers(random, n, size=20, uneven=False):
    """Groups of about `size` rows, each shifted as a whole on both features."""
    count = n // size
    sizes = np.ceil(size * random.lognormal(-0.5, 1, count)).astype(int) if uneven else size
    groups = np.repeat(np.arange(count), sizes)
    y = random.integers(2, size=len(groups))
    X = 0.5 * random.normal(size=(len(y), 2)) + random.normal(size=(count, 2))[groups]
    return from_arrays(X + 2 * y[:, None], y, groups)


def patients(random, n, size=20):
    """Groups of near copies, with one class each: a group is right or wrong as a whole."""
    centres = classes(random, n // size, gap=1.5)
    groups = np.repeat(np.arange(n // size), size)
    X = centres.X[groups] + 0.05 * random.normal(size=(len(groups), 2))
    return from_arrays(X, centres.y[groups], groups)


def curve(random, n, degrees=None, size=None):
    """A sum of two equal waves, with normal or Student's noise, and perhaps a shift per group."""
    X = random.uniform(0, 6, (n, 2))
    noise = random.standard_t(degrees, n) if degrees else random.normal(size=n)
    groups = np.arange(n) // size if size else None
    if size:
        noise += 2 * random.normal(size=n // size)[groups]
    return from_arrays(X, np.sin(X).sum(axis=1) + 0.5 * noise, groups)


def normal(random, n):
    return make_normal(n=n, seed=int(random.integers(2**31)))


def batches(random, n, size=10):
    """One feature, most of whose spread lies between the groups."""
    groups = np.arange(n) // size
    return from_arrays(
        random.normal(size=n // size)[groups] + 0.3 * random.normal(size=n), None, groups
    )


def outliers(random, n):
    """One row in ten is drawn three times as wide, so that some hide among the rest."""
    y = np.arange(n) % 10 == 0
    return from_arrays(random.normal(size=(n, 2)) * np.where(y, 3, 1)[:, None], y)


class Column(BaseEstimator):
    def __init__(self, column):
        self.column = column

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return X[:, [self.column]]


class Threshold(ClassifierMixin, Column):
    """A rule that learns nothing, so that its twin on the other feature is exactly as good."""

    def predict(self, X):
        return (X[:, self.column] > 1).astype(int)


def twins(learner):
    """The same learner on each of two equally good features: any difference is a false alarm."""
    return [Pipeline([("pick", Column(column)), ("learn", learner)]) for column in (0, 1)]


@dataclass
class Case:
    evaluator: str
    setting: str
    make: Callable
    n: int
    learners: list
    measure: str | None = None
    null: bool = False  # the two learners are equally good

    def trial(self, repeat, method):
        data = self.make(np.random.default_rng([repeat, 1]), self.n)
        learner, baseline = [*self.learners, None][:2]
        evaluator = Evaluator(self.evaluator, LEVEL, method=method, measure=self.measure)
        return Experiment(data, learner, evaluator, "a", baseline, "b", seed=repeat)

    def rates(self, repeats):
        """For the default and the textbook method, the share of intervals that hold the truth."""
        found, truths = {"default": [], "textbook": []}, []
        names = ["estimate", "ci_low", "ci_high"]
        if len(self.learners) == 2:
            names = ["diff", "diff_low", "diff_high"]
        for repeat in range(repeats):
            trial = self.trial(repeat, "default")
            for method in ["default"] if trial.measure == "auc" else found:
                results = self.trial(repeat, method).results()
                found[method].append([results.at[0, name] for name in names])
            if not self.null and trial.measure == "error" and not trial.evaluator.uses_folds:
                truths.append(self.true_error(trial, repeat))
        # Folds speak of the algorithm's expected loss, which is their mean over all data sets.
        truth = 0 if self.null else np.array(truths) if truths else np.mean(found["default"], 0)[0]
        return [share_holding(rows, truth) for rows in found.values()]

    def true_error(self, trial, repeat):
        """A hold-out speaks of the models as fitted: their error (or its gap) on fresh rows."""
        fresh = self.make(np.random.default_rng([repeat, 2]), FRESH_ROWS)
        models = [
            trial.fit_all(rows=trial.splits[0].train(0), baseline=bool(side))
            for side in range(len(self.learners))
        ]
        errors = [np.mean(model.answer(fresh.X) != fresh.y) for model in models]
        return errors[0] - sum(errors[1:])


def share_holding(rows, truth):
    """None where the method gives no interval."""
    _, low, high = np.reshape(rows, (-1, 3)).T
    return None if np.isnan(low).all() else np.mean((low <= truth) & (truth <= high))


def cases():
    one, three, five = KNNClassifier(1), KNNClassifier(3), KNNClassifier(5)
    rules = [Threshold(0), Threshold(1)]
    apart, far = partial(classes, gap=2.5), partial(classes, gap=3.5)
    uneven, heavy = partial(speakers, uneven=True), partial(curve, degrees=5)
    shifted, kde, lof = partial(curve, size=10), KernelDensity(0.4), LocalOutlierFactor(20)
    yield Case("binomial", "5-NN, 30 test rows, error near 5%", apart, 90, [five])
    yield Case("binomial", "5-NN, 100 test rows, error near 1%", far, 300, [five])
    yield Case("binomial", "5-NN, 100 test rows, error near 28%", classes, 300, [five])
    yield Case("binomial", "5-NN, 15 groups", speakers, 300, [five])
    yield Case("binomial", "5-NN, 30 groups of near copies", patients, 600, [five])
    yield Case("binomial", "LOF, ROC AUC, 20 outliers", outliers, 200, [lof])
    yield Case("binomial", "LOF, share flagged, N=200", outliers, 200, [lof], "flagged")
    yield Case("cv", "1-NN, N=100", classes, 100, [one])
    yield Case("cv", "5-NN, N=100, error near 1%", far, 100, [five])
    yield Case("cv", "5-NN, 6 groups", speakers, 120, [five])
    yield Case("cv", "5-NN, 15 groups of unequal size", uneven, 300, [five])
    yield Case("cv", "kernel smoother, N=100", curve, 100, [KernelSmoother(0.5)])
    yield Case("cv", "k-NN smoother, N=100, heavy tails", heavy, 100, [KNNRegressor(5)])
    yield Case("cv", "k-NN smoother, 15 groups", shifted, 150, [KNNRegressor(5)])
    yield Case("cv", "k-NN smoother, 6 groups", shifted, 60, [KNNRegressor(5)])
    yield Case("cv", "kernel density, nll, 15 groups", batches, 150, [KernelDensity(0.7)], "nll")
    yield Case("cv", "kernel density, lscv, 15 groups", batches, 150, [kde])
    for measure in ("lscv", "nll", "ise"):
        yield Case("cv", f"kernel density, {measure}, N=100", normal, 100, [kde], measure)
    yield Case("cv", "LOF, ROC AUC, 20 outliers", outliers, 200, [lof])
    for name in ("two_hypothesis", "paired_holdout"):
        yield Case(name, "1-NN against 5-NN, N=300", classes, 300, [one, five])
        yield Case(name, "3-NN against 5-NN, errors near 1%", far, 300, [three, five])
        yield Case(name, "equal rules, N=300", apart, 300, rules, null=True)
        yield Case(name, "equal rules, 24 groups of unequal size", uneven, 480, rules, null=True)
    yield Case("paired_holdout", "equal LOFs, 20 outliers", outliers, 200, twins(lof), null=True)
    yield Case("paired_t", "1-NN against 5-NN, N=100", classes, 100, [one, five])
    yield Case("paired_t", "3-NN against 5-NN, errors near 1%", far, 100, [three, five])
    yield Case("paired_t", "equal 1-NNs, N=100", classes, 100, twins(one), null=True)
    yield Case("paired_t", "equal 5-NNs, N=300", classes, 300, twins(five), null=True)
    lines = twins(Perceptron(epochs=10))
    yield Case("paired_t", "equal perceptrons, N=100", classes, 100, lines, null=True)
    yield Case("paired_t", "equal 5-NNs, 15 unequal groups", uneven, 300, twins(five), null=True)
    yield Case("paired_t", "equal 5-NNs, 150 unequal groups", uneven, 3000, twins(five), null=True)
    yield Case("paired_t", "equal smoothers, N=100", curve, 100, twins(KNNRegressor(5)), null=True)
    smoothers = [KNNRegressor(1), KNNRegressor(10)]
    yield Case("paired_t", "two k-NN smoothers, 15 groups", shifted, 150, smoothers)
    wide = KernelDensity(1.0)
    yield Case("paired_t", "two kernel densities, lscv, N=100", normal, 100, [kde, wide])
    yield Case("paired_t", "two kernel densities, ise, N=100", normal, 100, [kde, wide], "ise")


def simulate(case, repeats):
    with nonparam.use_threads(1):
        return case.rates(repeats)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=1000)
    parser.add_argument("--only", default="", help="run the cases that hold this text")
    options = parser.parse_args()
    least = LEVEL - 3 * np.sqrt(LEVEL * (1 - LEVEL) / options.repeats)
    missed = False
    print("| Evaluator | Setting | Counted | Default | `textbook` |\n|---|---|---|---|---|")
    chosen = [case for case in cases() if options.only in f"{case.evaluator} {case.setting}"]
    jobs = Parallel(n_jobs=-1, return_as="generator")(
        delayed(simulate)(case, options.repeats) for case in chosen
    )
    for case, rates in zip(chosen, jobs, strict=True):
        missed |= rates[0] < least
        cells = ["none" if r is None else f"{1 - r if case.null else r:.1%}" for r in rates]
        counted = "false alarms" if case.null else "coverage"
        print(
            "|", " | ".join([f"`{case.evaluator}`", case.setting, counted, *cells]), "|", flush=True
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
