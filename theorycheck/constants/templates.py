"""What `<~`, `>~`, `~~` and O() mean: the claim with a positive constant written in for each."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import count

from flint import ctx

from theorycheck.constants.question import LARGEST, SMALLEST
from theorycheck.errors import InputError
from theorycheck.kernel.context import Context
from theorycheck.kernel.precision import PRECISION
from theorycheck.syntax.claim import POSITIVE, UP_TO_CONSTANT, Claim, Relation
from theorycheck.syntax.expr import Expr, node, var
from theorycheck.syntax.traversal import subtrees


def hides_constant(relation: Relation) -> bool:
    """Whether the relation holds only up to a constant that it does not give."""
    return any(symbol in UP_TO_CONSTANT for symbol in relation.symbols) or any(map(has_big_o, relation.sides))


def has_big_o(tree: Expr) -> bool:
    """Whether O() occurs in the formula."""
    return any(part.op == "O" for part in subtrees(tree))


def is_uniform_bound(claim: Claim) -> bool:
    """Whether the claim is asymptotic only by constants in its statement, for which it has a template."""
    if not claim.is_scalar or claim.limit is not None:
        return False
    try:
        template(claim)
    except InputError:
        return False
    return True


def template(claim: Claim) -> tuple[Relation, dict[str, int]]:
    """A statement that implies the claim's for any positive values of its new variables, and their safe sides.

    Raises `InputError` where there is no such reading.
    """
    if any(map(hides_constant, claim.given)):
        raise InputError("a hypothesis cannot hide a constant; name it, as in a <= K*b with K > 0")
    taken = {part.name for relation in (claim.statement, *claim.given) for s in relation.sides for part in subtrees(s)}
    names = (name for n in count() if (name := f"C{n or ''}") not in taken)
    sides: dict[str, int] = {}

    def constant(side: int) -> Expr:
        sides[name := next(names)] = side
        return var(name)

    links = claim.statement.comparisons()
    if len(links) == 1:
        return _explicit(links[0], constant), sides
    if any(map(has_big_o, claim.statement.sides)) or "~~" in claim.statement.symbols:
        raise InputError("write each link of a chain with O() or ~~ as a claim of its own")
    # In a <~ b <~ c the second constant stands beside the first: a <= C*b <= C*C1*c.
    chain, symbols, factors = [links[0].sides[0]], [], list[Expr]()
    for link in links:
        symbol, side = link.symbols[0], link.sides[1]
        if symbol in UP_TO_CONSTANT:
            factors.append(constant(SMALLEST if symbol == "<~" else LARGEST))
        for factor in reversed(factors):
            side = node("mul", factor, side)
        chain.append(side)
        symbols.append(symbol.replace("~", "="))
    return Relation(tuple(chain), tuple(symbols)), sides


def _explicit(link: Relation, constant: Callable[[int], Expr]) -> Relation:
    (left, right), (symbol,) = link.sides, link.symbols
    if has_big_o(left) and not has_big_o(right) and symbol == "==":
        left, right = right, left
    if has_big_o(left) or (has_big_o(right) and symbol in (*UP_TO_CONSTANT, "!=")):
        raise InputError("O() may stand only on the right of <=, >= or ==")
    if symbol == "~~":
        return Relation(
            (node("mul", constant(LARGEST), right), left, node("mul", constant(SMALLEST), right)), ("<=",) * 2
        )
    if symbol in UP_TO_CONSTANT:
        factor = constant(SMALLEST if symbol == "<~" else LARGEST)
        return Relation((left, node("mul", factor, right)), (symbol.replace("~", "="),))
    size = constant(SMALLEST)
    if symbol == "==":
        return Relation((extreme(right, size, -1), left, extreme(right, size, 1)), ("<=", "<="))
    return Relation((left, extreme(right, size, 1 if symbol in ("<", "<=") else -1)), (symbol,))


def extreme(tree: Expr, size: Expr, sign: int) -> Expr:
    """The tree with size*|e| or its negative for each O(e), whichever seems to move it in that direction.

    Either is a value that O(e) may take. The tree is continuous in those values, so it takes all in between.
    """
    if not has_big_o(tree):
        return tree
    op, args = tree.op, tree.args
    if op == "O" and not has_big_o(args[0]):
        bound = node("mul", size, node("abs", args[0]))
        return bound if sign > 0 else node("neg", bound)
    if op == "pow" and args[0].op == "E":
        return node(op, args[0], extreme(args[1], size, sign))
    if op not in ("add", "neg", "mul", "div", "exp") or (op == "div" and has_big_o(args[1])):
        raise InputError(f"O() may stand in sums, products and exponentials, but not as in {tree}")
    flips = op == "neg" or (op in ("mul", "div") and any(arg.op == "neg" and not has_big_o(arg) for arg in args))
    return node(op, *(extreme(arg, size, -sign if flips else sign) for arg in args))


def is_exact(statement: Relation) -> bool:
    """Whether the statement also implies its template, for some constants: the effect of each O() has a known sign."""
    above = (part for side in statement.sides for part in subtrees(side) if has_big_o(part))
    return all(part.op in ("O", "add", "neg", "exp") for part in above)


def is_instance(written: Claim, explicit: Claim, depends: frozenset[str]) -> bool:
    """Whether the explicit claim is the written one with evidently positive constants, in those variables alone."""
    try:
        statement, sides = template(written)
    except InputError:
        return False
    values = dict(zip(sides, constants_in(written, explicit.statement), strict=False))
    filled = Claim(statement.substitute(values), written.given, written.integers)
    return (
        values.keys() == sides.keys()
        and filled.fields() == explicit.fields()
        and all(value.free <= depends and is_positive(value, written) for value in values.values())
    )


def constants_in(written: Claim, explicit: Relation) -> list[Expr]:
    """What stands in the explicit statement for each constant of the written claim's template, in order."""
    statement, sides = template(written)
    pairs = (pair for twins in zip(statement.sides, explicit.sides, strict=False) for pair in _aligned(*twins))
    values = {mine.name: theirs for mine, theirs in pairs if mine.name in sides and mine.op == "var"}
    return [values[name] for name in sides if name in values]


def is_positive(value: Expr, claim: Claim) -> bool:
    """Whether the formula evidently has a positive value wherever the claim's hypotheses hold."""
    with ctx.workprec(PRECISION):
        context = Context.of(claim.hypotheses(), claim.integers) if value.free else Context.of()
        return context.is_defined(value) and context.signs(value) == POSITIVE


def _aligned(first: Expr, second: Expr) -> Iterator[tuple[Expr, Expr]]:
    yield first, second
    if first.op == second.op:
        for twins in zip(first.args, second.args, strict=False):
            yield from _aligned(*twins)
