"""What the symbols of a structured claim stand for. All its formulas are surveyed before any is read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from theorycheck.notation.binding_operators import BINDING
from theorycheck.notation.latex import Reader
from theorycheck.notation.names import Name, mentions, read_name, read_scripts, upright_word, whole_name
from theorycheck.notation.relations_and_brackets import RELATIONS, TEXTS
from theorycheck.notation.spans import Span, read_spans
from theorycheck.notation.tidy import FONTS
from theorycheck.notation.tokens import Cursor, Token, Tokens, Unreadable, has, spell, split, walk
from theorycheck.notation.vocabulary import Vocabulary, bracket_at
from theorycheck.syntax.expr import Expr, node
from theorycheck.syntax.operators import CALL, CLASSES, INDEX, ITSELF
from theorycheck.syntax.sorts import applied

# The lists of names that come with a claim: integers, random, vectors, events, functions and sequences.
Declared = Mapping[str, frozenset[str]]
CLASS_WORDS = {"\\" + name: name for name in CLASSES}
QUANTIFIERS = {r"\forall": "All", r"\exists": "Any"}
_FUNCTION_LETTERS = frozenset(("f", "g", "h", "ell", "F"))


class Lexicon(Vocabulary):
    """`indices` are the letters that count. A symbol with one of them in its subscript is a sequence."""

    def __init__(self, formulas: Sequence[Tokens], declared: Declared) -> None:
        rows = [row for tokens in formulas for row in _rows(tokens)]
        super().__init__([token for tokens in formulas for token in (*tokens, Token(","))])
        self.declared = defaultdict(frozenset, declared)
        # Names such as x^+, each with the refusal that is due if it is a number.
        self.only_as_vectors: dict[str, Unreadable] = {}
        self.ranges: defaultdict[str, dict[str, Span]] = defaultdict(dict)
        for span in spans_in(formulas):
            ends = [f"{spell(end.tokens)}{end.is_open}" for end in (span.lower, span.upper) if end]
            self.ranges[span.name] |= {" ".join(ends): span} if len(ends) == 2 else {}
        uses = [use for row in rows for use in _uses(row)]
        self.bare = {str(name) for name, _, _ in uses if not name.subscript}
        self.named_whole = frozenset[str]().union(*declared.values())
        self.indices = set(self.ranges) | self.declared["integers"]
        self.sequences = set(self.declared["sequences"])
        self._find_sequences([name for name, _, _ in uses], [name for row in rows for name in _listed(row)])
        self.in_subscripts = {x for name, _, _ in uses if self.is_term(name) for x in mentions(name.subscript)}
        self.functions = self.declared["functions"] | {
            self._key(name) for name, before, row in uses if self._is_function(name, before, row)
        }

    def _find_sequences(self, names: Sequence[Name], listed: Sequence[Name]) -> None:
        names = [name for name in names if is_index(name.subscript) and str(name) not in self.named_whole]
        self.sequences |= {stem_of(name) for name in listed}
        self.sequences |= {stem_of(name) for name in names if has(name.subscript[1:], "+-:")}
        self.sequences |= {stem_of(name) for name in names} & (self.named_whole - self.bare)
        size = -1
        while size < (size := len(self.sequences) + len(self.indices)):
            self.sequences |= {stem_of(name) for name in names if mentions(name.subscript) & self.indices}
            self.indices.update(*(mentions(name.subscript) for name in names if stem_of(name) in self.sequences))

    def _is_function(self, name: Name, before: str, after: Tokens) -> bool:
        if before == r"\nabla" or (not before and has(after, CLASS_WORDS)):
            return True
        is_applied = name.stem in _FUNCTION_LETTERS and not name.marks and spell(after[:1]).startswith("(")
        return is_applied and str(name) not in self.usage.alone | self.named_whole

    def is_term(self, name: Name) -> bool:
        """Whether the symbol is a term of a sequence."""
        return is_index(name.subscript) and stem_of(name) in self.sequences and str(name) not in self.named_whole

    def _key(self, name: Name) -> str:
        return stem_of(name) if self.is_term(name) else str(name)

    def read_indices(self, subscript: Tokens, reader: Reader) -> list[Expr]:
        """`i, j + 1` or `ij`."""
        parts = split(subscript, ",")
        if len(parts) == 1 and all(token.is_letter for token in subscript):
            parts = [[token] for token in subscript]
        return [reader.expression(part, subscript[0]) for part in parts]

    def function(self, name: Name, reader: Reader) -> Expr | None:
        """The `f` or `f[t]` that the symbol names, if it is a function."""
        if self._key(name) not in self.functions:
            return None
        if not self.is_term(name):
            return node(str(name) + ITSELF)
        return node(stem_of(name) + ITSELF, *self.read_indices(name.subscript, reader))

    def defined(self, name: Name, arguments: Sequence[Tokens], reader: Reader) -> Expr | None:
        if not arguments:
            is_term = self.is_term(name) and str(name) not in reader.bound
            return node(stem_of(name) + INDEX, *self.read_indices(name.subscript, reader)) if is_term else None
        function = self.function(name, reader)
        slope = self.function(name._replace(marks=()), reader) if name.marks == ("prime",) else None
        if function is None and slope is None:
            return None
        points = [reader.expression(argument, Token(name.stem)) for argument in arguments]
        if function is None or function.args:
            if len(points) > 1:
                raise Unreadable(f"{name} takes one argument", arguments[1][0])
            return applied(function, points[0]) if function else node("grad", *filter(None, [slope]), points[0])
        return node(str(name) + CALL, *points)

    def variable(self, name: Name, written: Tokens, reader: Reader) -> Expr:
        try:
            return super().variable(name, written, reader)
        except Unreadable as doubt:
            if not name.marks:
                raise
            self.only_as_vectors[self.named(name).name] = doubt
            return self.named(name)

    def is_factor(self, name: Name, bracket: Token, after: Token) -> bool:
        is_sum = has(bracket.inner[1:], "+-") and not has(bracket.inner, RELATIONS | {",", r"\mid"})
        if after.text == "_" and not has(bracket.inner, ","):
            return True
        is_known = self.is_term(name) or str(name) in self.indices | self.named_whole
        return (is_sum and is_known and not self.is_function(name)) or super().is_factor(name, bracket, after)


def stem_of(name: Name) -> str:
    """The name of a symbol without its subscript."""
    return str(name._replace(subscript=()))


def is_index(subscript: Tokens) -> bool:
    """Whether a subscript is a formula, and no word or mark."""
    is_word = len(subscript) > 2 and all(token.is_letter for token in subscript) and set(spell(subscript)) & set("aeou")
    fonts = [token for token in subscript if upright_word(token)]
    has_word = spell(subscript[-1:]) in (r"\min", r"\max", r"\infty") or any(t.text != r"\mathit" for t in fonts)
    has_value = any(token.is_digit for token in walk(subscript)) or bool(mentions(subscript) or fonts)
    return has_value and not (is_word or has_word or has(subscript, RELATIONS))


def _rows(tokens: Tokens) -> Iterator[Tokens]:
    """The tokens, and those inside each group that is no word."""
    yield tokens
    for token in tokens:
        if token.inner and token.text not in TEXTS | FONTS:
            yield from _rows(token.inner)


def _uses(row: Tokens) -> Iterator[tuple[Name, str, Tokens]]:
    """Each symbol in the row, with the token before it and all those after it."""
    cursor = Cursor(row)
    with suppress(Unreadable):
        while cursor:
            before = spell(row[max(0, cursor.position - 1) : cursor.position])
            if name := read_name(cursor):
                yield name, before * (before != ","), row[cursor.position :]
            else:
                cursor.take()


def _listed(row: Tokens) -> Iterator[Name]:
    """The symbols in the term before each run of dots, as in `X_1, \\dots, X_n`."""
    for part in split(row, (r"\dots",))[:-1]:
        term = split(part[:-1], RELATIONS | {",", "+"})[-1]
        yield from (name for inner in _rows(term) for name, _, _ in _uses(inner) if name.subscript)


def spans_in(formulas: Sequence[Tokens]) -> list[Span]:
    """The ranges of all operators and quantifiers."""
    return [span for tokens in formulas for row in _rows(tokens) for span in _spans(row)]


def _spans(row: Tokens) -> Iterator[Span]:
    for index, token in enumerate(row):
        with suppress(Unreadable):
            if token.text in BINDING or (bracket_at(Cursor(row, index)) and spell(row[index + 1 : index + 2]) == "_"):
                limits = read_scripts(Cursor(row, index + 1), Name(""))
                yield from read_spans(limits.subscript, limits.power, token)[0]
            elif token.text in QUANTIFIERS:
                yield from read_spans(quantified(row[index + 1 :])[0], (), token)[0]


def quantified(tokens: Tokens) -> tuple[Tokens, Tokens]:
    """What follows a quantifier: its range, and the rest after a colon or a comma."""
    for index, token in enumerate(tokens):
        head, rest = tokens[:index], tokens[index + 1 :]
        following = split(rest, {",", ":", *QUANTIFIERS})[0]
        is_listed = has(following, (r"\dots",)) or not has(following, RELATIONS) or not has(head, RELATIONS)
        is_name = whole_name(split(following, RELATIONS)[0]) is not None and not has(following, "_")
        goes_on = token.text == "," and is_listed and (has(head, RELATIONS) or is_name)
        if token.text in QUANTIFIERS:
            return head, tokens[index:]
        if token.text in (":", ",") and not goes_on:
            return head, rest
    return tokens, ()
