"""Plain transcriptions of the mathematics, on SciPy alone. They share no code with the package."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from scipy.optimize import linprog, lsq_linear

from tests.awkward import KINDS, awkward

ANSWERS = Path(__file__).parent / "answers"
SOLVERS = ("auto", "highs", "gurobi")
CONVEX = ("vrs", "crs", "drs", "irs")


def samples(kinds=KINDS, least=3, most=30):
    """A Hypothesis strategy for a formula and its table."""
    shape = st.integers(least, most), st.integers(1, 4), st.integers(1, 3)
    return st.builds(awkward, st.sampled_from(kinds), *shape, st.integers(0, 10**6))


def matrices(formula, data):
    outputs, inputs = (re.findall(r"\w+", side) for side in formula.split("~"))
    return data[inputs].to_numpy(float), data[outputs].to_numpy(float)


def frame(x, y):
    names = [f"x{k + 1}" for k in range(x.shape[1])] + [f"y{k + 1}" for k in range(y.shape[1])]
    return pd.DataFrame(np.c_[x, y], columns=names)


def minimum(cost, a, b, rts, n, bounds=(0, None), a_eq=None, b_eq=None):
    """Minimise over (n weights, other variables) with a @ v <= b; inf if infeasible."""
    total = np.r_[np.ones(n), np.zeros(len(cost) - n)]
    a_eq, b_eq = ([], []) if a_eq is None else (list(a_eq), list(b_eq))
    if rts == "vrs":
        a_eq, b_eq = [*a_eq, total], [*b_eq, 1]
    elif rts != "crs":
        sign = 1 if rts == "drs" else -1
        a, b = np.vstack([a, sign * total]), np.r_[b, sign]
    found = linprog(cost, a, b, a_eq or None, b_eq or None, bounds)
    assert found.status in (0, 2), found.message
    return found.fun if found.status == 0 else np.inf


def ddf(x, y, x0, y0, gx, gy, rts):
    a = np.block([[x.T, gx[:, None]], [-y.T, gy[:, None]]])
    bounds = [(0, None)] * len(x) + [(None, None)]
    return -minimum(np.r_[np.zeros(len(x)), -1], a, np.r_[x0, -y0], rts, len(x), bounds)


def farrell(x, y, x0, y0, rts, orientation):
    if orientation == "input":
        return 1 - ddf(x, y, x0, y0, x0, 0 * y0, rts)
    return 1 + ddf(x, y, x0, y0, 0 * x0, y0, rts)


def hyperplanes(z):
    """Program (10) for each unit and then, among its optima, the hyperplane nearest the mean."""
    n, d = z.shape
    rows, planes = np.c_[z, np.ones(n)], []
    rest = {"A_eq": [np.r_[np.ones(d), 0]], "b_eq": [1], "bounds": [(0, None)] * d + [(None, None)]}
    for row in rows:
        first = linprog(-row, rows, np.zeros(n), **rest).fun
        planes.append(linprog(-rows.mean(axis=0), np.vstack([rows, -row]), np.r_[np.zeros(n), first], **rest).x)
    return np.array(planes)


def phi(z, planes, mu):
    """The feature map (5)."""
    return np.c_[-z, -np.maximum(mu, z @ planes[:, :-1].T + planes[:, -1])]


class Ocem:
    """The dual (11), with alpha_0 = 1 - sum(alpha) substituted, and the primal (8) read off it."""

    def __init__(self, z, planes, mu, nu):
        n = len(z)
        self.z, self.planes, self.mu = z, planes, mu
        self.bound = np.inf if nu < 1 / n else 1 / (nu * n)
        self.features, self.origin = phi(z, planes, mu), phi(0 * z[:1], planes, mu)[0]
        matrix = np.c_[(self.features - self.origin).T, np.eye(len(self.origin))]
        upper = np.r_[np.full(n, self.bound), np.full(len(self.origin), np.inf)]
        dual = lsq_linear(matrix, -self.origin, (0, upper), method="bvls", tol=1e-14, max_iter=5000).x
        self.alpha, self.gamma = dual[:n], dual[n:]
        self.w = self.alpha @ self.features + self.gamma + (1 - self.alpha.sum()) * self.origin
        self.rho, self.objective = self.w @ self.origin, self.w @ self.w / 2

    def primal_objective(self):
        xi = np.maximum(self.rho - self.features @ self.w, 0)
        return self.w @ self.w / 2 + (self.bound * xi.sum() if self.bound < np.inf else 0) - self.rho

    def objective_without(self, column):
        """J by (11) with the features (12), and the dual solution held."""
        features = phi(self.z * (np.arange(self.z.shape[1]) != column), self.planes, self.mu)
        w = self.alpha @ features + self.gamma + (1 - self.alpha.sum()) * self.origin
        return w @ w / 2

    def distance(self, z, g):
        """(9), by bisection."""
        low, high = np.full(len(z), -1e4), np.full(len(z), 1e4)
        for _ in range(70):
            middle = (low + high) / 2
            inside = phi(z + middle[:, None] * g, self.planes, self.mu) @ self.w >= self.rho - 1e-13
            low, high = np.where(inside, middle, low), np.where(inside, high, middle)
        return low

    def error(self, z, m):
        g = z * (np.arange(z.shape[1]) >= m)
        return ((self.distance(z, g)[:, None] * g) ** 2).sum(axis=1).mean()
