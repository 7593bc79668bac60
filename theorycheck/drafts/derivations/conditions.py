"""What a fact requires of the indices at which it is used."""

from __future__ import annotations

from fractions import Fraction

from theorycheck.drafts.derivations.terms import OO, Scope, Term, addends, sub, substitute


def at_ends(condition: Term, scope: Scope) -> list[Term] | None:
    """Conditions that make this one hold throughout the scope, or None if its ends do not tell. This is trusted."""
    found = [condition]
    for bound, domain in reversed(scope):
        if any(bound.name in each.free for each in found):
            if domain.op != "range" or any(_coefficients(each) is None for each in found):
                return None
            found = [substitute(each, {bound.name: end}) for each in found for end in _ends(each, bound, domain)]
    return None if any(OO.key in each.key for each in found) else list(dict.fromkeys(found))


def may_be_granted(condition: Term) -> bool:
    """Whether it only orders two indices. A bound by a number must be shown, since a first term is often special."""
    slopes = [value for name, value in (_coefficients(condition) or {}).items() if name]
    return condition.name != "==" and min(slopes, default=0) < 0 < max(slopes, default=0)


def _ends(condition: Term, bound: Term, domain: Term) -> tuple[Term, ...]:
    """The ends at which the condition is hardest to meet."""
    slope = (_coefficients(condition) or {}).get(bound.name, 0)
    return domain.args if condition.name == "==" else domain.args[:1] if slope >= 0 else domain.args[1:]


def _coefficients(condition: Term) -> dict[str, Fraction] | None:
    """Those of the right side less the left, if that is a sum of letters and numbers. The number has no name."""
    found: dict[str, Fraction] = {}
    for term in (
        addends(sub(*condition.args[::-1])) if condition.op == "cmp" and condition.name != "!=" else [condition]
    ):
        letter, sign = (term.args[0], -1) if term.op == "neg" else (term, 1)
        if term.value is None and not letter.is_variable:
            return None
        name, value = (letter.name, Fraction(sign)) if term.value is None else ("", term.value)
        found[name] = found.get(name, Fraction()) + value
    return found
