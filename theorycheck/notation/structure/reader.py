"""The reader of structured formulas."""

from __future__ import annotations

from theorycheck.notation.known import PlainFacts
from theorycheck.notation.limits import LimitReader
from theorycheck.notation.structure import cases, chance, indexed, vectors
from theorycheck.notation.structure.lexicon import Lexicon
from theorycheck.notation.structure.ranging import COUNTS
from theorycheck.notation.structure.runs import with_run
from theorycheck.notation.tokens import Cursor, Token, Unreadable, spell, split
from theorycheck.syntax.expr import Expr, node


class StructureReader(LimitReader):
    """Reads the formulas of one claim, and keeps what only the whole claim can confirm."""

    vocabulary: Lexicon

    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__(lexicon)
        self.places: dict[Expr, Token] = {}
        # The names that the hypotheses so far make positive.
        self.positive: set[str] = set()
        # Letters that were taken to be bound, each with the refusal that is due if the statement has it free.
        self.taken_as_bound: dict[str, Unreadable] = {}
        self.means: list[chance.Mean] = []
        self.invents_count = False

    @property
    def known(self) -> PlainFacts:
        return PlainFacts(integers=COUNTS.union(self.vocabulary.indices))

    def placed(self, tree: Expr, token: Token) -> Expr:
        """The tree, whose place is kept for a message about its sort."""
        self.places.setdefault(tree, token)
        return tree

    def sum(self, cursor: Cursor) -> Expr:
        before, *after = split(cursor.tokens, (r"\dots",))
        if len(after) != 1 or spell([*before[-1:], *after[0][:1]]) != "++":
            return super().sum(cursor)
        dots = cursor.tokens[len(before)]
        first, (last, *rest) = (_terms(self.expression(part, dots)) for part in (before[:-1], after[0][1:]))
        terms = [*with_run("Sum", first, last, dots), *rest]
        return node("add", *terms) if terms[1:] else terms[0]

    def term(self, cursor: Cursor) -> Expr:
        start = cursor.peek()
        return self.placed(super().term(cursor), start)

    def factor(self, cursor: Cursor) -> Expr:
        start = cursor.peek()
        tree = self.placed(super().factor(cursor), start)
        return self.placed(vectors.transposed(self, tree, cursor), start) if cursor.peek().text == r"\top" else tree

    def operand(self, cursor: Cursor) -> Expr:
        for read in (indexed.read, chance.read, vectors.read, cases.read):
            if tree := read(self, cursor):
                return tree
        return super().operand(cursor)


def _terms(tree: Expr) -> tuple[Expr, ...]:
    return tree.args if tree.op == "add" else (tree,)
