"""The network models, transcribed from their papers, one dense program at a time."""

from types import SimpleNamespace

import numpy as np
from scipy.optimize import linprog

TIGHT = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}


def least(cost, equal, rhs, at_most_zero):
    at_most_zero = np.reshape(at_most_zero, (-1, len(cost)))
    found = linprog(cost, at_most_zero, np.zeros(len(at_most_zero)), equal, rhs, options=TIGHT)
    return found.fun if found.status == 0 else np.nan


def relational(data, stages, unit):
    """Kao's multiplier program. `stages` has (inputs, outputs) for each. Returns the score, then each stage's range."""
    names = list(data)
    used = np.array([data.to_numpy() * np.isin(names, inputs) for inputs, _ in stages])
    made = np.array([data.to_numpy() * np.isin(names, outputs) for _, outputs in stages])
    net = (made - used)[:, unit].sum(axis=0)
    inputs, outputs, bounds = np.maximum(-net, 0), np.maximum(net, 0), np.vstack(made - used)
    overall = -least(-outputs, [inputs], [1], bounds)
    answer = [overall]
    for x, y in zip(used[:, unit], made[:, unit], strict=True):
        ends = [s * least(s * y, [x], [1], np.vstack([bounds, overall * inputs - outputs])) for s in (1, -1)]
        answer += [0, 1] if np.isnan(ends).any() else ends
    return answer


def stage(x=(), y=(), b=(), fixed_x=(), held=(), unscored=()):
    """Lists of columns: inputs, good and bad outputs, fixed inputs, what keeps its value, and free carry-overs."""
    return SimpleNamespace(x=list(x), y=list(y), b=list(b), fixed_x=list(fixed_x), held=list(held), free=list(unscored))


def slacks_based(stages, links, unit, rts, orientation, weights):
    """Tone and Tsutsui's program, where `links` has (stage, stage, column).

    Returns the score, each stage's range, and the adjusted score. The variables are t, the stages' weights on the
    units, and the slacks, each of which is a row of the identity.
    """
    n = len((stages[0].x + stages[0].y)[0])
    count = 1 + sum(n + len(s.x + s.y + s.b + s.fixed_x) + 2 * len(s.free) for s in stages)
    rows = iter(np.eye(count))
    t, peers = next(rows), [np.array([next(rows) for _ in range(n)]) for _ in stages]
    zero = [column @ (peers[k] - peers[h]) for k, h, column in links]
    fractions = []  # for each stage: numerator, denominator, and both of them adjusted
    for s, weight in zip(stages, peers, strict=True):

        def shares(columns, sign, weight=weight):
            slacks = [next(rows) for _ in columns]
            zero.extend(c @ weight - c[unit] * t - sign * slack for c, slack in zip(columns, slacks, strict=True))
            return [slack / c[unit] for c, slack in zip(columns, slacks, strict=True)]

        inputs, outputs, excess, shortage = shares(s.x, -1), shares(s.y, 1) + shares(s.b, -1), [], []
        shares(s.fixed_x, -1)
        for c in s.free:
            excess.append(next(rows) / c[unit])
            shortage.append(next(rows) / c[unit])
            zero.append(c @ weight / c[unit] - t + excess[-1] - shortage[-1])
        zero.extend(c @ weight - c[unit] * t for c in s.held)
        if rts == "vrs":
            zero.append(weight.sum(axis=0) - t)
        signs = [-1 * (orientation != "output"), 1 * (orientation != "input")] * 2
        sides = inputs, outputs, inputs + excess, outputs + shortage
        fractions.append([t + sign * sum(side) / max(len(side), 1) for sign, side in zip(signs, sides, strict=True)])

    def ratio(numerator, denominator, *at_most_zero):
        return least(numerator, [*zero, denominator], [0] * len(zero) + [1], at_most_zero)

    numerator, denominator, *adjusted = np.average(fractions, axis=0, weights=weights)
    overall = ratio(numerator, denominator)
    optimal = numerator - overall * denominator
    ends = [sign * ratio(sign * top, bottom, optimal) for top, bottom, *_ in fractions for sign in (1, -1)]
    return [overall, *ends, -ratio(-adjusted[0], adjusted[1], optimal)]
