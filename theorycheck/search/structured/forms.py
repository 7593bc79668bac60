"""Bringing atoms to plainer forms: above all, a sum or a mean to a combination of those of monomials."""

from __future__ import annotations

from contextlib import suppress

from theorycheck.kernel.algebra import monomial_expr
from theorycheck.kernel.deduction import in_range
from theorycheck.kernel.spelling import canonical, place
from theorycheck.search.structured import closing
from theorycheck.search.structured.atoms import AVERAGED, atoms_of
from theorycheck.search.structured.averaging import Averaging
from theorycheck.search.structured.grounding import define_terms
from theorycheck.search.structured.scene import SETBACKS, Scene
from theorycheck.syntax.claim import as_relation
from theorycheck.syntax.expr import ONE, ZERO, Expr, infinity, node, total
from theorycheck.syntax.operators import INDEX
from theorycheck.syntax.traversal import subtrees

_MAX_UNROLLED = 6
_MAX_TERMS = 14
JOINED_BY = {"Sum": "add", "Product": "mul"}


def plainest(scene: Scene, tree: Expr) -> Expr:
    """The formula with each atom in its plainest form. The equations that lead there are made known."""
    for atom in atoms_of(tree):
        if atom not in scene.forms and atom not in scene.frozen and scene.is_due("form", atom):
            _rewrite(scene, atom)
        if scene.forms.get(atom, atom) is not atom:
            plainest(scene, scene.forms[atom])
    return scene.in_forms(tree)


def _rewrite(scene: Scene, atom: Expr) -> None:
    for rewrite in scene.work.methods.rewrites:
        with suppress(*SETBACKS):
            form = rewrite(scene, atom)
            if form is not None and atom not in atoms_of(scene.in_forms(form := canonical(form))):
                scene.define(atom, form)
                return


def normalise(scene: Scene, goal: Expr, _effort: int) -> None:
    """Bring the atoms of the goal and of the facts to their plainest forms."""
    for atom in scene.focus(goal):
        if scene.is_number(atom):
            plainest(scene, atom)


def unrolled(scene: Scene, atom: Expr) -> Expr | None:
    """A sum or a product of a few terms, or of none, written out."""
    if atom.op not in JOINED_BY or infinity(atom.args[3]):
        return None
    lower, upper = atom.args[2:]
    length = place(upper - lower + 1).rational
    if scene.can_show(node("<", upper, lower)):
        scene.make("short", atom)
        return ZERO if atom.op == "Sum" else ONE
    if scene.can_show(node("==", upper, lower)):
        scene.make("short", atom)
        return scene.term(atom, upper)
    return peel(scene, atom) if length is not None and length <= _MAX_UNROLLED else None


def cut(scene: Scene, binder: Expr, last: Expr) -> tuple[Expr, Expr]:
    """The parts up to an index and after it. The binder is then known to be their sum or product."""
    body, index, lower, upper = binder.args
    scene.show_whole(last)
    for bound in in_range(node(binder.op, body, index, lower - 1, upper), last):
        scene.show(bound.condition, 0)
    scene.make("divide", binder, last)
    first, second = (canonical(node(binder.op, body, index, *ends)) for ends in ((lower, last), (last + 1, upper)))
    return first, second


def peel(scene: Scene, binder: Expr, is_first: bool = False) -> Expr:
    """The binder as its last or its first term, joined with the rest."""
    scope = scene.branch()
    parts = list(cut(scope, binder, binder.args[2] if is_first else place(binder.args[3] - 1)))
    whole, single = node("==", binder, node(JOINED_BY[binder.op], *parts)), parts[not is_first]
    scope.show(node("==", single.args[3], single.args[2]), 0)
    scope.make("short", single)
    parts[not is_first] = term = scope.term(single, single.args[3])
    form = canonical(node(JOINED_BY[binder.op], *parts))
    if scene.is_number(binder):
        closing.conclude(scope, node("==", binder, form), [whole, node("==", single, term)])
    else:
        scope.make("exchange", as_relation(whole), single, term)
    scene.keep(node("==", binder, form), scope)
    return form


def _reads_defined(scene: Scene, body: Expr) -> bool:
    """Whether the term reads a sequence for which a hypothesis has an equation."""
    equations = (part for each in scene.conditions() if each.op == "All" for part in subtrees(each) if part.op == "==")
    defined = {each.args[0].op for each in equations if each.args[0].op.endswith(INDEX)}
    return any(atom.op in defined for atom in atoms_of(body))


def expanded(scene: Scene, atom: Expr) -> Expr | None:
    """A sum or a mean as a combination of those of the monomials in its term."""
    if atom.op not in AVERAGED or not scene.is_number(atom):
        return None
    averaging = Averaging(scene, atom)
    inner, atoms = averaging.inner, scene.atoms
    body = averaging.body(atom)
    averaging.hold(*atoms_of(body))
    if _reads_defined(scene, body):
        inner.ground(body)
        define_terms(inner)
    hidden = atoms.hide(plainest(inner, body))
    if any(part.op in ("log", "sqrt", "pow", "abs") for part in subtrees(hidden)):
        inner.ground(body)
    parts = averaging.parts(closing.signs_context(inner, hidden.free).normal(hidden))
    if len(parts) > _MAX_TERMS:
        return None
    constant = parts.pop((), None)
    terms = [averaging.mean(atoms.reveal(monomial_expr(powers))) for powers in parts]
    if terms == [atom]:
        return None
    combined = [atoms.reveal(factor.expr) * term for factor, term in zip(parts.values(), terms, strict=True)]
    if constant is not None:
        scene.show(node(">=", averaging.count, ZERO), 0)
        combined.append(averaging.count * atoms.reveal(constant.expr))
    weights = {atom: ONE} | {
        term: -atoms.reveal(factor.expr) for factor, term in zip(parts.values(), terms, strict=True)
    }
    if len(weights) <= len(terms):
        return None
    scene.show_value(*terms)
    averaging.outer = scope = scene.branch()
    found = averaging.average(weights, ZERO if constant is None else -atoms.reveal(constant.expr), "==", 1)
    equation = node("==", atom, form := total(combined))
    closing.conclude(scope, equation, [found])
    scene.keep(equation, scope)
    return form
