"""How many threads the compiled core uses, and the pool that runs its blocks of work."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from nonparam.checks import check_count

_OUTER_LIMITS = ("OMP_NUM_THREADS", "SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE")
_limit: ContextVar[int | None] = ContextVar("threads", default=None)


def thread_count() -> int:
    """The number of threads to use now.

    It is the limit set by `use_threads`, else `NONPARAM_THREADS`, else the least of: the cores
    that this process may use, its container's CPU quota, `OMP_NUM_THREADS` (which joblib sets in
    the workers of an outer `n_jobs`) and the CPUs that Slurm has allotted.

    Returns
    -------
    int

    Examples
    --------
    >>> thread_count() >= 1
    True
    """
    if limit := _limit.get():
        return limit
    if asked := os.environ.get("NONPARAM_THREADS"):
        check_count("NONPARAM_THREADS", int(asked) if asked.isdecimal() else asked)
        return int(asked)
    # OpenMP allows a list, whose first number is for the outermost level.
    given = (os.environ.get(name, "").partition(",")[0].strip() for name in _OUTER_LIMITS)
    limits = [int(text) for text in given if text.isdecimal() and int(text) > 0]
    return min([_cores(os.getpid()), *limits])


@cache
def _cores(process: int) -> int:
    """Kept for each process, since it reads files and is asked for in every search."""
    from joblib import cpu_count

    return cpu_count()


@contextmanager
def use_threads(count: int) -> Iterator[None]:
    """Use `count` threads inside a `with` block. Results are the same for any count.

    Parameters
    ----------
    count : int
        The number of threads, 1 or more.

    Returns
    -------
    context manager

    Examples
    --------
    >>> from nonparam.threads import thread_count
    >>> with use_threads(3):
    ...     thread_count()
    3
    """
    check_count("threads", count)
    token = _limit.set(count)
    try:
        yield
    finally:
        _limit.reset(token)


@cache
def _pool(size: int, process: int) -> ThreadPoolExecutor:
    # Keyed by process, because a forked child inherits the pool but not its threads.
    return ThreadPoolExecutor(size, thread_name_prefix="nonparam")


def even_block(count: int, most: int) -> int:
    """A block of at most `most` that gives all threads the same share of `count`."""
    if 2 * count <= most:  # too little to be worth waking a thread
        return most
    threads = thread_count()
    return -(-count // (threads * -(-count // (most * threads))))


def in_blocks(work: Callable[[int, int], object], count: int, block: int) -> None:
    """Call `work(start, stop)` on every block of `range(count)`, on all threads.

    The caller's thread works too, and returns to Python between blocks, which lets Ctrl-C in.
    """
    if count <= block:
        work(0, count)
        return
    starts = iter(range(0, count, block))
    failed = threading.Event()

    def drain() -> None:
        try:
            with use_threads(1):  # a block that is itself split must not wait for the pool
                for start in starts:
                    if failed.is_set():
                        return
                    work(start, min(start + block, count))
        except BaseException:
            failed.set()
            raise

    others = thread_count() - 1
    blocks = -(-count // block)
    running = [_pool(others, os.getpid()).submit(drain) for _ in range(min(others, blocks - 1))]
    drain()
    for future in running:
        if not future.cancel():  # one that has not started may be queued behind another caller
            future.result()


def end_with_parent(parent: int) -> None:
    """Make this worker process end when the process `parent` does, even by `kill -9`."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
