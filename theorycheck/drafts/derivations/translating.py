"""A goal as a claim for the kernel, with a name for each part that it cannot or need not look into. This is trusted.

The claim implies the goal: parts that get one name, and the same indices, are equal whatever they mean.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum, auto
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from flint import fmpq

from theorycheck.drafts.derivations.goals import Given, Goal
from theorycheck.drafts.derivations.kinds import Rank, rank
from theorycheck.drafts.derivations.naming import Names, is_enumerated
from theorycheck.drafts.derivations.signs import Signs
from theorycheck.drafts.derivations.stripping import membership
from theorycheck.drafts.derivations.subjects import heads
from theorycheck.drafts.derivations.terms import (
    ARITHMETIC,
    DOT,
    ONE,
    ZERO,
    E,
    Scope,
    Term,
    bare,
    compare,
    for_all,
    function,
    mul,
    opened,
    parts,
    scoped_parts,
)
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import Expr, literal, node, number, var
from theorycheck.syntax.sorts import SortError, Sorts
from theorycheck.syntax.traversal import applications

_BINDERS = {"sum": "Sum", "prod": "Product", "sup": "Max", "inf": "Min", "int": "Integral", "all": "All", "any": "Any"}
_SAME = frozenset(("add", "neg", "div", "pow", "and", "or", "not"))


class Depth(IntEnum):
    """How far the kernel looks into a goal. What it does not look into is an unknown number."""

    # Roots, logarithms and the like are unknown.
    POLYNOMIALS = auto()
    # Sums, means and norms are unknown.
    NUMBERS = auto()
    ALL = auto()


class Translation(NamedTuple):
    """`reasons` gives the goal's hypotheses behind each of the claim's, by its text."""

    claim: Claim
    reasons: dict[str, tuple[Given, ...]]


@dataclass
class Translator:
    """At any depth, a norm that is not `euclidean` is an unknown number."""

    goal: Goal
    names: Names
    depth: Depth
    euclidean: tuple[str, ...]
    _sorts: dict[str, set[str]] = field(default_factory=lambda: {"random": set(), "vectors": set(), "events": set()})
    _certain: dict[Term, tuple[Given, ...]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.opens, self._signs = self.depth is Depth.ALL, Signs(self.goal.given)
        wholes = (each.condition.args[0] for each in self.goal.given if each.condition.op == "whole")
        every = [part for term in self.goal.terms for part in parts(term)]
        has_sums = self.opens and any(part.op == "range" for part in every)
        self._whole = {each.name for each in wholes if each.is_variable} if has_sums else None
        # Only what is taken at the index of some sum need be a sequence.
        scoped = (pair for term in self.goal.terms for pair in scoped_parts(term) if pair[0].op in ("sym", "app"))
        self._sequences = {
            part.head for part, scope in scoped if part.args and any(bound.name in part.free for bound, _ in scope)
        }
        self._means = {part.name + str(part.args[1:]) for part in every if part.op == "mean"}

    def translation(self) -> Translation | None:
        """The claim, unless the goal cannot be said so."""
        if not self.opens and rank(self.goal.relation.args[0]) is not Rank.NUMBER:
            return None
        statement = self._expr(self.goal.relation, ())
        found = dict(self._hypotheses())
        names = _names_in(statement)
        for _ in range(3):
            kept = [
                each for each in found if isinstance(each, Expr) and (not _names_in(each) or _names_in(each) & names)
            ]
            names = names.union(*map(_names_in, kept))
        given = {_relation(each): found[each] for each in kept if each.op != "All"}
        conditions = {each: found[each] for each in kept if each.op == "All"}
        integers = {each: found[each] for each in found if isinstance(each, str) and each in names}
        sorts = Sorts(**{kind: frozenset(members & names) for kind, members in self._sorts.items()})
        try:
            for tree in (statement, *kept):
                sorts.of(tree)
        except SortError:
            return None
        claim = Claim(_relation(statement), tuple(given), frozenset(integers), tuple(conditions), sorts)
        return Translation(
            claim, {str(each): found for some in (given, conditions, integers) for each, found in some.items()}
        )

    def _hypotheses(self) -> Iterator[tuple[Expr | str, tuple[Given, ...]]]:
        pending: list[tuple[Term, tuple[Given, ...]]] = [(each.condition, (each,)) for each in self.goal.given]
        done = set[Term]()
        while pending := [pair for pair in (*self._certain.items(), *pending) if pair[0] not in done]:
            condition, reasons = pending[0]
            done.add(condition)
            scope, inner = opened(condition)
            if inner.op == "whole":
                yield self._name(inner.args[0], scope)[0], reasons
            elif self.opens or (not scope and rank(inner.args[0]) is Rank.NUMBER):
                yield self._expr(condition, ()), reasons

    def _expr(self, term: Term, scope: Scope) -> Expr:
        op = term.op
        if op == "num":
            value = Fraction(term.name)
            return literal(fmpq(value.numerator, value.denominator))
        if op == "const":
            return number(1) if term == DOT else node(term.name)
        if self.depth is Depth.POLYNOMIALS and is_transcendental(term):
            return self._unknown(term, scope)
        if op == "pow" and term.args[0] == E:
            return node("exp", self._expr(term.args[1], scope))
        if op in _SAME or op in ("fn", "cmp"):
            return node(term.name or op, *(self._expr(arg, scope) for arg in term.args))
        if op == "transpose":
            return self._expr(term.args[0], scope)
        if op == "mul" and (self.opens or all(rank(arg) is Rank.NUMBER for arg in term.args)):
            return self._product(term, scope)
        return (self._opened(term, scope) if self.opens else None) or self._unknown(term, scope)

    def _product(self, term: Term, scope: Scope) -> Expr:
        found, rows = list[Expr](), list[Expr]()
        for each in (each for each in term.args if each != DOT):
            tree = self._expr(each, scope)
            if rank(each) is Rank.VECTOR and rows:
                tree = node("dot", rows.pop(), tree)
            (rows if rank(each) is Rank.ROW else found).append(tree)
        return reduce(lambda a, b: node("mul", a, b), [*found, *rows])

    def _opened(self, term: Term, scope: Scope) -> Expr | None:
        op = term.op
        if op in _BINDERS:
            return self._binder(term, scope)
        if op == "ind":
            return node("Ind", self._expr(term.args[0], scope))
        if op == "mean" and "random" in term.args[0].key:
            return self._mean(term, scope)
        is_euclidean = (op == "inner" and not term.name) or (op == "norm" and term.name in self.euclidean)
        if is_euclidean and rank(term.args[0]) in (Rank.VECTOR, Rank.ROW):
            return node("dot" if op == "inner" else op, *(self._expr(arg, scope) for arg in term.args))
        return None

    def _mean(self, term: Term, scope: Scope) -> Expr:
        """Means that are written differently are conditioned on different things.

        Only one that is written as conditional is so under the law of the plain mean.
        """
        has_other_laws = any(not re.match(r"\(\)|\\mid|#\(sym:t<", label) for label in self._means)
        is_plain = len(self._means) == 1 or not (term.name or has_other_laws)
        label = Term("as", "random", (Term("blob", f"what {term.name} is given", term.args[1:]),))
        given = [] if is_plain else [self._unknown(label, scope)]
        body = self._expr(term.args[0], scope)
        return node("Prob", *body.args, *given) if body.op == "Ind" else node("Expect", body, *given)

    def _binder(self, term: Term, scope: Scope) -> Expr:
        """A set is taken as so many points, and an integral that the kernel cannot take as a weighted sum."""
        body, bound, domain = *term.args[:2], as_taken(term)
        inside, index = (*scope, (bound, domain)), var(f"i{len(scope) + 1}")
        if not is_enumerated(domain):
            return node(
                _BINDERS[term.op], self._expr(body, inside), index, *(self._expr(e, scope) for e in domain.args)
            )
        count = Term("blob", "the number of points", (domain,))
        certain = [for_all(scope, each) for each in (Term("whole", "", (count,)), compare(ONE, "<=", count))]
        certain += [for_all(inside, each) for each in membership(bound, domain) if term.op in ("sup", "inf")]
        if (
            domain.name.replace(" ", "") == r"@\in#"
            and (size := function("abs", *domain.args)).key in self.goal.relation.key
        ):
            certain.append(for_all(scope, compare(size, "==", count)))
        if term.op == "int":
            weight = Term("blob", "the weight of #", (bound,))
            body = mul(weight, body)
            certain += [for_all(inside, compare(ZERO, "<=", weight))] * (domain.op == "set")
        self._certain |= dict.fromkeys(certain, ())
        ends = number(1), self._expr(count, scope)
        return node("Sum" if term.op == "int" else _BINDERS[term.op], self._expr(body, inside), index, *ends)

    def _name(self, term: Term, scope: Scope) -> tuple[str, list[Expr]]:
        return self.names.of(term, scope, None if self._sequences.isdisjoint(heads(term)) else self._whole)

    def _unknown(self, term: Term, scope: Scope) -> Expr:
        name, positions = self._name(term, scope)
        if not name:
            return positions[0]
        if self.opens and bare(term).op == "event":
            self._sorts["events"].add(name)
        elif self.opens:
            self._sorts["random"] |= {name} if "random" in term.key else set()
            self._sorts["vectors"] |= {name} if rank(term) is not Rank.NUMBER else set()
        if (reasons := self._signs.nonnegative(term, scope)) is not None:
            self._certain.setdefault(for_all(scope, compare(ZERO, "<=", term)), tuple(reasons))
        if term.op == "ind" or (term.op == "mean" and term.args[0].op == "ind"):
            self._certain.setdefault(for_all(scope, compare(term, "<=", ONE)), ())
        return node(name + "[]", *positions) if positions else var(name)


def as_taken(binder: Term) -> Term:
    """Its domain, which is a `line` if the kernel can take the integral as it is."""
    body, bound, domain = binder.args
    is_line = (binder.op, domain.op) == ("int", "interval") and is_formula(body, bound)
    return Term("line", "", domain.args) if is_line else domain


def is_transcendental(term: Term) -> bool:
    """Whether it is a root, a power or a function of symbols, other than one that is linear in pieces."""
    is_power = term.op == "pow" and ((exponent := term.args[1].value) is None or exponent.denominator > 1)
    return (is_power or (term.op == "fn" and term.name not in ("abs", "min", "max"))) and not term.is_numeric


def is_formula(body: Term, bound: Term) -> bool:
    """Whether the variable enters by arithmetic alone."""
    return all(part.op in ARITHMETIC or part == bound or bound.name not in part.free for part in parts(body))


def _relation(condition: Expr) -> Relation:
    return Relation(condition.args, (condition.op,))


def _names_in(tree: Expr) -> frozenset[str]:
    return tree.free | {each.op.removesuffix("[]") for each in applications(tree)}
