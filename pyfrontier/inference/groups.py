"""A permutation test of two groups' efficiency against their common frontier."""

from functools import partial

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats
from pyfrontier.core.checks import check_count
from pyfrontier.core.entry import call_text, entry_point
from pyfrontier.core.errors import DataError, listing
from pyfrontier.core.replication import Replicator
from pyfrontier.envelopment import specification as spec
from pyfrontier.formula import Data, netputs
from pyfrontier.inference.distances import Distances
from pyfrontier.inference.outcome import HypothesisTest, monte_carlo_pvalue
from pyfrontier.solvers import Solver


@entry_point
def group_test(
    formula: str,
    data: Data,
    *,
    group: str,
    rts: str = "vrs",
    orientation: str = "input",
    replications: int = 9999,
    id: str | None = None,
    seed: int | None = 0,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> HypothesisTest:
    """Test whether two groups differ in mean efficiency.

    DEA scores depend on each other, which spoils a t test. But the pooled frontier does not depend on the labels, so
    permuting them is exact if both groups come from one process.

    Parameters
    ----------
    group : str
        A column with two values.
    replications, seed : int
        Of the permutations.
    formula, data, rts, orientation, id, solver, n_jobs, progress
        As in `dea`.

    Examples
    --------
    >>> pf.group_test("y1 + y2 ~ x1 + x2", pf.load("schools"), group="program").means["units"].to_dict()
    {0: 21, 1: 49}
    """
    check_count("replications", replications)
    units = netputs(formula, data, model="pf.group_test", id=id, roles=("bad", "fixed"), also=[group])
    codes, labels = units.groups(group)
    if len(labels) != 2:
        raise DataError(f"Column {group!r} must hold two groups, and it holds {listing(labels)}. Keep or merge some.")
    distances = Distances.of(units, spec.envelope(units, rts, Solver(solver, n_jobs, progress)), orientation)
    scores, counts = distances.converted(distances.values), np.bincount(codes)
    contrast = np.where(codes == 1, 1 / counts[1], -1 / counts[0])
    task, block = partial(_permuted, scores, contrast), max(200_000 // len(scores), 1)
    drawn = np.concatenate(
        Replicator(seed, n_jobs, progress).run(task, replications, block, "permutations", compiled=True)
    )
    statistic = float(contrast @ scores)
    facts: dict[str, object] = {
        "Call": call_text("group_test", formula, group=group, rts=rts, orientation=orientation, seed=seed),
        **units.facts(),
        "Null hypothesis": "both groups come from one process",
        "Statistic": f"mean efficiency where {group} is {labels[1]}, less that where it is {labels[0]}",
    }
    means = pd.DataFrame({"units": counts, "efficiency": np.bincount(codes, scores) / counts}, labels)
    pvalue = monte_carlo_pvalue(np.abs(drawn) - abs(statistic))
    return HypothesisTest(statistic, pvalue, "Comparison of two groups", facts, means, drawn)


def _permuted(scores: Floats, contrast: Floats, block: slice, rng: np.random.Generator) -> Floats:
    return np.einsum("ki,i->k", rng.permuted(np.tile(contrast, (block.stop - block.start, 1)), axis=1), scores)
