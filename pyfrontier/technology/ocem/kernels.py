"""The feature map (5) and the distance (9), for a stack of samples with a mu each.

phi(z) = (-z, -max(mu, p . z + q)),     and z lies in the technology when w . (phi(z) - phi(0)) >= 0.
"""

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.core.compiled import kernel, stage, step
from pyfrontier.technology.ocem.hyperplanes import Hyperplanes


def workspace(planes: Hyperplanes) -> Floats:
    """Scratch rows for `distances` and `output_errors`."""
    return np.empty((len(planes.p) + 5, max(planes.p.shape)))


@kernel
def feature_map(z: Floats, planes: Hyperplanes, mu: Floats, features: Floats, origin: Floats) -> None:
    """Set `origin` to phi(0) and `features` to phi(z) - phi(0)."""
    d, h = planes.p.shape
    for k in range(len(mu)):
        at_origin, offset = origin[k, d:], mu[k]
        for j in range(h):
            at_origin[j] = -planes.weight[j] * max(offset, planes.q[j])
        for i in range(z.shape[1]):
            hinges = features[k, i, d:]
            _affine(planes.p, z[k, i], h, hinges)
            for j in range(h):
                q = planes.q[j]
                hinges[j] = planes.weight[j] * (max(offset, q) - max(offset, hinges[j] + q))
            for r in range(d):
                features[k, i, r] = -z[k, i, r]


@kernel
def distances(z: Floats, g: Floats, planes: Hyperplanes, mu: float, w: Floats, delta: Floats, work: Floats) -> None:
    """Set `delta` to the largest step from each z along g that stays in one technology."""
    h, budget = _gather(planes, mu, w, work)
    for i in range(len(z)):
        delta[i] = _distance(z[i], g[i], w, h, budget, work)


@kernel
def output_errors(
    z: Floats, m: int, planes: Hyperplanes, mu: Floats, w: Floats, in_logs: bool, errors: Floats, work: Floats
) -> None:
    """Set each fit's error along the units' own outputs: see `machine.output_errors`."""
    _, n, d = z.shape
    g = work[d + 4, :d]
    for k in range(len(mu)):
        h, budget = _gather(planes, mu[k], w[k], work)
        total, squares = 0.0, 0.0
        for i in range(n):
            length = 0.0
            for r in range(d):
                g[r] = z[k, i, r] if r >= m else 0.0
                length += g[r] ** 2
            if length > 0:
                delta = _distance(z[k, i], g, w[k], h, budget, work)
                error = np.log1p(max(delta, -0.99)) if in_logs else delta * np.sqrt(length)
                total, squares = total + error, squares + error**2
        mean, variance = total / n, squares / n - (total / n) ** 2
        errors[k] = mean**2 + 4 * variance if in_logs and squares < np.inf else squares / n


@step
def _gather(planes: Hyperplanes, mu: float, w: Floats, work: Floats) -> tuple[int, float]:
    """Copy the hyperplanes that have a weight to the rows p, q - mu and weight of `work`.

    Returns how many there are, and what their hinges sum to at the origin.
    """
    d, h, budget = len(planes.p), 0, 0.0
    for j in range(len(planes.q)):
        if w[d + j] > 0:
            for r in range(d):
                work[r, h] = planes.p[r, j]
            work[d, h], work[d + 1, h] = planes.q[j] - mu, w[d + j] * planes.weight[j]
            budget += work[d + 1, h] * max(work[d, h], 0.0)
            h += 1
    return h, budget


@stage
def _distance(z: Floats, g: Floats, w: Floats, h: int, budget: float, work: Floats) -> float:
    d = len(z)
    height, rise, level, slope = work[d + 2], work[d + 3], -budget, 0.0
    _affine(work, z, h, height)
    _affine(work, g, h, rise)
    for j in range(h):
        height[j] += work[d, j]
    for r in range(d):
        level, slope = level + w[r] * z[r], slope + w[r] * g[r]
    return _last_root(level, slope, work[d + 1], height, rise, h)


@step
def _affine(p: Floats, z: Floats, h: int, out: Floats) -> None:
    for j in range(h):
        out[j] = 0.0
    for r in range(len(z)):
        value = z[r]
        if value != 0:
            for j in range(h):
                out[j] += value * p[r, j]


@step
def _last_root(level: float, slope: float, weight: Floats, height: Floats, rise: Floats, h: int) -> float:
    """The largest t with level + slope t + sum of weight max(0, height + rise t) <= 0.

    The left side is convex, piecewise linear and never falls. So each Newton step lands at or beyond the root, and
    the step that sets off no hinge is exact.
    """
    t, previous = 0.0, -1
    for _ in range(h + 4):
        intercept, rate, active = level, slope, 0
        for j in range(h):
            on = height[j] + rise[j] * t > 0
            intercept += weight[j] * height[j] if on else 0.0
            rate += weight[j] * rise[j] if on else 0.0
            active += on
        if active == previous:
            break
        if rate > 0:
            if previous >= 0 and -intercept / rate > t:
                break  # only rounding can lead back out
            t, previous = -intercept / rate, active
        elif intercept > 1e-12 * abs(level):
            return -np.inf
        elif previous >= 0 or t != 0:
            break
        else:  # flat here: go on from past the last hinge, if there is one
            for j in range(h):
                t = max(t, 1 - 2 * height[j] / rise[j]) if rise[j] > 0 else t
            if t == 0:
                return np.inf
    return t
