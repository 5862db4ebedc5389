"""Seeds, workers and progress for everything that repeats a random experiment."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from time import monotonic
from typing import TypeVar

import numpy as np

from pyfrontier.core.entry import generator
from pyfrontier.core.parallel import slices, track, worker_count

T = TypeVar("T")
Task = Callable[[slice, np.random.Generator], T]  # runs some replications, with random numbers of their own

WORTH_PROCESSES = 3.0  # seconds of work that repay starting worker processes


@dataclass(frozen=True)
class Replicator:
    """Runs replications in blocks through joblib, so `joblib.parallel_config` can send them to a cluster.

    A block's random numbers depend on the seed and its position alone, and never on the workers.
    """

    seed: int | None = 0
    n_jobs: int | None = None
    progress: bool | None = None

    @cached_property
    def entropy(self) -> int:
        return int(generator(self.seed).integers(2**63))

    def stream(self, *key: int) -> np.random.Generator:
        return np.random.default_rng([self.entropy, len(key), *key])

    def sequel(self) -> "Replicator":
        """For a second experiment, whose random numbers must not repeat the first's."""
        return replace(self, seed=self.entropy)

    def run(self, task: Task[T], count: int, block: int, label: str, *, compiled: bool = False) -> list[T]:
        """The result of each block of `count` replications, in order."""
        return [result for _, result in self.each(task, count, block, label, compiled=compiled)]

    def each(
        self, task: Task[T], count: int, block: int, label: str, *, compiled: bool = False, skip: Collection[int] = ()
    ) -> Iterator[tuple[int, T]]:
        """Each block's position and result as it finishes, but for those in `skip`.

        A `compiled` task spends its time outside the GIL, so threads serve it however long it is.
        """
        jobs = {k: (piece, self.stream(k)) for k, piece in enumerate(slices(count, block)) if k not in skip}
        results = track(self._results(task, list(jobs.values()), compiled), len(jobs), label, self.progress)
        return ((k, result) for result, k in zip(results, jobs, strict=True))

    def _results(self, task: Task[T], jobs: list[tuple[slice, np.random.Generator]], compiled: bool) -> Iterator[T]:
        import joblib

        backend, configured = joblib.parallel.get_active_backend()
        n_jobs = self.n_jobs if self.n_jobs is not None else configured
        prefer = "threads"
        if type(backend).__name__ == "DaskDistributedBackend":  # count the cluster's workers, and not our cores
            workers = n_jobs or -1
        elif (workers := worker_count(n_jobs)) > 1 and not compiled:
            # Time two blocks here: the first also loads the kernels, or compiles them once for every worker.
            seconds = 0.0
            for job in jobs[:2]:
                started = monotonic()
                result = task(*job)
                seconds = monotonic() - started
                yield result
            jobs = jobs[2:]
            prefer = "processes" if seconds * len(jobs) > WORTH_PROCESSES else "threads"
        run = joblib.Parallel(workers, prefer=prefer, return_as="generator", batch_size=1 if compiled else "auto")
        yield from run(joblib.delayed(task)(*job) for job in jobs)
