"""Formulas that a step treats as plain variables, which keeps its claim small."""

from collections.abc import Iterable, Iterator

from theorycheck.audit.scope import Scope
from theorycheck.audit.terms import is_integer, variables
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.operators import BINDERS, Trait, operator
from theorycheck.syntax.traversal import subtrees


def hiding(claim: Claim, parts: dict[Expr, Expr]) -> Claim:
    """The claim with variables in place of these parts, and without the hypotheses that then have no bearing on it."""
    goal, *given = (relation.replace_parts(parts) for relation in (claim.statement, *claim.given))
    whole = {variable.name for formula, variable in parts.items() if is_integer(formula, claim.integers)}
    kept = Scope().in_force(goal.free, given)
    return Claim(goal, kept, (claim.integers | whole) & variables([goal, *kept]))


def evaluations(identities: Iterable[Relation]) -> Iterator[Expr]:
    """The harder side of each identity about a sum, an integral, a derivative or a special function.

    No point can be confirmed to meet such an identity, since intervals never show a tie. With that side hidden it
    gives the value of a variable instead, and nothing is lost.
    """
    for identity in (link for chain in identities for link in chain.comparisons()):
        side = max(identity.sides, key=lambda side: (_difficulty(side), side.size))
        if identity.symbols == ("==",) and _difficulty(side) and all(other.op != "var" for other in identity.sides):
            yield side


def _difficulty(tree: Expr) -> int:
    parts = list(subtrees(tree))
    if any(part.op in BINDERS for part in parts):
        return 2
    return int(any(Trait.ELEMENTARY not in operator(part.op).traits for part in parts))
