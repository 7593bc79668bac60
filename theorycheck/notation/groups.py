"""Braces that TeX does not print. They are taken away wherever the page reads the same without them.

A group stays if it is an argument, or if the author may mean more by it than the page shows. The reader of formulas
refuses those of the second kind that it could read otherwise than the page.
"""

import re
from collections.abc import Iterator

from theorycheck.notation.alphabet import GREEK
from theorycheck.notation.arguments import ARGUMENT_COUNTS, Owed
from theorycheck.notation.relations_and_brackets import CLOSERS, CLOSING, INFIXES, PRODUCTS, RELATIONS, ROWS_AND_COLUMNS
from theorycheck.notation.tokens import END, SPACED, Token, Tokens, commands, has, spell

_SIGNS = frozenset("+-")
_LATTICE = commands("wedge vee")
_SEPARATORS = RELATIONS | ROWS_AND_COLUMNS | commands("implies iff") | {"", ",", ";"}
_SCRIPTS = frozenset("^_'!")
_TAKES_ONE = frozenset(("^", "_", r"\sqrt"))
# No argument follows these commands.
_SYMBOLS = (
    commands(" ".join(GREEK) + " infty dots sum int") | _SEPARATORS | _LATTICE | PRODUCTS | CLOSING | set(CLOSERS)
)
_TYPED_FUNCTION = re.compile(r"(log|ln|exp|sqrt|abs|floor|ceil|erfc?|(sin|cos|tan)h?)$")
_LONGEST_TYPED_FUNCTION = 5
_TAKE_EVENTS = frozenset((r"\Pr", r"\mathbb{P}", r"\mathbb{1}", r"\mathbf{1}", r"\mathbb{I}"))


def ungroup(tokens: Tokens) -> list[Token]:
    """A row of tokens, with the content of each needless group in its place. Brackets are not matched yet."""
    if not has(tokens, ("{",)):
        return list(tokens)
    result: list[Token] = []
    owed = Owed()
    # The latest token that is no script and no argument: `\log` in `\log_2`.
    head = END
    for index, token in enumerate(tokens):
        parts = [token]
        if token.text == "{" and not _is_argument(owed):
            after = tokens[index + 1] if index + 1 < len(tokens) else END
            parts = _content(token) if _is_needless(token.inner, result, head, after) else parts
        for part in parts:
            if not _is_argument(owed) and part.text not in ("^", "_"):
                head = part
            owed.note("{" if part.close else part.text)
        result += parts
    return result


def _is_argument(owed: Owed) -> bool:
    return owed.is_due or owed.previous in _TAKES_ONE


def _content(group: Token) -> list[Token]:
    first, *rest = group.inner or [END]
    return [] if first is END else [first._replace(gap=SPACED if first.gap == SPACED else group.gap), *rest]


def _is_needless(inner: Tokens, before: Tokens, head: Token, after: Token) -> bool:
    outside = list(_outside_brackets(inner))
    if has(outside, INFIXES) or (inner and spell([head]) in _TAKE_EVENTS):
        return False
    if not inner or has(outside, RELATIONS) or (len(inner) == 1 and inner[0].text in _SIGNS | PRODUCTS):
        return True
    if has(outside, ",") or _may_take_argument(head, before):
        return len(inner) == 1 and inner[0].text in {"|", *CLOSERS, *CLOSING}
    if len(inner) == 1 or all(token.is_digit or token.text == "." for token in inner):
        return True
    if after.text in _SCRIPTS or head.text == "/":
        return False
    if inner[0].text in _SIGNS:
        return head.text not in _SIGNS | PRODUCTS | _LATTICE
    if inner[-1].text in _SIGNS | PRODUCTS or not has(outside, _SIGNS | _LATTICE):
        return True
    return _is_free_sum(inner, before, head, after)


def _is_free_sum(inner: Tokens, before: Tokens, head: Token, after: Token) -> bool:
    """Whether a group of several terms closes a bar, or has nothing beside it that would apply to all of them."""
    if has(inner, "|") and sum(token.text == "|" for token in before) % 2:
        return True
    starts_term = head.text in _SEPARATORS or head.text in CLOSERS or head.text == "+"
    return starts_term and (after.text in _SEPARATORS | _SIGNS | CLOSING or after.text == ".")


def _may_take_argument(head: Token, before: Tokens) -> bool:
    """Whether a group after this may be the argument of a function or of an operator."""
    if head.is_letter:
        return bool(_TYPED_FUNCTION.search(spell(before[-_LONGEST_TYPED_FUNCTION:])))
    if head.close:
        return head.text in (r"\operatorname", r"\mathbb") or (head.text != "{" and len(head.inner) > 1)
    return head.text.startswith("\\") and head.text not in _SYMBOLS and head.text not in (r"\sqrt", *ARGUMENT_COUNTS)


def _outside_brackets(tokens: Tokens) -> Iterator[Token]:
    """The tokens that stand in no bracket and are no script."""
    depth, previous = 0, ""
    for token in tokens:
        if depth <= 0 and previous not in ("^", "_"):
            yield token
        depth += (token.text in CLOSERS) - (token.text in CLOSING)
        previous = token.text
