"""The bundled sets against the answers of R and of exact arithmetic."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyfrontier as pf
from tests.bundled import FORMULAS
from tests.plain import ANSWERS, SOLVERS, matrices


def answer(column, formula, data, solver):
    match column.split("_"):
        case ["ddf", _, direction]:
            return pf.dea(formula, data, solver=solver).ddf({"self": "both"}.get(direction, direction))["delta"]
        case ["super", rts, _]:
            return pf.dea(formula, data, rts=rts, solver=solver).super_efficiency
        case ["slack", *_]:
            return pf.dea(formula, data, solver=solver).slacks.sum(axis=1)
        case ["additive", _]:
            return pf.additive(formula, data, solver=solver).inefficiency
        case ["sbm", rts]:
            return pf.sbm(formula, data, rts=rts, solver=solver).efficiency
        case [rts, side]:
            return pf.dea(formula, data, rts=rts, orientation=f"{side}put", solver=solver).efficiency


@pytest.mark.filterwarnings("ignore:The result is infinite")
@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("name", FORMULAS)
def test_every_column(name, solver):
    formula, data = FORMULAS[name], pf.load(name)
    total = np.hstack(matrices(formula, data)).sum(axis=1)
    for column, expected in pd.read_csv(ANSWERS / f"{name}.expected.csv").items():
        size = total if column.startswith(("slack", "additive", "ddf_vrs_ones")) else 1
        assert_allclose(answer(column, formula, data, solver) / size, expected / size, 1e-8, 1e-8, err_msg=column)
