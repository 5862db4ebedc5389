"""Time pf.sfa and pf.stoned through the formula, beside plain baselines: the tables in docs/benchmarks.md.

Usage: python benchmarks/noise.py [sfa] [stoned] [large]    StoNED's baseline needs `pip install clarabel`.
"""

import resource
import sys
import time
import warnings
from functools import partial
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
from scipy import optimize, sparse, special

import pyfrontier as pf


def best_times(calls, repeats):
    """The least CPU seconds of each call, and what it returned. They take turns, so that all meet the same load."""
    seconds, results = np.full(len(calls), np.inf), [None] * len(calls)
    for _ in range(repeats):
        for k, call in enumerate(calls):
            started = time.process_time()
            results[k] = call()
            seconds[k] = min(seconds[k], time.process_time() - started)
    return seconds, results


def bfgs(x, y):
    """The half-normal log likelihood's maximum by SciPy, with an analytic gradient, from the method of moments."""
    beta = np.linalg.lstsq(x, y)[0]
    residuals = y - x @ beta
    sigma_u = np.cbrt(max(-np.mean(residuals**2 * residuals), 1e-6) / (np.sqrt(2 / np.pi) * (4 / np.pi - 1)))
    sigma_v = np.sqrt(max(residuals.var() - (1 - 2 / np.pi) * sigma_u**2, 1e-4))
    beta[0] += sigma_u * np.sqrt(2 / np.pi)

    def loss(point):
        sigma, ratio = np.exp(point[-2:])
        error = (y - x @ point[:-2]) / sigma
        tail = special.log_ndtr(-ratio * error)
        mills = np.exp(-((ratio * error) ** 2) / 2 - tail) / np.sqrt(2 * np.pi)
        slope = error + ratio * mills
        value = np.log(2 / np.pi) / 2 - np.log(sigma) + np.mean(tail - error**2 / 2)
        return -value, -np.r_[slope @ x / sigma, slope @ error - len(y), -ratio * mills @ error] / len(y)

    start = np.r_[beta, np.log([np.hypot(sigma_u, sigma_v), sigma_u / sigma_v])]
    return -optimize.minimize(loss, start, jac=True, method="BFGS", options={"gtol": 1e-7}).fun * len(y)


def time_sfa(n, form):
    rng = np.random.default_rng(n)
    logs = rng.normal(0, 0.5, (n, 4))
    y = logs @ [0.3, 0.25, 0.2, 0.15] + rng.normal(0, 0.2, n) - np.abs(rng.normal(0, 0.4, n))
    data = pd.DataFrame(np.exp(logs), columns=list("abcd")).assign(y=np.exp(y))
    squares = [logs[:, i] * logs[:, j] for i, j in combinations_with_replacement(range(4), 2) if form == "translog"]
    x = np.column_stack([np.ones(n), logs, *squares])
    run = partial(pf.sfa, "y ~ a + b + c + d", data, form=form)
    calls = [run, partial(bfgs, x, y), lambda: ((fit := run()).bse, fit.efficiency)]
    (ours, theirs, whole), (fit, likelihood, _) = best_times(calls, 40 if n < 10_000 else 5 if n < 10**6 else 2)
    assert abs(fit.llf - likelihood) < 1e-3
    print(f"| {form} | {n:,} | {ours:.2g} | {theirs:.2g} | {theirs / ours:.1f} | {whole:.2g} |", flush=True)


def full_program(x, y):
    """Convex regression with all of its n (n - 1) constraints, on Clarabel."""
    import clarabel

    (n, k), scale = x.shape, y.std()
    x, (i, j) = x / x.std(axis=0), np.nonzero(~np.eye(n, dtype=bool))
    entries, columns = np.c_[np.ones(len(i)), -np.ones(len(i)), x[i] - x[j]], np.c_[j, i, n + k * i[:, None] + range(k)]
    afriat = sparse.csr_matrix((entries.ravel(), columns.ravel(), np.arange(len(i) + 1) * (k + 2)))
    matrix = sparse.vstack([afriat, -sparse.eye(n * k, n + n * k, n)], "csc")
    hessian, cost = sparse.diags(np.r_[np.ones(n), np.zeros(n * k)]).tocsc(), np.r_[-y / scale, np.zeros(n * k)]
    settings, rows = clarabel.DefaultSettings(), matrix.shape[0]
    settings.verbose, settings.max_threads = False, 1
    solver = clarabel.DefaultSolver(hessian, cost, matrix, np.zeros(rows), [clarabel.NonnegativeConeT(rows)], settings)
    return scale * np.array(solver.solve().x[:n])


def time_stoned(n, inputs=3, error="additive", baseline=False):
    rng = np.random.default_rng(n)
    x, deviation = rng.uniform(1, 10, (n, inputs)), rng.normal(0, 0.3, n) - np.abs(rng.normal(0, 0.6, n))
    frontier = x.prod(axis=1) ** (0.8 / inputs)
    y = frontier + deviation if error == "additive" else frontier * np.exp(deviation / 2)
    data = pd.DataFrame(x).add_prefix("x").assign(y=y)
    (ours,), (fit,) = best_times([partial(pf.stoned, "y ~ .", data, error=error)], 3 if n < 1000 else 1)
    against = " | "
    if baseline:
        (theirs,), (fitted,) = best_times([partial(full_program, x, y)], 1)
        assert np.abs(fit.fitted - fitted).max() < 1e-3 * y.std()
        against = f"{theirs:.2g} | {theirs / ours:.0f}"
    peak = "" if baseline else resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"| {error} | {inputs} | {n:,} | {ours:.3g} | {against} | {peak} |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", pf.FrontierWarning)
    sections = sys.argv[1:] or ["stoned", "sfa"]
    pf.stoned("y ~ x1", pf.simulate())  # loads the kernels
    if "stoned" in sections:
        print("| Error | Inputs | Units | Seconds | Full program | Ratio | Peak MB |")
        time_stoned(2000)
        time_stoned(2000, error="multiplicative")
        time_stoned(2000, inputs=6)
        time_stoned(100, baseline=True)
        time_stoned(400, baseline=True)
    if "large" in sections:
        time_stoned(10_000)
    if "sfa" in sections:
        print("| Form | Units | Seconds | BFGS | Ratio | With errors and scores |")
        for n in (1000, 100_000, 1_000_000):
            for form in ("cobb-douglas", "translog"):
                time_sfa(n, form)
