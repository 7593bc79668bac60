"""The kernel's names for the parts of a goal that it does not look into. This is trusted.

Parts that differ only in whole indices are terms of one sequence.
"""

from __future__ import annotations

from collections.abc import Container

from theorycheck.drafts.derivations.terms import BINDERS, Scope, Term, addends, bare, variable
from theorycheck.drafts.derivations.typesetting import latex
from theorycheck.syntax.expr import Expr, number, total, var


def is_enumerated(domain: Term) -> bool:
    """Whether the kernel's index counts the points of the domain, and is not itself the variable."""
    return domain.op in ("set", "interval")


class Names:
    """`spellings` gives the LaTeX of the first part that had each name."""

    def __init__(self) -> None:
        self._by_form: dict[str, str] = {}
        self.spellings: dict[str, str] = {}

    def of(self, term: Term, scope: Scope, whole: Container[str] | None) -> tuple[str, list[Expr]]:
        """A name and its indices. The index of a sum has no name, and is its own index.

        Only bound variables and the `whole` ones make an index. Without that set, not even a numeral does.
        """
        form = _Form(self, scope, whole)
        text = form.of(term, ())
        if text == "#":
            return "", form.positions
        if text not in self._by_form:
            stem = bare(term).letter or bare(term).op
            self._by_form[text] = name = f"{stem}_{len(self._by_form) + 1}"
            self.spellings[name] = latex(term)
        return self._by_form[text], form.positions


class _Form:
    """The text of one part with a hole for each index, and the `positions` that fill those."""

    def __init__(self, names: Names, scope: Scope, whole: Container[str] | None) -> None:
        self.names, self.scope, self.whole = names, scope, whole
        self.depths = {bound.name: depth for depth, (bound, _) in enumerate(scope)}
        self.positions: list[Expr] = []
        self._first: dict[Expr, tuple[int, int]] = {}

    def of(self, term: Term, inner: tuple[str, ...]) -> str:
        """The text, where the `inner` variables are bound within the part itself."""
        if term.is_variable and term.name in inner:
            return f"@{inner[::-1].index(term.name)}"
        if term.is_variable and term.name in self.depths:
            depth = self.depths[term.name]
            hole, domain = self._hole(var(f"i{depth + 1}"), 0), self.scope[depth][1]
            return f"{hole} of {self._outside(domain, depth)}" if is_enumerated(domain) else hole
        if term.op in BINDERS:
            body, bound, domain = term.args
            return f"{term.op}:{term.name}<{self.of(body, (*inner, bound.name))}|{self.of(domain, inner)}>"
        args = sorted(term.args, key=repr) if term.op == "add" else term.args
        texts = [(term.op in ("sym", "app") and self._index(arg, inner)) or self.of(arg, inner) for arg in args]
        return f"{term.op}:{term.name}<{'|'.join(texts)}>"

    def _outside(self, domain: Term, depth: int) -> str:
        depths, self.depths = self.depths, {bound.name: index for index, (bound, _) in enumerate(self.scope[:depth])}
        text = self.of(domain, ())
        self.depths = depths
        return text

    def _index(self, term: Term, inner: tuple[str, ...]) -> str:
        """A hole, if the term is a sum of whole variables and numerals."""
        shift, moving = 0, list[Expr]()
        for each in addends(term):
            letter = each.args[0] if each.op == "neg" else each
            if each.value is not None and each.value.denominator == 1:
                shift += int(each.value)
            elif tree := letter.is_variable and letter.name not in inner and self._counter(letter.name):
                moving.append(-tree if each.op == "neg" else tree)
            else:
                return ""
        return "" if self.whole is None else self._hole(total(moving), shift)

    def _counter(self, name: str) -> Expr | None:
        if name in self.depths:
            depth = self.depths[name]
            return var(f"i{depth + 1}") if self.scope[depth][1].op == "range" else None
        return var(self.names.of(variable(name), (), None)[0]) if name in (self.whole or ()) else None

    def _hole(self, moving: Expr, shift: int) -> str:
        """An index that moves with an earlier one is written as a shift of that."""
        if moving in self._first:
            position, earlier = self._first[moving]
            return f"#{position}{shift - earlier:+}"
        self._first[moving] = len(self.positions), shift
        self.positions.append(moving + number(shift))
        return "#"
