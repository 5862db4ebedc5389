"""The slacks-based measure of a network (Tone and Tsutsui 2009), and so of a chain of periods (2010).

Each stage has the numerator 1 - mean input share and the denominator 1 + mean output share, where a share is a slack
over the unit's own value. The overall score is the least ratio of their weighted sums. Multiplying every variable by
t = 1 / denominator makes such a ratio linear (Charnes and Cooper), so a program's variables are t, and t times each
share.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pyfrontier.core.arrays import Bools, Columns, Floats, Ints
from pyfrontier.measures.network import NetworkMeasure, among_optima
from pyfrontier.measures.slacks import least_positive
from pyfrontier.solvers import LinearBatch
from pyfrontier.solvers.uniqueness import has_unique_solution
from pyfrontier.technology.base import snapped
from pyfrontier.technology.network import Linked

SCORED = {"input": ("input",), "output": ("output", "bad"), "none": ("input", "output", "bad")}


class Shares(NamedTuple):
    """The slacks that are variables of the program. Every part has an entry for each."""

    column: Ints
    sign: Floats  # 1 if it is a rise of the netput, and -1 if it is a fall
    in_numerator: Bools
    in_denominator: Bools


@dataclass(frozen=True, eq=False)
class NetworkSlacks(NetworkMeasure):
    orientation: str
    weights: Floats  # of the stages; they sum to 1
    shares: Shares

    @classmethod
    def of(cls, technology: Linked, orientation: str, weights: Floats) -> "NetworkSlacks":
        column = np.flatnonzero(technology.network.has_kind(*SCORED[orientation]))
        is_input = technology.network.has_kind("input")[column]
        return cls(technology, orientation, weights, Shares(column, np.ones(len(column)), is_input, ~is_input))

    def solve(self, z: Floats) -> Columns:
        numerators, denominators = self._fractions(z)
        batch = self._most(z, -self.weights @ numerators, self.weights @ denominators)
        out = self.technology.solver.solve(batch)
        variables, efficiency = out.variables[..., None], snapped(0.0 - out.objective)
        one_stage_is_scored = len(np.unique(self._stage)) == 1  # then its score follows from the overall one
        return {
            "efficiency": efficiency,
            "stages": (numerators @ variables / (denominators @ variables).clip(1e-300))[..., 0],
            "unique": has_unique_solution(batch, out) | one_stage_is_scored | (efficiency == 1),
        }

    def stage_range(self, z: Floats, efficiency: Floats, stage: int) -> Floats:
        if stage not in self._stage:
            return np.ones((len(z), 2))
        numerator, denominator = (part[:, stage] for part in self._fractions(z))
        low = 0.0 - self._most_among_optima(z, efficiency, -numerator, denominator)
        return np.c_[low, self._most_among_optima(z, efficiency, numerator, denominator)]

    def adjusted(self, z: Floats, efficiency: Floats, free: Ints) -> Floats:
        """The greatest score among the optimal solutions, once the `free` columns count too.

        An excess over the peers' combination counts as an input's slack, and a shortage as an output's.
        """
        technology = replace(self.technology, network=self.technology.network.holding(free))
        column, sign = np.tile(free, 2), np.repeat([-1.0, 1.0], len(free))

        def with_gaps(excess_counts: bool, shortage_counts: bool) -> NetworkSlacks:
            gaps = Shares(column, sign, (sign < 0) & excess_counts, (sign > 0) & shortage_counts)
            shares = Shares._make(map(np.concatenate, zip(self.shares, gaps, strict=True)))
            return replace(self, technology=technology, shares=shares)

        plain, adjusted = with_gaps(False, False), with_gaps(self.orientation != "output", self.orientation != "input")
        scores = np.empty(len(z))
        for some in plain.batches(len(z)):
            scores[some] = plain._most_among_optima(z[some], efficiency[some], *adjusted._overall(z[some]))
        return snapped(scores)

    def _most_among_optima(self, z: Floats, efficiency: Floats, numerator: Floats, denominator: Floats) -> Floats:
        """The largest ratio among the solutions that give each unit its overall score."""
        overall_numerator, overall_denominator = self._overall(z)

        def maximise(units: Ints, tilt: float) -> tuple[Floats, Floats]:
            loss = overall_numerator[units] - efficiency[units, None] * overall_denominator[units]
            out = self.technology.solver.solve(self._most(z[units], tilt * numerator[units] - loss, denominator[units]))
            goal, lost = np.einsum("ake,ke->ak", [numerator[units], loss], out.variables)
            return goal, lost

        return among_optima(maximise, len(z))

    def _most(self, z: Floats, numerator: Floats, denominator: Floats) -> LinearBatch:
        """Maximise the numerator while the denominator, in a last row, is 1. Both are units x variables."""
        technology, shares, rows = self.technology, self.shares, len(self.technology.equal)
        columns = np.zeros((*numerator.shape, rows + 1))
        columns[:, 0, :rows] = -technology.own(z)
        columns[:, 1 + np.arange(len(shares.column)), technology.row_of(shares.column)] = -shares.sign * self._bases(z)
        columns[..., rows] = denominator
        return LinearBatch.of(
            np.pad(technology.reference, [(0, 1), (0, 0)]),
            np.c_[np.zeros((len(z), rows)), np.ones(len(z))],
            np.c_[technology.size(z), np.ones(len(z))],
            columns=columns,
            objective=numerator,
            equal=np.append(technology.equal, True),
        )

    def _overall(self, z: Floats) -> tuple[Floats, Floats]:
        """Units x variables: the coefficients of the overall numerator, and those of the denominator."""
        numerators, denominators = self._fractions(z)
        return self.weights @ numerators, self.weights @ denominators

    def _fractions(self, z: Floats) -> tuple[Floats, Floats]:
        """Units x stages x variables: the coefficients of each stage's numerator, and those of its denominator."""
        in_stage = self._stage == np.arange(len(self.weights))[:, None]
        has_base, t = self._bases(z)[:, None] > 0, np.ones((len(z), len(self.weights), 1))

        def mean(counted: Bools) -> Floats:
            return has_base * (counted / counted.sum(axis=1, keepdims=True).clip(1))

        inputs, outputs = in_stage & self.shares.in_numerator, in_stage & self.shares.in_denominator
        return np.dstack([t, -mean(inputs)]), np.dstack([t, mean(outputs)])

    def _bases(self, z: Floats) -> Floats:
        """Units x shares: what each slack is a share of. As in `SlacksBased`, a good output of zero has a stand-in."""
        return np.where(z == 0, self._stand_ins, np.abs(z))[:, self.shares.column]

    @cached_property
    def _stand_ins(self) -> Floats:
        return np.concatenate([least_positive(hull.z) for hull in self.technology.hulls])

    @property
    def _stage(self) -> Ints:
        return self.technology.network.stage[self.shares.column]
