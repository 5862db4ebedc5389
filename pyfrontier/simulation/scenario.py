"""Data-generating processes with a known frontier."""

from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats
from pyfrontier.core.checks import check_between, check_choice, check_count, check_flag
from pyfrontier.core.entry import check_keywords, generator
from pyfrontier.core.errors import OptionError

CES_POWER = 0.5  # an elasticity of substitution of 2


class Sample(NamedTuple):
    x: Floats
    y: Floats
    efficiency: Floats  # the true Farrell output efficiency, noise included


@dataclass(frozen=True)
class Scenario:
    """A process that makes units. The defaults are those of Moragues, Aparicio and Esteve (2023).

    Inputs are uniform on [5, 15], and the output is f(x) / (1 + psi), for an inefficiency psi.

    Parameters
    ----------
    exponents : sequence of float
        The exponent, or weight, of x1, x2 and so on. An irrelevant input `a` is always added.
    n : int
        The number of units.
    technology : {"cobb-douglas", "ces", "linear"}
        CES has the same returns to scale as Cobb-Douglas, and an elasticity of substitution of 2.
    inefficiency : {"half-normal", "exponential"}
    level : float
        The standard deviation of the normal behind psi, or the mean of the exponential.
    correlation : float
        Between any two inputs, in a Gaussian copula.
    sizes : float
        The standard deviation of the log of a size that multiplies all of a unit's inputs.
    noise : float
        The standard deviation of the log of an error that multiplies the output.
    outputs : int
        With several, f bounds their Euclidean norm, and their mix is random.
    irrelevant_output : bool
        Add an output `b` that is uniform on [5, 15].
    """

    exponents: tuple[float, ...] = (0.45, 0.35, 0.1)
    n: int = 100
    technology: str = "cobb-douglas"
    inefficiency: str = "half-normal"
    level: float = 0.4
    correlation: float = 0.0
    sizes: float = 0.0
    noise: float = 0.0
    outputs: int = 1
    irrelevant_output: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "exponents", tuple(np.atleast_1d(self.exponents).tolist()))
        for name in ("n", "level", "correlation", "sizes", "noise", "outputs", "irrelevant_output"):
            object.__setattr__(self, name, np.asarray(getattr(self, name)).tolist())  # plain numbers, for JSON
        if not self.exponents:
            raise OptionError("exponents needs at least one number.")
        for exponent in filter(None, self.exponents) if any(self.exponents) else self.exponents:
            check_between("An exponent", exponent, 0, np.inf)
        check_choice("technology", self.technology, ("cobb-douglas", "ces", "linear"))
        check_choice("inefficiency", self.inefficiency, ("half-normal", "exponential"))
        check_count("n", self.n, least=2)
        check_count("outputs", self.outputs)
        check_flag("irrelevant_output", self.irrelevant_output)
        for name, most in {"level": np.inf, "correlation": 1, "sizes": np.inf, "noise": np.inf}.items():
            if getattr(self, name) != 0:
                check_between(name, getattr(self, name), 0, most)

    @property
    def input_names(self) -> list[str]:
        return [*(f"x{k + 1}" for k in range(len(self.exponents))), "a"]

    @property
    def output_names(self) -> list[str]:
        relevant = ["y"] if self.outputs == 1 else [f"y{k + 1}" for k in range(self.outputs)]
        return relevant + ["b"] * self.irrelevant_output

    def worth(self, among: str) -> dict[str, float]:
        """The true importance of each of the "inputs" or "outputs"."""
        if among == "inputs":
            return dict(zip(self.input_names, [*self.exponents, 0.0], strict=True))
        return {name: float(name != "b") for name in self.output_names}

    def frontier(self, x: Floats) -> Floats:
        """f(x): the most that the inputs can make."""
        weights = np.array(self.exponents)
        x = x[:, : len(weights)]
        if self.technology == "linear":
            return 10 * (x * weights).sum(axis=1)
        if self.technology == "ces":
            return 10 * (x**CES_POWER * weights / weights.sum()).sum(axis=1) ** (weights.sum() / CES_POWER)
        return 10 * (x**weights).prod(axis=1)

    def draw(self, rng: np.random.Generator) -> Sample:
        n, x = self.n, self._inputs(rng)
        half_normal = self.inefficiency == "half-normal"
        efficiency = 1 + self.level * (np.abs(rng.normal(size=n)) if half_normal else rng.exponential(size=n))
        efficiency *= np.exp(self.noise * rng.normal(size=n))
        mix = np.abs(rng.normal(size=(n, self.outputs)))
        y = mix * (self.frontier(x) / efficiency / np.sqrt((mix**2).sum(axis=1)))[:, None]
        return Sample(x, np.c_[y, rng.uniform(5, 15, n)] if self.irrelevant_output else y, efficiency)

    def _inputs(self, rng: np.random.Generator) -> Floats:
        shape = self.n, len(self.exponents) + 1
        if self.correlation:
            from scipy.special import ndtr

            common, own = rng.normal(size=(self.n, 1)), rng.normal(size=shape)
            uniform = ndtr(np.sqrt(self.correlation) * common + np.sqrt(1 - self.correlation) * own)
        else:
            uniform = rng.random(shape)
        return (5 + 10 * uniform) * np.exp(self.sizes * rng.normal(size=(self.n, 1)))


def simulate(
    exponents: tuple[float, ...] = (0.45, 0.35, 0.1), n: int = 100, *, seed: int | None = 0, **design: object
) -> pd.DataFrame:
    """Draw one sample with a known frontier.

    Parameters
    ----------
    exponents, n, **design
        The arguments of `Scenario`.
    seed : int, optional

    Examples
    --------
    >>> list(pf.simulate(exponents=(0.45, 0.35, 0.1), n=100))
    ['y', 'x1', 'x2', 'x3', 'a']
    """
    check_keywords("simulate", design, ["seed", *(field.name for field in fields(Scenario))])
    scenario = Scenario(exponents, n, **design)  # type: ignore[arg-type]
    x, y, _ = scenario.draw(generator(seed))
    return pd.DataFrame(np.c_[y, x], columns=scenario.output_names + scenario.input_names)
