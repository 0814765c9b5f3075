"""The jobs' outcomes as the run's tables. Fresh, stored or from afar, they take this one way."""

import json
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from nonparam.app.job import Job, Plan
from nonparam.app.worker import Outcome
from nonparam.evaluation import finish

Columns = dict[str, Any]

_FIRST = ("dataset", "scaler", "learner", "k", "h")
_ALWAYS = """
    seed evaluator measure estimate ci_low ci_high confidence method n_train n_test status
""".split()  # noqa: SIM905


def gather(plan: Plan, outcomes: list[Outcome]) -> dict[str, pd.DataFrame]:
    """results, folds and, for outliers, scores. `point` is a row's position in results."""
    results = _join(
        [
            outcome["results"] | _settings(job)
            for job, outcome in zip(plan.jobs, outcomes, strict=True)
        ]
    )
    own = [key for key in plan.swept if key not in (*_ALWAYS, "baseline")]
    order = list(dict.fromkeys([*_FIRST, *own, *_ALWAYS, *results]))
    tables = {"results": finish(results.reindex(columns=order))}
    starts = np.cumsum([0, *(job.n_points for job in plan.jobs)])
    naming = {"folds": [*_FIRST, *plan.swept, "seed"], "scores": plan.swept}
    for name, keys in naming.items():
        parts = [
            outcome[name] | {"point": np.asarray(outcome[name]["point"], dtype=int) + start}
            for outcome, start in zip(outcomes, starts, strict=False)
            if name in outcome
        ]
        if parts or name == "folds":
            table = _join(parts or [{"point": np.arange(0), "fold": [], "estimate": []}])
            settings = tables["results"].reindex(columns=list(dict.fromkeys(keys)))
            settings = settings.take(table["point"]).reset_index(drop=True)
            tables[name] = pd.concat([table[["point"]], settings, table.iloc[:, 1:]], axis=1)
    return tables


def _settings(job: Job) -> Columns:
    settings = {"dataset": job.names["dataset"], **job.swept}
    return {key: [_cell(value)] * job.n_points for key, value in settings.items()}


def _cell(value: Any) -> Any:
    """A swept value. Null is spelled out, since a blank means that the key does not apply."""
    plain = isinstance(value, str | int | float)
    return value if plain else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _join(parts: list[Columns]) -> pd.DataFrame:
    """Stack the parts column by column: `pd.concat` costs a millisecond for each."""
    sizes = [len(next(iter(part.values()))) for part in parts]
    # The fullest part sets the order, so that a failed job does not disturb it.
    fullest = max(parts, key=len)
    names = dict.fromkeys(chain(fullest, *parts))
    return pd.DataFrame(
        {
            name: _column(
                [part.get(name, [None] * n) for part, n in zip(parts, sizes, strict=True)]
            )
            for name in names
        }
    )


def _column(pieces: list[Any]) -> Any:
    """One column, in which whole numbers stay whole beside blanks, fractions or text."""
    if all(isinstance(piece, np.ndarray) for piece in pieces):
        return np.concatenate(pieces)
    cells = [c for piece in pieces for c in (piece if isinstance(piece, list) else piece.tolist())]
    kinds = set(map(type, cells))
    if kinds <= {float, type(None)} or kinds in ({int}, {bool}):
        return np.array(cells, dtype=float if kinds - {int, bool} else None)
    if kinds == {int, type(None)}:
        return pd.array(cells, dtype="Int64")
    return pd.Series(cells, dtype=object)
