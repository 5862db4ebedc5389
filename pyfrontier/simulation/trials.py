"""Running every method on fresh samples of every scenario."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from os import PathLike

import numpy as np

from pyfrontier.core.checks import check_choice, check_count
from pyfrontier.core.errors import OptionError, warn
from pyfrontier.core.replication import Replicator, check_replications
from pyfrontier.simulation.checkpoint import Checkpoint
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
        raise OptionError("scenarios must be 'paper', 'varied', a pf.Scenario or a list of them.")
    return given


def run_trials(
    trial: Trial,
    scenarios: Sequence[Scenario],
    replications: int,
    replicator: Replicator,
    checkpoint: str | PathLike[str] | None = None,
    **settings: object,
) -> list[list]:
    """The outcomes, replication by replication: trial t is of scenario t % len(scenarios)."""
    check_count("replications", replications)
    check_replications(int(replications) * len(scenarios))  # before the checkpoint is written
    described = {"scenarios": [asdict(scenario) for scenario in scenarios], "replications": int(replications)}
    saved = Checkpoint(checkpoint, described | {"seeds": [replicator.entropy, BLOCK], **settings})
    task = partial(_block, trial, scenarios)
    for block, outcomes in replicator.each(task, replications * len(scenarios), BLOCK, "study", skip=set(saved.blocks)):
        saved.add(block, outcomes)
    return [outcome for block in sorted(saved.blocks) for outcome in saved.blocks[block]]


def report_failures(reasons: Sequence[str], attempts: int) -> None:
    if len(reasons):
        warn(f"{len(reasons):,} of {attempts:,} runs failed, and are counted in .failures. The first: {reasons[0]}")


def _block(trial: Trial, scenarios: Sequence[Scenario], trials: slice, rng: np.random.Generator) -> list[list]:
    streams = rng.spawn(trials.stop - trials.start)
    return [trial(scenarios[t % len(scenarios)], stream) for t, stream in enumerate(streams, trials.start)]
