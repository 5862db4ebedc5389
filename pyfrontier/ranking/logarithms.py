"""The variables in logs, and linear regressions among them."""

import numpy as np

from pyfrontier.core.arrays import Floats


def logs(values: Floats) -> Floats:
    """Centred logs of the magnitudes. A column with zeros is first raised by a tenth of its mean."""
    values = np.abs(values)
    shift = np.where(values.all(axis=0), 0.0, np.maximum(0.1 * values.mean(axis=0), 1e-300))
    logged = np.log(values + shift)
    return logged - logged.mean(axis=0)


def unexplained(centred: Floats) -> Floats:
    """Each column's residuals on the others. A slight ridge leaves some even where the others explain it all."""
    products = centred.T @ centred
    inverse = np.linalg.inv(products + np.diag(1e-4 * products.diagonal() + 1e-12))
    return centred @ inverse / inverse.diagonal()


def over_means(values: Floats) -> Floats:
    """The magnitudes, with each column in units of its mean."""
    values = np.abs(values)
    return values / np.maximum(values.mean(axis=0), 1e-300)
