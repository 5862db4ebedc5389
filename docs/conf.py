"""Sphinx's settings. `sphinx-build -W -c docs . site`, run at the top of the repository, builds the manual.

The pages stay plain Markdown, so the table of contents and the API reference are added to them here.
"""

import inspect
import typing
from pathlib import Path

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.errors import SphinxError

import pyfrontier as pf
from pyfrontier.report import Report, Result, Summary

project, author, release = "pyfrontier", "The pyfrontier developers", pf.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "numpydoc"]
root_doc = "docs/index"
include_patterns = ["README.md", "CHANGELOG.md", "docs/*.md", "vignettes/*.md", "data/*.md", "tests/answers/*.md"]
exclude_patterns = [".*", "build", "site"]
myst_enable_extensions, myst_heading_anchors = ["dollarmath"], 3
default_role, smartquotes = "literal", False
autodoc_typehints, autodoc_member_order, add_module_names = "none", "bysource", False
numpydoc_show_class_members = False
html_theme, html_title, html_math_renderer = "furo", f"pyfrontier {release}", "mathml"
html_show_copyright = html_copy_source = False

CONTENTS = {
    "Start": "/README formulas files from-r",
    "Scores": "dea scores ocem slacks prices multipliers partial metafrontier network productivity",
    "Data with noise": "sfa stoned choosing",
    "Variables and inference": "ranking inference tests tree",
    "Output": "exports command-line",
    "Worked studies": "/vignettes/README",
    "Evidence": "calibration study benchmarks limits /tests/answers/README",
    "Reference": "reference api /data/README glossary bibliography /CHANGELOG contributing",
}


def toctree(pages, *options):
    return "\n".join(["\n```{toctree}", ":hidden:", *options, *pages, "```\n"])


def api_reference():
    functions = [each for name in pf.__all__ if inspect.isfunction(each := getattr(pf, name))]
    lines = [f".. autofunction:: pyfrontier.{function.__name__}" for function in functions]
    for each in [pf.Scenario, *result_classes(functions)]:
        module = "pyfrontier" if each.__name__ in pf.__all__ else each.__module__
        lines.append(f".. autoclass:: {module}.{each.__name__}()\n   :members:\n   :show-inheritance:")
    return "\n```{eval-rst}\n" + "\n\n".join(lines) + "\n```\n"


def result_classes(functions):
    """What the functions return, what the `bootstrap` of those results returns, and what they inherit from."""
    classes = [typing.get_type_hints(function)["return"] for function in functions]
    classes += [typing.get_type_hints(each.bootstrap)["return"] for each in classes if hasattr(each, "bootstrap")]
    results = [base for each in classes if inspect.isclass(each) for base in each.__mro__ if issubclass(base, Result)]
    return list(dict.fromkeys([Result, pf.Scores, pf.Regression, *results, Report, Summary]))


def extend_page(app, page, source):
    if page == root_doc:
        source[0] += "".join(toctree(pages.split(), f":caption: {title}") for title, pages in CONTENTS.items())
    elif page == "vignettes/README":
        source[0] += toctree(["*"], ":glob:")
    elif page == "docs/api":
        source[0] += api_reference()


def write_mathml(writer, node):
    """Browsers set MathML themselves, so the site needs no script from elsewhere."""
    is_block = isinstance(node, nodes.math_block)
    formula = convert(node.astext(), display="block" if is_block else "inline")
    if "\\" in formula:
        raise SphinxError(f"An unknown command in the formula {node.astext()}")
    writer.body.append(f'<div style="overflow-x: auto; padding: 0.5em 0">{formula}</div>' if is_block else formula)
    raise nodes.SkipNode


def write_front_door(app, error):
    Path(app.outdir, "index.html").write_text(f'<meta http-equiv="refresh" content="0; url={root_doc}.html">\n')


def setup(app):
    app.connect("source-read", extend_page)
    app.connect("build-finished", write_front_door)
    app.add_html_math_renderer("mathml", (write_mathml, None), (write_mathml, None))
