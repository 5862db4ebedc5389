"""From the text of a formula to its variables.

formulaic parses the text, but its algebra of terms is a regression's: there `x1/x2` nests and `x1**2` is `x1`. A
frontier has only lists of variables, so this module walks the syntax tree itself and refuses the rest.
"""

import ast
import builtins
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from formulaic.errors import FormulaicError
from formulaic.parser import DefaultFormulaParser
from formulaic.parser.types import ASTNode, Token
from formulaic.transforms import TRANSFORMS
from formulaic.utils.code import sanitize_variable_names

from pyfrontier.core.errors import ColumnError, FormulaError, suggestion

# formulaic's own exp10 computes x**10.
FUNCTIONS = {**TRANSFORMS, "exp10": lambda x: np.power(10.0, x), "sqrt": np.sqrt}
ROLES = ("bad", "fixed")
_PARSER = DefaultFormulaParser(include_intercept=False)

Node: TypeAlias = ASTNode | Token


@dataclass(frozen=True)
class Variable:
    """One term of a formula: a column, or an expression in columns."""

    name: str
    is_expression: bool = False
    role: str | None = None

    def columns(self, available: Sequence[str]) -> list[str]:
        """The columns that it reads."""
        return columns_in(self.name, available) if self.is_expression else [self.name]

    def __str__(self) -> str:
        if self.is_expression:
            text = self.name if _as_call(self.name) else f"I({self.name})"
        else:
            text = self.name if self.name.isidentifier() else f"`{self.name}`"
        return f"{self.role}({text})" if self.role else text


@dataclass(frozen=True)
class Syntax:
    """A formula's three parts: outputs ~ inputs | context."""

    outputs: tuple[Variable, ...]
    inputs: tuple[Variable, ...]
    context: str | None


@lru_cache(maxsize=256)
def parse(formula: str, columns: tuple[str, ...], reserved: tuple[str, ...]) -> Syntax:
    """Read a formula. A `.` stands for the columns that are neither `reserved` nor used elsewhere in it."""
    left, right, context = _parts(formula)
    taken = [*reserved, *(context_columns(context, columns) if context else [])]
    for token in _PARSER.get_tokens(formula):  # also those after a minus, which would otherwise pass unseen
        if token.kind is Token.Kind.NAME and token.token not in columns:
            raise ColumnError(f"The data have no column {token.token!r}. {suggestion(token.token, columns)}")
    taken += [variable.name for side in (left, right) for variable in _variables(side, []) if variable.role]
    outputs = _variables(left, _unused(right, columns, taken))
    taken += [column for variable in outputs for column in variable.columns(columns)]
    inputs = _variables(right, [column for column in columns if column not in taken])
    if not inputs or not outputs:
        raise FormulaError(f"{formula!r} needs at least one output left of ~ and one input right of it.")
    if shared := [v.name for v in inputs if v.name in {w.name for w in outputs}]:
        raise FormulaError(f"{shared[0]!r} stands on both sides of ~. Keep it as an input or as an output.")
    return Syntax(tuple(outputs), tuple(inputs), context)


def columns_in(expression: str, available: Sequence[str]) -> list[str]:
    """The names in an expression that must be columns, because no known function accounts for them."""
    aliases: dict[str, str] = {}
    nodes = list(ast.walk(ast.parse(sanitize_variable_names(expression, {}, aliases), mode="eval")))
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    names = {ast.literal_eval(call.args[0]) for call in calls if ast.unparse(call.func) == "Q" and call.args}
    for node in nodes:
        if isinstance(node, ast.Name):
            name, is_called = aliases.get(node.id, node.id), any(call.func is node for call in calls)
            is_known = name in FUNCTIONS or (is_called and hasattr(builtins, name))
            if not is_known or (name in available and not is_called):
                names.add(name)
    return sorted(names)


def context_columns(context: str, available: Sequence[str]) -> list[str]:
    """The columns that the part after `|` reads."""
    terms = [token for token in _PARSER.get_tokens(context) if token.kind in (Token.Kind.NAME, Token.Kind.PYTHON)]
    return list(dict.fromkeys(column for token in terms for column in _variable(token).columns(available)))


def context_variables(context: str) -> list[Variable]:
    """The part after `|` as a plain list of variables."""
    return _variables(_tree(context), [])


def _parts(formula: str) -> tuple[Node, Node, str | None]:
    tree = _tree(formula)
    if not (isinstance(tree, ASTNode) and tree.operator.symbol == "~" and len(list(tree.args)) == 2):
        raise FormulaError(f"{formula!r} must have the form 'outputs ~ inputs', such as 'y ~ x1 + x2'.")
    left, right = tree.args
    operators = [token for token in _PARSER.get_tokens(formula) if token.kind is Token.Kind.OPERATOR]
    bars = [token for token in operators if "|" in token.token]
    if not bars:
        return left, right, None
    if len(bars) > 1 or not (isinstance(right, ASTNode) and right.operator.symbol == "|"):
        raise FormulaError(f"{formula!r} can have only one |, after the inputs: 'outputs ~ inputs | context'.")
    context = formula[formula.index("|", bars[0].source_start or 0) + 1 :].strip()
    if any(token.token == "." for token in _PARSER.get_tokens(context)):
        raise FormulaError("A . cannot stand after |. Name the context variables.")
    return left, next(iter(right.args)), context


def _tree(text: str) -> Node:
    try:
        tree = _PARSER.get_ast(text)
    except (FormulaicError, SyntaxError) as error:
        reason = str(error).splitlines()[0].rstrip(".")
        raise FormulaError(
            f"Cannot read the formula {text!r}: {reason}. Put a name that has spaces or signs in backticks: `R&D cost`."
        ) from None
    if tree is None:
        raise FormulaError("The formula is empty. Write it as 'outputs ~ inputs'.")
    return tree


def _unused(node: Node, columns: Sequence[str], taken: Sequence[str]) -> list[str]:
    used = {column for variable in _variables(node, []) for column in variable.columns(columns)}
    return [column for column in columns if column not in used and column not in taken]


def _variables(node: Node, dot: Sequence[str]) -> list[Variable]:
    if isinstance(node, Token):
        return [] if node.kind is Token.Kind.VALUE and node.token == "1" else [_variable(node)]
    symbol, sides = node.operator.symbol, list(node.args)
    if symbol == ".":
        return [Variable(column) for column in dot]
    if symbol == "+":
        return _distinct([variable for side in sides for variable in _variables(side, dot)])
    if symbol == "-":
        return _without(sides, dot)
    written = f" {symbol} ".join(map(_text, sides))
    raise FormulaError(
        f"A frontier has no interactions, so '{written}' cannot be a term. "
        f"For arithmetic write I({written.replace('^', '**').replace(':', '*')}); to list variables use +."
    )


def _without(sides: list[Node], dot: Sequence[str]) -> list[Variable]:
    kept = _variables(sides[0], dot) if len(sides) == 2 else []
    for variable in _variables(sides[-1], dot):
        if variable in kept:
            kept.remove(variable)
        elif not _has_dot(sides[0]):
            raise FormulaError(
                f"'- {variable}' removes a term that the formula does not have. For a difference write I(a - b)."
            )
    return kept


def _distinct(variables: list[Variable]) -> list[Variable]:
    chosen: dict[str, Variable] = {}
    for variable in variables:
        if chosen.setdefault(variable.name, variable) != variable:
            raise FormulaError(f"The formula has both {chosen[variable.name]} and {variable}. Keep one.")
    return list(chosen.values())


def _has_dot(node: Node) -> bool:
    return isinstance(node, ASTNode) and (node.operator.symbol == "." or any(map(_has_dot, node.args)))


def _text(node: Node) -> str:
    return node.token if isinstance(node, Token) else f" {node.operator.symbol} ".join(map(_text, node.args))


def _variable(token: Token) -> Variable:
    if token.kind is Token.Kind.VALUE:
        raise FormulaError(f"The constant {token.token} cannot be a term. If it names a column, put it in backticks.")
    if token.kind is Token.Kind.NAME:
        return Variable(token.token)
    if (role := _as_call(token.token)) in ROLES:
        inner = token.token[len(role) + 1 : -1].strip()
        if re.fullmatch(r"[\w.]+|`[^`]+`", inner):
            return Variable(inner.strip("`"), role=role)
        if not _as_call(inner):
            raise FormulaError(f"{role}() takes one variable, as in {role}(a) + {role}(I(b / c)), not {inner!r}.")
        return Variable(inner, is_expression=True, role=role)
    return Variable(token.token, is_expression=True)


def _as_call(expression: str) -> str:
    """The function's name if the whole expression is one call, and otherwise ''."""
    body = ast.parse(sanitize_variable_names(expression, {}, {}) or "0", mode="eval").body
    return ast.unparse(body.func) if isinstance(body, ast.Call) else ""
