"""A test of whether the units' setting moves the frontier, which a second stage assumes it does not."""

from functools import partial

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.core.checks import check_choice, check_count
from pyfrontier.core.entry import entry_point
from pyfrontier.core.errors import DataError, listing, warn
from pyfrontier.core.replication import Replicator
from pyfrontier.formula import Data, regressors
from pyfrontier.inference.calibrated.scores import frontiers_of
from pyfrontier.inference.frontier_effects import Effects, shifts
from pyfrontier.inference.radial_sample import RadialSample, require_inefficiency
from pyfrontier.measures.specification import specify
from pyfrontier.results.hypothesis import HypothesisTest
from pyfrontier.solvers import Solver
from pyfrontier.technology.choice import CONVEX

FEWEST_UNITS = 10  # that can have a frontier of their own
NOTE = (
    "If the test rejects, a second stage mixes up the setting's effect on the frontier with that on efficiency. Give "
    "each kind of setting its own frontier with pf.metafrontier, or put the variable in the model with fixed()."
)


@entry_point
def separability_test(
    formula: str,
    data: Data,
    *,
    rts: str = "vrs",
    orientation: str = "input",
    replications: int = 999,
    id: str | None = None,
    seed: int | None = 0,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> HypothesisTest:
    """Test that the units' setting leaves the frontier where it is, as `second_stage` assumes.

    Each regressor splits the units at its median. Each part gets a frontier and a distribution of inefficiency of its
    own, and the test asks whether one frontier lies beyond the other. To look for a U shape, add a term such as
    `I((z - 5)**2)`. The method is this package's own.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs | regressors", as for `second_stage`.
    data : DataFrame
        One row for each unit.
    rts : {"vrs", "crs", "drs", "irs"}
        Returns to scale. Only "crs" restricts the frontiers that are compared.
    orientation : {"input", "output"}
        Whether inputs shrink or outputs grow.
    replications : int
        The number of frontiers drawn for each part.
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
        The largest t `statistic` among the regressors, and a `pvalue` for them all together. `effects` has, for each,
        how far in logs the frontier of the units with high values lies beyond that of the others.

    References
    ----------
    Daraio, Simar and Wilson (2018). Central limit theorems for conditional efficiency measures and tests of the
    'separability' condition in non-parametric, two-stage models of production. The Econometrics Journal 21(2).

    Examples
    --------
    >>> farms = pf.simulate((0.5, 0.3), 100).assign(irrigated=[0, 1] * 50)
    >>> farms["y"] *= 1 + 0.5 * farms["irrigated"]
    >>> pf.separability_test("y ~ x1 + x2 | irrigated", farms, orientation="output", replications=99).pvalue
    0.01
    """
    check_choice("rts", rts, CONVEX)
    check_count("replications", replications, least=2)
    options = {"rts": rts, "orientation": orientation, "seed": seed}
    spec = specify(
        "separability_test", formula, data, id, Solver(solver, n_jobs, progress), options, context="required"
    )
    splits = _splits(regressors(spec.netputs, data).iloc[spec.netputs.canonical_order])
    sample = RadialSample.of(spec, orientation)
    require_inefficiency(sample.distances, "the test")

    frontiers = frontiers_of(spec, sample.measure, sample.z)
    chain = partial(shifts, np.array(list(splits.values())))
    effects = Effects.drawn(frontiers, chain, replications, Replicator(seed, n_jobs, progress))
    statistic, null = effects.largest()

    terms = pd.Index(splits, name="term")
    pvalues = [effects.pvalue(slice(k, k + 1)) for k in range(len(terms))]
    means = [(sample.scores[~high].mean(), sample.scores[high].mean()) for high in splits.values()]
    facts: dict[str, object] = {
        **spec.facts(),
        "Waste lies in": effects.describe_sides(),
        "Null hypothesis": "the setting does not move the frontier",
        "Statistic": "the largest shift of the frontier, in standard errors",
    }
    return HypothesisTest(
        statistic,
        effects.pvalue(),
        "Test of separability",
        facts,
        pd.DataFrame(means, terms, ["low values", "high values"]),
        null,
        _effects=pd.DataFrame({**effects.columns(), "pvalue": pvalues}, terms),
        _effects_title="Outward shift of the frontier, in logs, from low values to high",
        _notes=[NOTE],
    )


def _splits(design: pd.DataFrame) -> dict[str, Bools]:
    """For each regressor that can be tested, the units with its high values."""
    splits = {name: _upper_half(design[name].to_numpy()) for name in sorted(design) if name != "Intercept"}
    usable = {name: high for name, high in splits.items() if min(high.sum(), (~high).sum()) >= FEWEST_UNITS}
    need = f"at least {FEWEST_UNITS} units with high values and {FEWEST_UNITS} with low ones"
    if not usable:
        raise DataError(f"The test needs a regressor that has {need}. Merge rare categories, or add units.")
    if untested := [repr(name) for name in splits if name not in usable]:
        warn(f"Did not test {listing(untested)}: a regressor needs {need}. Merge rare categories to test them.")
    return usable


def _upper_half(values: Floats) -> Bools:
    """The units at the median join the side that makes the split more even."""
    above, below = values > np.median(values), values < np.median(values)
    return above if above.sum() >= below.sum() else ~below
