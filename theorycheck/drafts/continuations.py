"""A chain that goes on from one display to the next, directly or across words such as "which is at most"."""

import re

from theorycheck.notation.displays import MathStatement
from theorycheck.notation.relations_and_brackets import RELATIONS
from theorycheck.notation.tokens import Token, has

_SUBJECT = (
    r"(^(, )?(and )?(which|this)|\b(the )?(right ?hand side|rhs|r h s|(last|latter|above) (expression|quantity|line))"
    r"( above)?)( ,)?( (in turn|now|then|further))?( ,)? "
)
_IS = r"(is|can be)( (in turn|now|then|further|clearly|always))? "
_SIGNS_IN_WORDS = {
    r"\le": _IS + r"(at most|(upper ?)?bounded( from)?( above)? by|no (more|larger|greater) than"
    r"|(less|smaller) than( or equal to)?)",
    r"\ge": _IS + r"(at least|(lower ?bounded|bounded( from)? below) by|no (less|smaller) than"
    r"|(greater|larger) than( or equal to)?)",
    "=": rf"(equals|simplifies to|{_IS}(equal to|(re)?written as|simplified to))",
}
_OPPOSITE = {r"\le": (">", r"\ge"), r"\ge": ("<", r"\le"), "=": ()}
# After these words, a display that starts with a sign may speak of a part of the one before it, or of something else.
_OF_A_PART = re.compile(
    r"\b(terms?|first|second|third|former|summands?|factors?|parts?|numerator|denominator|left|lefthand|lhs|exponent"
    r"|inner|inside|similarly|other|(is|are|be) ?:?$)|\$$"
)


def joined(before: MathStatement, after: MathStatement) -> MathStatement | None:
    """The two as one formula, if the break falls inside it. A sign may stand on both sides of the break."""
    last, first = before.tokens[-1], after.tokens[0]
    if before.wants_operand and last.text == first.text:
        return MathStatement([*before.tokens[:-1], *after.tokens])
    goes_on = first.text in RELATIONS or first.text in ("+", r"\cdot") or (first.text == "-" and not after.signs)
    return MathStatement([*before.tokens, *after.tokens]) if goes_on or before.wants_operand else None


def continued(before: MathStatement, words: str, after: MathStatement) -> MathStatement | None:
    """The later formula with the last side of the earlier one before it, if the words between them say so."""
    if not before.sides[-1] or has(before.sides[-1], ","):
        return None
    sign = _sign_in(words, before, after.tokens[0])
    if after.sides[0]:
        return MathStatement([*before.sides[-1], sign, *after.tokens]) if sign else None
    is_whole = sign is not None or not _OF_A_PART.search(words)
    return MathStatement([*before.sides[-1], *after.tokens]) if is_whole else None


def _sign_in(words: str, before: MathStatement, place: Token) -> Token | None:
    """The sign that the words end with. "Which" may mean either side of a bound that points the other way."""
    for sign, phrase in _SIGNS_IN_WORDS.items():
        if re.search(rf"{_SUBJECT}{phrase}( :)?$", words) and not has(before.signs, _OPPOSITE[sign]):
            return None if "#" in words else place.said(sign)
    return None
