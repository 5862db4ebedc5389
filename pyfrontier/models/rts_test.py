"""The bootstrap test of returns to scale (Simar and Wilson 2002)."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats
from pyfrontier.core.checks import check_choice, check_count
from pyfrontier.core.entry import entry_point
from pyfrontier.core.replication import Replicator
from pyfrontier.formula import Data
from pyfrontier.inference.radial_sample import RadialSample, require_inefficiency
from pyfrontier.inference.resampling import monte_carlo_pvalue, replicate, samples_per_block
from pyfrontier.inference.smoothing import choose_bandwidth, draw_distances
from pyfrontier.measures.radial import ORIENTATIONS
from pyfrontier.measures.specification import specify
from pyfrontier.results.hypothesis import HypothesisTest
from pyfrontier.solvers import Solver
from pyfrontier.technology.hull import Convex

NULLS = {"crs": "constant", "drs": "non-increasing", "irs": "non-decreasing"}


@entry_point
def rts_test(
    formula: str,
    data: Data,
    *,
    null: str = "crs",
    orientation: str = "both",
    replications: int = 999,
    bandwidth: float | None = None,
    id: str | None = None,
    seed: int | None = 0,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> HypothesisTest:
    """Test returns to scale against variable returns.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs".
    data : DataFrame
        One row for each unit.
    null : {"crs", "drs", "irs"}
        A small p-value rejects it in favour of "vrs".
    orientation : {"both", "input", "output"}
        The bootstrap assumes that inefficiency is unrelated to the other side's size, and rejects far too often in an
        orientation where that fails. So by default both are tested, and the larger p-value is reported.
    replications : int
    bandwidth : float, optional
        Of the smoothing, on the scale of distances. By default Silverman's rule sets it.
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
        The mean scale efficiency as its `statistic`, its `pvalue`, and the `means` under both technologies.

    References
    ----------
    Simar and Wilson (2002). Non-parametric tests of returns to scale. European Journal of Operational Research 139(1).

    Examples
    --------
    >>> pf.rts_test("y ~ x1", pf.simulate(exponents=(0.3,)), replications=99).pvalue
    0.01
    """
    check_choice("null", null, NULLS)
    check_choice("orientation", orientation, ("both", *ORIENTATIONS))
    check_count("replications", replications)
    options, engine = {"null": null, "orientation": orientation, "seed": seed}, Solver(solver, n_jobs, progress)
    spec = specify("rts_test", formula, data, id, engine, options, roles=[], rts=null)
    variable, replicator = replace(spec, estimator=Convex(spec.design.m, engine)), Replicator(seed, n_jobs, progress)

    def test(side: str) -> HypothesisTest:
        restricted, free = RadialSample.of(spec, side), RadialSample.of(variable, side)
        require_inefficiency(restricted.distances, "the test")
        task = partial(_under_null, restricted, free, choose_bandwidth(restricted.distances, bandwidth))
        drawn = replicate(task, replicator, replications, samples_per_block(len(free.z)))
        statistic = float((free.distances / restricted.distances).mean())
        means = [sample.measure.shephard(sample.distances).mean() for sample in (restricted, free)]
        facts: dict[str, object] = {
            **spec.facts(),
            "Null hypothesis": f"{NULLS[null]} returns to scale",
            "Statistic": f"mean {side} scale efficiency, which is small where the null fails",
        }
        pvalue, table = monte_carlo_pvalue(statistic - drawn), pd.DataFrame({"efficiency": means}, [null, "vrs"])
        return HypothesisTest(statistic, pvalue, "Test of returns to scale", facts, table, drawn)

    tests = [test(side) for side in ORIENTATIONS if orientation in (side, "both")]
    return max(tests, key=lambda found: found.pvalue)


def _under_null(
    restricted: RadialSample, free: RadialSample, bandwidth: float, block: slice, rng: np.random.Generator
) -> Floats:
    """The mean scale efficiency of samples drawn from the restricted technology."""
    samples = restricted.moved_to(draw_distances(restricted.distances, bandwidth, block.stop - block.start, rng))
    return (free.against(samples, samples) / restricted.against(samples, samples)).mean(axis=1)
