"""Numbers, settings and rows of results in words."""

import numpy as np
import pandas as pd

from nonparam.evaluation.evaluator import RATES

MOST_NAMED = 5
_MEASURE_NAMES = {"auc": "ROC AUC", "mse": "mean squared error", "flagged": "share of flagged rows"}


def measure_text(measure: str) -> str:
    return _MEASURE_NAMES.get(measure, measure)


def setting_text(value: object) -> str:
    """A setting, to four figures; blank where it does not apply."""
    if isinstance(value, float):
        return "" if np.isnan(value) else f"{value:.0f}" if value.is_integer() else f"{value:.4g}"
    return "" if value is None or value is pd.NA else str(value)


def number_text(value: float, measure: str, unit: str = "%") -> str:
    """An estimate. Rates are in hundredths, followed by `unit`."""
    if np.isinf(value):
        return "infinite"
    if measure in RATES:
        return f"{100 * value:{'.2g' if 0 < abs(value) < 0.01 else '.1f'}}{unit}"
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e9 else f"{value:.4g}"


def interval_text(row: pd.Series, of: str = "ci") -> str:
    """The interval of a row's estimate (`of="ci"`) or of its difference (`of="diff"`)."""
    unit = "%" if of == "ci" else ""
    low, high = (number_text(row[f"{of}_{end}"], row["measure"], unit) for end in ("low", "high"))
    textbook = "textbook " if row["method"] == "textbook" else ""
    return f"{100 * row['confidence']:.6g}% {textbook}interval {low} to {high}"


def row_text(row: pd.Series, keys: list[str]) -> str:
    """A row's settings, such as "knn with k=5, scaler=none"."""
    texts = {key: setting_text(row[key]) for key in keys if key in row}
    name = texts.pop("learner", "")
    settings = ", ".join(f"{key}={text}" for key, text in texts.items() if text)
    return f"{name} with {settings}" if name and settings else name or settings


def listed(names: list[str], last: str = "and") -> str:
    """Names in a sentence, cut short where they are many."""
    if len(names) > MOST_NAMED:
        names = [*names[: MOST_NAMED - 1], f"{len(names) - MOST_NAMED + 1:,} more"]
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if names[1:] else names[0]


def values_text(tried: pd.Series, wanted: np.ndarray) -> str:
    """The wanted ones of the sorted values tried, with long runs as ranges.

    >>> values_text(pd.Series([1, 3, 5, 7, 9, 11]), np.array([1, 0, 1, 1, 1, 1], dtype=bool))
    '1 or 5 to 11'
    """
    names = []
    for _, run in tried[wanted].groupby(np.cumsum(~wanted)[wanted]):
        texts = [setting_text(value) for value in run]
        names += [f"{texts[0]} to {texts[-1]}"] if len(texts) > 3 else texts
    return f"{', '.join(names[:-1])} or {names[-1]}" if names[1:] else names[0]
