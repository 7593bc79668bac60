"""A proof as paragraphs of sentences, each made of words and formula trees, and the writer that builds it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import chain, count, zip_longest
from typing import NamedTuple

from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import Expr, node, var
from theorycheck.syntax.operators import CALL
from theorycheck.syntax.traversal import subtrees

Formula = Expr | Relation
Part = str | Formula
Phrase = tuple[Part, ...]

# What a part of a formula adds to the length of a text, roughly.
_PER_NODE = 3


class Paragraph(NamedTuple):
    """Sentences, under a heading that is empty or starts with its label. `depth` counts the sections around it."""

    depth: int
    heading: Phrase
    sentences: tuple[Phrase, ...]


Document = tuple[Paragraph, ...]


def phrase(template: str, *values: Part | Phrase) -> Phrase:
    """The template with the values in place of its `{}`."""
    pieces = chain.from_iterable(zip_longest(template.split("{}"), values, fillvalue=""))
    return tuple(part for piece in pieces for part in (piece if isinstance(piece, tuple) else (piece,)) if part != "")


def listed(items: Iterable[Part | Phrase], last: str = " and ") -> Phrase:
    """`a, b and c`."""
    values = list(items)
    return phrase(", ".join(["{}"] * (len(values) - 1)) + last * (len(values) > 1) + "{}", *values)


def prefixed(words: str, items: Sequence[Part | Phrase], after: str = "") -> Phrase:
    """The words and a list, or nothing if the list is empty."""
    return phrase("{}{}{}", words, listed(items), after) if items else ()


def equation(*sides: Expr) -> Relation:
    """That they are all equal."""
    return Relation(sides, ("==",) * (len(sides) - 1))


def applied(function: str, point: Expr) -> Expr:
    """A function that the proof has named, at a point."""
    return node(function + CALL, point)


def trees_of(part: Part) -> tuple[Expr, ...]:
    """The formula, or the sides of a relation. Words have none."""
    return () if isinstance(part, str) else (part,) if isinstance(part, Expr) else part.sides


def size_of(*parts: Part) -> int:
    """The number of nodes in the formulas. A long number counts as several."""
    trees = [tree for part in parts for tree in trees_of(part)]
    digits = sum(len(str(leaf)) // _PER_NODE for tree in trees for leaf in subtrees(tree) if leaf.op == "num")
    return digits + sum(tree.size for tree in trees)


def all_trees(document: Document) -> list[Expr]:
    """Every formula of the document."""
    phrases = (each for paragraph in document for each in (paragraph.heading, *paragraph.sentences))
    return [tree for each in phrases for part in each for tree in trees_of(part)]


def hypotheses(claim: Claim) -> list[Part | Phrase]:
    """Those of a claim, with its integers."""
    whole = prefixed("integer ", [var(name) for name in sorted(claim.integers & {*claim.variables})])
    return [*claim.given, *claim.conditions, *filter(None, [whole])]


def in_full(claim: Claim) -> Phrase:
    """The statement with its hypotheses."""
    return (claim.statement, *prefixed(" for ", hypotheses(claim)))


def _length(sentence: Phrase) -> int:
    return sum(len(part) if isinstance(part, str) else _PER_NODE * size_of(part) for part in sentence)


class Mark(NamedTuple):
    """How far a writer had come."""

    paragraphs: tuple[Paragraph, ...]
    is_open: bool
    length: int
    sentences: int


class Writer:
    """Collects a document. `length` estimates that of its text so far."""

    def __init__(self, taken: Iterable[str]) -> None:
        self.taken = set(taken)
        self.depth = self.length = self.sentences = 0
        self.has_side_conditions = False
        self._paragraphs: list[Paragraph] = []
        self._numbers = [0]
        self._is_open = False

    @property
    def document(self) -> Document:
        """What has been written."""
        return tuple(self._paragraphs)

    def say(self, template: str, *values: Part | Phrase) -> None:
        """Add a sentence."""
        if not self._is_open:
            self._open(())
        sentence, last = phrase(template, *values), self._paragraphs[-1]
        self._paragraphs[-1] = last._replace(sentences=(*last.sentences, sentence))
        self.length += _length(sentence)
        self.sentences += 1

    def _open(self, heading: Phrase) -> None:
        self._paragraphs.append(Paragraph(self.depth, heading, ()))
        self._is_open = True

    def mark(self) -> Mark:
        """The present state, for `restore`."""
        return Mark(self.document, self._is_open, self.length, self.sentences)

    def restore(self, mark: Mark) -> None:
        """Take back what has been written since, within one section."""
        paragraphs, self._is_open, self.length, self.sentences = mark
        self._paragraphs = list(paragraphs)

    def close(self) -> None:
        """End the paragraph."""
        self._is_open = False

    @property
    def is_under_heading(self) -> bool:
        """Whether the last thing written is a heading."""
        return self._is_open and not self._paragraphs[-1].sentences

    def section(self, noun: str, title: Part | Phrase) -> AbstractContextManager[None]:
        """A case or a step, numbered within the section that it lies in."""
        self._numbers[-1] += 1
        return self._under(phrase("{} {}.", f"{noun} {'.'.join(map(str, self._numbers))}:", title), [*self._numbers, 0])

    def aside(self, label: str, title: Part | Phrase) -> AbstractContextManager[None]:
        """A proof that stands alone, and numbers its sections anew."""
        return self._under(phrase("{} {}.", f"{label}:", title), [0])

    @contextmanager
    def _under(self, heading: Phrase, numbers: list[int]) -> Iterator[None]:
        outer, self._numbers = self._numbers, numbers
        self.depth += 1
        self._open(heading)
        self.length += _length(heading)
        yield
        self._numbers = outer
        self.depth -= 1
        self.close()

    def new_function(self) -> str:
        """A name that the proof has not used."""
        name = next(name for name in chain("fghFGH", (f"f_{i}" for i in count(1))) if name not in self.taken)
        self.taken.add(name)
        return name
