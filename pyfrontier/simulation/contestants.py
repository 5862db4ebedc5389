"""The ranking methods that a study compares, and one trial of them all."""

from collections.abc import Callable, Mapping, Sequence
from time import perf_counter

import numpy as np
import pandas as pd

from pyfrontier.arrays import Bools, Floats
from pyfrontier.entry import check_keywords
from pyfrontier.errors import OptionError, check_choice, check_count, check_flag
from pyfrontier.ranking.elimination import Settings
from pyfrontier.ranking.methods import METHODS, order_columns
from pyfrontier.simulation.scenario import Scenario
from pyfrontier.solvers import Solver

Contestant = dict | Callable  # options of `rank`, or a function of (formula, data) that orders the names
Methods = str | Sequence[str] | Mapping[str, str | Contestant]

AS_PRINTED = {
    "Shuffling-OCEM": {"method": "shuffle", "repeats": 1, "scale": False},
    "Dual-OCEM": {"method": "dual", "scale": False},
}


def as_contestants(methods: Methods) -> dict[str, Contestant]:
    if isinstance(methods, str):
        methods = AS_PRINTED if methods == "paper" else [methods]
    named = methods if isinstance(methods, Mapping) else {getattr(m, "__name__", m): m for m in methods}
    if not named:
        raise OptionError("methods is empty. Name at least one, such as 'shuffle'.")
    return {name: method if callable(method) else _options(method) for name, method in named.items()}


def _options(method: str | dict) -> dict:
    given = {"method": method} if isinstance(method, str) else method
    options = {"method": "shuffle", "repeats": Settings.repeats, "scale": Settings.scale}
    check_keywords("study", given, options)
    options |= given
    check_choice("method", options["method"], METHODS)
    check_count("repeats", options["repeats"])
    check_flag("scale", options["scale"])
    return options


def trial(
    contestants: Sequence[Contestant], among: str, solver: str, scenario: Scenario, rng: np.random.Generator
) -> list:
    """For each method, its order of the names (or why it failed) and its seconds, all on one sample."""
    x, y, _ = scenario.draw(rng)
    m, names = x.shape[1], scenario.input_names + scenario.output_names
    columns = np.r_[rng.permutation(m), m + rng.permutation(y.shape[1])]  # so that no method gains by position
    z, names = np.c_[-x, y].take(columns, axis=1), [names[k] for k in columns]
    ranked = (np.arange(len(names)) < m) == (among == "inputs")
    seed, outcomes = rng.integers(2**63), []
    for contestant in contestants:
        started = perf_counter()
        try:
            order: list[str] | str = _order(contestant, z, m, names, ranked, np.random.default_rng(seed), solver)
        except Exception as error:  # a user's own method may raise anything; it is counted and reported
            order = f"{type(error).__name__}: {error}"
        outcomes.append([order, perf_counter() - started])
    return outcomes


def _order(
    contestant: Contestant, z: Floats, m: int, names: list[str], ranked: Bools, rng: np.random.Generator, solver: str
) -> list[str]:
    if isinstance(contestant, dict):
        settings = Settings(rng, Solver(solver).inside_loop(), contestant["repeats"], contestant["scale"])
        return [names[k] for k in order_columns(z, m, ranked, contestant["method"], settings).order]
    answer = contestant(f"{' + '.join(names[m:])} ~ {' + '.join(names[:m])}", pd.DataFrame(np.abs(z), columns=names))
    order, wanted = list(getattr(answer, "order", answer)), sorted(np.compress(ranked, names).tolist())
    if sorted(order) != wanted:
        raise OptionError(f"A method must order exactly {wanted}, and this one gave {order}.")
    return order
