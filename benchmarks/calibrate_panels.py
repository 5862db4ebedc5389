"""How often the intervals for productivity change cover a known truth. calibration.py runs this study."""

from functools import partial
from typing import NamedTuple

import designs
import numpy as np
from calibrate_intervals import POPULATION, coverage, largest_step, over_designs, table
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
    PanelDesign(Design(70, 3, 1, technology="nested", spread="skewed", returns=1.0), 2, 0.6, drift=0.15),
    PanelDesign(Design(80, 2, 1, technology="facets", inefficiency="exponential"), 2, 0.7),
]


def capacity(panel, x, period):
    """The largest norm of the outputs that the inputs x can make in a period."""
    tilt = np.exp(panel.bias * np.multiply.outer(period, np.linspace(1, -1, x.shape[1])))
    return 1.03**period * designs.capacities(panel.design, x * tilt)[:, 0]


def draw(panel, rng):
    """Inputs and outputs, as periods x units x variables; and the same with each unit moved on to its frontier."""
    design, rho = panel.design, panel.persistence
    x, normal = designs.inputs(design, rng), rng.normal(size=design.n)
    mix = rng.uniform(0.2, 1, (design.n, design.outputs))
    wastes = np.sort(designs.waste(design._replace(n=10_000), rng))
    observed, efficient = [], []
    for period in range(panel.periods):
        distance = np.exp(np.quantile(wastes, ndtr(normal)))[:, None]
        y = capacity(panel, x, period)[:, None] * mix / np.linalg.norm(mix, axis=1, keepdims=True)
        observed.append(np.c_[x, y / distance] if design.orientation == "output" else np.c_[x * distance, y])
        efficient.append(np.c_[x, y])
        x, mix = (part * np.exp(panel.drift * rng.normal(size=part.shape)) for part in (x, mix))
        normal = rho * normal + np.sqrt(1 - rho**2) * rng.normal(size=design.n)
    return [np.split(np.array(units), [design.inputs], axis=2) for units in (observed, efficient)]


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
        frontiers = {"global": [panel.periods - 1], "biennial": [t + 1]}.get(reference, [t, t + 1])
        return np.mean([gain(t, frontier, frontier) for frontier in frontiers], axis=0)

    steps = range(panel.periods - 1)
    total, catching_up = np.ravel([change(t) for t in steps], "F"), np.ravel([gain(t, t, t + 1) for t in steps], "F")
    parts = np.array([total, catching_up, total - catching_up])
    return parts if index == "Luenberger" else np.exp(parts)


def fit_index(index, reference, panel, x, y):
    formula, data = table(np.vstack(x), np.vstack(y))
    data["period"], data["unit"] = np.divmod(np.arange(len(data)), x.shape[1])
    options = {"id": "unit", "time": "period", "reference": reference, "rts": panel.rts, **QUIET}
    if index == "Luenberger":
        return pf.luenberger(formula, data, **options)
    if index == "Malmquist-Luenberger":
        rest, _, last = formula.rpartition(" + ")
        return pf.malmquist(f"bad({last}) + {rest}", data, **options)
    if index == "SBM":
        return pf.malmquist(formula, data, measure="sbm", **options)
    return pf.malmquist(formula, data, orientation=panel.design.orientation, **options)


def coverage_of_parts(fit, seed, truths):
    result, found = fit.bootstrap(seed=seed, **QUIET), {}
    for name, truth in truths.items():
        covered = coverage(result.part(name), np.asarray(truth), geometric="malmquist" in fit.to_frame())
        label = "index" if name in ("malmquist", "luenberger") else name
        found |= {f"{label}, {figure}": value for figure, value in covered.items()}
    return found


def panel_trial(index, reference, seed, panel):
    (x, y), _ = draw(panel, np.random.default_rng([seed, PANELS.index(panel)]))
    names = ["luenberger" if index == "Luenberger" else "malmquist", "efficiency_change", "technical_change"]
    truths = dict(zip(names, true_parts(index, reference, panel, x, y), strict=True))
    return coverage_of_parts(fit_index(index, reference, panel, x, y), seed, truths)


def population_trial(index, reference, names, seed, panel):
    """For parts that depend on the technology's reach. The truth is the fit with a population on the frontier."""
    n, whole = panel.design.n, panel._replace(design=panel.design._replace(n=panel.design.n + POPULATION))
    observed, efficient = draw(whole, np.random.default_rng([seed, PANELS.index(panel)]))
    sample = [part[:, :n] for part in observed]
    joined = [np.concatenate(parts, axis=1) for parts in zip(sample, efficient, strict=True)]
    truths = fit_index(index, reference, panel, *joined).to_frame()[names][: n * (panel.periods - 1)]
    return coverage_of_parts(fit_index(index, reference, panel, *sample), seed, truths)


def productivity_intervals():
    """A frontier that only rises makes the last period's the pooled one, so biased change is left out there."""
    neutral = [panel for panel in PANELS if not panel.bias]
    several_inputs = [panel for panel in neutral if panel.design.inputs > 1]
    constant, variable = ([panel for panel in PANELS if panel.rts == rts] for rts in ("crs", "vrs"))
    main_parts, scale_parts = ["malmquist", "efficiency_change", "technical_change"], ["scale_change"]
    cases = {
        "Malmquist": (partial(panel_trial, "Malmquist", "adjacent"), PANELS, 6),
        "Malmquist, sequential": (partial(panel_trial, "Malmquist", "sequential"), neutral, 4),
        "Malmquist, biennial": (partial(panel_trial, "Malmquist", "biennial"), neutral, 4),
        "Luenberger": (partial(panel_trial, "Luenberger", "adjacent"), PANELS, 4),
        "global Malmquist-Luenberger": (partial(panel_trial, "Malmquist-Luenberger", "global"), several_inputs, 6),
        "global SBM": (partial(population_trial, "SBM", "global", main_parts), PANELS, 4),
        "scale, CRS": (
            partial(population_trial, "Malmquist", "adjacent", [*scale_parts, "pure_efficiency_change"]),
            constant,
            4,
        ),
        "scale, VRS": (partial(population_trial, "Malmquist", "adjacent", [*scale_parts, "tfp_change"]), variable, 8),
    }
    return {name: over_designs(*case) for name, case in cases.items()}
