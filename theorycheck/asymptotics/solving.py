"""The search for the proof of one aim."""

from __future__ import annotations

from collections.abc import Iterator

from theorycheck.asymptotics.binders import eliminations, gaps
from theorycheck.asymptotics.relaxing import relaxations
from theorycheck.asymptotics.steps import EVIDENT, Prover, first, step
from theorycheck.asymptotics.thresholds import tolerance, with_threshold
from theorycheck.kernel.eventual.aims import LACKS, Aim, relation
from theorycheck.kernel.goals import Proof, Rejected
from theorycheck.kernel.limits import Undecided
from theorycheck.search.roots import roots
from theorycheck.syntax.claim import NEGATIVE, POSITIVE, Relation
from theorycheck.syntax.expr import ZERO, Expr, var
from theorycheck.syntax.traversal import has_binder

_MAX_DEPTH = 7


class Needs(Exception):
    """Whether an aim holds depends on the sign of a formula in a constant that is still to be chosen."""

    def __init__(self, aim: Aim, formula: Expr) -> None:
        super().__init__(aim, formula)
        self.aim, self.formula = aim, formula


class Solver:
    """`failed` lists the cases in which a comparison fails in the end. The constants in `open` are to be chosen."""

    def __init__(self, prover: Prover) -> None:
        self.prover, self.open, self.depth = prover, frozenset[str](), 0
        self.failed: list[Aim] = []

    def __call__(self, aim: Aim) -> Proof | None:
        """A proof of the aim, if one is found."""
        if aim.is_evident:
            return EVIDENT
        if self.depth == _MAX_DEPTH or self.prover.clock.is_over:
            return None
        self.depth += 1
        try:
            return first(self._attempts(aim))
        finally:
            self.depth -= 1

    def lemma(self, aim: Aim) -> Proof | None:
        """A proof with no threshold. While constants are open it is taken for granted, to get on to what needs them."""
        return EVIDENT if self.open else self.prover.lemma(aim)

    def split(self, aim: Aim, formula: Expr) -> Proof | None:
        """A proof by cases on the sign of a formula in the fixed variables."""
        if formula.free & self.open:
            raise Needs(aim, formula)
        signs, context = aim.context.signs(formula), aim.context
        if not formula.free or not formula.free <= aim.fixed or signs in (NEGATIVE, POSITIVE):
            return None
        for symbol in "" if self.open else "><":
            if self.prover.verdict(known := aim.ask(formula, symbol, ZERO)) == "proved":
                return step(aim, "either", known.link, then=[self, self, self.prover.lemma])
        zeros = (
            relation(var(name), "==", root.value)
            for name in sorted(formula.free)
            for root in roots(context, formula, name)
        )
        case: Relation | None = relation(formula, ">", ZERO)
        if not signs & NEGATIVE or not signs & POSITIVE:
            case = next((zero for zero in zeros if not {zero, zero.negation()} & {*aim.given}), None)
        if case is None or {case, case.negation()} & {*aim.given}:
            return None
        return step(aim, "either", case, then=self)

    def _attempts(self, aim: Aim) -> Iterator[Proof | None]:
        if aim.link.symbols == (LACKS,):
            yield from gaps(aim, self)
        elif not aim.link.is_scalar:
            yield from eliminations(aim, self, self.split)
        elif aim.limit is None:
            yield self.lemma(aim)
        elif (equation := _equation(aim)) is not None:
            yield step(aim, "put", *equation, then=[self.lemma, self])
        else:
            yield from self._in_the_end(aim)

    def _in_the_end(self, aim: Aim) -> Iterator[Proof | None]:
        try:
            if aim.settles(aim.link.facts()[0]):
                yield step(aim, "beyond", aim.link, then=self)
            else:
                self.failed.append(aim)
            return
        except Undecided as doubt:
            failures = len(self.failed)
            yield self.split(aim, doubt.formula)
            if len(self.failed) > failures:
                return
        except Rejected:
            is_slow = aim.link.free & aim.fixed and any(map(has_binder, aim.link.sides))
            if tolerance(aim) is None and not (self.open or is_slow):
                yield self._directly(aim)
            yield from relaxations(aim, self, self._directly)
        yield self._directly(aim)

    def _directly(self, aim: Aim) -> Proof | None:
        return EVIDENT if self.open else with_threshold(aim, self.prover)


def _equation(aim: Aim) -> tuple[Expr, Expr] | None:
    """A variable of the link that does not move to the limit, and a formula that a hypothesis makes it equal."""
    assert aim.limit is not None
    settled = aim.fixed | aim.limit.sides[0].free
    for hypothesis in aim.given:
        (left, right), loose = hypothesis.sides, sorted(hypothesis.free & aim.link.free - settled)
        if hypothesis.symbols != ("==",):
            continue
        is_solved = left.op == "var" and left.name in aim.link.free - right.free - aim.limit.sides[0].free
        if is_solved and (left.name not in settled or right.free <= aim.fixed):
            return left, right
        for name in loose:
            found = roots(aim.context, left - right, name)
            if len(found) == 1 and found[0].value.free <= settled:
                return var(name), found[0].value
    return None
