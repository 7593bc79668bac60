"""Applying the named inequalities of the library wherever their terms occur.

An entry's `about` lists patterns that one atom must match, and `beside` patterns that other atoms must match. Together
they give a term for each of the lemma's names. A `curved` lemma is tried only on a goal that is not linear.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import NamedTuple

from theorycheck.kernel.spelling import canonical
from theorycheck.search.structured import closing, library
from theorycheck.search.structured.atoms import atoms_of
from theorycheck.search.structured.products import is_curved
from theorycheck.search.structured.scene import SETBACKS, Scene
from theorycheck.syntax.expr import ONE, Expr
from theorycheck.syntax.operators import BINDERS, INDEX, unknown_name
from theorycheck.syntax.structured import StructuredParser

Terms = dict[str, Expr]
_MAX_USES = 4
_DOWNWARD = {">": ">=", "<": "<="}


class Trigger(NamedTuple):
    """The patterns under which a lemma is tried."""

    name: str
    about: list[Expr]
    beside: list[Expr]
    is_curved: bool


@cache
def _triggers() -> list[Trigger]:
    def read(texts: Sequence[str]) -> list[Expr]:
        return [canonical(StructuredParser(text).tree()) for text in texts]

    entries = (entry for entry in library.statements() if "about" in entry)
    return [
        Trigger(entry["id"], read(entry["about"]), read(entry.get("beside", ())), "curved" in entry)
        for entry in entries
    ]


def inequalities(scene: Scene, goal: Expr, _effort: int) -> None:
    """Each lemma whose patterns the atoms of the goal and of the hypotheses match."""
    stated = (*atoms_of(goal), *(atom for fact in scene.hypotheses(goal) for atom in fact.atoms))
    atoms = [atom for atom in scene.focus(goal) if atom in stated]
    atoms += [scene.forms[atom] for atom in atoms if atom.op == "Var" and atom in scene.forms]
    is_linear = not closing.is_comparison(scene, goal) or not is_curved(scene, goal)
    for trigger in (trigger for trigger in _triggers() if not (trigger.is_curved and is_linear)):
        found = (terms for atom in atoms for terms in _matched(trigger, atom, atoms))
        # The same terms under other names make no new use of a lemma that is curved, as those are symmetric.
        distinct = {frozenset(terms.values()) if trigger.is_curved else tuple(terms.values()): terms for terms in found}
        for terms in islice(distinct.values(), _MAX_USES):
            if scene.is_due("named", trigger.name, *terms.values()):
                with suppress(*SETBACKS):
                    library.use(scene, trigger.name, 1, **terms)
                    scene.is_new("named", trigger.name, *terms.values())


def _matched(trigger: Trigger, atom: Expr, atoms: Sequence[Expr]) -> Iterator[Terms]:
    terms: Terms = {}
    if all(match(pattern, atom, terms) for pattern in trigger.about):
        yield from _beside(trigger.beside, [other for other in atoms if other is not atom], terms)


def _beside(patterns: Sequence[Expr], atoms: Sequence[Expr], terms: Terms) -> Iterator[Terms]:
    if not patterns:
        yield {name: term for name, term in terms.items() if not name.startswith("any")}
        return
    for atom in atoms:
        if match(patterns[0], atom, more := dict(terms)):
            yield from _beside(patterns[1:], atoms, more)


def match(pattern: Expr, tree: Expr, terms: Terms, index: Expr | None = None) -> bool:
    """Whether the tree has the pattern's shape. The terms are extended. A strict comparison matches a weak one."""
    if pattern.op == "var":
        return (index is None or index.name not in tree.free) and terms.setdefault(pattern.name, tree) is tree
    if pattern.op.endswith(INDEX) and index is not None:
        is_event = pattern.op[0].isupper()
        term = canonical(library.sequence(tree, index, is_event=is_event))
        return terms.setdefault(unknown_name(pattern.op), term) is term
    op, args = _DOWNWARD.get(tree.op, tree.op), tree.args
    if op == "<=":
        op, args = ">=", args[::-1]
    if pattern.op != op or len(pattern.args) != len(args) or (not args and pattern is not tree):
        return False
    if op in BINDERS:
        ends = zip(pattern.args[2:], args[2:], strict=True)
        return match(pattern.args[0], args[0], terms, args[1]) and all(match(*pair, terms, index) for pair in ends)
    for order in (args, args[::-1]) if op == "mul" else (args,):
        more = dict(terms)
        if all(match(*pair, more, index) for pair in zip(pattern.args, order, strict=True)):
            terms.update(more)
            return True
    return False


def second_moments(scene: Scene, goal: Expr, _effort: int) -> None:
    """Bound the probability that one number exceeds another, from both sides, by the moments of their difference."""
    for atom in (atom for atom in scene.focus(goal) if atom.op == "Expect" and len(atom.args) == 1):
        event = atom.args[0].args[0] if atom.args[0].op == "Ind" else ONE
        if closing.is_comparison(scene, event) and event.op not in ("==", "!=") and scene.is_due("moments", atom):
            high, low = event.args if event.op in (">", ">=") else event.args[::-1]
            for gap, weight in ((high - low, atom.args[0]), (low - high, ONE - atom.args[0])):
                with suppress(*SETBACKS):
                    library.use(scene, "second-moment", 1, X=gap, W=weight)
