"""The reader of structured formulas."""

from __future__ import annotations

from theorycheck.notation.known import PlainFacts
from theorycheck.notation.limits import LimitReader
from theorycheck.notation.structure import cases, chance, indexed, vectors
from theorycheck.notation.structure.lexicon import Lexicon
from theorycheck.notation.structure.ranging import COUNTS
from theorycheck.notation.tokens import Cursor, Token, Unreadable
from theorycheck.syntax.expr import Expr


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
