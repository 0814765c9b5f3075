"""Telling row numbers and identifiers from features.

In a file sorted by class they give the class away, and the error comes out falsely near zero.
"""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nonparam.data.arrays import are_whole
from nonparam.data.files.spelling import DATE_OR_TIME

# What pandas, R, readr and Arrow call a column of row names.
_ROW_NAMES = re.compile(r"Unnamed: 0(\.\d+)?|\.\.\.1|__index_level_\d+__|row\.?names", re.I)
_ALWAYS = {"id", "uuid", "guid", "identifier", "rowid"}
_IF_DISTINCT = {"no", "nr", "num", "number", "code", "key", "index", "idx", "row", "obs", "#"}
MOSTLY_DISTINCT = 0.9


def named_as_identifier(name: str, values: pa.ChunkedArray | None) -> bool:
    """By its name: id, sample_id, PassengerId, or "Case no." over distinct whole numbers."""
    if _ROW_NAMES.fullmatch(name):
        return True
    words = re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()) or [""]
    always = bool({words[0], words[-1]} & _ALWAYS)
    if values is None or not (always or words[-1] in _IF_DISTINCT):
        return always
    known = _known(values)
    if (known != np.rint(known)).any():
        return False
    return always or len(np.unique(known)) >= max(MOSTLY_DISTINCT * len(known), 10)


def counts_rows(values: pa.ChunkedArray, may_rise: bool) -> bool:
    """By its values: whole numbers that repeat far too seldom to be measurements.

    With `may_rise`, numbers that rise all the way down the file count too, whatever their gaps.
    """
    first = _known(values[:2000])  # enough to clear most columns
    if not are_whole(first) or 2 * len(np.unique(first)) < len(first):
        return False
    known = _known(values)
    if len(known) < 5 or not are_whole(known):
        return False
    if may_rise and len(known) >= 20 and (np.diff(known) > 0).all():
        return True
    steps = np.diff(np.sort(known))
    repeats = int((steps == 0).sum())
    if repeats > 0.02 * len(known):
        return False
    # Values drawn independently, this densely, would repeat about once in every 2·step rows (the
    # birthday problem). Seven repeats expected and none seen is a chance of one in a thousand.
    expected = len(known) / (2 * np.median(steps[steps > 0]) / np.log(2))
    consecutive = (steps == 1).all() if len(known) >= 10 else (np.diff(known) == 1).all()
    return bool(consecutive or expected > 7 + 10 * repeats)


def class_layout(target: np.ndarray | None, rows: np.ndarray | None) -> tuple[bool, bool]:
    """Whether the target looks like classes, and whether `rows` come class by class."""
    if target is None:
        return False, False
    first = (target if rows is None else target[: len(rows)][rows])[:5000]
    count = len(np.unique(first))
    classes = 4 * count <= len(first)
    return classes, classes and int(np.count_nonzero(np.diff(first))) < count


def unique_text(cells: pa.ChunkedArray) -> bool:
    """Whether nearly every row has a text of its own, which no other row can learn from."""
    counts = cells.value_counts()
    filled = counts.field("counts").filter(pc.not_equal(counts.field("values"), "")).to_numpy()
    return bool(filled.sum() > 3 and len(filled) >= MOSTLY_DISTINCT * filled.sum())


def holds_dates(cells: pa.ChunkedArray) -> bool:
    """Whether the first cells are dates or times of day."""
    first = pc.utf8_trim_whitespace(cells[:2000])
    first = first.filter(pc.not_equal(first, ""))
    return (pc.mean(pc.match_substring_regex(first, DATE_OR_TIME)).as_py() or 0) > 0.5


def _known(values: pa.ChunkedArray) -> np.ndarray:
    numbers = values.to_numpy()
    return numbers[~np.isnan(numbers)]
