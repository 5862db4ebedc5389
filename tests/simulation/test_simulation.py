import json
import os
import shutil

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyfrontier as pf
from pyfrontier.core import replication
from pyfrontier.core.replication import Replicator
from pyfrontier.simulation.designs import PAPER
from tests.plain import ANSWERS

SMALL = pf.Scenario((0.5, 0.2), 30)


def orders(study):
    return study.to_frame()["order"].tolist()


def test_samples_follow_their_design():
    data = pf.simulate((0.45, 0.35), 20_000)
    assert_allclose([data["x1"].min(), data["x1"].mean(), data["a"].max()], [5, 10, 15], atol=0.05)
    psi = 10 * data["x1"] ** 0.45 * data["x2"] ** 0.35 / data["y"] - 1
    assert_allclose([psi.min(), np.sqrt((psi**2).mean())], [0, 0.4], atol=0.005)
    data = pf.simulate((0.5, 0.2), 20_000, technology="linear", inefficiency="exponential", correlation=0.7, outputs=2)
    assert_allclose(((5 * data["x1"] + 2 * data["x2"]) / np.hypot(data["y1"], data["y2"])).mean(), 1.4, atol=0.01)
    assert_allclose(data["x1"].corr(data["a"]), 6 / np.pi * np.arcsin(0.35), atol=0.015)
    data = pf.simulate((0.6, 0.2), technology="ces", level=0)
    assert_allclose(data["y"], 10 * (0.75 * np.sqrt(data["x1"]) + 0.25 * np.sqrt(data["x2"])) ** 1.6)


def test_a_short_run_of_the_papers_study():
    study = pf.study(replications=8, n_jobs=1)
    assert len(set(PAPER)) == 136 and study.failures.empty
    table = study.accuracy().loc["Shuffling-OCEM"]
    assert_allclose(table["share"], [0.94, 0.66, 0.385], atol=0.05)  # three standard errors
    assert ((table["low"] < table["share"]) & (table["high"] - table["low"] < 0.1)).all()
    assert_allclose(np.diag(study.table(1).loc["Shuffling-OCEM", 4]).mean(), table["share"][4])
    assert [len(study.table(number)) for number in range(1, 8)] == [24, 48, 48, 48, 48, 32, 6]
    assert study.figure2.shape == (9, 2)


def test_shuffling_and_the_consensus_beat_the_paper():
    methods = {"paper": {"repeats": 1, "scale": False}, "shuffle": "shuffle", "consensus": "consensus"}
    share = pf.study("varied", methods, replications=8, n_jobs=1).accuracy()["share"].droplevel(1)
    assert min(share["shuffle"], share["consensus"]) > max(share["paper"] + 0.1, 0.85)


def test_the_kinked_technologies_follow_their_formulas():
    data = pf.simulate((0.4, 0.05), technology="leontief", level=0, outputs=2, transformation="linear")
    assert_allclose(data["y1"] + data["y2"], 10 * np.minimum(data["x1"], 2 * data["x2"]) ** 0.45)
    data = pf.simulate((0.5, 0.2), technology="saturating", level=0)
    assert_allclose(data["y"], 10 * data["x1"].clip(upper=9) ** 0.5 * data["x2"].clip(upper=9) ** 0.2)
    data = pf.simulate((0.5, 0.2), technology="capacity", level=0)
    assert_allclose(data["y"], 10 * (data["x1"] ** 0.5 * data["x2"] ** 0.2).clip(upper=10**0.7))


def test_a_method_gains_nothing_from_the_order_of_columns():
    study = pf.study(SMALL, {"as listed": lambda formula, data: list(data.columns[:-1])}, replications=600, n_jobs=1)
    assert_allclose(study.accuracy()["share"], 1 / 3, atol=0.05)


def test_a_methods_results_do_not_depend_on_the_others_in_the_study():
    together = pf.study(SMALL, ["shuffle", "dual"], replications=30, n_jobs=1)
    assert orders(together)[1::2] == orders(pf.study(SMALL, ["dual"], replications=30, n_jobs=1))


def test_failures_are_counted():
    def fragile(formula, data):
        return pf.rank(formula, data[: 30 if data.columns[0] == "a" else 3], method="dea")

    with pytest.warns(pf.FrontierWarning, match="of 20 runs failed"):
        study = pf.study(SMALL, [fragile], replications=20, n_jobs=1)
    assert 0 < len(study.failures) == 20 - study.accuracy()["runs"].sum()
    assert "at least 5" in str(study)


def test_an_interrupted_study_resumes(tmp_path):
    calls, path = [], tmp_path / "study.jsonl"

    def method(formula, data):
        calls.append(1)
        if len(calls) == 25:
            raise KeyboardInterrupt
        return pf.rank(formula, data, method="dea")

    with pytest.raises(KeyboardInterrupt):
        pf.study(SMALL, [method], replications=40, checkpoint=path, n_jobs=1)
    path.write_text(path.read_text() + '\n{"block": 2, "outco')
    resumed = pf.study(SMALL, [method], replications=40, checkpoint=path, n_jobs=1)
    assert len(calls) == 25 + 20
    assert orders(resumed) == orders(pf.study(SMALL, [method], replications=40, n_jobs=1))
    with pytest.raises(pf.FrontierError, match="other seeds"):
        pf.study(SMALL, [method], replications=40, checkpoint=path, seed=1)
    path.write_text("precious")
    with pytest.raises(pf.FrontierError, match="left alone"):
        pf.study(SMALL, [method], checkpoint=path)
    assert path.read_text() == "precious"


def test_a_checkpoint_of_format_1_still_opens(tmp_path):
    path = shutil.copy(ANSWERS / "checkpoint-1.jsonl", tmp_path)
    stored = [json.loads(line) for line in (ANSWERS / "checkpoint-1.jsonl").read_text().splitlines()][1]
    study = pf.study(SMALL, ["dea"], replications=10, checkpoint=path)
    assert study.to_frame()["seconds"].tolist() == [trial[0][1] for trial in stored["outcomes"]]


def resume_changed_methods(path):
    return pf.study(SMALL, ["shuffle", "dea", "consensus"], replications=20, checkpoint=path, n_jobs=1)


def stored_orders(path, method):
    blocks = [json.loads(line)["outcomes"] for line in path.read_text().splitlines()[1:]]
    return [tuple(trial[method][0]) for block in blocks for trial in block]


def orders_by_method(study):
    return study.to_frame().groupby("method")["order"].agg(list).to_dict()


def test_a_finished_checkpoint_of_changed_methods_opens_whole_and_says_so(tmp_path):
    source = ANSWERS / "checkpoint-1-changed.jsonl"
    with pytest.warns(pf.FrontierWarning, match="Another version of 'shuffle', 'consensus'"):
        study = resume_changed_methods(shutil.copy(source, tmp_path))
    assert orders_by_method(study) == {
        m: stored_orders(source, k) for k, m in enumerate(["shuffle", "dea", "consensus"])
    }
    assert (tmp_path / source.name).read_bytes() == source.read_bytes()


def test_an_unfinished_checkpoint_never_mixes_old_and_new_outcomes(tmp_path):
    source, path = ANSWERS / "checkpoint-1-changed.jsonl", tmp_path / "study.jsonl"
    path.write_text("\n".join(source.read_text().splitlines()[:2]))
    old = {"shuffle (revision 1)": stored_orders(path, 0), "consensus (revision 1)": stored_orders(path, 2)}
    fresh = orders_by_method(resume_changed_methods(None))
    assert fresh["dea"] == stored_orders(source, 1) and fresh["shuffle"] != stored_orders(source, 0)
    for _ in ("resumed", "opened again"):
        with pytest.warns(pf.FrontierWarning, match="listed apart"):
            assert orders_by_method(resume_changed_methods(path)) == fresh | old


def test_workers_change_nothing(monkeypatch):
    alone = orders(pf.study(SMALL, replications=60, n_jobs=1))
    assert orders(pf.study(SMALL, replications=60, n_jobs=2)) == alone
    monkeypatch.setattr(replication, "WORTH_PROCESSES", 0)
    assert orders(pf.study(SMALL, replications=60, n_jobs=2)) == alone


def test_replications_run_on_a_dask_cluster():
    from distributed import Client, LocalCluster

    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client, joblib.parallel_config(backend="dask"):
        assert set(Replicator().run(lambda *_: os.getpid(), 8, 1, "")) <= set(client.run(os.getpid).values())
        spread = orders(pf.study(SMALL, replications=40))
    assert spread == orders(pf.study(SMALL, replications=40, n_jobs=1))


def test_the_progress_bar(capsys):
    pf.study(SMALL, replications=20, n_jobs=1, progress=True)
    assert "study:" in capsys.readouterr().err


def test_ocem_is_nearer_the_true_frontier_than_dea():
    table = pf.frontier_study(pf.Scenario(n=50), methods=["dea", "ocem"], replications=40, n_jobs=1).to_frame()
    assert (table["high"] < 0.3).all()
