"""What the words beside a formula say of its symbols, as in "a positive integer $n$"."""

import re
from collections.abc import Iterator, Sequence

from theorycheck.drafts.roles import Mention, Role

_ADJECTIVES = (
    r"(?:positive|nonnegative|negative|nonpositive|nonzero"
    r"|real|reals|integers?|natural|whole|numbers?|constants?|fixed|strictly|even|odd|two|an?)"
)
_NOUNS = (
    r"(?:parameter|scalar|step ?size|learning rate|weight|value|radius|threshold|tolerance|coefficient|sequence"
    r"|(?:random )?variable)s? "
)
_BEFORE = re.compile(rf"(?<!not )(?<!non )\b((?:{_ADJECTIVES} ?)+)(?:{_NOUNS})?$")
_AFTER = re.compile(
    r"(?:(?:be|is|are|denotes?) )?(?:(?:any|all|both|an? (?:\w+ )?sequence of) )?"
    rf"((?:{_ADJECTIVES}\b ?)+)(?!\w)(?! ?(?:semi|defin|or\b|on\b|for\b|near\b|if\b|only\b|part\b|with prob))"
)
# After these words a symbol is not what the sentence speaks of: "the slope of $f$ is positive".
IS_OBJECT = re.compile(r"\b(of|in|on|at|to|from|between|than|under|over)$")
_COUNTED = re.compile(
    r"(\w+ )?(samples|arms|rounds|points|steps|iterations|copies|actions|experts|observations|trials)\b"
    r"|(be|is|denotes?) the (number of|dimension|horizon|sample size)"
)
_ARITHMETIC = re.compile(
    r"\b(an even|be even|is even|even integers?|odd|prime|(power|multiple) of"
    r"|divid\w+|divisible)\b"
)
_VAGUE = re.compile(
    r"sufficiently|enough|suitabl|appropriate|universal|(absolute|numerical) const"
    r"|\b(large|small) \$|\$ (is )?(large|small)\b"
)
_BOUNDED_IN_WORDS = re.compile(
    r"(is|are|be|lies?) (at (most|least)|(no )?(less|more|greater|smaller|larger)|below|above|between|negative)\b"
)
_PLURALS = frozenset(("integers", "reals", "numbers", "constants"))
_NEAR = 4
_LONGEST_PHRASE = 80


def add_traits(found: Sequence[Mention]) -> None:
    """Note adjectives such as "positive" and "integer". A plural reaches over a list of formulas."""
    for index, mention in enumerate(found):
        before, after = _adjectives_before(mention), _adjectives_after(mention, is_last=mention is found[-1])
        mention.traits |= before | after
        if _is_plural(before, mention):
            for other in _listed_after(found, index):
                other.traits |= before | {"listed"}
        if _is_plural(after, mention) or (after and mention.trail.startswith("are")):
            for other in _listed_before(found, index):
                other.traits |= after | {"listed"}
        if _COUNTED.match(mention.trail):
            mention.traits |= {"integer", "listed"}
        nearby = " ".join([*mention.lead.split()[-_NEAR:], "$", *mention.trail.split()[: _NEAR + 1]])
        is_bounded = mention.role is not Role.CLAIM and not mention.limits and _BOUNDED_IN_WORDS.match(mention.trail)
        if mention.mood == "exists" or is_bounded or _ARITHMETIC.search(nearby) or _VAGUE.search(nearby):
            mention.traits.add("vague")


def _adjectives_before(mention: Mention) -> set[str]:
    match = _BEFORE.search(mention.lead[-_LONGEST_PHRASE:] + " ")
    return set(match[1].split()) if match else set()


def _adjectives_after(mention: Mention, is_last: bool) -> set[str]:
    """In "$a$, positive $b$" the adjective belongs to the next formula."""
    match = _AFTER.match(mention.trail.removeprefix(", "))
    if match is None or IS_OBJECT.search(mention.lead):
        return set()
    leads_on = not is_last and mention.trail.endswith(match[1].strip()) and not re.match("be|is|are", mention.trail)
    return set() if leads_on else set(match[1].split())


def _is_plural(adjectives: set[str], mention: Mention) -> bool:
    has_no_article = bool(adjectives) and adjectives.isdisjoint(("a", "an"))
    return bool(adjectives & _PLURALS) or (has_no_article and not mention.statement.signs)


def _listed_after(found: Sequence[Mention], index: int) -> Iterator[Mention]:
    while index + 1 < len(found) and found[index + 1].continues_list and not found[index + 1].is_claim:
        index += 1
        yield found[index]


def _listed_before(found: Sequence[Mention], index: int) -> Iterator[Mention]:
    while index and found[index].continues_list:
        index -= 1
        yield found[index]
