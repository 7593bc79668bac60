"""Sample points of a scene, on which guesses are tried before any proof is sought."""

from __future__ import annotations

from collections.abc import Iterable
from random import Random

from flint import arb

from theorycheck.kernel.algebra import Poly
from theorycheck.kernel.context import Context
from theorycheck.search.samples import Samples, observed, samples_of
from theorycheck.search.structured import closing
from theorycheck.search.structured.atoms import atoms_of
from theorycheck.search.structured.scene import Scene
from theorycheck.syntax.claim import NULL, SIGNS, Fact
from theorycheck.syntax.expr import Expr, var
from theorycheck.syntax.operators import INDEX
from theorycheck.syntax.traversal import subtrees


class Screen:
    """Points for formulas in some terms. It `is_strict` if the facts say all that can be known of those terms."""

    def __init__(self, scene: Scene, terms: Iterable[Expr]) -> None:
        self.scene = scene
        trees = [scene.in_forms(term) for term in terms]
        atoms = _deep_atoms(trees)
        self.is_strict = all(atom.op == "Ind" or atom.op.endswith(INDEX) or atom in scene.frozen for atom in atoms)
        self.is_strict &= not any(each.op in ("or", "not") for each in scene.known.conditions)
        self._atoms = atoms
        parts = (part for atom in atoms if atom.op == "Ind" for part in subtrees(atom))
        compared = [side for part in parts if closing.is_comparison(scene, part) for side in part.args]
        self._drawn: dict[frozenset[str], Samples] = {}
        self._names = frozenset[str]().union(*(scene.atoms.hide(tree).free for tree in (*trees, *compared)))

    def signs(self, poly: Poly) -> int:
        """The signs that a formula, with variables for its atoms, takes at the points."""
        tree = self.scene.atoms.hide(self.scene.in_forms(self.scene.atoms.reveal(poly.expr)))
        return self._samples(self._names | tree.free).signs(tree)

    def allows(self, poly: Poly, symbol: str) -> bool:
        """Whether no point speaks against the comparison with 0."""
        return not self.signs(poly) & ~(SIGNS[symbol] | NULL)

    def _samples(self, names: frozenset[str]) -> Samples:
        if names not in self._drawn:
            scene = self.scene
            facts = [fact for fact in closing.relevant(scene, names) if all(a.op != "Ind" for a in fact.atoms)]
            skipped = (fact for fact in scene.facts() if any(atom.op == "Ind" for atom in fact.atoms))
            self.is_strict &= all((fact.left, fact.right) in scene.derived for fact in skipped)
            context = Context.of(tuple(Fact(fact.poly.expr, fact.signs) for fact in facts))
            drawn = samples_of(context)
            samples = self._drawn[names] = Samples({x: drawn[var(x)] for x in context.names}, drawn.count)
            for atom in self._atoms:
                if atom.op == "Ind":
                    samples[scene.atoms.hide(atom)] = [arb(int(truth)) for truth in self._truths(samples, atom.args[0])]
        return self._drawn[names]

    def _truths(self, samples: Samples, condition: Expr) -> list[bool]:
        op, args = condition.op, condition.args
        if op in ("and", "or"):
            columns = zip(*(self._truths(samples, part) for part in args), strict=True)
            return list(map(all if op == "and" else any, columns))
        if op == "not":
            return [not truth for truth in self._truths(samples, args[0])]
        if closing.is_comparison(self.scene, condition):
            column = samples[self.scene.statement(condition).poly.expr]
            return [bool(observed([value]) & SIGNS[op]) for value in column]
        self.is_strict &= op == "var" or op.endswith(INDEX)
        random = Random(condition.key[2])
        return [random.random() < 0.5 for _ in range(samples.count)]


def _deep_atoms(trees: Iterable[Expr]) -> list[Expr]:
    """The atoms of the trees and of the conditions of their indicators, inner ones first."""
    found: list[Expr] = []
    for atom in (atom for tree in trees for atom in atoms_of(tree)):
        found += [*(_deep_atoms(atom.args) if atom.op == "Ind" else ()), atom]
    return list(dict.fromkeys(found))
