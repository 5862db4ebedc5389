"""A long differential run: the kernels against HiGHS on awkward generated data. It exits 1 if they ever disagree.

Usage: python benchmarks/stress.py [SAMPLES [FIRST_SEED]]
For numba's bounds checks, set NUMBA_BOUNDSCHECK=1, and NUMBA_CACHE_DIR to an empty folder.
"""

import sys
import warnings
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

import pyfrontier as pf
from pyfrontier.core.errors import DataError, SolverError
from pyfrontier.measures.productivity import REFERENCES
from pyfrontier.solvers import Solver
from pyfrontier.technology.base import Points
from pyfrontier.technology.hull import Hull

sys.path.append(str(Path(__file__).parents[1]))  # for the data that the tests define
from tests.awkward import KINDS, awkward

QUIET = {"n_jobs": 1, "progress": False}
RTS = ["vrs", "crs", "drs", "irs"]


def linear(formula, data, rng, solver):
    """Several measures on one technology, each scaled to be of order one, and the solvers that were used."""
    options = {"rts": str(rng.choice(RTS)), "solver": solver, **QUIET}
    fit = pf.dea(formula, data, orientation=str(rng.choice(["input", "output"])), **options)
    size, other = data.sum(axis=1), data * rng.uniform(0.5, 1.5, data.shape)
    slack = fit.slacks.sum(axis=1)
    answers = {"efficiency": fit.efficiency, "super": fit.super_efficiency, "slack": slack / (slack + size)}
    answers |= {"ddf": fit.ddf("mean")["delta"], "predict": fit.predict(other)}
    solvers = [fit._spec.estimator.solver]
    if (data > 0).all(axis=None):
        sbm = pf.sbm(formula, data, **options)
        answers["sbm"] = sbm.efficiency
        solvers.append(sbm._spec.estimator.solver)
    return answers, sum((solver.tally for solver in solvers), Counter())


def large(formula, data, rng, solver):
    """A few units against some thousands made from the sample, which the kernel prices through a list of candidates."""
    m, n = formula.split(" ~ ")[1].count("x"), rng.integers(800, 4000)
    z = data.to_numpy()[rng.integers(len(data), size=n)] * np.where(np.arange(data.shape[1]) < m, -1, 1)
    z *= rng.choice([0.5, 1, 2], z.shape) if rng.integers(2) else rng.lognormal(0, 0.2, z.shape)
    hull = Hull(z[None], m, str(rng.choice(RTS)), Solver(solver, **QUIET))  # a stack of one is not sieved
    points = Points(z[:20])
    weights = 1 / hull.size(points.z)
    slack = (hull.benchmarks(points, weights).slack * weights).sum(axis=1)
    return {"distance": hull.distance(points.z, np.abs(points.z), points), "slack": slack}, hull.solver.tally


def networks(formula, data, rng, solver):
    """Two stages in a row, and a chain of periods, with the ranges of their scores."""
    outputs = formula.split(" ~ ")[0].split(" + ")
    data = data.assign(**{name: rng.permutation(data[like]) for name, like in [("w", "x1"), ("v", "y1"), ("u", "y1")]})
    stages = [formula, f"v + bad(u) ~ {' + '.join(outputs[: rng.integers(1, 5)] + ['w'] * rng.integers(2))}"]
    periods = int(rng.integers(1, 7))
    panel = data.assign(unit=data.index // periods, period=data.index % periods)[: len(data) // periods * periods]
    carry = {name: str(rng.choice(["good", "bad", "free", "fixed"])) for name in ["w", "v"][: rng.integers(1, 3)]}
    common = {"solver": solver, **QUIET}
    options = {"rts": str(rng.choice(RTS)), "orientation": str(rng.choice(["none", "input", "output"])), **common}
    calls = {
        "relational": partial(pf.network, stages, data, **common),
        "network": partial(pf.network, stages, data, model="sbm", links=str(rng.choice(["free", "fixed"])), **options),
        "dynamic": partial(pf.dynamic, formula, panel, id="unit", time="period", carry=carry, **options),
    }
    answers, tally = {}, Counter()
    for name, call in calls.items():
        with suppress(DataError):  # a stage without any input, or too few rows
            fit = call()
            answers |= {name: fit.efficiency, f"{name}'s ranges": fit.stages}
            answers |= {"adjusted": fit.adjusted} if hasattr(fit, "adjusted") else {}
            tally += fit._groups[0].measure.technology.solver.tally
    return answers, tally


def pollution(formula, data, rng, solver):
    """Measures and indices with a bad output, on a panel of two or three periods, and bounds on shares."""
    periods, dirty = int(rng.integers(2, 4)), f"bad(b) + {formula}"
    data = data.assign(b=rng.permutation(data["y1"]), unit=data.index // periods, period=data.index % periods)
    options = {"rts": str(rng.choice(RTS)), "solver": solver, **QUIET}
    index = {"reference": str(rng.choice(REFERENCES)), "measure": str(rng.choice(["radial", "ddf", "sbm"]))}
    sbm = pf.sbm(dirty, data, **options)
    russell = pf.russell(dirty, data, disposal=str(rng.choice(["weak", "inequality"])), **options)
    answers = {"sbm with bad()": sbm.efficiency, "super-sbm": sbm.super_efficiency, "russell": russell.efficiency}
    fits = [sbm, russell]
    with suppress(DataError):  # too few rows for a panel, or a zero that can have no share
        fits.append(pf.malmquist(dirty, data, id="unit", time="period", **index, **options))
        answers["index"] = fits[-1].malmquist.fillna(0)
        if "x2" in data:
            fits.append(pf.dea(formula, data, shares={"x1": (0.2, 0.7)}, **options))
            answers["shares"] = fits[-1].efficiency
    return answers, sum((fit._spec.estimator.solver.tally for fit in fits), Counter())


def one_class(formula, data, rng, solver):
    mu, nu = -(10 ** rng.uniform(-2, 0)), rng.choice([0.001, 0.1, 0.3])
    fit = pf.ocem(formula, data, mu=mu, nu=nu, **QUIET)
    machine, engine = fit._frontier, Solver(solver, **QUIET)
    answers = {}
    for share in (1, 0.5, 0.2, 0.05):  # on the same hyperplanes, which are not unique in degenerate data
        refit = machine.fit(machine.z, machine.m, machine.scale, machine.planes, share * mu, nu, engine)
        answers[f"w at {share} mu"] = refit.w / -mu
    return answers, engine.tally


def default_ocem(formula, data, rng, solver):
    fit = pf.ocem(formula, data, orientation=str(rng.choice(["input", "output"])), solver=solver, **QUIET)
    answers = {"ocem": fit.efficiency, "its predictions": fit.predict(data * rng.uniform(0.8, 1.2, data.shape))}
    return answers, fit._spec.estimator.solver.tally


def intervals(formula, data, rng):
    options = {"rts": str(rng.choice([*RTS, "fdh"])), "orientation": str(rng.choice(["input", "output"])), **QUIET}
    direction = rng.choice([None, "mean"])
    return pf.dea(formula, data, **options).bootstrap(20, direction=direction, **QUIET).to_frame()


def stoned(formula, data, rng):
    options = {"error": str(rng.choice(["additive", "multiplicative"])), "rts": str(rng.choice(["vrs", "crs"]))}
    fitted = pf.stoned(f"y1 ~ {formula.split(' ~ ')[1]}", data, progress=False, **options).fitted
    return fitted / (data["y1"].mean() if options["error"] == "additive" else data["y1"])


def sfa(formula, data, rng):
    return pf.sfa(f"y1 ~ {formula.split(' ~ ')[1]}", data).efficiency


def reordering_faults(formula, data, seed, checks=(intervals, stoned, sfa)):
    """These have no second solver. Their answers must be finite, and the same when the rows are reversed."""
    tally, faults = Counter(), []
    data = data.drop_duplicates()  # twins may swap their random draws
    for check in checks:
        try:
            ours, theirs = (check(formula, rows, np.random.default_rng(seed)) for rows in (data, data[::-1]))
        except DataError:
            continue
        except SolverError as error:
            faults.append(f"{check.__name__}: {error}")
            continue
        tally[f"{check.__name__}: fits"] += 1
        if not (np.isfinite(ours).all(axis=None) and np.allclose(ours, theirs[::-1], rtol=1e-4, atol=1e-4)):
            faults.append(f"{check.__name__} is not finite, or depends on the order of the rows")
    return tally, faults


def trial(seed, checks=(linear, large, networks, pollution, one_class, default_ocem)):
    warnings.simplefilter("ignore", pf.FrontierWarning)
    rng, kind = np.random.default_rng(seed), KINDS[seed % len(KINDS)]
    sample = awkward(kind, rng.integers(2, 90), rng.integers(1, 7), rng.integers(1, 5), seed)
    tally, faults = reordering_faults(*sample, seed)
    faults = [f"seed {seed}, {kind}: {fault}" for fault in faults]
    for check in checks:
        try:
            ours, used = check(*sample, np.random.default_rng(seed), "auto")
        except DataError:  # too few units, repeated columns or no frontier
            continue
        except SolverError as error:
            faults.append(f"seed {seed}, {kind}: {error}")
            continue
        tally.update({f"{check.__name__}: {name}": count for name, count in used.items()})
        try:
            theirs, _ = check(*sample, np.random.default_rng(seed), "highs")
        except SolverError:
            tally[f"{check.__name__}: samples that HiGHS alone could not solve"] += 1
            continue
        wrong = [name for name in ours if not np.allclose(ours[name], theirs[name], rtol=1e-6, atol=1e-7)]
        faults += [f"seed {seed}, {kind}: {name} differs" for name in wrong]
    return tally, faults


if __name__ == "__main__":
    samples, first = (int(number) for number in [*sys.argv[1:], *["5000", "0"][len(sys.argv) - 1 :]])
    total, failed = Counter(), False
    for tally, faults in Parallel(-1, return_as="generator")(map(delayed(trial), range(first, first + samples))):
        total.update(tally)
        for fault in faults:
            print(failed := fault, flush=True)
    print(*(f"{name}: {count:,}" for name, count in sorted(total.items())), sep="\n")
    sys.exit(bool(failed))
