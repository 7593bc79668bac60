"""The lemmas on offer, indexed by the functions that they bound, and their instances at an atom."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from theorycheck.kernel.algebra import Atom
from theorycheck.kernel.axioms import AXIOMS, axiom
from theorycheck.kernel.context import Context
from theorycheck.kernel.goals import Lemma
from theorycheck.search import library
from theorycheck.search.atom_kinds import WAVES
from theorycheck.search.problem import Problem
from theorycheck.syntax.claim import POSITIVE, Claim, Fact
from theorycheck.syntax.expr import PI, Expr, var
from theorycheck.syntax.operators import ARITY
from theorycheck.syntax.traversal import substitute, subtrees

_MAX_UNMATCHED = 2
_MOSTLY = 0.08


class LemmaUse(NamedTuple):
    """A use of a lemma, what it gives, and those of its hypotheses that fail at some points."""

    lemma: Lemma
    values: dict[str, Expr]
    conclusions: list[Fact]
    doubtful: list[Fact]


@lru_cache(maxsize=1024)
def patterns(claim: Claim) -> list[Expr]:
    """The applications of functions in a claim's statement, which an atom may match."""
    trees = (tree for side in claim.statement.sides for tree in subtrees(side))
    return list(dict.fromkeys(tree for tree in trees if tree.op in ARITY and tree.free))


def _match(problem: Problem, pattern: Expr, args: list[Expr]) -> dict[str, Expr] | None:
    """Values for the pattern's variables that give it these arguments. Each argument may fix one, linearly."""
    values: dict[str, Expr] = {}
    context = problem.context
    for wanted, arg in sorted(zip(pattern.args, args, strict=True), key=lambda pair: len(pair[0].free)):
        unknown = sorted(wanted.free - values.keys())
        if not unknown and not context.equal(substitute(wanted, values), arg):
            return None
        if unknown:
            line = Context.of().normal(wanted).linear_in(unknown[0])
            if len(unknown) > 1 or line is None:
                return None
            slope, intercept = (substitute(part.expr, values) for part in line)
            values[unknown[0]] = context.normal((arg - intercept) / slope).expr
    return values


def spellings(atom: Atom) -> Iterator[tuple[str, list[Expr]]]:
    """The atom as the function that a lemma may speak of, with the arguments that the normal form moved."""
    args = [part.expr for part in atom.parts]
    yield atom.op, args
    if atom.op in ("loggamma", "digamma", "polygamma"):
        yield from ((atom.op, [*args[:-1], args[-1] + shift]) for shift in (-1, 1))
    if atom.op in ("Phi", "exp"):
        yield atom.op, [-args[0]]
    if atom.op in WAVES:
        start = args[0] + PI / 2 if atom.op == "cos" else args[0]
        yield from (("sin", [start + turns * PI]) for turns in (0, 1, -1, 2, -2))


def on_offer(problem: Problem, function: str) -> list[Lemma]:
    """The lemmas that may bound a function: the caller's, the library's, and for special functions the axioms."""
    axioms = [] if function in ("exp", "log") else list(map(axiom, AXIOMS))
    return [*problem.lemmas, *library.about(function), *axioms]


def _may_fail(problem: Problem, fact: Fact) -> bool:
    """Whether a point speaks against the fact, or it is strict between integers, where samples miss the one tie."""
    context = problem.context
    is_tight = fact.signs == POSITIVE and context.ranges.is_whole(context.normal(fact.expr)) and not context.holds(fact)
    return is_tight or not problem.samples.allow(fact)


def instances(problem: Problem, offered: list[Lemma], calls: Iterable[tuple[str, list[Expr]]]) -> Iterator[LemmaUse]:
    """Each use of a lemma that speaks of one of the calls and whose hypotheses look true at many points."""
    seen = set()
    for lemma, (op, args) in product(offered, calls):
        claim = lemma.claim
        for matched in (_match(problem, pattern, args) for pattern in patterns(claim) if pattern.op == op):
            unmatched = [name for name in claim.variables if matched is not None and name not in matched]
            if matched is None or len(unmatched) > _MAX_UNMATCHED:
                continue
            for choice in product(map(var, sorted(problem.goal.names)), repeat=len(unmatched)):
                table = matched | dict(zip(unmatched, choice, strict=True))
                values = tuple(table[name] for name in claim.variables)
                if (lemma.name, values) in seen:
                    continue
                seen.add((lemma.name, values))
                is_whole = all(
                    problem.context.ranges.is_whole(problem.context.normal(table[n])) for n in claim.integers
                )
                doubtful = [f for fact in claim.hypotheses() if _may_fail(problem, f := fact.substitute(table))]
                if is_whole and (not doubtful or problem.share(doubtful) > _MOSTLY):
                    conclusions = [fact.substitute(table) for fact in claim.statement.facts()]
                    yield LemmaUse(lemma, table, conclusions, doubtful)
