"""Intervals for productivity change."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyfrontier as pf

pytestmark = pytest.mark.filterwarnings("ignore::pyfrontier.FrontierWarning")
F, KEYS = "y ~ x1 + x2", {"id": "unit", "time": "year"}


def panel(seed, n, years=2):
    """The frontier is y = 1.1^year x1^0.6 x2^0.4, and half of each unit's inefficiency lasts."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(5, 15, (n, 2)) * np.exp(rng.normal(0, 0.1, (years, n, 2)))
    waste = np.abs(rng.normal(0, 0.2, n) + rng.normal(0, 0.2, (years, n)))
    year, unit = np.divmod(np.arange(years * n), n)
    data = pd.DataFrame({"unit": unit, "year": year, "x1": x[..., 0].ravel(), "x2": x[..., 1].ravel()})
    return data.assign(efficiency=np.exp(-waste.ravel())).eval("y = 1.1**year * x1**0.6 * x2**0.4 * efficiency")


def test_intervals_cover_the_true_index_and_its_parts():
    covered = []
    for seed in range(12):
        data = panel(seed, 40)
        before, after = data["efficiency"].to_numpy().reshape(2, -1)
        table = pf.malmquist(F, data, **KEYS).bootstrap(100, n_jobs=1).to_frame()
        truths = {"": 1.1 * after / before, "efficiency_change_": after / before, "technical_change_": 1.1}
        covered.append([(table[f"{k}low"].le(v) & table[f"{k}high"].ge(v)).mean() for k, v in truths.items()])
        assert np.log(table["high"] / table["low"]).median() < 0.1
    assert (np.mean(covered, axis=0) > 0.88).all()


@pytest.mark.parametrize(
    ("verb", "formula", "options"),
    [
        (pf.malmquist, F, {"rts": "vrs"}),
        (pf.malmquist, F, {"reference": "sequential", "rts": "fdh"}),
        (pf.malmquist, F, {"reference": "biennial", "measure": "sbm"}),
        (pf.malmquist, "y + bad(x2) ~ x1", {}),
        (pf.luenberger, F, {"frontier": "ocem"}),
    ],
)
def test_the_rows_and_means_are_the_fits_whatever_the_order_of_an_unbalanced_panel(verb, formula, options):
    data = panel(0, 15, years=3).drop([3, 20])
    fit = verb(formula, data, **KEYS, **options)
    result, name = fit.bootstrap(10, n_jobs=1), verb.__name__
    table = result.to_frame()
    pd.testing.assert_frame_equal(table.iloc[:, :4], fit.to_frame().iloc[:, :4])
    assert np.isfinite(table[["low", "high"]]).all(axis=1).equals(~fit.infeasible)
    assert result.mean[name] == pytest.approx(fit.mean[name])
    for means in ("by_period", "by_unit"):
        pd.testing.assert_series_equal(getattr(result, means)[name], getattr(fit, means)[name])
    assert_allclose(result.cumulative_mean[name], fit.cumulative_mean[name].iloc[1:])

    shuffled = verb(formula, data.sample(frac=1, random_state=0), **KEYS, **options)
    pd.testing.assert_frame_equal(shuffled.bootstrap(10, n_jobs=1).to_frame(), table)


def test_a_sequential_frontier_never_falls_back():
    data = panel(0, 20).eval("year = 1 - year")
    result = pf.malmquist(F, data, **KEYS, reference="sequential").bootstrap(20, n_jobs=1)
    assert (result.part("technical_change").low >= 1 - 1e-9).all()


def test_intervals_cover_the_true_index_when_the_frontier_has_a_kink():
    covered = []
    for seed in range(8):
        data = panel(seed, 60).assign(y=lambda d: 1.1 ** d["year"] * np.minimum(d["x1"], d["x2"]) * d["efficiency"])
        before, after = data["efficiency"].to_numpy().reshape(2, -1)
        result = pf.malmquist(F, data, **KEYS).bootstrap(100, n_jobs=1)
        covered.append(((result.low <= 1.1 * after / before) & (1.1 * after / before <= result.high)).mean())
    assert np.mean(covered) > 0.88


def test_the_result_pickles():
    result = pf.malmquist(F, panel(0, 15), **KEYS).bootstrap(10, n_jobs=1)
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(result)).to_frame(), result.to_frame())
