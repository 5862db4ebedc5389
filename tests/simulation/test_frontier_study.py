import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyfrontier as pf
from pyfrontier.simulation.estimators import ESTIMATORS
from pyfrontier.solvers import Solver

pytestmark = pytest.mark.filterwarnings("ignore::pyfrontier.FrontierWarning")


@pytest.mark.parametrize("outputs", [1, 2])
def test_the_study_runs_what_the_verbs_run(outputs):
    data = pf.simulate((0.5, 0.3), 80, noise=0.05, outputs=outputs)
    y, x = data.iloc[:, :outputs], data[["x1", "x2"]]
    f = f"{' + '.join(y)} ~ x1 + x2"
    fits = {"dea": pf.dea(f, data, orientation="output"), "ocem": pf.ocem(f, data, orientation="output")}
    fits["sfa"], fits["translog"] = (
        pf.sfa(f, data, orientation="output", form=k) for k in ("cobb-douglas", "translog")
    )
    fits |= {"stoned": pf.stoned(f, data)} if outputs == 1 else {}
    for name, fit in fits.items():
        factor, scores = ESTIMATORS[name][1](x.to_numpy(), y.to_numpy(), Solver())
        assert_allclose(scores, fit.efficiency if fit.higher_is_better else 1 / fit.efficiency, rtol=1e-6)
        assert_allclose(factor, fit.frontier / y.iloc[:, 0] if fit.higher_is_better else fit.efficiency, rtol=1e-6)


def test_under_much_noise_the_methods_that_allow_for_it_win():
    study = pf.frontier_study(pf.Scenario((0.5,), 150, noise=0.2), replications=6, n_jobs=1)
    table, scores = study.to_frame().iloc[0], study.score_errors.iloc[0]
    assert (table[["SFA", "StoNED"]] < table["DEA"] / 2).all() and (scores[["SFA", "StoNED"]] < scores["DEA"]).all()
    assert_allclose(study.ratios["ratio"], table[["OCEM", "SFA", "StoNED"]] / table["DEA"])


def test_a_method_that_cannot_run_leaves_the_others_alone():
    with pytest.warns(pf.FrontierWarning, match="StoNED takes one output"):
        study = pf.frontier_study(pf.Scenario(n=30, outputs=2), replications=2)
    table = study.to_frame().iloc[0]
    assert np.isnan(table["StoNED"]) and table.drop("StoNED").notna().all() and table["failed"] == 2
    with pytest.raises(pf.FrontierError, match="Did you mean 'stoned'"):
        pf.frontier_study(methods="stone")
