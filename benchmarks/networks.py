"""Time the network and dynamic models beside HiGHS and deapack, with their memory: the figures of docs/network.md.

Usage: python benchmarks/networks.py [WORD ...]    runs all rows, or those with any WORD.
Times are the processor's, on one thread, and include the ranges of the stages' scores.
"""

import sys
import time
import tracemalloc
from functools import partial

import numpy as np
from baselines import units

import pyfrontier as pf

QUIET = {"n_jobs": 1, "progress": False}
X, Z, Y = ["x1", "x2", "x3"], ["z1", "z2"], ["y1", "y2"]
STAGES = {
    "relational": ["z1 + z2 ~ x1 + x2 + x3", "y1 + y2 ~ z1 + z2"],
    "sbm": [
        "z1 + z2 ~ x1 + x2",
        "y1 + y2 ~ z1 + x3",
    ],  # deapack needs each stage to have an input and output of its own
}


def two_stages(n):
    """The outputs of `units` are the links, from which a second Cobb-Douglas stage makes two outputs."""
    data, rng = units(n)[1].rename(columns={"y1": "z1", "y2": "z2"}), np.random.default_rng(1)
    data[Y] = (data["z1"] * data["z2"]).to_numpy()[:, None] ** 0.4 * rng.uniform(0.3, 1, (n, 2))
    return data


def panel(n, periods):
    """The rows of `units`, with a stock that stays near each unit's own level."""
    data, rng = units(n * periods)[1], np.random.default_rng(1)
    stock = rng.uniform(10, 100, (n, 1)) * rng.lognormal(0, 0.2, (n, periods))
    return data.assign(firm=data.index // periods, year=data.index % periods, stock=stock.ravel())


def network(model, data, **options):
    return pf.network(STAGES[model], data, model=model, **QUIET, **options).stages


def dynamic(data, **options):
    where = {"id": "firm", "time": "year", "carry": {"stock": "good"}}
    return pf.dynamic("y1 + y2 ~ x1 + x2 + x3", data, **where, **QUIET, **options).periods


def deapack_network(model, data):
    import deapack

    if model == "relational":
        spec, estimator = deapack.TwoStageSeriesSpec(X, Z, Y), deapack.KaoHwangRelationalDEA()
    else:
        stages = [deapack.ProcessSpec("first", ["x1", "x2"], Z), deapack.ProcessSpec("second", ["z1", "x3"], Y)]
        spec = deapack.NetworkSpec(stages, [deapack.LinkSpec("link", "first", "second", "z1")])
        estimator = deapack.NetworkSBM()
    return estimator.fit(deapack.NetworkData.from_frame(data, spec=spec))


def deapack_dynamic(data):
    import deapack

    spec = deapack.DynamicSBMSpec(deapack.PeriodProductionSpec(X, Y), [deapack.CarryOverSpec("stock", "good")])
    return deapack.DynamicSBM().fit(deapack.DynamicData.from_frame(data, spec=spec, dmu="firm", period="year"))


def rows():
    """The name, our call, and the baseline's name and call."""
    for model in STAGES:
        for n in (300, 1000, 5000, 50_000):
            ours = partial(network, model, two_stages(n))
            baselines = {300: ("deapack", partial(deapack_network, *ours.args)), 1000: on_highs(ours)}
            yield f"{model}, {n:,}", ours, baselines.get(n)
    for n, periods in [(60, 5), (250, 4), (1000, 4), (300, 20), (600, 20)]:
        ours = partial(dynamic, panel(n, periods))
        baselines = {60: ("deapack", partial(deapack_dynamic, *ours.args)), 250: on_highs(ours), 1000: on_highs(ours)}
        yield f"dynamic, {n:,} x {periods}", ours, baselines.get(n)


def on_highs(call):
    return "HiGHS", partial(call, solver="highs")


def seconds(call):
    times = []
    while len(times) < 10 and sum(times) < 1.5:
        started = time.process_time()
        call()
        times.append(time.process_time() - started)
    return min(times)


def megabytes(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


if __name__ == "__main__":
    dynamic(panel(10, 2))  # load the kernel before timing
    print("| Job | Seconds | MB | Baseline | Its seconds | Ratio |\n|---|--:|--:|---|--:|--:|")
    for name, ours, baseline in rows():
        if len(sys.argv) == 1 or any(word in name for word in sys.argv[1:]):
            taken = seconds(ours)
            cells = [name, f"{taken:.3g}", f"{megabytes(ours):.0f}", "", "", ""]
            if baseline:
                try:
                    theirs = seconds(baseline[1])
                    cells[3:] = baseline[0], f"{theirs:.3g}", f"{theirs / taken:.0f}"
                except ImportError:
                    cells[3] = f"{baseline[0]} is not installed"
            print("|", " | ".join(cells), "|", flush=True)
