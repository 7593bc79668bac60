"""A demand cut into pieces without kinks or jumps, so that an extreme at one of them lies on a piece's boundary."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from theorycheck.constants.question import Question
from theorycheck.kernel.algebra import TooLarge
from theorycheck.kernel.binders import body_at, inside, span
from theorycheck.kernel.context import Context
from theorycheck.kernel.goals import Rejected
from theorycheck.kernel.limits import limit
from theorycheck.kernel.numerics.derivatives import NoDerivative
from theorycheck.kernel.numerics.points import estimate
from theorycheck.search.primitives.range_views import primitive_of
from theorycheck.search.roots import roots
from theorycheck.search.samples import samples_of
from theorycheck.syntax.claim import NONNEGATIVE, POSITIVE, Fact
from theorycheck.syntax.expr import ZERO, Expr, fresh, infinity
from theorycheck.syntax.operators import Trait, having
from theorycheck.syntax.traversal import outer_subtrees, replace_outer, substitute

MAX_PIECES = 16
_KINKS = having(Trait.KINK)


class SmoothPiece(NamedTuple):
    """The constant must keep `gap` nonnegative wherever `facts` hold. `named` are the floors that became integers."""

    gap: Expr
    facts: tuple[Fact, ...]
    integers: frozenset[str]
    named: tuple[tuple[str, Expr], ...] = ()

    @property
    def context(self) -> Context:
        """The points of the piece."""
        return Context.of(self.facts, self.integers)

    @property
    def free(self) -> frozenset[str]:
        """The variables, the constant among them."""
        return self.gap.free.union(*(fact.expr.free for fact in self.facts))

    def replacing(self, old: Expr, new: Expr, *facts: Fact) -> SmoothPiece:
        """The part where the facts hold, and so one subtree equals another."""
        kept = (Fact(replace_outer(fact.expr, old, new), fact.signs) for fact in self.facts)
        return self._replace(gap=replace_outer(self.gap, old, new), facts=(*kept, *facts))


def pieces(question: Question) -> list[SmoothPiece]:
    """Pieces that cover the question's demands. Past `MAX_PIECES`, kinks are left in."""
    done: list[SmoothPiece] = []
    waiting = []
    for demand in question.demands():
        facts = tuple(fact for hypothesis in demand.given for fact in hypothesis.facts())
        waiting.append(SmoothPiece(demand.comparison.facts()[0].expr, facts, question.claim.integers - {question.name}))
    while waiting:
        piece = waiting.pop(0)
        parts = (part for tree in (piece.gap, *(fact.expr for fact in piece.facts)) for part in outer_subtrees(tree))
        kink = next(
            (part for part in parts if part.op in _KINKS and part.free and question.name not in part.free), None
        )
        if kink is None or len(done) + len(waiting) + 2 > MAX_PIECES:
            done.append(piece)
        else:
            waiting += [part for part in _cut(piece, kink) if not part.context.is_empty]
    return done


def threshold_formula(question: Question, piece: SmoothPiece) -> Expr | None:
    """A formula for the value of the constant at which the gap closes, if there is just one."""
    context = piece.context.assume(*(fact for hypothesis in question.eligible for fact in hypothesis.facts()))
    found = roots(context, _evaluated(context, piece.gap), question.name)
    found = [root for root in found if root.side == question.side] if len(found) > 1 else found
    return found[0].value if len(found) == 1 else None


def _cut(piece: SmoothPiece, kink: Expr) -> Iterator[SmoothPiece]:
    first, last = kink.args[0], kink.args[-1]
    if kink.op == "abs":
        yield from (piece.replacing(kink, branch, Fact(branch, NONNEGATIVE)) for branch in (first, -first))
    elif kink.op in ("min", "max"):
        for low, high in ((first, last), (last, first)):
            yield piece.replacing(kink, low if kink.op == "min" else high, Fact(high - low, NONNEGATIVE))
    else:
        whole = fresh(kink.op, piece.free)
        excess = first - whole if kink.op == "floor" else whole - first
        piece = piece.replacing(kink, whole, Fact(excess, NONNEGATIVE), Fact(1 - excess, POSITIVE))
        yield piece._replace(integers=piece.integers | whole.free, named=(*piece.named, (whole.name, kink)))


def _evaluated(context: Context, gap: Expr) -> Expr:
    """The formula with each sum and integral in closed form, where that is found and has the right value at a point."""
    samples = samples_of(context)
    for part in [part for part in outer_subtrees(gap) if part.op in ("Sum", "Integral") and samples.count]:
        t = fresh("t", context.names | gap.free)
        with suppress(Rejected, TooLarge, NoDerivative):
            scope = inside(context, part, t)
            if (primitive := primitive_of(part.op, scope, body_at(part, t), t)) is None:
                continue
            start, stop = (_at_end(scope, primitive, t, end) for end in span(part))
            point = samples.point(0, part.free)
            closed, seen = (estimate(tree, point) for tree in (stop - start, part))
            if closed.is_finite() and seen.is_finite() and closed.overlaps(seen):
                gap = replace_outer(gap, part, stop - start)
    return gap


def _at_end(scope: Context, primitive: Expr, t: Expr, end: Expr) -> Expr:
    """Where a limit is out of reach, 0 is the likeliest."""
    try:
        return (
            limit(scope, primitive, t, end, -infinity(end)) if infinity(end) else substitute(primitive, {t.name: end})
        )
    except Rejected:
        return ZERO
