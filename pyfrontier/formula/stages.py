"""A formula for each stage of a network, and the links that they imply."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

import numpy as np

from pyfrontier.core.errors import FormulaError, listing
from pyfrontier.formula.design import Design, Netputs, bind
from pyfrontier.formula.table import Data, as_table

Formulas = str | Sequence[str] | Mapping[str, str]


@dataclass(frozen=True, eq=False)
class Stages:
    """Named stages on the same units. A link is a variable that one stage makes and another uses."""

    names: list[str]
    netputs: list[Netputs]
    joint: Netputs  # every variable once, with its own sign

    @classmethod
    def read(
        cls, formulas: Formulas, data: Data, *, model: str, id: str | None, roles: Collection[str], also: Sequence[str]
    ) -> "Stages":
        """A unit that lacks a value in any stage is left out of all. The options are those of `netputs`."""
        named, table = _named(formulas), as_table(data)
        designs = [bind(formula, table, model=model, id=id, roles=roles, also=also) for formula in named.values()]
        variables = {v.name: replace(v, role=None) for design in designs for v in design.variables}
        joint = Design("", tuple(variables.values()), 0, None, id).apply(table, also)
        columns = [[joint.names.index(name) for name in design.names] for design in designs]
        netputs = [replace(joint, design=d, z=joint.z[:, c] * d.signs) for d, c in zip(designs, columns, strict=True)]
        return cls(list(named), netputs, joint)

    def __post_init__(self) -> None:
        self._check_links()
        self._check_no_cycle()
        self._check_connected()

    @cached_property
    def links(self) -> list[str]:
        return [name for name in self.joint.names if self.making(name) and self.using(name)]

    def making(self, name: str) -> list[int]:
        """The stages that have this variable as an output."""
        return [k for k, stage in enumerate(self.netputs) if name in stage.names[stage.m :]]

    def using(self, name: str) -> list[int]:
        """The stages that have this variable as an input."""
        return [k for k, stage in enumerate(self.netputs) if name in stage.names[: stage.m]]

    def listed(self, stages: Sequence[int]) -> str:
        return listing(self.names[k] for k in stages)

    def facts(self) -> dict[str, str]:
        """The lines that open a summary: each stage's formula, and what is a link and what is not."""
        outside = [name for name in self.joint.names if not self.making(name)]
        facts = {
            f"Stage {name}" if name != f"stage{k}" else f"Stage {k}": stage.design.formula
            for k, (name, stage) in enumerate(zip(self.names, self.netputs, strict=True), 1)
        }
        roles = {"Links": ", ".join(self.links) or "none", "Outside inputs": ", ".join(outside)}
        return facts | roles | {"Units": self.joint.units.count}

    @property
    def _flows(self) -> list[tuple[int, int]]:
        return [(self.making(link)[0], user) for link in self.links for user in self.using(link)]

    def _check_links(self) -> None:
        for link in self.links:
            if len(makers := self.making(link)) > 1:
                raise FormulaError(
                    f"The link {link!r} is an output of several stages: {self.listed(makers)}. Give each stage's part "
                    "a column of its own, and list those as inputs."
                )
        for variable in (variable for stage in self.netputs for variable in stage.design.variables):
            if variable.role and variable.name in self.links:
                raise FormulaError(
                    f"{variable.name!r} is a link, and links are not scored, so {variable} has no meaning. Write it "
                    "without the role. Mark as bad() only what leaves the network."
                )

    def _check_no_cycle(self) -> None:
        sorter: TopologicalSorter[str] = TopologicalSorter()
        for maker, user in self._flows:
            sorter.add(self.names[user], self.names[maker])
        try:
            sorter.prepare()
        except CycleError as error:
            raise FormulaError(
                f"The stages form a cycle: {' to '.join(error.args[1])}. Links must run one way. Merge those stages "
                "into one formula, or leave out the link that flows back."
            ) from None

    def _check_connected(self) -> None:
        """Stages that nothing joins are the sign of a link that one of the formulas lacks."""
        joined = np.eye(len(self.names), dtype=bool)
        for maker, user in self._flows:
            joined[maker, user] = joined[user, maker] = True
        reached = np.linalg.matrix_power(joined, len(joined))[0]
        if not reached.all():
            apart = np.flatnonzero(~reached).tolist()
            raise FormulaError(
                f"No link joins {self.listed(apart)} to {self.names[0]}. A link is a variable that stands left of ~ in "
                "one formula and right of it in another. Check the names, or score these stages apart."
            )


def _named(formulas: Formulas) -> dict[str, str]:
    named = {}
    if isinstance(formulas, Mapping):
        named = {str(name): formula for name, formula in formulas.items()}
    elif isinstance(formulas, Sequence):
        listed = [formulas] if isinstance(formulas, str) else formulas
        named = {f"stage{k}": formula for k, formula in enumerate(listed, 1)}
    if not named or not all(isinstance(formula, str) for formula in named.values()):
        raise FormulaError("The first argument has a formula for each stage, as in ['z ~ x1 + x2', 'y ~ z'].")
    return named
