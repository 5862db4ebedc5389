"""Settings for the tests and for the examples in docstrings."""

import matplotlib
import matplotlib.pyplot as plt
import pytest
from hypothesis import HealthCheck, settings

import pyfrontier as pf

matplotlib.use("Agg")
settings.register_profile(
    "quick", max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def _no_figures_left_open():
    yield
    plt.close("all")


@pytest.fixture(autouse=True)
def _package_in_doctests(doctest_namespace):
    doctest_namespace["pf"] = pf
