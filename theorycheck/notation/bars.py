"""Which plain bars open an absolute value or a norm, and which close one."""

from functools import cache

from theorycheck.notation.tokens import MAX_NESTING, Token, Tokens, Unreadable, spell

_FENCES = {"|": (r"\lvert", r"\rvert"), r"\|": (r"\lVert", r"\rVert")}
_INFIX = frozenset(("+", "-", "/", r"\cdot", r"\wedge", r"\vee", ",", "^", "_", ""))
_MAX_BARS = 200


def pair_bars(tokens: Tokens) -> Tokens:
    """The tokens with each pair of bars as one group. Bars that pair in two ways are refused."""
    places = [index for index, token in enumerate(tokens) if token.text in _FENCES]
    if not places:
        return tokens
    if len(places) > _MAX_BARS:
        raise Unreadable(f"a formula is limited to {_MAX_BARS} plain bars", tokens[places[_MAX_BARS]])
    readings = [_paired(tokens, dict(zip(places, opens, strict=True))) for opens in _pairings(tokens, places)]
    if not readings:
        raise Unreadable("the bars do not pair up; write \\lvert ... \\rvert", tokens[places[0]])
    # Norms in a row are a product: none stands as a factor in the middle of another.
    if len(readings) > 1 and any(tokens[place].text == "|" for place in places):
        first, second = map(spell, readings)
        raise Unreadable(f"{spell(tokens)} is ambiguous: write {first} or {second}", tokens[places[0]])
    return readings[0]


def _pairings(tokens: Tokens, places: list[int]) -> list[tuple[bool, ...]]:
    """Up to two ways to say of each bar whether it opens."""

    def text(index: int) -> str:
        return tokens[index].text if 0 <= index < len(tokens) else ""

    @cache
    def ways(count: int, depth: int, opened: bool) -> list[tuple[bool, ...]]:
        if count == len(places) or depth > min(MAX_NESTING, len(places) - count):
            return [()] if depth == 0 else []
        index = places[count]
        is_mark = text(index - 2) in ("^", "_")
        if count and places[count - 1] == index - 1:
            after_operand = not opened
        else:
            after_operand = is_mark or text(index - 1) not in _INFIX
        found = []
        if depth and after_operand:
            found += [(False, *rest) for rest in ways(count + 1, depth - 1, False)]
        signed = text(index + 1) == "-" and not after_operand
        is_between_factors = depth and after_operand and text(index + 1) in _FENCES
        if signed or (text(index + 1) not in _INFIX | {"!"} and not is_between_factors):
            found += [(True, *rest) for rest in ways(count + 1, depth + 1, True)]
        return found[:2]

    return ways(0, 0, False)


def _paired(tokens: Tokens, opens: dict[int, bool]) -> list[Token]:
    result: list[Token] = []
    starts: list[int] = []
    for index, token in enumerate(tokens):
        if opens.get(index):
            starts.append(len(result))
        elif index in opens:
            opener, *inner = result[starts[-1] :]
            del result[starts.pop() :]
            if opener.text != token.text:
                raise Unreadable(f"{opener.text} is closed by {token.text}", token)
            left, right = _FENCES[token.text]
            doubled = token.text == "|" and len(inner) == 1 and inner[0].text == left
            token = (
                opener.holding(r"\lVert", inner[0].inner, r"\rVert") if doubled else opener.holding(left, inner, right)
            )
        result.append(token)
    return result
