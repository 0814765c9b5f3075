"""The data set that every source produces, and what a generator knows about its own."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from nonparam.checks import InputError

MAX_CELLS = 250_000_000
MOST_CLASSES_SHOWN = 12

TargetKind = Literal["labels", "numbers", "either"]


def check_cells(n_rows: int, n_columns: int, what: str, remedy: str = "") -> None:
    """Refuse a table past the limit, before it is allocated."""
    if n_rows * n_columns > MAX_CELLS:
        raise InputError(
            f"{what} has {n_rows:,} rows by {n_columns:,} columns, which is past the limit of "
            f"{MAX_CELLS:,} cells. {remedy or 'Use fewer rows or columns.'}"
        )


def counted(count: int, noun: str) -> str:
    """A count with its noun, such as "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[object], most: int = 20) -> str:
    """Names for a message, cut short where they are many."""
    shown = ", ".join(str(name)[:60] for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


@dataclass(frozen=True, eq=False)
class Truth:
    """What a generator knows. Functions take rows (N, d) and give (N,); the unknown is None."""

    bayes_error: float | None = None
    density: Callable[[np.ndarray], np.ndarray] | None = None
    squared_integral: float | None = None  # of the density
    bounds: np.ndarray | None = None  # (d, 2): a box that holds all but about 1e-8 of the mass
    curve: Callable[[np.ndarray], np.ndarray] | None = None
    noise_variance: float | None = None


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows (N, d) as float64, with their target and all that is known of them.

    A text feature is held as codes into `categories[column]`. `X` has NaN only where missing
    values are to be imputed. `row_numbers` count as a spreadsheet does, the header included.

    >>> Dataset("toy", np.eye(2), np.array(["a", "b"]), target_kind="labels").describe()
    'toy: 2 rows, 2 features, 2 classes (a, b).'
    """

    name: str
    X: np.ndarray
    y: np.ndarray | None = None
    feature_names: tuple[str, ...] = ()
    target_name: str | None = None
    target_kind: TargetKind | None = None
    groups: np.ndarray | None = None
    is_test: np.ndarray | None = None
    categories: dict[int, tuple[str, ...]] = field(default_factory=dict)
    truth: Truth | None = None
    notes: tuple[str, ...] = ()
    row_numbers: np.ndarray | None = None
    missing: str = "refuse"  # "median" has the Preparer fill in NaN
    code_page: str | None = None  # a guessed encoding, which the set's other files share

    def __post_init__(self) -> None:
        if not self.feature_names:
            width = self.X.shape[1]
            names = ("x",) if width == 1 else tuple(f"x{j + 1}" for j in range(width))
            object.__setattr__(self, "feature_names", names)

    def describe(self) -> str:
        """One sentence: the rows, features, classes and groups."""
        parts = [counted(len(self.X), "row"), counted(self.X.shape[1], "feature")]
        if self.is_test is not None:
            parts[0] += f" ({(~self.is_test).sum():,} train, {self.is_test.sum():,} test)"
        if self.categories:
            parts[1] += f" (text: {listed([self.feature_names[j] for j in self.categories], 5)})"
        if self.y is not None:
            parts.append(self._describe_target(self.y))
        if self.groups is not None:
            parts.append(counted(len(np.unique(self.groups)), "group"))
        return f"{self.name}: {', '.join(parts)}."

    def _describe_target(self, y: np.ndarray) -> str:
        name = self.target_name or "y"
        if self.target_kind == "numbers":
            return f"numeric target {name}"
        classes = sorted(set(y.tolist())) if y.dtype == object else np.unique(y).tolist()
        if self.target_kind == "either" and len(classes) > max(2, len(y) // 10):
            return f"whole-number target ({name}, {len(classes):,} values)"
        count = f"{len(classes):,} class{'' if len(classes) == 1 else 'es'}"
        return f"{count} ({listed(classes, MOST_CLASSES_SHOWN)})"

    def fingerprint(self) -> str:
        """A SHA-256 of the content, the same whichever format the table was saved in."""
        digest = hashlib.sha256(repr((self.X.shape, self.feature_names, self.categories)).encode())
        for part in (self.X, self.y, self.groups, self.is_test):
            if part is None:
                digest.update(b"none")
            elif part.dtype.kind in "OUT":
                digest.update("\0".join(map(str, part.tolist())).encode())
            else:
                digest.update(np.ascontiguousarray(part).view(np.uint8).data)
        return digest.hexdigest()

    def take(self, rows: ArrayLike | slice) -> "Dataset":
        """The same data set with only these rows (positions, a mask or a slice)."""
        by_row = ("X", "y", "groups", "is_test", "row_numbers")
        parts: dict[str, Any] = {name: getattr(self, name) for name in by_row}
        return replace(self, **{name: v[rows] for name, v in parts.items() if v is not None})
