"""Certificates written by hand. A claim is `statement; hypothesis; ...`, and n and m are integers."""

import json

import pytest
from flint import ctx

from benchmarks.soundness.steps import fate
from theorycheck.kernel.certificates import FORMAT, loads
from theorycheck.kernel.goals import Lemma, Rejected
from theorycheck.kernel.precision import PRECISION
from theorycheck.kernel.replay import check, claim_goals, subgoals
from theorycheck.syntax.parser import parse_claim

EQ, GT, NE, GE = 2, 4, 5, 6


def by(rule, *arguments, then=None):
    return {"by": rule, "with": list(arguments), "then": {str(i): proof for i, proof in (then or {}).items()}}


def claim_of(text):
    statement, *given = text.split(";")
    return parse_claim(statement, given, {"n", "m"} & set(parse_claim(statement, given).variables))


def lemma(text, proof):
    return {"name": "lemma", **claim_of(text).fields(), "proof": by("claim", then={1: proof} if proof else {})}


def document(text, proof, example=(), lemmas=()):
    example = None if example is None else dict(example)
    head = {"format": FORMAT, "version": 1, **claim_of(text).fields(), "example": example}
    return json.dumps({**head, "lemmas": list(lemmas), "proof": proof})


def checked(text, then, lemmas=()):
    """The axioms of a claim whose goals have these proofs: 0 that it has a value, 1 that it holds."""
    certificate = loads(document(text, by("claim", then=then), lemmas=lemmas))
    return {each.name for each in check(Lemma("", certificate.claim, certificate.proof)) if each.proof is None}


def named(value):
    return " ".join(map(str, [value["by"], *value["with"]])) if isinstance(value, dict) and "by" in value else None


def assert_stopped(claim, position, step, lemmas=()):
    """The goal is false, the certificate is rejected, and no proofs of the step's subgoals could mend it."""
    certificate = loads(document(claim, by("claim", then={position: step}), lemmas=lemmas))
    with ctx.workprec(PRECISION):
        goal = claim_goals(claim_of(claim), "claim")[position]
        assert fate([goal], 5) == "false"
        with pytest.raises(Rejected):
            checked(claim, {position: step}, lemmas)
        try:
            left = subgoals(goal, certificate.proof.children[position])
        except Rejected:
            return
        assert fate(left, 0.3) == "false"


def assert_refused(claim, position, step, reason):
    """The rule itself refuses the step."""
    proof = loads(document(claim, by("claim", then={0: step}))).proof.children[0]
    with ctx.workprec(PRECISION), pytest.raises(Rejected, match=reason):
        subgoals(claim_goals(claim_of(claim), "claim")[position], proof)
