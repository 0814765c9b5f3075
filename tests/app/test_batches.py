"""How jobs are dealt to a launcher, and what lost or stopped workers cost."""

import pickle
import threading

import pytest

from nonparam.app import progress as progress_module
from nonparam.app.batches import Batches, LaunchError
from nonparam.app.job import Job
from nonparam.app.progress import Progress
from nonparam.app.worker import RunContext, Task, has_failed
from nonparam.store import JobCache


class Cluster:
    """Four workers, of which one that meets a seed in `deadly` is lost."""

    in_process, tasks_per_worker = False, 1

    def __init__(self, seconds_allowed=1e9, deadly=()):
        self.seconds_allowed, self.deadly, self.tasks = seconds_allowed, deadly, []

    def workers(self):
        return 4

    def threads(self, tasks):
        return None

    def run(self, tasks):
        self.tasks += tasks
        return [self._run(pickle.loads(pickle.dumps(task))) for task in tasks]

    def _run(self, task):
        safe = [*(job.seed in self.deadly for job in task.jobs), True].index(True)
        whole, task.jobs = len(task.jobs), task.jobs[:safe]
        outcomes = task()
        return outcomes if safe == whole else None


@pytest.fixture
def ran(monkeypatch):
    """The seeds of the jobs that were run, each of which claims to take two seconds."""
    seeds = []

    def run(self, job, verified):
        seeds.append(job.seed)
        return {"seconds": 2.0, "result": {"diagnostics": {"status": ["ok"]}}}

    monkeypatch.setattr(Task, "_run", run)
    return seeds


def jobs(count):
    return [Job({}, {"dataset": {}}, {}, None, None, seed) for seed in range(count)]


def launch(cluster, count, folder):
    work = jobs(count)
    batches = Batches(cluster, RunContext(".", [], ""), JobCache(folder), Progress(work))
    outcomes = batches.run(work)
    return [outcomes[job.digest] for job in work]


def test_a_task_carries_only_its_own_jobs_and_fits_its_time_limit(ran, tmp_path):
    cluster = Cluster(seconds_allowed=12)
    launch(cluster, 100, tmp_path)
    assert sorted(job.seed for task in cluster.tasks for job in task.jobs) == list(range(100))
    assert max(len(task.jobs) for task in cluster.tasks) == 3


def test_a_lost_task_costs_no_other_job_a_second_run(ran, tmp_path):
    outcomes = launch(Cluster(deadly=[30]), 60, tmp_path)
    assert sorted(ran) == [seed for seed in range(60) if seed != 30]
    assert [seed for seed, outcome in enumerate(outcomes) if has_failed(outcome)] == [30]


def test_a_cluster_that_loses_every_task_stops_the_run(ran, tmp_path):
    with pytest.raises(LaunchError, match="in a row"):
        launch(Cluster(deadly=range(60)), 60, tmp_path)


def test_a_requeued_task_skips_the_jobs_that_it_finished(ran, tmp_path):
    for count in (2, 5):
        assert len(Task(RunContext(".", [], ""), jobs(count), JobCache(tmp_path), None)()) == count
    assert ran == [0, 1, 2, 3, 4]


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(progress_module, "monotonic", lambda: now[0])
    return now


def test_the_forecast_follows_the_pace(clock):
    progress = Progress(jobs(10))
    clock[0] = 4
    progress.step(1, 10)
    assert progress.look()[1] == "1% done after 4 s; about 7 min left"


def test_one_long_fit_is_forecast_from_samples_or_else_bounded(clock):
    timed, untimed = Progress(jobs(2), lambda *_: 600), Progress(jobs(2), lambda *_: None)
    clock[0] = 3
    before = set(threading.enumerate())
    for progress in (timed, untimed):
        progress.step(0, 10)
        progress.look()
    for trial in set(threading.enumerate()) - before:
        trial.join()
    clock[0] = 7
    assert "roughly 20 min left" in timed.look()[1]
    assert "over 2 min left" in untimed.look()[1]


def test_a_trial_extrapolates_to_all_rows_and_fits(monkeypatch):
    from nonparam.app import trial
    from nonparam.data import make_randn2d

    now = [0.0]

    def quadratic_fit(job, sample):
        now[0] += (len(sample.X) / 2000) ** 2
        return 10

    monkeypatch.setattr(trial, "monotonic", lambda: now[0])
    monkeypatch.setattr(trial, "_first_fit", quadratic_fit)
    monkeypatch.setattr(RunContext, "dataset", lambda *_: make_randn2d(n=20_000))
    seconds = trial.time_on_samples(RunContext(".", [], ""), jobs(1)[0], threading.Event())
    assert seconds == pytest.approx(10 * 100)
    assert now[0] <= 3


@pytest.mark.parametrize("is_baseline", [False, True])
def test_samples_are_timed_without_the_search_for_h(is_baseline):
    from nonparam import KNNClassifier, ParzenClassifier
    from nonparam.app import trial
    from nonparam.data import make_randn2d
    from nonparam.evaluation import experiment_for

    tuned = ParzenClassifier()
    sides = {"learner": KNNClassifier(), "baseline": tuned} if is_baseline else {"learner": tuned}
    experiment = experiment_for(X=make_randn2d(n=900), scaler="standard", **sides)
    side = trial._already_tuned(experiment).sides[-1]
    assert side.scaler == "standard" and len(side.values[0]) == 2 and min(side.values[0]) > 0
