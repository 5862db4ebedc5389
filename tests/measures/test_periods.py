import matplotlib.pyplot as plt
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyfrontier as pf

FORMULA, KEYS = "PROD ~ AREA + LABOR", {"id": "FMERCODE", "time": "YEARDUM"}
RICE = pf.load("rice").query("YEARDUM <= 3").sample(frac=1, random_state=0)
SEASONS = pd.CategoricalDtype(["spring", "summer", "autumn"], ordered=True)


def relabelled(labels):
    return RICE.assign(YEARDUM=pd.Series(labels).take(RICE["YEARDUM"] - 1).set_axis(RICE.index))


@pytest.mark.parametrize(
    "labels",
    [
        ["9", "10", "11"],
        pd.Categorical(["9", "10", "11"]),
        ["08", "09", "10"],
        ["2019Q4", "2020Q1", "2020Q2"],
        ["2019M9", "2019M10", "2020M1"],
        ["2019-9-30", "2019-10-1", "2019-10-10"],
        ["FY2019", "FY2020", "FY2021"],
        ["wave 9", "wave 10", "wave 11"],
        [201911, 201912, 202001],
        [20191231, 20200630, 20201231],
        [41913, 41944, 41974],
        [-1, 0, 1],
        [2019.25, 2019.5, 2019.75],
        ["2019.09", "2019.10", "2019.11"],
        pd.period_range("2019Q4", periods=3, freq="Q"),
        pd.to_datetime(["2019-12-31", "2020-06-30", "2020-12-31"]),
        pd.Categorical(SEASONS.categories, dtype=SEASONS),
    ],
    ids=str,
)
def test_periods_keep_their_order_in_the_index_the_means_and_the_plot(labels):
    result, expected = pf.malmquist(FORMULA, relabelled(labels), **KEYS), pf.malmquist(FORMULA, RICE, **KEYS)
    assert_allclose(result.malmquist, expected.malmquist)
    assert_allclose(result.by_period, expected.by_period)
    assert result.by_period.index.tolist() == [(labels[0], labels[1]), (labels[1], labels[2])]
    assert_allclose(result.plot().lines[0].get_ydata(), [1, *expected.by_period["malmquist"].cumprod()])
    plt.close("all")


@pytest.mark.parametrize(
    "labels",
    [
        ["2019.8", "2019.9", "2019.10"],
        [2019.9, 2019.11, 2019.12],
        [11.2019, 12.2019, 1.2021],
        ["11.2019", "12.2019", "1.2020"],
        [11.2019, 12.2019, 1.202],
        ["98", "99", "00"],
        [98, 99, 0],
        ["FY98", "FY99", "FY00"],
        ["31122019", "30062020", "31122020"],
        [31032020, 30062020, 30092020],
        [112019, 122019, 12020],
        ["Q4 2019", "Q1 2020", "Q2 2020"],
        ["31/12/2019", "30/06/2020", "31/12/2020"],
        ["spring", "summer", "autumn"],
        ["1", "01", "2"],
    ],
    ids=str,
)
def test_an_order_in_doubt_is_an_error_whose_advice_works(labels):
    data = relabelled(labels)
    with pytest.raises(pf.FrontierError, match=r"order in time is not clear.*ordered Categorical"):
        pf.malmquist(FORMULA, data, **KEYS)
    data["YEARDUM"] = pd.Categorical(data["YEARDUM"], labels, ordered=True)
    assert_allclose(pf.malmquist(FORMULA, data, **KEYS).mean, pf.malmquist(FORMULA, RICE, **KEYS).mean)


@pytest.mark.parametrize("year", [1, 2, 3])
@pytest.mark.parametrize("farms", [6, 21])
def test_a_period_under_two_names_is_an_error(year, farms):
    data = relabelled(pd.to_datetime(["1990-12-31", "1991-12-31", "1992-12-31"]))
    data.loc[(RICE["YEARDUM"] == year) & (RICE["FMERCODE"] <= farms), "YEARDUM"] -= pd.Timedelta(days=1)
    with pytest.raises(pf.FrontierError, match=rf"'YEARDUM' is 199{year - 1}-12-3[01].*none of them.*one value"):
        pf.malmquist(FORMULA, data, **KEYS)


def test_a_year_mistyped_for_several_units_is_an_error():
    data = RICE.assign(YEARDUM=RICE["YEARDUM"].mask((RICE["YEARDUM"] == 2) & (RICE["FMERCODE"] <= 6), 20))
    with pytest.raises(pf.FrontierError, match=r"'YEARDUM' is 20, .* none of them appears where it is 2\."):
        pf.malmquist(FORMULA, data, **KEYS)


def test_rotating_panels_and_gaps_are_no_error():
    rice = pf.load("rice")
    rotating = rice[(rice["YEARDUM"] - rice["FMERCODE"] % 7).between(1, 2)]
    assert len(pf.malmquist(FORMULA, rotating, **KEYS).to_frame()) == 43
    gap = pf.malmquist(FORMULA, RICE.query("not (YEARDUM == 2 and FMERCODE == 5)"), **KEYS)
    assert len(gap.to_frame()) == 84 and "missing for unit 5" in str(gap)


def test_a_repeated_unit_and_period_is_an_error():
    with pytest.raises(pf.FrontierError, match=f"Unit {RICE['FMERCODE'].iloc[0]} has more than one row"):
        pf.malmquist(FORMULA, pd.concat([RICE, RICE[:1]]), **KEYS)


def test_a_mistyped_period_is_an_error():
    rice = pf.load("rice")
    with pytest.raises(pf.FrontierError, match=r"Only unit 8 can be found where 'YEARDUM' is 1\.9"):
        pf.malmquist(FORMULA, rice.assign(YEARDUM=rice["YEARDUM"].astype(float).mask(rice.index == 50, 1.9)), **KEYS)
