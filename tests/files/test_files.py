import unicodedata

import numpy as np
import pandas as pd
import pytest

import pyfrontier as pf
from tests.bundled import FORMULAS


def grouped(table):
    return table.map(lambda v: f"{v:,}".translate(str.maketrans(",.", ".,")) if not isinstance(v, str) else v)


def titled(text, separator=","):
    lines = text.splitlines()
    return "\r\n".join(
        [f"Annual returns{separator * 3}", f"Year:{separator}2024", "", *lines[:4], separator * 4, *lines[4:], ""]
    )


def workbook(table, path):
    with pd.ExcelWriter(path) as writer:
        pd.DataFrame({"About": ["see the next sheet"]}).to_excel(writer, sheet_name="Notes", index=False)
        table.to_excel(writer, sheet_name="Data", index=False, startrow=3, startcol=1)
        writer.sheets["Data"]["A1"] = "Annual returns"


WAYS = {
    "plain.csv": lambda t, p: t.to_csv(p, index=False),
    "bom.CSV": lambda t, p: t.to_csv(p, index=False, encoding="utf-8-sig"),
    "windows.csv": lambda t, p: t.to_csv(p, index=False, sep=";", decimal=",", encoding="cp1252"),
    "grouped.csv": lambda t, p: grouped(t).to_csv(p, index=False, sep=";"),
    "quoted commas.csv": lambda t, p: t.map(lambda v: v if isinstance(v, str) else f"{v:,}").to_csv(p, index=False),
    "unicode.txt": lambda t, p: t.to_csv(p, index=False, sep="\t", encoding="utf-16"),
    "titled.csv": lambda t, p: p.write_bytes(titled(t.to_csv(index=False)).encode()),
    "titled.tsv": lambda t, p: p.write_bytes(titled(t.to_csv(index=False, sep="\t"), "\t").encode()),
    "spaced.csv": lambda t, p: p.write_bytes(t.to_csv(index=False).replace(",", " , ").encode()),
    "decomposed.csv": lambda t, p: p.write_bytes(unicodedata.normalize("NFD", t.to_csv(index=False)).encode()),
    "book.xlsx": workbook,
    "stata.dta": lambda t, p: t.to_stata(p, write_index=False, version=118),
    "indexed.parquet": lambda t, p: t.set_index("código").to_parquet(p),
}


@pytest.mark.filterwarnings("ignore:.*Windows-1252")
@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", FORMULAS)
def test_the_bundled_sets_saved_in_every_way(name, way, tmp_path):
    table = pf.load(name)
    table.insert(0, "código", [f"{k:03}" for k in table.index])
    table.insert(1, "name", [f"Sähkö {k}" for k in table.index])
    WAYS[way](table, tmp_path / way)
    pd.testing.assert_frame_equal(pf.read(tmp_path / way), table, check_dtype=False, rtol=1e-14)


def test_numbers_as_people_type_them(read):
    table = read("a;b\n1%;12,5\n2%;(3)\n3%;\u22124\n4%;1 234,5 \u20ac\n5%;n/a\n6,5 %;\uff17\n")
    np.testing.assert_array_equal(table["b"], [12.5, -3, -4, 1234.5, np.nan, 7])
    np.testing.assert_allclose(table["a"], [0.01, 0.02, 0.03, 0.04, 0.05, 0.065])


def test_identifiers_stay_as_typed(read):
    table = read("iso,code,x\nNA,1.10,1\nFI,1.1,2\n", text=["code"])
    assert table[["iso", "code"]].to_numpy().tolist() == [["NA", "1.10"], ["FI", "1.1"]]


def test_the_model_names_the_one_cell_that_is_no_number(read):
    with pytest.raises(pf.FrontierError, match="such as 'about 3', for unit 2"):
        pf.dea("y ~ x", read("x;y\n1,5;1\n2,5;2\nabout 3;3\n"))


@pytest.mark.parametrize(
    "closing",
    [
        "Total,10,14",
        ",10,14",
        "Average,2.5,3.5",
        "Source: a survey",
        "Source: a survey,2020,",
        "Total,10,14\nMedian,2.5,3.5\nStd dev,1.29,1.29\nMax,4,5",
    ],
)
def test_totals_and_notes_are_no_units(closing, read):
    with pytest.warns(pf.FrontierWarning, match="hold no unit's data"):
        table = read(f"unit,x,y\n,EUR,GWh\na,1,2\nb,2,3\nc,3,4\nd,4,5\n\n{closing}\n")
    assert table.to_dict("list") == {"unit": list("abcd"), "x": [1, 2, 3, 4], "y": [2, 3, 4, 5]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a;b\n1.234;1\n2.345;2\n", "column 'a', row 2, '1.234'.*decimal"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "Row 3 .* more fields"),
        ("1,2\n3,4\n5,6\n", "no header"),
        ("a,b\n", "no table"),
        ("a,b\n$1,2\n\u20ac3,4\n", "'a' mixes"),
        ("a,b\n12%,2\n15,4\n", "'a' mixes percentages"),
    ],
)
def test_what_is_ambiguous_gets_its_cause(text, message, read):
    with pytest.raises(pf.FrontierError, match=message):
        read(text)


def test_subtotals_go_but_a_firm_named_total_stays(read):
    with pytest.warns(pf.FrontierWarning, match="Subtotal"):
        table = read("unit,x,y\nAll,16,20\na,1,2\nb,2,3\nSubtotal,3,5\nc,4,6\nTotal,9,9\nSubtotal,13,15\n")
    assert table["unit"].tolist() == ["a", "b", "c", "Total"]


@pytest.mark.parametrize("above", ["Firm,Inputs,Inputs", "# made by us, v1, today", ",Inputs,"])
def test_a_wide_line_above_the_header(above, read):
    assert read(f"{above}\nfirm,x1,x2\nT\u00f6\u00f6l\u00f6,1,2\nB,3,4\n").iloc[0].to_dict() == {
        "firm": "T\u00f6\u00f6l\u00f6",
        "x1": 1,
        "x2": 2,
    }


def test_a_first_unit_without_values_stays(read):
    assert len(read("unit,x,y\na,NA,NA\nb,1,2\nc,3,4\nd,5,9\n")) == 4


def test_row_names_as_r_writes_them(read):
    assert read('"x" "y"\n"a" 1.5 2\n"b" 3 4\n')[["x", "y"]].to_numpy().tolist() == [[1.5, 2], [3, 4]]


def test_an_identifier_does_not_settle_the_decimal_mark(read):
    with pytest.raises(pf.FrontierError, match="decimal"):
        read("id;x\n1.1;1.234\n1.2;950\n", text=["id"])


def test_options_settle_it(read, firms, tmp_path):
    assert read("a;b\n1.234;1\n2.345;2\n", decimal=",")["a"].tolist() == [1234, 2345]
    assert list(read("f,2019,2020\nA,1,2\n", header=1)) == ["f", "2019", "2020"]
    with pd.ExcelWriter(path := tmp_path / "years.xlsx") as writer:
        firms.to_excel(writer, sheet_name="2023")
        firms[:9].to_excel(writer, sheet_name="2024")
    with pytest.raises(pf.FrontierError, match="several sheets: 2023, 2024"):
        pf.read(path)
    assert len(pf.read(path, sheet="2024")) == 9
