"""A chain of relations as one step for each link."""

import re
from dataclasses import replace

from theorycheck.constants.templates import hides_constant
from theorycheck.drafts.choosing_hypotheses import is_too_large, settle
from theorycheck.drafts.document import Formula
from theorycheck.drafts.doubts import subject_matter
from theorycheck.drafts.draft_steps import DraftStep, Setting
from theorycheck.drafts.premise_scope import Kind, Premise, PremiseScope
from theorycheck.drafts.quantities import Quantities, Required
from theorycheck.drafts.restating import Source
from theorycheck.drafts.source import place_of
from theorycheck.notation.displays import MathStatement
from theorycheck.notation.relations_and_brackets import COMPARISONS
from theorycheck.notation.tokens import Token, Unreadable, has, spell, split
from theorycheck.places import Place
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import Expr, infinity
from theorycheck.syntax.traversal import subtrees

_MAX_LISTED = 20
LABELS = re.compile(r"\(\d+\)([+-]\(\d+\))*")


class _Sides:
    """Reads each side of a formula once, though it stands in two links and perhaps at an end of the chain."""

    def __init__(self, statement: MathStatement, quantities: Quantities, scope: PremiseScope) -> None:
        self.statement, self.quantities, self.scope = statement, quantities, scope
        self.read: dict[tuple[int, ...], tuple[Expr, list[Premise], Required] | Unreadable] = {}

    def compare(self, left: list[Token], sign: Token, right: list[Token]) -> Relation:
        """The relation. `quantities` is left with what its two sides use and require."""
        (first, used, required), (second, also_used, also_required) = self._side(left, sign), self._side(right, sign)
        self.quantities.used, self.quantities.required = used + also_used, required + also_required
        return Relation((first, second), (COMPARISONS[sign.text],))

    def _side(self, tokens: list[Token], sign: Token) -> tuple[Expr, list[Premise], Required]:
        key, quantities = tuple(map(id, tokens or [sign])), self.quantities
        if key not in self.read:
            try:
                tree = quantities.reader(self.statement.tokens, self.scope).side(tokens, sign)
                self.read[key] = tree, quantities.used, quantities.required
            except Unreadable as error:
                self.read[key] = error.with_traceback(None)
        if isinstance(found := self.read[key], Unreadable):
            raise Unreadable(found.reason, found.token)
        return found


def link_step(statement: MathStatement, index: int, model: DraftStep) -> DraftStep:
    """A step like the model for one sign of a formula, not yet read."""
    left, sign, right = statement.sides[index], statement.signs[index], statement.sides[index + 1]
    return replace(model, place=place_of(sign), written=spell([*left, sign, *right]), link=index, offset=sign.offset)


def chain_steps(
    formula: Formula, links: list[int], model: DraftStep, quantities: Quantities, scope: PremiseScope
) -> list[DraftStep]:
    """A step like the model for each of these signs of the formula. A side that cannot be read loses only its links."""
    statement, steps = formula.statement, []
    if formula.error:
        return [link_step(statement, index, replace(model, reason=formula.error)) for index in links]
    sides = _Sides(statement, quantities, scope)
    ends = _ends(statement, sides) if len(links) > 1 else None
    premises = tuple(scope.firm)
    for index in links:
        left, sign, right = statement.sides[index], statement.signs[index], statement.sides[index + 1]
        step = link_step(statement, index, replace(model, ends=ends))
        # In "a, b \ge 0" each member of the list is compared.
        members = split(left, (",",))
        for member in members if 1 < len(members) <= _MAX_LISTED and not has(left, (r"\dots",)) else [left]:
            step = replace(step, source=Source([*member, sign, *right], premises, quantities))
            try:
                setting = _setting(sides, member, sign, right)
            except Unreadable as error:
                steps.append(replace(step, reason=error.reason))
                continue
            if place := _repeated(setting):
                steps.append(replace(step, reason=f"it repeats what line {place.line} takes as given", is_given=True))
            else:
                steps.append(replace(step, setting=setting))
    return steps


def _repeated(setting: Setting) -> Place | None:
    """The place of the hypothesis or the definition that the comparison only says again, if there is one."""
    left, right = setting.relation.sides
    is_unchecked = any(each.is_inferred and each.kind is Kind.FUNCTION for each in setting.definitions)
    if left is right and setting.definitions and (is_unchecked or "var" in (s.op for s in setting.as_written.sides)):
        return setting.definitions[0].place if setting.relation.symbols == ("==",) else None
    if hides_constant(setting.relation):
        return None
    forms = [setting.relation.facts()]
    if setting.relation.symbols == ("==",):
        forms.append(Relation((right, left), ("==",)).facts())
    return next((h.place for h in setting.hypotheses if h.relation and h.relation.facts() in forms), None)


def _setting(sides: _Sides, left: list[Token], sign: Token, right: list[Token]) -> Setting:
    quantities, scope = sides.quantities, sides.scope
    if any(has(side[:1], "(") and LABELS.fullmatch(spell(side)) for side in (left, right)):
        raise Unreadable("a number in brackets stands for another formula", sign)
    relation = sides.compare(left, sign, right)
    setting = settle(relation, scope, quantities)
    for name in sorted(relation.free | setting.relation.free):
        if other := scope.find(Kind.NO_NUMBER, name):
            raise Unreadable(f"{name} is no real number (line {other.place.line})", sign)
        if name.partition("_")[0] in quantities.matrices and not scope.has_range(name):
            raise Unreadable(f"{name} is transposed elsewhere, so it may be a matrix", sign)
    if any(map(infinity, relation.sides)) and (setting.opaque or not _has_series(setting.relation)):
        raise Unreadable("it says whether a quantity is finite, which is no algebra", sign)
    if setting.unranged and _only_commutes(relation):
        raise Unreadable("it says that its factors commute, so they may be no numbers", sign)
    if hides_constant(setting.relation) and (setting.unranged or subject_matter(setting)):
        raise Unreadable("it holds up to a constant, for quantities with no stated range", sign)
    if is_too_large(setting.relation):
        raise Unreadable("it is too large once its definitions are expanded", sign)
    return setting


def _has_series(relation: Relation) -> bool:
    return any(part.op in ("Sum", "Integral") for side in relation.sides for part in subtrees(side))


def _only_commutes(relation: Relation) -> bool:
    left, right = relation.sides
    return left.op == right.op == "mul" and left.args == right.args[::-1] and all(a.op == "var" for a in left.args)


def _ends(statement: MathStatement, reader: _Sides) -> Setting | None:
    """What the chain shows, from its first side with a formula to its last."""
    sides = statement.sides
    for start in range(len(sides) - 2):
        signs = {sign.text for sign in statement.signs[start:]} - {"=", ":=", "=:"}
        if not (signs <= {"<", r"\le"} or signs <= {">", r"\ge"}):
            continue
        sign = statement.signs[-1].said(min(signs, default="="))
        try:
            setting = _setting(reader, sides[start], sign, sides[-1])
        except Unreadable:
            continue
        if not hides_constant(setting.relation) and not setting.loose(0) & {
            *setting.unranged,
            *(quantity.name for quantity in setting.opaque),
        }:
            return setting
    return None
