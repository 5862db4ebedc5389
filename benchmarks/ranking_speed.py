"""The default ranking of large tables, against a bare HiGHS loop on 5,000 units with 6 inputs and 4 outputs.

Usage: python benchmarks/ranking_speed.py    Times are of the processor, on one thread. It needs Linux.
"""

import resource
import time
from unittest import mock

from baselines import highs_loop, units

import pyfrontier as pf

EXPONENTS = (0.3, 0.2, 0.15, 0.1, 0.05)


def seconds(formula, data):
    started = time.process_time()
    pf.rank(formula, data, n_jobs=1, progress=False).summary()
    return time.process_time() - started


if __name__ == "__main__":
    seconds("y ~ .", pf.simulate(EXPONENTS, 2000))  # load every kernel before timing
    with mock.patch("time.perf_counter", time.process_time):
        loop = highs_loop(*units(5000, 6, 4))
    print(f"The loop takes {loop:.3g} s.\n\n| Units | Variables | Seconds | Share of the loop | Peak MB so far |")
    jobs = [("6 + 4", *units(10_000, 6, 4))]
    jobs += [("6 + 1", "y ~ .", pf.simulate(EXPONENTS, n)) for n in (1000, 10_000, 100_000)]
    for variables, formula, data in jobs:
        ours, megabytes = seconds(formula, data), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10
        print(f"| {len(data):,} | {variables} | {ours:.3g} | {ours / loop:.2g} | {megabytes:,.0f} |", flush=True)
