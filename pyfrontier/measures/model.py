"""What every measure starts from: checked units, a solver, and the technology that they span."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Bools, Floats, Ints
from pyfrontier.core.entry import call_text
from pyfrontier.core.errors import DataError
from pyfrontier.envelopment import specification as spec
from pyfrontier.envelopment.hull import Hull
from pyfrontier.formula import Data, Netputs, netputs
from pyfrontier.solvers import Solver


@dataclass(frozen=True, eq=False)
class Model:
    """A measure's checked units and solver."""

    call: str
    units: Netputs
    solver: Solver

    @classmethod
    def of(
        cls,
        name: str,
        formula: str,
        data: Data,
        id: str | None,
        solver: Solver,
        options: Mapping[str, object],
        *,
        roles: Collection[str] = ("fixed",),
        also: Sequence[str] = (),
    ) -> "Model":
        """`roles` are those that the measure honours, `also` the further columns that it reads."""
        units = netputs(formula, data, model=f"pf.{name}", id=id, roles=roles, also=also)
        return cls(call_text(name, formula, **options), units, solver)

    @property
    def z(self) -> Floats:
        return self.units.z

    def hull(self, rts: str, ratios: spec.Ratios | None = None) -> Hull:
        return spec.hull(self.units, rts, self.solver, ratios)

    def envelope(self, rts: str) -> spec.Envelope:
        return spec.envelope(self.units, rts, self.solver)

    def radial(self, orientation: str) -> Bools:
        return spec.radial_side(self.units, orientation)

    def proportional(self, orientation: str) -> Bools:
        """The variables on one side, or with "none" on both, whose slacks can be taken as shares of their values."""
        inputs, outputs = (
            self.radial(side) if orientation in (side, "none") else np.zeros(self.z.shape[1], bool)
            for side in spec.ORIENTATIONS
        )
        self.units.require_positive("A slack cannot be a share of it. Use pf.additive(weights='range').", outputs)
        return inputs | outputs

    def appraisable(self) -> Bools:
        """The inputs, once it is sure that any prices give every unit a ratio of outputs to inputs."""
        self.units.require_units(2, "Peer appraisal")
        inputs = self.radial("input")
        self.units.require_positive("Another unit's prices could make its cost zero. Use pf.dea.", inputs)
        return inputs & ~self.radial("output")

    def groups(self, column: str) -> tuple[Ints, pd.Index]:
        """Each unit's group and the groups' names, once it is sure that the column is no measurement."""
        codes, labels = self.units.groups(column)
        if len(labels) > max(len(codes) / 2, 2):
            raise DataError(f"Column {column!r} has {len(labels)} values for {len(codes)} units. Cut it into bands.")
        return codes, labels

    def facts(self) -> dict[str, str]:
        solved = {"Solved by": str(self.solver)} if self.solver.tally.total() else {}
        return {"Call": self.call, **self.units.facts(), **solved}
