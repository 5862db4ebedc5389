"""The bundled data sets."""

from pathlib import Path

import pandas as pd

from pyfrontier.core.checks import check_choice

NAMES = ("banks", "electricity", "rice", "schools")


def load(name: str) -> pd.DataFrame:
    """Load a bundled data set.

    Parameters
    ----------
    name : {"banks", "electricity", "rice", "schools"}
        The README beside the files gives each set's columns and origin.

    Examples
    --------
    >>> pf.load("electricity").shape
    (89, 8)
    """
    check_choice("name", name, NAMES)
    package = Path(__file__).parent
    # A wheel holds the files inside the package; a checkout holds them beside it.
    folder = package / "data" if (package / "data").is_dir() else package.parent / "data"
    return pd.read_csv(folder / f"{name}.csv")
