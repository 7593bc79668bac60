"""What an erratum does to its statement: the repair, and the counterexample. This is trusted."""

from dataclasses import replace

from theorycheck.audit.model import Counterexample, Statement, WrittenStep
from theorycheck.audit.paper import Erratum
from theorycheck.audit.scope import Scope
from theorycheck.papers.declarations import check_symbol, read_given
from theorycheck.papers.formulas import Formulas
from theorycheck.papers.guidance import read_uses, read_values
from theorycheck.papers.statements import DERIVATION_KEYS, read_conclusion, read_link, read_steps, relinked
from theorycheck.places import suggestion
from theorycheck.syntax.expr import Expr
from theorycheck.toml_tables import Table

STEP_REPAIRS = ("repair", "given", "assumes", "using")


def apply_repair(statement: Statement, erratum: Erratum, table: Table) -> Statement:
    """The statement as the erratum's table leaves it."""
    statement = replace(statement, printed=statement.printed or statement)
    if any(key in table for key in STEP_REPAIRS):
        statement = _mend_step(statement, erratum, table)
    steps = {step.id: step for step in statement.steps}
    position = {name: index for index, name in enumerate(steps)}
    first = min(
        (position[name] for name in steps if any(is_within(f, name) for f in erratum.faulty)), default=len(steps)
    )
    for name in (in_full(name, statement.id) for name in table.texts("drop")):
        if steps.pop(name, None) is None:
            raise table.error(f"no step '{name}' to drop{suggestion(name, steps)}", "drop")
    steps |= {step.id: step for step in read_steps(statement.id, table, statement.scope)}
    ordered = sorted(steps.values(), key=lambda step: position.get(step.id, first - 0.5))
    return _amend(replace(statement, steps=tuple(ordered)), table.table("amend"))


def in_full(step: str, statement: str) -> str:
    """The id of a step, which may be written without that of its statement."""
    return step if step.startswith(f"{statement}.") else f"{statement}.{step}"


def is_within(name: str, outer: str) -> bool:
    """Whether the id is the outer one, or that of a part of it."""
    return f"{name}.".startswith(f"{outer}.")


def read_point(table: Table, scope: Scope) -> dict[str, Expr]:
    """The values of symbols under `at`."""
    return {check_symbol(name, table, "at", scope): value for name, value in read_values(table, "at", scope).items()}


def read_counterexample(table: Table, statement: Statement, faulty: tuple[str, ...]) -> Counterexample:
    """The counterexample to the statement, or to one of its faulty steps."""
    table.allow("of", "claim", "given", "at", "argued")
    scope, targets = statement.scope, (*faulty, statement.id)
    target = table.text("of", targets[0])
    if target not in targets:
        raise table.error(f"a counterexample is of the erratum's statement or steps: {', '.join(targets)}", "of")
    at = read_point(table, scope)
    if "argued" not in table and ("claim" in table or scope.opaque(at)):
        raise table.error("say under 'argued' why this is an instance of what it refutes")
    claim = Formulas(scope).relation(table, "claim") if "claim" in table else None
    return Counterexample(table.place(), target, claim, read_given(table, scope), at, table.text("argued", ""))


def _mend_step(statement: Statement, erratum: Erratum, table: Table) -> Statement:
    old = _mended_step(statement, erratum, table)
    scope = old.scope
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
