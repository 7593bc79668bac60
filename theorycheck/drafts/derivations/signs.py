"""Which terms are plainly not negative wherever they have a value. This is trusted."""

from __future__ import annotations

from collections.abc import Iterable

from theorycheck.drafts.derivations.goals import Given
from theorycheck.drafts.derivations.terms import DOT, Scope, Term, for_all, opened

_NEVER_NEGATIVE = frozenset(("num", "const", "norm", "ind", "abs", "exp", "sqrt", "cosh", "Phi", "phi", "factorial"))
_KEEPING = frozenset(("add", "mul", "div", "min", "max", "ceil", "floor"))


class Signs:
    """The signs that some hypotheses give."""

    def __init__(self, given: Iterable[Given]) -> None:
        self._lower: dict[Term, Given] = {}
        for each in given:
            scope, condition = opened(each.condition)
            end = condition.args[0].value if condition.op == "cmp" and condition.name in ("<", "<=") else None
            if end is not None and end >= 0:
                self._lower.setdefault(for_all(scope, condition.args[1]), each)

    def nonnegative(self, term: Term, scope: Scope = ()) -> list[Given] | None:
        """The hypotheses under which a number is not negative, or None if that is not plain."""
        op = term.name if term.op == "fn" else term.op
        exponent = term.args[1].value if op == "pow" else None
        if op in _NEVER_NEGATIVE or term == DOT or (exponent is not None and exponent % 2 == 0):
            return []
        if known := self._lower.get(for_all(scope, term)):
            return [known]
        if op in ("sum", "prod", "sup", "inf") or (op == "int" and term.args[2].op == "set"):
            return self.nonnegative(term.args[0], (*scope, (term.args[1], term.args[2])))
        if op in ("mean", "pow"):
            return self.nonnegative(term.args[0], scope)
        found = [self.nonnegative(arg, scope) for arg in term.args] if op in _KEEPING else [None]
        return None if None in found else [each for some in found for each in some or ()]
