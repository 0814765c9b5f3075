"""How time and memory grow: with rows, ties, jobs and cores."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone

import nonparam as npm
from benchmarks import commands, tables, untidy, wide
from benchmarks.timing import added_memory, best_time, in_fresh_process
from nonparam.data import read_dataset


def _search(n, d):
    X, Q = tables.rows_and_queries(n, n, d)
    return lambda: npm.nearest(X, Q, 10)


def _lof(n, d):
    X, _ = tables.clusters(n, d)
    return lambda: npm.LocalOutlierFactor().fit(X)


def _one_feature(n, learner):
    X, r = tables.curve(n)
    return lambda: wide.answer(clone(learner).fit(X, r), X)


def _k_sweep(n):
    X, y = tables.two_classes(n, 2)
    return lambda: npm.evaluate(npm.KNNClassifier(), X, y, k=range(1, 51))


def _measure(prepare, n):
    prepare(5_000)()  # compiles
    work = prepare(n)
    memory, (first, _) = added_memory(lambda: best_time(work, most=1))
    return first if first > 3 else min(first, best_time(work, 0.8, 5)[0]), memory


def with_rows():
    """Each call answers as many queries as there are rows."""
    on_a_line = [
        clone(each).set_params(**{each.axis: "auto"})
        for each in wide.DEFAULTS
        if each.task in ("density", "smoother") and each.axis
    ]
    million, fewer = (100_000, 1_000_000), (10_000, 100_000)
    for name, prepare, sizes in [
        *((f"10 nearest, d={d}", partial(_search, d=d), million) for d in (2, 3)),
        ("10 nearest, d=3", partial(_search, d=3), (1_000_000, 10_000_000)),
        ("LOF, d=3", partial(_lof, d=3), million),
        ("k = 1…50, 10 folds, d=2", _k_sweep, million),
        *(
            (
                f"{each.name}, auto, d=1",
                partial(_one_feature, learner=each),
                fewer if wide.k_grows_with_rows(each) else million,
            )
            for each in on_a_line
        ),
    ]:
        (small, _), (large, memory) = (in_fresh_process(_measure, prepare, n) for n in sizes)
        yield {
            "Work": name,
            "Rows": f"{sizes[1]:,}",
            "Seconds": large,
            "Times a tenth of the rows": large / small,
            "MB": memory,
        }


def with_ties():
    """k-NN with k=10 on 100k rows and 20k queries, against untied rows of the same size."""
    for shape, d, metric in [
        ("few values", 2, "euclidean"),
        ("rounded", 3, "euclidean"),
        ("few values", 10, "euclidean"),
        ("rounded", 16, "euclidean"),
        ("few values", 12, "hamming"),
        ("few values", 40, "hamming"),
    ]:
        times = []
        # Hamming has no untied data: Manhattan, which is searched the same way, stands in.
        for kind, name in ((shape, metric), ("normal", metric.replace("hamming", "manhattan"))):
            X, Q = np.split(tables.shaped(kind, 120_000, d), [100_000])
            y, learner = np.arange(len(X)) % 3, npm.KNNClassifier(10, name)
            times.append(
                best_time(lambda X=X, y=y, Q=Q, knn=learner: knn.fit(X, y).predict(Q), 1.5)[0]
            )
        yield {
            "data": f"{shape}, d={d}, {metric}",
            "seconds": times[0],
            "times untied": times[0] / times[1],
        }


def with_cores(races):
    for race in races:
        arguments, times = race.data(), []
        for threads in (1, 2):
            with npm.use_threads(threads):
                times.append(best_time(lambda r=race, a=arguments: r.ours(*a), 1.5, 15)[0])
        yield {"work": race.name, "gain from a second core": times[0] / times[1]}


def with_jobs():
    small, large = (
        commands.run(commands.OURS, f"seed=range(0,{jobs})") for jobs in (1_000, 10_000)
    )
    yield {
        "what": "10,000 jobs against 1,000: time",
        "measured": f"{large[0] / small[0]:.1f}×",
        "limit": "12×",
    }
    yield {
        "what": "10,000 jobs against 1,000: memory",
        "measured": f"{large[1] / small[1]:.1f}×",
        "limit": "12×",
    }


def _read(reader, path):
    work = partial(reader, path)
    work()
    return added_memory(work)[0], best_time(work, 3, 5)[0]


def files():
    """About 20 columns, against the pandas reader of each format."""
    values = tables.shaped("normal", 1_000_000, 20)
    frame = pd.DataFrame(values, columns=[f"x{i}" for i in range(20)])
    european = {"sep": ";", "decimal": ","}
    for name, table, suffix, write, read in [
        ("CSV, 4 decimals", frame.round(4), "csv", pd.DataFrame.to_csv, pd.read_csv),
        ("CSV, 17 digits", frame, "csv", pd.DataFrame.to_csv, pd.read_csv),
        ("CSV, small integers", (frame * 9).astype(int), "csv", pd.DataFrame.to_csv, pd.read_csv),
        (
            "CSV, semicolons and decimal commas",
            frame.round(4),
            "csv",
            partial(pd.DataFrame.to_csv, **european),
            partial(pd.read_csv, **european),
        ),
        (
            "CSV, text with accents",
            untidy.table(len(frame)).drop(columns="gappy"),
            "csv",
            pd.DataFrame.to_csv,
            pd.read_csv,
        ),
        ("CSV, gzip", frame[:100_000].round(4), "csv.gz", pd.DataFrame.to_csv, pd.read_csv),
        ("Parquet", frame, "parquet", pd.DataFrame.to_parquet, pd.read_parquet),
        (
            "Excel",
            frame[:20_000],
            "xlsx",
            pd.DataFrame.to_excel,
            partial(pd.read_excel, engine="calamine"),
        ),
    ]:
        with tempfile.TemporaryDirectory() as folder:
            whole, tenth = (str(Path(folder, f"{part}.{suffix}")) for part in ("whole", "tenth"))
            write(table, whole, index=False)
            write(table[: len(table) // 10], tenth, index=False)
            runs = (read_dataset, whole), (read_dataset, tenth), (read, whole)
            ours, small, theirs = (in_fresh_process(_read, *run) for run in runs)
        yield {
            "file": name,
            "rows": f"{len(table):,}",
            "seconds": ours[1],
            "times pandas'": ours[1] / theirs[1],
            "times a tenth's": ours[1] / small[1],
            "MB": ours[0],
            "times a tenth's MB": ours[0] / small[0],
        }
