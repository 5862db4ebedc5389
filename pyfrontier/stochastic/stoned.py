"""StoNED: a convex regression, shifted by the mean inefficiency that its residuals show. It scores any units."""

from dataclasses import dataclass

import numpy as np

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.formula import Context, Data, Netputs
from pyfrontier.solvers import Solver
from pyfrontier.stochastic.cnls import ConvexFit
from pyfrontier.stochastic.decomposition import Decomposition


def arguments(z: Floats, explained: int) -> Floats:
    """The other netputs, negated. The explained netput is an increasing concave function of them."""
    return -np.delete(z, explained, axis=1)


def check_units(netputs: Netputs, explained: int, is_multiplicative: bool, is_crs: bool) -> None:
    is_explained, is_input = np.arange(len(netputs.names)) == explained, netputs.design.is_input
    if is_multiplicative:
        netputs.require_positive("Multiplicative errors take its log. Use error='additive'.", is_explained)
    if is_crs:
        netputs.require_nonnegative("rts='crs' scales units, so it needs a true zero. Use rts='vrs'.", ~is_explained)
        netputs.require_some_positive(is_input != is_input[explained], "Leave those rows out, or use rts='vrs'.")


@dataclass(frozen=True, eq=False)
class Stoned:
    """The regression is of netputs. What goes in and out here has the data's own signs."""

    regression: ConvexFit
    explained: int
    is_cost: bool
    context: Context | None
    solver: Solver
    split: Decomposition = Decomposition(0.0, 0.0)  # noqa: RUF009

    @property
    def sign(self) -> float:
        return -1.0 if self.is_cost else 1.0

    @property
    def fitted(self) -> Floats:
        return self.sign * self.regression.fitted

    def predict(self, netputs: Netputs, data: Data) -> Floats:
        """The regression at other units."""
        check_units(netputs, self.explained, self.regression.is_multiplicative, self.regression.coordinates.is_crs)
        return self.at(netputs.z, None if self.context is None else self.context.apply(netputs, data)[:, 1:])

    def at(self, z: Floats, context: Floats | None = None) -> Floats:
        """The regression at any netputs, by default in the central context."""
        context = self.regression.centre if context is None else context
        return self.sign * self.regression.predict(arguments(z, self.explained), context, self.solver)

    def shifted(self, fitted: Floats) -> Floats:
        """The frontier."""
        shift = self.sign * self.split.shift
        return fitted * np.exp(shift) if self.regression.is_multiplicative else fitted + shift

    def residuals(self, netputs: Netputs, fitted: Floats) -> Floats:
        observed = netputs.values[:, self.explained]
        return np.log(observed / fitted) if self.regression.is_multiplicative else observed - fitted

    def scores(self, netputs: Netputs, fitted: Floats) -> tuple[Floats, Floats]:
        """Inefficiency and efficiency. Under additive errors, that is the ratio of frontier and noise-free value."""
        known = ~np.isnan(fitted)
        u, efficiency = np.full((2, len(fitted)), np.nan)
        shortfall = self.split.shift - self.sign * self.residuals(netputs, fitted)
        u[known], efficiency[known] = self.split.scores(shortfall[known])
        if self.regression.is_multiplicative:
            return u, efficiency
        frontier = self.shifted(fitted)
        lesser, greater = (frontier, frontier + u) if self.is_cost else (frontier - u, frontier)
        return u, np.divide(lesser, greater, out=np.where(u == 0, 1.0, np.nan), where=lesser > 0)

    def explain_missing(self, netputs: Netputs, missing: Bools) -> str:
        if not missing.any():
            return ""
        return (
            f"Additive inefficiency is as large as the whole {'cost' if self.is_cost else 'output'} of "
            f"{netputs.units.name(missing)}, so efficiency, a ratio, is missing there. Read .inefficiency, which is in "
            "the data's units, or, if all its values are positive, use error='multiplicative', which suits units of "
            "different sizes."
        )
