"""A first look at the hypotheses on laws, which decide the probability space of a sketch."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from theorycheck.kernel.finite_models.hypotheses import masses
from theorycheck.kernel.finite_models.values import evaluated
from theorycheck.kernel.spelling import names_in
from theorycheck.search.models.budgets import Budget
from theorycheck.search.models.shapes import Shape
from theorycheck.search.models.sketches import Sketch, conditional_means
from theorycheck.search.models.spaces import Layout, Space
from theorycheck.syntax.claim import Claim
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.points import Entry


def sketched(claim: Claim, shape: Shape, may_draw: bool, budget: Budget) -> Sketch:
    """A sketch that has met the hypotheses on values. Raises `Rejected` if the shape will not do."""
    space, pinned = None, {}
    if claim.names & (claim.sorts.random | claim.sorts.events):
        survey = Sketch(claim, shape, None, may_draw, budget)
        space = Space(shape, _layout(survey))
        pinned = {name: x for name, x in survey.equations.solved.items() if not x.free and name in claim.variables}
    sketch = Sketch(claim, shape, space, may_draw, budget)
    for name, value in pinned.items():
        sketch.entries[Entry(name)] = evaluated(value, {})
    sketch.meet(sketch.hypotheses.on_values())
    return sketch


def _layout(survey: Sketch) -> Layout:
    means, assumed = conditional_means(survey.parts), survey.assumed_means
    known = _names(x for args in assumed for x in args[1:]) - _names(args[0] for args in assumed)
    found = Layout(conditioned_on=_names(x for args in means for x in args[1:]), known=known)
    survey.meet(map(survey.holds, survey.hypotheses.conditions(are_random=False)))
    for tree in survey.hypotheses.properties():
        if tree.op == "law" and not survey.may_draw:
            subject, law = tree.args
            support = list(masses(survey, law.op, [survey.number(arg) for arg in law.args]))
            if support and survey.number(subject).op == "var":
                found.supports |= dict.fromkeys(_labels(survey, [subject]), support)
        elif tree.op in ("independent", "iid"):
            members = [_labels(survey, member) for member in survey.members(tree.args)]
            found.families.append(members)
            is_one_sequence = len(tree.args) == 1
            if tree.op == "iid" or (is_one_sequence and survey.shape.variant("one law", (False, True))):
                found.copies += [(members[0], member) for member in members[1:]]
    return found


def _labels(survey: Sketch, member: Sequence[Expr]) -> list[str]:
    """The random names and terms that a member of a family reads."""
    names = frozenset[str]().union(*(x.free for x in survey.joint(member)[0])).intersection(survey.variables)
    return sorted({survey.variables[name].label for name in names if survey.variables[name].outcome})


def _names(trees: Iterable[Expr]) -> frozenset[str]:
    return frozenset[str]().union(*map(names_in, trees))
