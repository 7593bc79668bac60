"""A best constant, and the repairs of a refuted claim, for a reader."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from theorycheck.constants.decimals import rounded
from theorycheck.reports import asymptotic, results

if TYPE_CHECKING:
    from theorycheck.constants.brackets import Bracket
    from theorycheck.constants.repairs import Repair
    from theorycheck.syntax.expr import Expr


def headline(bracket: Bracket) -> str:
    """The answer in a line. It says that a value "is" the best only if that is proved."""
    question, status, name = bracket.question, bracket.status, bracket.question.name
    among = f" with {' and '.join(map(str, question.eligible))}" if question.eligible else ""
    subject = f"the {question.word} {name}"
    if bracket.obstacle and status in ("undefined", "vacuous"):
        return results.headline(bracket.obstacle.result)
    if status == "unbounded":
        return f"no {name}{among} seems to work: even {bracket.refuted and bracket.refuted.value} is refuted"
    if bracket.proved and bracket.is_exact:
        return f"{subject} is {bracket.proved.value}{_in_digits(bracket)}"
    if question.parameters:
        return _formula_headline(bracket)
    doubt = "unknown: " if status == "unknown" else ""
    ends = {"is proved": bracket.proved, "fails": bracket.refuted}
    facts = [f"{verb} at {name} = {trial.value}" for verb, trial in ends.items() if trial]
    if not facts:
        return f"unknown: no value of {name} was proved or refuted"
    if not bracket.is_monotone:
        return f"{doubt}the claim {' and '.join(facts)}"
    if bracket.lower and bracket.upper:
        form = f"; the claim is proved at {bracket.formula}{_in_digits(bracket)}" if bracket.formula else ""
        return f"{subject} is between {bracket.lower} and {bracket.upper}{form}"
    return f"{doubt}{subject} is {f'at least {bracket.lower}' if bracket.lower else f'at most {bracket.upper}'}"


def _in_digits(bracket: Bracket) -> str:
    formula = bracket.formula
    if formula is None or formula.free or _is_integer(formula):
        return ""
    digits = bracket.safe(bracket.digits)
    return f"; in digits, rounded to the safe side, {digits}" if digits else ""


def _is_integer(value: Expr) -> bool:
    return value.rational is not None and value.rational.q == 1


def _formula_headline(bracket: Bracket) -> str:
    """For a formula in parameters that is not proved to be the best."""
    name, word = bracket.question.name, bracket.question.word
    if bracket.formula is not None:
        return f"the claim is proved with {name} = {bracket.formula}, which seems the {word} at the values sampled"
    if bracket.proved:
        return f"unknown: the claim is proved with {name} = {bracket.proved.value}, which need not be the {word}"
    if bracket.obstacle:
        value, result = bracket.obstacle
        return f"unknown: {name} = {value} is a guess, with which the claim is {result.verdict}"
    return f"unknown: no formula for {name} was found"


def rows(bracket: Bracket) -> Iterator[tuple[str, str]]:
    """(label, text) for the claim and for what supports each end."""
    question, name = bracket.question, bracket.question.name
    yield from results.claim_rows(question.claim)
    yield from asymptotic.optimum_rows(bracket.optima)
    if question.parameters and bracket.where and bracket.formula is not None:
        yield "extreme", bracket.where
    if bracket.status in ("undefined", "vacuous") or question.parameters:
        return
    yield from _end_rows(bracket)
    if bracket.guess is not None and bracket.formula is None:
        about = "" if _is_integer(bracket.guess) else f", about {rounded(bracket.guess, -1, 12)}"
        yield "guess", f"{bracket.guess}{about}, {_standing_of_guess(bracket)}"
    if bracket.formula is not None and not bracket.is_exact:
        yield "exact", f"not proved: the best value may differ from {bracket.formula} in later digits"
    if bracket.proved and bracket.proved.result.axioms:
        yield "axioms", ", ".join(bracket.proved.result.axioms)
    if not bracket.is_monotone and not bracket.is_exact:
        yield "monotone", f"not proved in {name}, nor refuted; the best value is in the bracket only if it is"
    if bracket.status == "unknown" and bracket.obstacle:
        yield "unknown", f"{name} = {bracket.obstacle.value}"
        yield from (row for row in results.rows(bracket.obstacle.result) if row[0] == "stuck on")


def _end_rows(bracket: Bracket) -> Iterator[tuple[str, str]]:
    name = bracket.question.name
    if bracket.proved:
        yield "proved", f"{name} = {bracket.proved.value}"
    if bracket.refuted:
        result = bracket.refuted.result
        point = results.point_text(result.account.path if result.account else result.witness or {})
        yield bracket.refuted.result.verdict, f"{name} = {bracket.refuted.value}" + (f", at {point}" if point else "")
    if bracket.where:
        yield ("worst" if bracket.is_unbounded else "extreme"), bracket.where


def _standing_of_guess(bracket: Bracket) -> str:
    if bracket.refuted and bracket.refuted.value is bracket.guess:
        return "at which the claim just fails"
    is_proved = bracket.proved and bracket.proved.value is bracket.guess
    return "not shown to be the best" if is_proved else "not proved"


def lines(bracket: Bracket) -> Iterator[str]:
    """The bracket for a terminal."""
    yield headline(bracket)
    yield from _aligned(rows(bracket))
    if bracket.question.parameters:
        return
    if bracket.status == "unknown" and bracket.agreed:
        yield f"  The ends agree to {bracket.agreed} of the {bracket.digits} digits asked for."
    elif bracket.status == "unknown":
        yield "  Allow more seconds, or narrow a range."


def _aligned(table: Iterable[tuple[str, str]]) -> Iterator[str]:
    return (f"    {label:9} {text}" for label, text in table)


def as_html(bracket: Bracket) -> str:
    """The bracket for a notebook."""
    import htpy

    return str(htpy.div[htpy.b[headline(bracket)], results.claim_html(bracket.question.claim, rows(bracket))])


def _repair_text(repair: Repair) -> str:
    if repair.kind != "end":
        return f"It is proved {'for' if repair.kind == 'range' else 'in the form'} {repair.change}."
    constants = f", with {results.point_text(account.constants)}" if (account := repair.result.account) else ""
    return f"It fails only outside the range {repair.change}, where it is proved{constants}."


def repair_lines(repairs: Iterable[Repair]) -> Iterator[str]:
    """A line for each repair."""
    return (f"  {_repair_text(repair)}" for repair in repairs)
