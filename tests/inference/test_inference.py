import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyfrontier as pf
from tests.bundled import FORMULAS
from tests.plain import ANSWERS, CONVEX

SCHOOLS = pf.load("schools")
EFFICIENT = pd.DataFrame({"x": np.arange(1.0, 13), "y": np.arange(1.0, 13), "z": np.arange(12) % 3})


def test_the_smoothed_bootstrap_against_benchmarking():
    fit, expected = pf.dea(FORMULAS["schools"], SCHOOLS), pd.read_csv(ANSWERS / "schools.bootstrap.csv")
    table = fit.bootstrap(bandwidth=0.02369).to_frame()
    for column, noise in {
        "efficiency": 1e-9,
        "bias": 0.0034,
        "corrected": 0.0034,
        "low": 0.0097,
        "high": 0.0097,
    }.items():
        assert_allclose(table[column], expected[column], atol=noise)
    assert_allclose(fit.bootstrap(500, method="smoothed").to_frame()["corrected"], expected["corrected"], atol=0.02)


@pytest.mark.parametrize("orientation", ["input", "output"])
@pytest.mark.parametrize(
    ("rts", "method"), [*((rts, None) for rts in (*CONVEX, "fdh")), ("vrs", "smoothed"), ("vrs", "subsample")]
)
def test_banks_stay_in_range(rts, method, orientation):
    result = pf.dea(FORMULAS["banks"], pf.load("banks"), rts=rts, orientation=orientation).bootstrap(40, method=method)
    table = pd.concat([result.to_frame(), result.mean.to_frame().T])[["low", "corrected", "high", "efficiency"]]
    shares = table if orientation == "input" else 1 / table
    assert ((shares > 0) & (shares <= 1)).all(axis=None)
    assert shares.le(shares["efficiency"] + 1e-12, axis=0).all(axis=None)
    assert (table["low"] <= table["high"]).all()


@pytest.mark.parametrize(("rts", "method"), [("vrs", "smoothed"), ("vrs", "subsample"), ("fdh", "subsample")])
def test_correction_removes_most_of_a_known_bias(rts, method):
    errors = []
    for seed in range(15):
        data = pf.simulate((0.8,), seed=seed)
        table = pf.dea("y ~ x1", data, rts=rts, orientation="output").bootstrap(100, method=method).to_frame()
        errors.append(table[["efficiency", "corrected"]].sub(10 * data["x1"] ** 0.8 / data["y"], axis=0).mean())
    before, after = np.mean(errors, axis=0)
    assert abs(after) < -before / 2


def test_subsampling_a_direction_agrees_with_the_radial_one():
    fit = pf.dea("y ~ x1", pf.simulate((0.8,)), rts="crs", orientation="output")
    radial, directional = (fit.bootstrap(50, method="subsample", direction=way) for way in (None, "output"))
    columns = ["corrected", "low", "high"]
    assert_allclose(directional.to_frame()[columns] + 1, radial.to_frame()[columns])


def test_workers_change_nothing_and_seeds_do():
    fit = pf.dea(FORMULAS["schools"], SCHOOLS)
    alone, shared, other = (fit.bootstrap(200, n_jobs=j, seed=s).to_frame() for j, s in [(1, 0), (2, 0), (2, 1)])
    assert alone.equals(shared) and not alone.equals(other)


def test_clear_messages():
    with pytest.raises(pf.FrontierError, match="Every unit is efficient"):
        pf.dea("y ~ x", EFFICIENT).bootstrap()
    with pytest.raises(pf.FrontierError, match="method='subsample'"):
        pf.dea("y1 ~ x1", SCHOOLS, rts="fdh").bootstrap(method="smoothed")
    with pytest.raises(MemoryError, match="limit is 2 GB"):
        pf.dea("y1 ~ x1", SCHOOLS).bootstrap(10**8)
