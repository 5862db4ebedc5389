"""One contract for every result, on data with awkward names and a missing value."""

import dataclasses
import html.parser
import inspect
import json
import pickle
import re
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import openpyxl
import pandas as pd
import pytest

import pyfrontier as pf

pytestmark = pytest.mark.filterwarnings("ignore::pyfrontier.FrontierWarning")
NAMES = ["R&D_50%", "<b>", r"$x^\q$", "=SUM(A1)"]
F = "`{}` ~ `{}` + `{}` + `{}`".format(*NAMES)
DATA = pf.simulate((0.5, 0.3), 40).set_axis(NAMES, axis=1)
DATA = DATA.assign(unit=NAMES + [f"u{k}" for k in range(36)], half=[0, 1] * 20, farm=np.repeat(NAMES * 5, 2))
DATA["farm"] += (DATA.index // 8).astype(str)
DATA.iloc[5, 1] = np.nan
PRICES, PANEL = dict.fromkeys(NAMES, 1.0), {"id": "farm", "time": "half"}

PER_UNIT = {
    "dea": lambda d: pf.dea(F, d, id="unit"),
    "fdh": lambda d: pf.dea(F, d, id="unit", rts="fdh"),
    "ocem": lambda d: pf.ocem(F, d, id="unit"),
    "bootstrap": lambda d: pf.dea(F, d, id="unit").bootstrap(20),
    "ocem bootstrap": lambda d: pf.ocem(F, d, id="unit").bootstrap(5),
    "tree": lambda d: pf.efficiency_tree(F, d, id="unit", folds=2),
    "additive": lambda d: pf.additive(F, d, id="unit"),
    "stoned": lambda d: pf.stoned(F + " | half", d, id="unit"),
    "russell": lambda d: pf.russell(F, d, id="unit"),
    "by year": lambda d: pf.dea(F, d, id="unit", by="half"),
    "sbm": lambda d: pf.sbm(F, d, id="unit"),
    "cost": lambda d: pf.cost_efficiency(F, d, id="unit", prices=PRICES),
    "revenue": lambda d: pf.revenue_efficiency(F, d, id="unit", prices=PRICES),
    "profit": lambda d: pf.profit_efficiency(F, d, id="unit", prices=PRICES),
    "cross": lambda d: pf.cross_efficiency(F, d, id="unit"),
    "order_m": lambda d: pf.order_m(F, d, id="unit"),
    "order_alpha": lambda d: pf.order_alpha(F, d, id="unit"),
    "outliers": lambda d: pf.outliers(F, d, id="unit"),
    "metafrontier": lambda d: pf.metafrontier(F, d, id="unit", group="half"),
    "network": lambda d: pf.network(["`{1}` ~ `{2}`".format(*NAMES), F.replace(f" + `{NAMES[2]}`", "")], d, id="unit"),
    "fits compared": lambda d: pf.compare(pf.dea(F, d, id="unit"), pf.sbm(F, d, id="unit")),
}
OTHERS = {
    "rank": lambda d: pf.rank(F, d, repeats=3),
    "consensus": lambda d: pf.rank(F, d, method="consensus", repeats=3),
    "rank bootstrap": lambda d: pf.rank(F, d, method="dea").bootstrap(5),
    "rankings compared": lambda d: pf.compare(pf.rank(F, d, method="dea"), pf.rank(F, d, method="dual")),
    "select": lambda d: pf.select(F, d),
    "rts_test": lambda d: pf.rts_test(F, d, replications=9),
    "group_test": lambda d: pf.group_test(F, d, group="half", replications=99),
    "separability_test": lambda d: pf.separability_test(F + " | `<b>`", d, replications=9),
    "second_stage": lambda d: pf.second_stage(F + " | `<b>`", d, replications=50, bias_replications=5, log=True),
    "sfa": lambda d: pf.sfa(F + " | half", d, id="unit"),
    "regressions compared": lambda d: pf.compare({"<b>": pf.sfa(F, d), "R&D_50%": pf.sfa(F + " | half", d)}),
    "malmquist": lambda d: pf.malmquist(F, d, **PANEL),
    "luenberger": lambda d: pf.luenberger(F, d, **PANEL),
    "windows": lambda d: pf.windows(F, d, **PANEL, width=2),
    "dynamic": lambda d: pf.dynamic(F.split(" + ")[0], d.fillna(1), **PANEL, carry={NAMES[2]: "good"}),
    "study": lambda d: pf.study(pf.Scenario(n=20), {"<b>": "dea"}, replications=3),
    "frontier_study": lambda d: pf.frontier_study(pf.Scenario(n=20), replications=3),
}


@pytest.fixture(scope="module", params=[*PER_UNIT, *OTHERS])
def result(request):
    data = DATA.copy()
    made = (PER_UNIT | OTHERS)[request.param](data)
    pd.testing.assert_frame_equal(data, DATA)
    return made


@pytest.mark.parametrize("name", PER_UNIT)
def test_results_line_up_with_the_rows_and_outlive_the_data(name):
    data = DATA.copy()
    made, expected = PER_UNIT[name](data), PER_UNIT[name](DATA).to_frame()
    data.iloc[:, :4] = 1.0
    pd.testing.assert_frame_equal(made.to_frame(), expected)
    assert expected.index.tolist() == DATA["unit"].tolist()
    assert list(np.flatnonzero(expected.isna().any(axis=1))) == [5]


def test_results_are_immutable(result):
    before = result.to_frame().copy(deep=True)
    table = result.to_frame()
    table.iloc[0] = table.iloc[-1]
    pd.testing.assert_frame_equal(result.to_frame(), before)
    with pytest.raises(dataclasses.FrozenInstanceError):
        setattr(result, dataclasses.fields(result)[0].name, None)


def test_results_pickle_with_their_lazy_parts(result):
    copy = pickle.loads(pickle.dumps(result))
    pd.testing.assert_frame_equal(copy.to_frame(), result.to_frame())
    if hasattr(result, "targets"):
        pd.testing.assert_frame_equal(copy.targets, result.targets)
    assert copy.summary().title in repr(copy)


def test_plots_draw_on_the_given_axes(result):
    figure, ax = plt.subplots()
    assert result.plot(ax=ax) is ax
    figure.canvas.draw()  # as mathematics, the name $x^\q$ would raise here
    assert ax.has_data()
    plt.close(figure)


class Page(html.parser.HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def test_names_stay_text_in_html_and_latex(result):
    summary = result.summary()
    page, latex = Page(result._repr_html_()), summary.to_latex()
    assert page.tags.count("b") == len(summary.facts)
    assert [name in page.text for name in NAMES] == [name in str(summary) for name in NAMES]
    assert not re.search(r"(?<!\\)[%$_^#<]|R&D|\\q", latex)


@pytest.mark.parametrize("ending", ["csv", "xlsx", "json", "tex"])
def test_every_result_saves(result, ending, tmp_path):
    result.save(path := tmp_path / f"out.{ending}")
    readers = {"csv": pd.read_csv, "xlsx": partial(pd.read_excel, engine="calamine"), "json": pd.read_json}
    if ending in readers:
        assert len(readers[ending](path)) == len(result.to_frame())
    else:
        first_panel = path.read_text().split("\\end{")[0]
        printed = len(result.by_period) + 1 if hasattr(result, "technical_change") else len(result.to_frame())
        assert first_panel.count("\\\\\n") - 1 == printed


def test_a_summary_shows_no_python_objects(result):
    assert not re.search(r"array\(|Index\(| at 0x", str(result))


def test_a_workbook_holds_every_table(result):
    tables = result.tables()
    for name, _ in inspect.getmembers(type(result), lambda member: isinstance(member, property)):
        found = None if name.startswith("_") or name == "super_efficiency" else getattr(result, name, None)
        if isinstance(found, pd.DataFrame) and not found.empty:
            assert any(set(found) <= set(table) and len(found) == len(table) for table in tables.values()), name


def test_names_stay_text_in_files(tmp_path):
    fit = PER_UNIT["dea"](DATA)
    for ending in ("csv", "xlsx", "json", "html"):
        fit.save(tmp_path / f"out.{ending}")
    assert "\n'=SUM(A1)," in (tmp_path / "out.csv").read_text()
    cell = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A5"]
    assert (cell.value, cell.data_type) == ("=SUM(A1)", "s")
    for ending in ("csv", "xlsx"):
        pd.testing.assert_series_equal(
            pf.read(tmp_path / f"out.{ending}").set_index("unit")["efficiency"], fit.efficiency
        )
    assert json.loads((tmp_path / "out.json").read_text())[5] == {"unit": "u1", "efficiency": None}
    page = Page((tmp_path / "out.html").read_text())
    assert page.tags.count("img") == 2 and "u35" in page.text
    assert not plt.get_fignums()


def test_the_other_plots():
    dea, ocem = PER_UNIT["dea"](DATA), PER_UNIT["ocem"](DATA)
    ax = ocem.plot_frontier(ax=dea.plot_frontier(x=NAMES[2]), x=NAMES[2])
    assert [line.get_label() for line in ax.lines] == ["DEA", "OCEM"]
    point = DATA[NAMES].dropna().mean().to_frame().T
    point[NAMES[2]], point[NAMES[0]] = ax.lines[0].get_xydata()[-1]
    assert dea.ddf("output", point)["delta"][0] == 0
    assert ocem.plot_tuning().collections[0].get_offsets()[:, 0].tolist() == ocem.tuning["weight"].tolist()
    assert len(pf.ocem(F, DATA, method="paper").plot_tuning().texts) == 25
    ax.figure.canvas.draw()
    plt.close("all")


def test_a_method_that_a_result_lacks_says_what_to_use():
    plants, panel = pf.load("plants"), {"id": "plant", "time": "year"}
    noisy, windows = pf.sfa("power ~ fuel", plants), pf.windows("power ~ fuel", plants, **panel)
    network = pf.network(["co2 ~ fuel", "power ~ co2"], plants)
    for result in (noisy, windows, network):
        for name in ("bootstrap", "report"):
            assert not hasattr(result, name)
            with pytest.raises(pf.FrontierError, match=rf"no {name}\(\)\. \w"):
                getattr(result, name)()
    with pytest.raises(pf.FrontierError, match="by_unit"):
        pf.malmquist("power ~ fuel", plants, **panel).report()
