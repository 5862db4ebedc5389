"""One Markov chain: where it starts, which model it keeps, how it settles, and its draws."""

from collections.abc import Sequence

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.inference.calibrated.inefficiency import shapes
from pyfrontier.inference.calibrated.model import INTERCEPT, FrontierModel, ridge
from pyfrontier.inference.calibrated.sampler import State, Terms, advance

SWEEPS_TO_SETTLE = 300  # and one more for every two units
SWEEPS_BETWEEN_DRAWS = 6
FIRST_AMPLITUDE = 0.3  # of a curve, when it is added
FARTHEST = np.log(100)  # that a point off the sample may be from a frontier, beyond the farthest unit


def drawn_distances(models: Sequence[FrontierModel], count: int, rng: np.random.Generator) -> Floats:
    """Draws x points: the log distance to each of `count` frontiers, from one of some rival `models`.

    A chain starts in each, and the one that fits best after a while goes on. That choice is partly luck, so where the
    data cannot tell the models apart, repeated calls use them all.
    """
    settle = SWEEPS_TO_SETTLE + models[0].n // 2
    rivals = [Chain(model, rng) for model in models]
    for chain in rivals:
        # The planes go first, because a curve that has bent round a kink is slow to give it up.
        chain.advance(settle // 3, learn_shape=False)
    chain = min(rivals, key=Chain.misfit)
    chain.add_curves()
    chain.advance(settle // 6, learn_shape=False)
    chain.advance(settle // 2)
    return np.array([chain.next_distances() for _ in range(count)])


class Chain:
    """It starts with no curves."""

    def __init__(self, model: FrontierModel, rng: np.random.Generator) -> None:
        self._model, self._sample, self._rng = model, model.sample_terms(), rng
        self._state = _start(self._sample, model.productivity[: model.n])

    def advance(self, sweeps: int, learn_shape: bool = True) -> None:
        advance(self._state, self._sample, shapes(), sweeps, learn_shape, self._rng)

    def add_curves(self) -> None:
        self._model = self._model.with_curves()
        self._sample, linear = self._model.sample_terms(), self._state.coefficients
        coefficients = np.append(linear, np.zeros(len(self._sample.smooth) - len(linear)))
        amplitudes = np.full(len(self._sample.curve_starts) - 1, FIRST_AMPLITUDE)
        self._state = self._state._replace(coefficients=coefficients, amplitudes=amplitudes)

    def misfit(self) -> float:
        """The sum of squared inefficiencies, which is least where their half-normal likelihood is greatest."""
        return float(self._state.inefficiency @ self._state.inefficiency)

    def next_distances(self) -> Floats:
        self.advance(SWEEPS_BETWEEN_DRAWS)
        state, terms = self._state, self._model.terms
        amplitudes = np.repeat(np.append(1.0, state.amplitudes), np.diff(terms.curve_starts, prepend=0))
        heights = (amplitudes * state.coefficients) @ terms.smooth + (state.planes @ terms.plane).min(axis=0)
        limit = state.inefficiency.max() + FARTHEST
        return np.asarray(np.clip(heights - self._model.productivity, -limit, limit))


def _start(sample: Terms, productivity: Floats) -> State:
    """A regression, lifted just above every unit."""
    coefficients = ridge(sample.smooth.T, productivity)
    below = coefficients @ sample.smooth - productivity
    lift = 0.01 - below.min()
    coefficients[0] += lift / INTERCEPT
    return State.start(sample, coefficients, below + lift)
