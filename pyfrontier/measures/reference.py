"""Reference sets: which units span the frontier that each point is judged against."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from pyfrontier.core.arrays import Columns, Floats, Ints, Rows
from pyfrontier.technology.base import Estimator, Technology


@dataclass(frozen=True, eq=False)
class Reference:
    """Some sets of the units `z`, which may overlap, and for each point the set that judges it."""

    z: Floats
    members: Sequence[Ints]  # the rows of z in each set
    judged_by: Ints

    @classmethod
    def own_group(cls, z: Floats, groups: Ints) -> "Reference":
        """Each unit against the units with its code, from 0. With one code, that is all of them."""
        return cls(z, rows_by_code(groups), groups)

    def fit(self, estimator: Estimator) -> list[Technology]:
        """A technology for each set."""
        return [estimator.fit(self.z if len(rows) == len(self.z) else self.z[rows]) for rows in self.members]

    def statistic(self, of_columns: Callable[[Floats], Floats]) -> Floats:
        """For each point, a statistic of the units that judge it, such as their mean."""
        return np.array([of_columns(self.z[rows]) for rows in self.members])[self.judged_by]

    def gather(self, technologies: Sequence[Technology], task: Callable[[Technology, Rows], Columns]) -> Columns:
        """Run `task` on each technology with the points that it judges, and put the results in the points' order."""
        if len(technologies) == 1:
            return task(technologies[0], slice(None))
        judged = {code: rows for code, rows in enumerate(rows_by_code(self.judged_by)) if len(rows)}
        parts = [task(technologies[code], rows) for code, rows in judged.items()]
        order = np.concatenate(list(judged.values())).argsort()
        return {name: np.concatenate([part[name] for part in parts])[order] for name in parts[0]}


def rows_by_code(codes: Ints) -> list[Ints]:
    """The rows that have the code 0, those that have 1, and so on."""
    if not codes.any():
        return [np.arange(len(codes))]
    return np.split(codes.argsort(kind="stable"), np.bincount(codes).cumsum()[:-1])
