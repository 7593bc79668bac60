"""One claim's result for a reader: the verdict, the claim as it was read, the evidence, and what to do next."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from theorycheck.notation.structure.setting import turns_round
from theorycheck.reports import asymptotic
from theorycheck.reports.models import model_rows, value_text
from theorycheck.search.result import Doubt, Result
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.points import gathered

if TYPE_CHECKING:
    from htpy import Renderable

    from theorycheck.search.sides import Sides

_COLOURS = {"proved": "#1a7f37", "unknown": "#9a6700"}
_FAILURE_COLOUR = "#cf222e"
_LEFT = "text-align: left"


def counted(number: int, noun: str) -> str:
    """`1 step` or `2 steps`."""
    return f"{number} {noun}{'s' * (number != 1)}"


def point_text(point: Mapping[str, Expr]) -> str:
    """`d = 2, n = 3`."""
    return ", ".join(f"{label} = {value_text(value)}" for label, value in sorted(gathered(point).items()))


def headline(result: Result) -> str:
    """The verdict, with its witness or its reason."""
    if isinstance(result.outcome, Doubt):
        return f"unknown: {result.outcome.reason}"
    if result.verdict == "vacuous":
        return "vacuous: no point satisfies the hypotheses"
    if result.verdict == "conditional":
        return f"conditional: it follows from {counted(len(result.assumptions), 'assumption')}, which nothing checks"
    if result.account and result.claim.is_asymptotic:
        return asymptotic.headline(result.verdict, result.account)
    return f"{result.verdict} at {point_text(result.witness)}" if result.witness else result.verdict


def _title(result: Result) -> str:
    """The headline above the rows, which show a finite model themselves."""
    return f"{result.verdict} in a finite model" if result.witness and not result.claim.is_scalar else headline(result)


def relation_text(relation: Relation) -> str:
    """For a reader: `a >= 0 and 0 <= b` in place of the chain `a >= 0 <= b`."""
    return " and ".join(map(str, relation.comparisons())) if turns_round(relation.symbols) else str(relation)


def claim_rows(claim: Claim) -> Iterator[tuple[str, str]]:
    """(label, text) for the claim as it was read."""
    yield "claim", relation_text(claim.statement)
    yield from (("given", text) for text in (*map(relation_text, claim.given), *map(str, claim.conditions)))
    if claim.functions:
        yield "for any", f"function {', '.join(claim.functions)}"
    if claim.integers:
        yield "integer", ", ".join(sorted(claim.integers))
    yield from ((field, ", ".join(names)) for field, names in claim.declarations.items())


def rows(result: Result, evidence: Sides | Expr | None = None) -> Iterator[tuple[str, str]]:
    """(label, text) for the claim and for what supports the verdict. `evidence` comes from `search.sides.sides_of`."""
    claim, outcome = result.claim, result.outcome
    yield from claim_rows(claim)
    if claim.is_asymptotic:
        yield from asymptotic.rows(result.account) if result.account else ()
    elif result.witness and not claim.is_scalar:
        yield from model_rows(claim, result.witness)
    if isinstance(evidence, Expr):
        yield "no value", str(evidence)
    elif evidence:
        if evidence.outcome:
            yield "fails", f"{evidence.link}, at outcome {evidence.outcome}"
        elif evidence.link != claim.statement:
            yield "fails", str(evidence.link)
        yield from (("left", evidence.left), ("right", evidence.right))
        if evidence.gap:
            yield "left-right", evidence.gap
    if result.axioms:
        yield "axioms", ", ".join(result.axioms)
    for lemma in result.assumptions:
        yield "assumed", f"{lemma.name}: {lemma.claim}"
    if isinstance(outcome, Doubt):
        if outcome.stuck:
            yield "stuck on", outcome.stuck
        if outcome.points:
            yield "tested", f"{counted(outcome.points, 'point')}; no failure was confirmed"
        if outcome.margin:
            place = f" at {point_text(outcome.where)}" if outcome.where else ""
            yield "margin", f"{outcome.margin}{place}, the smallest seen"


def advice(result: Result) -> str:
    """What to try next, if anything."""
    if isinstance(result.outcome, Doubt):
        longer = "Allow more seconds, narrow" if result.outcome.timed_out else "Narrow"
        return f"This is neither a proof nor a refutation. {longer} a range, or split the step in two."
    if result.verdict == "vacuous":
        return "The claim says nothing. Look for a slip in the hypotheses."
    if result.account and result.claim.is_asymptotic:
        return asymptotic.remark(result.verdict, result.claim, result.account)
    bounded = frozenset().union(*(hypothesis.free for hypothesis in result.claim.given))
    bounded = bounded.union(*(condition.free for condition in result.claim.conditions))
    bounded = bounded.union(*result.claim.sorts.fields().values())
    if result.witness and (loose := sorted(result.claim.statement.free - bounded)):
        hint = " Euler's number is written E." if "e" in loose else ""
        return f"No hypothesis limits {', '.join(loose)}; add one if a range was meant.{hint}"
    return ""


def lines(result: Result, evidence: Sides | Expr | None = None, stated: Claim | None = None) -> Iterator[str]:
    """The result for a terminal. `stated` is the claim as it was put, which may have hidden a constant."""
    yield _title(result)
    table = list(rows(result, evidence))
    width = max(6, *(len(label) for label, _ in table))
    yield from (f"    {label:{width}}  {text}" for label, text in table)
    if stated and stated.statement != result.claim.statement:
        ending = "; every other constant fails too" if result.verdict == "refuted" else ""
        yield f"  This is {stated.statement} with a constant written in{ending}."
        if result.account and asymptotic.moves(result.account):
            yield f"  It is {asymptotic.headline(result.verdict, result.account)}, as {result.account.clock} grows."
    yield from (
        f"  {text}"
        for text in (advice(result), asymptotic.about_the_range(stated or result.claim, result.verdict))
        if text
    )


def proof_outline(result: Result) -> list[str]:
    """The proof as its certificate has it, one sentence a line, if there is one."""
    from theorycheck.reports.proofs.rendering import as_lines
    from theorycheck.reports.proofs.showing import stored_proof

    return as_lines(stored_proof(result))


def claim_latex(claim: Claim) -> str:
    """The claim and its hypotheses, for math mode."""
    from theorycheck.notation.typeset import claim_to_latex

    return claim_to_latex(claim)


def as_latex(result: Result) -> str:
    """The verdict, the claim and the witness, as LaTeX text."""
    from theorycheck.notation.typeset import name_to_latex, to_latex

    if not result.claim.is_scalar or result.claim.is_asymptotic:
        return rf"$\displaystyle \verb|{headline(result)}|: \quad {claim_latex(result.claim)}$"
    point = r",\; ".join(f"{name_to_latex(name)} = {to_latex(x)}" for name, x in sorted((result.witness or {}).items()))
    place = rf"\text{{ at }} {point}" if point else ""
    return rf"$\displaystyle \textbf{{{result.verdict}}}{place}: \quad {claim_latex(result.claim)}$"


def claim_html(claim: Claim, table: Iterable[tuple[str, str]]) -> Renderable:
    """The claim for a notebook, whose MathJax typesets it, above a table of (label, text)."""
    import htpy

    label_cell, text_cell = htpy.th(style=_LEFT), htpy.td(style=f"{_LEFT}; white-space: pre-wrap")
    cells = [htpy.tr[label_cell[label], text_cell[htpy.code[text]]] for label, text in table]
    return htpy.fragment[htpy.p[rf"$\displaystyle {claim_latex(claim)}$"], htpy.table[cells]]


def as_html(result: Result, evidence: Sides | Expr | None = None, proof: Renderable | str = "") -> str:
    """The result for a notebook, above the markup of its proof."""
    import htpy

    verdict = htpy.strong(style=f"color: {_COLOURS.get(result.verdict, _FAILURE_COLOUR)}")[_title(result)]
    return str(htpy.div[verdict, claim_html(result.claim, rows(result, evidence)), htpy.p[advice(result)], proof])
