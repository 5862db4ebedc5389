import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import pyfrontier as pf
from pyfrontier.verbs import VERBS
from tests.calls import DATA, STATIC, call, parameters
from tests.plain import ANSWERS, CONVEX, SOLVERS

pytestmark = pytest.mark.filterwarnings("ignore::pyfrontier.FrontierWarning")
PLANTS, F = pf.load("plants"), "power + bad(co2) + bad(so2) ~ capacity + fuel"
# An outlier's lead is no score, and OCEM's frontier moves with every unit.
TAKE_BAD = [v.function for v in VERBS if "bad" in v.roles and v.function in set(STATIC) - {pf.outliers, pf.ocem}]


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("rts", ["crs", "vrs"])
@pytest.mark.parametrize("disposal", ["inequality", "weak"])
def test_directional_distances_against_exact_answers(disposal, rts, solver):
    fit = pf.dea(F, PLANTS, rts=rts, disposal=disposal, by="year", solver=solver)
    expected = pd.read_csv(ANSWERS / "plants.directional.csv")[f"{disposal}_{rts}"]
    assert_allclose(fit.ddf("output")["delta"], expected, atol=1e-8)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("rts", ["crs", "vrs"])
def test_sbm_and_its_super_efficiency_against_exact_answers(rts, solver):
    fit, expected = pf.sbm(F, PLANTS, rts=rts, by="year", solver=solver), pd.read_csv(ANSWERS / "plants.sbm.csv")
    assert_allclose(fit.efficiency, expected[f"sbm_{rts}"], 1e-8)
    assert_allclose(fit.super_efficiency, expected[f"super_{rts}"].fillna(np.inf), 1e-8)


@pytest.mark.parametrize("function", [pf.additive, pf.cross_efficiency])
def test_models_that_weigh_a_bad_output_as_an_input(function):
    as_bad, as_input = (function(f, DATA).to_frame() for f in ("y1 + bad(y2) ~ x1", "y1 ~ x1 + y2"))
    assert_allclose(as_bad, as_input, atol=1e-9)


@pytest.mark.parametrize("function", TAKE_BAD)
@given(
    st.integers(0, len(DATA) - 1),
    st.floats(1.01, 5),
    st.sampled_from(CONVEX[::2]),
    st.sampled_from(["input", "output"]),
)
def test_emitting_more_never_improves_a_default_score(function, unit, factor, rts, side):
    options = {name: value for name, value in {"rts": rts, "orientation": side}.items() if name in parameters(function)}
    dirtier = DATA.copy()
    dirtier.loc[unit, "y2"] *= factor
    before, after = (call(function, "y1 + bad(y2) ~ x1 + x2", data, **options) for data in (DATA, dirtier))
    change = after.to_frame().iloc[:, 0][unit] - before.to_frame().iloc[:, 0][unit]
    assert (change if before.higher_is_better else -change) < 1e-9
    if function is pf.dea:
        assert after.ddf("output")["delta"][unit] > before.ddf("output")["delta"][unit] - 1e-9


def test_under_weak_disposability_it_can():
    plants = pd.DataFrame({"power": [8, 6, 5], "co2": [4, 2, 12], "fuel": [3, 3, 3]})
    weak, default = (
        pf.dea("power + bad(co2) ~ fuel", plants, orientation="output", **o) for o in ({"disposal": "weak"}, {})
    )
    assert_allclose([weak.efficiency[2], default.efficiency[2]], [1, 1.6])
    assert "disposal='inequality'" in default.call and "disposal" not in pf.dea("power ~ fuel", plants).call


def test_fdh_takes_bad_outputs_under_the_inequality():
    as_bad = pf.dea("y1 + bad(y2) ~ x1", DATA, rts="fdh", orientation="output")
    assert as_bad.efficiency.equals(pf.dea("y1 ~ x1 + y2", DATA, rts="fdh", orientation="output").efficiency)
    with pytest.raises(pf.FrontierError, match="convex DEA frontier can honour disposal='weak'"):
        pf.dea("y1 + bad(y2) ~ x1", DATA, rts="fdh", disposal="weak")


def test_the_advice_on_a_refused_role_is_safe_to_follow():
    with pytest.raises(pf.FrontierError, match=r"make it an input.*would count as a good output"):
        pf.efficiency_tree("y1 + bad(y2) ~ x1", DATA)
    dirtier = DATA.assign(y2=DATA["y2"] * np.where(DATA.index == 5, 3, 1))
    before, after = (pf.efficiency_tree("y1 ~ x1 + y2", data).dea.efficiency[5] for data in (DATA, dirtier))
    assert after <= before
