"""The rows of a pooled panel that belong to one unit, and so are not independent."""

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.errors import DataError, warn
from pyfrontier.formula import Netputs


def clusters_of(netputs: Netputs, allowed_for: bool) -> Ints | None:
    """If ids repeat, a code from 0 for each row's id, in the canonical order.

    A method in which they are not `allowed_for` gets a warning instead.
    """
    labels, id = netputs.units.labels, netputs.design.id
    if id is None or labels.is_unique:
        return None
    if not allowed_for:
        warn(
            f"The ids in {id!r} repeat, but this method takes the rows to be independent, so its p-values may be too "
            "small. The default method allows for that."
        )
        return None
    codes, ids = pd.factorize(labels[netputs.canonical_order], use_na_sentinel=False)
    if len(ids) < 3:
        raise DataError(
            f"Column {id!r} names only {len(ids)} of the units. Give as id the column that tells them apart."
        )
    return np.asarray(codes)


def describe(netputs: Netputs, clusters: Ints | None) -> dict[str, str]:
    """A summary's line on them."""
    if clusters is None:
        return {}
    return {"Clusters": f"{clusters.max() + 1:,} values of {netputs.design.id}, whose rows all share one frontier"}


def cluster_means(draws: Floats, groups: Ints, clusters: Ints | None) -> tuple[Floats, Ints]:
    """Each cluster's mean in each draw, and its group. One that changes groups has a mean in each of them."""
    if clusters is None:
        return draws, groups
    means = pd.DataFrame(draws.T).groupby([clusters, groups]).mean()
    return means.to_numpy().T, means.index.get_level_values(1).to_numpy()
