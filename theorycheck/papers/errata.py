"""Errata, as reports list them. `mending` applies their repairs."""

from collections.abc import Mapping

from theorycheck.audit.model import CONCLUSION, Statement
from theorycheck.audit.paper import ERRATUM_KINDS, Erratum
from theorycheck.papers.guidance import check_id
from theorycheck.papers.mending import STEP_REPAIRS, in_full, is_within, read_counterexample, read_point
from theorycheck.places import suggestion
from theorycheck.toml_tables import Table

_REPAIRS = (*STEP_REPAIRS, "steps", "drop", "amend")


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
    scope, faulty = statement.scope, tuple(in_full(step, name) for step in faulty)
    touches = [f"{name}.{step.text('id')}" for step in table.tables("steps")]
    touches += [f"{name}.{CONCLUSION}"] if "amend" in table else []
    for step in statement.steps:
        parts = [step.id, *(link.id for link in step.links)]
        touches += parts if any(is_within(fault, part) for fault in faulty for part in parts) else []
    return Erratum(
        check_id(key, table),
        kind,
        table.place(),
        name,
        table.text("title", ""),
        table.text("note", ""),
        table.text("effect", ""),
        faulty,
        read_point(table, scope),
        read_counterexample(table.table("counterexample"), statement, faulty) if "counterexample" in table else None,
        any(key in table for key in _REPAIRS),
        tuple(touches),
        any(key in table.table("amend") for key in ("given", "assumes", "claim", "text")) or _widens(table, statement),
    )


def _widens(table: Table, statement: Statement) -> bool:
    """Whether the erratum lets the statement's constant depend on more than was printed."""
    return not statement.depends.issuperset(table.table("amend").texts("depends"))
