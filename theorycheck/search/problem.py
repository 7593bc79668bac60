"""A goal as the strategies see it, and the steps that they propose."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from theorycheck.kernel.algebra import Atom, Poly
from theorycheck.kernel.context import Context
from theorycheck.kernel.goals import Goal, Lemma, Proof
from theorycheck.search import plans
from theorycheck.search.atom_kinds import ELEMENTARY
from theorycheck.search.samples import Samples, observed, samples_of
from theorycheck.syntax.claim import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import Expr, var

# What each atom and each term adds to the weight of a goal.
_SIZES = {"var": 2, "base": 2, "loggamma": 5, "binom_cdf": 14, "poisson_cdf": 12, "chi2_cdf": 12}
_ELEMENTARY_SIZE, _SPECIAL_SIZE = 3, 7
_INNER_TERM_SIZE = 0.3
_TERMS_EXPONENT = 0.7
_LEAST_WEIGHT = 2


class ProofStep(NamedTuple):
    """A plan with its cost. Cheaper steps are tried first."""

    cost: float
    plan: Proof
    fallback: Proof | None = None  # Takes the place of a plan that the kernel or the samples refuse.


class Problem:
    """A goal with its normal form, its sample points, and the lemmas on offer."""

    def __init__(self, goal: Goal, lemmas: Sequence[Lemma], keep_going: Callable[[], bool]) -> None:
        self.goal, self.context, self.signs = goal, goal.context, goal.signs
        self.lemmas, self.keep_going = lemmas, keep_going

    @cached_property
    def poly(self) -> Poly:
        """The normal form of the goal's formula."""
        return self.context.normal(self.goal.expr)

    @cached_property
    def samples(self) -> Samples:
        """Points of the context."""
        return samples_of(self.context)

    @cached_property
    def variables(self) -> list[Expr]:
        """The variables of the normal form."""
        return [var(name) for name in sorted(self.poly.free)]

    @cached_property
    def atoms(self) -> list[Atom]:
        """The atoms at every depth that hold a variable, inner ones first."""
        return [atom for atom in dict.fromkeys(self.poly.all_atoms()) if atom.expr.free]

    @cached_property
    def fact_atoms(self) -> list[Atom]:
        """The same for the facts of the context."""
        forms = (self.context.normal(fact.expr) for fact in self.context.facts)
        return [atom for atom in dict.fromkeys(a for form in forms for a in form.all_atoms()) if atom.expr.free]

    @cached_property
    def weight(self) -> float:
        """How hard the goal looks."""
        return _LEAST_WEIGHT if self.signs == ANY else weigh(self.context, self.poly)

    def seen(self, tree: Expr) -> int:
        """The signs that the tree seems to take: those at the sample points, unless fewer are evident."""
        return self.samples.signs(tree) or self.context.signs(tree)

    def cut(self, tree: Expr) -> Proof:
        """The split on the sign of the tree, written so that equal splits lead to the same goals."""
        plain = self.context.ranges.core(self.context.normal(tree))[1].primitive[1].expr
        return plans.split(Fact(plain if self.context.is_defined(plain) else tree, NONNEGATIVE))

    def share(self, facts: Iterable[Fact]) -> float:
        """The share of the sample points at which the facts all seem to hold."""
        columns = [[observed([value]) & fact.signs for value in self.samples[fact.expr]] for fact in facts]
        return sum(map(all, zip(*columns, strict=True))) / max(self.samples.count, 1)

    def guess(self, tree: Expr, strictly: bool = False) -> Fact | None:
        """The one-sided fact about the tree that the points suggest: strict if asked for and plausible."""
        signs = self.seen(tree)
        if signs & POSITIVE and signs & NEGATIVE:
            return None
        weak = NONPOSITIVE if signs & NEGATIVE else NONNEGATIVE
        return Fact(tree, weak & ~NULL if strictly and not signs & NULL else weak)


Strategy = Callable[[Problem], Iterator[ProofStep]]


def weigh(context: Context, poly: Poly) -> float:
    """How hard the sign of a form looks: its variables, functions and terms, without factors of evident sign."""
    core = context.ranges.core(poly)[1]
    atoms = {atom for atom in core.all_atoms() if atom.expr.free}
    sizes = (_SIZES.get(atom.op, _ELEMENTARY_SIZE if atom.op in ELEMENTARY else _SPECIAL_SIZE) for atom in atoms)
    inner = sum(len(part.terms) - 1 for atom in atoms for part in atom.parts)
    return _LEAST_WEIGHT + sum(sizes) + float(len(core.terms) ** _TERMS_EXPONENT) + _INNER_TERM_SIZE * inner
