"""Each command's options, from the signature and the docstring of its function."""

import argparse
import inspect
import re
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import pyfrontier as pf
from pyfrontier.cli.advice import in_command_terms
from pyfrontier.cli.commands import COMMANDS
from pyfrontier.cli.table import FILE_OPTIONS
from pyfrontier.cli.values import Reader
from pyfrontier.core.errors import OptionError
from pyfrontier.measures.directional import Direction
from pyfrontier.report.export import ENDINGS

SHARED = ("seed", "n_jobs", "progress")  # given once, for the fit and for its bootstrap
OF_BOOTSTRAP = "bootstrap_"  # starts the names under which the bootstrap's options are stored


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise OptionError(f"{message}. See `{self.prog} --help`.")


def make_parser() -> Parser:
    parser = Parser(prog="pyfrontier", description=pf.__doc__)
    parser.add_argument("--version", action="version", version=pf.__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, function in COMMANDS.items():
        purpose = (inspect.getdoc(function) or "").split("\n")[0]
        aliases = {function.__name__, function.__name__.replace("_", "-")} - {name}
        for spelling in (name, *sorted(aliases)):
            listed: dict[str, Any] = {"help": purpose} if spelling == name else {}
            command = commands.add_parser(spelling, description=purpose, argument_default=argparse.SUPPRESS, **listed)
            command.set_defaults(function=function)
            _add_arguments(command, function)
    return parser


def _add_arguments(command: argparse.ArgumentParser, function: Callable[..., Any]) -> None:
    parameters, hints, texts = _interface(function)
    model = command.add_argument_group("the model")
    if "formula" in parameters:
        several: dict[str, Any] = {"nargs": "+"} if Reader(hints["formula"]).takes_list else {}
        command.add_argument("formula", help="'outputs ~ inputs', in quotes", **several)
        command.add_argument("file", type=Path, help="a CSV, TSV, Excel, Stata or Parquet file")
    for name, parameter in parameters.items():
        if name in ("formula", "data"):
            continue
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD and parameter.default is parameter.empty:
            command.add_argument(name, type=Reader(hints[name]), help=texts[name])
        else:
            _add_option(model, [name], name, parameter, hints[name], texts[name])
    _add_outputs(command.add_argument_group("what to show and save"), hints["return"])
    if hasattr(hints["return"], "bootstrap"):
        _add_bootstrap(command.add_argument_group("the bootstrap"), hints["return"].bootstrap, set(parameters))
    if "formula" in parameters:
        reading = command.add_argument_group("reading the file")
        for option, text in FILE_OPTIONS.items():
            reading.add_argument(f"--{option}", help=text)


def _add_option(
    group: Any, spellings: list[str], stored_as: str, parameter: inspect.Parameter, annotation: Any, text: str
) -> None:
    flags, reader = [f"--{name.replace('_', '-')}" for name in spellings], Reader(annotation)
    if reader.mapping_form:
        text += f" Write a mapping as {reader.mapping_form}"
    if isinstance(parameter.default, str | int | float):
        text += f" (default: {parameter.default})"
    if reader.is_flag:
        group.add_argument(*flags, dest=stored_as, action=argparse.BooleanOptionalAction, help=text)
    else:
        is_required, shown = parameter.default is parameter.empty, parameter.name.upper()
        group.add_argument(*flags, dest=stored_as, type=reader, required=is_required, metavar=shown, help=text)


def _add_outputs(group: Any, result: type) -> None:
    group.add_argument("--output", type=Path, metavar="FILE", help=f"write the result to a file: {', '.join(ENDINGS)}")
    if hasattr(result, "tables"):
        group.add_argument("--table", metavar="NAME", help="show or write one table alone, such as peers or targets")
        group.add_argument("--plot", type=Path, metavar="FILE", help="draw the main picture: .png, .pdf or .svg")
    if hasattr(result, "report"):
        group.add_argument("--unit", metavar="ID", help="show or write one unit's page: its score, peers and targets")
        group.add_argument(
            "--pages", type=Path, metavar="PATH", help="write all units' pages: a folder, .xlsx or .html"
        )
        group.add_argument("--no-interval", action="store_true", help="leave the interval out of the pages")
    if hasattr(result, "predict"):
        group.add_argument("--predict", type=Path, metavar="FILE", help="score the units of another file")
    if hasattr(result, "ddf"):
        text = "distances along input, output, both, ones, mean, range or NAME=VALUE,..."
        group.add_argument("--ddf", type=Reader(Direction), metavar="DIRECTION", help=text)


def _add_bootstrap(group: Any, bootstrap: Callable[..., Any], taken: set[str]) -> None:
    """Each option is --bootstrap-NAME, and --NAME too unless the model has one of that name."""
    text = "run the bootstrap, with N replications if given, and write it as the output; its options imply it"
    group.add_argument("--bootstrap", nargs="?", const=None, type=Reader(int), metavar="N", help=text)
    parameters, hints, texts = _interface(bootstrap)
    for name, parameter in parameters.items():
        if name not in ("self", "replications") and not (name in SHARED and name in taken):
            spellings = [OF_BOOTSTRAP + name] if name in taken else [name, OF_BOOTSTRAP + name]
            _add_option(group, spellings, OF_BOOTSTRAP + name, parameter, hints[name], texts[name])


def _interface(function: Callable[..., Any]) -> tuple[dict[str, inspect.Parameter], dict[str, Any], dict[str, str]]:
    """Its parameters, their annotations and their descriptions. `simulate` passes further keywords to a Scenario."""
    parameters: dict[str, inspect.Parameter] = {}
    hints: dict[str, Any] = {}
    texts: dict[str, str] = {}
    for source in (pf.Scenario, function) if function is pf.simulate else (function,):
        parameters |= {name: p for name, p in inspect.signature(source).parameters.items() if p.kind != p.VAR_KEYWORD}
        hints |= typing.get_type_hints(source)
        texts |= _descriptions(source)
    return parameters, hints, texts


def _descriptions(function: Callable[..., Any]) -> dict[str, str]:
    """What the docstring's Parameters say of each, after any choices."""
    _, *parts = re.split(r"^(\w[\w ]*)\n-{3,}\n", inspect.getdoc(function) or "", flags=re.MULTILINE)
    section = parts[parts.index("Parameters") + 1]
    texts: dict[str, str] = {}
    for names, kind, body in re.findall(r"^(\S[^:\n]*?)(?: : (.*))?$((?:\n+ {4}.*)*)", section, re.MULTILINE):
        choices = ", ".join(re.findall(r'"([^"]+)"', kind))
        text = in_command_terms(" ".join([f"{choices}." if choices else "", *body.split()]).strip())
        texts |= dict.fromkeys(names.split(", "), text.replace("%", "%%"))
    return texts
