import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyfrontier as pf
from pyfrontier.ranking.dual import objective_changes
from pyfrontier.technology.ocem.frontier import program
from tests import plain
from tests.awkward import awkward
from tests.bundled import FORMULAS
from tests.plain import SOLVERS, matrices

CASES = {
    "one output": ("y ~ x1 + x2 + a", pf.simulate((0.5, 0.3), 40, seed=1)),
    "two outputs": ("y1 + y2 ~ x1 + x2", pf.simulate((0.4, 0.3), 35, outputs=2, seed=2)),
    "real": (FORMULAS["electricity"], pf.load("electricity")[:45]),
}


def transcribed(formula, data, scale):
    x, y = matrices(formula, data)
    divisor = np.c_[x, y].std(axis=0, ddof=1) if scale else np.ones(x.shape[1] + y.shape[1])
    z = np.c_[-x, y] / divisor
    planes = plain.hyperplanes(z)
    return z, x.shape[1], divisor, planes, (np.c_[z, np.ones(len(z))] * planes).sum(axis=1).min()


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(("scale", "share", "nu"), [(True, 1, 0.01), (True, 0.4, 0.3), (False, 0.6, 0.1)])
def test_against_a_transcription_of_the_paper(case, scale, share, nu):
    z, m, divisor, planes, mu_min = transcribed(*CASES[case], scale)
    expected, outputs = plain.Ocem(z, planes, share * mu_min, nu), np.arange(z.shape[1]) >= m
    assert_allclose(expected.primal_objective(), -expected.objective, rtol=1e-8)
    for solver in SOLVERS:
        fit = pf.ocem(*CASES[case], mu=share * mu_min, nu=nu, scale=scale, solver=solver)
        assert_allclose(fit.objective, expected.objective, rtol=1e-6)
        assert_allclose(fit.efficiency, 1 + expected.distance(z, z * outputs), rtol=1e-6)
        assert_allclose(fit.ddf("both")["delta"], expected.distance(z, abs(z)), atol=1e-6)
        assert_allclose(fit.ddf("ones")["delta"], expected.distance(z, 1 / divisor), rtol=1e-6, atol=1e-6)
        assert list(fit.outliers) == list(expected.distance(z, z * outputs) < -1e-7)
        changes = [expected.objective_without(k) - expected.objective for k in range(z.shape[1])]
        assert_allclose(objective_changes(fit._frontier, np.arange(z.shape[1])), changes, rtol=1e-5, atol=1e-9)


def test_the_tuning_grid_against_the_transcription():
    formula, data = CASES["one output"]
    z, m, _, planes, mu_min = transcribed(formula, data, True)
    fit, order = pf.ocem(formula, data, method="paper", seed=3), np.argsort(-data["a"].to_numpy())
    order = order[np.random.default_rng(3).permutation(40)]
    grid = [(mu_min * share, nu) for share in (1, 0.8, 0.6, 0.4, 0.2) for nu in np.linspace(1 / 41, 0.1, 5)]
    errors = [plain.Ocem(z[order[:28]], planes, mu, nu).error(z[order[28:]], m) for mu, nu in grid]
    assert_allclose(fit.tuning, np.c_[grid, errors], rtol=1e-6)
    assert_allclose(fit.tuning.set_index(["mu", "nu"])["error"][fit.mu, fit.nu], min(errors), rtol=1e-6)
    assert_allclose(pf.ocem(formula, data[:10], method="paper").tuning["nu"].unique(), [0.1, 0.15, 0.2, 0.25, 0.3])


@pytest.mark.parametrize("name", FORMULAS)
def test_bundled_sets_have_no_duality_gap(name):
    fit = pf.ocem(FORMULAS[name], pf.load(name), method="paper", nu=0.1)
    machine = fit._frontier
    (features,), (origin,), _ = program((machine.z / machine.scale)[None], machine.planes, np.array([fit.mu]), 0.0)
    slacks = np.maximum(-features @ machine.w, 0).sum() / (0.1 * len(features))
    assert_allclose(fit.objective + slacks - machine.w @ origin, -fit.objective, rtol=1e-8)
    assert np.isfinite(fit.efficiency).all()


def test_a_small_nu_leaves_no_bank_outside():
    formula, banks = FORMULAS["banks"], pf.load("banks")
    z, _, _, planes, mu_min = transcribed(formula, banks, True)
    assert pf.ocem(formula, banks, mu=mu_min, nu=1 / 248).outliers.sum() == 0
    printed = plain.Ocem(z, planes, mu_min, 1 / 247)  # the paper's own bound would allow one outlier here
    outside = (printed.features @ printed.w < printed.rho - 1e-9).sum()
    assert pf.ocem(formula, banks, mu=mu_min, nu=1 / 247).outliers.sum() == outside > 1


def test_no_projection_has_a_negative_input():
    fit = pf.ocem(FORMULAS["banks"], pf.load("banks"), method="paper", orientation="input")
    assert (fit.ddf("mean")[["STEXP", "FASUM", "INPSUM"]] > -1e-6).all(axis=None)
    assert (fit.efficiency >= 0).all()


def test_degenerate_fits_say_what_happened():
    x = np.arange(1.0, 13)
    with pytest.raises(pf.FrontierError, match="Every unit lies on the DEA frontier"):
        pf.ocem("y ~ x", {"x": x, "y": np.sqrt(x)}, method="paper")
    with pytest.raises(pf.FrontierError, match=r"no frontier that bounds the outputs.*Use pf\.dea"):
        pf.ocem("y ~ x", {"x": x, "y": x**2}, method="paper")


@pytest.mark.parametrize("function", [pf.ocem, pf.rank])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d[:4], "at least 5"),
        (lambda d: d.assign(a=3 * d["x1"]), "'a' repeats 'x1'"),
        (lambda d: d.assign(a=d["a"].where(d.index != 3, -1)), "'a' is negative for unit 3"),
        (lambda d: d.assign(y=d["y"].where(d.index != 3, 0)), "no positive output .* unit 3"),
        (lambda d: d * pd.DataFrame(1, d.index, d.columns).mul(d.index != 2, axis=0), "no positive input .* unit 2"),
    ],
)
def test_bad_data(function, change, message):
    formula, data = CASES["one output"]
    with pytest.raises(pf.FrontierError, match=message):
        function(formula, change(data))


@pytest.mark.parametrize(
    "options",
    [
        {"mu": 0.1},
        {"nu": 0},
        {"scale": "no"},
        {"orientation": "out"},
        {"seed": -1},
        {"method": "new"},
        {"mu": -1, "method": "anchored"},
    ],
)
def test_bad_options(options):
    with pytest.raises(pf.FrontierError, match=next(iter(options))):
        pf.ocem(*CASES["one output"], **options)


@pytest.mark.parametrize("solver", ["highs", "gurobi"])
def test_general_solvers_are_exact_where_w_is_tiny(solver):
    """HiGHS's absolute tolerances suit such fits only if the program is scaled by w."""
    for seed in range(12):
        sample = awkward("plain", 40, 4, 2, seed)
        ours, theirs = (pf.ocem(*sample, mu=-0.001, nu=0.1, solver=name) for name in ("auto", solver))
        assert_allclose(theirs.efficiency, ours.efficiency, rtol=1e-6)


def test_a_job_past_the_limit_is_refused():
    with pytest.raises(MemoryError, match=r"OCEM on 200,000 units .* random sample"):
        pf.ocem("y ~ .", pf.simulate(n=200_000), method="paper", progress=False)
