"""The contract that every row of the table of verbs keeps."""

import inspect
import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyfrontier as pf
from pyfrontier.verbs import VERBS
from tests.calls import DATA, FORMULA, STATIC, call, parameters

pytestmark = pytest.mark.filterwarnings("ignore::pyfrontier.FrontierWarning")
FUNCTIONS = [name for name in pf.__all__ if inspect.isfunction(getattr(pf, name))]


def variants(function):
    """Each combination of a static measure's frontier and orientation."""
    takes = parameters(function)
    frontiers = [{}]
    if "rts" in takes:
        frontiers += [{"rts": "drs"}]
        frontiers += [{"rts": "fdh"}] if '"fdh"}' in function.__doc__ else []
    frontiers += [{"frontier": "ocem"}] if "frontier" in takes else []
    sides = [{"orientation": side} for side in ("input", "output")] if "orientation" in takes else [{}]
    sides += [{"weights": "range"}] if "weights" in takes else []
    return [(function, frontier | side) for frontier, side in product(frontiers, sides)]


static_cases = pytest.mark.parametrize(
    ("function", "options"),
    [case for function in STATIC for case in variants(function)],
    ids=lambda part: getattr(part, "__name__", None) or "-".join(part.values()),
)


def test_the_table_has_every_function_that_fits_a_model():
    assert {verb.function.__name__ for verb in VERBS} == set(FUNCTIONS) - {"compare", "load", "read", "simulate"}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_help_stands_alone(name):
    function = getattr(pf, name)
    text = inspect.getdoc(function)
    sections = set(re.findall(r"^(\w[\w ]*)\n-{3,}$", text, re.MULTILINE))
    assert {"Parameters", "Returns", "Examples"} <= sections
    assert "References" in sections or name in ("compare", "read")
    described = text.split("Parameters\n")[1].split("Returns\n")[0]
    entries = re.findall(r"^(\S[^:\n]*?)(?: :.*)?$", described, re.MULTILINE)
    assert set(parameters(function)) <= {word.strip("*") for entry in entries for word in entry.split(", ")}


@pytest.mark.parametrize("role", ["bad", "fixed"])
@pytest.mark.parametrize(
    "verb", [v for v in VERBS if "formula" in parameters(v.function)], ids=lambda v: v.function.__name__
)
def test_roles_are_honoured_or_refused_as_the_table_says(verb, role):
    formula = {"bad": "y1 + bad(y2) ~ x1 + x2", "fixed": "y1 + y2 ~ x1 + x2 + fixed(a)"}[role]
    if role in verb.roles:
        assert f"{role}(" in str(call(verb.function, formula))
    else:
        with pytest.raises(pf.FrontierError, match=f"cannot honour {role}"):
            call(verb.function, formula)


@static_cases
def test_by_is_a_fit_for_each_group_in_the_order_of_the_rows(function, options):
    fit = call(function, by="year", **options)
    alone = [call(function, data=rows, **options) for _, rows in DATA.groupby("year")]
    table = fit.to_frame()
    assert isinstance(fit, pf.Scores) and table.pop("year").equals(DATA["year"])
    pd.testing.assert_frame_equal(table, pd.concat([each.to_frame() for each in alone]).loc[DATA.index])
    for name in ("super_efficiency", "targets", "slacks", "reference_counts", "multipliers", "returns_to_scale"):
        assert hasattr(fit, name) == hasattr(alone[0], name)
        if hasattr(fit, name):
            expected = pd.DataFrame(pd.concat([getattr(each, name) for each in alone]).loc[DATA.index])
            pd.testing.assert_frame_equal(pd.DataFrame(getattr(fit, name)), expected)
    if hasattr(fit, "targets"):
        assert_allclose(fit.ddf("mean"), pd.concat([each.ddf("mean") for each in alone]).loc[DATA.index])
    if hasattr(fit, "peers"):
        assert (DATA["year"].to_numpy()[fit.peers["row"]] == DATA["year"].to_numpy()[fit.peers["peer_row"]]).all()
    other_year = DATA.assign(year=2021)
    assert_allclose(fit.predict(other_year), alone[1].predict(other_year))


@static_cases
def test_predict_repeats_the_scores_and_better_units_score_better(function, options):
    fit = call(function, **options)
    own = fit.predict(DATA)
    if function is not pf.outliers:  # whose own units are scored without themselves
        assert_allclose(own, fit.to_frame()[own.name], atol=1e-9)
    better = fit.predict(DATA * [0.9 if name in ("x1", "x2") else 1.1 if "y" in name else 1 for name in DATA])
    reached = np.isfinite(better)
    gain = (better - own)[reached] * (1 if fit.higher_is_better else -1)
    assert reached.mean() > 0.5 and (gain > -1e-9).all() and gain.mean() > 0


@static_cases
def test_super_efficiency_is_the_score_against_the_other_units(function, options):
    data = DATA[:24]
    fit = call(function, data=data, **options)
    if function is pf.cross_efficiency:
        expected = fit.matrix.mask(np.eye(len(data), dtype=bool)).mean(axis=1)
    else:
        if options.get("weights") == "range":  # the ranges stay those of all the units
            options = options | {"weights": (1 / (4 * (data.max() - data.min())))[["x1", "x2", "y1", "y2"]].to_dict()}
        expected = pd.concat([call(function, data=data.drop(i), **options).predict(data.loc[[i]]) for i in data.index])
        if fit.predict(data).name != expected.name:
            expected = 1 - expected
    assert_allclose(fit.super_efficiency, expected, rtol=1e-6, atol=1e-8)


@static_cases
def test_targets_lie_on_the_frontier_and_leave_no_slack(function, options):
    fit = call(function, **options)
    if hasattr(fit, "targets"):
        targets = fit.targets
        assert fit.contains(targets).all()
        assert_allclose(fit.ddf("both", targets)["delta"], 0, atol=1e-7)
        if "prices" not in parameters(function):
            for name in targets:
                assert_allclose(
                    fit.ddf({name: 1}, targets * (1 + 1e-12 * np.array([1, 1, -1, -1])))["delta"], 0, atol=1e-5
                )
    else:
        with pytest.raises(pf.FrontierError, match="does not project"):
            _ = fit.targets


def test_a_group_that_the_fit_lacks_is_named():
    with pytest.raises(pf.FrontierError, match=r"no frontier for the value of 'year' that unit \d+ has.*such as 2021"):
        pf.dea(FORMULA, DATA, by="year").predict(DATA[:1].assign(year=1999))


def test_columns_are_attributes_and_internals_are_private():
    fit = pf.dea(FORMULA, DATA)
    assert {"efficiency", "technical", "gap_ratio"} <= set(vars(pf.Scores))
    assert [name for name in vars(fit) if not name.startswith("_")] == []
    with pytest.raises(AttributeError, match=r"no 'technical'\. Its columns are efficiency"):
        _ = fit.technical
