"""Means, probabilities, variances and indicators, and the conditions in them."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import TYPE_CHECKING

from theorycheck.drafts.derivations import reading_binders, reading_symbols
from theorycheck.drafts.derivations.terms import TWO, Term, compare, div, mul, power, sub
from theorycheck.drafts.derivations.tokens import paired, script_of, spanning, terms_of, unbraced
from theorycheck.notation.relations_and_brackets import COMPARISONS, RELATIONS, TEXTS
from theorycheck.notation.tokens import Cursor, Token, Tokens, commands, has, spell, split, walk

if TYPE_CHECKING:
    from theorycheck.drafts.derivations.reading import TermReader

_BRACKETS = ("(", "[", r"\{")
_FONT = re.compile(r"\\(?:math(?!cal)\w+|operatorname|text\w*|mbox)|[{} ]")
_ORDERS = frozenset(("<", ">", r"\le", r"\ge"))
_DENIED = {r"\ne": "=", r"\notin": r"\in"}
_QUANTIFIERS = commands("forall exists") | {":"}
_EVENT = re.compile(r"(\\bar ?|\\neg ?)?\{?([ABE]|\\mathcal\{[ABEG]\})\}?(_\d)?")
_NAMED_EVENT = re.compile(r"(\\bar ?\{?)?([ABE]|\\mathcal\{[ABEG]\})(?![A-Za-z,|]|\\mid)")
_COMPLEMENT = re.compile(r"\^\{?(\\complement|(\\math\w+\{|\\text\{)?[cC]\}?)\}?$")


def kind_at(cursor: Cursor) -> str:
    """`mean`, `prob`, `variance` or `ind` if one starts here, and else nothing."""
    token = cursor.peek()
    if (
        not (token.close or token.text in ("E", "P", "I", "1", r"\Pr"))
        or token.text in _BRACKETS
        or len(token.inner) > 9
    ):
        return ""
    word, is_styled = _FONT.sub("", spell([token])), bool(token.close)
    if word not in ("E", "P", r"\Pr", "Pr", "Prob", "Var", "var", "V", "1", "I", "Ind", r"\chi"):
        return ""
    ahead = Cursor(cursor.tokens, cursor.position + 1)
    below = script_of(ahead) if ahead.accept("_") else ()
    if ahead.peek().text == "'":
        return ""
    bracket = unbraced(ahead.peek())
    inside = bracket.inner if bracket.text in _BRACKETS else ()
    has_relation = any(part.text in RELATIONS or part.text in TEXTS for part in walk(inside))
    is_double = r"\mathbb" in spell([token])
    if word == "E":
        return "mean" * bool(ahead and (is_double or bracket.text == "[" or (is_styled and token.text != r"\mathbf")))
    if word in ("Var", "var") or (word == "V" and is_double):
        return "variance" * bool(inside or (ahead and word != "V"))
    if word in ("1", "I", "Ind", r"\chi"):
        is_event = has_relation or has(list(walk(below)), RELATIONS) or (is_double and bool(inside or below))
        return "ind" * is_event
    is_event = has_relation or has(inside, (r"\cup", r"\cap")) or bool(_NAMED_EVENT.match(spell(inside)))
    is_kernel = not is_event and (word == "P" and not is_double or bool(re.match("[a-z]", spell(inside))))
    return "prob" * bool(inside and word != "V" and not is_kernel)


def read(reader: TermReader, cursor: Cursor) -> Term | None:
    """Pass a mean or the like, or pass nothing if none starts here."""
    if cursor.peek().text == r"\llbracket" and has(cursor.peek().inner, RELATIONS):
        return Term("ind", "", (condition(reader, cursor.take().inner),))
    kind = kind_at(cursor)
    if not kind:
        return None
    cursor.take()
    below = script_of(cursor) if cursor.accept("_") else ()
    if kind == "ind":
        return _indicator(reader, below, cursor)
    above = [cursor.take(), Token("{", inner=tuple(script_of(cursor)), close="}")] if cursor.peek().text == "^" else []
    exponent = reader.expression(above[1].inner) if above and spell(above[1].inner).isdigit() else None
    body, given = _conditioned(_operand(reader, cursor, kind))
    event = (
        Term("ind", "", (condition(reader, given[1:]),))
        if kind != "variance" and _is_an_event(given[1:], reader)
        else None
    )
    label, symbols = reading_symbols.template(reader, [*below, *above * (exponent is None), *([] if event else given)])
    inner = Term("ind", "", (condition(reader, body),)) if kind == "prob" else reader.expression(body)
    term = Term("mean", label, (inner, *symbols))
    if event:
        joint = Term("ind", "", (Term("and", "", (*inner.args, *event.args)),)) if kind == "prob" else mul(inner, event)
        term = div(term.with_args((joint, *symbols)), term.with_args((event, *symbols)))
    if kind == "variance":
        term = Term("mean", label, (power(sub(inner, term), TWO), *symbols))
    return power(term, exponent) if exponent else term


def _is_an_event(given: Tokens, reader: TermReader) -> bool:
    """Whether a mean is conditioned on one event, and so is a quotient of two plain means."""
    text = spell(given)
    if given and re.search(rf"(Pr|P\}}?|Prob\}}?)[\[(]{re.escape(text)}[\])]", spell(reader.lexicon.formula)):
        return True
    is_named = bool(_EVENT.fullmatch(_COMPLEMENT.sub("", text)))
    return (is_named or has(given, _ORDERS)) and not has(given, (",", "=", ";")) and "F" not in text


def _indicator(reader: TermReader, below: Tokens, cursor: Cursor) -> Term:
    bracket = unbraced(cursor.peek())
    is_applied = bracket.text in _BRACKETS and (not below or len(bracket.inner) == 1 and bracket.text == "(")
    if not is_applied:
        return Term("ind", "", (condition(reader, below),))
    cursor.take()
    tokens = [*bracket.inner, bracket.said(r"\in"), *below] if below else bracket.inner
    return Term("ind", "", (condition(reader, tokens),))


def _operand(reader: TermReader, cursor: Cursor, kind: str) -> Tokens:
    """Pass a bracket, or else the rest of the term up to the next mean. In `E(X - 1)^2` the square is inside."""
    bracket, after = unbraced(cursor.peek()), cursor.peek(1)
    if bracket.text in _BRACKETS or bracket.text == "{":
        is_sum = len(terms_of(paired(bracket.inner))) > 1
        goes_on = bracket.text == "(" and kind == "mean" and is_sum and after.text not in ("", "/", r"\cdot")
        reader.is_doubtful |= kind == "mean" and (goes_on or after.text == "^" and (is_sum or bracket.text != "["))
        if not goes_on:
            return unbraced(cursor.take()).inner
    start = cursor.position
    is_nested = bool(kind_at(cursor))
    cursor.take()
    while cursor and (is_nested or kind_at(cursor) in ("", "ind") or cursor.peek(-1).text in ("^", "_")):
        cursor.take()
    reader.is_doubtful |= has(cursor.since(start), ("/", r"\cdot"))
    return cursor.since(start)


def _conditioned(tokens: Tokens) -> tuple[Tokens, Tokens]:
    """What stands before the bar of a condition, and that bar with all after it."""
    for index, token in enumerate(tokens):
        halves = (tokens[:index], tokens[index + 1 :])
        if token.text == r"\mid" or (token.text == "|" and all(half and not has(paired(half), "|") for half in halves)):
            return halves[0], [token.said(r"\mid"), *halves[1]]
    return tokens, ()


def condition(reader: TermReader, tokens: Tokens) -> Term:
    """A condition. What is no comparison by size, and is not joined from such, is an event."""
    return spanning(_condition(reader, paired(tokens)), tokens)


def _condition(reader: TermReader, tokens: Tokens) -> Term:
    if len(tokens) == 1 and tokens[0].text in (*_BRACKETS, "{"):
        return condition(reader, tokens[0].inner)
    if quantified := _quantified(reader, tokens):
        return quantified
    tokens = [token.said(word) if (word := spell(token.inner)) in ("and", "or") else token for token in tokens]
    is_indexed = any(a.text in (r"\bigcup", r"\bigcap") and b.text == "_" for a, b in pairwise(tokens))
    if has(tokens, _QUANTIFIERS | TEXTS | {r"\dots"}) or is_indexed or not tokens:
        return Term("event", *reading_symbols.template(reader, tokens))
    for op, words, signs in (
        ("or", {"or"}, {r"\cup", r"\bigcup", r"\vee"}),
        ("and", {"and", ","}, {r"\cap", r"\bigcap", r"\wedge"}),
    ):
        members = split(tokens, words if has(tokens, RELATIONS) else words | signs)
        if len(members) > 1 and all(member and (has(member, RELATIONS) or _is_event(member)) for member in members):
            return Term(op, "", [condition(reader, member) for member in members])
    return _relation(reader, tokens) if has(tokens, RELATIONS) else _named_event(reader, tokens)


def _quantified(reader: TermReader, tokens: Tokens) -> Term | None:
    """A union or an intersection over an index, or a condition after `\\exists i \\in S:` or `\\forall i \\in S,`."""
    word = tokens[0].text if tokens else ""
    if word in (r"\bigcup", r"\bigcap") or (word in (r"\cup", r"\cap") and has(tokens[1:2], "_")):
        cursor = Cursor(tokens)
        _, below, above = reading_binders.head(cursor)
        rest = tokens[cursor.position :]
    elif word in (r"\exists", r"\forall"):
        cuts = [i for i, token in enumerate(tokens) if token.text in (":", ",", r"\mid") or token.text in TEXTS]
        below, above, rest = (tokens[1 : cuts[0]], (), tokens[cuts[0] + 1 :]) if cuts else ((), (), ())
    else:
        return None
    bounds = reading_binders.bounds_of(reader, "sum", below, above) if below and rest else []
    if (
        len(bounds) != 1
        or not bounds[0][0].is_variable
        or bounds[0][0].name not in (body := condition(reader, rest)).free
    ):
        return None
    return Term("any" if word in (r"\bigcup", r"\cup", r"\exists") else "all", "", (body, *bounds[0]))


def _is_event(tokens: Tokens) -> bool:
    return not tokens[0].text.islower() or bool(tokens[0].close) or tokens[0].text == r"\bar"


def _relation(reader: TermReader, tokens: Tokens) -> Term:
    signs, sides = [token.text for token in tokens if token.text in RELATIONS], split(tokens, RELATIONS)
    if has(tokens, {",", "and", "or"}) or not all(sides):
        return Term("event", *reading_symbols.template(reader, tokens))
    links = []
    for sign, (left, right) in zip(signs, pairwise(map(reader.expression, sides)), strict=True):
        if sign in _ORDERS:
            links.append(compare(left, COMPARISONS[sign], right))
            continue
        event = Term("event", f"# {_DENIED.get(sign, sign)} #", (left, right))
        links.append(Term("not", "", (event,)) if sign in _DENIED else event)
    return links[0] if len(links) == 1 else Term("and", "", links)


def _named_event(reader: TermReader, tokens: Tokens) -> Term:
    if len(tokens) > 2 and _COMPLEMENT.fullmatch(spell(tokens[-2:])):
        return Term("not", "", (condition(reader, tokens[:-2]),))
    if tokens[0].text in (r"\bar", r"\neg", r"\lnot"):
        first, *rest = [*tokens[0].inner, *tokens[1:]] or tokens
        if first is not tokens[0]:
            return Term("not", "", (condition(reader, [*first.inner, *rest] if first.text == "{" else [first, *rest]),))
    return Term("event", *reading_symbols.template(reader, tokens))
