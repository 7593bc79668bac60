"""A step of a draft as a question: its relation, and the facts that speak of the same things."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from theorycheck.drafts.derivations.goals import Basis, Fact, Question, Standing
from theorycheck.drafts.derivations.kinds import Hints
from theorycheck.drafts.derivations.ledger import RANGING, Said, mark
from theorycheck.drafts.derivations.meanings import CONVEXITY, in_coordinates, of_extrema
from theorycheck.drafts.derivations.ranges import Ranges
from theorycheck.drafts.derivations.sources import Source, Sources, defined_by, points_of
from theorycheck.drafts.derivations.terms import (
    ATOMS,
    ONE,
    OO,
    ZERO,
    Term,
    compare,
    factors,
    has_order,
    indices,
    parts,
    quantities,
)
from theorycheck.drafts.premise_scope import Kind, Origin, Premise
from theorycheck.drafts.roles import Role
from theorycheck.drafts.source import place_of
from theorycheck.notation.tokens import split
from theorycheck.places import Place
from theorycheck.syntax.claim import UP_TO_CONSTANT
from theorycheck.syntax.expr import var

MAX_FACTS, MAX_DEFINITIONS, MAX_RANGES, MAX_FACT_SIZE = 14, 10, 30, 300
_PLAIN = re.compile(r"\\?[A-Za-z]+'*|\\mathbf\{\\?[A-Za-z]+\}")
_SUPPOSES = re.compile(r"\b(suppose|assume|such that|satisf\w+|if|when)( that)?$")
_IN_PIECES = re.compile(r"(, )?(if|when|otherwise)\b")
_NEVER = compare(ONE, "<", ZERO)
_INDEX = re.compile(r"[a-z]|\\ell|\\tau")


class Citation(NamedTuple):
    """A fact with its place. One without a place says what a word or a notation means.

    Unless it `is_general`, it holds for other values of its variables only by custom. Its `proviso` is in words.
    """

    fact: Fact
    place: Place | None
    is_general: bool = True
    proviso: str = ""


class Asker:
    """Makes the questions of one draft."""

    def __init__(self, sources: Sources) -> None:
        self.sources, self.ranges = sources, Ranges(sources.ledger)
        self._around: dict[Said, list[tuple[Said, Source]]] = {}

    def question(self, here: Said, link: int, standing: Standing) -> tuple[Question, list[Citation]] | None:
        """The question for one sign of a formula, and where each of its facts is from."""
        relation = here.between(link, link + 1) or _up_to_a_constant(here, link)
        if relation is None or _only_commutes(relation):
            return None
        if here.is_doubtful or here.signs[link] in UP_TO_CONSTANT:
            standing = min(standing, Standing.PASSING if here.is_doubtful else Standing.UNCLAIMED)
        cited = self._facts(here, relation)
        cited += self._meanings(here, relation, [each.fact.relation for each in cited[: MAX_FACTS // 2]])
        terms = [relation, *(each.fact.relation for each in cited)]
        cited += list(self._ranges(here, terms))[:MAX_RANGES]
        atoms = [part for term in terms for part in parts(term) if part.op in ATOMS]
        reals = [self.ranges.term(var(premise.subject)) for premise in here.firm if premise.kind is Kind.REAL]
        question = Question(
            relation,
            tuple(each.fact for each in cited),
            self._hints(here, atoms, cited),
            tuple(sorted({each.head for each in reals if each} & _heads(*terms))),
            here.between(link - 1, link),
            here.between(link + 1, link + 2),
            tuple(sorted(self._strays(here, relation) - _heads(*(each.fact.relation for each in cited)))),
            standing,
        )
        return question, cited

    def _meanings(self, here: Said, relation: Term, facts: Sequence[Term]) -> Iterator[Citation]:
        if r"\nabla" in relation.key and not self.sources.ledger.properties_near(here).isdisjoint(("convex", "strong")):
            yield Citation(CONVEXITY, None, proviso="the function whose gradient is taken is convex")
        for fact in in_coordinates(relation):
            yield Citation(fact, None, proviso="the sum runs over all the coordinates")
        for fact in dict.fromkeys(fact for term in (relation, *facts) for fact in of_extrema(term)):
            yield Citation(fact, None, proviso="the point lies in the set over which the extremum is taken")

    def _strays(self, here: Said, relation: Term) -> frozenset[str]:
        """The symbols that neither end of its chain holds, nor any other formula nearby."""
        ends = (here.sides[0], here.sides[-1]) if len(here.signs) > 1 else ()
        sides = (side for said in self.sources.neighbours(here) for side in said.sides)
        return _heads(relation) - _heads(*filter(None, (*ends, *sides)))

    def _facts(self, here: Said, relation: Term) -> list[Citation]:
        if here not in self._around:
            self._around = {here: list(dict.fromkeys(self.sources.around(here)))}
        pool = [(said, source, *pair) for said, source in self._around[here] for pair in _comparisons(said)]
        found: dict[Term, Citation] = {}
        wanted, defined = _subjects(relation), set[str]()
        for limit in (MAX_FACTS * 2 // 3, MAX_FACTS):
            for said, source, link, fact in sorted(pool, key=partial(_distance, wanted)):
                is_related = not wanted.isdisjoint(_subjects(fact)) or source in (Source.CITED, Source.NAMED)
                is_range = _is_range(fact) and bool(said.reading.premises)
                if is_related and fact not in found and not is_range and len(found) < limit + len(defined) // 2:
                    found[fact] = self._citation(said, link, fact, source, here)
            for head in sorted(wanted - defined)[:MAX_DEFINITIONS]:
                defined.add(head)
                for said, link in self.sources.definitions(head, here):
                    if (equation := said.between(link, link + 1)) and _is_usable(equation):
                        found.setdefault(equation, self._citation(said, link, equation, Source.DEFINITION, here))
            wanted = wanted.union(*map(_subjects, found))
        return list(found.values())

    def _citation(self, said: Said, link: int, relation: Term, source: Source, here: Said) -> Citation:
        general = self._general(said, link, relation, source)
        is_argued = said.mention.role is Role.CLAIM or said.block.origin is not Origin.PROOF
        is_circular = source is Source.NEAR and said.block.number in self.sources.ledger.inductions
        quantified, counters = self._quantified(said), _counters(relation) if is_argued and not is_circular else set()
        schematic = sorted((general | quantified | counters) & relation.free - self._fixed(said, relation))
        conditions = tuple(self._conditions(said, relation, source, here))
        if said.mention.role is not Role.CLAIM and not said.mention.conditions:
            # What is said beside a definition of symbols that it does not vary is no condition on it.
            conditions = tuple(each for each in conditions if not each.free.isdisjoint(schematic))
        conditions += tuple(self._domain(said, link))
        fact = Fact(
            relation, Basis.FACT, tuple(schematic), conditions, said.is_likely, tuple(sorted(counters - general))
        )
        is_borrowed = source in (Source.CITED, Source.RECENT) and said.block is not here.block
        has_proviso = source is Source.NAMED or (is_borrowed and said.mention.role is Role.CLAIM)
        place = place_of(said.mention.statement.signs[link])
        proviso = f"what line {place.line} requires in words holds here" if has_proviso else ""
        return Citation(fact, place, general >= {*schematic}, proviso)

    def _general(self, said: Said, link: int, relation: Term, source: Source) -> set[str]:
        """The variables for all of whose values the text states it."""
        left, right = relation.args
        general = set[str]()
        defined = defined_by(said, link) if relation.name == "==" and not _SUPPOSES.search(said.mention.lead) else None
        if defined and (
            said.mention.role is not Role.CLAIM or link in said.reading.taken or source is Source.DEFINITION
        ):
            arguments = {
                each.name for part in parts(defined) for each in part.args[part.op == "app" :] if each.is_variable
            }
            general |= (arguments | indices(defined)) & left.free & right.free
        if source in (Source.CITED, Source.RECENT) and said.block.origin is Origin.STATEMENT:
            general |= left.free & right.free | indices(relation)
        if source in (Source.NAMED, Source.STANDING) and len(points_of(relation)) > 1:
            general |= points_of(relation)
        if source is Source.NAMED:
            general |= {name for part in parts(relation) if part.op == "app" for name in part.args[0].free}
        return general

    def _quantified(self, said: Said) -> set[str]:
        """The variables that its sentence brings in with "for"."""
        general = set[str]()
        for condition in (
            each for each in said.mention.conditions if each.cue in ("for", "any", "every", "each", "all")
        ):
            sides = condition.statement.sides
            reader = self.sources.ledger.reader(condition.statement.tokens, said.ranged)
            members = map(reader.side, split(sides[len(sides) == 3], (",",)))
            general |= {each.name for each in members if each and each.is_variable}
        return general

    def _fixed(self, said: Said, relation: Term) -> set[str]:
        """The variables that have a value, that have coordinates or marks, or that another symbol's formula hides."""
        symbols = {part.name for part in parts(relation) if part.op == "sym"}
        fixed = {name for name in relation.free if not _PLAIN.fullmatch(name)}
        fixed |= {name for name in relation.free if any(other.startswith(name + "_{#") for other in symbols)}
        for premise in (premise for premise in said.firm if premise.kind is Kind.DEFINITION):
            equation = self.ranges.condition(premise)
            if equation and equation.args[0].is_variable and equation.args[0].name in relation.free:
                fixed |= equation.free if equation != relation else set()
        return fixed

    def _conditions(self, said: Said, relation: Term, source: Source, here: Said) -> Iterator[Term]:
        """What its own sentence assumes of its variables, and what else was assumed of them there but not here."""
        is_argued = said.mention.role is Role.CLAIM
        for premise in said.firm:
            is_own = premise.sentence == said.sentence
            is_cited = source in (Source.CITED, Source.RECENT) and premise.origin is not Origin.TEXT
            is_local = is_own or is_cited or (source is Source.NEAR and is_argued)
            is_range = premise.kind is Kind.BOUND or (premise.is_number and (is_own or not premise.is_inferred))
            if is_local and is_range and (is_own or mark(premise) not in here.in_force):
                condition = self.ranges.condition(premise)
                is_its_own = mark(premise) in map(mark, said.reading.premises)
                if condition and not is_its_own and _bears_on(condition, relation):
                    yield condition

    def _domain(self, said: Said, link: int) -> Iterator[Term]:
        """What the arguments of a function that it defines must meet. What could not be read is never met.

        The formula of a sequence is for the terms after one that is given by itself.
        """
        place = place_of(said.mention.statement.signs[link])
        for premise in (
            each
            for each in said.firm
            if each.kind in (Kind.FUNCTION, Kind.DEFINITION) and each.place == place and each.sentence == said.sentence
        ):
            for relation in (each.relation for each in premise.requires):
                yield (relation and self.ranges.comparison(relation)) or _NEVER
        if said.mention.excluded or (_IN_PIECES.match(said.mention.trail) and not said.mention.conditions):
            yield _NEVER
        defined = defined_by(said, link) if said.signs[link] == "==" else None
        for other in self.sources.ledger.by_sentence[said.sentence] if defined and len(defined.args) == 1 else ():
            first = defined_by(other, 0) if other.signs[0] == "==" and other is not said else None
            if (
                defined
                and first
                and first.head == defined.head
                and first.args[0].value is not None
                and defined.args[0].free
            ):
                yield compare(first.args[0], "<", defined.args[0])

    def _ranges(self, here: Said, terms: Sequence[Term]) -> Iterator[Citation]:
        """Those stated here, and then those lent. A letter that counts here may have meant anything elsewhere."""
        heads, counting, ends = _heads(*terms), set[str]().union(*map(indices, terms)), set()
        for premise in reversed(here.firm):
            is_its_own = mark(premise) in map(mark, here.reading.premises)
            condition = self.ranges.condition(premise) if premise.kind in RANGING and not is_its_own else None
            if condition and not heads.isdisjoint(_heads(condition)):
                ends.add((premise.subject, premise.end))
                yield _from_premise(premise, condition, Basis.RANGE if _is_range(condition) else Basis.FACT)
        ranged = {subject for subject, end in ends if end}
        lendable = [premise for head in sorted(heads) for premise in self.ranges.lent(head, here)]
        for premise in (*_agreed(here.lapsed), *lendable):
            condition = self.ranges.condition(premise) if premise.subject not in ranged else None
            is_wanted = condition and _is_range(condition) and not heads.isdisjoint(_heads(condition))
            if condition and is_wanted and counting.isdisjoint(condition.free):
                yield _from_premise(premise, condition, Basis.LENT)

    def _hints(self, here: Said, atoms: list[Term], cited: Iterable[Citation]) -> Hints:
        ledger = self.sources.ledger
        transposed = ledger.quantities.matrices
        ranged = (each.fact.relation for each in cited if each.fact.basis is Basis.RANGE)
        numbers = frozenset(side.head for condition in ranged for side in condition.args if side.op in ATOMS)
        declared = {p.subject.partition("_")[0] for p in here.firm if p.kind is Kind.NO_NUMBER and r"\times" in p.latex}
        matrices = {a.head for a in atoms if a.letter in declared or (a.letter in transposed and a.is_variable)}
        symmetric = {
            a.head for a in atoms if a.letter not in transposed and (a.letter[:1].isupper() or "nabla" in a.head)
        }
        has_other_norms = place_of(here.mention.statement.tokens[0]).path in ledger.quantities.with_other_norms
        return Hints(
            tuple(sorted(matrices - numbers)), tuple(sorted(symmetric)), tuple(sorted(numbers)), has_other_norms
        )


def _up_to_a_constant(here: Said, link: int) -> Term | None:
    """What holds outright holds up to a constant."""
    left, right = here.sides[link : link + 2]
    sign = {"<~": "<=", ">~": ">=", "~~": "=="}.get(here.signs[link])
    return compare(left, sign, right) if left and right and sign else None


def _only_commutes(relation: Term) -> bool:
    """Nobody says so of numbers."""
    left, right = (factors(side) for side in relation.args)
    return len(left) == 2 and left == right[::-1] and all(each.op == "sym" for each in left)


def _comparisons(said: Said) -> Iterator[tuple[int, Term]]:
    """What a chain says of its ends, and then each link, with the position of the last sign that each rests on."""
    count = len(said.signs)
    for first, last in dict.fromkeys([(0, count), *((link, link + 1) for link in range(count))]):
        if (relation := said.between(first, last)) and _is_usable(relation):
            yield last - 1, relation


def _bears_on(condition: Term, relation: Term) -> bool:
    """Whether it speaks of a free variable of the relation, or of one of its sequences or functions."""
    others = {part.head for part in parts(relation) if part.op in ATOMS and part.args}
    own = _subjects(condition) or _heads(condition)
    return not own.isdisjoint(relation.free | others)


def _counters(relation: Term) -> set[str]:
    """The letters that number its terms. One on one side of an equation between formulas picks out a single term."""
    left, right = relation.args
    arguments = (arg for part in parts(relation) if part.op == "app" for arg in part.args[1:])
    names = indices(relation) | {name for arg in arguments for name in arg.free & {*"tijks"}}
    ends = {name for part in parts(relation) if part.op == "range" for name in part.free} & {*"nmdp"}
    names = {name for name in names - ends if _INDEX.fullmatch(name) and name not in "xyzwfg"}
    return names & left.free & right.free if relation.name == "==" and left.free and right.free else names


def _distance(wanted: frozenset[str], candidate: tuple[Said, Source, int, Term]) -> int:
    """Those facts come last that speak mostly of other things, unless the text points to them."""
    _, source, _, fact = candidate
    own = _subjects(fact)
    return (
        0
        if source in (Source.CITED, Source.NAMED) or 2 * len(own & wanted) > len(own)
        else 1 + (source is Source.RECENT)
    )


def _is_usable(relation: Term) -> bool:
    is_unread = any(side.op == "blob" and side.name.startswith(("(", "[", r"\{", r"\begin")) for side in relation.args)
    return relation.size <= MAX_FACT_SIZE and not (has_order(relation) or OO in relation.args or is_unread)


def _is_range(condition: Term) -> bool:
    """Whether it bounds a symbol by a number, or compares formulas in plain variables."""
    if condition.name == "==":
        return False
    found = [each for side in condition.args for each in quantities(side)]
    is_plain = condition.op == "whole" or all(each.op == "sym" and not each.free - {each.name} for each in found)
    return is_plain or (len(found) == 1 and found[0].op == "sym" and found[0] in condition.args)


def _agreed(lapsed: Sequence[Premise]) -> Iterator[Premise]:
    """The ranges by numbers that earlier sentences gave, for each variable on which they do not differ."""
    for subject in dict.fromkeys(premise.subject for premise in lapsed):
        own = [premise for premise in lapsed if premise.subject == subject]
        latest = [premise for premise in own if premise.sentence == own[-1].sentence]
        if {premise.relation for premise in own} == {premise.relation for premise in latest}:
            yield from (premise for premise in latest if premise.kind is Kind.BOUND and premise.end)


def _from_premise(premise: Premise, condition: Term, basis: Basis) -> Citation:
    is_supposed = premise.origin in (Origin.CASE, Origin.SENTENCE, Origin.PROOF) and basis is not Basis.LENT
    schematic = [] if is_supposed else sorted(name for name in indices(condition) if _INDEX.fullmatch(name))
    return Citation(Fact(condition, basis, tuple(schematic)), premise.place)


def _heads(*terms: Term) -> frozenset[str]:
    return frozenset[str]().union(*map(_heads_of, terms))


@lru_cache(maxsize=1 << 13)
def _heads_of(term: Term) -> frozenset[str]:
    return frozenset(part.head for part in parts(term) if part.op in ATOMS)


@lru_cache(maxsize=1 << 13)
def _subjects(term: Term) -> frozenset[str]:
    """The heads of its atoms, but for the small letters that count."""
    return _heads_of(term) - {name for name in indices(term) if _INDEX.fullmatch(name)}
