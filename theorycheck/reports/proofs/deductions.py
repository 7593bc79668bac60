"""The words for a deduction. Each sentence states what the kernel learns while it replays the moves."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Self

from theorycheck.kernel.algebra import Poly, TooLarge
from theorycheck.kernel.context import Context
from theorycheck.kernel.deduction import Known
from theorycheck.kernel.goals import DEDUCE, Lemma, Proof
from theorycheck.kernel.moves.lemmas import Adaptation
from theorycheck.kernel.spelling import canonical
from theorycheck.reports.proofs.document import Phrase, in_full, listed, phrase, prefixed, size_of
from theorycheck.reports.proofs.goals import stated_fact
from theorycheck.reports.proofs.lemmas import source, steps_of
from theorycheck.reports.proofs.rules import LARGEST, LONGEST, Narrator
from theorycheck.search.by_hand.terms import without_idle_parts
from theorycheck.search.structured.atoms import Atoms, atoms_of
from theorycheck.syntax.claim import ANY, SIGNS, SYMBOLS, Claim, Relation
from theorycheck.syntax.expr import ONE, ZERO, Expr, infinity, node, var
from theorycheck.syntax.operators import Sort
from theorycheck.syntax.traversal import rebuild, subtrees

_REASONS = {
    "instance": "In particular, ",
    "somewhere": "In particular, ",
    "cases": "In both cases, ",
    "exchange": "Substituting, ",
    "divide": "Splitting the range, ",
    "swap": "Exchanging the order, ",
    "renumber": "Moving the index, ",
    "vanishes": "A nonnegative variable of mean 0 vanishes, so almost surely ",
    "tower": "By the tower property, ",
    "separate": "As functions of disjoint groups of independent variables are independent, ",
    "factorise": "By independence, ",
    "ignore": "By independence, ",
    "relabel": "As the variables are independent with one law, ",
    "support": "By the definition of the law, ",
    "toss": "Averaging over the two values, ",
    "reflect": "By the symmetry of the law, ",
    "integrate": "By the definition of the mean under this law, ",
    "tabled": "By a standard formula for this law, ",
    "integrands": "Integrating, ",
    "layers": "By Tonelli's theorem, ",
}
# These only show that something has a value.
_ABOUT_VALUES = ("terms", "points", "dominated", "squeeze", "weighted")
# What these conclude has just been said, or is a definition that the sentence which uses it will quote.
_SILENT = ("aside", "every", "anywhere", "indicator", "length", "variance", "short")
_ALGEBRA = ("claim", "replace", "drop", "forget", "rewrite", "have")


@dataclass
class _Story:
    """What all scopes of one deduction share. `facts` are the lemmas about real numbers that need a proof.

    `said` is what the reader has been told in this scope, `last` is what the last sentence said, and
    `cited` gives the lemma from which a fact came.
    """

    narrator: Narrator
    atoms: Atoms
    facts: list[Lemma] = field(default_factory=list)
    said: frozenset[Expr] = frozenset()
    last: tuple[Expr, ...] = ()
    cited: dict[Expr, Lemma] = field(default_factory=dict)
    is_cut: bool = False


class _Telling(Known):
    """What is known in one scope. `news` is what it has learnt since it was last asked."""

    story: _Story
    news: tuple[Expr, ...] = ()
    within: Proof | None = None

    def assuming(self, *cases: Relation) -> Self:
        news, self.news = self.news, ()
        branch = super().assuming(*cases)
        self.news = news
        return branch

    def learn_condition(self, condition: Expr) -> None:
        super().learn_condition(condition)
        self.news = (*self.news, canonical(condition))

    def run(self, moves: Iterable[Proof]) -> None:
        moves, writer = tuple(moves), self.story.narrator.writer
        if self.story.is_cut or (self.within is not None and _is_about_values(self.within)):
            self.within = self.within or Proof("terms")
            super().run(moves)
            return
        said, is_inline = self.story.said, self.within is not None and self.within.rule == "aside"
        with nullcontext() if is_inline else self._section(moves):
            self.story.last = self.story.last if is_inline else ()
            for move in moves:
                self.news, self.within = (), move
                writer.has_side_conditions |= _is_about_values(move)
                super().run([move])
                self._report(move, is_last=move is moves[-1] and not is_inline)
            if writer.is_under_heading and not is_inline:
                writer.say("This is immediate from the facts above.")
        if not is_inline:
            self.story.said, self.story.last = said, ()

    def _section(self, moves: tuple[Proof, ...]) -> AbstractContextManager[object]:
        move, writer = self.within, self.story.narrator.writer
        if move is None:
            return nullcontext()
        if move.rule == "cases":
            return writer.section("Case", self._worded(self.news[0]))
        binder, name = move.arguments[:2]
        ends = (binder.args[0] if move.rule == "integrands" else binder).args[2:]
        scope = phrase("for each {} from {} to {}", var(name), *ends)
        if move.rule not in ("every", "anywhere"):
            return writer.section("Step", ("the integrand ", *scope))
        term = self._worded(self.term(binder, var(name)))
        by = ", by induction" * (move.rule == "every" and _uses(moves, self.news[-1]))
        return writer.section("Step", phrase("{} {}{}", term, scope, by))

    def _report(self, move: Proof, is_last: bool) -> None:
        story, writer = self.story, self.story.narrator.writer
        news = (part for fact in self.news for part in (fact.args if fact.op == "and" else (fact,)))
        facts = [
            fact
            for fact in dict.fromkeys(map(self._worded, filter(self._is_worth_saying, news)))
            if fact not in story.said
        ]
        if story.is_cut or not facts or (move.rule in _SILENT and not is_last) or _is_about_values(move):
            return
        if move.rule in ("aside", "every", "anywhere") or (self._only_rearranges(move) and not is_last):
            return
        story.said |= {*facts}
        if writer.length > LONGEST:
            story.is_cut = True
            writer.say("Machine check: the rest of the deduction has a formal proof that is too long to show.")
        elif size_of(*facts) > 2 * LARGEST:
            writer.say("Machine check: a step with a long formula is left out here.")
        else:
            shown = ["we have a contradiction" if fact is node("<", ZERO, ZERO) else fact for fact in facts]
            writer.say("{}{}.", self._reason(move), listed(shown))
        story.last = tuple(facts)

    def _premises(self, move: Proof) -> list[Expr]:
        lemma, values = move.arguments
        table = dict(zip(lemma.claim.variables, values, strict=True))
        facts = Adaptation(self, lemma, table).hypotheses()
        return list(
            dict.fromkeys(self._worded(fact) for fact in facts if len({*fact.args}) > 1 or fact.op not in SIGNS)
        )

    def _only_rearranges(self, move: Proof) -> bool:
        """Whether it moves the terms of one fact, which a reader does unasked."""
        if move.rule == "combine":
            return bool(move.arguments[1] == (ONE,))
        return _is_step(move) and len(self._premises(move)) == 1 and _is_linear(move.arguments[0].claim)

    def _reason(self, move: Proof) -> str | Phrase:
        match move.rule, move.arguments:
            case _ if self._only_rearranges(move) and self.story.last:
                return "So "
            case "apply", (lemma, _) if _is_step(move):
                return self._by_algebra(lemma, self._premises(move))
            case "apply" | "adapt", (lemma, *_):
                is_stated = lemma in self.story.cited.values()
                self.story.cited[self.news[-1]] = lemma
                if is_stated:
                    return phrase("As {} again, ", lemma.claim.statement)
                return phrase("We use that {} ({}). It gives ", in_full(lemma.claim), source(lemma))
            case "combine", (_, weights, facts):
                return self._by_adding(weights, facts)
            case "average", (means, *_):
                return "Summing, " if means[0].op == "Sum" else "Taking means, "
            case "obtain" | "direction", (*_, name):
                return phrase("Choose {} such that ", var(name))
            case "belongs", (kind, *_):
                return phrase("Since {}, we have ", kind)
        return _REASONS.get(move.rule, "By definition, ")

    def _by_adding(self, weights: tuple[Expr, ...], facts: tuple[Expr, ...]) -> str | Phrase:
        names = ["this" if self.story.last == (fact,) else fact for fact in map(self._worded, facts)]
        pairs = zip(map(without_idle_parts, weights), names, strict=True)
        terms = [(fact,) if weight is ONE else phrase("{} (times {})", fact, weight) for weight, fact in pairs]
        if sum(size_of(*term) for term in terms) > 2 * LARGEST:
            return "Machine check: a long weighted sum of known facts gives "
        return prefixed("From " if len(terms) < 2 else "Adding up ", terms, ", we get ") or "Multiplying out, "

    def _by_algebra(self, lemma: Lemma, premises: list[Expr]) -> Phrase:
        others = [premise for premise in premises if premise not in self.story.last]
        if size_of(*others) > LARGEST:
            since: Phrase = ("From the facts above, ",)
        else:
            since = prefixed("With " if len(others) < len(premises) else "Since ", others, ", ")
        verb = "this gives " if others and len(others) < len(premises) else "we have "
        if _is_algebra(lemma):
            return (*since, verb) if since else ("Hence " if premises else "Plainly ",)
        if lemma not in self.story.facts:
            self.story.facts.append(lemma)
        fact = f"Fact {self.story.facts.index(lemma) + 1} below"
        return (*since, f"{fact} gives ") if since else (f"By {fact}, ",)

    def _is_worth_saying(self, fact: Expr) -> bool:
        """Bounds on an index, and that a formula has a value, are left out."""
        if fact.op not in SIGNS:
            return True
        is_about_indices = not atoms_of(fact) and bool(fact.free) and fact.free <= self.integers
        is_about_something = bool(fact.free or atoms_of(fact)) or self.is_absurd
        return fact.args[0] is not fact.args[1] and not is_about_indices and is_about_something

    def _worded(self, fact: Expr) -> Expr:
        if fact.op == "not" and fact.args[0].op in SIGNS:
            fact = node(SYMBOLS[ANY ^ SIGNS[fact.args[0].op]], *fact.args[0].args)
        if fact.op in SIGNS and fact.args[1] is ZERO and fact.args[0].op == "add" and self._is_number(fact.args[0]):
            fact = self._balanced(fact)
        return without_idle_parts(rebuild(fact, _as_probability))

    def _is_number(self, tree: Expr) -> bool:
        return self.sorts.of(tree) is Sort.NUMBER and not infinity(tree)

    def _balanced(self, fact: Expr) -> Expr:
        """A comparison of a sum with 0, with the negative terms on the other side."""
        atoms = self.story.atoms
        try:
            poly = atoms.poly(fact.args[0])
        except TooLarge:
            return fact
        left = Poly({powers: scale for powers, scale in poly.terms.items() if scale > 0})
        return node(fact.op, atoms.reveal(left.expr), atoms.reveal((left - poly).expr)) if poly else fact


def _as_probability(tree: Expr) -> Expr:
    is_probability = tree.op == "Expect" and tree.args[0].op == "Ind"
    return node("Prob", tree.args[0].args[0], *tree.args[1:]) if is_probability else tree


def _is_step(move: Proof) -> bool:
    """Whether it applies a lemma about real numbers that was made for the occasion."""
    return move.rule == "apply" and move.arguments[0].name == "step" and move.arguments[0].claim.is_scalar


def _is_linear(claim: Claim) -> bool:
    """Whether the statement is a multiple of a hypothesis."""
    context = Context.of()
    forms = [context.normal(fact.expr).primitive[1].expr for fact in (*claim.statement.facts(), *claim.hypotheses())]
    return forms[0] in forms[1:]


def _is_algebra(lemma: Lemma) -> bool:
    """Whether its proof only substitutes, and adds and multiplies known facts."""
    steps = list(steps_of(lemma.proof))
    parts = (part for step in steps if step.rule == "rewrite" for part in subtrees(step.arguments[0]))
    has_squares = any(part.op == "pow" and part.args[0].op == "add" for part in parts)
    return all(step.rule in _ALGEBRA for step in steps) and not has_squares


def _is_about_values(move: Proof) -> bool:
    return move.rule in _ABOUT_VALUES or (move.rule == "aside" and len(set(move.arguments[0].sides)) == 1)


def _uses(part: object, condition: Expr) -> bool:
    """Whether some move takes an instance of the condition."""
    if isinstance(part, Proof) and part.rule == "instance":
        return canonical(part.arguments[0]) is condition
    return isinstance(part, tuple) and any(_uses(item, condition) for item in part)


def _readable(claim: Claim) -> Claim:
    """With each comparison with 0 in a form that the kernel finds equal, and without a == a where a has a value."""

    def tidied(relation: Relation) -> Relation:
        [fact, *others] = relation.facts()
        return relation if others or ZERO not in relation.sides else stated_fact(fact, Context.of())

    given = [relation for relation in claim.given if len({*relation.sides}) > 1]
    context = Context.of(tuple(fact for relation in given for fact in relation.facts()))
    given += [
        relation for relation in claim.given if relation not in given and not context.is_defined(relation.sides[0])
    ]
    return replace(claim, statement=tidied(claim.statement), given=tuple(map(tidied, given)))


def tell_deduction(claim: Claim, moves: tuple[Proof, ...], narrator: Narrator) -> None:
    """The moves, and after them the proofs of the facts about real numbers that they use."""
    telling, writer = _Telling.of(claim), narrator.writer
    telling.story = story = _Story(narrator, Atoms(claim.names))
    start = writer.length
    telling.run(moves)
    if writer.length == start:
        writer.say("This is immediate from the hypotheses and the definitions.")
    for lemma in story.facts:
        assert lemma.proof is not None
        label, shown = f"Fact {story.facts.index(lemma) + 1}", _readable(lemma.claim)
        if writer.length > 1.5 * LONGEST:
            writer.close()
            writer.say(f"Machine check: from {label} on, the facts are steps about real numbers, with formal proofs.")
            break
        with writer.aside(label, in_full(shown)):
            narrator.claim(lemma.claim, lemma.proof, shown.statement)
    restated = story.cited.get(canonical(claim.statement.condition))
    if restated and restated.proof and restated.proof.rule == DEDUCE and not restated.name.startswith("step"):
        with writer.aside("Proof of that lemma", in_full(restated.claim)):
            tell_deduction(restated.claim, restated.proof.arguments[0], narrator)
