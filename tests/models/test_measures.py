"""Each measure against a plain program or brute force, and its axioms."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog

import pyfrontier as pf
from tests import plain
from tests.awkward import awkward
from tests.bundled import FORMULAS
from tests.plain import CONVEX, SOLVERS, matrices, samples

pytestmark = pytest.mark.filterwarnings("ignore:The result is infinite")
positive = samples(("plain", "integers", "ties", "collinear", "sizes", "units"))
convex, sides = st.sampled_from(CONVEX), st.sampled_from(["input", "output"])


def rescaled(sample):
    return sample[0], sample[1] * 10.0 ** np.resize([6, -5, 2], sample[1].shape[1])


@pytest.mark.parametrize("rts", CONVEX)
def test_additive(rts, small):
    x, y = matrices(*small)
    z, given_weights = np.c_[-x, y], {"x1": 1, "x2": 2, "y1": 3, "y2": 4}
    for weights, worth in [
        ("none", np.ones(4)),
        ("range", 1 / (4 * np.ptp(z, axis=0))),
        (given_weights, np.arange(1, 5)),
    ]:
        expected = [-plain.minimum(-z @ worth, -z.T, -unit, rts, len(z)) - unit @ worth for unit in z]
        assert_allclose(pf.additive(*small, rts=rts, weights=weights).inefficiency, expected, atol=1e-8)


@given(samples())
def test_the_range_adjusted_measure_ignores_units_and_origins(sample):
    formula, data = sample
    scores = pf.additive(formula, data, weights="range").efficiency
    assert scores.between(-1e-9, 1).all()
    assert_allclose(
        pf.additive(*rescaled((formula, data - data.median())), weights="range").efficiency, scores, atol=1e-6
    )


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("rts", CONVEX)
@pytest.mark.parametrize("kind", ["plain", "zeros"])
def test_russell(kind, rts, solver):
    sample = awkward(kind, 15, 3, 2, 5)
    x, y = matrices(*sample)
    by_input, by_output = (
        pf.russell(*sample, rts=rts, orientation=side, solver=solver) for side in ("input", "output")
    )
    for i, (x0, y0) in enumerate(zip(x, y, strict=True)):
        weights, rows = [(0, None)] * 15, np.block([[x.T, -np.diag(x0)], [-y.T, np.zeros((2, 3))]])
        cost = np.r_[np.zeros(15), (x0 > 0) / (x0 > 0).sum()]
        expected = plain.minimum(cost, rows, np.r_[0 * x0, -y0], rts, 15, weights + [(0, 1)] * 3)
        assert_allclose(by_input.efficiency[i], expected)
        rows = np.block([[x.T, np.zeros((3, 2))], [-y.T, np.diag(y0)]])
        cost = np.r_[np.zeros(15), -1.0 * (y0 > 0) / (y0 > 0).sum()]
        expected = -plain.minimum(cost, rows, np.r_[x0, 0 * y0], rts, 15, weights + [(1, None)] * 2)
        assert_allclose(by_output.efficiency[i], expected)


def test_russell_and_additive_beyond_the_frontier():
    units, new = {"y": [1, 1], "a": [2, 4], "b": [4, 2]}, {"y": [1, 2], "a": [1, 9], "b": [4, 9]}
    assert_allclose(pf.russell("y ~ a + b", units).predict(new), [1.5, np.inf])
    assert_allclose(pf.russell("y ~ a + b", units, rts="fdh").super_efficiency, [1.5, 1.5])
    assert_allclose(pf.additive("y ~ a + b", units).predict(new), [-1, -1])


def plain_sbm(x, y, x0, y0, rts, orientation, sign):
    """Dinkelbach's iteration on the fractional program, over weights and shares. A sign of -1 is the super form."""
    n, m, s = len(x), x.shape[1], y.shape[1]
    top = np.r_[np.zeros(n), np.full(m, -sign / m), np.zeros(s)]
    bottom = np.r_[np.zeros(n + m), np.full(s, sign / s)]
    bounds = [(0, None)] * n + [(0, 0 if orientation == "output" else None)] * m
    bounds += [(0, 0 if orientation == "input" else None if sign > 0 else 1)] * s
    rows = np.c_[np.r_[x.T, -y.T], sign * np.diag(np.r_[x0, y0])]
    total = {"A_eq": [np.r_[np.ones(n), np.zeros(m + s)]], "b_eq": [1]} if rts == "vrs" else {}
    ratio = 1.0
    for _ in range(8):
        found = linprog(top - ratio * bottom, rows, np.r_[x0, -y0], bounds=bounds, **total)
        if found.status == 2:
            return np.inf
        ratio = (1 + top @ found.x) / (1 + bottom @ found.x)
    return ratio


@pytest.mark.parametrize("rts", ["vrs", "crs"])
@pytest.mark.parametrize("orientation", ["none", "input", "output"])
def test_sbm(rts, orientation, small):
    (x, y), fit = matrices(*small), pf.sbm(*small, rts=rts, orientation=orientation)
    for i, (score, best) in enumerate(zip(fit.efficiency, fit.super_efficiency, strict=True)):
        assert_allclose(score, plain_sbm(x, y, x[i], y[i], rts, orientation, 1))
        others = np.delete(x, i, axis=0), np.delete(y, i, axis=0)
        assert_allclose(best, plain_sbm(*others, x[i], y[i], rts, orientation, -1) if score == 1 else score)


@given(positive, convex)
def test_sbm_axioms(sample, rts):
    fit, (x, y) = pf.sbm(*sample, rts=rts), matrices(*sample)
    shares = fit.slacks.to_numpy() / np.c_[x, y]
    assert_allclose(fit.efficiency, (1 - shares[:, : x.shape[1]].mean(1)) / (1 + shares[:, x.shape[1] :].mean(1)), 1e-6)
    assert (fit.efficiency <= pf.dea(*sample, rts=rts).efficiency + 1e-9).all()
    assert_array_equal(fit.efficiency == 1, (fit.slacks == 0).all(axis=1))
    assert_allclose(pf.sbm(*rescaled(sample), rts=rts).efficiency, fit.efficiency)


def test_sbm_with_zeros(small):
    formula, data = small
    assert pf.sbm(formula, data.assign(x1=data["x1"].where(data.index > 2, 0))).efficiency.between(0.01, 1).all()
    with pytest.raises(pf.FrontierError, match=r"'y1' is negative for unit 0.*pf\.additive"):
        pf.sbm(formula, data.assign(y1=data["y1"].where(data.index > 0, -1)))


def test_the_slack_of_a_zero_output_is_a_share_of_the_least_positive_one():
    data = {"x": [1, 1, 1], "a": [4, 4, 4], "b": [6, 2, 0]}
    assert_allclose(pf.sbm("a + b ~ x", data).efficiency, [1, 1 / (1 + 4 / 2 / 2), 1 / (1 + 6 / 2 / 2)])


@pytest.mark.parametrize("rts", ["vrs", "drs"])
def test_cost_revenue_and_profit(rts, small):
    formula, data = small
    (x, y), n = matrices(*small), len(data)
    data = data.assign(wage=np.linspace(1, 3, n), price=np.linspace(4, 2, n))
    prices = {"x1": "wage", "x2": 2, "y1": "price", "y2": 1.5}
    cost, revenue, profit = (
        function(formula, data, prices=prices, rts=rts)
        for function in (pf.cost_efficiency, pf.revenue_efficiency, pf.profit_efficiency)
    )
    for i in range(n):
        costs, revenues = x @ [data["wage"][i], 2], y @ [data["price"][i], 1.5]
        least = plain.minimum(costs, -y.T, -y[i], rts, n)
        assert_allclose(
            [cost.efficiency[i], cost.targets.iloc[i, :2] @ [data["wage"][i], 2]], [least / costs[i], least]
        )
        assert_allclose(revenue.efficiency[i], -plain.minimum(-revenues, x.T, x[i], rts, n) / revenues[i])
        forgone = max(revenues - costs) - (revenues - costs)[i]
        assert_allclose(profit.inefficiency[i], forgone / (revenues + costs)[i], atol=1e-9)
    assert_allclose(cost.technical, pf.dea(formula, data, rts=rts).efficiency)
    with pytest.raises(pf.FrontierError, match="nothing for 'x2'"):
        pf.cost_efficiency(formula, data, prices={"x1": 1})
    with pytest.raises(pf.FrontierError, match="'wage' is not positive for unit 0"):
        pf.cost_efficiency(formula, data.assign(wage=data["wage"] - 1), prices=prices)


@given(samples(), st.sampled_from(["vrs", "drs"]))
def test_allocative_parts_have_their_sign(sample, rts):
    prices = (1 / sample[1].max().clip(lower=1e-30)).to_dict()
    assert pf.cost_efficiency(*sample, prices=prices, rts=rts).allocative.between(0, 1).all()
    assert (pf.revenue_efficiency(*sample, prices=prices, rts=rts).allocative >= 1).all()
    assert (pf.profit_efficiency(*sample, prices=prices, rts=rts).allocative >= 0).all()


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(("goal", "sign"), [("benevolent", -1), ("aggressive", 1)])
def test_cross_efficiency(goal, sign, solver, small):
    (x, y), fit, columns = matrices(*small), pf.cross_efficiency(*small, goal=goal, solver=solver), []
    for k in range(len(x)):
        own = plain.farrell(x, y, x[k], y[k], "crs", "input")
        equalities = [np.r_[x.sum(axis=0) - x[k], 0, 0], np.r_[-own * x[k], y[k]]], [1, 0]
        p = linprog(sign * np.r_[0, 0, y.sum(axis=0) - y[k]], np.c_[-x, y], np.zeros(len(x)), *equalities).x
        columns.append(y @ p[2:] / (x @ p[:2]))
    assert_allclose(fit.matrix, np.transpose(columns), rtol=1e-6)
    assert_allclose(fit.efficiency, np.mean(columns, axis=0), rtol=1e-6)


@given(samples(("plain", "sizes", "units")), st.sampled_from(["benevolent", "aggressive"]))
def test_cross_efficiency_is_unique(sample, goal):
    fit, (formula, data) = pf.cross_efficiency(*sample, goal=goal), rescaled(sample)
    assert_allclose(np.diag(fit.matrix), fit.own, rtol=1e-6)
    assert_allclose(fit.matrix.mean(axis=1), fit.efficiency, rtol=1e-8)
    assert fit.matrix.le(fit.own + 1e-8, axis=0).all(axis=None)
    assert_allclose(pf.cross_efficiency(formula, data[::-1], goal=goal).efficiency[::-1], fit.efficiency, rtol=1e-5)


@pytest.mark.parametrize(("seed", "goal"), [(33, "benevolent"), (105, "aggressive"), (137, "aggressive")])
def test_cross_efficiency_is_unique_in_whole_numbers_too(seed, goal):
    formula, data = awkward("integers", 40, 3, 2, seed)
    other = pf.cross_efficiency("y2 + y1 ~ x3 + x1 + x2", data[::-1], goal=goal, solver="highs")
    assert_allclose(other.efficiency[::-1], pf.cross_efficiency(formula, data, goal=goal).efficiency, rtol=1e-6)


def test_a_vast_cross_efficiency_matrix_is_refused():
    fit = pf.cross_efficiency("y ~ x1", pf.simulate((0.8,), 16_000), progress=False)
    with pytest.raises(MemoryError, match=r"16,000 units.*\.efficiency"):
        _ = fit.matrix


@pytest.mark.parametrize("orientation", ["input", "output"])
def test_partial_frontiers_by_enumeration(orientation, small):
    x, y = matrices(*small)
    order_m, order_alpha = (
        f(*small, orientation=orientation, **o) for f, o in [(pf.order_m, {"m": 3}), (pf.order_alpha, {"alpha": 0.75})]
    )
    for i in range(len(x)):
        if orientation == "input":
            ratios, best = sorted((x / x[i]).max(axis=1)[(y >= y[i]).all(axis=1)]), min
        else:
            ratios, best = sorted((y / y[i]).min(axis=1)[(x <= x[i]).all(axis=1)], reverse=True), max
        assert_allclose(order_m.efficiency[i], np.mean([best(drawn) for drawn in product(ratios, repeat=3)]))
        assert_allclose(order_alpha.efficiency[i], ratios[len(ratios) // 4])
        assert order_m.comparable[i] == len(ratios)


@given(samples())
def test_partial_frontiers_tend_to_fdh(sample):
    fdh = pf.dea(*sample, rts="fdh").efficiency
    assert (pf.order_m(*sample, m=2).efficiency >= pf.order_m(*sample, m=9).efficiency - 1e-9).all()
    assert_allclose(pf.order_m(*sample, m=5000).efficiency, fdh)
    assert_allclose(pf.order_alpha(*sample, alpha=1).efficiency, fdh)


def test_the_screen_finds_outliers_that_hide_each_other():
    formula, data = "y ~ x1 + x2", pf.simulate((0.5, 0.3))
    assert not pf.outliers(formula, data).flagged.any()
    data.loc[[3, 4]] = [200.0, 10, 10, 10]
    screen = pf.outliers(formula, data)
    assert list(np.flatnonzero(screen.flagged)) == [3, 4]
    assert screen.super_efficiency[3] == 1 and screen.hidden_by[3] == "4"
    assert_allclose(screen.order_m_input[5], pf.order_m(formula, data, m=2).efficiency[5], rtol=0.2)


@given(samples(least=4), st.sampled_from([*CONVEX, "fdh"]), sides)
def test_metafrontier(sample, rts, orientation):
    formula, data = sample
    options, data = {"rts": rts, "orientation": orientation}, data.assign(side=np.resize(["b", "a"], len(data)))
    fit = pf.metafrontier(formula, data, group="side", **options)
    assert_allclose(fit.efficiency, pf.dea(formula, data, **options).efficiency)
    assert_allclose(fit.group_efficiency[1::2], pf.dea(formula, data[1::2], **options).efficiency)
    assert_allclose(fit.gap_ratio ** (1 if orientation == "input" else -1), fit.efficiency / fit.group_efficiency)
    assert fit.gap_ratio.between(0, 1).all()


def test_a_fixed_variable_has_no_slack(small):
    assert (pf.sbm("y1 ~ x1 + fixed(x2)", small[1]).slacks["x2"] == 0).all()


@pytest.mark.parametrize("rts", ["vrs", "fdh"])
def test_a_flagged_unit_that_looks_inefficient_names_the_outliers_that_hide_it(rts):
    formula, banks = FORMULAS["banks"], pf.load("banks")
    table = pf.outliers(formula, banks, id="bank", rts=rts).to_frame()
    hidden = table.query("flagged and super_efficiency <= 1.5")
    assert rts == "fdh" or {169, 188, 237} <= set(hidden.index)
    for bank, text in hidden["hidden_by"].items():
        hiders = [int(label) for label in text.split(", ")]
        assert table.loc[hiders, "flagged"].all()
        without = pf.outliers(formula, banks[~banks["bank"].isin(hiders)], id="bank", rts=rts)
        assert without.super_efficiency[bank] > hidden["super_efficiency"][bank]
