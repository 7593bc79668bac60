"""One comparison of a draft as a claim: its hypotheses, and the reasons to doubt a counterexample to it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from theorycheck.drafts.customs import customs
from theorycheck.drafts.hypotheses import Hypothesis, claim_of
from theorycheck.drafts.quantities import Quantities, Quantity
from theorycheck.drafts.requirements import Requirement
from theorycheck.drafts.scope import MAX_SIZE, Definitions, Kind, Origin, Premise, Scope
from theorycheck.drafts.source import Place
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import Expr, var
from theorycheck.syntax.parser import MAX_DEPTH
from theorycheck.syntax.traversal import subtrees


@dataclass(frozen=True)
class Setting:
    """A comparison with its definitions expanded, and all that the text around it says of its variables.

    `hypotheses` are stated. `guesses` may have been meant. `unranged` variables have no stated range, and of `vague`
    ones the text says something, at that place, that could not be read. Its definitions apply only if each of
    `requirements` holds, which the claim beside it would show.
    """

    relation: Relation
    as_written: Relation
    definitions: tuple[Premise, ...]
    hypotheses: tuple[Hypothesis, ...]
    guesses: tuple[Hypothesis, ...]
    opaque: tuple[Quantity, ...]
    unranged: tuple[str, ...]
    vague: Mapping[str, Place]
    is_one_statement: bool
    requirements: Mapping[Requirement, Claim | None]

    @property
    def direct(self) -> tuple[Hypothesis, ...]:
        """The hypotheses that bring in no further variable."""
        return tuple(hypothesis for hypothesis in self.hypotheses if hypothesis.names <= self.relation.free)

    def loose(self, side: int) -> set[str]:
        """The variables of one side that neither the other side nor a hypothesis ties to it."""
        return set(self.relation.sides[side].free) - _reach(self.relation.sides[1 - side].free, self.hypotheses)

    @property
    def is_unlinked(self) -> bool:
        """Whether it compares quantities that no algebra connects, as a condition or a fact about them does."""
        loose = [self.loose(0), self.loose(1)]
        for side, other, names in zip(self.relation.sides, self.relation.sides[::-1], loose, strict=True):
            is_simple = all(part.op in ("var", "num", "mul", "div", "add", "neg", "abs") for part in subtrees(side))
            is_coupled = any(len(_reach((name,), self.hypotheses) & side.free) > 1 for name in side.free)
            is_once = all(len(re.findall(rf"\b{name}\b", str(side))) == 1 for name in side.free)
            is_alone = side.op == "var" and (bool(other.free) or _reach(names, self.hypotheses) == names)
            if names and (
                is_alone or (is_simple and is_once and side.op != "var" and not other.free and not is_coupled)
            ):
                return not self.definitions or bool(self.unranged or self.opaque)
        left, right = self.relation.sides
        return all(loose) and (left.free.isdisjoint(right.free) or any("_" in name for name in loose[0] | loose[1]))


class Caveat(Enum):
    """Why the words around a step make its failure mean little."""

    NONE = auto()
    EXCEPTED = auto()
    NARROWED = auto()
    INDIRECT = auto()
    RANDOM = auto()


@dataclass(frozen=True)
class Step:
    """One relation sign that the text puts forward. Without a `setting` it is skipped, for `reason`."""

    place: Place
    written: str
    statement: str
    where: str
    setting: Setting | None = None
    reason: str = ""
    caveat: Caveat = Caveat.NONE
    is_asserted: bool = True
    is_shown: bool = False
    # Whether it is a hypothesis or a definition, or says one again.
    is_given: bool = False
    # Whether it stands in running text, in a statement or in a proof.
    origin: Origin = Origin.TEXT
    # Whether the text gives it as the reason for another step.
    is_reason: bool = False
    chain: int = 0
    link: int = 0
    sentence: int = 0
    block: int = 0
    # The comparison of the ends of its chain, if that has more than one link.
    ends: Setting | None = field(default=None, repr=False)

    @property
    def is_conclusion(self) -> bool:
        """Whether it is a claim of a statement itself."""
        return self.origin is Origin.STATEMENT


def is_too_large(relation: Relation) -> bool:
    """Whether expanding definitions has made more of it than a claim may hold."""
    return any(side.size > MAX_SIZE or side.depth > MAX_DEPTH for side in relation.sides)


def settle(written: Relation, scope: Scope, quantities: Quantities) -> Setting:
    """The setting of a comparison that `quantities` has just read in this scope."""
    definitions, used = scope.definitions(), list(dict.fromkeys(quantities.used))
    relation = definitions.relation(written, used)
    with_loans, contested = _with_loans(relation.free, scope)
    stated, names = _bearing_on(relation, with_loans.firm, definitions)
    premises = [premise for premise, _ in stated]
    for premise in premises:
        if premise.relation:
            definitions.relation(premise.relation, used)
    opaque = [quantities.by_name[name] for name in sorted(names & quantities.by_name.keys())]
    hypotheses = _all_hypotheses(relation, [hypothesis for _, hypothesis in stated], opaque)
    numbers = names - quantities.by_name.keys() - {p.subject for p in with_loans.firm if p.kind is Kind.REAL}
    requirements = [*quantities.requirements(written.sides), *_required_by([*used, *premises])]
    return Setting(
        relation,
        written,
        tuple(used),
        tuple({(h.relation, h.integer): h for h in hypotheses}.values()),
        _guesses(relation, names, numbers, hypotheses, with_loans),
        tuple(opaque),
        tuple(sorted(relation.free & numbers - _ranged(hypotheses, with_loans))),
        contested | _vague(relation, names, with_loans),
        all(premise.origin is Origin.STATEMENT for premise in premises) and not used,
        _claims_for(requirements, scope, quantities),
    )


def _bearing_on(
    relation: Relation, premises: list[Premise], definitions: Definitions
) -> tuple[list[tuple[Premise, Hypothesis]], set[str]]:
    """The premises that bear on a comparison, each as a hypothesis, and all the variables that they connect with it."""
    stated = _hypotheses([premise for premise in premises if premise.kind is not Kind.DEFINITION], definitions)
    stated = _without_idle(stated, relation.free)
    names = _reach(relation.free, [hypothesis for _, hypothesis in stated])
    return [(premise, hypothesis) for premise, hypothesis in stated if hypothesis.names & names], names


def _all_hypotheses(relation: Relation, stated: list[Hypothesis], opaque: list[Quantity]) -> list[Hypothesis]:
    """The stated hypotheses, and those that go without saying."""
    counters = [Hypothesis(integer=name, why="it ends a sum") for name in sorted(_counters(relation))]
    return [*counters, *stated, *(Hypothesis(quantity.known, why="always") for quantity in opaque if quantity.known)]


def _guesses(
    relation: Relation, names: set[str], numbers: set[str], hypotheses: list[Hypothesis], scope: Scope
) -> tuple[Hypothesis, ...]:
    """What else may be meant of the variables: premises that have faded, the latest first, and then what is usual."""
    guesses = [hypothesis for _, hypothesis in _hypotheses(scope.faded[::-1], scope.definitions())]
    guesses += customs(relation, sorted(numbers), hypotheses)
    fitting = (guess for guess in dict.fromkeys(guesses) if guess.names and guess.names <= names)
    return tuple(guess for guess in fitting if guess not in hypotheses)


def _ranged(hypotheses: list[Hypothesis], scope: Scope) -> set[str]:
    """The variables that have a stated range."""
    definitions = scope.definitions()
    # A value may have displaced the statement's range of a variable, which then limits that value's own variables.
    displaced = [p for p in scope.faded if p.origin is Origin.STATEMENT and p.subject in definitions]
    ranges = [*hypotheses, *(hypothesis for _, hypothesis in _hypotheses(displaced, definitions))]
    return {name for hypothesis in ranges if hypothesis.relation for name in _bounded(hypothesis.relation)}


def _vague(relation: Relation, names: set[str], scope: Scope) -> dict[str, Place]:
    """The variables of which the text says more than could be used, and where."""
    unread = [premise for premise in scope.firm if premise.kind is Kind.VAGUE]
    passing = [premise for premise in scope.faded if premise.kind is Kind.DEFINITION and not premise.names <= names]
    return {premise.subject: premise.place for premise in (*unread, *passing) if premise.subject in relation.free}


def _required_by(premises: Iterable[Premise]) -> list[Requirement]:
    """What the premises require. A function does so only of its arguments, where it is used."""
    return [each for premise in premises if premise.kind is not Kind.FUNCTION for each in premise.requires]


def _claims_for(
    requirements: list[Requirement], scope: Scope, quantities: Quantities
) -> dict[Requirement, Claim | None]:
    """The claim that each requirement holds, and so each that its own definitions bring in."""
    definitions, pending = scope.definitions(), list(requirements)
    claims: dict[Requirement, Claim | None] = {}
    while pending:
        requirement = pending.pop(0)
        if requirement in claims:
            continue
        used: list[Premise] = []
        relation = requirement.relation and definitions.relation(requirement.relation, used)
        is_readable = relation is not None and not is_too_large(relation)
        claims[requirement] = _claim_for(relation, scope, quantities) if relation and is_readable else None
        pending += _required_by(used)
    return claims


def _claim_for(relation: Relation, scope: Scope, quantities: Quantities) -> Claim:
    """The claim that a requirement holds. No hypothesis that itself has requirements may help to show it."""
    definitions, plain = scope.definitions(), []
    for premise in _with_loans(relation.free, scope)[0].firm:
        used = [premise]
        if premise.relation:
            definitions.relation(premise.relation, used)
        if not _required_by(used):
            plain.append(premise)
    stated, names = _bearing_on(relation, plain, definitions)
    opaque = [quantities.by_name[name] for name in sorted(names & quantities.by_name.keys())]
    return claim_of(relation, _all_hypotheses(relation, [hypothesis for _, hypothesis in stated], opaque))


def _without_idle(stated: list[tuple[Premise, Hypothesis]], needed: frozenset[str]) -> list[tuple[Premise, Hypothesis]]:
    """The hypotheses, less each that only bounds a variable which nothing else speaks of."""
    counts = Counter(name for _, hypothesis in stated if hypothesis.relation for name in hypothesis.names)
    idle = {var(name) for name, count in counts.items() if count == 1 and name not in needed}
    return [(premise, h) for premise, h in stated if h.relation is None or idle.isdisjoint(h.relation.sides)]


def _bounded(relation: Relation) -> frozenset[str]:
    """The variables to which a comparison gives a range: its only one, or one that is a side by itself."""
    if len(relation.free) == 1:
        return relation.free
    sides = (side.args[0] if side.op == "abs" else side for side in relation.sides)
    return frozenset(side.name for side in sides if side.op == "var")


def _gives_range(premise: Premise, name: str) -> bool:
    if premise.relation:
        return name in _bounded(premise.relation)
    return premise.subject == name and premise.kind in (Kind.INTEGER, Kind.REAL)


def _with_loans(names: frozenset[str], scope: Scope) -> tuple[Scope, dict[str, Place]]:
    """The scope in which each variable with no range has the one that earlier sentences agree on.

    The second result holds the variables on which they differ.
    """
    scope, contested = scope.copy(), {}
    lapsed = scope.lapsed
    for name in sorted(names):
        loans = [premise for premise in lapsed if premise.subject == name]
        if not loans or any(_gives_range(premise, name) for premise in scope.firm):
            continue
        latest = [premise for premise in loans if premise.sentence == loans[-1].sentence]
        if any(premise.kind is Kind.DEFINITION for premise in latest):
            continue
        if {premise.relation for premise in loans} <= {None, *(premise.relation for premise in latest)}:
            scope.firm += latest
        else:
            contested[name] = loans[-1].place
    return replace(scope, faded=scope.faded + [p for p in lapsed if p.origin is not Origin.SENTENCE]), contested


def _hypotheses(premises: list[Premise], definitions: Definitions) -> list[tuple[Premise, Hypothesis]]:
    found = []
    for premise in premises:
        if premise.kind is Kind.INTEGER:
            found.append((premise, Hypothesis(integer=premise.subject, place=premise.place)))
        elif premise.relation and not is_too_large(relation := definitions.relation(premise.relation)):
            found.append((premise, Hypothesis(relation, place=premise.place)))
    return found


def _reach(names: Iterable[str], hypotheses: Iterable[Hypothesis]) -> set[str]:
    """The variables, and those that a row of hypotheses connects with them."""
    reached, groups = set(names), [hypothesis.names for hypothesis in hypotheses]
    while more := [group for group in groups if group & reached and not group <= reached]:
        reached = reached.union(*more)
    return reached


def _counters(relation: Relation) -> set[str]:
    """The variables that must be integers for its sums to have a meaning."""
    ends: list[Expr] = [
        end for side in relation.sides for part in subtrees(side) if part.op == "Sum" for end in part.args[2:]
    ]
    terms = [term for end in ends for term in (end.args if end.op == "add" else (end,))]
    return {term.name for term in terms if term.op == "var"} & relation.free
