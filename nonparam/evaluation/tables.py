"""Tallies as the three tables of a run: results, folds and outlier scores."""

from typing import Any

import numpy as np
import pandas as pd

from nonparam.evaluation.estimators import Value
from nonparam.evaluation.judge import compare, estimate, method_used
from nonparam.evaluation.tally import Tally
from nonparam.evaluation.verdicts import verdicts
from nonparam.stats import holm


def _middle(by_fold: np.ndarray, axis: int) -> np.ndarray:
    """The lower median, which is a value that some fold really chose."""
    return np.sort(by_fold, axis=axis)[:, (by_fold.shape[1] - 1) // 2]


# How the folds' figures become one.
_SUMMARIES: dict[str, Any] = {
    "chosen": _middle,
    "n_stored": np.mean,
    "cost": np.mean,
    "n_empty": np.sum,
    "n_flagged": np.sum,
    "recall": np.mean,
}


def reasons_of(tally: Tally, baseline: Tally | None) -> dict[int, str]:
    """Why each failed row failed. A baseline's failure is that of every row."""
    if baseline is None or not baseline.reasons:
        return tally.reasons
    return dict.fromkeys(range(len(tally.values)), f"The baseline failed. {baseline.reasons[0]}")


def results_table(tally: Tally, baseline: Tally | None) -> pd.DataFrame:
    """One row per value, with Holm's adjustment over these rows."""
    setup, reasons = tally.setup, reasons_of(tally, baseline)
    ok = np.ones(len(tally.values), dtype=bool)
    ok[list(reasons)] = False

    def if_ok(numbers: Any) -> np.ndarray:
        return np.where(ok, numbers, np.nan)

    found = estimate(tally)
    n_test = round(tally.n_test.mean())
    columns = {
        "dataset": setup.dataset.name,
        "scaler": setup.scaler,
        "learner": setup.learner_name,
        "k": _axis_column(tally, "k"),
        "h": _axis_column(tally, "h"),
        "seed": setup.seed,
        "evaluator": setup.evaluator.name,
        "measure": setup.measure,
        "estimate": if_ok(found.estimate),
        "ci_low": if_ok(found.low),
        "ci_high": if_ok(found.high),
        "confidence": setup.evaluator.confidence,
        "method": method_used(tally),
        "n_train": int(tally.n_train[0] + tally.n_test[0]) - n_test,
        "n_test": n_test,
        "status": np.where(ok, "ok", "failed"),
    }
    if reasons:
        columns["reason"] = [reasons.get(position) for position in range(len(ok))]
    for name, summary in _SUMMARIES.items():
        if name in tally.extras:
            columns[name] = _typed(tally, name, if_ok(summary(tally.extras[name], axis=1)))
    if baseline is not None:
        diff, low, high, p_value = map(if_ok, compare(tally, baseline))
        columns["baseline"] = setup.baseline_name
        columns["baseline_estimate"] = if_ok(estimate(baseline).estimate)
        for name in ("chosen", "recall"):
            if name in baseline.extras:
                figure = if_ok(_SUMMARIES[name](baseline.extras[name], axis=1))
                columns[f"baseline_{name}"] = _typed(baseline, name, figure)
        adjusted = holm(p_value)
        columns.update(diff=diff, diff_low=low, diff_high=high, p_value=p_value)
        verdict = verdicts(diff, adjusted, setup.evaluator.confidence, setup.measure, ok)
        columns.update(p_adjusted=adjusted, verdict=verdict)
    return pd.DataFrame(columns, copy=False)


def _axis_column(tally: Tally, axis: str) -> Any:
    values: list[Value] = tally.values if tally.axis == axis else [None] * len(tally.values)
    if any(isinstance(value, str) for value in values):
        number = int if axis == "k" else float
        return np.array([v if isinstance(v, str) else number(v or 0) for v in values], dtype=object)
    numbers = np.array(values, dtype=float)
    return _whole(numbers) if axis == "k" else numbers


def _whole(numbers: np.ndarray) -> Any:
    """Whole numbers with blanks, which stay whole when tables are joined."""
    blank = np.isnan(numbers)
    return pd.arrays.IntegerArray(np.where(blank, 0, numbers).astype(np.int64), blank)


def _typed(tally: Tally, name: str, numbers: np.ndarray) -> Any:
    whole = name in ("n_empty", "n_flagged") or (name == "chosen" and tally.axis == "k")
    return _whole(numbers) if whole else numbers


def _finished(tally: Tally, baseline: Tally | None) -> np.ndarray:
    return np.setdiff1d(np.arange(len(tally.values)), list(reasons_of(tally, baseline))).astype(int)


def folds_table(tally: Tally, baseline: Tally | None) -> pd.DataFrame:
    """One row per fold of each value that did not fail."""
    points, count = _finished(tally, baseline), tally.splits.count
    columns = {
        "point": np.repeat(points, count),
        "fold": np.tile(np.arange(count), len(points)),
        "n_train": np.tile(tally.n_train, len(points)),
        "n_test": np.tile(tally.n_test, len(points)),
        "estimate": tally.losses[points].ravel(),
    }
    if tally.n_groups is not None:
        columns["n_groups"] = np.tile(tally.n_groups, len(points))
    for name in _SUMMARIES:
        if name in tally.extras:
            columns[name] = _typed(tally, name, tally.extras[name][points].ravel())
    if baseline is not None:
        if tally.setup.evaluator.name == "two_hypothesis":
            columns["baseline_n_test"] = np.tile(baseline.n_test, len(points))
        columns["baseline_estimate"] = np.tile(baseline.losses[0], len(points))
        with np.errstate(invalid="ignore"):  # both may be infinite
            columns["diff"] = columns["estimate"] - columns["baseline_estimate"]
    return pd.DataFrame(columns, copy=False)


def scores_table(tally: Tally, baseline: Tally | None) -> pd.DataFrame | None:
    """Every row of the data at each value, in the data's order. Higher scores are stranger."""
    setup, data = tally.setup, tally.setup.dataset
    if not setup.finds_outliers:
        return None
    points, rows = _finished(tally, baseline), len(data.X)
    numbers = np.arange(rows) if data.row_numbers is None else data.row_numbers
    scores = tally.scores[points].ravel()
    unknown = np.isnan(scores) | (not tally.can_flag)
    columns = {"point": np.repeat(points, rows), "row": np.tile(numbers, len(points))}
    if data.is_test is not None:
        parts = np.tile(data.is_test.astype(np.int8), len(points))
        columns["split"] = pd.Categorical.from_codes(parts, ["train", "test"])
    columns["score"] = scores
    columns["flagged"] = tally.flags[points].ravel()
    if unknown.any():
        columns["flagged"] = pd.arrays.BooleanArray(columns["flagged"], unknown)
    if setup.measure == "auc":
        columns["is_outlier"] = np.tile(setup.is_outlier, len(points))
    return pd.DataFrame(columns, copy=False)
