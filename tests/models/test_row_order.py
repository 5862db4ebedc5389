"""For a given seed, no test or second stage depends on the order of the rows."""

import pandas as pd
import pytest

import pyfrontier as pf
from tests.calls import DATA, call


@pytest.mark.parametrize(
    ("function", "options"),
    [
        (pf.rts_test, {}),
        (pf.rts_test, {"method": "smoothed"}),
        (pf.group_test, {}),
        (pf.group_test, {"method": "permutation"}),
        (pf.separability_test, {}),
        (pf.second_stage, {}),
        (pf.second_stage, {"model": "fractional"}),
        (pf.second_stage, {"log": True}),
    ],
    ids=lambda part: getattr(part, "__name__", None) or str(part),
)
def test_rows_may_come_in_any_order(function, options):
    first, second = (call(function, data=data, **options) for data in (DATA, DATA.sort_values("y2")))
    pd.testing.assert_frame_equal(first.to_frame(), second.to_frame())
    if function is pf.second_stage:
        pd.testing.assert_series_equal(first.efficiency, second.efficiency.loc[DATA.index])
