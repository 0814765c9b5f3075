import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

from nonparam import load_results
from nonparam.store import FORMAT_VERSION, RunFolder

MANIFEST = {"command": "nonparam", "resume": "nonparam out=run", "identity": {"data": "a"}}


def finished(path, estimate):
    with RunFolder.claim(path) as folder:
        folder.begin(MANIFEST)
        folder.write_tables({"results": pd.DataFrame({"learner": ["NA"], "estimate": estimate})})
    return path


def test_runs_of_the_same_second_get_a_folder_each(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("time.strftime", lambda _: "now")

    def claim(_):
        with RunFolder.claim(None) as folder:
            return folder.path

    assert len(set(ThreadPoolExecutor(8).map(claim, range(24)))) == 24


def test_a_held_folder_is_refused(tmp_path):
    with (
        RunFolder.claim(tmp_path),
        pytest.raises(ValueError, match="still running"),
        RunFolder.claim(tmp_path),
    ):
        pass


@pytest.mark.parametrize("name", ["thesis.tex", "results.csv", "manifest.json", ".hidden"])
def test_the_files_of_others_are_left_alone(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(ValueError, match=name), RunFolder.claim(tmp_path):
        pass
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [(name, "{}")]


def test_a_damaged_job_counts_as_missing(tmp_path):
    with RunFolder.claim(tmp_path) as folder:
        folder.begin(MANIFEST)
        folder.jobs.keep("a", {"seconds": 0.1})
        assert folder.jobs.get("a") == {"seconds": 0.1}
        (folder.jobs.path / "a.json").write_text('{"sec')
        assert folder.jobs.get("a") is None


def test_folders_join_into_one_table(tmp_path):
    folders = [finished(tmp_path / "a", 0.1), finished(tmp_path / "b", 0.2)]
    joined = load_results(*folders)
    assert joined.to_dict("list") == {
        "run": [str(folder) for folder in folders],
        "learner": ["NA", "NA"],
        "estimate": [0.1, 0.2],
    }
    assert load_results(iter(folders)).equals(joined)


def test_an_unfinished_run_says_how_to_resume(tmp_path):
    with RunFolder.claim(tmp_path) as folder:
        folder.begin(MANIFEST)
    with pytest.raises(ValueError, match="nonparam out=run"):
        load_results(tmp_path)
    with pytest.raises(ValueError, match="not a run folder"):
        load_results(tmp_path / "elsewhere")


def test_a_folder_of_format_1_opens():
    """Every later release must open this folder as it is: never write it again."""
    folder = Path(__file__).with_name("format_1")
    results = load_results(folder)
    assert results.k.tolist() == [1, "auto"]
    assert results.status.tolist() == ["ok", "ok"]
    folds = load_results(folder, table="folds")
    assert folds.groupby("point").estimate.mean().tolist() == pytest.approx(results.estimate)
    assert load_results(folder, table="predictions").prediction.tolist() == ["NA", "=1+1"]


def test_a_newer_format_is_refused(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "run")
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["format_version"] = FORMAT_VERSION + 1
    (folder / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(ValueError, match="Upgrade nonparam"):
        load_results(folder)
    with pytest.raises(ValueError, match="Upgrade nonparam"), RunFolder.claim(folder):
        pass
