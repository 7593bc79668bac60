"""Bounds on moment generating functions: of one term, of independent sums and of martingales."""

from __future__ import annotations

from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple

from theorycheck.kernel.spelling import canonical, place
from theorycheck.search.assembling import Missing
from theorycheck.search.structured import closing, library
from theorycheck.search.structured.averaging import Averaging
from theorycheck.search.structured.chance.conditioning import conditions_near, take_out
from theorycheck.search.structured.chance.factoring import factorise
from theorycheck.search.structured.chance.laws import laws_in
from theorycheck.search.structured.chance.spans import ceiling, explicit, parts_of, tidy
from theorycheck.search.structured.chance.steps import chain, mean_of, pull_out, recast, show_independent
from theorycheck.search.structured.forms import peel, plainest
from theorycheck.search.structured.instances import take
from theorycheck.search.structured.scene import SETBACKS, Scene
from theorycheck.search.structured.sizes import dominate
from theorycheck.syntax.claim import POSITIVE
from theorycheck.syntax.expr import ONE, ZERO, Expr, call, fresh, node


class Way(Enum):
    """What the bound on one term comes from."""

    STATED = auto()  # A hypothesis at this very rate.
    RANGE = auto()  # Hoeffding's lemma, or a normal law.
    VARIANCE = auto()  # Bernstein's bound about the mean.
    SQUARE = auto()  # Bernstein's bound about 0.


class Profile(NamedTuple):
    """It says that Expect(exp(l*X)) <= exp(l*mean + l^2*spread/(2*(1 - l*scale))). A stated bound is exp(spread)."""

    mean: Expr
    spread: Expr
    scale: Expr = ZERO


class Bounding(NamedTuple):
    """One attempt. It only works out profiles until it `proves`, and for that only a stated bound needs the rate."""

    way: Way
    rate: Expr = ONE
    scale: Expr = ZERO
    proves: bool = False

    @property
    def weight(self) -> Expr:
        """What multiplies the spread."""
        return ONE if self.way is Way.STATED else self.rate**2 / (2 * (1 - self.rate * self.scale))

    def growth(self, tree: Expr) -> Expr:
        """The function whose mean is bounded."""
        return call("exp", node("mul", self.rate, tree))

    def claim(self, tree: Expr, profile: Profile, given: tuple[Expr, ...] = ()) -> Expr:
        """What the profile says."""
        exponent = node("add", node("mul", self.rate, profile.mean), node("mul", self.weight, profile.spread))
        return canonical(node("<=", mean_of(self.growth(tree), *given), call("exp", exponent)))

    def of(self, scene: Scene, tree: Expr, given: tuple[Expr, ...] = ()) -> Profile:
        """The profile of a term or a sum. If this attempt proves, its claim is then known."""
        scope = scene.branch()
        scope.ground(tree)
        profile = self._of_sum(scope, tree) if tree.op == "Sum" and not given else self._of_term(scope, tree, given)
        if self.proves:
            scene.keep(self.claim(tree, profile, given), scope)
        return profile

    def _of_term(self, scene: Scene, tree: Expr, given: tuple[Expr, ...]) -> Profile:
        if self.way is Way.STATED:
            return self._stated(scene, tree, given)
        laws = [law.args[1].op for law in laws_in(scene, tree)]
        if self.way is Way.RANGE:
            return self._normal(scene, tree, given) if "Normal" in laws else self._hoeffding(scene, tree, given)
        return self._bernstein(scene, tree, given)

    def _stated(self, scene: Scene, tree: Expr, given: tuple[Expr, ...]) -> Profile:
        for mean, bound in stated_bounds(scene):
            rest = tidy(scene, mean.args[0].args[0] - self.rate * tree)
            if mean.args[1:] == given and not scene.is_random(rest):
                profile = Profile(ZERO, (bound.args[0] if bound.op == "exp" else call("log", bound)) - rest)
                if self.proves:
                    goal = self.claim(tree, profile, given)
                    equal = pull_out(scene, goal.args[0], ONE if rest is ZERO else call("exp", -rest), mean)
                    scene.note_derived(goal.args[0], equal)
                    scene.show(goal, 1)
                return profile
        raise Missing(f"no hypothesis bounds the mean of {self.growth(tree)}")

    def _normal(self, scene: Scene, tree: Expr, given: tuple[Expr, ...]) -> Profile:
        parts, rest = parts_of(scene, tree, scene.is_random)
        laws = {law.args[0]: law.args[1] for law in laws_in(scene, tree) if law.args[1].op == "Normal"}
        if not parts.keys() <= laws.keys():
            raise Missing(f"{tree} is not normal")
        mean = sum((slope * laws[x].args[0] for x, slope in parts.items()), rest)
        profile = Profile(tidy(scene, mean), sum((slope**2 * laws[x].args[1] for x, slope in parts.items()), ZERO))
        if self.proves:
            scene.show_value(goal := self.claim(tree, profile, given))
            plainest(scene, goal.args[0])
            closing.conclude(
                scene, goal, [each.condition for each in closing.definitions(scene, [scene.statement(goal)])]
            )
        return profile

    def _hoeffding(self, scene: Scene, tree: Expr, given: tuple[Expr, ...]) -> Profile:
        low, high = tidy(scene, -ceiling(scene, -tree)), ceiling(scene, tree)
        scene.show_value(mean := mean_of(tree, *given))
        profile = Profile(explicit(scene, mean), tidy(scene, (high - low) ** 2 / 4))
        if self.proves:
            width = (
                high - low if scene.can_show(node("<", low, high)) else high - low + node("Ind", node("<=", high, low))
            )
            slope = (self.growth(high) - self.growth(low)) / width
            shared = {"a": low, "b": high, "l": self.rate, "s": slope}
            chord = library.use(scene, "exponential-chord", 1, x=tree, **shared)
            bound = _averaged(scene, chord, {mean: slope}, self.growth(low) - slope * low)
            for weight, constant in ((ONE, -low), (-ONE, high)):
                Averaging(scene, mean).average({mean: weight}, constant, ">=", 0)
            self._finish(scene, "hoeffding-lemma", bound, profile, y=mean, **shared)
        return profile

    def _bernstein(self, scene: Scene, tree: Expr, given: tuple[Expr, ...]) -> Profile:
        scene.show_value(mean := mean_of(tree, *given))
        level = explicit(scene, mean)
        centre = level if self.way is Way.VARIANCE else ZERO
        scene.show_value(square := mean_of((tree - centre) ** 2, *given))
        scale = tidy(scene, (ceiling(scene, tree) - centre) / 3)
        scale = ZERO if scene.can_show(node("<=", scale, ZERO)) else scale
        profile = Profile(level, explicit(scene, square), scale)
        if self.proves:
            shared = {"l": self.rate, "z": centre, "q": self.weight}
            parabola = library.use(scene, "exponential-parabola", 1, x=tree, c=self.scale, **shared)
            base = self.growth(centre)
            weights = {mean: base * self.rate, square: base * self.weight}
            bound = _averaged(scene, parabola, weights, base * (ONE - self.rate * centre))
            self._finish(scene, "bernstein-lemma", bound, profile, y=mean, w=square, **shared)
        return profile

    def _finish(self, scene: Scene, name: str, bounded: Expr, profile: Profile, **terms: Expr) -> None:
        scene.show(node("<=", terms["y"], profile.mean), 1)
        terms |= {"M": bounded, "u": profile.mean, "v": profile.spread, "q": self.weight}
        library.use(scene, name, 1, **terms)

    def _of_sum(self, scene: Scene, total: Expr) -> Profile:
        """Try the terms as independent ones, and then under each condition that a hypothesis on them has."""
        inner, index = scene.inside(total)
        term = inner.term(total, index)
        inner.show_value(term)
        for given in [(), *(each for each in conditions_near(inner, term) if any(index.name in x.free for x in each))]:
            with suppress(*SETBACKS):
                if not given:
                    show_independent(scene, node("independent", node("Family", *total.args)))
                each = self._replace(proves=False).of(inner, term, given)
                if index.name in each.scale.free:
                    continue
                mean, spread = (canonical(node("Sum", part, index, *total.args[2:])) for part in each[:2])
                profile = Profile(mean, spread, each.scale)
                if self.proves and given:
                    self._martingale(
                        scene, total, profile, canonical(node("Family", node("joint", *given), index, *total.args[2:]))
                    )
                elif self.proves:
                    self._independent(scene, total, profile)
                return profile
        raise Missing(f"the terms of {total} have no profile")

    def _independent(self, scene: Scene, total: Expr, profile: Profile) -> None:
        inner, index = scene.inside(total)
        term = inner.term(total, index)
        inner.show_value(term)
        bound = self.claim(term, self.of(inner, term))
        Averaging(inner, bound.args[0]).compare(ZERO, "<=", bound.args[0], 0)
        both = node("and", node("<=", ZERO, bound.args[0]), bound)
        scene.keep_every(canonical(node("All", both, index, *total.args[2:])), index, inner)
        product = library.use(scene, "exponential-of-sum", 0, **library.over(total), l=self.rate).args[1]
        form = factorise(scene, mean_of(product))
        goal = self.claim(total, profile)
        chain(scene, goal.args[0], recast(scene, goal.args[0], product), form)
        terms = {"b": profile.mean, "c": profile.spread, "l": self.rate, "q": self.weight}
        found = library.use(scene, "product-below-exponential", 0, **library.over(form), **terms)
        closing.conclude(scene, goal, [found, node("==", goal.args[0], form)])

    def _martingale(self, scene: Scene, total: Expr, profile: Profile, conditions: Expr) -> None:
        """Induction on the number of terms."""

        def sums(last: Expr) -> list[Expr]:
            return [canonical(node("Sum", *each.args[:3], last)) for each in (total, *profile[:2])]

        def claim(last: Expr) -> Expr:
            own, *others = sums(last)
            return self.claim(own, Profile(*others))

        def first(case: Scene) -> None:
            for each in sums(index):
                case.show_value(each)
                case.show(node("<", index, total.args[2]), 0)
                case.make("short", each)
            goal = claim(index)
            empty = [node("==", each, ZERO) for each in sums(index)]
            closing.conclude(case, node("==", goal.args[0].args[0], ONE), empty[:1])
            one = recast(case, goal.args[0], ONE)
            found = Averaging(case, one).compare(one, "==", ONE, 0)
            closing.conclude(case, goal, [found, node("==", goal.args[0], one), *empty[1:]])

        def later(case: Scene) -> None:
            take(case, earlier, before := place(index - 1))
            case.show_value(*sums(index))
            wholes = sums(index)
            steps = [peel(case, each).args[1] for each in wholes]
            given = case.term(conditions, index).args
            bound = self.claim(steps[0], self.of(case, steps[0], given), given)
            weight, mean = self.growth(sums(before)[0]), claim(index).args[0]
            split = node("==", wholes[0], node("add", sums(before)[0], steps[0]))
            closing.conclude(case, node("==", mean.args[0], node("mul", weight, self.growth(steps[0]))), [split])
            found = _one_more(case, weight, bound, mean)
            terms = dict(zip("abcdAB", (*sums(before)[1:], *steps[1:], *wholes[1:]), strict=True))
            library.use(
                case,
                "martingale-step",
                0,
                M=found.args[0],
                W=claim(before).args[0],
                l=self.rate,
                q=self.weight,
                **terms,
            )

        lower, upper = total.args[2:]
        k = fresh("k", scene.known.names | scene.work.taken)
        every = canonical(node("All", claim(k), k, lower - 1, upper))
        inner, index, earlier = scene.induction(every)
        inner.split(node("<", index, lower), claim(index), first, later)
        scene.keep_every(every, index, inner)
        if not take(scene, every, upper):
            raise Missing(f"the range of {total} may run backwards")


def _averaged(scene: Scene, comparison: Expr, weights: dict[Expr, Expr], constant: Expr) -> Expr:
    """Average a known bound on an exponential, which is a line in the bodies of some means. Returns its own mean."""
    mean = mean_of(comparison.args[0], *next(iter(weights)).args[1:])
    if not scene.known.has_value(mean):
        dominate(scene, mean, comparison.args[1], [comparison])
    Averaging(scene, mean).average({mean: -ONE, **weights}, constant, ">=", 0)
    return mean


def _one_more(scene: Scene, weight: Expr, bound: Expr, mean: Expr) -> Expr:
    """From Expect(U, G) <= B, that the mean of weight*U, as the last one is, is at most B times that of the weight."""
    inner, level = bound.args
    sign = Averaging(scene, inner).compare(ZERO, "<=", inner, 0)
    nested, larger = mean_of(node("mul", weight, inner)), node("mul", level, weight)
    closing.conclude(scene, node("<=", nested.args[0], larger), [bound])
    dominate(scene, nested, larger, [sign, bound])
    scene.show(node(">=", inner.args[0], ZERO), 0)
    scene.show_determined(inner.args[1:], weight)
    scene.make("weighted", weight, inner)
    plain = recast(scene, mean, node("mul", weight, inner.args[0]))
    take_out(scene, plain, weight, inner, "mul")
    found = Averaging(scene, mean).compare(nested, "<=", level * mean_of(weight), 0)
    goal = node("<=", mean, found.args[1])
    closing.conclude(scene, goal, [found, node("==", mean, plain), node("==", plain, nested)])
    return goal


def stated_bounds(scene: Scene) -> list[tuple[Expr, Expr]]:
    """Each mean of an exponential that a hypothesis bounds by a fixed number, or whose logarithm it does, and that."""
    found = []
    for (left, right), signs in scene.known.signs.items():
        mean, bound = (left.args[0], call("exp", right)) if left.op == "log" else (left, right)
        is_bound = not signs & POSITIVE and (left, right) not in scene.derived and left is not right
        if is_bound and mean.op == "Expect" and mean.args[0].op == "exp" and not scene.is_random(bound):
            found.append((mean, bound))
    return found


def stated_rates(scene: Scene, tree: Expr) -> list[Expr]:
    """The rates at which a hypothesis bounds the generating function of the tree, or of the terms of this sum."""
    scope = scene.branch()
    if tree.op == "Sum":
        scope, index = scene.inside(tree)
        tree = scope.term(tree, index)
    scope.ground(tree)
    ours = parts_of(scope, tree, scope.is_random)[0]
    theirs = [parts_of(scope, mean.args[0].args[0], scope.is_random)[0] for mean, _ in stated_bounds(scope)]
    rates = [tidy(scope, each[x] / ours[x]) for each in theirs if each.keys() == ours.keys() for x in list(ours)[:1]]
    return [rate for rate in dict.fromkeys(rates) if rate.free <= scene.known.names]
