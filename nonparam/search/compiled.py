"""The two decorators that compile the core, and where their machine code is cached."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

_PACKAGE = Path(__file__).parents[1]


def _cache_folder() -> str:
    # numba watches only a function's own file, so an edit to code inlined from another file
    # would leave stale machine code. A folder named after all the shared source cannot.
    source = b"".join(path.read_bytes() for path in sorted(_PACKAGE.glob("search/*.py")))
    parent = Path(numba.config.CACHE_DIR or _PACKAGE / "search" / "__pycache__")
    return str(parent / hashlib.sha256(source).hexdigest()[:12])


_CACHE = _cache_folder()

# Without reference counting (`_nrt`) compiled code cannot allocate, and passing an array costs
# nothing. There is no fastmath: every index must round a distance the same way, or ties break.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def compiled(function: Callable[..., Any]) -> Any:
    """Compile on first call, cache on disk, and run without the GIL."""
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _CACHE
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = usual


def inlined(function: Callable[..., Any]) -> Any:
    """A step of a compiled loop: it melts into its callers and cannot be called from Python."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
