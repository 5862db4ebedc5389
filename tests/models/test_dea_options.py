"""Every option and role of `pf.dea`, crossed with every attribute, against one plain program."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyfrontier as pf
from tests import plain
from tests.awkward import awkward

pytestmark = pytest.mark.filterwarnings("ignore:The result is infinite")
DATA = awkward("plain", 9, 3, 2, seed=11)[1]
NEW = DATA[:3] * [0.8, 1.1, 1, 1.05, 0.9]
ROLES = {
    "none": ("y1 + y2 ~ x1 + x2 + x3", {}),
    "fixed input": ("y1 + y2 ~ x1 + x2 + fixed(x3)", {}),
    "fixed output": ("y1 + fixed(y2) ~ x1 + x2 + x3", {}),
    "bad": ("y1 + bad(y2) ~ x1 + x2 + fixed(x3)", {}),
    "weak": ("y1 + bad(y2) ~ x1 + x2 + x3", {"disposal": "weak"}),
}


class Plain:
    """The envelopment form in the data's own signs. `better` is 1 for good outputs, and otherwise -1."""

    def __init__(self, data, role, rts, bounded):
        self.rts, self.units = rts, len(data)
        self.better = np.array([-1, -1, -1, 1, -1 if role in ("bad", "weak") else 1])
        self.movable = np.array([1, 1, role not in ("fixed input", "bad"), 1, role != "fixed output"])
        self.equal = np.arange(5) == (4 if role == "weak" else -1)
        self.columns = data.to_numpy().T
        if role == "weak" and rts != "crs":  # Kuosmanen's idle copies
            self.columns, self.units = np.c_[self.columns, self.columns * [[1], [1], [1], [0], [0]]], 2 * len(data)
        if bounded:  # with 0.8 <= v1 / v2 <= 1.25, one x1 trades for 0.8 of x2, and 1.25 of x2 for one x1
            self.columns = np.c_[self.columns, [1, -0.8, 0, 0, 0], [-1, 1.25, 0, 0, 0]]

    def best(self, point, steps, gains, bounds):
        """Maximise gains . t, with point + steps @ t in the technology."""
        rows = self.better[:, None] * np.c_[-self.columns, steps]
        count, rhs = self.columns.shape[1], -self.better * point
        cost, bounds = np.r_[np.zeros(count), -np.asarray(gains, float)], [(0, None)] * count + bounds
        less, equal = (rows[~self.equal], rhs[~self.equal]), (rows[self.equal], rhs[self.equal])
        return -plain.minimum(cost, *less, self.rts, self.units, bounds, *equal)

    def distance(self, point, direction):
        return self.best(point, (self.better * direction)[:, None], [1], [(None, None)])

    def scaled(self, side):
        return self.movable * ((np.arange(5) < 3) if side == "input" else (self.better > 0))

    def farrell(self, point, side):
        delta = self.distance(point, point * self.scaled(side))
        return 1 - delta if side == "input" else 1 + delta

    def slack(self, point):
        free = self.movable * ~self.equal
        bounds = [(0, amount if better < 0 else None) for amount, better in zip(point, self.better, strict=True)]
        return self.best(point, np.diag(self.better * free), free, bounds)


@pytest.mark.parametrize(
    ("role", "rts", "side", "bounded"), list(product(ROLES, plain.CONVEX, ("input", "output"), (0, 1)))
)
def test_every_attribute(role, rts, side, bounded):
    formula, options = ROLES[role]
    ratios = {("x1", "x2"): (0.8, 1.25)} if bounded else None
    fit, model = (
        pf.dea(formula, DATA, rts=rts, orientation=side, ratios=ratios, **options),
        Plain(DATA, role, rts, bounded),
    )
    points, new = DATA.to_numpy(), NEW.to_numpy()
    scores = {
        r: np.array([Plain(DATA, role, r, bounded).farrell(p, side) for p in points])
        for r in {rts, "crs", "drs", "vrs"}
    }
    assert_allclose(fit.efficiency, scores[rts])
    assert_allclose(fit.predict(NEW), [model.farrell(p, side) for p in new])
    assert_allclose(fit.ddf("both", NEW)["delta"], [model.distance(p, p * model.movable) for p in new], atol=1e-9)
    assert fit.contains(NEW).tolist() == [model.distance(p, p * ~model.equal) > 0 for p in new]
    alone = [Plain(DATA.drop(i), role, rts, bounded).farrell(p, side) for i, p in enumerate(points)]
    assert_allclose(fit.super_efficiency, alone)

    projections = points * np.where(model.scaled(side), scores[rts][:, None], 1)
    assert_allclose(fit.slacks.sum(axis=1), [model.slack(p) for p in projections], atol=1e-6)
    assert_allclose(fit.targets, projections + model.better * fit.slacks, atol=1e-8)
    if not bounded and role != "weak":  # trade-offs and abatement take a target away from the mix of its peers
        peers = fit.peers
        mixes = DATA.loc[peers["peer"]].mul(peers["weight"].to_numpy(), axis=0).groupby(peers["unit"].to_numpy()).sum()
        assert_allclose(mixes * model.movable, fit.targets * model.movable, atol=1e-7)

    multipliers, intercept = fit.multipliers.to_numpy()[:, :5], fit.multipliers["intercept"].to_numpy()
    assert (multipliers @ (model.better * points).T + intercept[:, None] < 1e-8).all()
    assert_allclose((multipliers * model.better * projections).sum(axis=1) + intercept, 0, atol=1e-8)
    assert_allclose((multipliers * model.scaled(side) * points).sum(axis=1), 1)

    ratio = (scores["crs"] / scores["vrs"]) ** (1 if side == "input" else -1)
    assert_allclose(fit.scale_efficiency, ratio)
    kinds = np.select(
        [np.isclose(ratio, 1), np.isclose(scores["drs"], scores["vrs"])], ["constant", "decreasing"], "increasing"
    )
    assert fit.returns_to_scale.tolist() == kinds.tolist()


def test_returns_to_scale_of_the_firms_under_bounds(firms):
    formula, ratios = "Energy + Length + Customers ~ OPEX + CAPEX", {("OPEX", "CAPEX"): (0.8, 1.25)}
    fit = pf.dea(formula, firms, ratios=ratios)
    crs, drs = (pf.dea(formula, firms, ratios=ratios, rts=rts).efficiency for rts in ("crs", "drs"))
    ratios["OPEX", "CAPEX"] = (5, 6)  # the fit must not follow the caller's mapping
    assert_allclose(fit.scale_efficiency, crs / fit.efficiency)
    assert ((fit.returns_to_scale == "increasing") == ~np.isclose(drs, fit.efficiency)).all()
    assert (fit.returns_to_scale == "increasing").sum() == 18


def test_prices_and_weights_are_copied(small):
    for function, option in [(pf.cost_efficiency, "prices"), (pf.additive, "weights")]:
        given = dict.fromkeys(small[1], 1.0)
        fit = function(*small, **{option: given})
        before, given["x1"] = fit.predict(small[1]), 9.0
        assert fit.predict(small[1]).equals(before)


@pytest.mark.parametrize("function", [pf.dea, pf.cross_efficiency])
@pytest.mark.parametrize(
    ("ratios", "message"),
    [
        ({("x1", "x2"): (2, 3), ("x2", "x1"): (2, 3)}, "'x1', 'x2' contradict"),
        ({("x1", "x2"): (2, None), ("x2", "x3"): (2, None), ("x1", "x3"): (None, 3)}, "'x1', 'x2', 'x3' contradict"),
        ({("y1", "y1"): (2, 3)}, "'y1' contradict"),
        ({("x1", "x2"): (np.inf, None)}, "finite low"),
        ({("x1", "x2"): (np.nan, 2)}, "finite low"),
        ({("y1", name): (50, 60) for name in ("x1", "x2", "x3")}, "No multipliers within"),
    ],
)
def test_impossible_bounds_are_refused(function, ratios, message):
    with pytest.raises(pf.FrontierError, match=message):
        function("y1 ~ x1 + x2 + x3", DATA, ratios=ratios, **({"rts": "crs"} if function is pf.dea else {}))


def test_an_infinite_upper_bound_is_an_open_end():
    fits = [pf.dea(ROLES["none"][0], DATA, ratios={("x1", "x2"): (2, high)}) for high in (None, np.inf)]
    assert fits[0].efficiency.equals(fits[1].efficiency)
