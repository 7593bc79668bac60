"""The nearest true claims to a refuted one: a narrower range, or another factor. Each is proved."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from flint import fmpq

from theorycheck.constants.brackets import Trial
from theorycheck.constants.clock import Clock
from theorycheck.constants.decimals import is_beyond, is_equal
from theorycheck.constants.question import LARGEST, SMALLEST, Question
from theorycheck.constants.surveys import survey
from theorycheck.constants.workable import SHORT, workable
from theorycheck.kernel.verdicts import refute, satisfies
from theorycheck.search.limited import decide_one
from theorycheck.search.result import Result
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import ONE, Expr, fresh, node, number, var

DEFAULT_SECONDS = 5
MAX_REPAIRS = 3
_IDENTITY_SECONDS = 0.25
_REPAIR_SHARE, _CHECK_SHARE = 0.6, 0.25  # Of the time.
_LARGE_FACTOR, _LARGEST_FACTOR, _FARTHEST_END = 1000, 10**6, 10**30
_SIMPLE_POWER_BITS = 6
_SHORTEST_RANGE = ONE / 10**9


@dataclass(frozen=True)
class Repair:
    """A proved claim. For the kind `range`, `change` is the added hypothesis; for `factor`, the new statement."""

    kind: str
    change: Relation
    result: Result


def find_repairs(refuted: Result, seconds: float = DEFAULT_SECONDS) -> list[Repair]:
    """The repairs that are found and proved in the time. A result that is not refuted has none."""
    if refuted.verdict != "refuted" or _is_bound_on_variable(refuted.claim.statement):
        return []
    clock, repairs = Clock(seconds), list[Repair]()
    for question in _questions(refuted):
        if clock.is_over or len(repairs) == MAX_REPAIRS:
            break
        own = Clock(clock.share(_REPAIR_SHARE))
        found = survey(question, own)
        if found is None or found.is_unbounded or not _is_useful(question, found.value):
            continue
        if _is_only_strict(question, found.value, refuted.claim):
            continue
        trial = workable(question, found, own)
        if trial and trial.result.verdict == "proved" and _is_useful(question, trial.value):
            claim = trial.result.claim
            if question.coupled:
                result = _up_to_tie(question, found.guess, trial, own)
                repairs.append(Repair("range", result.claim.given[-1], result))
            elif not _is_identity(claim, own):
                repairs.append(Repair("factor", claim.statement, trial.result))
    return repairs


def _up_to_tie(question: Question, end: Expr | None, trial: Trial, clock: Clock) -> Result:
    """The proof on an open range such as x > 0, where only its end fails; else the trial's own, as for x >= 0.001."""
    if end is None or end is trial.value or question.is_whole or len(str(end)) > SHORT:
        return trial.result
    claim = question.at(end)
    *given, closed = claim.given
    open_range = Relation(closed.sides, (closed.symbols[0].removesuffix("="),))
    result = clock.decide(replace(claim, given=(*given, open_range)), _CHECK_SHARE)
    return result if result.verdict == "proved" else trial.result


def _is_identity(claim: Claim, clock: Clock) -> bool:
    """Whether the two sides are equal throughout, as in y <= (y^2)^(1/2). That is true, and mends nothing."""
    equation = replace(claim, statement=Relation(claim.statement.sides, ("==",)))
    return decide_one(equation, max(clock.share(_CHECK_SHARE), _IDENTITY_SECONDS)).verdict == "proved"


def _is_bound_on_variable(statement: Relation) -> bool:
    """Whether it compares one variable with numbers, as p > 0 does. A repair could only restate it or a hypothesis."""
    return all(side.op == "var" or not side.free for side in statement.sides) and len(statement.free) == 1


def _is_only_strict(question: Question, value: Expr, refuted: Claim) -> bool:
    """Whether the best new number or factor is the old one, so that only a tie is in the way of the claim."""
    if question.coupled:
        return False
    right = refuted.statement.sides[1]
    return is_equal(value, ONE if right.free else right)


def _questions(refuted: Result) -> Iterator[Question]:
    claim = refuted.claim
    c = fresh("c", claim.variables)
    ranges = []
    for name in sorted(claim.statement.free):
        integers = claim.integers | c.free if name in claim.integers else claim.integers
        for symbol, side in (("<=", LARGEST), (">=", SMALLEST)):
            given = (*claim.given, Relation((var(name), c), (symbol,)))
            ranges.append(Question(Claim(claim.statement, given, integers), c.name, side))
    yield from ranges[:2]
    yield from _factors(refuted, c)
    yield from ranges[2:]


def _factors(refuted: Result, c: Expr) -> Iterator[Question]:
    """The right side of a single inequality with a factor, with one in its exponent, or as a power; or a new number."""
    claim = refuted.claim
    if claim.statement.symbols not in (("<",), ("<=",), (">",), (">=",)):
        return
    left, right = claim.statement.sides

    def mended(form: Expr, side: int) -> Question:
        return Question(replace(claim, statement=Relation((left, form), claim.statement.symbols)), c.name, side)

    if not right.free:
        yield mended(c, SMALLEST if "<" in claim.statement.symbols[0] else LARGEST)
        return
    in_exponent, scaled = _scaled_exponent(right, c), node("mul", c, right)
    for form in (scaled, node("pow", right, c)) if in_exponent is None else (in_exponent, scaled):
        # The safe side is the one on which the witness stops failing.
        trials = ((side, mended(form, side).at(number(fmpq(_LARGE_FACTOR) ** side))) for side in (SMALLEST, LARGEST))
        yield from [mended(form, side) for side, trial in trials if refute(trial, refuted.witness or {}) is None][:1]


def _scaled_exponent(tree: Expr, c: Expr) -> Expr | None:
    if tree.op == "exp":
        power = tree.args[0]
        return node("exp", node("neg", node("mul", c, power.args[0])) if power.op == "neg" else node("mul", c, power))
    if tree.op == "mul" and (last := _scaled_exponent(tree.args[1], c)) is not None:
        return node("mul", tree.args[0], last)
    return None


def _is_useful(question: Question, value: Expr) -> bool:
    """Whether a factor is moderate, a power is a simple fraction, or a range holds more than the end of the old one."""
    if not question.coupled:
        right = question.claim.statement.sides[1]
        is_simple = value.rational is not None and value.rational.height_bits() < _SIMPLE_POWER_BITS
        is_moderate = is_beyond(value, ONE / _LARGEST_FACTOR, 1) and is_beyond(value, number(_LARGEST_FACTOR), -1)
        return right.op == "var" or (is_moderate and (is_simple or right.op != "pow"))
    x, inside = question.coupled[0].sides[0], value + question.side * (ONE if question.is_whole else _SHORTEST_RANGE)
    own = tuple(h for h in question.given if h.free == x.free)
    return is_beyond(number(_FARTHEST_END), value * question.side, 1) and satisfies(
        Claim(Relation((x, x), ("==",)), own), {x.name: inside}
    )
