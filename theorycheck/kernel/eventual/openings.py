"""From an asymptotic claim to aims. A certificate opens with its verdict, and its example is a path.

A path gives each fixed variable a number, and each other one a formula in the constants and in an integer that tends
to oo. It must meet the hypotheses in the end and pass every threshold, whatever the constants are.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping

from theorycheck.errors import InputError
from theorycheck.kernel.algebra import TooLarge
from theorycheck.kernel.eventual.aims import AIM_RULES, LACKS, Aim, relation
from theorycheck.kernel.eventual.bindings import nearness
from theorycheck.kernel.eventual.orders import Template, comparisons, skeleton
from theorycheck.kernel.goals import Proof, Rejected, check_each, require
from theorycheck.kernel.numerics.functions import whole
from theorycheck.kernel.precision import at_kernel_precision
from theorycheck.syntax.asymptotic import check_asymptotic, fixed_variables, has_order
from theorycheck.syntax.claim import SYMBOLS, Claim
from theorycheck.syntax.expr import OO, ZERO, Expr, node, var
from theorycheck.syntax.sorts import NUMBERS
from theorycheck.syntax.traversal import applications

Path = Mapping[str, Expr]
_FALSE = relation(ZERO, ">", ZERO)


class Opening:
    """A claim with its constants named, and the aims of each verdict on it."""

    def __init__(self, claim: Claim) -> None:
        _require_meaning(claim)
        self.claim, self.template, self.fixed = claim, Template(claim), fixed_variables(claim)

    def scene(self, constants: tuple[Expr, ...]) -> Aim:
        """The hypotheses with these constants. Each is evidently positive under those that hide none."""
        template, claim = self.template, self.claim
        aim = Aim(_FALSE, (), claim.integers, None, self.fixed).assume(*template.plain)
        require(len(constants) == len(template.constants), f"the constants are {', '.join(template.constants)}")
        for value in constants:
            is_positive = value.is_scalar and aim.ask(value, ">", ZERO).is_evident
            require(is_positive and value.free <= self.fixed, f"{value} is not a positive constant")
        values = dict(zip(template.constants, constants, strict=True))
        aim = aim.assume(*(size.substitute(values) for size in template.sizes))
        return aim.towards(claim.limit) if claim.limit else aim

    def holding(self, constants: tuple[Expr, ...]) -> list[Aim]:
        """The statement holds with these constants, for every tolerance.

        Tolerances that shrink slowly enough then give each o() a function of its own.
        """
        scene, eps = self.scene(constants), self.template.tolerance
        if any(eps.name in link.free for link in self.template.links):
            scene = scene._replace(fixed=self.fixed | eps.free).assume(relation(eps, ">", ZERO))
        aims = []

        def signs(tree: Expr) -> int:
            """A sign that holds only in the end is an aim too, so that its threshold is among those of the proof."""
            if (found := scene.signs(tree)) != scene.context.signs(tree):
                aims.append(scene.ask(tree, SYMBOLS[found], ZERO))
            return found

        for link in self.template.links:
            link = link.substitute(dict(zip(self.template.constants, constants, strict=True)))
            aims.extend([scene._replace(link=part) for part in comparisons(link, signs, to_prove=True)])
            if has_order(link.sides[1]):
                aims.append(scene.ask(node("mul", ZERO, skeleton(link.sides[1])), "==", ZERO))
        return list(dict.fromkeys(aims))

    def along(self, path: Path) -> tuple[Aim, list[Aim]]:
        """An aim in which the path moves, and the aims that it meets the hypotheses."""
        template, claim = self.template, self.claim
        t, constants = template.clock, [*template.constants, template.threshold.name]
        require(path.keys() == set(claim.variables), f"the path must give {', '.join(claim.variables) or 'nothing'}")
        for name, value in path.items():
            allowed = set() if name in self.fixed else {t.name, *template.constants}
            require(value.is_scalar and value.free <= allowed, f"{name} cannot be {value}")
        positive = (relation(var(name), ">", ZERO) for name in constants)
        scene = Aim(_FALSE, (), claim.integers | t.free, relation(t, "->", OO), frozenset(constants)).assume(*positive)
        links = [relation(value, "==", value) for value in path.values()]
        links += [
            relation(fact.expr, "==", ZERO) for fact in whole(*(path[n] for n in sorted(path) if n in claim.integers))
        ]
        links += [hypothesis.substitute(path) for hypothesis in (*template.plain, *template.sizes)]
        if claim.limit is not None:
            moved = claim.limit.substitute(path)
            links += nearness(moved, moved.sides[0], template.threshold)
        return scene, [scene._replace(link=link) for link in links]

    def failures(self, path: Path, tolerance: Expr) -> list[Aim]:
        """For each comparison that the statement implies with this tolerance, the aim that it fails along the path."""
        require((tolerance.rational or 0) > 0, "a tolerance is a positive number")
        scene, values = self.along(path)[0], {**path, self.template.tolerance.name: tolerance}
        implied = (comparisons(link.substitute(values), scene.signs, to_prove=False) for link in self.template.links)
        return [scene._replace(link=part.negation()) for parts in implied for part in parts]


def _require_meaning(claim: Claim) -> None:
    try:
        check_asymptotic(claim)
    except InputError as error:
        raise Rejected(str(error)) from None
    is_plain = claim.sorts == NUMBERS and not claim.conditions and not any(map(applications, claim.trees))
    require(is_plain, "limits and orders are about real variables alone")


def proved(opening: Opening, path: Path, constants: tuple[Expr, ...]) -> list[Aim]:
    """The statement holds with these constants, and the path shows that no constant leaves the hypotheses empty."""
    return [*opening.holding(constants), *opening.along(path)[1]]


def vacuous(opening: Opening, path: Path, constants: tuple[Expr, ...]) -> list[Aim]:
    """With these constants, no point beyond some threshold meets the hypotheses."""
    return [opening.scene(constants)]


def refuted(opening: Opening, path: Path, position: int, tolerance: Expr) -> list[Aim]:
    """Whatever the constants, the comparison at this position fails in the end along the path."""
    failures = opening.failures(path, tolerance)
    require(0 <= position < len(failures), "there is no such comparison")
    return [failures[position], *opening.along(path)[1]]


def undefined(opening: Opening, path: Path, position: int) -> list[Aim]:
    """Whatever the constants, the side at this position lacks a value in the end along the path."""
    (scene, aims), sides = opening.along(path), opening.claim.statement.substitute(path).sides
    require(0 <= position < len(sides), "there is no such side")
    return [scene.ask(sides[position], LACKS, ZERO), *aims]


OPENINGS: dict[str, Callable[..., list[Aim]]] = {f.__name__: f for f in (proved, vacuous, refuted, undefined)}


def subaims(aim: Aim, proof: Proof) -> list[Aim]:
    """The aims that the proof's first rule leaves."""
    require(proof.rule in AIM_RULES, f"there is no rule {proof.rule} for limits and orders")
    try:
        return AIM_RULES[proof.rule](aim, *proof.arguments)
    except (Rejected, TooLarge) as error:
        raise Rejected(f"{proof.rule} does not apply to {aim}: {error}") from error


@at_kernel_precision
def check_opening(claim: Claim, path: Path, proof: Proof) -> None:
    """Raises `Rejected` unless the proof shows the verdict that it opens with, given the lemmas that it cites."""
    require(proof.rule in OPENINGS, f"a proof about limits and orders cannot start with {proof.rule}")
    check_each(OPENINGS[proof.rule](Opening(claim), path, *proof.arguments), proof.children, subaims)
