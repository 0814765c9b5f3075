"""A file's cells under their column names, whatever the format was."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nonparam.checks import InputError
from nonparam.data.dataset import counted, listed
from nonparam.data.files.header import Row, find_header
from nonparam.data.files.spelling import folded, is_number, is_word, marks_shown, tidy

SAMPLE_ROWS = 200
SAMPLE_CELLS = 20_000
_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)


@dataclass(frozen=True)
class Dialect:
    """What the user says of how a file is written. What is None is worked out from the file."""

    sheet: str | int | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: int | None = None
    wanted: Collection[str] = ()  # column names to look for
    code_page: str | None = None  # the guess made for another file of the same data set


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of text (or of numbers, from a typed format), and each row's number in the file."""

    file: str
    cells: pa.Table
    rows: np.ndarray
    marks: Collection[str] = ()  # the decimal marks in use: none if unknown, both if in doubt
    notes: tuple[str, ...] = ()
    marks_given: bool = False
    code_page: str | None = None
    nominal: Collection[str] = ()  # columns that the file declares categorical
    index: Collection[str] = ()  # columns that it declares, or leaves, nameless

    @cached_property
    def names(self) -> list[str]:
        return self.cells.column_names

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for name in self.names:
            spellings.setdefault(folded(name), []).append(name)
        return spellings

    def find(self, name: object, key: str) -> str:
        """The file's own spelling of a column's name. `key` says who asks, for the message."""
        wanted = tidy(str(name))
        alike = self._spellings.get(folded(wanted), [])
        found = [other for other in alike if other == wanted] or alike
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(f"{self.file} has {len(found)} columns named {wanted}. Rename one.")
        near = get_close_matches(wanted, self.names, n=1)
        hint = f" Did you mean {near[0]}?" if near else ""
        message = f"{self.file} has no column {wanted} ({key}).{hint} It has: {listed(self.names)}."
        if self.code_page and not wanted.isascii():
            message += f" It was read as {self.code_page}, a guess that dataset.encoding settles."
        elif not near:
            message += " If those are not its names, set dataset.header or dataset.separator."
        raise InputError(message)

    def take(self, rows: np.ndarray) -> "Table":
        """Only the rows where the mask is true."""
        if rows.all():
            return self
        return replace(self, cells=self.cells.filter(rows), rows=self.rows[rows])

    def noting(self, *notes: str) -> "Table":
        return replace(self, notes=(*self.notes, *notes))


def table_from_grid(file: str, grid: pa.Table, dialect: Dialect) -> Table:
    """The table within a sheet of text cells: without its title, empty rows and closing notes."""
    whole = Table(file, grid, np.arange(1, len(grid) + 1))
    table = whole.take(~blank_rows(grid))
    if not len(table.rows):
        raise InputError(f"{file} is empty.")
    top = _as_rows(table.cells[: max(20, min(SAMPLE_ROWS, SAMPLE_CELLS // grid.num_columns))])
    if dialect.header is None:
        start, named = find_header(top, dialect.wanted)
    else:
        start, named = int(np.searchsorted(table.rows, dialect.header)), dialect.header > 0
        if named and dialect.header not in table.rows:
            raise InputError(f"dataset.header={dialect.header}, but that row of {file} is empty.")
    notes = []
    if start:
        notes.append(f"Left out {counted(start, 'row')} above the table in {file}.")
    if not named:
        notes.append(
            f"{file} has no header, so its columns are column1 to column{grid.num_columns}. "
            f"If row {table.rows[start]} does hold names, set dataset.header={table.rows[start]}."
        )
    given = _as_rows(table.cells[start : start + 1])[0] if named else [""] * grid.num_columns
    names = [tidy(name) or f"column{j + 1}" for j, name in enumerate(given)]
    start += named
    stop = len(table.rows) - _closing_rows(top[start:], table.cells[start:])
    if stop < len(table.rows):
        notes.append(f"Left out the totals or notes from row {table.rows[stop]} of {file} on.")
    if stop <= start:
        raise InputError(f"{file} has no rows below its header.")

    cells = table.cells[start:stop].rename_columns(names)
    kept = [j for j, name in enumerate(given) if name or not blank_rows(cells.select([j])).all()]
    marks = marks_shown(cell for row in top[start:stop] for cell in row)
    index = [names[j] for j in kept[:1] if named and not given[j]]
    return Table(file, cells.select(kept), table.rows[start:stop], marks, tuple(notes), index=index)


def blank_rows(cells: pa.Table) -> np.ndarray:
    """A mask of the rows that hold nothing but spaces."""
    blank = np.ones(len(cells), dtype=bool)
    for column in cells.itercolumns():
        if not blank.any():
            break
        rest = column if blank.all() else column.filter(blank)
        if pa.types.is_string(rest.type):
            blank[blank] = as_mask(pc.equal(pc.utf8_trim_whitespace(rest), ""), null=True)
        else:
            blank[blank] = as_mask(rest.is_null())
    return blank


def as_mask(truths: pa.ChunkedArray, null: bool = False) -> np.ndarray:
    """Arrow's booleans as NumPy's."""
    return np.asarray(truths.fill_null(null), dtype=bool)


def _as_rows(cells: pa.Table) -> list[Row]:
    columns = [[(cell or "").strip() for cell in c.to_pylist()] for c in cells.itercolumns()]
    return [list(row) for row in zip(*columns, strict=True)]


def _closing_rows(top: list[Row], cells: pa.Table) -> int:
    """How many rows at the end are a remark under a numeric table, or its totals."""
    top = top[: (len(top) + 1) // 2]
    numeric = [2 * sum(map(is_number, column)) > len(top) for column in zip(*top, strict=True)]
    count = 0
    for row in reversed(_as_rows(cells[max(len(top), len(cells) - 20) :]) if any(numeric) else []):
        filled = [j for j, cell in enumerate(row) if cell]
        first = row[filled[0]]
        remark = filled == [0] and is_word(first) and (len(row) > 1 or " " in first)
        if not remark and not _SUMMARY.fullmatch(first):
            break
        # A label that other rows have too is data, however it is spelled.
        if pc.sum(pc.equal(pc.utf8_trim_whitespace(cells.column(filled[0])), first)).as_py() > 1:
            break
        count += 1
    return count
