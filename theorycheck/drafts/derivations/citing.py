"""A comparison of a draft as a fact: for which values it holds, and under which conditions. This is trusted."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from theorycheck.drafts.derivations.goals import Basis, Fact
from theorycheck.drafts.derivations.ledger import Said, mark
from theorycheck.drafts.derivations.sources import Source, defined_by, points_of
from theorycheck.drafts.derivations.subjects import counters_of, heads, topics
from theorycheck.drafts.derivations.terms import ATOMS, ONE, ZERO, Term, compare, indices, parts
from theorycheck.drafts.premise_scope import Kind, Origin, Premise
from theorycheck.drafts.roles import Role
from theorycheck.drafts.source import place_of
from theorycheck.notation.tokens import split
from theorycheck.places import Place
from theorycheck.syntax.expr import var

_PLAIN = re.compile(r"\\?[A-Za-z]+'*|\\mathbf\{\\?[A-Za-z]+\}")
_SUPPOSES = re.compile(r"\b(suppose|assume|such that|satisf\w+|if|when)( that)?$")
_IN_PIECES = re.compile(r"(, )?(if|when|otherwise)\b")
_DUMMY = re.compile(r"(\\mathbf\{)?([xyzuw]|\\theta)\}?")
_QUANTIFYING = ("for", "any", "every", "each", "all")
# Stands for a condition that could not be read.
_NEVER = compare(ONE, "<", ZERO)


class Citation(NamedTuple):
    """A fact with its place. One without a place says what a word or a notation means.

    Unless it `is_general`, it holds for other values of its variables only by custom. Its `proviso` is in words.
    """

    fact: Fact
    place: Place | None
    is_general: bool = True
    proviso: str = ""
    # Whether the same argument has claimed it, perhaps with no proof.
    is_argued: bool = False


class Candidate(NamedTuple):
    """A relation that a formula states with its signs up to the one at `link`."""

    said: Said
    source: Source
    link: int
    relation: Term

    @property
    def place(self) -> Place:
        """That of its last sign."""
        return place_of(self.said.mention.statement.signs[self.link])

    @property
    def is_claim(self) -> bool:
        """Whether the text claims it, and does not assume it."""
        return self.said.mention.role is Role.CLAIM

    @property
    def is_borrowed(self) -> bool:
        """Whether it comes from another statement or argument."""
        return self.source in (Source.CITED, Source.RECENT)


def cite(candidate: Candidate, here: Said) -> Citation:
    """The fact as it may be used in this formula. In an induction, a claim is not moved to another index."""
    said, source, _, relation = candidate
    is_argued = candidate.is_claim or said.block.origin is not Origin.PROOF
    is_circular = source is Source.NEAR and said.block.number in said.ledger.inductions
    general, counters = _general(candidate), _counters(relation, said) if is_argued and not is_circular else set()
    dummies, quantified = set() if is_circular else _dummies(candidate), _quantified(said)
    schematic = tuple(sorted((general | quantified | counters | dummies) & relation.free - _fixed(said, relation)))
    conditions = list(_conditions(candidate, here))
    if not candidate.is_claim and not said.mention.conditions:
        # What is said beside a definition of symbols that it does not vary is no condition on it.
        conditions = [each for each in conditions if not each.free.isdisjoint(schematic)]
    is_plain = not any(each.is_supposed for each in said.mention.conditions)
    stated_for = (
        quantified | general if is_plain and (said.block is here.block or source is Source.DEFINITION) else set()
    )
    extent = tuple(each for each in conditions if each.free and each.free <= stated_for)
    conditions += [*_suppositions(said, here), *_domain(candidate), *_after_first_term(candidate)]
    only_counting = tuple(sorted(counters - general))
    fact = Fact(relation, Basis.FACT, schematic, tuple(conditions), said.is_likely, only_counting, extent)
    is_foreign = candidate.is_borrowed and candidate.is_claim and said.block is not here.block
    proviso = f"what line {candidate.place.line} requires in words holds here"
    proviso *= is_foreign or source is Source.NAMED
    return Citation(fact, candidate.place, general >= {*schematic}, proviso, candidate.is_claim and not is_foreign)


def _general(candidate: Candidate) -> set[str]:
    """The variables for all of whose values the text states it."""
    said, source, link, relation = candidate
    shared, general = relation.args[0].free & relation.args[1].free, set[str]()
    may_define = not candidate.is_claim or link in said.reading.taken or source is Source.DEFINITION
    is_stated = relation.name == "==" and not _SUPPOSES.search(said.mention.lead)
    if may_define and is_stated and (defined := defined_by(said, link)):
        general |= (points_of(defined) | indices(defined)) & shared
    if candidate.is_borrowed and said.block.origin is Origin.STATEMENT:
        general |= shared | _counters(relation, said)
    if source in (Source.NAMED, Source.STANDING) and len(points_of(relation)) > 1:
        general |= _points(relation)
    if source is Source.NAMED:
        general |= {name for part in parts(relation) if part.op == "app" for name in part.args[0].free}
    return general


def _points(relation: Term) -> set[str]:
    """Those of its functions. An equation with one on one side alone may only shorten a name, as `d = d(x, y)` does."""
    left, right = relation.args
    return points_of(relation) & (left.free & right.free if relation.name == "==" else relation.free)


def _dummies(candidate: Candidate) -> set[str]:
    """The letters that no sentence brought in, and that stand for any argument in an assumption or in `f'(x) = 2x`."""
    said, source, _, relation = candidate
    value, formula = relation.args
    is_formula = relation.name == "==" and value.op == "app" and all(arg.is_variable for arg in value.args[1:])
    if source is Source.STANDING and said.block.assumes_all:
        letters = _points(relation)
    elif is_formula and source is Source.NEAR and candidate.is_claim and value == said.sides[0]:
        letters = points_of(value) & formula.free
    else:
        return set()
    known = (said.ledger.term(var(premise.subject)) for premise in said.firm if premise.subject.isalpha())
    return set(filter(_DUMMY.fullmatch, letters)) - {each.name for each in known if each}


def _quantified(said: Said) -> set[str]:
    """The variables that its sentence brings in with "for"."""
    found = set[str]()
    for statement in (each.statement for each in said.mention.conditions if each.cue in _QUANTIFYING):
        reader, sides = said.ledger.reader(statement.tokens, said.ranged), statement.sides
        members = map(reader.side, split(sides[len(sides) == 3], (",",)))
        found |= {each.name for each in members if each and each.is_variable}
    return found


def _counters(relation: Term, said: Said) -> set[str]:
    """The letters that number its terms. One on one side of an equation between formulas picks out a single term."""
    left, right = relation.args
    arguments = (arg for part in parts(relation) if part.op == "app" for arg in part.args[1:])
    names = counters_of(relation) | {name for arg in arguments for name in arg.free & {*"tijks"}}
    sizes = {name for part in parts(relation) if part.op == "range" for name in part.free}
    sizes |= said.ledger.quantities.ends_of_sums - said.ledger.quantities.summed
    names -= sizes & {*"nmdp"} | {*"xyzwfg"}
    return names & left.free & right.free if relation.name == "==" and left.free and right.free else names


def _fixed(said: Said, relation: Term) -> set[str]:
    """The variables that have a value, that have coordinates or marks, or that another symbol's formula hides."""
    symbols = {part.name for part in parts(relation) if part.op == "sym"}
    fixed = {name for name in relation.free if not _PLAIN.fullmatch(name)}
    fixed |= {name for name in relation.free if any(other.startswith(name + "_{#") for other in symbols)}
    for premise in (premise for premise in said.firm if premise.kind is Kind.DEFINITION):
        equation = said.ledger.condition(premise)
        if (
            equation
            and equation != relation
            and equation.args[0].is_variable
            and equation.args[0].name in relation.free
        ):
            fixed |= equation.free
    return fixed


def _conditions(candidate: Candidate, here: Said) -> Iterator[Term]:
    """What its own sentence assumes of its variables, and what else was assumed of them there but not here."""
    said, is_argued = candidate.said, candidate.source is Source.NEAR and candidate.is_claim
    own = set(map(mark, said.reading.premises))
    for premise in said.firm:
        is_beside = premise.sentence == said.sentence
        is_local = is_beside or is_argued or (candidate.is_borrowed and premise.origin is not Origin.TEXT)
        if is_local and _narrows(premise, is_beside) and (is_beside or mark(premise) not in here.in_force):
            condition = None if mark(premise) in own else said.ledger.condition(premise)
            if condition and _bears_on(condition, candidate.relation):
                yield condition


def _narrows(premise: Premise, is_beside: bool) -> bool:
    return premise.kind is Kind.BOUND or (premise.is_number and (is_beside or not premise.is_inferred))


def _bears_on(condition: Term, relation: Term) -> bool:
    """Whether it speaks of a free variable of the relation, or of one of its sequences or functions."""
    others = {part.head for part in parts(relation) if part.op in ATOMS and part.args}
    return not (topics(condition) or heads(condition)).isdisjoint(relation.free | others)


def _suppositions(said: Said, here: Said) -> Iterator[Term]:
    """What an "if" in its sentence supposes, of whatever things."""
    for other in said.ledger.by_sentence[said.sentence]:
        mention = other.mention
        if mention.is_supposed and mention in said.mention.conditions and mention not in here.mention.conditions:
            yield from (other.between(link, link + 1) or _NEVER for link in range(len(other.signs)))


def _domain(candidate: Candidate) -> Iterator[Term]:
    """What the arguments of a function that it defines must meet."""
    said, mention = candidate.said, candidate.said.mention
    for premise in said.firm:
        if premise.sentence == said.sentence and premise.place == candidate.place and premise.value is not None:
            yield from (
                (each.relation and said.ledger.comparison(each.relation)) or _NEVER for each in premise.requires
            )
    if mention.excluded or (_IN_PIECES.match(mention.trail) and not mention.conditions):
        yield _NEVER


def _after_first_term(candidate: Candidate) -> Iterator[Term]:
    """The formula of a sequence is for the terms after one that its sentence gives by itself."""
    said = candidate.said
    defined = defined_by(said, candidate.link) if candidate.relation.name == "==" else None
    if defined is None or len(defined.args) != 1 or not defined.free:
        return
    for other in said.ledger.by_sentence[said.sentence]:
        first = defined_by(other, 0) if other.signs[0] == "==" else None
        if first and first.head == defined.head and first.args[0].value is not None:
            yield compare(first.args[0], "<", defined.args[0])
