"""A step of a draft as a question: its relation, and the facts that speak of the same things."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice

from theorycheck.drafts.derivations.citing import Candidate, Citation, cite
from theorycheck.drafts.derivations.goals import Basis, Question, Standing
from theorycheck.drafts.derivations.kinds import Hints
from theorycheck.drafts.derivations.ledger import Said, is_usable
from theorycheck.drafts.derivations.meanings import (
    CONVEXITY,
    in_coordinates,
    of_extrema,
    of_integrals,
    of_means,
    with_ranges,
)
from theorycheck.drafts.derivations.ranges import Ranges, is_range
from theorycheck.drafts.derivations.sources import Source, Sources
from theorycheck.drafts.derivations.subjects import heads, topics
from theorycheck.drafts.derivations.terms import ATOMS, Term, compare, factors, parts
from theorycheck.drafts.premise_scope import Kind
from theorycheck.drafts.source import place_of
from theorycheck.syntax.expr import var

MAX_FACTS, MAX_DEFINITIONS, MAX_RANGES = 14, 10, 30
_POINTED_TO = (Source.CITED, Source.NAMED)
_SAME_RANGE = "a sum without a range has that of the others over its letter"
_OUTRIGHT = {"<~": "<=", ">~": ">=", "~~": "=="}


class Asker:
    """Makes the questions of one draft."""

    def __init__(self, sources: Sources) -> None:
        self.sources, self.ranges = sources, Ranges(sources.ledger)
        # The links of a chain have the same facts to choose from.
        self._candidates, self._cite = lru_cache(maxsize=1)(self._around), lru_cache(maxsize=256)(cite)

    def question(self, here: Said, link: int, standing: Standing) -> tuple[Question, list[Citation]] | None:
        """The question for one sign of a formula, and where each of its facts is from."""
        relation = here.between(link, link + 1) or _outright(here, link)
        if relation is None or _only_commutes(relation):
            return None
        if here.signs[link] in _OUTRIGHT:
            standing = Standing.UNCLAIMED
        written, relation = relation, with_ranges(relation)
        cited = self._facts(here, relation)
        cited += _meanings(here, relation, [each.fact.relation for each in cited[: MAX_FACTS // 2]])
        terms = [relation, *(each.fact.relation for each in cited)]
        cited += islice(self.ranges.of(here, terms), MAX_RANGES)
        reals = (here.ledger.term(var(premise.subject)) for premise in here.firm if premise.kind is Kind.REAL)
        question = Question(
            relation,
            tuple(each.fact for each in cited),
            _hints(here, terms, cited),
            tuple(sorted({each.head for each in reals if each} & heads(*terms))),
            here.between(link - 1, link),
            here.between(link + 1, link + 2),
            tuple(sorted(self._strays(here, relation) - heads(*(each.fact.relation for each in cited)))),
            min(standing, Standing.PASSING) if here.is_doubtful else standing,
            (_SAME_RANGE,) * (relation != written),
        )
        return question, cited

    def _strays(self, here: Said, relation: Term) -> frozenset[str]:
        """The symbols that neither end of its chain holds, nor any other formula nearby."""
        ends = (here.sides[0], here.sides[-1]) if len(here.signs) > 1 else ()
        sides = (side for said in self.sources.neighbours(here) for side in said.sides)
        return heads(relation) - heads(*filter(None, (*ends, *sides)))

    def _around(self, here: Said) -> list[Candidate]:
        """A range is left to the premises, which know how long it lasts."""
        around = dict.fromkeys(self.sources.around(here))
        found = (Candidate(said, source, *pair) for said, source in around for pair in said.comparisons)
        return [each for each in found if not (each.said.reading.premises and is_range(each.relation))]

    def _facts(self, here: Said, relation: Term) -> list[Citation]:
        """Those that speak of the step's things, and then those that speak of theirs."""
        found: dict[Term, Candidate] = {}
        wanted, defined = topics(relation), set[str]()
        for limit in (MAX_FACTS * 2 // 3, MAX_FACTS):
            for each in sorted(self._candidates(here), key=partial(_distance, wanted)):
                is_related = each.source in _POINTED_TO or not wanted.isdisjoint(topics(each.relation))
                if is_related and len(found) < limit + len(defined) // 2:
                    found.setdefault(each.relation, each)
            for head in sorted(wanted - defined)[:MAX_DEFINITIONS]:
                defined.add(head)
                for said, link in self.sources.definitions(head, here):
                    if (equation := said.between(link, link + 1)) and is_usable(equation):
                        found.setdefault(equation, Candidate(said, Source.DEFINITION, link, equation))
            wanted = wanted.union(*map(topics, found))
        return [self._cite(each, here) for each in found.values()]


def _distance(wanted: frozenset[str], candidate: Candidate) -> int:
    """Those facts come last that speak mostly of other things, unless the text points to them."""
    own = topics(candidate.relation)
    is_near = candidate.source in _POINTED_TO or 2 * len(own & wanted) > len(own)
    return 0 if is_near else 1 + (candidate.source is Source.RECENT)


def _meanings(here: Said, relation: Term, facts: Sequence[Term]) -> Iterator[Citation]:
    if r"\nabla" in relation.key and not here.ledger.properties_near(here).isdisjoint(("convex", "strong")):
        yield Citation(CONVEXITY, None, proviso="the function whose gradient is taken is convex")
    yield from (Citation(fact, None, proviso=proviso) for fact, proviso in of_means(relation))
    yield from (Citation(fact, None) for fact in of_integrals(relation))
    for fact in in_coordinates(relation):
        yield Citation(fact, None, proviso="the sum runs over all the coordinates")
    for fact in dict.fromkeys(fact for term in (relation, *facts) for fact in of_extrema(term)):
        yield Citation(fact, None, proviso="the point lies in the set over which the extremum is taken")


def _hints(here: Said, terms: Iterable[Term], cited: Iterable[Citation]) -> Hints:
    quantities = here.ledger.quantities
    letters = {part.head: part.letter for term in terms for part in parts(term) if part.op in ATOMS}
    ranged = (each.fact.relation for each in cited if each.fact.basis is Basis.RANGE)
    numbers = {side.head for condition in ranged for side in condition.args if side.op in ATOMS}
    declared = {p.subject.partition("_")[0] for p in here.firm if p.kind is Kind.NO_NUMBER and r"\times" in p.latex}
    transposed = {head for head, letter in letters.items() if letter in quantities.matrices}
    matrices = {
        head for head, letter in letters.items() if letter in declared or (head in transposed and "#" not in head)
    }
    symmetric = {head for head, letter in letters.items() if letter[:1].isupper() or "nabla" in head} - transposed
    has_other_norms = place_of(here.mention.statement.tokens[0]).path in quantities.with_other_norms
    return Hints(tuple(sorted(matrices - numbers)), tuple(sorted(symmetric)), tuple(sorted(numbers)), has_other_norms)


def _outright(here: Said, link: int) -> Term | None:
    """What holds outright holds up to a constant."""
    left, right = here.sides[link : link + 2]
    sign = _OUTRIGHT.get(here.signs[link])
    return compare(left, sign, right) if left and right and sign else None


def _only_commutes(relation: Term) -> bool:
    """Nobody says so of numbers."""
    left, right = (factors(side) for side in relation.args)
    return len(left) == 2 and left == right[::-1] and all(each.op == "sym" for each in left)
