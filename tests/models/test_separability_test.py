import numpy as np
import pytest

import pyfrontier as pf

RNG = np.random.default_rng(4)
X, Z, WASTE = RNG.uniform(5, 15, 160), RNG.normal(size=160), abs(RNG.normal(0, 0.25, 160))


def run(waste, context="z", **columns):
    data = {"y": X**0.7 * np.exp(-waste), "x": X, "z": Z, **columns}
    return pf.separability_test(f"y ~ x | {context}", data, orientation="output", replications=99)


def test_a_shift_of_the_frontier_is_found_measured_and_laid_to_its_cause():
    test = run(WASTE - 0.3 * (np.median(Z) < Z), "z + idle", idle=np.arange(160) % 2)
    assert test.pvalue == 0.01 and test.effects.loc["z", "pvalue"] == 0.01 and test.effects.loc["idle", "pvalue"] > 0.1
    assert test.effects.loc["z", "estimate"] == pytest.approx(0.3, abs=0.04)


def test_a_setting_that_only_scales_inefficiency_is_separable():
    test = run(WASTE * np.exp(0.6 * Z))
    assert test.means.loc["z", "high values"] > 1.15 * test.means.loc["z", "low values"]
    assert test.pvalue > 0.1


def test_a_squared_term_finds_a_u_shape():
    assert run(WASTE + 0.3 * (abs(Z) > np.median(abs(Z))), "I(z**2)").pvalue == 0.01


def test_rare_categories_are_named():
    rare = np.arange(160) < 4
    with pytest.warns(pf.FrontierWarning, match="Did not test 'rare'"):
        assert list(run(WASTE, "z + rare", rare=1 * rare).effects.index) == ["z"]
    with pytest.raises(pf.FrontierError, match="at least 10 units with high values"):
        run(WASTE, "rare", rare=1 * rare)


def test_efficient_units_are_refused():
    with pytest.raises(pf.FrontierError, match="Every unit is efficient"):
        run(0.0)
