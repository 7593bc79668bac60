"""The proofs that a statement's certificate is made of: those of its steps, and of small claims that join them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from time import monotonic

from theorycheck.audit.steps import Step
from theorycheck.kernel.certificates import loads
from theorycheck.kernel.goals import Lemma
from theorycheck.kernel.verdicts import Certificate, Verdict, satisfies
from theorycheck.search.abstraction import abstraction, concrete
from theorycheck.search.assembling import Missing
from theorycheck.search.result import Result
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import ONE, ZERO, Expr
from theorycheck.syntax.operators import is_unknown, unknown_name
from theorycheck.syntax.sorts import NUMBERS

JOINT_SECONDS = 5
_TRUTH = Relation((ZERO, ZERO), ("<=",))


class Stock:
    """Holds the kernel's `verdicts` so far. `decide` is asked about each claim that is no step's, once."""

    def __init__(self, decide: Callable[[Claim], Result]) -> None:
        self._decide = decide
        self._results: dict[tuple[Claim | None, frozenset[str]], Result] = {}
        self._certificates: dict[str, Certificate] = {}
        self._lemmas: dict[str, Lemma] = {}
        self.verdicts: list[Verdict] = []

    def add(self, results: Mapping[Step, Result]) -> None:
        """Take in the results of some steps."""
        for step, result in results.items():
            self._keep(step.claim, step.depends, result)

    def _keep(self, claim: Claim | None, depends: frozenset[str], result: Result) -> None:
        if self._results.setdefault((claim, depends), result) is result and isinstance(result.outcome, Verdict):
            self.verdicts.append(result.outcome)

    def proof_of(self, step: Step) -> Lemma:
        """A step that has been proved, with any hidden constant written in."""
        assert step.claim
        result = self._results.get((step.claim, step.depends))
        lemma = self._lemma(step.id, self._result(step.claim) if result is None else result)
        if lemma is None:
            raise Missing(f"{step.id} is not proved")
        return lemma

    def lemma(self, claim: Claim) -> Lemma | None:
        """A proof of a claim about real variables, if one is found."""
        return self._lemma("joint", self._result(claim))

    def certificate(self, claim: Claim) -> Certificate | None:
        """The certificate of any claim, if it is proved."""
        result = self._result(claim)
        return self._certificate(result) if result.verdict == "proved" else None

    def example(self, claim: Claim) -> dict[str, Expr] | None:
        """A point that meets the hypotheses of a claim about real variables, if one is found."""
        certificate = self._certificate(self._result(replace(claim, statement=_TRUTH)))
        return certificate.example if certificate else None

    def model(self, claim: Claim) -> dict[str, Expr]:
        """A point or a finite model that meets the hypotheses of any claim."""
        found = self._point(claim) if claim.sorts == NUMBERS and not claim.conditions else None
        if found is None:
            from theorycheck.search.models.finding import ModelSearch

            deadline = monotonic() + JOINT_SECONDS
            found = ModelSearch(claim, lambda: monotonic() < deadline).example()
        if found is None:
            raise Missing("no point was found that meets its hypotheses")
        return found

    def _point(self, claim: Claim) -> dict[str, Expr] | None:
        """Its functions are constant, if that will do."""
        scalar, values = abstraction(replace(claim, statement=_TRUTH))
        point = self.example(scalar) if claim.given else {}
        if point is not None:
            found = dict.fromkeys(claim.variables, ONE) | concrete(point, values)
            constant = {name: found[name] for name in claim.variables} | dict.fromkeys(claim.functions, ONE)
            constant |= {unknown_name(tree.op): point[name] for name, tree in values.items() if is_unknown(tree.op)}
            for model in (constant, found):
                if satisfies(claim, model):
                    return model
        return None

    def _result(self, claim: Claim) -> Result:
        if (claim, frozenset()) not in self._results:
            self._keep(claim, frozenset(), self._decide(claim))
        return self._results[claim, frozenset()]

    def _certificate(self, result: Result) -> Certificate | None:
        if result.certificate is not None and result.certificate not in self._certificates:
            self._certificates[result.certificate] = loads(result.certificate)
        return self._certificates.get(result.certificate or "")

    def _lemma(self, name: str, result: Result) -> Lemma | None:
        if (certificate := self._certificate(result)) and result.certificate:
            if result.certificate not in self._lemmas:
                self._lemmas[result.certificate] = Lemma(name, certificate.claim, certificate.proof)
            return self._lemmas[result.certificate]
        return None
