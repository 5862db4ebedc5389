"""Seeds, workers and progress for everything that repeats a random experiment."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from time import monotonic
from typing import TypeVar

import numpy as np

from pyfrontier.core.entry import generator
from pyfrontier.core.errors import LimitError
from pyfrontier.core.licence import SEAT
from pyfrontier.core.parallel import track, worker_count

T = TypeVar("T")
Task = Callable[[slice, np.random.Generator], T]  # runs some replications, with random numbers of their own
Block = tuple[int, slice, np.random.Generator]  # a block's position, its replications and their random numbers

WORTH_PROCESSES = 3.0  # seconds of work that repay starting worker processes
MOST_REPLICATIONS = 100_000_000


def check_replications(count: int) -> None:
    """Refuse a number of replications whose results could not be held."""
    if count > MOST_REPLICATIONS:
        raise LimitError(
            f"This job has {count:,} replications in all, and the limit is {MOST_REPLICATIONS:,}. Ask for fewer."
        )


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
        with SEAT.kept():
            return [result for _, result in self.each(task, count, block, label, compiled=compiled)]

    def each(
        self, task: Task[T], count: int, block: int, label: str, *, compiled: bool = False, skip: Collection[int] = ()
    ) -> Iterator[tuple[int, T]]:
        """Each block's position and result as it finishes, but for those in `skip`.

        A `compiled` task spends its time outside the GIL, so threads serve it however long it is.
        """
        check_replications(count)
        size = max(block, 1)
        starts = range(0, count, size)
        # A generator, so that the work starts at once however many blocks there are.
        blocks = (
            (k, slice(start, min(start + size, count)), self.stream(k))
            for k, start in enumerate(starts)
            if k not in skip
        )
        total = len(starts) - len(skip)
        return track(self._results(task, blocks, total, compiled), total, label, self.progress)

    def _results(self, task: Task[T], blocks: Iterator[Block], total: int, compiled: bool) -> Iterator[tuple[int, T]]:
        """Choose between a cluster, processes, threads and this thread alone, and run the blocks there."""
        from joblib.parallel import ThreadingBackend, get_active_backend

        backend, configured_jobs = get_active_backend()
        n_jobs = self.n_jobs if self.n_jobs is not None else configured_jobs
        if type(backend).__name__ == "DaskDistributedBackend":  # count the cluster's workers, and not our cores
            yield from _in_workers(task, blocks, n_jobs or -1, "threads", compiled)
            return
        workers, prefer = worker_count(n_jobs), "threads"
        stays_in_threads = compiled and isinstance(get_active_backend(prefer="threads")[0], ThreadingBackend)
        if workers > 1 and not stays_in_threads:
            # Run two blocks here. The first loads the kernels, or compiles them once for every worker, and shows
            # whether the task needs the licence. The second shows how long a block takes.
            seconds = 0.0
            for block in islice(blocks, 2):
                started = monotonic()
                result = _run_block(task, block)
                seconds = monotonic() - started
                yield result
            if seconds * (total - 2) > WORTH_PROCESSES:
                prefer = "processes"
        if SEAT.required:  # each further process would take a seat, and threads would only wait for one another
            workers = 1
        yield from _in_workers(task, blocks, workers, prefer, compiled)


def _in_workers(
    task: Task[T], blocks: Iterator[Block], workers: int, prefer: str, compiled: bool
) -> Iterator[tuple[int, T]]:
    import joblib

    backend, _ = joblib.parallel.get_active_backend()
    if backend.supports_return_generator:
        run = joblib.Parallel(workers, prefer=prefer, return_as="generator", batch_size=1 if compiled else "auto")
        yield from run(joblib.delayed(_run_block)(task, block) for block in blocks)
        return
    # The multiprocessing backend returns only whole lists, and cannot pickle a local function by itself.
    portable = joblib.wrap_non_picklable_objects(task)
    with joblib.Parallel(workers) as run:
        while some := list(islice(blocks, 16 * workers)):
            yield from run(joblib.delayed(_run_block)(portable, block) for block in some)


def _run_block(task: Task[T], block: Block) -> tuple[int, T]:
    position, replications, rng = block
    with SEAT.kept():
        return position, task(replications, rng)
