"""From settings to jobs: defaults follow from what is named, and each option takes its own keys."""

import json
import math
import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import product
from pathlib import Path
from typing import Any

from hydra.core.override_parser.types import Glob
from omegaconf import OmegaConf

from nonparam.app import build
from nonparam.app.catalog import Catalog, is_for_hydra
from nonparam.app.job import Job, Node, Plan
from nonparam.app.schema import GROUPS, RUN_KEYS, SHORTHANDS, check_axis, check_node, check_seed
from nonparam.app.settings import Setting, check_size, read_setting
from nonparam.checks import InputError
from nonparam.report import check_figures

DEFAULTS = {
    "classifier": {"learner": "knn", "dataset": "randn2d", "evaluator": "binomial"},
    "density": {"learner": "kde", "dataset": "randv2n", "evaluator": "cv"},
    "smoother": {"learner": "knn_smoother", "dataset": "curve", "evaluator": "cv"},
    "outlier": {"learner": "lof", "dataset": "outliers", "evaluator": "cv"},
}
_TOP_KEYS = (*GROUPS, *SHORTHANDS, "seed", *RUN_KEYS)


def gather_settings(catalog: Catalog, words: list[str]) -> dict[str, Setting]:
    """By full key: the overlay's values, then its sweeps, then the command line. The last wins."""
    for key in catalog.primary.keys() - _TOP_KEYS:
        raise InputError(
            f"The config sets the unknown key {key}. Choose from: {', '.join(_TOP_KEYS)}. "
            "An experiment's file must start with the line: # @package _global_"
        )
    given = [Setting(key, [v]) for key, v in catalog.primary.items() if key not in GROUPS]
    given += [Setting(group, [name]) for group, name in catalog.chosen.items()]
    given += [read_setting(f"{key}={values}") for key, values in catalog.sweeps.items()]
    given += [read_setting(word, typed=True) for word in words if not is_for_hydra(word)]
    settings: dict[str, Setting] = {}
    for setting in given:
        _check_key(setting)
        settings.pop(setting.path, None)  # a key sweeps at the place where it was last given
        if setting.values != [None] or "." in setting.key or setting.key == "seed":
            settings[setting.path] = setting
    return settings


def single(settings: dict[str, Setting], key: str) -> Any:
    return settings[key].values[0] if key in settings else None


def _check_key(setting: Setting) -> None:
    head, dot, _ = setting.key.partition(".")
    if head not in (GROUPS if dot else _TOP_KEYS):
        near = get_close_matches(head.lower(), [*_TOP_KEYS, "experiment"], n=1)
        hint = f"Did you mean {near[0]}?" if near else f"For a learner's, write learner.{head}."
        raise InputError(
            f"{setting}: {setting.key} is not a key. {hint} The keys are {', '.join(_TOP_KEYS)}, "
            "experiment and GROUP.KEY."
        )
    if setting.key in RUN_KEYS and len(setting.values) > 1:
        raise InputError(f"{setting}: {setting.key} belongs to the whole run, and cannot be swept.")


def make_plan(catalog: Catalog, settings: dict[str, Setting]) -> Plan:
    """Every job of the sweep, checked as far as can be without data."""
    for seed in settings["seed"].values:
        check_seed("seed", seed)
    figures = single(settings, "figures")
    check_figures(figures)
    choices = {g: _options(catalog, s) for g, s in settings.items() if g in GROUPS}
    if "dataset.path" in settings:
        choices.setdefault("dataset", ["file"])
    check_size("The sweep", math.prod(map(len, choices.values())))
    variables = [s for path, s in settings.items() if path not in (*GROUPS, *RUN_KEYS)]
    combinations = [
        _Combination(catalog, dict(zip(choices, names, strict=True)), variables)
        for names in product(*choices.values())
    ]
    for setting in variables:
        # An overlay's setting may lapse when the command line replaces the option it was for.
        group = settings.get(setting.path.partition(".")[0])
        if setting.typed or not (group and group.typed):
            _check_used(setting, combinations)
    check_size("The sweep", sum(combination.n_points for combination in combinations))
    swept = [group for group, names in choices.items() if len(names) > 1]
    swept += [s.column for s in variables if len(s.values) > 1]
    jobs = [job for combination in combinations for job in combination.jobs()]
    return Plan(jobs, swept, single(settings, "predict"), figures, str(Path.cwd()))


def _options(catalog: Catalog, setting: Setting) -> list[Any]:
    names = list(setting.values)
    if isinstance(names[0], Glob):
        names = names[0].filter(catalog.options(setting.key))
    if not names:
        raise InputError(f"The glob for {setting.key} matches no option.")
    if setting.key == "baseline":
        return [None if name in (None, "none") else str(name) for name in names]
    return [str(name) for name in names]


def _check_used(setting: Setting, combinations: list["_Combination"]) -> None:
    if any(setting in combination.settings for combination in combinations):
        return
    group, _, key = setting.path.partition(".")
    nodes = {c.names[group]: c.nodes[group] for c in combinations if group in c.names}
    if not nodes:
        raise InputError(f"{setting} needs a baseline. Name one, as in baseline=perceptron.")
    known = sorted({k for node in nodes.values() for k in node} - {"_target_", "task", "name"})
    message = f"{setting} is not used by {group}={','.join(nodes)}."
    if near := get_close_matches(key, known, n=1):
        message += f" Did you mean {group}.{near[0]}?"
    if group == "learner" and any(key in c.nodes.get("baseline", ()) for c in combinations):
        message += f" For the baseline, write baseline.{key}."
    raise InputError(f"{message} The settings there are: {', '.join(known) or 'none'}.")


class _Combination:
    """One option from each group, and the settings that apply to them."""

    def __init__(self, catalog: Catalog, named: dict[str, Any], settings: list[Setting]) -> None:
        self._catalog = catalog
        self.names = self._complete({g: name for g, name in named.items() if name is not None})
        self.nodes = catalog.load(**self.names)
        texts = [v for setting in settings for v in setting.values if isinstance(v, str)]
        self._references = set(re.findall(r"\$\{([\w.]+)\}", json.dumps([self.nodes, texts])))
        self._axis = self._find_axis()
        self.settings = [setting for setting in settings if self._takes(setting)]
        self.n_points = math.prod(len(setting.values) for setting in self.settings)

    def _complete(self, names: dict[str, str]) -> dict[str, str]:
        if "learner" not in names and "dataset" in names:
            task = self._catalog.load(dataset=names["dataset"])["dataset"].get("task")
            names["learner"] = DEFAULTS.get(task, DEFAULTS["classifier"])["learner"]
        names.setdefault("learner", DEFAULTS["classifier"]["learner"])
        learner = self._catalog.load(learner=names["learner"])["learner"]
        if learner.get("task") in DEFAULTS:
            task = learner["task"]
        else:
            task = build.task_and_axis(self._preview(learner))[0]
        if "baseline" in names:
            names.setdefault("evaluator", "paired_t")
        names = {**DEFAULTS[task], "scaler": "none", **names}
        return {group: names[group] for group in GROUPS if group in names}

    def _preview(self, learner: Node) -> Node:
        """The learner, with stand-ins for what it refers to, to ask what kind it is."""
        return {key: value for key, value in learner.items() if value != "???"} | {
            key: _resolved({"learner": {key: value}}, {"h": 1.0})["learner"][key]
            for key, value in learner.items()
            if re.fullmatch(r"\$\{\w+\}", str(value))
        }

    def _find_axis(self) -> str | None:
        """The key whose values one job covers. One that a config refers to gets a job per value."""
        learner = self.nodes["learner"]
        if self._catalog.is_built_in("learner", self.names["learner"]):
            axis = next((key for key in "kh" if key in learner), None)
        else:
            axis = build.task_and_axis(self._preview(learner))[1]
        return None if {axis, f"learner.{axis}"} & self._references else axis

    def _has(self, group: str, key: str) -> bool:
        node = self.nodes[group]
        if key in node:
            return key not in ("task", "name", "_target_")
        return not self._catalog.is_built_in(group, self.names[group]) and build.accepts(node, key)

    def _takes(self, setting: Setting) -> bool:
        if setting.path in ("seed", f"learner.{self._axis}") or setting.key in self._references:
            return True
        group, key, *_ = setting.path.split(".")
        return group in self.nodes and self._has(group, key)

    def jobs(self) -> Iterator[Job]:
        axis = next((s for s in self.settings if s.path == f"learner.{self._axis}"), None)
        others = [setting for setting in self.settings if setting is not axis]
        values = None if axis is None else self._axis_values(axis)
        template = json.dumps(self.nodes)
        for point in product(*(setting.values for setting in others)):
            config, top, swept = json.loads(template), {}, {}
            for setting, value in zip(others, point, strict=True):
                if setting.key in ("seed", *SHORTHANDS):
                    top[setting.key] = value
                if setting.key != "seed":
                    self._put(config, setting, value)
                    if len(setting.values) > 1 or setting.column in ("k", "h"):
                        swept[setting.column] = value
            if axis is not None:
                config["learner"].pop(self._axis, None)
            if self._references or "${" in template:
                config = _resolved(config, top)
            self._check(config)
            yield Job(self.names, config, swept, self._axis, values, top["seed"])

    def _put(self, config: dict[str, Node], setting: Setting, value: Any) -> None:
        group, *parents, key = setting.path.split(".")
        node: Any = config[group]
        if setting.key in self._references and setting.key in SHORTHANDS:
            if key not in node:
                return  # the config places it itself
        try:
            for part in parents:
                node = node[int(part) if isinstance(node, list) else part]
            node[int(key) if isinstance(node, list) else key] = value
        except (LookupError, TypeError, ValueError):
            raise InputError(f"{setting}: {self.names[group]} has no such part.") from None

    def _axis_values(self, axis: Setting) -> list[Any]:
        task = self.nodes["learner"].get("task")
        for value in axis.values:
            if task or not isinstance(value, str):  # others' estimators have rules of their own
                check_axis(axis.column, value, self.names["learner"], task)
        return [float(v) if axis.column == "h" and type(v) is int else v for v in axis.values]

    def _check(self, config: dict[str, Node]) -> None:
        for group, node in config.items():
            check_node(group, self.names[group], node)


def _resolved(config: dict[str, Node], top: Node) -> dict[str, Node]:
    """Fill in `${...}`, which only users' configs have."""
    defaults = {"k": 5, "h": "auto", "metric": "euclidean", "index": "auto", "kernel": "gaussian"}
    whole = OmegaConf.create({**defaults, "seed": 0, **top, **config})
    resolved: Any = OmegaConf.to_container(whole, resolve=True)
    return {group: resolved[group] for group in config}
