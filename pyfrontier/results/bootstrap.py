"""The result of bootstrapping each unit's score."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Bools, Columns, Floats, Rows
from pyfrontier.core.checks import check_between, check_choice, check_count, check_size
from pyfrontier.core.errors import OptionError, UnavailableError
from pyfrontier.core.replication import Replicator
from pyfrontier.inference.bootstrap import smoothed_gaps, subsample_gaps, subsample_size
from pyfrontier.inference.radial_sample import RadialSample, check_finite_distances, require_inefficiency
from pyfrontier.inference.resampling import percentile_interval
from pyfrontier.inference.smoothing import choose_bandwidth
from pyfrontier.measures.base import Measure, reasons
from pyfrontier.measures.directional import Directional
from pyfrontier.measures.radial import Radial
from pyfrontier.measures.specification import Specification
from pyfrontier.report import Result, Summary, plots
from pyfrontier.results.columns import Column
from pyfrontier.technology.base import Technology
from pyfrontier.technology.hull import Convex

if TYPE_CHECKING:
    from matplotlib.axes import Axes

UNDERCOVERS = (
    "With several variables, smoothing removes only part of the bias, and its intervals cover less than they claim. "
    "Compare method='subsample'."
)


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap(Result):
    """Intervals at `level` for each unit's score, and for the mean score of these units."""

    level: float
    _spec: Specification
    _measure: Measure
    _estimate: Floats
    _draws: Floats  # replications x units: values that the score may plausibly have
    _facts: dict[str, str]
    _notes: list[str]
    _corrected: Floats | None = None
    _noisy: Bools | None = None

    efficiency = Column("The score itself.")
    delta = Column("The directional distance itself.")
    bias = Column("The score less the corrected score.")
    corrected = Column("The score, corrected for its bias.")
    se = Column("The standard error.")
    low = Column("The low end of the interval.")
    high = Column("The high end of the interval.")

    @property
    def higher_is_better(self) -> bool:
        """Whether a higher score means a better unit."""
        return self._measure.higher_is_better

    def to_frame(self) -> pd.DataFrame:
        """Each unit's score, its standard error and interval and, for DEA, its bias and corrected score."""
        table = self._columns(self._estimate, self._draws, self._corrected)
        return self._spec.table(table if self._noisy is None else table | {"noisy": self._noisy})

    @property
    def mean(self) -> pd.Series:
        """The same for the mean score of these units, which is not that of a wider population."""
        corrected = None if self._corrected is None else self._corrected.mean(keepdims=True)
        table = self._columns(self._estimate.mean(keepdims=True), self._draws.mean(axis=1, keepdims=True), corrected)
        return pd.Series({name: column[0] for name, column in table.items()}, name="mean")

    def summary(self) -> Summary:
        facts = {"Fit": self._spec.call, **self._facts, "Units": self._spec.netputs.units}
        tables = {f"Mean, with its {self.level:.0%} interval": self.mean.to_frame().T, "Units": self.to_frame()}
        return Summary("Bootstrap", facts | {"Replications": f"{len(self._draws):,}"}, tables, self._notes)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the intervals, sorted, and return the axes."""
        name = self._measure.name
        centre, label = (name, name) if self._corrected is None else ("corrected", f"corrected {name}")
        table = self.to_frame().dropna(subset=centre).sort_values(centre, ascending=False)
        title = f"{self.level:.0%} bootstrap intervals"
        return plots.intervals(table[centre].rename(label), table["low"], table["high"], title, ax)

    def _columns(self, estimate: Floats, draws: Floats, corrected: Floats | None) -> Columns:
        low, high = percentile_interval(draws, self.level, "closest_observation")
        with np.errstate(invalid="ignore"):
            error = np.nan_to_num(draws.std(axis=0, ddof=1), nan=np.inf)  # infinite if some draws are
        correction = {} if corrected is None else {"bias": estimate - corrected, "corrected": corrected}
        return {self._measure.name: estimate, **correction, "se": error, "low": low, "high": high}


def check_request(replications: int, level: float, n: int) -> None:
    check_count("replications", replications, least=2)
    check_between("level", level, 0, 1)
    check_size(f"A bootstrap of {n:,} units", replications * n, "Use fewer replications.")


def bootstrap_scores(
    spec: Specification,
    measure: Measure,
    method: str | None,
    bandwidth: float | None,
    size: int | None,
    count: int,
    level: float,
    replicator: Replicator,
) -> Bootstrap:
    """Bootstrap each frontier of a fit, with the options of `Scores.bootstrap`."""
    check_request(count, level, len(spec.netputs.z))
    if not isinstance(measure, Radial | Directional):
        raise UnavailableError("Only radial scores and directional distances have a bootstrap. Use pf.dea.")
    can_smooth = isinstance(spec.estimator, Convex) and isinstance(measure, Radial) and size is None
    check_choice("method", method := method or ("smoothed" if can_smooth else "subsample"), ("smoothed", "subsample"))
    if (method == "smoothed" and not can_smooth) or (method == "subsample" and bandwidth is not None):
        raise OptionError("FDH, direction= and subsample= go with method='subsample'; bandwidth= with 'smoothed'.")
    if isinstance(measure, Radial):
        check_finite_distances(spec, measure)
    estimator, points, scores = spec.estimator.inside_loop(), spec.points(measure), spec.evaluate(measure)[measure.name]
    if np.isinf(scores).any():
        raise OptionError(f"The direction is zero for {spec.netputs.units.name(np.isinf(scores))}. Use 'mean'.")
    distances = measure.shephard(scores)
    described: list[str] = []

    def in_group(_: Technology, rows: Rows) -> Columns:
        own, d = points.take(rows), distances[rows]
        seeds = replicator if spec.by is None else replace(replicator, seed=replicator.entropy + len(described))
        if isinstance(measure, Radial):
            require_inefficiency(d, "the bootstrap")
        if isinstance(measure, Radial) and method == "smoothed":
            width = choose_bandwidth(d, bandwidth)
            described.append(f"smoothed (Simar and Wilson 1998), bandwidth {width:.4g}")
            return {"gaps": smoothed_gaps(RadialSample(estimator, measure, own.z, d), width, count, seeds).T}
        described.append(f"subsamples of {(units := subsample_size(len(d), size)):,} units")
        return {"gaps": subsample_gaps(estimator, measure, own, d, units, count, seeds).T}

    gaps = spec.gather(in_group)["gaps"].T
    finite = np.isfinite(gaps)
    finite[0] |= ~finite.any(axis=0)
    with np.errstate(invalid="ignore"):  # a unit with no finite gap gets an infinite correction
        bias, variance = gaps.mean(axis=0, where=finite), gaps.var(axis=0, where=finite)
    notes = reasons(spec.netputs, (np.isinf(gaps.max(axis=0)), "the direction misses some subsamples' technology"))
    if method == "smoothed" and len(spec.design.names) > 2:
        notes.append(UNDERCOVERS)
    draws, corrected = measure.shephard(distances + gaps), measure.shephard(distances + bias)
    facts = {"Method": "; ".join(dict.fromkeys(described))}
    return Bootstrap(level, spec, measure, scores, draws, facts, notes, corrected, 3 * variance > bias**2)
