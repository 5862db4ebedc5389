"""The ranking methods that a study compares, and one trial of them all."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from time import perf_counter

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Bools, Floats, Ints
from pyfrontier.core.checks import check_choice, check_count, check_flag
from pyfrontier.core.entry import check_keywords
from pyfrontier.core.errors import OptionError
from pyfrontier.ranking.elimination import Settings
from pyfrontier.ranking.methods import METHODS, order_columns, revision
from pyfrontier.ranking.problem import Problem
from pyfrontier.simulation.scenario import Scenario
from pyfrontier.solvers import Solver
from pyfrontier.technology.ocem.tuning import Tuned

Method = dict | Callable  # options of `rank`, or a function of (formula, data) that orders the names
Methods = str | Sequence[str] | Mapping[str, str | Method]

AS_PRINTED = {
    "Shuffling-OCEM": {"method": "shuffle", "repeats": 1, "scale": False},
    "Dual-OCEM": {"method": "dual", "scale": False},
}


def as_methods(methods: Methods) -> dict[str, Method]:
    """The user's `methods=` as a mapping from each label to checked options or to a function."""
    if isinstance(methods, str):
        methods = AS_PRINTED if methods == "paper" else [methods]
    named = methods if isinstance(methods, Mapping) else {getattr(m, "__name__", m): m for m in methods}
    if not named:
        raise OptionError("methods is empty. Name at least one, such as 'shuffle'.")
    return {name: method if callable(method) else _options(method) for name, method in named.items()}


def revisions(methods: Mapping[str, Method]) -> tuple[int, ...]:
    """A user's function may call any of our methods, so it counts as changed whenever one of them is."""
    latest = max(revision(name, scale=True) for name in METHODS)
    return tuple(latest if callable(m) else revision(m["method"], m["scale"]) for m in methods.values())


def _options(method: str | dict) -> dict:
    given = {"method": method} if isinstance(method, str) else method
    options = {"method": "shuffle", "repeats": Settings.repeats, "scale": Settings.scale}
    check_keywords("study", given, options)
    options |= given
    check_choice("method", options["method"], METHODS)
    check_count("repeats", options["repeats"])
    check_flag("scale", options["scale"])
    return options


@dataclass
class _Tunings:
    """The tunings of one sample, with their seconds, and how many seconds reusing them has saved."""

    found: dict[tuple[bytes, bytes], tuple[Tuned, float]] = field(default_factory=dict)
    saved: float = 0.0


@dataclass(frozen=True)
class _SharingSettings(Settings):
    """Methods that reach the same variables would tune OCEM alike, so that is done once."""

    tunings: _Tunings = field(default_factory=_Tunings)

    def _tune(self, z: Floats, m: int, split: Ints) -> Tuned:
        key, started = (z.tobytes(), split.tobytes()), perf_counter()
        if key in self.tunings.found:
            self.tunings.saved += self.tunings.found[key][1]
        else:
            self.tunings.found[key] = super()._tune(z, m, split), perf_counter() - started
        return self.tunings.found[key][0]


def trial(methods: Sequence[Method], among: str, solver: str, scenario: Scenario, rng: np.random.Generator) -> list:
    """Each method's order of the names (or why it failed) and the seconds that it would take alone, on one sample."""
    x, y, _ = scenario.draw(rng)
    m, names = x.shape[1], scenario.input_names + scenario.output_names
    # Shuffled, so that no method gains by the position of a column.
    columns = np.concatenate([rng.permutation(m), m + rng.permutation(y.shape[1])])
    z, names = np.c_[-x, y].take(columns, axis=1), [names[k] for k in columns]
    is_input = np.arange(len(names)) < m
    ranked = is_input if among == "inputs" else ~is_input
    problem = Problem.without_roles(z, m, ranked)
    seed, engine, tunings = rng.integers(2**63), Solver(solver).inside_loop(), _Tunings()

    def order(method: Method) -> list[str]:
        if callable(method):
            return _users_order(method, z, m, names, ranked)
        settings = _SharingSettings(np.random.default_rng(seed), engine, method["repeats"], method["scale"], tunings)
        return [names[k] for k in order_columns(problem, method["method"], settings).final.order]

    outcomes = []
    for method in methods:
        started = perf_counter() + tunings.saved  # a method that reuses a tuning is charged for it too
        try:
            outcome: list[str] | str = order(method)
        except Exception as error:  # a user's own method may raise anything; it is counted and reported
            outcome = f"{type(error).__name__}: {error}"
        outcomes.append([outcome, perf_counter() + tunings.saved - started])
    return outcomes


def _users_order(method: Callable, z: Floats, m: int, names: list[str], ranked: Bools) -> list[str]:
    """The order that a user's function gives, as a list of names or as a result with an `order`."""
    answer = method(f"{' + '.join(names[m:])} ~ {' + '.join(names[:m])}", pd.DataFrame(np.abs(z), columns=names))
    order, wanted = list(getattr(answer, "order", answer)), sorted(np.compress(ranked, names).tolist())
    if sorted(order) != wanted:
        raise OptionError(f"A method must order exactly {wanted}, and this one gave {order}.")
    return order
