import numpy as np
from numpy.testing import assert_array_equal

from pyfrontier.formula import netputs
from tests.awkward import awkward


def test_the_canonical_order_ignores_the_order_of_rows_and_terms():
    formula, data = awkward("ties", 40, 2, 1, 0)
    data["kind"] = np.resize(["b", "a", "c"], len(data))
    shuffled = data.sample(frac=1, random_state=0)
    first = netputs(formula, data, model="a model", also=["kind"]).canonical_order
    second = netputs("y1 ~ x2 + x1", shuffled.assign(x1=1e6 * shuffled["x1"]), model="a model", also=["kind"])
    assert_array_equal(shuffled.iloc[second.canonical_order], data.iloc[first])
