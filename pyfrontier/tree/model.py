"""The efficiency tree from a formula."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.checks import check_between, check_choice, check_count
from pyfrontier.core.entry import entry_point
from pyfrontier.core.replication import Replicator
from pyfrontier.formula import Data, Netputs, as_table
from pyfrontier.measures.radial import Radial, check_scalable
from pyfrontier.measures.specification import Specification, specify
from pyfrontier.models.dea import radial_scores
from pyfrontier.report import Result, Summary, diagram
from pyfrontier.results.scores import Scores
from pyfrontier.solvers import Solver
from pyfrontier.technology.base import Points
from pyfrontier.tree import rules
from pyfrontier.tree.c45 import c45
from pyfrontier.tree.classes import class_edges, classify
from pyfrontier.tree.features import BEST_RATIO, Features
from pyfrontier.tree.structure import LEAF, Cases, Tree, likeliest

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@entry_point
def efficiency_tree(
    formula: str,
    data: Data,
    *,
    classes: int | Sequence[float] = 10,
    features: str = "ratios",
    rts: str = "crs",
    confidence: float = 0.25,
    min_leaf: int = 2,
    folds: int = 10,
    id: str | None = None,
    seed: int | None = 0,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> "EfficiencyTree":
    """Explain classes of input efficiency with a C4.5 tree.

    The tree is for explanation. To score new units, `dea(...).predict` is exact and about as quick.

    Parameters
    ----------
    formula : str
        "outputs ~ inputs" or "outputs ~ inputs | context". Context may be nominal and may have missing values; write
        C(code) for numbers that are names.
    data : DataFrame
        One row for each unit.
    classes : int or sequence of float
        A number of equal classes between 0 and 1, or the edges between classes.
    features : {"ratios", "raw"}
        Whether the tree sees each output over each input, or the columns themselves as in Dalvand et al. (2014).
    rts : {"crs", "vrs", "drs", "irs", "fdh"}
        Returns to scale of the frontier that gives the scores, or the free disposal hull.
    confidence : float
        Of the error estimates that guide pruning, at most 0.5. Lower values prune more.
    min_leaf : int
        The fewest units in at least two branches of each test.
    folds : int
        Of the cross-validation, which runs when first needed.
    id : str, optional
        The column that labels the units; by default the index does.
    seed : int, optional
        For the random numbers. None draws a fresh one.
    solver : {"auto", "gurobi", "highs"}
        "auto" runs compiled kernels, and checks each answer.
    n_jobs : int, optional
        Workers; by default one for each core. They never change a result.
    progress : bool, optional
        Whether to show a progress bar. By default one appears in a long job.

    Returns
    -------
    EfficiencyTree
        With `predict`, `rules`, `text`, the cross-validated `accuracy`, and the scores themselves in `dea`.

    References
    ----------
    Dalvand, Jahanshahloo, Hosseinzadeh Lotfi and Rostami Malkhalife (2014). Advances in Environmental Biology 8(22).

    Quinlan (1993). C4.5: Programs for Machine Learning. Morgan Kaufmann.

    Examples
    --------
    >>> banks = pf.load("banks")
    >>> tree = pf.efficiency_tree("LNSUM + DBSUM + INCSUM ~ STEXP + FASUM + INPSUM", banks[:200], classes=3)
    >>> list(tree.compare(banks[200:]))
    ['predicted', 'class', 'efficiency', 'moves_frontier']
    """
    check_choice("features", features, ("ratios", "raw"))
    if confidence != 0.5:
        check_between("confidence", confidence, 0, 0.5)
    check_count("min_leaf", min_leaf)
    check_count("folds", folds, least=2)
    learner = _Learner(class_edges(classes), confidence, min_leaf)
    options, engine = {"classes": classes, "features": features, "rts": rts}, Solver(solver, n_jobs, progress)
    spec = specify("efficiency_tree", formula, data, id, engine, options, roles=[], context="optional")
    spec.require_units(2, "pf.efficiency_tree")
    fit = radial_scores(spec, Radial(spec.design, "input", allows_zero=True))
    scores, coder = fit.efficiency.to_numpy()[spec.netputs.units.used], Features.of(spec.netputs, data, features)
    values = coder.values(spec.netputs, data)
    coder, tree = learner.learn(coder, values, scores)
    return EfficiencyTree(fit, spec, scores, learner, coder, values, tree, folds, Replicator(seed, n_jobs, progress))


@dataclass(frozen=True, eq=False)
class _Learner:
    edges: Floats
    confidence: float
    min_leaf: int

    def learn(self, features: Features, values: Floats, scores: Floats) -> tuple[Features, Tree]:
        features = features.trained_on(values)
        values = np.ascontiguousarray(features.completed(values))
        cases = Cases(values, features.level_counts, classify(scores, self.edges), len(self.edges) - 1)
        tree = c45(cases, self.confidence, self.min_leaf)
        features.shorten_thresholds(tree, values)
        return features, tree


@dataclass(frozen=True, eq=False, repr=False)
class EfficiencyTree(Result):
    """The result of `efficiency_tree`. `dea` is the fit whose scores it explains. Classes count from 1."""

    dea: Scores
    _spec: Specification
    _scores: Floats
    _learner: _Learner
    _features: Features
    _values: Floats
    _tree: Tree
    _folds: int
    _replicator: Replicator

    _other_tables = ("rules", "accuracy", "confusion")

    @property
    def edges(self) -> list[float]:
        """Class k holds the scores above edges[k - 1], up to edges[k]."""
        return self._learner.edges.tolist()

    @property
    def rules(self) -> pd.DataFrame:
        """A rule for each leaf: its class, the training units that meet it, how many it gets right, and its tests."""
        return rules.rules(self._tree, self._features)

    @property
    def records(self) -> pd.Series:
        """The highest value of each ratio in training. A unit's "best ratio" is its largest share of one of these."""
        features = self._features
        return pd.Series(features.record, features.names[: features.ratios], name="record", copy=True)

    @property
    def text(self) -> str:
        """The tree as an indented outline."""
        return rules.outline(self._tree, self._features)

    @entry_point
    def predict(self, data: Data) -> pd.Series:
        """The class of each unit, by the tree. An unseen category counts as a missing value."""
        new, chances = self._chances(data)
        return new.units.series(likeliest(chances) + 1, "class")

    @entry_point
    def predict_proba(self, data: Data) -> pd.DataFrame:
        """The share of each class among the training units in each unit's leaf."""
        new, chances = self._chances(data)
        return new.units.frame(chances).set_axis(self._classes, axis=1)

    @entry_point
    def compare(self, data: Data) -> pd.DataFrame:
        """The predicted class beside the exact class and score, and whether the unit would move the frontier."""
        new, chances = self._chances(data)
        table = self._beside(chances, self.dea.predict(as_table(data)[new.units.used]).to_numpy())
        return new.units.frame(table | {"moves_frontier": ~self._spec.technologies[0].contains(new.z)})

    @property
    def accuracy(self) -> pd.DataFrame:
        """Cross-validated shares right and within one class, for the tree and for always naming the commonest class."""
        actual, *guesses = self._validation
        rows = [[np.mean(np.abs(guess - actual) <= reach) for reach in (0, 1)] for guess in guesses]
        return pd.DataFrame(rows, ["tree", "commonest class"], ["right", "within one"])

    @property
    def confusion(self) -> pd.DataFrame:
        """Cross-validated counts of units, by their actual class (rows) and predicted class (columns)."""
        (actual, predicted, _), count = self._validation, len(self._classes)
        table = np.bincount(actual * count + predicted, minlength=count**2).reshape(count, count)
        return pd.DataFrame(table, self._classes.rename("actual"), self._classes.rename("predicted"))

    def to_frame(self) -> pd.DataFrame:
        """The predicted class, exact class and efficiency of each training unit."""
        return self._spec.netputs.units.frame(
            self._beside(self._tree.probabilities(self._features.completed(self._values)), self._scores)
        )

    def summary(self) -> Summary:
        table, folds = self.rules, min(self._folds, len(self._scores))
        facts = {
            **self._spec.facts(),
            "Class edges": ", ".join(f"{edge:.4g}" for edge in self.edges),
            "Rules": f"{len(table):,}",
        }
        tables = {
            f"Share of held-out units classed correctly ({folds} folds, each with its own frontier)": self.accuracy,
            "Held-out units by actual class (rows) and predicted class (columns)": self.confusion,
            "Rules, the most used first": table.sort_values("units", ascending=False, kind="stable"),
        }
        notes = ["The tree explains scores. For the exact score of a new unit, use .compare or pf.dea(...).predict."]
        if table["if"].str.contains(BEST_RATIO).any():
            tables["For the best ratio, divide each ratio by its record and take the largest"] = self.records.to_frame()
        if len(table) == 1:
            notes.insert(0, "No test separates the classes, so the tree is one rule.")
        return Summary("Efficiency tree (C4.5)", facts, tables, notes)

    def plot(self, ax: "Axes | None" = None, leaves: int = 10) -> "Axes":
        """The tree, down to the depth at which it still has at most `leaves` ends, and half as many levels."""
        tree, nodes = self._tree, list(self._tree.walk())
        depths, is_leaf = np.array([(depth, tree.attribute[node] == LEAF) for node, _, depth in nodes]).T
        ends = np.bincount(depths, 1 - is_leaf) + np.bincount(depths, is_leaf).cumsum()
        deepest, boxes = max(min((ends <= leaves).sum() - 1, leaves // 2), 1), {}
        for node, parent, depth in nodes:
            if depth <= deepest:
                label, units, right = rules.verdict(tree, node, parent)
                test = rules.test(tree, self._features, parent, node) if node else "all units"
                outcome = (
                    f"{'' if tree.attribute[node] == LEAF else 'mostly '}class {label}\n{right:g} of {units:g} units"
                )
                boxes[node] = diagram.Box(parent, depth, test, outcome, label / len(self._classes))
        title = "Efficiency tree (top levels; .text has all)" if deepest < depths.max() else "Efficiency tree"
        return diagram.tree(boxes, title, ax)

    @property
    def _classes(self) -> pd.Index:
        return pd.RangeIndex(1, len(self.edges), name="class")

    def _chances(self, data: Data) -> tuple[Netputs, Floats]:
        new, _ = self._spec.other_units(data)
        check_scalable(new, "input", allows_zero=True)
        return new, self._tree.probabilities(self._features.completed(self._features.values(new, data)))

    def _beside(self, chances: Floats, scores: Floats) -> dict[str, np.ndarray]:
        actual = classify(scores, self._learner.edges)
        return {"predicted": likeliest(chances) + 1, "class": actual + 1, "efficiency": scores}

    @cached_property
    def _validation(self) -> Ints:
        """The actual, predicted and commonest class of each unit while it was held out."""
        z, edges, scaled = self._spec.netputs.z, self._learner.edges, self._spec.design.side("input")
        count = min(self._folds, len(z))
        fold = np.empty(len(z), np.int64)
        fold[self._spec.netputs.canonical_order] = self._replicator.stream().permutation(len(z)) % count

        def held_out(which: slice, _: np.random.Generator) -> Ints:
            test = fold == which.start
            scores = self._spec.estimator.inside_loop().fit(z[~test]).farrell(Points(z), scaled)
            features, tree = self._learner.learn(self._features, self._values[:, ~test], scores[~test])
            predicted = likeliest(tree.probabilities(features.completed(self._values[:, test])))
            return np.array([classify(scores[test], edges), predicted, np.full(test.sum(), tree.counts[0].argmax())])

        return np.hstack(self._replicator.run(held_out, count, 1, "folds"))
