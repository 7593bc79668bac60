"""A set of points, given by facts, and what is evident on it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache, reduce

from theorycheck.kernel import binders
from theorycheck.kernel.algebra import Poly, TooLarge, exponent
from theorycheck.kernel.factoring import is_zero
from theorycheck.kernel.normal import Normaliser
from theorycheck.kernel.numerics import points
from theorycheck.kernel.numerics.evaluators import enclose
from theorycheck.kernel.numerics.functions import FUNCTIONS, KNOWN_BINDERS, Cases
from theorycheck.kernel.numerics.reals import signs_of
from theorycheck.kernel.precision import at_kernel_precision
from theorycheck.kernel.ranges import Ranges
from theorycheck.kernel.signs import plus, times, to_power, within
from theorycheck.syntax.claim import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NULL, POSITIVE, Fact, mirror
from theorycheck.syntax.expr import OO, Expr, number
from theorycheck.syntax.traversal import operands, outer_subtrees


class Context:
    """The points at which every fact has a value and holds, and the integer variables are whole.

    A fact that is evident from earlier ones is left out of `facts`. Nothing changes after construction but caches,
    which are filled at one precision, so what is evident depends only on how the context was built.
    """

    @at_kernel_precision
    def __init__(self, parent: Context | None, facts: Iterable[Fact], integers: frozenset[str]) -> None:
        self.integers = integers
        self.facts: tuple[Fact, ...] = parent.facts if parent else ()
        self.ranges: Ranges = Ranges(integers, parent.ranges if parent else None)
        self._defined: set[Expr] = set(parent._defined) if parent else set()
        self._learnt: set[tuple[Expr, int, Expr | None]] = set(parent._learnt) if parent else set()
        self._children: dict[tuple[tuple[Fact, ...], frozenset[str]], Context] = {}
        self._forget_answers()
        for fact in facts:
            self._absorb(fact)
        # What was just learnt may give earlier facts a simpler normal form.
        for fact in self.facts:
            self._learn(fact)
        self.ranges.propagate()
        self._forget_answers()
        if any([self._learn(fact) for fact in self.facts]):  # noqa: C419  (each fact must be learnt)
            self.ranges.propagate()
            self._forget_answers()

    @staticmethod
    @lru_cache(maxsize=2048)
    def of(facts: tuple[Fact, ...] = (), integers: frozenset[str] = frozenset()) -> Context:
        """The context of these facts."""
        return Context(None, sorted(facts, key=lambda fact: (len(fact.expr.free), fact.expr.depth)), integers)

    def assume(self, *facts: Fact, integers: Iterable[str] = ()) -> Context:
        """The part where the facts also have a value and hold, and these variables are also whole."""
        key = facts, self.integers.union(integers)
        if key not in self._children:
            is_known = key[1] == self.integers and all(self.is_defined(f.expr) and self.holds(f) for f in facts)
            self._children[key] = self if is_known else Context(self, *key)
        return self._children[key]

    def _forget_answers(self) -> None:
        self._normal = Normaliser(self.ranges)
        self._signs: dict[Expr, int] = {}
        self._gaps: dict[Expr, Expr | None] = {}

    def _absorb(self, fact: Fact) -> None:
        for tree in outer_subtrees(fact.expr):
            if tree not in self._defined and tree.op in FUNCTIONS:
                for condition in FUNCTIONS[tree.op].necessary(*tree.args):
                    self._state(condition)
        if fact.signs != ANY and not within(self.ranges.signs(self.normal(fact.expr)), fact.signs):
            self._state(fact)
        else:
            gaps = (tree for tree in outer_subtrees(fact.expr) if tree.args and tree not in self._defined)
            self.facts += tuple(Fact(tree, ANY) for tree in gaps if not self.is_empty and not self._has_value(tree))
        self._defined.update(outer_subtrees(fact.expr))

    def _state(self, fact: Fact) -> None:
        poly = self.normal(fact.expr)
        if not self.is_empty and fact not in self.facts and not within(self.ranges.signs(poly), fact.signs):
            self.facts = (*(old for old in self.facts if not self._supersedes(poly, fact.signs, old)), fact)
            self._learn(fact)

    def _supersedes(self, poly: Poly, signs: int, old: Fact) -> bool:
        """Whether a new lower bound on a polynomial makes an old one idle. The ranges keep what it said."""
        if {signs, old.signs} - {POSITIVE, NONNEGATIVE} or any(atom.op != "var" for atom in poly.atoms):
            return False
        other = self.normal(old.expr)
        if not poly.atoms or other.atoms != poly.atoms or poly.ordered[0][0] not in other.terms:
            return False
        ratio = other.terms[poly.ordered[0][0]] / poly.ordered[0][1]
        slack = (other - poly.scale(ratio)).rational
        return ratio > 0 and slack is not None and within(plus(signs, signs_of(slack)), old.signs)

    def _learn(self, fact: Fact) -> bool:
        poly = self.normal(fact.expr)
        if fact.signs == ANY or self.is_empty:
            return False
        # A fact says more once the signs of some of its factors are known.
        core = self.ranges.core(poly)[1]
        lesson = (poly.expr, fact.signs, core.expr)
        if lesson in self._learnt or (core.rational is not None and (*lesson[:2], None) in self._learnt):
            return False
        self._learnt.update((lesson, (*lesson[:2], None)))
        self.ranges.learn(poly, fact.signs)
        self._forget_answers()
        return True

    @property
    def is_empty(self) -> bool:
        """Whether the facts evidently contradict each other."""
        return self.ranges.is_empty

    @cached_property
    def names(self) -> frozenset[str]:
        """The variables that the context knows something of, also through facts that it no longer lists."""
        return self.integers.union(*(tree.free for tree in self._defined), *(fact.expr.free for fact in self.facts))

    def normal(self, tree: Expr) -> Poly:
        """The normal form, which has the tree's value wherever the tree has one."""
        return self._normal(tree)

    def equal(self, left: Expr, right: Expr) -> bool:
        """Whether the trees evidently agree wherever both have a value."""
        try:
            return left is right or is_zero(self.normal(left) - self.normal(right))
        except TooLarge:
            return False

    @at_kernel_precision
    def signs(self, tree: Expr) -> int:
        """The signs that the tree may have where it has a value."""
        if tree.rational is not None:
            return signs_of(tree.rational)
        if tree not in self._signs:
            poly = self.normal(tree)
            signs = self.ranges.signs(poly)
            if signs not in (NEGATIVE, NULL, POSITIVE) and tree is not poly.expr:
                signs &= enclose(tree, self.ranges.box(tree.free)).signs
            is_unreduced = any(a.op in ("sin", "cos") or (a.op == "base" and p > 1) for m in poly.terms for a, p in m)
            if signs not in (NEGATIVE, NULL, POSITIVE) and is_unreduced and self.equal(tree, number(0)):
                signs &= NULL
            if signs not in (NEGATIVE, NULL, POSITIVE) and not tree.free:
                signs &= _closed_signs(tree)
            self._signs[tree] = signs
        return self._signs[tree]

    def follows(self, tree: Expr, given: Mapping[Expr, int], signs: int) -> bool:
        """Whether the tree's sign is among these, by its structure and the given signs of some parts."""
        # Asking the ranges about every part is slow, and needed only to rule out zero.
        strict = (NEGATIVE, NULL, POSITIVE)
        return any(
            within(self._structural(tree, given, e), signs) for e in ((*strict, NONNEGATIVE, NONPOSITIVE), strict)
        )

    def _structural(self, tree: Expr, given: Mapping[Expr, int], enough: tuple[int, ...]) -> int:
        op, args, signs = tree.op, tree.args, given.get(tree, ANY)
        power = args[1].rational if op == "pow" else None
        if power is not None:
            signs &= to_power(given.get(args[0], ANY), exponent(power))
        if signs in enough:
            return signs
        parts = (self._structural(arg, given, enough) for arg in args)
        if op in ("add", "mul"):
            signs &= reduce(plus if op == "add" else times, parts)
        elif op == "div":
            signs &= times(next(parts), to_power(next(parts), -1))
        elif op in ("neg", "sqrt"):
            signs &= mirror(next(parts)) if op == "neg" else next(parts) & NONNEGATIVE
        elif power is not None:
            signs &= to_power(next(parts), exponent(power))
        return signs if signs in enough else signs & self.ranges.signs(self.normal(tree))

    def holds(self, fact: Fact) -> bool:
        """Whether the fact is evident wherever its formula has a value."""
        return self.is_empty or fact in self.facts or fact.signs == ANY or within(self.signs(fact.expr), fact.signs)

    def meets(self, cases: Cases) -> bool:
        """Whether one of the cases is evident."""
        return any(all(map(self.holds, case)) for case in cases)

    def is_defined(self, tree: Expr) -> bool:
        """Whether the tree evidently has a value at every point."""
        return self.is_empty or self.gap(tree) is None

    def gap(self, tree: Expr) -> Expr | None:
        """The first subtree that does not evidently have a value although its arguments do."""
        if tree is OO:
            return tree
        if not tree.args or tree.rational is not None or tree in self._defined:
            return None
        if tree not in self._gaps:
            gap = next(filter(None, map(self.gap, operands(tree))), None)
            self._gaps[tree] = gap or (None if self._has_value(tree) else tree)
        return self._gaps[tree]

    def _has_value(self, tree: Expr) -> bool:
        if tree.op in KNOWN_BINDERS:
            return binders.has_value(self, tree)
        return tree.op in ("add", "neg", "mul") or (
            tree.op in FUNCTIONS and self.meets(FUNCTIONS[tree.op].domain(*tree.args))
        )


@lru_cache(maxsize=4096)
def _closed_signs(tree: Expr) -> int:
    try:
        return points.sign(tree, {})
    except points.Undefined:
        return ANY
