"""The training rows with all that comes with them, and the ways to leave some out."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils.validation import column_or_1d

from nonparam.checks import InputError
from nonparam.data.dataset import dense_ranks
from nonparam.search.sites import value_order

_GROUP_FOLDS = 20
_TIME_FOLDS = 5
_LARGEST_COUNT = 2**53  # past it every float is a whole number


class Folds(NamedTuple):
    """Each row's fold. Going `forward`, a fold is predicted from the earlier ones alone."""

    codes: np.ndarray
    forward: bool = False

    def training(self, fold: Any) -> np.ndarray:
        """True for the rows from which `fold` is predicted."""
        return self.codes < fold if self.forward else self.codes != fold

    def training_sizes(self, weights: np.ndarray | None = None) -> np.ndarray:
        """For each fold that is predicted, the number or weight of its training rows."""
        sizes = np.bincount(self.codes, weights)
        return np.cumsum(sizes)[:-1] if self.forward else sizes.sum() - sizes


class Training(NamedTuple):
    """What a fit is given. `groups` and `time` are codes, in the order of their values."""

    rows: np.ndarray
    targets: Any = None
    weights: np.ndarray | None = None
    groups: np.ndarray | None = None
    time: np.ndarray | None = None
    measure: Any = None

    @property
    def size(self) -> int:
        """The number of rows, each counted as often as its weight says."""
        return len(self.rows) if self.weights is None else round(self.weights.sum())

    @property
    def response(self) -> str | None:
        """What the measure needs of a learner, such as "label" or "probability"."""
        return None if self.measure is None else self.measure.response

    def take(self, rows: np.ndarray) -> "Training":
        """The part at these row numbers, or where this mask is true."""
        places = np.flatnonzero(rows) if rows.dtype == bool else rows
        parts: list[Any] = [None if p is None else p.take(places, axis=0) for p in self[:-1]]
        return Training._make([*parts, self.measure])

    def folds(self) -> Folds | None:
        """How `auto` leaves rows out: by time, by groups or, if None, one at a time."""
        if self.time is not None:
            counts = np.bincount(self.time)
            # A time goes to the stretch in which its middle row falls.
            stretches = (2 * np.cumsum(counts) - counts) * (_TIME_FOLDS + 1) // (2 * len(self.rows))
            folds = Folds(dense_ranks(stretches[self.time]), forward=True)
        elif self.groups is not None:
            folds = Folds(dense_ranks(self.groups) % _GROUP_FOLDS)
        else:
            return None
        return folds if folds.codes.any() else None

    def folds_for(self, scored: np.ndarray) -> Folds | None:
        """As `folds`, but groups without a `scored` row are in no fold (-1), and always train.

        Folds keep their usual size, so on large data a few refits serve where all would be needed.
        """
        folds = self.folds()
        if folds is None or folds.forward:
            return folds
        assert self.groups is not None
        is_held = np.isin(self.groups, self.groups[scored], kind="table")
        count = -(-_GROUP_FOLDS * np.count_nonzero(is_held) // len(is_held))
        codes = np.full(len(is_held), -1)
        codes[is_held] = dense_ranks(self.groups[is_held]) % count
        return Folds(codes)

    def scored(self, most: int) -> np.ndarray:
        """The rows that `auto` predicts: all, or one from each of `most` equal stretches.

        They come in order of value, so that no choice depends on the order of the table.
        """
        columns = self.time, self.weights, self.targets
        known = [column for column in columns if column is not None]
        order = value_order(self.rows, np.column_stack(known) if known else None)
        if self.time is not None and (folds := self.folds()):
            order = order[folds.codes[order] > 0]
        if len(order) <= most:
            return order
        edges = np.arange(most + 1) * len(order) // most
        return order[np.random.default_rng(0).integers(edges[:-1], edges[1:])]


def training_set(rows: np.ndarray, targets: Any, weights: Any, groups: Any, time: Any) -> Training:
    """The checked training data, without the rows that weigh nothing."""
    if groups is not None and time is not None:
        raise InputError("auto cannot follow both groups and time. Give one of them.")
    data = Training(
        rows, targets, None, _codes(groups, "groups", len(rows)), _codes(time, "time", len(rows))
    )
    if weights is None:
        return data
    weights = _checked_weights(weights, len(rows))
    if not weights.all():
        data, weights = data.take(weights > 0), weights[weights > 0]
    return data._replace(weights=as_counts(weights))


def as_counts(weights: np.ndarray) -> np.ndarray | None:
    """Positive weights as numbers of copies, or None if all are 1.

    Weights that are not whole have no unit, so they are scaled to average 1.
    """
    if (weights % 1).any() or weights.max() > _LARGEST_COUNT / len(weights):
        weights = np.maximum(weights / weights.max(), 1e-100)
        weights = weights / np.sort(weights).mean()  # sorted, to add up alike in any row order
    return None if (weights == 1).all() else weights


def _checked_weights(weights: Any, n_rows: int) -> np.ndarray:
    try:
        weights = np.array(weights, np.float64)
    except (TypeError, ValueError):
        raise InputError("sample_weight must hold numbers. Give one for each row.") from None
    if weights.shape != (n_rows,):
        raise InputError(
            f"sample_weight has shape {weights.shape} and X has {n_rows} rows. Give one per row."
        )
    if len(bad := np.flatnonzero(~np.isfinite(weights) | (weights < 0))):
        raise InputError(
            f"sample_weight has {weights[bad[0]]:g} in row {bad[0]}. "
            "Give finite weights of 0 or more."
        )
    if not weights.any():
        raise InputError("Every sample_weight is zero. Give some rows a weight above zero.")
    return weights


def _codes(values: Any, name: str, n_rows: int) -> np.ndarray | None:
    if values is None:
        return None
    values = one_per_row(values, name, n_rows)
    if values.dtype.kind == "i":
        return dense_ranks(values)
    codes = pd.factorize(values, sort=True, use_na_sentinel=name == "time")[0]
    if codes.min() < 0:
        raise InputError(f"time has a gap in row {codes.argmin()}. Drop rows without a time first.")
    return codes


def one_per_row(values: Any, name: str, n_rows: int) -> np.ndarray:
    """`values` as a flat array with one entry for each row."""
    if values is None:
        raise InputError("This learner requires y to be passed, but the target y is None.")
    if type(values) is not np.ndarray or values.ndim != 1 or values.dtype.kind == "c":
        values = column_or_1d(values, warn=True)
    if len(values) != n_rows:
        raise InputError(
            f"{name} has {len(values)} values and X has {n_rows} rows. Give one per row."
        )
    return values if values.dtype.isnative else values.astype(values.dtype.newbyteorder("="))
