"""A formula's tokens on one line, with words, transposes and bold letters made ready for the reader."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import pairwise

from theorycheck.notation import named_functions
from theorycheck.notation.displays import MathStatement, arrange
from theorycheck.notation.names import mentions, read_name, upright_word, whole_name
from theorycheck.notation.relations_and_brackets import RELATIONS, ROWS_AND_COLUMNS, TEXTS
from theorycheck.notation.symbols import VECTOR_LETTERS
from theorycheck.notation.tidy import tidy
from theorycheck.notation.tokens import SPACED, Cursor, Token, Tokens, Unreadable, has, spell, split, walk
from theorycheck.notation.vocabulary import BRACKETS

_PHRASES = {
    "": r"is|are|holds|a\.s\.?|almost ?surely",
    r"\and": "and",
    r"\or": "or",
    r"\neg": "not",
    r"\exists": "for ?some|there ?(?:exists|is)",
    r"\forall": "for ?(?:all|every|each|any)?",
    ":": r"such ?that|s\.t\.?",
    r"\if": "if|when(?:ever)?",
    r"\otherwise": r"otherwise|else|o\.w\.?",
    r"\iid": r"i\.?i\.?d\.?|independent ?and ?identically ?distributed",
    r"\independent": "(?:mutually ?)?independent",
    r"\perp": "independent ?of",
    r"\strongly_convex": "-?strongly[- ]?convex",
    r"\convex": "convex",
    r"\concave": "concave",
    r"\smooth": "-?smooth",
    r"\lipschitz": "-?lipschitz",
    r"\increasing": "(?:in|non-?de)creasing",
    r"\decreasing": "(?:de|non-?in)creasing",
    ",": "[,;]",
}
_PATTERNS = {word: re.compile(rf"(?:{pattern})(?![a-z])\.? ?") for word, pattern in _PHRASES.items()}
_REMARK = re.compile(r"\(?(by|using|since|from)|\(.*\)$")
_QUALIFIES = re.compile(r"\(?(for|if|when|where|provided|with|w\.|assum|suppos|unless|upto)")
_SYNONYMS = {r"\lnot": r"\neg", r"\backslash": r"\setminus", r"\subset": r"\subseteq", ";": ","}
_NO_SEQUENCES = frozenset((*"fghFEIOoP", "ell", "phi", "varphi", "psi", "zeta", "Omega", "Theta", "Var", "Pr"))
_FENCES = {r"\norm": "Vert", r"\abs": "vert"}
_NOT_VECTORS = ("E", "P", "I", "1", "Pr", "Var")


def on_one_line(tokens: Tokens) -> list[Token]:
    """The statements of a display with commas between them, and without its remarks."""
    result: list[Token] = []
    is_display = has(tokens, ROWS_AND_COLUMNS) or any(re.match(r"\\begin(?!.*cases)", token.text) for token in tokens)
    parts = arrange(tokens) if is_display else tokens[: len(tokens) - (spell(tokens[-1:]) == ".")]
    for index, part in enumerate(parts):
        if isinstance(part, MathStatement):
            is_second = index and isinstance(parts[index - 1], MathStatement)
            result += [*([part.tokens[0].said(",")] if is_second else []), *part.tokens]
        elif not (is_display and part.text in ("(", ")", ".")) and not _is_remark(part):
            result.append(part)
    while result and result[-1].text in (",", ";"):
        result.pop()
    return result


def _is_remark(token: Token) -> bool:
    words = spell(token.inner).lower()
    says_more = _QUALIFIES.match(words) or (has(token.inner, "$") and not words.startswith(("by", "(by")))
    return token.text in TEXTS and bool(_REMARK.match(words)) and not says_more


def with_words(tokens: Tokens) -> list[Token]:
    """The tokens with each text whose words are all known as tokens such as `\\forall` and `\\convex`."""
    result: list[Token] = []
    for token in _with_usual_macros(tokens):
        is_text = token.text in TEXTS or (token.text in (r"\mathrm", r"\operatorname") and len(token.inner) > 1)
        words = _words(token) if is_text else None
        if upright_word(token) in ("max", "min", "sup", "inf"):
            result.append(token.said("\\" + upright_word(token)))
        elif words is not None:
            result += words
        elif token.inner and token.text not in TEXTS:
            result.append(token._replace(inner=tuple(with_words(token.inner))))
        else:
            result.append(token.said(_SYNONYMS[token.text]) if token.text in _SYNONYMS else token)
    return result


def _with_usual_macros(tokens: Tokens) -> Iterator[Token]:
    """The tokens with `\\norm`, `\\abs` and `\\R` as papers define them, and with the index of a bare `\\sum`."""
    cursor = Cursor(tokens)
    while cursor:
        token = cursor.take()
        if token.text in _FENCES and cursor:
            yield token.holding(rf"\l{_FENCES[token.text]}", cursor.argument(), rf"\r{_FENCES[token.text]}")
        else:
            yield token.holding(r"\mathbb", [Token(token.text[1])]) if token.text in (r"\R", r"\N", r"\Z") else token
        if token.text in (r"\sum", r"\prod") and cursor.peek().text not in ("_", "^"):
            letters = letters_in_subscripts(split(tokens[cursor.position :], RELATIONS | {"+", "-"})[0])
            yield from (token.said("_"), token.said(letters.pop())) if len(letters) == 1 else ()


def letters_in_subscripts(tokens: Tokens) -> set[str]:
    """Those at any depth."""
    rows = (tokens, *(token.inner for token in walk(tokens)))
    return mentions([after for row in rows for sign, after in pairwise(row) if sign.text == "_"])


def _words(text: Token) -> list[Token] | None:
    result: list[Token] = []
    inner = text.inner[1:-1] if spell(text.inner[:1]) + spell(text.inner[-1:]) == "()" else text.inner
    for index, piece in enumerate(split(inner, "$")):
        if index % 2:
            result += with_words(tidy(piece))
            continue
        rest = "".join(" " * bool(token.gap) + token.text for token in piece).lower()
        rest = " ".join(re.sub(r"~|\\[ ,;]", " ", rest).split()).removeprefix(".")
        while rest:
            end, word = max((m.end() if (m := p.match(rest)) else 0, word) for word, p in _PATTERNS.items())
            if not end:
                return None
            result += [text.said(word)._replace(gap=SPACED)] if word else []
            rest = rest[end:]
    return result


def bold_letters(tokens: Tokens) -> set[str]:
    """The letters that are set in bold, or under an arrow, as vectors are."""
    return {name.stem for token in walk(tokens) if _is_bold(token) and (name := whole_name(token.inner))}


def _is_bold(token: Token) -> bool:
    return token.text == r"\mathbf" and spell(token.inner) not in _NOT_VECTORS


def without_bold(tokens: Tokens, bold: Collection[str]) -> list[Token]:
    """The tokens with braces for each bold font. A letter may not be bold in one place and light in another."""
    result: list[Token] = []
    for token in tokens:
        if _is_bold(token):
            result.append(token.inner[0] if len(token.inner) == 1 else token.holding("{", token.inner))
        elif token.text.lstrip("\\") in bold:
            raise Unreadable(f"{token.text} is written in bold and light, which may be two quantities", token)
        elif token.text in TEXTS or upright_word(token):
            result.append(token)
        else:
            result.append(token._replace(inner=tuple(without_bold(token.inner, bold))))
    return result


def with_scripts(tokens: Tokens, vectors: Collection[str]) -> list[Token]:
    """The tokens with `\\top` between two factors for each transpose, and `x_{i}` for `x^{(i)}`."""
    cursor, result = Cursor(tokens), list[Token]()
    while cursor:
        token = cursor.take()
        if token.text != "^" or not cursor or not result:
            result.append(
                token if token.text in TEXTS else token._replace(inner=tuple(with_scripts(token.inner, vectors)))
            )
            continue
        script = cursor.argument()
        subscript = [cursor.take(), cursor.take()] if cursor.peek().text == "_" else []
        result += with_scripts(subscript, vectors)
        if _is_transpose(script, result, cursor, vectors):
            marks = [token, token.holding("{", script[:-1])] if script[:-1] else []
            result += [*marks, token.said(r"\top")]
        elif _is_index(script, result, cursor):
            result = _subscripted(result, script[0])
        else:
            kept = cursor.tokens[cursor.position - len(subscript) - 1]
            result += [token, kept._replace(inner=tuple(with_scripts(kept.inner, vectors)))]
    return result


def _base(before: Tokens) -> Token:
    """The symbol or bracket that a script after these tokens stands on."""
    while len(before) > 1 and (before[-1].text == "'" or before[-2].text in ("_", "^")):
        before = before[:-1] if before[-1].text == "'" else before[:-2] or before[:1]
    return before[-1]


def _is_index(script: Tokens, before: Tokens, cursor: Cursor) -> bool:
    is_bracket = len(script) == 1 and script[0].text == "(" and not has(script[0].inner, ("/", r"\frac"))
    name = whole_name([_base(before)])
    return is_bracket and name is not None and name.stem != "e" and cursor.peek().text != "("


def _is_transpose(script: Tokens, before: Tokens, cursor: Cursor, vectors: Collection[str]) -> bool:
    last = script[-1] if script else Token("")
    if last.text == r"\top" or upright_word(last) == "T" or spell(last.inner) == r"\top":
        return True
    has_operand = cursor.peek().text not in RELATIONS | {"", "+", "-", "/", r"\cdot", ",", "|", r"\|"}
    is_end_of_range = spell(before[-2:-1]) == "_" and has(before[-1].inner, RELATIONS)
    if spell(script) not in ("T", "*T") or not has_operand or is_end_of_range:
        return False
    base = _base(before)
    is_gradient = base.text == "(" and has(list(_last_factor(before[: before.index(base)])), (r"\nabla",))
    stems = set(_stems(base.inner if base.text in BRACKETS else [base]))
    return is_gradient or has(base.inner, (r"\nabla",)) or bool(stems & {*vectors}) or set() < stems <= VECTOR_LETTERS


def _last_factor(tokens: Tokens) -> Iterator[Token]:
    """The name of the function before a bracket, and the token before that."""
    if tokens:
        yield from tokens[max(0, tokens.index(_base(tokens)) - 1) :]


def _stems(tokens: Tokens) -> Iterator[str]:
    cursor = Cursor(tokens)
    while cursor:
        if name := read_name(cursor):
            yield name.stem
        else:
            cursor.take()


def applied_to_indices(tokens: Tokens, indices: Collection[str]) -> set[str]:
    """The symbols that stand before a lone index in brackets, as p does in `p(i)`."""
    rows = (tokens, *(token.inner for token in walk(tokens) if token.text not in TEXTS))
    calls = (call for row in rows for call in _calls(row))
    return {
        name for _, name, bracket in calls if str(whole_name(bracket.inner)) in indices or spell(bracket.inner) == "0"
    }


def _calls(tokens: Tokens) -> Iterator[tuple[int, str, Token]]:
    """Each round bracket after a symbol, with its position and the symbol's name without its subscript."""
    cursor = Cursor(tokens)
    with suppress(Unreadable):
        while cursor:
            if named_functions.starts(cursor) or not (name := read_name(cursor)):
                while cursor.take().is_letter and cursor.peek().is_letter:
                    pass
            elif cursor.peek().text == "(" and not name.power and not name.marks and name.stem not in _NO_SEQUENCES:
                yield cursor.position, str(name._replace(subscript=())), cursor.peek()


def with_subscripts(tokens: Tokens, sequences: Collection[str]) -> list[Token]:
    """The tokens with `p_{i}` for `p(i)`, and `w_{r,t}` for `w_r(t)`, for each of these sequences."""
    result = [t if t.text in TEXTS else t._replace(inner=tuple(with_subscripts(t.inner, sequences))) for t in tokens]
    for position, name, _ in reversed(list(_calls(tokens))):
        if name in sequences:
            result[: position + 1] = _subscripted(result[:position], result[position])
    return result


def _subscripted(before: Tokens, bracket: Token) -> list[Token]:
    """The tokens, whose last symbol has what the bracket holds as a further index."""
    if spell(before[-2:-1]) != "_":
        return [*before, bracket.said("_"), bracket.holding("{", bracket.inner)]
    return [*before[:-1], bracket.holding("{", [*Cursor(before[-1:]).argument(), bracket.said(","), *bracket.inner])]
