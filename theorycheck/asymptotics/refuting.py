"""The search for a path that meets the hypotheses, and for one along which the statement fails or lacks a value."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from flint import arb

from theorycheck.asymptotics.solving import Solver
from theorycheck.asymptotics.steps import joined
from theorycheck.asymptotics.values import seems, value_at
from theorycheck.kernel.eventual.openings import OPENINGS, Opening, Path
from theorycheck.kernel.goals import Proof, Rejected
from theorycheck.kernel.verdicts import Certificate
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import ONE, Expr
from theorycheck.syntax.parser import parse_decimal
from theorycheck.syntax.traversal import has_binder

_TOLERANCES = (ONE / 10, ONE / 1000, parse_decimal("1e-1000"))
_FAR, _FAR_FOR_SUMS, _BITS = arb(10**40), arb(1000), 1024
_CONSTANT, _LARGE, _HUGE = arb(3), arb(20), arb(10**9)


def _far_point(opening: Opening, path: Path, size: arb) -> dict[str, arb]:
    """The claim's variables far along the path, with moderate constants but for those of this size in hypotheses."""
    template = opening.template
    is_slow, sized = any(map(has_binder, opening.claim.trees)), {name for h in template.sizes for name in h.free}
    point = {name: (size if name in sized else _CONSTANT) ** side for name, side in template.constants.items()}
    point |= {template.clock.name: _FAR_FOR_SUMS if is_slow else _FAR, template.tolerance.name: 1 / arb(1000)}
    return point | {name: value_at(value, point, _BITS) for name, value in path.items()}


def may_meet(opening: Opening, path: Path) -> bool:
    """Whether no hypothesis plainly fails far along the path."""
    point, template = _far_point(opening, path, _HUGE), opening.template
    if any(not point[name].is_finite() for name, value in path.items() if value.free - template.clock.free):
        return False
    return not any(seems(hypothesis, point, _BITS) is False for hypothesis in (*template.plain, *template.sizes))


def may_fail(opening: Opening, links: Iterable[Relation], path: Path) -> bool:
    """Whether some comparison, with its constants open, does not plainly hold far along the path."""
    point = _far_point(opening, path, _LARGE)
    return not all(link.is_scalar and seems(link, point, _BITS) for link in links)


def example(opening: Opening, paths: Iterable[Path], solver: Solver, tries: int) -> tuple[Path, Proof] | None:
    """A path that meets the hypotheses, with the proofs of that as the children of a proof."""
    for path in islice((path for path in islice(paths, 50 * tries) if may_meet(opening, path)), tries):
        with suppress(Rejected):
            if proof := joined("", (), opening.along(path)[1], solver):
                return path, proof
    return None


def refutation(opening: Opening, path: Path, solver: Solver) -> Certificate | None:
    """A certificate that the claim is refuted, or else undefined, along the path."""
    with suppress(Rejected):
        for rule, arguments in _ways(opening, path, solver):
            main, *others = OPENINGS[rule](opening, path, *arguments)
            if (found := solver(main)) and (rest := joined(rule, arguments, others, solver)):
                proof = joined(rule, arguments, [main], lambda _, found=found: found)  # type: ignore[misc]
                assert proof is not None
                return Certificate(opening.claim, dict(path), proof._replace(children=proof.children + rest.children))
            if found:
                break
    return None


def _ways(opening: Opening, path: Path, solver: Solver) -> Iterator[tuple[str, tuple[int | Expr, ...]]]:
    has_tolerance = any(opening.template.tolerance.name in link.free for link in opening.template.links)
    for tolerance in _TOLERANCES if has_tolerance else (ONE,):
        with suppress(Rejected):
            yield from (
                ("refuted", (position, tolerance)) for position in range(len(opening.failures(path, tolerance)))
            )
    yield from (("undefined", (position,)) for position in range(len(opening.claim.statement.sides)))
