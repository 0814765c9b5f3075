"""Every config, found by listing the folders, so that a new one is covered at once."""

import inspect
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
import yaml
from hydra.utils import get_object

from nonparam.app import build
from nonparam.app.command import CONF
from nonparam.app.job import Job
from nonparam.checks import InputError
from nonparam.evaluation import Evaluator, axis_of, task_of


def options(group):
    files = sorted((CONF / group).glob("*.yaml"))
    return {file.stem: yaml.safe_load(file.read_bytes()) for file in files}


DATASETS, LEARNERS, EVALUATORS = options("dataset"), options("learner"), options("evaluator")


def as_lists(value):
    return [as_lists(part) for part in value] if isinstance(value, tuple) else value


@pytest.mark.parametrize("name", LEARNERS)
def test_a_learner_config_matches_its_class(name):
    node = dict(LEARNERS[name])
    default = get_object(node.pop("_target_"))()
    assert (default.name, task_of(default)) == (name, node.pop("task"))
    assert node == default.get_params()
    assert axis_of(default) == next((key for key in "kh" if key in node), None)


@pytest.mark.parametrize("name", DATASETS)
def test_a_dataset_config_matches_its_maker(name):
    node = DATASETS[name]
    parameters = inspect.signature(get_object(node["_target_"])).parameters
    assert node.keys() - {"_target_", "task"} == parameters.keys()
    for key in parameters.keys() - {"seed", "name", "path"}:
        assert node[key] == as_lists(parameters[key].default), key


def test_the_evaluator_and_scaler_configs_are_complete():
    from nonparam.data import SCALERS

    assert all(Evaluator(**node) == Evaluator(name) for name, node in EVALUATORS.items())
    assert set().union(*EVALUATORS.values()) == {field.name for field in fields(Evaluator)}
    assert sorted(node["name"] for node in options("scaler").values()) == sorted(SCALERS)


@pytest.mark.parametrize("name", LEARNERS)
def test_a_learner_runs_when_it_alone_is_named(cli, name):
    run = cli(f"learner={name}")
    assert run.code == 0, run.err
    assert np.isfinite(run.results.estimate).all()


def test_every_generated_or_bundled_set_runs_when_it_alone_is_named(cli):
    names = [name for name in DATASETS if name != "file"]
    assert cli(f"dataset={','.join(names)}").results.dataset.tolist() == names
    assert cli("scaler=glob(*)").results.status.tolist() == ["ok"] * len(options("scaler"))


@pytest.mark.parametrize("dataset", DATASETS)
def test_every_combination_runs_or_is_refused_up_front(dataset, tmp_path):
    """As the sweeper does it, `check` and then `run`, but on at most 90 rows and 3 folds."""
    node = DATASETS[dataset]
    if dataset == "file":
        x = np.random.default_rng(0).normal(size=90)
        table = pd.DataFrame({"x": x, "colour": ["red", "blue", "red"] * 30, "y": (x > 0) * 1})
        table.to_csv(tmp_path / "t.csv", index=False)
        node = {**node, "path": "t.csv", "target": "y"}
    data = build.dataset(
        Job({"dataset": dataset}, {"dataset": node}, {}, None, None, 0), tmp_path, ""
    )
    data = data.take(np.random.default_rng(0).permutation(len(data.X))[:90])
    ran = 0
    for learner, config in LEARNERS.items():
        for evaluator, settings in EVALUATORS.items():
            names = {"dataset": dataset, "scaler": "none", "learner": learner}
            nodes = {"scaler": {}, "learner": config, "evaluator": {**settings, "folds": 3}}
            if "folds" not in settings:
                del nodes["evaluator"]["folds"]
            if Evaluator(evaluator).compares:
                names["baseline"], nodes["baseline"] = learner, config
            experiment = build.experiment(Job(names, nodes, {}, None, None, 0), data)
            try:
                experiment.check()
            except InputError as refusal:
                assert any(name in str(refusal) for name in (learner, *EVALUATORS, dataset))
                continue
            row = experiment.run().results.iloc[0]
            assert row.status == "ok", (learner, evaluator, row.reason)
            assert np.isfinite(row.estimate), (learner, evaluator)
            ran += 1
    assert ran >= 5
