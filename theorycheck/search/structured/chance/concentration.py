"""Tails, exponential moments and maxima, from bounds on moment generating functions."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from theorycheck.kernel.spelling import canonical
from theorycheck.search.assembling import Missing
from theorycheck.search.structured import closing, library
from theorycheck.search.structured.atoms import atoms_of
from theorycheck.search.structured.averaging import Averaging
from theorycheck.search.structured.chance.generating import Bounding, Way, stated_rates
from theorycheck.search.structured.chance.plainer import in_plain_terms
from theorycheck.search.structured.chance.spans import above, parts_of, tidy
from theorycheck.search.structured.chance.steps import CHANCE, mean_of, pull_out, speaks_of
from theorycheck.search.structured.forms import plainest
from theorycheck.search.structured.scene import SETBACKS, Scene
from theorycheck.syntax.claim import ANY, SIGNS, SYMBOLS
from theorycheck.syntax.expr import ONE, ZERO, Expr, call, fresh, node, total
from theorycheck.syntax.traversal import substitute, subtrees

_MARK = "concentration"


def concentration(scene: Scene, goal: Expr, effort: int) -> None:
    """Bound a probability, the mean of an exponential or that of a maximum, in each way in turn."""
    if _MARK in scene.marks or scene.known.sure is not None or not closing.is_comparison(scene, goal):
        return
    for mean in (atom for atom in atoms_of(goal) if atom.op == "Expect" and atom not in scene.frozen):
        method = _METHODS.get(mean.args[0].op) if goal.op not in ("==", "!=") else None
        for way in _ways(scene, goal) if method else ():
            if method and not scene.holds(goal) and scene.is_due(_MARK, goal, mean, way):
                with suppress(*SETBACKS):
                    scope = scene.branch()
                    scope.marks.add(_MARK)
                    method(scope, goal, mean, way)
                    scope.frozen.add(mean)
                    _close(scope, goal, effort)
                    scene.keep(goal, scope)


def _ways(scene: Scene, goal: Expr) -> list[Way]:
    """Those that the claim suggests, the likeliest first."""
    parts = [part for tree in (goal, *scene.work.claim.trees) for part in subtrees(tree)]
    moments = [part.args[0] for tree in scene.work.claim.trees[1:] for part in subtrees(tree) if part.op == "Expect"]
    stated = [Way.STATED] if any(body.op == "exp" for body in moments) else []
    if any(part.op == "Var" or (part.op == "Expect" and part.args[0].op == "pow") for part in parts):
        return [*stated, Way.VARIANCE, Way.SQUARE, Way.RANGE]
    return [*stated, Way.RANGE, Way.SQUARE, Way.VARIANCE]


def _close(scene: Scene, goal: Expr, _effort: int) -> None:
    for atom in atoms_of(goal):
        if atom.op == "Expect" and atom.args[0].op == "exp" and atom in scene.frozen:
            with suppress(*SETBACKS):
                Averaging(scene, atom).compare(atom, ">", ZERO, 0)
        elif atom not in scene.frozen and scene.is_number(atom):
            plainest(scene, atom)
    for method in (closing.linearly, in_plain_terms):
        if not scene.holds(goal):
            method(scene, goal)
    if not scene.holds(goal):
        raise Missing(f"{goal} does not follow from the bound")


def as_multiple(scene: Scene, tree: Expr) -> tuple[Expr, Expr, Expr]:
    """A fixed slope, a random core and a fixed rest that are known to make up the tree. Sums are joined into one."""
    parts, rest = parts_of(scene, tree, scene.is_random)
    if not parts:
        raise Missing(f"{tree} is not random")
    (first, slope), *others = parts.items()
    sign = -ONE if scene.branch().can_show(node("<", slope, ZERO)) else ONE
    slope = tidy(scene, sign * slope)
    shares = {part: tidy(scene, factor / slope) if others else sign for part, factor in parts.items()}
    core = total(share * part for part, share in shares.items())
    if core.op != "Sum" and all(part.op == "Sum" and part.args[2:] == first.args[2:] for part in parts):
        index = fresh("j", scene.known.names | scene.work.taken)
        body = total(share * substitute(part.args[0], {part.args[1].name: index}) for part, share in shares.items())
        scene.show_value(joined := canonical(node("Sum", body, index, *first.args[2:])))
        core = Averaging(scene, joined).compare(joined, "==", core, 0).args[0]
    return slope, core, rest


def _simplified(scene: Scene, tree: Expr) -> Expr:
    """A plainer formula that is known to be at least this one: its sums worked out, or bounded by a hypothesis."""
    scene.show_value(tree)
    form = tidy(scene, plainest(scene, tree))
    for atom in scene.focus(tree):
        if atom.op == "Sum" and scene.is_number(atom) and not scene.is_random(atom):
            plainest(scene, atom)
    found = above(scene, form, lambda part: any(atom.op == "Sum" for atom in atoms_of(part)))
    scene.show(node("<=", tree, form := form if found is None else found), 1)
    return form


def _of_exponential(scene: Scene, _goal: Expr, mean: Expr, way: Way) -> None:
    slope, core, rest = as_multiple(scene, mean.args[0].args[0])
    given = mean.args[1:]
    if way is Way.STATED and core.op != "Sum":
        raise Missing("nothing is gained")
    bounding = Bounding(way, slope)
    profile = bounding.of(scene, core, given)
    bounding = bounding._replace(scale=profile.scale, proves=True)
    scene.show_value(bounding.weight)
    found = bounding.claim(core, bounding.of(scene, core, given), given)
    factor = ONE if rest is ZERO else call("exp", rest)
    equal = pull_out(scene, mean, factor, found.args[0])
    exponent = found.args[1].args[0]
    plain = tidy(scene, plainest(scene, exponent))
    scene.show(same := node("==", exponent, plain), 1)
    goal = node("<=", mean, call("exp", plain + rest))
    closing.conclude(scene, goal, [found, node("==", mean, equal), same])


def _of_probability(scene: Scene, goal: Expr, mean: Expr, way: Way) -> None:
    if len(mean.args) > 1 or not (speaks_of(scene, *CHANCE) or way is Way.STATED):
        raise Missing("there is nothing to concentrate")
    small, large = goal.args if goal.op in ("<", "<=") else goal.args[::-1]
    if mean in atoms_of(small):
        tail(scene, mean.args[0].args[0], way)
    else:
        other = _probability(event := _denied(mean.args[0].args[0]))
        tail(scene, event, way)
        Averaging(scene, mean).compare(mean, ">=", ONE - other, 1)


def _probability(event: Expr) -> Expr:
    return mean_of(node("Ind", event))


def _denied(event: Expr) -> Expr:
    op, args = event.op, event.args
    if op in SIGNS:
        return node(SYMBOLS[ANY ^ SIGNS[op]], *args)
    if op in ("and", "All"):
        return node("or", *map(_denied, args)) if op == "and" else node("Any", _denied(args[0]), *args[1:])
    return args[0] if op == "not" else node("not", event)


def tail(scene: Scene, event: Expr, way: Way) -> Expr:
    """A bound that the probability of the event is then known not to exceed."""
    scene.show_value(mean := _probability(event := canonical(event)))
    if event.op == "Any":
        return _union(scene, event, way)
    cover = _cover(event)
    if cover is None:
        return _chernoff(scene, event, way)
    bound = total(tail(scene, part, way) for part in cover)
    Averaging(scene, mean).compare(mean, "<=", total(map(_probability, cover)), 1)
    scene.show(node("<=", mean, bound), 0)
    return bound


def _cover(event: Expr) -> list[Expr] | None:
    """Simpler events, one of which occurs if this one does."""
    op, args = event.op, event.args
    if op in ("or", "not"):
        return list(args) if op == "or" else None if _denied(args[0]) is event else [_denied(args[0])]
    if op in ("<", "<="):
        return [node(op.replace("<", ">"), *args[::-1])] if any(a.op in ("abs", "Max", "Min") for a in args) else None
    if op in (">", ">=") and args[0].op == "abs":
        return [node(op, side, args[1]) for side in (args[0].args[0], -args[0].args[0])]
    if op in (">", ">=") and args[0].op == "Max" and args[0].args[1].name not in args[1].free:
        return [node("Any", node(op, args[0].args[0], args[1]), *args[0].args[1:])]
    return None


def _union(scene: Scene, event: Expr, way: Way) -> Expr:
    inner, index = scene.inside(event)
    part = inner.term(event, index)
    inner.show_value(part)
    bound = tail(inner, part, way)
    scene.keep_every(
        canonical(node("All", node("<=", _probability(part), bound), index, *event.args[2:])), index, inner
    )
    bounds = canonical(node("Sum", bound, index, *event.args[2:]))
    found = library.use(scene, "union-of-bounds", 0, A=event, c=bounds, m=event.args[2], n=event.args[3])
    scene.show(node("<=", found.args[0], form := plainest(scene, bounds)), 0)
    return form


def _chernoff(scene: Scene, event: Expr, way: Way) -> Expr:
    if event.op not in ("<", "<=", ">", ">="):
        raise Missing(f"{event} is no tail")
    small, large = event.args if event.op in ("<", "<=") else event.args[::-1]
    slope, core, rest = as_multiple(scene, large - small)
    scene.show(node(">", slope, ZERO), 0)
    level = tidy(scene, -rest / slope)
    markov = partial(_markov, scene, event, core, level)
    if way is Way.STATED:
        return _at_stated_rate(scene, core, level, markov)
    profile = Bounding(way).of(scene, core)
    gap = tidy(scene, plainest(scene, level) - _simplified(scene, profile.mean))
    scene.show(node(">=", gap, ZERO), 1)
    spread = _simplified(scene, profile.spread)
    scene.show(node(">=", spread, ZERO), 2)
    scene.show(node(">", spread + profile.scale * gap, ZERO), 1)
    terms = {"t": gap, "w": spread, "c": profile.scale}
    rate = library.use(scene, "chernoff-rate", 1, **terms).args[0].args[1]
    bounding = Bounding(way, rate, profile.scale, proves=True)
    scene.show_value(bounding.weight)
    found = bounding.claim(core, bounding.of(scene, core))
    markov(rate)
    terms |= {"P": _probability(event), "M": found.args[0], "s": level, "u": profile.mean, "v": profile.spread}
    return library.use(scene, "chernoff-exponent", 1, l=rate, q=bounding.weight, **terms).args[1]


def _markov(scene: Scene, event: Expr, core: Expr, level: Expr, rate: Expr) -> Expr:
    return library.use(scene, "exponential-markov", 1, A=event, X=core, s=level, l=rate)


def _at_stated_rate(scene: Scene, core: Expr, level: Expr, markov: Callable[[Expr], Expr]) -> Expr:
    for rate in stated_rates(scene, core):
        if scene.can_show(node(">=", rate, ZERO), 1):
            bounding = Bounding(Way.STATED, rate, proves=True)
            found = bounding.claim(core, bounding.of(scene, core))
            exponent = found.args[1].args[0]
            plain = _simplified(scene, exponent)
            first = markov(rate)
            goal = node("<=", first.args[0], call("exp", plain - rate * level))
            closing.conclude(scene, goal, [first, found, node("<=", exponent, plain)])
            return goal.args[1]
    raise Missing("no hypothesis states a rate")


_METHODS = {"Ind": _of_probability, "exp": _of_exponential}
