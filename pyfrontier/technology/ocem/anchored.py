"""The default frontier: program (8) on the tangents of a pilot frontier, through an anchor, inside walls."""

from dataclasses import dataclass

import numpy as np

from pyfrontier.core.arrays import Bools, Floats, Ints
from pyfrontier.core.parallel import slices
from pyfrontier.solvers import OneClassBatch, OneClassSolution, Solver
from pyfrontier.technology.base import ON_FRONTIER, Benchmarks, Points
from pyfrontier.technology.ocem.frontier import OneClassFrontier
from pyfrontier.technology.ocem.hyperplanes import Hyperplanes
from pyfrontier.technology.ocem.tangents import TABLE_SIZE, highest, tangent_hyperplanes
from pyfrontier.technology.ocem.tuning import FEWEST_UNITS
from pyfrontier.technology.ocem.walls import productivity_walls, ratio_walls, room_to_walls
from pyfrontier.technology.pilot.coordinates import Roles, relative_amounts
from pyfrontier.technology.pilot.frontier import Pilot
from pyfrontier.technology.pilot.surface import outperformance
from pyfrontier.technology.polyhedron import Generators

# mu, in standard deviations of the median unit's inefficiency: the less sure the pilot is, the more the one-class
# program may reshape it.
OFFSET = -0.1
LARGEST_SET_UP = 0.95  # as a share of the smallest unit's inputs, which must be left some output


@dataclass(frozen=True, eq=False, kw_only=True)
class AnchoredFrontier(OneClassFrontier):
    """The anchor and the walls are in scaled units, and the hyperplanes measure z / scale from the anchor."""

    signs: Floats  # netputs are these times the data
    anchor: Floats
    walls: Floats
    pilot: Pilot
    kept: Ints  # the rows of z that the frontier must hold, in the order of the pilot's units

    def distance(self, origin: Floats, direction: Floats, points: Points) -> Floats:
        start, toward = (np.ascontiguousarray(part / self.scale) for part in (origin, direction))
        return np.minimum(self._to_boundary(start - self.anchor, toward), room_to_walls(start, toward, self.walls))

    def outside(self) -> Bools:
        if len(self.kept) == len(self.z):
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
            found.slack[unsettled] = super().benchmarks(points.take(unsettled), weights[unsettled]).slack
        return found

    def generators(self, without: Ints | None) -> Generators:
        return self._generators(self.signs, self.anchor, self.walls)


def fit_anchored(
    z: Floats, m: int, solver: Solver, nu: float | None = None, fixed: Bools | None = None, bad: Bools | None = None
) -> AnchoredFrontier:
    """The frontier of the units z, of which a share `nu` may lie outside. A `bad` output counts as an input would."""
    n, d = z.shape
    is_input = np.arange(d) < m
    is_good = ~is_input if bad is None else ~is_input & ~bad
    fixed = np.zeros(d, bool) if fixed is None else fixed
    signs, nu = np.where(is_good, 1.0, -1.0), 1 / (n + 1) if nu is None else nu

    kept = _kept_units(z, nu, is_input, is_good, fixed)
    scale, amounts = relative_amounts(z[kept])
    pilot = Pilot.fit(amounts, Roles.of(amounts, is_input, is_good, fixed))
    units, frontier_points = amounts.T * signs, (amounts * pilot.factors()).T * signs

    mu = OFFSET * pilot.typical_uncertainty
    p, q = tangent_hyperplanes(pilot, signs, solver)
    anchor, planes = _anchor(p, q, mu, frontier_points, is_good)
    w, alpha = _solve(units - anchor, planes, mu, solver)
    walls = ratio_walls(frontier_points, is_good)

    def holds(points: Floats) -> Bools:
        return (highest(points, walls.T) <= 0) & (_margins(points - anchor, planes, mu, w) >= 0)

    walls = np.concatenate([walls, productivity_walls(units, is_good, holds, solver)])
    w = np.concatenate([np.zeros(d), w])  # the paper's linear features are not used
    return AnchoredFrontier(
        z, m, scale, planes, mu, nu, w, alpha, solver, signs=signs, anchor=anchor, walls=walls, pilot=pilot, kept=kept
    )


def _kept_units(z: Floats, nu: float, is_input: Bools, is_good: Bools, fixed: Bools) -> Ints:
    """All but the share nu that stand out most, sorted by value so that not even rounding depends on their order."""
    order = np.lexsort(z.T)
    leaving = min(int(nu * len(z) + 1e-9), len(z) // 2, len(z) - FEWEST_UNITS)
    if leaving <= 0:
        return order
    _, amounts = relative_amounts(z[order])
    merit = outperformance(Roles.of(amounts, is_input, is_good, fixed).coordinates(amounts))
    return order[merit < np.sort(merit)[-leaving - 1] + 1e-7]  # twins stay together


def _anchor(p: Floats, q: Floats, mu: float, points: Floats, is_good: Bools) -> tuple[Floats, Hyperplanes]:
    """The anchor, and the hyperplanes as seen from it.

    It makes nothing from a set-up cost: the least multiple of the typical inputs that every hyperplane admits, but
    less than the smallest of the `points` uses. A last hyperplane, a floor on the inputs, passes through it.
    """
    typical = np.where(is_good | ~points.any(axis=0), 0.0, -1.0)
    smallest = (points @ typical).min() / (typical @ typical)
    set_up = min(max(((q - mu) / -(typical @ p)).max(), 0.0), LARGEST_SET_UP * smallest)
    anchor, floor = set_up * typical, typical / (smallest * -(typical @ typical))
    q = np.append(np.minimum(q + anchor @ p, mu), 0.0)
    return anchor, Hyperplanes(np.concatenate([p, floor[:, None]], axis=1), q, np.ones(len(q)), mu)


def _solve(z: Floats, planes: Hyperplanes, mu: float, solver: Solver) -> OneClassSolution:
    """Program (8) with no slack. Only the units within mu of some hyperplane can bind, so it need hold no others."""
    near = highest(z, planes.p, planes.q) > mu
    at_anchor = -np.maximum(mu, planes.q)
    features = -np.maximum(mu, z[near] @ planes.p + planes.q) - at_anchor
    w, alpha = at_anchor.copy(), np.zeros(len(z))
    if near.any():
        solution = solver.fit(OneClassBatch(features[None], at_anchor[None], np.array([np.inf])))
        w, alpha[near] = solution.w[0], solution.alpha[0]
    # Weight on the floor gives every unit room. Add what the solver's tolerance left out, and never leave it at zero.
    w[-1] += (-(features @ w) / features[:, -1]).max(initial=0.0) - 1e-9 * mu
    return OneClassSolution(w, alpha)


def _margins(z: Floats, planes: Hyperplanes, mu: float, w: Floats) -> Floats:
    """w . phi(z) - rho, which is at least zero inside the technology."""
    at_anchor = np.maximum(mu, planes.q)
    pieces = slices(len(z), TABLE_SIZE // len(w))
    return np.concatenate([(at_anchor - np.maximum(mu, z[piece] @ planes.p + planes.q)) @ w for piece in pieces])
