"""The DEA scores that several measures of importance start from."""

from functools import partial

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.inference.resampling import against_samples
from pyfrontier.ranking.problem import Problem
from pyfrontier.solvers import Solver
from pyfrontier.technology.base import Points, Technology
from pyfrontier.technology.hull import Convex


def output_efficiency(problem: Problem, samples: Floats, solver: Solver, units: Ints | slice = slice(None)) -> Floats:
    """For each sample in a stack, the units' output as a share of the most that VRS DEA allows: from 0 to 1."""
    farrell = partial(Technology.farrell, scaled=problem.scaled)
    return 1 / against_samples(Convex(problem.m, solver), farrell, samples, Points(samples[:, units]))


def efficiency_without(problem: Problem, candidates: Ints, solver: Solver) -> Floats:
    """A row of `output_efficiency` for each candidate left out. A column of zeros constrains nothing."""
    samples = problem.z[None].repeat(len(candidates), 0)
    samples[np.arange(len(candidates)), :, candidates] = 0.0
    return output_efficiency(problem, samples, solver)
