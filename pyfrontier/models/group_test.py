"""A test of whether groups differ in mean efficiency against their common frontier."""

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats
from pyfrontier.core.checks import check_choice, check_count
from pyfrontier.core.entry import entry_point
from pyfrontier.core.errors import DataError
from pyfrontier.core.replication import Replicator, check_replications
from pyfrontier.formula import Data
from pyfrontier.inference.calibrated.given_setting import OTHER_SIDE, true_scores_given
from pyfrontier.inference.clusters import cluster_means, clusters_of, describe
from pyfrontier.inference.group_means import GroupMeans
from pyfrontier.inference.resampling import monte_carlo_pvalue, replicate
from pyfrontier.measures.radial import Radial
from pyfrontier.measures.specification import specify
from pyfrontier.results.hypothesis import HypothesisTest
from pyfrontier.results.score_intervals import require_inefficient_unit
from pyfrontier.solvers import Solver

NULLS = {"calibrated": "the groups have the same mean efficiency", "permutation": "the groups come from one process"}
FRONTIERS = 100  # that the calibrated test draws


@entry_point
def group_test(
    formula: str,
    data: Data,
    *,
    group: str,
    method: str = "calibrated",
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
    """Test whether two or more groups differ in mean efficiency, against a frontier that they share.

    DEA flatters some units more than others, such as the largest and those with an odd mix. So the test scores the
    units against many frontiers that may be the true one, as `bootstrap()` does, and permutes those scores.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs". `bad(co2)` marks an undesirable output, and `fixed(land)` what a unit cannot change.
    data : DataFrame
        One row for each unit.
    group : str
        A column with two or more values.
    method : {"calibrated", "permutation"}
        "permutation" permutes DEA's own scores. It is exact if the groups come from one process, but groups of unlike
        size or mix can differ through DEA's bias alone.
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
        The column that labels the units; by default the index does. If ids repeat, as in a panel, all rows share one
        frontier, and each id counts once, with its mean score.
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
        The `pvalue`, and the groups' `means`, as DEA scores them and `corrected`. For two groups the `statistic` is
        the difference of the means, and the test is two-sided. For more it is Wald's statistic.

    References
    ----------
    Chung and Romano (2013). Exact and asymptotically robust permutation tests. The Annals of Statistics 41(2).

    Phipson and Smyth (2010). Permutation p-values should never be zero. Statistical Applications in Genetics and
    Molecular Biology 9(1).

    Examples
    --------
    >>> pf.group_test("y1 + y2 ~ x1 + x2", pf.load("schools"), group="program").means["units"].to_dict()
    {0: 21, 1: 49}
    """
    check_choice("method", method, NULLS)
    check_count("replications", replications)
    check_replications(replications)
    options = {"group": group, "method": method, "rts": rts, "orientation": orientation, "disposal": disposal}
    engine, seeds = Solver(solver, n_jobs, progress), Replicator(seed, n_jobs, progress)
    spec = specify("group_test", formula, data, id, engine, {**options, "seed": seed}, also=[group], pools=True)
    clusters = clusters_of(spec.netputs, allowed_for=method == "calibrated")
    codes, labels = spec.netputs.classes(group)
    if len(labels) < 2:
        raise DataError(f"Column {group!r} must hold at least two groups, and every unit has {labels.tolist()[0]!r}.")
    measure, order = Radial(spec.design, orientation), spec.netputs.canonical_order
    scores, codes = spec.evaluate(measure)["efficiency"][order], codes[order]

    groups, beyond = GroupMeans(*cluster_means(scores[None], codes, clusters), studentised=False), None
    means = pd.DataFrame({"units": groups.counts, "efficiency": groups.means}, labels)
    if method == "calibrated":
        require_inefficient_unit(measure, scores)
        if groups.counts.min() < 2:
            raise DataError(
                f"Only one unit has {labels.tolist()[groups.counts.argmin()]!r} in {group!r}, so that group's spread "
                "is unknown. Merge it with another group, or leave it out."
            )
        dummies = 1.0 * (codes[:, None] == np.arange(1, len(labels)))
        within, beyond = true_scores_given(spec, measure, dummies, FRONTIERS, seeds.sequel())
        groups = GroupMeans(*cluster_means(within, codes, clusters), studentised=True)
        means["corrected"] = groups.means
    pvalue, null = _permute(groups, replications, seeds)
    if beyond is not None:
        other = GroupMeans(*cluster_means(beyond, codes, clusters), studentised=True)
        agree = np.cov(groups.means, other.means)[0, 1] > 0
        pvalue = max(pvalue, _permute(other, replications, seeds)[0]) if agree else 1.0

    mean = "mean corrected efficiency" if method == "calibrated" else "mean efficiency"
    difference = f"{mean} where {group} is {labels[1]}, less that where it is {labels[0]}"
    facts: dict[str, object] = {
        **spec.facts(),
        **describe(spec.netputs, clusters),
        "Null hypothesis": NULLS[method],
        "Statistic": difference if len(labels) == 2 else f"Wald's, for the {mean} of {len(labels)} groups",
    }
    notes = [] if beyond is None else [OTHER_SIDE]
    return HypothesisTest(groups.statistic, pvalue, "Comparison of groups", facts, means, null, _notes=notes)


def _permute(groups: GroupMeans, count: int, seeds: Replicator) -> tuple[float, Floats]:
    """The p-value, and the statistic's draws under the null hypothesis."""
    null = replicate(groups.permuted, seeds, count, max(200_000 // len(groups.codes), 1), "permutations")
    return monte_carlo_pvalue(np.abs(null) - abs(groups.statistic)), null
