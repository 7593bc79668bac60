"""The range on which a sentence gives a definition, as in "let $g(u) = u$ for $u \\le 1$"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from theorycheck.drafts.formula_forms import enumerates, looks_like_condition
from theorycheck.drafts.premise_scope import Kind, Premise, PremiseScope
from theorycheck.drafts.premises import read_bounds, read_traits
from theorycheck.drafts.quantities import Quantities
from theorycheck.drafts.requirements import Requirement
from theorycheck.drafts.roles import Mention, Role
from theorycheck.drafts.source import place_of
from theorycheck.notation.displays import MathStatement
from theorycheck.notation.names import mentions
from theorycheck.notation.tokens import Tokens, has, spell, split
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import node, var

_QUALIFIES = re.compile(
    r"([,(:] ?)*(and |only |(which is )?(defined|valid) )?"
    r"((for|if|when|whenever|provided|(as|so) long as|where|with|on|over|in|such that|and)\b[^,;]*)?"
)
_ON = re.compile(r"\b(on|over)( the (\w+ )?(interval|range|domain|set))?$|^in$")
_ON_IN_WORDS = re.compile(
    r"(, )?(on|near|inside|within|outside) (?!the (whole )?real|the (open |closed )?(interval|set)$)\w"
)
_EXCEPTION = re.compile(r"(, )?(unless|except|until|up to)\b")
_PLACED_IN_WORDS = re.compile(r"(in \w|between|near|close to|below|above|at (most|least))")
# "For small $u$" narrows the range in a way that is not read. These words narrow nothing, or are read as traits.
_FOR_SOME = re.compile(r"\bfor ([\w ]+)$")
_UNDERSTOOD = re.compile(
    r"((all|any|every|each|an?|arbitrary|given|fixed|reals?|numbers?|positive|nonnegative|integers?|natural"
    r"|rounds?|times?|steps?|arms?) ?)+"
)


def with_domain(
    definition: Premise, mention: Mention, sentence: Sequence[Mention], quantities: Quantities, scope: PremiseScope
) -> Premise:
    """The definition that `mention` states, with a requirement for each limit that its sentence puts on it."""
    limits: list[Relation | None] = []
    if _EXCEPTION.match(mention.trail) or (definition.parameters and _ON_IN_WORDS.match(mention.trail)):
        limits.append(None)
    for other in _neighbours(mention, sentence):
        if domain := _named_domain(other, mention, definition):
            limits += _limits(_in_domain(domain, definition, quantities, scope), other, definition)
            continue
        premises = [each for each in _conditions(other, quantities, scope) if definition.subject not in each.names]
        # What stands before "where" is a condition of the claim that the definition explains.
        if mention.cue == "where" and sentence.index(other) < sentence.index(mention):
            premises = [each for each in premises if not each.names.isdisjoint(definition.parameters)]
        limits += _limits(premises, other, definition)
    own = (Requirement(definition.subject.removesuffix("[]"), definition.place, limit) for limit in limits)
    return replace(definition, requires=(*definition.requires, *own))


def _neighbours(mention: Mention, sentence: Sequence[Mention]) -> list[Mention]:
    """The formulas that may qualify this one: what the sentence has supposed so far, and conditions after it."""
    position = sentence.index(mention)
    before = [other for other in sentence[:position] if not other.is_claim]
    return [*before, *takewhile(_trails, sentence[position + 1 :])]


def _trails(mention: Mention) -> bool:
    is_condition = not mention.is_claim or (looks_like_condition(mention.statement) and "and" not in mention.lead)
    return is_condition and bool(_QUALIFIES.fullmatch(mention.lead))


def _named_domain(other: Mention, mention: Mention, function: Premise) -> MathStatement | None:
    """`u \\in D` for "on $D$" or "$g: D \\to R$", where the function is written `g(u)`."""
    left, tokens = mention.statement.sides[0], other.statement.tokens
    if not function.parameters or not left or not left[-1].inner:
        return None
    name, *domains = split(other.statement.sides[0], (":", r"\colon"))
    domain: Tokens = ()
    if domains and has(other.statement.signs, (r"\to",)) and spell(name) == spell(left[:-1]):
        domain = domains[0]
    elif not other.statement.signs and _ON.search(other.lead):
        domain = tokens
    return MathStatement([*left[-1].inner, tokens[0].said(r"\in"), *domain]) if domain else None


def _in_domain(domain: MathStatement, function: Premise, quantities: Quantities, scope: PremiseScope) -> list[Premise]:
    """The premises that a named domain states. Of one for several parameters, only the whole space is understood."""
    if len(function.parameters) == 1:
        return read_bounds(domain, quantities, scope)
    is_everywhere = spell(domain.sides[-1]).startswith(r"\mathbb{R}^")
    return [] if is_everywhere else [Premise(Kind.VAGUE, name, function.place) for name in function.parameters]


def _conditions(mention: Mention, quantities: Quantities, scope: PremiseScope) -> list[Premise]:
    """What a formula and its words say of the ranges of variables. An equation does so only after "if" or the like."""
    statement, premises = mention.statement, list(read_traits(mention))
    is_value = has(statement.signs, ("=", ":=", "=:")) and not enumerates(statement) and not mention.is_supposed
    if statement.signs and not is_value and not mention.formula.error:
        premises += read_bounds(statement, quantities, scope)
    words = _FOR_SOME.search(mention.lead)
    is_narrowed = (words and not _UNDERSTOOD.fullmatch(words[1])) or _PLACED_IN_WORDS.match(mention.trail)
    if is_narrowed and not statement.signs:
        place = place_of(statement.tokens[0])
        premises += [Premise(Kind.VAGUE, name, place) for name in sorted(mentions(statement.tokens))]
    return premises


def _limits(premises: list[Premise], source: Mention, definition: Premise) -> Iterator[Relation | None]:
    """The relations among the premises that limit the definition, and None for each limit that was not read."""
    is_sequence = definition.subject.endswith("[]")
    for premise in premises:
        is_on_parameter = not premise.names.isdisjoint(definition.parameters)
        if premise.relation and (is_on_parameter or source.role is Role.CONDITION):
            yield premise.relation if source.is_asserted and not premise.requires else None
        elif premise.kind is Kind.VAGUE and (is_on_parameter or source.is_supposed):
            yield None
        elif premise.kind is Kind.INTEGER and is_on_parameter and not is_sequence:
            yield Relation((node("floor", var(premise.subject)), var(premise.subject)), ("==",))
