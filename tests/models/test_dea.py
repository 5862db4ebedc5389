from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog

import pyfrontier as pf
from pyfrontier.solvers import Solver
from pyfrontier.technology import hull
from pyfrontier.technology.base import Points
from tests import plain
from tests.awkward import KINDS, awkward
from tests.plain import CONVEX, matrices, samples

pytestmark = pytest.mark.filterwarnings("ignore:The result is infinite")
any_rts, convex, sides = (st.sampled_from(words) for words in ((*CONVEX, "fdh"), CONVEX, ("input", "output")))
LINE = pd.DataFrame({"x": [2.0, 3, 6, 5, 8], "y": [1.0, 4, 6, 2, 6]}, list("ABCDE"))


@given(samples(), any_rts, sides, st.integers(0, 999))
def test_units_order_and_repeats_change_nothing(sample, rts, orientation, seed):
    formula, data = sample
    rng = np.random.default_rng(seed)
    rows = rng.permutation(np.r_[np.arange(len(data)), rng.integers(len(data), size=5)])
    changed = (data * 10 ** rng.uniform(-9, 9, data.shape[1])).iloc[rows]
    before, after = (pf.dea(formula, table, rts=rts, orientation=orientation).efficiency for table in (data, changed))
    assert_allclose(after, before.iloc[rows], rtol=1e-8)
    assert_array_equal(after == 1, before.iloc[rows] == 1)


@given(samples())
def test_technologies_are_nested_and_crs_is_reciprocal(sample):
    score = {rts: pf.dea(*sample, rts=rts).efficiency for rts in (*CONVEX, "fdh")}
    for wider, narrower in [("crs", "drs"), ("crs", "irs"), ("drs", "vrs"), ("irs", "vrs"), ("vrs", "fdh")]:
        assert (score[wider] <= score[narrower] + 1e-9).all()
    assert score["fdh"].max() == 1
    assert_allclose(score["crs"] * pf.dea(*sample, rts="crs", orientation="output").efficiency, 1)


@given(samples(), any_rts, sides)
def test_targets_are_efficient_mixes_of_the_peers(sample, rts, orientation):
    formula, data = sample
    fit = pf.dea(formula, data, rts=rts, orientation=orientation)
    targets, peers = fit.targets, fit.peers
    mixes = data.iloc[peers["peer_row"]].mul(peers["weight"].to_numpy(), axis=0).groupby(peers["row"].to_numpy()).sum()
    assert_allclose(mixes / (targets + data + data.min().max() * 1e-30), targets / (targets + data + 1e-300), atol=1e-6)
    assert_allclose(fit.predict(targets), 1, rtol=1e-7)
    again = pf.additive(formula, pd.concat([targets, data]), rts=rts, weights="range").slacks[: len(data)]
    assert (again <= 1e-6 * data.max()).all(axis=None)


@given(samples(), convex, sides)
def test_multipliers_satisfy_strong_duality(sample, rts, orientation):
    fit, (x, y) = pf.dea(*sample, rts=rts, orientation=orientation), matrices(*sample)
    v, u, w = np.split(fit.multipliers.to_numpy(), [x.shape[1], -1], axis=1)
    cost, revenue = v @ x.T, u @ y.T
    assert (v >= 0).all() and (u >= 0).all()
    assert {"vrs": True, "crs": (w == 0).all(), "drs": (w <= 0).all(), "irs": (w >= 0).all()}[rts]
    assert (revenue - cost + w <= 1e-9 * (revenue + cost + abs(w))).all()
    cost, revenue, w = cost.diagonal(), revenue.diagonal(), w[:, 0]
    scaled, objective = (cost, revenue + w) if orientation == "input" else (revenue, cost - w)
    assert_allclose(scaled, 1)
    assert_allclose(objective, fit.efficiency)


@given(samples(), convex, sides)
def test_the_kernel_matches_highs_on_awkward_data(sample, rts, orientation):
    ours, theirs = (pf.dea(*sample, rts=rts, orientation=orientation, solver=name) for name in ("auto", "highs"))
    assert_allclose(ours.efficiency, theirs.efficiency, rtol=1e-7)
    assert_allclose(ours.super_efficiency, theirs.super_efficiency, rtol=1e-7, atol=1e-9)
    size = sample[1].sum(axis=1) + ours.targets.sum(axis=1)
    assert_allclose(ours.slacks.sum(axis=1) / size, theirs.slacks.sum(axis=1) / size, atol=1e-7)


def test_super_efficiency_of_a_unit_that_highs_puts_a_hair_inside():
    sample, options = awkward("skewed", 78, 6, 1, 215), {"rts": "irs", "orientation": "output"}
    assert pf.dea(*sample, **options, solver="highs").super_efficiency[0] == -np.inf


def test_degenerate_vertices_need_no_fallback():
    """Efficient units in ten dimensions make a plain simplex cycle."""
    assert set(+pf.dea(*awkward("plain", 3000, 6, 4, 0))._spec.estimator.solver.tally) == {"compiled kernels"}


@given(samples(("plain", "integers", "zeros")), sides)
def test_fdh_against_brute_force(sample, orientation):
    fit, (x, y) = pf.dea(*sample, rts="fdh", orientation=orientation), matrices(*sample)
    scaled, held, sign = (x, -y, 1) if orientation == "input" else (-y, x, -1)
    for i in range(len(x)):
        zero = scaled[i] == 0
        able = (held <= held[i]).all(axis=1) & (scaled[:, zero] <= 0).all(axis=1)
        ratio = np.where(able, (scaled[:, ~zero] / abs(scaled[i, ~zero])).max(axis=1), np.inf)
        assert_allclose(fit.efficiency[i], sign * ratio.min())
        assert_allclose(fit.super_efficiency[i], sign * np.delete(ratio, i).min())


@pytest.mark.parametrize("kind", ["plain", "integers", "zeros", "sizes"])
@pytest.mark.parametrize("rts", CONVEX)
def test_the_sieve_changes_no_answer(kind, rts, monkeypatch):
    sample = awkward(kind, 400, 2, 2, 3)
    whole = pf.dea(*sample, rts=rts)
    expected = whole.efficiency, whole.super_efficiency, whole.slacks.sum(axis=1)
    monkeypatch.setattr(hull, "FEW", 20)
    sieved = pf.dea(*sample, rts=rts)
    assert len(sieved._spec.technologies[0].frame) < 300
    for got, want in zip(
        (sieved.efficiency, sieved.super_efficiency, sieved.slacks.sum(axis=1)), expected, strict=True
    ):
        assert_allclose(got, want, rtol=1e-6, atol=1e-8)


@pytest.mark.parametrize(("kind", "rts"), list(zip(KINDS, CONVEX * 2, strict=True)))
def test_large_samples_against_highs_on_all_units(kind, rts):
    """These are large enough for the sieve and the kernel's shortlist. A stack of one is never sieved."""
    fit = pf.dea(*awkward(kind, 3000, 5, 4, 1), rts=rts)
    z, whole = fit._spec.netputs.z[:40], hull.Hull(fit._spec.netputs.z[None], 5, rts, Solver("highs"))
    assert_allclose(fit.efficiency[:40], whole.farrell(Points(z), fit._measure.scaled), rtol=1e-7)
    left_out = [
        replace(whole, z=np.delete(whole.z, i, axis=1)).farrell(Points(z[[i]]), fit._measure.scaled)[0]
        for i in range(10)
    ]
    assert_allclose(fit.super_efficiency[:10], left_out, rtol=1e-7)
    unsieved = replace(whole, solver=Solver())
    assert_allclose(unsieved.farrell(Points(z), fit._measure.scaled), fit.efficiency[:40], rtol=1e-7)


def test_a_worked_example():
    fit = pf.dea("y ~ x", LINE)
    assert_allclose(fit.efficiency, [1, 1, 1, 7 / 15, 0.75])
    assert_allclose(fit.scale_efficiency, [3 / 8, 1, 0.75, 9 / 14, 0.75])
    assert list(fit.returns_to_scale) == ["increasing", "constant", "decreasing", "increasing", "decreasing"]
    assert_allclose(fit.peers.set_index(["unit", "peer"])["weight"]["D"][["A", "B"]], [2 / 3, 1 / 3])
    assert list(fit.reference_counts) == [1, 1, 1, 0, 0]
    assert pf.dea("y ~ x", LINE, orientation="output").slacks["x"].tolist() == [0, 0, 0, 0, 2]
    assert "pf.rank" in str(fit.summary())


def test_new_units():
    fit, new = pf.dea("y ~ x", LINE), pd.DataFrame({"x": [1.5, 6, 5], "y": [4.0, 4, 7]})
    with pytest.warns(pf.FrontierWarning, match="infinite for unit 2: no multiple of the inputs"):
        assert_allclose(fit.predict(new), [2, 0.5, np.inf])
    assert fit.contains(new).tolist() == [False, True, False]


def test_every_form_of_direction(small):
    formula, data = small
    data = data.assign(code=[f"u{k}" for k in data.index])
    fit, (x, y) = pf.dea(formula, data, id="code"), matrices(formula, data)
    own, table = np.c_[x, y], data.assign(x2=0.0)
    cases = [("input", own * [1, 1, 0, 0]), ("output", own * [0, 0, 1, 1]), ("both", own), ("ones", 0 * own + 1)]
    cases += [("mean", 0 * own + own.mean(axis=0)), ({"x2": 2, "y1": 1}, 0 * own + [0, 2, 1, 0])]
    cases += [
        (form, own * [1, 0, 1, 1]) for form in (table.drop(columns="code"), table[::-1], table.set_index("code")[::-1])
    ]
    for direction, g in cases:
        delta = np.array([plain.ddf(x, y, x[i], y[i], g[i, :2], g[i, 2:], "vrs") for i in range(len(x))])
        assert_allclose(fit.ddf(direction), np.c_[delta, own + delta[:, None] * g * [-1, -1, 1, 1]], atol=1e-8)


@pytest.mark.parametrize(
    ("direction", "message"),
    [({"x": -1}, "positive amount"), ({"z": 1}, "not in the formula"), ({"x": 0}, "is zero"), (LINE[:2], "one row")],
)
def test_bad_directions(direction, message):
    with pytest.raises(pf.FrontierError, match=message):
        pf.dea("y ~ x", LINE).ddf(direction)


def test_negative_values_work_where_the_measure_is_valid(small):
    formula, data = small
    fit, losses, both = pf.dea(formula, data), data.assign(y1=data["y1"] - 5), data - 5
    assert_allclose(pf.dea(formula, losses).efficiency, fit.efficiency)
    assert_allclose(pf.dea(formula, both).ddf("ones")["delta"], fit.ddf("ones")["delta"], atol=1e-9)
    assert "no radial score" in str(pf.dea(formula, both))
    for options in ({"rts": "crs"}, {"orientation": "output"}):
        with pytest.raises(pf.FrontierError, match=r"'y1' is negative for units .*orientation='input'"):
            pf.dea(formula, losses, **options)
    assert_allclose(pf.dea(formula, both).to_frame()["delta"], pf.dea(formula, both).ddf("mean")["delta"])


def test_units_with_nothing_on_one_side():
    with pytest.raises(pf.FrontierError, match=r"no positive input \('x'\) for unit A"):
        pf.dea("y ~ x", LINE.assign(x=[0, 3, 6, 5, 8]))
    idle = LINE.assign(y=[0, 4, 6, 2, 6])
    assert pf.dea("y ~ x", idle, rts="crs").efficiency["A"] == 0
    with pytest.warns(pf.FrontierWarning, match="unit A: there is no positive output"):
        assert pf.dea("y ~ x", idle, orientation="output").efficiency["A"] == np.inf


def test_constant_and_repeated_columns_change_nothing():
    padded = pf.dea("y ~ x + copy + one", LINE.assign(copy=LINE["x"], one=1.0), orientation="output")
    assert_allclose(padded.efficiency, pf.dea("y ~ x", LINE, orientation="output").efficiency)


@pytest.mark.parametrize("rts", ["vrs", "crs"])
def test_bad_outputs_and_fixed_inputs(rts, small):
    data = small[1]
    (x, land, y, bad), n = data.to_numpy().T, len(data)

    def distance(i, others):
        """Kuosmanen's technology: each unit's weight is split into an active and an idle part."""
        active = np.array([x, land, -y, bad])[:, others]
        rows = np.c_[active, active * [[1], [1], [0], [0]], [x[i], 0, y[i], bad[i]]]
        count = 2 * len(others)
        bounds, cost = [(0, None)] * count + [(None, None)], np.r_[np.zeros(count), -1]
        return -plain.minimum(cost, rows[:3], [x[i], land[i], -y[i]], rts, count, bounds, rows[3:], [bad[i]])

    formula = "y1 + bad(y2) ~ x1 + fixed(x2)"
    fit = pf.dea(formula, data, rts=rts, disposal="weak")
    assert_allclose(fit.ddf("both")["delta"], [distance(i, np.arange(n)) for i in range(n)], atol=1e-8)
    assert_array_equal(fit.targets["x2"], land)
    assert fit.contains(data).all()
    left_out = [pf.dea(formula, data.drop(i), rts=rts, disposal="weak").predict(data.loc[[i]])[i] for i in range(n)]
    assert_allclose(fit.super_efficiency, left_out)


@pytest.mark.parametrize("rts", ["vrs", "crs"])
def test_bounds_on_multipliers(rts, small):
    (x, y), ratios = matrices(*small), {("x1", "x2"): (0.5, 2), ("y2", "y1"): (None, 0.25)}
    rows = np.vstack([np.c_[-x, y, np.ones(len(x))], [[-1, 0.5, 0, 0, 0], [1, -2, 0, 0, 0], [0, 0, -0.25, 1, 0]]])
    bounds = [(0, None)] * 4 + [(None, None) if rts == "vrs" else (0, 0)]
    fit = pf.dea(*small, rts=rts, ratios=ratios)
    for i in range(len(x)):
        best = linprog(-np.r_[0, 0, y[i], 1], rows, np.zeros(len(rows)), [np.r_[x[i], 0, 0, 0]], [1], bounds)
        assert_allclose(fit.efficiency[i], -best.fun)
    assert (fit.multipliers["x1"] / fit.multipliers["x2"]).between(0.5 - 1e-9, 2 + 1e-9).all()
    assert (fit.targets >= 0).all(axis=None)
    with pytest.raises(pf.FrontierError, match="Widen"):
        pf.dea(*small, rts=rts, ratios={("x1", "x2"): (2, 3), ("x2", "x1"): (2, 3)})


@pytest.mark.parametrize(("column", "direction"), [("nonoriented", ""), ("input", "input "), ("output", "output ")])
@pytest.mark.parametrize("solver", plain.SOLVERS)
def test_the_range_direction_against_exact_answers(column, direction, solver):
    fit = pf.dea("sales + profit ~ cost + staff_change", pd.read_csv(plain.ANSWERS / "negative.csv"), solver=solver)
    expected = pd.read_csv(plain.ANSWERS / "negative.expected.csv")[f"rdm_{column}"]
    assert_allclose(1 - fit.ddf(f"{direction}range")["delta"], expected, atol=1e-8)


def test_the_advice_on_a_negative_output_leads_to_scores_that_tell_units_apart():
    clubs = {"wages": [30, 20, 25, 10], "points": [70, 55, 40, 35], "goal_diff": [25, 5, -10, -15]}
    with pytest.raises(pf.FrontierError, match=r"'goal_diff' is negative.*\.ddf\('range'\)"):
        pf.dea("points + goal_diff ~ wages", clubs, orientation="output")
    assert_allclose(pf.dea("points + goal_diff ~ wages", clubs).ddf("range")["delta"], [0, 0, 5 / 13, 0])


def test_a_fit_with_no_radial_score_does_all_that_a_result_does(tmp_path):
    shops = {"staff": [2, 4, 3, 8], "delay": [-1, 3, 1, 4], "sales": [5, 5, 8, 6], "margin": [1, -2, 2, -1]}
    fit = pf.dea("sales + margin ~ staff + delay", shops)
    for ending in ("csv", "html"):
        fit.save(tmp_path / f"shops.{ending}")
    assert_allclose(pd.read_csv(tmp_path / "shops.csv")["delta"], fit.ddf("mean")["delta"])
    assert (fit.delta > 0).tolist() == [False, True, False, True] and not fit.higher_is_better
    with pytest.raises(pf.FrontierError, match="no 'efficiency'"):
        _ = fit.efficiency


@pytest.mark.parametrize("solver", plain.SOLVERS)
def test_a_spread_past_the_solvers_is_refused_by_name(solver):
    data, options = {"x": [1e-7, 1e-7, 5, 1, 2], "y": [3, 7, 1e-7, 1e-7, 1e-7]}, {"rts": "crs", "solver": solver}
    for call in (
        lambda: pf.dea("y ~ x", data, orientation="output", **options),
        lambda: pf.dea("y ~ x", data, **options).ddf("output"),
        lambda: pf.additive("y ~ x", data, **options),
        lambda: pf.revenue_efficiency("y ~ x", data, prices={"y": 1}, **options),
    ):
        with pytest.raises(pf.FrontierError, match=r"'y' has the widest spread, from 1e-07 for unit 2 to 7 for unit 1"):
            call()


def test_ids_that_repeat_lead_to_by(recwarn):
    panel = {"clinic": list("ABAB"), "year": [2010, 2010, 2020, 2020], "staff": [2, 4, 2, 4], "visits": [4, 6, 8, 12]}
    with pytest.warns(pf.FrontierWarning, match="ids in 'clinic' repeat, for units A, B.*by="):
        pf.dea("visits ~ staff", panel, id="clinic", rts="crs")
    assert_allclose(pf.dea("visits ~ staff", panel, id="clinic", rts="crs", by="year").efficiency, [1, 0.75, 1, 0.75])
    assert not recwarn.list


def test_variables_may_share_the_names_of_a_results_columns():
    data = LINE.rename(columns={"x": "intercept", "y": "delta"}).assign(efficiency=1)
    fit, usual = pf.dea("delta ~ intercept", data, by="efficiency"), pf.dea("y ~ x", LINE)
    assert list(fit.ddf()) == ["delta", "intercept", "delta (data)"]
    assert list(fit.multipliers) == ["intercept (data)", "delta", "intercept"]
    assert list(fit.to_frame()) == ["efficiency (data)", "efficiency"]
    assert_allclose(fit.ddf(), usual.ddf())
    assert_allclose(fit.efficiency, usual.efficiency)
