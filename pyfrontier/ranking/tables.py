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


def ranks(found: Elimination, names: list[str]) -> pd.Series:
    return pd.Series(found.ranks, pd.Index([names[k] for k in found.order], name="variable"), name="rank")


def first_round(found: Elimination, names: list[str]) -> pd.DataFrame:
    """Each candidate's first importance and spread, and the round in which it was removed."""
    candidates, importance, *_ = found.rounds[0]
    table = pd.DataFrame({"importance": importance.value, "spread": _spread(importance)}, np.take(names, candidates))
    removals = {names[step.removed]: number for number, step in enumerate(found.rounds, 1)}
    return table.assign(removed_in_round=pd.Series(removals, dtype="Int64"))


def reversals(found: Elimination, names: list[str]) -> dict[str, str]:
    """Why a variable ranks below one that had a smaller importance in the first round."""
    first = dict(zip(found.rounds[0].candidates.tolist(), found.rounds[0].importance.value, strict=True))
    order, reasons = found.order, {}
    for number, step in enumerate(found.rounds, 1):
        k = step.removed
        passed = [j for j in order[: order.index(k)] if first.get(j, np.inf) < first[k] and j not in step.tied]
        if not passed:
            continue
        if number == 1:
            reasons[names[k]] = "redundant"
        elif passed[0] in step.candidates:
            reasons[names[k]] = f"fell behind {names[passed[0]]} by round {number}"
        else:
            reasons[names[k]] = f"{names[passed[0]]} stays as the last on its side"
    return reasons


def importances(found: Elimination, names: list[str], shown_ranks: pd.Series) -> pd.DataFrame:
    """The ranks, and a column of text for each of the first rounds. A spread stands in brackets."""
    table = shown_ranks.to_frame()
    for number, (candidates, importance, *_) in enumerate(found.rounds[:MOST_ROUNDS], 1):
        cells = {
            names[k]: f"{value:.3g} ({spread:.2g})" if np.isfinite(spread) else f"{value:.3g}"
            for k, value, spread in zip(candidates, importance.value, _spread(importance), strict=True)
        }
        table[f"round {number}"] = pd.Series(cells)
    return table


def rounds_caption(found: Elimination) -> str:
    spread = "" if found.rounds[0].importance.spread is None else " (and their s.d. over the shuffles)"
    return f"importances{spread}, which compare only within a round"


def rounds(found: Elimination, names: list[str]) -> pd.DataFrame:
    rows = [(names[step.removed], *_fit(step.importance)) for step in found.rounds]
    table = pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="round"), ["removed", "mu", "nu", "error"])
    return table.dropna(axis=1, how="all")


def marked(ranks: pd.Series, too_close: list[tuple[str, str]]) -> pd.Series:
    """The ranks as text, with ties and near-ties marked."""
    is_close = ranks.index.isin([name for pair in too_close for name in pair])
    return ranks.astype(str) + np.select([ranks.duplicated(keep=False), is_close], [" (tie)", " (close)"], "")


def ties(found: Elimination, names: list[str]) -> list[str]:
    notes = []
    if len(found.survivors) > 1:
        survivors = listing(names[k] for k in found.survivors)
        reason = "a model's last input and its last good output cannot be removed"
        notes.append(f"{survivors} share first place without having been compared: {reason}.")
    for number, step in enumerate(found.rounds, 1):
        if len(step.tied):
            others = listing(names[k] for k in step.tied)
            notes.append(f"In round {number}, {names[step.removed]} tied with {others}, and was removed by lot.")
    return notes


def irregularities(found: Elimination) -> list[str]:
    rounds = enumerate(found.rounds, 1)
    notes = [f"In round {number}, {step.importance.note}." for number, step in rounds if step.importance.note]
    if len(found.rounds) > MOST_ROUNDS:
        notes.append(f"The importances of all {len(found.rounds)} rounds are in .steps.")
    return notes


def _spread(importance: Importance) -> np.ndarray:
    return np.full(len(importance.value), np.nan) if importance.spread is None else importance.spread


def _fit(importance: Importance) -> tuple[float, float, float]:
    return importance.mu, importance.nu, importance.error
