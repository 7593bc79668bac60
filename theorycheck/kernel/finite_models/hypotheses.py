"""What the hypotheses of a claim ask of a finite model. Each demand is a condition, which must come to 1."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import permutations
from math import comb

from theorycheck.kernel.finite_models.numbers import Value, added, dot, minus, times
from theorycheck.kernel.finite_models.values import Function, Model
from theorycheck.kernel.goals import require
from theorycheck.syntax.expr import ONE, OO, ZERO, Expr, node, number, product, total
from theorycheck.syntax.operators import CLASSES, INDEX, Sort, unknown_name
from theorycheck.syntax.points import Entry
from theorycheck.syntax.traversal import subtrees

_HALF = ONE / 2
_WHOLE_LAWS = ("Rademacher", "Bernoulli", "Binomial", "Poisson")
_SUPPORTS = {"Rademacher": (number(-2), number(2)), "Bernoulli": (-ONE, number(2)), "Poisson": (-ONE, OO)}
_SUPPORTS |= {"Exponential": (ZERO, OO), "Normal": (-OO, OO)}
_SLOPES = ("lipschitz", "increasing", "decreasing")


class Hypotheses:
    """The demands of one claim on one model.

    A variable with a named law may be left out of the point. It is then *drawn*: the model is the product of the listed
    one with an independent copy of that law. Only what is evident on its whole support is known of it. A random
    variable that is left out may also be defined by an equation.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self.drawn: dict[str, Expr] = {}
        self.classes: dict[Function, list[tuple[str, Expr]]] = defaultdict(list)

    def on_values(self) -> Iterator[Expr]:
        """The demands that do not depend on where the functions are read. Stop at the first that fails."""
        model = self.model
        yield from (model.compare(weight, ">", ZERO) for weight in model.weights)
        yield model.compare(total(model.weights), "==", ONE)
        yield from map(model.holds, self.conditions(are_random=False))
        properties = self.properties()
        for tree in properties:
            if tree.op in CLASSES:
                parameter = model.number(tree.args[1]) if CLASSES[tree.op] else ZERO
                self.classes[model.function(tree.args[0])].append((tree.op, parameter))
                yield model.compare(parameter, ">=", ZERO)
            elif tree.op == "law":
                yield from self._law(*tree.args)
        families = [tree for tree in properties if tree.op in ("iid", "independent")]
        for tree in families:
            self._share_law(tree)
        for tree in self.conditions(are_random=True):
            self._define(tree)
            yield model.holds(tree)
        for tree in families:
            yield from self.family(tree)

    def at_last(self) -> Iterator[Expr]:
        """The other demands, once all else has been evaluated."""
        for function, classes in self.classes.items():
            yield from _interpolation(self.model, function, classes)

    def conditions(self, are_random: bool) -> Iterator[Expr]:
        """The random or the fixed hypotheses that are conditions."""
        claim, sorts = self.model.claim, self.model.sorts
        trees = (*(relation.condition for relation in claim.given), *claim.conditions)
        return self._instances(
            t for t in trees if sorts.of(t) is not Sort.PROPERTY and self._reads_random(t) == are_random
        )

    def _reads_random(self, tree: Expr) -> bool:
        return any(map(self.model.sorts.is_random, subtrees(tree)))

    def properties(self) -> list[Expr]:
        """The hypotheses on laws and functions."""
        claim = self.model.claim
        found = list(self._instances(tree for tree in claim.conditions if claim.sorts.of(tree) is Sort.PROPERTY))
        require(all(tree.op != "All" for tree in found), "a point does not settle endless laws or functions")
        return found

    def _instances(self, trees: Iterable[Expr]) -> Iterator[Expr]:
        """The same with each `All` written out, if its ends are fixed and finite."""
        for tree in trees:
            is_fixed = tree.op == "All" and not any(
                end is OO or self.model.sorts.is_random(end) for end in tree.args[2:]
            )
            yield from self._instances(self.model.terms(tree, 0)) if is_fixed else [tree]

    def _unlisted(self, tree: Expr) -> str | None:
        """The label of a random number that stands alone, at fixed indices, if the point does not list it."""
        model, name = self.model, unknown_name(tree.op) if tree.op.endswith(INDEX) else tree.name
        if name not in model.sorts.random - model.sorts.vectors or any(map(model.sorts.is_random, tree.args)):
            return None
        label = model.label(tree)
        return None if any(model.lists(Entry(x, w + 1)) for x in (label, name) for w in model.outcomes) else label

    def _draw(self, label: str, law: Expr) -> None:
        model = self.model
        require(self.drawn.setdefault(label, law) is law, f"{label} has two laws")
        require(law.op in _WHOLE_LAWS or Entry(label).name not in model.claim.integers, f"{label} is an integer")
        if label not in model.derived:
            draw = model.anywhere(*_beyond_support(law), law.op in _WHOLE_LAWS)
            model.draws.add(draw.name)
            model.derived[label] = [(draw,)] * len(model.outcomes)

    def _share_law(self, family: Expr) -> None:
        """In `iid`, draw each unlisted member from the law of one that is drawn."""
        if family.op == "iid" and self.drawn:
            members = list(self.model.members(family.args))
            labels = [self._unlisted(part) for member in members for part in member]
            if law := next((self.drawn[label] for label in labels if label in self.drawn), None):
                for label in filter(None, labels):
                    self._draw(label, law)

    def _define(self, tree: Expr) -> None:
        model = self.model
        label = self._unlisted(tree.args[0]) if tree.op == "==" and self.drawn else None
        if label and label not in model.derived and Entry(label).name not in model.claim.integers:
            model.derived[label] = [model.value(tree.args[1], w) for w in model.outcomes]

    def _law(self, subject: Expr, law: Expr) -> Iterator[Expr]:
        model = self.model
        args = [model.number(arg) for arg in law.args]
        if law.op == "Binomial":
            args[0] = model.index(args[0])
            yield model.compare(args[0], ">=", ZERO)
        if law.op in ("Bernoulli", "Binomial"):
            yield model.every((model.compare(ZERO, "<=", args[-1]), model.compare(args[-1], "<=", ONE)))
        elif args:
            yield model.compare(args[0] if law.op == "Uniform" else ZERO, "<", args[-1])
        if (label := self._unlisted(subject)) is not None:
            self._draw(label, node(law.op, *args))
            return
        column = model.column(subject)
        for value, mass in masses(model, law.op, args).items():
            yield model.compare(total(model.restricted(column, (number(value),))), "==", mass)

    def family(self, tree: Expr) -> Iterator[Expr]:
        """Independence, and one law for `iid`. The masses of the listed values add to 1, so no others need a look."""
        model, members = self.model, list(self.model.members(tree.args))
        drawn = [label for member in members for label in map(self._unlisted, member) if label in self.drawn]
        require(len(set(drawn)) == len(drawn), "a draw is in a family twice")
        if tree.op == "iid" and drawn:
            require(len(drawn) == len(members) and all(len(member) == 1 for member in members), "the laws may differ")
            require(len({self.drawn[label] for label in drawn}) == 1, "the laws differ")
        members = [[part for part in member if self._unlisted(part) not in drawn] for member in members]
        columns = [model.joint(member) for member in members]
        joint = model.joint([part for member in members for part in member])
        own = [{value: total(model.restricted(column, value)) for value in dict.fromkeys(column)} for column in columns]
        for value, w in dict(zip(joint, model.outcomes, strict=True)).items():
            apart = product(mass[column[w]] for mass, column in zip(own, columns, strict=True))
            yield model.compare(total(model.restricted(joint, value)), "==", apart)
        if tree.op == "iid":
            kinds = {tuple(model.sorts.of(part) is Sort.VECTOR for part in member) for member in members}
            require(len(kinds) <= 1, "the members are of different sorts")
            for value, mass in (pair for law in own[1:] for pair in law.items()):
                yield model.compare(total(model.restricted(columns[0], value)), "==", mass)


def _beyond_support(law: Expr) -> tuple[Expr, Expr]:
    """Two ends strictly between which the law lies almost surely."""
    if law.op in ("Uniform", "Binomial"):
        return (law.args[0], law.args[1]) if law.op == "Uniform" else (-ONE, law.args[0] + ONE)
    return _SUPPORTS[law.op]


def masses(model: Model, law: str, args: Sequence[Expr]) -> dict[int, Expr]:
    """The probability of each value of a law with finitely many."""
    if law == "Rademacher":
        return {-1: _HALF, 1: _HALF}
    require(law in ("Bernoulli", "Binomial"), f"no finite model has the law {law}")
    n, p = model.integer(model.index(args[0])) if law == "Binomial" else 1, args[-1]
    model.spend(n * n)
    return {k: comb(n, k) * product([p] * k + [ONE - p] * (n - k)) for k in range(n + 1)}


def _interpolation(model: Model, function: Function, classes: list[tuple[str, Expr]]) -> Iterator[Expr]:
    """The values and gradients that were read extend to one function in all the classes.

    For curvature between m and M this is Theorem 4 of Taylor, Hendrickx and Glineur, Math. Program. 161 (2017), for
    f - m/2*norm(x)^2. The gradients of that extension lie in the convex hull of the listed ones, which settles a bound
    on slopes if f is convex or concave. A smooth function with such a bound is asked to be convex, which is more than
    needed. Without curvature, McShane's extension or a broken line will do.
    """
    kinds = {kind for kind, _ in classes}
    is_monotone = not kinds.isdisjoint(("increasing", "decreasing"))
    require(not is_monotone or function.name not in model.sorts.on_vectors, "a monotone function takes a number")
    require(function.name in model.point or function.name not in model.claim.integers, "its values must be integers")
    slopes = [(kind, c) for kind, c in classes if kind in _SLOPES]
    lows = [-c if kind == "smooth" else c for kind, c in classes if kind in ("convex", "strongly_convex", "smooth")]
    highs = [c for kind, c in classes if kind in ("concave", "smooth")]
    if slopes and "smooth" in kinds and "concave" not in kinds:
        lows.append(ZERO)
    low, high = (_extreme(model, op, bounds) for op, bounds in (("max", lows), ("min", highs)))
    if low and high:
        yield model.compare(low, "<=", high)
    if low and (slopes or function.name in model.point):
        yield model.compare(low, "<=", ZERO)
    places = model.places[function]
    values = {place: model.read(Entry(place)) for place in places}
    gradients = {place: model.gradient(function, place) for place in places if low or high}
    for kind, c in slopes:
        yield from (_slope(model, kind, c, g, (ONE,)) for g in gradients.values())
    for here, there in permutations(places, 2):
        model.spend(1)
        step, rise = minus(places[there], places[here]), values[there] - values[here]
        if not gradients:
            yield from (_slope(model, kind, c, (rise,), step) for kind, c in slopes)
            continue
        bend = rise - dot(gradients[here], step)
        if low is None:
            yield model.compare(bend, "<=", ZERO)
            continue
        excess = bend - low * _HALF * dot(step, step)
        yield model.compare(excess, ">=", ZERO)
        if high:
            turn = added((minus(gradients[there], gradients[here]), times((-low,), step)))
            yield model.compare(2 * (high - low) * excess, ">=", dot(turn, turn))


def _extreme(model: Model, op: str, bounds: list[Expr]) -> Expr | None:
    return reduce(lambda a, b: model.checked(node(op, a, b)), bounds) if bounds else None


def _slope(model: Model, kind: str, bound: Expr, rise: Value, run: Value) -> Expr:
    if kind == "lipschitz":
        return model.compare(dot(rise, rise), "<=", bound * bound * dot(run, run))
    return model.compare(dot(rise, run), ">=" if kind == "increasing" else "<=", ZERO)
