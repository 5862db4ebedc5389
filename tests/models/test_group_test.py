from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import pyfrontier as pf


def test_the_group_test_against_every_permutation():
    data = pf.simulate((0.8,), 12).assign(side=["a"] * 5 + ["b"] * 7)
    scores = pf.dea("y ~ x1", data).efficiency.to_numpy()
    gaps = np.array([np.delete(scores, a).mean() - scores[list(a)].mean() for a in combinations(range(12), 5)])
    test = pf.group_test("y ~ x1", data, group="side", method="permutation")
    assert_allclose(test.statistic, gaps[0])
    assert_allclose(test.pvalue, np.mean(abs(gaps) >= abs(gaps[0])), atol=0.02)


def test_three_groups_against_a_permuted_analysis_of_variance():
    data = pf.simulate((0.8,), 30).assign(kind=np.repeat(list("abc"), [5, 10, 15]))
    groups = [scores for _, scores in pf.dea("y ~ x1", data).efficiency.groupby(data["kind"])]
    expected = stats.permutation_test(
        groups, lambda *parts, axis: stats.f_oneway(*parts, axis=axis).statistic, alternative="greater", random_state=0
    )
    test = pf.group_test("y ~ x1", data, group="kind", method="permutation")
    assert_allclose(test.pvalue, expected.pvalue, atol=0.025)
    assert test.means["units"].to_dict() == {"a": 5, "b": 10, "c": 15}


def farms(seed):
    """Inputs, their frontier, and log distances from it."""
    rng = np.random.default_rng(seed)
    x = pd.DataFrame(rng.uniform(5, 15, (120, 4)), columns=list("abcd"))
    return x, x.prod(axis=1) ** 0.2, abs(rng.normal(0, 0.3, 120))


def test_groups_that_differ_only_in_deas_bias_are_not_told_apart():
    rejected = {"calibrated": 0, "permutation": 0}
    for seed in range(5):
        x, frontier, waste = farms(seed)
        spread = np.log(x).std(axis=1)
        data = x.assign(y=frontier * np.exp(-waste), odd=spread > spread.median())
        for method in rejected:
            options = {"method": method, "orientation": "output", "replications": 199}
            rejected[method] += pf.group_test("y ~ .", data, group="odd", **options).pvalue <= 0.05
    assert rejected["permutation"] >= 4 and rejected["calibrated"] <= 1


def test_a_real_difference_is_found_and_the_means_are_corrected():
    (x, frontier, waste), kind = farms(0), np.arange(120) % 3
    truth = pd.Series(np.exp(waste * (1 + (kind == 2))))
    test = pf.group_test("y ~ .", x.assign(y=frontier / truth, kind=kind), group="kind", orientation="output")
    errors = test.means[["efficiency", "corrected"]].sub(truth.groupby(kind).mean(), axis=0).abs()
    assert test.pvalue < 0.01 and (errors["corrected"] < 0.5 * errors["efficiency"]).all()


def test_a_column_that_holds_no_groups_is_refused():
    data = pf.simulate((0.8,), 12).assign(same="a", size=np.arange(12.0))
    with pytest.raises(pf.FrontierError, match="at least two groups, and every unit has 'a'"):
        pf.group_test("y ~ x1", data, group="same")
    with pytest.raises(pf.FrontierError, match="Cut it into bands"):
        pf.group_test("y ~ x1", data, group="size")


def test_small_units_are_not_called_efficient_because_nothing_smaller_was_seen():
    data = pf.simulate((1.0,), 200, seed=1)  # which waste outputs, under constant returns
    data["small"] = data["x1"] < data["x1"].quantile(0.25)
    test = pf.group_test("y ~ x1", data, group="small", replications=199)
    fit = pf.second_stage("y ~ x1 | log(x1)", data)
    assert pf.group_test("y ~ x1", data, group="small", method="permutation").pvalue < 0.01 and fit.tvalues.iloc[1] > 3
    assert test.pvalue > 0.05 and fit.pvalues.iloc[1] > 0.05 and "past the sample" in " ".join(str(fit).split())
    assert fit.conf_int().iloc[1, 0] < 0 < fit.params.iloc[1] < fit.conf_int().iloc[1, 1]
