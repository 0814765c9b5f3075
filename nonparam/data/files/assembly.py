"""From the columns of one table, or of a training and a test table, to a data set."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nonparam.checks import InputError
from nonparam.data.arrays import typed_target
from nonparam.data.dataset import Dataset, counted, listed
from nonparam.data.files.features import find_features, named_features
from nonparam.data.files.numbers import read_numbers
from nonparam.data.files.table import Table
from nonparam.data.files.text import Levels
from nonparam.data.labels import label_codes

SPLIT_WORDS = {"train": False, "training": False, "test": True, "testing": True}


@dataclass(frozen=True)
class Roles:
    """What the columns are for, each by the first table's spelling of its name."""

    target: str | None
    features: Sequence[str] | None
    split: str | None
    group: str | None
    categorical: Collection[str]


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers (N,), or codes into `levels`. A gap is NaN."""

    name: str
    values: np.ndarray
    levels: Levels | None = None


def assemble(tables: list[Table], roles: Roles, missing: str, letter_case: str | None) -> Dataset:
    """The data set in `tables`, the second of which, if there is one, is the test part."""
    first = tables[0]
    notes = [note for table in tables for note in table.notes]
    is_test = _test_rows(tables, roles.split)
    target = group = None
    if name := roles.target:
        numbers = None if name in roles.categorical else read_numbers(first, name)
        if numbers is not None and np.isnan(numbers).all():  # labels such as NA and None only
            numbers = None
        target = _column(tables, name, numbers, letter_case)
    if roles.group:
        group = _column(tables, roles.group, None, letter_case or "merge")

    text = {*roles.categorical, *first.nominal}
    if roles.features is not None:
        chosen = named_features(first, roles.features, text)
    else:
        rest = [
            name for name in first.names if name not in (roles.target, roles.split, roles.group)
        ]
        train = np.ones(len(first.rows), bool) if is_test is None else ~is_test[: len(first.rows)]
        chosen, left_out = find_features(first, rest, text, train, _holds_classes(target))
        notes += left_out
    features = [_column(tables, name, numbers, letter_case) for name, numbers in chosen.items()]

    essential = [column for column in (target, group) if column]
    for column in (*essential, *features):
        notes += column.levels.notes(column.name) if column.levels else []
    keep, remarks = _rows_to_keep(tables, features, essential, missing)
    dataset = Dataset(
        first.file,
        side_by_side([column.values[keep] for column in features]),
        feature_names=tuple(chosen),
        groups=_group_codes(group, keep) if group else None,
        is_test=None if is_test is None else is_test[keep],
        categories={j: tuple(c.levels.names) for j, c in enumerate(features) if c.levels},
        notes=(*notes, *remarks),
        row_numbers=np.concatenate([table.rows for table in tables])[keep],
        missing=missing,
        code_page=first.code_page,
    )
    if dataset.is_test is not None and len(np.unique(dataset.is_test)) < 2:
        raise InputError(f"{first.file} needs both train and test rows, but has one kind only.")
    return _with_target(dataset, target, keep, target.name in text) if target else dataset


def side_by_side(columns: list[np.ndarray]) -> np.ndarray:
    """Columns (N,) as rows (N, d), copied in tiles that stay within the cache."""
    X = np.empty((len(columns[0]), len(columns)))
    for start in range(0, len(X), 4096):
        X[start : start + 4096] = np.array([column[start : start + 4096] for column in columns]).T
    return X


def describe_gaps(tables: list[Table], columns: Sequence[Column]) -> str:
    """The columns that have gaps, each with their count and the first one's row."""
    rows = np.concatenate([table.rows for table in tables])
    places = []
    for column in columns:
        if len(gaps := np.flatnonzero(np.isnan(column.values))):
            file = f" of {tables[-1].file}" if gaps[0] >= len(tables[0].rows) else ""
            places.append(f"{column.name} ({len(gaps):,}, from row {rows[gaps[0]]}{file})")
    return listed(places)


def read_like(table: Table, name: str, levels: Levels | None) -> np.ndarray:
    """A column of the training file as another file has it: codes into `levels`, or numbers."""
    own = table.find(name, "a column of the training data")
    return levels.read(table, own) if levels else np.asarray(read_numbers(table, own, must=True))


def _column(
    tables: list[Table], name: str, numbers: np.ndarray | None, letter_case: str | None
) -> Column:
    """The column over all tables, given its numbers in the first (None for text)."""
    levels = Levels(letter_case, code_page=tables[0].code_page) if numbers is None else None
    parts = [read_like(tables[0], name, levels) if numbers is None else numbers]
    parts += [read_like(table, name, levels) for table in tables[1:]]
    return Column(name, np.concatenate(parts) if tables[1:] else parts[0], levels)


def _test_rows(tables: list[Table], split: str | None) -> np.ndarray | None:
    if len(tables) > 1:
        return np.repeat([False, True], [len(table.rows) for table in tables])
    if not split:
        return None
    levels = Levels("merge")
    codes = np.nan_to_num(levels.read(tables[0], split), nan=-1).astype(int)
    words = [*levels.names, ""]
    if (wrong := np.array([word.lower() not in SPLIT_WORDS for word in words])[codes]).any():
        row = wrong.argmax()
        raise InputError(
            f"Column {split} of {tables[0].file} has {words[codes[row]]!r} in row "
            f"{tables[0].rows[row]}. Each row of dataset.split must say train or test."
        )
    return np.array([SPLIT_WORDS[word.lower()] for word in levels.names])[codes]


def _holds_classes(target: Column | None) -> bool:
    if target is None:
        return False
    first = target.values[:1000]
    return bool(target.levels) or 4 * len(np.unique(first)) <= len(first)


def _rows_to_keep(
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


def _group_codes(group: Column, keep: np.ndarray | slice) -> np.ndarray:
    names = group.levels.names if group.levels else []
    numbered = all(name.isdecimal() and len(name) < 19 for name in names)
    labels = np.array([int(name) for name in names]) if numbered else np.array(names, dtype=object)
    return label_codes(labels[group.values[keep].astype(int)])[1]


def _with_target(
    dataset: Dataset, target: Column, keep: np.ndarray | slice, nominal: bool
) -> Dataset:
    values = target.values[keep]
    if target.levels:
        values = np.array(target.levels.names, dtype=object)[values.astype(int)]
    y, kind = typed_target(values)
    if nominal and kind == "either":
        kind = "labels"
    return replace(dataset, y=y, target_name=target.name, target_kind=kind)
