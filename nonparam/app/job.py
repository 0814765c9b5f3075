"""A job: one setting of every key but k or h, as plain data that can travel and be stored."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any

Node = dict[str, Any]


@dataclass(frozen=True)
class Job:
    """`names` and `config` go by group. `values` are the k or h that one computation covers."""

    names: dict[str, str]
    config: dict[str, Node]
    swept: dict[str, Any]  # its cells in the columns of swept keys
    axis: str | None
    values: list[Any] | None
    seed: int

    @property
    def n_points(self) -> int:
        return len(self.values or [None])

    @cached_property
    def digest(self) -> str:
        return digest([self.names, self.config, self.swept, self.values, self.seed])

    @property
    def draws_data(self) -> bool:
        """Drawn data follow from the seed, but their last bits may differ between machines."""
        return "seed" in self.config["dataset"]

    @property
    def data(self) -> str:
        """The data set's config as text, with the seed filled in: equal text, equal data."""
        node = self.config["dataset"]
        follows = node.get("seed", 0) is None
        return json.dumps({**node, "seed": self.seed} if follows else node, sort_keys=True)


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:24]


def by_setup(jobs: list[Job]) -> list[list[Job]]:
    """Runs of jobs that differ in the seed alone."""
    return [list(run) for _, run in groupby(jobs, lambda job: replace(job, seed=0))]


def describe_jobs(jobs: list[Job]) -> list[Node]:
    """The resolved config, as the manifest and `--cfg` show it."""
    return [
        {
            "names": first.names,
            **first.config,
            "swept": first.swept,
            "axis": first.axis,
            "values": first.values,
            "seeds": [job.seed for job in (first, *others)],
        }
        for first, *others in by_setup(jobs)
    ]


def jobs_from(setups: list[Node]) -> list[Job]:
    """The inverse of `describe_jobs`."""
    return [
        Job(s["names"], {g: s[g] for g in s["names"]}, s["swept"], s["axis"], s["values"], seed)
        for s in setups
        for seed in s["seeds"]
    ]


@dataclass(frozen=True)
class Plan:
    """All that a run will do. Relative paths in it start from `directory`."""

    jobs: list[Job]
    swept: list[str]
    predict: str | None
    figures: list[str] | None
    directory: str

    @cached_property
    def points(self) -> list[tuple[Job, Any]]:
        """The job and the k or h of each row of the results."""
        return [(job, value) for job in self.jobs for value in job.values or [None]]
