"""The thread count keeps within whatever the surroundings allow."""

import os
import threading

import pytest
from joblib import Parallel, cpu_count, delayed

from nonparam import threads
from nonparam.threads import thread_count, use_threads


@pytest.fixture
def sixteen_cores(monkeypatch):
    for name in ("NONPARAM_THREADS", *threads._OUTER_LIMITS):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("os.cpu_count", lambda: 16)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(16), raising=False)
    monkeypatch.setattr("os.path.exists", lambda _: False)  # no quota
    threads._cores.cache_clear()
    yield monkeypatch
    threads._cores.cache_clear()


@pytest.mark.parametrize(
    ("variables", "count"),
    [
        ({}, 16),
        ({"OMP_NUM_THREADS": "3"}, 3),
        ({"OMP_NUM_THREADS": "4,2"}, 4),
        ({"OMP_NUM_THREADS": "64"}, 16),
        ({"OMP_NUM_THREADS": "0", "SLURM_CPUS_PER_TASK": ""}, 16),
        ({"SLURM_CPUS_ON_NODE": "8"}, 8),
        ({"SLURM_CPUS_ON_NODE": "8", "SLURM_CPUS_PER_TASK": "2"}, 2),
        ({"OMP_NUM_THREADS": "1", "NONPARAM_THREADS": "5"}, 5),
    ],
)
def test_the_environment_limits_the_threads(sixteen_cores, variables, count):
    for name, value in variables.items():
        sixteen_cores.setenv(name, value)
    assert thread_count() == count
    with use_threads(7):
        assert thread_count() == 7


def test_a_container_s_quota_limits_the_threads(sixteen_cores):
    from unittest.mock import mock_open

    sixteen_cores.setattr("os.path.exists", lambda path: path == "/sys/fs/cgroup/cpu.max")
    with sixteen_cores.context() as patch:
        patch.setattr("builtins.open", mock_open(read_data="250000 100000"))
        count = thread_count()
    assert count == 3


def test_the_workers_of_an_outer_n_jobs_share_the_cores(monkeypatch):
    for name in ("NONPARAM_THREADS", *threads._OUTER_LIMITS):
        monkeypatch.delenv(name, raising=False)
    counts = Parallel(n_jobs=2)(delayed(thread_count)() for _ in range(2))
    assert counts == [max(1, cpu_count() // 2)] * 2


def test_a_caller_does_not_wait_for_a_pool_that_another_keeps_busy():
    release, done = threading.Event(), []
    busy = threads._pool(1, os.getpid()).submit(release.wait, 20)
    with use_threads(2):
        threads.in_blocks(lambda start, stop: done.append(start), 4, 1)
    assert done == [0, 1, 2, 3] and not busy.done()
    release.set()
