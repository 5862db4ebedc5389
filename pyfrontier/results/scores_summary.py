"""What a result of scores prints."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Bools, Columns, Floats
from pyfrontier.formula import Netputs
from pyfrontier.measures.base import Measure
from pyfrontier.measures.directional import Directional
from pyfrontier.measures.radial import Radial
from pyfrontier.measures.specification import Specification
from pyfrontier.report import Summary, beside, quartiles

CROWDED = 0.4  # with this share of units efficient, the summary suggests fewer variables
PROJECTION = (
    "A projection is where the distance leads. It is not the target, which also takes up any slack: see .targets."
)


def summarise(
    spec: Specification, measure: Measure, found: Columns, table: pd.DataFrame, further: Mapping[str, pd.DataFrame]
) -> Summary:
    scores, facts = found[measure.name], spec.facts()
    notes = measure.explain(spec.netputs, scores)
    names = score_names(found)
    tables = {"Distribution": quartiles(table[names]), **further}
    if spec.by is not None:
        tables[f"Means by {spec.by}"] = group_means({name: found[name] for name in names}, *spec.groups)
    if measure.projects:
        efficient, better = (
            int((scores == measure.on_frontier).sum()),
            "higher" if measure.higher_is_better else "lower",
        )
        facts["Score"] = f"{measure.on_frontier:g} on the frontier; {better} is better"
        facts["Efficient"] = f"{efficient:,} of {len(scores):,} ({efficient / len(scores):.0%})"
        if efficient >= CROWDED * len(scores):
            notes.append(
                "With so many units efficient, the scores say little. Fewer variables would tell units apart: "
                "pf.rank orders them by importance, and pf.select tests which to keep."
            )
    if isinstance(measure, Directional):
        notes.append(
            "Inputs and outputs both have negative values, so there is no radial score. "
            "For one from 0 to 1, take 1 less the delta of .ddf('range')."
        )
        tables["Directional distances, along the mean unit"] = _with_projection(
            spec, {"delta": scores}, found["projection"]
        )
        notes.append(PROJECTION)
    elif isinstance(measure, Radial) and len(names) == 1:
        delta = 1 - scores if measure.orientation == "input" else scores - 1
        projection = np.where(np.isfinite(scores)[:, None], found["projection"], np.nan)
        title = f"Directional distances, along each unit's own {measure.orientation}s"
        tables[title] = _with_projection(spec, {"efficiency": scores, "delta": delta}, projection, measure.scaled)
        notes.append(PROJECTION)
    else:
        tables["Units"] = table
    return Summary(f"{measure.title} ({spec.estimator.name})", facts, tables, notes)


def score_names(found: Columns) -> list[str]:
    """The columns that have a mean."""
    return [name for name, values in found.items() if values.ndim == 1 and values.dtype.kind == "f"]


def _with_projection(
    spec: Specification, scores: Columns, projection: Floats, moving: Bools | None = None
) -> pd.DataFrame:
    """Only the variables that move are shown, since the others would just repeat the data."""
    values, names = spec.netputs.as_data(projection), spec.netputs.names
    shown = range(len(names)) if moving is None else np.flatnonzero(moving).tolist()
    return spec.table(scores | {f"projected {names[k]}": values[:, k] for k in shown})


def group_means(columns: Columns, codes: np.ndarray, labels: pd.Index) -> pd.DataFrame:
    """The means of the finite values, and the number of units."""
    table = pd.DataFrame(columns).replace([np.inf, -np.inf], np.nan)
    return table.groupby(codes).mean().set_axis(labels).assign(units=np.bincount(codes))


def projection_table(netputs: Netputs, delta: Floats, projection: Floats) -> pd.DataFrame:
    return netputs.units.frame(np.c_[delta, netputs.as_data(projection)], ["delta", *beside("delta", netputs.names)])
