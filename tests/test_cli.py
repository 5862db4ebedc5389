import os
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyfrontier as pf
from pyfrontier.cli import main

F = "PROD ~ AREA + LABOR"
RICE = pf.load("rice")[:86]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    RICE.to_csv("rice.csv", index=False)


@pytest.mark.parametrize(
    ("arguments", "call"),
    [
        ("rank --method dual", lambda: pf.rank(F, RICE, method="dual")),
        ("select --alpha 0.1", lambda: pf.select(F, RICE, alpha=0.1)),
        ("dea --rts crs", lambda: pf.dea(F, RICE, rts="crs")),
        ("dea --bootstrap 20", lambda: pf.dea(F, RICE).bootstrap(20)),
        ("ocem --mu -0.5 --no-scale", lambda: pf.ocem(F, RICE, mu=-0.5, scale=False)),
        ("tree --classes 0.5,0.8", lambda: pf.efficiency_tree(F, RICE, classes=[0.5, 0.8])),
        ("malmquist --id FMERCODE --time YEARDUM", lambda: pf.malmquist(F, RICE, id="FMERCODE", time="YEARDUM")),
    ],
)
def test_commands_give_the_librarys_result(arguments, call, capsys):
    assert main([*arguments.split(), F, "rice.csv", "--output", "out.csv"]) == 0
    result = call()
    assert result.summary().title in capsys.readouterr().out
    expected = result.to_frame().select_dtypes("floating")
    assert_allclose(pd.read_csv("out.csv")[expected.columns], expected)


def test_study():
    assert (
        main(["study", "--scenarios", "varied", "--methods", "dea", "--replications", "1", "--output", "s.json"]) == 0
    )
    assert len(pd.read_json("s.json")) == 12


def test_letter_case_in_the_header_does_not_matter():
    assert main(["dea", F.lower(), "rice.csv", "--id", "fmercode", "--output", "out.csv"]) == 0
    assert_allclose(pd.read_csv("out.csv")["efficiency"], pf.dea(F, RICE).efficiency)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["dea", "PROD ~ ARAE", "rice.csv", "--output", "out.csv"], "Did you mean 'AREA'"),
        (["dea", F, "nowhere.csv"], "no file nowhere.csv"),
        (["dea", F, "rice.csv", "--output", "./rice.csv"], "would overwrite"),
        (["dea", F, "rice.csv", "--output", "out.doc"], ".xlsx"),
        (["dea", F, "rice.csv", "--output", "no/out.csv"], "no folder"),
        (["malmquist", F, "rice.csv"], "--id, --time"),
    ],
)
def test_a_failure_is_one_line_and_changes_no_file(arguments, message, capsys):
    before = Path("rice.csv").read_bytes()
    assert main(arguments) == 1
    printed = capsys.readouterr()
    assert message in printed.err and printed.err.count("\n") == 1 and not printed.out
    assert os.listdir() == ["rice.csv"] and Path("rice.csv").read_bytes() == before


def test_a_full_disk_leaves_the_old_output(monkeypatch):
    def fill(path, content):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    Path("out.csv").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", fill)
    assert main(["dea", F, "rice.csv", "--output", "out.csv"]) == 1
    assert Path("out.csv").read_text() == "old" and sorted(os.listdir()) == ["out.csv", "rice.csv"]
