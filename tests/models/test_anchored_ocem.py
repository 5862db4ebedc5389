"""The default OCEM. Its axioms are in tests/technology/test_axioms.py, and the paper's method in test_ocem.py."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import linprog, nnls

import pyfrontier as pf
from tests.awkward import awkward
from tests.bundled import FORMULAS
from tests.plain import SOLVERS

TWO_INPUTS = "y ~ x1 + x2"


class Transcription:
    """The program of docs/ocem.md over all the units, for a fit's hyperplanes, anchor and walls."""

    def __init__(self, fit):
        frontier = fit._frontier
        self.z, self.mu, self.walls = frontier.z / frontier.scale, frontier.mu, frontier.walls
        self.p, self.q = frontier.planes.p, frontier.planes.q - frontier.anchor @ frontier.planes.p
        at_anchor = self.phi(frontier.anchor)
        # The dual: w is the shortest vector of the form phi(anchor) + alpha @ (phi(z) - phi(anchor)) + gamma.
        matrix = np.c_[(self.phi(self.z) - at_anchor).T, np.eye(len(at_anchor))] / -self.mu
        self.w = at_anchor - self.mu * matrix @ nnls(matrix, at_anchor / self.mu, maxiter=10**5)[0]
        self.rho = self.w @ at_anchor

    def phi(self, z):
        return -np.maximum(self.mu, z @ self.p + self.q)

    def optimum(self, z, moves, gains):
        """The most of gains . t with z + t @ moves in the technology. The other variables are -phi."""
        count, h = len(moves), len(self.q)
        rows = np.block(
            [
                [(moves @ self.p).T, -np.eye(h)],
                [np.zeros((1, count)), self.w[None] / -self.mu],
                [self.walls @ moves.T, np.zeros((len(self.walls), h))],
            ]
        )
        limits = np.r_[-(z @ self.p + self.q), self.rho / self.mu, -self.walls @ z]
        bounds = [(0, None)] * count + [(self.mu, None)] * h
        return -linprog(np.r_[-np.asarray(gains), np.zeros(h)], rows, limits, bounds=bounds).fun


def production(technology, side, n, seed):
    """Units with two inputs, and the log of each one's true distance from the frontier."""
    rng = np.random.default_rng(seed)
    x, waste = rng.uniform(4, 16, (n, 2)), np.abs(rng.normal(0, 0.3, n))
    y = technology(x[:, 0], x[:, 1])
    if side == "input":
        x = x * np.exp(waste)[:, None]
    else:
        y = y / np.exp(waste)
    return pd.DataFrame({"x1": x[:, 0], "x2": x[:, 1], "y": y}), waste


def error(fit, waste):
    return np.sqrt(np.mean((np.abs(np.log(fit.efficiency)) - waste) ** 2))


@pytest.mark.parametrize("name", ["electricity", "banks"])
def test_against_a_transcription_of_its_program(name):
    formula, data = FORMULAS[name], pf.load(name)[:90]
    fit = pf.ocem(formula, data)
    plain, m = Transcription(fit), fit._frontier.m
    assert fit._frontier.alpha.any()  # some unit binds, so the program has work to do
    some, outputs = plain.z[::9], np.arange(plain.z.shape[1]) >= m
    expected = [1 + plain.optimum(z, (z * outputs)[None], [1]) for z in some]
    for solver in SOLVERS:
        fit = pf.ocem(formula, data, solver=solver)
        assert_allclose(fit.objective, plain.w @ plain.w / 2, rtol=1e-7)
        assert_allclose(fit.efficiency[::9], expected, rtol=1e-5)
    assert_allclose(fit.ddf("both")["delta"][::9], [plain.optimum(z, abs(z)[None], [1]) for z in some], atol=1e-5)

    scale = fit._frontier.scale
    slack = pf.additive(formula, data, frontier="ocem").slacks.sum(axis=1) / scale.max()
    assert_allclose(
        slack[::9], [plain.optimum(z, np.eye(len(z)), scale / scale.max()) for z in some], rtol=1e-4, atol=1e-4
    )


def test_targets_leave_no_slack_in_any_variable():
    formula, schools = FORMULAS["schools"], pf.load("schools")
    fit = pf.ocem(formula, schools)
    assert 0 < fit.slacks.any(axis=1).sum() < len(schools)
    targets = fit.targets
    for name in targets:
        assert_allclose(fit.ddf({name: schools[name].mean()}, targets)["delta"], 0, atol=1e-6)


@pytest.mark.parametrize("side", ["input", "output"])
@pytest.mark.parametrize(
    ("technology", "share"),
    [
        (lambda a, b: a**0.5 * b**0.3, 0.42),
        (lambda a, b: (np.sqrt(a * b) - 3.5) ** 0.9, 0.5),
        (lambda a, b: np.minimum(a, b) ** 0.7, 0.7),
        (lambda a, b: a**0.7 * b**0.5, 1.0),
    ],
    ids=["smooth", "set-up costs", "kinked", "increasing returns"],
)
def test_it_is_nearer_the_truth_than_dea(technology, share, side):
    samples = [production(technology, side, 80, seed) for seed in range(20)]
    ocem, dea = (
        np.mean([error(estimator(TWO_INPUTS, data, orientation=side), waste) for data, waste in samples])
        for estimator in (pf.ocem, pf.dea)
    )
    assert ocem < share * dea


def test_it_stops_at_a_ceiling_on_output():
    errors = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        x, waste = rng.lognormal(0, 1, 100), np.abs(rng.normal(0, 0.3, 100))
        data = {"x": x, "y": np.minimum(x, 0.9) ** 0.7 / np.exp(waste)}
        errors.append([error(verb("y ~ x", data, orientation="output"), waste) for verb in (pf.ocem, pf.dea)])
    ocem, dea = np.mean(errors, axis=0)
    assert ocem < 0.8 * dea


def test_a_large_sample_needs_few_hyperplanes_and_is_fitted_closely():
    data, waste = production(lambda a, b: a**0.5 * b**0.3, "output", 20_000, 0)
    fit = pf.ocem(TWO_INPUTS, data, progress=False)
    assert len(fit._frontier.planes.q) < 700
    assert error(fit, waste) < 0.003
    assert fit.contains(data).all()


def test_the_anchor_finds_a_set_up_cost():
    data, _ = production(lambda a, b: np.sqrt(a * b) - 3.5, "output", 200, 0)
    anchor = pf.ocem(TWO_INPUTS, data).anchor
    assert_allclose(anchor, [3.5, 3.5, 0], rtol=0.2)


@pytest.mark.parametrize("name", FORMULAS)
@pytest.mark.parametrize("orientation", ["input", "output"])
def test_real_scores_lie_between_deas_and_four_times_the_crs_score(name, orientation):
    formula, data = FORMULAS[name], pf.load(name)
    fit = pf.ocem(formula, data, orientation=orientation)
    vrs, crs = (pf.dea(formula, data, rts=rts, orientation=orientation).efficiency for rts in ("vrs", "crs"))
    distance = np.abs(np.log(fit.efficiency))
    assert (distance >= np.abs(np.log(vrs)) - 1e-9).all()
    assert (distance <= np.abs(np.log(crs)) + np.log(4.001)).all()
    assert not fit.outliers.any()


@pytest.mark.parametrize("power", [0.5, 1, 2])
def test_units_that_are_all_on_one_curve_score_as_in_dea(power):
    x = np.arange(1.0, 31)
    fit, dea = pf.ocem("y ~ x", {"x": x, "y": x**power}), pf.dea("y ~ x", {"x": x, "y": x**power}, orientation="output")
    assert_allclose(fit.ddf("both")["delta"], dea.ddf("both")["delta"], atol=0.02)


@pytest.mark.parametrize("side", ["input", "output"])
def test_it_finds_the_frontier_when_most_units_are_on_it(side):
    data, waste = production(lambda a, b: a**0.5 * b**0.3, side, 100, 1)
    restored = np.where(np.arange(100) < 70, waste, 0.0)
    scaled = ["x1", "x2"] if side == "input" else ["y"]
    data[scaled] *= np.exp(-restored if side == "input" else restored)[:, None]
    ocem, dea = (error(verb(TWO_INPUTS, data, orientation=side), waste - restored) for verb in (pf.ocem, pf.dea))
    assert ocem < 0.5 * dea


@pytest.mark.parametrize("distinct", [1, 2, 40])
def test_repeating_rows_changes_nothing(distinct):
    data, _ = production(lambda a, b: a**0.5 * b**0.3, "output", 40, 2)
    data["x2"] *= np.arange(40) > 0  # or one distinct unit would make its columns repeat each other
    once, often = (data.iloc[np.arange(rows) % distinct].reset_index(drop=True) for rows in (40, 65))
    assert_allclose(pf.ocem(TWO_INPUTS, often).efficiency[:40], pf.ocem(TWO_INPUTS, once).efficiency, rtol=1e-12)


@pytest.mark.parametrize(("kind", "n", "m", "s", "seed"), [("units", 6, 2, 1, 38), ("units", 12, 3, 2, 558)])
def test_slacks_are_found_for_columns_of_any_size(kind, n, m, s, seed):
    formula, data = awkward(kind, n, m, s, seed)
    targets = pf.additive(formula, data, frontier="ocem").targets
    assert_allclose(pf.ocem(formula, data).ddf("both", targets)["delta"], 0, atol=1e-7)


def test_targets_are_found_beside_a_far_outlier():
    formula, data = awkward("sizes", 6, 2, 1, 941)
    data.iloc[0, -1] *= 1e5
    fit = pf.ocem(formula, data)
    assert_allclose(fit.ddf("both", fit.targets)["delta"], 0, atol=1e-7)


def test_a_slack_based_score_against_the_transcription():
    formula, data = FORMULAS["schools"], pf.load("schools")
    plain = Transcription(pf.ocem(formula, data))
    gains = [plain.optimum(z, np.diag(np.abs(z))[:5], np.full(5, 1 / 5)) for z in plain.z[::7]]
    for solver in SOLVERS:
        fit = pf.sbm(formula, data, frontier="ocem", orientation="input", solver=solver)
        assert_allclose(fit.efficiency[::7], 1 - np.array(gains), atol=1e-6)


def test_nu_lets_outliers_out():
    data, waste = production(lambda a, b: a**0.5 * b**0.3, "output", 100, 3)
    data.loc[[4, 40], "y"] *= [5, 100]
    data.loc[70, ["x1", "x2"]] /= 10
    fit, clean = pf.ocem(TWO_INPUTS, data, nu=0.03), ~data.index.isin([4, 40, 70])
    assert list(data.index[fit.outliers]) == [4, 40, 70]
    assert_allclose(np.log(fit.efficiency[clean]), waste[clean], atol=0.08)
    assert not pf.ocem(TWO_INPUTS, data).outliers.any()


@pytest.mark.parametrize("nu", [0.001, 0.02, 0.1, 0.3, 1])
def test_at_most_a_share_nu_lies_outside_whatever_the_order(nu):
    formula, rice = FORMULAS["rice"], pf.load("rice")
    fit = pf.ocem(formula, rice, nu=nu)
    assert int(min(nu, 0.5) * len(rice) / 3) <= fit.outliers.sum() <= nu * len(rice)
    assert fit.outliers.equals(fit.efficiency < 1)
    assert_allclose(pf.ocem(formula, rice[::-1], nu=nu).efficiency.sort_index(), fit.efficiency, rtol=1e-12)


def test_a_fixed_input_is_held_and_a_bad_output_is_a_cost():
    rng = np.random.default_rng(4)
    x, land, smoke = rng.uniform(4, 16, (3, 150))
    waste = np.abs(rng.normal(0, 0.3, 150))
    data = pd.DataFrame({"x": x * np.exp(waste), "land": land, "smoke": smoke, "y": (x**2 * land * smoke) ** 0.2})
    formula = "y + bad(smoke) ~ x + fixed(land)"
    fit, dea = pf.ocem(formula, data, orientation="input"), pf.dea(formula, data)
    assert error(fit, waste) < 0.42 * error(dea, waste)
    assert_allclose(fit.efficiency, pf.ocem("y ~ x + fixed(land) + fixed(smoke)", data, orientation="input").efficiency)
    assert_allclose(fit.targets["land"], land)
    assert (fit.predict(data.assign(smoke=1.2 * smoke)) <= fit.efficiency).all()
    assert fit.contains(fit.targets).all()
    with pytest.raises(pf.FrontierError, match="paper's method has no bad"):
        pf.ocem(formula, data, scale=False)
    with pytest.raises(pf.FrontierError, match="needs a good one"):
        pf.ocem("bad(smoke) ~ x", data, orientation="input")


def test_tuning_shows_both_sides_and_their_weights():
    # The sizes have no upper bound, which the fit could take for a ceiling on output.
    rng = np.random.default_rng(5)
    x, waste = rng.lognormal(0, 0.3, (2, 400)), np.exp(np.abs(rng.normal(0, 0.3, 400)))
    fit = pf.ocem(TWO_INPUTS, {"x1": x[0] * waste, "x2": x[1] * waste, "y": x[0] ** 0.5 * x[1] ** 0.3})
    *best, weight = fit.tuning.loc[fit.tuning["error"].idxmin()]
    assert best == [fit.mu, fit.nu, 0, "input"]
    assert weight > 0.8
    assert fit.tuning["weight"].sum() == pytest.approx(1)
    assert f"in inputs with {weight:.0%}" in str(fit.summary())


@pytest.mark.parametrize("formula", ["Energy + Length ~ OPEX + CAPEX + k", "Energy + Length + k ~ OPEX + CAPEX"])
def test_a_constant_column_hardly_moves_the_frontier(formula, firms):
    side = "output" if formula.endswith("k") else "input"
    plain = pf.ocem("Energy + Length ~ OPEX + CAPEX", firms, orientation=side).efficiency
    with_constant = pf.ocem(formula, firms.assign(k=1), orientation=side).efficiency
    assert np.abs(np.log(with_constant / plain)).median() < 0.02
