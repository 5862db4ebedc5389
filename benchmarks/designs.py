"""Production processes with a known frontier, for judging frontier error and the coverage of intervals.

`STANDARD` holds eighteen textbook processes. `FURTHER` and `CONFIRMING` depart from them in shape, in the spread of
the units and in the inefficiency. `at_random` crosses their features.
"""

from typing import NamedTuple

import numpy as np


class Design(NamedTuple):
    n: int
    inputs: int
    outputs: int
    orientation: str = "output"
    technology: str = "cobb-douglas"
    inefficiency: str = "half-normal"
    spread: str = "uniform"  # of the inputs
    returns: float = 0.8
    by_size: bool = False  # whether small units are less efficient
    transformation: float = 2.0  # the outputs trade off along this norm: 1 is a straight line
    specialists: float = 0.0  # the share of the units that make none of the last output

    def __str__(self) -> str:
        usual = self._field_defaults
        unusual = [
            value if isinstance(value, str) else f"{name} {value}"
            for name, value in self._asdict().items()
            if name in usual and value != usual[name]
        ]
        return ", ".join([f"n {self.n}", f"{self.inputs}+{self.outputs}", *unusual])


STANDARD = [
    Design(50, 1, 1),
    Design(200, 1, 1, "input"),
    Design(50, 3, 1),
    Design(200, 3, 1),
    Design(100, 2, 2, "input", inefficiency="exponential"),
    Design(100, 3, 2, technology="ces", spread="skewed"),
    Design(100, 5, 1, "input", "linear"),
    Design(70, 5, 3, "input", inefficiency="mild"),
    Design(100, 2, 1, "input", inefficiency="off-centre", spread="skewed"),
    Design(100, 3, 1, by_size=True),
    Design(100, 3, 2, "input", spread="skewed", returns=1.0),
    Design(30, 2, 1, technology="ces"),
    Design(100, 2, 1, technology="leontief"),
    Design(100, 3, 2, "input", "leontief"),
    Design(100, 2, 1, technology="set-up"),
    Design(100, 3, 2, "input", "set-up", returns=1.0),
    Design(100, 1, 1, "input", "set-up", returns=0.6),
    Design(100, 2, 1, "input", "set-up", spread="skewed"),
]

FURTHER = [
    Design(100, 2, 1, technology="saturating"),
    Design(150, 1, 1, technology="capacity"),
    Design(100, 3, 1, "input", "facets"),
    Design(400, 2, 1, technology="facets", inefficiency="exponential"),
    Design(100, 3, 1, technology="additive", spread="wide"),
    Design(100, 2, 2, technology="specific"),
    Design(120, 3, 3, "input", "specific", spread="skewed"),
    Design(100, 3, 1, technology="linear", spread="zeros"),
    Design(150, 3, 2, "input", spread="vast", returns=0.9),
    Design(80, 4, 1, inefficiency="uniform", spread="correlated"),
    Design(100, 2, 2, inefficiency="some efficient", transformation=1.0),
    Design(100, 3, 1, "input", inefficiency="gamma", returns=0.5),
    Design(20, 2, 1, "input"),
    Design(60, 6, 2, technology="ces", inefficiency="harsh"),
    Design(500, 2, 1, "input", "leontief", spread="skewed"),
    Design(100, 4, 1, technology="irrelevant", spread="wide"),
    Design(100, 2, 1, spread="clusters", inefficiency="mild"),
    Design(100, 2, 3, "input", "nested", transformation=6.0),
    Design(150, 4, 2, "input", spread="heavy-tailed"),
    Design(100, 2, 3, spread="skewed", specialists=0.3),
]

CONFIRMING = [
    Design(40, 1, 2, "input", "saturating", "exponential"),
    Design(300, 1, 1, "input", "facets", "mild", "wide"),
    Design(60, 3, 1, "output", "capacity", "off-centre", "correlated"),
    Design(250, 4, 2, "output", "nested", "exponential", "skewed"),
    Design(100, 2, 1, "input", "additive", "some efficient", "zeros"),
    Design(1000, 3, 1, "output", "leontief", "half-normal", "wide"),
    Design(50, 4, 4, "output", "specific", "uniform"),
    Design(150, 2, 2, "output", "set-up", "harsh", "clusters"),
    Design(90, 7, 1, "input", "irrelevant", "mild", "correlated"),
    Design(200, 2, 1, "output", "ces", "gamma", "vast", returns=1.0),
    Design(15, 1, 1, "output", "linear", returns=1.0),
    Design(120, 3, 2, "input", "facets", by_size=True, transformation=1.0),
]


# What `at_random` chooses from, for each field of a design. A repeated value is the likelier.
CHOICES = Design(
    n=(30, 50, 70, 100, 100, 150, 250),
    inputs=(1, 2, 2, 3, 3, 4, 5),
    outputs=(1, 1, 2, 2, 3),
    orientation=("input", "output"),
    technology=("cobb-douglas", *sorted({design.technology for design in STANDARD + FURTHER})),
    inefficiency=("half-normal", "exponential", *sorted({design.inefficiency for design in STANDARD + FURTHER})),
    spread=("uniform", "skewed", *sorted({design.spread for design in STANDARD + FURTHER})),
    returns=(0.6, 0.8, 0.8, 1.0),
    by_size=(True, *[False] * 6),
    transformation=(1.0, 2.0, 2.0, 2.0, 4.0),
    specialists=(0.0,),
)


def at_random(count: int, rng: np.random.Generator) -> list[Design]:
    """Designs that nobody chose, for checking a method once its constants are settled."""
    found = []
    while len(found) < count:
        design = Design._make(values[rng.integers(len(values))] for values in CHOICES)
        if _has_known_distances(design):
            found.append(design)
    return found


def _has_known_distances(design: Design) -> bool:
    """Whether the technology is convex, lets every unit make something, and has the distances that `draw` gives."""
    needs = {
        "irrelevant": design.inputs > 1,
        "nested": design.inputs > 1,
        "saturating": design.spread == "uniform",
        "capacity": design.orientation == "output",
        "specific": design.transformation == 2,
    }
    allows_zeros = design.technology in ("linear", "additive") and design.inputs > 1
    return needs.get(design.technology, True) and (allows_zeros or design.spread != "zeros")


def draw(design: Design, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Inputs, outputs, and each unit's true Shephard distance (at least 1) in the design's orientation."""
    x = inputs(design, rng)
    mix = rng.uniform(0.2, 1, (design.n, design.outputs))
    if design.specialists:
        mix[rng.random(design.n) < design.specialists, -1] = 0.0
    mix /= np.linalg.norm(mix, design.transformation, axis=1, keepdims=True)
    y = capacities(design, x) * mix
    wasted = waste(design, rng)
    if design.by_size:
        place = (-np.linalg.norm(y, design.transformation, axis=1)).argsort().argsort()
        wasted *= 0.4 + 1.2 * place / design.n
    distance = np.exp(wasted)
    if design.orientation == "output":
        return x, y / distance[:, None], distance
    return x * distance[:, None], y, distance


def inputs(design: Design, rng: np.random.Generator) -> np.ndarray:
    shape = design.n, design.inputs
    if design.spread == "uniform":
        return rng.uniform(5, 15, shape)
    if design.spread == "wide":
        return rng.uniform(1, 20, shape)
    if design.spread == "zeros":  # a fifth of the units do without the last input
        x = rng.uniform(2, 15, shape)
        x[rng.random(design.n) < 0.2, -1] = 0.0
        return x
    if design.spread == "clusters":
        return rng.choice([6.0, 40.0], (design.n, 1)) * rng.uniform(0.7, 1.4, shape)
    if design.spread == "heavy-tailed":  # a few units have a very odd mix
        return 10 * np.exp(0.9 * rng.normal(size=(design.n, 1)) + 0.3 * rng.standard_t(2.5, shape).clip(-12, 12))
    of_size, of_mix = {"skewed": (0.9, 0.35), "vast": (2.0, 0.6), "correlated": (0.4, 0.12)}[design.spread]
    return 10 * np.exp(of_size * rng.normal(size=(design.n, 1)) + of_mix * rng.normal(size=shape))


def capacities(design: Design, x: np.ndarray) -> np.ndarray:
    """The most that the inputs can make of each output alone. Only "specific" has a column for each output."""
    weights = np.arange(design.inputs, 0, -1.0)
    weights /= weights.sum()
    if design.technology == "specific":
        # The outputs have recipes of their own. The root keeps the set convex for the Euclidean norm.
        recipes = [np.roll(weights, output) for output in range(design.outputs)]
        return np.column_stack([np.prod(x**recipe, axis=1) ** (design.returns / 2) for recipe in recipes])
    return _aggregate(design, x, weights)[:, None] ** design.returns


def _aggregate(design: Design, x: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A concave, increasing index of the inputs."""
    geometric = np.prod(x**weights, axis=1)
    match design.technology:
        case "cobb-douglas":
            return geometric
        case "ces":
            return (x**-1.5 @ weights) ** (-1 / 1.5)
        case "linear":
            return x @ weights
        case "leontief":
            return x.min(axis=1)
        case "set-up":
            return geometric - (4 if design.spread == "uniform" else 0.8 * geometric.min())
        case "saturating":
            return 1 - np.exp(-(geometric - 3) / 4)
        case "capacity":
            return np.minimum(geometric, 10)
        case "facets":
            return np.min([x @ weights, 1.6 * x[:, -1], 4 + 0.6 * x @ weights[::-1]], axis=0)
        case "additive":
            return x ** np.linspace(0.3, 0.9, design.inputs) @ weights
        case "irrelevant":
            return np.sqrt(x[:, 0] * x[:, 1])
        case "nested":
            return np.minimum(1.3 * x[:, 0], np.sqrt(x[:, 1:].mean(axis=1) * x[:, -1]))
    raise ValueError(f"Unknown technology {design.technology!r}")


def waste(design: Design, rng: np.random.Generator) -> np.ndarray:
    """Each unit's log distance."""
    n = design.n
    match design.inefficiency:
        case "half-normal":
            return np.abs(rng.normal(0, 0.35, n))
        case "mild":
            return np.abs(rng.normal(0, 0.15, n))
        case "harsh":
            return np.abs(rng.normal(0, 0.7, n))
        case "off-centre":
            return np.abs(rng.normal(0.2, 0.2, n))
        case "exponential":
            return rng.exponential(0.25, n)
        case "uniform":
            return rng.uniform(0, 0.6, n)
        case "gamma":
            return rng.gamma(2, 0.13, n)
        case "some efficient":
            return rng.exponential(0.3, n) * (rng.random(n) > 0.2)
    raise ValueError(f"Unknown inefficiency {design.inefficiency!r}")
