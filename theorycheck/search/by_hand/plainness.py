"""Signs that a reader sees at a glance: of products, of sums of like terms, and of sums that plainly rise or fall."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import reduce
from typing import NamedTuple

from flint import fmpq

from theorycheck.kernel.algebra import Poly, TooLarge, exponent
from theorycheck.kernel.context import Context
from theorycheck.kernel.signs import plus, times, to_power, within
from theorycheck.search.by_hand.terms import added, difference, sides_of, terms_of
from theorycheck.search.by_hand.tidying import ODD, forms, tidy
from theorycheck.search.primitives.monomials import coefficients
from theorycheck.syntax.claim import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, SYMBOLS, Fact, Relation, mirror
from theorycheck.syntax.expr import ONE, ZERO, Expr, literal, node, var
from theorycheck.syntax.operators import Trait, having
from theorycheck.syntax.traversal import subtrees

_POSITIVE = ("exp", "cosh", "phi", "Phi", "erfc", "pow", "gamma", "factorial", "binomial", "abs", "besseli", "besselk")
_WAVES = ("sin", "cos", "tan")
_FAMILIAR = (having(Trait.ELEMENTARY) - having(Trait.KINK)) | {"cos", "cosh", "Phi", *ODD}
_LONGEST_SUM = 16
_DIGITS = 2


class Sign(NamedTuple):
    """The signs of a formula, the facts about its parts that they follow from, and those worth telling a reader."""

    signs: int
    facts: tuple[Fact, ...] = ()
    reasons: tuple[Relation, ...] = ()


def joined(signs: int, *parts: Sign) -> Sign:
    """These signs, for the reasons of all the parts."""
    facts = dict.fromkeys(fact for part in parts for fact in part.facts)
    return Sign(signs, tuple(facts), tuple(dict.fromkeys(reason for part in parts for reason in part.reasons)))


def is_bare(form: Expr, sign: Sign) -> bool:
    """Whether the reason for the sign of a formula is only that formula again."""
    while form.op in ("neg", "mul", "div") and len(moving := [arg for arg in form.args if arg.free]) == 1:
        [form] = moving
    return bool(form.free) and any(reason == balanced(Fact(form, s)) for reason in sign.reasons for s in SYMBOLS)


def is_one_sided(signs: int) -> bool:
    """Whether the signs are those of >=, <= or something stronger."""
    return bool(signs) and (within(signs, NONNEGATIVE) or within(signs, NONPOSITIVE))


def balanced(fact: Fact) -> Relation:
    """The fact with its negative terms or else its constant ones on the right, and a variable on the left."""
    left, right = sides_of(fact.expr)
    if left is ZERO or right is ZERO:
        terms = terms_of(fact.expr if right is ZERO else right)
        moving, fixed = added(t for t in terms if t.free), difference(ZERO, added(t for t in terms if not t.free))
        left, right = (left, right) if moving is ZERO else (moving, fixed) if right is ZERO else (fixed, moving)
    if right.free and not left.free:
        return Relation((right, left), (SYMBOLS[mirror(fact.signs)],))
    return Relation((left, right), (SYMBOLS[fact.signs],))


class Glance:
    """The plain signs on a context. `decided` gives the signs that the kernel finds for a part.

    Unless it `is_strict`, it does not ask whether a square may be 0.
    """

    def __init__(self, context: Context, decided: Callable[[Expr], int], is_strict: bool = True) -> None:
        self.context, self.decided, self.is_strict = context, decided, is_strict
        self._found: dict[Expr, Sign] = {}

    def __call__(self, tree: Expr) -> Sign:
        if tree not in self._found:
            self._found[tree] = Sign(ANY)
            try:
                sign = self._sign(tree)
            except TooLarge:
                sign = Sign(ANY)
            # A formula that has no value anywhere has no sign.
            self._found[tree] = sign if sign.signs else Sign(ANY)
        return self._found[tree]

    def grant(self, tree: Expr, signs: int) -> None:
        """Take the signs of a part as shown elsewhere."""
        self._found[tree] = Sign(signs)

    def _sign(self, tree: Expr) -> Sign:
        op, args = tree.op, tree.args
        if not args or tree.rational is not None:
            return Sign(self.context.signs(tree))
        if op == "add":
            return self._of_sum(tree)
        first = self(args[0])
        if op in ("mul", "div"):
            second = self(args[1])
            return joined(times(first.signs, to_power(second.signs, 1 if op == "mul" else -1)), first, second)
        if op == "neg":
            return first._replace(signs=mirror(first.signs))
        power = fmpq(1, 2) if op == "sqrt" else args[1].rational if op == "pow" else None
        if power is not None:
            signs, anyway = (to_power(known, exponent(power)) for known in (first.signs, ANY))
            return (
                Sign(anyway)
                if signs == anyway or (anyway != ANY and power > 0 and not self.is_strict)
                else first._replace(signs=signs)
            )
        return self._of_call(tree, first)

    def _of_call(self, tree: Expr, first: Sign) -> Sign:
        if tree.op in _POSITIVE:
            return Sign(self.context.signs(tree))
        if tree.op == "log":
            first = self(tidy(difference(tree.args[0], ONE), self.context))
        is_known = self._is_linear(tree.args[0]) if tree.op in _WAVES else is_one_sided(first.signs)
        if not is_known or tree.op not in ("log", "cos", *ODD):
            return Sign(ANY)
        signs = self.decided(tree)
        return joined(signs, first, Sign(signs, (Fact(tree, signs),)))

    def _of_sum(self, tree: Expr) -> Sign:
        parts = [self(term) for term in tree.args]
        signs = reduce(plus, (part.signs for part in parts))
        if is_one_sided(signs):
            return joined(signs, *parts)
        is_told = not self._is_linear(tree) or not tree.free
        if not is_told or self._is_given(tree) or self._is_simple(tree):
            signs = self.decided(tree)
            if is_one_sided(signs):
                fact = Fact(tree, signs)
                return Sign(signs, (fact,), (balanced(fact),) if is_told else ())
        return self._of_other_form(tree)

    def _is_linear(self, tree: Expr) -> bool:
        moving = ([item for item in powers if item[0].expr.free] for powers in self.context.normal(tree).terms)
        is_written_so = all(_count(term, None) <= 1 for term in terms_of(tree))
        return is_written_so and all(len(m) < 2 and all(a.op == "var" and p == 1 for a, p in m) for m in moving)

    def _is_given(self, tree: Expr) -> bool:
        given = (self.context.normal(fact.expr).primitive[1].expr for fact in self.context.facts)
        return self.context.normal(tree).primitive[1].expr in given

    def _is_simple(self, tree: Expr) -> bool:
        """Whether each variable occurs once, so that a reader can follow it from the hypotheses."""
        is_short = tree.size <= _LONGEST_SUM and len(tree.free) <= 2 and all(p.op in _FAMILIAR for p in subtrees(tree))
        return not tree.free or (is_short and all(_count(tree, name) == 1 for name in tree.free))

    def _of_other_form(self, tree: Expr) -> Sign:
        """Of a short polynomial, from its factors or a completed square."""
        if tree.size > 2 * _LONGEST_SUM or not _is_polynomial(self.context.normal(tree)):
            return Sign(ANY)
        factored = (form for form in forms(tree, self.context) if form.op == "mul" or form.op == "div")
        for form in (*factored, *completed_squares(tree, self.context)):
            sign = self(form)
            if form is not tree and is_one_sided(sign.signs) and within(self.decided(tree), sign.signs):
                told = Relation((tree, form, ZERO), ("==", SYMBOLS[sign.signs]))
                return joined(sign.signs, sign, Sign(sign.signs, (Fact(tree, sign.signs),), (told,)))
        return Sign(ANY)


def _is_polynomial(poly: Poly) -> bool:
    return all(atom.op == "var" or not atom.expr.free for atom in poly.atoms)


def completed_squares(tree: Expr, context: Context) -> Iterator[Expr]:
    """For each variable in which a polynomial has degree 2, a square and a rest that the kernel finds equal to it."""
    poly = context.normal(tree)
    for x in map(var, sorted(poly.free)) if _is_polynomial(poly) else ():
        terms = coefficients(poly, x, 2)
        if terms and len(terms) == 3 and terms[1] and not terms[2].free:
            rest, slope, lead = (term.expr for term in terms)
            shift = tidy(slope / (2 * lead), context)
            square = tidy(lead, context) * added([x, *terms_of(shift)]) ** 2
            form = added([square, tidy(rest - lead * shift**2, context)])
            if context.equal(tree, form):
                yield form


def _count(tree: Expr, name: str | None) -> int:
    """How often the variable occurs, or any variable."""
    return int(name in (None, tree.name)) if tree.op == "var" else sum(_count(arg, name) for arg in tree.args)


def rounded_towards_zero(value: Expr) -> Expr | None:
    """A short decimal that the kernel finds to lie strictly between 0 and an irrational number."""
    context = Context.of()
    sign = {POSITIVE: 1, NEGATIVE: -1}.get(context.signs(value))
    if sign is None or value.rational is not None:
        return None
    end = context.ranges.interval(context.normal(value * sign)).rational_ends()[0]
    scale = next((10**places for places in range(30) if end and end * 10**places >= 10 ** (_DIGITS - 1)), None)
    if end is None or scale is None:
        return None
    short = literal(fmpq((end * scale).floor(), scale))
    bound = short if sign > 0 else node("neg", short)
    return bound if context.signs(difference(value, bound)) == context.signs(value) else None
