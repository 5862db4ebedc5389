"""The library's advice, such as "Use pf.dea with rts='vrs'", in the terms of the command line."""

import functools
import inspect
import re

import pyfrontier as pf
from pyfrontier.cli.commands import COMMANDS, command_name
from pyfrontier.cli.table import FILE_OPTIONS

VALUE = r"""'[^']*'|"[^"]*"|True|False|-?\d[\d.]*\d|-?\d"""
USERS_WORDS = r"""(?<![\w=(])'[^']*'(?!\w)"""  # messages quote the names in the data, which must stay as they are


def in_command_terms(text: str) -> str:
    options = "|".join(_option_names())
    patterns = [
        rf"(?P<name>{USERS_WORDS})",
        r"\bpf\.(?P<function>\w+)(?:\((?P<arguments>[^()]*)\))?",
        r"(?<!\w)\.?(?P<method>ddf|bootstrap)\((?P<argument>[^()]*)\)",
        r"(?<![\w.)'\"])\.(?P<table>[a-z_]{4,})\b(?!\()",
        rf"`?(?<![\w-])(?P<option>{options}|table)=(?P<value>{VALUE})?`?",
        rf"`(?P<mentioned>{options})`",
    ]
    return re.sub("|".join(patterns), _translated, text)


def _translated(match: re.Match[str]) -> str:
    if match["function"]:
        return _command(match["function"], match["arguments"]) or match[0]
    if match["method"]:
        return f"--{match['method']} {in_command_terms(_bare(match['argument']))}".strip()
    if match["table"]:
        return (
            match[0] if match["table"] in ("xlsx", "html", "json", "xlsb", "parquet") else f"--table {match['table']}"
        )
    if name := match["option"] or match["mentioned"]:
        return _option(name.replace("_", "-"), match["value"])
    return match[0]


def _command(name: str, arguments: str | None) -> str | None:
    function = getattr(pf, name, None)
    if function is None or not callable(function) or command_name(function) not in COMMANDS:
        return None
    options = in_command_terms(arguments or "").replace(", --", " --")
    return f"`pyfrontier {command_name(function)} {options}".strip() + "`"


def _option(name: str, value: str | None) -> str:
    if value in (None, "True"):
        return f"--{name}"
    if value == "False":
        return f"--no-{name}"
    return f"--{name} {_bare(str(value))}"


def _bare(value: str) -> str:
    """A plain word needs no quotes in a shell. Other values keep theirs, which set them off from the sentence."""
    return value[1:-1] if re.fullmatch(r"""['"][a-z][a-z-]*['"]""", value) else value


@functools.cache
def _option_names() -> list[str]:
    functions = [*COMMANDS.values(), pf.Scores.bootstrap]
    names = {name for function in functions for name in inspect.signature(function).parameters}
    return sorted(names - {"formula", "data", "self", "name"} | set(FILE_OPTIONS))
