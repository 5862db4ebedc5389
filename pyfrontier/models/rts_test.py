"""Tests of returns to scale: the calibrated one, and the bootstrap of Simar and Wilson (2002)."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats
from pyfrontier.core.checks import check_choice, check_count
from pyfrontier.core.entry import entry_point
from pyfrontier.core.errors import OptionError
from pyfrontier.core.replication import Replicator
from pyfrontier.formula import Data
from pyfrontier.inference.calibrated.scores import frontiers_of
from pyfrontier.inference.frontier_effects import Effects, returns_to_size
from pyfrontier.inference.radial_sample import RadialSample, require_inefficiency
from pyfrontier.inference.resampling import monte_carlo_pvalue, replicate, samples_per_block
from pyfrontier.inference.smoothing import choose_bandwidth, draw_distances
from pyfrontier.measures.radial import ORIENTATIONS
from pyfrontier.measures.specification import Specification, specify
from pyfrontier.results.hypothesis import HypothesisTest
from pyfrontier.solvers import Solver
from pyfrontier.technology.choice import choose_estimator

NULLS = {"crs": "constant", "drs": "non-increasing", "irs": "non-decreasing"}
REFUTED_BY = {"crs": 0, "drs": 1, "irs": -1}  # the sign of the elasticity of productivity to size; 0 for either
# Wasted inputs can pass for decreasing returns, and convincingly. So the sides' chances are raised to this power.
TEMPERING = 0.25
TITLE = "Test of returns to scale"


@entry_point
def rts_test(
    formula: str,
    data: Data,
    *,
    null: str = "crs",
    method: str | None = None,
    orientation: str = "both",
    replications: int = 999,
    bandwidth: float | None = None,
    disposal: str = "inequality",
    id: str | None = None,
    seed: int | None = 0,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> HypothesisTest:
    """Test returns to scale against variable returns.

    The test draws frontiers that may be the true one, as `bootstrap()` does, and asks whether productivity on them
    rises or falls with size. Units of one size may be less efficient than those of another.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs". A change of scale multiplies every variable, those in `bad()` and `fixed()` too.
    data : DataFrame
        One row for each unit.
    null : {"crs", "drs", "irs"}
        A small p-value rejects it in favour of "vrs".
    method : {"calibrated", "smoothed"}, optional
        "calibrated" is the default, and this package's own. "smoothed" is the bootstrap of Simar and Wilson, which
        can reject a true null too often. Giving a `bandwidth` chooses it.
    orientation : {"both", "input", "output"}
        The side of the scores in `means`. Either test rejects far too often if it supposes that the units waste on
        the wrong side. So the calibrated test reports a weighted mean of the two sides' p-values, and for "both" the
        smoothed test reports the larger.
    replications : int
        The number of frontiers, or of bootstrap samples.
    bandwidth : float, optional
        Of the smoothing, on the scale of distances. By default Silverman's rule sets it.
    disposal : {"inequality", "weak"}
        Of `bad()` outputs. Under the inequality, emitting more never improves a score. "weak" is the equality of
        much published work, under which it can.
    id : str, optional
        The column that labels the units; by default the index does.
    seed : int, optional
        For the random numbers. None draws a fresh one.
    solver : {"auto", "gurobi", "highs"}
        "auto" runs compiled kernels, and checks each answer.
    n_jobs : int, optional
        Workers; by default one for each core. They never change a result.
    progress : bool, optional
        Whether to show a progress bar. By default one appears in a long job.

    Returns
    -------
    HypothesisTest
        The `pvalue`, and the `means` of the scores under both technologies. `effects` has the elasticity of the
        frontier's productivity to size, which is 0 under constant returns, and the `statistic` is its largest t value.
        The smoothed test's statistic is the mean scale efficiency.

    References
    ----------
    Simar and Wilson (2002). Non-parametric tests of returns to scale. European Journal of Operational Research 139(1).

    Examples
    --------
    >>> round(pf.rts_test("y ~ x1", pf.simulate(exponents=(0.3,)), replications=99).pvalue, 3)
    0.013
    """
    check_choice("null", null, NULLS)
    method = _choose_method(method, bandwidth)
    check_choice("orientation", orientation, ("both", *ORIENTATIONS))
    check_count("replications", replications, least=2 if method == "calibrated" else 1)
    options = {"null": null, "method": method, "orientation": orientation, "disposal": disposal, "seed": seed}
    engine, seeds = Solver(solver, n_jobs, progress), Replicator(seed, n_jobs, progress)
    spec = specify("rts_test", formula, data, id, engine, options, rts=null)
    variable = replace(spec, estimator=choose_estimator(spec.design, engine, rts="vrs", disposal=disposal))

    scalable = [side for side in ORIENTATIONS if spec.design.side(side).any()] or ["input"]
    sides = scalable if orientation == "both" else [orientation]
    if method == "calibrated":
        return _calibrated(spec, variable, null, sides[0], replications, seeds)
    tests = [_smoothed(spec, variable, null, side, bandwidth, replications, seeds) for side in sides]
    return max(tests, key=lambda test: test.pvalue)


def _choose_method(method: str | None, bandwidth: float | None) -> str:
    if method is None:
        return "calibrated" if bandwidth is None else "smoothed"
    check_choice("method", method, ("calibrated", "smoothed"))
    if method == "calibrated" and bandwidth is not None:
        raise OptionError("The calibrated test has no bandwidth. Leave it out, or ask for method='smoothed'.")
    return method


def _calibrated(
    spec: Specification, variable: Specification, null: str, side: str, count: int, seeds: Replicator
) -> HypothesisTest:
    restricted, free = RadialSample.of(spec, side), RadialSample.of(variable, side)
    require_inefficiency(restricted.distances, "the test")
    # Returns to scale belong to the technology, so the user's orientation says nothing about the side that wastes.
    frontiers = replace(frontiers_of(variable, free.measure, free.z), orientation=None)
    effects = Effects.drawn(frontiers, returns_to_size, count, seeds, REFUTED_BY[null], every_side=True)
    pvalues = dict(zip(effects.chances, effects.pvalues(), strict=True))
    statistic, drawn = effects.largest()
    facts: dict[str, object] = {
        **spec.facts(),
        "Waste lies in": effects.describe_sides(),
        "Null hypothesis": f"{NULLS[null]} returns to scale",
        "Statistic": "the largest elasticity against the null, in standard errors",
        "p-value if the waste is in": ", ".join(f"{side}s {pvalue:.3f}" for side, pvalue in pvalues.items()),
    }
    return HypothesisTest(
        statistic,
        effects.pvalue(tempering=TEMPERING),
        TITLE,
        facts,
        _means(restricted, free, null),
        drawn,
        _effects=pd.DataFrame(effects.columns(), pd.Index(["smaller", "larger", "all"], name="sizes")),
        _effects_title="Elasticity of productivity to size, on the frontier (above 0: increasing returns)",
    )


def _smoothed(
    spec: Specification,
    variable: Specification,
    null: str,
    side: str,
    bandwidth: float | None,
    count: int,
    seeds: Replicator,
) -> HypothesisTest:
    restricted, free = RadialSample.of(spec, side), RadialSample.of(variable, side)
    require_inefficiency(restricted.distances, "the test")
    task = partial(_under_null, restricted, free, choose_bandwidth(restricted.distances, bandwidth))
    drawn = replicate(task, seeds, count, samples_per_block(len(free.z)))
    statistic = float((free.distances / restricted.distances).mean())
    facts: dict[str, object] = {
        **spec.facts(),
        "Null hypothesis": f"{NULLS[null]} returns to scale",
        "Statistic": f"mean {side} scale efficiency, which is small where the null fails",
    }
    pvalue = monte_carlo_pvalue(statistic - drawn)
    return HypothesisTest(statistic, pvalue, TITLE, facts, _means(restricted, free, null), drawn)


def _means(restricted: RadialSample, free: RadialSample, null: str) -> pd.DataFrame:
    return pd.DataFrame({"efficiency": [restricted.scores.mean(), free.scores.mean()]}, [null, "vrs"])


def _under_null(
    restricted: RadialSample, free: RadialSample, bandwidth: float, block: slice, rng: np.random.Generator
) -> Floats:
    """The mean scale efficiency of samples drawn from the restricted technology."""
    samples = restricted.moved_to(draw_distances(restricted.distances, bandwidth, block.stop - block.start, rng))
    return (free.against(samples, samples) / restricted.against(samples, samples)).mean(axis=1)
