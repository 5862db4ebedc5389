"""Network DEA: units whose stages pass products on to each other."""

from collections.abc import Mapping, Sequence

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.core.checks import check_between, check_choice
from pyfrontier.core.entry import call_text, entry_point
from pyfrontier.core.errors import FormulaError, OptionError, listing
from pyfrontier.formula import Data, Design, Netputs, Stages
from pyfrontier.formula.stages import Formulas
from pyfrontier.measures.network_sbm import SCORED, NetworkSlacks
from pyfrontier.measures.reference import rows_by_code
from pyfrontier.measures.relational import Relational
from pyfrontier.measures.specification import warn_of_pooling
from pyfrontier.results.network import Group, NetworkScores
from pyfrontier.solvers import Solver
from pyfrontier.technology.choice import CONVEX
from pyfrontier.technology.hull import Convex
from pyfrontier.technology.network import Linked, Network

Weights = Sequence[float] | Mapping[object, float]


@entry_point
def network(
    formula: Formulas,
    data: Data,
    *,
    model: str = "relational",
    rts: str | None = None,
    orientation: str | None = None,
    links: str | Mapping[str, str] | None = None,
    weights: Weights | None = None,
    id: str | None = None,
    by: str | None = None,
    solver: str = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> NetworkScores:
    """Score units whose stages pass products on to each other, overall and stage by stage.

    Parameters
    ----------
    formula : list of str, or mapping from name to str
        "outputs ~ inputs" for each stage. A variable that is one stage's output and another's input is a link. An
        input that no stage makes comes from outside. Links may not form a cycle. `bad(co2)` marks an undesirable
        output, and `fixed(land)` what a unit cannot change.
    data : DataFrame
        One row for each unit.
    model : {"relational", "sbm"}
        "relational" is radial, with one multiplier for a link on both its sides; in a plain chain the overall score is
        the product of the stages' scores. "sbm" counts each stage's slacks as shares of its own values.
    rts : {"vrs", "crs", "drs", "irs"}, optional
        Returns to scale in every stage. By default "vrs" for "sbm". The relational model has "crs".
    orientation : {"none", "input", "output"}, optional
        Whose slacks count. By default "none" for "sbm". The relational model has "input".
    links : {"free", "fixed"}, or a mapping from link to those, optional
        For "sbm". A free link, the default, may take any value on which its two stages agree. A fixed one keeps the
        unit's own value. Neither is scored.
    weights : list, or mapping from stage to number, optional
        For "sbm": the importance of each stage, equal by default. They are scaled to sum to 1.
    id : str, optional
        The column that labels the units; by default the index does.
    by : str, optional
        A column, such as the year, with a frontier of its own for each value.
    solver : {"auto", "gurobi", "highs"}
        "auto" runs compiled kernels, and checks each answer.
    n_jobs : int, optional
        Workers; by default one for each core. They never change a result.
    progress : bool, optional
        Whether to show a progress bar. By default one appears in a long job.

    Returns
    -------
    NetworkScores
        `efficiency` is the overall score, from 0 to 1. Stage scores need not be unique, so `stages` gives the least
        and the greatest of each, as `stage1_low`, `stage1_high` and so on.

    See Also
    --------
    dynamic : Periods joined by carry-overs.

    References
    ----------
    Kao and Hwang (2008). Efficiency decomposition in two-stage data envelopment analysis: an application to non-life
    insurance companies in Taiwan. European Journal of Operational Research 185(1).

    Kao (2009). Efficiency decomposition in network data envelopment analysis: a relational model. European Journal of
    Operational Research 192(3).

    Tone and Tsutsui (2009). Network DEA: a slacks-based measure approach. European Journal of Operational Research
    197(1).

    Examples
    --------
    >>> banks = {"staff": [2, 4, 5], "deposits": [4, 4, 10], "loans": [2, 4, 4]}
    >>> pf.network(["deposits ~ staff", "loans ~ deposits"], banks).to_frame()
       efficiency  stage1_low  stage1_high  stage2_low  stage2_high
    0         0.5         1.0          1.0         0.5          0.5
    1         0.5         0.5          0.5         1.0          1.0
    2         0.4         1.0          1.0         0.4          0.4
    """
    check_choice("model", model, ("relational", "sbm"))
    engine, is_relational = Solver(solver, n_jobs, progress), model == "relational"
    also = [] if by is None else [by]
    stages = Stages.read(formula, data, model="pf.network", id=id, roles=("bad", "fixed"), also=also)
    if is_relational:
        _check_relational(stages, rts=rts, orientation=orientation, links=links, weights=weights)
    rts = ("crs" if is_relational else "vrs") if rts is None else rts
    orientation = ("input" if is_relational else "none") if orientation is None else orientation
    layout = _layout(stages, _link_kinds(stages, links), may_waste=is_relational)
    if not is_relational:
        check_slacks(stages.netputs, layout, rts, orientation, engine)
    shares = stage_weights(weights, stages.names, "stage")

    joint, groups = stages.joint, []
    z = np.hstack([stage.z for stage in stages.netputs])
    for rows in [np.arange(len(z))] if by is None else rows_by_code(joint.classes(by)[0]):
        technology = Linked.of(layout, z[rows], rts, engine)
        measure = Relational(technology) if is_relational else NetworkSlacks.of(technology, orientation, shares)
        with joint.naming_spread():
            groups.append(Group(rows, z[rows], measure, measure.evaluate(z[rows])))

    title = "Relational network model" if is_relational else "Network slacks-based measure"
    options = {"model": model, "rts": rts, "orientation": orientation, "links": links, "weights": weights, "by": by}
    call = call_text("network", formula, **options)
    warn_of_pooling(joint, by, has_by=True)
    return NetworkScores(call, title, stages.facts(), joint, joint.units, stages.names, groups, by)


def kinds(design: Design) -> list[str]:
    """Each variable's kind in a `Network`, unless it is a link."""
    return [v.role or ("input" if k < design.m else "output") for k, v in enumerate(design.variables)]


def stage_weights(weights: Weights | None, labels: Sequence, part: str) -> Floats:
    """A positive weight for each stage or period, which is the `part`. They sum to 1."""
    if weights is None:
        return np.full(len(labels), 1 / len(labels))
    if hasattr(weights, "keys"):
        given = {str(label): weight for label, weight in dict(weights).items()}
        for label in given:
            check_choice("weights", label, [str(label) for label in labels])
        weights = [given[str(label)] for label in labels if str(label) in given]
    if np.ndim(weights) != 1 or len(weights) != len(labels):
        raise OptionError(f"weights needs a number for each {part}: {listing(labels, 20)}.")
    for weight in weights:
        check_between("Each weight", weight, 0, np.inf)
    values = np.array(weights, float)
    return values / values.sum()


def check_slacks(parts: Sequence[Netputs], layout: Network, rts: str, orientation: str, solver: Solver) -> None:
    """Refuse what the slacks-based measure cannot score. `parts` hold the first columns of the layout, in order."""
    check_choice("rts", rts, CONVEX)
    check_choice("orientation", orientation, SCORED)
    is_scored, start = layout.has_kind(*SCORED[orientation]), 0
    if not is_scored.any():
        raise FormulaError("Every variable that this orientation scores is fixed. Use another orientation.")
    for part in parts:
        scored, start = is_scored[start : start + len(part.names)], start + len(part.names)
        part.require_nonnegative("A slack cannot be a share of it. Make it fixed, or leave it out.", scored)
        if rts != "vrs":
            part.require_nonnegative(f"rts={rts!r} scales units, so it needs a true zero. Use rts='vrs'.")
        Convex(part.m, solver, rts).check(part, spanning=True)


def _check_relational(stages: Stages, **options: object) -> None:
    settled = {"rts": "crs", "orientation": "input"}
    for option, value in options.items():
        if value is not None and not (isinstance(value, str) and value == settled.get(option)):
            raise OptionError(f"The relational model cannot take {option}={value!r}. Add model='sbm', or leave it out.")
    for name in stages.joint.names:
        if len(sharing := max(stages.making(name), stages.using(name), key=len)) > 1:
            raise FormulaError(
                f"{name!r} stands on the same side in {stages.listed(sharing)}, so the relational model would count it "
                "more than once. Give each stage's part a column of its own, or add model='sbm'."
            )
    for stage in stages.netputs:
        stage.require_nonnegative("The relational model scales units, so it needs a true zero.")
        stage.require_some_positive(stage.design.is_input)
    inputs = {name for stage in stages.netputs for name in np.array(stage.names)[stage.design.side("input")]}
    scaled = np.isin(stages.joint.names, list(inputs.difference(stages.links)))
    if not scaled.any():
        raise FormulaError("Every input from outside is fixed, so there is nothing to scale. Add model='sbm'.")
    stages.joint.require_some_positive(scaled)


def _link_kinds(stages: Stages, links: str | Mapping[str, str] | None) -> dict[str, str]:
    if not isinstance(links, Mapping):
        check_choice("links", "free" if links is None else links, ("free", "fixed"))
        return dict.fromkeys(stages.links, links or "free")
    for name, kind in links.items():
        if name not in stages.links:
            lacking = "uses" if stages.making(name) else "makes"
            raise OptionError(
                f"{name!r} is no link, as no stage {lacking} it. The links are: {listing(stages.links, 20) or 'none'}."
            )
        check_choice(f"links[{name!r}]", kind, ("free", "fixed"))
    return dict.fromkeys(stages.links, "free") | dict(links)


def _layout(stages: Stages, links: Mapping[str, str], may_waste: bool) -> Network:
    """A fixed link is held at the unit's own value in both its stages, which leaves nothing to match."""
    columns = [(k, name) for k, stage in enumerate(stages.netputs) for name in stage.names]
    plain = [kind for stage in stages.netputs for kind in kinds(stage.design)]
    of_links = {name: "held" if kind == "fixed" else "free" for name, kind in links.items()}
    pairs = [
        (columns.index((stages.making(name)[0], name)), columns.index((user, name)))
        for name in links
        for user in stages.using(name)
        if links[name] == "free"
    ]
    kind = [of_links.get(name, kind) for (_, name), kind in zip(columns, plain, strict=True)]
    return Network(np.array([k for k, _ in columns]), np.array(kind), np.array(pairs, int).reshape(-1, 2), may_waste)
