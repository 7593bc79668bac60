"""Facts about sums and means of vectors and of values of functions, from what holds of each term."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import permutations

from theorycheck.kernel.context import Context
from theorycheck.kernel.moves.classes import inequalities
from theorycheck.kernel.moves.vectors import multiples
from theorycheck.search.primitives.sums import antidifference
from theorycheck.search.structured import closing, comparing, library, products
from theorycheck.search.structured.atoms import AVERAGED, atoms_of
from theorycheck.search.structured.averaging import Averaging, by_measure
from theorycheck.search.structured.instances import EXTREMES
from theorycheck.search.structured.scene import SETBACKS, Scene
from theorycheck.search.structured.vectors import averages, functions, norms
from theorycheck.search.structured.vectors.offers import Offer, product, restate, squared
from theorycheck.search.structured.vectors.spans import Span, is_vector
from theorycheck.search.structured.vectors.terms import (
    classes_of,
    is_about_vectors,
    measure,
    occurring,
    parts_of,
    points_of,
)
from theorycheck.syntax.claim import NONZERO, NULL
from theorycheck.syntax.expr import ONE, ZERO, Expr, infinity, node, total
from theorycheck.syntax.sorts import applied, function_of, is_application
from theorycheck.syntax.traversal import replace_parts, substitute, subtrees

_MAX_FACTS = 24


def averaged_facts(scene: Scene, goal: Expr, _effort: int) -> None:
    """The averages of tangents, of squares about the mean, of the triangle inequality and of vector equations."""
    if not is_about_vectors(scene):
        return
    parts = occurring(scene, goal)
    ranges = [each for each in scene.conditions() if each.op == "All" and each.args[3].free & goal.free]
    means = [part for part in parts if part.op in AVERAGED and part not in scene.frozen]
    ranges = ranges if means or not scene.indices else [part for part in parts_of(goal) if part.op in EXTREMES]
    for group in by_measure([*means, *(node("Sum", ZERO, *each.args[1:]) for each in ranges)]):
        with suppress(*SETBACKS):
            group_facts = _Group(scene, group, parts)
            for _, offer in zip(range(_MAX_FACTS), group_facts.offers(), strict=False):
                with suppress(*SETBACKS):
                    offer.show(group_facts.inner)
                    averages.sum_up(group_facts.averaging, offer.condition)
            group_facts.outside(goal)


def explicit_weights(scene: Scene, goal: Expr, _effort: int) -> None:
    """The closed form of each sum of explicit weights."""
    for weights in (
        atom for atom in scene.focus(goal) if atom.op == "Sum" and atom.is_scalar and scene.is_number(atom)
    ):
        body, index, lower, upper = weights.args
        primitive = None if infinity(upper) or weights in scene.forms else antidifference(Context.of(), body, index, ())
        if primitive is not None:
            form = scene.atoms.poly(
                substitute(primitive, {index.name: upper + 1}) - substitute(primitive, {index.name: lower})
            ).expr
            closing.explicitly(scene, equation := node("==", weights, form))
            if scene.holds(equation):
                scene.define(weights, form)


def inwards(scene: Scene, goal: Expr, effort: int) -> None:
    """Put the sum or the mean of the lengths in place of the length of a sum or a mean, if that is bounded above."""
    if not is_about_vectors(scene) or not closing.is_comparison(scene, goal) or goal.op in ("==", "!="):
        return
    scope, small = scene.branch(), goal.args[goal.op in (">", ">=")]
    for norm in (atom for atom in atoms_of(small) if atom.op == "norm" and is_vector(scene, atom.args[0])):
        pairs = multiples(scene.known.sorts, norm.args[0])
        groups = by_measure(vector for _, vector in pairs if vector not in scene.frozen)
        if len(groups) != 1 or not scene.is_due("inwards", goal, norm):
            continue
        mean = groups[0][0] if len(pairs) == 1 else _gathered(scope, groups[0], pairs)
        span = Span(scope)
        if mean is not norm.args[0] and not norms.is_multiple(span, norm.args[0], [mean]):
            continue
        bound = _Group(scope, [mean], ()).triangle(mean)
        form = norm if mean is norm.args[0] else scope.forms[norm]
        scope.show(other := replace_parts(goal, {norm: replace_parts(form, {bound.args[0]: bound.args[1]})}), effort)
        closing.conclude(scope, goal, [other, bound, node("==", norm, form)])
        scene.keep(goal, scope)
        return


def _gathered(scene: Scene, means: Sequence[Expr], pairs: Sequence[tuple[Expr, Expr]]) -> Expr:
    """One sum or mean that is known to equal a combination of some, and of other vectors."""
    averaging = Averaging(scene, means[0])
    body = total(a * (averaging.body(v) if v in means else v / averaging.count) for a, v in pairs)
    scene.show_plain_value(mean := averaging.mean(body))
    averages.normalise(scene, node("==", node("norm", mean), node("norm", total(means))))
    return mean


def inner_products(scene: Scene, goal: Expr, _effort: int) -> None:
    """The inequality of Cauchy and Schwarz for a sum or a mean of inner products, if those of the squares occur."""
    focus = scene.focus(goal)
    for mean in (a for a in focus if a.op in AVERAGED and any(part.op == "dot" for part in parts_of(a.args[0]))):
        averaging = Averaging(scene, mean)
        for part in (part for part in parts_of(averaging.body(mean)) if part.op == "dot"):
            first, second = (averaging.mean(node("norm", arg) ** 2) for arg in part.args)
            if first is not second and {first, second} <= set(focus):
                inner, square = averaging.inner, node("<=", part**2, averaging.body(first) * averaging.body(second))
                closing.conclude(
                    inner, square, library.use(inner, "cauchy-schwarz", 0, x=part.args[0], y=part.args[1]).args
                )
                products.bound_square(averaging, mean, first, second)
                comparing.signs(scene, goal, 1)
                closing.fully(scene, goal)
                return


def _without_root(offer: Offer) -> Offer:
    """A bound on a length as one on its square. Any other offer stays as it is."""
    fact = offer.condition
    small = fact.args[fact.op in (">", ">=")]
    return squared(offer, small) if small.op == "norm" and fact.op != "==" else offer


def _equate(equation: Expr, scene: Scene) -> None:
    Span(scene).equate(*equation.args)


class _Group:
    """Sums over one range, or means under one condition. `parts` are the terms outside them."""

    def __init__(self, scene: Scene, means: Sequence[Expr], parts: Sequence[Expr]) -> None:
        self.scene, self.parts, self.averaging = scene, parts, Averaging(scene, means[0])
        self.inner = self.averaging.inner
        self.bodies = {mean: self.averaging.body(mean) for mean in means}
        self.inner.ground(*self.bodies.values(), *self.inner.indices)
        self.moving = [part for body in self.bodies.values() for part in parts_of(body) if self.averaging.moves(part)]
        self.within = [*self.moving, *filter(self.averaging.moves, occurring(self.inner, ZERO))]

    def offers(self) -> Iterator[Offer]:
        """What is worth adding up."""
        for (left, right), signs in list(self.inner.known.signs.items()):
            equation = node("==", left, right)
            if (
                signs == NULL
                and left.key < right.key
                and is_vector(self.inner, left - right)
                and self.averaging.moves(equation)
            ):
                squares = node("==", node("dot", left, left), node("dot", right, right))
                yield from (Offer(equation), Offer(squares, show=partial(_equate, squares)))
        for fact in self.inner.hypotheses(ZERO):
            if (
                self.averaging.moves(fact.condition)
                and any(atom.op in ("dot", "norm") for atom in fact.atoms)
                and fact.signs != NONZERO
            ):
                yield _without_root(Offer(fact.condition))
        yield from self._steps()
        yield from self._tangents()
        written = (part for tree in self.scene.work.claim.trees for part in subtrees(tree) if part.op in AVERAGED)
        if any(is_vector(self.scene, mean) for mean in written):
            yield from self._spreads()
        yield from self._sides()

    def _weighings(self, vector: Expr) -> Iterator[tuple[Expr, Expr]]:
        """Each way to see the vector as a moving number times another vector."""
        yield ONE, vector
        if vector.op == "mul" and is_vector(self.inner, vector):
            weight, rest = sorted(vector.args, key=partial(is_vector, self.inner))
            if self.averaging.moves(weight):
                yield weight, rest
        elif vector.op == "div" and self.averaging.moves(vector.args[1]):
            yield ONE / vector.args[1], vector.args[0]

    def _weights_of(self, value: Expr) -> list[Expr]:
        """The moving factors with which a value of a function stands in the terms."""
        atoms, found = self.scene.atoms, []
        for body in (body for body in self.bodies.values() if not is_vector(self.scene, body)):
            if (line := atoms.poly(body).linear_in(atoms.hide(value).name)) is not None:
                weight = atoms.reveal(line[0].primitive[1].expr)
                found.append(weight if self.averaging.moves(weight) else ONE)
        return list(dict.fromkeys(found)) or [ONE]

    def _centre(self, weight: Expr, point: Expr, factor: Expr | None = None) -> Expr | None:
        """The weighted mean of a point, if it has a value. A factor takes the weight's place above the line."""
        averaging, scene = self.averaging, self.scene
        with suppress(*SETBACKS):
            mass = averaging.count if weight is ONE else averaging.mean(weight)
            scene.show_value(mean := averaging.mean((factor or weight) * point), mass)
            if mass is not ONE:
                scene.show(node(">", mass, ZERO), 1)
            self.averaging.hold(mean, mass)
            return mean / mass
        return None

    def _scaled(self, weight: Expr, offer: Offer) -> Iterator[Offer]:
        if weight is ONE:
            yield offer
        elif self.inner.can_show(sign := node(">=", weight, ZERO), 1):
            yield product(Offer(sign), offer)

    def _tangents(self) -> Iterator[Offer]:
        """Each class, between a moving point and the fixed points at which the function occurs, or else the mean."""
        outside = Span(self.scene)
        for kind in (kind for kind in classes_of(self.inner) if kind.op not in functions.MONOTONE):
            function = kind.args[0]
            values = [part for part in self.moving if is_application(part) and function_of(part) is function]
            anchors = points_of(outside, function, self.parts)
            values = [] if self.averaging.moves(function) else values
            for point in dict.fromkeys(value.args[-1] for value in values if self.averaging.moves(value.args[-1])):
                has_slope = node("grad", function, point) in values
                for weight in self._weights_of(applied(function, point)):
                    for anchor in anchors or filter(None, [self._centre(weight, point)]):
                        for ends in ((anchor, point), (point, anchor))[: 1 + has_slope]:
                            yield from (
                                each for offer in self._between(kind, *ends) for each in self._scaled(weight, offer)
                            )

    def _between(self, kind: Expr, x: Expr, y: Expr) -> list[Offer]:
        """What the class says of two points. A Lipschitz bound is also squared."""
        offers = [Offer(fact, show=partial(functions.take, kind, x, y)) for fact in inequalities(kind, x, y)]
        is_squared = kind.op == "lipschitz" and any(part.op == "pow" for part in self.moving)
        return [*offers, product(*offers)] if is_squared else offers

    def _steps(self) -> Iterator[Offer]:
        """Each class, between the points at one index: from one whose gradient occurs to the others."""
        span = Span(self.inner)
        within = self.within
        for offer in functions.consequences(span, within, has_lengths=False):
            # Only gradients that occur are of use.
            if all(part in within for part in parts_of(offer.condition) if part.op == "grad"):
                yield _without_root(offer)
        for kind in (kind for kind in classes_of(self.inner) if kind.op not in functions.MONOTONE):
            function = kind.args[0]
            points = points_of(span, function, within)
            following = [x for x in span.solved if self.averaging.moves(x) and any(x.op == p.op for p in points)]
            for x, y in permutations(dict.fromkeys((*points, *following)), 2):
                if node("grad", function, x) in within or (kind.op == "lipschitz" and x.key < y.key):
                    yield from (
                        Offer(fact, show=partial(functions.take, kind, x, y)) for fact in inequalities(kind, x, y)
                    )

    def _spreads(self) -> Iterator[Offer]:
        """Squares about the mean, and the best multiple of a moving number."""
        found = [pair for body in self.bodies.values() if is_vector(self.scene, body) for pair in self._weighings(body)]
        for part in (part for part in self.moving if part.op == "norm" and is_vector(self.scene, part.args[0])):
            found.append((ONE, self._moving_part(part.args[0])))
        squared = any(part.op in ("dot", "norm") for part in self.within)
        for weight, vector in dict.fromkeys(found) if squared or self.averaging.index is not None else ():
            choices = [(weight, vector, ONE)] + [(ONE, vector, weight)] * (weight is not ONE)
            for scale, own, shape in choices:
                centre = self._centre(scale, own) if shape is ONE else self._centre(shape * shape, own, shape)
                if centre is not None:
                    off = own - shape * centre
                    square = Offer(node(">=", node("dot", off, off), ZERO), show=partial(measure, vector=off))
                    yield from self._scaled(scale, square)

    def _sides(self) -> Iterator[Offer]:
        """The triangle inequality for each length that is not squared, with its moving and its fixed part."""
        span, bodies = Span(self.inner), [body for body in self.bodies.values() if not is_vector(self.scene, body)]
        for vector in norms.unsquared(span, [node("==", body, ZERO) for body in bodies]):
            moving = self._moving_part(vector)
            fixed = span.vector(span.coordinates(vector - moving))
            if moving is not ZERO and fixed is not ZERO:
                yield from norms.triangles(span, norms.lines(span, [vector, moving, fixed]))

    def _moving_part(self, vector: Expr) -> Expr:
        return total(a * v for a, v in multiples(self.scene.known.sorts, vector) if self.averaging.moves(a * v))

    def outside(self, goal: Expr) -> None:
        """What ties each sum or mean of vectors to sums or means of numbers."""
        scene = self.scene
        is_measured = self.averaging.index is not None or any(part.op == "norm" for part in self.within)
        lines = norms.unsquared(Span(scene), [goal, *(fact.condition for fact in scene.hypotheses(goal))])
        for mean in filter(self.averaging.is_alike, averages.vector_means(scene, goal)):
            body = self.bodies.setdefault(mean, self.averaging.body(mean))
            with suppress(*SETBACKS):
                if mean not in scene.forms and any(part.op == "dot" for part in parts_of(body)):
                    self._project(mean)
                if lines and is_measured and atoms_of(goal):
                    self.triangle(mean)

    def _project(self, mean: Expr) -> None:
        """Take the inner product with each fixed vector inside, as the normal form could take out either of two."""
        averaging, sorts = self.averaging, self.scene.known.sorts
        vectors = (v for part in self.moving if part.op == "dot" for arg in part.args for _, v in multiples(sorts, arg))
        for vector in (vector for vector in dict.fromkeys(vectors) if not averaging.moves(vector)):
            weights = {averaging.mean(node("dot", vector, self.bodies[mean])): ONE, mean: -vector}
            self.scene.show_value(*weights)
            restate(self.inner, averaging.pointwise(weights, ZERO, "=="))
            averaging.average(weights, ZERO, "==", 0)

    def triangle(self, mean: Expr) -> Expr:
        """Show that the length of a sum or a mean is at most that of the lengths, and return that."""
        averaging, scene, body = self.averaging, self.scene, self.bodies[mean]
        size, sizes = measure(scene, mean), averaging.mean(node("norm", body))
        scene.show_value(sizes)
        averaging.hold(size)
        measure(self.inner, body)
        library.use(self.inner, "cauchy-schwarz", 0, x=mean, y=body)
        weights = {sizes: size, mean: -mean}
        restate(
            self.inner,
            averaging.pointwise(weights, ZERO, ">="),
            node("<=", node("dot", mean, body), size * node("norm", body)),
        )
        found = averaging.average(weights, ZERO, ">=", 0)
        span = Span(scene)
        span.root([size])
        span.conclude(bound := node("<=", size * size, size * sizes), [(ONE, found)])
        closing.conclude(scene, node("<=", size, sizes), [bound, averaging.compare(sizes, ">=", ZERO, 0)])
        for step in (found, bound):
            scene.note_idle(*step.args)
        return node("<=", size, sizes)
