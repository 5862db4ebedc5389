import numpy as np
import pytest

import pyfrontier as pf


def test_the_test_of_returns_to_scale():
    def pvalues(exponent, null):
        tests = (pf.rts_test("y ~ x1", pf.simulate((exponent,), seed=s), null=null, replications=39) for s in range(20))
        return np.array([test.pvalue for test in tests])

    assert (pvalues(1.0, "crs") <= 0.05).mean() <= 0.2
    assert (pvalues(0.5, "crs") <= 0.05).mean() >= 0.9
    assert (pvalues(0.5, "drs") <= 0.05).mean() <= 0.2


def test_the_returns_test_holds_its_level_when_inputs_are_wasted():
    x = np.random.default_rng(0).uniform(5, 15, (20, 60))
    waste = 1 + abs(np.random.default_rng(1).normal(0, 0.4, x.shape))
    pvalues = [
        pf.rts_test("y ~ x", {"y": y, "x": y * w}, replications=39).pvalue for y, w in zip(x, waste, strict=True)
    ]
    assert np.mean(np.less_equal(pvalues, 0.05)) <= 0.2


def test_efficient_units_are_refused():
    with pytest.raises(pf.FrontierError, match="Every unit is efficient"):
        pf.rts_test("y ~ x", {"x": range(1, 13), "y": range(1, 13), "z": [0, 1, 2] * 4})
