"""The bootstrap test of returns to scale (Simar and Wilson 2002)."""

from functools import partial

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats
from pyfrontier.core.checks import check_choice, check_count
from pyfrontier.core.entry import call_text, entry_point
from pyfrontier.core.replication import Replicator
from pyfrontier.envelopment import specification as spec
from pyfrontier.formula import Data, netputs
from pyfrontier.inference.bootstrap import replicated
from pyfrontier.inference.distances import Distances
from pyfrontier.inference.outcome import HypothesisTest, monte_carlo_pvalue
from pyfrontier.inference.smoothing import choose_bandwidth, draw_distances
from pyfrontier.solvers import Solver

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
    null : {"crs", "drs", "irs"}
        A small p-value rejects it in favour of "vrs".
    orientation : {"both", "input", "output"}
        The bootstrap assumes that inefficiency is unrelated to the other side's size, and rejects far too often in an
        orientation where that fails. So by default both are tested, and the larger p-value is reported.
    replications, bandwidth, seed
        As in `DEA.bootstrap`.
    formula, data, id, solver, n_jobs, progress
        As in `dea`.

    Examples
    --------
    >>> pf.rts_test("y ~ x1", pf.simulate(exponents=(0.3,)), replications=99).pvalue
    0.01
    """
    check_choice("null", null, NULLS)
    check_choice("orientation", orientation, ("both", *spec.ORIENTATIONS))
    check_count("replications", replications)
    units, engine = netputs(formula, data, model="pf.rts_test", id=id), Solver(solver, n_jobs, progress)
    hulls, replicator = [spec.hull(units, rts, engine) for rts in (null, "vrs")], Replicator(seed, n_jobs, progress)
    facts: dict[str, object] = {
        "Call": call_text("rts_test", formula, null=null, orientation=orientation, seed=seed),
        **units.facts(),
        "Null hypothesis": f"{NULLS[null]} returns to scale",
    }

    def test(side: str) -> HypothesisTest:
        held, free = (Distances.of(units, hull, side) for hull in hulls)
        held.require_inefficiency("the test")
        task = partial(_replicate, held, free, choose_bandwidth(held.values, bandwidth))
        drawn = replicated(task, len(units.z), replications, replicator)
        statistic = float(_scale_efficiency(held.values, free.values))
        means = pd.DataFrame({"efficiency": [fit.converted(fit.values).mean() for fit in (held, free)]}, [null, "vrs"])
        told = facts | {"Statistic": f"mean {side} scale efficiency, which is small where the null fails"}
        return HypothesisTest(
            statistic, monte_carlo_pvalue(statistic - drawn), "Test of returns to scale", told, means, drawn
        )

    return max(map(test, spec.ORIENTATIONS if orientation == "both" else [orientation]), key=lambda found: found.pvalue)


def _scale_efficiency(held: Floats, free: Floats) -> Floats:
    return (free / held).mean(axis=-1)


def _replicate(held: Distances, free: Distances, bandwidth: float, block: slice, rng: np.random.Generator) -> Floats:
    samples = held.pseudo_samples(draw_distances(held.values, bandwidth, block.stop - block.start, rng))
    return _scale_efficiency(held.against(samples, samples), free.against(samples, samples))
