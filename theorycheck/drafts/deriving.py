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
from theorycheck.drafts.derivations.examining import Answer, examine
from theorycheck.drafts.derivations.goals import Basis, Question, Standing
from theorycheck.drafts.derivations.ledger import Said
from theorycheck.drafts.derivations.proving import Derivation
from theorycheck.drafts.derivations.shapes import odd_shape
from theorycheck.drafts.derivations.typesetting import latex
from theorycheck.drafts.draft_steps import Caveat, DraftStep
from theorycheck.drafts.premise_scope import Origin
from theorycheck.drafts.source_edits import edit_of, flip_of
from theorycheck.drafts.walk import Draft
from theorycheck.places import Place
from theorycheck.search.result import Result

_HAS_VALUE = "both sides have a value"
_UNSHOWN, _ODD_WEIGHT = "it is not shown by the facts that were found", 6
_OPEN, _TIME_LIMITS = "open ", 10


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

    @property
    def rests_on(self) -> frozenset[Place]:
        """The places of its hypotheses."""
        return frozenset(each.place for each in self.hypotheses if each.place)


def derive(draft: Draft, steps: Sequence[DraftStep], runner: Runner) -> list[Derived | None]:
    """The outcome for each step that can be read as a comparison by size."""
    asker, ledger, seconds = Asker(draft.sources), draft.sources.ledger, runner.settings.seconds
    asked = [
        asker.question(ledger.said[step.chain], step.link, _standing(step, ledger.said[step.chain])) for step in steps
    ]
    answers = _answers({each[0]: None for each in asked if each}, runner, seconds)
    return [
        each and _derived(answers[each[0]], *each, ledger.said[step.chain], step, draft)
        for step, each in zip(steps, asked, strict=True)
    ]


def _answers(questions: Iterable[Question], runner: Runner, seconds: float) -> dict[Question, Answer]:
    """A question that an earlier run left open is not examined again, and one that it proved takes the same route."""
    version = code_digest("drafts", "search")
    keys = {each: ("question", version, str(seconds), sha256(repr(each).encode()).hexdigest()) for each in questions}
    notes = {each: runner.notes.get(key) or "" for each, key in keys.items()}
    answers = {each: Answer(missing=note.removeprefix(_OPEN)) for each, note in notes.items() if note.startswith(_OPEN)}
    due = {each: replace(each, route=_route(notes[each])) for each in keys if each not in answers}
    job = partial(examine, Certifier(runner.notes, code_digest("search")), seconds)
    for each, answer in zip(
        due, runner.map(job, due.values(), _TIME_LIMITS * max(seconds, 1), "examining"), strict=True
    ):
        answers[each] = found = Answer() if isinstance(answer, parallel.Stopped) else answer
        if not found.slip and not notes[each]:
            runner.notes.keep(keys[each], _OPEN + found.missing if found.route is None else f"route {found.route}")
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
    if answer.derivation:
        return _proved(answer.derivation, cited)
    slip, sign = answer.slip, said.mention.statement.signs[step.link]
    if slip is None:
        odd = odd_shape(said, step.link) if question.standing > Standing.UNCLAIMED and step.is_shown else ""
        return Derived(suspicion=Suspicion((_UNSHOWN, odd), _ODD_WEIGHT)) if odd else Derived(missing=answer.missing)
    edit = (
        edit_of(slip.change, sign, draft.texts)
        if slip.change
        else flip_of(sign, draft.texts)
        if slip.is_flipped
        else None
    )
    if slip.refutation:
        return replace(_proved(slip.refutation, cited), edit=edit)
    mended = _proved(slip.derivation, cited) if slip.derivation else Derived()
    return replace(mended, results=(), suspicion=Suspicion(slip.signs, slip.weight), edit=edit)


def _proved(derivation: Derivation, cited: Sequence[Citation]) -> Derived:
    hypotheses, assumed = list[Sourced](), list(map(Sourced, derivation.assumed))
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
