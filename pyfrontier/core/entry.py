"""What every public function does before its own work."""

import functools
import inspect
from collections.abc import Callable, Collection, Iterable
from typing import ParamSpec, TypeVar

import numpy as np

from pyfrontier.core.checks import check_count
from pyfrontier.core.errors import KeywordError, suggestion
from pyfrontier.core.licence import SEAT

P = ParamSpec("P")
T = TypeVar("T")


def check_keywords(function: str, given: Iterable[str], valid: Collection[str]) -> None:
    for name in given:
        if name not in valid:
            raise KeywordError(f"{function}() has no option {name!r}. {suggestion(name, valid)}")


def entry_point(function: Callable[P, T]) -> Callable[P, T]:
    """Answer a misspelt keyword with the nearest valid ones, and let the whole call share one Gurobi environment."""
    keywords = [name for name in inspect.signature(function).parameters if name != "self"]

    @functools.wraps(function)
    def checked(*args: P.args, **kwargs: P.kwargs) -> T:
        check_keywords(function.__name__, kwargs, keywords)
        with SEAT.kept():
            return function(*args, **kwargs)

    return checked


def call_text(function: str, formula: object, **options: object) -> str:
    """The call as a summary prints it. Options that are None are left out."""
    given = [f"{name}={value!r}" for name, value in options.items() if value is not None]
    return f"{function}({', '.join([repr(formula), *given])})"


def generator(seed: int | None) -> np.random.Generator:
    """The random numbers that `seed=` asks for. None draws a fresh seed."""
    if seed is not None:
        check_count("seed", seed, least=0)
    return np.random.default_rng(seed)
