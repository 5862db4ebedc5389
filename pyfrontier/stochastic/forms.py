"""The Cobb-Douglas and translog forms. Matrices have a row for each variable or term, and a column for each unit."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np

from pyfrontier.core.arrays import Floats

FORMS = ("cobb-douglas", "translog")


@dataclass(frozen=True, eq=False)
class Form:
    """A polynomial in logs, of the first or the second degree.

    It is fitted in deviations from `centre`. Otherwise the data's units would decide how collinear its terms are.
    """

    name: str
    centre: Floats

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        """The variables of each term of the second degree."""
        return list(combinations_with_replacement(range(len(self.centre)), 2)) if self.name == "translog" else []

    def names(self, logs: list[str]) -> list[str]:
        return logs + [f"0.5*{logs[i]}^2" if i == j else f"{logs[i]}*{logs[j]}" for i, j in self.pairs]

    def terms(self, logs: Floats) -> Floats:
        k = len(logs)
        terms = np.empty((k + len(self.pairs), logs.shape[1]))
        np.subtract(logs, self.centre[:, None], out=terms[:k])
        for row, (i, j) in enumerate(self.pairs, k):
            np.multiply(terms[i] / 2 if i == j else terms[i], terms[j], out=terms[row])
        return terms

    def gradient(self, slopes: Floats, logs: Floats) -> Floats:
        """Each unit's derivatives in the logs, given the coefficients of the `terms`."""
        k = len(logs)
        curvature = np.zeros((k, k))
        for row, (i, j) in enumerate(self.pairs, k):
            curvature[i, j] = curvature[j, i] = slopes[row]
        return slopes[:k, None] + curvature @ (logs - self.centre[:, None])

    def uncentring(self, size: int) -> Floats:
        """The matrix that takes the constant, the coefficients of the `terms` and any others to those of plain logs."""
        matrix, centre, k = np.eye(size), self.centre, len(self.centre)
        matrix[0, 1 : k + 1] = -centre
        for column, (i, j) in enumerate(self.pairs, k + 1):
            matrix[0, column] = centre[i] * centre[j] * (0.5 if i == j else 1.0)
            matrix[1 + i, column], matrix[1 + j, column] = -centre[j], -centre[i]
        return matrix
