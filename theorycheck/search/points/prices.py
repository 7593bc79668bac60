"""What a value costs, in arithmetic operations. The search counts its effort in these, so that it repeats."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from theorycheck.syntax.expr import Expr
from theorycheck.syntax.operators import BINDERS, Trait, having
from theorycheck.syntax.traversal import outer_subtrees, subtrees


class Tariff(NamedTuple):
    """The price of a function's value, and the size of argument beyond which it is too slow to try."""

    price: int
    largest: float


TARIFFS = {
    **dict.fromkeys(having(Trait.PROBABILITY), Tariff(60, 1e7)),
    **dict.fromkeys(("besseli", "besselk", "ncx2_pdf"), Tariff(40, 1e12)),
    **dict.fromkeys(("zeta", "polygamma"), Tariff(20, 1e30)),
    "ncx2_cdf": Tariff(600, 1e5),
    "Sum": Tariff(100, 1e12),
    "Integral": Tariff(200, 1e12),
    "diff": Tariff(200, 1e12),
}
_SLOW_PRICE = 50
_BODY_VALUES = 50  # About how often a guess at a sum or an integral evaluates its body.


def is_slow(tree: Expr) -> bool:
    """Whether a value at high precision can take seconds."""
    return any(part.op in TARIFFS and TARIFFS[part.op].price > _SLOW_PRICE for part in subtrees(tree))


@lru_cache(maxsize=1024)
def price(tree: Expr) -> int:
    """Roughly the time that one value takes."""
    parts = [part for part in outer_subtrees(tree) if part.free]
    bodies = sum(price(part.args[0]) * _BODY_VALUES for part in parts if part.op in BINDERS)
    return 1 + bodies + sum(TARIFFS[part.op].price if part.op in TARIFFS else 1 for part in parts)
