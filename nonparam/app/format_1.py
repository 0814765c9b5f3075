"""Repeating a run whose folder has format 1: what its settings meant, and what has changed."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from nonparam.app.job import FILE_READER, Job, Plan, by_setup

if TYPE_CHECKING:
    from nonparam.app.worker import RunContext
    from nonparam.data import Dataset
    from nonparam.evaluation import Experiment

_OVERRULED = {"subject": "a column of subjects", "time": "a time order", "copies": "copies of rows"}


def pinned(job: Job) -> Job:
    """The job, with what it left unsaid spelled out where that now means something else."""
    data, evaluator = job.config["dataset"], job.config["evaluator"]
    if data.get("_target_") != FILE_READER:
        return job
    data = data | {"group": data.get("group") or "none", "time": "none", "copies": "apart"}
    if evaluator.get("measure") is None and _classifies(job):
        evaluator = evaluator | {"measure": "error"}
    return replace(job, config=job.config | {"dataset": data, "evaluator": evaluator})


def _classifies(job: Job) -> bool:
    from nonparam.app.build import task_and_axis

    return task_and_axis(job.config["learner"])[0] == "classifier"


def unheeded_findings(job: Job, context: RunContext) -> list[str]:
    """What the audit would do with this file, and a faithful repeat does not."""
    from nonparam.checks import InputError
    from nonparam.wording import joined

    node = job.config["dataset"]
    if node.get("_target_") != FILE_READER:
        return []
    group = None if node["group"] == "none" else node["group"]
    way = "so its intervals may be too good. Run its command again to allow for that."
    try:
        findings = context.data(node | {"group": group, "time": None, "copies": None}).findings
    except InputError as refusal:
        return [f"A new run would now stop at this file: {refusal}"]
    found = [_OVERRULED[finding.kind] for finding in findings if finding.kind in _OVERRULED]
    said = f"The file has {joined(found or [''])}, which this run of an earlier release ignores"
    return [f"{said}, {way}"] if found else []


def change_in_columns(description: str, dataset: Dataset) -> str | None:
    """Why the hash differs, if the rows are as many as they were but the features are not."""
    then = re.search(r": ([\d,]+) rows?\b.*?, ([\d,]+) feature", description)
    if not then:
        return None
    rows, features = (int(count.replace(",", "")) for count in then.groups())
    if rows != len(dataset.X) or features == dataset.X.shape[1]:
        return None
    return (
        f"The run used {features} of the columns as features, and now {dataset.X.shape[1]} are: "
        "the rules for identifiers have changed. So the file's hash cannot be checked."
    )


def _chooses_h(experiment: Experiment) -> bool:
    sides = [side for side in experiment.sides if side.adapter.axis == "h"]
    return any(value in ("auto", "cv") for side in sides for value in side.values)


def _refits_to_tune(experiment: Experiment) -> bool:
    tunes_k = experiment.task == "density" and any("auto" in s.values for s in experiment.sides)
    return tunes_k or _chooses_h(experiment)


def _measures(experiment: Experiment, name: str) -> bool:
    return any(measure.name == name for measure in experiment.measures)


_CHANGES: dict[str, Callable[[Experiment], bool]] = {
    "h=auto now chooses one bandwidth for each feature; h=common asks for a single one.": (
        lambda e: _chooses_h(e) and e.dataset.X.shape[1] > 1
    ),
    "h=auto now allows for rounded values, point masses and far rows.": _chooses_h,
    "On large data, auto now leaves out only the groups of the rows that it scores.": (
        lambda e: e.dataset.groups is not None and len(e.dataset.X) > 400 and _refits_to_tune(e)
    ),
    "A density is now scored with rounded values spread over their intervals.": (
        lambda e: e.recording is not None
    ),
    "The running line is now damped where rows are sparse.": (
        lambda e: "running_line" in (e.learner_name, e.baseline_name)
    ),
    "Intervals for squared errors and densities' losses now allow for their skewness.": (
        lambda e: e.task in ("smoother", "density") and e.evaluator.method != "textbook"
    ),
    "The AUC's interval and test are now less cautious.": lambda e: _measures(e, "auc"),
    "Copies of a row now stay on one side of every split.": lambda e: e.dataset.copies is not None,
}


def changes(plan: Plan, context: RunContext) -> list[str]:
    """The changes of method that bear on this plan."""
    found: dict[str, None] = {}
    for job, *_ in by_setup(plan.jobs):
        experiment = context.experiment(job)
        found |= {change: None for change, applies in _CHANGES.items() if applies(experiment)}
    return list(found)
