"""Hypotheses in words that no claim about real variables can use: "convex", "independent", "large enough"."""

import re
from collections.abc import Iterator, Sequence

from theorycheck.drafts.roles import Mention, Role
from theorycheck.notation.tokens import spell

_IS = r"(?:be|is|are)(?: an?| also)?(?: (?:twice |continuously )?differentiable(?: and| ,|,)?)?"
_CLASS_AFTER = re.compile(rf"{_IS} (convex|concave)\b(?! (?:set|hull|body|comb|in\b|on\b|over\b|or\b))")
_CLASS_BEFORE = re.compile(r"\b(?:an?|any|every) (convex|concave) (?:differentiable )?function$")
_WITH_CONSTANT = re.compile(r"-? ?(smooth|lipschitz|strongly[ -]convex)\b(?! (?:gradient|in\b|on\b|over\b|with\b|w r))")
_INDEPENDENT = re.compile(r"(?:be|are) (?:mutually )?(independent|i i d|iid)\b(?!.*\b(?:of|given|condition\w*)\b)")
_ENOUGH = r"(?:sufficiently (large|small)|(large|small) enough)"
_ENOUGH_AFTER, _ENOUGH_BEFORE = re.compile(rf"(?:(?:be|is) )?{_ENOUGH}"), re.compile(rf"{_ENOUGH}$")
_ENDS = {"large": r"\infty", "small": "0^+"}


def add_properties(found: Sequence[Mention]) -> None:
    """Note what the words assume of each formula, as LaTeX that the reader of structured claims takes."""
    for index, mention in enumerate(found):
        if mention.role is not Role.CLAIM and mention.is_asserted and not mention.formula.error:
            mention.properties += _properties(found, index)


def _properties(found: Sequence[Mention], index: int) -> Iterator[str]:
    mention = found[index]
    subject = spell(mention.statement.tokens).partition(":")[0]
    if kind := _CLASS_AFTER.match(mention.trail) or _CLASS_BEFORE.search(mention.lead):
        yield rf"{subject}\text{{ is {kind[1]}}}"
    if mention.statement.signs and ":" not in spell(mention.statement.tokens):
        return
    for constant in found[index + 1 : index + 2]:
        kind = _WITH_CONSTANT.match(constant.trail)
        if kind and re.fullmatch(rf"{_IS}(?: convex(?: and| ,|,)?)?", mention.trail):
            yield rf"{subject}\text{{ is }}{spell(constant.statement.tokens)}\text{{-{kind[1]}}}"
    if law := _INDEPENDENT.match(mention.trail):
        first = index
        while first and found[first].continues_list and not found[first - 1].statement.signs:
            first -= 1
        members = ",".join(spell(each.statement.tokens) for each in found[first : index + 1])
        yield rf"{members}\text{{ are {'independent' if law[1] == 'independent' else 'iid'}}}"
    if size := _ENOUGH_AFTER.match(mention.trail) or _ENOUGH_BEFORE.search(mention.lead):
        yield rf"{subject}\to {_ENDS[size[1] or size[2]]}"
