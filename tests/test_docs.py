import re

import pytest
from examples import PAGES, ROOT, rendered

import pyfrontier as pf


def lasting(text):
    """Without the spacing and the lines that depend on the machine or on pandas' version."""
    return [line.split() for line in text.splitlines() if "Solved by" not in line and "dtype:" not in line]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_print_what_the_page_shows(page):
    text = page.read_text(encoding="utf-8")
    assert lasting(rendered(page)) == lasting(text)
    assert [link for link in re.findall(r"]\(([\w./-]+)[#)]", text) if not (page.parent / link).exists()] == []


def test_the_citation_is_of_this_version():
    assert f"\nversion: {pf.__version__}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")


def test_the_reference_lists_every_public_name():
    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    assert [name for name in pf.__all__ if f"`pf.{name}" not in reference] == []
