import csv

import numpy as np
import pandas as pd
import pytest

from nonparam.store.tables import read_table, write_table

TEXTS = [
    *["NA", "None", "nan", "null", "007", "1e3", "-1", "True", "größe", "猫", " padded "],
    *["=1+1", "+cmd", "-2+3", "@SUM(A1)", "\t=1", " =1", "'quoted'", "'=1", "''"],
    *['say "a,b"', "two\nlines", "back\rreturn"],
]


def round_trip(tmp_path, table):
    path = tmp_path / "table.csv"
    return read_table(path, write_table(path, table))


def test_text_comes_back_as_it_was(tmp_path):
    assert round_trip(tmp_path, pd.DataFrame({"label": TEXTS})).label.tolist() == TEXTS


@pytest.mark.parametrize("seed", range(5))
def test_random_text_comes_back_and_no_cell_is_a_formula(tmp_path, seed):
    rng = np.random.default_rng(seed)
    letters = list("=+-@'\",; \t\r\naN1.é")
    texts = ["".join(rng.choice(letters, rng.integers(1, 6))) for _ in range(300)]
    assert round_trip(tmp_path, pd.DataFrame({"n": 1, "label": texts})).label.tolist() == texts
    with (tmp_path / "table.csv").open(encoding="utf-8-sig", newline="") as file:
        for _, cell in csv.reader(file):
            if cell.lstrip().startswith(("=", "+", "-", "@")):
                float(cell)  # a plain number is all that may start so


def test_numbers_keep_every_bit_and_their_sign(tmp_path):
    numbers = np.random.default_rng(0).normal(size=200) * 10.0 ** np.arange(-100, 100)
    assert (round_trip(tmp_path, pd.DataFrame({"x": numbers})).x == numbers).all()
    assert "'" not in (tmp_path / "table.csv").read_text()


def test_a_long_table_comes_back_the_same(tmp_path):
    labels = TEXTS * 9000
    x = np.random.default_rng(0).normal(size=len(labels))
    table = pd.DataFrame({"label": labels, "x": x, "flagged": x > 1})
    assert round_trip(tmp_path, table).to_dict("list") == table.to_dict("list")


def test_rules_and_numbers_share_a_column(tmp_path):
    back = round_trip(tmp_path, pd.DataFrame({"n": 1, "k": ["auto", 3, 0.5, None]})).k
    assert back[:3].tolist() == ["auto", 3, 0.5]
    assert pd.isna(back[3])


def test_only_text_beyond_ascii_gets_a_byte_order_mark(tmp_path):
    for text, marked in (("plain", False), ("größe", True)):
        write_table(tmp_path / "t.csv", pd.DataFrame({"label": [text]}))
        assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbf") == marked
