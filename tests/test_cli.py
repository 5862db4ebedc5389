import inspect
import os
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyfrontier as pf
from pyfrontier.cli import main
from pyfrontier.cli.advice import in_command_terms
from pyfrontier.verbs import VERBS

F = "PROD ~ AREA + LABOR"
RICE = pf.load("rice")[:86]
RATIOS = {("AREA", "LABOR"): (20, None)}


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
        ("dea --by YEARDUM --ratios AREA/LABOR=20:", lambda: pf.dea(F, RICE, by="YEARDUM", ratios=RATIOS)),
        ("dea --ddf mean --bootstrap 20", lambda: pf.dea(F, RICE).bootstrap(20, direction="mean")),
        ("dea --shares AREA=0.3:0.6", lambda: pf.dea(F, RICE, shares={"AREA": (0.3, 0.6)})),
        (
            "sbm --bootstrap 20 --level 0.8 --seed 3",
            lambda: pf.sbm(F, RICE).bootstrap(20, level=0.8, seed=3),
        ),
        ("dea --bootstrap 20 --method smoothed", lambda: pf.dea(F, RICE).bootstrap(20, method="smoothed")),
        (
            "cost-efficiency --prices AREA=AREAP,LABOR=40",
            lambda: pf.cost_efficiency(F, RICE, prices={"AREA": "AREAP", "LABOR": 40}),
        ),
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


NEEDS = {
    "prices": "AREA=AREAP,LABOR=40,PROD=PRICE",
    "group": "YEARDUM",
    "id": "FMERCODE",
    "time": "YEARDUM",
    "carry": "NPK=good",
}


@pytest.mark.parametrize("verb", VERBS, ids=lambda verb: verb.function.__name__)
def test_every_verb_is_a_command_with_all_its_options(verb, capsys):
    name, takes = verb.function.__name__, inspect.signature(verb.function).parameters
    with pytest.raises(SystemExit):
        main([name, "--help"])
    offered = capsys.readouterr().out
    assert all(f"--{option.replace('_', '-')}" in offered for option in set(takes) - {"formula", "data"})
    if "formula" in takes:
        formula = {"second_stage": [F + " | AGE"], "separability_test": [F + " | AGE"]}.get(name, [F])
        formula = ["NPK ~ AREA", "PROD ~ NPK"] if name == "network" else formula
        options = [f"--{key}={NEEDS[key]}" for key in NEEDS if key in takes and takes[key].default is takes[key].empty]
        options += [f"--{key.replace('_', '-')}=20" for key in takes if key.endswith("replications")]
        options += ["--width=2"] if name == "windows" else []
        assert main([name, *formula, "rice.csv", *options, "--output", "out.xlsx"]) == 0
        assert len(pf.read("out.xlsx", keep="all"))


@pytest.mark.parametrize(
    ("arguments", "call"),
    [
        ("--table targets", lambda fit: fit.targets),
        ("--table super_efficiency", lambda fit: fit.super_efficiency),
        ("--ddf AREA=1,PROD=2", lambda fit: fit.ddf({"AREA": 1, "PROD": 2})),
        ("--predict rice.csv", lambda fit: fit.efficiency),
    ],
)
def test_one_table_alone(arguments, call):
    assert main(["dea", F, "rice.csv", "--rts", "crs", *arguments.split(), "--output", "out.csv"]) == 0
    assert_allclose(pd.read_csv("out.csv"), pd.DataFrame(call(pf.dea(F, RICE, rts="crs"))))


def test_a_manager_goes_from_a_spreadsheet_to_their_peers(capsys):
    clinics = {"Clinic": ["St. Mary", "Ash", "Elm"], "Staff": [8, 2, 6], "Visits": [300, 200, 400]}
    pd.DataFrame(clinics).to_excel("clinics.xlsx", index=False)
    assert main(["dea", "visits ~ staff", "clinics.xlsx", "--unit", "st. mary"]) == 1
    assert "fit with --id" in capsys.readouterr().err
    assert main(["dea", "visits ~ staff", "clinics.xlsx", "--id", "clinic", "--unit", "st. mary"]) == 0
    page = " ".join(capsys.readouterr().out.split())
    assert "St. Mary has a score of 0.5" in page and "50% less" in page and "ranks 3 of 3" in page
    assert "staff input 8 4 -4 -50" in page and "Ash 0.5000 2 200" in page and "Elm 0.5000 6 400" in page


def test_pages_plots_data_and_comparisons():
    assert main(["load", "electricity", "--output", "firms.xlsx"]) == 0
    model = ["Energy ~ OPEX", "firms.xlsx", "--id", "firm"]
    assert main(["dea", *model, "--pages", "pages", "--no-interval", "--plot", "scores.svg"]) == 0
    assert len(os.listdir("pages")) == 90 and "<svg" in Path("scores.svg").read_text()
    assert main(["compare", *model, "--models", "dea,sbm", "--output", "both.csv"]) == 0
    assert list(pd.read_csv("both.csv"))[:3] == ["firm", "DEA", "SBM"]
    assert main(["simulate", "--exponents", "0.5,0.2", "--n", "9", "--noise", "0.1", "--output", "s.csv"]) == 0
    assert_allclose(pd.read_csv("s.csv"), pf.simulate((0.5, 0.2), 9, noise=0.1))


@pytest.mark.parametrize(
    ("python", "command"),
    [
        (
            "Use pf.dea with rts='vrs', and its .ddf('range').",
            "Use `pyfrontier dea` with --rts vrs, and its --ddf range.",
        ),
        ("Or pf.additive(weights='range').", "Or `pyfrontier additive --weights range`."),
        ('Name it with by=, or give skip="3" or `encoding`.', 'Name it with --by, or give --skip "3" or --encoding.'),
        ("Take scale=False; see .targets. Save as .csv.", "Take --no-scale; see --table targets. Save as .csv."),
        ("The unit's column 'by=pf.dea' of a.xlsx", "The unit's column 'by=pf.dea' of a.xlsx"),
    ],
)
def test_advice_is_in_the_terms_of_the_command_line(python, command):
    assert in_command_terms(python) == command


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
        (["dea", F, "rice.csv", "--ratios", "AREA=2"], "NAME/NAME=LOW:HIGH"),
        (["dea", F, "rice.csv", "--rts", "vsr"], "--rts vsr is not known"),
        (["dea", F, "rice.csv", "--table", "pears"], "Did you mean 'peers'"),
        (["dea", F, "rice.csv", "--pages", "a.xlsx", "--output", "a.xlsx"], "would overwrite"),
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
