"""The results as people read them: the columns that matter, as short strings."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import pandas as pd

_SETTINGS = ("dataset", "scaler", "learner", "k", "h", "baseline", "evaluator", "seed")


def setting_text(value: Any) -> str:
    """A setting as it would be typed; blank where it does not apply.

    >>> [setting_text(value) for value in (5.0, 0.30000000000000004, "auto", None)]
    ['5', '0.3', 'auto', '']
    """
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, Real) and not isinstance(value, int):
        number = float(value)
        return f"{number:.0f}" if number.is_integer() and abs(number) < 1e15 else f"{number:.12g}"
    return str(value)


def number_text(value: Any, beside: Any = 0.0) -> str:
    """A measured number, to four decimals or, where those say too little or much, four figures.

    The end of an interval is rounded no finer than the other end, `beside`.

    >>> [number_text(value) for value in (0.25, 1.23456e-7, 2999.6)]
    ['0.2500', '1.235e-07', '3000']
    """
    if pd.isna(value):
        return ""
    if value == 0 or 1e-3 <= max(abs(value), abs(beside)) < 10:
        return f"{value + 0.0:.4f}"  # adding zero turns -0.0 into 0.0
    return f"{value:.0f}" if 1e3 <= abs(value) < 1e7 else f"{value:.4g}"


def varying_settings(results: pd.DataFrame, swept: Sequence[str] = ()) -> list[str]:
    """The settings that tell the rows apart: the usual ones and those in `swept`."""
    keys = dict.fromkeys([*_SETTINGS[:-1], *swept, _SETTINGS[-1]])
    return [key for key in keys if key in results and results[key].map(setting_text).nunique() > 1]


def display_table(results: pd.DataFrame, swept: Sequence[str] = ()) -> pd.DataFrame:
    """One row of strings per result, without the columns that are blank or say nothing.

    >>> results = pd.DataFrame({"learner": "knn", "k": [1, 3], "measure": "error",
    ...     "estimate": [0.2, 0.1], "ci_low": [0.1, 0.05], "ci_high": [0.3, 0.2],
    ...     "confidence": 0.95})
    >>> display_table(results, ["k"])
      learner  k   error      95% interval
    0     knn  1  0.2000  [0.1000, 0.3000]
    1     knn  3  0.1000  [0.0500, 0.2000]
    """
    blank = pd.Series(None, index=results.index, dtype=object)

    def settings(key: str) -> pd.Series:
        return results.get(key, blank).map(setting_text)

    def numbers(key: str) -> pd.Series:
        return results.get(key, blank).map(number_text)

    def interval(low: str, high: str) -> list[str]:
        return [
            "" if pd.isna(a) or pd.isna(b) else f"[{number_text(a, b)}, {number_text(b, a)}]"
            for a, b in zip(results.get(low, blank), results.get(high, blank), strict=True)
        ]

    measures = set(settings("measure")) - {""}
    levels = set(settings("confidence")) - {""}
    level = f"{100 * float(min(levels)):.6g}% " if len(levels) == 1 else ""
    wanted = {"learner", "k", "h", *varying_settings(results, swept)}
    table: dict[str, Any] = {key: settings(key) for key in (*_SETTINGS, *swept) if key in wanted}
    table["chosen"] = results.get("chosen", blank).map(_chosen_text)
    if len(measures) > 1:
        table["measure"] = settings("measure")
    table[min(measures) if len(measures) == 1 else "estimate"] = numbers("estimate")
    compared = results.get("diff", blank).notna().all()
    if not compared:  # a comparison's own interval is the one to read, and room is short
        table[f"{level}interval"] = interval("ci_low", "ci_high")
    table["baseline"] = settings("baseline")
    table["its estimate"] = numbers("baseline_estimate")
    table["diff"] = numbers("diff")
    table[f"{level}interval" if compared else "diff interval"] = interval("diff_low", "diff_high")
    several = results.get("p_adjusted", blank).count() > 1
    table["p (Holm)" if several else "p"] = numbers("p_adjusted")
    table["verdict"] = settings("verdict")
    if settings("method").str.contains("textbook").any():
        table["method"] = settings("method")
    table["stored"] = results.get("n_stored", blank).map(_chosen_text)
    if (results.get("n_empty", blank).dropna() > 0).any():
        table["empty"] = settings("n_empty")
    table["rows flagged"] = settings("n_flagged")
    table["recall"] = numbers("recall")
    if (settings("status") == "failed").any():
        table["status"], table["reason"] = settings("status"), settings("reason")
    shown = pd.DataFrame(table, index=results.index, dtype=object)
    return shown.loc[:, (shown != "").any()]


def _chosen_text(value: Any) -> str:
    """A value that the run found, which may be a mean over folds: four figures are plenty."""
    if isinstance(value, float) and abs(value) < 1e4:
        return f"{value:.4g}"
    return setting_text(value)


def point_names(rows: pd.DataFrame, keys: Sequence[str]) -> list[str]:
    """Each row's settings in a few words, such as "knn, k=5, scaler=none"."""
    present = [key for key in dict.fromkeys(keys) if key in rows]
    columns = [
        [_named(key, setting_text(value)) for value in rows[key]]
        for key in sorted(present, key=lambda key: key != "learner")
    ]
    return [
        ", ".join(filter(None, words)) for words in zip([""] * len(rows), *columns, strict=True)
    ]


def _named(key: str, text: str) -> str:
    if key in ("learner", "dataset") or not text:
        return text
    return f"{key.removeprefix('learner.').removeprefix('dataset.')}={text}"
