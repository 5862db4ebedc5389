"""A small sample, and a quick call of any verb on it."""

import inspect

import numpy as np

import pyfrontier as pf
from pyfrontier.verbs import VERBS

FORMULA = "y1 + y2 ~ x1 + x2"
DATA = pf.simulate((0.4, 0.3), 48, outputs=2, seed=3)
DATA = DATA.assign(
    firm=DATA.index // 2, year=2020 + DATA.index % 2, kind=DATA.index // 4 % 2, wage=np.linspace(1, 2, 48)
)
DATA = DATA.sample(frac=1, random_state=0)


def parameters(function):
    return inspect.signature(function).parameters


STATIC = [v.function for v in VERBS if "Returns\n-------\nScores\n" in inspect.getdoc(v.function)]


def call(function, formula=FORMULA, data=DATA, **options):
    """With whatever the verb cannot do without, and few replications."""
    takes = parameters(function)
    needed = {"prices": {"x1": "wage", "x2": 1, "y1": 2, "y2": 3}, "group": "kind", "id": "firm", "time": "year"}
    needed["carry"] = {"wage": "good"}
    given = {name: needed[name] for name in takes if name in needed and takes[name].default is inspect.Parameter.empty}
    given |= {name: 20 for name in takes if name.endswith("replications")}
    given |= {"width": 2} if function is pf.windows else {}
    formula = formula.replace("y1 + y2", "I(y1 + y2)") if function is pf.stoned else formula
    context = " | wage" if function in (pf.second_stage, pf.separability_test) else ""
    return function(formula + context, data, **given | options)
