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
SATURATION = 9.0  # past this, more of an input adds nothing
TECHNOLOGIES = ("cobb-douglas", "ces", "linear", "leontief", "saturating", "capacity")


class Sample(NamedTuple):
    x: Floats
    y: Floats
    efficiency: Floats  # the true Farrell output efficiency, noise included


@dataclass(frozen=True)
class Scenario:
    """A process that generates units with a known frontier, for `study` and `frontier_study`.

    Inputs x are uniform on [5, 15], and the output is f(x) / (1 + psi), for an inefficiency psi of at least 0. An
    irrelevant input `a` is always added. The defaults are one of the designs of [1]_.

    Parameters
    ----------
    exponents : sequence of float, default (0.45, 0.35, 0.1)
        The exponent, or weight, of x1, x2 and so on. None may be negative, and one must be positive.
    n : int, default 100
        The number of units.
    technology : {"cobb-douglas", "ces", "linear", "leontief", "saturating", "capacity"}, default "cobb-douglas"
        The form of f. CES has the same returns to scale as Cobb-Douglas, and an elasticity of substitution of 2.
        Under "leontief" the scarcest input sets the output, and one with a larger weight is scarcest more often.
        "saturating" is Cobb-Douglas in min(x, 9), and "capacity" is Cobb-Douglas up to the output of x = 10.
    inefficiency : {"half-normal", "exponential"}, default "half-normal"
        The distribution of psi.
    level : float, default 0.4
        The standard deviation of the normal behind psi, or the mean of the exponential.
    correlation : float, default 0
        Between any two inputs, in a Gaussian copula. At least 0 and below 1.
    sizes : float, default 0
        The standard deviation of the log of a size that multiplies all of a unit's inputs.
    noise : float, default 0
        The standard deviation of the log of an error that multiplies the output.
    outputs : int, default 1
        The number of outputs. With several, their mix is random.
    irrelevant_output : bool, default False
        Add an output `b` that is uniform on [5, 15].
    transformation : {"euclidean", "linear"}, default "euclidean"
        Whether f bounds the Euclidean norm of several outputs, or their sum.

    See Also
    --------
    simulate : Draw one sample as a table.

    References
    ----------
    .. [1] Moragues, Aparicio and Esteve (2023). Ranking the importance of variables in a nonparametric frontier
       analysis using unsupervised machine learning techniques. Mathematics 11(11), 2590.

    Examples
    --------
    >>> pf.Scenario(exponents=(0.6, 0.3), n=50, noise=0.1).input_names
    ['x1', 'x2', 'a']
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
    transformation: str = "euclidean"

    def __post_init__(self) -> None:
        object.__setattr__(self, "exponents", tuple(np.atleast_1d(self.exponents).tolist()))
        for name in ("n", "level", "correlation", "sizes", "noise", "outputs", "irrelevant_output"):
            object.__setattr__(self, name, np.asarray(getattr(self, name)).tolist())  # plain numbers, for JSON
        if not any(self.exponents):
            raise OptionError("exponents needs at least one number above 0.")
        for exponent in self.exponents:
            if exponent != 0:
                check_between("An exponent", exponent, 0, np.inf)
        check_choice("technology", self.technology, TECHNOLOGIES)
        check_choice("transformation", self.transformation, ("euclidean", "linear"))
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
        return [*relevant, "b"] if self.irrelevant_output else relevant

    def importance(self, among: str) -> dict[str, float]:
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
        if self.technology == "leontief":
            needs = (weights[weights > 0] / weights.max()) ** (1 / 3)  # the root lets every input bind at times
            return 10 * (x[:, weights > 0] / needs).min(axis=1) ** weights.sum()
        if self.technology == "saturating":
            x = np.minimum(x, SATURATION)
        output = 10 * (x**weights).prod(axis=1)
        return np.minimum(output, 10 * 10 ** weights.sum()) if self.technology == "capacity" else output

    def draw(self, rng: np.random.Generator) -> Sample:
        """One sample of units."""
        n, x = self.n, self._inputs(rng)
        psi = np.abs(rng.normal(size=n)) if self.inefficiency == "half-normal" else rng.exponential(size=n)
        efficiency = (1 + self.level * psi) * np.exp(self.noise * rng.normal(size=n))
        mix = np.abs(rng.normal(size=(n, self.outputs)))
        size = mix.sum(axis=1) if self.transformation == "linear" else np.sqrt((mix**2).sum(axis=1))
        y = mix * (self.frontier(x) / efficiency / size)[:, None]
        return Sample(x, np.c_[y, rng.uniform(5, 15, n)] if self.irrelevant_output else y, efficiency)

    def _inputs(self, rng: np.random.Generator) -> Floats:
        shape = self.n, len(self.exponents) + 1
        if self.correlation:
            from scipy.special import ndtr

            common, specific = rng.normal(size=(self.n, 1)), rng.normal(size=shape)
            uniform = ndtr(np.sqrt(self.correlation) * common + np.sqrt(1 - self.correlation) * specific)
        else:
            uniform = rng.random(shape)
        return (5 + 10 * uniform) * np.exp(self.sizes * rng.normal(size=(self.n, 1)))


def simulate(
    exponents: tuple[float, ...] = (0.45, 0.35, 0.1), n: int = 100, *, seed: int | None = 0, **design: object
) -> pd.DataFrame:
    """Draw one sample of units with a known frontier.

    Inputs x are uniform on [5, 15], and the output is f(x) / (1 + psi), for an inefficiency psi of at least 0. The
    defaults are one of the designs of [1]_.

    Parameters
    ----------
    exponents : sequence of float, default (0.45, 0.35, 0.1)
        The exponent, or weight, of x1, x2 and so on. None may be negative, and one must be positive.
    n : int, default 100
        The number of units.
    seed : int or None, default 0
        For the random numbers. None draws a fresh seed.
    **design
        Any of these, by name:

        - technology: the form of f, "cobb-douglas" (the default), "ces", "linear", "leontief" (fixed proportions),
          "saturating" (Cobb-Douglas in min(x, 9)) or "capacity" (Cobb-Douglas up to the output of x = 10).
        - inefficiency: the distribution of psi, "half-normal" (the default) or "exponential".
        - level: the standard deviation of the normal behind psi, or the exponential's mean. By default 0.4.
        - correlation: between any two inputs, in a Gaussian copula. By default 0.
        - sizes: the standard deviation of the log of a size that multiplies all of a unit's inputs. By default 0.
        - noise: the standard deviation of the log of an error that multiplies the output. By default 0.
        - outputs: how many there are, by default 1.
        - transformation: f bounds the "euclidean" norm of several outputs (the default), or their "linear" sum.
        - irrelevant_output: True adds an output `b` that is uniform on [5, 15].

    Returns
    -------
    DataFrame
        A row for each unit, with the output `y` (or `y1`, `y2` and so on), the inputs `x1`, `x2` and so on, and an
        irrelevant input `a`.

    See Also
    --------
    Scenario : The same process, for a Monte Carlo study.

    References
    ----------
    .. [1] Moragues, Aparicio and Esteve (2023). Ranking the importance of variables in a nonparametric frontier
       analysis using unsupervised machine learning techniques. Mathematics 11(11), 2590.

    Examples
    --------
    >>> list(pf.simulate(exponents=(0.45, 0.35, 0.1), n=100))
    ['y', 'x1', 'x2', 'x3', 'a']
    """
    check_keywords("simulate", design, ["seed", *(field.name for field in fields(Scenario))])
    scenario = Scenario(exponents, n, **design)  # type: ignore[arg-type]
    x, y, _ = scenario.draw(generator(seed))
    return pd.DataFrame(np.c_[y, x], columns=scenario.output_names + scenario.input_names)
