"""Encodings, headers and cells of text files. Any warning that a test does not expect is an error."""

import numpy as np
import pandas as pd
import pytest

import pyfrontier as pf

pytestmark = pytest.mark.filterwarnings("error", "ignore:Joined rows")
CHINESE = "dmu,x,y\n东镕,2,3\n西城,4,8\n南山,6,6\n北湖,9,10\n".encode("gbk")


@pytest.mark.parametrize("encoding", ["utf-8", "gb2312", "ascii", "utf-16", "no such encoding", "rot13"])
def test_an_encoding_that_does_not_fit_is_an_error(encoding, read):
    with pytest.raises(pf.FrontierError, match="encoding"):
        read(CHINESE, encoding=encoding)


def test_a_given_encoding_is_obeyed(read):
    assert read(CHINESE, encoding="gbk")["dmu"].tolist() == ["东镕", "西城", "南山", "北湖"]
    assert read("a,x\né,1\n", encoding="cp1252")["a"].tolist() == ["Ã©"]
    assert list(read("\ufeffa,x\né,1\n", encoding="utf-8")) == ["a", "x"]
    with pytest.warns(pf.FrontierWarning, match="`encoding`"):
        read(CHINESE)


@pytest.mark.parametrize("name", ["Müller", "Töölö Sähkö", "Produção", "Tromsø", "Œuvre €", "Škoda", "é", "m²"])
def test_western_names_in_short_files(name, read):
    content = f"firm;x\r\n{name};1\r\nB;2\r\n"
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le"):
        assert read(content.encode(encoding))["firm"][0] == name
    with pytest.warns(pf.FrontierWarning, match="Windows-1252"):
        assert read(content.encode("cp1252"))["firm"][0] == name


def test_the_first_accent_may_come_late(read):
    content = "firm,x\n" + "a,1\n" * 60_000 + "Müller,2\n"
    assert read(content)["firm"].iloc[-1] == "Müller"


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("name,,type,x,y\nA,Oslo,pub,1,2\nB,Rome,priv,2,3\n", "name|Unnamed: 1|type|x|y"),
        (",Inputs,Outputs\nDMU,x,y\nA,2,3\nB,4,8\n", "DMU|x|y"),
        ("DMU,Inputs,,Outputs\n,x1,x2,y\nA,1,2,3\nB,2,3,9\n", "DMU|x1|x2|y"),
        (
            ",Teachers,,Papers,\n,No.,%,No.,%\nA,2,6,3,7\nB,4,12,8,19\n",
            "Unnamed: 0|Teachers|Teachers %|Papers|Papers %",
        ),
        (",Cost,,Sales,\nf,2019,2020,2019,2020\nA,1,2,3,4\nB,5,6,7,8\n", "f|Cost 2019|Cost 2020|Sales 2019|Sales 2020"),
        ("state,2021,2022,2023\nA,1,2,3\nB,4,5,6\n", "state|2021|2022|2023"),
        ("firm,x,y\nA,2019,2020\nB,4,5\n", "firm|x|y"),
        ("Exported:,2024-01-01\nRows,2\n\nfirm,x,y\nA,2,3\nB,4,8\n", "firm|x|y"),
        ("x\n1\n2\n", "x"),
        (",a,b\n1,no,yes\n2,yes,yes\n", "a|b"),
        ("firm name\nNew York\nSan Jose\n", "firm name"),
        ("sep=;\nfirm, town;x\nA, Oslo;1\nB, Rome;2\n", "firm, town|x"),
    ],
)
def test_the_header_is_found(content, names, read):
    table = read(content)
    assert "|".join(table.columns) == names
    assert len(table) == 2


@pytest.mark.parametrize(("name", "gap"), [("eg.txt", " "), ("eg.dta", "\t"), ("eg.txt", "    ")])
def test_a_file_without_a_header(name, gap, save):
    path = save("3 2\n8 4\n3 2\n6 6\n10 9\n".replace(" ", gap), name)
    with pytest.warns(pf.FrontierWarning, match="no header"):
        assert list(pf.read(path)) == ["V1", "V2"]
    np.testing.assert_allclose(pf.dea("y ~ x", pf.read(path, names=["y", "x"])).efficiency, [1, 1, 1, 8 / 15, 1])
    assert len(pf.read(path, header=1)) == 4


def test_the_content_tells_the_format(save, tmp_path):
    table = pd.DataFrame({"dmu": ["A", "B"], "x": [2, 4]})
    table.to_excel(tmp_path / "book.xlsx", index=False)
    pd.testing.assert_frame_equal(pf.read(save("dmu\tx\nA\t2\nB\t4\n", "text.xls")), table)
    pd.testing.assert_frame_equal(pf.read(save((tmp_path / "book.xlsx").read_bytes(), "book.csv")), table)
    with pytest.raises(pf.FrontierError, match="web page"):
        pf.read(save("<html><table></table></html>", "page.xls"))
    with pytest.raises(pf.FrontierError, match="damaged"):
        pf.read(save((tmp_path / "book.xlsx").read_bytes()[:900], "cut.xlsx"))


def test_row_numbers_are_no_input(read):
    table = read('"","farm","land","crop"\n"1","A",8,4\n"2","B",4,8\n"3","C",6,9\n"4","D",9,10\n')
    np.testing.assert_allclose(pf.dea("crop ~ .", table, id="farm").efficiency, [0.5, 1, 1, 1])
    assert table.index.tolist() == [1, 2, 3, 4]


def test_cells_that_only_look_like_numbers(read):
    table = read(
        "zip,month,period,long\n10115,9.2020,2019.1,1152921504606846977\n20095,10.2020,2019.10,2\n", text="zip"
    )
    assert table.iloc[1].tolist() == ["20095", "10.2020", "2019.10", "2"]


@pytest.mark.parametrize("error", ["#NAME?", "#NULL!", "#SPILL!", "#WERT!", "Err:502"])
def test_spreadsheet_errors_are_missing(error, read):
    np.testing.assert_array_equal(read(f"a,x\nA,1.5\nB,{error}\n")["x"], [1.5, np.nan])


@pytest.mark.parametrize(
    ("usual", "late", "expected"),
    [("5", "007", "007"), ("5", "2.5", 2.5), ("1.5", " 2.5 ", 2.5), ("1,5", "1.250", 1250), ("1.5", "2 500", 2500)],
)
def test_a_cell_far_down_counts_as_much_as_the_first(usual, late, expected, read):
    rows = [f"u{number};{late if number == 777 else usual}\n" for number in range(1000)]
    assert read("firm;x\n" + "".join(rows))["x"][777] == expected


@pytest.mark.parametrize("other", ["NORTH", "North.", "\uff2eorth"])
def test_two_spellings_of_a_group_are_named(other, read):
    with pytest.warns(pf.FrontierWarning, match="both 'North' and"):
        read(f"region,x\nNorth,1\nNorth,2\n{other},4\n")
