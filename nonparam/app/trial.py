"""The time that a job will take, extrapolated from its first fit on growing samples of the rows."""

from __future__ import annotations

import math
import threading
from dataclasses import replace
from time import monotonic
from typing import TYPE_CHECKING

from nonparam.app import build
from nonparam.app.job import Job
from nonparam.app.worker import RunContext
from nonparam.threads import thread_count, use_threads

if TYPE_CHECKING:
    from nonparam.data import Dataset
    from nonparam.evaluation import Experiment

_SECONDS = 3.0  # for all the samples
_FIRST_ROWS, _GROWTH = 200, 2
_TUNING_ROWS = 300


class _OneFitDone(BaseException):
    """Not an Exception, which would be recorded as one failed fit among many."""


def time_on_samples(context: RunContext, job: Job, over: threading.Event) -> float | None:
    """Seconds for the job on all its rows, or None if no two samples could be timed."""
    import numpy as np

    deadline = monotonic() + _SECONDS
    data = context.dataset(job)
    if len(data.X) < _FIRST_ROWS * _GROWTH**2:
        return None
    shuffled = np.random.default_rng(0).permutation(len(data.X))
    timings: list[tuple[int, float]] = []
    size, fits = _FIRST_ROWS, 0.0
    while size * _GROWTH <= len(shuffled) and not over.is_set():
        # A fit cannot be cut short, so none is started that would overrun.
        expected = extrapolate(timings, size) if len(timings) > 1 else 0.0
        if monotonic() + expected > deadline:
            break
        started = monotonic()
        if found := _first_fit(job, data.take(np.sort(shuffled[:size]))):
            timings.append((size, monotonic() - started))
            fits = found
        size *= _GROWTH
    return fits * extrapolate(timings, len(shuffled)) if len(timings) > 1 else None


def _first_fit(job: Job, sample: Dataset) -> float:
    """Make the job's first fit. Return how many times as long all take, or 0 if it fails."""

    def stop(done: int, total: int) -> None:
        if done:
            raise _OneFitDone(total / done)

    cores = threads = thread_count()
    try:
        experiment = _already_tuned(build.experiment(job, sample))
        # Other libraries' fits go side by side on one core each, in workers that the job needs.
        if not all(side.adapter.native for side in experiment.sides):
            threads = 1
        with use_threads(threads):
            experiment.result(stop)
    except _OneFitDone as done:
        return max(1.0, done.args[0] * threads / cores)
    except Exception:  # the job itself will report what is wrong with it
        pass
    return 0


def _already_tuned(experiment: Experiment) -> Experiment:
    """With a number for the `auto` of the side that is fitted first.

    Our searches are quadratic on few rows and bounded on many, so samples would overstate them.
    """
    side, is_baseline = experiment.sides[-1], experiment.baseline is not None
    if not (side.adapter.native and isinstance(side.values[0], str)):
        return experiment
    rows = slice(None, None, 1 + len(experiment.dataset.X) // _TUNING_ROWS)
    value = experiment.fit_all(side.values[0], rows, is_baseline).value
    if is_baseline:
        return replace(experiment, scaler=side.scaler, baseline=side.adapter.configured(value))
    return replace(experiment, scaler=side.scaler, values=[value])


def extrapolate(timings: list[tuple[int, float]], rows: int) -> float:
    """Follow the power law of the last three (rows, seconds), but at least in proportion.

    >>> round(extrapolate([(100, 1.0), (300, 9.0)], 3000))
    900
    """
    (fewer, less), (more, longer) = timings[-3:][0], timings[-1]
    power = min(2.0, max(1.0, math.log(longer / less) / math.log(more / fewer)))
    return longer * (rows / more) ** power
