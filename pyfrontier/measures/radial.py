"""Data envelopment analysis with Farrell's radial measure."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats
from pyfrontier.core.checks import check_choice
from pyfrontier.core.entry import call_text, entry_point
from pyfrontier.core.errors import OptionError
from pyfrontier.core.replication import Replicator
from pyfrontier.envelopment import specification as spec
from pyfrontier.envelopment.benchmarking import Benchmarked
from pyfrontier.envelopment.directions import Direction, directions
from pyfrontier.envelopment.fit import Fit, frozen, warn_of_infinite
from pyfrontier.envelopment.hull import Benchmarks, Hull
from pyfrontier.envelopment.technology import ON_FRONTIER, ray
from pyfrontier.formula import Data, Netputs, netputs
from pyfrontier.inference.bootstrap import METHODS, bootstrap_directional, bootstrap_scores
from pyfrontier.inference.intervals import Bootstrap, check_request
from pyfrontier.report import Summary, quartiles
from pyfrontier.solvers import LinearSolution, Solver

CROWDED = 0.4  # with this share of units efficient, the summary suggests fewer variables


@entry_point
def dea(
    formula: str,
    data: Data,
    *,
    rts: str = "vrs",
    orientation: str = "input",
    ratios: spec.Ratios | None = None,
    id: str | None = None,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> "DEA":
    """Score units by data envelopment analysis.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs". `bad(co2)` marks an undesirable output, and `fixed(land)` what a unit cannot change.
    data : DataFrame
        One row for each unit.
    rts : {"vrs", "crs", "drs", "irs", "fdh"}
        Returns to scale: variable, constant, non-increasing or non-decreasing; or the free disposal hull.
    orientation : {"input", "output"}
        Whether inputs shrink or outputs grow.
    ratios : mapping, optional
        Bounds on ratios of multipliers, as in {("x1", "x2"): (0.5, 2)}. None leaves an end open.
    id : str, optional
        The column that labels the units; by default the index does.
    solver : {"auto", "gurobi", "highs"}
    n_jobs : int, optional
        Threads; by default one for each core.
    progress : bool, optional
        By default a progress bar appears after two seconds.

    Examples
    --------
    >>> fit = pf.dea("Energy + Length + Customers ~ OPEX + CAPEX", pf.load("electricity"), id="firm")
    >>> fit.efficiency.head(2).round(4).to_dict()
    {1: 0.7347, 2: 0.9101}
    """
    units = netputs(formula, data, model="pf.dea", id=id, roles=("bad", "fixed"))
    call = call_text("dea", formula, rts=rts, orientation=orientation, ratios=ratios)
    fit = DEA.of(units, rts, orientation, Solver(solver, n_jobs, progress), ratios, call)
    if not fit.directional_only:
        warn_of_infinite(fit.explain(units, fit.scores))
    return fit


@dataclass(frozen=True, eq=False, repr=False)
class DEA(Fit, Benchmarked):
    """The result of `dea`. All but the scores is computed when first read."""

    technology: spec.Envelope
    rts: str
    ratios: spec.Ratios | None

    @classmethod
    def of(
        cls,
        units: Netputs,
        rts: str,
        orientation: str,
        solver: Solver,
        ratios: spec.Ratios | None = None,
        call: str = "",
    ) -> "DEA":
        check_choice("orientation", orientation, spec.ORIENTATIONS)
        return cls(call, units, spec.envelope(units, rts, solver, ratios), orientation, solver, rts, ratios)

    @property
    def directional_only(self) -> bool:
        """With negative values among both inputs and outputs, there is no radial score, but `ddf` still works."""
        return len(spec.negative_sides(self.netputs)) == 2

    @cached_property
    def scores(self) -> Floats:
        self.check_scorable(self.netputs)
        if self.orientation == "input":
            self.netputs.require_some_positive(self.scaled, "Correct the values, or use orientation='output'.")
        if not isinstance(self.technology, Hull):
            return frozen(self.technology.farrell(self.netputs.z, self.scaled))
        scores = self.technology.as_farrell(self._solution.objective, self.scaled)
        if self.ratios:
            spec.check_bounds_fit(self.netputs, scores, self.scaled)
        return frozen(scores)

    @property
    def multipliers(self) -> pd.DataFrame:
        """Prices v and u for the inputs and outputs, and an `intercept`, with u.y - v.x + intercept <= 0 for all units.

        The scaled side is worth 1. An efficient unit usually has many such prices, of which this is one set.
        """
        self._convex("multipliers")
        prices = np.where(np.isfinite(self.scores)[:, None], self._solution.multipliers + 0.0, np.nan)
        return self.netputs.units.frame(prices, [*self.netputs.names, "intercept"])

    @property
    def super_efficiency(self) -> pd.Series:
        """Efficiency against the other units alone. It is infinite, with a warning, where they cannot match a unit."""
        warn_of_infinite(self.explain(self.netputs, self.super_scores))
        return self.netputs.units.series(self.super_scores, "super_efficiency")

    @cached_property
    def super_scores(self) -> Floats:
        """The super-efficiency of the used units, as an array."""
        scores, technology = self.scores.copy(), self.technology
        units = np.flatnonzero(np.abs(scores - 1) < 1e-6)  # leaving out an inefficient unit does not move the frontier
        if isinstance(technology, Hull):
            units = np.intersect1d(units, technology.frame)
        if len(units):
            z = self.netputs.z[units]
            delta = technology.step(*ray(z, self.scaled), technology.size(z), without=units)
            scores[units] = technology.as_farrell(delta, self.scaled)
        return frozen(scores)

    @property
    def scale_efficiency(self) -> pd.Series:
        """The share of CRS efficiency that VRS efficiency does not explain: at most 1 in either orientation."""
        return self.netputs.units.series(self._scale_efficiency, "scale_efficiency")

    @property
    def returns_to_scale(self) -> pd.Series:
        """ "increasing", "constant" or "decreasing", at each unit's radial projection on the VRS frontier."""
        # Banker, Chang and Cooper (1996): where scale is not optimal, any CRS solution's weights tell which way.
        ratio, total = self._scale_efficiency, self._scale_fits[0]._solution.weights.sum(axis=1)
        codes = np.select([np.isnan(ratio), ratio == 1, total < 1], [-1, 1, 0], 2)
        kinds = pd.Categorical.from_codes(codes, ["increasing", "constant", "decreasing"])
        return self.netputs.units.series(kinds, "returns_to_scale")

    @entry_point
    def bootstrap(
        self,
        replications: int = 2000,
        *,
        method: str | None = None,
        level: float = 0.95,
        bandwidth: float | None = None,
        subsample: int | None = None,
        direction: Direction | None = None,
        seed: int | None = 0,
        n_jobs: int | None = None,
        progress: bool | None = None,
    ) -> Bootstrap:
        """Each unit's bias, corrected score, standard error and interval.

        Parameters
        ----------
        method : {"smoothed", "subsample"}, optional
            Smoothed (Simar and Wilson 1998) by default; FDH and directional distances need subsampling.
        level : float
            Of the intervals.
        bandwidth : float, optional
            Of the smoothing, on the scale of distances. By default Silverman's rule sets it.
        subsample : int, optional
            The units in each subsample; by default n^0.75.
        direction : optional
            As in `ddf`: bootstrap that distance, and not the Farrell score.
        seed, n_jobs, progress
            The result does not depend on the number of workers.
        """
        check_request(replications, level, len(self.netputs.z))
        must_subsample = self.rts == "fdh" or direction is not None or subsample is not None
        check_choice("method", method := method or METHODS[must_subsample], METHODS)
        if (method == "smoothed" and must_subsample) or (method == "subsample" and bandwidth is not None):
            raise OptionError("FDH, direction= and subsample= go with method='subsample'; bandwidth= with 'smoothed'.")
        replicator = Replicator(seed, n_jobs, progress)
        if direction is None:
            width = subsample if bandwidth is None else bandwidth
            return bootstrap_scores(self, method, width, replications, level, replicator)
        towards = directions(direction, self.netputs, self.netputs)
        return bootstrap_directional(self, towards, subsample, replications, level, replicator)

    def summary(self) -> Summary:
        facts = {"Call": self.call, **self.netputs.facts()}
        if self.directional_only:
            table = self.ddf("mean")
            tables = {"Directional distance": quartiles(table.iloc[:, 0]), "Projection along the mean unit": table}
            notes = ["Inputs and outputs both have negative values, so there is no radial score."]
        else:
            efficient, count = int((self.scores == 1).sum()), len(self.scores)
            facts["Efficient"] = f"{efficient:,} of {count:,} ({efficient / count:.0%})"
            tables, notes = self._tables(), self.explain(self.netputs, self.scores)
            if efficient >= CROWDED * count:
                notes.append(
                    "With so many units efficient, the scores say little. Fewer variables would tell units apart: "
                    "pf.rank orders them by importance, and pf.select tests which to keep."
                )
        return Summary("Data envelopment analysis", facts | {"Solved by": str(self.solver)}, tables, notes)

    def check_scorable(self, units: Netputs) -> None:
        if self.rts not in spec.TRANSLATION_INVARIANT:
            units.require_nonnegative(f"rts={self.rts!r} needs a true zero. Use rts='vrs'.")
        spec.check_radial(units, self.orientation)

    def _convex(self, what: str) -> Hull:
        if not isinstance(self.technology, Hull):
            raise OptionError(f"The free disposal hull has no {what}. Use rts='vrs'.")
        return self.technology

    @cached_property
    def _solution(self) -> LinearSolution:
        z = self.netputs.z
        return self._convex("prices").project(*ray(z, self.scaled), self.technology.size(z))

    def _find_benchmarks(self) -> tuple[Floats, Benchmarks]:
        z = self.netputs.z
        projection = np.where(self.scaled, z * np.where(np.isfinite(self.scores), self.scores, 1.0)[:, None], z)
        worth = np.broadcast_to(1.0 * ~self.netputs.design.has_role("fixed"), z.shape)
        return projection, self.technology.benchmarks(projection, worth, self.technology.size(projection))

    @cached_property
    def _scale_fits(self) -> list["DEA"]:
        self._convex("scale efficiency")
        hulls = {rts: spec.hull(self.netputs, rts, self.solver, self.ratios) for rts in ("crs", "vrs")}
        return [self if rts == self.rts else replace(self, rts=rts, technology=hull) for rts, hull in hulls.items()]

    @cached_property
    def _scale_efficiency(self) -> Floats:
        crs, vrs = (fit.scores for fit in self._scale_fits)
        with np.errstate(invalid="ignore"):  # undefined where both are infinite
            ratio = crs / vrs if self.orientation == "input" else vrs / crs
        return np.where(ratio > 1 - ON_FRONTIER, 1.0, ratio)
