"""The type of every setting in conf/, so that a bad value is refused before anything heavy loads.

What depends on the data (k against the number of rows, say) is left to `Experiment.check`.
"""

import math
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from nonparam.checks import (
    DENSITY_RULES,
    INDEXES,
    KERNELS,
    METRICS,
    InputError,
    check_choice,
    check_count,
    check_positive,
)

GROUPS = ("dataset", "scaler", "learner", "baseline", "evaluator")
SHORTHANDS = ("k", "h", "metric", "index", "kernel")
RUN_KEYS = ("out", "predict", "figures")  # of the whole run, so never swept
PATH_KEYS = {"dataset.path", "dataset.test_path", "out", "predict"}
COLUMN_KEYS = {f"dataset.{key}" for key in ("target", "split", "group", "sheet", "encoding")}
LIST_KEYS = {"dataset.features", "dataset.categorical", "figures"}
TASKS = ("classifier", "density", "smoother", "outlier")
MAX_SEED = 2**32 - 1

Check = Callable[..., None]


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)


def _needs(what: str, holds: Callable[[Any], bool]) -> Check:
    def check(key: str, value: Any, owner: str = "") -> None:
        if not holds(value):
            whose = f" for {owner}" if owner else ""
            raise InputError(f"{key}={value}{whose} is not allowed. Give {what}.")

    return check


def _one_of(choices: Collection[str]) -> Check:
    return partial(check_choice, choices=choices)


def _or_null(check: Check) -> Check:
    return lambda key, value, owner: None if value is None else check(key, value, owner=owner)


check_seed = _needs(
    f"a whole number from 0 to {MAX_SEED}", lambda v: type(v) is int and 0 <= v <= MAX_SEED
)
_flag = _needs("true or false", lambda v: isinstance(v, bool))
_number = _needs("a finite number", _is_number)
_not_negative = _needs("a finite number of 0 or more", lambda v: _is_number(v) and v >= 0)
_whole = _needs("a whole number of 0 or more", lambda v: type(v) is int and v >= 0)
_list = _needs("a list, such as [1,2]", lambda v: isinstance(v, list))

_LEARNER: dict[str, Check] = {
    "metric": _one_of(METRICS),
    "index": _one_of(INDEXES),
    "kernel": _one_of(KERNELS),
    "variant": _one_of(("breunig", "ratio")),
    "epochs": check_count,
    "rate": check_positive,
    "threshold": check_positive,
    "penalty": _not_negative,
    "origin": _needs("a number or a list", lambda v: _is_number(v) or isinstance(v, list)),
    "weights": _or_null(_list),
    "shuffle": _flag,
    "pocket": _flag,
    "random_state": _or_null(check_seed),
}
TYPES: dict[str, dict[str, Check]] = {
    "dataset": {
        "seed": _or_null(check_seed),
        "noise_features": _whole,
        "n": _or_null(check_count),
        "features": _or_null(_list),
    },
    "scaler": {},
    "learner": _LEARNER,
    "baseline": _LEARNER,
    "evaluator": {
        "confidence": _needs("a number between 0 and 1", lambda v: _is_number(v) and 0 < v < 1),
        "folds": _needs("a whole number of 2 or more", lambda v: type(v) is int and v >= 2),
    },
}


def check_axis(key: str, value: Any, owner: str, task: str | None) -> None:
    """Refuse a k or h that no data could make right."""
    if key.endswith("k"):
        check_count(key, value, owner, rules=() if task == "outlier" else ("auto",))
        return
    try:
        check_positive(key, value, owner, DENSITY_RULES if task == "density" else ("auto",))
    except InputError as error:
        comma = " A comma separates values: write 0.5, not 0,5." if value == 0 else ""
        raise InputError(f"{error}{comma}") from None


def check_node(group: str, owner: str, node: dict[str, Any]) -> None:
    """Check the settings of one option. Code from elsewhere checks its own."""
    if "task" in node:
        check_choice(f"{group}.task", node["task"], TASKS, owner)
    if missing := [key for key, value in node.items() if value == "???"]:
        raise InputError(f"{group}={owner} needs a value for {group}.{missing[0]}.")
    if not is_ours(node):
        return
    for key, value in node.items():
        if key in ("k", "h") and group in ("learner", "baseline"):
            name = key if group == "learner" else f"{group}.{key}"
            check_axis(name, value, owner, node.get("task"))
        elif check := TYPES[group].get(key):
            check(f"{group}.{key}", value, owner=owner)


def is_ours(node: dict[str, Any]) -> bool:
    return str(node.get("_target_", "nonparam.")).startswith("nonparam.")
