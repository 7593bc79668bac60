"""Tidied LaTeX to trees, by recursive descent. Nothing is simplified, and what has two readings is refused."""

from __future__ import annotations

import re
from functools import reduce

from theorycheck.notation import binding_operators, named_functions, symbols
from theorycheck.notation.bars import pair_bars
from theorycheck.notation.known import PlainFacts, root
from theorycheck.notation.names import read_script, whole_name
from theorycheck.notation.relations_and_brackets import INFIXES, PRODUCTS
from theorycheck.notation.tokens import (
    FAULT,
    MAX_NESTING,
    SPACED,
    TIGHT,
    Cursor,
    Token,
    Tokens,
    Unreadable,
    ambiguous,
    has,
    spell,
    split,
    unprinted,
)
from theorycheck.notation.vocabulary import BRACKETS, Vocabulary
from theorycheck.syntax.expr import OO, ZERO, Expr, node, number
from theorycheck.syntax.parser import MAX_DEPTH, parse_decimal

_LATTICE = {r"\wedge": "min", r"\vee": "max"}
_FENCES = {r"\lvert": "abs", r"\lfloor": "floor", r"\lceil": "ceil"}
_INFINITIES = {r"\infty": OO, r"+\infty": OO, r"-\infty": node("neg", OO)}
_ROOTS = {"√": 2, "∛": 3, "∜": 4}
_ENDS_FACTORS = PRODUCTS | {"+", "-", ""}


class Reader:
    """Reads expressions with one vocabulary. `bound` holds the variables of the sums and integrals now open."""

    def __init__(self, vocabulary: Vocabulary, known: PlainFacts | None = None) -> None:
        self.vocabulary = vocabulary
        self._known = known
        self.bound: list[str] = []
        self.nesting = 0

    @property
    def known(self) -> PlainFacts | None:
        """What the hypotheses say of the free variables, or None for a formula that comes without any."""
        return self._known and PlainFacts(*(names.difference(self.bound) for names in self._known))

    def side(self, tokens: Tokens, near: Token) -> Expr:
        """A side of a relation or an end of a range: the only places where infinity has a meaning."""
        infinity = _INFINITIES.get(spell(tokens)) if has(tokens[:2], (r"\infty",)) else None
        return infinity or self.expression(tokens, near)

    def expression(self, tokens: Tokens, near: Token) -> Expr:
        """The meaning of all the tokens. A message about none at all is placed at `near`."""
        if not tokens:
            raise Unreadable(f"a formula is missing next to {near.text}", near)
        for infix, op in ((r"\over", "div"), (r"\choose", "binomial")) if has(tokens, INFIXES) else ():
            if len(parts := split(tokens, (infix,))) == 2:
                return node(op, *(self.expression(part, tokens[len(parts[0])]) for part in parts))
        tokens = pair_bars(tokens)
        tree = self._lattice(tokens) if has(tokens, _LATTICE) else self.sum(Cursor(tokens))
        if tree.depth > MAX_DEPTH:
            raise Unreadable(f"a formula is limited to {MAX_DEPTH} levels of nesting", tokens[0])
        return tree

    def _lattice(self, tokens: Tokens) -> Expr:
        sign = next(token for token in tokens if token.text in _LATTICE)
        parts = split(tokens, (sign.text,))
        binding_operators.check_ends_before(sign, parts)
        for index, part in enumerate(parts):
            loose = [i for i, token in enumerate(part) if token.text in ("+", "-", *_LATTICE)]
            loose = [i for i in loose if (part[i - 1].text not in ("^", "_") if i else index == 0)]
            if loose:
                cut = sum(len(before) + 1 for before in parts[:index]) + loose[0]
                tight = f"({spell(tokens[:cut])}){spell(tokens[cut:])}"
                if index == 0:
                    tight = f"{spell(tokens[: cut + 1])}({spell(tokens[cut + 1 :])})"
                raise ambiguous(tokens, tight, sign.text.join(f"({spell(operand)})" for operand in parts))
        return reduce(lambda a, b: node(_LATTICE[sign.text], a, b), (self.expression(part, sign) for part in parts))

    def sum(self, cursor: Cursor) -> Expr:
        """Pass all the terms."""
        terms: list[Expr] = []
        while cursor:
            sign = cursor.accept("+", "-")
            if sign and sign.text == "+" and terms and not cursor.accept("+"):
                sign = cursor.accept("-") or sign
            negated = sign is not None and sign.text == "-"
            terms.append(node("neg", self.term(cursor)) if negated else self.term(cursor))
        return terms[0] if len(terms) == 1 else node("add", *terms)

    def term(self, cursor: Cursor) -> Expr:
        """Pass a product or a quotient."""
        start = cursor.position
        tree = self.factor(cursor)
        while cursor.peek().text not in ("+", "-", ""):
            sign, middle = cursor.accept("/", "*", r"\cdot"), cursor.position
            if sign is None:
                self._check_juxtaposed(cursor)
            elif sign.text == "/" and cursor.peek().text == "{" and has(cursor.peek().inner, PRODUCTS):
                raise unprinted(cursor.peek())
            if sign is not None and cursor.accept("-"):
                factor = node("neg", self.factor(cursor))
            else:
                factor = self.factor(cursor)
            divides = sign is not None and sign.text == "/"
            if divides and self.starts_factor(cursor):
                above, below, end = (
                    spell(cursor.tokens[start : middle - 1]),
                    spell(cursor.since(middle)),
                    cursor.position,
                )
                self.factor(cursor)
                rest = spell(cursor.since(end))
                first, second = f"{above}/({below} {rest})", f"({above}/{below}) {rest}"
                raise ambiguous(cursor.since(start), first, second)
            tree = node("div" if divides else "mul", tree, factor)
        return tree

    def starts_factor(self, cursor: Cursor) -> bool:
        """Whether another factor follows with no sign before it."""
        return cursor.peek().text not in _ENDS_FACTORS

    def _check_juxtaposed(self, cursor: Cursor) -> None:
        if cursor.peek().text == "{" and _joins_what_precedes(cursor.peek().inner, cursor.tokens[cursor.position - 1]):
            raise unprinted(cursor.peek())
        first = cursor.position
        while first and cursor.tokens[first - 1].is_digit:
            first -= 1
        whole = cursor.tokens[first : cursor.position]
        if not whole or (first and cursor.tokens[first - 1].text in ("^", "_", r"\frac", r"\sqrt", "}")):
            return
        ahead = [cursor.peek(index) for index in range(3)]
        if re.fullmatch(r"\\frac(\d|\{\d+\}){2}|\{\d+\\over\d+\}.*", spell(ahead)):
            left, right = spell(whole), spell(ahead)
            raise ambiguous([*whole, *ahead], f"{left}+{right}", rf"{left}\cdot{right}")
        power = re.match(r"[eE]([-+]?\d)", re.sub(r"\\(math|text)\w*|[{} ]", "", spell(ahead)))
        is_upright = ahead[0].close and (len(ahead[0].inner) > 1 or not ahead[1].gap)
        is_one_word = is_upright or not any(token.gap for token in ahead) or spell(whole) == "1"
        if power and is_one_word and cursor.peek(3).text != "^":
            left = spell(whole)
            raise ambiguous([*whole, *ahead], rf"{left}\cdot 10^{{{power[1]}}}", rf"{left}\,e {power[1]}")

    def factor(self, cursor: Cursor) -> Expr:
        """Pass one factor with its exponent and factorial sign."""
        if self.nesting >= MAX_NESTING:
            raise Unreadable(f"a formula is limited to {MAX_NESTING} levels of nesting", cursor.peek())
        self.nesting += 1
        try:
            start = cursor.position
            return self._scripts(self.operand(cursor), cursor, start)
        finally:
            self.nesting -= 1

    def operand(self, cursor: Cursor) -> Expr:
        """Pass one factor, but for the scripts after its closing bracket."""
        tree = binding_operators.read(self, cursor) or named_functions.read(self, cursor) or symbols.read(self, cursor)
        return tree or self._primary(cursor)

    def _scripts(self, tree: Expr, cursor: Cursor, start: int) -> Expr:
        while sign := cursor.accept("^", "_", "!"):
            base = cursor.tokens[start : cursor.position - 1]
            script = () if sign.text == "!" else read_script(cursor, sign)
            if spell(script) == "+" and base[0].text in ("(", "[", r"\{"):
                tree = node("max", tree, ZERO)
                continue
            if sign.text == "_":
                raise Unreadable(f"a subscript on {spell(base)} has no meaning here", sign)
            mark = spell(cursor.since(start + len(base)))
            if mark == "!" and base[-1].text == "!":
                raise ambiguous(cursor.since(start), f"({spell(base)})!", "the double factorial with factorials")
            is_product = base[0].text == "{" and (tree.op in ("mul", "div", "neg") or _ends_open(base[0].inner))
            if base[0].text == r"\frac" or is_product or (has(base, ("^",)) and base[-1].text not in ("(", "[")):
                raise ambiguous(cursor.since(start), f"({spell(base)}){mark}", f"{mark} within the braces of its part")
            tree = node("factorial", tree) if sign.text == "!" else node("pow", tree, self.expression(script, sign))
        return tree

    def _primary(self, cursor: Cursor) -> Expr:
        token = cursor.peek()
        if token.is_digit or (token.text == "." and cursor.peek(1).is_digit):
            return self._number(cursor)
        cursor.take()
        if token.text in ("(", "[", r"\{", "{"):
            return self._group(token, cursor)
        if token.text in _FENCES:
            try:
                return node(_FENCES[token.text], self.expression(token.inner, token))
            except Unreadable as error:
                return self.opaque([token], error)
        if token.text in (r"\frac", r"\binom"):
            above = self.expression(cursor.argument(), token)
            below = self.expression(read_script(cursor, token), token)
            return node("div" if token.text == r"\frac" else "binomial", above, below)
        if token.text == r"\sqrt":
            degree = cursor.accept("[")
            radicand = self.expression(read_script(cursor, token), token)
            return root(radicand, self.expression(degree.inner, token) if degree else number(2), self.known)
        if token.text in _ROOTS:
            return root(self._radicand(token, cursor), number(_ROOTS[token.text]), self.known)
        raise Unreadable(_complaint(token), token)

    def _number(self, cursor: Cursor) -> Expr:
        start = cursor.position
        while cursor.peek().is_digit or (spell([cursor.peek()]) in (".", "{,}") and cursor.peek(1).is_digit):
            cursor.take()
        written = cursor.since(start)
        if len(written) == 1:
            return number(int(written[0].text))
        text = "".join(" " * (token.gap != TIGHT) + spell([token]) for token in written).strip().replace("{,}", " ")
        if not re.fullmatch(r"(\d*|[1-9]\d{0,2}( \d{3})+)(\.\d+)?", text):
            raise Unreadable(f"{text} is no number: write a product with \\cdot and a decimal with a point", written[0])
        return parse_decimal(text.replace(" ", ""))

    def _group(self, group: Token, cursor: Cursor) -> Expr:
        inner = group.inner
        if {"(": ")", "[": "]"}.get(group.text, group.close) != group.close:
            raise Unreadable(f"{group.text} is closed by {group.close}", group)
        is_single = whole_name(inner) is not None
        if group.text in ("[", r"\{") and is_single and cursor.peek().text not in ("_", "^"):
            raise Unreadable(f"{spell([group])} may be a set or a part of a number: write \\lfloor or ( )", group)
        tree = self.expression(inner, group)
        is_sum = tree.op == "add" and has(pair_bars(inner), "+-")
        if group.text == "{" and (is_sum or (tree.op in _LATTICE.values() and has(inner, _LATTICE))):
            raise unprinted(group)
        return tree

    def _radicand(self, sign: Token, cursor: Cursor) -> Expr:
        """What a pasted root sign covers. Its bar is lost, so only a bracket or a lone factor is clear."""
        start = cursor.position
        if bracket := cursor.accept("(", "[", "{"):
            return self.expression(bracket.inner, bracket)
        tree, end = self.factor(cursor), cursor.position
        after = cursor.peek()
        is_apart = after.text in _ROOTS or after.gap == SPACED or (after.gap and named_functions.starts(cursor))
        if self.starts_factor(cursor) and not is_apart:
            self.factor(cursor)
            first, rest = spell(cursor.tokens[start:end]), spell(cursor.since(end))
            raise ambiguous(cursor.since(start - 1), f"{sign.text}({first} {rest})", f"{sign.text}({first})·{rest}")
        return tree

    def opaque(self, written: Tokens, error: Unreadable) -> Expr:
        """What the vocabulary makes of a quantity that cannot be read."""
        symbols.check_constant(self, written, error)
        return self.vocabulary.opaque(written, error)


def _joins_what_precedes(inner: Tokens, before: Token) -> bool:
    """Whether on the page a group's first token makes a sum or a longer number with what stands before it."""
    if not inner or has(inner, INFIXES):
        return False
    return inner[0].text in ("+", "-", ".") or (inner[0].is_digit and before.is_digit)


def _ends_open(tokens: Tokens) -> bool:
    """Whether on the page a script after these tokens falls within the reach of a function or a sum among them."""
    has_head = any(named_functions.starts(Cursor(tokens, index)) for index in range(len(tokens)))
    return has_head and (tokens[-1].text not in BRACKETS or has(tokens, (r"\sum", r"\int")))


def _complaint(token: Token) -> str:
    if token.text == FAULT:
        return token.close
    if not token.text:
        return "the formula ends too soon"
    if token.text == r"\infty":
        return "\\infty can only be an end of a sum or integral, or a whole side of a relation"
    if token.text in (r"\pm", r"\mp"):
        return f"{token.text} stands for two formulas: write one with + and one with -"
    if token.text == r"\mathbf":
        return f"{spell([token])} is a vector or a matrix, and only real numbers are read"
    return f"{token.text} is not understood here"
