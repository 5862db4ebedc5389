"""What holds for every fitted technology, DEA's and OCEM's alike."""

from functools import partial

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import pyfrontier as pf
from tests.awkward import KINDS, awkward

seeds = st.integers(0, 10**6)
paper = partial(pf.ocem, method="paper")
estimators = st.sampled_from([pf.dea, pf.ocem, paper])
kinds = st.sampled_from([kind for kind in KINDS if kind != "collinear"])  # OCEM refuses a repeated column
awkward_samples = st.builds(awkward, kinds, st.integers(12, 60), st.integers(1, 4), st.integers(1, 3), seeds)
FORMULA = "y1 + y2 ~ x1 + x2"
SIGNS = np.array([-1, -1, 1, 1])


def draw(seed):
    """The last unit uses far more and makes little more, so the paper's method always sees decreasing returns."""
    units = pf.simulate((0.4, 0.3), 30, outputs=2, seed=seed)[["x1", "x2", "y1", "y2"]]
    units.iloc[-1] = units.max() * [3, 3, 1.1, 1.1]
    return units


def fitted(estimator, data, formula=FORMULA, **options):
    """No fit is discarded: one that finds no frontier fails the test."""
    return estimator(formula, data, orientation="output", **options)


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
    fit, g = fitted(estimator, data), data.min() * [0.2, 0.1, 0.001, 0.9]  # no shift along g passes zero
    delta = fit.ddf(g)["delta"]
    assert_allclose(fit.ddf(g, data + shift * SIGNS * g)["delta"], delta - shift, atol=1e-7)
    assert_allclose(fit.ddf(factor * g)["delta"], delta / factor, atol=1e-7)


@given(estimators, seeds)
def test_units_and_the_order_of_terms_change_nothing(estimator, seed):
    data = draw(seed)
    rescaled = data * 10 ** np.random.default_rng(seed).uniform(-9, 9, 4)
    assert_allclose(fitted(estimator, rescaled, "y2 + y1 ~ x2 + x1").efficiency, fitted(estimator, data).efficiency)


@given(estimators, seeds)
def test_the_order_of_rows_changes_nothing(estimator, seed):
    data = draw(seed)
    shuffled = fitted(estimator, data.sample(frac=1, random_state=seed))
    assert_allclose(shuffled.efficiency.sort_index(), fitted(estimator, data).efficiency)


@given(seeds)
def test_the_origin_is_on_the_papers_frontier(seed):
    data = draw(seed)
    fit = fitted(paper, data)
    assert fit.contains(0 * data[:1])[0]
    assert fit.ddf("ones", 0 * data[:1])["delta"][0] == 0
    assert not fit.anchor.any()


@given(seeds)
def test_dea_lies_inside_the_papers_frontier_for_a_small_nu(seed):
    data = draw(seed)
    fit, dea = fitted(paper, data, nu=1 / 31), fitted(pf.dea, data)
    assert fit.contains(dea.targets).all()
    assert (fit.efficiency >= dea.efficiency - 1e-9).all()


@given(seeds)
def test_the_same_seed_gives_the_same_answer(seed):
    first, second = (fitted(paper, draw(seed), seed=seed) for _ in range(2))
    assert first.tuning.equals(second.tuning)
    assert first.efficiency.equals(second.efficiency)


@given(awkward_samples)
def test_the_default_ocem_keeps_its_promises_on_awkward_data(sample):
    formula, data = sample
    fit, inputs = pf.ocem(formula, data), data.filter(like="x").columns
    dea, crs = (pf.dea(formula, data, rts=rts, orientation="output") for rts in ("vrs", "crs"))
    assert fit.contains(data).all()
    assert (fit.efficiency >= dea.efficiency * (1 - 1e-7)).all()
    assert (fit.efficiency <= 4.1 * crs.efficiency).all()
    assert (pf.ocem(formula, data, orientation="input").efficiency * crs.efficiency >= 1 / 4.1).all()

    anchor = fit.anchor.to_frame().T
    assert fit.contains(anchor).all()
    assert_allclose(fit.ddf("mean", anchor)["delta"], 0, atol=1e-9)

    edge = fit.ddf("both").drop(columns="delta")
    assert fit.contains((edge + edge.to_numpy()[::-1]) / 2).all()
    assert fit.contains(edge * np.where(edge.columns.isin(inputs), 1.5, 0.5)).all()
    for name in inputs[(data[inputs] > 0).all()]:
        assert (fit.ddf({name: data[name].mean()})[name] > 0).all()


@given(awkward_samples, seeds)
def test_the_default_ocem_depends_on_the_table_alone(sample, seed):
    formula, data = sample
    fit = pf.ocem(formula, data)
    other = pf.ocem(formula, data.sample(frac=1, random_state=seed), orientation="input", seed=seed)
    assert_allclose(other.ddf("both").sort_index()["delta"], fit.ddf("both")["delta"], rtol=1e-12, atol=1e-12)
