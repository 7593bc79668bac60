"""Limits of random formulas, and of their further terms, against mpmath's values on the way there."""

from fractions import Fraction
from random import Random

import mpmath as mp
from flint import ctx

from benchmarks import oracle
from benchmarks.soundness.formulas import FUNCTIONS, application, formula
from benchmarks.soundness.judging import Tally, case
from theorycheck.kernel.algebra import TooLarge
from theorycheck.kernel.context import Context
from theorycheck.kernel.goals import Rejected
from theorycheck.kernel.limits import limit
from theorycheck.kernel.numerics.derivatives import NoDerivative
from theorycheck.kernel.precision import PRECISION
from theorycheck.syntax.expr import Expr, infinity, node, var
from theorycheck.syntax.parser import parse_claim, parse_expr

# An anchor, the side from which x comes, the hypothesis that says so, and a small quantity there.
APPROACHES = (
    ("0", 1, "0 < x < 1/9", "x"),
    ("0", -1, "-1/9 < x < 0", "x"),
    ("1", 1, "1 < x < 10/9", "x - 1"),
    ("1", -1, "8/9 < x < 1", "x - 1"),
    ("y", 1, "x > y", "x - y"),
    ("oo", -1, "x > 9", "1/x"),
    ("oo", -1, "x > 9", "1/x"),
    ("-oo", 1, "x < -9", "1/x"),
)
PARAMETERS = (
    ("y > 0", (1, 2, Fraction(1, 2))),
    ("y >= 0", (0, 1)),
    ("y < 0", (-1, Fraction(-1, 2))),
    ("y > 1", (2, 3)),
)
_SMALL = Fraction(1, 10**6), Fraction(1, 10**18)


def approaches(f: Expr, anchor: Expr, side: int, y: Fraction, found: Expr) -> bool | None:
    """Whether mpmath's values move toward the limit found. None if it has none, or loses them to cancellation."""
    places = [-side / e if infinity(anchor) else oracle.value(anchor, {"y": y}) + side * e for e in _SMALL]

    def values(digits: int, noise: int) -> list:
        with mp.workdps(digits):
            return [mp.mpf(1) * oracle.value(f, {"x": x, "y": y}, noise * mp.eps) for x in places]

    try:
        (far, near), rough = values(260, 0), values(200, 1)
    except (oracle.Undefined, oracle.OutOfReach):
        return None
    if not all(map(lambda a, b: mp.almosteq(a, b, 1e-9, 1e-30), (far, near), rough)):
        return None
    if infinity(found):
        return (near - far) * infinity(found) > 0
    try:
        target = mp.mpf(1) * oracle.value(found, {"y": y})
    except oracle.Undefined:
        return False
    return abs(near - target) <= max(0.95 * abs(far - target), 1e-9 * (1 + abs(target)))


def attack(rng: Random, tally: Tally) -> None:
    """Take one limit, then divide what is left by a small quantity and take it again."""
    size = rng.randint(1, 5)
    text = formula(rng, "xxxy", size) if rng.random() < 0.6 else application(rng, rng.choice(FUNCTIONS), "xxxy", size)
    end, side, way, small = rng.choice(APPROACHES)
    (known, choices), f, anchor = rng.choice(PARAMETERS), parse_expr(text), parse_expr(end)
    y = Fraction(rng.choice(choices))
    with case(tally, lambda: f"{f} at {end}, {way}, {known}"), ctx.workprec(PRECISION):
        integers = frozenset("y" if y % 1 == 0 and rng.random() < 0.3 else "")
        context = Context.of(parse_claim("0 == 0", (way, known)).hypotheses(), integers)
        for _ in range(5 if "x" in f.free else 0):
            try:
                found = limit(context, f, var("x"), anchor, side)
            except (Rejected, NoDerivative, TooLarge):
                tally.counts["refused"] += 1
                return
            outcome = approaches(f, anchor, side, y, found)
            tally.counts["limits checked"] += outcome is not None
            if outcome is False:
                tally.find("disputed", f"{f} tends to {found} at {end}, given {way}, {known}, with y = {y}")
            if not outcome:
                return
            scale = parse_expr(small)
            f = node("mul", f, scale) if infinity(found) else node("div", node("add", f, -found), scale)
