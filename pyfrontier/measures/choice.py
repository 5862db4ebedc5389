"""The measures that a panel can be scored by."""

from pyfrontier.core.checks import check_choice
from pyfrontier.core.errors import OptionError
from pyfrontier.measures.base import Measure
from pyfrontier.measures.directional import Direction, Directional
from pyfrontier.measures.radial import ORIENTATIONS, Radial
from pyfrontier.measures.slacks import SlacksBased
from pyfrontier.measures.specification import Specification
from pyfrontier.technology.hull import Convex


def choose_measure(spec: Specification, name: str, orientation: str, direction: Direction | None, time: str) -> Measure:
    check_choice("measure", name, ("radial", "ddf", "sbm"))
    if name == "ddf":
        check_choice("orientation", orientation, ("none", *ORIENTATIONS))
        own_values = "both" if orientation == "none" else orientation
        return Directional(spec.design, own_values if direction is None else direction, time)
    if direction is not None:
        raise OptionError(f"measure={name!r} follows no direction. Leave direction out, or use measure='ddf'.")
    if name == "radial":
        return Radial(spec.design, orientation)
    if isinstance(spec.estimator, Convex) and spec.estimator.weak is not None:
        raise OptionError(
            "SBM counts an excess of a bad output as slack, which disposal='weak' denies. Leave that out."
        )
    return SlacksBased(spec.design, orientation)
