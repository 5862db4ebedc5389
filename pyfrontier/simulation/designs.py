"""Ready-made sets of scenarios."""

from itertools import product

from pyfrontier.simulation.scenario import Scenario

# Equations (14) to (16) of Moragues, Aparicio and Esteve (2023).
PAPER_FUNCTIONS: dict[str, tuple[float, ...]] = {
    **{f"14, {tenths / 10}": (tenths / 10,) for tenths in range(1, 10)},
    "15a": (0.45, 0.35, 0.1),
    "15b": (0.5, 0.25, 0.05),
    "15c": (0.4, 0.2, 0.1),
    "15d": (0.3, 0.2, 0.15),
    "16a": (0.3, 0.2, 0.15, 0.1, 0.05),
    "16b": (0.4, 0.2, 0.15, 0.1, 0.05),
    "16c": (0.25, 0.2, 0.15, 0.1, 0.05),
    "16d": (0.35, 0.3, 0.15, 0.1, 0.05),
}

FUNCTION_NAMES = {exponents: name for name, exponents in PAPER_FUNCTIONS.items()}

PAPER = tuple(
    Scenario(exponents, n, inefficiency=inefficiency, level=level)
    for exponents, n, inefficiency, level in product(
        PAPER_FUNCTIONS.values(), (50, 100), ("half-normal", "exponential"), (0.4, 0.8)
    )
)

_DEPARTURES: list[dict] = [
    {},
    {"technology": "ces"},
    {"technology": "linear"},
    {"correlation": 0.7},
    {"sizes": 1.0},
    {"noise": 0.1},
]
VARIED = tuple(Scenario((0.45, 0.3, 0.15), n, **departure) for departure in _DEPARTURES for n in (50, 100))

# A log-linear frontier is wrong on each of these.
_KINKS: list[dict] = [
    {"technology": "leontief"},
    {"technology": "leontief", "sizes": 0.7},
    {"technology": "saturating"},
    {"technology": "capacity"},
    {"technology": "capacity", "noise": 0.1},
    {"technology": "leontief", "noise": 0.1},
    {"technology": "leontief", "outputs": 2},
    {"technology": "ces", "outputs": 3, "transformation": "linear"},
]
KINKED = tuple(Scenario((0.45, 0.3, 0.15), n, **kink) for kink in _KINKS for n in (50, 100))

DESIGNS = {"paper": PAPER, "varied": VARIED, "kinked": KINKED}
