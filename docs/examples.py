"""Run the examples in the README, the manual and the vignettes.

A `python` block runs in its page's namespace, and an `sh` block's `pyfrontier` commands run too. A `text` block
right after one holds its output, and an image right after that holds its figure. Run as a script, this rewrites
both; tests/test_docs.py checks that the outputs are current.
"""

import contextlib
import io
import re
import shlex
import shutil
import sys
import tempfile
import warnings
from pathlib import Path

import matplotlib.pyplot as plt

import pyfrontier as pf
from pyfrontier.cli import main

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("vignettes/*.md"))]
EXAMPLE = re.compile(
    r"(?P<source>```(?P<language>python|sh)\n(?P<code>(?:(?!```).)*)```\n)"
    r"(?P<output>\n```text\n(?:(?!```).)*```\n)?"
    r"(?P<image>\n!\[[^]]*]\((?P<figure>[^)]*)\)\n)?",
    re.DOTALL,
)


def run_commands(code):
    for line in code.replace("\\\n", " ").splitlines():
        for command in line.split(" && "):
            words = shlex.split(command.strip().removeprefix(".venv/bin/").removeprefix("python -m "), comments=True)
            if words[:1] == ["pyfrontier"] and main(words[1:]):
                raise RuntimeError(f"{command} failed")


def rendered(page, save_figures=False):
    """The page with the output that its examples give now."""
    namespace = {}

    def run(example):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            if example["language"] == "python":
                exec(compile(example["code"], page.name, "exec"), namespace)
            else:
                run_commands(example["code"])
        if example["figure"] and save_figures:
            plt.gcf().savefig(page.parent / example["figure"], dpi=80)
        plt.close("all")
        lines = "\n".join(line.rstrip() for line in printed.getvalue().splitlines())
        return example["source"] + f"\n```text\n{lines}\n```\n" * bool(example["output"]) + (example["image"] or "")

    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), warnings.catch_warnings():
        warnings.simplefilter("ignore", pf.FrontierWarning)
        shutil.copytree(ROOT / "data", "data")
        return EXAMPLE.sub(run, page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    plt.switch_backend("Agg")
    for page in [Path(name).resolve() for name in sys.argv[1:]] or PAGES:
        page.write_text(rendered(page, save_figures=True), encoding="utf-8")
