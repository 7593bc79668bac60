"""Trees to normal forms. At each point that the ranges allow, a tree that has a value has the value of its form."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from flint import fmpq

from theorycheck.kernel import binders
from theorycheck.kernel.algebra import (
    MAX_POWER,
    NOTHING,
    UNIT,
    Atom,
    Exponent,
    Poly,
    TooLarge,
    apply,
    base,
    coefficient,
    exponent,
    monomial,
    raised,
)  # fmt: skip
from theorycheck.kernel.factoring import Factored, cancel, factor, primes
from theorycheck.kernel.identities import IDENTITIES, RECURRENCES, REFLECTIONS, arguments, conditions, formula
from theorycheck.kernel.numerics.functions import FUNCTIONS, KNOWN_BINDERS
from theorycheck.kernel.numerics.intervals import Interval
from theorycheck.kernel.precision import at_kernel_precision
from theorycheck.kernel.ranges import Ranges
from theorycheck.kernel.signs import within
from theorycheck.syntax.claim import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, Fact
from theorycheck.syntax.expr import PI, Expr
from theorycheck.syntax.traversal import substitute

MAX_SHIFT = 24

Answer = TypeVar("Answer")
Answers = dict[tuple[Callable[[Ranges, Poly], Any], Poly], Any]
_PI = Atom.of(PI)
_SINES = {fmpq(0): "0", fmpq(1, 6): "1/2", fmpq(1, 4): "sqrt(2)/2", fmpq(1, 3): "sqrt(3)/2", fmpq(1, 2): "1"}
# A form depends only on its tree and on what the ranges answered, so other contexts can reuse it.
_known: dict[Expr, list[tuple[Poly, Answers]]] = {}


class Normaliser:
    """The normal forms under one state of knowledge."""

    def __init__(self, ranges: Ranges) -> None:
        self._ranges = ranges
        self._forms: dict[Expr, tuple[Poly, Answers]] = {}
        self._answers: Answers = {}

    def __call__(self, tree: Expr) -> Poly:
        entry = self._forms.get(tree)
        if entry is None:
            entry = self._forms[tree] = self._recall(tree) or self._record(tree)
        self._answers.update(entry[1])
        return entry[0]

    def _recall(self, tree: Expr) -> tuple[Poly, Answers] | None:
        for entry in _known.get(tree, ()):
            if all(question(self._ranges, poly) == answer for (question, poly), answer in entry[1].items()):
                return entry
        return None

    @at_kernel_precision
    def _record(self, tree: Expr) -> tuple[Poly, Answers]:
        outer, self._answers = self._answers, {}
        try:
            poly = self._compute(tree)
        except (TooLarge, ZeroDivisionError):
            poly = Atom.of(tree).poly
        finally:
            answers, self._answers = self._answers, outer
        entry = poly, answers
        if len(_known) > 100_000:
            _known.clear()
        _known[tree] = [entry, *_known.get(tree, ())[:3]]
        return entry

    def ask(self, question: Callable[[Ranges, Poly], Answer], poly: Poly) -> Answer:
        """What the ranges say of a form. All knowledge enters through here."""
        answer = self._answers[question, poly] = question(self._ranges, poly)
        return answer

    def holds(self, facts: Iterable[Fact]) -> bool:
        """Whether the facts are evident, where they have values."""
        return all(within(self.ask(Ranges.signs, self(fact.expr)), fact.signs) for fact in facts)

    def _compute(self, tree: Expr) -> Poly:
        op, args = tree.op, tree.args
        if tree.rational is not None:
            return Poly.constant(tree.rational)
        if not args:
            return apply("exp", UNIT) if op == "E" else Atom.of(tree).poly
        if op in KNOWN_BINDERS:
            return binders.normal(self, tree)
        parts = [self(arg) for arg in args]
        if op == "add":
            return Poly.sum(parts)
        if op == "neg":
            return -parts[0]
        if op == "mul":
            return parts[0] * parts[1]
        if op == "div":
            return parts[0] * self.power(parts[1], -1)
        return self.function(op, *parts) if op in FUNCTIONS else Atom.of(tree).poly

    def function(self, op: str, *parts: Poly) -> Poly:
        """A function of the table at the given forms."""
        if op == "pow" and (power := cancel(parts[1]).rational) is not None:
            return self.power(parts[0], exponent(power))
        if op in ("exp", "log", "abs", "floor"):
            return {"exp": self._exp, "log": self._log, "abs": self._abs, "floor": self._floor}[op](*parts)
        if op in ("sin", "cos"):
            return self._sine(parts[0], op == "cos")
        if op != "pow":
            parts = tuple(map(cancel, parts))
        if op in ("binom_cdf", "poisson_cdf"):
            parts = (self._floor(parts[0]), *parts[1:])
        if (value := _exact_value(op, parts)) is not None:
            return Poly.constant(value)
        values = arguments(*(part.expr for part in parts))
        for required, result in _identities(op, parts):
            if self.holds(fact.substitute(values) for fact in conditions(required)):
                return self(substitute(formula(result), values))
        if op in REFLECTIONS and self._leaning(parts[0]) != REFLECTIONS[op][1]:
            return Poly.constant(REFLECTIONS[op][0]) - self.function(op, -parts[0])
        return apply(op, *parts)

    def _leaning(self, poly: Poly) -> int:
        """The sign if it is evident, else the sign of the leading coefficient. It is opposite for -poly."""
        content, primitive = poly.primitive
        return -1 if (content < 0) != (self.ask(Ranges.signs, primitive) in (NEGATIVE, NONPOSITIVE)) else 1

    def power(self, poly: Poly, power: Exponent) -> Poly:
        """A rational power."""
        if power.denominator == 1 and 0 <= power <= MAX_POWER:
            return poly ** int(power)
        scale, powers = factor(poly)
        if not scale:
            if power < 0:
                raise ZeroDivisionError
            return NOTHING
        if power.denominator == 1:
            return Poly.of(raised(powers, power)) * Poly.constant(scale) ** int(power)
        scale, powers = self._magnitude((scale, powers), NONNEGATIVE)
        return Poly.of(raised(primes(scale) + powers, power))

    def _magnitude(self, factored: Factored, signs: int | None = None) -> Factored:
        """The absolute value of a product with the given signs, as a product of nonnegative factors."""
        scale, powers = factored
        result, unknown = [], []
        for atom, power in powers:
            known = self.ask(Ranges.signs, atom.poly)
            if power.denominator != 1 or within(known, NONNEGATIVE):
                result.append((atom, power))
            elif within(known, NONPOSITIVE):
                result.append((base(-atom.poly), power))
                scale = -scale if power % 2 else scale
            elif power % 2:
                unknown.append((atom, power))
            else:
                result.append((base(apply("abs", atom.poly)), power))
        others_vanish = any(power > 0 and not within(self.ask(Ranges.signs, a.poly), NONZERO) for a, power in result)
        # The sign of the product fixes that of one unknown factor, unless another factor may be zero.
        if len(unknown) == 1 and (signs == POSITIVE or (signs == NONNEGATIVE and not others_vanish)):
            result += [(atom if scale > 0 else base(-atom.poly), power) for atom, power in unknown]
        else:
            result += [(base(apply("abs", atom.poly)), power) for atom, power in unknown]
        return abs(scale), monomial(result)

    def _abs(self, poly: Poly) -> Poly:
        signs = self.ask(Ranges.signs, poly)
        if within(signs, NONNEGATIVE) or within(signs, NONPOSITIVE):
            return poly if within(signs, NONNEGATIVE) else -poly
        scale, powers = self._magnitude(factor(poly))
        return Poly.of(powers, scale)

    def _log(self, poly: Poly) -> Poly:
        scale, powers = self._magnitude(factor(poly), POSITIVE)
        if not scale:
            raise ZeroDivisionError
        return Poly.sum(
            (atom.parts[0] if atom.op == "exp" else apply("log", atom.poly)).scale(coefficient(power))
            for atom, power in primes(scale) + powers
        )

    def _exp(self, poly: Poly) -> Poly:
        # Only terms over the same denominator are cancelled, so that exp(a)*exp(b) and exp(a + b) mostly agree.
        groups = poly.collect(lambda atom: atom.op not in ("var", "pi"))
        poly = Poly.sum(cancel(Poly.of(powers) * rest) for powers, rest in groups.items())
        result = UNIT
        for powers, scale in poly.ordered:
            if len(powers) == 1 and powers[0][0].op == "log" and powers[0][1] == 1:
                result *= self.power(powers[0][0].parts[0], exponent(scale))
            else:
                result *= Poly.of(((base(apply("exp", Poly({powers: fmpq(1)}))), exponent(scale)),))
        return result

    def _floor(self, poly: Poly) -> Poly:
        poly = cancel(poly)
        whole = Poly.sum(
            Poly.of(powers, scale if powers else fmpq(scale.floor()))
            for powers, scale in poly.terms.items()
            if not powers or (scale.q == 1 and self.ask(Ranges.is_whole, Poly.of(powers)))
        )
        rest = poly - whole
        value = self.ask(Ranges.floor, rest)
        return whole + (apply("floor", rest) if value is None else Poly.constant(value))

    def _sine(self, poly: Poly, quarter_turns: int) -> Poly:
        """sin(poly + quarter_turns*pi/2)."""
        share = poly.terms.get(((_PI, 1),), fmpq())
        rest = cancel(poly - _PI.poly.scale(share))
        if rest.primitive[0] < 0:
            return -self._sine(-(rest + _PI.poly.scale(share)), -quarter_turns)
        turns = int((2 * share).floor())
        share, turns = share - fmpq(turns, 2), turns + quarter_turns
        angle = fmpq(1, 2) - share if turns % 2 else share
        if not rest and angle in _SINES:
            result = self(formula(_SINES[angle]))
        else:
            result = apply("cos" if turns % 2 else "sin", rest + _PI.poly.scale(share))
        return -result if turns % 4 >= 2 else result


def _exact_value(op: str, parts: tuple[Poly, ...]) -> fmpq | None:
    """The function's value, if it and the arguments are rational."""
    if any(part.rational is None for part in parts):
        return None
    value = FUNCTIONS[op].exact(*(part.offset for part in parts))
    if value is None and not parts[-1]:
        return FUNCTIONS[op].enclose(*(Interval.point(part.offset) for part in parts)).only
    return value


def _identities(op: str, parts: tuple[Poly, ...]) -> Iterator[tuple[str, str]]:
    """The conditions and the formula of each identity of the function, and last of a step into its window."""
    yield from IDENTITIES.get(op, {}).items()
    if op not in RECURRENCES:
        return
    position, low, high, up, down = RECURRENCES[op]
    if any(atom.op == "base" for atom in parts[position].atoms):
        return  # Over a denominator a form has no constant term to move.
    if -MAX_SHIFT < parts[position].offset < low:
        yield up
    elif high <= parts[position].offset < MAX_SHIFT:
        yield down
