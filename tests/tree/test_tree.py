import inspect
import json
import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyfrontier as pf
from pyfrontier.tree.c45 import c45
from pyfrontier.tree.structure import Cases, likeliest
from tests.bundled import FORMULAS
from tests.plain import ANSWERS
from tests.tree.problems import problems

pytestmark = pytest.mark.filterwarnings("ignore:The result is infinite")
BANKS, F = pf.load("banks"), FORMULAS["banks"]


def test_predictions_equal_j48s():
    answers = json.loads((ANSWERS / "j48.json").read_text())
    for name, formula, data, training, options in problems():
        tree = pf.efficiency_tree(formula, data[training], features="raw", **options)
        assert tree.predict(data).tolist() == answers.pop(name), name
    assert not answers


def test_accuracy_on_new_banks():
    misses = []
    for seed in range(100):
        banks = BANKS.sample(frac=1, random_state=seed)
        table = pf.efficiency_tree(F, banks[:200]).compare(banks[200:])
        misses += list(abs(table["predicted"] - table["class"]))
    assert np.mean(np.equal(misses, 0)) >= 0.55
    assert np.mean(np.less_equal(misses, 1)) >= 0.84


@pytest.mark.parametrize("features", ["raw", "ratios"])
def test_rules_applied_by_hand_give_the_predictions(features):
    formula, rice = FORMULAS["rice"], pf.load("rice")
    tree = pf.efficiency_tree(formula, rice[:250], features=features)
    ratios = pd.DataFrame({name: rice.eval(name) for name in tree.records.index}, index=rice.index)
    table, by_hand = rice.assign(best=(ratios / tree.records).max(axis=1)), pd.Series(0, rice.index)
    for test, label in zip(tree.rules["if"], tree.rules["class"], strict=True):
        by_hand[table.eval(test.replace("best ratio", "best"))] += label
    assert by_hand.tolist() == tree.predict(rice).tolist()
    assert tree.rules["units"].sum() == 250
    assert tree.text.count("class") == len(tree.rules)


def test_the_tree_does_not_depend_on_units():
    trees = [pf.efficiency_tree(F, BANKS * scale, features="raw") for scale in (1, 1e-15)]
    assert trees[0].to_frame()["predicted"].equals(trees[1].to_frame()["predicted"])


def test_each_fold_has_its_own_frontier():
    banks = BANKS[:25]
    tables = [pf.efficiency_tree(F, banks.drop(i), classes=4).compare(banks.loc[[i]]) for i in banks.index]
    table, tree = pd.concat(tables), pf.efficiency_tree(F, banks, classes=4, folds=25)
    assert (
        tree.confusion.stack()[lambda counts: counts > 0].to_dict()
        == table.value_counts(["class", "predicted"]).to_dict()
    )
    assert_allclose(tree.accuracy.loc["tree", "right"], (table["class"] == table["predicted"]).mean())
    assert table["moves_frontier"].tolist() == (pf.dea(F, banks, rts="crs").super_efficiency > 1).tolist()


def test_a_score_on_an_edge_joins_the_class_below():
    data = pd.DataFrame({"x": 0.7, "y": 0.3 * np.arange(1, 11)})
    assert pf.efficiency_tree("y ~ x", data).to_frame()["class"].tolist() == list(range(1, 11))
    assert pf.efficiency_tree("y ~ x", data, classes=[0.3, 0.9]).to_frame()["class"].tolist() == [1] * 3 + [2] * 6 + [3]


def test_context_with_gaps_and_unseen_categories():
    data = pd.DataFrame({"x": np.arange(1.0, 31), "region": ["north", "south", "south"] * 10})
    data["y"] = data["x"] * np.where(data["region"] == "north", 1, 0.35)
    tree = pf.efficiency_tree("y ~ x | region", data, features="raw")
    assert tree.rules["if"].tolist() == ["region = north", "region = south"]
    new = pd.DataFrame({"x": 1, "y": 1, "region": ["north", "west", None]})
    assert_allclose(tree.predict_proba(new)[[4, 10]], [[0, 1], [2 / 3, 1 / 3], [2 / 3, 1 / 3]])
    with pytest.raises(KeyError, match="no column 'region'"):
        tree.predict(new.drop(columns="region"))


def test_one_class_and_a_handful_of_units():
    tree = pf.efficiency_tree("y ~ x", {"x": [1, 2, 3], "y": [2, 4, 6]})
    assert tree.predict({"x": [9], "y": [1]}).tolist() == [10]
    assert "one rule" in str(tree)
    with pytest.raises(pf.FrontierError, match="at least 2"):
        pf.efficiency_tree("y ~ x", {"x": [1], "y": [2]})


def test_a_tree_deeper_than_the_recursion_limit():
    labels = np.arange(26 * 300) // 26 % 2
    cases = Cases(np.arange(len(labels), dtype=float)[None], np.zeros(1, int), labels, 2)
    c45(cases._replace(values=cases.values[:, :99], labels=labels[:99]))  # compiling does recurse
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(len(inspect.stack()) + 100)
    try:
        tree = pickle.loads(pickle.dumps(c45(cases)))
        deepest, predicted = max(depth for *_, depth in tree.walk()), likeliest(tree.probabilities(cases.values))
    finally:
        sys.setrecursionlimit(usual)
    assert deepest > 250
    assert (predicted == labels).all()
