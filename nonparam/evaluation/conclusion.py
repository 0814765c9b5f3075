"""What a run shows, in one to three plain sentences."""

import numpy as np
import pandas as pd

from nonparam import learners
from nonparam.evaluation.ranking import Contest, contests
from nonparam.evaluation.verdicts import BASELINE_BETTER, LEARNER_BETTER, NOT_SHOWN, NOT_TESTED
from nonparam.evaluation.wording import (
    MOST_NAMED,
    interval_text,
    listed,
    measure_text,
    number_text,
    row_text,
    setting_text,
    values_text,
)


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
    rows = found[0].results
    compared = rows[rows["verdict"].notna()] if "verdict" in rows else rows[:0]
    if len(rows) == len(compared) == 1:
        sentences = _one_comparison(rows.iloc[0])
    else:
        sentences = _one_question(found[0], folds) if len(found) == 1 else _many_questions(found)
        if len(compared):
            sentences.insert(0, _many_comparisons(compared))
    if failed := len(results) - len(rows):
        sentences[0] += f" ({failed:,} of {len(results):,} points failed)"
    return " ".join(f"{sentence}." for sentence in sentences)


def _one_question(contest: Contest, folds: pd.DataFrame | None) -> list[str]:
    best, measure = contest.best, measure_text(contest.measure)
    name, figure = _name(contest, best), _figure(contest, best)
    if contest.measure == "flagged":
        low, high = (number_text(contest.losses.agg(end), "flagged") for end in ("min", "max"))
        found = f"The share of rows that {name} flags is {figure}"
        if contest.keys:
            found = f"The settings flag from {low} to {high} of the rows"
        return [found, "Without labels that mark the outliers, nothing says which flags are right"]
    if np.isinf(contest.losses[contest.entrant == best]).any():
        way = "Use a larger h, the Gaussian kernel or evaluator.measure=lscv"
        return [f"The {measure} of {'every setting' if contest.keys else name} is {figure}", way]
    if not contest.keys:
        return [f"The {measure} of {name} is {figure}"]
    clauses = [f"The best is {name}, whose {measure} is {figure}"]
    winners = contest.entrant[contest.losses.groupby(contest.rows["seed"]).idxmin()]
    if winners.nunique() > 1:
        clauses.append("the winner changes with the seed")
    if level := contest.level_with_best(folds):
        clauses.append(f"it cannot be told from {_names(contest, level)}")
    else:
        clauses.append("every other setting is shown to be worse")
    return ["; ".join(clauses), _advice(contest, best)]


def _figure(contest: Contest, entrant: int) -> str:
    """An entrant's estimate with its interval or, over several seeds, with its range."""
    rows = contest.rows[contest.entrant == entrant]
    estimates, seeds = rows["estimate"].astype(float), rows["seed"].nunique()
    if np.isinf(estimates).any():
        return "infinite, because some held-out rows get a density of 0"
    mean, low, high = (
        number_text(estimates.agg(f), contest.measure) for f in ("mean", "min", "max")
    )
    if seeds == 1:
        return f"{mean} ({interval_text(rows.iloc[0])})"
    return f"{mean} on average over {seeds:,} seeds (from {low} to {high})"


def _name(contest: Contest, entrant: int) -> str:
    row = contest.rows.loc[entrant]
    name = row_text(row, ["learner", "k", "h", *contest.keys])
    chosen = setting_text(row.get("chosen"))
    return f"{name} (which chose {chosen})" if chosen and len(contest.rows) == 1 else name


def _names(contest: Contest, entrants: list[int]) -> str:
    """These entrants, with those that differ only in k or h named together."""
    names: list[str] = []
    left = dict.fromkeys(entrants)
    while left and len(names) < MOST_NAMED:
        first = next(iter(left))
        row, named = contest.rows.loc[first].astype(object), [first]
        axis, tried = contest.along_axis(first)
        if first in tried.index:
            row[axis], named = values_text(tried, tried.index.isin(list(left))), tried.index
        for entrant in named:
            left.pop(entrant, None)
        names.append(row_text(row, contest.keys))
    return ", nor from ".join([*names, f"{len(left):,} more"] if left else names)


def _advice(contest: Contest, best: int) -> str:
    axis, tried = contest.along_axis(best)
    if best not in tried.index or len(tried) < 2:
        return "The best of several rows flatters itself, so confirm it on new data"
    value, advice = tried[best], "The best of a sweep flatters itself"
    if value == tried.iloc[-1] or (value == tried.iloc[0] and (axis, value) != ("k", 1)):
        way = "larger" if value == tried.iloc[-1] else "smaller"
        edge = f"The best lies at the edge of the sweep, so try a {way} {axis}"
        advice = f"{edge}; it also flatters itself"
    if contest.measure == "auc" or not _has_auto(contest.rows.at[best, "learner"]):
        return f"{advice}, so confirm it on new data"
    return f"{advice}: {axis}=auto gives an honest figure for the tuned learner"


def _has_auto(name: str) -> bool:
    kinds = vars(learners).values()
    return any(getattr(kind, "name", "") == name and "auto" in kind.rules for kind in kinds)


def _many_questions(found: list[Contest]) -> list[str]:
    parts = []
    for contest in found[:MOST_NAMED]:
        mean = contest.rows.loc[contest.entrant == contest.best, "estimate"].astype(float).mean()
        figure = f"{measure_text(contest.measure)} {number_text(mean, contest.measure)}"
        parts.append(f"for {contest.title}, {_name(contest, contest.best)} ({figure})")
    if len(found) > MOST_NAMED:
        parts.append(f"and {len(found) - MOST_NAMED:,} more in the table")
    if not any(contest.keys and contest.measure != "flagged" for contest in found[:MOST_NAMED]):
        return [f"Each case stands alone: {'; '.join(parts)}"]
    return [
        f"The best in each case is: {'; '.join(parts)}",
        "The best of several rows flatters itself, and others may be as good: see the intervals",
    ]


def _one_comparison(row: pd.Series) -> list[str]:
    measure, verdict = row["measure"], row["verdict"]
    ours, theirs = row_text(row, ["learner", "k", "h"]), f"the baseline {row['baseline']}"
    figures = (
        f"{measure_text(measure)} {number_text(row['estimate'], measure)} against "
        f"{number_text(row['baseline_estimate'], measure)}"
    )
    if not np.isfinite(row["diff"]):
        return [
            f"No test of {ours} against {theirs} is possible: {figures}",
            "Some held-out rows get a density of 0, so use evaluator.measure=lscv",
        ]
    figures += f", a difference of {number_text(row['diff'], measure, ' points')}"
    if verdict == NOT_TESTED:
        return [f"The textbook method does not test {ours} against {theirs}: {figures}"]
    claim = {
        LEARNER_BETTER: f"The learner {ours} is better than {theirs}",
        BASELINE_BETTER: f"The learner {ours} is worse than {theirs}",
        NOT_SHOWN: f"There is no difference shown between {ours} and {theirs}",
    }[verdict]
    found = f"{claim}: {figures} ({interval_text(row, 'diff')}, p = {row['p_value']:.2g})"
    scope = "This speaks of these two fitted models; evaluator=paired_t compares the algorithms"
    return [found] if row["evaluator"] == "paired_t" else [found, scope]


def _many_comparisons(rows: pd.DataFrame) -> str:
    phrases = {
        LEARNER_BETTER: "the learner is better in",
        BASELINE_BETTER: "the baseline is better in",
        NOT_SHOWN: "there is no difference shown in",
        NOT_TESTED: "there is no test in",
    }
    counts = rows["verdict"].value_counts()
    parts = [f"{words} {counts[key]:,}" for key, words in phrases.items() if key in counts]
    if len(counts) == 1:
        only = counts.index[0]
        parts = [f"{phrases[only]} {'any' if only in (NOT_SHOWN, NOT_TESTED) else 'all'}"]
    names = listed([str(name) for name in rows["baseline"].unique()])
    fitted = "" if (rows["evaluator"] == "paired_t").any() else " (of the models as fitted)"
    return (
        f"Of {len(rows):,} comparisons with the baseline {names}{fitted}, after Holm's "
        f"adjustment, {listed(parts)}"
    )
