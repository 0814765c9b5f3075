"""The clock and the memory gauge."""

import ctypes
import multiprocessing
import re
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from joblib.externals.loky import get_reusable_executor


def best_time(work, budget=2.0, most=9, least=1):
    """The least time over as many runs as fit in the budget, and the last result."""
    times = []
    while len(times) < least or (len(times) < most and sum(times) < budget):
        result, start = None, time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def _megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def added_memory(work):
    """How far one run lifts the resident memory above its start, in MB. Needs Linux."""
    if not Path("/proc/self/clear_refs").exists():
        return float("nan"), work()
    ctypes.CDLL(None).malloc_trim(0)  # or memory freed by an earlier run would hide this one's
    Path("/proc/self/clear_refs").write_text("5")
    before, result = _megabytes("VmRSS"), work()
    return _megabytes("VmHWM") - before, result


def end_workers():
    """Or idle workers, ours or a peer's, hold this process until they time out."""
    get_reusable_executor().shutdown()
    for child in multiprocessing.active_children():
        child.terminate()


def in_fresh_process(function, *arguments, start="forkserver"):
    """No library's idle threads or warm heap may help or hinder the next.

    Processes are forked from one that has only imported, which saves seconds each. With
    `start="spawn"` one starts from nothing, and so sees changes to the environment.
    """
    multiprocessing.set_forkserver_preload(["benchmarks.side_by_side", "benchmarks.growth"])
    with ProcessPoolExecutor(1, multiprocessing.get_context(start)) as pool:
        return pool.submit(function, *arguments).result()
