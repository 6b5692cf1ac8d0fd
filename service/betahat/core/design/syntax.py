"""Parses the text of a formula into a tree, and spells a tree as R would. Nothing is evaluated."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, Literal

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from betahat.core import budget
from betahat.core.columns import label_of
from betahat.core.problems import RefusalError, quoted

# Anything outside ASCII that is no space may be part of a name, since \w leaves out accents.
_NAME = r"(?!\d|\.\d)(?:[\w.]|[^\x00-\x7f\s\u2010-\u201f\u2212×])+"
_GRAMMAR = rf"""
    start: [sum] "~" sum
    ?sum: product (ADD product)* -> chain
    ?product: crossing (MULTIPLY crossing)* -> chain
    ?crossing: signed (COLON signed)* -> chain
    ?signed: ADD signed -> sign | power
    ?power: atom (POWER signed)? -> chain
    ?atom: NAME -> name | QUOTED -> backticked | NUMBER -> number | OPEN sum ")" -> group
        | NAME OPEN argument ("," argument)* ")" -> call
    ?argument: sum | NAME "=" sum -> option
    ADD: "+" | "-"
    MULTIPLY: "*" | "/"
    COLON: ":"
    POWER: "^"
    OPEN: "("
    NAME: /{_NAME}/
    QUOTED: /`(?:[^`\\]|\\[\s\S])*`/
    NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
    %ignore /\s+/
"""


@dataclass(frozen=True)
class Node:
    """A name, number, dot, call, named option, bracket, sign, or chain of equal precedence."""

    kind: Literal["name", "number", "dot", "call", "option", "group", "sign", "chain"]
    #: The name, number or function; for a chain, its operators in order.
    text: str
    operands: tuple["Node", ...] = ()
    #: Where the request has it: an offset in a formula, or a pointer into a structured model.
    position: int | None = field(default=None, compare=False)
    pointer: str | None = field(default=None, compare=False)
    depth: int = field(default=0, compare=False)

    @cached_property
    def spelling(self) -> str:
        """The node as R prints it. Parsing this gives the node back."""
        parts = [operand.spelling for operand in self.operands]
        match self.kind:
            case "name":
                return backticked(self.text)
            case "call" | "group":
                return f"{self.text}({', '.join(parts)})"
            case "option":
                return f"{self.text} = {parts[0]}"
            case "chain":
                marks = (f" {mark} " if mark in "+-*" else mark for mark in self.text)
                return parts[0] + "".join(m + p for m, p in zip(marks, parts[1:], strict=True))
        return self.text + "".join(parts)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The data columns that the node reads."""
        return tuple(dict.fromkeys(name.text for name in self.names()))

    def names(self) -> Iterator["Node"]:
        """Each mention of a column. A function's later arguments are settings, not columns."""
        if self.kind == "name":
            yield self
        for operand in self.operands[:1] if self.kind == "call" else self.operands:
            yield from operand.names()

    def refusal(self, detail: str, code: str = "invalid_formula") -> RefusalError:
        """An error that points at this node."""
        return RefusalError(code, detail, self.pointer, position=self.position)


def backticked(name: str) -> str:
    """A column's name as a formula has to spell it."""
    if name != "." and re.fullmatch(_NAME, name):
        return name
    return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"


def parse(text: str) -> tuple[Node | None, Node]:
    """The two sides of a formula. The left may be absent."""
    budget.require("max_formula_length", len(text), "characters of formula")
    left, right = _parse(text)
    depth = max(right.depth, left.depth if left else 0)
    budget.require("max_formula_depth", depth, "levels of nesting in its formula")
    return left, right


def _parse(text: str) -> tuple[Node | None, Node]:
    try:
        sides: Any = _parser().parse(text)
    except UnexpectedInput as error:
        at_end = getattr(getattr(error, "token", None), "type", None) == "$END"
        position = len(text) if at_end else error.pos_in_stream or 0
        detail = _explained(text, position)
        raise RefusalError("invalid_formula", detail, position=position) from None
    return sides[0], sides[1]


def _explained(text: str, position: int) -> str:
    if "~" not in text:
        return "A formula has the outcome, a ~, and the predictors, as in y ~ x + z."
    if position == len(text):
        return "The formula ends too soon: a term or a closing bracket is missing."
    cure = "Join terms with +, and put `backticks` round a name with spaces or symbols."
    if text[position - 1 : position + 1] == "**":
        cure = "Write a power as I(x^2)."
    elif text[position] == "|":
        cure = 'Random effects are not fitted; for grouped rows use standard_errors {"cluster"}.'
    return f"The formula cannot be read from {quoted(text[position:])} on. {cure}"


def _node(kind: Any, text: str, start: int | None, *operands: Node) -> Node:
    depth = max((operand.depth + 1 for operand in operands), default=0)
    return Node(kind, text, operands, start, depth=depth)


@v_args(inline=True)
class _Builder(Transformer[Token, Any]):
    def start(self, left: Node | None, right: Node) -> tuple[Node | None, Node]:
        return left, right

    def name(self, token: Token) -> Node:
        return _node("dot" if token == "." else "name", str(token), token.start_pos)

    def backticked(self, token: Token) -> Node:
        return _node("name", re.sub(r"\\([\\`])", r"\1", token[1:-1]), token.start_pos)

    def number(self, token: Token) -> Node:
        return _node("number", label_of(float(token)), token.start_pos)

    def call(self, name: Token, _: Token, *arguments: Node) -> Node:
        return _node("call", str(name), name.start_pos, *arguments)

    def option(self, name: Token, value: Node) -> Node:
        return _node("option", str(name), name.start_pos, value)

    def group(self, bracket: Token, inner: Node) -> Node:
        return _node("group", "", bracket.start_pos, inner)

    def sign(self, mark: Token, operand: Node) -> Node:
        return _node("sign", str(mark), mark.start_pos, operand)

    def chain(self, first: Node, *rest: Any) -> Node:
        if not rest:
            return first
        return _node("chain", "".join(rest[::2]), first.position, first, *rest[1::2])


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", transformer=_Builder())
