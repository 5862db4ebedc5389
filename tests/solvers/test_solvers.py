"""One contract for the three back ends, and the way that `auto` falls back."""

import subprocess
import sys

import gurobipy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import linprog

import pyfrontier as pf
from pyfrontier.solvers import LinearBatch, OneClassBatch, Solver, certificate, simplex
from tests.awkward import awkward
from tests.plain import SOLVERS


def random_batch(seed):
    """Small integers, so that programs are degenerate, and some infeasible or unbounded."""
    rng = np.random.default_rng(seed)
    programs, rows, n = 25, 4, 9
    reference = rng.integers(-3, 4, (2, rows, n)).astype(float)
    reference[:, -1] = 1
    return LinearBatch.of(
        reference,
        rng.integers(-2, 3, (programs, rows)).astype(float),
        np.ones((programs, rows)),
        columns=rng.integers(-2, 3, (programs, 2, rows)).astype(float),
        objective=rng.integers(-2, 2, (programs, 2)),
        slack_weights=rng.integers(0, 2, (programs, rows)),
        free=[True, False],
        equal=[False, False, False, True],
        omit=rng.integers(n, size=(programs, 1)),
        sample=np.arange(programs) >= 10,
    )


def plain_objective(batch, k):
    rows, n = batch.reference.shape[1:]
    matrix = np.c_[batch.reference[batch.sample[k]], batch.columns[k].T, -np.eye(rows)]
    bounds = [(0, 0 if j in batch.omit[k] else None) for j in range(n)]
    bounds += [(None if free else 0, None) for free in batch.free] + [(0, 0 if e else None) for e in batch.equal]
    cost = -np.r_[np.zeros(n), batch.objective[k], batch.slack_weights[k]]
    found = linprog(cost, A_eq=matrix, b_eq=batch.rhs[k], bounds=bounds, options={"presolve": False})
    return -found.fun if found.status == 0 else {2: -np.inf, 3: np.inf}[found.status]


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("seed", range(4))
def test_linear_contract(solver, seed):
    batch = random_batch(seed)
    out = Solver(solver).solve(batch)
    expected = np.array([plain_objective(batch, k) for k in range(len(batch.rhs))])
    assert {-np.inf, np.inf} < set(expected)
    assert_allclose(out.objective, expected, atol=1e-9)
    for k in np.flatnonzero(np.isfinite(expected)):
        used = batch.reference[batch.sample[k]][:, out.peers[k]] @ out.weights[k]
        assert_allclose(used + out.variables[k] @ batch.columns[k] - out.slack[k], batch.rhs[k], atol=1e-9)
        assert_allclose(-out.multipliers[k] @ batch.rhs[k], expected[k], atol=1e-9)


def radial_batch(z, omit):
    """Input scores under VRS of the first units, each without the columns that `omit` gives it."""
    units, is_input = np.c_[z, np.ones(len(z))], np.append(z[0] < 0, False)
    own = units[: len(omit)]
    parts = {"objective": -1.0, "free": True, "equal": np.arange(len(is_input)) == z.shape[1], "omit": omit}
    return LinearBatch.of(units.T, own * ~is_input, np.abs(own), columns=-(own * is_input)[:, None], **parts)


@pytest.mark.parametrize("kind", ["plain", "integers", "skewed", "units"])
def test_answers_from_a_list_of_candidates_hold_for_every_column(kind):
    z = awkward(kind, 2001, 3, 3, seed=1)[1].to_numpy() * [-1, -1, -1, 1, 1, 1]
    batch, solver = radial_batch(z, np.c_[np.arange(200), 2000 - np.arange(200)]), Solver()
    out = solver.solve(batch)
    assert solver.tally["compiled kernels"] >= 198
    assert all(certificate.check(batch, k, out, certificate.ACCEPTED, np.empty(2001)) for k in range(200))
    assert not (out.peers[:, :, None] == batch.omit[:, None]).any()


@pytest.mark.parametrize("n", [50, 2000])
def test_a_column_that_is_better_by_less_than_single_precision_is_found(n):
    inputs = 1 + 1e-9 * np.random.default_rng(0).permutation(n)
    out = Solver().solve(radial_batch(np.c_[-inputs, np.ones(n)], np.empty((50, 0), int)))
    assert_allclose(-out.objective, 1 / inputs[:50], rtol=1e-10)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("bound", [0.02, 0.3, np.inf])
def test_one_class_contract(solver, bound):
    rng = np.random.default_rng(1)
    batch = OneClassBatch(rng.normal(0.4, 1, (6, 30, 12)), rng.normal(0.5, 1, (6, 12)), np.full(6, bound))
    out = Solver(solver).fit(batch)
    for features, origin, w, alpha in zip(batch.features, batch.origin, out.w, out.alpha, strict=True):
        assert_allclose(w, np.maximum(origin + alpha @ features, 0), atol=1e-8)
        assert ((alpha >= 0) & (alpha <= bound)).all()
        primal = w @ w / 2 - w @ origin + min(bound, 100) * np.maximum(-features @ w, 0).sum()
        assert_allclose(primal, -w @ w / 2, atol=1e-8)


@pytest.mark.parametrize("part", ["objective", "variables", "weights", "multipliers"])
def test_the_check_rejects_a_spoilt_answer(part):
    batch = random_batch(0)
    out = Solver().solve(batch)
    k = np.flatnonzero(np.isfinite(out.objective) & (out.objective != 0))[0]
    assert certificate.check(batch, k, out, certificate.ACCEPTED, np.empty(9))
    getattr(out, part)[k] += 1e-6
    assert not certificate.check(batch, k, out, certificate.ACCEPTED, np.empty(9))


@pytest.fixture
def failing_kernel(monkeypatch):
    monkeypatch.setattr(simplex, "solve", lambda *arguments: None)


def expire(**_):
    raise gurobipy.GurobiError(10009, "License expired")


@pytest.mark.usefixtures("failing_kernel")
@pytest.mark.parametrize("licence", ["valid", "expired", "missing"])
def test_auto_falls_back_in_silence(licence, small, monkeypatch, capfd):
    expected = pf.dea(*small, solver="highs").efficiency
    if licence == "expired":
        monkeypatch.setattr(gurobipy, "Env", expire)
    if licence == "missing":
        monkeypatch.setitem(sys.modules, "gurobipy", None)
        monkeypatch.delitem(sys.modules, "pyfrontier.solvers.gurobi", raising=False)
    capfd.readouterr()
    fit = pf.dea(*small, progress=False)
    assert tuple(capfd.readouterr()) == ("", "")
    assert_allclose(fit.efficiency, expected)
    assert f"{'Gurobi' if licence == 'valid' else 'HiGHS'} (25 programs)" in str(fit.summary())
    if licence != "valid":
        with pytest.raises(pf.FrontierError, match="solver='auto'"):
            pf.dea(*small, solver="gurobi")


@pytest.mark.usefixtures("failing_kernel")
def test_auto_falls_back_past_the_licensed_size():
    batch = LinearBatch.of(np.array([np.arange(2500.0), np.ones(2500)]), np.ones((1, 2)), np.ones((1, 2)))
    batch = batch._replace(equal=np.array([False, True]), slack_weights=np.array([[1.0, 0.0]]))
    solver = Solver()
    assert_allclose(solver.solve(batch).objective, 2498)
    assert +solver.tally in ({"HiGHS": 1}, {"Gurobi": 1})  # the second only under a full licence


def test_heavy_libraries_load_only_when_used():
    script = (
        "import sys, pyfrontier as pf; print(pf.rank('Energy ~ OPEX + CAPEX', pf.load('electricity')));"
        "assert not {'statsmodels', 'matplotlib', 'gurobipy', 'highspy', 'joblib'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0
