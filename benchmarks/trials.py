"""What the calibration studies share."""

import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import pyfrontier as pf

QUIET = {"n_jobs": 1, "progress": False}


def mean_over(samples, trial, *arguments):
    """The mean of a trial's results over fresh seeds."""

    def run(seed):
        warnings.simplefilter("ignore", pf.FrontierWarning)
        return trial(seed, *arguments)

    return pd.DataFrame(Parallel(-1)(delayed(run)(seed) for seed in range(10_000, 10_000 + samples))).mean()


def draw(scenario, seed):
    x, y, truth = scenario.draw(np.random.default_rng(seed))
    data = pd.DataFrame(np.c_[y, x], columns=scenario.output_names + scenario.input_names)
    return "y ~ " + " + ".join(scenario.input_names[:-1]), data, truth
