"""The display table: what it keeps, what it drops, and how it rounds."""

import subprocess
import sys

import numpy as np
import pandas as pd

from nonparam.report.table import display_table, point_names


def results(**columns):
    usual = {
        "dataset": "d", "scaler": "none", "learner": "knn", "k": [1, 3], "h": np.nan, "seed": 0,
        "measure": "error", "estimate": [0.25, 0.125], "ci_low": 0.1, "ci_high": 0.4,
        "confidence": 0.95, "method": "clopper_pearson", "status": "ok",
    }  # fmt: skip
    return pd.DataFrame(usual | columns)


def test_constant_and_blank_settings_are_dropped():
    assert display_table(results(), ["k"]).to_dict("list") == {
        "learner": ["knn", "knn"],
        "k": ["1", "3"],
        "error": ["0.2500", "0.1250"],
        "95% interval": ["[0.1000, 0.4000]"] * 2,
    }


def test_each_learner_shows_only_its_own_axis():
    mixed = results(
        learner=["knn", "parzen"], k=[5.0, np.nan], h=[None, "auto"], chosen=[None, 1 / 3]
    )
    table = display_table(mixed, ["learner"])
    assert table[["k", "h", "chosen"]].to_numpy().tolist() == [
        ["5", "", ""],
        ["", "auto", "0.3333"],
    ]


def test_a_comparison_shows_the_interval_of_the_difference():
    compared = results(
        baseline="majority",
        baseline_estimate=0.5,
        diff=[-0.25, -0.375],
        diff_low=-0.5,
        diff_high=-0.2,
        p_adjusted=[0.02, 1e-9],
        verdict="knn is better",
    )
    row = display_table(compared, ["k"]).iloc[1]
    assert row["95% interval"] == "[-0.5000, -0.2000]"
    assert (row["diff"], row["p (Holm)"], row["verdict"]) == ("-0.3750", "1e-09", "knn is better")


def test_failures_and_textbook_formulas_are_named():
    broken = results(
        status=["ok", "failed"], reason=[None, "why"], estimate=[0.2, np.nan], method="textbook"
    )
    row = display_table(broken, ["k"]).iloc[1]
    assert row[["error", "method", "status", "reason"]].tolist() == [
        "",
        "textbook",
        "failed",
        "why",
    ]


def test_close_settings_keep_different_names():
    rows = results(k=np.nan, h=[1.0000001, 1.0000002])
    assert len(set(point_names(rows, ["h"]))) == 2


def test_the_table_does_not_load_matplotlib():
    code = "import sys, nonparam.report.table; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_share_flagged_is_not_replaced_by_the_count():
    results = pd.DataFrame({"measure": ["flagged"], "estimate": 0.04, "n_flagged": 6})
    assert display_table(results).iloc[0].to_dict() == {"flagged": "0.0400", "rows flagged": "6"}
