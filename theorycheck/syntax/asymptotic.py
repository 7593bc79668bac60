"""Which claims about limits and orders have a meaning, and which of their variables are fixed."""

from __future__ import annotations

from collections.abc import Iterator

from theorycheck.errors import InputError
from theorycheck.syntax.claim import EQUIVALENT, SIGNS, TENDS, Claim, Relation
from theorycheck.syntax.expr import Expr, infinity
from theorycheck.syntax.operators import EXTREMA, ORDERS
from theorycheck.syntax.traversal import subtrees

_NEED_A_LIMIT = ("o", "Otilde")
_USUALLY_LARGE = "nTtNmx"
_HOLD_ORDERS = ("add", "neg", "mul", "div", "exp", "pow")


def fixed_variables(claim: Claim) -> frozenset[str]:
    """Those that the constants and the threshold may depend on."""
    if claim.limit is None:
        return claim.depends
    return frozenset(claim.variables) - claim.uniform - claim.limit.sides[0].free


def order_terms(tree: Expr) -> Iterator[Expr]:
    """Each distinct O(g), o(g) or the like."""
    return (part for part in subtrees(tree) if part.op in ORDERS)


def binders(tree: Expr) -> Iterator[Expr]:
    """Each distinct `Limit`, `Sup` and `Inf`."""
    return (part for part in subtrees(tree) if part.op in ("Limit", *EXTREMA))


def has_order(tree: Expr) -> bool:
    """Whether an order term occurs in the formula."""
    return any(True for _ in order_terms(tree))


def hides_any_constant(relation: Relation) -> bool:
    """Whether it has an order term, or a sign such as `<~`."""
    return any("~" in symbol for symbol in relation.symbols) or any(map(has_order, relation.sides))


def likely_to_move(names: frozenset[str]) -> str:
    """The variable to name in advice about a missing limit."""
    return next((name for name in _USUALLY_LARGE if name in names), min(names, default="n"))


def check_asymptotic(claim: Claim) -> None:
    """Raise `InputError`, saying what to change, unless each limit, order and declaration stands where it may."""
    _check_fields(claim)
    if any(symbol in TENDS for symbol in claim.statement.symbols):
        raise InputError("-> stands among the hypotheses; to claim a limit, write Limit(f, (x, a)) == b")
    # The name of its variable makes a limit one along the integers, and nesting could get that variable renamed.
    if any(any(binders(arg)) for side in claim.statement.sides for part in binders(side) for arg in part.args):
        raise InputError("Limit, Sup and Inf cannot be nested; settle the inner one first, and write in its value")
    for relation in claim.given:
        if any(part for side in relation.sides for part in binders(side)):
            raise InputError(f"Limit, Sup and Inf stand only in the statement, not in the hypothesis {relation}")
        if any(map(has_order, relation.sides)) or {"~~", EQUIVALENT} & set(relation.symbols):
            raise InputError(f"in the hypothesis {relation}, write <~ or >~, or name the constant, as in a <= K*b")
    if any(map(has_order, claim.statement.sides[1:-1])):
        raise InputError("O() and its like may stand only at the end of a chain; write each link as a claim of its own")
    for link in claim.statement.comparisons():
        _check_orders(link)
    if claim.limit is not None:
        _check_limit(claim, claim.limit)
        return
    terms = [term for side in claim.statement.sides for term in order_terms(side) if term.op in _NEED_A_LIMIT]
    if terms or EQUIVALENT in claim.statement.symbols:
        moving = likely_to_move((terms[0].free if terms else None) or claim.statement.free)
        raise InputError(f"{terms[0] if terms else '~'} needs a limit: add a hypothesis such as {moving} -> oo")


def _check_fields(claim: Claim) -> None:
    if sum(relation.is_limit for relation in claim.given) > 1:
        raise InputError("only one variable may tend to a limit; list one that moves along with it as uniform")
    if claim.limit is not None and claim.depends:
        raise InputError("with a limit, constants depend on every variable that is not uniform: leave out depends")
    if claim.limit is None and claim.uniform:
        raise InputError("uniform needs a hypothesis such as n -> oo; without one, constants are uniform already")
    for field, names in (("uniform", claim.uniform), ("depends", claim.depends)):
        if strays := sorted(names - set(claim.variables)):
            raise InputError(f"{strays[0]} is declared in {field}, but is no variable of the claim")


def _check_limit(claim: Claim, limit: Relation) -> None:
    moving, anchor = limit.sides
    if moving.op != "var" or len(limit.sides) > 2:
        raise InputError("a limit is written with one variable on its left, as in n -> oo")
    if moving.name in claim.uniform:
        raise InputError(f"{moving} tends to a limit, so it cannot be uniform")
    if not anchor.is_scalar or not anchor.free <= fixed_variables(claim):
        raise InputError(f"in {limit}, the limit must be a formula in the fixed variables")
    if moving.name in claim.integers and not infinity(anchor):
        raise InputError(f"the integer {moving} can only tend to oo or -oo")


def _check_orders(link: Relation) -> None:
    (left, right), (symbol,) = link.sides, link.symbols
    if has_order(left) and symbol == "==":
        left, right = right, left
    if has_order(left) or (has_order(right) and (symbol not in SIGNS or symbol == "!=")):
        raise InputError("O() and its like may stand only on the right of <=, >= or ==")
    for part in subtrees(right):
        if part.op not in _HOLD_ORDERS:
            inside = part.args
        else:
            inside = {"div": part.args[1:], "pow": part.args[:1]}.get(part.op, ())
        if any(map(has_order, inside)):
            raise InputError(f"O() and its like may stand in sums, products and exponents, but not as in {part}")
