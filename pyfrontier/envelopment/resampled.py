"""Distances to many small technologies at once, as bootstraps and permutation tests need."""

from dataclasses import replace

import numpy as np

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.envelopment.hull import FEW, Hull
from pyfrontier.envelopment.specification import Envelope
from pyfrontier.envelopment.technology import ray


def steps_against(like: Envelope, samples: Floats, origin: Floats, direction: Floats, size: Floats) -> Floats:
    """`step` in the technology that each sample spans under the rules of `like`: samples x units.

    The other arrays hold the same units for every sample, or a stack with each sample's own.
    """
    count, (n, d) = len(samples), origin.shape[-2:]
    parts = [np.broadcast_to(part, (count, n, d)) for part in (origin, direction, size)]
    if isinstance(like, Hull) and samples.shape[1] <= 2 * FEW:  # larger ones are each worth a sieve of their own
        flat = [part.reshape(-1, d) for part in parts]
        return replace(like, z=samples).project(*flat, sample=np.arange(count).repeat(n)).objective.reshape(count, n)
    return np.array([replace(like, z=sample).step(*units) for sample, *units in zip(samples, *parts, strict=True)])


def farrell_against(like: Envelope, samples: Floats, z: Floats, scaled: Bools) -> Floats:
    """Likewise, the Farrell efficiency of the units z."""
    return like.as_farrell(steps_against(like, samples, *ray(z, scaled), like.size(z)), scaled)


def samples_per_block(n: int) -> int:
    """How many samples of n units make a piece of work that is neither trifling nor slow to interrupt."""
    return max(2_000_000 // (n * (n + 500)), 1)
