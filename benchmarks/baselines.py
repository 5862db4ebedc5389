"""The data that the benchmarks time, and the peers that they are timed against."""

import time
from functools import partial

import highspy
import numpy as np
import pandas as pd

import pyfrontier as pf
from pyfrontier.simulation.contestants import AS_PRINTED

SAMPLE = 200  # programs from which the time of a longer loop is estimated


def units(n, m=3, s=2, kind="uniform", seed=0):
    """Inputs uniform on [10, 100], Cobb-Douglas with elasticities that sum to 0.8, and a random mix of outputs."""
    rng = np.random.default_rng(seed)
    x = rng.lognormal(3, 1.5, (n, m)) if kind == "skewed" else rng.uniform(10, 100, (n, m))
    z = rng.normal(size=n)
    inefficiency = np.abs(rng.normal(0, 0.3, n)) * (rng.random(n) < 0.05 if kind == "efficient" else 1)
    mix = np.abs(rng.normal(size=(n, s)))
    y = mix * ((x ** (0.8 / m)).prod(axis=1) / np.exp(inefficiency) / np.linalg.norm(mix, axis=1))[:, None]
    if kind == "integer":
        x, y = np.ceil(x / 10), np.ceil(y / 3)
    inputs, outputs = [f"x{k + 1}" for k in range(m)], [f"y{k + 1}" for k in range(s)]
    data = pd.DataFrame(np.c_[x, y], columns=inputs + outputs)
    rows = np.arange(n)
    data = data.assign(z=z, group=rows % 2, firm=rows // 4, year=rows % 4, price=rng.uniform(1, 2, n))
    return f"{' + '.join(outputs)} ~ {' + '.join(inputs)}", data


def matrices(formula, data):
    outputs, inputs = (side.split(" + ") for side in formula.split(" ~ "))
    return data[inputs].to_numpy(float), data[outputs].to_numpy(float)


def seconds(call, budget=1.5):
    """The best time of as many runs as fit in the budget, and of at least two unless one takes ten seconds."""
    times = []
    while len(times) < 30 and sum(times) < (budget if len(times) > 1 else 10):
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return min(times)


def highs_loop(formula, data):
    """Seconds for input VRS scores on one bare HiGHS model, changed in place and warm-started."""
    x, y = matrices(formula, data)
    (n, m), model = x.shape, highspy.Highs()
    model.setOptionValue("output_flag", False)
    model.addVars(n + 1, np.zeros(n + 1), np.full(n + 1, np.inf))
    model.changeColCost(n, 1)
    bounds = [(-np.inf, 0)] * m + [(0, np.inf)] * y.shape[1] + [(1, 1)]
    for row, (low, high) in zip(np.c_[x, y, np.ones(n)].T.copy(), bounds, strict=True):
        model.addRow(low, high, n, np.arange(n, dtype=np.int32), row)
    count = min(n, SAMPLE if n <= 10_000 else 10)

    def loop():
        for unit in range(count):
            for row, value in enumerate(x[unit]):
                model.changeCoeff(row, n, -value)
            for row, value in enumerate(y[unit], m):
                model.changeRowBounds(row, value, np.inf)
            model.run()
            model.getObjectiveValue()

    return seconds(loop, 1) * n / count


def study_on_highs():
    """Seconds for the paper's whole study on HiGHS, ranking by ranking, from one replication of it."""
    options = {"replications": 1, "solver": "highs", "n_jobs": 1, "progress": False}
    return 100 * sum(
        seconds(partial(pf.study, methods={name: method}, **options)) for name, method in AS_PRINTED.items()
    )


def dealib(formula, data):
    from dealib import RTS, Orientation, dea

    x, y = matrices(formula, data)
    return seconds(lambda: dea(x, y, rts=RTS.vrs, orientation=Orientation.input))


def deapack(formula, data):
    from deapack import BCC, DEAData

    outputs, inputs = (side.split(" + ") for side in formula.split(" ~ "))
    table = DEAData.from_frame(data.assign(unit=data.index), dmu="unit", inputs=inputs, outputs=outputs)
    return seconds(lambda: BCC(compute_slacks=False).fit(table))


def deapack_panel(model, data):
    """The second output is bad, except in the radial indices."""
    import deapack

    is_radial = model.endswith("MalmquistDEA")
    outputs = {"outputs": ["y1", "y2"]} if is_radial else {"outputs": "y1", "bad_outputs": "y2"}
    table = deapack.DEAData.from_frame(data, dmu="firm", period="year", inputs=["x1", "x2", "x3"], **outputs)
    return seconds(lambda: getattr(deapack, model)().fit(table))


def pandas_workbook(tables, path):
    def write():
        with pd.ExcelWriter(path) as writer:
            for name, table in tables.items():
                table.to_excel(writer, sheet_name=name)

    return seconds(write)
