"""Each error's advice, followed."""

import numpy as np
import pandas as pd
import pytest

import pyfrontier as pf
from tests.calls import DATA, FORMULA

NEGATIVE = DATA.assign(y1=DATA["y1"] - DATA["y1"].median())
ZERO_INPUT = DATA.assign(x1=DATA["x1"].where(DATA.index > 0, 0))
NO_INPUT = ZERO_INPUT.assign(x2=DATA["x2"].where(DATA.index > 0, 0))
BAD, PANEL = "y1 + bad(y2) ~ x1 + x2", {"id": "firm", "time": "year"}
PRICES = {"prices": {"x1": 1, "x2": 1, "y1": 9, "y2": 9}}


def ways_with_negatives():
    fit = pf.dea(FORMULA, NEGATIVE, rts="vrs", orientation="input")
    return [fit.efficiency, fit.ddf("range"), pf.additive(FORMULA, NEGATIVE, weights="range").efficiency]


CASES = {
    "negative under crs": (
        lambda: pf.dea(FORMULA, NEGATIVE, rts="crs"),
        r"rts='vrs' and orientation='input', or its \.ddf\('range'\), or pf.additive\(weights='range'\)",
        ways_with_negatives,
    ),
    "negative outputs scaled": (lambda: pf.dea(FORMULA, NEGATIVE, orientation="output"), "ddf", ways_with_negatives),
    "negative in sbm": (lambda: pf.sbm(FORMULA, NEGATIVE), r"pf.additive\(weights='range'\)", ways_with_negatives),
    "negative in ocem": (lambda: pf.ocem(FORMULA, NEGATIVE), "pf.dea", ways_with_negatives),
    "negative direction": (
        lambda: pf.dea(FORMULA, NEGATIVE).ddf("both"),
        "'range' or 'mean' can",
        lambda: [pf.dea(FORMULA, NEGATIVE).ddf(direction) for direction in ("range", "mean")],
    ),
    "negative shares": (
        lambda: pf.dea(FORMULA, NEGATIVE, shares={"y2": (0.1, 0.9)}),
        "ratios= or levels=",
        lambda: [pf.dea(FORMULA, NEGATIVE, ratios={("y1", "y2"): (0.5, 2)}).efficiency],
    ),
    "no input": (
        lambda: pf.dea(FORMULA, NO_INPUT),
        "orientation='output'",
        lambda: [pf.dea(FORMULA, NO_INPUT, orientation="output").efficiency],
    ),
    "no input under crs": (
        lambda: pf.dea(FORMULA, NO_INPUT, rts="crs", orientation="output"),
        "rts='vrs'",
        lambda: [pf.dea(FORMULA, NO_INPUT, rts="vrs", orientation="output").efficiency],
    ),
    "zero in cross-efficiency": (
        lambda: pf.cross_efficiency(FORMULA, ZERO_INPUT),
        "Use pf.dea",
        lambda: [pf.dea(FORMULA, ZERO_INPUT).efficiency],
    ),
    "all inputs fixed": (
        lambda: pf.dea("y1 ~ fixed(x1)", DATA),
        "the other orientation",
        lambda: [pf.dea("y1 ~ fixed(x1)", DATA, orientation="output").efficiency],
    ),
    "profit under crs": (
        lambda: pf.profit_efficiency(FORMULA, DATA, rts="crs", **PRICES),
        "rts='vrs' or 'drs'",
        lambda: [pf.profit_efficiency(FORMULA, DATA, rts=rts, **PRICES).inefficiency for rts in ("vrs", "drs")],
    ),
    "a direction for sbm": (
        lambda: pf.malmquist(BAD, DATA, **PANEL, measure="sbm", direction="mean"),
        "measure='ddf'",
        lambda: [pf.malmquist(BAD, DATA, **PANEL, measure="ddf", direction="mean").malmquist],
    ),
    "weak sbm": (
        lambda: pf.malmquist(BAD, DATA, **PANEL, measure="sbm", disposal="weak"),
        "Leave that out",
        lambda: [pf.malmquist(BAD, DATA, **PANEL, measure="sbm").malmquist],
    ),
    "weak ocem": (
        lambda: pf.russell(BAD, DATA, frontier="ocem", disposal="weak"),
        "rts='vrs' and frontier='dea'",
        lambda: [pf.russell(BAD, DATA, rts="vrs", frontier="dea", disposal="weak").efficiency],
    ),
    "ddf under shares": (
        lambda: pf.dea(FORMULA, DATA, shares={"x1": (0.2, 0.8)}).ddf(),
        "use ratios=",
        lambda: [pf.dea(FORMULA, DATA, ratios={("x1", "x2"): (0.5, 2)}).ddf()],
    ),
    "multipliers of fdh": (
        lambda: pf.dea(FORMULA, DATA, rts="fdh").multipliers,
        "rts='vrs'",
        lambda: [pf.dea(FORMULA, DATA, rts="vrs").multipliers],
    ),
    "smoothing fdh": (
        lambda: pf.dea(FORMULA, DATA, rts="fdh").bootstrap(10, method="smoothed"),
        "method='subsample', or the default",
        lambda: [pf.dea(FORMULA, DATA, rts="fdh").bootstrap(10, method=m).corrected for m in ("subsample", None)],
    ),
    "ids in the index": (
        lambda: pf.dea(FORMULA, DATA.set_index("firm"), id="firm", by="year"),
        r"data.reset_index\(\)",
        lambda: [pf.dea(FORMULA, DATA.set_index("firm").reset_index(), id="firm", by="year").efficiency],
    ),
}


@pytest.mark.filterwarnings("error::pyfrontier.FrontierWarning")
@pytest.mark.parametrize("case", CASES)
def test_following_the_advice_gives_finite_results(case):
    refused, advice, followed = CASES[case]
    with pytest.raises(pf.FrontierError, match=advice):
        refused()
    assert all(np.isfinite(pd.DataFrame(result).to_numpy(float)).all() for result in followed())


def test_the_global_reference_mends_infeasible_pairs():
    with pytest.warns(pf.FrontierWarning, match="reference='global' avoids that"):
        pf.malmquist(FORMULA, DATA, **PANEL, rts="vrs")
    assert not pf.malmquist(FORMULA, DATA, **PANEL, rts="vrs", reference="global").infeasible.any()
