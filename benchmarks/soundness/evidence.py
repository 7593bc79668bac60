"""What the kernel finds evident without a rule, held against mpmath at points of a random context."""

import re
from fractions import Fraction
from itertools import islice
from random import Random

import mpmath as mp
from flint import ctx

from benchmarks import oracle
from benchmarks.soundness.claims import LAWS, filled
from benchmarks.soundness.formulas import ENDS, formula, hypotheses
from benchmarks.soundness.judging import Tally, case, is_delicate, points, seen_at
from theorycheck.kernel.calculus import path
from theorycheck.kernel.context import Context
from theorycheck.kernel.goals import Goal
from theorycheck.kernel.precision import PRECISION
from theorycheck.kernel.projection import bounds, eliminate, without
from theorycheck.kernel.rule_options import PathOption
from theorycheck.syntax.claim import ANY, NONNEGATIVE, POSITIVE, SYMBOLS, Claim, Fact, Relation
from theorycheck.syntax.expr import ZERO, Expr, node, var
from theorycheck.syntax.parser import parse_claim, parse_expr

Point = dict[str, Fraction]


def relation(fact: Fact) -> Relation:
    """The fact as a relation."""
    if fact.signs == ANY:
        return Relation((node("mul", ZERO, fact.expr), ZERO), ("==",))
    return Relation((fact.expr, ZERO), (SYMBOLS[fact.signs],)) if fact.signs else Relation((ZERO, ZERO), (">",))


def _confirm(statement: Relation, point: Point, what: str, tally: Tally) -> None:
    claim = Claim(statement)
    seen = seen_at(claim, point, ("true", "tie"))
    tally.counts["checks"] += seen is not None
    if seen in ("false", "undefined") and not is_delicate(claim, point):
        tally.find("wrong", f"{what}: {statement} is {seen} at {point}")


def _has_value(tree: Expr, point: Point) -> bool:
    try:
        with mp.workdps(30):
            oracle.value(tree, point)
    except (oracle.Undefined, oracle.OutOfReach):
        return False
    return not is_delicate(Claim(Relation((tree, ZERO), ("==",))), point)


def _frame(rng: Random) -> tuple[str, Claim]:
    names = rng.choice(("x", "xy", "xy", "xyz"))
    given = hypotheses(rng, names)
    for _ in range(rng.randrange(len(names) + 1)):
        sides = (rng.choice((formula(rng, names, 1), "*".join(names[:2]), "2*x - 1", *names)) for _ in "ab")
        given.append(rng.choice((" < ", " <= ", " <= ", " != ")).join(sides))
    return names, parse_claim(f"{' + '.join(names)} == 0", given, [name for name in names if rng.random() < 0.25])


def _members(frame: Claim, rng: Random) -> list[Point]:
    sampled = islice(points(frame, rng, 40), 3)
    return [
        p for p in sampled if seen_at(frame, p, ("true", "false")) in ("true", "false") and not is_delicate(frame, p)
    ]


def _check_formula(context: Context, tree: Expr, point: Point, tally: Tally) -> None:
    what = f"{tree} given {', '.join(map(str, context.facts))}"
    if context.is_defined(tree):
        _confirm(relation(Fact(tree, ANY)), point, f"a value of {what}", tally)
    if _has_value(tree, point):
        form = context.normal(tree)
        _confirm(Relation((tree, form.expr), ("==",)), point, f"the normal form of {what}", tally)
        for fact in (Fact(tree, context.signs(tree)), *bounds(tree, context.ranges.interval(form))):
            _confirm(relation(fact), point, f"the range of {what}", tally)


def _check_member(context: Context, point: Point, what: str, tally: Tally) -> None:
    if context.is_empty or any(point[name] % 1 for name in context.integers):
        tally.find("wrong", f"{what} lacks {point}")
    extent = [fact for x, values in context.ranges.box(context.names).items() for fact in bounds(x, values)]
    for fact in (*context.facts, *extent):
        _confirm(relation(fact), point, what, tally)


def formulas(rng: Random, tally: Tally) -> None:
    """Normal forms keep the value, and evident signs, bounds and domains hold."""
    names, frame = _frame(rng)
    texts = [formula(rng, names, rng.randint(1, 6)), *re.split("[<>=]=?", filled(rng, names, LAWS))]
    with case(tally, lambda: f"{texts} in {frame}"), ctx.workprec(PRECISION):
        context = Context.of(frame.hypotheses(), frame.integers)
        for point in _members(frame, rng):
            for text in (*texts, f"{texts[1]} - ({texts[2]})"):
                _check_formula(context, parse_expr(text), point, tally)


def contexts(rng: Random, tally: Tally) -> None:
    """A context, its projections and its paths hold every point that they should."""
    names, frame = _frame(rng)
    x, anchor = var("x"), parse_expr(rng.choice([end for end in (*ENDS, *names[1:] * 4) if end != "pi"]))
    with case(tally, lambda: f"{frame} from {anchor}"), ctx.workprec(PRECISION):
        context = Context.of(frame.hypotheses(), frame.integers)
        for point in _members(frame, rng):
            _check_member(context, point, f"the context of {frame}", tally)
            _check_member(without(context, context.facts[:1]), point, f"{frame} without a fact", tally)
            _check_member(eliminate(context, "x"), point | {"x": Fraction(-77, 3)}, f"{frame} without x", tally)
            start, share = oracle.value(anchor, point), rng.choice((0, 1, Fraction(1, 3), Fraction(999, 1000)))
            side, gap = 1 if point["x"] > start else -1, POSITIVE if 0 < share < 1 else NONNEGATIVE
            for options in (PathOption.NONE, PathOption.KEEP) if point["x"] != start else ():
                way = path(Goal(context, x, POSITIVE), x, anchor, side, gap, gap, options)
                between = point | {"x": start + share * (point["x"] - start), "x_": point["x"]}
                _check_member(way, between, f"the path '{options}' from {anchor} in {frame}", tally)
