"""What the form of a statement suggests of its purpose, whatever the words around it."""

import re

from theorycheck.notation.displays import MathStatement
from theorycheck.notation.names import mentions
from theorycheck.notation.relations_and_brackets import COMPARISONS
from theorycheck.notation.tokens import Token, has, split
from theorycheck.notation.vocabulary import defined_name


def looks_like_condition(statement: MathStatement) -> bool:
    """Whether it could only narrow its variables down, since no two of its sides have a letter in common."""
    letters = [mentions([t for i, t in enumerate(s) if not i or s[i - 1].text != "_"]) for s in statement.sides]
    defines = has(statement.signs[:1], ("=",)) and defined_name(statement.sides[0]) is not None
    if defines or has(statement.signs, (r"\in", ":=")):
        return True
    if len(letters) == 3 and len(statement.sides[1]) == 1 and not has(statement.signs, ("=",)):
        # The ends of a range may share letters, as in `s \le t \le s + m`.
        return bool(letters[1]) and letters[1].isdisjoint(letters[0] | letters[2]) or not any(letters[::2])
    return sum(map(len, letters)) == len(set().union(*letters))


def is_range(statement: MathStatement) -> bool:
    """Whether it only puts single symbols between bounds, as `0 < x \\le n` does."""
    has_bounds = not has(statement.signs, ("=", ":=", "=:")) and looks_like_condition(statement)
    return has_bounds and all(defined_name(side) or not mentions(side) for side in statement.sides)


def enumerates(statement: MathStatement) -> bool:
    """Whether it lists the values of an index, as `t = 1, \\dots, T` does."""
    return has(statement.signs, ("=",)) and all(has(statement.sides[-1], (text,)) for text in (",", r"\dots"))


def is_derivative(statement: MathStatement) -> bool:
    """Whether it starts like `f'(x) = ...`."""
    found = defined_name(statement.sides[0]) if has(statement.signs[:1], ("=",)) else None
    return found is not None and "prime" in found[0].marks and bool(found[1])


def qualifies(statement: MathStatement, before: MathStatement) -> bool:
    """Whether it gives the range of variables in the statement before it, as in `x^2 \\le x, \\quad 0 < x < 1`."""
    named = [letters for side in statement.sides if (letters := mentions(side))]
    narrows = len(named) == 1 or len(statement.signs) > 1 or has(statement.signs, (r"\in", r"\ne"))
    narrows = narrows and not has(statement.signs, ("=", ":=")) and is_short(statement) and not is_short(before)
    return narrows and any(letters <= mentions(before.tokens) for letters in named)


def hidden_sign(statement: MathStatement) -> Token | None:
    """The first comparison of a formula that has one only inside an environment, such as `cases`."""
    if statement.signs:
        return None
    groups = [token for token in statement.tokens if token.text.startswith(r"\begin")]
    return next((token for group in groups for token in group.inner if token.text in COMPARISONS), None)


def without_listed_tail(statement: MathStatement) -> MathStatement:
    """`a > 0` for "constants `a > 0, L`", where the last symbol is only introduced and is no further bound."""
    last, *further = split(statement.sides[-1], (",",))
    if not further or mentions(last) or not all(map(defined_name, further)):
        return statement
    return MathStatement([*statement.tokens[: -len(statement.sides[-1])], *last])


def as_chain(statement: MathStatement) -> MathStatement:
    """`a < x \\le b` for `x \\in (a, b]`, so that a claimed membership is checked like any chain."""
    interval = statement.sides[-1]
    if not re.fullmatch(r"(:?=)?\\in", "".join(sign.text for sign in statement.signs)) or len(interval) != 1:
        return statement
    bracket, ends = interval[0], split(interval[0].inner, (",",))
    if bracket.text not in ("(", "[") or len(ends) != 2 or has(bracket.inner, (r"\infty",)):
        return statement
    lower, upper = (statement.signs[0].said("<" if end in "()" else r"\le") for end in (bracket.text, bracket.close))
    return MathStatement([*ends[0], lower, *statement.tokens[:-2], upper, *ends[1]])


def is_short(statement: MathStatement) -> bool:
    """Whether it is like the conditions that trail a display."""
    has_lone_side = any(len(side) == 1 or has(side[1:2], ("_", ",")) for side in statement.sides)
    return len(statement.tokens) <= 9 and has_lone_side and looks_like_condition(statement)
