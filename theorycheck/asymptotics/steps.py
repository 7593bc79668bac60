"""What the searches share: trying a rule on an aim, and having the scalar prover prove a lemma."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from theorycheck.constants.clock import Clock
from theorycheck.kernel.certificates import loads
from theorycheck.kernel.eventual.aims import Aim
from theorycheck.kernel.eventual.openings import subaims
from theorycheck.kernel.goals import Lemma, Proof, Rejected
from theorycheck.search.result import Doubt, Result
from theorycheck.syntax.claim import Claim
from theorycheck.syntax.expr import Expr

# The proof of an aim that needs none. A search that fails gives None.
EVIDENT = Proof("")
_MUCH_LONGER = 1.5
Way = Callable[[Aim], Proof | None]


def step(aim: Aim, rule: str, *arguments: object, then: Way | Sequence[Way]) -> Proof | None:
    """The proof that starts with the rule, if each aim that it leaves is settled in that way, or in its own way."""
    try:
        aims = subaims(aim, Proof(rule, arguments))
    except Rejected:
        return None
    return joined(rule, arguments, aims, then)


def joined(rule: str, arguments: tuple[object, ...], aims: Sequence[Aim], then: Way | Sequence[Way]) -> Proof | None:
    """As `step`, for aims that are known. They are tried from the last to the first."""
    ways = [then] * len(aims) if callable(then) else then
    proofs: list[Proof | None] = []
    for aim, way in reversed(list(zip(aims, ways, strict=True))):
        if (proof := EVIDENT if aim.is_evident else way(aim)) is None:
            return None
        proofs.insert(0, None if proof is EVIDENT else proof)
    return Proof(rule, arguments, tuple(proofs))


def first(attempts: Iterable[Proof | None]) -> Proof | None:
    """The first attempt that succeeds."""
    return next((proof for proof in attempts if proof is not None), None)


def scalar_claim(aim: Aim) -> Claim:
    """The link, under those hypotheses that are tied to its variables."""
    names = aim.link.free
    for _ in aim.given:
        names = names.union(*(hypothesis.free for hypothesis in aim.given if hypothesis.free & names))
    is_absurd = not names and aim.link.sides[0] is aim.link.sides[1]
    given = tuple(hypothesis for hypothesis in aim.given if is_absurd or hypothesis.free <= names)
    return Claim(aim.link, given, aim.integers & names.union(*(hypothesis.free for hypothesis in given)))


class Prover:
    """The scalar prover, with a share of the time for each lemma. It keeps what it learns, and the `witnesses` seen."""

    def __init__(self, clock: Clock) -> None:
        self.clock, self.share = clock, 1.0
        self.witnesses: list[dict[str, Expr]] = []
        self.stuck: Claim | None = None
        self._results: dict[Claim, tuple[Result, float]] = {}

    def result(self, claim: Claim) -> Result | None:
        """The result, or None if the time is over. A claim that ran out of time is tried again with a larger share."""
        (result, allowed), seconds = self._results.get(claim, (None, 0)), self.clock.share(self.share)
        is_cut_short = result is None or (isinstance(result.outcome, Doubt) and result.outcome.timed_out)
        if is_cut_short and allowed * _MUCH_LONGER < seconds and not self.clock.is_over:
            result = self.clock.decide(claim, self.share)
            self._results[claim] = result, seconds
            self.witnesses += [result.witness] if result.witness else []
        if result is None or result.verdict == "unknown":
            self.stuck = claim
        return result

    def verdict(self, aim: Aim) -> str:
        """The verdict on the aim without its threshold."""
        result = self.result(scalar_claim(aim))
        return "unknown" if result is None else result.verdict

    def lemma(self, aim: Aim) -> Proof | None:
        """A proof that the link holds with no threshold."""
        result = self.result(scalar_claim(aim))
        if result is None or result.certificate is None:
            return None
        certificate = loads(result.certificate)
        return step(aim, "everywhere", Lemma("", certificate.claim, certificate.proof), then=())
