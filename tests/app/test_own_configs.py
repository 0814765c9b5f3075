"""Users' learners, data sets and experiments, through --config-dir."""

import pytest

CONFIGS = {
    "learner/theirs": "_target_: sklearn.neighbors.KNeighborsClassifier",
    "learner/placed": "_target_: sklearn.neighbors.KNeighborsClassifier\nn_neighbors: ${k}",
    "learner/depth": "_target_: sklearn.tree.DecisionTreeClassifier\nmax_depth: ${k}",
    "learner/their_kde": "_target_: sklearn.neighbors.KernelDensity",
    "learner/city": "defaults: [knn, _self_]\nmetric: manhattan",
    "learner/piped": """
_target_: sklearn.pipeline.make_pipeline
_args_:
  - _target_: sklearn.preprocessing.StandardScaler
  - _target_: sklearn.neighbors.KNeighborsClassifier
    n_neighbors: ${k}
""",
    "learner/absent": "_target_: no_such_module.Model",
    "learner/broken": "_target_: [",
    "learner/mistyped": "_target_: sklearn.svm.SVC\ngama: 1",
    "dataset/moons": "_target_: sklearn.datasets.make_moons\nnoise: 0.3\nrandom_state: ${seed}",
    "experiment/headless": "k: 3",
    "experiment/mine": """# @package _global_
defaults:
  - override /dataset: moons
  - override /baseline: theirs
baseline:
  n_neighbors: 1
hydra:
  sweeper:
    params:
      k: 1,9
""",
}


@pytest.fixture
def own(cli, tmp_path):
    folder = tmp_path / "my configs (é),1"
    for name, text in CONFIGS.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.yaml").write_text(text)
    return lambda *words: cli("--config-dir", folder, *words)


def test_a_foreign_estimator_takes_part_in_a_sweep_of_k(own):
    results = own("learner=knn,theirs,placed", "k=1,3,7").results
    assert results.k.tolist() == [1, 3, 7] * 3
    assert results.estimate.tolist() == results.estimate[:3].tolist() * 3
    piped = own("learner=piped", "k=1,7").results
    assert piped.estimate.tolist() == own("scaler=standard", "k=1,7").results.estimate.tolist()


def test_a_foreign_density_takes_part_in_a_sweep_of_h(own):
    results = own("learner=kde,their_kde", "h=0.3,1", "evaluator.measure=nll").results
    assert results.estimate[2:].tolist() == pytest.approx(results.estimate[:2])


def test_k_can_stand_for_any_setting_and_unlisted_settings_can_be_given(own):
    by_k = own("learner=depth", "k=1,4", "learner.criterion=entropy").results
    assert by_k.k.tolist() == [1, 4]
    assert by_k.estimate[0] > by_k.estimate[1]


def test_a_config_can_extend_one_of_ours(own):
    assert own("learner=city", "baseline=knn", "baseline.metric=manhattan").results["diff"][0] == 0


def test_an_experiment_with_its_own_data_and_baseline(own):
    results = own("experiment=mine", "seed=0,1").results
    assert results.dataset.tolist() == ["moons"] * 4
    assert results[results.k == 1]["diff"].tolist() == [0, 0]


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("learner=absent", "no_such_module"),
        ("learner=broken", "broken.yaml"),
        ("learner=mistyped", "gama"),
        ("learner=theirs h=1", "h=1"),
        ("learner=theirs learner.depth=1", "learner.depth"),
        ("experiment=headless", "@package _global_"),
    ],
)
def test_a_fault_in_a_config_is_named(own, words, named):
    run = own(*words.split())
    assert run.code == 2
    assert named in run.err


def test_a_file_hidden_by_a_built_in_is_refused(cli, tmp_path):
    (tmp_path / "conf/learner").mkdir(parents=True)
    (tmp_path / "conf/learner/knn.yaml").write_text(CONFIGS["learner/theirs"])
    assert "is hidden by" in cli("--config-dir", "conf").err
