"""A symbol with its fonts, marks, indices and arguments, and the symbols in notation that cannot be read."""

from __future__ import annotations

import re
from contextlib import suppress
from itertools import pairwise
from typing import TYPE_CHECKING

from theorycheck.drafts.derivations.lexicon import RATES, is_argument_list
from theorycheck.drafts.derivations.terms import PI, E, Term, factors, function, power
from theorycheck.drafts.derivations.tokens import ACCENTS, paired, script_of, spanning, transposes, unbraced, word_of
from theorycheck.notation.alphabet import GREEK
from theorycheck.notation.names import upright_word
from theorycheck.notation.relations_and_brackets import TEXTS
from theorycheck.notation.tidy import FONTS
from theorycheck.notation.tokens import TIGHT, Cursor, Token, Tokens, Unreadable, commands, has, spell

if TYPE_CHECKING:
    from theorycheck.drafts.derivations.reading import TermReader

_MARKS = {"'": "'", r"\prime": "'", "*": "*", r"\dagger": r"\dagger", r"\circ": r"\circ", r"\perp": r"\perp"}
_LABELS = commands("max min sup inf infty sharp bot mathcal mathbb") | TEXTS | {"+", "-", "!"}
_SEPARATORS = frozenset((",", ";", ":", "|", r"\|", r"\mid"))
_SPECIAL = {r"\Gamma": "gamma", r"\Phi": "Phi", r"\phi": "phi"}
_WORDS = commands("det dim ker deg hbar emptyset varnothing imath jmath")


def starts(cursor: Cursor) -> bool:
    """Whether a symbol comes next."""
    return _base(Cursor(cursor.tokens, cursor.position)) is not None


def read(reader: TermReader, cursor: Cursor) -> Term | None:
    """Pass a symbol with its scripts and its arguments, or pass nothing if none starts here."""
    start = cursor.position
    if cursor.peek().text in (r"\nabla", r"\partial") and not _names_gradient(cursor):
        return _gradient(reader, cursor)
    if (base := (r"\nabla", ()) if cursor.accept(r"\nabla") else _base(cursor)) is None:
        cursor.position = start
        return None
    symbol, exponent = _with_scripts(reader, base, cursor, start)
    symbol = symbol if exponent else spanning(symbol, cursor.since(start))
    bracket = unbraced(cursor.peek())
    is_transposed = bool(exponent) and transposes(spell(exponent), symbol, cursor)
    if symbol.name == "e" and (exponent and not is_transposed or _is_constant(reader, "e", bracket)):
        symbol = spanning(E, cursor.tokens[start : start + 1])
    elif symbol.name == r"\pi" and _is_constant(reader, "pi", bracket):
        symbol = spanning(PI, cursor.tokens[start : start + 1])
    elif bracket.text in ("(", "[", r"\{") and not is_transposed:
        symbol, exponent = _applied(reader, symbol, exponent, cursor, start)
    if is_transposed:
        return Term("transpose", "", (symbol,))
    return power(symbol, reader.expression(exponent)) if exponent else symbol


def _is_constant(reader: TermReader, letter: str, after: Token) -> bool:
    return reader.lexicon.is_constant(letter) and not (after.text == "(" and is_argument_list(after.inner))


def _applied(reader: TermReader, symbol: Term, exponent: Tokens, cursor: Cursor, start: int) -> tuple[Term, Tokens]:
    """Pass the bracket after a symbol, if it holds arguments. Only a numeral before it is still an exponent."""
    bracket = unbraced(cursor.peek())
    is_of_symbol = bracket.text == "(" and _is_one_symbol(bracket.inner) and cursor.peek(1).text != "^"
    applies, is_certain = (True, True) if is_of_symbol else reader.lexicon.applies(cursor.since(start), bracket)
    reader.is_doubtful |= not is_certain
    if not applies:
        return symbol, exponent
    cursor.take()
    if exponent and not all(token.is_digit for token in exponent):
        symbol, exponent = _indexed(reader, symbol, "^", exponent), ()
    form, arguments = _listed(reader, bracket.inner)
    special = _SPECIAL.get(symbol.name, "")
    if special and len(arguments) == 1 and reader.lexicon.quantities.is_special(special):
        return function(special, *arguments), exponent
    applied = Term("app", f"({form})", (symbol, *arguments))
    return applied if exponent else spanning(applied, cursor.since(start)), exponent


def _is_one_symbol(tokens: Tokens) -> bool:
    cursor = Cursor(tokens)
    return bool(tokens) and _base(cursor) is not None and _are_scripts(tokens[cursor.position :])


def _names_gradient(cursor: Cursor) -> bool:
    """Whether a symbol such as `\\nabla_t` comes next, which is applied to nothing."""
    after = [token.text for token in cursor.tokens[cursor.position :][:5]]
    return after[:2] == [r"\nabla", "_"] and after[3:] in ([], ["^", r"\top"], ["^", "T"])


def _gradient(reader: TermReader, cursor: Cursor) -> Term:
    """The gradient of a function is a function. That of a formula takes in the rest of its term."""
    start = cursor.position
    cursor.take()
    while cursor.accept("^", "_"):
        script_of(cursor)
    operator, symbols = template(reader, cursor.since(start))
    operand = read(reader, cursor)
    applied = operand.args[0] if operand and operand.op in ("pow", "transpose") else operand
    if operand is None or applied is None or applied.op not in ("app", "sym"):
        cursor.rest()
        return reader.blob(cursor.since(start))
    gradient = Term("blob", f"{operator} #", (*symbols, applied.args[0] if applied.op == "app" else applied))
    gradient = Term("app", applied.name, (gradient, *applied.args[1:])) if applied.op == "app" else gradient
    return gradient if operand is applied else Term(operand.op, "", (gradient, *operand.args[1:]))


def _base(cursor: Cursor) -> tuple[str, Tokens] | None:
    """Pass a letter in its fonts and accents. The second result holds the scripts that stood inside those."""
    token = cursor.take()
    if token.is_letter or token.text[1:] in GREEK or token.text in _WORDS:
        return token.text, ()
    if token.text in ACCENTS and not token.inner:
        inner = _base(cursor)
        return inner and (f"{token.text}{{{inner[0]}}}", inner[1])
    if word := upright_word(token):
        return word if len(word) == 1 else rf"\mathrm{{{word}}}", ()
    if token.text in FONTS and spell(token.inner).isalnum():
        return spell([token]), ()
    if token.text == "{" or token.text in FONTS or token.text in ACCENTS:
        inside = Cursor(token.inner)
        inner = _base(inside)
        rest = token.inner[inside.position :]
        if inner is None or not _are_scripts(rest):
            return None
        is_plain = token.text in ("{", r"\operatorname", r"\mathrm") or inner[0].startswith(token.text)
        return inner[0] if is_plain else f"{token.text}{{{inner[0]}}}", (*inner[1], *rest)
    return None


def _are_scripts(tokens: Tokens) -> bool:
    """Whether the tokens are a subscript and marks, and no more."""
    cursor = Cursor(tokens)
    with suppress(Unreadable):
        while sign := cursor.accept("_", "^", "'"):
            if sign.text != "'" and not is_label(script_of(cursor)) and sign.text == "^":
                return False
        return not cursor
    return False


def _with_scripts(reader: TermReader, base: tuple[str, Tokens], cursor: Cursor, start: int) -> tuple[Term, Tokens]:
    """Pass the scripts of a symbol. The second result is its exponent, if it has one."""
    marks, below, above = "", list[Token](), list[Token]()
    for scripts in (Cursor(base[1]), cursor):
        while (sign := scripts.peek().text) == "'" or (sign == "_" and not below) or (sign == "^" and not above):
            scripts.take()
            script = [Token("'")] if sign == "'" else list(script_of(scripts))
            while (
                (sign != "_" or spell(script) == "*") and script and (mark := _MARKS.get(spell(script[:1]).strip("{}")))
            ):
                marks, script = marks + mark, script[1:]
            (below if sign == "_" else above).extend(script)
    symbol = Term("sym", base[0] + (marks if set(marks) <= {"'"} else f"^{{{marks}}}"))
    symbol = _indexed(reader, symbol, "_", below) if below else symbol
    is_rate = symbol.letter in RATES and not below
    if above and (is_label(above) or (not is_rate and reader.lexicon.is_iterate(cursor.tokens[start:]))):
        return _indexed(reader, symbol, "^", above), ()
    return symbol, above


def is_label(script: Tokens) -> bool:
    """Whether a superscript cannot be an exponent."""
    first = unbraced(script[0])
    if spell([first]).strip("{}") in (r"\text{T", r"\mathrm{T"):
        return False
    is_index = first.text == "(" and len(script) == 1 and not has(first.inner, ("/", r"\frac"))
    is_word = len(script) == 1 and (first.text in _LABELS or first.text in _MARKS or len(upright_word(first)) > 1)
    has_mark = any(token.text in _MARKS and before.text != "^" for before, token in pairwise([first, *script]))
    is_formula = has(script[1:], ("+", "-", "(")) or first.text == "-" and len(script) > 1
    return is_index or is_word or has(script, (",", ":")) or (has_mark and not is_formula) or spell(script) == "0"


def _indexed(reader: TermReader, symbol: Term, sign: str, script: Tokens) -> Term:
    if len(script) == 1 and script[0].text == "(":
        form, indices = _listed(reader, script[0].inner)
        form = f"({form})"
    elif _is_word(script):
        form, indices = rf"\mathrm{{{word_of(script[0]) or spell(script)}}}", []
    else:
        form, indices = _listed(reader, script)
    # In `x_{ij}` the two letters are two indices.
    if form == "#" and indices[0].op == "mul" and all(each.op == "sym" for each in factors(indices[0])):
        indices = factors(indices[0])
        form = ",".join("#" * len(indices))
    return Term("sym", f"{symbol.name}{sign}{{{form}}}", (*symbol.args, *indices))


def _is_word(script: Tokens) -> bool:
    if len(script) == 1:
        return script[0].text in _LABELS - {r"\mathcal", r"\mathbb"} or len(upright_word(script[0])) > 1
    return all(token.is_letter and token.gap == TIGHT for token in script[1:]) and bool(_WORD.fullmatch(spell(script)))


_WORD = re.compile(r"op|(?![h-n]+$)[A-Za-z]{3,}")


def _listed(reader: TermReader, tokens: Tokens) -> tuple[str, list[Term]]:
    """A list of indices or arguments, and its form with `#` for each."""
    form, members = "", [list[Token]()]
    for token in paired(tokens):
        if token.text in _SEPARATORS:
            form += "#" + token.text.replace(r"\mid", "|")
            members.append([])
        else:
            members[-1].append(token)
    return form + "#", [reader.expression(member) for member in members]


def template(reader: TermReader, tokens: Tokens) -> tuple[str, list[Term]]:
    """The tokens as LaTeX with `#` for each symbol, and those symbols."""
    cursor, text, symbols = Cursor(tokens), "", list[Term]()
    while cursor:
        start = cursor.position
        try:
            base = _base(cursor)
            symbol, exponent = _with_scripts(reader, base, cursor, start) if base else (None, ())
        except Unreadable:
            symbol, exponent = None, ()
        if symbol is not None:
            inner, more = template(reader, exponent)
            text += f"#^{{{inner}}}" if exponent else "#"
            symbols += [symbol, *more]
            continue
        cursor.position = start
        token = cursor.take()
        is_words = token.text in TEXTS and not has(token.inner, ("$",))
        inner, more = (spell(token.inner), []) if is_words else template(reader, token.inner)
        text += spell([token._replace(text=token.text.replace("#", ""), inner=(Token(inner),) * bool(inner))])
        symbols += more
    return text, symbols
