"""Threads and progress bars for the work inside one fit."""

import numbers
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from time import monotonic
from typing import TypeVar

import numba

from pyfrontier.core.errors import OptionError

S = TypeVar("S")
T = TypeVar("T")

PATIENCE = 2.0  # seconds before a progress bar appears unasked


def worker_count(n_jobs: int | None) -> int:
    """How many workers `n_jobs` asks for. None and -1 mean every core, -2 all but one, and so on."""
    # numba's count of the cores, which joblib lowers in its workers so that they do not oversubscribe them.
    cores: int = vars(numba.config)["NUMBA_NUM_THREADS"]
    if n_jobs is None:
        return cores
    if not isinstance(n_jobs, numbers.Integral) or n_jobs == 0:
        raise OptionError(f"n_jobs must be a number of workers, or -1 for every core, not {n_jobs!r}.")
    return n_jobs if n_jobs > 0 else max(cores + 1 + n_jobs, 1)


def track(items: Iterable[T], total: int, label: str, progress: bool | None) -> Iterator[T]:
    """Yield `items` under a progress bar. With `progress=None` it appears on a screen, once the job proves long."""
    remaining, done, started = iter(items), 0, monotonic()
    if progress is None and _stderr_is_a_screen():
        for item in remaining:
            yield item
            done += 1
            if done < total and monotonic() - started > PATIENCE:
                progress = True
                break
    if progress:
        from tqdm import tqdm

        yield from tqdm(remaining, desc=label, total=total, initial=done, leave=False, file=sys.stderr)
    else:
        yield from remaining


def _stderr_is_a_screen() -> bool:
    """A terminal or a notebook redraws a bar in place, whereas a log would keep every frame."""
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return in_notebook or (hasattr(sys.stderr, "isatty") and sys.stderr.isatty())


def spread(
    task: Callable[[S], T], pieces: Sequence[S], threads: int, label: str = "", progress: bool | None = False
) -> list[T]:
    """Run `task` on each piece, in order. Ctrl-C waits only for the pieces under way, so keep them short."""
    if threads == 1 or len(pieces) == 1:
        return list(track(map(task, pieces), len(pieces), label, progress))
    pool = ThreadPoolExecutor(threads)  # never kept between calls: a forked child would inherit dead threads
    try:
        return list(track(pool.map(task, pieces), len(pieces), label, progress))
    finally:
        pool.shutdown(cancel_futures=True)


def slices(count: int, size: int) -> list[slice]:
    """Cut range(count) into pieces of at most `size`."""
    size = max(size, 1)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
