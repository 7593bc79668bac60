"""Formulas by cases, as sums of indicators."""

from __future__ import annotations

from typing import TYPE_CHECKING

from theorycheck.notation.brackets import one_line
from theorycheck.notation.structure.logic import read_condition
from theorycheck.notation.tokens import Cursor, Token, Tokens, Unreadable, spell, split
from theorycheck.syntax.claim import ANY, SIGNS
from theorycheck.syntax.expr import ONE, ZERO, Expr, node
from theorycheck.syntax.operators import BINDERS, Trait, is_unknown, operator
from theorycheck.syntax.traversal import subtrees

if TYPE_CHECKING:
    from theorycheck.notation.structure.reader import StructureReader

_FILLERS = (r"\if", r"\forall", ",", ".", ":")
_KEEP_POSITIVE = ("add", "mul", "div", "sqrt")


def read(reader: StructureReader, cursor: Cursor) -> Expr | None:
    """Pass a `cases` environment, or pass nothing. The first case that holds gives the value."""
    if cursor.peek().text not in (r"\begin{cases}", r"\begin{dcases}"):
        return None
    head = cursor.take()
    rows = [_row(reader, row, head) for row in split(head.inner, ("\\\\",)) if row]
    conditions = [condition for _, condition in rows if condition]
    if len(rows) < 2 or not all(condition for _, condition in rows[:-1]):
        raise Unreadable("each case needs its condition after &, and only the last may be `otherwise`", head)
    if len(conditions) == len(rows) and not _cover_all(conditions):
        raise Unreadable("these cases may leave a point without a value: write `otherwise` for the last", head)
    terms = []
    for count, (value, _) in enumerate(rows):
        parts = [*(node("not", earlier) for earlier in conditions[:count]), *conditions[: len(rows) - 1][count:][:1]]
        if value is not ZERO:
            terms.append(where(reader, parts[0] if len(parts) == 1 else node("and", *parts), value))
    return node("add", *terms) if len(terms) > 1 else terms[0] if terms else ZERO


def _row(reader: StructureReader, row: Tokens, head: Token) -> tuple[Expr, Expr | None]:
    value, *rest = (_trimmed(one_line(cell)) for cell in split(row, "&"))
    condition = [token for cell in rest for token in cell]
    is_last = spell(condition) == r"\otherwise"
    if not condition:
        raise Unreadable("each case needs its condition after &", row[0])
    return reader.expression(value, head), None if is_last else read_condition(reader, condition, head)


def _trimmed(tokens: Tokens) -> Tokens:
    while tokens and tokens[0].text in _FILLERS:
        tokens = tokens[1:]
    while tokens and tokens[-1].text in _FILLERS:
        tokens = tokens[:-1]
    return tokens


def _cover_all(conditions: list[Expr]) -> bool:
    """Whether the conditions compare the same two formulas in every way."""
    if all(tree.op in SIGNS and tree.args == conditions[0].args for tree in conditions):
        signs = 0
        for tree in conditions:
            signs |= SIGNS[tree.op]
        return signs == ANY
    return False


def where(reader: StructureReader, condition: Expr, value: Expr) -> Expr:
    """The value where the condition holds, and 0 elsewhere, even if the value is not defined there."""
    inside, outside = node("Ind", condition), node("Ind", node("not", condition))
    names = _names(condition)

    def guarded(tree: Expr) -> Expr:
        if tree.op in BINDERS or not tree.args:
            return tree
        args = list(map(guarded, tree.args))
        for position in _restricted(tree):
            if _names(tree.args[position]) & names and not _is_positive(tree.args[position], reader.positive):
                args[position] = node("add", node("mul", inside, args[position]), outside)
        return node(tree.op, *args)

    return inside if value is ONE else node("mul", inside, guarded(value))


def _names(tree: Expr) -> set[str]:
    return {*tree.free, *(part.op for part in subtrees(tree) if is_unknown(part.op))}


def _restricted(tree: Expr) -> tuple[int, ...]:
    """The positions of the arguments that not every number may take. Each of them may be 1."""
    if tree.op == "div":
        return (1,)
    if tree.op == "pow":
        power = tree.args[1].rational
        return () if power is not None and power.q == 1 and power >= 0 else (0,)
    return (0,) if Trait.ELEMENTARY in (row := operator(tree.op)).traits and Trait.TOTAL not in row.traits else ()


def _is_positive(tree: Expr, positive: set[str]) -> bool:
    if tree.rational is not None:
        return tree.rational > 0
    operands = tree.args[:1] if tree.op == "pow" else tree.args if tree.op in _KEEP_POSITIVE else ()
    return tree.name in positive or (bool(operands) and all(_is_positive(arg, positive) for arg in operands))
