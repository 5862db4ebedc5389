"""Bounds on the multipliers' levels and on virtual shares, against the program in the multipliers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import linprog

import pyfrontier as pf
from tests.plain import SOLVERS, matrices, samples

F = "Energy + Length + Customers ~ OPEX + CAPEX"


def multiplier_score(x, y, unit, rts, orientation, levels, shares):
    """The variables are the input weights v, the output weights u and an intercept. Bounds are by position."""
    (n, m), s = x.shape, y.shape[1]
    cost, worth = np.r_[x[unit], np.zeros(s + 1)], np.r_[np.zeros(m), y[unit], 0]
    intercept, rows = np.eye(m + s + 1)[-1], list(np.c_[-x, y, np.ones(n)])
    for k, (low, high) in shares.items():
        side = cost if k < m else worth
        part = side * np.eye(m + s + 1)[k]
        rows += [low * side - part, part - high * side]
    bounds = [levels.get(k, (0, None)) for k in range(m + s)] + [(None, None) if rts == "vrs" else (0, 0)]
    if orientation == "input":
        return -linprog(-(worth + intercept), rows, np.zeros(len(rows)), [cost], [1], bounds).fun
    return linprog(cost - intercept, rows, np.zeros(len(rows)), [worth], [1], bounds).fun


@given(samples(("plain", "integers"), most=8), st.sampled_from(["crs", "vrs"]), st.sampled_from(["input", "output"]))
def test_shares_against_the_multiplier_program(sample, rts, orientation):
    formula, data = sample
    x, y = matrices(formula, data)
    shares = {k: (0.2, 0.7) for k, side in ((0, x), (x.shape[1], y)) if side.shape[1] > 1}
    fit = pf.dea(formula, data, rts=rts, orientation=orientation, shares={data.columns[k]: shares[k] for k in shares})
    expected = [multiplier_score(x, y, unit, rts, orientation, {}, shares) for unit in range(len(x))]
    assert_allclose(fit.efficiency, expected, 1e-7)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("orientation", ["input", "output"])
def test_levels_against_the_multiplier_program(firms, orientation, solver):
    firms, levels = firms[:25], {0: (1e-6, None), 3: (1e-6, 1e-3)}
    fit = pf.dea(F, firms, orientation=orientation, levels={"OPEX": levels[0], "Length": levels[3]}, solver=solver)
    expected = [multiplier_score(*matrices(F, firms), unit, "vrs", orientation, levels, {}) for unit in range(25)]
    assert_allclose(fit.efficiency, expected, 1e-7)
    assert (fit.multipliers["OPEX"] > 1e-6 - 1e-12).all() and (fit.multipliers["Length"] < 1e-3 + 1e-12).all()


def test_the_multipliers_keep_their_shares(firms):
    fit = pf.dea(F, firms, shares={"OPEX": (0.3, 0.6)})
    assert (fit.multipliers["OPEX"] * firms["OPEX"]).between(0.3 - 1e-9, 0.6 + 1e-9).all()
    assert fit.contains(fit.targets).all()


@pytest.mark.parametrize(
    ("bounds", "message"),
    [
        ({"shares": {"OPEX": (20, 60)}}, "Write 20% as 0.2"),
        ({"shares": {"OPEX": (0.6, None), "CAPEX": (0.6, None)}}, "cannot add up to 1"),
        ({"shares": {"opex": (0.1, 0.5)}}, "OPEX"),
        ({"levels": {"OPEX": (1, None)}}, "No multipliers"),
        ({"levels": (0, 1)}, "maps a variable to its bounds"),
    ],
)
def test_impossible_bounds_are_refused(firms, bounds, message):
    with pytest.raises(pf.FrontierError, match=message):
        pf.dea(F, firms, **bounds)
