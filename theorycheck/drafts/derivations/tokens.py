"""What the readers of terms ask of a row of tokens."""

import re

from theorycheck.drafts.derivations.lexicon import RATES
from theorycheck.drafts.derivations.terms import Span, Term
from theorycheck.notation.bars import pair_bars
from theorycheck.notation.names import upright_word
from theorycheck.notation.tokens import TIGHT, Cursor, Token, Tokens, Unreadable, commands

ACCENTS = commands("hat bar tilde check underline dot ddot breve mathring")
TIMES = frozenset((r"\cdot", "*", "."))
_TYPED = re.compile(
    r"(?<![_^])(?:(?P<function>exp|log|sin|cos|ln(?=[(\[])|(max|min)(?=[(_?]))"
    r"|([Tt]r|Pr|KL|Var|Cov)(?=[(\[])|(?<![A-Za-z])[A-Z][aeou](?!xp)[a-z]+(?![a-z^]))"
)
_TRANSPOSES = (r"\top", r"\mathrm{T}", r"\mathsf{T}", r"\text{T}", r"\mathsf{\top}")


def spanning(term: Term, tokens: Tokens) -> Term:
    """The term, as read from these tokens."""
    return Term(term.op, term.name, term.args, _span(tokens)) if term.span is None and tokens else term


def _span(tokens: Tokens) -> Span:
    last = tokens[-1]
    while last.inner:
        last = last.inner[-1]
    return tokens[0].offset, max(last.offset, tokens[-1].offset)


def terms_of(tokens: Tokens) -> list[Tokens]:
    """The terms of a sum, each with its sign."""
    rows: list[list[Token]] = [[]]
    for index, token in enumerate(tokens):
        is_mark = index > 1 and tokens[index - 2].text in ("^", "_")
        follows_operand = index and (is_mark or tokens[index - 1].text not in {"^", "_", "+", "-", "/", *TIMES})
        if token.text in ("+", "-") and follows_operand:
            rows.append([])
        rows[-1].append(token)
    return list(rows)


def paired(tokens: Tokens) -> Tokens:
    """The tokens with each pair of bars as one group. In doubt, a bar closes the one before it."""
    try:
        return pair_bars(tokens)
    except Unreadable as error:
        bars = [index for index, token in enumerate(tokens) if token.text in ("|", r"\|")]
        if "ambiguous" not in error.reason or len(bars) < 4:
            return tokens
        cut = bars[1] + 1
        return [*paired(tokens[:cut]), *paired(tokens[cut:])]


def with_typed_names(tokens: Tokens) -> Tokens:
    """The tokens with one for each function or word that is typed as letters, as in `exp(x)` and `Regret_T`."""
    text = "".join(token.text if len(token.text) == 1 else "?" for token in tokens)
    result = list(tokens)
    for found in reversed(list(_TYPED.finditer(text))):
        first, *others = tokens[found.start() : found.end()]
        if all(token.gap == TIGHT for token in others):
            word = first.holding(r"\mathrm", [first._replace(gap=TIGHT), *others])
            result[found.start() : found.end()] = [first.said("\\" + found[0]) if found["function"] else word]
    return result


def script_of(cursor: Cursor) -> Tokens:
    """Pass the argument of a script or of a command."""
    start, first = cursor.position, cursor.peek()
    script = cursor.argument()
    count = 2 if first.text in (r"\frac", r"\binom") else first.text in (r"\sqrt", *ACCENTS)
    for _ in range(0 if first.inner else count):
        cursor.argument()
        script = cursor.since(start)
    if not script:
        raise Unreadable("no script", first)
    return script


def unbraced(token: Token) -> Token:
    """The token without any braces around it alone."""
    while token.text == "{" and len(token.inner) == 1 and token.inner[0].close:
        token = token.inner[0]
    return token


def word_of(token: Token) -> str:
    """The word of a command or of an upright name."""
    return upright_word(token) or ("" if token.close else token.text[1:] * token.text.startswith("\\"))


def transposes(script: str, base: Term, after: Cursor) -> bool:
    """Whether a superscript is the sign of transposition. A plain `T` may also be a number of rounds."""
    if script.strip("{}") != "T" or script in _TRANSPOSES:
        return script in _TRANSPOSES or script.strip("{}") == r"\top"
    return not _is_number(base) and (bool(after) or base.letter[:1].isupper() or after.position > 4)


def _is_number(term: Term) -> bool:
    """Whether it looks like one. A rate times a term of a sequence or a gradient does not."""
    if term.op in ("add", "neg", "pow"):
        return _is_number(term.args[0])
    if term.op == "mul":
        return all(map(_is_number, term.args)) or (_is_number(term.args[0]) and term.args[-1].is_variable)
    return term.op in ("num", "const", "div", "fn") or (term.letter in RATES and not term.args)
