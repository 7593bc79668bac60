"""The only makers of verdicts: `replay` for a certificate and `refute` for a point."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from theorycheck.kernel.context import Context
from theorycheck.kernel.finite_models import Model
from theorycheck.kernel.goals import ABSURD, DEDUCE, Lemma, Proof, Rejected, require
from theorycheck.kernel.numerics import points
from theorycheck.kernel.numerics.functions import FUNCTIONS, whole
from theorycheck.kernel.precision import PRECISION, at_kernel_precision
from theorycheck.kernel.replay import check
from theorycheck.kernel.signs import within
from theorycheck.syntax.claim import ANY, NEGATIVE, NULL, POSITIVE, SIGNS, Claim, Fact
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.sorts import NUMBERS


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


def refute(claim: Claim, point: Mapping[str, Expr]) -> Verdict | None:
    """The verdict `refuted` or `undefined`, if the point certainly meets the hypotheses and fails the claim."""
    model = Model(point)
    try:
        statement = model.relation(claim.statement)
    except Rejected:
        return None
    if not _meets(model, claim):
        return None
    witness = {entry: value for entry, (_, value) in sorted(model.used.items())}
    facts = statement.facts()
    signs = [_exact_signs(fact.expr) for fact in facts]
    if 0 in signs:
        return Verdict("undefined", claim, witness)
    if None not in signs and any(found and not found & fact.signs for found, fact in zip(signs, facts, strict=True)):
        return Verdict("refuted", claim, witness)
    return None


def satisfies(claim: Claim, point: Mapping[str, Expr]) -> bool:
    """Whether the point gives each variable a real number, and certainly meets the hypotheses."""
    return _meets(Model(point), claim)


def _meets(model: Model, claim: Claim) -> bool:
    if any(symbol not in SIGNS for relation in (claim.statement, *claim.given) for symbol in relation.symbols):
        return False
    try:
        require(claim.sorts == NUMBERS, "a point gives only fixed numbers")
        for name in claim.variables:
            model.read(name, name)
        hypotheses = [*map(model.relation, claim.given), *(r for c in claim.conditions for r in model.condition(c))]
    except Rejected:
        return False
    facts = [Fact(value, ANY) for _, value in model.used.values()]
    facts += whole(*(value for name, value in model.used.values() if name in claim.integers))
    facts += [fact for hypothesis in hypotheses for fact in hypothesis.facts()]
    return all((signs := _exact_signs(fact.expr)) and within(signs, fact.signs) for fact in facts)


@at_kernel_precision
def _exact_signs(tree: Expr) -> int | None:
    """The signs that a formula without variables may have; 0 if it has no value, and None if that is not known."""
    try:
        signs = points.sign(tree, {}, PRECISION)
        if signs in (NEGATIVE, NULL, POSITIVE):
            return signs
        # A tie such as sqrt(2)^2 - 2 never shows in intervals.
        nowhere = Context.of()
        gap = nowhere.gap(tree)
        if gap is None:
            return signs & nowhere.signs(tree)
        if gap.op in FUNCTIONS:
            cases = FUNCTIONS[gap.op].domain(*gap.args) + FUNCTIONS[gap.op].doubtful(*gap.args)
            if all(any(not nowhere.signs(fact.expr) & fact.signs for fact in case) for case in cases):
                return 0
        signs = points.sign(tree, {})
    except points.Undefined:
        return 0
    return None if signs == ANY else signs
