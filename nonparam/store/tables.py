"""Tables as CSV in which text stays text: for a spreadsheet, and on the way back."""

from __future__ import annotations

import codecs
import io
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nonparam.store.atomic import write_atomically

if TYPE_CHECKING:
    import pandas as pd

_LONG = 200_000  # rows
# What a spreadsheet would run as a formula, and our own mark, so that marking can be undone.
_NEEDS_MARK = re.compile(r"\s*[=+\-@']|[\t\r]")
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")


def _marked(cell: Any) -> Any:
    risky = isinstance(cell, str) and _NEEDS_MARK.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if risky else cell


def _number_or_text(cell: str) -> int | float | str:
    if not _NUMBER.fullmatch(cell):
        return cell
    return int(cell) if cell.lstrip("+-").isdecimal() else float(cell)


def write_table(path: Path, table: pd.DataFrame) -> dict[str, str]:
    """Write `table`, and return the kinds ("text" or "mixed") of the columns that hold text."""
    from pandas.api.types import is_numeric_dtype

    kinds, table, line_end = {}, table.copy(deep=False), "\n"
    for name in table.columns:
        if is_numeric_dtype(table[name]):
            continue
        cells = table[name].dropna().unique()
        if texts := [cell for cell in cells if isinstance(cell, str)]:
            kinds[name] = "text" if len(texts) == len(cells) else "mixed"
        if any(_marked(text) != text for text in texts):
            table[name] = table[name].astype(object).map(_marked)
        if any("\r" in text for text in texts):
            line_end = "\r\n"  # the writer quotes only the characters of its own line end
    if len(table) > _LONG and "mixed" not in kinds.values():
        content = _long_csv(table)
    else:
        content = table.to_csv(index=False, lineterminator=line_end).encode(errors="replace")
    # Without a byte-order mark, Excel reads anything beyond ASCII in the local code page.
    write_atomically(path, content if content.isascii() else codecs.BOM_UTF8 + content)
    return kinds


def _long_csv(table: pd.DataFrame) -> bytes:
    """Several times quicker than pandas, but less easy on the eye: it quotes all text."""
    import pyarrow as pa
    from pyarrow import csv

    stream = io.BytesIO()
    csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), stream)
    return stream.getvalue()


def read_table(path: Path, kinds: dict[str, str]) -> pd.DataFrame:
    """Read what `write_table` wrote: only a blank is missing, and floats keep every bit."""
    from pyarrow import csv

    types = csv.ConvertOptions(
        column_types=dict.fromkeys(kinds, "string"), null_values=[""], strings_can_be_null=True
    )
    lines = csv.ParseOptions(newlines_in_values=True)
    table = csv.read_csv(path, parse_options=lines, convert_options=types).to_pandas()
    blank = table.columns[table.isna().all()].difference(list(kinds))
    table[blank] = table[blank].astype(float)
    for name in kinds.keys() & set(table.columns):
        table[name] = table[name].str.removeprefix("'")
        if kinds[name] == "mixed":
            table[name] = table[name].astype(object).map(_number_or_text, na_action="ignore")
    return table
