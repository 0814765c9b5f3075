"""CSV and its kin: the separator, and rows of unequal length."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from nonparam.checks import InputError
from nonparam.data.dataset import check_cells, counted
from nonparam.data.files.decoding import read_text
from nonparam.data.files.header import Row
from nonparam.data.files.spelling import is_number
from nonparam.data.files.table import SAMPLE_ROWS, Dialect, Table, table_from_grid

SEPARATORS = ("\t", ";", "|", ",", " ")  # among equals the first wins: 1,5;2,5 has two cells
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "semicolon": ";", "comma": ",", "space": " "}
HEAD = 1 << 20  # characters that the dialect is judged by


def read_delimited(path: Path, dialect: Dialect) -> Table:
    """The table in a text file."""
    text, code_page = read_text(path, dialect)
    if not text or text.isspace():
        raise InputError(f"{path.name} is empty.")
    separator = SEPARATOR_NAMES.get(str(dialect.separator), dialect.separator)
    separator = separator or _find_separator(text[:HEAD])
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise InputError(
            f"dataset.separator={separator} is not allowed. "
            "Give one character, or tab, semicolon, comma or space."
        )
    if separator == " ":
        text = re.sub(r"(?m)^ +| +(?=[ \r\n]|$)", "", text)
    top = _split(text[:HEAD], separator)
    width = _usual_width(top)[0]
    if len(text) > HEAD:
        check_cells(text.count("\n") or text.count("\r"), width, path.name)
    has_quotes, data = '"' in text, text.encode()
    del text
    grid, odd = _parse(path.name, data, separator, width)
    del data
    _align_short_header(top, odd, width)
    table = table_from_grid(path.name, _with_rows(grid, odd), dialect)
    _check_lengths(table, odd, width, separator)
    if has_quotes:
        _check_quotes(table, separator)
    if separator == ";" and not table.marks:
        table = replace(table, marks=".,")  # such files often write a thousand as 1.000
    return replace(table, code_page=code_page)


def _split(text: str, separator: str) -> list[Row]:
    """The first rows, but for the empty ones."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows: list[Row] = []
    with suppress(csv.Error):  # a quote that never closes: judge by the rows before it
        rows.extend(islice((row for row in reader if "".join(row).strip()), SAMPLE_ROWS))
    return rows


def _usual_width(rows: list[Row]) -> tuple[int, float]:
    """The commonest number of cells in a row, and the share of rows that have it."""
    counts = Counter(map(len, rows)) or Counter([1])
    # Lines of prose may outnumber the rows of a small table.
    width = max(counts, key=lambda n: (counts[n] * (2 if n > 1 else 1), n))
    return width, counts[width] / counts.total()


def _find_separator(head: str) -> str:
    lines = [row[0].strip() for row in _split(head, "\x1f")]
    words = [i for i, line in enumerate(lines) if not is_number(line)]
    if words and words[-1] < len(lines) / 2 and "," not in lines[words[-1]]:
        return "\t"  # one column under its name, perhaps with decimal commas

    def fit(separator: str) -> float:
        rows = _split(re.sub(r"(?m)^ +| +\r?$", "", head), separator)
        width, share = _usual_width(rows)
        if separator == " ":  # spaces are in every text, so they come last
            share /= 4
        return share if width > 1 else 0

    return max(SEPARATORS, key=fit)


def _parse(file: str, data: bytes, separator: str, width: int) -> tuple[pa.Table, dict[int, Row]]:
    """The rows of `width` cells, and the others by their number."""
    odd: dict[int, Row] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        odd[row.number] = next(iter(_split(row.text, separator)), [])
        return "skip"

    names = [str(j) for j in range(width)]
    try:
        grid = arrow_csv.read_csv(
            pa.BufferReader(data),
            # Arrow numbers the rows only when it reads on one thread.
            arrow_csv.ReadOptions(use_threads=False, column_names=names, block_size=1 << 22),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                check_utf8=False,
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowInvalid as error:
        raise InputError(
            f"{file} cannot be split into rows. Look for a quote that is never closed ({error})."
        ) from error
    return grid, odd


def _align_short_header(top: list[Row], odd: dict[int, Row], width: int) -> None:
    """R's write.table gives the column of row names no cell in the header: give it one."""
    if len(top) < 2 or len(top[0]) != width - 1 or not any(map(is_number, top[1])):
        return
    if len({row[0] for row in top[1:]}) == len(top) - 1 and any(row[-1].strip() for row in top[1:]):
        next((row for row in odd.values() if row == top[0]), []).insert(0, "")


def _with_rows(grid: pa.Table, odd: dict[int, Row]) -> pa.Table:
    """The grid with the odd rows back in their places, cut or padded to fit."""
    if not odd:
        return grid
    columns = [
        [row[j] if j < len(row) else None for row in odd.values()] for j in range(grid.num_columns)
    ]
    places = np.array(list(odd)) - 1 - np.arange(len(odd))
    order = np.insert(np.arange(len(grid)), places, len(grid) + np.arange(len(odd)))
    return pa.concat_tables([grid, pa.table(columns, schema=grid.schema)]).take(order)


def _check_lengths(table: Table, odd: dict[int, Row], width: int, separator: str) -> None:
    """Refuse a row whose cells cannot be matched with the columns."""
    for number in np.intersect1d(list(odd), table.rows).astype(int).tolist() if odd else ():
        row = odd[number]
        if len(row) < len(table.names) or "".join(row[width:]).strip():
            raise InputError(
                f"Row {number} of {table.file} has {counted(len(row), 'cell')}, but the others "
                f"have {width}: {separator.join(row)[:80]!r}. Mend that row, or set "
                f"dataset.separator if {separator!r} is not what parts the cells."
            )


def _check_quotes(table: Table, separator: str) -> None:
    """Refuse a cell that has swallowed the rows after it."""
    mark = f"\\x{ord(separator):02x}"
    whole_row = rf"[\r\n]([^\r\n{mark}]*{mark}){{{min(len(table.names) - 1, 100)}}}"
    for column in table.cells.itercolumns():
        if pc.max(pc.binary_length(column)).as_py() in range(2 * len(table.names)):
            continue
        if (row := pc.index(pc.match_substring_regex(column, whole_row), True).as_py()) >= 0:
            raise InputError(
                f"A quote in row {table.rows[row]} of {table.file} is not closed, so the next rows "
                "are taken for part of its cell. Close or remove it."
            )
