"""Each rule, with random arguments, on goals that are false. One of the subgoals must be false too."""

from enum import Flag
from functools import reduce
from operator import or_
from random import Random
from typing import get_args, get_origin, get_type_hints

from flint import ctx

from benchmarks.soundness.claims import FAMILIES, SECONDS, WITH_BINDERS, decided, random_claim
from benchmarks.soundness.evidence import relation
from benchmarks.soundness.formulas import ENDS, formula
from benchmarks.soundness.judging import Tally, case, trees_of
from theorycheck.kernel.algebra import TooLarge
from theorycheck.kernel.axioms import AXIOMS, axiom
from theorycheck.kernel.goals import RULES, Goal, Lemma, Proof, Rejected
from theorycheck.kernel.precision import PRECISION
from theorycheck.kernel.replay import claim_goals, subgoals
from theorycheck.syntax.claim import ANY, NONNEGATIVE, NONPOSITIVE, NULL, POSITIVE, Claim, Fact
from theorycheck.syntax.expr import OO, Expr, var
from theorycheck.syntax.parser import parse_expr
from theorycheck.syntax.traversal import subtrees

TRIES = 6
_SIGNS = (NONNEGATIVE, NONNEGATIVE, NONNEGATIVE, POSITIVE, POSITIVE, NULL, NONPOSITIVE)
_FAVOURED = (
    ("monotone", "monotone", "unimodal", "induct") * 2,
    ("termwise", "termwise", "exists", "cut", "staircase") * 4,
)
_PLANS = ("e", "t", "q", "m0 e", "s0:0 e e", "s0:1 e e", "s0:1/2 t t", "k e e", "s0:16 e >0", "s0:1/16 <0 e", "h")
_FUNCTIONS = ("exp(x)", "log(x)", "sqrt(x)", "x^2", "x^3", "x^(1/3)", "asin(x)", "Phi(x)", "x^(-1)", "sin(x)")


def as_claim(goal: Goal) -> Claim:
    """A claim that is true exactly if the goal is."""
    facts = [*goal.context.facts, *([] if goal.signs == ANY else [Fact(goal.expr, ANY)])]
    return Claim(relation(goal.fact), tuple(map(relation, facts)), goal.context.integers)


def _tree(rng: Random, name: str, claim: Claim, goal: Goal) -> Expr:
    """A formula of the kind that a parameter of this name takes, most of the time."""
    names, trees = "".join(claim.variables) or "x", trees_of(claim)
    if rng.random() < 0.08:
        return parse_expr(rng.choice(("oo", "-oo", "u", *names)))
    if name in ("x", "n", "y", "t"):
        return var("u" if name in "yt" else rng.choice(names))
    ranges = [tree for tree in subtrees(goal.context.normal(goal.expr).expr) if tree.op in ("Sum", "Integral")]
    if name in ("tree", "others") and ranges:
        return rng.choice(ranges)
    if name in ("anchor", "low", "high", "start", "point", "offset"):
        return parse_expr(rng.choice(("oo", "-oo", *ENDS, *names, *map(str, trees[-3:]))))
    if name in ("left", "right") and len(claim.statement.sides) == 2:
        side = claim.statement.sides[(name == "left") == ("<" in claim.statement.symbols[0])]
        return side.args[0] if side.args and rng.random() < 0.3 else side
    texts = {
        "function": _FUNCTIONS,
        "powers": ("0", "1/2", "1", "2", "x"),
        "primitive": (
            "0",
            "0",
            "u",
            "u^2/2",
            "u*(u - 1)/2",
            "-1/u",
            "log(u)",
            "x*u",
            "-exp(-u)",
            "floor(u)",
            "x^u/(x - 1)",
        ),
        "weight": ("1", "1", "x", "exp(x)", "1/x"),
        "forward": ("x + 1", "x^2", "sqrt(x)", "log(x)", "1/x", "-x", "x/2", "abs(x)"),
        "backward": ("u - 1", "sqrt(u)", "u^2", "exp(u)", "1/u", "-u", "2*u", "u"),
        "form": (str(goal.expr), str(goal.context.normal(goal.expr).expr)),
    }
    if name in texts:
        return parse_expr(rng.choice(texts[name]))
    return rng.choice(trees) if rng.random() < 0.7 else parse_expr(formula(rng, names, rng.randrange(3)))


def _argument(rng: Random, name: str, kind, claim: Claim, goal: Goal):
    if get_origin(kind) is tuple:
        count = {"powers": 2, "others": 0, "weights": 0}.get(name) if rng.random() < 0.8 else None
        count = rng.choice((0, 1, 1, 1, 2)) if count is None else count
        return tuple(_argument(rng, name, get_args(kind)[0], claim, goal) for _ in range(count))
    if kind is Expr:
        return _tree(rng, name, claim, goal)
    if kind is Fact:
        stated = goal.context.facts
        return rng.choice(stated) if stated and rng.random() < 0.3 else Fact(_tree(rng, "", claim, goal), _sign(rng))
    if kind is Lemma:
        return axiom(rng.choice(sorted(AXIOMS)))
    if kind is int:
        return rng.choice((1, 1, 1, -1, -1, 0)) if name == "side" else _sign(rng)
    if issubclass(kind, Flag):
        return reduce(or_, (option for option in kind if rng.random() < 0.35), kind(0))
    return rng.choice(_PLANS)


def _sign(rng: Random) -> int:
    return rng.choice(_SIGNS) if rng.random() < 0.9 else rng.randint(1, ANY)


def _false_goal(rng: Random, families: dict) -> tuple[Claim, Goal]:
    while True:
        result = decided(claim := random_claim(rng, families), 0.005)
        if result.witness is not None and len(claim.statement.symbols) == 1:
            return claim, claim_goals(claim, "claim")[result.verdict == "refuted"]


def fate(goals: list[Goal], seconds: float) -> str:
    """`false` if a goal is, `true` if all are, and `open` if the product cannot tell."""
    if any(goal.signs == ANY and goal.context.gap(goal.expr) is OO for goal in goals):
        return "false"
    verdicts = set()
    for goal in goals:
        if not goal.is_evident:
            result = decided(as_claim(goal), seconds)
            if result.witness is not None:
                return "false"
            verdicts.add(result.verdict)
    return "open" if "unknown" in verdicts else "true"


def attack(rng: Random, tally: Tally) -> None:
    """Try a few rules on one false goal."""
    claim = proof = None
    with case(tally, lambda: f"{claim} by {proof}", 2), ctx.workprec(PRECISION):
        has_binder = rng.random() < 0.35
        claim, goal = _false_goal(rng, WITH_BINDERS if has_binder else FAMILIES)
        for rule in rng.choices([*sorted(RULES), *_FAVOURED[has_binder]], k=TRIES):
            hints = list(get_type_hints(RULES[rule]).items())[1:-1]
            for _ in range(8):
                proof = Proof(rule, tuple(_argument(rng, name, kind, claim, goal) for name, kind in hints))
                try:
                    left = fate(subgoals(goal, proof), SECONDS)
                except (Rejected, TooLarge):
                    tally.counts["refused"] += 1
                    continue
                tally.counts[f"left {left} subgoals"] += 1
                if left == "true":
                    tally.find("wrong", f"{goal} is false, but all subgoals of {proof} hold")
                break
