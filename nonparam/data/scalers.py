"""Scaling by column, with inverses. No result depends on the order of the rows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nonparam.checks import InputError, check_choice, check_positive
from nonparam.data.dataset import are_whole
from nonparam.data.settings import interval

SCALERS = ("none", "minmax", "standard", "sigmoid")

# The error that some arithmetic leaves, relative to the value, in float64 and in float32.
DOUBLE_ROUNDING = 64 * 2.0**-52
SINGLE_ROUNDING = 4 * 2.0**-23
# What is left of 0.1 + 0.2 − 0.3 lies in this range and, unlike a measurement, has few bits.
RESIDUES = (1e-19, 1e-12)


@dataclass(frozen=True, eq=False)
class Scaler:
    """(x − shift) / unit for each column, and then the logistic function if `squash`."""

    shift: np.ndarray
    unit: np.ndarray
    squash: bool

    @classmethod
    def fit(cls, name: str, X: np.ndarray, weights: np.ndarray | None = None) -> "Scaler":
        """The scaler `minmax`, `standard` or `sigmoid` for the rows X (N, d).

        `sigmoid` standardises first, since raw values beyond ±40 would all become 0 or 1.
        """
        check_choice("scaler", name, SCALERS[1:])
        if weights is not None:
            X, weights = X[weights > 0], weights[weights > 0]
        columns = _columns(X)
        low, high = columns.min(axis=1), columns.max(axis=1)
        shift, unit = (low, high - low) if name == "minmax" else _moments(columns, weights)
        # Dividing by its own size shrinks a constant column's rounding error to about 1e-16.
        unit = np.where(is_constant(low, high) & (unit > 0), np.maximum(np.abs(shift), 1.0), unit)
        return cls(shift, np.where(unit > 0, unit, 1.0), name == "sigmoid")

    def transform(self, X: np.ndarray) -> np.ndarray:
        Z = X - self.shift
        Z /= self.unit
        return _logistic(Z) if self.squash else Z

    def inverse_transform(self, Z: np.ndarray) -> np.ndarray:
        return (_logit(Z) if self.squash else Z) * self.unit + self.shift

    def log_jacobian(self, X: np.ndarray) -> np.ndarray:
        """log |det ∂transform/∂x| at each row, (N,)."""
        total = np.full(len(X), -np.log(self.unit).sum())
        if self.squash:
            size = np.abs((X - self.shift) / self.unit)
            total -= (size + 2 * np.log1p(np.exp(-size))).sum(axis=1)
        return total


def is_constant(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Whether columns with these ends differ by rounding error at most, as 0.3 and 0.1 + 0.2 do."""
    span, size = high - low, np.maximum(np.abs(low), np.abs(high))
    if not ((span <= SINGLE_ROUNDING * size) | (size < RESIDUES[1])).any():
        return span == 0
    ends = np.array([low, high])
    digits = np.frexp(ends)[0]

    def fit_in(bits: int) -> np.ndarray:
        return (digits * 2.0**bits % 1 == 0).all(axis=0)

    exact = (ends % 1 == 0).all(axis=0) & (size <= 2**53)  # whole numbers, such as timestamps
    rounded = span <= np.where(fit_in(24), SINGLE_ROUNDING, DOUBLE_ROUNDING) * size
    cancelled = fit_in(8) & (RESIDUES[0] < size) & (size < RESIDUES[1])
    return (span == 0) | (rounded & ~exact) | cancelled


def mean_and_deviation(
    X: np.ndarray, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation (N − 1), summed in sorted order."""
    return _moments(_columns(X), weights)


def _columns(X: np.ndarray) -> np.ndarray:
    """A transposed copy. NumPy reduces and sorts a narrow table many times faster in this form."""
    columns = np.empty(X.shape[::-1])
    for start in range(0, len(X), 2048):  # in tiles, which stay within the cache
        columns[:, start : start + 2048] = X[start : start + 2048].T
    return columns


def _moments(columns: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The means and standard deviations of `columns` (d, N), which are overwritten."""
    if weights is not None:
        return _weighted_moments(columns, weights)
    count = columns.shape[1]
    columns.sort(axis=1)
    # Measured from the median and in units of the range: a constant column comes out exact,
    # and no square overflows.
    middle, span = columns[:, count // 2].copy(), columns[:, -1] - columns[:, 0]
    columns -= middle[:, None]
    offset = columns.sum(axis=1) / count
    columns -= offset[:, None]
    columns /= np.where(span > 0, span, 1.0)[:, None]
    squares = np.square(columns, out=columns).sum(axis=1)
    return middle + offset, span * np.sqrt(squares / max(count - 1, 1))


def _weighted_moments(columns: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whole-number weights count as that many rows. Other weights leave N as it is."""
    total = np.sort(weights).sum()
    count, shares = total if are_whole(weights) else len(weights), weights / total

    def average(values: np.ndarray) -> np.ndarray:
        terms = values * shares
        terms.sort(axis=1)
        return terms.sum(axis=1)

    low, span = columns.min(axis=1), np.ptp(columns, axis=1)
    columns -= low[:, None]
    columns /= np.where(span > 0, span, 1.0)[:, None]
    mean = average(columns)
    columns -= mean[:, None]
    variance = average(np.square(columns, out=columns)) * count / max(count - 1, 1)
    return low + span * mean, span * np.sqrt(variance)


def mmscale(x: ArrayLike, a: float = 0.0, b: float = 1.0) -> np.ndarray:
    """Map each column of x onto the range from a to b.

    Parameters
    ----------
    x : array-like of shape (N,) or (N, d)
        The values.
    a, b : float, default=0 and 1
        What the smallest and the largest value of a column become. A constant column becomes a.

    Returns
    -------
    ndarray
        The scaled values, in the shape of x.

    Examples
    --------
    >>> mmscale([-2, 2, 6], 0, 10).tolist()
    [0.0, 5.0, 10.0]
    """
    a, b = interval(a, b)
    share = _scaled("minmax", x)
    return np.where(share == 1, b, a + (b - a) * share)


def sdscale(x: ArrayLike) -> np.ndarray:
    """Give each column of x a mean of 0 and a standard deviation of 1.

    Parameters
    ----------
    x : array-like of shape (N,) or (N, d)
        The values. A constant column becomes 0.

    Returns
    -------
    ndarray
        (x − mean) / sd in the shape of x, with N − 1 in the standard deviation.

    Examples
    --------
    >>> sdscale([-2, 2, 7]).round(4).tolist()
    [-0.961, -0.0739, 1.0349]
    """
    return _scaled("standard", x)


def sigmscale(x: ArrayLike, lam: float = 1.0) -> np.ndarray:
    """Squash each value into the range from 0 to 1 with the logistic function.

    Parameters
    ----------
    x : array-like
        The values.
    lam : float, default=1
        The steepness, above 0.

    Returns
    -------
    ndarray
        1 / (1 + exp(−lam · x)), in the shape of x.

    Examples
    --------
    >>> sigmscale([-1000, 0, 1000]).tolist()
    [0.0, 0.5, 1.0]
    """
    check_positive("lam", lam)
    return _logistic(lam * _finite(x))


def sigmscale_inv(x: ArrayLike, lam: float = 1.0) -> np.ndarray:
    """Undo `sigmscale`.

    Parameters
    ----------
    x : array-like
        Values from 0 to 1. The two ends give −∞ and ∞.
    lam : float, default=1
        The steepness that `sigmscale` was given.

    Returns
    -------
    ndarray
        log(x / (1 − x)) / lam, in the shape of x.

    Examples
    --------
    >>> sigmscale_inv(sigmscale([-1, 2], 0.5), 0.5).round(9).tolist()
    [-1.0, 2.0]
    """
    check_positive("lam", lam)
    values = _finite(x)
    if (outside := values[(values < 0) | (values > 1)]).size:
        raise InputError(f"sigmscale_inv takes values from 0 to 1, but x holds {outside[0]}.")
    return _logit(values) / lam


def _scaled(name: str, x: ArrayLike) -> np.ndarray:
    values = _finite(x)
    if values.ndim not in (1, 2) or not values.size:
        raise InputError(f"x has shape {values.shape}. Give a vector or a matrix with some rows.")
    X = values.reshape(len(values), -1)
    return Scaler.fit(name, X).transform(X).reshape(values.shape)


def _finite(x: ArrayLike) -> np.ndarray:
    try:
        values = np.asarray(x, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"x must hold numbers only: {error}.") from error
    if not np.isfinite(values).all():
        raise InputError("x holds NaN or infinity. Remove or fill in those values first.")
    return values


def _logistic(z: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-z))


def _logit(p: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return np.log(p) - np.log1p(-p)
