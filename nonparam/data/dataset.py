"""The data set that every source produces, and what a generator knows about its own."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from nonparam.checks import InputError
from nonparam.wording import counted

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


def listed(names: Sequence[object], most: int = 20) -> str:
    """Names for a message, cut short where they are many."""
    shown = ", ".join(str(name)[:60] for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def are_whole(values: np.ndarray) -> bool:
    """Whether all are whole numbers, small enough that a float64 holds each exactly."""
    return all(  # the first few settle most columns
        ((part == np.rint(part)) & (np.abs(part, dtype=float) <= 2**53)).all()
        for part in (values[:64], values)
    )


def dense_ranks(values: np.ndarray) -> np.ndarray:
    """Each value's place among the distinct values, from 0."""
    if (
        values.dtype.kind == "i"
        and len(values)
        and 0 <= values.min() <= values.max() < 16 * len(values)
    ):
        present = np.bincount(values) > 0  # codes need no sorting
        return (np.cumsum(present) - 1)[values]
    return np.unique(values, return_inverse=True)[1]


@dataclass(frozen=True)
class Finding:
    """Something that the audit saw in a table, and what was done about it.

    Attributes
    ----------
    kind : str
        The rule that found it: "identifier", "split_flag", "date", "empty", "grades", "subject",
        "few_subjects", "time", "copies", "giveaway" or "measurement", and on the data's own split
        "shared_subjects", "early_test_rows", "test_copies" or "unseen_labels".
    sentence : str
        What was found and done, with the key that overrules it.
    columns : tuple of str
        The columns that it is about.
    in_conclusion : bool
        Whether it limits what the results mean, so that the conclusion must repeat it.

    Examples
    --------
    >>> from nonparam.data import from_arrays
    >>> rows = np.random.default_rng(0).normal(size=(50, 2))
    >>> [found.kind for found in from_arrays(np.vstack([rows, rows])).findings]
    ['copies']
    """

    kind: str
    sentence: str
    columns: tuple[str, ...] = ()
    in_conclusion: bool = False


@dataclass(frozen=True, eq=False)
class Truth:
    """What a generator knows about its data. Whatever it does not know is None.

    Attributes
    ----------
    bayes_error : float
        The lowest error rate that any classifier can have.
    density : callable
        The density of the rows, from rows (N, d) to values (N,).
    squared_integral : float
        The integral of the squared density.
    bounds : ndarray of shape (d, 2)
        A box that holds all but about 1e-8 of the mass.
    curve : callable
        The mean of the target, from rows (N, d) to values (N,).
    noise_variance : float
        The variance of the target around that curve.

    Examples
    --------
    >>> from nonparam.data import make_curve
    >>> make_curve(noise=0.5).truth.noise_variance
    0.25
    """

    bayes_error: float | None = None
    density: Callable[[np.ndarray], np.ndarray] | None = None
    squared_integral: float | None = None
    bounds: np.ndarray | None = None
    curve: Callable[[np.ndarray], np.ndarray] | None = None
    noise_variance: float | None = None


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table of rows with their target, and all that is known of them.

    `read_dataset`, `from_arrays`, `load_bundled` and the generators make one.

    Attributes
    ----------
    name : str
        What messages call the data.
    X : ndarray of shape (N, d)
        The features, as float64. It has NaN only where `missing` is "median".
    y : ndarray of shape (N,) or None
        The target.
    feature_names : tuple of str
        The name of each column of `X`.
    target_name : str or None
        The name of the target.
    target_kind : {"labels", "numbers", "either"} or None
        What the target holds. "either" is for whole numbers that may be classes or measurements.
    groups : ndarray of shape (N,) or None
        Codes of the subjects, whose rows stay on one side of every split.
    is_test : ndarray of shape (N,) or None
        True for the test rows, where the data has its own split.
    categories : dict of int to tuple of str
        The labels of each text feature. Its column of `X` holds positions in this tuple.
    truth : Truth or None
        What the generator knows.
    notes : tuple of str
        All that was left out, guessed or found, in sentences.
    row_numbers : ndarray of shape (N,) or None
        Each row's number in its file, counted as a spreadsheet does.
    data_rows : ndarray of shape (N,) or None
        Each row's place among its file's rows of data, from 1, counted before any was dropped.
    missing : {"refuse", "drop", "median"}
        The rule for gaps. Under "median", each training part fills them in.
    time : ndarray of shape (N,) or None
        Each row's rank in time, from 0. Rows of one moment share a rank, and a copy has the rank
        of its earliest row. It is never set together with `groups`.
    weights : ndarray of shape (N,) or None
        How much each row counts.
    copies : ndarray of shape (N,) or None
        Codes that the copies of a row share. None if rows repeat no more than chance gives.
    own_file : bool
        Whether the data was read from the user's file, which has defaults of its own.
    findings : tuple of Finding
        What the audit found. Their sentences are also in `notes`.

    Examples
    --------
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
    missing: str = "refuse"
    time: np.ndarray | None = None
    weights: np.ndarray | None = None
    copies: np.ndarray | None = None
    data_rows: np.ndarray | None = None
    own_file: bool = False
    findings: tuple[Finding, ...] = ()

    def __post_init__(self) -> None:
        if not self.feature_names:
            width = self.X.shape[1]
            names = ("x",) if width == 1 else tuple(f"x{j + 1}" for j in range(width))
            object.__setattr__(self, "feature_names", names)

    @cached_property
    def units(self) -> np.ndarray | None:
        """Codes (N,) of what must stay on one side of a split, or None if any row may go anywhere.

        They are the groups and the copies together: groups that share a copy are one unit.

        Examples
        --------
        >>> groups, copies = np.array([0, 0, 1, 2]), np.array([0, 1, 1, 2])
        >>> Dataset("toy", np.eye(4), groups=groups, copies=copies).units.tolist()
        [0, 0, 0, 1]
        """
        if self.groups is None or self.copies is None:
            return self.copies if self.groups is None else self.groups
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        copies = self.copies + self.groups.max() + 1  # the graph's nodes are groups, then copies
        links = coo_array((np.ones(len(copies)), (self.groups, copies)), (copies.max() + 1,) * 2)
        return dense_ranks(connected_components(links, directed=False)[1][self.groups])

    def describe(self) -> str:
        """Say in one sentence how many rows, features, classes and groups there are.

        Returns
        -------
        str
            The sentence that a run prints first.

        Examples
        --------
        >>> Dataset("toy", np.eye(3)).describe()
        'toy: 3 rows, 3 features.'
        """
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

    def fingerprint(self, *, findings: bool = False) -> str:
        """Hash the content, with the same result whichever format the table was saved in.

        Parameters
        ----------
        findings : bool, default=False
            Whether the groups, time order and copies that the audit found count too. Without
            them, the hash depends only on the table that was read and on the roles that were named.

        Returns
        -------
        str
            A SHA-256, in hexadecimal.

        Examples
        --------
        >>> Dataset("a", np.eye(2)).fingerprint() == Dataset("b", np.eye(2)).fingerprint()
        True
        """
        found = () if findings else [finding.kind for finding in self.findings]
        digest = hashlib.sha256(repr((self.X.shape, self.feature_names, self.categories)).encode())
        for part in (self.X, self.y, None if "subject" in found else self.groups, self.is_test):
            digest.update(b"none" if part is None else _content(part))
        optional = {
            b"time": None if "time" in found else self.time,
            b"weights": self.weights,
            b"copies": self.copies if findings else None,
        }
        for key, part in optional.items():
            if part is not None:  # an absent part adds nothing, so recorded hashes stay valid
                digest.update(key)
                digest.update(_content(part))
        return digest.hexdigest()

    def take(self, rows: ArrayLike | slice) -> "Dataset":
        """Select rows, with all that belongs to them.

        Parameters
        ----------
        rows : array-like or slice
            Positions, a mask or a slice.

        Returns
        -------
        Dataset
            The same data set with only these rows. `time` and `copies` count from 0 again.

        Examples
        --------
        >>> Dataset("toy", np.eye(3), time=np.array([2, 0, 1])).take([0, 2]).time.tolist()
        [1, 0]
        """
        by_row: tuple[str, ...] = ("X", "y", "groups", "is_test", "weights", "time", "copies")
        by_row += ("row_numbers", "data_rows")
        parts: dict[str, Any] = {
            name: part[rows] for name in by_row if (part := getattr(self, name)) is not None
        }
        parts |= {name: dense_ranks(parts[name]) for name in ("time", "copies") if name in parts}
        return replace(self, **parts)

    def with_findings(self, findings: Sequence[Finding]) -> "Dataset":
        """Add findings, and their sentences to the notes.

        Parameters
        ----------
        findings : sequence of Finding
            What a rule found.

        Returns
        -------
        Dataset
            The same data, with these findings after its own.

        Examples
        --------
        >>> Dataset("toy", np.eye(2)).with_findings([Finding("empty", "Left out a.")]).notes
        ('Left out a.',)
        """
        notes = (*self.notes, *(finding.sentence for finding in findings))
        return replace(self, notes=notes, findings=(*self.findings, *findings))


def _content(part: np.ndarray) -> bytes | memoryview:
    if part.dtype.kind in "OUT":
        return "\0".join(map(str, part.tolist())).encode()
    return np.ascontiguousarray(part).view(np.uint8).data
