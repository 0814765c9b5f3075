"""Hand the jobs to Hydra's launcher, in batches that keep its workers busy.

A launcher spends a tenth of a second or more on each thing that it starts, and returns only whole
batches. So jobs go in bundles, and bundles grow until a batch lasts about `BATCH_SECONDS`.
"""

import time
from collections import deque

from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig

from nonparam.app.catalog import quoted
from nonparam.app.job import Job
from nonparam.app.terminal import Progress
from nonparam.app.worker import Outcome, Site, Task
from nonparam.store import RunFolder
from nonparam.threads import thread_count

BATCH_SECONDS = 30.0
_MOST_GROWTH = 30  # from one batch to the next, since a few quick jobs say little of the rest
_SHARES = 3  # bundles for each worker of a pool, so that a slow one does not idle the others


class LaunchError(OSError):
    """The launcher itself broke: a worker was killed, say, or the cluster did not answer."""


class Launcher:
    """The configured launcher, and how many jobs it runs at once."""

    def __init__(self, context: HydraContext, config: DictConfig, folder: RunFolder) -> None:
        self._context, self._config, self._folder = context, config, folder
        self._settings = config.hydra.launcher
        self._kind = self._settings["_target_"].rpartition(".")[2]
        self._launched = 0
        config.hydra.sweep.dir = str(folder.scratch).replace("${", r"\${")

    def run(self, jobs: list[Job], site: Site, progress: Progress) -> dict[str, Outcome]:
        """Run and store all `jobs`; return the outcomes by `Job.digest`."""
        outcomes: dict[str, Outcome] = {}
        waiting, shelf = deque(jobs), self._folder.jobs
        in_process = self._kind == "BasicLauncher"
        size = len(jobs) if in_process else 1
        while waiting:
            workers = min(self._workers(), len(waiting))
            slots = workers * (_SHARES if self._kind in ("JoblibLauncher", "RayLauncher") else 1)
            batch = [waiting.popleft() for _ in range(min(size * slots, len(waiting)))]
            bundles = [batch[first::slots] for first in range(min(slots, len(batch)))]
            task = Task(site, bundles, shelf, self._threads(workers))
            if in_process:
                task.progress = lambda done: progress(len(outcomes) + done)
            started = time.monotonic()
            work = 0.0
            for bundle, returned in zip(bundles, self._launch(task), strict=True):
                for job, outcome in zip(bundle, returned, strict=False):
                    if not shelf.has(name := site.name_of(job)):
                        shelf.keep(name, outcome)
                    outcomes[job.digest] = outcome
                    work += outcome["seconds"] / workers
                waiting.extendleft(reversed(bundle[len(returned) :]))
            progress(len(outcomes))
            # Where starting costs much, as in a cluster's queue, a batch must be worth the wait.
            wanted = max(BATCH_SECONDS, 10 * (time.monotonic() - started - work))
            size = max(1, int(size * min(_MOST_GROWTH, wanted / max(work, 1e-3))))
        return outcomes

    def _launch(self, task: Task) -> list[list[Outcome]]:
        launcher = Plugins.instance().instantiate_launcher(self._context, task, self._config)
        scratch = f"hydra.sweep.dir={quoted(self._folder.scratch)}"
        overrides = [[scratch, f"+bundle={number}"] for number in range(len(task.bundles))]
        first, self._launched = self._launched, self._launched + len(overrides)
        try:
            return [job.return_value for job in launcher.launch(overrides, first)]
        except OSError:
            raise
        except Exception as error:
            said = str(error).strip().partition("\n")[0].rstrip(".")
            raise LaunchError(f"the launcher stopped: {type(error).__name__}: {said}") from error

    def _workers(self) -> int:
        match self._kind:
            case "BasicLauncher":
                return 1
            case "JoblibLauncher":
                from joblib import effective_n_jobs

                return effective_n_jobs(self._settings.n_jobs)
            case "SlurmLauncher":
                return self._settings.array_parallelism
            case "RayLauncher":
                import ray

                if ray.is_initialized():
                    each = self._settings.ray.remote.get("num_cpus", 1)
                    return max(1, int(ray.cluster_resources().get("CPU", 1) / (each or 1)))
        return thread_count()

    def _threads(self, workers: int) -> int | None:
        """Each worker's share of the cores; None leaves it all that it has been given."""
        match self._kind:
            case "BasicLauncher" | "SlurmLauncher":
                return None
            case "RayLauncher":
                return max(1, int(self._settings.ray.remote.get("num_cpus", 1)))
        return max(1, thread_count() // workers)
