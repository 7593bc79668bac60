"""How a proof speaks of the lemmas that it uses, and when it must prove one instead."""

from __future__ import annotations

from collections.abc import Iterator

from theorycheck.kernel.axioms import AXIOMS
from theorycheck.kernel.context import Context
from theorycheck.kernel.goals import Lemma, Proof
from theorycheck.kernel.replay import cited
from theorycheck.syntax.claim import Claim
from theorycheck.syntax.expr import ZERO

_BOOKKEEPING = ("claim", "have", "split", "drop", "forget", "change", "name", "increasing", "use")


def steps_of(proof: Proof | None) -> Iterator[Proof]:
    """The proof's steps, without those of its lemmas."""
    if proof is not None:
        yield proof
        for child in proof.children:
            yield from steps_of(child)


def source(lemma: Lemma) -> str:
    """On what authority a proof uses it."""
    if lemma.proof is None:
        return f"NIST {AXIOMS[lemma.name].source.partition(';')[0]}"
    if lemma.is_assumed:
        return "assumed without proof"
    return "proved earlier" if lemma.name.startswith("step") else "a lemma with a machine-checked proof"


def covers(lemma: Claim, claim: Claim, context: Context) -> bool:
    """Whether the lemma states the claim, under hypotheses that evidently hold."""
    is_met = all(context.is_defined(fact.expr) and context.holds(fact) for fact in lemma.hypotheses())
    return lemma.statement.facts() == claim.statement.facts() and lemma.integers <= claim.integers and is_met


def _only_restates(step: Proof) -> bool:
    """A sum that has another term beside a multiple of a fact adds something of its own."""
    if step.rule != "rewrite":
        return step.rule in _BOOKKEEPING
    form, facts = step.arguments
    terms = [term for term in (form.args if form.op == "add" else (form,)) if not Context.of().equal(term, ZERO)]
    return len(terms) == 1 or any(Context.of().equal(form, way) for fact in facts for way in (fact.expr, -fact.expr))


def restated_lemma(proof: Proof | None) -> Lemma | None:
    """The library's lemma, if the proof does no more than apply one."""
    lemmas = set(cited(proof))
    if len(lemmas) != 1 or not all(map(_only_restates, steps_of(proof))):
        return None
    [lemma] = lemmas
    return None if lemma.is_assumed or lemma.name.startswith("step") else lemma
