"""What users ask of their own file, by command and through Python. It finds cliffs."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

import nonparam as npm
from benchmarks import commands, page, untidy, wide
from benchmarks.timing import best_time, end_workers, in_fresh_process
from nonparam import rivals
from nonparam.data import read_dataset
from nonparam.evaluation import experiment_for

SMALL, MEDIUM, LARGE, MOST = 100, 10_000, 100_000, 1_000_000
FEATURES = {
    1: "level",
    2: "level,spend",
    3: "level,spend,age",
    "mixed": "level,spend,age,plan,gappy",
    10: "level,spend,age," + ",".join(f"x{j}" for j in range(7)),
}
# The target, the features, the other words, and the most rows: fewer where the cost is quadratic.
TASKS = [
    ("left", 3, "learner=knn", MOST),
    ("left", "mixed", "learner=knn dataset.missing=median", MOST),
    ("left", 3, "learner=knn k=range(1,31) measure=auc,balanced_error", MOST),
    ("grade", 3, "learner=knn k=range(1,31) measure=f1,log_loss,brier", MOST),
    ("price", 3, "learner=knn_smoother k=range(1,31) measure=rmse,mae,r2", MOST),
    ("fraud", 3, "learner=knn k=auto", MOST),
    ("left", 3, "learner=knn k=auto measure=auc", MOST),
    ("left", 3, "learner=knn k=auto dataset.weights=weight", MOST),
    ("left", 3, "learner=knn k=auto dataset.group=panel", MOST),
    ("price", 3, "learner=knn_smoother k=auto dataset.time=day", MOST),
    ("price", 3, "learner=knn_smoother learner.weights=distance evaluator=holdout", MOST),
    ("left", 10, "learner=knn learner.metric=cosine", LARGE),
    ("left", 3, "learner=knn baseline=knn baseline.k=1", MOST),
    ("left", 10, "learner=knn k=auto baseline=linear", LARGE),
    ("price", 10, "learner=kernel_smoother baseline=mean", MEDIUM),
    ("grade", 3, "learner=parzen", LARGE),
    ("price", 1, "learner=kernel_smoother", MOST),
    ("price", 2, "learner=kernel_smoother", MOST),
    ("price", 1, "learner=running_line dataset.group=panel", MOST),
    ("price", 1, "learner=loess", MOST),
    ("price", 3, "learner=loess learner.robust=true", MEDIUM),
    (None, 1, "learner=kde", MOST),
    (None, 2, "learner=kde", MOST),
    (None, 3, "learner=knn_distance", MOST),
    ("left", 10, "learner=linear", LARGE),
    ("price", 10, "learner=linear", MOST),
    ("left", 10, "learner=boosting", LARGE),
    ("left", 10, "learner=forest", MEDIUM),
    ("left", 10, "learner=svm", MEDIUM),
]


def words_of(path, target, features, words):
    named = f"dataset.target={target} " if target else ""
    return f"dataset.path={path} {named}dataset.features=[{FEATURES[features]}] {words}"


def in_python(words):
    """What the command does, less the figures and the run folder."""
    groups = {"": {}, "dataset": {}, "learner": {}, "baseline": {}}
    for word in words.split():
        key, text = word.split("=")
        group, _, name = key.rpartition(".")
        if text.startswith("range"):
            groups[group][name] = range(*yaml.safe_load(f"[{text[6:-1]}]"))
        else:
            groups[group][name] = yaml.safe_load(f"[{text}]" if name == "measure" else text)
    kinds = [*map(type, wide.DEFAULTS), rivals.Linear, rivals.Forest, rivals.SVM, rivals.Boosting]
    by_name, given = {kind.name: kind for kind in kinds}, groups[""]
    for side in {"learner", "baseline"} & set(given):
        given[side] = by_name[given[side]](**groups[side])
    return npm.evaluate(X=read_dataset(**groups["dataset"]), **given)


def _python_seconds(small, words):
    in_python(small)  # imports, and loads the compiled code
    seconds = best_time(lambda: in_python(words), 0.5, 3)[0]
    end_workers()
    return seconds


def on_a_file():
    """Seconds by command and through Python, and the command's peak memory at the most rows."""
    with tempfile.TemporaryDirectory() as folder:
        paths = {n: Path(folder, f"{n}.csv") for n in (SMALL, MEDIUM, LARGE, MOST)}
        for n, path in paths.items():
            untidy.table(n).to_csv(path, index=False)
        for *task, most in TASKS:
            row = {"target": task[0], "features": task[1], "words": f"`{task[2]}`"}
            for n in sorted({SMALL, MEDIUM, most}):
                words = words_of(paths[n], *task)
                call = in_fresh_process(_python_seconds, words_of(paths[SMALL], *task), words)
                command, memory = commands.run(commands.OURS, words)
                row[f"{n:,} rows"] = _cell(command, call)
            print(*row.values(), f"{memory:.0f} MB", flush=True)  # the whole takes many minutes
            yield row | {"MB": memory}


def on_several_files():
    """Seconds by command and through Python, for work that takes more than one file."""
    rows = {}
    for n in (SMALL, MEDIUM, MOST):
        with tempfile.TemporaryDirectory() as folder:
            for seed in range(3):
                table = untidy.table(n, seed)[["level", "spend", "age", "left"]]
                table.to_csv(Path(folder, f"{seed}.csv"), index=False)
            pd.concat([table[: n // 2]] * 2).to_csv(
                Path(folder, "twice.tsv"), index=False, sep="\t"
            )
            for name, (words, call) in _workflows(folder).items():
                command = commands.run(commands.OURS, words)[0]
                seconds = best_time(call, 0.5, 3, 1 + (n < MOST))[0]
                rows.setdefault(name, {"work": name})[f"{n:,} rows"] = _cell(command, seconds)
    return rows.values()


def _workflows(folder):
    def read(name, **more):
        return read_dataset(f"{folder}/{name}", "left", **more)

    def rank():
        learners = {"knn": npm.KNNClassifier(), "perceptron": npm.Perceptron()}
        return npm.benchmark({str(seed): read(f"{seed}.csv") for seed in range(3)}, learners)

    def predict():
        model = experiment_for(npm.KNNClassifier(), read("0.csv")).fit_all()
        return model.probabilities(read("1.csv").X)

    path, test = f"dataset.target=left dataset.path={folder}", f"{folder}/1.csv"
    return {
        "rank two learners on three tables": (f"{path}/*.csv learner=knn,perceptron", rank),
        "score on a test file": (
            f"{path}/0.csv dataset.test_path={test} out={folder}/run",
            lambda: npm.evaluate(npm.KNNClassifier(), read("0.csv", test_path=test)),
        ),
        "predict a file with that run": (f"--from {folder}/run predict={folder}/2.csv", predict),
        "`k=auto` where every row has a copy": (
            f"{path}/twice.tsv k=auto",
            lambda: npm.evaluate(npm.KNNClassifier("auto"), read("twice.tsv")),
        ),
    }


def _cell(first, second):
    return f"{page.figures(first)} / {page.figures(second)}"


def curves():
    """Seconds for the fit, and for what only Python offers: at 200 points, or a draw a row."""
    calls = {
        "density: `band`": (npm.KernelDensity(), "band"),
        "density: `cdf`": (npm.KernelDensity(), "cdf"),
        "density: `quantile`": (npm.KernelDensity(), "quantile"),
        "density: `sample`": (npm.KernelDensity(), "sample"),
        "density with `bounds`": (npm.KernelDensity(bounds=(0, None)), "score_samples"),
        "density with its own kernel": (npm.KernelDensity(kernel=_quartic), "score_samples"),
        "kernel smoother: `band`": (npm.KernelSmoother(), "band"),
        "running line: `band`": (npm.RunningLine(), "band"),
    }
    for name, (learner, method) in calls.items():
        row = {"call": name}
        for n in (SMALL, MEDIUM, MOST):
            table, levels = untidy.table(n), np.linspace(0.005, 0.995, 200)
            X, y = table[["spend"]].to_numpy(), table["price"].to_numpy()
            given = {"quantile": levels, "sample": n}.get(method, np.quantile(X, levels)[:, None])
            fit = best_time(partial(learner.fit, X, y), 0.5, 3, 1 + (n < MOST))[0]
            call = best_time(partial(getattr(learner, method), given), 0.5, 3)[0]
            row[f"{n:,} rows"] = _cell(fit, call)
        yield row


def _quartic(distances):
    return np.clip(1 - distances**2, 0, None) ** 2
