"""The [symbols] and [definitions] of a file."""

import re
from collections.abc import Mapping
from dataclasses import replace

from theorycheck.audit.scope import Definition, Scope, Symbol
from theorycheck.papers.formulas import Formulas
from theorycheck.places import suggestion
from theorycheck.syntax.claim import UP_TO_CONSTANT, Relation
from theorycheck.syntax.expr import CONSTANTS
from theorycheck.syntax.operators import OPERATORS
from theorycheck.syntax.parser import NAME
from theorycheck.toml_tables import Table

_NAME = NAME.pattern
_HEAD = re.compile(rf"({_NAME})(?:\(\s*({_NAME}(?:\s*,\s*{_NAME})*)\s*\))?")


def read_scope(file: Table, shared: Scope) -> Scope:
    """The shared scope, extended by what the file declares."""
    symbols, definitions = dict(shared.symbols), dict(shared.definitions)
    scope = Scope(symbols, definitions, dict(shared.spellings))
    declared = file.table("symbols")
    for name in declared:
        _check_new(name, declared, name, scope)
        symbols[name] = _symbol(name, declared.table(name))
    for name in declared:
        for other in symbols[name].arguments:
            check_symbol(other, declared.table(name), "opaque", scope)
    symbols |= {name: replace(symbols[name], arguments=_arguments(name, symbols)) for name in scope.opaque(symbols)}
    defined = file.table("definitions")
    for head in defined:
        definition = _definition(head, defined, scope)
        definitions[definition.name] = definition
    # Hypotheses come last, since they may mention definitions and symbols that are declared below them.
    for name in declared:
        symbols[name] = replace(symbols[name], given=read_given(declared.table(name), scope))
    return scope


def _arguments(name: str, symbols: Mapping[str, Symbol]) -> tuple[str, ...]:
    """What an opaque symbol is a function of. Symbols that depend on each other depend on what any of them does."""
    if symbols[name].depends_on_all:
        return tuple(sorted(other for other, symbol in symbols.items() if not symbol.opaque))
    arguments = []
    for other in symbols[name].arguments:
        reached = _reached(other, symbols)
        arguments += [each for each in reached if not symbols[each].opaque] if name in reached else [other]
    return tuple(dict.fromkeys(arguments))


def _reached(name: str, symbols: Mapping[str, Symbol]) -> list[str]:
    found = [name]
    for each in found:
        found += [other for other in symbols[each].arguments if other not in found]
    return found


def read_given(table: Table, scope: Scope) -> tuple[Relation, ...]:
    """The hypotheses that a table lists."""
    given = Formulas(scope).relations(table, "given")
    for index, hypothesis in enumerate(given):
        if any(symbol in UP_TO_CONSTANT for symbol in hypothesis.symbols):
            raise table.error("a hypothesis needs its constant: declare a symbol C > 0 and use <=", "given", index)
    return given


def check_symbol(name: str, table: Table, key: str, scope: Scope) -> str:
    """The name, which the table mentions under the key and which must be a declared symbol."""
    if name not in scope.symbols:
        raise table.error(f"'{name}' is not a declared symbol{suggestion(name, scope.symbols)}", key)
    return name


def _check_new(name: str, table: Table, key: str, scope: Scope) -> None:
    if not NAME.fullmatch(name) or name in CONSTANTS:
        raise table.error(f"'{name}' cannot be a name: use letters, digits and _, and none of pi, E and oo", key)
    if earlier := scope.symbols.get(name) or scope.definitions.get(name):
        raise table.error(f"'{name}' is already declared at {earlier.place}; choose another name", key)


def _symbol(name: str, table: Table) -> Symbol:
    table.allow("latex", "meaning", "given", "integer", "opaque")
    symbol = Symbol(name, table.place(), table.text("latex", ""), table.text("meaning", ""), (), table.flag("integer"))
    if isinstance(table.values.get("opaque"), list):
        return replace(symbol, opaque=True, arguments=table.texts("opaque"))
    return replace(symbol, opaque=table.flag("opaque"), depends_on_all=table.flag("opaque"))


def _definition(head: str, defined: Table, scope: Scope) -> Definition:
    parts = _HEAD.fullmatch(head)
    name, parameters = (parts[1], tuple(NAME.findall(parts[2] or ""))) if parts else (head, ())
    _check_new(name, defined, head, scope)
    if parameters and name in OPERATORS:
        raise defined.error(f"'{name}' is a built-in function; choose another name", head)
    if len(set(parameters)) < len(parameters):
        raise defined.error(f"the parameters of '{name}' need different names", head)
    place = defined.place(head)
    inner = scope.declaring(parameters, place)
    if not isinstance(defined.values[head], dict):
        return Definition(name, place, parameters, Formulas(inner).expr(defined, head))
    table = defined.table(head)
    table.allow("is", "latex", "meaning")
    body = Formulas(inner).expr(table, "is")
    return Definition(name, place, parameters, body, table.text("latex", ""), table.text("meaning", ""))
