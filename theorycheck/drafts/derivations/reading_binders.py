"""Sums, products, integrals, extrema and limits, with their variables and domains."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from theorycheck.drafts.derivations import reading_symbols
from theorycheck.drafts.derivations.subjects import counters_of
from theorycheck.drafts.derivations.terms import (
    ONE,
    OO,
    Term,
    add,
    collected,
    factors,
    mapped,
    parts,
    sub,
    substitute,
    unused,
    variable,
)
from theorycheck.drafts.derivations.tokens import paired, script_of, spanning, unbraced, word_of
from theorycheck.drafts.derivations.typesetting import latex
from theorycheck.notation.relations_and_brackets import RELATIONS
from theorycheck.notation.tokens import Cursor, Token, Tokens, Unreadable, has, split

if TYPE_CHECKING:
    from theorycheck.drafts.derivations.reading import TermReader

_OPS = {"sum": "sum", "prod": "prod", "int": "int", "max": "sup", "sup": "sup", "min": "inf", "inf": "inf"}
_OTHERS = frozenset(("lim", "limsup", "liminf", "argmin", "argmax", "arg", "esssup", "bigcup", "bigcap"))
_INDEX = re.compile(r"[hijklmnst]'*|\\ell|\\tau")
_Bound = tuple[Term, Term]


def starts(cursor: Cursor) -> bool:
    """Whether a binder comes next. A `\\max` before a list is none."""
    word = word_of(cursor.peek())
    if word in ("max", "min") and cursor.peek(1).text != "_":
        return not has(paired(unbraced(cursor.peek(1)).inner), (",", ";"))
    return word in _OPS or word in _OTHERS


def read(reader: TermReader, cursor: Cursor) -> Term | None:
    """Pass a binder with the rest of its term, or pass nothing if none starts here."""
    if not starts(cursor):
        return None
    start = cursor.position
    word, below, above = head(cursor)
    rest = cursor.rest()
    if word == "int":
        return _integral(reader, below, above, rest) or reader.blob(cursor.since(start))
    bounds = bounds_of(reader, word, below, above) if below else _implied(reader, word, rest)
    if not bounds or not rest:
        return reader.blob(cursor.since(start))
    body = _extremum_body(reader, rest) if word != "sum" else reader.expression(rest)
    for bound, domain in reversed(bounds):
        if (inner := _bind(word, body, bound, domain)) is None:
            return reader.blob(cursor.since(start))
        body = inner
    return body


def _implied(reader: TermReader, word: str, body: Tokens) -> list[_Bound]:
    """A sum without a subscript runs over the index of its terms, if they have only one."""
    names = counters_of(reader.expression(body)) if word == "sum" and body else set()
    return [(variable(name), Term("set", "@")) for name in names if len(names) == 1 and name in "ijk"]


def head(cursor: Cursor) -> tuple[str, Tokens, Tokens]:
    """Pass a binder, and give its word and what stands below and above it."""
    word = word_of(cursor.take())
    if (
        word in ("arg", "lim")
        and word_of(cursor.peek()) in _OPS
        and word_of(cursor.peek()) not in ("sum", "int", "prod")
    ):
        word += word_of(cursor.take())
    scripts = {sign.text: script_of(cursor) for sign in iter(lambda: cursor.accept("^", "_"), None)}
    return word, scripts.get("_", ()), scripts.get("^", ())


def _extremum_body(reader: TermReader, tokens: Tokens) -> Term:
    """Unlike a sum, it changes with a factor that it takes in."""
    body = reader.expression(tokens)
    reader.is_doubtful |= body.op in ("mul", "div") and (has(tokens, ("/", r"\cdot")) or tokens[0].text in "([")
    return body


def _bind(word: str, body: Term, bound: Term, domain: Term) -> Term | None:
    """The binder, unless its variable stands in the body only by its coordinates or not at all where it must."""
    if not bound.is_variable:
        plain = variable(latex(bound))
        body, bound = mapped(body, lambda part: plain if part == bound else None), plain
    has_coordinates = any(part.op == "sym" and part.name.startswith(bound.name + "_") for part in parts(body))
    if bound.name not in body.free and (has_coordinates or word not in ("sum", "prod") or domain.op == "set"):
        return None
    return Term(_OPS.get(word, "bind"), "" if word in _OPS else "\\" + word, (body, bound, domain))


def bounds_of(reader: TermReader, word: str, below: Tokens, above: Tokens) -> list[_Bound]:
    """The variables that the scripts of a binder bring in, with their domains."""
    below = paired(below)
    while len(below) == 1 and below[0].text in ("{", r"\{", "("):
        below = paired(below[0].inner)
    signs, sides = [token.text for token in below if token.text in RELATIONS], split(below, RELATIONS)
    position = 1 if len(signs) == 2 else 0
    names = [reader.expression(member) for member in split(sides[position], (",",))]
    if len(names) == 1 and all(_INDEX.fullmatch(each.name) for each in factors(names[0])):
        names = factors(names[0])
    if all(name.op == "sym" for name in names) and not has(below, (":",)):
        ends = [side for index, side in enumerate(sides) if index != position]
        is_whole = word in ("sum", "prod") or all(_INDEX.fullmatch(name.name) for name in names)
        if domain := _range(reader, signs, ends, above, is_whole) if word in _OPS else None:
            return [(name, domain) for name in names]
        if word == "sum" and not signs and not above:
            return [(name, Term("set", "@")) for name in names]
    return _members(reader, below, above)


def _range(reader: TermReader, signs: list[str], ends: Sequence[Tokens], above: Tokens, is_whole: bool) -> Term | None:
    if signs == ["="] and has(ends[0], (r"\dots",)):
        listed = split(ends[0], (",",))
        ends, above = [listed[0]], listed[-1]
    if signs == [r"\in"] and len(ends[0]) == 1 and ends[0][0].text == "[" and not has(ends[0][0].inner, ","):
        return Term("range", "", (ONE, reader.expression(ends[0][0].inner)))
    if any(has(end, ",") for end in ends) or not all(ends):
        return None
    values = [reader.expression(end) for end in ends]
    if signs == ["="] and above:
        return Term("range", "", (values[0], reader.expression(above)))
    if signs in ([">"], [r"\ge"]):
        signs, values = [signs[0].replace(">", "<").replace("g", "l"), r"\le" if above else "<"], values
        values.append(reader.expression(above) if above else OO)
    if len(signs) != 2 or not {*signs} <= {"<", r"\le"}:
        return None
    if not is_whole:
        return Term("interval", "[("[signs[0] == "<"] + "])"[signs[1] == "<"], values)
    low = collected(add(values[0], ONE)) if signs[0] == "<" else values[0]
    return Term(
        "range", "", (low, collected(sub(values[1], ONE)) if signs[1] == "<" and values[1] != OO else values[1])
    )


def _members(reader: TermReader, below: Tokens, above: Tokens) -> list[_Bound]:
    """Each variable runs over a set that is known only by how it is written."""
    listed = split(below, (":", r"\mid", "|"))[0]
    found: list[Term] = []
    for clause in split(listed, (",",)):
        sides = split(clause, RELATIONS)
        if found and _only_narrows(reader, clause, found, listed):
            continue
        symbols = reading_symbols.template(reader, sides[len(sides) == 3])[1]
        is_tuple = bool(sides[0]) and sides[0][0].text == "("
        is_plain = has(clause, (r"\in", r"\subseteq", r"\subset", r"\to")) or len(sides) == 1
        reader.is_doubtful |= not is_plain
        found += [symbol for symbol in symbols[: None if is_tuple else 1] if symbol not in found]
    form, symbols = reading_symbols.template(reader, [*below, *[Token("^")] * bool(above), *above])
    bounds = []
    for index, bound in enumerate(found):
        marks = ["@" if symbol == bound else "@@" if symbol in found[index:] else "#" for symbol in symbols]
        pieces = form.split("#")
        name = "".join(piece + mark for piece, mark in zip(pieces, [*marks, ""], strict=False))
        holes = {each.name: Term("blob", "@" if each == bound else "@@") for each in found[index:] if each.is_variable}
        others = [substitute(symbol, holes) for symbol, mark in zip(symbols, marks, strict=True) if mark == "#"]
        bounds.append((bound, Term("set", name, others)))
    return bounds


def _only_narrows(reader: TermReader, clause: Tokens, known: Sequence[Term], listed: Tokens) -> bool:
    """Whether a clause brings in no variable: it goes on with `i = 1, \\dots, n`, or is as `x_i > 0` after `i`."""
    if not has(clause, RELATIONS):
        return has(listed, (r"\dots",)) and has(split(listed, (",",))[0], ("=",))
    first = reading_symbols.template(reader, split(clause, RELATIONS)[0])[1][:1]
    return any(each.name in symbol.free for symbol in first for each in known)


def _integral(reader: TermReader, below: Tokens, above: Tokens, rest: Tokens) -> Term | None:
    """An integral whose last factor is `dx`, `d\\mu(x)` or `\\mu(dx)`."""
    rest = _with_differential_last(rest)
    cuts = [i for i, token in enumerate(rest[:-1]) if _is_d(token) and rest[i - 1].text not in "^_"]
    if not cuts:
        return None
    measure, symbols = reading_symbols.template(reader, rest[cuts[-1] + 1 :])
    if not symbols or not re.fullmatch(r"#(\(#\))?", measure) or not symbols[-1].is_variable:
        return None
    bound, body = symbols[-1], reader.expression(rest[: cuts[-1]]) if cuts[-1] else ONE
    if below and above and measure == "#":
        domain = Term("interval", "[]", (reader.expression(below), reader.expression(above)))
    else:
        form, others = reading_symbols.template(reader, [*below, *above])
        domain = Term(
            "set", f"{form}, d{measure.replace('(#)', '(@)') if symbols[1:] else '@'}", [*others, *symbols[:-1]]
        )
    is_implicit = bound.name not in body.free and domain.op == "set"
    return None if is_implicit else Term("int", "", (body, bound, domain))


def reach(reader: TermReader, rows: list[Tokens]) -> int:
    """The number of terms that the first takes in: a sum goes on while they hold its variable."""
    first = rows[0]
    position = next((i for i in range(len(first)) if len(rows) > 1 and starts(Cursor(first, i))), None)
    if position is None:
        return 1
    word, below, above = head(Cursor(first, position))
    if word == "int":
        return next((count for count, row in enumerate(rows, 1) if _has_differential(row)), 1)
    was_doubtful = reader.is_doubtful
    bound = {each.name for each, _ in bounds_of(reader, word, below, above)}
    count = 1
    while count < len(rows) and not bound.isdisjoint(reader.expression(rows[count]).free):
        count += 1
    reader.is_doubtful = was_doubtful
    return count


def _with_differential_last(tokens: Tokens) -> Tokens:
    """An integrand with its one `dx` taken from its start, or from the numerator of a last fraction."""
    if len(tokens) > 2 and _is_d(tokens[0]) and not _has_differential(tokens[1:]) and tokens[2].text not in "(_^'":
        return [*tokens[2:], *tokens[:2]]
    above = tokens[-2].inner if has(tokens[-3:-2], (r"\frac",)) else ()
    if len(above) > 1 and _is_d(above[-2]) and not _has_differential(tokens[-1].inner):
        return [*tokens[:-2], tokens[-2].holding("{", above[:-2] or [above[0].said("1")]), tokens[-1], *above[-2:]]
    return tokens


def _is_d(token: Token) -> bool:
    return "d" in (token.text, word_of(token))


def _has_differential(row: Tokens) -> bool:
    return any(map(_is_d, row[:-1]))


def run(reader: TermReader, rows: list[Tokens], dots: int) -> Term:
    """A sum with dots. `a_1 + \\dots + a_n` runs over the index in which its first and last terms differ."""
    everything = [token for row in rows for token in row]
    if dots == 0 or dots != len(rows) - 2 or any(row[0].text == "-" for row in rows):
        raise Unreadable("the dots do not say what they leave out", everything[0])
    terms = [reader.expression(row) for row in (*rows[:dots], rows[-1])]
    index = unused(variable("i"), terms[0].free | terms[-1].free)
    ends: list[tuple[Term, Term]] = []
    body = _between(terms[0], terms[-1], index, ends)
    if len(set(ends)) != 1 or ends[0][0].value is None:
        raise Unreadable("the dots do not say what they leave out", everything[0])
    low, high = ends[0]
    shown = [substitute(body, {index.name: collected(add(low, *[ONE] * count))}) for count in range(dots)]
    if shown != terms[:-1]:
        raise Unreadable("the dots do not say what they leave out", everything[0])
    return spanning(Term("sum", "", (body, index, Term("range", "", (low, high)))), everything)


def _between(first: Term, last: Term, index: Term, ends: list[tuple[Term, Term]]) -> Term:
    """What two terms have in common, with the index where they differ."""
    if (first.op, first.name, len(first.args)) == (last.op, last.name, len(last.args)):
        return first.with_args(_between(a, b, index, ends) for a, b in zip(first.args, last.args, strict=True))
    ends.append((first, last))
    return index
