"""A permutation test of two groups' efficiency against their common frontier."""

from functools import partial

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats
from pyfrontier.core.checks import check_count
from pyfrontier.core.entry import entry_point
from pyfrontier.core.errors import DataError, listing
from pyfrontier.core.replication import Replicator
from pyfrontier.formula import Data
from pyfrontier.inference.resampling import monte_carlo_pvalue, replicate
from pyfrontier.measures.radial import Radial
from pyfrontier.measures.specification import specify
from pyfrontier.results.hypothesis import HypothesisTest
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
    disposal: str = "inequality",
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
    formula : str
        "outputs ~ inputs". `bad(co2)` marks an undesirable output, and `fixed(land)` what a unit cannot change.
    data : DataFrame
        One row for each unit.
    group : str
        A column with two values.
    rts : {"vrs", "crs", "drs", "irs", "fdh"}
        Returns to scale: variable, constant, non-increasing or non-decreasing; or the free disposal hull.
    orientation : {"input", "output"}
        Whether inputs shrink or outputs grow.
    replications : int
        The number of permutations.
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
        The difference of the groups' `means` as its `statistic`, and its two-sided `pvalue`.

    References
    ----------
    Phipson and Smyth (2010). Permutation p-values should never be zero. Statistical Applications in Genetics and
    Molecular Biology 9(1).

    Examples
    --------
    >>> pf.group_test("y1 + y2 ~ x1 + x2", pf.load("schools"), group="program").means["units"].to_dict()
    {0: 21, 1: 49}
    """
    check_count("replications", replications)
    options = {"group": group, "rts": rts, "orientation": orientation, "disposal": disposal, "seed": seed}
    spec = specify("group_test", formula, data, id, Solver(solver, n_jobs, progress), options, also=[group])
    codes, labels = spec.netputs.groups(group)
    if len(labels) != 2:
        raise DataError(f"Column {group!r} must hold two groups, and it holds {listing(labels)}. Keep or merge some.")
    scores, counts = spec.evaluate(Radial(spec.design, orientation))["efficiency"], np.bincount(codes)
    contrast = np.where(codes == 1, 1 / counts[1], -1 / counts[0])
    task, block = partial(_permuted, scores, contrast), max(200_000 // len(scores), 1)
    drawn = replicate(task, Replicator(seed, n_jobs, progress), replications, block, "permutations")
    statistic = float(contrast @ scores)
    facts: dict[str, object] = {
        **spec.facts(),
        "Null hypothesis": "both groups come from one process",
        "Statistic": f"mean efficiency where {group} is {labels[1]}, less that where it is {labels[0]}",
    }
    means = pd.DataFrame({"units": counts, "efficiency": np.bincount(codes, scores) / counts}, labels)
    pvalue = monte_carlo_pvalue(np.abs(drawn) - abs(statistic))
    return HypothesisTest(statistic, pvalue, "Comparison of two groups", facts, means, drawn)


def _permuted(scores: Floats, contrast: Floats, block: slice, rng: np.random.Generator) -> Floats:
    return np.einsum("ki,i->k", rng.permuted(np.tile(contrast, (block.stop - block.start, 1)), axis=1), scores)
