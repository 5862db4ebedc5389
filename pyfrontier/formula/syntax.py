"""From the text of a formula to its variables.

formulaic parses the text, but its algebra of terms is a regression's: there `x1/x2` nests and `x1**2` is `x1`. A
frontier has only lists of variables, so this module walks the syntax tree itself and refuses the rest.

"Code" is the text of a formula, or of a part of it, with placeholders for the names of columns.
"""

import ast
import builtins
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeAlias

from formulaic.parser import DefaultFormulaParser
from formulaic.parser.types import ASTNode, Token

from pyfrontier.core.errors import FormulaError, suggestion
from pyfrontier.formula.placeholders import FUNCTIONS, columns_in, label, quoted, with_names, with_placeholders
from pyfrontier.formula.table import require_column

ROLES = ("bad", "fixed")
_PARSER = DefaultFormulaParser(include_intercept=False)
_USE_BACKTICKS = "Put a name that has spaces or signs in backticks: `R&D cost`."

Node: TypeAlias = ASTNode | Token


@dataclass(frozen=True)
class Variable:
    """One term of a formula: a column, or an expression in columns."""

    name: str
    code: str | None = None  # of an expression
    role: str | None = None

    @property
    def is_expression(self) -> bool:
        return self.code is not None

    @property
    def columns(self) -> list[str]:
        """The columns that it reads."""
        return [self.name] if self.code is None else columns_in(self.code)

    def __str__(self) -> str:
        if self.code is None:
            text = quoted(self.name)
        elif _as_call(self.code):
            text = self.name
        else:
            text = f"I({self.name})"
        return f"{self.role}({text})" if self.role else text


@dataclass(frozen=True)
class Syntax:
    """A formula's three parts: outputs ~ inputs | context."""

    outputs: tuple[Variable, ...]
    inputs: tuple[Variable, ...]
    context: str | None  # as code


@lru_cache(maxsize=256)
def parse(formula: str, columns: tuple[str, ...], reserved: tuple[str, ...]) -> Syntax:
    """Read a formula. A `.` stands for the columns that are neither `reserved` nor used elsewhere in it."""
    try:
        left, right, context = _parts(formula, columns)
        outputs, inputs = _sides(left, right, columns, {*reserved, *columns_in(context or "")})
    except RecursionError:
        raise FormulaError(
            "An expression in the formula is too long, or its brackets are nested too deeply. "
            "Keep each to 200 operations, or compute it as a column of the data."
        ) from None
    if not inputs or not outputs:
        raise FormulaError(f"{formula!r} needs at least one output left of ~ and one input right of it.")
    output_names = {variable.name for variable in outputs}
    if shared := [variable.name for variable in inputs if variable.name in output_names]:
        raise FormulaError(f"{shared[0]!r} stands on both sides of ~. Keep it as an input or as an output.")
    return Syntax(tuple(outputs), tuple(inputs), context)


def context_variables(context: str) -> list[Variable]:
    """The code after `|` as a plain list of variables."""
    return _variables(_PARSER.get_ast(context), [])


def _parts(formula: str, columns: Sequence[str]) -> tuple[Node, Node, str | None]:
    """The syntax trees of the outputs and of the inputs, and the code after `|`."""
    code, tree = _read(formula, columns)
    if not (isinstance(tree, ASTNode) and _operator(tree) == "~" and len(list(tree.args)) == 2):
        raise FormulaError(f"{formula!r} must have the form 'outputs ~ inputs', such as 'y ~ x1 + x2'.")
    tokens = list(_PARSER.get_tokens(code))
    _check_names(tokens, columns)
    left, right = tree.args
    bars = [token for token in tokens if token.kind is Token.Kind.OPERATOR and "|" in token.token]
    if not bars:
        return left, right, None
    if len(bars) > 1 or not (isinstance(right, ASTNode) and _operator(right) == "|"):
        raise FormulaError(f"{formula!r} can have only one |, after the inputs: 'outputs ~ inputs | context'.")
    context = code[code.index("|", bars[0].source_start or 0) + 1 :].strip()
    if any(token.token == "." for token in _PARSER.get_tokens(context)):
        raise FormulaError("A . cannot stand after |. Name the context variables.")
    return left, next(iter(right.args)), context


def _read(formula: str, columns: Sequence[str]) -> tuple[str, Node | None]:
    """The formula's code and its syntax tree."""
    if not formula.strip():
        raise FormulaError("The formula is empty. Write it as 'outputs ~ inputs'.")
    try:
        code = with_placeholders(formula, set(columns))
        return code, _PARSER.get_ast(code)
    except RecursionError:
        raise
    except Exception as error:  # besides its own errors, formulaic lets Python's escape, as on the brackets in "[a)"
        reason = str(error).partition("\n")[0].replace("`", "'").rstrip(".")
        raise FormulaError(f"Cannot read the formula {formula!r}: {with_names(reason)}. {_USE_BACKTICKS}") from None


def _check_names(tokens: Iterable[Token], columns: Sequence[str]) -> None:
    """Refuse unknown columns and functions. This sees the terms after a minus too, which are never computed."""
    for token in tokens:
        if token.kind is Token.Kind.NAME:
            require_column(label(token.token), columns)
        elif token.kind is Token.Kind.PYTHON:
            _check_functions(token.token)
            for name in columns_in(token.token):
                require_column(name, columns)


def _check_functions(code: str) -> None:
    known = [*FUNCTIONS, *ROLES]
    for node in ast.walk(ast.parse(code, mode="eval")):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            name = label(node.func.id)
            if name not in known and not hasattr(builtins, name):
                raise FormulaError(f"{name!r} is not a known function. {suggestion(name, known)} {_USE_BACKTICKS}")


def _sides(left: Node, right: Node, columns: Sequence[str], taken: set[str]) -> tuple[list[Variable], list[Variable]]:
    """The outputs and inputs. A `.` leaves out columns that are `taken`, have a role, or are on the other side."""
    written_outputs, written_inputs = _variables(left, []), _variables(right, [])
    taken = taken | {variable.name for variable in written_outputs + written_inputs if variable.role}

    def unused_by(other_side: list[Variable]) -> list[str]:
        used = taken.union(*(variable.columns for variable in other_side))
        return [column for column in columns if column not in used]

    outputs = _variables(left, unused_by(written_inputs))
    return outputs, _variables(right, unused_by(outputs))


def _variables(node: Node, dot: Sequence[str]) -> list[Variable]:
    """The variables of a sum of terms, in which `.` stands for the columns `dot`."""
    chosen: dict[str, Variable] = {}
    has_dot = False
    for sign, term in _signed_terms(node):
        has_dot = has_dot or (sign == "+" and _has_dot(term))
        for variable in _term_variables(term, dot):
            earlier = chosen.get(variable.name)
            if sign == "+":
                if earlier is not None and earlier != variable:
                    raise FormulaError(f"The formula has both {earlier} and {variable}. Keep one.")
                chosen[variable.name] = variable
            elif earlier == variable:
                del chosen[variable.name]
            elif not has_dot:
                raise FormulaError(
                    f"'- {variable}' removes a term that the formula does not have. For a difference write I(a - b)."
                )
    return list(chosen.values())


def _signed_terms(node: Node) -> list[tuple[str, Node]]:
    """The terms of a + b - c with their signs. A loop, because the tree is as deep as the sum is long."""
    terms = []
    while isinstance(node, ASTNode) and _operator(node) in ("+", "-"):
        *before, last = node.args
        terms.append((_operator(node), last))
        if not before:
            return terms[::-1]
        node = before[0]
    return [("+", node), *reversed(terms)]


def _term_variables(term: Node, dot: Sequence[str]) -> list[Variable]:
    if isinstance(term, Token):
        is_intercept = term.kind is Token.Kind.VALUE and term.token == "1"
        return [] if is_intercept else [_variable(term)]
    if _operator(term) == ".":
        return [Variable(column) for column in dot]
    if _operator(term) in ("+", "-"):  # a sum in brackets
        return _variables(term, dot)
    written = _text(term)
    arithmetic = with_names(written.replace("^", "**").replace(":", "*"))
    raise FormulaError(
        f"A frontier has no interactions, so '{with_names(written)}' cannot be a term. "
        f"For arithmetic write I({arithmetic}); to list variables use +."
    )


def _operator(node: Node) -> str:
    return node.operator.symbol if isinstance(node, ASTNode) else ""


def _has_dot(node: Node) -> bool:
    if _operator(node) in ("+", "-"):
        return any(_has_dot(term) for _, term in _signed_terms(node))
    return _operator(node) == "."


def _text(node: Node) -> str:
    if isinstance(node, Token):
        return node.token
    sides = [f"({_text(side)})" if _operator(side) else _text(side) for side in node.args]
    return f" {_operator(node)} ".join(sides)


def _variable(token: Token) -> Variable:
    code = token.token
    if token.kind is Token.Kind.VALUE:
        raise FormulaError(f"The constant {code} cannot be a term. If it names a column, put it in backticks.")
    if token.kind is Token.Kind.NAME:
        return Variable(label(code))
    call = _as_call(code)
    if call and ast.unparse(call.func) in ROLES:
        return _with_role(call)
    return _expression(code)


def _with_role(call: ast.Call) -> Variable:
    role = ast.unparse(call.func)
    if len(call.args) == 1 and not call.keywords:
        inner = call.args[0]
        if isinstance(inner, ast.Name | ast.Constant):
            return Variable(label(ast.unparse(inner)), role=role)
        if isinstance(inner, ast.Call):
            return replace(_expression(ast.unparse(inner)), role=role)
    written = with_names(ast.unparse(call))
    raise FormulaError(f"{role}() takes one variable, as in {role}(a) + {role}(I(b / c)), not {written!r}.")


def _expression(code: str) -> Variable:
    if not columns_in(code):
        raise FormulaError(
            f"{code} reads no column. If a number or a function's name is a column, put it in backticks."
        )
    return Variable(with_names(code), code)


def _as_call(code: str) -> ast.Call | None:
    """The call, if the whole expression is one."""
    body = ast.parse(code, mode="eval").body
    return body if isinstance(body, ast.Call) else None
