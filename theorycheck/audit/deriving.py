"""The claims that one passage comes to: its own, and those that connect it to the facts that it uses.

They tell the author where a proof breaks. They are not trusted to add up: `certifying` has the kernel check that.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from math import prod

from theorycheck.audit.covers import MAX_CHOICES, alternatives
from theorycheck.audit.facts import (
    Established,
    Instance,
    allowance,
    allowing,
    instantiate,
    instantiate_partly,
    localised,
    unmet,
)
from theorycheck.audit.hiding import as_decided, evaluations, unseen, variables_for
from theorycheck.audit.model import ASSUMPTION, CONCLUSION, Statement, Use, WrittenStep
from theorycheck.audit.spare_hypotheses import spared, without_inherited
from theorycheck.audit.steps import Step
from theorycheck.audit.terms import (
    as_goals,
    existence,
    hides_limit,
    hypotheses_of,
    is_asymptotic,
    is_property,
    is_vague,
    means_in,
    needs_limits,
    variables,
)
from theorycheck.audit.transitivity import outlines, route
from theorycheck.audit.written_constants import as_hypotheses
from theorycheck.constants.templates import hides_constant, template
from theorycheck.errors import InputError
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.traversal import subtrees


@dataclass(eq=False)
class Argument:
    """How a claim follows from some `instances`: by a `step` of its own, or else by putting their claims end to end.

    If it is one case of several, it is for the points where the `conditions` hold. The step's bound may have been
    loosened by a factor, the `allowance`.
    """

    instances: list[Instance]
    conditions: Sequence[Relation] = ()
    step: Step | None = None
    allowance: Expr | None = None
    folded: Claim | None = None  # The step's claim before its opaque symbols were unfolded.

    @property
    def facts(self) -> list[Relation]:
        """The claims of the instances."""
        return [instance.claim for instance in self.instances if instance.claim]


@dataclass
class Derived:
    """The proof of one passage. Its claim follows by the `argument` or, if there are `cases`, by each of those.

    `hypotheses` are those that it takes from the statement and the symbols, and `relevant` those of them that share a
    variable with a claim. `connections` has each claim that is needed on the way, at each of its uses.
    """

    statement: Statement
    passage: WrittenStep
    argument: Argument = field(default_factory=lambda: Argument([]))
    cases: list[Argument] = field(default_factory=list)
    steps: dict[str, Step] = field(default_factory=dict)
    connections: list[Step] = field(default_factory=list)
    hypotheses: dict[Relation, None] = field(default_factory=dict)
    relevant: set[Relation] = field(default_factory=set)


class Derivation:
    """Fills in the proof of one passage. `find` gives the fact that a use refers to."""

    def __init__(self, statement: Statement, passage: WrittenStep, find: Callable[[Use], Established]) -> None:
        self.statement, self.passage, self.scope, self.find = statement, passage, passage.scope, find
        self.derived = Derived(statement, passage)
        self.given = (*statement.given, *passage.given)
        self.limit = next((each for each in self.given if each.is_limit), None)
        self.is_conclusion = passage is statement.conclusion
        self.assumes = {*statement.assumes, *passage.assumes}

    def derive(self) -> Established:
        """Make the steps of a passage that is no chain, and return what they establish."""
        passage, argument = self.passage, self.derived.argument
        for use in passage.using:
            self._use(use, argument)
        if passage.is_assumed and passage.claim:
            assumed = self._placed(self.scope.claim, passage.claim, self.statement.behind(passage))
            self.derived.hypotheses |= dict.fromkeys(hypotheses_of(assumed))
        if passage.is_assumed:
            self._meet_lemmas(argument)
        if passage.basis == ASSUMPTION:
            return self._established()
        if passage.cases:
            self._by_cases(argument)
        elif passage.claim and not (
            self.is_conclusion and not passage.unfolds and self._outlined(passage.id, passage.claim, argument)
        ):
            self._own_claim(passage.id, passage.claim, argument)
        elif passage.claim is None and passage.basis != "claimed":
            self._add(self._step(passage.id, None))
        return self._established()

    def join(self, links: Sequence[Established]) -> Established:
        """Make the steps that compose the links of a chain, and return what the chain establishes."""
        passage, symbols = self.passage, [link.claim.symbols[0] for link in links if link.claim]
        assert passage.claim
        facts = [link.claim for link in links if link.claim]
        if len(facts) > 1:
            has_limit = any(map(hides_limit, facts))
            ends = [self._claim(passage.claim, facts, ())] if has_limit else outlines(symbols, passage.claim.symbols[0])
            for claim in ends:
                self._connect(f"{passage.id}.ends", claim, "the links compose", is_outline=True)
        self.derived.argument.instances = [
            instantiate(link, Use(link.node, passage.place), self.scope) for link in links
        ]
        self.derived.hypotheses |= dict.fromkeys(need for link in links for need in link.requires)
        self.assumes.update(*(link.assumes for link in links))
        return replace(self._established(), depends=frozenset().union(*(link.depends for link in links)))

    def _established(self) -> Established:
        passage = self.passage
        conditions = self.statement.given if self.is_conclusion else passage.given
        own = [*conditions, *filter(None, [passage.claim])]
        about, moved = self._about(own), self.scope.ranges(own)
        requires = dict.fromkeys(
            (*self.scope.in_force(about, self.given), *self.derived.hypotheses, *conditions, *moved)
        )
        self.derived.hypotheses = requires
        # The user need not supply a helper symbol whose declared range involves no other, nor an opaque value's range.
        names = self.scope.names
        if self.is_conclusion:
            # Nor what defines a part of the model of which only the proof speaks.
            stated = about | names(self.given)
            inner = self.scope.particular(names(requires)) - stated - names(self.scope.standing(stated))
            defining = {h for name in inner for h in self.scope.symbols[name].given if name in names([h])}
            requires = dict.fromkeys(h for h in requires if h not in defining)
        tied = about | names(h for h in requires if len(names([h])) > 1 or h in self.given)
        elsewhere = set(self.scope.ranges(list(requires))).difference(moved, self.given)
        kept = tuple(h for h in requires if names([h]) <= tied and h not in elsewhere)
        arguments = (self.derived.argument, *self.derived.cases)
        used = (each.fact for argument in arguments for each in argument.instances if each.claim)
        has_prose = passage.is_assumed or any(fact.has_prose for fact in used)
        assumes, depends = frozenset(self.assumes), self._fixed(tied) if self.limit in kept else passage.depends
        return Established(passage.id, passage.claim, kept, conditions, self.scope, assumes, depends, has_prose)

    def _about(self, relations: Sequence[Relation]) -> frozenset[str]:
        """Their names. A limit bears on every hidden constant, since it says what that may depend on."""
        is_limited = self.limit and any(map(is_asymptotic, relations))
        return self.scope.names([*relations, *([self.limit] if self.limit and is_limited else [])])

    def _fixed(self, names: Iterable[str]) -> frozenset[str]:
        """Those of the names on which a hidden constant or a threshold may depend here."""
        if self.limit is None:
            return self.passage.depends.intersection(names)
        return frozenset(names) - self.scope.moving(self.limit, names)

    def _placed(self, make: Callable[..., Claim], *arguments: object) -> Claim:
        """The claim that is made, or an error at the passage."""
        try:
            return make(*arguments)
        except InputError as error:
            raise self.passage.place.error(str(error)) from None

    def _instance(self, use: Use) -> Instance:
        fact = self.find(use)
        if fact.has_prose and fact.node.partition(".")[0] != self.statement.id:
            fact = spared(fact, use)
        self.assumes |= fact.assumes
        claim, stated = self.passage.claim, [*self.given, *filter(None, [self.statement.claim])]
        plain = variables([*filter(None, [claim])]).union(*(value.free for value in use.values.values()))
        present = variables(stated) | (plain - self.scope.opaque(plain))
        try:
            instance = instantiate(fact, use, self.scope, present)
        except InputError as error:
            # What prose inherits from its statement may have no reading here. That is a gap, and no fault of the file.
            instance = instantiate(without_inherited(fact, use), use, self.scope, present)
            self._add_gap(use, str(error), ", inherited from its statement")
        extra = sorted(instance.depends - self._fixed(instance.depends))
        is_eventual = any(map(is_asymptotic, instance.needs))
        if extra and (is_eventual or (claim and is_asymptotic(claim))):
            advice = "which is not fixed here" if self.limit else "which is not listed under 'depends'"
            hidden = "threshold" if is_eventual else "constant"
            raise use.place.error(f"the {hidden} in '{use.target}' depends on '{extra[0]}', {advice}")
        return instance

    def _add_gap(self, use: Use, reason: str, why: str = "") -> None:
        """A connection that nothing can prove."""
        step = self._step(f"{self.passage.id}.needs.{use.target}", None)
        where = f"{step.where}: hypothesis of {use.target}{why}"
        self.derived.steps[step.id] = replace(step, where=where, place=use.place, role="connection", note=reason)

    def _use(self, use: Use, argument: Argument) -> None:
        instance = self._instance(use)
        if use.locality:
            fixed = [need for need in instance.needs if not use.locality.moves(need)]
            known = [each for each in self._known(fixed, argument) if not use.locality.moves(each)]
            instance = localised(instance, use, self.scope, known)
        self._meet(use, instance, argument)
        if self.statement.claim is None:
            self._meet_without_certificate(use, instance, argument)
        argument.instances.append(instance)

    def _meet_without_certificate(self, use: Use, instance: Instance, argument: Argument) -> None:
        """What no step can claim is left to the statement's certificate. If there is none, it must be plain."""
        given = [*self._ambient(self.scope.names(instance.needs), ()), *argument.facts]
        for need in filter(is_property, unmet(instance.needs, given)):
            self._add_gap(use, f"{need} is not among the hypotheses.")
        written = [*self.statement.hypotheses, *self.given, *argument.facts, *filter(None, [self.passage.claim])]
        for mean in means_in([*instance.needs, *filter(None, [instance.claim])]) - means_in(written):
            self._add_gap(use, f"{mean} may not exist; list {mean} < oo under `given`.")

    def _meet_lemmas(self, argument: Argument) -> None:
        """Prose applies its lemmas to the symbols of its own statement, so their hypotheses on those must hold."""
        written = [*self.statement.hypotheses, *self.passage.given, *filter(None, [self.statement.claim])]
        present = self.scope.names([*written, *filter(None, [self.passage.claim])])
        quantities = [self.scope.symbols[name] for name in self.scope.opaque(present)]
        present = present.union(*(symbol.arguments for symbol in quantities if not symbol.depends_on_all))
        regimes: dict[frozenset[str], dict[tuple[Relation, ...], None]] = {}
        for use in self.passage.lemmas:
            instance = instantiate_partly(self.find(use), use, self.scope, present)
            if instance.fact.node.partition(".")[2] in ("", CONCLUSION):
                self.assumes |= instance.fact.assumes
                self._meet(use, instance, argument)
                continue
            # Steps with different conditions on the same symbols are regimes. Prose may pass to their edges.
            known = [*self._ambient(variables(instance.conditions), ()), *as_hypotheses(argument.facts, self.scope)]
            own = unmet((link for condition in instance.conditions for link in condition.comparisons()), known)
            regimes.setdefault(variables(own), {})[tuple(map(_with_edge, own))] = None
            self._meet_inherited(use, instance, replace(argument, conditions=own))
        for names, cases in regimes.items():
            if names:
                self._cover(list(cases), argument.facts)

    def _meet_inherited(self, use: Use, instance: Instance, argument: Argument) -> None:
        """A step that prose uses just as it stands must hold here. It may not need all its statement's hypotheses."""
        written, claim = instance.fact.claim, instance.claim
        if not (written and claim and written.free <= instance.values.keys()):
            return
        needs = unmet(instance.needs, [*self._ambient(variables(instance.needs), ()), *argument.conditions])
        if needs and not hides_constant(claim):
            needs = [claim]
        self._meet(use, replace(instance, needs=tuple(needs)), argument)

    def _known(self, needs: Sequence[Relation], argument: Argument) -> list[Relation]:
        """The hypotheses that bear on the needs, and the facts so far."""
        ambient = self._ambient(self._about(needs), argument.conditions, needs)
        return [*ambient, *argument.conditions, *(fact for fact in argument.facts if not hides_constant(fact))]

    def _meet(self, use: Use, instance: Instance, argument: Argument) -> None:
        """Make the steps that meet the needs of a use."""
        known = self._known(instance.needs, argument)
        needs = unmet(instance.needs, known)
        for need in filter(is_vague, needs):
            self._add_gap(use, f"{need} is not among the hypotheses.")
        needs = [need for need in needs if not (is_vague(need) or is_property(need))]
        values = [value for value in instance.formulas if not self.scope.is_structured(Relation((value,), ()))]
        values = [value for value in values if not instance.locality.bears_on(Relation((value,), ()), self.scope)]
        name, why = f"{self.passage.id}.needs.{use.target}", f"hypothesis of {use.target}"
        for need in (*existence(values, [*known, *needs]), *as_goals(needs)):
            self._connect(name, self._claim(need, argument.facts, argument.conditions), why, use)

    def _by_cases(self, shared: Argument) -> None:
        passage = self.passage
        assert passage.claim
        for use in passage.cases:
            conditions = self._instance(use).conditions
            if any(is_asymptotic(each) or self.scope.is_random(each) for each in conditions):
                raise use.place.error(f"a case cannot be random or asymptotic, as that of '{use.target}' is")
            links = (link for condition in conditions for link in condition.comparisons())
            case = unmet(links, self._ambient(variables(conditions), ()))
            self.derived.cases.append(argument := Argument(list(shared.instances), case))
            self._use(use, argument)
            name = f"{passage.id}.case.{use.target}"
            if not self._outlined(name, passage.claim, argument):
                self._own_claim(name, passage.claim, argument)
        self._cover([argument.conditions for argument in self.derived.cases], shared.facts)

    def _cover(self, cases: Sequence[Sequence[Relation]], facts: Sequence[Relation]) -> None:
        if prod(map(len, cases)) > MAX_CHOICES:
            raise self.passage.place.error("these cases have too many conditions; split them in two rounds")
        name = f"{self.passage.id}.cover"
        sides = [side for case in cases for comparison in case for side in comparison.sides]
        for need in existence(sides, self._ambient(frozenset().union(*(side.free for side in sides)), ())):
            self._connect(name, self._claim(need, facts, ()), "the cases' conditions have values")
        for goal, failed in alternatives(cases):
            path = route(goal, failed)
            for claim in outlines(path, goal.symbols[0]) if path else [self._claim(goal, facts, failed)]:
                self._connect(name, claim, "the cases cover", excludes=True)

    def _outlined(self, name: str, goal: Relation, argument: Argument) -> bool:
        """Whether the goal is the facts put end to end; if so, make the steps that say that they compose."""
        links, facts = goal.comparisons(), [fact for fact in argument.facts if not hides_limit(fact)]
        if hides_limit(goal) and goal in argument.facts:
            links = facts = [Relation(goal.sides[:1] * 2, ("==",))]
        paths = [path for link in links if (path := route(link, facts))]
        if len(paths) < len(links) or self.passage.basis != "claimed":
            return False
        self._ambient(self._about([goal, *argument.facts]), ())
        for link, path in zip(links, paths, strict=True):
            for claim in outlines(path, link.symbols[0]):
                self._connect(name, claim, "the claim follows", is_outline=True)
        return True

    def _own_claim(self, name: str, goal: Relation, argument: Argument) -> None:
        passage, facts, case = self.passage, argument.facts, argument.conditions
        if "!=" in goal.symbols and not self.scope.is_structured(goal):
            raise passage.place.error("a claim cannot use !=; write abs(a - b) > 0")
        if is_property(goal) and not passage.is_assumed:
            raise passage.place.error(f"{goal} can be assumed, cited or argued, but no step can prove it")
        stated = self.statement.given if self.is_conclusion else ()
        # A fact about the model counts, whatever it shares with the goal.
        on_model = [fact for fact in facts if self.scope.particular(self.scope.names([fact]))]
        claim = self._claim(goal, facts, case, (*stated, *passage.given, *on_model))
        is_plain = not needs_limits(goal, claim.given)
        if hides_constant(goal) and is_plain and passage.basis == "claimed":
            try:
                template(claim)
            except InputError as error:
                raise passage.place.error(str(error)) from None
        parts = {part for tree in claim.trees for part in subtrees(tree)}
        hide = [formula for formula in passage.hide if formula in parts]
        for need in existence(hide, claim.given):
            self._connect(f"{name}.defined", self._claim(need, facts, case), "a hidden formula has a value")
        identities = (fact for fact in facts if fact in claim.given and not self.scope.opaque(fact.free))
        identities = (fact for fact in identities if not self.scope.is_structured(fact) and is_plain)
        step = self._step(name, claim, (*hide, *evaluations(identities)))
        assert step.claim
        if passage.unfolds:
            argument.folded = claim
            unfolded = self._placed(self.scope.unfolded, claim)
            # The formulas may bring in numbers with ranges of their own.
            self._ambient({name for name in unfolded.variables if self.scope.symbols[name].is_number}, ())
            argument.step = self._add(replace(step, claim=unfolded, is_loose=True))
            return
        constants = frozenset(claim.variables).intersection(step.claim.variables) - self.scope.symbols.keys()
        if passage.basis == "claimed" and (factor := allowance(goal, constants)):
            argument.allowance = factor
            step = replace(step, claim=replace(step.claim, statement=allowing(step.claim.statement, factor)))
        is_loose = step.is_loose or not self.scope.symbols.keys() >= set(claim.variables)
        argument.step = self._add(replace(step, is_loose=is_loose, depends=passage.depends | constants))

    def _ambient(
        self, names: Iterable[str], others: Sequence[Relation], about: Sequence[Relation] = ()
    ) -> tuple[Relation, ...]:
        """The hypotheses in force that bear on the names, when the others are known too."""
        moved = self.scope.ranges([*self.given, *others, *about])
        found = self.scope.in_force(names, (*self.given, *moved, *others))
        standing = self.scope.standing(self.scope.names(found))
        ambient = tuple(h for h in found if h in self.given or h in standing or h in moved)
        self.derived.hypotheses |= dict.fromkeys(ambient)
        self.derived.relevant.update(ambient)
        return ambient

    def _claim(
        self, goal: Relation, facts: Sequence[Relation], case: Sequence[Relation], stated: Sequence[Relation] = ()
    ) -> Claim:
        """The goal under the hypotheses that bear on it, and under the `stated` ones in any event."""
        known = [*case, *as_hypotheses(facts, self.scope)]
        model = self.scope.particular(self.scope.names(stated))
        moved = [h for h in self._ambient(self._about([goal]) | model, known, [goal]) if not h.is_scalar]
        given = self.scope.in_force(self._about([goal, *stated]) | model, (*self.given, *moved, *known))
        given = self._without_idle(given, [goal, *stated], known)
        return Claim(goal, given, self.scope.integers(self.scope.names([goal, *given])))

    def _without_idle(
        self, given: Sequence[Relation], written: Sequence[Relation], known: Sequence[Relation]
    ) -> tuple[Relation, ...]:
        """A hypothesis on the model is kept only if what is written or used speaks of all its parts."""
        used = [*written, *(fact for fact in known if fact in given)]
        parts = self.scope.particular(self.scope.names(used))
        return tuple(each for each in given if self.scope.particular(self.scope.names([each])) <= parts)

    def _add(self, step: Step) -> Step:
        """List the step that is the passage's own."""
        passage = self.passage
        legend = [f"Here {name} stands for {formula}." for name, formula in step.standing_for.items()]
        self.derived.steps[step.id] = step = replace(
            step,
            role="connection" if passage.cases else "step",
            basis=passage.basis,
            text=passage.text,
            note=" ".join([passage.note, *legend]).strip(),
            seconds=passage.seconds,
            is_stated=passage.is_stated and not passage.cases,
            excerpt=passage.excerpt,
        )
        return step

    def _connect(
        self,
        name: str,
        claim: Claim,
        why: str,
        use: Use | None = None,
        is_outline: bool = False,
        excludes: bool = False,
    ) -> None:
        step = self._step(name, claim)
        where, place = f"{step.where}: {why}", use.place if use else step.place
        step = replace(step, where=where, place=place, role="connection", excludes=excludes)
        if is_outline:
            legend = "" if claim.is_asymptotic else "Here a0, a1 and so on stand for the sides of the links, in order."
            step = replace(step, is_loose=True, is_outline=True, note=legend)
        self.derived.connections.append(step)
        if all(other.claim != step.claim for other in self.derived.steps.values()):
            self.derived.steps[step.id] = step

    def _step(self, name: str, claim: Claim | None, hide: Iterable[Expr] = ()) -> Step:
        """A step with a name of its own, whose claim has variables for the hidden formulas and for all applications."""
        passage, statement = self.passage, self.statement
        detail = passage.where or ("" if self.is_conclusion else f"step {passage.id.partition('.')[2]}")
        where = f"{statement.title}, {detail}" if detail else statement.title
        names = (f"{name}.{number}" if number > 1 else name for number in count(1))
        name = next(free for free in names if free not in self.derived.steps)
        step = Step(name, statement.id, where, passage.place, self.scope, None)
        if claim is None:
            return step
        hidden = variables_for((*hide, *unseen(claim, self.scope)), claim, self.scope)
        is_cut = claim.is_asymptotic and any(map(self.scope.is_structured, claim.given))
        claim = self._placed(as_decided, claim, hidden, self.scope, passage.depends)
        assert claim
        # A hypothesis in prose may exclude any witness.
        unspecified = self.scope.unspecified(claim.names) | self.scope.particular(self.scope.names(self.given))
        is_loose = bool(hidden or is_cut or unspecified or statement.assumes or passage.assumes)
        standing_for = {variable.name: formula for formula, variable in hidden.items()}
        return replace(step, claim=claim, is_loose=is_loose, standing_for=standing_for)


def _with_edge(comparison: Relation) -> Relation:
    return Relation(comparison.sides, ({"<": "<=", ">": ">="}.get(comparison.symbols[0], comparison.symbols[0]),))
