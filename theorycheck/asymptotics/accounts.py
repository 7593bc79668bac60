"""What the certificate of an asymptotic claim says: its constants, thresholds, scalar claims, optima and path."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import zip_longest

from theorycheck.kernel.context import Context
from theorycheck.kernel.eventual.aims import Aim
from theorycheck.kernel.eventual.bindings import STEP
from theorycheck.kernel.eventual.openings import Opening, subaims
from theorycheck.kernel.goals import Proof
from theorycheck.kernel.precision import at_kernel_precision
from theorycheck.kernel.verdicts import Certificate
from theorycheck.search.result import Account, Optimum
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import ZERO, infinity


def is_threshold(aim: Aim, late: Relation) -> bool:
    """Whether the comparison bounds the moving variable by a formula in the fixed ones."""
    return aim.limit is not None and late.sides[0] is aim.limit.sides[0] and late.sides[1].free <= aim.fixed


@at_kernel_precision
def account_of(certificate: Certificate) -> Account:
    """The account of a certificate that the kernel has accepted."""
    opening, proof = Opening(certificate.claim), certificate.proof
    if proof.rule in ("refuted", "undefined"):
        return Account(path=certificate.example or {}, clock=opening.template.clock.name)
    constants = dict(zip(opening.template.constants, proof.arguments[0], strict=True))
    if proof.rule == "vacuous":
        return Account(constants)
    aims = opening.holding(proof.arguments[0])
    steps = list(_steps(aims, proof.children[: len(aims)]))
    lates = [(aim, each.arguments[0]) for aim, each in steps if each and each.rule == "beyond"]
    is_explicit = all(is_threshold(*late) for late in lates)
    rows = dict.fromkeys(_row(aim, each) for aim, each in steps if _is_row(aim, each))
    own = [late for aim, late in lates if aim.limit == certificate.claim.limit]
    has_cases = any(each and each.rule == "either" for _, each in steps)
    thresholds = _strongest(own) if is_explicit and not has_cases else ()
    optima = dict.fromkeys(filter(None, (_optimum(aim, each, aims[0]) for aim, each in steps if each)))
    return Account(constants, thresholds, tuple(rows) if is_explicit else None, tuple(optima))


def _strongest(lates: list[Relation]) -> tuple[Relation, ...]:
    """The thresholds that no other one evidently implies."""
    kept = list(dict.fromkeys(lates))
    for late in sorted(kept, key=lambda late: bool(late.sides[1].free)):
        if any(Context.of(other.facts()).holds(late.facts()[0]) for other in kept if other != late):
            kept.remove(late)
    return tuple(kept)


def _steps(aims: list[Aim], proofs: tuple[Proof | None, ...]) -> Iterator[tuple[Aim, Proof | None]]:
    for aim, proof in zip_longest(aims, proofs):
        yield aim, proof
        if proof is not None:
            yield from _steps(subaims(aim, proof), proof.children)


def _is_row(aim: Aim, proof: Proof | None) -> bool:
    """Whether the step ends a branch, and says more than a hypothesis or that a formula has a value."""
    left, right = aim.link.sides
    is_idle = aim.link in aim.given or left is right or infinity(left) or infinity(right)
    is_idle = is_idle or (left.op == "mul" and left.args[0] is ZERO)
    return not is_idle if proof is None else proof.rule == "everywhere"


def _row(aim: Aim, proof: Proof | None) -> Claim:
    if proof is not None:
        claim: Claim = proof.arguments[0].claim
        return claim
    names = aim.link.free.union(*(hypothesis.free for hypothesis in aim.given))
    return Claim(aim.link, aim.given, aim.integers & names)


def _optimum(aim: Aim, proof: Proof, root: Aim) -> Optimum | None:
    case = tuple(hypothesis for hypothesis in aim.given if hypothesis not in root.given)
    if proof.rule == "converges":
        return Optimum(proof.arguments[0], proof.arguments[1], None, case)
    if proof.rule != "extreme" or proof.arguments[1] is not proof.arguments[2]:
        return None
    tree, value, _, point = proof.arguments
    return Optimum(tree, value, None if STEP.name in point.free else point, case)
