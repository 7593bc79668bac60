"""Formulas as a person would write them: factored or collected, with `cosh`, `tan` and powers left as they are.

This algebra is not trusted. A form is handed out only if the kernel finds it equal to the formula.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from math import prod

from flint import fmpq

from theorycheck.kernel.algebra import (
    UNIT,
    Atom,
    Exponent,
    Monomial,
    Poly,
    TooLarge,
    apply,
    base,
    coefficient,
    exponent,
    monomial,
    raised,
)
from theorycheck.kernel.context import Context
from theorycheck.kernel.factoring import Factored, factor
from theorycheck.kernel.identities import arguments, formula
from theorycheck.search.by_hand.terms import added, terms_of
from theorycheck.syntax.claim import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE
from theorycheck.syntax.expr import ZERO, E, Expr, node, number, product
from theorycheck.syntax.operators import BINDERS
from theorycheck.syntax.traversal import rebuild, substitute, subtrees

ODD = ("sin", "tan", "sinh", "tanh", "asin", "atan", "asinh", "atanh", "erf")
_EVEN = ("cos", "cosh", "phi", "abs")
_DEFINITIONS = {
    "tan": "sin(x)/cos(x)",
    "tanh": "sinh(x)/cosh(x)",
    "phi": "exp(-x^2/2)/sqrt(2*pi)",
    "kl": "x*log(x/y) + (1 - x)*log((1 - x)/(1 - y))",
}
# The square of each, in terms of its partner.
_SQUARES = {"sin": "1 - cos(x)^2", "cos": "1 - sin(x)^2", "cosh": "1 + sinh(x)^2", "sinh": "cosh(x)^2 - 1"}
# The kernel writes a power, and the gamma function, as the exponential of one of these.
_EXPONENTIALS = {"log": "x", "loggamma": "gamma(x)"}
# A longer formula is left as it is. A shorter one is kept only if every tidy form has so many more nodes.
_LONGEST, _UNTIDY = 400, 4
_FAILURES = (TooLarge, ArithmeticError)


def _kept(tree: Expr) -> Atom:
    """An atom that is not looked into. Atoms are shared by their trees, and no form of the kernel's adds 0."""
    return Atom.of(node("add", tree, ZERO) if tree.args else tree)


def call_of(atom: Atom) -> Expr:
    """The formula that an atom stands for."""
    return atom.expr.args[0] if atom.op == "opaque" else atom.expr


def is_transcendental(atom: Atom) -> bool:
    """Whether it is a function of a variable, and no rational one."""
    return (
        bool(atom.expr.free)
        and atom.op != "var"
        and (atom.op != "base" or any(map(is_transcendental, atom.poly.atoms)))
    )


class Tidier:
    """Takes formulas apart and writes them again. A sum that the source holds keeps its spelling."""

    def __init__(self, context: Context, source: Expr) -> None:
        self.context = context
        self._products: dict[Expr, Factored] = {}
        self._powers: dict[tuple[Atom, Exponent], Expr] = {}
        self._spellings: dict[tuple[Expr, str], Expr] = {}
        for tree in subtrees(source):
            inner = tree.args[1:] if tree.op == "div" else () if tree.op in ("add", "neg", *BINDERS) else tree.args
            for part in inner:
                with suppress(*_FAILURES):
                    self._keep_spelling(part, is_argument=tree.op not in ("mul", "div"))

    def _keep_spelling(self, part: Expr, is_argument: bool) -> None:
        if (part.op == "add" and part.args[0].op != "neg") or (is_argument and part.op == "mul"):
            poly = self.poly(part)
            usual = self.shortest(poly) if part.op == "mul" else self.collected(poly)
            if part.size <= usual.size + 2 * (part.op == "mul") and len(poly.terms) > 1:
                self._spellings.setdefault((poly.expr, part.op), part)
                self._powers.clear()

    def poly(self, tree: Expr) -> Poly:
        """The formula multiplied out."""
        if tree.op == "add":
            return Poly.sum(map(self.poly, tree.args))
        if tree.op == "neg":
            return -self.poly(tree.args[0])
        scale, powers = self.factors(tree)
        return Poly.of(powers, scale)

    def factors(self, tree: Expr) -> Factored:
        """The formula as a product."""
        if tree not in self._products:
            self._products[tree] = self._factors(tree)
        return self._products[tree]

    def _factors(self, tree: Expr) -> Factored:
        op, args = tree.op, tree.args
        if tree.rational is not None:
            return tree.rational, ()
        if op in ("add", "neg"):
            return factor(self.poly(tree))
        if op in ("mul", "div"):
            (a, first), (b, second) = map(self.factors, args)
            return (a * b, monomial(first + second)) if op == "mul" else (a / b, monomial(first + raised(second, -1)))
        if op in ("E", "exp") or (op == "pow" and args[0] is E):
            terms = (self.poly(args[-1]) if args else UNIT).terms
            return fmpq(1), monomial((base(apply("exp", Poly.of(m))), exponent(c)) for m, c in terms.items())
        power = fmpq(1, 2) if op == "sqrt" else self.poly(args[1]).rational if op == "pow" else None
        if power is not None and power.q == 1:
            scale, powers = self.factors(args[0])
            return scale ** int(power), raised(powers, int(power))
        if not args or op in BINDERS:
            return fmpq(1), ((_kept(tree), 1),)
        simpler = self.context.normal(tree).expr
        if simpler.size < tree.size and {part.op for part in subtrees(simpler)}.isdisjoint((op, "abs", "pow", "sqrt")):
            return self.factors(simpler)
        if power is not None:
            return fmpq(1), ((base(self.poly(args[0])), exponent(power)),)
        return self._call(op, [self.shortest(self.poly(arg)) for arg in args])

    def _call(self, op: str, args: list[Expr]) -> Factored:
        is_turned = op in (*ODD, *_EVEN) and args[0].op == "neg"
        tree = node(op, args[0].args[0]) if is_turned else node(op, *args)
        return fmpq(-1 if is_turned and op in ODD else 1), ((_kept(tree), 1),)

    def polys(self, tree: Expr) -> Iterator[Poly]:
        """The formula as it stands, with some functions unfolded, and with the squares of one wave taken out."""
        yield (poly := self.poly(tree))
        if any(part.op in (*_DEFINITIONS, "pow") for part in subtrees(tree)):
            yield (poly := self.poly(rebuild(tree, _unfolded)))
        for atom in (atom for atom in poly.atoms if call_of(atom).op in _SQUARES):
            square = self.poly(substitute(formula(_SQUARES[call_of(atom).op]), arguments(*call_of(atom).args)))
            groups = [(dict(key).get(atom, 0), rest) for key, rest in poly.collect({atom}.__contains__).items()]
            if all(p >= 0 and p.denominator == 1 for p, _ in groups):
                yield Poly.sum(atom.poly ** int(p % 2) * square ** int(p // 2) * rest for p, rest in groups)

    def shortest(self, poly: Poly) -> Expr:
        """The shorter of its two forms."""
        spelt = self._spellings.get((poly.expr, "mul"))
        return spelt or min(self.collected(poly), self.product(*factor(poly)), key=lambda tree: tree.size)

    def without_content(self, poly: Poly) -> Expr:
        """A number times a collected sum."""
        content = abs(poly.primitive[0])
        return number(content.p) * self.collected(poly.scale(1 / content)) / content.q

    def collected(self, poly: Poly) -> Expr:
        """A sum with one term for each product of functions, whose coefficient is factored if that is shorter."""
        if (poly.expr, "add") in self._spellings:
            return self._spellings[poly.expr, "add"]
        terms: list[Expr] = []
        groups = poly.collect(is_transcendental)
        for powers, rest in groups.items():
            apart = [self.product(scale, monomial(own + powers)) for own, scale in rest.terms.items()]
            is_fraction = any(atom.op == "base" for atom in rest.atoms)
            if len(apart) > 1 and (powers or (is_fraction and len(groups) > 1)):
                scale, own = factor(rest)
                apart = min([self.product(scale, monomial(own + powers))], apart, key=lambda trees: added(trees).size)
            terms += apart
        return added(sorted(terms, key=_rank))

    def product(self, scale: fmpq, powers: Monomial) -> Expr:
        """A number times a monomial, as a fraction."""
        scale, powers = self._upright(scale, powers)
        if any(atom.op == "opaque" for atom, _ in powers):
            powers = self._with_joint_powers(_with_tangents(powers))
        others = sorted(
            (item for item in _with_one_surd(powers) if item[0].op != "exp"), key=lambda item: _place(item[0])
        )
        above = [number(abs(scale.p)), *(self._power(atom, power) for atom, power in others if power > 0)]
        below = [number(scale.q), *(self._power(atom, -power) for atom, power in others if power < 0)]
        logarithm = Poly.sum(a.parts[0].scale(coefficient(p)) for a, p in powers if a.op == "exp")
        for side, tree in self._exponentials(logarithm):
            factors = above if side > 0 else below
            factors.insert(len(factors) if tree.free else 1, tree)
        tree = product(above) / product(below)
        return ZERO if not scale else tree if scale > 0 else -tree

    def _upright(self, scale: fmpq, powers: Monomial) -> Factored:
        """With each sum turned so that it is positive, or so that no minus sign is left in front."""
        turnable = [item for item in powers if item[0].op == "base" and item[1].denominator == 1]
        signs = {item: self.context.signs(item[0].expr) for item in turnable}
        turned = [item for item in turnable if signs[item] in (NEGATIVE, NONPOSITIVE)]
        scale *= (-1) ** sum(int(power % 2) for _, power in turned)
        mixed = [item for item in turnable if item not in turned and signs[item] not in (POSITIVE, NONNEGATIVE)]
        if scale < 0 and (odd := [item for item in mixed if item[1] % 2]):
            turned, scale = [*turned, max(odd, key=lambda item: item[1])], -scale
        return scale, monomial((base(-atom.poly), p) if (atom, p) in turned else (atom, p) for atom, p in powers)

    def _exponentials(self, logarithm: Poly) -> Iterator[tuple[int, Expr]]:
        """The factors of its exponential, each above the line (side 1) or below it."""
        for key, rest in logarithm.collect(lambda atom: call_of(atom).op in _EXPONENTIALS).items():
            if len(key) == 1 and key[0][1] == 1:
                call, side = call_of(key[0][0]), 1 if max(rest.terms.values()) > 0 else -1
                inverse = substitute(formula(_EXPONENTIALS[call.op]), arguments(*call.args))
                logarithm -= Poly.of(key) * rest
                yield side, inverse ** self.shortest(rest.scale(side))
        if logarithm.rational is None:
            yield 1, node("exp", self.shortest(logarithm))
        elif logarithm:
            yield 1 if logarithm.offset > 0 else -1, E ** abs(logarithm.offset)

    def _with_joint_powers(self, powers: Monomial) -> Monomial:
        """With x^(r - 1) for x^r/x, and the like."""
        table = dict(powers)
        symbolic = [atom for atom in table if atom.op == "opaque" and call_of(atom).op == "pow"]
        for tree in dict.fromkeys(call_of(atom).args[0] for atom in symbolic):
            alike, plain = [atom for atom in symbolic if call_of(atom).args[0] is tree], base(self.poly(tree))
            if len(alike) > 1 or abs(table[alike[0]]) != 1 or plain in table:
                terms = [self.poly(call_of(atom).args[1]).scale(coefficient(table.pop(atom))) for atom in alike]
                total = Poly.sum(terms) + Poly.constant(coefficient(table.pop(plain, 0)))
                if total.rational is None:
                    table[_kept(tree ** self.shortest(total))] = 1
                else:
                    table[plain] = exponent(total.offset)
        return monomial(table.items())

    def _power(self, atom: Atom, power: Exponent) -> Expr:
        if (atom, power) not in self._powers:
            spell = self.collected if power.denominator == 1 else self.shortest
            tree = spell(atom.poly) if atom.op == "base" else call_of(atom)
            self._powers[atom, power] = node("sqrt", tree) if 2 * power == 1 else tree ** coefficient(power)
        return self._powers[atom, power]


def _with_one_surd(powers: Monomial) -> Monomial:
    """With sqrt(6) for sqrt(2)*sqrt(3)."""
    surds = [(atom, power) for atom, power in powers if 2 * power == 1 and atom.poly.rational is not None]
    if len(surds) < 2:
        return powers
    joint = base(Poly.constant(prod((atom.poly.offset for atom, _ in surds), start=fmpq(1))))
    return monomial([*(item for item in powers if item not in surds), (joint, surds[0][1])])


def _with_tangents(powers: Monomial) -> Monomial:
    """With tan(x) for sin(x)/cos(x), and likewise tanh."""
    table = dict(powers)
    for atom, power in powers:
        if call_of(atom).op in ("sin", "sinh"):
            cosine, tangent = (
                _kept(node(call_of(atom).op.replace("sin", op), *call_of(atom).args)) for op in ("cos", "tan")
            )
            if table.get(cosine) == -power:
                powers += ((atom, -power), (cosine, power), (tangent, power))
    return monomial(powers)


def _unfolded(tree: Expr) -> Expr:
    if tree.op == "pow" and tree.args[1].op == "add" and tree.args[1].free:
        return product(
            node("pow", tree.args[0], term) if term.op != "neg" else 1 / tree.args[0] ** term.args[0]
            for term in terms_of(tree.args[1])
        )
    return substitute(formula(_DEFINITIONS[tree.op]), arguments(*tree.args)) if tree.op in _DEFINITIONS else tree


def _place(atom: Atom) -> tuple[bool, bool, bool, int, str]:
    """Constants, then variables, sums and functions."""
    return bool(atom.expr.free), is_transcendental(atom), atom.op != "var", atom.expr.size, atom.expr.name


def _rank(term: Expr) -> tuple[bool, fmpq, list[str]]:
    """Rising powers, and then the functions."""
    degree = _degree(term)
    return degree is None, degree or fmpq(), sorted(term.free)


def _degree(tree: Expr) -> fmpq | None:
    if not tree.free or tree.op == "var":
        return fmpq(len(tree.free))
    degrees = [degree for degree in map(_degree, tree.args) if degree is not None]
    if len(degrees) < len(tree.args):
        return None
    if tree.op in ("add", "neg", "mul", "div"):
        return max(degrees) if tree.op == "add" else sum(degrees, fmpq())
    return degrees[0] * tree.args[1].rational if tree.op == "pow" and tree.args[1].rational else None


@lru_cache(maxsize=4096)
def forms(tree: Expr, context: Context) -> tuple[Expr, ...]:
    """Ways to write the formula, the shortest first. The kernel finds each equal to it where both have a value."""
    found: list[Expr] = []
    if tree.size <= _LONGEST:
        with suppress(*_FAILURES):
            tidier = Tidier(context, tree)
            for poly in {poly.expr: poly for poly in tidier.polys(tree)}.values():
                found += [tidier.product(*factor(poly)), tidier.collected(poly)]
                found += [tidier.without_content(poly)] if abs(poly.primitive[0]) not in (0, 1) else []
            normal = context.normal(tree)
            if len(normal.terms) < len(tidier.poly(tree).terms) or any(part.op == "diff" for part in subtrees(tree)):
                found.append(tidier.shortest(tidier.poly(normal.expr)))
    ranked = sorted(dict.fromkeys([*found, tree]), key=lambda form: form.size + _UNTIDY * (form not in found))
    return tuple(form for form in ranked if context.equal(form, tree))


def tidy(tree: Expr, context: Context) -> Expr:
    """The shortest of the forms."""
    return forms(tree, context)[0]
