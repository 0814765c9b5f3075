"""A column over the training and the test table, and what becomes of its gaps."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nonparam.checks import InputError
from nonparam.data.audit.column import Column as AuditColumn
from nonparam.data.dataset import listed
from nonparam.data.files.numbers import read_numbers
from nonparam.data.files.table import Cells, Table
from nonparam.data.files.text import Levels
from nonparam.threads import in_blocks
from nonparam.wording import counted


@dataclass(frozen=True, eq=False)
class Column(AuditColumn):
    """Numbers, text, or codes into `levels`, left in Arrow's pieces to be copied once."""

    levels: Levels | None = None
    fault: InputError | None = None  # why it is text, though most of its cells are numbers

    def spelled(self, rows: np.ndarray | slice) -> np.ndarray:
        """The numbers of these rows, or the labels that their codes stand for."""
        values = self.values[rows]
        return np.array(self.levels.names, object)[values.astype(int)] if self.levels else values


def survey(table: Table, names: Sequence[str], text: Collection[str]) -> dict[str, Column]:
    """Each column as numbers or else as text. Faults wait, as the audit may leave a column out."""
    columns: list = [table.find(name, "") for name in names]  # refuses a name that two share

    def read(start: int, stop: int) -> None:
        for j, name in enumerate(names[start:stop], start):
            try:
                numbers, fault = None if name in text else read_numbers(table, name), None
            except InputError as error:
                numbers, fault = None, error
            cells = table.text(name) if numbers is None else numbers
            columns[j] = Column(name, cells, name in table.index, fault=fault)

    in_blocks(read, len(names), max(1, 100_000 // len(table.rows)))
    return dict(zip(names, columns, strict=True))


def read_like(table: Table, name: str, levels: Levels | None) -> Cells:
    """A column of the training file as another file has it: codes into `levels`, or numbers."""
    if table.sparse and name not in table.names:
        return pa.chunked_array([np.zeros(len(table.rows))])
    own = table.find(name, "a column of the training data")
    return levels.read(table, own) if levels else read_numbers(table, own, must=True)


def read_column(
    tables: list[Table], name: str, numbers: Cells | None, letter_case: str | None
) -> Column:
    """The column over all tables, given its numbers in the first (None for labels)."""
    if name in tables[0].nominal:  # the file itself tells its labels apart
        letter_case = letter_case or "keep"
    levels = Levels(letter_case) if numbers is None else None
    parts = [read_like(tables[0], name, levels) if numbers is None else numbers]
    parts += [read_like(table, name, levels) for table in tables[1:]]
    cells = pa.chunked_array([chunk for part in parts for chunk in part.chunks])
    return Column(name, cells, holds_codes=numbers is None, levels=levels)


def continued(column: Column, tables: list[Table]) -> Column:
    """A surveyed column with the test table's rows too, which are gaps if it cannot give them."""
    chunks = column.cells.chunks
    for table in tables[1:]:
        try:
            own = table.find(column.name, "")
            chunks += (table.text(own) if column.is_text else read_like(table, own, None)).chunks
        except InputError:
            chunks.append(pa.nulls(len(table.rows), column.cells.type))
    return replace(column, cells=pa.chunked_array(chunks))


def side_by_side(columns: Sequence[Column]) -> np.ndarray:
    """The columns as rows (N, d)."""
    cells = pa.table({str(j): column.cells for j, column in enumerate(columns)})
    X = np.empty(cells.shape)

    def fill(start: int, stop: int) -> None:
        for batch in cells[start:stop].to_batches(8192):
            X[start : start + len(batch)] = batch.to_tensor(null_to_nan=True)
            start += len(batch)

    in_blocks(fill, len(X), 2**16)
    return X


def describe_gaps(tables: list[Table], columns: Sequence[Column]) -> str:
    """The columns that have gaps, each with their count and the first one's row."""
    rows = np.concatenate([table.rows for table in tables])
    places = []
    for column in columns:
        if column.cells.null_count or pc.any(pc.is_nan(column.cells)).as_py():
            gaps = np.flatnonzero(np.isnan(column.values))
            file = f" of {tables[-1].file}" if gaps[0] >= len(tables[0].rows) else ""
            places.append(f"{column.name} ({len(gaps):,}, from row {rows[gaps[0]]}{file})")
    return listed(places)


def rows_to_keep(
    tables: list[Table], features: list[Column], essential: list[Column], missing: str
) -> tuple[np.ndarray | slice, list[str]]:
    """The rows that the rule for missing values leaves, and what there is to say of it."""
    columns = [*features, *essential]
    if not (where := describe_gaps(tables, columns)):
        return slice(None), []
    if missing == "refuse":
        raise InputError(
            f"{tables[0].file} has missing values in {where}. Set dataset.missing=drop to leave "
            "those rows out, or dataset.missing=median to fill them in."
        )
    needed = columns if missing == "drop" else essential  # a target or group cannot be made up
    keep = np.ones(len(columns[0].values), dtype=bool)
    for column in needed:
        keep &= ~np.isnan(column.values)
    if not keep.any():
        raise InputError(f"No row of {tables[0].file} is left: values are missing in {where}.")
    notes = []
    if not keep.all():
        lost = counted((~keep).sum(), "row")
        notes.append(f"Left out {lost} for missing values in {describe_gaps(tables, needed)}.")
    if missing == "median" and (filled := describe_gaps(tables, features)):
        notes.append(f"Missing values in {filled} are filled in from each training part.")
    return keep, notes
