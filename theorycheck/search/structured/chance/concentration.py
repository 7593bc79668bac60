"""Tails, exponential moments and maxima, from bounds on moment generating functions."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import permutations

from theorycheck.kernel.spelling import canonical, place
from theorycheck.search.assembling import Missing
from theorycheck.search.structured import closing, library
from theorycheck.search.structured.atoms import atoms_of
from theorycheck.search.structured.averaging import Averaging
from theorycheck.search.structured.chance.generating import Bounding, Way, stated_rates
from theorycheck.search.structured.chance.plainer import in_plain_terms, simplified, take_equations
from theorycheck.search.structured.chance.spans import parts_of, tidy
from theorycheck.search.structured.chance.steps import CHANCE, easily, mean_of, pull_out, speaks_of
from theorycheck.search.structured.forms import plainest
from theorycheck.search.structured.scene import SETBACKS, Scene
from theorycheck.search.structured.sizes import dominate
from theorycheck.syntax.claim import ANY, SIGNS, SYMBOLS
from theorycheck.syntax.expr import ONE, ZERO, Expr, call, fresh, node, total
from theorycheck.syntax.operators import INDEX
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
                    take_equations(scope)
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
    parts = _telescoped(scene, parts)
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


def _telescoped(scene: Scene, parts: dict[Expr, Expr]) -> dict[Expr, Expr]:
    """A multiple of the difference of two terms of a sequence as that of the sum of its steps."""
    if len(parts) == 2 and not scene.atoms.poly(total(parts.values())):
        for last, first in permutations(parts):
            if last.op == first.op and last.op.endswith(INDEX) and len(last.args) == 1 and speaks_of(scene, "given"):
                with suppress(*SETBACKS):
                    index = fresh("j", scene.known.names)
                    terms = {"a": library.sequence(node(last.op, index), index), "m": first.args[0], "n": last.args[0]}
                    return {library.use(scene, "sum-of-steps", 0, **terms).args[0]: parts[last]}
    return parts


def _of_exponential(scene: Scene, _goal: Expr, mean: Expr, way: Way) -> None:
    if way is Way.STATED and all(atom.op != "Sum" for atom in atoms_of(mean.args[0])):
        raise Missing("nothing is gained")
    _exponent(scene, mean, way)


def _exponent(scene: Scene, mean: Expr, way: Way) -> Expr:
    """A formula c for which the mean of an exponential is then known to be at most exp(c)."""
    slope, core, rest = as_multiple(scene, mean.args[0].args[0])
    given = mean.args[1:]
    bounding = Bounding(way, slope)
    bounding = bounding._replace(scale=bounding.of(scene, core, given).scale, proves=True)
    scene.show_value(bounding.weight)
    found = bounding.claim(core, bounding.of(scene, core, given), given)
    equal = pull_out(scene, mean, ONE if rest is ZERO else call("exp", rest), found.args[0])
    exponent = found.args[1].args[0]
    plain = simplified(scene, exponent + rest)
    library.use(scene, "exponential-shift", 0, M=mean, r=rest, z=found.args[0], e=exponent, w=plain)
    scene.note_idle(mean, equal)
    return plain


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
    gap = tidy(scene, -simplified(scene, profile.mean - level))
    easily(scene, node(">=", gap, ZERO))
    spread = simplified(scene, profile.spread)
    easily(scene, node(">=", spread, ZERO), 2)
    easily(scene, node(">", spread + profile.scale * gap, ZERO), 2)
    terms = {"t": gap, "w": spread, "c": profile.scale}
    rate = library.use(scene, "chernoff-rate", 1, **terms).args[0].args[1]
    bounding = Bounding(way, rate, profile.scale, proves=True)
    scene.show_value(bounding.weight)
    found = bounding.claim(core, bounding.of(scene, core))
    markov(rate)
    terms |= {"P": _probability(event), "M": found.args[0], "s": level, "u": profile.mean, "v": profile.spread}
    bound = library.use(scene, "chernoff-exponent", 1, l=rate, q=bounding.weight, **terms).args[1]
    # Bernstein's inequality is often stated at a level exp(-L).
    for logarithm in [part for part in subtrees(event) if part.op == "log" and profile.scale is not ZERO][:1]:
        with suppress(*SETBACKS):
            level_terms = {name: terms[name] for name in "Ptwc"}
            return library.use(scene, "bernstein-level", 1, L=logarithm, **level_terms).args[1]
    return bound


def _markov(scene: Scene, event: Expr, core: Expr, level: Expr, rate: Expr) -> Expr:
    return library.use(scene, "exponential-markov", 1, A=event, X=core, s=level, l=rate)


def _at_stated_rate(scene: Scene, core: Expr, level: Expr, markov: Callable[[Expr], Expr]) -> Expr:
    for rate in stated_rates(scene, core):
        if scene.can_show(node(">=", rate, ZERO), 1):
            bounding = Bounding(Way.STATED, rate, proves=True)
            found = bounding.claim(core, bounding.of(scene, core))
            exponent = found.args[1].args[0]
            plain = simplified(scene, exponent)
            first = markov(rate)
            goal = node("<=", first.args[0], call("exp", plain - rate * level))
            closing.conclude(scene, goal, [first, found, node("<=", exponent, plain)])
            return goal.args[1]
    raise Missing("no hypothesis states a rate")


def _of_maximum(scene: Scene, _goal: Expr, mean: Expr, way: Way) -> None:
    """The maximal inequality, at a stated rate or at the best one."""
    extreme = mean.args[0]
    lower, upper = extreme.args[2:]
    inner, index = scene.inside(extreme)
    inner.show_value(term := inner.term(extreme, index))
    signed = [term.args[0], -term.args[0]] if term.op == "abs" else [term]
    entropy = call("log", len(signed) * place(upper - lower + 1))
    slope, core, rest = as_multiple(inner, signed[0])
    if way is Way.STATED:
        for rate in stated_rates(inner, core):
            if index.name not in rate.free and scene.can_show(node(">", rate := tidy(inner, rate / slope), ZERO)):
                _at_rate(scene, extreme, way, rate)
                return
        raise Missing("no hypothesis states a rate")
    profile = Bounding(way).of(inner, core)
    level, spread = simplified(inner, slope * profile.mean + rest), simplified(inner, slope**2 * profile.spread)
    if way is not Way.RANGE or index.name in level.free | spread.free or len(mean.args) > 1:
        raise Missing("the terms are not sub-Gaussian alike")
    easily(scene, node(">", spread, ZERO))
    goal = node("<=", mean, level + call("sqrt", 2 * spread * entropy))

    def several(case: Scene) -> None:
        easily(case, node(">", entropy, ZERO))
        case.show_value(rate := call("sqrt", 2 * entropy / spread))
        _at_rate(case, extreme, way, rate)
        library.use(case, "maximum-rate", 1, M=mean, L=entropy, l=rate, u=level, w=spread)

    def single(case: Scene) -> None:
        found = library.use(case, "maximum-of-one", 2, X=extreme, m=lower, n=upper, u=level)
        closing.conclude(case, goal, [found, node("<=", lower, upper)])

    if len(signed) > 1 or scene.can_show(node("<", lower, upper)):
        several(scene)
    else:
        scene.split(node("<", lower, upper), goal, several, single)


def _at_rate(scene: Scene, extreme: Expr, way: Way, rate: Expr) -> None:
    inner, index = scene.inside(extreme)
    inner.show_value(term := inner.term(extreme, index))
    mean = mean_of(call("exp", node("mul", rate, term)))
    if term.op == "abs":
        sides = [mean_of(call("exp", node("mul", rate, side))) for side in (term.args[0], -term.args[0])]
        exponent, _ = (_exponent(inner, side, way) for side in sides)
        dominate(inner, mean, total(side.args[0] for side in sides))
        exponent = library.use(inner, "exponential-of-size", 1, X=term.args[0], l=rate, c=exponent).args[1].args[0]
    else:
        exponent = _exponent(inner, mean, way)
    if index.name in exponent.free:
        raise Missing("the bound changes with the index")
    bound = node("<=", mean, call("exp", exponent))
    scene.keep_every(canonical(node("All", bound, index, *extreme.args[2:])), index, inner)
    library.use(scene, "maximal-inequality", 0, X=extreme, m=extreme.args[2], n=extreme.args[3], l=rate, c=exponent)


_METHODS = {"Ind": _of_probability, "exp": _of_exponential, "Max": _of_maximum}
