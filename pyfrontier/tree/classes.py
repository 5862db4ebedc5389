"""Efficiency classes: class k holds the scores above edge k - 1, up to and including edge k."""

from collections.abc import Sequence

import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.errors import OptionError
from pyfrontier.technology.base import ON_FRONTIER

MOST_CLASSES = 1000


def class_edges(classes: int | Sequence[float]) -> Floats:
    """The edges from 0 to 1, for a number of equal classes or for given cuts."""
    if isinstance(classes, int | np.integer) and 2 <= classes <= MOST_CLASSES:
        return np.arange(int(classes) + 1.0) / int(classes)
    cuts = np.asarray(classes)
    is_rising = cuts.ndim == 1 and cuts.dtype.kind in "fi" and (np.diff(cuts) > 0).all()
    if is_rising and ((cuts >= 0) & (cuts <= 1)).all() and ((cuts > 0) & (cuts < 1)).any():
        return np.union1d(cuts, [0.0, 1.0])
    raise OptionError(
        f"classes must be a number from 2 to {MOST_CLASSES}, or rising edges between 0 and 1, not {classes!r}."
    )


def classify(scores: Floats, edges: Floats) -> Ints:
    """Each score's class, from 0. A score beyond the frontier joins the top class."""
    return np.searchsorted(edges[1:-1], scores - ON_FRONTIER)
