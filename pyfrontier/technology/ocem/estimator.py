"""OCEM as an estimator."""

from dataclasses import dataclass, replace

from pyfrontier.core.arrays import Floats
from pyfrontier.core.entry import generator
from pyfrontier.core.errors import DataError
from pyfrontier.formula import Netputs
from pyfrontier.technology.base import Estimator
from pyfrontier.technology.ocem.frontier import OneClassFrontier
from pyfrontier.technology.ocem.requirements import check_distinct, check_production
from pyfrontier.technology.ocem.tuning import FEWEST_UNITS, tune


@dataclass(frozen=True, eq=False)
class OneClass(Estimator):
    """The fields are the options of `pf.ocem`."""

    mu: float | None = None
    nu: float | None = None
    scale: bool = True
    seed: int | None = 0

    name = "OCEM"
    envelops = False

    def fit(self, z: Floats) -> OneClassFrontier:
        if len(z) < FEWEST_UNITS:
            raise DataError(f"Each OCEM frontier needs at least {FEWEST_UNITS} units, and one would have {len(z)}.")
        tuned = tune(z, self.m, self.scale, generator(self.seed).permutation(len(z)), self.solver, self.mu, self.nu)
        return replace(tuned.machine, grid=tuned.grid)

    def check(self, netputs: Netputs, spanning: bool) -> None:
        if spanning:
            check_production(netputs, "pf.ocem")
            check_distinct(netputs)
        else:
            netputs.require_nonnegative("OCEM's technology has no negative values. Correct it, or use pf.dea.")
