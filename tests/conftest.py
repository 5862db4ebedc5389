import pytest

import pyfrontier as pf
from tests.awkward import awkward


@pytest.fixture
def firms():
    return pf.load("electricity")


@pytest.fixture
def small():
    """A formula and 25 units with two inputs and two outputs."""
    return awkward("plain", 25, 2, 2, seed=7)
