"""The keys of a step that only guide its proof: its id, what it uses, what it hides, and its time."""

import re

from theorycheck.audit.model import CONCLUSION, Use
from theorycheck.audit.scope import Scope
from theorycheck.papers.formulas import Formulas
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import ZERO, Expr, infinity, node, var
from theorycheck.syntax.parser import NAME
from theorycheck.syntax.sorts import applied, function_of, is_application
from theorycheck.toml_tables import Table

MAX_SECONDS = 600
_UNKNOWN = re.compile(rf"({NAME.pattern})(?:\[({NAME.pattern})\]|\(({NAME.pattern})\))")
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*")


def read_values(table: Table, key: str, scope: Scope) -> dict[str, Expr]:
    """The formulas that the table under a key gives to names."""
    values = table.table(key)
    formulas = dict(_value(values, name, scope) for name in values)
    for name, formula in formulas.items():
        if infinity(formula):
            raise values.error(f"'{name}' needs a real value, and infinity is none; state the limit as a step", name)
    return formulas


def _value(values: Table, key: str, scope: Scope) -> tuple[str, Expr]:
    """A name and its value. That of a sequence `a[i]` is a binder over i, and that of `f(x)` is a function at 0."""
    head = _UNKNOWN.fullmatch(key)
    if head is None:
        return key, Formulas(scope).value(values, key)
    name, place = head[1], var(head[2] or head[3])
    inner = scope.declaring(place.free, values.place(key))
    formula = Formulas(inner).read(values.text(key), values.place(key))
    if head[2]:
        is_event = isinstance(formula, Relation)
        body = formula.condition if isinstance(formula, Relation) else inner.spelt_out(formula)
        return name, node("All" if is_event else "Sum", body, place, ZERO, ZERO)
    is_applied = isinstance(formula, Expr) and is_application(formula) and formula.op != "grad"
    if isinstance(formula, Relation) or not is_applied or formula is not applied(function_of(formula), place):
        raise values.error(f"only another function can stand for {name}, as in '{key}' = 'g({place})'", key)
    if scope.is_quantity(formula) or place.name in function_of(formula).free:
        raise values.error(f"{formula} is not one declared function at {place}", key)
    return name, applied(function_of(formula), ZERO)


def read_uses(table: Table, key: str, scope: Scope) -> tuple[Use, ...]:
    """The references listed under a key: each an id, or { use = ID, with = { x = FORMULA } }."""
    uses = []
    for index, item in enumerate(table.items(key)):
        if type(item) in (str, int):
            uses.append(Use(str(item).strip(), table.place(key, index)))
        else:
            use = table.table(key, index)
            use.allow("use", "with", *(["any"] if key == "lemmas" else []))
            uses.append(Use(use.text("use"), use.place(), read_values(use, "with", scope), frozenset(use.texts("any"))))
    return tuple(uses)


def check_id(name: str, table: Table) -> str:
    """The name, if it can be an id."""
    if not _ID.fullmatch(name) or name == CONCLUSION:
        raise table.error(f"'{name}' cannot be an id: use letters, digits, - and _, and not '{CONCLUSION}'", "id")
    return name


def read_hidden(table: Table, scope: Scope) -> tuple[Expr, ...]:
    """The formulas that a step treats as variables."""
    hidden = [Formulas(scope).read(text, table.place("hide", index)) for index, text in enumerate(table.texts("hide"))]
    if any(isinstance(formula, Relation) for formula in hidden):
        raise table.error("'hide' lists formulas, without relation signs", "hide")
    if any(isinstance(formula, Expr) and infinity(formula) for formula in hidden):
        raise table.error("infinity has no real value, so no variable can stand for it", "hide")
    return tuple(formula for formula in hidden if isinstance(formula, Expr))


def read_seconds(table: Table) -> int:
    """The time limit of a step, or 0 for the usual one."""
    seconds = table.values.get("seconds", 0)
    if type(seconds) is not int or not 0 <= seconds <= MAX_SECONDS:
        raise table.error(f"'seconds' is a whole number up to {MAX_SECONDS}", "seconds")
    return seconds
