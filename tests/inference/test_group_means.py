import numpy as np
import pytest
from scipy import stats

from pyfrontier.inference.group_means import GroupMeans


def pvalue(groups, rng, count=199):
    return np.mean(abs(groups.permuted(slice(0, count), rng)) >= abs(groups.statistic))


@pytest.mark.parametrize("counts", [(20, 80), (15, 25, 60)])
def test_a_small_group_with_a_wide_spread_does_not_reject(counts):
    rng, codes = np.random.default_rng(0), np.repeat(range(len(counts)), counts)
    samples = rng.normal(size=(300, 1, 100)) * np.where(codes == 0, 3, 1)
    plain, studentised = (
        np.mean([pvalue(GroupMeans(scores, codes, flag), rng) <= 0.05 for scores in samples]) for flag in (False, True)
    )
    assert plain > 0.15 and studentised < 0.09


def test_doubt_about_a_groups_scores_adds_to_the_variance():
    rng, codes = np.random.default_rng(1), np.repeat([0, 1], 200)
    scores = np.tile(stats.zscore(rng.normal(size=200)), 2) + 0.25 * codes  # the sampling error of the gap is 0.1
    draws = scores + np.outer(0.15 * stats.zscore(rng.normal(size=2000)), codes)
    expected = 2 * stats.norm.sf(0.25 / np.hypot(0.1, 0.15))
    assert pvalue(GroupMeans(draws, codes, True), rng, 4000) == pytest.approx(expected, abs=0.025)
