"""The change in DEA scores on dropping a variable, after Pastor, Ruiz and Sirvent (2002)."""

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.ranking.elimination import Importance, Settings
from pyfrontier.ranking.scores import efficiency_without, output_efficiency


def importance(z: Floats, m: int, candidates: Ints, settings: Settings) -> Importance:
    """The share of its efficiency that the average unit loses without the variable."""
    full = output_efficiency(z[None], m, settings.solver)[0]
    reduced = efficiency_without(z, m, candidates, settings.solver)
    loss = (1 - reduced[:, full > 0] / full[full > 0]).mean(axis=1)
    return Importance(loss.round(12).clip(0))  # a variable that changes nothing ties with any other such
