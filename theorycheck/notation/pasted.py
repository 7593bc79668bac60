"""Text with no LaTeX in it lacks braces. This puts them where its reader would: `x^10`, `e^-x`, `x_max`."""

from theorycheck.notation.alphabet import GREEK
from theorycheck.notation.tokens import TIGHT, Cursor, Token, Tokens, ambiguous, spell


def brace_scripts(tokens: Tokens) -> list[Token]:
    """The tokens with braces around each exponent and subscript that is longer than TeX would take."""
    cursor, result = Cursor(tokens), []
    while cursor:
        token = _operator(cursor) or cursor.take()
        if token.text == "*" and cursor.accept("*"):
            token = token.said("^")
        result.append(token)
        following, start = cursor.peek(), cursor.position
        if (token.is_letter or token.text[1:] in GREEK) and following.is_digit and following.gap == TIGHT:
            letter, digit = token.text, following.text
            raise ambiguous([token, following], f"{letter}^{digit}", f"{letter}_{digit}")
        if token.text == "^" and following.text not in ("{", "("):
            _pass_exponent(cursor)
        elif token.text == "_":
            _pass_subscript(cursor)
        script = cursor.since(start)
        if token.text == "^":
            _refuse_unclear_exponent(result, script, cursor)
        if script:
            result += [token.said("{"), *script, token.said("}")]
    return result


def _operator(cursor: Cursor) -> Token | None:
    """Pass a typed `max`, `lim` or the like that has a subscript, and give its command."""
    head, word = cursor.peek(), spell(cursor.tokens[cursor.position : cursor.position + 4])
    if word not in ("max_", "min_", "sup_", "inf_", "lim_"):
        return None
    cursor.position += 3
    return head.said("\\" + word[:-1])


def _refuse_unclear_exponent(before: Tokens, script: Tokens, cursor: Cursor) -> None:
    """Refuse a letter that may belong to the exponent, or be a factor. `before` ends with the ^."""
    caret, following = before[-1], cursor.peek()
    if script:
        is_plain_power = len(script) == 1 and spell(before[-2:-1]) not in "e0123456789"
        if not is_plain_power and following.is_letter and following.gap == TIGHT:
            exponent, rest = spell(script), following.text
            raise ambiguous([caret, *script, following], f"^({exponent}{rest})", f"^({exponent})*{rest}")
    elif following.text not in ("(", "{") and cursor.peek(1).is_letter and not cursor.peek(1).gap:
        first, second = following.text, cursor.peek(1).text
        raise ambiguous([caret, following, cursor.peek(1)], f"^({first}{second})", f"^{first}*{second}")


def _pass_subscript(cursor: Cursor) -> None:
    """Pass digits, or a word that may have digits in it."""
    is_number = cursor.peek().is_digit
    while cursor.peek().gap == TIGHT and (cursor.peek().is_digit or (cursor.peek().is_letter and not is_number)):
        cursor.take()


def _pass_exponent(cursor: Cursor) -> None:
    signed = cursor.accept("-")
    if cursor.peek().is_digit:
        cursor.take()
        while cursor.peek().gap == TIGHT and (
            cursor.peek().is_digit or (cursor.peek().text == "." and cursor.peek(1).is_digit)
        ):
            cursor.take()
    elif signed:
        cursor.take()
