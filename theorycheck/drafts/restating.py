"""A step read once more, with its sums, means, vectors and limits in place of a variable for each.

The text seldom says all that is known of such things, so this reading can prove a step but never makes it a slip.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from theorycheck.audit.terms import hypotheses_of, needs_limits
from theorycheck.drafts.hypotheses import Hypothesis
from theorycheck.drafts.premise_scope import Kind, Origin, Premise
from theorycheck.drafts.quantities import Quantities
from theorycheck.drafts.source import place_of
from theorycheck.errors import InputError
from theorycheck.notation.alphabet import GREEK
from theorycheck.notation.reading import looks_structured, read_claim
from theorycheck.notation.structure.claims import Reading, read_formulas
from theorycheck.notation.structure.sorting import find_events, name_of
from theorycheck.notation.tokens import Tokens, Unreadable, spell
from theorycheck.notation.typeset import to_latex
from theorycheck.notation.vocabulary import Usage
from theorycheck.notation.written import tidied
from theorycheck.places import Place
from theorycheck.syntax.asymptotic import check_asymptotic
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.operators import BINDERS, MEANS, is_unknown, unknown_name
from theorycheck.syntax.sorts import is_application
from theorycheck.syntax.traversal import subtrees

MAX_PREMISES = 10
_ASYMPTOTIC = re.compile(
    r"\\(?:lim|sup|inf)(?![a-z])|(?<![A-Za-z\\])o ?\(|\\(?:Omega|Theta) ?\(|\\(?:wide)?tilde ?\{?O"
)
_LETTER = re.compile(r"\\[A-Za-z]+|[A-Za-z]")
_EUCLIDEAN = re.compile(r"(?:\\\||Vert)\}?(?:\^\{?2\}?)?_\{?2")
_OPERATOR_LETTERS = frozenset(("E", "P", "I", "O", "o", "Pr", "Var", "Omega", "Theta"))
_TENDS = re.compile(r"\\to(?![a-z])")


# Reads the comparison under the hypotheses in these texts. Raises `InputError`.
_Reader = Callable[[list[str]], Claim]


@dataclass(frozen=True)
class Restatement:
    """The claim, and the premises that it was read with, by their texts."""

    claim: Claim
    stated: Mapping[str, Premise]
    read: _Reader
    integers: Mapping[str, Place]

    @property
    def hypotheses(self) -> tuple[Hypothesis, ...]:
        """Its hypotheses, each with the place of the premise that brought it in."""
        places: dict[Relation, Place | None] = {}
        texts = list(self.stated)
        for count, place in enumerate([None, *(premise.place for premise in self.stated.values())]):
            with suppress(InputError):
                places = dict.fromkeys(hypotheses_of(self.read(texts[:count])), place) | places
        found = [(each, "", places.get(each)) for each in hypotheses_of(self.claim)]
        whole = [(None, name, self.integers.get(name)) for name in sorted(self.claim.integers)]
        return tuple(Hypothesis(*each, "" if each[2] else "by the notation") for each in (*found, *whole))


@dataclass(frozen=True, eq=False)
class Source:
    """One comparison as it is written, and the premises that hold where it stands."""

    tokens: Tokens
    premises: Sequence[Premise]
    quantities: Quantities

    @cached_property
    def latex(self) -> str:
        """The comparison as text."""
        return spell(self.tokens)

    def restated(self) -> Restatement | None:
        """The claim, if it can be read and is no mere claim about real variables."""
        stated = dict(self._stated())
        is_asymptotic = _ASYMPTOTIC.search(self.latex) or any(_TENDS.search(text) for text in stated)
        has_property = any(premise.kind is Kind.PROPERTY or r"\sim" in text for text, premise in stated.items())
        readers = [self._structured] * (has_property and looks_structured(self.latex)) + [self._asymptotic] * bool(
            is_asymptotic
        )
        integers = {premise.subject: premise.place for premise in self.premises if premise.kind is Kind.INTEGER}
        for read in readers:
            with suppress(InputError):
                claim, texts = _under_most(read, list(stated))
                if self._is_meant(claim):
                    return Restatement(claim, {text: stated[text] for text in texts}, read, integers)
        return None

    def _stated(self) -> Iterator[tuple[str, Premise]]:
        """The latest premises that share a letter with the comparison, as text."""
        letters, found = _letters(self.latex), dict[str, Premise]()
        for premise in reversed(self.premises):
            if (text := self._text(premise)) and letters & _letters(premise.subject if premise.latex else text):
                found.setdefault(text, premise)
        yield from [*found.items()][:MAX_PREMISES][::-1]

    def _text(self, premise: Premise) -> str:
        # What running text says of a thing that is no number is kept from one section to the next, and may be over.
        may_be_over = premise.kind is Kind.PROPERTY or (premise.kind is Kind.NO_NUMBER and "=" in premise.latex)
        if premise.requires or (may_be_over and premise.origin is Origin.TEXT):
            return ""
        if premise.kind is not Kind.BOUND or premise.relation is None:
            return premise.latex
        opaque = (self.quantities.by_name.get(name) for name in premise.relation.free)
        return to_latex(premise.relation, {each.name: "{" + each.latex + "}" for each in opaque if each})

    def _subjects(self, *kinds: Kind) -> frozenset[str]:
        return frozenset(premise.subject for premise in self.premises if premise.kind in kinds)

    @cached_property
    def _declared(self) -> dict[str, frozenset[str]]:
        usage, ranged = Usage(self.tokens), self._subjects(Kind.BOUND, Kind.DEFINITION, Kind.INTEGER, Kind.REAL)
        functions = (usage.functions | self.quantities.everywhere.functions - ranged) - usage.alone - _OPERATOR_LETTERS
        return {"integers": self._subjects(Kind.INTEGER), "functions": frozenset(functions)}

    def _structured(self, texts: list[str]) -> Claim:
        """All that stands only under a mean is taken to be random, which claims the most."""
        reading = Reading([self.latex, *texts], self._declared, latex=True)
        trees = reading.trees(reading.parts[0])
        if means := [part for tree in trees for part in subtrees(tree) if part.op in MEANS]:
            fixed = self._declared["integers"].union(
                reading.lexicon.indices, find_events(trees), *map(_outside_means, trees)
            )
            random = frozenset(name_of(part) for mean in means for part in subtrees(mean)) - fixed - {""}
            reading = Reading([self.latex, *texts], {**self._declared, "random": random}, latex=True)
        claim = reading.claim()
        if claim.is_asymptotic:
            raise InputError("a structured claim needs its constants written in")
        if reading.reader.invents_count and "n" in Usage(self.tokens).alone:
            raise InputError("a sum without ends may not have n terms")
        return replace(claim, integers=claim.integers & claim.names)

    def _asymptotic(self, texts: list[str]) -> Claim:
        """Only a plain letter that the text neither defines nor describes is taken to be fixed."""
        claim = read_claim(self.latex, texts, self._subjects(Kind.INTEGER), latex=True)
        claim = replace(claim, integers=claim.integers & claim.names)
        if claim.limit:
            described = self._subjects(Kind.DEFINITION, Kind.VAGUE)
            # How large a constant must be cannot depend on anything.
            is_constant = claim.limit.sides[0].name[:1] in "cCK" and claim.limit.sides[0].name[1:2] in ("", "_")
            moving = {name for name in claim.variables if is_constant or name in described or "_" in name}
            claim = replace(claim, uniform=(claim.uniform | moving) - claim.limit.free)
        return claim

    def _is_meant(self, claim: Claim) -> bool:
        """Whether nothing in the draft speaks against this reading, and it says more than the first."""
        quantities, sorts = self.quantities, claim.sorts
        check_asymptotic(claim)
        parts = [part for tree in claim.trees for part in subtrees(tree)]
        operators, numbers = {part.op for part in parts}, claim.names - sorts.vectors - sorts.events
        things = self._subjects(Kind.NO_NUMBER)
        sequences = {name.partition("_")[0] for name in things if "_" in name}.difference(claim.variables)
        has_bare_norm = self.latex.count(r"\|") + self.latex.count("Vert") > 2 * len(_EUCLIDEAN.findall(self.latex))
        doubts = (
            any(
                {*each.sides} == {*claim.statement.sides} and each.symbols == claim.statement.symbols
                for each in hypotheses_of(claim)
            ),
            any(name.partition("_")[0] in quantities.matrices for name in claim.names),
            not numbers.isdisjoint(things | sequences),
            has_bare_norm and place_of(self.tokens[0]).path in quantities.with_other_norms,
            not quantities.reads_as_usual(operators),
            any(_misreads_index(claim, part) for part in parts if part.op in BINDERS),
            any(_may_be_random(claim, part) for part in parts if part.op in MEANS),
        )
        is_new = needs_limits(claim.statement, claim.given) if claim.is_asymptotic else not claim.is_scalar
        return is_new and not any(doubts)


def _misreads_index(claim: Claim, binder: Expr) -> bool:
    """Whether its index is taken to be random, or is a part of a name that then fails to change with it."""
    index = binder.args[1].name
    names = (unknown_name(part.op) if is_unknown(part.op) else part.name for part in subtrees(binder.args[0]))
    return index in claim.sorts.random or any(index in name.split("_")[1:] for name in names)


def _may_be_random(claim: Claim, mean: Expr) -> bool:
    """Whether a function under the mean is applied to nothing random, as a process `A(t)` would be."""
    return any(is_application(part) and not claim.sorts.is_random(part) for part in subtrees(mean))


def _letters(latex: str) -> set[str]:
    words = {word.lstrip("\\") for word in _LETTER.findall(latex)} | {latex.partition("_")[0]}
    return {word for word in words if len(word) == 1 or word in GREEK}


def _outside_means(tree: Expr) -> set[str]:
    if tree.op in MEANS:
        return set()
    inner = set[str]().union(*map(_outside_means, tree.args))
    return inner | {name_of(tree)} | (tree.args[1].free if tree.op in BINDERS else set())


def _under_most(read: _Reader, texts: list[str]) -> tuple[Claim, list[str]]:
    """The claim under those of the texts that can be read together with it, and those."""
    claim, kept = read([]), list[str]()
    texts = list(filter(_is_readable, texts))
    if len(texts) > 1:
        with suppress(InputError):
            return read(texts), texts
    for text in texts:
        with suppress(InputError):
            claim = read([*kept, text])
            kept.append(text)
    return claim, kept


@lru_cache(maxsize=4096)
def _is_readable(text: str) -> bool:
    """Whether the text can be read by itself, with a function for each symbol that stands before a bracket."""
    try:
        usage = Usage(tidied(text, as_pasted=False))
        read_formulas(text, {"functions": frozenset(usage.arguments.keys() - usage.alone - _OPERATOR_LETTERS)})
    except (InputError, Unreadable):
        return bool(_TENDS.search(text))
    return True
