"""From the kernel's verdicts on a step to what the author is told: proved, a slip, or a question."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from theorycheck.constants.repairs import Repair
from theorycheck.constants.templates import hides_constant
from theorycheck.drafts.deriving import Derived
from theorycheck.drafts.doubts import UNLINKED, doubt, is_setting, spelt, subject_matter
from theorycheck.drafts.draft_steps import DraftStep, Setting
from theorycheck.drafts.hypotheses import Hypothesis, claim_of
from theorycheck.drafts.premise_scope import Origin
from theorycheck.drafts.usual_ranges import excuses
from theorycheck.kernel.verdicts import refute, satisfies
from theorycheck.search.result import Result
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import ONE, Expr, node, number, var
from theorycheck.syntax.traversal import rebuild

MAX_GUESSES = 8
MAX_UNRANGED = 3
_SETTING = "it may only give a variable a value or a range"
FAILURES = ("refuted", "undefined")


@dataclass(frozen=True)
class StepFinding:
    """What became of a step. `result` is for the step under `hypotheses`, all of which the text states.

    A step with a `question` fails as it was read, but perhaps only for want of something that the author assumed:
    `holds_if`, where that is not empty, is proved to be enough. One with a `reason` is skipped.
    """

    step: DraftStep
    result: Result | None = None
    hypotheses: tuple[Hypothesis, ...] = ()
    reason: str = ""
    question: str = ""
    holds_if: tuple[Hypothesis, ...] = ()
    ends: Result | None = None
    repairs: tuple[Repair, ...] = ()
    is_restated: bool = False  # Whether the result is for the structured or asymptotic reading.
    derived: Derived = field(default_factory=Derived)

    @property
    def is_derived(self) -> bool:
        """Whether its result is for a part of it, under the facts around it."""
        return bool(self.derived.results)

    @property
    def kind(self) -> str:
        """The verdict, with suspects and questions told apart from the other unknown steps."""
        return "suspect" if self.derived.suspicion else "question" if self.question else self.verdict

    @property
    def verdict(self) -> str:
        """A verdict of the kernel, `unknown` (as a question is) or `skipped`."""
        if self.derived.suspicion:
            return "unknown"
        return "skipped" if self.reason or self.result is None else "unknown" if self.question else self.result.verdict


# A judge yields each claim that it wants decided, and is sent the result.
Judge = Generator[Claim, Result, StepFinding]
_Attempt = Generator[Claim, Result, tuple[Result, tuple[Hypothesis, ...]]]


def judge_again(finding: StepFinding) -> Judge:
    """A step that is still open is read once more, for its limits and for the properties that the text names."""
    step = finding.step
    is_open = finding.kind in ("skipped", "unknown", "question") and step.is_asserted and not step.is_given
    if is_open and step.source and (restated := step.source.restated()):
        result = yield restated.claim
        if result.verdict == "proved":
            return StepFinding(step, result, restated.hypotheses, is_restated=True)
    return finding


def judge(step: DraftStep, neighbours: Sequence[Hypothesis]) -> Judge:
    """The finding on a step as a claim about real variables. A slip fails under all that may be meant."""
    setting = step.setting
    if setting is None:
        return StepFinding(step, reason=step.reason)
    has_number = any(definition.is_number for definition in setting.definitions)
    if is_setting(step) and has_number and step.origin is Origin.TEXT:
        return StepFinding(step, reason=_SETTING)
    if reason := (yield from _out_of_range(setting)):
        return StepFinding(replace(step, setting=None), reason=reason)
    result, hypotheses = yield from _as_stated(setting)
    finding = StepFinding(step, result, hypotheses)
    if result.verdict == "vacuous" and not setting.is_one_statement:
        return replace(finding, question="these hypotheses contradict each other: which of them hold here?")
    if result.verdict in ("proved", "vacuous"):
        return finding
    if reason := _why_no_algebra(step, setting):
        return replace(finding, reason=reason)
    if result.verdict == "unknown":
        return finding
    return (yield from _judge_failure(finding, setting, neighbours))


def _out_of_range(setting: Setting) -> Generator[Claim, Result, str]:
    """Why a definition in it may not apply, or nothing if each is proved to be used within its range."""
    for requirement, claim in setting.requirements.items():
        start = f"line {requirement.place.line} defines {requirement.subject} only"
        if claim is None:
            return f"{start} on a range that could not be checked"
        if (yield claim).verdict not in ("proved", "vacuous"):
            return f"{start} on a range, and {requirement.relation} is not shown here"
    return ""


def _why_no_algebra(step: DraftStep, setting: Setting) -> str:
    """Why a step that was not proved is skipped, or nothing if algebra should have shown it."""
    if hides_constant(setting.relation):
        excuse = ", and yours may depend on a parameter" if len(setting.relation.free) > 1 else ""
        return f"no absolute constant was found for it{excuse}"
    if quantities := subject_matter(setting):
        return f"it is a fact about {spelt(setting, quantities)}, not algebra"
    if not step.is_asserted:
        return "the text names it as a condition, and does not claim it"
    return _SETTING if is_setting(step) else ""


def _judge_failure(finding: StepFinding, setting: Setting, neighbours: Sequence[Hypothesis]) -> Judge:
    """Whether a step that fails as stated is a slip, a question, or a fact about variables that have no range."""
    step = finding.step
    finding = yield from _examine(finding, setting, neighbours)
    unranged = (setting.loose(0) | setting.loose(1)) & {*setting.unranged}
    if finding.question and not finding.holds_if and unranged:
        reason = f"it rests on what {spelt(setting, unranged)} may be, which is not stated"
        return replace(finding, question="", reason=reason)
    if finding.question == UNLINKED and not step.is_reason and len(setting.relation.free) == 1:
        # Nobody assumes what is false throughout the stated range.
        denial = yield claim_of(setting.relation.negation(), finding.hypotheses)
        finding = replace(finding, question="") if denial.verdict == "proved" else finding
    if finding.verdict == "undefined" and step.is_reason:
        return replace(finding, question="is it meant only where it has a value?")
    if finding.verdict in FAILURES and r"\log" in step.written and setting.relation.symbols == ("==",):
        in_bits = Relation(tuple(rebuild(side, _in_bits) for side in setting.relation.sides), ("==",))
        if (yield claim_of(in_bits, finding.hypotheses)).verdict == "proved":
            return replace(finding, question="it holds for logarithms to base 2: are those meant?")
    if finding.verdict in FAILURES and step.ends and not (yield from _out_of_range(step.ends)):
        return replace(finding, ends=(yield from _as_stated(step.ends))[0])
    return finding


def _in_bits(part: Expr) -> Expr:
    return node("div", part, node("log", number(2))) if part.op == "log" else part


def _as_stated(setting: Setting) -> _Attempt:
    """The result under the fewest hypotheses, if that is a proof, and else under all."""
    result = yield claim_of(setting.relation, setting.direct)
    if result.verdict == "proved" or setting.direct == setting.hypotheses:
        return result, setting.direct
    return (yield claim_of(setting.relation, setting.hypotheses)), setting.hypotheses


def _examine(finding: StepFinding, setting: Setting, neighbours: Sequence[Hypothesis]) -> Judge:
    """Add each guess that the counterexample breaks, until the step holds or a counterexample meets them all."""
    assert finding.result is not None
    result, added, tried = finding.result, list[Hypothesis](), set[Hypothesis]()
    poles = list(excuses(setting.relation, setting.hypotheses))
    while True:
        candidates = [*setting.guesses, *(poles if result.verdict == "undefined" else ())]
        guess = _first_broken(result, candidates, neighbours, tried)
        if guess is None:
            break
        tried.add(guess)
        trial = yield claim_of(setting.relation, [*finding.hypotheses, *added, guess])
        if trial.verdict == "proved":
            return (yield from _holds_if(finding, setting, [*added, guess]))
        if trial.verdict == "unknown" or len(tried) > MAX_GUESSES:
            question = doubt(finding.step) or f"the counterexample breaks {guess}: did you assume that?"
            return replace(finding, question=question)
        if trial.verdict == "vacuous" and guess in poles and guess.relation and guess.relation.symbols == ("!=",):
            return replace(finding, question="a side has a value only as a limit or by a convention: is that meant?")
        if trial.verdict in FAILURES:
            result, added = trial, [*added, guess]
    return (yield from _conclude(finding, setting, result, added))


def _first_broken(
    result: Result, guesses: Iterable[Hypothesis], neighbours: Iterable[Hypothesis], tried: set[Hypothesis]
) -> Hypothesis | None:
    """The first guess, or else the first fact nearby, that is yet to be tried and that the counterexample breaks."""
    unmet = (guess for guess in guesses if guess not in tried and not _meets(result, guess))
    broken = (fact for fact in neighbours if fact not in tried and _breaks(result, fact))
    return next(chain(unmet, broken), None)


def _conclude(finding: StepFinding, setting: Setting, result: Result, added: list[Hypothesis]) -> Judge:
    """The finding on a step that still fails under the added guesses, as `result` shows."""
    assert finding.result is not None and result.witness is not None
    if added and (confirmed := refute(finding.result.claim, result.witness)):
        finding = replace(finding, result=replace(finding.result, outcome=confirmed))
    for guess in _halves(setting, added):
        if not _meets(result, guess):
            trial = yield claim_of(setting.relation, [*finding.hypotheses, *added, guess])
            if trial.verdict == "proved":
                return (yield from _holds_if(finding, setting, [*added, guess]))
    return replace(finding, question=doubt(finding.step))


def _halves(setting: Setting, added: Sequence[Hypothesis]) -> Iterable[Hypothesis]:
    """That a variable with no range is large, or small. Never both, which would leave it one value."""
    for name in setting.unranged[:MAX_UNRANGED]:
        large, small = (Hypothesis(Relation((var(name), ONE), (symbol,))) for symbol in (">=", "<="))
        yield large
        if large not in added and Hypothesis(integer=name) not in added:
            yield small


def _holds_if(finding: StepFinding, setting: Setting, enough: list[Hypothesis]) -> Judge:
    """The question whether the author assumed these, less any that the proof can do without."""
    for guess in enough[:-1]:
        fewer = [other for other in enough if other is not guess]
        if (yield claim_of(setting.relation, [*finding.hypotheses, *fewer])).verdict == "proved":
            enough = fewer
    return replace(finding, question="did you assume that?", holds_if=tuple(enough))


def _meets(result: Result, guess: Hypothesis) -> bool:
    point = result.witness or {}
    claim = claim_of(Relation((ONE, ONE), ("==",)), [guess]) if guess.relation else None
    if claim is None:
        value = point[guess.integer].rational if guess.integer in point else None
        return value is not None and value.q == 1
    return guess.names <= point.keys() and satisfies(claim, {name: point[name] for name in guess.names})


def _breaks(result: Result, fact: Hypothesis) -> bool:
    """Whether the counterexample certainly fails a fact. One that cannot be evaluated there is no excuse."""
    return fact.relation is not None and refute(Claim(fact.relation), result.witness or {}) is not None
