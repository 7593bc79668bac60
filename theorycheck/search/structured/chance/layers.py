"""An integral of tail probabilities as a mean."""

from __future__ import annotations

from contextlib import suppress

from theorycheck.kernel.moves.fubini import layered
from theorycheck.kernel.spelling import canonical
from theorycheck.search.assembling import Missing
from theorycheck.search.primitives.range_views import primitive_of
from theorycheck.search.structured import closing
from theorycheck.search.structured.atoms import atoms_of
from theorycheck.search.structured.chance.steps import chain, line_in, mean_of, recast
from theorycheck.search.structured.scene import SETBACKS, Scene
from theorycheck.syntax.claim import POSITIVE, Claim, Fact, as_relation
from theorycheck.syntax.expr import ZERO, Expr, infinity, node, var
from theorycheck.syntax.traversal import substitute

_STEPS = 300


def as_mean(scene: Scene, integral: Expr) -> Expr | None:
    """The integral of g(t)*Prob(X > t) as the mean of a primitive of g. This also shows that it has a value."""
    if integral.op != "Integral" or integral.is_scalar or scene.known.sure is not None:
        return None
    scope, ends = scene.branch(), integral.args[2:]
    if not any(map(infinity, ends)):
        scope.show(node("<=", *ends), 1)
    inner, t = scope.between(integral)
    body = inner.term(integral, t)
    weight, event, tail = _tail(inner, body, t)
    plain = canonical(node("Integral", node("mul", weight, mean_of(node("Ind", event))), t, *ends))
    mean = scope.checked(layered, plain)
    scope.show_value(form := mean_of(_primitive(scope, mean.args[0])))
    recast(scope, mean, form.args[0])

    inner.show_value(body)
    inner.show(node(">=", weight, ZERO), 1)
    scope.make("layers", plain, t.name, tuple(inner.moves))
    recast(inner, tail, node("Ind", event))
    inner.show(node("==", body, inner.term(plain, t)), 1)
    scope.make("integrands", node("==", integral, plain), t.name, tuple(inner.moves))
    chain(scope, integral, plain, mean, form)
    scene.keep(node("==", integral, form), scope)
    return form


def with_value(scene: Scene, integral: Expr) -> None:
    """Show that an integral of tail probabilities has a value."""
    if (form := as_mean(scene, integral)) is not None:
        scene.define(integral, form)


def _tail(scene: Scene, body: Expr, t: Expr) -> tuple[Expr, Expr, Expr]:
    """The weight, the event as X > t, and its probability as it stands in the integrand."""
    for tail in (atom for atom in atoms_of(body) if atom.op == "Expect" and atom.args[0].op == "Ind"):
        event = tail.args[0].args[0]
        if event.op in ("<", "<=", ">", ">=") and t.name in event.free:
            weight, rest = line_in(scene, body, tail)
            small, large = event.args if event.op in ("<", "<=") else event.args[::-1]
            slope, level = line_in(scene, small - large, t)
            if rest is ZERO and scene.can_show(node(">", slope, ZERO)):
                reach = large if small is t else scene.atoms.reveal(scene.atoms.poly(-level / slope).expr)
                return weight, node(event.op.replace("<", ">"), reach, t), tail
    raise Missing(f"{body} is no weighted tail")


def _primitive(scene: Scene, integral: Expr) -> Expr:
    """An explicit formula that is then known to equal the integral up to a random end."""
    weight, t, lower, upper = integral.args
    weight, start, y = scene.atoms.hide(weight), scene.atoms.hide(lower), var(scene.work.new_name("y"))
    names = (weight.free - t.free) | start.free
    facts = [fact for fact in scene.facts() if fact.hidden.free <= names]
    given = (as_relation(node("<=", start, y)), *(fact.hidden for fact in facts))
    primitive = primitive_of(
        "Integral", closing.signs_context(scene, names).assume(Fact(t - start, POSITIVE)), weight, t
    )
    if primitive is None:
        raise Missing(f"{weight} has no known primitive")
    rise = substitute(primitive, {t.name: y})
    for value in (rise - substitute(primitive, {t.name: start}), rise):
        claim = Claim(as_relation(node("==", node("Integral", weight, t, start, y), value)), given)
        with suppress(*SETBACKS):
            if (lemma := scene.work.lemma(claim, _STEPS)) is not None:
                scene.show(node("<=", lower, upper), 1)
                scene.make(
                    "apply", lemma, tuple(upper if x == y.name else scene.atoms.meaning(x) for x in claim.variables)
                )
                return canonical(substitute(scene.atoms.reveal(value), {y.name: upper}))
    raise Missing(f"{integral} could not be evaluated")
