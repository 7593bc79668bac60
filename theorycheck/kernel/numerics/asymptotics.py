"""Rigorous asymptotic expansions: what a function of x does for all x beyond a start.

An expansion is a short sum of terms c exp(a1 m1 + a2 m2 + ...), where each m is x^p log(x)^q or log(log(x)). The c
and the a stand for functions of x that stay in their intervals, so an expansion is an identity, with no O-term.
The order of the terms and the choice of a leading one affect only how tight the bounds are.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cmp_to_key
from typing import TYPE_CHECKING, NamedTuple

from flint import fmpq

from theorycheck.kernel.numerics.derivatives import derivative
from theorycheck.kernel.numerics.functions import FUNCTIONS
from theorycheck.kernel.numerics.intervals import ABOVE_ZERO, UNIT, Interval
from theorycheck.kernel.numerics.monotonicity import ONE, ZERO
from theorycheck.kernel.numerics.regularity import is_defined, is_smooth
from theorycheck.syntax.claim import NEGATIVE, NULL, POSITIVE
from theorycheck.syntax.expr import PI, Expr, call, node, var

if TYPE_CHECKING:
    from theorycheck.kernel.numerics.evaluators import Box, Enclosures

Monomial = tuple[fmpq, fmpq]  # (p, q), or LOGLOG.
Scale = dict[Monomial, Interval]
LOGLOG, LOG, LINEAR = (fmpq(0), fmpq(0)), (fmpq(0), fmpq(1)), (fmpq(1), fmpq(0))
EARLIEST = 16  # From here on log(log(x))/log(x) falls.
_LENGTH = 4
_exp, _log = FUNCTIONS["exp"].enclose, FUNCTIONS["log"].enclose
# No user can type these names. The first stands for some number in [0, 1], a different one at each occurrence.
_SOME, _SLOTS = var("?"), (var("?a"), var("?b"), var("?c"))


class NoExpansion(ArithmeticError):
    """The method does not apply, or the function is not certainly defined beyond the start."""


class Term(NamedTuple):
    """A coefficient times exp of a combination of monomials."""

    coefficient: Interval
    scale: Scale

    def times(self, other: Term) -> Term:
        """The product."""
        scale = dict(self.scale)
        for monomial, rate in other.scale.items():
            scale[monomial] = scale[monomial] + rate if monomial in scale else rate
        return Term(self.coefficient * other.coefficient, {m: rate for m, rate in scale.items() if rate.only != 0})

    def unit(self, exponent: Interval) -> Term:
        """A power of the term without its coefficient."""
        return Term(ONE, {monomial: rate * exponent for monomial, rate in self.scale.items()})

    @property
    def trend(self) -> int:
        """1 if the scale may grow, -1 if it tends to 0, and 0 if it is constant."""
        if not self.scale:
            return 0
        return -1 if (top := self.scale[max(self.scale)].hi) is not None and top < 0 else 1

    @property
    def vanishes(self) -> bool:
        """True only if the term tends to 0."""
        return self.trend < 0 and all(a.hi is not None for a in (abs(self.coefficient), *self.scale.values()))


Terms = list[Term]


def power_term(p: fmpq | int, q: fmpq | int = 0) -> Term:
    """x^p log(x)^q."""
    return Term(ONE, {monomial: Interval.point(rate) for monomial, rate in ((LOG, p), (LOGLOG, q)) if rate})


def _constant(values: Interval) -> Terms:
    return [] if values.only == 0 else [Term(values, {})]


def _is_inexact(terms: Terms) -> bool:
    return any(rate.only is None for term in terms for rate in term.scale.values())


def _compare(a: Term, b: Term) -> int:
    for monomial in sorted({*a.scale, *b.scale}, reverse=True):
        first, second = a.scale.get(monomial, ZERO), b.scale.get(monomial, ZERO)
        if first != second:
            return -1 if first.hi is None or (second.hi is not None and first.hi > second.hi) else 1
    return 0


def _stirling(u: Expr) -> Expr:
    """loggamma(u) for u > 0 (DLMF 5.11.1 and 5.11(ii))."""
    return (u - fmpq(1, 2)) * call("log", u) - u + call("log", 2 * PI) / 2 + _SOME / (12 * u)


def _mills(u: Expr) -> Expr:
    """Phi(-u) for u > 0 (DLMF 7.12.1 and 7.12(i))."""
    return call("phi", u) * (1 / u - _SOME / u**3)


# Identities for an argument that is unbounded and above 1, and for one that is unbounded and below -1.
_FAR: dict[str, tuple[Callable[[Expr], Expr], Callable[[Expr], Expr] | None]] = {
    "sinh": (lambda u: (call("exp", u) - call("exp", -u)) / 2, lambda u: -call("sinh", -u)),
    "cosh": (lambda u: (call("exp", u) + call("exp", -u)) / 2, lambda u: call("cosh", -u)),
    "tanh": (lambda u: 1 - 2 / (1 + call("exp", 2 * u)), lambda u: -call("tanh", -u)),
    "asinh": (lambda u: call("log", u + call("sqrt", u**2 + 1)), lambda u: -call("asinh", -u)),
    "atan": (lambda u: PI / 2 - call("atan", 1 / u), lambda u: -call("atan", -u)),
    "phi": (lambda u: call("exp", -(u**2) / 2) / call("sqrt", 2 * PI), lambda u: call("phi", -u)),
    "Phi": (lambda u: 1 - _mills(u), lambda u: _mills(-u)),
    "erfc": (lambda u: 2 * _mills(u * call("sqrt", 2)), lambda u: 2 - call("erfc", -u)),
    "erf": (lambda u: 1 - call("erfc", u), lambda u: -call("erf", -u)),
    "floor": (lambda u: u - _SOME, lambda u: u - _SOME),
    "ceil": (lambda u: u + _SOME, lambda u: u + _SOME),
    "loggamma": (_stirling, None),
    "gamma": (lambda u: call("exp", _stirling(u)), None),
    "factorial": (lambda u: u * call("gamma", u), None),
}


class Expansions:
    """The expansion of any tree in x >= start. Looking one up certifies that the tree has a value there.

    The variable is `origin + direction*x`, or `origin + direction/x` if the origin is given. `others` bounds the
    other variables.
    """

    def __init__(self, variable: Expr, origin: fmpq | None, direction: int, start: fmpq, others: Enclosures) -> None:
        if start < EARLIEST:
            raise NoExpansion
        self.name, self.start, self.constants = variable.name, start, others.moved({_SOME: UNIT})
        self.logs = _log(Interval(start, None))
        at_start = _log(Interval.point(start))
        self.loglog_per_log = Interval(None, (_log(at_start) / at_start).hi).meet(ABOVE_ZERO)
        step = Term(Interval.point(direction), power_term(1 if origin is None else -1).scale)
        self._known = {variable: [step] if origin is None else [*_constant(Interval.point(origin)), step]}

    def __getitem__(self, tree: Expr) -> Terms:
        if tree not in self._known:
            self._known[tree] = self._compute(tree)
        return self._known[tree]

    def size(self, term: Term) -> Interval:
        """The values of one term."""
        if not term.scale:
            return term.coefficient
        scale = dict(term.scale)
        if len(scale) == 1 and LOGLOG in scale:
            return term.coefficient * _exp(scale[LOGLOG] * _log(self.logs))
        if LOGLOG in scale:
            scale[LOG] = scale.get(LOG, ZERO) + scale.pop(LOGLOG) * self.loglog_per_log
        p, q = top = max(scale)
        rate = sum((a * self.size(power_term(m[0] - p, m[1] - q)) for m, a in scale.items()), ZERO)
        return term.coefficient * _exp(rate * (self.logs if top == LOG else self.size(power_term(p, q))))

    def values(self, terms: Terms) -> Interval:
        """The values of a sum of terms."""
        separately = sum(map(self.size, terms), ZERO)
        return separately if len(terms) < 2 else separately.meet(self.size(self._folded(terms)))

    def _folded(self, terms: Terms) -> Term:
        inverse = terms[0].unit(-ONE)
        return Term(sum((self.size(term.times(inverse)) for term in terms[1:]), terms[0].coefficient), terms[0].scale)

    def _sum(self, terms: Iterable[Term]) -> Terms:
        merged: Terms = []
        for term in sorted(terms, key=cmp_to_key(_compare)):
            if merged and merged[-1].scale == term.scale and all(a.only is not None for a in term.scale.values()):
                term = Term(merged.pop().coefficient + term.coefficient, term.scale)
            if term.coefficient.only != 0:
                merged.append(term)
        return merged if len(merged) <= _LENGTH else [*merged[: _LENGTH - 1], self._folded(merged[_LENGTH - 1 :])]

    def _product(self, a: Terms, b: Terms) -> Terms:
        # Terms that share an inexact rate no longer show it, and would fold into an unbounded one.
        if len(a) * len(b) > _LENGTH and _is_inexact(a) != _is_inexact(b):
            a, b = (a, [self._folded(b)]) if _is_inexact(a) else ([self._folded(a)], b)
        return self._sum(first.times(second) for first in a for second in b)

    def _compute(self, tree: Expr) -> Terms:
        op, args = tree.op, tree.args
        if self.name not in tree.free:
            if not is_defined(tree, self.constants):
                raise NoExpansion
            return _constant(self.constants[tree])
        if op == "add":
            return self._sum(term for arg in args for term in self[arg])
        if op == "neg":
            return [Term(-term.coefficient, term.scale) for term in self[args[0]]]
        if op == "mul":
            return self._product(self[args[0]], self[args[1]])
        if op == "div":
            return self._product(self[args[0]], self._power(self[args[1]], -ONE))
        if op == "sqrt":
            return self._power(self[args[0]], Interval.point(fmpq(1, 2)))
        if op == "pow":
            exponent = self[args[1]]
            if self.name in args[1].free:
                return self._exp(self._product(exponent, self._log(self[args[0]])))
            return self._power(self[args[0]], self.values(exponent))
        if op in ("exp", "log"):
            return self._exp(self[args[0]]) if op == "exp" else self._log(self[args[0]])
        if op not in FUNCTIONS:
            raise NoExpansion
        return self._function(op, args)

    def _function(self, op: str, args: tuple[Expr, ...]) -> Terms:
        if op in ("abs", "min", "max"):
            first, second = args if op != "abs" else (args[0], node("neg", args[0]))
            signs = self.values(self[node("add", first, node("neg", second))]).signs
            if not (signs & NEGATIVE and signs & POSITIVE):
                return self[second if (op == "min") == bool(signs & POSITIVE) else first]
            if op == "abs":
                size = self._folded(self[first])
                return [Term(abs(size.coefficient), size.scale)]
        ranges = [self.values(self[arg]) for arg in args]
        if op in _FAR and abs(ranges[0]).hi is None and (abs(ranges[0]) - ONE).signs == POSITIVE:
            identity = _FAR[op][ranges[0].signs == NEGATIVE]
            if identity:
                return self[identity(args[0])]
        if op == "binomial" and ranges[0].hi is None:
            n, k = args
            return self[call("factorial", n) / (call("factorial", k) * call("factorial", node("add", n, -k)))]
        slots = _SLOTS[: len(args)]
        moving = next(i for i, arg in enumerate(args) if self.name in arg.free)
        return self._compose(node(op, *slots), slots[moving], self[args[moving]], dict(zip(slots, ranges, strict=True)))

    def _compose(self, function: Expr, slot: Expr, u: Terms, box: Box) -> Terms:
        """Taylor's formula about the constant part of u, with Lagrange's remainder; failing that, the bare range."""
        small = [term for term in u if term.scale]
        centre = sum((term.coefficient for term in u if not term.scale), ZERO)
        near = self.constants.moved({**box, slot: centre + self.values(small).hull(ZERO)})
        if small and all(term.trend < 0 for term in small):
            at_centre, power, slope = self.constants.moved({**box, slot: centre}), _constant(ONE), function
            terms: Terms = []
            for k in range(1, _LENGTH):
                if not is_smooth(slope, slot.name, near):
                    break
                terms += self._product(_constant(at_centre[slope]), power)
                slope, power = derivative(slope, slot) / k, self._product(power, small)
            if slope is not function:
                return self._sum(terms + self._product(_constant(near[slope]), power))
        values = self.constants.moved({**box, slot: self.values(u)})
        if not is_defined(function, values):
            raise NoExpansion
        return _constant(values[function])

    def _factored(self, u: Terms) -> tuple[Term, Terms]:
        """A term and an expansion whose product is u; the term has coefficient 1."""
        if not u:
            raise NoExpansion
        inverse = u[0].unit(-ONE)
        return u[0].unit(ONE), [Term(u[0].coefficient, {}), *(term.times(inverse) for term in u[1:])]

    def _power(self, u: Terms, exponent: Interval) -> Terms:
        if exponent.only in (1, 2, 3, 4):
            return u if exponent.only == 1 else self._product(u, self._power(u, exponent - ONE))
        lead, rest = self._factored(u)
        base, slot = _SLOTS[:2]
        return self._product(
            [lead.unit(exponent)], self._compose(node("pow", base, slot), base, rest, {slot: exponent})
        )

    def _log(self, u: Terms) -> Terms:
        lead, rest = self._factored(u)
        terms = [
            Term(rate * self.loglog_per_log, power_term(0, 1).scale)
            if m == LOGLOG
            else Term(rate, power_term(*m).scale)
            for m, rate in lead.scale.items()
        ]
        return self._sum([*terms, *self._compose(call("log", _SLOTS[0]), _SLOTS[0], rest, {})])

    def _exp(self, u: Terms) -> Terms:
        lead = Term(ONE, {})
        for term in u:
            if term.trend > 0:
                p, q = (term.scale.get(monomial, ZERO).rational_ends()[0] for monomial in (LOG, LOGLOG))
                m = LINEAR if p is None or q is None or max(term.scale) > LOG or (p, q) <= LOGLOG else (p, q)
                lead = lead.times(Term(ONE, {m: self.size(term.times(power_term(-m[0], -m[1])))}))
        rest = [term for term in u if term.trend <= 0]
        return self._product([lead], self._compose(call("exp", _SLOTS[0]), _SLOTS[0], rest, {}))


def near_end(
    expr: Expr, variable: Expr, side: Interval, direction: int, others: Enclosures
) -> tuple[Expansions, Terms] | None:
    """The expansion on a side, without its end, toward its upper (1) or lower (-1) end, if there is one."""
    inner, outer = (side.lo, side.hi) if direction > 0 else (side.hi, side.lo)
    try:
        if isinstance(inner, fmpq) and outer is None:
            expansions = Expansions(variable, None, direction, inner * direction, others)
        elif isinstance(inner, fmpq) and isinstance(outer, fmpq) and inner != outer:
            expansions = Expansions(variable, outer, -direction, 1 / abs(outer - inner), others)
        else:
            return None
        return expansions, expansions[expr]
    except NoExpansion:
        return None


def stays_from_zero(values: Interval) -> bool:
    """Whether the members are of one sign and do not come arbitrarily near 0."""
    return not Interval(values.lo, values.hi).signs & NULL
