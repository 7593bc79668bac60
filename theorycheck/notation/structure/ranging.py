"""The first and last value of an index, also where the author leaves them out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from theorycheck.notation.binding_operators import first_above, last_below
from theorycheck.notation.spans import End, Span
from theorycheck.notation.tokens import Token, Unreadable
from theorycheck.syntax.expr import OO, Expr, infinity, node, var

if TYPE_CHECKING:
    from theorycheck.notation.structure.reader import StructureReader

COUNTS = frozenset("dmnKMNT")
_ONE = End((Token("1"),))


@contextmanager
def binding(reader: StructureReader, spans: Sequence[Span]) -> Iterator[None]:
    """The variables of these ranges are bound within."""
    count = len(reader.bound)
    reader.bound += [span.name for span in spans]
    try:
        yield
    finally:
        del reader.bound[count:]


def ranged(reader: StructureReader, op: str, body: Expr, spans: Sequence[Span], head: Token) -> Expr:
    """The operator over each of the ranges, the first of them outermost."""
    for count, span in reversed(list(enumerate(spans))):
        with binding(reader, spans[:count]):
            body = node(op, body, var(span.name), *_ends(reader, span, head))
    return reader.placed(body, head)


def _ends(reader: StructureReader, span: Span, head: Token) -> tuple[Expr, Expr]:
    if span.is_whole is False:
        raise Unreadable(f"{span.name} runs over an interval, and {head.text} is read only over integers", head)
    lower, upper = span.lower, span.upper
    written = list(reader.vocabulary.ranges[span.name].values())
    if lower is None and upper is None:
        usual = written[0] if len(written) == 1 else _counted(reader, span.name, head, written)
        return _ends(reader, usual, head)
    lower = lower or (written[0].lower if len(written) == 1 else None) or _ONE
    first, last = reader.side(lower.tokens, head), reader.side(upper.tokens, head) if upper else OO
    if not span.is_whole:
        first = first_above(reader, first, "<" if lower.is_open else r"\le")
        last = last_below(reader, last, "<" if upper and upper.is_open else r"\le")
    if infinity(first) == 1 or infinity(last) == -1:
        raise Unreadable("an index runs from its lower end to its upper end", head)
    return first, last


def _counted(reader: StructureReader, name: str, head: Token, written: Sequence[Span]) -> Span:
    """The range of an index that has none: from 1 to the claim's n, or T for a time, or else to a new n."""
    letters = reader.vocabulary.bare
    count = "T" if name in ("s", "t") and "T" in letters else "n"
    if written or name == count or (count not in letters and letters & COUNTS):
        raise Unreadable(f"it is not clear how far {name} runs: write its range, as in 1 \\le {name} \\le n", head)
    reader.invents_count |= count not in letters
    return Span(name, _ONE, End((head.said(count),)), is_whole=True)
