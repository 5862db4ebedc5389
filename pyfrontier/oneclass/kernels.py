"""The feature map (5) and the distance (9), for a stack of samples with a mu each.

    phi(z) = (-z, -max(mu, p . z + q)),     and z lies in the technology when w . (phi(z) - phi(0)) >= 0.
"""

import numpy as np

from pyfrontier.arrays import Floats
from pyfrontier.compiled import kernel, step
from pyfrontier.oneclass.hyperplanes import Hyperplanes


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
def distances(z: Floats, g: Floats, planes: Hyperplanes, mu: Floats, w: Floats, delta: Floats, work: Floats) -> None:
    """Set `delta` to the largest step from z along g that stays in the technology. `work` is (d + 4) x hyperplanes."""
    d = len(planes.p)
    p, q, weight, height, rise = work[:d], work[d], work[d + 1], work[d + 2], work[d + 3]
    for k in range(len(mu)):
        h, budget = 0, 0.0  # only hyperplanes with a weight matter; gather them
        for j in range(len(planes.q)):
            if w[k, d + j] > 0:
                for r in range(d):
                    p[r, h] = planes.p[r, j]
                q[h], weight[h] = planes.q[j] - mu[k], w[k, d + j] * planes.weight[j]
                budget += weight[h] * max(q[h], 0.0)
                h += 1
        for i in range(z.shape[1]):
            _affine(p, z[k, i], h, height)
            _affine(p, g[k, i], h, rise)
            for j in range(h):
                height[j] += q[j]
            level, slope = -budget, 0.0
            for r in range(d):
                level, slope = level + w[k, r] * z[k, i, r], slope + w[k, r] * g[k, i, r]
            delta[k, i] = _last_root(level, slope, weight, height, rise, h)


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
