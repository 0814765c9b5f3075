"""Fits on all cores: ours on threads, and others in processes, which are safe for any estimator.

Quick fits stay where they are. Each fit of another library has one thread wherever it runs, so the
clock decides only where a fit runs, and never what it gives.
"""

import os
import signal
import threading
import time
from collections.abc import Callable, Generator
from concurrent.futures import Future
from contextlib import nullcontext, suppress
from functools import cache, partial
from importlib import import_module
from typing import Any, TypeVar

from sklearn import config_context, get_config

from nonparam.threads import end_with_parent, thread_count, use_threads

T = TypeVar("T")

_WORTH_STARTING = 1.0  # seconds of slow fits, made and foreseen, from which a worker's start pays
_WORTH_SENDING = 0.02  # seconds for one fit
_WORTH_A_THREAD = 0.005  # a quicker fit is mostly Python, and threads would wait for each other
_IDLE = 30  # seconds after which a worker that has nothing to do ends
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NONPARAM_THREADS"), "1")
_UNDONE = object()
_seconds_of_slow_fits = 0.0


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def one_thread_each() -> Any:
    """A context in which BLAS and OpenMP use one thread, as they do in a worker."""
    return _libraries().limit(limits=1)


@cache
def _pool(size: int) -> Any:
    from joblib.externals.loky import ProcessPoolExecutor

    start = {"initializer": _prepare_worker, "initargs": (os.getpid(),), "env": _ONE_THREAD}
    return ProcessPoolExecutor(size, timeout=_IDLE, **start)


def _prepare_worker(parent: int) -> None:
    end_with_parent(parent)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the run ends its workers itself
    import_module("nonparam.evaluation")


def _in_worker(task: Callable[[], T], config: dict[str, Any]) -> T:
    with config_context(**config), one_thread_each():
        return task()


def _drop_pool(size: int) -> None:
    _pool(size).shutdown(wait=False, kill_workers=True)
    _pool.cache_clear()


class _Queue:
    """Tasks that this thread and its helpers claim in turn."""

    def __init__(self, task_at: Callable[[int], Callable[[], Any]], count: int) -> None:
        self.task_at, self.results = task_at, dict[int, Future[Any]]()
        self.size, self.config = thread_count() - 1, get_config()
        self.closed, self.sharing, self.away = threading.Event(), False, set[int]()
        self._count, self._claimed, self._lock = count, 0, threading.Lock()
        self._started = self._second_started = time.perf_counter()

    @property
    def slow_seconds(self) -> float:
        """The time so far, or 0 if the tasks are too quick to be worth sending."""
        elapsed = time.perf_counter() - self._started
        return elapsed if elapsed > _WORTH_SENDING * self._claimed else 0.0

    @property
    def pace(self) -> float:
        """Seconds for a task. The first, which may load code, says nothing of it."""
        later = self._claimed - 1
        return (time.perf_counter() - self._second_started) / later if later > 0 else 0.0

    def claim(self) -> int | None:
        with self._lock:
            if self._claimed == self._count or self.closed.is_set():
                return None
            if self._claimed == 1:
                self._second_started = time.perf_counter()
            self.results[self._claimed] = Future()
            self._claimed += 1
            return self._claimed - 1

    def run_here(self, index: int) -> Any:
        with use_threads(1) if self.sharing else nullcontext():
            return self.task_at(index)()

    def watch(self, on_threads: bool) -> None:
        """Call for helpers once they would pay."""
        while not self.closed.wait(_WORTH_SENDING):
            if self.pace > _WORTH_A_THREAD if on_threads else self._is_worth_processes():
                for _ in range(min(self.size, self._count - self._claimed)):
                    helper = self._help if on_threads else partial(self._feed, _pool(self.size))
                    threading.Thread(target=helper, daemon=True).start()
                return

    def _is_worth_processes(self) -> bool:
        slow, pace = self.slow_seconds, self.pace
        foreseen = pace * (self._count - self._claimed) if pace > 2 * _WORTH_SENDING else 0.0
        return slow > 0 and _seconds_of_slow_fits + slow + foreseen > _WORTH_STARTING

    def _help(self) -> None:
        with config_context(**self.config):
            self._drain(self.run_here)

    def _feed(self, pool: Any) -> None:
        def send(index: int) -> Any:
            self.away.add(index)
            result = pool.submit(_in_worker, self.task_at(index), self.config).result()
            self.away.discard(index)
            return result

        with suppress(Exception):  # a pool that cannot start leaves the tasks to this process
            pool.submit(int).result()  # no task waits for a worker that is still starting
            self._drain(send)

    def _drain(self, run: Callable[[int], Any]) -> None:
        self.sharing = True
        while (index := self.claim()) is not None:
            try:
                self.results[index].set_result(run(index))
            except Exception:  # whatever it was, doing the task again works or shows the cause
                self.results[index].set_result(_UNDONE)
                return


def in_order(
    task_at: Callable[[int], Callable[[], T]], count: int, on_threads: bool = False
) -> Generator[T, None, None]:
    """The result of each of `count` tasks, in order. For processes, a task must pickle."""
    global _seconds_of_slow_fits
    queue = _Queue(task_at, count)
    if queue.size and count > 1:
        threading.Thread(target=queue.watch, args=[on_threads], daemon=True).start()
    try:
        for wanted in range(count):
            while wanted not in queue.results or not queue.results[wanted].done():
                if (index := queue.claim()) is None:
                    break
                queue.results[index].set_result(queue.run_here(index))
            result = queue.results[wanted].result()
            del queue.results[wanted]
            yield queue.run_here(wanted) if result is _UNDONE else result
    finally:
        queue.closed.set()
        _seconds_of_slow_fits += 0 if on_threads else queue.slow_seconds
        if queue.away:  # a task failed there, or is no longer wanted
            _drop_pool(queue.size)
