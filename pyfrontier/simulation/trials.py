"""Running every method on fresh samples of every scenario."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from os import PathLike

import numpy as np

from pyfrontier.core.checks import check_choice, check_count
from pyfrontier.core.errors import OptionError, warn
from pyfrontier.core.replication import Replicator, check_replications
from pyfrontier.simulation.checkpoint import Blocks, Checkpoint, Revisions
from pyfrontier.simulation.designs import DESIGNS
from pyfrontier.simulation.scenario import Scenario

Scenarios = str | Scenario | Sequence[Scenario]
Trial = Callable[[Scenario, np.random.Generator], list]  # one sample's outcome under each method, as plain data
BLOCK = 10  # trials to a line of the checkpoint


def as_scenarios(scenarios: Scenarios) -> tuple[Scenario, ...]:
    if isinstance(scenarios, str):
        check_choice("scenarios", scenarios, DESIGNS)
        return DESIGNS[scenarios]
    given = (scenarios,) if isinstance(scenarios, Scenario) else tuple(scenarios)
    if not given or not all(isinstance(scenario, Scenario) for scenario in given):
        raise OptionError("scenarios must be 'paper', 'varied', 'kinked', a pf.Scenario or a list of them.")
    return given


def open_checkpoint(
    path: str | PathLike[str] | None,
    scenarios: Sequence[Scenario],
    replications: int,
    replicator: Replicator,
    revisions: Revisions = (),
    **settings: object,
) -> Checkpoint:
    """The checkpoint of this very study, once it is sure that the study can run."""
    check_count("replications", replications)
    check_replications(int(replications) * len(scenarios))
    described = {"scenarios": [_described(scenario) for scenario in scenarios], "replications": int(replications)}
    return Checkpoint(path, described | {"seeds": [replicator.entropy, BLOCK], **settings}, revisions)


def run_trials(
    trial: Trial,
    scenarios: Sequence[Scenario],
    replications: int,
    replicator: Replicator,
    saved: Checkpoint | None = None,
) -> list[list]:
    """The outcomes, replication by replication: trial t is of scenario t % len(scenarios)."""
    saved = saved or open_checkpoint(None, scenarios, replications, replicator)
    task = partial(_block, trial, scenarios)
    for block, outcomes in replicator.each(task, replications * len(scenarios), BLOCK, "study", skip=set(saved.blocks)):
        saved.add(block, outcomes)
    return list(by_trial(saved.blocks).values())


def by_trial(blocks: Blocks) -> dict[int, list]:
    """The outcomes in order, by the number of their trial."""
    return {t: outcome for block in sorted(blocks) for t, outcome in enumerate(blocks[block], block * BLOCK)}


def _described(scenario: Scenario) -> dict:
    """The first checkpoints had no `transformation`, so its default is not written."""
    return {name: value for name, value in asdict(scenario).items() if (name, value) != ("transformation", "euclidean")}


def report_failures(reasons: Sequence[str], attempts: int) -> None:
    if len(reasons):
        warn(f"{len(reasons):,} of {attempts:,} runs failed, and are counted in .failures. The first: {reasons[0]}")


def _block(trial: Trial, scenarios: Sequence[Scenario], trials: slice, rng: np.random.Generator) -> list[list]:
    streams = rng.spawn(trials.stop - trials.start)
    return [trial(scenarios[t % len(scenarios)], stream) for t, stream in enumerate(streams, trials.start)]
