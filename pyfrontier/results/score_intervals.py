"""From a fit and the options of its `bootstrap` to the result."""

from dataclasses import dataclass, replace

import numpy as np

from pyfrontier.core.arrays import Bools, Columns, Floats
from pyfrontier.core.checks import check_choice
from pyfrontier.core.errors import OptionError, UnavailableError
from pyfrontier.core.replication import Replicator
from pyfrontier.inference.bootstrap import published_gaps
from pyfrontier.inference.calibrated.scores import true_scores
from pyfrontier.inference.radial_sample import check_finite_distances, require_inefficiency
from pyfrontier.inference.score_draws import ScoreDraws
from pyfrontier.measures.base import Measure, reasons
from pyfrontier.measures.directional import Directional
from pyfrontier.measures.economic import Economic
from pyfrontier.measures.radial import Oriented, Radial
from pyfrontier.measures.specification import Specification
from pyfrontier.results.bootstrap import Bootstrap, Layout, check_request, size_shares
from pyfrontier.technology.hull import Convex

DEFAULT_REPLICATIONS = {"calibrated": 1000, "smoothed": 2000, "subsample": 2000}
CALIBRATED = "calibrated (frontiers drawn from a Bayesian model)"
UNDERCOVERS = "These intervals cover less than they claim. Use the default, unless you reproduce published work."


@dataclass(frozen=True)
class Request:
    """The options of `Scores.bootstrap`, with their defaults settled."""

    method: str
    replications: int
    level: float
    bandwidth: float | None
    subsample: int | None

    @classmethod
    def of(
        cls, method: str | None, replications: int | None, level: float, bandwidth: float | None, subsample: int | None
    ) -> "Request":
        if method is None and subsample is not None:
            method = "subsample"
        elif method is None:
            method = "calibrated" if bandwidth is None else "smoothed"
        check_choice("method", method, list(DEFAULT_REPLICATIONS))
        if (bandwidth is not None and method != "smoothed") or (subsample is not None and method != "subsample"):
            raise OptionError("bandwidth= goes with method='smoothed', and subsample= with method='subsample'.")
        count = DEFAULT_REPLICATIONS[method] if replications is None else replications
        return cls(method, count, level, bandwidth, subsample)


def bootstrap_scores(spec: Specification, measure: Measure, request: Request, seeds: Replicator) -> Bootstrap:
    check_request(request.replications, request.level, len(spec.netputs.z))
    if not measure.projects:
        raise UnavailableError(
            f"{measure.title} is no distance to the true frontier, so it has no bootstrap. Use pf.dea."
        )
    found = spec.evaluate(measure)
    if isinstance(measure, Directional) and np.isinf(found["delta"]).any():
        raise OptionError(f"The direction is zero for {spec.netputs.units.name(np.isinf(found['delta']))}. Use 'mean'.")
    if request.method == "calibrated":
        return _calibrated(spec, measure, found, request, seeds)
    return _published(spec, measure, found[measure.name], request, seeds)


def unit_layout(spec: Specification, measure: Measure, found: Columns) -> Layout:
    if isinstance(measure, Economic) and measure.goal != "profit":
        sizes = found[measure.goal]
    else:
        sizes = size_shares(spec.netputs.z[:, scored_variables(measure)])
    facts = {"Fit": spec.call, "Units": spec.netputs.units.count}
    return Layout(spec.table, sizes, None if spec.by is None else spec.groups, facts, spec.netputs.units.index)


def scored_variables(measure: Measure) -> Bools:
    return measure.scaled if isinstance(measure, Oriented) else measure.movable


def require_inefficient_unit(measure: Measure, scores: Floats) -> None:
    with np.errstate(divide="ignore"):
        require_inefficiency(1 + measure.shephard(scores) - measure.on_frontier, "the bootstrap")


def _calibrated(
    spec: Specification, measure: Measure, found: Columns, request: Request, seeds: Replicator
) -> Bootstrap:
    require_inefficient_unit(measure, found[measure.name])
    names = [measure.name, "technical", "allocative"] if isinstance(measure, Economic) else [measure.name]
    draws, off_rays = true_scores(spec, measure, names, request.replications, seeds)
    parts = {}
    for k, name in enumerate(names):
        if name == "allocative":  # it compares two scores, so its estimate may err either way
            parts[name] = ScoreDraws.of(found[name], draws[:, :, k], measure.higher_is_better)
        else:
            parts[name] = ScoreDraws.of_scores(
                found[name], draws[:, :, k], measure.higher_is_better, spec.estimator.envelops, off_rays
            )
    # Only the model's prior could say that an efficient unit is not truly so, and it would be wrong at a kink.
    is_efficient = found[measure.name] == measure.on_frontier
    parts[measure.name] = replace(parts[measure.name], may_be_best=1.0 * is_efficient)
    return Bootstrap(request.level, unit_layout(spec, measure, found), parts, CALIBRATED)


def _published(spec: Specification, measure: Measure, scores: Floats, request: Request, seeds: Replicator) -> Bootstrap:
    if not isinstance(measure, Radial | Directional):
        raise OptionError(f"method={request.method!r} serves radial scores and directional distances. Leave it out.")
    if request.method == "smoothed" and not (isinstance(spec.estimator, Convex) and isinstance(measure, Radial)):
        raise OptionError("Only radial scores of a convex DEA can be smoothed. Use method='subsample', or the default.")
    if isinstance(measure, Radial):
        check_finite_distances(spec, measure)
    distances, width = measure.shephard(scores), request.bandwidth if request.subsample is None else request.subsample
    gaps, described = published_gaps(spec, measure, distances, request.method, width, request.replications, seeds)
    bias, noisy = _bias(gaps)
    draws, corrected = measure.shephard(distances + gaps), measure.shephard(distances + bias)
    parts = {measure.name: ScoreDraws(scores, draws, corrected, measure.higher_is_better)}
    missed = reasons(spec.netputs, (np.isinf(gaps.max(axis=0)), "the direction misses some subsamples' technology"))
    layout = unit_layout(spec, measure, {})
    return Bootstrap(request.level, layout, parts, described, [*missed, UNDERCOVERS], {"noisy": noisy})


def _bias(gaps: Floats) -> tuple[Floats, Bools]:
    """Each unit's mean finite gap, and whether their variance is over a third of its square."""
    finite = np.isfinite(gaps)
    finite[0] |= ~finite.any(axis=0)
    with np.errstate(invalid="ignore"):  # a unit with no finite gap gets an infinite correction
        bias, variance = gaps.mean(axis=0, where=finite), gaps.var(axis=0, where=finite)
    return bias, 3 * variance > bias**2
