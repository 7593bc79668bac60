"""What one formula amounts to: the premises that it states, and which of its signs are claims."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from theorycheck.drafts.formula_forms import enumerates, is_derivative, looks_like_condition
from theorycheck.drafts.premise_scope import Kind, Origin, Premise, PremiseScope
from theorycheck.drafts.premises import read_bounds, read_definition, read_traits
from theorycheck.drafts.quantities import Quantities, sequence_key
from theorycheck.drafts.roles import Mention, Role
from theorycheck.drafts.source import place_of
from theorycheck.notation.names import Name, mentions, read_name
from theorycheck.notation.relations_and_brackets import COMPARISONS
from theorycheck.notation.tokens import Cursor, Unreadable, has, spell
from theorycheck.notation.vocabulary import defined_name

_DECLARING = ("let", "fix", "for", "given")
_CHOOSING = re.compile("choos|tak|pick|select|set")
_UNIVERSAL = re.compile(r"\b(all|any|every|each|arbitrary)( \w+){0,3}$")
# An equation that is the subject of its sentence names a thing: "the function $f(x) = x \log x$ is convex".
_NAMES_BEFORE = re.compile(r"\b(function|map|mapping|sequence|rate|size|parameter|choice|constant|quantity)s?$")
_NAMES_AFTER = re.compile(r"(is|are|has|satisfies|gives|yields)\b")


@dataclass
class Reading:
    """`links` are the positions of the signs to check, and `taken` says of each other sign what it was taken for."""

    premises: list[Premise] = field(default_factory=list)
    links: list[int] = field(default_factory=list)
    taken: dict[int, str] = field(default_factory=dict)


def read_mention(mention: Mention, is_assumed: bool, quantities: Quantities, scope: PremiseScope) -> Reading:
    """The reading of a formula. One that `is_assumed` is so whatever its words, as in an assumption's environment."""
    statement = mention.statement
    is_assumed = is_assumed or mention.role is not Role.CLAIM or enumerates(statement)
    comparisons = [index for index, sign in enumerate(statement.signs) if sign.text in COMPARISONS]
    if mention.formula.error:
        reading = Reading(links=[] if is_assumed else comparisons)
    elif definitions := dict(_definitions(mention, is_assumed, quantities, scope)):
        reading = Reading(list(definitions.values()), [index for index in comparisons if index not in definitions])
        reading.taken = {index: f"it is taken to define {_named(p)}" for index, p in definitions.items()}
    elif statement.signs:
        reading = _as_bounds(mention, is_assumed, comparisons, quantities, scope)
        if mention.is_defining and len(comparisons) > 1:
            reading = Reading([premise for premise in reading.premises if not premise.relation], comparisons[1:])
    else:
        reading = Reading()
    for index, sign in enumerate(statement.signs):
        if sign.text in (":=", "=:") or (mention.is_defining and not index):
            reading.links = [link for link in reading.links if link != index]
            reading.taken.setdefault(index, "it is taken as a definition")
        elif index not in reading.links:
            is_hypothesis = is_assumed or index in comparisons
            reason = "it is taken as a hypothesis" if is_hypothesis else "it is no comparison of two numbers"
            reading.taken.setdefault(index, reason)
    if is_assumed and mention.is_asserted and len(statement.signs) == 1 and statement.signs[0].text != r"\to":
        reading.premises = [replace(premise, latex=spell(statement.tokens)) for premise in reading.premises]
    limits = [premise for limit in mention.limits for premise in read_bounds(limit, quantities, scope)]
    traits = [*_traits(mention, is_assumed, scope), *limits, *_properties(mention)]
    reading.premises = [_described(premise, mention, is_assumed) for premise in (*reading.premises, *traits)]
    return reading


def _traits(mention: Mention, is_assumed: bool, scope: PremiseScope) -> list[Premise]:
    """The premises in words. A sign that is only claimed does not narrow a variable that has a range."""
    return [p for p in read_traits(mention) if is_assumed or p.kind is not Kind.BOUND or not scope.has_range(p.subject)]


def _properties(mention: Mention) -> Iterator[Premise]:
    """What the words say of a symbol, or that it tends to a limit, as in "as $n \\to \\infty$"."""
    tokens = mention.statement.tokens
    is_limit = spell(mention.statement.signs) == r"\to" and mention.lead.endswith(("as", "when"))
    for latex in [*mention.properties, *[spell(tokens)] * is_limit]:
        with suppress(Unreadable):
            if name := read_name(Cursor(tokens)):
                yield Premise(Kind.PROPERTY, str(name), place_of(tokens[0]), latex=latex)


def _as_bounds(
    mention: Mention, is_assumed: bool, comparisons: list[int], quantities: Quantities, scope: PremiseScope
) -> Reading:
    is_plain_claim = comparisons and not is_assumed and not mention.is_antecedent and not _may_recall(mention)
    if is_plain_claim:
        return Reading(links=comparisons)
    bounds = read_bounds(mention.statement, quantities, scope)
    if is_assumed:
        # A variable that has its value can no longer be chosen to meet a bound: it must be shown to meet it.
        is_required = _CHOOSING.match(mention.cue) and any(scope.find(Kind.DEFINITION, p.subject) for p in bounds)
        return Reading(links=comparisons) if is_required else Reading(bounds)
    if mention.is_antecedent:
        is_plain = looks_like_condition(mention.statement) and not mention.formula.is_display
        return Reading(bounds, [] if is_plain else comparisons)
    if not comparisons and has(mention.statement.signs, (r"\to",)):
        return Reading(bounds)
    is_news = any(not scope.has_range(p.subject) and p.subject not in quantities.by_name for p in bounds)
    return Reading(bounds) if is_news and _only_recalls(mention, bounds) else Reading(links=comparisons)


def _definitions(
    mention: Mention, is_assumed: bool, quantities: Quantities, scope: PremiseScope
) -> Iterator[tuple[int, Premise]]:
    """An equation that is only claimed defines a symbol that has no formula yet, unless it is still to be shown."""
    statement = mention.statement
    if enumerates(statement):
        return
    may_infer = (mention.is_asserted or mention.is_antecedent) and not mention.is_goal and not is_derivative(statement)
    # "We first send $m = 2n$" takes over a letter that the running text has used for something else.
    is_in_passing = not mention.formula.is_display and not mention.cue and mention.lead[-1:].isalpha()
    for index, sign in enumerate(statement.signs):
        left, right = statement.sides[index : index + 2]
        if sign.text == "=:":
            left, right = right, left
        if sign.text not in ("=", ":=", "=:") or not (found := defined_name(left)):
            continue
        is_first = not has(statement.signs[:index], ("=",)) and not any(map(mentions, statement.sides[:index]))
        is_new = not (formula := _formula_of(*found, scope)) or (is_in_passing and formula.origin is Origin.TEXT)
        if sign.text == "=" and not is_assumed and not (may_infer and is_first and is_new):
            continue
        definition = read_definition(left, sign, right, quantities, scope)
        if definition is None or (not is_assumed and _is_circular(definition, scope)):
            continue
        if sign.text != "=" or not _is_one_value(definition, mention, scope):
            # A value that cannot be read still ends the one before it.
            is_unread = definition.kind is Kind.VAGUE and scope.find(Kind.DEFINITION, definition.subject)
            yield index, replace(definition, declares=True) if is_unread else definition


def _is_one_value(function: Premise, mention: Mention, scope: PremiseScope) -> bool:
    """Whether `f(x) = ...` speaks of one point, as in "if $f(x) = x$", and gives no formula for `f`."""
    if function.kind is not Kind.FUNCTION or function.value is None:
        return False
    if mention.is_supposed or re.search(r"\b(suppose|assume|such that|satisf\w+)( that)?$", mention.lead):
        return any(scope.has_range(name) or name not in function.value.free for name in function.parameters)
    return False


def _is_circular(definition: Premise, scope: PremiseScope) -> bool:
    """Whether it solves an earlier definition for another symbol, which is a claim."""
    return definition.value is not None and definition.subject in scope.definitions().expand(definition.value).free


def _formula_of(name: Name, parameters: tuple[str, ...], scope: PremiseScope) -> Premise | None:
    key = str(name) if parameters else sequence_key(name)
    return scope.find(Kind.FUNCTION, key) or scope.find(Kind.DEFINITION, str(name))


def _described(premise: Premise, mention: Mention, is_assumed: bool) -> Premise:
    """The premise with what its words say of it."""
    is_explicit = mention.role is Role.ASSUMPTION or has(mention.statement.signs, (":=", "=:"))
    is_inferred = premise.value is not None and not is_explicit
    is_naming = _NAMES_BEFORE.search(mention.lead) or _NAMES_AFTER.match(mention.trail)
    is_result = mention.mood == "exists" or mention.is_result
    return replace(
        premise,
        declares=premise.declares or mention.cue in _DECLARING,
        is_universal=bool(_UNIVERSAL.search(mention.lead)),
        is_inferred=is_inferred,
        is_claimed=(is_inferred and not is_assumed and not is_naming) or is_result,
    )


def _named(definition: Premise) -> str:
    return definition.subject.removesuffix("[]")


def _may_recall(mention: Mention) -> bool:
    is_range = not mention.formula.is_display and looks_like_condition(mention.statement)
    return is_range and mention.is_asserted and not is_derivative(mention.statement)


def _only_recalls(mention: Mention, bounds: list[Premise]) -> bool:
    """Whether a claim only tells the reader a range, as in "since $0 < p < 1$" or "the rate $p > 0$ is fixed"."""
    if not _may_recall(mention):
        return False
    if mention.mood == "reason" or mention.trail.startswith(("gives", "yields")):
        return True
    follows_noun = not mention.cue and not mention.conditions and mention.lead[-1:].isalpha()
    return follows_noun and all(premise.end for premise in bounds)
