"""What a result of scores prints."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Columns, Floats
from pyfrontier.formula import Netputs
from pyfrontier.measures.base import Measure
from pyfrontier.measures.directional import Directional
from pyfrontier.measures.radial import Radial
from pyfrontier.measures.specification import Specification
from pyfrontier.report import Summary, beside, quartiles

CROWDED = 0.4  # with this share of units efficient, the summary suggests fewer variables


def summarise(
    spec: Specification, measure: Measure, found: Columns, table: pd.DataFrame, further: Mapping[str, pd.DataFrame]
) -> Summary:
    scores, facts = found[measure.name], spec.facts()
    notes = measure.explain(spec.netputs, scores)
    names = [name for name, values in found.items() if values.ndim == 1 and values.dtype.kind == "f"]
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
        tables["Projection along the mean unit"] = projection_table(spec.netputs, scores, found["projection"])
    elif isinstance(measure, Radial) and len(names) == 1:
        delta = 1 - scores if measure.orientation == "input" else scores - 1
        projection = np.where(np.isfinite(scores)[:, None], found["projection"], np.nan)
        title = f"Directional distance and projection, along each unit's own {measure.orientation}s"
        tables[title] = projection_table(spec.netputs, delta, projection)
    else:
        tables["Units"] = table
    return Summary(f"{measure.title} ({spec.estimator.name})", facts, tables, notes)


def group_means(columns: Columns, codes: np.ndarray, labels: pd.Index) -> pd.DataFrame:
    """The means of the finite values, and the number of units."""
    table = pd.DataFrame(columns).replace([np.inf, -np.inf], np.nan)
    return table.groupby(codes).mean().set_axis(labels).assign(units=np.bincount(codes))


def projection_table(netputs: Netputs, delta: Floats, projection: Floats) -> pd.DataFrame:
    return netputs.units.frame(np.c_[delta, netputs.as_data(projection)], ["delta", *beside("delta", netputs.names)])
