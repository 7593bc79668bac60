"""The only makers of verdicts: `replay` for a certificate and `refute` for a point."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from theorycheck.kernel.eventual.openings import check_opening
from theorycheck.kernel.finite_models.hypotheses import Hypotheses
from theorycheck.kernel.finite_models.numbers import exact_signs
from theorycheck.kernel.finite_models.values import Model
from theorycheck.kernel.goals import ABSURD, DEDUCE, Lemma, Proof, Rejected, require
from theorycheck.kernel.numerics.functions import whole
from theorycheck.kernel.replay import check, cited
from theorycheck.kernel.signs import within
from theorycheck.syntax.claim import ANY, Claim, Fact
from theorycheck.syntax.expr import ONE, Expr


@dataclass(frozen=True)
class Verdict:
    """`proved`, `vacuous`, `refuted` or `undefined`, with the witness or the axioms that it rests on.

    A proof that rests on `assumptions` gives `conditional` instead.
    """

    name: str
    claim: Claim
    witness: dict[str, Expr] | None = None
    axioms: tuple[str, ...] = ()
    assumptions: tuple[Lemma, ...] = ()


@dataclass(frozen=True)
class Certificate:
    """A proof of a claim with one point that meets its hypotheses, or, without a point, a proof that none does."""

    claim: Claim
    example: dict[str, Expr] | None
    proof: Proof


def replay(certificate: Certificate, earlier: Iterable[Verdict] = ()) -> Verdict:
    """The verdict `proved`, `conditional` or `vacuous`. Raises `Rejected` if the certificate shows none of them.

    A lemma whose claim an earlier verdict has proved is not checked again.
    """
    claim, example, proof = certificate.claim, certificate.example, certificate.proof
    if claim.is_asymptotic:
        return _replay_asymptotic(claim, example or {}, proof)
    require(
        proof.rule in (("contradiction", ABSURD) if example is None else ("claim", DEDUCE)),
        "the proof is of the wrong kind",
    )
    require(example is None or satisfies(claim, example), "the example does not satisfy the hypotheses")
    settled = {verdict.claim: verdict.axioms for verdict in earlier if verdict.name in ("proved", "vacuous")}
    lemmas = check(Lemma("", claim, proof), settled)
    axioms = {lemma.name for lemma in lemmas if lemma.proof is None}
    axioms.update(*(settled.get(lemma.claim, ()) for lemma in lemmas))
    assumptions = tuple(lemma for lemma in lemmas if lemma.is_assumed)
    require(example is not None or not assumptions, "a contradiction cannot rest on assumptions")
    name = "vacuous" if example is None else "conditional" if assumptions else "proved"
    return Verdict(name, claim, None, tuple(sorted(axioms)), assumptions)


def _replay_asymptotic(claim: Claim, path: dict[str, Expr], proof: Proof) -> Verdict:
    """Any of the four verdicts. The witness is the part of the path that does not move."""
    check_opening(claim, path, proof)
    lemmas = [lemma for root in cited(proof) for lemma in check(root)]
    require(not any(lemma.is_assumed for lemma in lemmas), "a claim about limits or orders cannot rest on assumptions")
    witness = {name: value for name, value in sorted(path.items()) if not value.free}
    axioms = tuple(sorted({lemma.name for lemma in lemmas if lemma.proof is None}))
    return Verdict(proof.rule, claim, witness if proof.rule in ("refuted", "undefined") else None, axioms)


def refute(claim: Claim, point: Mapping[str, Expr]) -> Verdict | None:
    """The verdict `refuted` or `undefined`, if the point certainly meets the hypotheses and fails the claim."""
    if not claim.is_scalar:
        try:
            return _refute_in(Model(claim, point))
        except Rejected:
            return None
    if not satisfies(claim, point):
        return None
    witness = {name: point[name] for name in claim.variables}
    facts = claim.statement.substitute(witness).facts()
    signs = [exact_signs(fact.expr) for fact in facts]
    if 0 in signs:
        return Verdict("undefined", claim, witness)
    if None not in signs and any(found and not found & fact.signs for found, fact in zip(signs, facts, strict=True)):
        return Verdict("refuted", claim, witness)
    return None


def satisfies(claim: Claim, point: Mapping[str, Expr]) -> bool:
    """Whether the point gives each name a meaning, and certainly meets the hypotheses."""
    if not _is_plain(claim):
        return False
    if not claim.is_scalar:
        hypotheses = Hypotheses(Model(claim, point))
        try:
            return (
                _are_met(hypotheses.on_values()) and _are_met(hypotheses.at_last()) and not hypotheses.model.lacks_value
            )
        except Rejected:
            return False
    values = {name: point[name] for name in claim.variables if name in point}
    if len(values) < len(claim.variables) or any(value.free or not value.is_scalar for value in values.values()):
        return False
    facts = [Fact(value, ANY) for value in values.values()]
    facts += whole(*(value for name, value in values.items() if name in claim.integers))
    facts += [fact for hypothesis in claim.given for fact in hypothesis.substitute(values).facts()]
    return all((signs := exact_signs(fact.expr)) and within(signs, fact.signs) for fact in facts)


def _is_plain(claim: Claim) -> bool:
    """Whether one point can speak for or against it."""
    return not claim.is_asymptotic


def _are_met(demands: Iterable[Expr]) -> bool:
    return all(demand is ONE for demand in demands)


def _refute_in(model: Model) -> Verdict | None:
    hypotheses = Hypotheses(model)
    if not _is_plain(model.claim) or not _are_met(hypotheses.on_values()) or model.lacks_value:
        return None
    holds = model.holds(model.claim.statement.condition) is ONE
    is_undefined, model.lacks_value = model.lacks_value, False
    if (holds and not is_undefined) or not _are_met(hypotheses.at_last()) or model.lacks_value:
        return None
    return Verdict("undefined" if is_undefined else "refuted", model.claim, dict(sorted(model.used.items())))
