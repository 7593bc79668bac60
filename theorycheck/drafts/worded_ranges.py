"""Ranges that are said in words, as in "let $p$ be a number in $(0, 1)$" or "$n$ is at least 2"."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from theorycheck.drafts.rewording import written
from theorycheck.drafts.roles import Mention, Role
from theorycheck.drafts.traits import IS_OBJECT
from theorycheck.notation.displays import MathStatement
from theorycheck.notation.tokens import Unreadable, spell, split
from theorycheck.notation.vocabulary import defined_name

_NOUN = r"(?:real|number|integer|constant|parameter|scalar|random variable|value)s?"
_IS = (
    r"(?:(?:be|is|are|lies?|takes? values)(?: (?:an?|any|both|some))?"
    rf"(?: (?:\w+ ){{0,2}}{_NOUN})?(?: taking values)? )?"
)
_END = r"(\$|\d+|zero|one|two)"
_STOP = r"(?=$| [,;:)]| (?:and|then|we|such|so)\b)(?! , or)"
_PHRASES = {
    re.compile(rf"{_IS}{phrase}{_STOP}"): latex
    for phrase, latex in {
        r"(?:in|within) (?:the (?:\w+ )?(?:interval|range) )?(\$)": r"{0}\in {1}",
        r"in the unit interval": r"0\le {0}\le1",
        rf"between {_END} and {_END}": r"{1}\le {0}\le {2}",
        rf"strictly between {_END} and {_END}": "{1}<{0}<{2}",
        rf"(?:at least|not? (?:less|smaller) than|(?:greater|larger) than or equal to) {_END}": r"{0}\ge {1}",
        rf"(?:at most|not? (?:more|larger|greater) than|(?:less|smaller) than or equal to) {_END}": r"{0}\le {1}",
        rf"(?:strictly )?(?:greater|larger|bigger) than {_END}": "{0}>{1}",
        rf"(?:strictly )?(?:less|smaller) than {_END}": "{0}<{1}",
        r"an? (\$) valued(?: \w+){1,2}": r"{0}\in {1}",
    }.items()
}
_NUMERALS = {"zero": "0", "one": "1", "two": "2"}
_MOST_ENDS = 2


def add_limits(found: Sequence[Mention]) -> None:
    """Give each list of symbols that is assumed or recalled the range that the words after it state."""
    for index, mention in enumerate(found):
        is_given = mention.role is not Role.CLAIM or mention.mood == "reason"
        if not is_given or not mention.is_asserted or not mention.trail or not _is_symbols(mention):
            continue
        first = index
        while first and found[first].continues_list and _is_symbols(found[first - 1]):
            first -= 1
        if IS_OBJECT.search(found[first].lead):
            continue
        is_plural = not re.match(r"is|lies|takes|be an?\b", mention.trail)
        for subject in found[first if is_plural else index : index + 1]:
            with suppress(Unreadable):
                subject.limits += _limits(subject, found[index : index + 1 + _MOST_ENDS])


def _is_symbols(mention: Mention) -> bool:
    parts = [part for part in split(mention.statement.tokens, ",") if spell(part) != r"\dots"]
    return not mention.formula.error and all((found := defined_name(part)) and not found[1] for part in parts)


def _limits(subject: Mention, rest: Sequence[Mention]) -> Iterator[MathStatement]:
    """The range in the words after the first of these formulas. The others may be its ends."""
    words = " $ ".join(mention.trail for mention in rest).replace("  ", " ").strip()
    for phrase, latex in _PHRASES.items():
        if match := phrase.match(words):
            formulas = iter(rest[1:])
            ends = [next(formulas).statement if end == "$" else _NUMERALS.get(end, end) for end in match.groups()]
            if not any(isinstance(end, MathStatement) and end.signs for end in ends):
                texts = [end if isinstance(end, str) else spell(end.tokens) for end in (subject.statement, *ends)]
                yield MathStatement(written(latex.format(*texts), subject.statement.tokens[0]))
