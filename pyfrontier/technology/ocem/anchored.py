"""The default frontier: program (8) on the tangents of a pilot frontier, through an anchor, inside walls."""

from dataclasses import dataclass

import numpy as np

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.core.parallel import slices
from pyfrontier.solvers import OneClassBatch, OneClassSolution, Solver
from pyfrontier.technology.base import ON_FRONTIER, Benchmarks, Points
from pyfrontier.technology.ocem.frontier import OneClassFrontier
from pyfrontier.technology.ocem.hyperplanes import Hyperplanes
from pyfrontier.technology.ocem.row_generation import Inequalities
from pyfrontier.technology.ocem.tangents import TABLE_SIZE, highest, tangent_hyperplanes
from pyfrontier.technology.ocem.tuning import FEWEST_UNITS
from pyfrontier.technology.ocem.walls import productivity_walls, ratio_walls, room_to_walls
from pyfrontier.technology.pilot.coordinates import Roles, distinct_rows, relative_amounts
from pyfrontier.technology.pilot.frontier import Pilot
from pyfrontier.technology.pilot.surface import outperformance

# mu, in standard deviations of the median unit's inefficiency: the less sure the pilot is, the more the one-class
# program may reshape it.
OFFSET = -0.1
LEAST_UNCERTAINTY = 1e-5  # at mu = 0, w would be zero and the technology everything
FAINTEST = 2e-6  # the least that a variable's slack counts for, relative to the one that counts most
LARGEST_SET_UP = 0.95  # as a share of the smallest unit's inputs, which must be left some output


@dataclass(frozen=True, eq=False, kw_only=True)
class AnchoredFrontier(OneClassFrontier):
    """The anchor and the walls are in scaled units, and the hyperplanes measure z / scale from the anchor."""

    signs: Floats  # netputs are these times the data
    anchor: Floats
    walls: Floats
    pilot: Pilot
    holds_all: bool  # whether no outlier was let out

    def distance(self, origin: Floats, direction: Floats, points: Points) -> Floats:
        start, toward = (np.ascontiguousarray(part / self.scale) for part in (origin, direction))
        return np.minimum(self._to_boundary(start - self.anchor, toward), room_to_walls(start, toward, self.walls))

    def outside(self) -> Bools:
        if self.holds_all:
            return np.zeros(len(self.z), bool)
        return super().outside()

    def benchmarks(self, points: Points, weights: Floats) -> Benchmarks:
        """Most points on this frontier have no slack, which a step along each axis shows without a linear program."""
        size = self.size(points.z)
        unsettled = np.zeros(len(size), bool)
        for variable, axis in enumerate(np.eye(len(self.scale))):
            room = self.distance(points.z, size * axis, points)
            unsettled |= (weights[:, variable] > 0) & (np.abs(room) > ON_FRONTIER)
        found = Benchmarks(np.zeros(size.shape), np.full((len(size), 1), -1), np.zeros((len(size), 1)))
        if unsettled.any():
            # Beside a column in billions, the weight of a column in fractions would be lost in rounding.
            least = FAINTEST * (weights * size).max(axis=1, keepdims=True) / size
            weights = np.where(weights > 0, np.maximum(weights, least), 0.0)
            found.slack[unsettled] = super().benchmarks(points.take(unsettled), weights[unsettled]).slack
        return found

    @property
    def _signs(self) -> Floats:
        return self.signs

    def _inequalities(self) -> Inequalities:
        from_anchor = super()._inequalities()
        from_anchor.hinges[:, -1] -= from_anchor.hinges[:, :-1] @ (self.signs * self.anchor)
        return from_anchor._replace(walls=np.c_[self.walls * self.signs, np.zeros(len(self.walls))])


def fit_anchored(
    z: Floats, m: int, solver: Solver, nu: float | None = None, fixed: Bools | None = None, bad: Bools | None = None
) -> AnchoredFrontier:
    """The frontier of the units z, of which a share `nu` may lie outside. A `bad` output counts as an input would."""
    n, d = z.shape
    is_input = np.arange(d) < m
    is_good = ~is_input if bad is None else ~is_input & ~bad
    fixed = np.zeros(d, bool) if fixed is None else fixed
    signs, nu = np.where(is_good, 1.0, -1.0), 1 / (n + 1) if nu is None else nu

    kept = _without_outliers(z[np.lexsort(z.T)], nu, is_input, is_good, fixed)
    scale, amounts = relative_amounts(distinct_rows(kept))
    pilot = Pilot.fit(amounts, Roles.of(amounts, is_input, is_good, fixed))
    units, on_pilot = amounts.T * signs, (amounts * pilot.factors).T * signs

    mu = OFFSET * max(pilot.typical_uncertainty, LEAST_UNCERTAINTY)
    anchor, planes = _anchored(*tangent_hyperplanes(pilot, signs, solver), mu, on_pilot, is_good)
    w, alpha = _solve(units - anchor, planes, mu, solver)
    walls = ratio_walls(on_pilot, is_good)

    def holds(points: Floats) -> Bools:
        return (highest(points, walls.T) <= 0) & (_margins(points - anchor, planes, mu, w) >= 0)

    walls = np.concatenate([walls, productivity_walls(units, is_good, holds, solver)])
    w = np.concatenate([np.zeros(d), w])  # the paper's linear features are not used
    parts = z, m, scale, planes, mu, nu, w, alpha, solver
    return AnchoredFrontier(*parts, signs=signs, anchor=anchor, walls=walls, pilot=pilot, holds_all=len(kept) == n)


def _without_outliers(z: Floats, nu: float, is_input: Bools, is_good: Bools, fixed: Bools) -> Floats:
    """All but the share nu of the units that most outperform the others. At least half stay, and twins go together."""
    leaving = min(int(nu * len(z) + 1e-9), len(z) // 2, len(z) - FEWEST_UNITS)
    if leaving <= 0:
        return z
    _, amounts = relative_amounts(z)
    merit = outperformance(Roles.of(amounts, is_input, is_good, fixed).coordinates(amounts))
    return z[merit < np.sort(merit)[-leaving - 1] + 1e-7]


def _anchored(p: Floats, q: Floats, mu: float, on_pilot: Floats, is_good: Bools) -> tuple[Floats, Hyperplanes]:
    """The anchor, and the hyperplanes as seen from it.

    The anchor makes nothing from a set-up cost, which is the least amount of every input that the hyperplanes admit.
    A last hyperplane, a floor on the mean input, passes through it.
    """
    is_used = ~is_good & on_pilot.any(axis=0)
    smallest = -on_pilot[:, is_used].sum(axis=1).max()  # the least total input
    admitted = ((q - mu) / p[is_used].sum(axis=0)).max()
    set_up = min(max(admitted, 0.0), LARGEST_SET_UP * smallest / is_used.sum())
    anchor = np.where(is_used, -set_up, 0.0)
    p = np.concatenate([p, is_used[:, None] / smallest], axis=1)
    q = np.append(np.minimum(q + anchor @ p[:, :-1], mu), 0.0)  # a hyperplane that cuts off the anchor is raised
    return anchor, Hyperplanes(p, q, np.ones(len(q)), mu)


def _solve(z: Floats, planes: Hyperplanes, mu: float, solver: Solver) -> OneClassSolution:
    """Program (8) with no slack. Only the units within mu of some hyperplane can bind, so it need hold no others."""
    near = highest(z, planes.p, planes.q) > mu
    at_anchor, features = -np.maximum(mu, planes.q), _features(z[near], planes, mu)
    w, alpha = at_anchor.copy(), np.zeros(len(z))
    if near.any():
        solution = solver.fit(OneClassBatch(features[None], at_anchor[None], np.array([np.inf])))
        w, alpha[near] = solution.w[0], solution.alpha[0]
    # Weight on the floor gives every unit room. Add what the solver's tolerance left out, and a little for rounding.
    w[-1] = (1 + 1e-9) * (w[-1] + (-(features @ w) / features[:, -1]).max(initial=0.0))
    return OneClassSolution(w, alpha)


def _features(z: Floats, planes: Hyperplanes, mu: float) -> Floats:
    """phi(z) - phi(anchor), for z measured from the anchor. It is built in place, as it can be large."""
    features = z @ planes.p
    features += planes.q
    np.maximum(features, mu, out=features)
    return np.subtract(np.maximum(mu, planes.q), features, out=features)


def _margins(z: Floats, planes: Hyperplanes, mu: float, w: Floats) -> Floats:
    """w . phi(z) - rho, which is at least zero inside the technology."""
    return np.concatenate([_features(z[piece], planes, mu) @ w for piece in slices(len(z), TABLE_SIZE // len(w))])
