import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import pyfrontier as pf
from pyfrontier.core.parallel import spread


def work(seed):
    data = pf.simulate(n=700, seed=seed)
    return pf.dea("y ~ .", data).efficiency.tolist(), pf.rank("y ~ .", data[:80], repeats=5).steps.to_csv()


def test_threads():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(8))) == [work(seed) for seed in range(8)]


@pytest.mark.parametrize("method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())))
def test_worker_processes(method):
    expected = [work(0), work(1)]
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map_async(work, range(2)).get(timeout=200) == expected


def test_an_interruption_abandons_the_waiting_pieces():
    started = []

    def task(piece):
        started.append(piece)
        if piece == 0:
            raise KeyboardInterrupt
        work(0)

    with pytest.raises(KeyboardInterrupt):
        spread(task, range(500), threads=2)
    assert len(started) < 250


def test_kernels_run_where_no_cache_can_be_written():
    """With no way to locate one, numba finds no folder, as in a read-only install without a home."""
    score = "pf.dea('y ~ x', {'x': [1, 2], 'y': [1, 1]}, rts='fdh').efficiency[1]"
    nowhere = "from numba.core.caching import CacheImpl; CacheImpl._locator_classes = []"
    script = f"{nowhere}; import gc, pyfrontier as pf; print({score}, gc.isenabled())"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stdout == "0.5 True\n"
    assert "compiling" in run.stderr
