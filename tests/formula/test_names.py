"""Any column name, in any place of a formula, against plain pandas arithmetic."""

import keyword
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import pyfrontier as pf
from pyfrontier.formula import attributes, netputs, regressors

Y, A, B = (pd.Series(values, dtype=float) for values in ([4, 3, 6, 5, 2, 7], [2, 3, 4, 5, 3, 9], [5, 2, 4, 7, 3, 3]))
AWKWARD = [
    *["staff cost", "staff_cost", "cost", "cost_2", "l", "CO₂", "CO2", "m²", "PM µg", "µ", "μ", "ﬁ", "fi", "लागत"],
    *["I", "C", "Q", "log", "np", "center", "bad", "fixed", "max", "Intercept", "yield", "class", "in", "None", "True"],
    *[
        "a",
        "a.b",
        "a.mean",
        "np.pi",
        ".",
        "",
        " ",
        "1",
        "0",
        "2019",
        "1e5",
        "2x",
        "a`b",
        "`",
        "it's",
        '"',
        "a\\",
        "a\nb",
    ],
    *["a|b", "a~b", "a:b", "a+b", "(", "x)", "{", "%", "#", "log(a)", "_column_61_", "__FORMULAIC_STATE__"],
]
NAMES = st.sampled_from(AWKWARD) | st.text(max_size=5)
TERMS = {
    "{a}": lambda a, b: a,
    "log({a})": lambda a, b: np.log(a),
    "I({a} + 2*{b})": lambda a, b: a + 2 * b,
    "I({a}/{b})": lambda a, b: a / b,
    "np.maximum({a},{b})": np.maximum,
    "sqrt(I({b} ** 2) * 1e-1)": lambda a, b: np.sqrt(b**2 / 10),
    "I(({a} + {b}).clip(lower=6))": lambda a, b: (a + b).clip(lower=6),
    "center({a})": lambda a, b: a - a.mean(),
}


def read(formula, data, **options):
    return netputs(formula, data, model="a model", roles=("bad", "fixed"), **options)


def written(name, bare):
    return name if bare and name.isidentifier() else "`" + name.replace("`", "``") + "`"


def fuzz(examples):
    return settings(max_examples=examples, derandomize=True, deadline=None)


@fuzz(150)
@given(
    st.lists(NAMES, min_size=3, max_size=3, unique=True),
    st.sampled_from(list(TERMS)),
    st.sampled_from(["{y} ~ {term}", "{y} ~ fixed({term})", "bad({y}) ~ {term}"]),
    st.booleans(),
)
def test_any_name_in_any_term(names, term, shape, bare):
    data = pd.DataFrame(dict(zip(names, (Y, A, B), strict=True)))
    y, a, b = (written(name, bare) for name in names)
    expected = np.c_[TERMS[term](A, B), Y]
    units = read(shape.format(y=y, term=term.format(a=a, b=b)), data)
    assert_allclose(units.values, expected)
    design = pickle.loads(pickle.dumps(units.design))
    assert_allclose(design.apply(data.iloc[4:, ::-1]).values, expected[4:])
    again = read(design.restricted_to(units.names), data)
    assert again.names == units.names
    assert_array_equal(again.z, units.z)


@fuzz(80)
@given(st.lists(NAMES, min_size=4, max_size=4, unique=True), st.sampled_from(list(TERMS)[1:]), st.booleans())
def test_any_name_after_the_bar(names, term, bare):
    data = pd.DataFrame(dict(zip(names, (Y, Y + 1, A, B), strict=True)))
    y, _, a, b = (written(name, bare) for name in names)
    term_text = term.format(a=a, b=b)
    units = read(f"{y} ~ . | {a} + {b} + {term_text}", data, context="required")
    assert units.names == [names[1], names[0]]
    matrix = regressors(units, data)
    assert_allclose(matrix, np.c_[np.ones(6), A, B, TERMS[term](A, B)])
    assert matrix.columns.is_unique
    assert matrix.columns[1] in (names[2], f"`{names[2]}`")
    assert matrix.columns[3] == read(f"{y} ~ {term_text}", data).names[0]
    if matrix.columns[3] not in names:
        assert_allclose(attributes(units, data, {}), matrix.iloc[:, 1:])


PIECES = [
    "y",
    "a",
    "b",
    "g",
    "`a`",
    "`",
    "log",
    "I",
    "C",
    "bad",
    "np.",
    "1",
    "0",
    "2.5",
    "1j",
    "'",
    "'u'",
    "yield",
    "\0",
]
PIECES += [*"()()++-*/:^|~.,={}[]%\\# ", "log(a)", "I(", "C(g)", "None", ".mean()", "Q(", "poly(a, 2)"]


@fuzz(400)
@given(
    st.sampled_from(["{}", "y ~ {}", "y ~ I({})", "y ~ a | {}", "y ~ a | I({})"]),
    st.lists(st.sampled_from(PIECES), max_size=6),
)
def test_any_text_gives_numbers_or_an_error_of_ours(shape, pieces):
    data = pd.DataFrame({"y": Y, "a": A, "b": B, "g": list("uvuvuv")})
    formula = shape.format("".join(pieces))
    for context in (regressors, lambda units, data: attributes(units, data, {})):
        try:
            units = read(formula, data, context="required" if "a |" in shape else "optional")
            assert np.isfinite(units.z).all()
            if units.design.context:
                assert len(context(units, data)) == 6
        except pf.FrontierError as error:
            assert "_column_" not in str(error)


def test_names_that_differ_only_in_their_signs():
    data = {"y": Y, "staff cost": A, "staff_cost": B}
    fit = pf.dea("y ~ I(`staff cost` + 2*staff_cost)", data)
    assert_allclose(fit.efficiency, [0.722, 1, 1, 0.544, 0.778, 1], atol=5e-4)
    assert_allclose(fit.predict(data), fit.efficiency)


@pytest.mark.parametrize("name", ["Sepal.Length", "CO₂", "m²", "2x", "cost€", "a.mean", *keyword.kwlist])
def test_bare_names_that_python_would_not_take(name):
    units = read(f"y ~ log({name}) + fixed({name})", {"y": Y, name: A, "a": B})
    assert_allclose(units.values, np.c_[np.log(A), A, Y])


def test_regression_terms_show_the_users_names():
    data = pd.DataFrame({"y": Y, "x": A, "yield": B, "R&D": A * B, "the zone": ["a) north", "b) south"] * 3})
    context = "`R&D` + log(`yield`) + `the zone`:`R&D` + I(`the zone` == 'a) north')"
    matrix = regressors(read(f"y ~ x | {context}", data, context="required"), data)
    assert matrix.iloc[1].to_dict() == {
        "Intercept": 1,
        "R&D": 6,
        "log(`yield`)": np.log(2),
        "I(`the zone` == 'a) north')": 0,
        "the zone[T.b) south]:R&D": 6,
    }


def test_new_units_must_have_a_column_that_is_named_like_a_function():
    fit = pf.dea("y ~ I(C / I)", {"y": Y, "C": A, "I": B})
    with pytest.raises(KeyError, match="no column 'I'"):
        fit.predict({"y": Y, "C": A})


def test_a_selected_formula_can_be_fitted():
    data = pf.simulate(exponents=(0.5, 0.4), n=60).set_axis(["yield", "it`s", "CO₂ (t)", "class"], axis=1)
    formula = pf.select("yield ~ .", data, n_jobs=1).formula
    assert set(read(formula, data).names) >= {"yield", "it`s", "CO₂ (t)"}


def test_long_formulas():
    names = [f"x{k}" for k in range(1200)]
    data = pd.DataFrame(np.random.default_rng(0).uniform(1, 2, (3, 1200)), columns=names).assign(y=1.0)
    assert read("y ~ " + " + ".join(names), data).names == [*names, "y"]
    assert read("y ~ . - " + " - ".join(names[1:]), data).names == ["x0", "y"]
    assert regressors(read("y ~ x0 | " + " + ".join(names[:500]), data, context="required"), data).shape == (3, 501)
    assert_allclose(read(f"y ~ I({' + '.join(names[:201])})", data).values[:, 0], data[names[:201]].sum(axis=1))
    with pytest.raises(pf.FrontierError, match="200 operations"):
        read(f"y ~ I({' + '.join(names)})", data)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ lgo(a)", "'lgo' is not a known function. Did you mean 'log'"),
        ("y ~ log(2019)", "put it in backticks"),
        ("y ~ [a)", "Cannot read"),
        ("y ~ I(a^2)", r"For a power write \*\*"),
        ("y ~ log(a, y)", "Cannot compute"),
        ("y ~ log(a.b)", "no column 'a.b'"),
        ("y ~ a / (`a:b` + a)", r"write I\(a / \(`a:b` \+ a\)\)"),
    ],
)
def test_messages(formula, message):
    with pytest.raises(pf.FrontierError, match=message):
        read(formula, {"y": Y, "a": A, "2019": B, "a:b": B})
