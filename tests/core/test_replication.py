import io
import os
import pickle
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

import gurobipy
import joblib
import numpy as np
import pytest

import pyfrontier as pf
from pyfrontier.core import compiled, parallel, replication
from pyfrontier.core.replication import Replicator

SMALL = pf.Scenario(exponents=(0.8,), n=12)


def draw(replications, rng):
    return rng.random(replications.stop - replications.start).tolist()


@pytest.mark.parametrize("backend", ["threading", "multiprocessing"])
@pytest.mark.parametrize("is_compiled", [False, True])
def test_a_blocks_numbers_follow_from_the_seed_and_its_position(backend, is_compiled):
    entropy = np.random.default_rng(5).integers(2**63)
    expected = [np.random.default_rng([entropy, 1, k]).random(3 if k < 66 else 2).tolist() for k in range(67)]
    with joblib.parallel_config(backend=backend, n_jobs=2):
        assert Replicator(5).run(lambda *block: draw(*block), 200, 3, "", compiled=is_compiled) == expected
        in_workers = os.getpid() != Replicator().run(lambda *_: os.getpid(), 8, 1, "", compiled=is_compiled)[-1]
    assert in_workers == (backend == "multiprocessing")


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_huge_job_starts_without_setting_up_every_block(n_jobs):
    def stop(replications, _):
        if replications.start == 5:
            raise ZeroDivisionError

    tracemalloc.start()
    try:
        with pytest.raises(ZeroDivisionError):
            Replicator(n_jobs=n_jobs).run(stop, 10**7, 1, "", compiled=True)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


def test_a_job_past_the_limit_is_refused_before_its_checkpoint_is_written(tmp_path):
    with pytest.raises(MemoryError, match="the limit is 100,000,000"):
        pf.study(replications=10**7, checkpoint=tmp_path / "study.jsonl")
    assert not list(tmp_path.iterdir())
    with pytest.raises(pf.FrontierError, match="limit"):
        pf.rts_test("y ~ x1", pf.simulate(n=20), replications=10**12)


@pytest.mark.parametrize("name", ["missing/study.jsonl", "."])
def test_a_checkpoint_that_cannot_be_written(name, tmp_path):
    with pytest.raises(pf.FrontierError, match="a folder that exists"):
        pf.study(SMALL, checkpoint=tmp_path / name)


@pytest.fixture
def environments(monkeypatch):
    """A licence with one seat, in this process alone. Lists the environments that were started."""
    started, process = [], os.getpid()

    class OneSeat(gurobipy.Env):
        def __init__(self, **options):
            if os.getpid() != process or any(environment.seated for environment in started):
                raise gurobipy.GurobiError(10009, "Use limit exceeded")
            super().__init__(**options)
            self.seated = True
            started.append(self)

        def dispose(self):
            self.seated = False
            super().dispose()

    monkeypatch.setattr(gurobipy, "Env", OneSeat)
    monkeypatch.setattr(replication, "WORTH_PROCESSES", 0)
    return started


@pytest.mark.parametrize("backend", ["threading", "multiprocessing"])
def test_one_gurobi_environment_serves_a_whole_bootstrap(backend, environments):
    fit = pf.dea("y ~ x1", pf.simulate(n=12), solver="gurobi")
    environments.clear()
    with joblib.parallel_config(backend=backend):
        result = fit.bootstrap(replications=40, n_jobs=2)
    assert [environment.seated for environment in environments] == [False]
    assert pickle.loads(pickle.dumps(result)).to_frame().equals(result.to_frame())


def test_one_gurobi_environment_serves_a_whole_study(environments):
    def process(formula, data):
        processes.append(os.getpid())
        return ["x1", "a"]

    processes = []
    result = pf.study(SMALL, ["dea", process], replications=40, solver="gurobi", n_jobs=2)
    assert result.failures.empty
    assert processes == [os.getpid()] * 40
    assert [environment.seated for environment in environments] == [False]


def test_threads_take_turns_with_the_environment(environments):
    data = pf.simulate(n=12)

    def scores(*_):
        return pf.dea("y ~ x1", data, solver="gurobi").efficiency.tolist()

    assert Replicator(n_jobs=2).run(scores, 6, 1, "", compiled=True) == [scores()] * 6
    assert [environment.seated for environment in environments] == [False, False]


def test_the_seat_is_given_back_after_an_error(environments):
    def fail(*_):
        pf.dea("y ~ x1", pf.simulate(n=12), solver="gurobi")
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        Replicator(n_jobs=1).run(fail, 3, 1, "")
    assert [environment.seated for environment in environments] == [False]


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Notebook(io.StringIO):
    __module__ = "ipykernel.iostream"


@pytest.mark.parametrize(
    ("stream", "progress", "shown"),
    [
        (io.StringIO, None, False),
        (io.StringIO, True, True),
        (Terminal, None, True),
        (Terminal, False, False),
        (Notebook, None, True),
    ],
)
def test_a_bar_appears_unasked_only_on_a_screen(stream, progress, shown, monkeypatch):
    monkeypatch.setattr(parallel, "PATIENCE", -1)
    monkeypatch.setattr(sys, "stderr", stream())
    assert list(parallel.track(range(5), 5, "work", progress)) == [0, 1, 2, 3, 4]
    assert ("work" in sys.stderr.getvalue()) == shown


def test_an_edit_to_the_compile_options_renews_the_cache(tmp_path):
    options = Path(shutil.copy(compiled.__file__, tmp_path))
    (tmp_path / "kernels").mkdir()
    (tmp_path / "kernels" / "one.py").write_text("from compiled import kernel\n@kernel\ndef over(x): return 1 / x\n")
    command = [sys.executable, "-c", "from kernels.one import over; print(over(0.0))"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout == "inf\n"
    options.write_text(options.read_text().replace('"error_model": "numpy"', '"error_model": "python"'))
    assert "ZeroDivisionError" in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
