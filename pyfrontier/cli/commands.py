"""The commands: every verb, and the functions that serve them."""

from collections.abc import Callable, Sequence
from typing import Any

import pyfrontier as pf
from pyfrontier.core.checks import check_choice
from pyfrontier.formula import Data
from pyfrontier.report import Result
from pyfrontier.verbs import VERBS


def compare(formula: str, data: Data, *, models: Sequence[str] = ("dea", "ocem"), id: str | None = None) -> Result:
    """Fit several models with their default options, and set their scores side by side.

    Parameters
    ----------
    models : list of str
        Commands that score each unit, such as dea,ocem,sbm.
    id : str, optional
        The column that labels the units.
    """
    for model in models:
        check_choice("models", model, COMPARABLE)
    return pf.compare([COMMANDS[model](formula, data, id=id) for model in models])


def command_name(function: Callable[..., Any]) -> str:
    return "tree" if function is pf.efficiency_tree else function.__name__.replace("_", "-")


FUNCTIONS: list[Callable[..., Any]] = [*(verb.function for verb in VERBS), compare, pf.load, pf.simulate]
COMMANDS = {command_name(function): function for function in FUNCTIONS}
CANDIDATES = ("dea", "ocem", "sfa", "stoned", "sbm", "russell", "cross-efficiency", "order-m", "order-alpha")
COMPARABLE = [name for name in CANDIDATES if name in COMMANDS]
