"""Bounds by a second moment, which independence or a law then works out."""

from __future__ import annotations

from contextlib import suppress

from theorycheck.search.structured import closing, library
from theorycheck.search.structured.atoms import atoms_of
from theorycheck.search.structured.averaging import Averaging
from theorycheck.search.structured.chance.plainer import by_bound, simplified
from theorycheck.search.structured.chance.steps import CHANCE, mean_of, recast, speaks_of
from theorycheck.search.structured.scene import SETBACKS, Scene
from theorycheck.syntax.expr import ZERO, Expr, call, node

_SIZES = ("abs", "norm")


def second_moments(scene: Scene, goal: Expr, _effort: int) -> None:
    """Chebyshev's inequality for the tail of a size or of a sum, and Jensen's for the mean of a size."""
    if (
        goal.op == "=="
        or not speaks_of(scene, *CHANCE)
        or not closing.is_comparison(scene, goal)
        or scene.known.sure is not None
    ):
        return
    for mean in (atom for atom in atoms_of(goal) if atom.op == "Expect" and len(atom.args) == 1):
        with suppress(*SETBACKS):
            if mean.args[0].op in _SIZES:
                _with_square(scene, goal, mean.args[0], "mean-below-root")
            elif mean.args[0].op == "Ind" and (event := mean.args[0].args[0]).op in ("<", "<=", ">", ">="):
                large, small = event.args if event.op in (">", ">=") else event.args[::-1]
                if large.op in _SIZES and not scene.is_random(small):
                    _with_square(scene, goal, large, "tail-below-square", A=event, t=small)
                elif small.op in _SIZES and not scene.is_random(large):
                    _with_square(scene, goal, small, "tail-within-square", A=event, t=large)
                elif any(atom.op == "Sum" and scene.is_random(atom) for atom in atoms_of(event)):
                    scene.show_value(centre := mean_of(large - small))
                    margin = -simplified(scene, centre)
                    scene.show(node(">", margin, ZERO), 0)
                    size = call("abs", large - small + margin)
                    _with_square(scene, goal, size, "tail-below-square", A=event, t=margin)


def _with_square(scene: Scene, goal: Expr, size: Expr, name: str, **terms: Expr) -> None:
    scope = scene.branch()
    scope.show_value(square := mean_of((size.args[0] if size.op == "abs" else size) ** 2))
    bound = simplified(scope, square)
    closing.conclude(
        scope,
        node("<=", other := recast(scope, square, size**2), bound),
        [node("==", square, other), node("<=", square, bound)],
    )
    if name == "mean-below-root":
        Averaging(scope, other).compare(other, ">=", ZERO, 0)
        scope.show(node(">=", bound, ZERO), 0)
    scene.keep(found := library.use(scope, name, 1, X=size, w=bound, **terms), scope)
    scene.frozen.update(atom for atom in atoms_of(found.args[0]))
    by_bound(scene, goal, found)
