"""The likelihood against quadrature, and its derivatives against differences."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats

from pyfrontier.stochastic.density import expectations, log_density
from pyfrontier.stochastic.inefficiency import FAMILIES, Inefficiency
from pyfrontier.stochastic.likelihood import Likelihood, PanelLikelihood

LAWS = [
    (4.0, 0.0, stats.halfnorm(scale=0.5)),
    (0.0, -2.0, stats.expon(scale=0.5)),
    (4.0, 2.0, stats.truncnorm(-1, np.inf, 0.5, 0.5)),
    (4.0, -24.0, stats.truncnorm(12, np.inf, -6, 0.5)),
]


@pytest.mark.parametrize(("a", "b", "law"), LAWS)
def test_the_density_is_the_convolution_even_far_beyond_the_frontier(a, b, law):
    shortfall, u = np.array([-3.0, 0.2, 2.0]), np.linspace(0, 14, 70_001)
    plain = integrate.simpson(law.pdf(u) * stats.norm.pdf(shortfall[:, None], u, 0.3), x=u)
    assert_allclose(log_density(shortfall, 0.09, a, b).value, np.log(plain), atol=1e-7)
    moments = expectations(np.array([a]), np.array([b]), np.array([1.5]))
    assert_allclose(np.ravel(moments), integrate.simpson(law.pdf(u) * [1.5 * u, np.exp(-1.5 * u)], x=u), rtol=1e-7)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("panel", ["pooled", "invariant", "decay"])
def test_derivatives_match_differences(family, panel):
    rng, rows = np.random.default_rng(1), 24
    units = rows if panel == "pooled" else 8
    terms = np.vstack([np.ones(units), rng.normal(size=units)])
    law = Inefficiency(family, terms, terms if family == "truncated-normal" else np.empty((0, 1)))
    parts = rng.normal(size=rows), np.vstack([np.ones(rows), rng.normal(size=rows)]), law
    age = rng.uniform(size=rows) if panel == "decay" else None
    likelihood = Likelihood(*parts) if panel == "pooled" else PanelLikelihood(*parts, np.arange(rows) % units, age)
    point, steps = rng.normal(0, 0.3, likelihood.size), 1e-5 * np.eye(likelihood.size)
    here, pairs = likelihood(point), [(likelihood(point + step), likelihood(point - step)) for step in steps]
    assert_allclose(here.gradient, [(up.value - down.value) / 2e-5 for up, down in pairs], atol=1e-6)
    assert_allclose(here.hessian, [(up.gradient - down.gradient) / 2e-5 for up, down in pairs], atol=1e-6)
