"""Every formula of a draft that holds a relation, with where it stands in the argument."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache, cached_property

from theorycheck.drafts.blocks import Block, Extent
from theorycheck.drafts.chains import LABELS
from theorycheck.drafts.derivations.lexicon import Lexicon
from theorycheck.drafts.derivations.reading import TermReader
from theorycheck.drafts.derivations.terms import OO, Term, compare, has_order
from theorycheck.drafts.document import Sentence
from theorycheck.drafts.formula_meaning import Reading
from theorycheck.drafts.premise_scope import Kind, Origin, Premise, PremiseScope
from theorycheck.drafts.quantities import Quantities
from theorycheck.drafts.roles import Mention
from theorycheck.errors import InputError
from theorycheck.notation.relations_and_brackets import COMPARISONS
from theorycheck.notation.tokens import Tokens, has, spell
from theorycheck.notation.typeset import to_latex
from theorycheck.notation.written import tidied
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import Expr, var

MAX_FACT_SIZE = 300
RANGING = (Kind.BOUND, Kind.INTEGER, Kind.REAL)
_PROPERTY = re.compile(r"strong\w* ?-? ?convex|smooth|lipschitz|(?<!non)(?<!non )(?<!non - )(?<!not )convex|concav")
_DEFINING = re.compile(r"\b(say|called|is|be)\b.*\b(if|when|i e|that is|means|:)")
_INDUCTION = re.compile(r"induct|recurrence on|recursively")


@dataclass(eq=False)
class Said:
    """A formula under its premises, in the open `parts` of its block: cases, items and suppositions."""

    mention: Mention
    reading: Reading
    firm: tuple[Premise, ...]
    lapsed: tuple[Premise, ...]
    block: Block
    sentence: int
    parts: tuple[tuple[Extent, int], ...]
    is_likely: bool
    ledger: Ledger = field(repr=False)
    is_doubtful: bool = False

    @cached_property
    def in_force(self) -> frozenset[tuple[object, ...]]:
        """The marks of its firm premises."""
        return frozenset(map(mark, self.firm))

    @cached_property
    def ranged(self) -> frozenset[str]:
        """The names that are numbers here."""
        return frozenset(premise.subject for premise in self.firm if premise.kind in RANGING)

    @cached_property
    def sides(self) -> list[Term | None]:
        """Its sides. One that is a list, dots or the number of another formula, or cannot be read, is missing."""
        statement = self.mention.statement
        reader = self.ledger.reader(statement.tokens, self.ranged)
        sides = [
            None if self.mention.formula.error or _is_no_formula(side) else reader.side(side)
            for side in statement.sides
        ]
        self.is_doubtful = reader.is_doubtful
        return sides

    @cached_property
    def signs(self) -> list[str]:
        """Its signs in the plain notation. That of a relation which is no comparison is empty."""
        return [COMPARISONS.get(sign.text, "") for sign in self.mention.statement.signs]

    @cached_property
    def comparisons(self) -> list[tuple[int, Term]]:
        """What its chain says of its ends, and then each link, each with the position of its last sign."""
        count = len(self.signs)
        spans = dict.fromkeys([(0, count), *((link, link + 1) for link in range(count))])
        found = ((last - 1, self.between(first, last)) for first, last in spans)
        return [(link, relation) for link, relation in found if relation and is_usable(relation)]

    def between(self, first: int, last: int) -> Term | None:
        """What its chain says of two sides, if that is a comparison by size."""
        signs = set(self.signs[first:last]) - {"=="} or {"=="}
        if (
            first < 0
            or last >= len(self.sides)
            or not (signs <= {"<", "<="} or signs <= {">", ">="} or signs == {"=="})
        ):
            return None
        left, right = self.sides[first], self.sides[last]
        return left and right and compare(left, min(signs), right)


def is_usable(relation: Term) -> bool:
    """Whether it can be a fact: it is not too large, holds no order, and compares no tuple, set or infinity."""
    is_unread = any(side.op == "blob" and side.name.startswith(("(", "[", r"\{", r"\begin")) for side in relation.args)
    return relation.size <= MAX_FACT_SIZE and not (has_order(relation) or OO in relation.args or is_unread)


def _is_no_formula(side: Tokens) -> bool:
    return has(side, (",",)) or spell(side) == r"\dots" or (has(side[:1], "(") and bool(LABELS.fullmatch(spell(side))))


def mark(premise: Premise) -> tuple[object, ...]:
    """The same for a premise wherever it is in force."""
    return premise.kind, premise.subject, premise.place.line, premise.relation


class Ledger:
    """`references` are the labels that each sentence refers to, and `displays` the sentence that sets each label."""

    def __init__(self, quantities: Quantities) -> None:
        self.quantities = quantities
        self.said: list[Said] = []
        self.by_sentence: defaultdict[int, list[Said]] = defaultdict(list)
        self.references: dict[int, list[str]] = {}
        self.displays: dict[str, int] = {}
        # The formulas and comparisons of premises, read again as terms.
        self.term, self.comparison = cache(self._term), cache(self._comparison)
        self.words: dict[int, str] = {}
        self.inductions: set[int] = set()  # The numbers of the blocks that speak of one.

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self.quantities)

    def reader(self, tokens: Tokens, ranged: frozenset[str]) -> TermReader:
        """A reader for the sides of one formula."""
        self._lexicon.enter(tokens, ranged)
        return TermReader(self._lexicon)

    def _term(self, tree: Expr) -> Term | None:
        opaque = filter(None, map(self.quantities.by_name.get, tree.free))
        try:
            tokens = tidied(to_latex(tree, {each.name: "{" + each.latex + "}" for each in opaque}), as_pasted=False)
        except InputError:
            return None
        return self.reader(tokens, tree.free).side(tokens)

    def _comparison(self, relation: Relation) -> Term | None:
        left, right = map(self.term, relation.sides)
        return left and right and compare(left, relation.symbols[0], right)

    def condition(self, premise: Premise) -> Term | None:
        """What a premise says, if that is a comparison or that its subject is whole."""
        if premise.kind is Kind.INTEGER:
            return (subject := self.term(var(premise.subject))) and Term("whole", "", (subject,))
        is_plain = premise.kind in (Kind.BOUND, Kind.DEFINITION) and not premise.requires
        return self.comparison(premise.relation) if premise.relation and is_plain else None

    def add(self, mention: Mention, reading: Reading, scope: PremiseScope, block: Block) -> int:
        """Enter a formula, and give its position."""
        parts = tuple((frame.extent, frame.sentence) for frame in block.frames)
        said = Said(
            mention,
            reading,
            tuple(scope.firm),
            tuple(scope.lapsed),
            block,
            block.sentence,
            parts,
            block.is_random,
            self,
        )
        self.said.append(said)
        self.by_sentence[block.sentence].append(said)
        return len(self.said) - 1

    def note(self, sentence: Sentence, labels: list[str], block: Block) -> None:
        """Enter the labels that the sentence just read refers to, and those that it sets."""
        self.references[block.sentence] = labels
        self.displays |= dict.fromkeys(sentence.equations, block.sentence)
        self.words[block.sentence] = sentence.text
        if _INDUCTION.search(sentence.text):
            self.inductions.add(block.number)

    def properties_near(self, said: Said) -> set[str]:
        """The properties of functions that its sentence names. In a proof, those next to it count too."""
        reach = said.block.origin is Origin.PROOF
        texts = (self.words.get(each, "") for each in range(said.sentence - reach, said.sentence + reach + 1))
        return {word[:6] for text in texts for word in _PROPERTY.findall(text)}

    def defines_property(self, said: Said) -> bool:
        """Whether its sentence may say what such a property means."""
        text = self.words.get(said.sentence, "")
        return bool(_PROPERTY.search(text)) and (said.block.assumes_all or bool(_DEFINING.search(text)))
