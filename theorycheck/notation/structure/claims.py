"""A structured claim whose parts are in LaTeX, pasted text or the plain notation."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from theorycheck.errors import InputError
from theorycheck.notation.characters import to_plain
from theorycheck.notation.names import whole_name
from theorycheck.notation.reading import check_spelling, is_plain
from theorycheck.notation.spans import read_spans
from theorycheck.notation.structure import preparing
from theorycheck.notation.structure.closing import Hypotheses, close, index_letters
from theorycheck.notation.structure.lexicon import Declared, Lexicon, spans_in
from theorycheck.notation.structure.logic import is_condition, is_over_index, quantifier, read_list
from theorycheck.notation.structure.properties import PROPERTY_SIGNS
from theorycheck.notation.structure.reader import StructureReader
from theorycheck.notation.structure.sorting import (
    Vectors,
    check_subscripts,
    find_events,
    find_random,
    name_of,
    named_in_subscripts,
    with_indicators,
)
from theorycheck.notation.tokens import Tokens, Unreadable, has, spell, split
from theorycheck.notation.written import is_pasted, placed_in, tidied
from theorycheck.syntax.claim import Claim, as_relation
from theorycheck.syntax.expr import ONE, Expr, node, var
from theorycheck.syntax.operators import INDEX, ITSELF, unknown_name
from theorycheck.syntax.parser import ParseError
from theorycheck.syntax.sorts import SortError, Sorts
from theorycheck.syntax.structured import WORDS, StructuredParser, structured_claim
from theorycheck.syntax.traversal import rebuild, subtrees

_PLAIN_STRUCTURE = re.compile(rf"\b(?:{'|'.join(WORDS - {'Var'})})\(|\b(?![EP]\b|Pr\b|Var\b)[A-Za-z]\w*\[|\bSum\(")
# Text without a backslash that is meant as LaTeX all the same: `a_i > 0`, `E[X] = 0`.
_BARE_LATEX = re.compile(r"\b[A-Za-z]+_[a-zA-Z0-9]\b|\b(?:E|P|Pr)[\[(]|\bVar\[")
_SIGNATURE = re.compile(r"\\mathbb\{R\}(\^\{?\w\}?)?\\to\\mathbb\{R\}(?![_^])")
_TYPED_LAW = re.compile(r"(?<=\w )~(?= [A-Z]\w*[(\[])")
_SPACE = re.compile(r"\\mathbb\{R\}\^(?!\{?\+)")


class _Part(NamedTuple):
    """One text of the claim. That in the plain notation has no tokens."""

    text: str
    tokens: Tokens | None


class Reading:
    """Reads some texts with one meaning for each symbol."""

    def __init__(self, texts: Sequence[str], declared: Declared, latex: bool = False) -> None:
        self.declared = {field: frozenset(names) for field, names in declared.items()}
        parts = [_tokenized(text, latex) for text in texts]
        bold = {letter for part in parts for letter in preparing.bold_letters(part.tokens or ())}
        self.vectors = set(self._names("vectors"))
        self.on_vectors: set[str] = set()
        self.bold = bold
        self.parts = [self._prepared(part) for part in parts]
        plain = " ".join(part.text for part in parts if part.tokens is None)
        self._declare("sequences", re.findall(r"(\w+)\[", plain))
        self._declare(
            "functions", re.findall(r"\b(?:\w*convex|concave|smooth|lipschitz|..creasing|grad)\((\w+)", plain)
        )
        self.parts = self._with_indices_below()
        self.lexicon = Lexicon([part.tokens for part in self.parts if part.tokens], self.declared)
        self.reader = StructureReader(self.lexicon)
        self.places: dict[Expr, tuple[str, int]] = {}
        self.subscripted: list[tuple[str, int]] = []

    def _names(self, field: str) -> frozenset[str]:
        return self.declared.get(field, frozenset())

    def _declare(self, field: str, names: Sequence[str]) -> None:
        self.declared[field] = self._names(field).union(names)

    def _prepared(self, part: _Part) -> _Part:
        if part.tokens is None:
            return part
        with placed_in(part.text):
            tokens = preparing.without_bold(part.tokens, self.bold)
            tokens = preparing.with_scripts(tokens, self.vectors | self.bold)
        name, *rest = split(tokens, ":")
        if len(rest) != 1 or not (signature := _SIGNATURE.match(spell(rest[0]))):
            return _Part(part.text, tokens)
        names = [str(whole_name(piece)) for piece in split(name, ",")]
        self._declare("functions", names)
        self.on_vectors |= set(names if signature[1] else ())
        words = split(rest[0], (r"\to",))[1][1:]
        return _Part(part.text, [*name, *words] if words else ())

    def _with_indices_below(self) -> list[_Part]:
        """The parts with `p_i` for `p(i)`, if i runs and p is neither a function nor ever a number."""
        formulas = [part.tokens for part in self.parts if part.tokens]
        lexicon = Lexicon(formulas, self.declared)
        indices = {span.name for span in spans_in(formulas) if span.is_whole is not False} | self._names("integers")
        found = set[str]().union(*(preparing.applied_to_indices(tokens, indices) for tokens in formulas))
        found -= lexicon.usage.alone | {name.partition("_")[0] for name in lexicon.functions} | {*lexicon.functions}
        self._declare("sequences", sorted(found))
        return [_Part(text, tokens and preparing.with_subscripts(tokens, found)) for text, tokens in self.parts]

    def trees(self, part: _Part, tokens: Tokens | None = None) -> list[Expr]:
        """The conditions that a part lists, or these of its tokens; or its one number or vector."""
        tokens = part.tokens if tokens is None else tokens
        if tokens is None:
            parser = StructuredParser(part.text, self.lexicon.functions, self.vectors)
            trees, columns = parser.trees(), parser.columns
        else:
            with placed_in(part.text):
                trees = self._read(tokens) if tokens else []
            columns = {tree: token.offset + 1 for tree, token in self.reader.places.items()}
            self.subscripted.append((part.text, len(self.reader.means)))
        for tree, column in columns.items():
            self.places.setdefault(tree, (part.text, column))
        return trees

    def _read(self, tokens: Tokens) -> list[Expr]:
        members, *sets = split(tokens, (r"\in",))
        space = spell(sets[0]) if len(sets) == 1 else ""
        if _SPACE.match(space) or space == r"\mathbb{R}":
            trees = [self.reader.expression(part, tokens[0]) for part in split(members, ",") if spell(part) != r"\dots"]
            self.vectors |= set(map(name_of, trees) if _SPACE.match(space) else ())
            return []
        if is_condition(tokens) or has(tokens, PROPERTY_SIGNS):
            return read_list(self.reader, tokens, tokens[0])
        return [self.reader.side(tokens, tokens[0])]

    def claim(self) -> Claim:
        """The first text as the statement, and the others as its hypotheses."""
        try:
            return self._claim()
        except SortError as error:
            place = next((self.places[p] for p in (error.tree, *error.tree.args) if p in self.places), None)
            raise (ParseError(error.reason, *place) if place else error) from None

    def _claim(self) -> Claim:
        first, *others = self.parts
        body, ranges, for_all = self._without_quantifiers(first)
        texts = [self._hypotheses(part) for part in (*others, *(_Part(first.text, tokens) for tokens in ranges))]
        statement, *trailing = self.trees(first, body) or [ONE]
        if trailing and not any(map(_declared_whole, trailing)):
            raise ParseError("a claim is one formula: give each hypothesis on its own", first.text, 1)
        for letter in statement.free & self.reader.taken_as_bound.keys():
            raise InputError(self.reader.taken_as_bound[letter].reason)
        texts = [text._replace(for_all=text.for_all | for_all) for text in texts]
        given = close(statement, [*texts, Hypotheses(trailing, is_plain=True)])
        integers = set(self._names("integers")).union(filter(None, map(_declared_whole, given)))
        given = [tree for tree in given if not _declared_whole(tree)]
        given += [node(">=", var("n"), ONE)] if self.reader.invents_count else []
        integers = integers.union(*map(index_letters, (statement, *given)))
        (statement, *given), sorts = self._sorted([statement, *given], integers)
        claim = structured_claim(as_relation(statement), given, integers, sorts)
        check_spelling(claim)
        self._check_terms(claim)
        return claim

    def _without_quantifiers(self, part: _Part) -> tuple[Tokens | None, list[Tokens], frozenset[str]]:
        """A statement holds for all values anyway, so `\\forall t > 0` at its end or start is a hypothesis."""
        body, ranges, letters = part.tokens, [], frozenset[str]()
        with placed_in(part.text):
            while body and (found := quantifier(body)) and found[0].text == r"\forall":
                sign, written, covered = found
                with suppress(Unreadable):
                    spans = read_spans(written, (), sign)[0]
                    if all(is_over_index(self.reader, span) and span.lower and span.upper for span in spans):
                        break
                    letters |= {span.name for span in spans}
                body = covered
                ranges += [written] if is_condition(written) else []
        return body, ranges, letters

    def _hypotheses(self, part: _Part) -> Hypotheses:
        tokens, for_all = part.tokens, frozenset[str]()
        while tokens and (found := quantifier(tokens)) and found[0].text == r"\forall" and not is_condition(found[1]):
            names = {str(whole_name(name)) for name in split(found[1], ",")}
            if not names <= self.lexicon.in_subscripts:
                break
            tokens, for_all = found[2], for_all | names
        trees = self.trees(part, tokens)
        for tree in trees:
            low, high = tree.args[:: 1 if tree.op == "<" else -1] if tree.op in ("<", ">") else (tree, tree)
            if high.op == "var" and low.rational is not None and low.rational >= 0:
                self.reader.positive.add(high.name)
        return Hypotheses(trees, for_all, part.tokens is None)

    def _sorted(self, trees: list[Expr], integers: set[str]) -> tuple[list[Expr], Sorts]:
        trees = _with_sequences_apart(trees)
        names = {name_of(part) for tree in trees for part in subtrees(tree)} - {""}

        def present(declared: frozenset[str] | set[str]) -> frozenset[str]:
            return frozenset(name for name in names if {name, name.removesuffix("_")} & declared)

        bold = {name for name in names if name.partition("_")[0] in self.bold}
        vectors = Vectors(trees, present(self.vectors) | bold, self.on_vectors)
        vectors.check(trees, self._names("vectors"), self._names("random"))
        for name in self.lexicon.only_as_vectors.keys() - vectors.names:
            raise InputError(self.lexicon.only_as_vectors[name].reason)
        trees = list(map(vectors.with_products, trees))
        events = present(self._names("events")) | find_events(trees)
        trees = [with_indicators(tree, events) for tree in trees]
        random = present(self._names("random")) or named_in_subscripts(self.reader.means, names)
        sorts = find_random(trees, Sorts(random, frozenset(vectors.names), events), integers, self._names("events"))
        for text, count in self.subscripted:
            with placed_in(text):
                check_subscripts(self.reader.means[:count], sorts, self.lexicon.indices)
        return trees, sorts

    def _check_terms(self, claim: Claim) -> None:
        """Refuse a variable such as a_i, from the plain notation, beside the sequence a."""
        sequences = {unknown_name(t.op) for t in claim.applications if t.op.endswith((INDEX, ITSELF)) and t.args}
        for name in claim.variables:
            stem, _, index = name.rpartition("_")
            if stem in sequences and index in self.lexicon.in_subscripts and name not in self.lexicon.named_whole:
                raise InputError(f"the claim has the sequence {stem} and a variable {name}: write {stem}[{index}]")


def read_formulas(text: str, declared: Declared) -> list[Expr]:
    """The conditions that one text lists, or its one number or vector."""
    reading = Reading([text], declared, latex=True)
    return reading.trees(reading.parts[0])


def _with_sequences_apart(trees: list[Expr]) -> list[Expr]:
    """Beside a plain x, the sequence x_i is called `x_`, since a name has one meaning."""
    plain = frozenset[str]().union(*(tree.free for tree in trees))

    def renamed(tree: Expr) -> Expr:
        is_taken = tree.op.endswith(INDEX) and unknown_name(tree.op) in plain
        return node(f"{unknown_name(tree.op)}_{INDEX}", *tree.args) if is_taken else tree

    return [rebuild(tree, renamed) for tree in trees]


def _declared_whole(tree: Expr) -> str:
    """The variable that the hypothesis only says to be an integer."""
    is_whole = tree.op == "==" and tree.args[1].op == "var" and tree.args[0] is node("floor", tree.args[1])
    return tree.args[1].name if is_whole else ""


def _tokenized(text: str, latex: bool) -> _Part:
    text = _TYPED_LAW.sub("∼", text) if is_plain(text, False) else text
    plain = to_plain(text) if is_pasted(text) else text
    if is_plain(plain, False) and (
        _PLAIN_STRUCTURE.search(plain) or is_plain(text, latex) and not _BARE_LATEX.search(text)
    ):
        return _Part(plain, None)
    with placed_in(text):
        tokens = tidied(text, as_pasted=is_pasted(text) or is_plain(text, latex))
        return _Part(text, preparing.with_words(preparing.on_one_line(tokens)))
