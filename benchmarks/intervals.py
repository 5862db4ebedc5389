"""The CPU time of a default bootstrap, against that of the smoothed bootstrap with its own 2,000 replications.

Usage: python benchmarks/intervals.py [UNITS ...]
"""

import sys
from time import process_time

import designs
import numpy as np
from calibrate_intervals import table
from trials import QUIET

import pyfrontier as pf


def seconds(fit, method):
    fit.bootstrap(2, method=method, **QUIET)  # loads the kernels
    start = process_time()
    fit.bootstrap(method=method, **QUIET)
    return process_time() - start


if __name__ == "__main__":
    for n in map(int, sys.argv[1:] or (100, 300, 1000)):
        x, y, _ = designs.draw(designs.Design(n, 3, 2, "input"), np.random.default_rng(0))
        fit = pf.dea(*table(x, y))
        calibrated, smoothed = seconds(fit, "calibrated"), seconds(fit, "smoothed")
        print(f"{n:>6,} units: {calibrated:.2f} s against {smoothed:.2f} s, a ratio of {calibrated / smoothed:.2f}")
