"""The form in which the core takes a table of numbers."""

import numpy as np
from numpy.typing import ArrayLike

from nonparam.checks import InputError
from nonparam.threads import in_blocks

# Past these sizes a squared distance overflows, or a whole table's distances underflow.
LARGEST, SMALLEST = 1e150, 1e-140


def as_rows(
    values: ArrayLike, name: str = "X", training: bool = False, keep_bytes: bool = False
) -> np.ndarray:
    """A finite, contiguous float64 array of shape (rows, d). A flat list is one feature.

    With `keep_bytes`, an array of bool or uint8 comes back as uint8.
    """
    narrow = keep_bytes and getattr(values, "dtype", None) in (np.bool_, np.uint8)
    try:
        rows = np.asarray(values, np.uint8 if narrow else np.float64, "C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a table of numbers: {error}.") from None
    if not rows.flags.writeable:  # numba would compile everything again for it
        rows = rows.copy()
    if rows.ndim == 1:
        rows = rows[:, None]
    if rows.ndim != 2 or rows.shape[1] == 0 or (training and len(rows) == 0):
        raise InputError(f"{name} has shape {rows.shape}. Give one row per sample.")
    flat, sizes = rows.reshape(-1), [0.0]

    def note_size(start: int, stop: int) -> None:
        part = flat[start:stop]
        sizes.extend((float(part.max(initial=0)), -float(part.min(initial=0))))

    in_blocks(note_size, flat.size, 2**19)
    if not all(size <= LARGEST for size in sizes):
        row, column = np.argwhere(~(np.abs(rows) <= LARGEST))[0]
        value = rows[row, column]
        way = "Drop or fill it in" if not np.isfinite(value) else f"Scale it below {LARGEST:g}"
        shown = "NaN" if np.isnan(value) else f"{value:g}"
        raise InputError(f"{name} has {shown} in row {row}, column {column}. {way} first.")
    if training and 0 < max(sizes) < SMALLEST:
        raise InputError(f"All of {name} is below {SMALLEST:g} in size. Scale it up first.")
    return rows
