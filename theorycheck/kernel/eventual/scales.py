"""The leading term of a formula as x tends to oo, by Gruntz's expansion in its fastest scale.

A scale is a formula h that tends to oo, and w = exp(-h). A function is *slow* if it is O(w^-e) for each e > 0. A series
is a sum of slow coefficients times powers of w, plus O(slow*w^e) for each of its errors e. The choice of h is a guess:
every step checks what it needs, and refuses otherwise.

A *constant* is free of x. It may hold *wobbles* sin(u), each of which stands for some function of x with values in
[-1, 1]. It is checked to be continuous in them, so it is bounded, and stays away from 0 if it is never 0.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache, reduce
from typing import NamedTuple

from theorycheck.kernel.context import Context
from theorycheck.kernel.factoring import cancel, is_zero
from theorycheck.kernel.goals import Rejected, require
from theorycheck.kernel.limits import Undecided
from theorycheck.kernel.numerics.derivatives import derivative
from theorycheck.kernel.numerics.functions import FUNCTIONS, smooth_in
from theorycheck.kernel.signs import within
from theorycheck.syntax.claim import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE
from theorycheck.syntax.expr import ONE, OO, ZERO, Expr, call, fresh, infinity, node, number, total
from theorycheck.syntax.traversal import outer_subtrees, substitute, subtrees

ORDERS_TRIED = (1, 2, 4, 8)
MAX_DEPTH, MAX_PRODUCTS, MAX_SIZE = 12, 30_000, 20_000
_CONTINUOUS = ("var", "add", "neg", "mul", "abs")


class Series(NamedTuple):
    """The coefficient of each power of w, and the powers in the error. Without an error it is exact."""

    terms: dict[Expr, Expr]
    errors: tuple[Expr, ...] = ()


class Lead(NamedTuple):
    """The formula is (factor + o(1))*exp(-e*h - ...) for the pairs (h, e), each h far larger than the next.

    The factor and each e are constants, and may be 0.
    """

    factor: Expr
    powers: tuple[tuple[Expr, Expr], ...] = ()


class Cancelled(Rejected):
    """The expansion is too short to show a leading term."""


class OutOfEffort(Rejected):
    """The expansion is too deep or too long in these scales. Others may do."""


def _afford(is_within: bool) -> None:
    if not is_within:
        raise OutOfEffort("the expansion is too long")


class Scales:
    """Leading terms and limits of formulas that have values in the end, for all fixed values of a context.

    If it `is_coarse`, the scale of an exponential is the leading term of its exponent, and else the whole exponent.
    The first keeps formulas short, but never ends on an exponent with infinitely many unbounded terms.
    """

    def __init__(self, context: Context, x: Expr, is_coarse: bool = True) -> None:
        self.context, self.x, self.is_coarse = context, x, is_coarse
        self.wobbles: set[str] = set()
        self.depth = self.products = 0
        self._exponents: list[Expr] = []
        self._known = cache(self._first)

    def elementary(self, tree: Expr) -> Expr:
        """The tree as the expansion can read it. Raises `Rejected` unless it has a value in the end."""
        raise NotImplementedError

    def form(self, tree: Expr) -> Expr:
        """The normal form as a tree."""
        _afford(tree.size <= MAX_SIZE)
        poly = self.context.normal(tree)
        return ZERO if is_zero(poly) else poly.expr

    def exponent(self, tree: Expr) -> Expr:
        """A constant, spelt as every earlier one that it equals."""
        if tree.rational is None:
            tree = self.form(cancel(self.context.normal(tree)).expr)
        if tree.rational is not None:
            return number(tree.rational)
        if tree not in self._exponents:
            self._exponents.append(tree)
        return next(known for known in self._exponents if self.context.equal(known, tree))

    def strict_sign(self, constant: Expr) -> int:
        """1 or -1."""
        if (signs := self.context.signs(constant)) not in (NEGATIVE, POSITIVE):
            raise Undecided(constant)
        return 1 if signs == POSITIVE else -1

    def steady(self, constant: Expr) -> Expr:
        """The constant, which must be continuous in its wobbles."""
        for part in outer_subtrees(constant):
            for name in () if part.op in _CONTINUOUS else part.free & self.wobbles:
                require(part.op in FUNCTIONS and self.context.meets(smooth_in(part, name)), f"{part} may be unbounded")
        return constant

    def lead(self, tree: Expr) -> Lead | None:
        """The leading term, or None if the formula is 0 in the end."""
        return self._known(self.form(tree), True)

    def limit(self, tree: Expr) -> Expr:
        """`oo`, `-oo`, or a constant whose difference from the formula tends to 0."""
        lead = self._known(self.form(tree), False)
        if lead is None or not lead.powers:
            return lead.factor if lead else ZERO
        if self.strict_sign(lead.powers[0][1]) > 0:
            return ZERO
        return OO if self.strict_sign(lead.factor) > 0 else -OO

    def _first(self, tree: Expr, must_show: bool) -> Lead | None:
        """The leading term. Unless it must be shown, what tends to 0 in the fastest scale counts as 0."""
        if self.x.name not in tree.free:
            return None if tree is ZERO else Lead(self.steady(tree))
        self.depth += 1
        try:
            _afford(self.depth <= MAX_DEPTH)
            h = reduce(self._faster, self._scales(tree))
            for order in ORDERS_TRIED:
                try:
                    expansion = _Expansion(self, h, order)
                    series = expansion.expand(tree)
                    found = expansion.leading(series if must_show else expansion.lasting(series))
                except Cancelled:
                    continue
                if found is None:
                    return None
                power, _, lead = found
                return lead if power is ZERO else Lead(lead.factor, ((h, power), *lead.powers))
            raise OutOfEffort(f"too much cancels in {tree}")
        finally:
            self.depth -= 1

    def height(self, tree: Expr) -> int | None:
        """How many logarithms of x the tree is, if it is nothing else."""
        if tree.op != "log":
            return 0 if tree is self.x else None
        inner = self.height(tree.args[0])
        return None if inner is None else inner + 1

    def ratio(self, tree: Expr, h: Expr) -> Expr:
        """The limit of a formula over a scale."""
        above, below = self.height(tree), self.height(h)
        if above is None or below is None:
            return self.limit(tree / h if self.is_coarse else cancel(self.context.normal(tree / h)).expr)
        return ONE if above == below else ZERO if above > below else OO

    def _faster(self, first: Expr, second: Expr) -> Expr:
        ratio = self.ratio(first, second)
        return second if ratio is ZERO else first if infinity(ratio) else min(first, second, key=lambda h: h.key)

    def _scales(self, tree: Expr) -> Iterator[Expr]:
        """A scale for each logarithm of x, and for each exponential whose exponent is unbounded."""
        parts = [part for part in subtrees(tree) if self.x.name in part.free]
        uses = [tree, *(arg for part in parts if self.height(part) is None for arg in part.args)]
        yield from dict.fromkeys(node("log", part) for part in uses if self.height(part) is not None)
        yield from (h for part in parts if part.op == "exp" for h in self._growth(part.args[0]))

    def _growth(self, exponent: Expr) -> Iterator[Expr]:
        lead = self._known(self.form(exponent), False)
        if lead and lead.powers and self.strict_sign(lead.powers[0][1]) < 0:
            is_known = self.context.signs(lead.factor) in (NEGATIVE, POSITIVE) and not lead.factor.free & self.wobbles
            size = call("exp", total(-power * h for h, power in lead.powers))
            yield self.form(exponent / lead.factor if is_known and not self.is_coarse else size)


class _Expansion:
    """Series in one scale. A function's Taylor series is cut after the power `order`."""

    def __init__(self, scales: Scales, h: Expr, order: int) -> None:
        self.scales, self.h, self.order = scales, h, order
        self.expand = cache(self._expand)

    def is_above(self, first: Expr, second: Expr, signs: int = POSITIVE) -> bool:
        return within(self.scales.context.signs(first - second), signs)

    def least(self, powers: Iterable[Expr]) -> tuple[Expr, ...]:
        """Some of the powers, such that each other one is at least one of them."""
        kept: list[Expr] = []
        for power in powers:
            if not any(self.is_above(power, low, NONNEGATIVE) for low in kept):
                kept = [*(low for low in kept if not self.is_above(low, power, NONNEGATIVE)), power]
        return tuple(kept)

    def series(self, terms: Iterable[tuple[Expr, Expr]], errors: Iterable[Expr] = ()) -> Series:
        errors, gathered = self.least(map(self.scales.exponent, errors)), dict[Expr, list[Expr]]()
        for power, coefficient in terms:
            if not any(self.is_above(power, error, NONNEGATIVE) for error in errors):
                gathered.setdefault(self.scales.exponent(power), []).append(coefficient)
        sums = {power: self.scales.form(total(parts)) for power, parts in gathered.items()}
        return Series({power: c for power, c in sums.items() if c is not ZERO}, errors)

    def add(self, a: Series, b: Series) -> Series:
        return self.series([*a.terms.items(), *b.terms.items()], a.errors + b.errors)

    def mul(self, a: Series, b: Series) -> Series:
        self.scales.products += len(a.terms) * len(b.terms)
        _afford(self.scales.products <= MAX_PRODUCTS)
        errors = [e + p for one, other in ((a, b), (b, a)) for e in one.errors for p in (*other.terms, *other.errors)]
        return self.series([(p + q, c * d) for p, c in a.terms.items() for q, d in b.terms.items()], errors)

    def lasting(self, a: Series) -> Series:
        """The series without what evidently tends to 0."""
        terms = {power: c for power, c in a.terms.items() if not self.is_above(power, ZERO)}
        return Series(terms, tuple(error for error in a.errors if not self.is_above(error, ZERO)))

    def leading(self, a: Series) -> tuple[Expr, Expr, Lead] | None:
        """The lowest power with its coefficient and the lead of that, whose inverse scale is slow too; None for 0."""
        if not a.terms:
            if a.errors:
                raise Cancelled
            return None
        power = self.least(a.terms)[0]
        rest = Series({p: c for p, c in a.terms.items() if p is not power}, a.errors)
        if (lead := self.scales.lead(a.terms[power])) is None:
            return self.leading(rest)
        for other in (*rest.terms, *rest.errors):
            if not self.is_above(other, power):
                raise Undecided(self.scales.form(other - power))
        require(not lead.powers or self.scales.ratio(lead.powers[0][0], self.h) is ZERO, "a coefficient is not slow")
        return power, a.terms[power], lead

    def monic(self, a: Series, signs: int) -> tuple[Expr, Expr, Series]:
        """The e, c and s with a = c*w^e*(1 + s), where s tends to 0, and c has one of the signs and a slow inverse."""
        found = self.leading(a)
        if found is None:
            raise Rejected("a formula that must not vanish is 0")
        power, coefficient, lead = found
        if not within(self.scales.context.signs(lead.factor), signs):
            raise Undecided(lead.factor)
        rest = [(p - power, c / coefficient) for p, c in a.terms.items() if self.is_above(p, power)]
        return power, coefficient, self.series(rest, [error - power for error in a.errors])

    def taylor(self, coefficients: Iterator[Expr], small: Series) -> Series:
        """The power series at something that tends to 0. The next derivative must be bounded nearby."""
        result, power = Series({}), Series({ZERO: ONE})
        for _ in range(self.order + 1):
            if power.terms or power.errors:
                result = self.add(result, self.mul(power, self.series([(ZERO, next(coefficients))])))
                power = self.mul(power, small)
        return self.series(result.terms.items(), (*result.errors, *power.terms, *power.errors))

    def about(self, function: Expr, u: Expr, centre: Expr, small: Series) -> Series:
        """A function of u at centre + small. It must be smooth at the limit of the centre."""

        def coefficients(function: Expr) -> Iterator[Expr]:
            for degree in range(1, self.order + 2):
                yield self.scales.elementary(substitute(function, {u.name: centre}))
                function = derivative(function, u) / degree

        return self.taylor(coefficients(function), small)

    def split(self, a: Series) -> tuple[Expr, Series]:
        """The slow part of a series that has no larger one, and the rest, which tends to 0."""
        small = Series({power: c for power, c in a.terms.items() if power is not ZERO}, a.errors)
        if (found := self.leading(self.lasting(small))) is not None:
            raise Undecided(found[0])
        return a.terms.get(ZERO, ZERO), Series(
            {p: c for p, c in small.terms.items() if self.is_above(p, ZERO)}, a.errors
        )

    def power(self, a: Series, power: Expr) -> Series:
        assert power.rational is not None
        if power.rational.q == 1 and 0 < power.rational <= self.order + 2:
            return reduce(self.mul, [a] * int(power.rational))
        lowest, coefficient, small = self.monic(a, NONZERO if power.rational.q == 1 else POSITIVE)
        front = self.series([(lowest * power, coefficient**power)])
        return self.mul(front, self.about(self.scales.x**power, self.scales.x, ONE, small))

    def log(self, a: Series) -> Series:
        lowest, coefficient, small = self.monic(a, POSITIVE)
        front = self.series([(ZERO, call("log", coefficient) - lowest * self.h)])
        return self.add(front, self.about(call("log", self.scales.x), self.scales.x, ONE, small))

    def exp(self, a: Series) -> Series:
        slow, small = self.split(a)
        rate = self.scales.ratio(slow, self.h)
        require(not infinity(rate), "the scale is not the fastest")
        front = self.series([(-rate, call("exp", slow - rate * self.h))])
        return self.mul(front, self.about(call("exp", self.scales.x), self.scales.x, ZERO, small))

    def abs(self, a: Series) -> Series:
        """Two sizes differ by at most the size of the difference."""
        if not a.terms:
            return a
        power = self.least(a.terms)[0]
        others = [other for other in (*a.terms, *a.errors) if other is not power]
        return self.series([(power, call("abs", a.terms[power]))], [*others, *a.errors])

    def function(self, tree: Expr) -> Series:
        """A function of the table, which is smooth at the finite limit of its one moving argument."""
        scales = self.scales
        moving = [i for i, arg in enumerate(tree.args) if scales.x.name in arg.free or arg.free & scales.wobbles]
        require(tree.op in FUNCTIONS and len(moving) == 1, f"{tree} is out of reach")
        u, position = fresh("u", tree.free | scales.context.names | scales.wobbles), moving[0]
        general = node(tree.op, *tree.args[:position], u, *tree.args[position + 1 :])
        centre, small = self.split(self.expand(tree.args[position]))
        end = scales.limit(centre)
        cases = [[fact.substitute({u.name: end}) for fact in case] for case in smooth_in(general, u.name)]
        require(not infinity(end) and scales.context.meets(cases), f"{tree} is out of reach")
        return self.about(general, u, centre, small)

    def _expand(self, tree: Expr) -> Series:
        op, args, scales = tree.op, tree.args, self.scales
        if scales.x.name not in tree.free:
            return self.series([(ZERO, scales.steady(tree))])
        if scales.height(tree) is not None:
            return self.exp(Series({ZERO: node("log", tree)}))
        if op in ("add", "mul"):
            return reduce(self.add if op == "add" else self.mul, map(self.expand, args))
        if op == "neg":
            return self.mul(self.expand(args[0]), Series({ZERO: -ONE}))
        if op == "div":
            return self.mul(self.expand(args[0]), self.power(self.expand(args[1]), -ONE))
        if op == "sqrt" or (op == "pow" and args[1].rational is not None):
            return self.power(self.expand(args[0]), ONE / 2 if op == "sqrt" else args[1])
        if op in ("exp", "log", "abs"):
            return {"exp": self.exp, "log": self.log, "abs": self.abs}[op](self.expand(args[0]))
        return self.function(tree)
