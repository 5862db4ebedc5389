"""An elimination as tables and notes."""

import numpy as np
import pandas as pd

from pyfrontier.core.errors import listing
from pyfrontier.ranking.elimination import Elimination, Importance

MOST_ROUNDS = 6  # that fit across a page


def steps(method: str, found: Elimination, names: list[str]) -> pd.DataFrame:
    rows = [
        (method, number, names[k], value, spread, k == step.removed, *_fit(step.importance))
        for number, step in enumerate(found.rounds, 1)
        for k, value, spread in zip(step.candidates, step.importance.value, _spread(step.importance), strict=True)
    ]
    columns = ["method", "round", "variable", "importance", "spread", "removed", "mu", "nu", "error"]
    return pd.DataFrame(rows, columns=columns)


def importances(found: Elimination, names: list[str]) -> pd.DataFrame:
    """A column of text for each of the first rounds."""
    return pd.DataFrame(
        {
            f"round {number}": {
                names[k]: f"{value:.3g}" + (f" ({spread:.2g})" if np.isfinite(spread) else "")
                for k, value, spread in zip(candidates, importance.value, _spread(importance), strict=True)
            }
            for number, (candidates, importance, *_) in enumerate(found.rounds[:MOST_ROUNDS], 1)
        }
    )


def rounds(found: Elimination, names: list[str]) -> pd.DataFrame:
    rows = [(names[step.removed], *_fit(step.importance)) for step in found.rounds]
    table = pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="round"), ["removed", "mu", "nu", "error"])
    return table.dropna(axis=1, how="all")


def with_ties_marked(ranks: pd.Series) -> pd.Series:
    return ranks.astype(str) + np.where(ranks.duplicated(keep=False), " (tie)", "")


def notes(found: Elimination, names: list[str]) -> list[str]:
    said = []
    if len(found.survivors) > 1:
        survivors = listing(names[k] for k in found.survivors)
        said.append(f"{survivors} share first place: the last input and the last output cannot be removed.")
    for number, step in enumerate(found.rounds, 1):
        if len(step.tied):
            others = listing(names[k] for k in step.tied)
            said.append(f"In round {number}, {names[step.removed]} tied with {others}, and was removed by lot.")
        if step.importance.note:
            said.append(f"In round {number}, {step.importance.note}.")
    if len(found.rounds) > MOST_ROUNDS:
        said.append(f"The importances of all {len(found.rounds)} rounds are in .steps.")
    return said


def _spread(importance: Importance) -> np.ndarray:
    return np.full(len(importance.value), np.nan) if importance.spread is None else importance.spread


def _fit(importance: Importance) -> tuple[float, float, float]:
    return importance.mu, importance.nu, importance.error
