"""From a job's config to objects. Each process makes a data set or an estimator only once."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hydra.errors import InstantiationException
from hydra.utils import instantiate

from nonparam.app.interpolation import literal
from nonparam.app.job import FILE_READER, Job, Node
from nonparam.app.signatures import target_of
from nonparam.app.terminal import readable
from nonparam.checks import InputError

if TYPE_CHECKING:
    from nonparam.data import Dataset
    from nonparam.evaluation import Experiment

_MOST_BYTES_KEPT = 2**29
_files: dict[tuple[str, ...], Dataset] = {}  # the last used comes last


def allow_imports_from(folders: Iterable[str]) -> None:
    """Let `_target_` name the user's own modules. They come last, so they hide nothing."""
    sys.path += [folder for folder in folders if folder not in sys.path]


def task_and_axis(learner: Node) -> tuple[str | None, str | None]:
    from nonparam.evaluation import axis_of, task_of

    built = estimator(learner)
    return task_of(built), axis_of(built)


def estimator(node: Node) -> Any:
    return _estimator(json.dumps(node))


@lru_cache(maxsize=256)
def _estimator(text: str) -> Any:
    return _call(json.loads(text))


def _call(node: Node) -> Any:
    """Call the config's target. Its `${...}` were filled in by the plan; any left are just text."""
    target, given = target_of(node), {k: v for k, v in node.items() if k != "task"}
    settings = {key: value for key, value in given.items() if key != "_target_"}
    try:
        # Hydra takes longer than a small job. Only its own keys, as a nested _target_, need it.
        if '"_' not in json.dumps(settings, default=str):
            return target(**settings)
        return instantiate(literal(given), _convert_="all")
    except Exception as error:  # a user's target may raise anything
        is_wrapped = isinstance(error, InstantiationException)
        cause = (error.__cause__ or error) if is_wrapped else error
        if isinstance(cause, InputError | MemoryError):
            raise cause from None
        raise InputError(f"{node['_target_']} cannot be made: {cause}") from None


def dataset(node: str, name: str, directory: str, run_id: str) -> Dataset:
    """`run_id` keeps a long-lived worker from serving one run the files of another."""
    if json.loads(node).get("_target_") != FILE_READER:
        return _generate(node, name, directory, run_id)
    # Apart, so that a thousand generated sets do not push out a file that took long to read.
    key = (node, directory, run_id)
    _files[key] = _files.pop(key) if key in _files else _make(node, name, directory, run_id)
    while len(_files) > 1 and sum(kept.X.nbytes for kept in _files.values()) > _MOST_BYTES_KEPT:
        del _files[next(iter(_files))]
    return _files[key]


def _make(text: str, name: str, directory: str, run_id: str) -> Dataset:
    from nonparam.data import Dataset, from_arrays

    node = json.loads(text)
    if node.get("_target_") == FILE_READER:
        paths = [key for key in ("path", "test_path") if node.get(key) is not None]
        node |= {key: locate(node[key], directory) for key in paths}
    made = _call(node)
    if not isinstance(made, Dataset):
        made = from_arrays(*made) if isinstance(made, tuple) else from_arrays(made)
    return replace(made, name=readable(made.name) if made.own_file else name)


_generate = lru_cache(maxsize=2)(_make)


def locate(path: object, directory: str) -> Path:
    """A path as typed in `directory`. It stays as typed where it can, for messages' sake."""
    typed = Path(str(path)).expanduser()
    return typed if Path(directory) == Path.cwd() else Path(directory, typed)


def experiment(job: Job, data: Dataset) -> Experiment:
    from nonparam.evaluation import Evaluator, Experiment

    config = job.config
    try:
        evaluator = Evaluator(**config["evaluator"])
    except TypeError as error:
        raise InputError(f"evaluator={job.names['evaluator']}: {error}.") from None
    return Experiment(
        dataset=data,
        learner=estimator(config["learner"]),
        learner_name=job.names["learner"],
        baseline=estimator(config["baseline"]) if "baseline" in config else None,
        baseline_name=job.names.get("baseline"),
        evaluator=evaluator,
        scaler=config["scaler"].get("name", job.names["scaler"]) if "scaler" in config else None,
        seed=job.seed,
        values=job.values,
        rivals_task=job.rivals_task,
    )
