"""Norms, inner products and gradients."""

from __future__ import annotations

from typing import TYPE_CHECKING

from theorycheck.notation.bars import pair_bars
from theorycheck.notation.names import Name, read_name, read_scripts
from theorycheck.notation.tokens import Cursor, Unreadable, spell, split
from theorycheck.notation.vocabulary import bracket_at
from theorycheck.syntax.expr import Expr, node
from theorycheck.syntax.operators import INDEX

if TYPE_CHECKING:
    from theorycheck.notation.structure.reader import StructureReader


def read(reader: StructureReader, cursor: Cursor) -> Expr | None:
    """Pass one of these, or pass nothing if none comes next."""
    head = cursor.peek()
    if head.text == "{" and len(inner := pair_bars(head.inner)) == 1 and inner[0].close:
        head = inner[0]
    if head.text == r"\nabla":
        return _gradient(reader, cursor)
    if head.text not in (r"\lVert", r"\langle"):
        return None
    cursor.take()
    scripts, parts = read_scripts(cursor, Name("")), split(head.inner, ",")
    if spell(scripts.subscript) not in ("", "2", r"\ell_2") or scripts.marks:
        raise Unreadable("only the Euclidean norm and inner product are read; write a variable for another", head)
    if len(parts) != 1 + (head.text == r"\langle"):
        raise Unreadable("a norm holds one vector, and an inner product two with a comma between", head)
    tree = node("norm" if len(parts) == 1 else "dot", *(reader.expression(part, head) for part in parts))
    return node("pow", tree, reader.expression(scripts.power, head)) if scripts.power else tree


def _gradient(reader: StructureReader, cursor: Cursor) -> Expr:
    head = cursor.take()
    if cursor.peek().text in ("^", "_"):
        raise Unreadable("\\nabla is read only without scripts, as the whole gradient in \\nabla f(x)", head)
    name, bracket = read_name(cursor), bracket_at(cursor)
    function = reader.vocabulary.function(name, reader) if name and not name.power else None
    if function is None or bracket is None or len(split(bracket.inner, ",")) > 1:
        raise Unreadable("a gradient needs a function and one point, as in \\nabla f(x)", head)
    cursor.take()
    return node("grad", function, reader.expression(bracket.inner, bracket))


def transposed(reader: StructureReader, left: Expr, cursor: Cursor) -> Expr:
    """Pass a transpose and the vector after it. A capital with a further factor after it is a matrix."""
    sign = cursor.take()
    cursor.accept(r"\cdot")
    if not reader.starts_factor(cursor):
        raise Unreadable("a transpose needs a vector after it: matrices are not read", sign)
    start = cursor.peek()
    reader.nesting += 1
    right = reader.factor(cursor)
    reader.nesting -= 1
    is_capital = (right.name or right.op)[0].isupper() and (right.op == "var" or right.op.endswith(INDEX))
    if is_capital and reader.starts_factor(cursor):
        raise Unreadable(f"{right} stands between two vectors, and matrices are not read", start)
    return node("dot", left, right)
