"""What holds for every fitted technology, DEA's and OCEM's alike."""

import numpy as np
import pandas as pd
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import pyfrontier as pf
from pyfrontier.core.errors import DegenerateFitError

seeds = st.integers(0, 10**6)
estimators = st.sampled_from([pf.dea, pf.ocem])
FORMULA = "y1 + y2 ~ x1 + x2"
SIGNS = np.array([-1, -1, 1, 1])


def draw(seed):
    return pf.simulate((0.4, 0.3), 30, outputs=2, seed=seed)[["x1", "x2", "y1", "y2"]]


def fitted(estimator, data, formula=FORMULA, **options):
    try:
        return estimator(formula, data, orientation="output", **options)
    except DegenerateFitError:
        assume(False)


@given(estimators, seeds, st.floats(0, 1))
def test_convexity_and_free_disposability(estimator, seed, share):
    fit = fitted(estimator, draw(seed))
    edge = fit.ddf("output").drop(columns="delta")
    assert fit.contains(share * edge + (1 - share) * edge.to_numpy()[::-1]).all()
    assert fit.contains(edge * (1 - SIGNS * np.random.default_rng(seed).random(edge.shape))).all()
    assert not fit.contains(edge * (1 + 1e-5 * SIGNS)).any()


@given(estimators, seeds, st.sampled_from(["input", "output", "both", "ones", "mean"]))
def test_projections_lie_on_the_frontier(estimator, seed, direction):
    fit = fitted(estimator, draw(seed))
    edge = fit.ddf(direction).drop(columns="delta")
    assert fit.contains(edge).all()
    assert_allclose(fit.ddf("mean", edge)["delta"], 0, atol=1e-8)


@given(estimators, seeds, st.floats(-1, 1), st.floats(0.01, 100))
def test_translation_and_homogeneity(estimator, seed, shift, factor):
    data = draw(seed)
    fit, g = fitted(estimator, data), pd.Series([1.0, 0.5, 0.01, 2.0], data.columns)
    delta = fit.ddf(g)["delta"]
    assert_allclose(fit.ddf(g, data + shift * SIGNS * g)["delta"], delta - shift, atol=1e-7)
    assert_allclose(fit.ddf(factor * g)["delta"], delta / factor, atol=1e-7)


@given(estimators, seeds)
def test_units_and_the_order_of_terms_change_nothing(estimator, seed):
    data = draw(seed)
    rescaled = data * 10 ** np.random.default_rng(seed).uniform(-9, 9, 4)
    assert_allclose(fitted(estimator, rescaled, "y2 + y1 ~ x2 + x1").efficiency, fitted(estimator, data).efficiency)


@given(seeds)
def test_with_mu_and_nu_fixed_the_order_of_rows_changes_nothing(seed):
    data = draw(seed)
    first, second = (fitted(pf.ocem, table, mu=-0.3, nu=0.08) for table in (data, data.sample(frac=1, random_state=1)))
    assert_allclose(second.efficiency.sort_index(), first.efficiency)


@given(seeds)
def test_the_origin_is_on_ocems_frontier(seed):
    data = draw(seed)
    fit = fitted(pf.ocem, data)
    assert fit.contains(0 * data[:1])[0]
    assert fit.ddf("ones", 0 * data[:1])["delta"][0] == 0


@given(seeds)
def test_dea_lies_inside_ocem_for_a_small_nu(seed):
    data = draw(seed)
    fit, dea = fitted(pf.ocem, data, nu=1 / 31), fitted(pf.dea, data)
    assert fit.contains(dea.targets).all()
    assert (fit.efficiency >= dea.efficiency - 1e-9).all()


@given(seeds)
def test_the_same_seed_gives_the_same_answer(seed):
    first, second = (fitted(pf.ocem, draw(seed), seed=seed) for _ in range(2))
    assert first.tuning.equals(second.tuning)
    assert first.efficiency.equals(second.efficiency)
