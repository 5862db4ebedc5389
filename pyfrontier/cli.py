"""The command line: read a file, call the library, print the summary, save the table."""

import argparse
import inspect
import io
import os
import re
import sys
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

import pandas as pd

import pyfrontier as pf
from pyfrontier.core.errors import FileError, OptionError
from pyfrontier.report.export import ENDINGS, destination
from pyfrontier.verbs import VERBS

COMMANDS = {verb.command: verb.function for verb in VERBS if verb.command}


def _words(text: str) -> str | list[str]:
    return [word.strip() for word in text.split(",")] if "," in text else text


def _classes(text: str) -> int | list[float]:
    return int(text) if text.isdigit() else [float(edge) for edge in text.split(",")]


# A command gets those of these that its function takes, with the function's defaults.
OPTIONS: dict[str, tuple[Callable[[str], object], str]] = {
    "id": (str, "the column that labels the units"),
    "by": (str, "a column, such as the year, with a frontier for each value"),
    "time": (str, "the column that names the period"),
    "rts": (str, "returns to scale: vrs, crs, drs, irs or fdh"),
    "reference": (str, "adjacent, global, sequential or biennial"),
    "measure": (str, "radial, ddf or sbm"),
    "disposal": (str, "of bad() outputs: inequality or weak"),
    "orientation": (str, "input or output"),
    "method": (str, "shuffle, dual, dea, regression, elasticity or consensus; for ocem, anchored or paper"),
    "form": (str, "cobb-douglas or translog"),
    "inefficiency": (str, "half-normal, exponential or truncated-normal"),
    "panel": (str, "pooled, invariant or decay"),
    "among": (_words, "inputs, outputs, all, or names with commas between"),
    "repeats": (int, "shuffles of each variable"),
    "alpha": (float, "the chance of keeping an irrelevant variable"),
    "mu": (float, "the offset in the paper's OCEM, below zero; tuned if left out"),
    "nu": (float, "the share of units that may lie outside the frontier"),
    "classes": (_classes, "a number of equal classes, or edges with commas between"),
    "features": (str, "ratios or raw"),
    "confidence": (float, "lower values prune more"),
    "min_leaf": (int, "the fewest units in a branch"),
    "scenarios": (str, "paper or varied"),
    "methods": (_words, "paper, or ranking methods with commas between"),
    "replications": (int, "samples of each scenario"),
    "checkpoint": (Path, "a file from which an interrupted study goes on"),
    "seed": (int, "for the random numbers"),
    "solver": (str, "auto, gurobi or highs"),
    "n_jobs": (int, "workers; one for each core if left out"),
}
FILE_OPTIONS = {
    "sheet": "the workbook's sheet, by name or by position from 0",
    "header": "the row that holds the column names, from 1; several rows, as 1,2; or 0 for none",
    "names": "column names with commas between, for a file that has none",
    "columns": "the spreadsheet columns that hold the table, as A:C",
    "separator": "the character between fields, if the file leaves it open",
    "decimal": "the decimal mark, if the file leaves it open",
    "encoding": "the text's encoding, if it is not UTF-8 or UTF-16",
    "text": "columns to keep as text, with commas between",
    "keep": "rows to read as units whatever they look like, as 3,7-9; or all",
    "skip": "rows to leave out, as 3,7-9; or doubtful",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise OptionError(f"{message}. See `{self.prog} --help`.")


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a console that lacks a letter must not cost the run
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
        try:
            _run(vars(_parser().parse_args(arguments)))
        except BrokenPipeError:  # the reader, such as `head`, has all that it wants
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (pf.FrontierError, OSError, MemoryError) as error:
            _say(f"error: {error}")
            return 1
        except KeyboardInterrupt:
            _say("interrupted")
            return 130
    return 0


def _say(message: str) -> None:
    """Print one line, in which the reader's advice, such as skip="3", is spelt as a command-line option."""
    options = "|".join(FILE_OPTIONS)
    message = re.sub(rf'\b({options})=(?=["\d])', r"--\1 ", message)
    message = re.sub(rf"`({options})`", r"--\1", message)
    print("pyfrontier:", " ".join(message.splitlines()), file=sys.stderr)


def _run(options: dict[str, Any]) -> None:
    function, output = COMMANDS[options.pop("command")], options.pop("output", None)
    source, replications = options.pop("file", None), options.pop("bootstrap", None)
    if output is not None:
        _check_output(output, source or options.get("checkpoint"))
    if source is not None:
        reading = {name: options.pop(name) for name in FILE_OPTIONS if name in options}
        labels = [options[name] for name in ("id", "time", "by") if name in options]
        table = _read(source, reading, options.get("id"))
        options["data"] = _in_users_case(table, options["formula"], labels)
    result: Any = function(**options)
    summaries = [result.summary()]
    if replications is not None:
        result = result.bootstrap(replications, seed=options.get("seed", 0), n_jobs=options.get("n_jobs"))
        summaries.append(result.summary())
    if output is not None:
        result.save(output)
    print(*summaries, sep="\n\n", flush=True)


def _read(source: Path, options: dict[str, Any], id_column: str | None) -> pd.DataFrame:
    for option in ("names", "text"):
        if option in options:
            options[option] = [name.strip() for name in options[option].split(",")]
    text = options.pop("text", [])
    if id_column is None or id_column in text:
        return pf.read(source, text=text, **options)
    # As numbers, the ids 1.1 and 1.10 would be one unit. Plain whole numbers lose nothing, and sort better.
    table = pf.read(source, text=[*text, id_column], **options)
    for name, ids in table.items():
        if name.casefold() == id_column.casefold() and all(re.fullmatch(r"[1-9]\d{0,14}", str(i)) for i in ids):
            table[name] = ids.astype("int64")
    return table


def _check_output(output: Path, source: Path | None) -> None:
    """Before any work is done."""
    output = destination(output)
    if source is not None:
        source = source.expanduser()
        is_linked = output.exists() and source.exists() and output.samefile(source)
        if is_linked or output.resolve() == source.resolve():
            raise FileError(f"--output would overwrite {source}. Name another file.")


def _in_users_case(table: pd.DataFrame, formula: str, labels: list[str]) -> pd.DataFrame:
    """Spell a column as the command does, where the two differ by letter case alone and nothing else could be meant."""
    words = {word.strip("`") for word in re.findall(r"`[^`]+`|[\w.]+\b(?!\()", formula)} | set(labels)
    for word in sorted(words - set(table.columns)):
        matches = [name for name in table.columns if name.casefold() == word.casefold()]
        if len(matches) == 1 and matches[0] not in words:
            table = table.rename(columns={matches[0]: word})
    return table


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="pyfrontier", description=pf.__doc__)
    parser.add_argument("--version", action="version", version=pf.__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, function in COMMANDS.items():
        purpose, parameters = (inspect.getdoc(function) or "").split("\n")[0], inspect.signature(function).parameters
        command = commands.add_parser(name, help=purpose, description=purpose, argument_default=argparse.SUPPRESS)
        if "formula" in parameters:
            command.add_argument("formula", help="'outputs ~ inputs', in quotes")
            command.add_argument("file", type=Path, help="a CSV, TSV, Excel, Stata or Parquet file")
            for option, text in FILE_OPTIONS.items():
                command.add_argument(f"--{option}", help=text)
        command.add_argument("--output", type=Path, help=f"write the results to a file: {', '.join(ENDINGS)}")
        if name in ("rank", "dea", "ocem"):
            command.add_argument(
                "--bootstrap", type=int, metavar="N", help="bootstrap it, and write that as the output"
            )
        if "scale" in parameters:
            command.add_argument("--no-scale", dest="scale", action="store_false", help="OCEM as the paper prints it")
        for option in (option for option in OPTIONS if option in parameters):
            (kind, text), default = OPTIONS[option], parameters[option].default
            required = default is inspect.Parameter.empty
            text += "" if required or default is None else f" (default: {default})"
            command.add_argument(f"--{option.replace('_', '-')}", type=kind, required=required, help=text)
    return parser
