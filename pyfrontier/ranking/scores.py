"""The DEA scores that several measures of importance start from."""

from functools import partial

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.inference.resampling import against_samples
from pyfrontier.solvers import Solver
from pyfrontier.technology.base import Points, Technology
from pyfrontier.technology.hull import Convex


def output_efficiency(samples: Floats, m: int, solver: Solver, units: Ints | slice = slice(None)) -> Floats:
    """For each sample in a stack, the units' output as a share of the most that VRS DEA allows: from 0 to 1."""
    outputs = np.arange(samples.shape[2]) >= m
    farrell = partial(Technology.farrell, scaled=outputs)
    return 1 / against_samples(Convex(m, solver), farrell, samples, Points(samples[:, units]))


def efficiency_without(z: Floats, m: int, candidates: Ints, solver: Solver) -> Floats:
    """A row of `output_efficiency` for each candidate left out. A column of zeros constrains nothing."""
    samples = z[None].repeat(len(candidates), 0)
    samples[np.arange(len(candidates)), :, candidates] = 0.0
    return output_efficiency(samples, m, solver)


def logs(values: Floats) -> Floats:
    """Centred logs of the magnitudes. A column with zeros is first raised by a tenth of its mean."""
    values = np.abs(values)
    shift = np.where(values.all(axis=0), 0.0, np.maximum(0.1 * values.mean(axis=0), 1e-300))
    logged = np.log(values + shift)
    return logged - logged.mean(axis=0)
