"""Tidied LaTeX to terms. What has two readings gets the usual one, and what has none becomes a blob."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

from theorycheck.drafts.derivations import reading_binders, reading_chance, reading_symbols
from theorycheck.drafts.derivations.lexicon import Lexicon, is_argument_list
from theorycheck.drafts.derivations.terms import DOT, OO, ZERO, Term, div, function, number, power
from theorycheck.drafts.derivations.tokens import (
    TIMES,
    paired,
    script_of,
    spanning,
    terms_of,
    transposes,
    unbraced,
    with_typed_names,
    word_of,
)
from theorycheck.notation.relations_and_brackets import RELATIONS
from theorycheck.notation.tokens import (
    FAULT,
    TIGHT,
    Cursor,
    Token,
    Tokens,
    Unreadable,
    commands,
    has,
    spell,
    split,
    walk,
)

MAX_TOKENS = 1500
# These bind no tighter than a sum, so all that stands around one is unknown.
_LOOSE = RELATIONS | {",", ";", ":", "&"}
_LOOSE |= commands("cup cap setminus backslash pm mp oplus mod bmod pmod mid forall exists triangle atop quad")
# These bind as a product does.
_TIGHT = commands("otimes circ odot bullet")
_OVER_CONFIDENCE = re.compile(r"n{1,4}/d(?![_^'])")
_FENCES = {r"\lvert": "abs", r"\lfloor": "floor", r"\lceil": "ceil"}
_FUNCTIONS = {name: name for name in ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "min", "max", "erf")}
_FUNCTIONS |= {"ln": "log", "arctan": "atan", "arcsin": "asin", "arccos": "acos", "tr": "trace", "trace": "trace"}


class TermReader:
    """Reads the sides of one formula. `is_doubtful` tells that one of them had another likely reading."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.is_doubtful = lexicon, False

    def side(self, tokens: Tokens) -> Term | None:
        """A side of a relation, unless it is missing, too long or no well-formed LaTeX."""
        every = list(walk(tokens))
        if not every or len(every) > MAX_TOKENS or has(every, (FAULT,)):
            return None
        return self.expression(tokens)

    def expression(self, tokens: Tokens) -> Term:
        """The meaning of all the tokens."""
        try:
            return spanning(self._expression(tokens), tokens)
        except Unreadable:
            return self.blob(tokens)

    def blob(self, tokens: Tokens) -> Term:
        """The tokens as an unknown function of the symbols in them."""
        return spanning(Term("blob", *reading_symbols.template(self, tokens)), tokens)

    def _expression(self, tokens: Tokens) -> Term:
        for infix, build in ((r"\over", div), (r"\choose", lambda n, k: function("binomial", n, k))):
            if len(halves := split(tokens, (infix,))) == 2:
                return build(*map(self.expression, halves))
        tokens = with_typed_names(paired(tokens))
        if not tokens or has(tokens, _LOOSE):
            raise Unreadable("no formula", Token(""))
        for sign, name in ((r"\wedge", "min"), (r"\vee", "max")):
            if len(operands := split(tokens, (sign,))) > 1:
                if any(len(terms_of(operand)) != 1 for operand in operands):
                    raise Unreadable("its reach is not clear", tokens[0])
                return reduce(lambda a, b: function(name, a, b), map(self.expression, operands))
        terms = self._terms(terms_of(tokens))
        return terms[0] if len(terms) == 1 else Term("add", "", terms)

    def _terms(self, rows: list[Tokens]) -> list[Term]:
        """A run with dots is one term, and a sum reaches over the terms after it that hold its variable."""
        dots = [index for index, row in enumerate(rows) if spell(row).lstrip("+-") == r"\dots"]
        if dots:
            return [reading_binders.run(self, rows, dots[0])]
        terms = []
        while rows:
            count = reading_binders.reach(self, rows)
            self.is_doubtful |= count > 1
            row, rows = [token for each in rows[:count] for token in each], rows[count:]
            cursor = Cursor(row)
            signs = [sign.text for sign in iter(lambda: cursor.accept("+", "-"), None)]  # noqa: B023
            term = self.product(row[cursor.position :])
            terms.append(spanning(Term("neg", "", (term,)), row) if signs.count("-") % 2 else term)
        return terms

    def product(self, tokens: Tokens) -> Term:
        """One term of a sum."""
        if has(tokens, _TIGHT | {r"\dots"}) and not reading_binders.starts(Cursor(tokens)):
            return self.blob(tokens)
        cursor, found = Cursor(tokens), list[Term]()
        while cursor:
            if cursor.accept("/"):
                found = [spanning(div(_product(found), self._divisor(cursor, found)), cursor.since(0))]
                continue
            if found and cursor.peek().text in TIMES:
                is_dot = cursor.take().text == r"\cdot"
                found += [DOT] * is_dot
            found.append(self.factor(cursor))
        return spanning(_product(found), tokens)

    def _divisor(self, cursor: Cursor, above: list[Term]) -> Term:
        """Pass what follows a slash: `a/2b` is over `2b`, but `1/2 b` and `a/b \\log n` are not."""
        start, found = cursor.position, [self.factor(cursor)]
        while cursor and cursor.peek().text not in {"/", *TIMES}:
            self.is_doubtful = True
            is_fraction = found[-1].op == "num" and cursor.peek().gap != TIGHT and above[-1].op == "num"
            if is_fraction or not (reading_symbols.starts(cursor) or cursor.peek().text == r"\sqrt"):
                break
            found.append(self.factor(cursor))
        return spanning(_product(found), cursor.since(start))

    def factor(self, cursor: Cursor) -> Term:
        """Pass one factor with its scripts."""
        start = cursor.position
        if cursor.accept("-"):
            return spanning(Term("neg", "", (self.factor(cursor),)), cursor.since(start))
        term = reading_binders.read(self, cursor) or reading_chance.read(self, cursor) or self._named(cursor)
        term = spanning(term or reading_symbols.read(self, cursor) or self._primary(cursor), cursor.since(start))
        while sign := cursor.accept("^", "_", "!", "'"):
            script = script_of(cursor) if sign.text in "^_" else ()
            term = spanning(self._scripted(term, sign.text, script, cursor), cursor.since(start))
        if _is_operator(term, cursor.tokens[start]) and cursor and cursor.peek().text not in {"/", *TIMES}:
            is_applied = unbraced(cursor.peek()).text in ("(", "[")
            operand = self.factor(cursor) if is_applied else self.product(cursor.rest())
            return spanning(Term("app", "(#)", (term, operand)), cursor.since(start))
        return term

    def _scripted(self, term: Term, sign: str, script: Tokens, cursor: Cursor) -> Term:
        text = spell(script)
        if sign == "!":
            return function("factorial", term)
        if text == "+":
            return function("max", term, ZERO)
        if sign == "_" and term.op == "norm" and _is_weight(weight := self.expression(script)):
            return Term("norm", "#", (*term.args, weight))
        if sign == "_" and term.op in ("norm", "inner"):
            label, symbols = reading_symbols.template(self, _as_word(script))
            return Term(term.op, label, (*term.args, *symbols))
        if sign == "_" and term.op == "pow" and term.args[0].op in ("norm", "inner"):
            return term.with_args((self._scripted(term.args[0], sign, script, cursor), term.args[1]))
        if sign == "^" and transposes(text, term, cursor):
            return Term("transpose", "", (term,))
        if sign == "^" and not reading_symbols.is_label(script):
            return power(term, self.expression(script))
        label, symbols = reading_symbols.template(self, script)
        return Term("blob", f"(#){sign}{{{label}}}", (term, *symbols))

    def _named(self, cursor: Cursor) -> Term | None:
        """Pass a function such as `\\log` with its argument."""
        name = _FUNCTIONS.get(word_of(cursor.peek()).lower())
        if name is None:
            return None
        is_common_log = word_of(cursor.take()) == "log"
        scripts = {
            sign.text: self.expression(script_of(cursor)) for sign in iter(lambda: cursor.accept("^", "_"), None)
        }
        if name in ("min", "max"):
            members = map(self.expression, split(paired(unbraced(cursor.take()).inner), (",", ";")))
            return reduce(lambda a, b: function(name, a, b), members)
        argument = self._argument(cursor)
        self.is_doubtful |= cursor.peek().text == "^"
        term = Term("trace", "", (argument,)) if name == "trace" else function(name, argument)
        base = self.lexicon.quantities.base.rational if is_common_log else None
        if "_" in scripts or base:
            term = div(term, function("log", scripts.get("_") or number(Fraction(str(base)))))
        if scripts.get("^", ZERO).value == -1 and name in ("sin", "cos", "tan"):
            return function("a" + name, argument)
        if scripts.get("^", ZERO).op == "neg":
            raise Unreadable("it may be an inverse", cursor.peek())
        return power(term, scripts["^"]) if "^" in scripts else term

    def _argument(self, cursor: Cursor) -> Term:
        """Pass a bracket, or else a number and one more factor."""
        if unbraced(cursor.peek()).text in ("(", "[", r"\{") or cursor.peek().text == "{":
            return self.expression(unbraced(cursor.take()).inner)
        start = cursor.position
        if (end := _over_confidence(cursor)) is not None:
            cursor.position = end
            return self.product(cursor.since(start))
        term = self.factor(cursor)
        if term.op == "num" and cursor.peek().text == "/" and term.value == 1:
            cursor.take()
            term = div(term, self.factor(cursor))
        elif term.op == "num" and reading_symbols.starts(cursor):
            term, self.is_doubtful = _product([term, self.factor(cursor)]), True
        self.is_doubtful |= reading_symbols.starts(cursor) or cursor.peek().text in ("(", "/", r"\frac")
        return spanning(term, cursor.since(start))

    def _primary(self, cursor: Cursor) -> Term:
        token = cursor.peek()
        if token.is_digit or (token.text == "." and cursor.peek(1).is_digit):
            return _number(cursor)
        cursor.take()
        if token.text in ("(", "[", "{", r"\{") and token.close == {"(": ")", "[": "]"}.get(token.text, token.close):
            is_set = token.text in ("[", r"\{") and len(token.inner) == 1 or has(paired(token.inner), _LOOSE)
            return self.blob([token]) if is_set else self.expression(token.inner)
        if token.text in _FENCES:
            return function(_FENCES[token.text], self.expression(token.inner))
        if token.text == r"\lVert":
            return Term("norm", "", (self.expression(token.inner),))
        if token.text == r"\langle" and len(pair := split(paired(token.inner), (",",))) == 2:
            return Term("inner", "", [self.expression(each) for each in pair])
        if token.text in (r"\frac", r"\binom"):
            return self._fraction(token, cursor)
        if token.text == r"\sqrt":
            degree = cursor.accept("[")
            radicand = self.expression(script_of(cursor))
            return (
                power(radicand, div(number(1), self.expression(degree.inner))) if degree else function("sqrt", radicand)
            )
        if token.text == r"\infty":
            return OO
        if token.close:
            return self.blob([token])
        raise Unreadable("no factor", token)

    def _fraction(self, command: Token, cursor: Cursor) -> Term:
        start = cursor.position - 1
        above, below = script_of(cursor), script_of(cursor)
        firsts = {word_of(part[0]) or part[0].text for part in (above, below)}
        if firsts <= {"d", "partial"} and len(below) > 1 and not has(below, ("+", "-")):
            # A derivative takes in all that follows it.
            if len(above) == 1 or above[1].text == "^":
                cursor.rest()
            elif cursor.peek().text == "(" and is_argument_list(cursor.peek().inner):
                cursor.take()
            return self.blob(cursor.since(start))
        pair = self.expression(above), self.expression(below)
        return div(*pair) if command.text == r"\frac" else function("binomial", *pair)


def _over_confidence(cursor: Cursor) -> int | None:
    """Where an argument such as that of `\\log 2n/\\delta` ends, if it has that form."""
    rest = cursor.tokens[cursor.position :]
    found = _OVER_CONFIDENCE.match("".join("d" if t.text == r"\delta" else _shape(t) for t in rest))
    return found and cursor.position + found.end()


def _shape(token: Token) -> str:
    return "n" if token.text.isalnum() or token.text == r"\lvert" else token.text if token.text in "/_^'" else "?"


def _is_operator(term: Term, first: Token) -> bool:
    """Whether it acts on what follows, and is no factor: an operator that has no argument yet."""
    return first.text in (r"\operatorname", r"\det") and (
        term.op == "blob" or term.op == "sym" and len(term.letter) > 1
    )


def _as_word(script: Tokens) -> Tokens:
    """The subscript of a norm, as an upright word if it is typed as one."""
    return [script[0].holding(r"\mathrm", script)] if spell(script) in ("op", "HS", "sp") else script


def _is_weight(label: Term) -> bool:
    """Whether the subscript of a norm is the inverse of a matrix."""
    return label.op == "pow" and label.args[1].value == -1 and label.args[0].letter[:1].isupper()


def _product(found: Sequence[Term]) -> Term:
    """A centred dot is kept between two factors that may both be vectors."""
    kept = [term for index, term in enumerate(found) if term != DOT or found[index - 1].value is None]
    if not kept:
        raise Unreadable("no factor", Token(""))
    return kept[0] if len(kept) == 1 else Term("mul", "", kept)


def _number(cursor: Cursor) -> Term:
    start = cursor.position
    while cursor.peek().is_digit or (cursor.peek().text == "." and cursor.peek(1).is_digit):
        cursor.take()
    text = spell(cursor.since(start))
    if text.count(".") > 1 or len(text) > 30:
        raise Unreadable("no number", cursor.peek())
    return Term("num", text)
