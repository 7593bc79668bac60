"""What dots leave out, as in `X_1, \\dots, X_n` and `a_1^2 + \\dots + a_n^2`."""

from collections.abc import Iterator, Sequence

from theorycheck.notation.tokens import Token, Unreadable
from theorycheck.syntax.expr import ONE, Expr, fresh, node
from theorycheck.syntax.operators import BINDERS, INDEX, ITSELF
from theorycheck.syntax.traversal import substitute


def with_run(op: str, before: Sequence[Expr], last: Expr, dots: Token) -> list[Expr]:
    """The terms before the dots, where those that lead up to the last one have become one `Sum` or `Family`."""
    *earlier, first = before
    ends = set(_differences(first, last))
    index = fresh("i", first.free | last.free)
    low, high = next(iter(ends), (first, last))
    pattern = _pattern(first, last, index)
    if len(ends) != 1 or pattern is None or not all(map(_counts_singly, (low, high))):
        raise Unreadable(f"it is not clear what lies between {first} and {last}", dots)
    while earlier and earlier[-1] is substitute(pattern, {index.name: low - ONE}):
        first, low = earlier.pop(), low - ONE
    if earlier and _pattern(earlier[-1], first, index) is pattern:
        raise Unreadable(f"the index does not go up by one from {earlier[-1]} to {first}", dots)
    return [*earlier, node(op, pattern, index, low, high)]


def _differences(first: Expr, last: Expr) -> Iterator[tuple[Expr, Expr]]:
    for low, high in zip(first.args, last.args, strict=False):
        if low is not high:
            yield from [(low, high)] if first.op.endswith((INDEX, ITSELF)) else _differences(low, high)


def _pattern(first: Expr, last: Expr, index: Expr) -> Expr | None:
    """The term with this variable for each index in which the two differ, if they differ in nothing else."""
    if first is last:
        return first
    if first.op != last.op or first.op in BINDERS or not first.args or len(first.args) != len(last.args):
        return None
    pairs = zip(first.args, last.args, strict=True)
    if first.op.endswith((INDEX, ITSELF)):
        return node(first.op, *(low if low is high else index for low, high in pairs))
    parts = [_pattern(low, high, index) for low, high in pairs]
    return node(first.op, *filter(None, parts)) if all(parts) else None


def _counts_singly(end: Expr) -> bool:
    """Whether the end is no multiple, such as 2n, which would suggest longer steps."""
    return all(term.op != "mul" for term in (end.args if end.op == "add" else [end]))
