"""How often the intervals for productivity change cover a known truth. calibration.py runs this study."""

from functools import partial
from typing import NamedTuple

import designs
import numpy as np
from calibrate_intervals import REPLICATIONS, coverage, largest_step, over_designs, table
from designs import Design
from scipy.special import ndtr
from trials import QUIET

import pyfrontier as pf


class PanelDesign(NamedTuple):
    """`design` in every period, with a frontier that rises by 3% a period."""

    design: Design
    periods: int
    persistence: float  # the correlation of a unit's inefficiency from one period to the next, as normal scores
    bias: float = 0.0  # each period, the first input becomes this much more productive and the last as much less
    drift: float = 0.1  # the standard deviation of the change in each log input

    @property
    def rts(self):
        return "crs" if self.design.returns == 1 else "vrs"


PANELS = [
    PanelDesign(Design(50, 2, 1, returns=1.0), 2, 0.0),
    PanelDesign(Design(50, 2, 1, returns=1.0), 3, 0.9),
    PanelDesign(Design(100, 1, 1, returns=1.0), 2, 0.5),
    PanelDesign(Design(100, 3, 2, "input", "ces", "exponential", "skewed", 1.0), 2, 0.7, bias=0.1),
    PanelDesign(Design(25, 3, 1, inefficiency="mild", returns=1.0), 5, 0.7),
    PanelDesign(Design(60, 2, 1, technology="leontief", returns=1.0), 3, 0.5, bias=0.05, drift=0.2),
    PanelDesign(Design(80, 2, 2, inefficiency="gamma"), 2, 0.8, drift=0.05),
    PanelDesign(Design(60, 2, 1, "input", "linear", "uniform", returns=0.7), 3, 0.3),
]


def capacity(panel, x, period):
    """The largest norm of the outputs that the inputs x can make in a period."""
    tilt = np.exp(panel.bias * np.multiply.outer(period, np.linspace(1, -1, x.shape[1])))
    return 1.03**period * designs.capacities(panel.design, x * tilt)[:, 0]


def draw(panel, rng):
    """Inputs and outputs, as periods x units x variables."""
    design, rho = panel.design, panel.persistence
    x, normal = designs.inputs(design, rng), rng.normal(size=design.n)
    mix = rng.uniform(0.2, 1, (design.n, design.outputs))
    wastes = np.sort(designs.waste(design._replace(n=10_000), rng))
    inputs, outputs = [], []
    for period in range(panel.periods):
        distance = np.exp(np.quantile(wastes, ndtr(normal)))[:, None]
        y = capacity(panel, x, period)[:, None] * mix / np.linalg.norm(mix, axis=1, keepdims=True)
        inputs.append(x if design.orientation == "output" else x * distance)
        outputs.append(y / distance if design.orientation == "output" else y)
        x, mix = (part * np.exp(panel.drift * rng.normal(size=part.shape)) for part in (x, mix))
        normal = rho * normal + np.sqrt(1 - rho**2) * rng.normal(size=design.n)
    return np.array(inputs), np.array(outputs)


def true_step(panel, x, y, period, less_x, more_y):
    return largest_step(partial(capacity, panel, period=period), x, y, less_x, more_y)


def true_distance(index, panel, x, y, period):
    """0 on the frontier, and in logs for a ratio."""
    if index == "Luenberger":
        return true_step(panel, x, y, period, x, y)
    if index == "Malmquist-Luenberger":  # the last input is the bad output
        return np.log1p(true_step(panel, x, y, period, x * (np.arange(x.shape[1]) == x.shape[1] - 1), y))
    if panel.design.orientation == "input":
        return -np.log1p(-true_step(panel, x, y, period, x, 0 * y))
    return np.log1p(true_step(panel, x, y, period, 0 * x, y))


def true_parts(index, reference, panel, x, y):
    """The change and its two parts, for the pairs by unit and then by period. The frontiers never fall back."""

    def gain(t, earlier_frontier, later_frontier):
        earlier = true_distance(index, panel, x[t], y[t], earlier_frontier)
        return earlier - true_distance(index, panel, x[t + 1], y[t + 1], later_frontier)

    def change(t):
        frontiers = [panel.periods - 1] if reference == "global" else [t, t + 1]
        return np.mean([gain(t, frontier, frontier) for frontier in frontiers], axis=0)

    steps = range(panel.periods - 1)
    total, catching_up = np.ravel([change(t) for t in steps], "F"), np.ravel([gain(t, t, t + 1) for t in steps], "F")
    parts = np.array([total, catching_up, total - catching_up])
    return parts if index == "Luenberger" else np.exp(parts)


def fit_index(index, reference, panel, x, y):
    formula, data = table(np.vstack(x), np.vstack(y))
    data["period"], data["unit"] = np.divmod(np.arange(len(data)), panel.design.n)
    options = {"id": "unit", "time": "period", "reference": reference, "rts": panel.rts, **QUIET}
    if index == "Luenberger":
        return pf.luenberger(formula, data, **options)
    if index == "Malmquist-Luenberger":
        rest, _, last = formula.rpartition(" + ")
        return pf.malmquist(f"bad({last}) + {rest}", data, **options)
    return pf.malmquist(formula, data, orientation=panel.design.orientation, **options)


def panel_trial(index, reference, seed, panel):
    x, y = draw(panel, np.random.default_rng([seed, PANELS.index(panel)]))
    result = fit_index(index, reference, panel, x, y).bootstrap(REPLICATIONS, seed=seed, **QUIET)
    names = ["luenberger" if index == "Luenberger" else "malmquist", "efficiency_change", "technical_change"]
    found = {}
    for label, name, truth in zip(["index", *names[1:]], names, true_parts(index, reference, panel, x, y), strict=True):
        covered = coverage(result.part(name), truth, geometric=index != "Luenberger")
        found |= {f"{label}, {figure}": value for figure, value in covered.items()}
    return found


def productivity_intervals():
    """A frontier that only rises makes the last period's the global one, so biased change is left out there."""
    neutral = [panel for panel in PANELS if not panel.bias]
    cases = [
        ("Malmquist", "adjacent", PANELS, 5),
        ("Luenberger", "adjacent", PANELS, 2),
        ("Malmquist-Luenberger", "global", [panel for panel in neutral if panel.design.inputs > 1], 3),
    ]
    return {
        f"{index}, {reference}": over_designs(partial(panel_trial, index, reference), panels, samples)
        for index, reference, panels, samples in cases
    }
