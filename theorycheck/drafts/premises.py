"""From a formula that the text assumes to the premises that it states."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from theorycheck.constants.templates import has_big_o, hides_constant
from theorycheck.drafts.formula_forms import without_listed_tail
from theorycheck.drafts.premise_scope import MAX_SIZE, Kind, Premise, PremiseScope
from theorycheck.drafts.quantities import Quantities, sequence_key
from theorycheck.drafts.rewording import memberships, with_general_term
from theorycheck.drafts.roles import Mention, Role
from theorycheck.drafts.source import place_of
from theorycheck.notation.conditions import Conditions, read_conditions
from theorycheck.notation.displays import MathStatement
from theorycheck.notation.names import whole_name
from theorycheck.notation.tokens import Token, Tokens, Unreadable, has, spell, split
from theorycheck.notation.vocabulary import Usage, defined_name
from theorycheck.places import Place
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import ONE, ZERO, infinity, var

# The letters that authors use for counts, often without saying so.
COUNTS = re.compile(r"([nmkdijNMKT]|ell)(_.*)?")
_SPACES = re.compile(r"\\mathbb\{[RCS]\}(_.{1,9})?\^(?!\{?[+*])|\{?\\mathcal\{H\}")
_DESCRIBE_LEFT = (r"\in", r"\sim", r"\to", r"\subset", r"\subseteq", r"\gets", r"\notin")
_NO_NUMBERS = (r"\subset", r"\subseteq", r"\succeq", r"\preceq", r"\succ", r"\prec")
_WHOLE = frozenset(("integer", "integers", "natural", "whole"))
_OTHER_SIGNS = {"negative": "<", "nonpositive": "<=", "nonzero": "!="}
_ANY = re.compile(r"\b(any|every|all|each|arbitrary)( \w+){0,2}$")
_THING_BEFORE = re.compile(r"\b(vectors?|matri(x|ces)|operators?|events?|(a|the) set)$")
_THING_AFTER = re.compile(r"(be|is|are|denotes?)( (?!of\b)\w+){0,4} (vectors?|matri(x|ces)|operators?|sets?|events?)\b")


def read_definition(
    left: Tokens, sign: Token, right: Tokens, quantities: Quantities, scope: PremiseScope
) -> Premise | None:
    """The definition of the left side by the right, or None if it cannot be one."""
    definition = _definition(left, sign, right, quantities, scope)
    if definition is None or definition.value is None:
        return definition
    return replace(definition, requires=quantities.requirements([definition.value], definition.parameters))


def _definition(
    left: Tokens, sign: Token, right: Tokens, quantities: Quantities, scope: PremiseScope
) -> Premise | None:
    if (found := defined_name(left)) is None:
        return None
    (name, parameters), place = found, place_of(sign)
    reader = quantities.reader([*left, sign, *right], scope)
    try:
        subject = str(name) if parameters else quantities.named(name).name
        index = None if parameters else whole_name(name.subscript)
        if index and str(index) in Usage(right).alone:
            with suppress(Unreadable):
                reader.bound = [str(index)]
                if str(index) in (value := reader.expression(right, sign)).free:
                    return Premise(Kind.FUNCTION, sequence_key(name), place, value=value, parameters=(str(index),))
        reader.bound = list(parameters)
        value = reader.expression(right, sign)
    except Unreadable:
        is_set = has(right, (r"\{", r"\mathbf", r"\nabla")) and not has(right, (r"\min", r"\max", r"\exp"))
        return Premise(Kind.FUNCTION if parameters else Kind.NO_NUMBER if is_set else Kind.VAGUE, str(name), place)
    if value.size > MAX_SIZE:
        return Premise(Kind.FUNCTION if parameters else Kind.VAGUE, subject, place)
    if parameters and value.free.isdisjoint(parameters):
        return None
    if parameters:
        return Premise(Kind.FUNCTION, subject, place, value=value, parameters=parameters)
    if subject in value.free or str(name) in Usage(right).alone or has_big_o(value):
        return None
    return Premise(Kind.DEFINITION, subject, place, Relation((var(subject), value), ("==",)), value)


def read_bounds(statement: MathStatement, quantities: Quantities, scope: PremiseScope) -> list[Premise]:
    """The premises in a statement that defines nothing. If it cannot be read, they say what it leaves in doubt."""
    place = place_of(statement.signs[0])
    statement = without_listed_tail(statement)
    try:
        tokens = with_general_term(statement.tokens)
        plain = memberships(statement if tokens is statement.tokens else MathStatement(tokens))
        premises = [premise for each in plain for premise in read_hypotheses(each, place, quantities, scope)]
        if not any(premise.relation and hides_constant(premise.relation) for premise in premises):
            return premises
    except Unreadable:
        pass
    sign, sides = statement.signs[-1].text, statement.sides
    if sign in _NO_NUMBERS or (sign == r"\in" and _SPACES.match(spell(sides[-1]))):
        return [Premise(Kind.NO_NUMBER, name, place) for name in _listed(sides[0])]
    names = _listed(sides[0]) if sign in _DESCRIBE_LEFT else sorted(statement.usage.alone)
    return [Premise(Kind.VAGUE, name, place) for name in names]


def read_hypotheses(
    statement: MathStatement, place: Place, quantities: Quantities, scope: PremiseScope
) -> list[Premise]:
    """The premises in a statement of ranges and comparisons. Raises `Unreadable`."""
    conditions = read_conditions(quantities.reader(statement.tokens, scope), statement)
    requires = quantities.requirements([side for relation in conditions.relations for side in relation.sides])
    return [replace(premise, requires=requires) for premise in from_conditions(conditions, place)]


def from_conditions(conditions: Conditions, place: Place) -> Iterator[Premise]:
    """One premise for each comparison and each declaration."""
    for name in sorted(conditions.integers | conditions.declared):
        if name in conditions.integers or not conditions.relations:
            yield Premise(Kind.INTEGER if name in conditions.integers else Kind.REAL, name, place)
    for relation in conditions.relations:
        middle = relation.sides[1:-1]
        for left, symbol, right in relation.links():
            link = Relation((left, right), (symbol,))
            if link.free and not infinity(left) and not infinity(right):
                lone = sorted((side for side in link.sides if side.op == "var"), key=lambda side: side not in middle)
                yield Premise(Kind.BOUND, lone[0].name if lone else min(link.free), place, link)


def _listed(tokens: Tokens) -> list[str]:
    """The symbols in a list. A sequence such as `(a_t)_{t \\ge 1}` counts as its term."""
    with suppress(Unreadable):
        tokens = with_general_term(_term_of(tokens))
        return [str(name) for part in split(tokens, (",",)) if (name := whole_name(part))]
    return []


def _term_of(tokens: Tokens) -> Tokens:
    is_sequence = has(tokens[:1], ("(", r"\{")) and (len(tokens) == 1 or tokens[1].text == "_")
    term = whole_name(tokens[0].inner) if is_sequence else None
    return tokens[0].inner if term and term.subscript else tokens


def read_traits(mention: Mention) -> Iterator[Premise]:
    """The premises in words, as in "a positive integer $n$"."""
    sides = mention.statement.sides
    if has(sides[0], (":",)) and has(mention.statement.signs, (r"\to",)):
        yield from (Premise(Kind.FRESH, name, place_of(sides[0][0])) for name in _listed(split(sides[0], (":",))[0]))
    lone = [names for side in sides if (names := _listed(side))]
    if not lone or mention.formula.error:
        return
    subjects = _listed(sides[1]) or lone[0] if len(sides) > 2 else lone[0]
    place = place_of(mention.statement.tokens[0])
    if _is_generic(mention):
        yield from (Premise(Kind.FRESH, name, place) for name in subjects)
    yield from (Premise(Kind.INTEGER, name, place) for name in _integers(mention.traits, subjects, lone))
    for name in subjects:
        yield from _described_as(name, mention, place)


def _is_generic(mention: Mention) -> bool:
    """Whether it brings symbols in anew, as "let $f$ be a function" and "for any $x$" do."""
    has_words = re.match(r"(be|is|denote) (an?|any|some|arbitrary)\b", mention.trail) or _ANY.search(mention.lead)
    return bool(has_words) and not mention.statement.signs and mention.role is not Role.CLAIM


def _integers(traits: set[str], subjects: list[str], lone: list[list[str]]) -> Iterator[str]:
    """The symbols that the words call integers. Where they may mean others, only a letter for counts is taken."""
    if traits.isdisjoint(_WHOLE):
        return
    candidates = [name for names in lone for name in names] if "integers" in traits else subjects
    for name in candidates:
        is_doubtful = "listed" in traits or name not in subjects
        if not is_doubtful or COUNTS.fullmatch(name):
            yield name


def _described_as(name: str, mention: Mention, place: Place) -> Iterator[Premise]:
    """What the words say of one symbol's sign and kind."""
    traits, is_bare = mention.traits, not mention.statement.signs
    if "nonnegative" in traits:
        yield Premise(Kind.BOUND, name, place, Relation((var(name), ZERO), (">=",)))
    elif traits & {"positive", "natural"}:
        symbol, end = (">=", ONE) if traits & _WHOLE else (">", ZERO)
        yield Premise(Kind.BOUND, name, place, Relation((var(name), end), (symbol,)))
    elif traits & _OTHER_SIGNS.keys():
        yield Premise(
            Kind.BOUND, name, place, Relation((var(name), ZERO), (_OTHER_SIGNS[min(traits & _OTHER_SIGNS.keys())],))
        )
    elif traits & {"real", "reals"} and is_bare:
        yield Premise(Kind.REAL, name, place)
    if "vague" in traits:
        yield Premise(Kind.VAGUE, name, place)
    if is_bare and (_THING_BEFORE.search(mention.lead) or _THING_AFTER.match(mention.trail)):
        yield Premise(Kind.NO_NUMBER, name, place)
