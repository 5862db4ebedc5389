import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyfrontier as pf
from pyfrontier.formula import netputs, regressors


@pytest.fixture
def data():
    columns = {"y": [4.0, 5, 6], "x1": [1.0, 2, 3], "x2": [3.0, 1, 2], "R&D cost": [7.0, 8, 9], "name": list("abc")}
    return pd.DataFrame(columns)


def read(formula, data, **options):
    return netputs(formula, data, model="a model", **options)


@pytest.mark.parametrize(
    ("formula", "first_row"),
    [
        ("y ~ x1 + x2", {"x1": -1, "x2": -3, "y": 4}),
        ("y + x2 ~ 1 + x1", {"x1": -1, "y": 4, "x2": 3}),
        ("y ~ 0 + `R&D cost`", {"R&D cost": -7, "y": 4}),
        ("y ~ I(`R&D cost` / x2) - 1", {"I(`R&D cost` / x2)": -7 / 3, "y": 4}),
        ("log(y) ~ exp10(x2) + sqrt(y)", {"exp10(x2)": -1000, "sqrt(y)": -2, "log(y)": np.log(4)}),
        ("y ~ .", {"x1": -1, "x2": -3, "R&D cost": -7, "y": 4}),
        ("y ~ . - x2", {"x1": -1, "R&D cost": -7, "y": 4}),
        (". ~ x1 + x2", {"x1": -1, "x2": -3, "y": 4, "R&D cost": 7}),
        ("y ~ . | x2", {"x1": -1, "R&D cost": -7, "y": 4}),
        ("y ~ . + fixed(x2)", {"x1": -1, "R&D cost": -7, "x2": -3, "y": 4}),
        ("y + bad(x2) ~ fixed(x1)", {"x1": -1, "y": 4, "x2": -3}),
    ],
)
def test_netputs_are_named_and_signed(formula, first_row, data):
    units = read(formula, data, id="name", context="optional", roles=("bad", "fixed"))
    assert units.names == list(first_row)
    assert_allclose(units.z[0], list(first_row.values()))
    assert_array_equal(read(units.design.restricted_to(units.names), data, roles=("bad", "fixed")).z, units.z)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ x1 / x2", r"I\(x1 / x2\)"),
        ("y ~ x1 ** 2", r"I\(x1 \*\* 2\)"),
        ("y ~ x1 * x2", "no interactions"),
        ("y ~ x1:x2", "no interactions"),
        ("y ~ x1 - x2", "For a difference"),
        ("y ~ x1 + y", "'y' stands on both sides"),
        ("y ~ X1", "no column 'X1'. Did you mean 'x1'"),
        ("y ~ R&D cost", "backticks"),
        ("y ~ x1 + name", "'name' holds text, such as 'a', for units 0, 1, 2"),
        ("y ~ C(name)", "one number for each unit"),
        ("y ~ log(x1 - 1)", r"log\(x1 - 1\) is infinite or undefined for unit 0"),
        ("y ~ I(x1 * data)", "no column 'data'"),
        ("y ~ . - nmae", "Did you mean 'name'"),
        ("y ~ x1 + fixed(x1)", r"both x1 and fixed\(x1\)"),
        ("~ x1", "outputs ~ inputs"),
        ("y ~ 1", "at least one"),
        ("y ~ x1 | x2", r"no part after \|"),
        ("y ~ fixed(x1)", r"cannot honour fixed\(x1\)"),
    ],
)
def test_traps_are_refused(formula, message, data):
    with pytest.raises(pf.FrontierError, match=message):
        read(formula, data)


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ([1, np.inf, 2], "'x1' is infinite for unit b"),
        (["1", "2", "?"], r"'x1' holds text, such as '\?', for unit c"),
        (pd.date_range("2020", periods=3), "'x1' holds datetime"),
    ],
)
def test_bad_cells_name_the_column_and_unit(column, message, data):
    with pytest.raises(ValueError, match=message):
        read("y ~ x1", data.assign(x1=column), id="name")


def test_a_missing_column_is_a_key_error_and_a_repeated_one_is_refused(data):
    with pytest.raises(KeyError):
        read("y ~ z", data)
    with pytest.raises(pf.FrontierError, match="more than one column named 'x1'"):
        read("y ~ x1", pd.concat([data, data["x1"]], axis=1))


def test_gaps_with_repeated_labels_keep_their_rows(data):
    data = data.assign(x1=[1, np.nan, 3]).set_axis(["u", "u", "v"])
    with pytest.warns(pf.FrontierWarning, match="unit u, for missing values in 'x1'") as caught:
        fit = pf.dea("y ~ I(2 * x1)", data, rts="crs")
    assert [warning.filename for warning in caught] == [__file__]
    assert list(fit.efficiency.index) == ["u", "u", "v"]
    assert_allclose(fit.efficiency, [1, np.nan, 0.5])
    assert "2 used, 1 dropped" in str(fit.summary())


@pytest.mark.parametrize("dtype", ["Float64", "Int64", "float64[pyarrow]", "category", "string", "object", "float32"])
def test_column_types(dtype, data):
    typed = data.assign(x1=pd.Series([1, None, 3], dtype="Int64").astype(dtype))
    with pytest.warns(pf.FrontierWarning):
        assert_array_equal(read("y ~ x1 + I(x1 + 1)", typed).z, [[-1, -2, 4], [-3, -4, 6]])


def test_other_containers_and_indexes(data):
    expected = pf.dea("y ~ x1 + x2", data).efficiency
    columns = {name: data[name].to_numpy() for name in ("y", "x1", "x2")}
    for other in (columns, pl.DataFrame(columns), data.set_index(["name", "R&D cost"])):
        fit = pf.dea("y ~ x1 + x2", other)
        assert_array_equal(fit.efficiency, expected)
    assert fit.targets.index.names == ["name", "R&D cost"]
    assert fit.peers["unit"][0] == ("a", 7)


def test_new_units_get_the_training_transform(data):
    design = read("y ~ center(x1)", data).design
    assert_allclose(design.apply(data.iloc[2:]).z, [[-1, 6]])


@pytest.mark.parametrize("term", ["I(x1 / x1.mean())", "I(x1 / max(x1))", "I(x1.rank())"])
def test_a_transform_of_all_rows_is_refused_for_new_units(term, data):
    with pytest.raises(pf.FrontierError, match="depends on the other rows"):
        pf.dea(f"y ~ {term}", data).predict(data[:2])


def test_labels(data):
    fit = pf.dea("y ~ x1", data)
    assert fit.predict({"y": 4, "x1": 2})[0] == fit.predict(pd.Series({"y": 4, "x1": 2}))[0] == 0.5
    for call, message in [
        (lambda: pf.dea("y ~ x1", data.assign(name=["a", None, "c"]), id="name"), "'name' is empty in the rows 1"),
        (lambda: pf.dea("y ~ x1", data, id=["name", "x2"]), "given by its name"),
        (lambda: pf.dea("y ~ x1", data.set_index("name"), id="name"), "reset_index"),
        (lambda: pf.compare(fit, pf.dea("y ~ x1", data, id="x2")), "same id="),
        (lambda: pf.metafrontier("y ~ x1", data, group="x2"), "3 values for 3 units"),
    ]:
        with pytest.raises(pf.FrontierError, match=message):
            call()


def test_context_is_an_ordinary_regression(data):
    units = read("y ~ x1 | x2 + C(name) + x2:`R&D cost`", data, context="required")
    assert_array_equal(regressors(units, data).iloc[1], [1, 1, 1, 0, 8])


def test_a_misspelt_option_gets_the_nearest(data):
    with pytest.raises(ValueError, match="Did you mean 'vrs'"):
        pf.dea("y ~ x1", data, rts="VRS")
    with pytest.raises(TypeError, match="Did you mean 'orientation'"):
        pf.dea("y ~ x1", data, orientaton="input")
