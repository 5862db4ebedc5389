"""What every verb starts from: checked units, an estimator, and the frontiers that they give."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Columns, Ints, Rows
from pyfrontier.core.entry import call_text
from pyfrontier.core.errors import DataError, warn
from pyfrontier.formula import Data, Design, Netputs, name_units, netputs
from pyfrontier.measures.base import Measure, evaluate
from pyfrontier.measures.reference import Reference
from pyfrontier.report import apart_from
from pyfrontier.solvers import Solver
from pyfrontier.technology.base import Estimator, Points, Technology
from pyfrontier.technology.choice import choose_estimator

ESTIMATOR_OPTIONS = ("frontier", "rts", "ratios", "disposal")


@dataclass(frozen=True, eq=False)
class Specification:
    """Units and the assumptions about their technology. `by` names a column with a frontier for each value."""

    call: str
    netputs: Netputs
    estimator: Estimator
    by: str | None = None

    def __post_init__(self) -> None:
        self.estimator.check(self.netputs, spanning=True)

    @property
    def design(self) -> Design:
        return self.netputs.design

    @cached_property
    def groups(self) -> tuple[Ints, pd.Index]:
        """Each unit's frontier, and the value of `by` for each frontier."""
        if self.by is None:
            return np.zeros(len(self.netputs.z), np.int64), pd.RangeIndex(1)
        return self.netputs.classes(self.by)

    @cached_property
    def reference(self) -> Reference:
        return Reference.own_group(self.netputs.z, self.groups[0])

    @cached_property
    def technologies(self) -> list[Technology]:
        return self.reference.fit(self.estimator)

    def points(self, measure: Measure) -> Points:
        return measure.points(self.netputs, self.reference)

    def gather(self, task: Callable[[Technology, Rows], Columns]) -> Columns:
        """The results of a task on each frontier and the rows of its units."""
        with self.netputs.naming_spread():
            return self.reference.gather(self.technologies, task)

    def evaluate(self, measure: Measure, units: tuple[Netputs, Reference] | None = None) -> Columns:
        """The measure for the units themselves, or for the `other_units`."""
        measured, reference = units or (self.netputs, self.reference)
        with measured.naming_spread():
            return evaluate(measure, measure.points(measured, reference), reference, self.technologies)

    def other_units(self, data: Data, also: Sequence[str] = ()) -> tuple[Netputs, Reference]:
        """Any units, each matched with the frontier of its group. `also` names further columns to read."""
        new = self.design.apply(data, also if self.by is None else [*also, self.by])
        self.estimator.check(new, spanning=False)
        codes = np.zeros(len(new.z), np.int64) if self.by is None else self.groups[1].get_indexer(new.extras[self.by])
        if (unknown := codes < 0).any():
            raise DataError(
                f"The fit has no frontier for the value of {self.by!r} that {new.units.name(unknown)} has. Give a "
                f"value that it has, such as {self.groups[1].tolist()[-1]!r}, to score against that frontier."
            )
        return new, replace(self.reference, judged_by=codes)

    def showing(self, **options: object) -> "Specification":
        """With options added to the call that could be settled only once the formula was read."""
        given = "".join(f", {name}={value!r}" for name, value in options.items() if value is not None)
        return replace(self, call=f"{self.call.removesuffix(')')}{given})")

    def require_units(self, least: int, model: str) -> None:
        """Refuse a frontier of fewer units."""
        self.netputs.require_units(least, model)
        codes, labels = self.groups
        if (counts := np.bincount(codes)).min() < least:
            group = f"{self.by!r} is {labels[counts.argmin()]}"
            raise DataError(f"{model} needs {least} units, and there are {counts.min()} where {group}. Merge groups.")

    def table(self, columns: Columns) -> pd.DataFrame:
        """A row for each row of the data, which opens with its value of `by`."""
        group = {} if self.by is None else {apart_from(self.by, columns): self.netputs.extras[self.by].array}
        return self.netputs.units.frame(group | columns)

    def facts(self) -> dict[str, str]:
        """The lines that open a summary."""
        return {"Call": self.call, **self.netputs.facts(), "Solved by": str(self.estimator.solver)}

    def panel_facts(self) -> dict[str, str]:
        """The same where a unit has a row for each period, so that what is counted is rows."""
        return {"Rows" if label == "Units" else label: fact for label, fact in self.facts().items()}


def specify(
    verb: str,
    formula: str,
    data: Data,
    id: str | None,
    solver: Solver,
    options: dict[str, Any],
    *,
    roles: Collection[str] = ("bad", "fixed"),
    also: Sequence[str] = (),
    context: str = "refused",
    pools: bool = False,
    **assumed: Any,
) -> Specification:
    """Read the formula, and choose the estimator and the groups by those of the verb's `options` that name them.

    All the options show in the call; `assumed` are those that the verb settles itself. `roles` are the roles that it
    honours, and `also` the further columns that it reads. A verb that `pools` deals with repeated ids itself.
    """
    by = options.get("by")
    columns = also if by is None else [*also, by]
    units = netputs(formula, data, model=f"pf.{verb}", id=id, roles=roles, also=columns, context=context)
    assumptions = {name: options[name] for name in ESTIMATOR_OPTIONS if name in options}
    shown = dict(options)
    if shown.get("frontier") == "dea":
        del shown["frontier"]
    if not units.design.has_role("bad").any():
        shown.pop("disposal", None)
    estimator = choose_estimator(units.design, solver, **assumptions, **assumed)
    spec = Specification(call_text(verb, formula, **shown), units, estimator, by)
    if "time" not in options and not pools:
        warn_of_pooling(units, by, has_by="by" in options)
    return spec


def warn_of_pooling(units: Netputs, by: str | None, has_by: bool) -> None:
    """Labels that repeat are the sign of a panel, whose periods a user may not mean to pool."""
    labels, id = units.units.labels, units.design.id
    if id is None or labels.is_unique:
        return
    repeated = labels.duplicated() if by is None else pd.MultiIndex.from_arrays([labels, units.extras[by]]).duplicated()
    if repeated.any():
        mend = "name their column with by=" if has_by else "pass one period's rows at a time"
        warn(
            f"The ids in {id!r} repeat, for {name_units(labels[repeated].unique())}. Each row counts as a unit, and "
            f"they share a frontier. To keep periods apart, {mend}. To pool them on purpose, leave id out."
        )
