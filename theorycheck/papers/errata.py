"""Errata, and statements with their repairs applied."""

from collections.abc import Mapping
from dataclasses import replace

from theorycheck.audit.model import CONCLUSION, ERRATUM_KINDS, Counterexample, Erratum, Statement, WrittenStep
from theorycheck.audit.scope import Scope
from theorycheck.papers.declarations import check_symbol, read_given
from theorycheck.papers.formulas import Formulas
from theorycheck.papers.statements import (
    DERIVATION_KEYS,
    check_id,
    read_conclusion,
    read_link,
    read_steps,
    read_uses,
    read_values,
    relinked,
)
from theorycheck.places import suggestion
from theorycheck.syntax.expr import Expr
from theorycheck.toml_tables import Table

_STEP_REPAIRS = ("repair", "given", "assumes", "using")
_REPAIRS = (*_STEP_REPAIRS, "steps", "drop", "amend")


def read_erratum(key: str, table: Table, statements: Mapping[str, Statement]) -> Erratum:
    """The erratum [erratum.key]."""
    table.allow("kind", "title", "note", "effect", "statement", "step", "at", "counterexample", *_REPAIRS)
    kind, faulty = table.text("kind", "slip"), table.texts("step")
    if kind not in ERRATUM_KINDS:
        raise table.error(f"an erratum's kind is typo, slip or error{suggestion(kind, ERRATUM_KINDS)}", "kind")
    if not faulty and "statement" not in table:
        raise table.error("an erratum names the 'step' that is false, or the 'statement' that it is about")
    name = table.text("statement", faulty[0].partition(".")[0] if faulty else "")
    if name not in statements:
        advice = suggestion(name, statements, "a step is named as STATEMENT.STEP")
        raise table.error(f"no statement '{name}'{advice}", "statement" if "statement" in table else "step")
    statement = statements[name]
    scope, faulty = statement.scope, tuple(_in_full(step, name) for step in faulty)
    touches = [f"{name}.{step.text('id')}" for step in table.tables("steps")]
    touches += [f"{name}.{CONCLUSION}"] if "amend" in table else []
    for step in statement.steps:
        parts = [step.id, *(link.id for link in step.links)]
        touches += parts if any(_within(fault, part) for fault in faulty for part in parts) else []
    return Erratum(
        check_id(key, table),
        kind,
        table.place(),
        name,
        table.text("title", ""),
        table.text("note", ""),
        table.text("effect", ""),
        faulty,
        _point(table, scope),
        _counterexample(table.table("counterexample"), statement, faulty) if "counterexample" in table else None,
        any(key in table for key in _REPAIRS),
        tuple(touches),
        any(key in table.table("amend") for key in ("given", "assumes", "claim", "text")) or _widens(table, statement),
    )


def apply_repair(statement: Statement, erratum: Erratum, table: Table) -> Statement:
    """The statement as the erratum's table leaves it."""
    statement = replace(statement, printed=statement.printed or statement)
    if any(key in table for key in _STEP_REPAIRS):
        statement = _mend_step(statement, erratum, table)
    steps = {step.id: step for step in statement.steps}
    position = {name: index for index, name in enumerate(steps)}
    first = min((position[name] for name in steps if any(_within(f, name) for f in erratum.faulty)), default=len(steps))
    for name in (_in_full(name, statement.id) for name in table.texts("drop")):
        if steps.pop(name, None) is None:
            raise table.error(f"no step '{name}' to drop{suggestion(name, steps)}", "drop")
    steps |= {step.id: step for step in read_steps(statement.id, table, statement.scope)}
    ordered = sorted(steps.values(), key=lambda step: position.get(step.id, first - 0.5))
    return _amend(replace(statement, steps=tuple(ordered)), table.table("amend"))


def _widens(table: Table, statement: Statement) -> bool:
    """Whether the erratum lets the statement's constant depend on more than was printed."""
    printed = statement.conclusion.depends if statement.conclusion else frozenset()
    return not printed.issuperset(table.table("amend").texts("depends"))


def _in_full(step: str, statement: str) -> str:
    return step if step.startswith(f"{statement}.") else f"{statement}.{step}"


def _within(name: str, outer: str) -> bool:
    return f"{name}.".startswith(f"{outer}.")


def _point(table: Table, scope: Scope) -> dict[str, Expr]:
    return {check_symbol(name, table, "at", scope): value for name, value in read_values(table, "at", scope).items()}


def _counterexample(table: Table, statement: Statement, faulty: tuple[str, ...]) -> Counterexample:
    table.allow("of", "claim", "given", "at", "argued")
    scope, targets = statement.scope, (*faulty, statement.id)
    target = table.text("of", targets[0])
    if target not in targets:
        raise table.error(f"a counterexample is of the erratum's statement or steps: {', '.join(targets)}", "of")
    at = _point(table, scope)
    if "argued" not in table and ("claim" in table or scope.opaque(at)):
        raise table.error("say under 'argued' why this is an instance of what it refutes")
    claim = Formulas(scope).relation(table, "claim") if "claim" in table else None
    return Counterexample(table.place(), target, claim, read_given(table, scope), at, table.text("argued", ""))


def _mend_step(statement: Statement, erratum: Erratum, table: Table) -> Statement:
    scope, old = statement.scope, _mended_step(statement, erratum, table)
    chain = next((step for step in statement.steps if any(link.id == old.id for link in step.links)), None)
    new = replace(old, place=table.place(), assumes=old.assumes + table.texts("assumes"))
    if "using" in table:
        new = replace(new, using=read_uses(table, "using", scope))
    if "repair" in table:
        if old.links or old is statement.conclusion:
            raise table.error("'repair' mends one step or link; use 'steps' for a chain, 'amend' for a claim", "repair")
        left = old.claim.sides[0] if chain and old.claim else None
        claim = read_link(left, table, "repair", scope) if left else Formulas(scope).relation(table, "repair")
        new = replace(new, claim=claim)
    if chain:
        new = relinked(chain, [new if link is old else link for link in chain.links])
    new = replace(new, given=new.given + read_given(table, scope))
    if old is statement.conclusion:
        if "given" in table:
            raise table.error("a hypothesis is added to the statement under 'amend'", "given")
        return replace(statement, conclusion=new)
    return replace(statement, steps=tuple(new if step.id == new.id else step for step in statement.steps))


def _mended_step(statement: Statement, erratum: Erratum, table: Table) -> WrittenStep:
    """The written step that the erratum names first, or the one that holds it."""
    if not erratum.faulty:
        raise table.error("this repair needs the 'step' that it mends; a statement is changed under 'amend'")
    written = {step.id: step for step in statement.passages()}
    name = erratum.faulty[0]
    while name and name not in written:
        name = name.rpartition(".")[0]
    if not name:
        raise table.error(f"no step '{erratum.faulty[0]}'{suggestion(erratum.faulty[0], written)}", "step")
    return written[name]


def _amend(statement: Statement, table: Table) -> Statement:
    table.allow("text", "given", "assumes", *DERIVATION_KEYS)
    conclusion: WrittenStep | None = statement.conclusion
    if any(key in table for key in DERIVATION_KEYS):
        new = read_conclusion(statement.id, table, statement.scope)
        if conclusion is not None and not any(key in table for key in DERIVATION_KEYS if key != "claim"):
            new = replace(conclusion, place=new.place, claim=new.claim)
        conclusion = replace(new, claim=new.claim or statement.claim)
    return replace(
        statement,
        text=table.text("text", statement.text),
        given=tuple(dict.fromkeys(statement.given + read_given(table, statement.scope))),
        assumes=statement.assumes + table.texts("assumes"),
        conclusion=conclusion,
    )
