"""Each piece of advice in a message is followed, in Python and on the command line."""

import ast
import re
import shlex

import pandas as pd
import pytest

import pyfrontier as pf
from pyfrontier.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::pyfrontier.FrontierWarning")
HEADER, UNITS = "firm,x,y\n", "A,2,3\nB,4,8\nC,6,9\nD,9,10\nE,12,2\n"
X = [2, 4, 6, 9, 12]

# For each file: what the message names and, for each option that it offers, the second column that results.
CASES = {
    "a total of more units": (HEADER + "Total*,40,45\n" + UNITS, "row 2", [X, [40, *X]]),
    "a weighted mean": (HEADER + UNITS + "OECD average,7,7\n", "row 7", [X, [*X, 7]]),
    "a lone Max": (HEADER + UNITS + "Max,12,10\n", "row 7", [X, [*X, 12]]),
    "a short sum": (HEADER + "A,1,1\nB,2,2\nC,3,3\nD,6,6\n", "row 5", [[1, 2, 3], [1, 2, 3, 6]]),
    "regions": (
        HEADER + "East,6,11\nA,2,3\nB,4,8\nWest,27,21\nC,6,9\nD,9,10\nE,12,2\n",
        "row 2 .* row 5",
        [X, [6, 2, 4, 27, 6, 9, 12]],
    ),
    "two totals": (HEADER + "Europe,400,500\nFinland,33,32\n" + UNITS, "row 2 .* row 3", [X, [400, 33, *X]]),
    "two headers": ("Unit,Input,Output\n" + HEADER + UNITS, "row 2", [X, ["x", *map(str, X)], X]),
    "a table below": (
        HEADER + UNITS + "\nfirm,score,rank\nA,5,2\nB,7,1\n",
        "rows 8-10",
        [X, [*map(str, X), "score", "5", "7"], [5, 7]],
    ),
    "side by side": ("f,x,y,,f,x,y\nA,2,3,,A,5,6\nB,4,8,,B,7,9\n", "side by side", [[2, 4], [5, 7]]),
    "no header": (UNITS, "row 1", [X[1:], X]),
    "sizes on top": ("5,1,1\n" + HEADER + UNITS, "row 2", [X, ["1", "x", *map(str, X)]]),
    "a month's point": (
        "firm;x;month;y\nA;1.250;1.2020;20\nB;980;2.2020;30\nC;2.500;3.2020;40\n",
        "'x', row 2",
        [[1.25, 980, 2.5], [1250, 980, 2500]],
    ),
    "a code's point": ("f;x;code\nA;1.250;1.1\nB;2.500;1.2\n", "'x', row 2", [[1.25, 2.5], [1250, 2500]]),
    "lines in a cell": ('f,x,note\nA,2,"1,2\n3,4"\nB,4,ok\n', "Row 2", [[2, 4]]),
}


@pytest.mark.parametrize("case", CASES)
def test_advice_in_python(case, read):
    content, named, expected = CASES[case]
    with pytest.raises(pf.FrontierError, match=named) as error:
        read(content)
    advice = re.findall(r'(\w+)=("[^"]*"|\d+)', str(error.value))
    tables = [read(content, **{option: ast.literal_eval(value)}) for option, value in advice]
    assert [table.iloc[:, 1].tolist() for table in tables] == expected


@pytest.mark.parametrize("case", CASES)
def test_advice_on_the_command_line(case, save, capsys, monkeypatch):
    content, _, expected = CASES[case]
    arguments, tables, library_read = ["dea", "y ~ x", str(save(content))], [], pf.read

    def recorded_read(*args, **options):
        tables.append(library_read(*args, **options))
        return tables[-1]

    monkeypatch.setattr(pf, "read", recorded_read)
    assert main(arguments) == 1
    for advice in re.findall(r'--\w+ (?:"[^"]*"|\d+)', capsys.readouterr().err):
        main([*arguments, *shlex.split(advice)])
    assert [table.iloc[:, 1].tolist() for table in tables] == expected


def test_advice_includes_the_rows_already_given(read):
    with pytest.raises(pf.FrontierError, match='skip="2,4"'):
        read(HEADER + "Total*,40,45\n" + UNITS, skip=4)


def test_one_column_with_decimal_commas(read):
    with pytest.raises(pf.FrontierError, match='separator=";"'):
        read("x\n1,5\n2,5\n")
    assert read("x\n1,5\n2,5\n", separator=";")["x"].tolist() == [1.5, 2.5]


def test_the_file_options_of_the_command_line(tmp_path, save):
    output = str(tmp_path / "out.csv")
    with pd.ExcelWriter(book := tmp_path / "book.xlsx") as writer:
        pf.load("rice")[:5].to_excel(writer, sheet_name="2023")
        pf.load("rice")[:9].to_excel(writer, sheet_name="2024")
    for sheet, units in (("1", 9), ("2023", 5)):
        assert main(["dea", "PROD ~ AREA", str(book), "--sheet", sheet, "--output", output]) == 0
        assert len(pf.read(output)) == units
    path = save("é;2;3\nB;4;8\n".encode("cp1252"))
    options = ["--names", "f, x, y", "--encoding", "cp1252", "--id", "f", "--output", output]
    assert main(["dea", "y ~ x", str(path), *options]) == 0
    assert pf.read(output)["f"].tolist() == ["é", "B"]
