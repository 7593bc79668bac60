"""Showing that a mean exists, by independence or by a law."""

from __future__ import annotations

from contextlib import suppress

from theorycheck.search.structured.chance import factoring, labels, laws
from theorycheck.search.structured.scene import SETBACKS, Scene
from theorycheck.syntax.expr import Expr


def by_evaluation(scene: Scene, mean: Expr) -> None:
    """Try the rewrites whose equation gives the mean a value."""
    if mean.op == "Expect" and len(mean.args) == 1 and scene.is_due("evaluates", mean):
        for way in (laws.by_law, factoring.factored, labels.by_other_members):
            if not scene.known.has_value(mean):
                with suppress(*SETBACKS):
                    way(scene, mean)
