"""Column names, swapped for placeholders before formulaic or Python reads a formula.

A column can be called anything: `yield`, `CO₂`, `staff cost`, or `log` like the function. Python would refuse some of
these names and confuse others. A placeholder is an ASCII identifier that spells the name in hexadecimal, so no two
columns share one, and the name can be read back from it.
"""

import ast
import keyword
import re
from collections.abc import Collection

import numpy as np
import pandas as pd
from formulaic.transforms import TRANSFORMS

FUNCTIONS = {
    **TRANSFORMS,
    "exp10": lambda x: np.power(10.0, x),  # formulaic's own computes x**10
    # NumPy would take a second argument, such as R's base of a logarithm, as the place to write the result.
    "log": lambda x: np.log(x),
    "sqrt": lambda x: np.sqrt(x),
}
_NAMESPACES = ("np", "contr")  # as in np.log(x) and contr.sum
_PLACEHOLDER = re.compile(r"_column_((?:[0-9a-f]{2})*)_")

_STRING = r"""r?(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")"""
_LETTER = r"(?:[\w.]|[^\x00-\x7f\s])"  # also accents, and signs such as € and °
_PIECE = re.compile(
    rf"""
      `(?P<backticked>(?:[^`]|``)*)`
    | Q\(\s*(?P<quoted>{_STRING})\s*\)
    | (?P<string>{_STRING})
    | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?(?!{_LETTER}))
    | (?P<attribute>(?<=[])`'"])\.{_LETTER}+)
    | (?P<word>{_LETTER}+)(?=\s*(?P<follower>\(|=(?!=))?)
    """,
    re.VERBOSE,
)


def placeholder(name: str) -> str:
    """The identifier that stands for a column."""
    return f"_column_{name.encode(errors='surrogatepass').hex()}_"


def with_placeholders(formula: str, columns: Collection[str]) -> str:
    """The formula with a placeholder for each name that is meant as a column, whether or not the data have it."""

    def replacement(piece: re.Match[str]) -> str:
        if piece["backticked"] is not None:
            return " " + placeholder(piece["backticked"].replace("``", "`"))
        if piece["quoted"]:
            return " " + placeholder(ast.literal_eval(piece["quoted"]))
        if piece["string"]:
            return _escaped(ast.literal_eval(piece["string"]))
        if piece["word"] and piece["follower"] != "=":  # before = stands the name of an argument
            return _bare_word(piece["word"], columns, is_called=piece["follower"] == "(")
        return piece[0]

    return _PIECE.sub(replacement, formula)


def _bare_word(word: str, columns: Collection[str], is_called: bool) -> str:
    """Tell a column such as Sepal.Length from a function such as np.log and from a method such as x.mean."""
    if word == ".":
        return word
    if word in columns and not is_called:
        return placeholder(word)
    parts = word.split(".")
    if len(parts) > 1 and parts[0] in _NAMESPACES and hasattr(FUNCTIONS[parts[0]], parts[1]):
        return word
    for count in range(len(parts) - 1, 0, -1):
        column = ".".join(parts[:count])
        is_attribute = is_called or hasattr(pd.Series, parts[count])
        if column in columns and is_attribute:
            return placeholder(column) + word.removeprefix(column)
    if is_called and len(parts) > 1:
        column, _, method = word.rpartition(".")
        return f"{placeholder(column)}.{method}"
    if is_called or word in FUNCTIONS or keyword.iskeyword(word) or re.fullmatch("[0-9][0-9_.]*", word):
        return word
    return placeholder(word)


def _escaped(text: str) -> str:
    """A string literal without the brackets and backticks that formulaic would take for part of the formula."""
    return re.sub(r"[][(){}`]", lambda sign: f"\\x{ord(sign[0]):x}", repr(text))


def columns_in(code: str) -> list[str]:
    """The columns whose placeholders are in the code, each once."""
    return list(dict.fromkeys(_column(found) for found in _PLACEHOLDER.finditer(code)))


def with_names(code: str) -> str:
    """The code as a user would write it, with backticks where a name needs them."""
    return _PLACEHOLDER.sub(lambda found: quoted(_column(found)), code)


def label(code: str) -> str:
    """What results call a term: a column's own name, or else the expression as a user would write it."""
    found = _PLACEHOLDER.fullmatch(code)
    return _column(found) if found else with_names(code)


def quoted(name: str) -> str:
    """A column's name as a formula has it. A backtick inside the name is doubled."""
    if name.isidentifier() and not keyword.iskeyword(name) and name not in _NAMESPACES:
        return name
    return "`" + name.replace("`", "``") + "`"


def _column(found: re.Match[str]) -> str:
    return bytes.fromhex(found[1]).decode(errors="surrogatepass")
