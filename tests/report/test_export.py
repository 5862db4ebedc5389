import csv
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyfrontier as pf
from pyfrontier.report.export import table_bytes
from pyfrontier.report.latex import NEEDS_T1, SIGNS, latex_text

pytestmark = pytest.mark.filterwarnings("ignore:.*missing:pyfrontier.FrontierWarning")
IDS = ["b\r=2+2", "a;=1+1", "c\t@SUM(1)", "=1", "'=1", "a;'=1", '="007"', "'007", "NA", "_x000D_", "Max", "Total"]


def fitted(ids):
    return pf.dea("y ~ x", {"id": ids, "x": np.arange(len(ids)) + 1.0, "y": np.ones(len(ids))}, id="id")


@pytest.mark.parametrize("ending", [".csv", ".xlsx"])
@pytest.mark.parametrize("ids", [IDS, [2**60 + 1, 2**60 + 2]])
def test_ids_read_back_as_the_text_that_they_were(ids, ending, tmp_path):
    fitted(ids).save(path := tmp_path / f"out{ending}")
    assert pf.read(path)["id"].tolist() == list(map(str, ids))


WORDS = st.text("a1=+-@;,'\"\r\n\t ", max_size=5).map(lambda word: word.strip() + "z")


@given(st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=4))
def test_no_separator_makes_a_formula_of_a_name(tmp_path_factory, pairs):
    path = tmp_path_factory.getbasetemp() / "names.csv"
    table = pd.DataFrame(pairs, columns=["id", "peer"]).assign(score=0.5)
    path.write_bytes(table_bytes(table, ".csv"))
    for separator in ",;\t":
        with path.open(newline="") as file:
            cells = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
    assert pf.read(path, text=["id", "peer"], keep="all").to_dict("list") == table.to_dict("list")


@pytest.mark.parametrize("ending", [".csv", ".xlsx"])
@pytest.mark.parametrize("id", ["name", None])
def test_units_without_a_result_read_back(id, ending, tmp_path):
    names = ["A", "B", "C", "D", "The very long name of a clinic"]
    fit = pf.dea("y ~ x", {"name": names, "x": [np.nan, 1, np.nan, 4, np.nan], "y": [1, 1, 1, 1, 1]}, id=id)
    fit.save(path := tmp_path / f"out{ending}")
    np.testing.assert_array_equal(pf.read(path)["efficiency"], [np.nan, 1, np.nan, 0.25, np.nan])


@pytest.mark.parametrize("ending", [".csv", ".xlsx"])
def test_a_variable_or_a_firm_named_total_reads_back(ending, tmp_path):
    data = pf.simulate((0.5, 0.3), 40).set_axis(["y", "a", "b", "Total assets"], axis=1)
    ranking = pf.rank("y ~ .", data, method="dea")
    pf.compare(one=ranking, other=ranking).save(path := tmp_path / f"out{ending}")
    assert pf.read(path).iloc[:, 0].tolist() == ["a", "b", "Total assets"]
    fit = fitted(["Total", "A", "B"])
    pf.compare(one=fit, other=fit).save(path)
    assert pf.read(path)["id"].tolist() == ["Total", "A", "B"]


@pytest.mark.parametrize("path", [None, 3, b"out.csv", "", "out", "out.doc", "a\0.csv", "a" * 300 + ".csv", "dir.csv"])
def test_a_bad_path_gets_our_own_error(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "dir.csv").mkdir()
    with pytest.raises(pf.FrontierError):
        fitted(["a", "b"]).save(path)
    assert [file.name for file in tmp_path.iterdir()] == ["dir.csv"]


def test_signs_in_latex():
    assert latex_text("CO₂ ≥ é") == r"CO\textsubscript{2} \ensuremath{\geq} é"
    assert latex_text("ą") == r"{\fontencoding{T1}\selectfont \k{a}}"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(tmp_path):
    names = ["CO₂", "PM₂.₅ µg/m³", "Łódź Ştefan Țară", "αβΔΩ", "½ ⅓ ㎡ ℃ € ₹ ‰", "a\u200bb\r\r\x01", "[R&D]_50% $^~\\"]
    fitted([*names, NEEDS_T1, SIGNS]).save(tmp_path / "table.tex")
    document = r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{table}\end{document}"
    (tmp_path / "paper.tex").write_text(document)
    run = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper"], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stdout[-2000:]
