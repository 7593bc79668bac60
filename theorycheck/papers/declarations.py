"""The [symbols] and [definitions] of a file, and the lists that say which names are random, vectors and the like."""

import re
from collections.abc import Mapping
from dataclasses import replace

from theorycheck.audit.scope import LISTS, SORTS, Definition, Scope, Symbol
from theorycheck.audit.terms import is_asymptotic
from theorycheck.errors import InputError
from theorycheck.papers.formulas import Formulas
from theorycheck.places import suggestion
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import CONSTANTS, Expr, var
from theorycheck.syntax.operators import SCALAR, unknown_name
from theorycheck.syntax.parser import NAME
from theorycheck.syntax.traversal import applications
from theorycheck.toml_tables import Table

# The key of a symbol that puts it on each list.
_FLAGS = {"random": "random", "vector": "vectors", "event": "events", "function": "functions", "uniform": "uniform"}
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
    symbols |= _listed(file, scope)
    for name in declared:
        for other in symbols[name].arguments:
            if not symbols[check_symbol(other, declared.table(name), "opaque", scope)].is_number:
                raise declared.error(
                    f"an opaque symbol depends only on numbers that are not random, unlike {other}", name
                )
            if symbols[name].is_particular and symbols[other].opaque:
                raise declared.error(f"a part of the model depends only on plain numbers, unlike {other}", name)
    symbols |= {name: replace(symbols[name], arguments=_arguments(name, symbols)) for name in scope.opaque(symbols)}
    defined = file.table("definitions")
    for head in defined:
        definition = _definition(head, defined, scope)
        definitions[definition.name] = definition
    # Hypotheses come last, since they may mention definitions and symbols that are declared below them.
    for name in declared:
        symbols[name] = replace(symbols[name], given=read_given(declared.table(name), scope))
        if any(map(is_asymptotic, symbols[name].given)):
            advice = "declare a symbol C > 0 and use <=, or move it to the 'given' of a statement"
            raise declared.error(f"the range of a symbol has no limit and needs its constant: {advice}", name)
    for name in (name for name in declared if "is" in declared.table(name)):
        symbols[name] = replace(symbols[name], formula=_formula(symbols[name], declared.table(name), scope))
    return scope


def _formula(symbol: Symbol, table: Table, scope: Scope) -> Expr:
    """What an opaque symbol is. Of the plain numbers it may mention only those that the symbol depends on."""
    if not symbol.opaque:
        raise table.error("only an opaque symbol has 'is'; a name for a formula goes under [definitions]", "is")
    formula = Formulas(scope).expr(table, "is")
    equation = Relation((formula, formula), ("<=",))
    try:
        claim = scope.claim(equation)
    except InputError as error:
        raise table.error(str(error), "is") from None
    if claim.sorts.is_random(formula) or claim.is_asymptotic:
        raise table.error(f"'{symbol.name}' is one number, so its formula cannot be random or asymptotic", "is")
    numbers = {name for name in scope.spelt_out(formula).free if scope.symbols[name].is_number} - scope.opaque(
        scope.symbols
    )
    for name in sorted(numbers - scope.spelt_out(var(symbol.name)).free):
        raise table.error(f"'{symbol.name}' depends on '{name}'; list that under 'opaque'", "is")
    return formula


def with_lists(table: Table, scope: Scope) -> Scope:
    """The scope of a statement or a step, whose lists hold for it alone."""
    listed = _listed(table, scope)
    return replace(scope, symbols={**scope.symbols, **listed}) if listed else scope


def _listed(table: Table, scope: Scope) -> dict[str, Symbol]:
    """The symbols that the table lists. A sort also declares a name that is new."""
    found: dict[str, Symbol] = {}
    for key, name in [(field, each) for field in LISTS for each in table.texts(field)]:
        symbol = found.get(name) or scope.symbols.get(name)
        if symbol is None:
            _check_new(check_symbol(name, table, key, scope) if key == "uniform" else name, table, key, scope)
            symbol = Symbol(name, table.place(key))
        found[name] = _checked(replace(symbol, listed=symbol.listed | {key}), table, key)
    return found


def _checked(symbol: Symbol, table: Table, *keys: str) -> Symbol:
    """The symbol, if what is declared of it fits together."""
    name, sorts = symbol.name, symbol.listed.intersection(SORTS)
    if symbol.opaque and sorts:
        advice = "for a part of the model, declare its sort beside a list such as opaque = ['n']"
        raise table.error(f"'{name}' is opaque, so it is a number that is not random; {advice}", *keys)
    kinds = sorted(sorts - {"random"}) + ["integers"] * (symbol.integer and "functions" not in sorts)
    if len(kinds) > 1 or sorts >= {"random", "functions"}:
        first, second, *_ = *kinds, "random variables"
        raise table.error(f"'{name}' cannot be among both the {first} and the {second}", *keys)
    return symbol


def _arguments(name: str, symbols: Mapping[str, Symbol]) -> tuple[str, ...]:
    """What an opaque symbol is a function of. Symbols that depend on each other depend on what any of them does."""
    if symbols[name].depends_on_all:
        return tuple(sorted(other for other, symbol in symbols.items() if not symbol.opaque and symbol.is_number))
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
    return Formulas(scope).relations(table, "given")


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
    table.allow("latex", "meaning", "given", "integer", "opaque", "is", *_FLAGS)
    symbol = Symbol(name, table.place(), table.text("latex", ""), table.text("meaning", ""), (), table.flag("integer"))
    symbol = replace(symbol, listed=frozenset(field for key, field in _FLAGS.items() if table.flag(key)))
    if isinstance(table.values.get("opaque"), list):
        symbol = replace(symbol, opaque=symbol.is_number, is_particular=not symbol.is_number)
        return _checked(replace(symbol, arguments=table.texts("opaque")), table)
    return _checked(replace(symbol, opaque=table.flag("opaque"), depends_on_all=table.flag("opaque")), table)


def _definition(head: str, defined: Table, scope: Scope) -> Definition:
    parts = _HEAD.fullmatch(head)
    name, parameters = (parts[1], tuple(NAME.findall(parts[2] or ""))) if parts else (head, ())
    _check_new(name, defined, head, scope)
    if parameters and name in SCALAR:
        raise defined.error(f"'{name}' is a built-in function; choose another name", head)
    if len(set(parameters)) < len(parameters):
        raise defined.error(f"the parameters of '{name}' need different names", head)
    place = defined.place(head)
    inner = scope.declaring(parameters, place)
    if isinstance(defined.values[head], dict):
        table = defined.table(head)
        table.allow("is", "latex", "meaning")
        body, latex, meaning = Formulas(inner).value(table, "is"), table.text("latex", ""), table.text("meaning", "")
    else:
        body, latex, meaning = Formulas(inner).value(defined, head), "", ""
    for each in sorted({unknown_name(part.op) for part in applications(body)}.intersection(parameters)):
        raise place.error(f"the parameter '{each}' stands for one value, so it takes no index")
    return Definition(name, place, parameters, body, latex, meaning)
