"""Generated data of the kinds that break solvers. The tests and the stress run both draw on it."""

import numpy as np
import pandas as pd

KINDS = ("plain", "integers", "ties", "zeros", "collinear", "sizes", "units", "skewed")


def awkward(kind, n, m, s, seed):
    """A formula and a table of n units with m inputs and s outputs. Each unit has some of each."""
    rng = np.random.default_rng(seed)
    values = rng.uniform(1, 10, (n, m + s))
    if kind == "integers":
        values = rng.integers(1, 5, values.shape).astype(float)
    elif kind == "ties":
        values = values.round()[rng.integers(0, n // 2 + 1, n)]
    elif kind == "zeros":
        keep = rng.random(values.shape) < 0.6
        keep[np.arange(n), rng.integers(0, m, n)] = keep[np.arange(n), rng.integers(m, m + s, n)] = True
        values = values.round(1) * keep
    elif kind == "collinear":
        values[:, m - 1] = values[:, : max(m - 1, 1)].sum(axis=1)
        values[:, -1] = 3 * values[:, m]
    elif kind == "sizes":
        values *= 10 ** rng.uniform(0, 6, (n, 1))
    elif kind == "units":
        values *= 10 ** rng.uniform(-9, 9, m + s)
    elif kind == "skewed":
        values = rng.lognormal(0, 2, values.shape)
    inputs, outputs = [f"x{k + 1}" for k in range(m)], [f"y{k + 1}" for k in range(s)]
    return f"{' + '.join(outputs)} ~ {' + '.join(inputs)}", pd.DataFrame(values, columns=inputs + outputs)
