"""Connections as claims about plain variables, which stand for the sides of the relations that they connect.

Whatever the sides are, they have values wherever those relations hold, so such a claim covers them.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from theorycheck.constants.templates import has_big_o
from theorycheck.syntax.claim import EQUIVALENT, Claim, Relation
from theorycheck.syntax.expr import ZERO, Expr, infinity, node, product, var

Link = tuple[Expr, str, Expr]

BLOCK = 8
REVERSED = {"<": ">", "<=": ">=", "<~": ">~", ">": "<", ">=": "<=", ">~": "<~", "==": "==", "~~": "~~", "!=": "!="}

_RISING, _FALLING = ("<~", "<", "<="), (">~", ">", ">=")
_WEAKER = {"<": ("<=", "<~"), "<=": ("<~",), ">": (">=", ">~"), ">=": (">~",), "~~": ("<~", ">~")}
_WEAKER["=="] = ("<=", ">=", "<~", ">~", "~~")


def composition(symbols: Sequence[str]) -> str:
    """The sign that a chain of these signs claims between its ends. Whether it follows is for the kernel to say."""
    if EQUIVALENT in symbols:
        is_exact = set(symbols) <= {"==", EQUIVALENT}
        return EQUIVALENT if is_exact else composition(["~~" if each == EQUIVALENT else each for each in symbols])
    turn = next((symbol for symbol in symbols if symbol not in ("==", "~~")), None)
    if turn is None:
        return "~~" if "~~" in symbols else "=="
    family = _RISING if turn in _RISING else _FALLING
    return family[0] if "~~" in symbols else next(symbol for symbol in family if symbol in symbols)


def implies(symbol: str, other: str) -> bool:
    """Whether two values that the first sign relates are related by the other."""
    return other == symbol or other in _WEAKER.get(symbol, ())


def with_constants(left: Expr, symbol: str, right: Expr, low: Expr, high: Expr) -> Relation:
    """The comparison with `low` as the hidden constant of a lower bound, and `high` as that of an upper bound."""
    below, above = (right if factor.rational == 1 else node("mul", factor, right) for factor in (low, high))
    if symbol == "~~":
        return Relation((below, left, above), ("<=", "<="))
    sign, side = {"<~": ("<=", above), ">~": (">=", below)}.get(symbol, (symbol, right))
    return Relation((left, side), (sign,))


def outlines(symbols: Sequence[str], goal: str) -> list[Claim]:
    """Claims that take a chain of these signs to `goal` between its ends, a block of links at a time."""
    block, claims = list(symbols[:BLOCK]), []
    for start in range(BLOCK, len(symbols), BLOCK - 1):
        claims.append(_outline(block, composition(block)))
        block = [composition(block), *symbols[start : start + BLOCK - 1]]
    return list(dict.fromkeys([*claims, _outline(block, goal)]))


def route(goal: Relation, facts: Iterable[Relation]) -> list[str] | None:
    """The signs along comparisons among the facts that lead from one side of the goal to the other and yield it."""
    links = []
    for left, symbol, right in (link for fact in facts for link in fact.links()):
        if not has_big_o(left):
            links.append((left, symbol, right))
            if not has_big_o(right):
                links.append((right, REVERSED[symbol], left))
    found = path(goal.sides[0], goal.symbols[0], goal.sides[1], links)
    return None if found is None else [symbol for _, symbol, _ in found]


def path(start: Expr, wanted: str, end: Expr, links: Iterable[Link]) -> list[Link] | None:
    """Links that lead from the start to the end, each read from left to right, and yield the wanted sign."""
    onward: dict[Expr, list[Link]] = defaultdict(list)
    loosest = {"<": "<=", ">": ">="}.get(wanted, wanted)
    for left, symbol, right in links:
        if symbol != "!=" and implies(symbol, loosest) and not infinity(left) and not infinity(right):
            onward[left].append((left, symbol, right))
    paths: dict[Expr, list[Link]] = {start: []}
    queue = [start]
    for side in queue:
        for link in onward[side]:
            longer, other = [*paths[side], link], link[2]
            if other is end and implies(composition([symbol for _, symbol, _ in longer]), wanted):
                return longer
            if other is not end and other not in paths:
                paths[other] = longer
                queue.append(other)
    return None


def _outline(symbols: Sequence[str], goal: str) -> Claim:
    sides: Iterator[Expr] = (var(f"a{index}") for index in count())
    first = left = next(sides)
    given, lows, highs = [], [], []
    for index, (symbol, right) in enumerate(zip(symbols, sides, strict=False), 1):
        low, high = var(f"c{index}"), var(f"C{index}")
        given.append(with_constants(left, symbol, right, low, high))
        lows += [low] if symbol in (">~", "~~") else []
        highs += [high] if symbol in ("<~", "~~") else []
        left = right
    given += [Relation((constant, ZERO), (">",)) for constant in (*lows, *highs)]
    return Claim(with_constants(first, goal, left, product(lows), product(highs)), tuple(given))
