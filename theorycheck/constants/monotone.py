"""Whether a value on the safe side of one that works also works. Without that there is no best constant."""

from __future__ import annotations

from dataclasses import replace

from theorycheck.constants.question import Demand, Question
from theorycheck.errors import InputError
from theorycheck.search.limited import decide_one
from theorycheck.search.result import Result
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import Expr, fresh, var
from theorycheck.syntax.traversal import substitute


def monotonicity_claims(question: Question) -> list[list[Claim]]:
    """For each demand, claims of which any one shows that it is monotone in the constant. The last says just that."""
    demands = question.demands()
    if question.coupled:
        demands = [Demand(demands[0].comparison, question.given)]
    return [_claims(question, demand) for demand in demands]


def _claims(question: Question, demand: Demand) -> list[Claim]:
    c, comparison = var(question.name), demand.comparison
    safer = fresh(question.name, question.claim.variables)

    def moved(tree: Expr) -> Expr:
        return substitute(tree, {c.name: safer})

    order = Relation((c, safer), ("<" if question.side > 0 else ">",))
    given = (*demand.given, *question.eligible, *(h.substitute({c.name: safer}) for h in question.eligible), order)
    integers = question.claim.integers | (safer.free if question.is_whole else frozenset())
    small, large = comparison.sides if comparison.symbols[0] in ("<", "<=") else comparison.sides[::-1]
    room = large if c.name not in small.free else -small if c.name not in large.free else large - small
    return [
        Claim(Relation((room, moved(room)), ("<=",)), given, integers),
        Claim(comparison.substitute({c.name: safer}), (*given, comparison), integers),
    ]


def establish(question: Question, seconds: float) -> tuple[Question, tuple[Result, ...]]:
    """The question, among positive values if need be, and the results on its monotonicity: proved or unknown.

    Raises `InputError` if the kernel refutes it.
    """
    everywhere = _decide(question, seconds / 4)
    if is_proved(everywhere):
        return question, everywhere
    positive = _decide(question.positive(), seconds / 4)
    is_refuted = _failure(everywhere) is not None
    if is_proved(positive) or (is_refuted and _failure(positive) is None and positive[0].verdict != "vacuous"):
        return question.positive(), positive
    if not is_refuted:
        return question, everywhere
    opposite = replace(question, side=-question.side)
    if any(is_proved(_decide(other, seconds / 8)) for other in (opposite, opposite.positive())):
        raise InputError(
            f"the claim gets weaker as {question.name} {'falls' if question.side > 0 else 'grows'}, "
            f"so it has no {question.word} {question.name}; ask for the {opposite.word}"
        )
    raise InputError(_refusal(question, _failure(positive) or _failure(everywhere) or {}))


def is_proved(results: tuple[Result, ...]) -> bool:
    """Whether there are results, and each is a proof."""
    return bool(results) and all(result.verdict == "proved" for result in results)


def _decide(question: Question, seconds: float) -> tuple[Result, ...]:
    results = []
    for plain, exact in monotonicity_claims(question):
        result = decide_one(plain, seconds)
        results.append(result if result.verdict == "proved" else decide_one(exact, seconds))
    return tuple(results)


def _failure(results: tuple[Result, ...]) -> dict[str, Expr] | None:
    return next((result.witness for result in results if result.witness), None)


def _refusal(question: Question, witness: dict[str, Expr]) -> str:
    name, safer = question.name, fresh(question.name, question.claim.variables).name
    point = ", ".join(f"{other} = {value}" for other, value in witness.items() if other not in (name, safer))
    return (
        f"the claim is not monotone in {name}, so a bracket would not locate a best value: "
        f"{f'at {point} ' if point else ''}it holds for {name} = {witness[name]} "
        f"but not for {name} = {witness[safer]}. Narrow the range of {name} or of the variables with a hypothesis"
    )
