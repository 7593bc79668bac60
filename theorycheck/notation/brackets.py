"""The brackets that TeX does not match, each with what it holds."""

from theorycheck.notation.alphabet import GREEK
from theorycheck.notation.relations_and_brackets import CLOSERS, CLOSING, RELATIONS, ROWS_AND_COLUMNS, TEXTS
from theorycheck.notation.tokens import FAULT, MAX_NESTING, SPACED, Token, Tokens, Unreadable, has

# A bar that has no partner is printed as a plain one, as in a conditional mean.
_PLAIN_BARS = {r"\lvert": "|", r"\rvert": "|", r"\lVert": r"\|", r"\rVert": r"\|"}


def matched(tokens: Tokens, depth: int = 0) -> list[Token]:
    """The tokens with their brackets matched. If one is left over, none reaches past an aligned relation sign."""
    whole = _match(tokens, depth)
    if not has(whole, (FAULT,)):
        return whole
    starts = [i for i in range(1, len(tokens)) if tokens[i].text in RELATIONS and tokens[i - 1].text in ("&", "\\\\")]
    if not starts:
        return whole
    ends = zip([0, *starts], [*starts, len(tokens)], strict=True)
    return [token for start, end in ends for token in _match(tokens[start:end], depth)]


def with_intervals(tokens: Tokens) -> list[Token]:
    """The tokens with round brackets at the open ends of each interval that is written as in `x \\in ]0, 1[`."""
    result = list(tokens)
    for start in (i for i in range(1, len(tokens)) if tokens[i - 1].text == r"\in" and tokens[i].text in ("[", "]")):
        end = next((i for i in range(start + 1, len(tokens)) if tokens[i].text in ("[", "]", *RELATIONS)), start)
        inside = [token.text for token in tokens[start + 1 : end]]
        is_last = not any(token.text.isalnum() or token.text[1:] in GREEK for token in tokens[end + 1 : end + 2])
        is_one_pair = inside.count(",") + inside.count(";") == 1 and inside.count("(") == inside.count(")")
        if is_one_pair and is_last and tokens[end].text in ("[", "]"):
            result[start] = tokens[start].said(tokens[start].text.replace("]", "("))
            result[end] = tokens[end].said(tokens[end].text.replace("[", ")"))
    return result


def check_depth(depth: int, token: Token) -> None:
    """Refuse a token that stands too deep in groups and brackets."""
    if depth > MAX_NESTING:
        raise Unreadable(f"a formula is limited to {MAX_NESTING} levels of nesting", token)


def _match(tokens: Tokens, depth: int) -> list[Token]:
    result: list[Token] = []
    openers: list[int] = []
    for token in tokens:
        check_depth(depth + len(openers), token)
        if token.inner and token.text not in TEXTS:
            is_table = token.text.startswith(r"\begin")
            inner = (matched if is_table and depth < 2 else _match)(token.inner, depth + len(openers) + 1)
            token = token._replace(inner=tuple(inner if is_table else one_line(inner)))
        if token.text in CLOSERS:
            openers.append(len(result))
        elif token.text in CLOSING:
            token = _closed(token, result, openers)
        result.append(token)
    for index in reversed(openers):
        result[index : index + 2] = _left_open(*result[index : index + 2])
    return result


def _closed(closer: Token, result: list[Token], openers: list[int]) -> Token:
    """The bracket that ends here, taken off the end of the result."""
    while openers and closer.text not in _PLAIN_BARS and result[openers[-1]].text in _PLAIN_BARS:
        index = openers.pop()
        result[index : index + 1] = _left_open(result[index])
    if openers and closer.text in CLOSERS[result[openers[-1]].text]:
        opener, *inner = result[openers[-1] :]
        del result[openers.pop() :]
        return opener.holding(opener.text, one_line(inner), closer.text)
    if closer.text in _PLAIN_BARS:
        return closer.said(_PLAIN_BARS[closer.text])
    return closer.fault(f"{closer.text} closes nothing")


def _left_open(opener: Token, *following: Token) -> list[Token]:
    """What stands for a bracket that nothing closes, and for the token after it. A brace before a table makes cases."""
    if opener.text in _PLAIN_BARS:
        return [opener.said(_PLAIN_BARS[opener.text]), *following]
    if opener.text == r"\{" and has(following, (r"\begin{array}", r"\begin{aligned}", r"\begin{matrix}")):
        return [opener.holding(r"\begin{cases}", following[0].inner, r"\end{cases}")]
    return [opener.fault(f"{opener.text} is never closed"), *following]


def one_line(tokens: Tokens) -> list[Token]:
    """The tokens with each break between rows or columns as a space."""
    if not has(tokens, ROWS_AND_COLUMNS):
        return list(tokens)
    return [
        token._replace(gap=SPACED) if index and tokens[index - 1].text in ROWS_AND_COLUMNS else token
        for index, token in enumerate(tokens)
        if token.text not in ROWS_AND_COLUMNS
    ]
