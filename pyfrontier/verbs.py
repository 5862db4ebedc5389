"""The table of verbs: the functions that fit a model. The command line and the contract tests work from it."""

from collections.abc import Callable
from typing import NamedTuple

import pyfrontier as pf
from pyfrontier.report import Result

ROLES = ("bad", "fixed")


class Verb(NamedTuple):
    function: Callable[..., Result]
    roles: tuple[str, ...] = ()  # those that its formula may have


VERBS = (
    Verb(pf.rank, ROLES),
    Verb(pf.select, ROLES),
    Verb(pf.dea, ROLES),
    Verb(pf.ocem, ROLES),
    Verb(pf.sfa, ("fixed",)),
    Verb(pf.stoned, ("fixed",)),
    Verb(pf.russell, ROLES),
    Verb(pf.sbm, ROLES),
    Verb(pf.additive, ROLES),
    Verb(pf.cost_efficiency, ROLES),
    Verb(pf.revenue_efficiency, ROLES),
    Verb(pf.profit_efficiency, ROLES),
    Verb(pf.cross_efficiency, ("bad",)),
    Verb(pf.order_m, ("fixed",)),
    Verb(pf.order_alpha, ("fixed",)),
    Verb(pf.outliers, ROLES),
    Verb(pf.metafrontier, ROLES),
    Verb(pf.malmquist, ROLES),
    Verb(pf.luenberger, ROLES),
    Verb(pf.windows, ROLES),
    Verb(pf.network, ROLES),
    Verb(pf.dynamic, ROLES),
    Verb(pf.rts_test, ROLES),
    Verb(pf.group_test, ROLES),
    Verb(pf.second_stage, ROLES),
    Verb(pf.separability_test, ROLES),
    Verb(pf.efficiency_tree),
    Verb(pf.study),
    Verb(pf.frontier_study),
)
