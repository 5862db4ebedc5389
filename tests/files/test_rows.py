"""Which rows are units. Any warning that a test does not expect is an error."""

import numpy as np
import pandas as pd
import pytest

import pyfrontier as pf

pytestmark = pytest.mark.filterwarnings("error")
HEADER, NORTH, SOUTH = "firm,x,y\n", "A,2,3\nB,4,8\n", "C,6,9\nD,9,10\nE,12,2\n"
UNITS = NORTH + SOUTH


@pytest.mark.parametrize(
    ("rows", "left_out"),
    [
        ("全国,33,32\n" + UNITS, [2]),
        (UNITS + "Finland,33,32\n", [7]),
        (NORTH + "Total,33,32\n" + SOUTH, [4]),
        (NORTH + "North Total,6,11\n" + SOUTH + "South Total,27,21\nGrand Total,33,32\n", [4, 8, 9]),
        ("Total North,6,11\n" + NORTH + "Total South,27,21\n" + SOUTH, [2, 5]),
        (NORTH + "Sum,6,11\nC,6,9\nD,9,10\nSum,15,19\nE,12,2\nSum,12,2\n", [4, 7, 9]),
        (UNITS + "Mean of all,6.6,6.4\nMin,2,2\nMax,12,10\nSD,3.97,3.65\n", [7, 8, 9, 10]),
        (NORTH + "\ufeff" + HEADER + SOUTH, [4]),
        (UNITS + "Figures come from the annual survey\n", [7]),
        ("(name),(EUR),(GWh)\n" + UNITS, [2]),
    ],
)
def test_rows_that_are_certainly_no_units_are_named_and_can_be_kept(rows, left_out, read):
    with pytest.warns(pf.FrontierWarning, match='keep="all"') as caught:
        table = read(HEADER + rows)
    assert table.to_dict("list") == {"firm": list("ABCDE"), "x": [2, 4, 6, 9, 12], "y": [3, 8, 9, 10, 2]}
    np.testing.assert_allclose(pf.dea("y ~ x", table, orientation="output").efficiency, [1, 1, 1, 1, 5])
    assert all(str(row) in str(caught[0].message) for row in left_out)
    assert len(read(HEADER + rows, keep="all")) == 5 + len(left_out)
    pd.testing.assert_frame_equal(read(HEADER + rows, skip=left_out), table)


def test_a_total_of_rounded_values(read):
    with pytest.warns(pf.FrontierWarning, match="row 7"):
        assert len(read(HEADER + "A,1.0,2.1\nB,2.3,1.2\nC,3.4,4.0\nD,2.2,3.3\nE,4.1,2.4\nTotal,13.1,13.1\n")) == 5


def test_a_total_for_each_year_of_a_panel(read):
    with pytest.warns(pf.FrontierWarning, match="rows 4, 7"):
        table = read("id,year,x,y\n1,2019,1,2\n2,2019,3,5\nTotal,2019,4,7\n1,2020,2,2\n2,2020,3,6\nTotal,2020,5,8\n")
    assert table["id"].tolist() == [1, 2, 1, 2]


@pytest.mark.parametrize(
    "rows",
    [
        "A,1,2\nB,2,1\nC,3,4\nD,4,3\nMax Power,4,4\nF,1,1\n",
        "Z,-,-\n" + UNITS,
        UNITS + "F,,\n",
        UNITS + "*F,3,4\n",
        UNITS + "Total SA,5,5\nAll Saints,3,3\nSD,4,4\nSky Media,1,1\n",
        "A,1,2\nB,2,3\nC,3,5\n",
        "Total,5,9\nTotal,6,9\nTotal,7,8\nA,1,1\nB,2,1\n",
        'A 5" pipe,1,2\n' + UNITS,
        "firm,1,2\nB,0,-inf\nC,1,1\nD,0.5,2\nE,0,-inf\n",
    ],
)
def test_units_stay(rows, read):
    assert read(HEADER + rows)["firm"].tolist() == [line.split(",")[0] for line in rows.splitlines()]


def test_infinities_are_no_totals(read):
    rows = "0,-inf,1,-inf\n1,1,1,1\n0.5,2,0.8,1.6\n0.7,1.43,0.9,1.2\n0,-inf,0.6,-inf\n"
    assert read("crs,crs_out,vrs,vrs_out\n" + rows)["vrs_out"].tolist() == [-np.inf, 1, 1.6, 1.2, -np.inf]


def test_small_whole_numbers_lose_no_row(read):
    rng = np.random.default_rng(0)
    for size in rng.integers(3, 12, 40):
        table = pd.DataFrame(rng.integers(1, 10, (size, 3)), columns=list("abc"))
        pd.testing.assert_frame_equal(read(table.to_csv(index=False)), table)


@pytest.mark.parametrize("later", ["E,5,5,ok", 'E,5,5,"about'])
def test_a_quote_that_is_left_open(later, read):
    with pytest.raises(pf.FrontierError, match=r"Row 3 .* opens a quote"):
        read(f'u,x,y,note\nA,1,2,ok\nB,2,3,"approx\nC,3,4,ok\nD,4,4,ok\n{later}\n')


def test_a_line_break_inside_a_name(read):
    assert read(HEADER + '"Oslo,\nNorway",1,2\nB,3,4\n')["firm"].tolist() == ["Oslo,\nNorway", "B"]


def test_a_row_that_lacks_a_field_is_named(read):
    with pytest.warns(pf.FrontierWarning, match="too few fields.*: 3"):
        read(HEADER + "A,1,2\nB,3\nC,4,5\n")


@pytest.mark.parametrize(
    "options",
    [
        {"skip": "some"},
        {"keep": True},
        {"skip": -1},
        {"keep": 3, "skip": "2-4"},
        {"header": 1.5},
        {"header": 9},
        {"columns": "1-3"},
        {"columns": "X:Z"},
        {"names": ["a"]},
        {"text": 3},
        {"text": "frim"},
        {"separator": "ab"},
    ],
)
def test_bad_options_get_our_own_error(options, read):
    with pytest.raises(pf.FrontierError):
        read(HEADER + UNITS, **options)
