"""The problems on which the tree is compared with Weka's J48."""

import numpy as np
import pandas as pd

import pyfrontier as pf
from tests.bundled import FORMULAS


def problems():
    """Each problem's name, formula, data, training rows and options."""
    for seed in range(5):
        rng = np.random.RandomState(seed)  # the one generator whose stream numpy keeps for good
        for name, formula in FORMULAS.items():
            data = pf.load(name)
            yield f"{name} {seed}", formula, data, rng.rand(len(data)) < 0.8, {}
        rice = pf.load("rice")
        rice["year"] = "year" + rice["YEARDUM"].astype(str)
        rice["yield_band"] = pd.qcut(rice["PROD"] / rice["AREA"], 4, labels=list("abcd")).astype(object)
        rice["per_day"] = (rice["PROD"] / rice["LABOR"]).round(3)
        formula = FORMULAS["rice"] + " | year + yield_band + per_day + AGE"
        yield f"nominal {seed}", formula, rice.copy(), rng.rand(len(rice)) < 0.8, {}
        for column in ("year", "yield_band", "per_day", "AGE"):
            rice[column] = rice[column].mask(rng.rand(len(rice)) < 0.2)
        yield f"missing {seed}", formula, rice, rng.rand(len(rice)) < 0.8, {}
        yield f"options {seed}", formula, rice, rng.rand(len(rice)) < 0.8, {"confidence": 0.05, "min_leaf": 5}
