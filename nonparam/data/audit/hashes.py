"""Hashes of rows. Two different rows share one about once in 2**64 pairs."""

import numpy as np

from nonparam.threads import in_blocks

_HASHED_AT_ONCE = 65_536  # cells, which stay within the cache


def row_hashes(X: np.ndarray) -> np.ndarray:
    """The sum of the cells' hashes (N,), so that one column's part can be taken out again."""
    hashes, positions = np.empty(len(X), np.uint64), np.arange(X.shape[1])

    def fill(start: int, stop: int) -> None:
        cell_hashes(X[start:stop], positions).sum(axis=1, out=hashes[start:stop])

    in_blocks(fill, len(X), _HASHED_AT_ONCE // X.shape[1] + 1)
    return hashes


def cell_hashes(values: np.ndarray, position: int | np.ndarray) -> np.ndarray:
    """64 well-mixed bits for each value, which differ from one column's position to the next."""
    bits = (values + 0.0).view(np.uint64)  # adding 0 turns −0 into 0
    bits += np.atleast_1d(position + 1).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        bits ^= bits >> np.uint64(32)
        bits *= np.uint64(multiplier)
    return bits ^ (bits >> np.uint64(32))
