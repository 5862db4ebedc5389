"""Time every public function and command beside its baseline, with peak memory: the figures of docs/benchmarks.md.

Usage: python benchmarks/speed.py [SECTION [WORD ...]]    runs all, one section, or its rows with any WORD.
Each row runs in a fresh fork, so this needs Linux or macOS. A row whose peer is not installed shows no ratio.
"""

import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import warnings
from collections import deque
from functools import partial
from pathlib import Path
from typing import NamedTuple

import baselines
import j48
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from baselines import highs_loop, seconds, units

import pyfrontier as pf
from pyfrontier.tree.c45 import c45
from pyfrontier.tree.structure import Cases

sys.path.append(str(Path(__file__).parents[1]))  # for the data that the tests define
from tests.bundled import FORMULAS

QUIET = {"progress": False}
PRICES = {"x1": "price", "x2": 1, "x3": 2, "y1": 8, "y2": 12}
PANEL = {"id": "firm", "time": "year"}
BAD = "y1 + bad(y2) ~ x1 + x2 + x3"
MEASURES = {
    "slacks and peers": lambda f, d, **o: pf.dea(f, d, **o).peers,
    "super-efficiency": lambda f, d, **o: pf.dea(f, d, **o).super_efficiency,
    "scale efficiency": lambda f, d, **o: pf.dea(f, d, **o).returns_to_scale,
    "predict": lambda f, d, **o: pf.dea(f, d, **o).predict(d * 1.01),
    "ddf": lambda f, d, **o: pf.dea(f, d, **o).ddf("mean"),
    "bounded multipliers": partial(pf.dea, ratios={("x1", "x2"): (0.5, 2)}),
    "bad and fixed": lambda f, d, **o: pf.dea("y1 + bad(y2) ~ x1 + x2 + fixed(x3)", d, **o),
    "additive": pf.additive,
    "sbm": pf.sbm,
    "super-sbm": lambda f, d, **o: pf.sbm(f, d, **o).super_efficiency,
    "cost_efficiency": partial(pf.cost_efficiency, prices=PRICES),
    "revenue_efficiency": partial(pf.revenue_efficiency, prices=PRICES),
    "profit_efficiency": partial(pf.profit_efficiency, prices=PRICES),
    "cross_efficiency": pf.cross_efficiency,
    "malmquist": partial(pf.malmquist, **PANEL),
    "luenberger": partial(pf.luenberger, **PANEL),
    "russell": pf.russell,
    "dea by year": partial(pf.dea, by="year"),
    "bounded shares": partial(pf.dea, shares={"x1": (0.2, 0.6)}),
    "range direction": lambda f, d, **o: pf.dea(f, d, **o).ddf("range"),
    "sbm with bad()": lambda f, d, **o: pf.sbm(BAD, d, **o),
    "super-sbm with bad()": lambda f, d, **o: pf.sbm(BAD, d, **o).super_efficiency,
    "global malmquist": partial(pf.malmquist, reference="global", **PANEL),
    "sequential malmquist": partial(pf.malmquist, reference="sequential", **PANEL),
    "biennial malmquist": partial(pf.malmquist, reference="biennial", **PANEL),
    "malmquist-luenberger": lambda f, d, **o: pf.malmquist(BAD, d, reference="adjacent", **PANEL, **o),
    "global malmquist-luenberger": lambda f, d, **o: pf.malmquist(BAD, d, **PANEL, **o),
    "global sbm index": lambda f, d, **o: pf.malmquist(BAD, d, measure="sbm", **PANEL, **o),
    "windows": partial(pf.windows, **PANEL),
    "sbm against ocem": partial(pf.sbm, frontier="ocem"),
    "metafrontier": partial(pf.metafrontier, group="group"),
}


class Row(NamedTuple):
    name: str
    call: object
    baseline: object = None  # returns its seconds


def on_highs(function, *arguments, **options):
    return lambda: seconds(lambda: function(*arguments, solver="highs", **options, **QUIET))


def scores():
    shapes = [(n, m, s, "uniform") for n in (20, 100, 1000, 5000) for m, s in [(3, 2), (6, 4)]]
    shapes += [(5000, 3, 2, kind) for kind in ("skewed", "integer", "efficient")]
    for n, m, s, kind in [*shapes, (5000, 1, 1, "uniform"), (1000, 20, 10, "uniform"), (100_000, 6, 4, "uniform")]:
        sample = units(n, m, s, kind)
        yield Row(f"dea, {n:,}, {m} + {s}, {kind}", partial(pf.dea, *sample, **QUIET), partial(highs_loop, *sample))
    large = partial(pf.dea, *units(100_000), **QUIET)
    yield Row("dea, 100,000, 3 + 2, against the loop on 5,000", large, partial(highs_loop, *units(5000)))
    for name in ("rice", "banks"):
        sample = FORMULAS[name], pf.load(name)
        yield Row(f"dea, {name}", partial(pf.dea, *sample), partial(highs_loop, *sample))
    for peer in ("dealib", "deapack"):
        yield Row(
            f"dea, 1,000, 3 + 2, against {peer}",
            partial(pf.dea, *units(1000)),
            partial(getattr(baselines, peer), *units(1000)),
        )


def measures():
    for name, function in MEASURES.items():
        yield Row(f"{name}, 1,000", partial(function, *units(1000), **QUIET), on_highs(function, *units(1000)))
        yield Row(f"{name}, 10,000", partial(function, *units(10_000), **QUIET))
    for name in ("slacks and peers", "super-efficiency", "predict"):
        yield Row(f"{name}, 100,000", partial(MEASURES[name], *units(100_000), **QUIET))
    for n, m, s in [(1000, 3, 2), (10_000, 3, 2), (100_000, 3, 2), (100_000, 6, 4)]:
        yield Row(f"fdh, {n:,}, {m} + {s}", partial(pf.dea, *units(n, m, s), rts="fdh", **QUIET))
    for function in (pf.order_m, pf.order_alpha, pf.outliers):
        for n in (1000, 10_000):
            yield Row(f"{function.__name__}, {n:,}", partial(function, *units(n), **QUIET))


def panels():
    _, data = units(300)
    calls = {
        "UndesirableSBM": partial(pf.sbm, BAD, data, by="year"),
        "MalmquistLuenbergerDEA": partial(pf.malmquist, BAD, data, **PANEL, reference="adjacent", disposal="weak"),
        "GlobalMalmquistLuenbergerDEA": partial(pf.malmquist, BAD, data, **PANEL, disposal="weak"),
        "GlobalMalmquistDEA": partial(pf.malmquist, *units(300), **PANEL, reference="global"),
        "BiennialMalmquistDEA": partial(pf.malmquist, *units(300), **PANEL, reference="biennial"),
    }
    for model, call in calls.items():
        yield Row(f"300 unit-years, against deapack's {model}", call, partial(baselines.deapack_panel, model, data))
    for n in (300, 3000):
        _, data = units(20 * n)
        data = data.assign(firm=data.index // 20, year=data.index % 20)
        for reference in ("global", "sequential"):
            index = partial(pf.malmquist, BAD, data, reference=reference, **PANEL, **QUIET)
            yield Row(f"{reference} malmquist-luenberger, {n:,} units x 20 years", index)
        yield Row(f"windows, {n:,} units x 20 years", partial(pf.windows, BAD, data, **PANEL, **QUIET))


def ranking():
    def sample(n, seed=0):
        return "y ~ x1 + x2 + x3 + x4 + x5 + a", pf.simulate((0.3, 0.2, 0.15, 0.1, 0.05), n, seed=seed)

    ten = [sample(100, seed) for seed in range(10)]

    def each(function, **options):
        return [function(*one, **options) for one in ten]

    once = on_highs(each, pf.rank, repeats=1, scale=False)
    yield Row("rank as printed, ten samples of 100", partial(each, pf.rank, repeats=1, scale=False), once)
    yield Row(
        "rank, 1,000, against one of those on HiGHS", partial(pf.rank, *sample(1000), **QUIET), lambda: once() / 10
    )
    yield Row("rank, 10,000", partial(pf.rank, *sample(10_000), **QUIET))
    yield Row("rank, consensus, 100, 20 + 10", partial(pf.rank, *units(100, 20, 10), method="consensus", **QUIET))
    for method in ("shuffle", "dual", "dea", "regression", "elasticity", "consensus"):
        yield Row(f"rank, {method}, 100", partial(pf.rank, *ten[0], method=method))
    yield Row("rank bootstrap, 100", lambda: pf.rank(*ten[0]).bootstrap(**QUIET))
    yield Row(
        "select, ten samples of 100, against rank",
        partial(each, pf.select),
        lambda: seconds(partial(each, pf.rank)),
    )
    yield Row(
        "select, 1,000, against rank",
        partial(pf.select, *sample(1000), **QUIET),
        lambda: seconds(partial(pf.rank, *sample(1000), **QUIET)),
    )
    yield Row("ocem, 100", partial(pf.ocem, *ten[0]))
    yield Row("ocem, 10,000", partial(pf.ocem, *sample(10_000), **QUIET))
    yield Row("ocem, 100,000", partial(pf.ocem, *sample(100_000), **QUIET))
    yield Row("study", partial(pf.study, **QUIET), baselines.study_on_highs)
    yield Row("frontier_study, DEA and OCEM", partial(pf.frontier_study, methods=["dea", "ocem"], **QUIET))


def inference():
    small, (formula, data) = units(100), units(1000)
    yield Row(
        "bootstrap, 2,000 x 100",
        lambda: pf.dea(*small).bootstrap(method="smoothed", **QUIET).to_frame(),
        lambda: 2000 * highs_loop(*small),
    )
    yield Row(
        "bootstrap, 2,000 x 1,000",
        lambda: pf.dea(formula, data).bootstrap(method="smoothed", **QUIET),
        lambda: 2000 * highs_loop(formula, data),
    )
    yield Row("subsampling, FDH, 2,000 x 100", lambda: pf.dea(*small, rts="fdh").bootstrap(method="subsample", **QUIET))
    stage = partial(pf.second_stage, formula + " | z + C(group)", data, **QUIET)
    yield Row("second_stage, 1,000", stage)
    published = partial(stage, model="truncated")
    yield Row("second_stage, truncated, 1,000, against 10 loops", published, lambda: 10 * highs_loop(formula, data))
    yield Row("separability_test, 1,000", partial(pf.separability_test, formula + " | z", data, **QUIET))
    yield Row("rts_test, 100", partial(pf.rts_test, *small, **QUIET), lambda: 4 * 999 * highs_loop(*small))
    yield Row("group_test, 1,000", partial(pf.group_test, formula, data, group="group"))


def intervals():
    fits = {"dea": pf.dea, "sbm": pf.sbm, "cost": MEASURES["cost_efficiency"], "malmquist": MEASURES["malmquist"]}
    for name, function in fits.items():
        for n in (100, 1000):
            fit = function(*units(n, seed=n))
            yield Row(f"default bootstrap, {name}, {n:,}", partial(fit.bootstrap, **QUIET))


def trees():
    formula, data = units(100_000)
    table = data.iloc[:, :5]
    labels = np.ceil(10 * pf.dea(formula, data, rts="crs", **QUIET).efficiency.round(9)).astype(int)
    cases = Cases(table.to_numpy().T.copy(), np.zeros(5, int), labels.to_numpy() - 1, 10)
    yield Row("C4.5, 100,000, against J48", partial(c45, cases), partial(j48.build_seconds, table, labels))
    for features in ("raw", "ratios"):
        yield Row(
            f"efficiency_tree, {features}, 100,000",
            partial(pf.efficiency_tree, formula, data, features=features, **QUIET),
        )
    yield Row("tree predict, 100,000", partial(pf.efficiency_tree(formula, data[:10_000]).predict, data))
    yield Row("tree summary, 1,000", lambda: str(pf.efficiency_tree(*units(1000))))


def cores():
    calls = {
        "dea, 50,000": partial(pf.dea, *units(50_000)),
        "rank, 1,000": partial(pf.rank, "y ~ .", pf.simulate(n=1000)),
        "bootstrap, 2,000 x 300": pf.dea(*units(300)).bootstrap,
        "study, 50 replications": partial(pf.study, replications=50),
    }
    for name, call in calls.items():
        yield Row(
            f"{name}, two workers against one",
            partial(call, n_jobs=2, **QUIET),
            partial(seconds, partial(call, n_jobs=1, **QUIET), 3),
        )


def python(*arguments, fresh=False):
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | ({"NUMBA_CACHE_DIR": cache} if fresh else {})
        subprocess.run([sys.executable, *arguments], env=environment, check=True, capture_output=True)


def save_pages(path):
    pf.dea(*units(1000)).report(bootstrap=False).save(path)


def waiting():
    script = (
        "import pyfrontier as pf; print(pf.rank('Energy + Length ~ OPEX + CAPEX + PerUndGr', pf.load('electricity')))"
    )
    imports = partial(seconds, partial(python, "-c", "import pandas, numba, formulaic"), 4)
    yield Row("a script that ranks, against the imports", lambda: python("-c", script), imports)
    yield Row("its first run ever, against the imports", partial(python, "-c", script, fresh=True), imports)
    formula, data = units(100_000)
    fit = pf.dea(formula, data, **QUIET)
    yield Row("simulate, 100,000", partial(pf.simulate, n=100_000))
    yield Row("summary, 100,000", partial(str, fit))
    yield Row("compare, 100,000", lambda: str(pf.compare(fit, fit)))
    yield Row("plot, 100,000", lambda: (fit.plot().figure.canvas.draw(), plt.close()))
    with tempfile.TemporaryDirectory() as folder:
        for ending in ("csv", "xlsx", "json", "tex", "html"):
            scores_alone = partial(fit.save, Path(folder, f"out.{ending}"), table="scores")
            yield Row(f"save the scores as {ending}, 100,000", scores_alone)
        whole = pf.dea(formula, data[:10_000])
        yield Row(
            "fit and save a whole workbook, 10,000, against pandas on its tables",
            lambda: pf.dea(formula, data[:10_000]).save(Path(folder, "whole.xlsx")),
            lambda: baselines.pandas_workbook(whole.tables(), Path(folder, "pandas.xlsx")),
        )
        yield Row("save a whole web page, 10,000", partial(whole.save, Path(folder, "whole.html")))
        for place in ("pages", "pages.xlsx"):
            yield Row(f"a page for each unit as {place}, 1,000", partial(save_pages, Path(folder, place)))
        data.to_csv(large := Path(folder, "large.csv"), index=False)
        yield Row(
            "read csv, 100,000, against pandas", partial(pf.read, large), partial(seconds, partial(pd.read_csv, large))
        )
        data[:10_000].to_excel(book := Path(folder, "book.xlsx"), index=False)
        yield Row("read xlsx, 10,000", partial(pf.read, book))


def commands():
    """Whole commands, from a CSV to the printed summary, at a usual size and at ten times that."""
    formula, data = units(2000, seed=1)
    panel, one_output = "--id firm --time year", "y1 ~ x1 + x2 + x3"
    chosen = dict.fromkeys(["rank", "select", "dea", "ocem", "tree", "sbm", "group-test --group group"], formula)
    chosen |= {f"malmquist {panel}": BAD, f"windows {panel}": formula, "sfa": one_output, "stoned": one_output}
    chosen |= {"second-stage": f"{formula} | z", "rts-test": formula}
    with tempfile.TemporaryDirectory() as folder:
        for command, model in chosen.items():
            for n in (200, 2000):
                data[:n].to_csv(file := Path(folder, "units.csv"), index=False)
                call = partial(python, "-m", "pyfrontier", *command.split(), model, file)
                yield Row(f"command {command.split()[0]}, {n:,}", call)


def report(row):
    warnings.simplefilter("ignore", pf.FrontierWarning)
    results = deque(maxlen=1)
    ours = seconds(lambda: results.append(row.call()), 3)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    cells = [row.name, f"{ours:.3g}", "", "", f"{megabytes:,.0f}", ""]
    try:
        if row.baseline:
            theirs = row.baseline()
            cells[2:4] = f"{theirs:,.0f}" if theirs > 999 else f"{theirs:.3g}", f"{theirs / ours:.3g}"
    except (ImportError, OSError, subprocess.CalledProcessError):
        cells[2] = "not installed"
    if isinstance(results[0], pf.Scores):
        tally = results[0]._spec.estimator.solver.tally
        cells[5] = f"{1 - tally['compiled kernels'] / tally.total():.3%}" if tally.total() else ""
    print("|", " | ".join(cells), "|", flush=True)
    for worker in multiprocessing.active_children():  # or this fork would wait until joblib's workers time out
        worker.terminate()


def main(words):
    plt.switch_backend("Agg")
    small = units(40)
    for function in (pf.rank, pf.select, pf.ocem, pf.efficiency_tree, pf.order_m, partial(pf.dea, rts="fdh")):
        str(function(*small))  # load every kernel before timing
    print("| Job | Seconds | Baseline | Ratio | Peak MB | Fell back |\n|---|--:|--:|--:|--:|--:|", flush=True)
    for section in (scores, measures, panels, ranking, inference, intervals, trees, cores, waiting, commands):
        for row in section() if not words or section.__name__ == words[0] else []:
            if len(words) < 2 or any(word in row.name for word in words[1:]):
                worker = multiprocessing.get_context("fork").Process(target=report, args=(row,))
                worker.start()
                worker.join()


if __name__ == "__main__":
    main(sys.argv[1:])
