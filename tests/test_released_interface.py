"""The names that the user documentation of 0.1.0 promised. Programs rely on them, so none may go or move."""

import inspect

import pytest

import pyfrontier as pf

pytestmark = pytest.mark.filterwarnings("ignore::pyfrontier.FrontierWarning")

# The arguments that may be given by position, in their order, and then the other keywords.
SHARED = "id solver n_jobs progress"
SIGNATURES = {
    "dea": ("formula data", f"rts orientation ratios {SHARED}"),
    "ocem": ("formula data", f"mu nu scale orientation seed {SHARED}"),
    "rank": ("formula data", f"method among repeats scale seed {SHARED}"),
    "select": ("formula data", f"alpha among seed {SHARED}"),
    "efficiency_tree": ("formula data", f"classes features rts confidence min_leaf folds seed {SHARED}"),
    "rts_test": ("formula data", f"null orientation replications bandwidth seed {SHARED}"),
    "group_test": ("formula data", f"group rts orientation replications seed {SHARED}"),
    "second_stage": ("formula data", f"algorithm rts orientation log replications bias_replications seed {SHARED}"),
    "additive": ("formula data", f"rts weights {SHARED}"),
    "sbm": ("formula data", f"rts orientation {SHARED}"),
    "cost_efficiency": ("formula data", f"prices rts {SHARED}"),
    "revenue_efficiency": ("formula data", f"prices rts {SHARED}"),
    "profit_efficiency": ("formula data", f"prices rts {SHARED}"),
    "cross_efficiency": ("formula data", f"goal ratios {SHARED}"),
    "malmquist": ("formula data", f"time rts orientation {SHARED}"),
    "luenberger": ("formula data", f"time direction rts {SHARED}"),
    "order_m": ("formula data", f"m orientation {SHARED}"),
    "order_alpha": ("formula data", f"alpha orientation {SHARED}"),
    "outliers": ("formula data", f"threshold m rts {SHARED}"),
    "metafrontier": ("formula data", f"group rts orientation {SHARED}"),
    "load": ("name", ""),
    "read": ("path", "sheet header decimal encoding text"),
    "simulate": ("exponents n", "seed"),
    "study": ("scenarios methods", "replications among checkpoint seed solver n_jobs progress"),
    "frontier_study": ("scenarios", "replications seed solver n_jobs progress"),
    "Scenario": ("exponents n technology inefficiency level correlation sizes noise outputs irrelevant_output", ""),
}

F, DATA = "y ~ x1 + x2", pf.simulate((0.5, 0.3), 40)
DATA = DATA.assign(firm=DATA.index // 2, year=DATA.index % 2)
PRICES, PANEL = {"y": 1, "x1": 1, "x2": 1}, {"id": "firm", "time": "year"}
BENCHMARKS, FRONTIER = "slacks targets peers reference_counts", "efficiency ddf predict contains plot_frontier"
TEST, CHANGE = "statistic pvalue means", "by_period by_unit mean"
ATTRIBUTES = {
    "dea": (
        lambda: pf.dea(F, DATA),
        f"{FRONTIER} {BENCHMARKS} multipliers super_efficiency scale_efficiency returns_to_scale bootstrap",
    ),
    "ocem": (lambda: pf.ocem(F, DATA), f"{FRONTIER} mu nu objective outliers tuning plot_tuning bootstrap"),
    "bootstrap": (lambda: pf.dea(F, DATA).bootstrap(20), "mean level"),
    "rank": (lambda: pf.rank(F, DATA), "order ranks steps bootstrap"),
    "rank bootstrap": (lambda: pf.rank(F, DATA).bootstrap(3), "frequencies intervals outranks failed"),
    "select": (lambda: pf.select(F, DATA), "kept dropped pvalues formula"),
    "efficiency_tree": (
        lambda: pf.efficiency_tree(F, DATA),
        "predict predict_proba compare rules text records edges accuracy confusion dea",
    ),
    "rts_test": (lambda: pf.rts_test(F, DATA, replications=9), TEST),
    "group_test": (lambda: pf.group_test(F, DATA, group="year", replications=9), TEST),
    "second_stage": (
        lambda: pf.second_stage(F + " | a", DATA, replications=20, bias_replications=5),
        "params bse pvalues conf_int sigma nobs failed efficiency",
    ),
    "additive": (lambda: pf.additive(F, DATA, weights="range"), f"efficiency inefficiency {BENCHMARKS}"),
    "sbm": (lambda: pf.sbm(F, DATA), f"efficiency super_efficiency {BENCHMARKS}"),
    "cost_efficiency": (
        lambda: pf.cost_efficiency(F, DATA, prices=PRICES),
        f"efficiency technical allocative cost best_cost {BENCHMARKS}",
    ),
    "revenue_efficiency": (
        lambda: pf.revenue_efficiency(F, DATA, prices=PRICES),
        f"efficiency technical allocative revenue best_revenue {BENCHMARKS}",
    ),
    "profit_efficiency": (
        lambda: pf.profit_efficiency(F, DATA, prices=PRICES),
        f"inefficiency technical allocative profit best_profit {BENCHMARKS}",
    ),
    "cross_efficiency": (lambda: pf.cross_efficiency(F, DATA), "efficiency own maverick matrix"),
    "malmquist": (lambda: pf.malmquist(F, DATA, **PANEL), CHANGE),
    "luenberger": (lambda: pf.luenberger(F, DATA, **PANEL), CHANGE),
    "order_m": (lambda: pf.order_m(F, DATA), "efficiency comparable"),
    "order_alpha": (lambda: pf.order_alpha(F, DATA), "efficiency comparable"),
    "outliers": (lambda: pf.outliers(F, DATA), "flagged unmasked super_efficiency order_m_input order_m_output"),
    "metafrontier": (lambda: pf.metafrontier(F, DATA, group="year"), "efficiency group_efficiency gap_ratio group"),
    "compare": (lambda: pf.compare(a=pf.dea(F, DATA), b=pf.sbm(F, DATA)), "agreement"),
    "study": (
        lambda: pf.study(pf.Scenario((0.5,), 20), replications=2),
        "failures accuracy frequencies table figure2 plot_figure2 plot_frequencies",
    ),
    "frontier_study": (lambda: pf.frontier_study(pf.Scenario(n=20), replications=2), "failures"),
}


@pytest.mark.parametrize("name", SIGNATURES)
def test_functions_keep_their_arguments(name):
    positional, keywords = (names.split() for names in SIGNATURES[name])
    parameters = list(inspect.signature(getattr(pf, name)).parameters)
    assert parameters[: len(positional)] == positional
    assert set(keywords) <= set(parameters)


@pytest.mark.parametrize("name", ATTRIBUTES)
def test_results_keep_their_attributes(name):
    make, attributes = ATTRIBUTES[name]
    result = make()
    promised = [*attributes.split(), "summary", "to_frame", "plot", "save"]
    assert [attribute for attribute in promised if not hasattr(result, attribute)] == []


def test_errors_and_warnings_keep_their_roots():
    assert issubclass(pf.FrontierError, Exception) and issubclass(pf.FrontierWarning, UserWarning)
