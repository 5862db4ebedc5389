"""OCEM as an estimator: the default, and the paper's."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pyfrontier.core.arrays import Bools, Floats, Ints
from pyfrontier.core.entry import generator
from pyfrontier.core.errors import DataError
from pyfrontier.formula import Design, Netputs
from pyfrontier.solvers import Solver
from pyfrontier.technology.base import Estimator
from pyfrontier.technology.ocem.anchored import AnchoredFrontier, fit_anchored
from pyfrontier.technology.ocem.frontier import OneClassFrontier
from pyfrontier.technology.ocem.requirements import check_distinct, check_production
from pyfrontier.technology.ocem.tuning import FEWEST_UNITS, tune


@dataclass(frozen=True, eq=False)
class _Ocem(Estimator):
    name = "OCEM"
    envelops = False

    def check(self, netputs: Netputs, spanning: bool) -> None:
        if spanning:
            check_production(netputs, "pf.ocem")
            check_distinct(netputs)
        else:
            netputs.require_nonnegative("OCEM's technology has no negative values. Correct it, or use pf.dea.")


@dataclass(frozen=True, eq=False)
class OneClass(_Ocem):
    """The default. Up to a share `nu` of the units may lie outside; `fixed` and `bad` mark variables' roles."""

    nu: float | None = None
    fixed: Bools | None = None
    bad: Bools | None = None

    @classmethod
    def of(cls, design: Design, solver: Solver, nu: float | None = None) -> Self:
        return cls(design.m, solver, nu, design.has_role("fixed"), design.has_role("bad"))

    def fit(self, z: Floats) -> AnchoredFrontier:
        _require_units(z)
        return fit_anchored(z, self.m, self.solver, self.nu, self._unscaled(z), self.bad)

    def _unscaled(self, z: Floats) -> Bools:
        """The fixed variables, and any constant beside others that vary: it is no part of a unit's size."""
        fixed = np.zeros(z.shape[1], bool) if self.fixed is None else self.fixed
        varies, is_input = (z != z[0]).any(axis=0), np.arange(z.shape[1]) < self.m
        free = varies & ~fixed if self.bad is None else varies & ~fixed & ~self.bad
        return fixed | (~varies & np.where(is_input, free[is_input].any(), free[~is_input].any()))


@dataclass(frozen=True, eq=False)
class PaperOneClass(_Ocem):
    """The paper's method. `by_name` lists the variables in the order of their names."""

    by_name: Ints
    mu: float | None
    nu: float | None
    scale: bool
    seed: int | None

    def fit(self, z: Floats) -> OneClassFrontier:
        _require_units(z)
        # The split is dealt to the units in sorted order, so that the order of the rows cannot change it.
        split = np.lexsort(z.T[self.by_name[::-1]])[generator(self.seed).permutation(len(z))]
        tuned = tune(z, self.m, self.scale, split, self.solver, self.mu, self.nu)
        return replace(tuned.machine, grid=tuned.grid)


def _require_units(z: Floats) -> None:
    if len(z) < FEWEST_UNITS:
        raise DataError(f"Each OCEM frontier needs at least {FEWEST_UNITS} units, and one would have {len(z)}.")
