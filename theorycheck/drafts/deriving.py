"""The steps that algebra alone leaves open, examined with the facts around them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from hashlib import sha256

from theorycheck import parallel
from theorycheck.audit.excerpts import Edit, Sourced, Suspicion
from theorycheck.audit.notes import code_digest
from theorycheck.audit.runner import Runner
from theorycheck.drafts.derivations.asking import Asker
from theorycheck.drafts.derivations.certifying import Certifier
from theorycheck.drafts.derivations.citing import Citation
from theorycheck.drafts.derivations.copying import miscopied
from theorycheck.drafts.derivations.examining import Answer, Outlook, examine
from theorycheck.drafts.derivations.goals import Basis, Question, Standing
from theorycheck.drafts.derivations.ledger import Said
from theorycheck.drafts.derivations.proving import Derivation
from theorycheck.drafts.derivations.shapes import idle_index, loose_index, odd_shape
from theorycheck.drafts.derivations.typesetting import latex
from theorycheck.drafts.draft_steps import Caveat, DraftStep
from theorycheck.drafts.premise_scope import Origin
from theorycheck.drafts.source_edits import edit_of, with_sign
from theorycheck.drafts.walk import Draft
from theorycheck.places import Place
from theorycheck.search.result import Result

_HAS_VALUE = "both sides have a value"
_UNSHOWN, _ODD_WEIGHT = "it is not shown by the facts that were found", 6
_ROUTE, _TIME_LIMITS = "route", 10


@dataclass(frozen=True)
class Derived:
    """What the examination of a step gave. The `results` prove it, or the one of them refutes it.

    `spellings` gives the LaTeX of the names in their claims. A suspect has the hypotheses of its proof once mended.
    """

    results: tuple[Result, ...] = ()
    spellings: Mapping[str, str] = field(default_factory=dict)
    hypotheses: tuple[Sourced, ...] = ()
    assumed: tuple[Sourced, ...] = ()
    suspicion: Suspicion | None = None
    edit: Edit | None = None
    missing: str = ""
    outlook: Outlook = Outlook.DOUBTFUL
    # Where the same argument has already claimed just this.
    repeats: Place | None = None

    @property
    def is_doubtful(self) -> bool:
        """Whether nothing was found for the step or against it."""
        return replace(self, missing="") == Derived()

    @property
    def rests_on(self) -> frozenset[Place]:
        """The places of its hypotheses."""
        return frozenset(each.place for each in self.hypotheses if each.place)


def derive(draft: Draft, steps: Sequence[DraftStep], refuted: Sequence[bool], runner: Runner) -> list[Derived | None]:
    """The outcome for each step that can be read as a comparison by size. Some are `refuted` already."""
    asker, ledger, seconds = Asker(draft.sources), draft.sources.ledger, runner.settings.seconds
    asked = [
        asker.question(ledger.said[step.chain], step.link, _standing(step, ledger.said[step.chain])) for step in steps
    ]
    asked = [
        each and (replace(each[0], is_refuted=is_false), each[1]) for each, is_false in zip(asked, refuted, strict=True)
    ]
    answers = _answers({each[0]: None for each in asked if each}, runner, seconds)
    found = {
        (step.chain, step.link): _derived(answers[each[0]], *each, ledger.said[step.chain], step, draft)
        for step, each in zip(steps, asked, strict=True)
        if each
    }
    links = (step for step, each in zip(steps, asked, strict=True) if each and each[0].standing and step.is_shown)
    doubtful = {(step.chain, step.link) for step in links if found[step.chain, step.link].is_doubtful}
    for chain, link in sorted(each for each in doubtful if (each[0], each[1] + 1) in doubtful):
        if sign := miscopied(*filter(None, ledger.said[chain].sides[link : link + 3])):
            found[chain, link] = Derived(suspicion=Suspicion((_UNSHOWN, sign), _ODD_WEIGHT))
    return [found.get((step.chain, step.link)) for step in steps]


def _answers(questions: Iterable[Question], runner: Runner, seconds: float) -> dict[Question, Answer]:
    """A question that an earlier run left open is not examined again, and one that it proved takes the same route."""
    version = code_digest("drafts", "search")
    keys = {each: ("question", version, str(seconds), sha256(repr(each).encode()).hexdigest()) for each in questions}
    notes = {each: (runner.notes.get(key) or "").partition(" ")[::2] for each, key in keys.items()}
    outlooks = {each.value: each for each in Outlook}
    answers = {
        each: Answer(missing=rest, outlook=outlooks[word]) for each, (word, rest) in notes.items() if word in outlooks
    }
    due = {each: replace(each, route=_route(notes[each][1])) for each in keys if each not in answers}
    job = partial(examine, Certifier(runner.notes, code_digest("search")), seconds)
    for each, answer in zip(
        due, runner.map(job, due.values(), _TIME_LIMITS * max(seconds, 1), "examining"), strict=True
    ):
        answers[each] = found = Answer() if isinstance(answer, parallel.Stopped) else answer
        if not found.slip and not notes[each][0]:
            note = f"{found.outlook.value} {found.missing}" if found.route is None else f"{_ROUTE} {found.route}"
            runner.notes.keep(keys[each], note)
    return answers


def _route(note: str) -> tuple[int, ...] | None:
    return tuple(map(int, re.findall(r"\d{1,4}", note))) if note else None


def _standing(step: DraftStep, said: Said) -> Standing:
    is_chain = len(said.signs) > 1
    is_claimed = step.is_asserted or (said.mention.is_derivation and not step.is_given and not said.block.assumes_all)
    if not is_claimed or step.caveat in (Caveat.EXCEPTED, Caveat.NARROWED) or not (step.is_shown or is_chain):
        return Standing.UNCLAIMED
    if step.caveat is Caveat.INDIRECT and not is_chain:
        return Standing.UNCLAIMED
    if step.is_given or not step.is_shown:
        return Standing.PASSING
    return Standing.LINK if is_chain or step.origin is Origin.PROOF else Standing.DISPLAYED


def _derived(
    answer: Answer, question: Question, cited: list[Citation], said: Said, step: DraftStep, draft: Draft
) -> Derived:
    is_claimed = question.standing > Standing.UNCLAIMED and step.is_shown
    if idle := idle_index(said, question.relation):
        return Derived(suspicion=Suspicion((idle,), _ODD_WEIGHT) if is_claimed else None)
    earlier = [each for each in cited if each.is_argued and {*each.fact.relation.args} == {*question.relation.args}]
    if answer.derivation:
        proved = _proved(answer.derivation, cited, question.provisos)
        same = (each.place for each in earlier if each.fact.relation == question.relation)
        repeats = next((place for place in same if place in proved.rests_on), None)
        return Derived(repeats=repeats) if repeats else proved
    slip, sign = answer.slip, said.mention.statement.signs[step.link]
    if slip and earlier and not slip.change:  # An argument may show one order and then the other.
        return Derived()
    if slip is None and is_claimed and (loose := loose_index(said, step.link)):
        return Derived(suspicion=Suspicion((loose,), _ODD_WEIGHT))
    if slip is None and is_claimed and (odd := odd_shape(said, step.link)):
        return Derived(suspicion=Suspicion((_UNSHOWN, odd), _ODD_WEIGHT))
    if slip is None:
        return Derived(missing=answer.missing, outlook=answer.outlook)
    edit = None
    if slip.change:
        edit = edit_of(slip.change, sign, draft.texts)
    elif slip.derivation and not (question.is_refuted and _runs_with_its_chain(said, step.link)):
        edit = with_sign(sign, slip.sign, draft.texts)
    if slip.refutation:
        return replace(_proved(slip.refutation, cited, question.provisos), edit=edit)
    mended = _proved(slip.derivation, cited, question.provisos) if slip.derivation else Derived()
    return replace(mended, results=(), suspicion=Suspicion(slip.signs, slip.weight), edit=edit)


def _runs_with_its_chain(said: Said, link: int) -> bool:
    """Whether another link is an inequality in the same direction, so that to turn this one would break the chain."""
    directions = [sign[:1] for sign in said.signs]
    return directions[link] in ("<", ">") and directions.count(directions[link]) > 1


def _proved(derivation: Derivation, cited: Sequence[Citation], provisos: Sequence[str]) -> Derived:
    hypotheses, assumed = list[Sourced](), list(map(Sourced, (*provisos, *derivation.assumed)))
    for given in derivation.used:
        text = _HAS_VALUE if given.basis is Basis.VALUE else latex(given.condition)
        if given.fact is not None:
            citation = cited[given.fact]
            (assumed if given.basis is Basis.LENT else hypotheses).extend(
                [Sourced(text, citation.place)] * bool(citation.place)
            )
            assumed += _provisos(citation, text)
        elif given.basis not in (Basis.CERTAIN, Basis.FACT):
            assumed.append(Sourced(text))
    stated, unstated = (tuple(dict.fromkeys(each)) for each in (hypotheses, assumed))
    return Derived(tuple(derivation.results), derivation.spellings, stated, unstated)


def _provisos(citation: Citation, instance: str) -> Iterator[Sourced]:
    if citation.proviso:
        yield Sourced(citation.proviso)
    if citation.place and not citation.is_general and instance != latex(citation.fact.relation):
        yield Sourced(f"line {citation.place.line} holds for these values of its variables")
