"""From a comparison and the premises around it to its setting: hypotheses, guesses and requirements."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from theorycheck.drafts.draft_steps import Setting
from theorycheck.drafts.hypotheses import Hypothesis, claim_of, reach
from theorycheck.drafts.premise_scope import MAX_SIZE, Definitions, Kind, Origin, Premise, PremiseScope
from theorycheck.drafts.quantities import Quantities, Quantity
from theorycheck.drafts.requirements import Requirement
from theorycheck.drafts.usual_ranges import usual_ranges
from theorycheck.places import Place
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import Expr, var
from theorycheck.syntax.parser import MAX_DEPTH
from theorycheck.syntax.traversal import subtrees


def is_too_large(relation: Relation) -> bool:
    """Whether expanding definitions has made more of it than a claim may hold."""
    return any(side.size > MAX_SIZE or side.depth > MAX_DEPTH for side in relation.sides)


def settle(written: Relation, scope: PremiseScope, quantities: Quantities) -> Setting:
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
    names = reach(relation.free, [hypothesis for _, hypothesis in stated])
    return [(premise, hypothesis) for premise, hypothesis in stated if hypothesis.names & names], names


def _all_hypotheses(relation: Relation, stated: list[Hypothesis], opaque: list[Quantity]) -> list[Hypothesis]:
    """The stated hypotheses, and those that go without saying."""
    counters = [Hypothesis(integer=name, why="it ends a sum") for name in sorted(_counters(relation))]
    return [*counters, *stated, *(Hypothesis(quantity.known, why="always") for quantity in opaque if quantity.known)]


def _guesses(
    relation: Relation, names: set[str], numbers: set[str], hypotheses: list[Hypothesis], scope: PremiseScope
) -> tuple[Hypothesis, ...]:
    """What else may be meant of the variables: premises that have faded, the latest first, and then what is usual."""
    guesses = [hypothesis for _, hypothesis in _hypotheses(scope.faded[::-1], scope.definitions())]
    guesses += usual_ranges(relation, sorted(numbers), hypotheses)
    fitting = (guess for guess in dict.fromkeys(guesses) if guess.names and guess.names <= names)
    return tuple(guess for guess in fitting if guess not in hypotheses)


def _ranged(hypotheses: list[Hypothesis], scope: PremiseScope) -> set[str]:
    """The variables that have a stated range."""
    definitions = scope.definitions()
    # A value may have displaced the statement's range of a variable, which then limits that value's own variables.
    displaced = [p for p in scope.faded if p.origin is Origin.STATEMENT and p.subject in definitions]
    ranges = [*hypotheses, *(hypothesis for _, hypothesis in _hypotheses(displaced, definitions))]
    return {name for hypothesis in ranges if hypothesis.relation for name in _bounded(hypothesis.relation)}


def _vague(relation: Relation, names: set[str], scope: PremiseScope) -> dict[str, Place]:
    """The variables of which the text says more than could be used, and where."""
    unread = [premise for premise in scope.firm if premise.kind is Kind.VAGUE]
    passing = [premise for premise in scope.faded if premise.kind is Kind.DEFINITION and not premise.names <= names]
    return {premise.subject: premise.place for premise in (*unread, *passing) if premise.subject in relation.free}


def _required_by(premises: Iterable[Premise]) -> list[Requirement]:
    """What the premises require. A function does so only of its arguments, where it is used."""
    return [each for premise in premises if premise.kind is not Kind.FUNCTION for each in premise.requires]


def _claims_for(
    requirements: list[Requirement], scope: PremiseScope, quantities: Quantities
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


def _claim_for(relation: Relation, scope: PremiseScope, quantities: Quantities) -> Claim:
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


def _with_loans(names: frozenset[str], scope: PremiseScope) -> tuple[PremiseScope, dict[str, Place]]:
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


def _counters(relation: Relation) -> set[str]:
    """The variables that must be integers for its sums to have a meaning."""
    ends: list[Expr] = [
        end for side in relation.sides for part in subtrees(side) if part.op == "Sum" for end in part.args[2:]
    ]
    terms = [term for end in ends for term in (end.args if end.op == "add" else (end,))]
    return {term.name for term in terms if term.op == "var"} & relation.free
