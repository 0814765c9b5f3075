"""What a run shows, in one to three plain sentences."""

import numpy as np
import pandas as pd

from nonparam.evaluation.ranking import Contest, contests, describe, setting_text
from nonparam.evaluation.verdicts import BASELINE_BETTER, LEARNER_BETTER, NOT_SHOWN, NOT_TESTED

MOST_NAMED = 5
_MEASURE_NAMES = {"auc": "ROC AUC", "mse": "mean squared error"}


def conclude(results: pd.DataFrame, folds: pd.DataFrame | None = None) -> str:
    """The conclusion of a run. Without `folds`, rows are told apart by their intervals alone.

    >>> from sklearn.datasets import load_iris
    >>> from nonparam import KNNClassifier, evaluate
    >>> conclude(evaluate(KNNClassifier(), *load_iris(return_X_y=True)))[:26]
    'The error of knn with k=5 '
    """
    found = contests(results)
    if not found:
        return "Every point failed, so nothing can be concluded."
    rows = pd.concat([contest.rows for contest in found])
    compared = rows[rows["verdict"].notna()] if "verdict" in rows else rows[:0]
    if len(rows) == len(compared) == 1:
        sentences = _one_comparison(rows.iloc[0])
    else:
        sentences = _one_question(found[0], folds) if len(found) == 1 else _many_questions(found)
        if len(compared):
            sentences = [_many_comparisons(compared), sentences[0], " ".join(sentences[1:2])]
            sentences[2] = _advice(found[0]) if len(found) == 1 else sentences[2]
    sentences = [sentence for sentence in sentences if sentence]
    if failed := len(results) - len(rows):
        sentences[0] += f" ({failed:,} of {len(results):,} points failed)"
    return " ".join(f"{sentence}." for sentence in sentences)


def _number(value: float, measure: str) -> str:
    if np.isinf(value):
        return "infinite"
    if measure in ("error", "flagged"):
        return f"{value:.1%}" if value == 0 or abs(value) >= 0.01 else f"{100 * value:.2g}%"
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e9 else f"{value:.4g}"


def _interval(row: pd.Series, low: str = "ci_low", high: str = "ci_high") -> str:
    limits = " to ".join(_number(row[key], row["measure"]) for key in (low, high))
    textbook = "textbook " if row["method"] == "textbook" else ""
    return f"{100 * row['confidence']:.6g}% {textbook}interval {limits}"


def _figure(contest: Contest, entrant: int) -> str:
    """An entrant's estimate with its interval or, over several seeds, with its range."""
    rows, measure = contest.rows[contest.entrant == entrant], contest.measure
    estimates, seeds = rows["estimate"].astype(float), rows["seed"].nunique()
    mean = _number(estimates.mean(), measure)
    if np.isinf(estimates).any():
        return "infinite, because some held-out rows get a density of 0"
    if seeds == 1:
        return f"{mean} ({_interval(rows.iloc[0])})"
    low, high = _number(estimates.min(), measure), _number(estimates.max(), measure)
    return f"{mean} on average over {seeds:,} seeds (from {low} to {high})"


def _name(contest: Contest, entrant: int) -> str:
    keys = [key for key in contest.keys if not key.startswith("baseline")]
    row = contest.rows.loc[entrant]
    name = describe(row, ["learner", "k", "h", *keys])
    chosen = setting_text(row.get("chosen"))
    return f"{name} (which chose {chosen})" if chosen and len(contest.rows) == 1 else name


def _listed(names: list[str], joint: str = ", ") -> str:
    if len(names) > MOST_NAMED:
        names = [*names[: MOST_NAMED - 1], f"{len(names) - MOST_NAMED + 1:,} more"]
    return (
        f"{joint.join(names[:-1])}{joint.rstrip(', ')} and {names[-1]}" if names[1:] else names[0]
    )


def _one_question(contest: Contest, folds: pd.DataFrame | None) -> list[str]:
    if contest.measure == "flagged":
        return _flagged(contest)
    best, measure = contest.best, _MEASURE_NAMES.get(contest.measure, contest.measure)
    name, figure = _name(contest, best), _figure(contest, best)
    if np.isinf(contest.losses[contest.entrant == best]).any():
        way = "Use a larger h, the Gaussian kernel or evaluator.measure=lscv"
        return [f"The {measure} of {'every setting' if contest.keys else name} is {figure}", way]
    if not contest.keys:
        return [f"The {measure} of {name} is {figure}"]
    first = f"The best is {name}: its {measure} is {figure}"
    winners = contest.entrant[contest.losses.groupby(contest.rows["seed"]).idxmin()].nunique()
    if winners > 1:
        first += ", but the winner changes with the seed"
    level = contest.level_with_best(folds)
    if not level:
        return [first, "Every other setting is shown to be worse", _advice(contest)]
    names = _entrants(contest, level)
    return [first, f"It cannot be told from {names}", _advice(contest)]


def _along_axis(contest: Contest, entrant: int) -> tuple[str, pd.Series]:
    """The axis of an entrant, and the sorted numbers tried on it with all else the same."""
    rows = contest.rows.loc[contest.entrant.unique()]
    axis = "k" if setting_text(rows.at[entrant, "k"]) else "h"
    for key in set(contest.keys) - {axis}:
        texts = rows[key].astype(object).map(setting_text)
        rows = rows[texts == texts[entrant]]
    return axis, pd.to_numeric(rows[axis], errors="coerce").dropna().astype(float).sort_values()


def _entrants(contest: Contest, entrants: list[int]) -> str:
    """Name them all if they lie on one axis, with long runs of neighbours as "3 to 17"."""
    names, left = [], dict.fromkeys(entrants)
    while left and len(names) <= MOST_NAMED:
        first = next(iter(left))
        axis, tried = _along_axis(contest, first)
        row = contest.rows.loc[first].copy()
        if first in tried.index:
            inside = tried.index.isin(list(left))
            runs = tried[inside].groupby(np.cumsum(~inside)[inside])
            spans = [[setting_text(value) for value in run] for _, run in runs]
            row[axis] = ", ".join(
                f"{span[0]} to {span[-1]}" if len(span) > 3 else ", ".join(span) for span in spans
            )
        for named in tried.index if first in tried.index else [first]:
            left.pop(named, None)
        names.append(describe(row, contest.keys))
    return "; or from ".join(names) + (f"; or from {len(left):,} more" if left else "")


def _advice(contest: Contest) -> str:
    if not contest.keys or contest.measure == "flagged":
        return ""
    best = contest.best
    axis, tried = _along_axis(contest, best)
    if best not in tried.index or len(tried) < 2:
        return "The best of several rows flatters itself, so confirm it on new data"
    value, advice = tried[best], "The best of a sweep flatters itself"
    if value == tried.iloc[-1] or (value == tried.iloc[0] and (axis, value) != ("k", 1)):
        way = "larger" if value == tried.iloc[-1] else "smaller"
        advice = f"The best lies at the edge of the sweep, so try a {way} {axis}; it also flatters itself"
    # Outlier detectors and other libraries' estimators (which go by class names) have no auto.
    learner = str(contest.rows.at[best, "learner"])
    if contest.measure == "auc" or learner not in _TUNABLE:
        return f"{advice}, so confirm it on new data"
    return f"{advice}: {axis}=auto gives an honest figure for the tuned learner"


_TUNABLE = """
    knn parzen kde histogram naive knn_density adaptive_kde
    kernel_smoother regressogram running_mean running_line knn_smoother
""".split()  # noqa: SIM905


def _flagged(contest: Contest) -> list[str]:
    first = contest.best
    if not contest.keys:
        found = f"The share of rows that {_name(contest, first)} flags is {_figure(contest, first)}"
    else:
        low, high = (_number(contest.losses.agg(end), "flagged") for end in ("min", "max"))
        found = f"The settings flag from {low} to {high} of the rows"
    return [found, "Without labels that mark the outliers, nothing says which flags are right"]


def _many_questions(found: list[Contest]) -> list[str]:
    parts = []
    for contest in found[:MOST_NAMED]:
        best, measure = contest.best, _MEASURE_NAMES.get(contest.measure, contest.measure)
        mean = contest.rows.loc[contest.entrant == best, "estimate"].astype(float).mean()
        figure = f"{measure} {_number(mean, contest.measure)}"
        parts.append(f"for {contest.title}, {_name(contest, best)} ({figure})")
    if len(found) > MOST_NAMED:
        parts.append(f"and {len(found) - MOST_NAMED:,} more in the table")
    if not any(contest.keys and contest.measure != "flagged" for contest in found):
        return [f"Each case stands alone: {'; '.join(parts)}"]
    return [
        f"The best in each case is: {'; '.join(parts)}",
        "The best of several rows flatters itself, and others may be as good: see the intervals",
    ]


def _one_comparison(row: pd.Series) -> list[str]:
    measure, verdict = row["measure"], row["verdict"]
    ours, theirs = describe(row, ["learner", "k", "h"]), f"the baseline {row['baseline']}"
    figures = (
        f"{_MEASURE_NAMES.get(measure, measure)} {_number(row['estimate'], measure)} against "
        f"{_number(row['baseline_estimate'], measure)}"
    )
    if not np.isfinite(row["diff"]):
        return [
            f"No test of {ours} against {theirs} is possible: {figures}",
            "Some held-out rows get a density of 0, so use evaluator.measure=lscv",
        ]
    figures += f", a difference of {_number(row['diff'], measure)}"
    if verdict == NOT_TESTED:
        return [f"The textbook method does not test {ours} against {theirs}: {figures}"]
    claim = {
        LEARNER_BETTER: f"{ours} is better than {theirs}",
        BASELINE_BETTER: f"{ours} is worse than {theirs}",
        NOT_SHOWN: f"There is no difference shown between {ours} and {theirs}",
    }[verdict]
    test = f"{_interval(row, 'diff_low', 'diff_high')}, p = {row['p_value']:.2g}"
    fitted = row["evaluator"] != "paired_t"
    scope = "This speaks of these two fitted models; evaluator=paired_t compares the algorithms"
    return [f"{claim}: {figures} ({test})", scope if fitted else ""]


def _many_comparisons(rows: pd.DataFrame) -> str:
    counts = rows["verdict"].value_counts()
    phrases = {
        LEARNER_BETTER: "the learner is better in",
        BASELINE_BETTER: "the baseline is better in",
        NOT_SHOWN: "there is no difference shown in",
        NOT_TESTED: "there is no test in",
    }
    parts = [f"{words} {counts[key]:,}" for key, words in phrases.items() if key in counts]
    names = _listed([str(name) for name in rows["baseline"].unique()])
    fitted = "" if (rows["evaluator"] == "paired_t").any() else " (as fitted on this one split)"
    return (
        f"Of {len(rows):,} comparisons with {names}{fitted}, after Holm's adjustment, "
        f"{_listed(parts)}"
    )
