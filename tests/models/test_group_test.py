from itertools import combinations

import numpy as np
from numpy.testing import assert_allclose

import pyfrontier as pf


def test_the_group_test_against_every_permutation():
    data = pf.simulate((0.8,), 12).assign(side=["a"] * 5 + ["b"] * 7)
    scores = pf.dea("y ~ x1", data).efficiency.to_numpy()
    gaps = np.array([np.delete(scores, a).mean() - scores[list(a)].mean() for a in combinations(range(12), 5)])
    test = pf.group_test("y ~ x1", data, group="side")
    assert_allclose(test.statistic, gaps[0])
    assert_allclose(test.pvalue, np.mean(abs(gaps) >= abs(gaps[0])), atol=0.02)
