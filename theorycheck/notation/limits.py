"""Limits, suprema and orders of growth, on top of the reader of scalar formulas."""

from __future__ import annotations

import re
from functools import reduce

from theorycheck.notation.binding_operators import covered, read_body
from theorycheck.notation.displays import MathStatement
from theorycheck.notation.known import PlainFacts
from theorycheck.notation.latex import Reader
from theorycheck.notation.names import Name, read_name, read_scripts, whole_name
from theorycheck.notation.relations_and_brackets import TEXTS
from theorycheck.notation.spans import Span, read_spans
from theorycheck.notation.tokens import Cursor, Token, Tokens, Unreadable, has, spell, split
from theorycheck.notation.vocabulary import Usage, Vocabulary, bracket_at
from theorycheck.syntax.claim import TENDS, Relation
from theorycheck.syntax.expr import ONE, OO, E, Expr, infinity, node, number, var
from theorycheck.syntax.operators import Trait, operator
from theorycheck.syntax.traversal import substitute, subtrees

EXTREMA = {r"\sup": "Sup", r"\max": "Sup", r"\inf": "Inf", r"\min": "Inf"}
ARROWS = {r"\to": "", r"\downarrow": "+", r"\searrow": "+", r"\uparrow": "-", r"\nearrow": "-"}
_ORDERS = {"O": "O", "o": "o", "Omega": "Omega", "Theta": "Theta", "O_tilde": "Otilde"}
_UP_TO_CONSTANT = (r"\lesssim", r"\gtrsim", r"\asymp")
_COUNTERS = frozenset("ijklmn")
_EVENTUALLY = re.compile(r"(for|as|when|all|is|sufficiently|large|enough|[(),.])*")


class LimitReader(Reader):
    """`dependences` has an entry for each hidden constant: the variables in the subscript of its symbol."""

    def __init__(self, vocabulary: Vocabulary, known: PlainFacts | None = None) -> None:
        super().__init__(vocabulary, known)
        self.dependences: dict[frozenset[str], Token] = {}

    def operand(self, cursor: Cursor) -> Expr:
        head = cursor.peek()
        if head.text == r"\lim":
            return self._limit(cursor)
        if head.text in EXTREMA and cursor.peek(1).text == "_":
            return self._extremum(cursor)
        return self._order(cursor) or super().operand(cursor)

    def _limit(self, cursor: Cursor) -> Expr:
        head = cursor.take()
        approach = self.approach(read_scripts(cursor, Name("")).subscript, head)
        moving, anchor = approach.sides
        body = read_body(self, covered(cursor, moving.name, head), moving.name, head)
        return node("Limit", body, moving, anchor, number(TENDS[approach.symbols[0]]))

    def approach(self, tokens: Tokens, near: Token) -> Relation:
        """`n \\to \\infty`, `x \\to 0^+` or `x \\downarrow 0`."""
        sides = split(tokens, ARROWS)
        if len(sides) != 2 or (name := whole_name(sides[0])) is None:
            raise Unreadable("a limit needs its variable and where that tends, as in n \\to \\infty", near)
        arrow, target = tokens[len(sides[0])], sides[1]
        mark = ARROWS[arrow.text]
        if (last := spell(target[-1:]).strip("{}")) in ("+", "-"):
            mark, target = last, target[: -2 if spell(target[-2:-1]) in ("^", "_") else -1]
        anchor = self.side(target, arrow)
        return Relation((self.vocabulary.named(name), anchor), ("->" + ("" if infinity(anchor) else mark),))

    def _extremum(self, cursor: Cursor) -> Expr:
        head = cursor.take()
        limits = read_scripts(cursor, Name(""))
        (span, *others), condition = read_spans(limits.subscript, limits.power, head)
        if others or condition or (span.is_whole is None and not span.lower and not span.upper):
            raise Unreadable(f"{head.text} needs one variable and its range, as in {head.text}_{{x > 0}}", head)
        if runs_over_integers(span):
            reason = f"{head.text} over integers needs both ends; over reals, write {span.name} \\in (a, b)"
            raise Unreadable(reason, head)
        body = read_body(self, covered(cursor, span.name, head), span.name, head)
        lower = self.side(span.lower.tokens, head) if span.lower else node("neg", OO)
        upper = self.side(span.upper.tokens, head) if span.upper else OO
        tree = node(EXTREMA[head.text], body, var(span.name), lower, upper)
        # The range of the tree is open, so the value at a closed end is added where the body may jump to it.
        ends = ((span.lower, lower), (span.upper, upper)) if _may_jump(body, span.name) else ()
        closed = [value for end, value in ends if end and not end.is_open and not infinity(value)]
        values = (substitute(body, {span.name: end}) for end in closed)
        return reduce(lambda left, right: node("max" if tree.op == "Sup" else "min", left, right), values, tree)

    def _order(self, cursor: Cursor) -> Expr | None:
        ahead = Cursor(cursor.tokens, cursor.position)
        name, bracket = read_name(ahead), bracket_at(ahead)
        if name is None or bracket is None or name.marks or name.power or has(bracket.inner, ","):
            return None
        order = _ORDERS.get("_".join((name.stem, *(accent for accent in name.accents if accent != "cal"))))
        is_factor = order != "O" and str(name) in Usage(bracket.inner).alone
        if order is None or is_factor or str(name) in self.vocabulary.functions:
            return None
        self._note_constant(name.subscript, cursor.peek())
        cursor.position = ahead.position + 1
        return node(order, self.expression(bracket.inner, bracket))

    def _note_constant(self, subscript: Tokens, symbol: Token) -> None:
        names = [whole_name(part) for part in split(subscript, ",") if subscript]
        if not all(names):
            raise Unreadable("the subscript of an order lists the variables that its constant depends on", symbol)
        self.dependences.setdefault(frozenset(map(str, names)), symbol)

    def without_dependences(self, statement: MathStatement) -> MathStatement:
        """The statement with the subscripts of its signs, as in `\\lesssim_d`, noted and taken away."""
        cursor, tokens = Cursor(statement.tokens), []
        while cursor:
            tokens.append(token := cursor.take())
            if token.text in _UP_TO_CONSTANT:
                self._note_constant(cursor.argument() if cursor.accept("_") else (), token)
        return MathStatement(tokens)

    def asymptotic(self, statement: MathStatement, is_hypothesis: bool) -> Relation | None:
        """What a statement with an arrow, `\\sim`, `\\ll` or `\\gg` for its one sign says."""
        if len(statement.signs) != 1:
            return None
        sign, (left, right) = statement.signs[0], statement.sides
        if sign.text in ARROWS and (is_hypothesis or whole_name(left)):
            return self.approach(statement.tokens, sign)
        if sign.text not in (r"\to", r"\sim", r"\ll", r"\gg"):
            return None
        small, large = sides = self.side(left, sign), self.side(right, sign)
        if sign.text in (r"\to", r"\sim"):
            return Relation(sides, ("->" if sign.text == r"\to" else "~",))
        if sign.text == r"\gg":
            small, large = large, small
        if not is_hypothesis:
            return Relation((small, node("o", large)), ("==",))
        if small is ONE and large.op == "var":
            return Relation((large, OO), ("->",))
        return Relation(sides, (">~" if sign.text == r"\gg" else "<~",))

    def closing_limit(self, tokens: Tokens) -> tuple[Tokens, Relation | None]:
        """What precedes a closing phrase such as "for n large enough" or "as x tends to 0", and the limit in it."""
        for start, token in enumerate(tokens):
            is_aside = start and token.text == "(" and has(token.inner, ARROWS)
            if start and token.text not in TEXTS and token.text != "," and not is_aside:
                continue
            words, formula = _words_and_formula(token.inner if is_aside else tokens[start:])
            is_closing = start == len(tokens) - 1 or not is_aside
            if not is_closing or not _EVENTUALLY.fullmatch(words):
                continue
            if "large" in words and (name := whole_name(formula)):
                return tokens[:start], Relation((self.vocabulary.named(name), OO), ("->",))
            if (start or words) and has(formula, ARROWS) and whole_name(split(formula, ARROWS)[0]):
                return tokens[:start], self.approach(formula, token)
        return tokens, None


def runs_over_integers(span: Span) -> bool:
    """Whether the range says so, or leaves it open and its letter is one of those usual for counting."""
    return span.name in _COUNTERS if span.is_whole is None else span.is_whole


def _may_jump(body: Expr, name: str) -> bool:
    for part in (part for part in subtrees(body) if name in part.free):
        base = part.args[0] if part.op == "pow" and name in part.args[1].free else E
        may_be_null = base is not E and not base.rational
        if may_be_null or operator(part.op).traits & (Trait.ROUNDS | Trait.PROBABILITY | Trait.INDEXED):
            return True
    return False


def _words_and_formula(tokens: Tokens) -> tuple[str, Tokens]:
    words, formula = "", list[Token]()
    for token in tokens:
        if token.text in TEXTS:
            pieces = split(token.inner, "$")
            words += "".join(map(spell, pieces[::2]))
            formula += [part for piece in pieces[1::2] for part in piece]
        elif token.text not in (r"\quad", ",") and (token.text != "." or token is not tokens[-1]):
            formula.append(token)
    return words.lower(), formula
