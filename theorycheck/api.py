"""The Python interface. A formula is text (plain, LaTeX or pasted Unicode) or a sympy object.

The work is done in worker processes, so a time limit holds and the caller's numerical state is left alone.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeAlias

from theorycheck import parallel, rechecking
from theorycheck.constants.brackets import Bracket
from theorycheck.constants.stated import decide_stated, repairs_of
from theorycheck.errors import InputError
from theorycheck.kernel.numerics.digits import Digits, guaranteed
from theorycheck.notation.inputs import Inputs, check_integers
from theorycheck.reports import constants, results
from theorycheck.reports.fields import Fields
from theorycheck.reports.fields.of_claims import result_fields, stated_fields
from theorycheck.reports.fields.of_constants import bracket_fields
from theorycheck.reports.proofs import rendering
from theorycheck.reports.proofs.document import Document
from theorycheck.search.limited import DEFAULT_SECONDS, decide_all
from theorycheck.search.result import Result
from theorycheck.search.sides import Sides, sides_of
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import Expr

if TYPE_CHECKING:
    import sympy

    from theorycheck.constants.repairs import Repair

Formula: TypeAlias = "str | Expr | Relation | sympy.Basic"


@dataclass(frozen=True, repr=False)
class Answer(Result):
    """A result that shows itself in a terminal or a notebook. It has no truth value: compare its `verdict`."""

    stated: Claim | None = None
    symbols: Mapping[str, Any] = field(default_factory=dict, compare=False)
    time_limit: float = field(default=DEFAULT_SECONDS, compare=False)

    @cached_property
    def evidence(self) -> Sides | Expr | None:
        """Both sides of the failing link at the witness, or the subterm that has no value there."""
        return sides_of(self)

    @cached_property
    def _document(self) -> Document:
        from theorycheck.reports.proofs.showing import short_proof

        return short_proof(self, self.time_limit, self.stated)

    def explain(self) -> str:
        """The result, followed by its proof if it has one."""
        return "\n".join([repr(self), *(f"  {line}" for line in rendering.as_lines(self._document))])

    def proof(self) -> str | None:
        """If the claim is proved, a LaTeX `proof` environment that needs amsmath, amssymb and amsthm."""
        return rendering.as_latex(self._document) if self.verdict == "proved" else None

    def repairs(self, seconds: float = DEFAULT_SECONDS / 2) -> list[Repair]:
        """For a refuted claim, the nearest ones that can be proved in the time: a narrower range, another factor."""
        return repairs_of(self._plain, seconds, self.stated)

    def fields(self) -> Fields:
        """The result as in `--json`."""
        return result_fields(self._plain) | stated_fields(self.stated or self.claim, self.verdict)

    @property
    def _plain(self) -> Result:
        return Result(self.claim, self.outcome, self.seconds, account=self.account)

    def sympy_witness(self) -> dict[Any, Any] | None:
        """The witness in sympy, keyed by the caller's own symbols, ready for `subs`."""
        from theorycheck.notation.sympy_out import to_sympy
        from theorycheck.syntax.expr import var

        if self.witness is None:
            return None
        return {to_sympy(var(name), self.symbols): to_sympy(value) for name, value in self.witness.items()}

    def __repr__(self) -> str:
        return "\n".join(results.lines(self, self.evidence, self.stated))

    def _repr_html_(self) -> str:
        from theorycheck.reports.proofs.html import as_html

        return results.as_html(self, self.evidence, as_html(self._document) if self._document else "")

    def _repr_latex_(self) -> str:
        return f"{results.as_latex(self)}\n\n{rendering.latex_paragraphs(self._document)}".rstrip()


@dataclass(frozen=True, repr=False)
class Constant(Bracket):
    """A best constant that shows itself in a terminal or a notebook. `lower`, `upper` and `closed_form` are text."""

    symbols: Mapping[str, Any] = field(default_factory=dict, compare=False)

    def fields(self) -> Fields:
        """The constant as in `--json`."""
        return bracket_fields(self)

    def sympy(self) -> Any:
        """The closed form or, without one, the best value that is proved to work, in the caller's own symbols."""
        from theorycheck.notation.sympy_out import to_sympy

        if self.proved is None:
            raise InputError("no value of the constant is proved to work")
        return to_sympy(self.proved.value, self.symbols)

    _sympy_ = sympy

    def __float__(self) -> float:
        return float(self.sympy())

    def __repr__(self) -> str:
        return "\n".join(constants.lines(self))

    def _repr_html_(self) -> str:
        return constants.as_html(self)


@dataclass(frozen=True)
class Value(Digits):
    """A number with guaranteed digits. `str` gives them, and `float` their nearest double."""

    def __str__(self) -> str:
        return self.value or (f"between {self.lower} and {self.upper}" if self.lower else "unknown")

    def __float__(self) -> float:
        if self.value is None:
            raise ValueError(f"no digit is certain: the value is {self}")
        digits, _, exponent = self.value.partition("*10^")
        return float(f"{digits}e{exponent.strip('()')}" if exponent else digits)

    def _repr_html_(self) -> str:
        return f"<code>{self}</code>"


def prove(
    claim: Formula,
    given: Formula | Iterable[Formula] = (),
    integers: Formula | Iterable[Formula] = (),
    *,
    seconds: float = DEFAULT_SECONDS,
    latex: bool = False,
    **declared: Formula | Iterable[Formula],
) -> Answer:
    """Decide whether the claim holds wherever the hypotheses do. Raises `InputError` for a formula it cannot read.

    The assumptions of sympy symbols are hypotheses too. `latex` reads all text as LaTeX. The other keywords
    declare names: `random`, `vectors`, `events`, `functions`, `uniform` and `depends`.

    >>> prove("log(1 + x) <= x", given=["x > -1"]).verdict
    'proved'
    """
    fields = {"claim": claim, "given": given, "integers": integers, **declared}
    return prove_all([fields], seconds=seconds, latex=latex)[0]


def prove_all(
    claims: Iterable[Formula | Mapping[str, Any]],
    *,
    seconds: float = DEFAULT_SECONDS,
    latex: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> list[Answer]:
    """Decide claims side by side. Each is a formula, or a mapping with its `claim` and the keywords of `prove`."""
    if isinstance(claims, str | Mapping):
        raise InputError("prove_all takes a list of claims; for one claim, use prove")
    stated = [_stated(each if isinstance(each, Mapping) else {"claim": each}, latex) for each in claims]
    found = decide_all([claim for claim, _ in stated], seconds, workers=jobs, scheduler=scheduler, search=decide_stated)
    pairs = zip(found, stated, strict=True)
    return [
        Answer(**vars(result), stated=claim, symbols=symbols, time_limit=seconds) for result, (claim, symbols) in pairs
    ]


def _stated(fields: Mapping[str, Any], latex: bool) -> tuple[Claim, Mapping[str, Any]]:
    if "claim" not in fields:
        raise InputError("a mapping needs a 'claim'")
    inputs = Inputs(latex)
    claim = inputs.any_claim(fields["claim"], **{key: fields[key] for key in fields.keys() - {"claim", "id"}})
    check_integers(claim)
    return claim, inputs.symbols


def check(certificate: str, *, seconds: float = rechecking.DEFAULT_SECONDS) -> Answer:
    """Replay the text of a certificate with the kernel alone. Raises `NoProof` if it proves nothing."""
    if not isinstance(certificate, str):
        raise InputError(f"expected the text of a certificate, not {type(certificate).__name__}")
    return Answer(**vars(rechecking.recheck(certificate, seconds)), time_limit=seconds)


def parse(text: str, *, latex: bool = False, **declared: Formula | Iterable[Formula]) -> str:
    """How a formula or a relation is read, in the plain notation."""
    if not isinstance(text, str):
        raise InputError(f"expected text, not {type(text).__name__}")
    return Inputs(latex).reading(text, **declared)


def best_constant(
    claim: Formula,
    given: Formula | Iterable[Formula] = (),
    integers: Formula | Iterable[Formula] = (),
    *,
    largest: Formula | None = None,
    smallest: Formula | None = None,
    digits: int = 6,
    seconds: float = 20,
    latex: bool = False,
    **declared: Formula | Iterable[Formula],
) -> Constant:
    """The best value of one variable, between a proved and a refuted one. Raises `InputError` if it is not monotone.

    The other keywords are those of `prove`. With `depends`, the value is a formula in those variables.

    >>> best_constant("x*exp(-x) <= c", smallest="c").closed_form
    '1/E'
    """
    from theorycheck.constants.answers import answer
    from theorycheck.constants.question import ask

    inputs = Inputs(latex)
    question = ask(inputs.any_claim(claim, given, integers, **declared), inputs, largest, smallest)
    return Constant(**vars(answer(question, digits, seconds)), symbols=inputs.symbols)


def evaluate(
    formula: Formula | float,
    at: Mapping[Any, Formula | float] | None = None,
    digits: int = 15,
    *,
    seconds: float = 60,
    latex: bool = False,
) -> Value:
    """The value at a point, to that many significant digits or as many as are certain in the time.

    Raises `Undefined` where there is no real value. A float in `at` is the decimal that it prints as.

    >>> evaluate("Phi(-x)", at={"x": 2}, digits=5).value
    '0.022750'
    """
    inputs = Inputs(latex)
    expr = inputs.expr(formula)
    point = {inputs.name(variable): inputs.expr(value) for variable, value in (at or {}).items()}
    parallel.check_seconds(seconds)
    if not expr.is_scalar:
        from theorycheck.asymptotics.evaluating import evaluable

        expr = evaluable(expr, point, seconds / 2)
    job = partial(guaranteed, point=point, digits=digits, patience=min(seconds / 10, 2))
    [found] = parallel.run(job, [expr], seconds=seconds)
    return Value(None, None, None, 0) if isinstance(found, parallel.Stopped) else Value(**vars(found))
