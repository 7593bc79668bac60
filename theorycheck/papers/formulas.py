"""Reading the formulas of a paper file, with its definitions expanded."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from theorycheck.audit.scope import SORTS, Scope, Symbol
from theorycheck.audit.terms import is_asymptotic, names_in, needs_limits
from theorycheck.errors import InputError
from theorycheck.notation.reading import is_latex, is_plain, looks_structured, read, read_variable
from theorycheck.places import Place, suggestion
from theorycheck.syntax.claim import Relation, as_relation
from theorycheck.syntax.expr import Expr, node, var
from theorycheck.syntax.operators import BINDERS, CALL, OPERATORS, Sort, is_unknown, operator, unknown_name
from theorycheck.syntax.parser import ASYMPTOTIC_SIGNS, MAX_DEPTH, NAME, ParseError
from theorycheck.syntax.structured import WORDS, StructuredParser
from theorycheck.syntax.traversal import substitute
from theorycheck.toml_tables import Table

MAX_SIZE = 20_000
_STRUCTURE = WORDS | {"and", "or", "not"}


class Formulas:
    """Reads formulas in one scope."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    def read(self, text: str, place: Place) -> Expr | Relation:
        """A formula or a relation with its definitions expanded, all of whose variables are declared."""
        try:
            written = self._parse(text)
            sides = tuple(map(self._expand, written.sides if isinstance(written, Relation) else (written,)))
        except InputError as error:
            raise place.error(str(error)) from None
        for name in sorted(self.scope.names([Relation(sides, ())]) - self.scope.symbols.keys()):
            advice = f"{suggestion(name, [*self.scope.symbols, *self.scope.definitions]) or '.'} Declare it"
            if name == "e":
                advice = ". Euler's number is written E. If e is a variable, declare it"
            raise place.error(f"undeclared symbol '{name}'{advice} under [symbols]: {name} = {{}}")
        for name in sorted(self.scope.listed("functions", Relation(sides, ()).free)):
            raise place.error(f"'{name}' is a function, so it needs an argument")
        if isinstance(written, Relation):
            return Relation(sides, written.symbols)
        return as_relation(sides[0]) if self._is_condition(sides[0]) else sides[0]

    def _is_condition(self, tree: Expr) -> bool:
        name = unknown_name(tree.op) if is_unknown(tree.op) else tree.name
        is_event = bool(self.scope.listed("events", [name]))
        return is_event or operator(tree.op).result in (Sort.CONDITION, Sort.PROPERTY)

    def expr(self, table: Table, key: str) -> Expr:
        """The formula under a key."""
        formula = self.read(table.text(key), table.place(key))
        if isinstance(formula, Relation):
            raise table.error(f"'{key}' is a formula, without a relation sign", key)
        return formula

    def value(self, table: Table, key: str) -> Expr:
        """The formula under a key, or the condition there if that is an event."""
        formula = self.read(table.text(key), table.place(key))
        if isinstance(formula, Relation) and self.scope.is_structured(formula) and not is_asymptotic(formula):
            return formula.condition
        return self.expr(table, key)

    def relation(self, table: Table, key: str) -> Relation:
        """The relation under a key."""
        return self._relation(table.text(key), table.place(key))

    def relations(self, table: Table, key: str) -> tuple[Relation, ...]:
        """The relations listed under a key, if it is there."""
        return tuple(self._relation(text, table.place(key, index)) for index, text in enumerate(table.texts(key)))

    def _relation(self, text: str, place: Place) -> Relation:
        relation = self.read(text, place)
        if isinstance(relation, Expr):
            raise place.error(f"expected a relation sign such as <= in '{text}'")
        return relation

    def _parse(self, text: str) -> Expr | Relation:
        functions = {name for name, definition in self.scope.definitions.items() if definition.parameters}
        if text.isascii() and not is_latex(text):  # In LaTeX, P(1 - x) is a product.
            functions |= self.scope.opaque(self.scope.symbols) - OPERATORS.keys()
        written = self._read(text, functions)
        if is_latex(text):
            self._check_words(text, written if isinstance(written, Relation) else Relation((written,), ()))
        if strangers := written.free - self.scope.symbols.keys() - self.scope.definitions.keys():
            # A formula may spell a symbol as the paper prints it.
            known = self._spellings()
            values = {name: known[name] for name in strangers if name in known}
            return written.substitute(values) if isinstance(written, Relation) else substitute(written, values)
        return written

    def _read(self, text: str, functions: set[str]) -> Expr | Relation:
        """A text is read as one about real numbers if it can be."""
        if not is_plain(text, latex=False):
            return self._read_written(text, functions)
        scope, words = self.scope, set(NAME.findall(text))
        if not any(scope.listed(field, self._with_bodies(words)) for field in SORTS):
            try:
                return read(text, functions=functions)
            except ParseError:
                if words.isdisjoint(_STRUCTURE) and "[" not in text:
                    raise
        parser = StructuredParser(text, functions | scope.listed("functions", words), scope.listed("vectors", words))
        return parser.relation() if any(token.text in ASYMPTOTIC_SIGNS for token in parser.tokens) else parser.tree()

    def _read_written(self, text: str, functions: set[str]) -> Expr | Relation:
        """LaTeX or pasted text. In it `a_i` is a term of the declared `a`, unless `a_i` is declared itself."""
        scope, known = self.scope, {*self.scope.symbols, *self.scope.definitions, *self._spellings()}
        declared = {field: scope.listed(field, scope.symbols) for field in SORTS}
        try:
            written = read(text, functions=functions)
            stems = {name.partition("_")[0] for name in written.free - known}
            if stems.isdisjoint(scope.symbols) and written.free.isdisjoint(declared["functions"]):
                return written
        except ParseError:
            if not (looks_structured(text) or any(declared.values())):
                raise
        from theorycheck.notation.structure.claims import read_formulas

        declared |= {"functions": declared["functions"] | functions, "integers": scope.integers(scope.symbols)}
        words = set(re.findall(r"[A-Za-z]+(?=_)", text)) - {name.partition("_")[0] for name in known if "_" in name}
        declared["sequences"] = frozenset(words & scope.symbols.keys())
        match read_formulas(text, declared):
            case [tree]:
                return tree
        raise InputError("expected one formula")

    def _spellings(self) -> dict[str, Expr]:
        """The symbol that each name spells, as the paper prints it."""
        printed = self.scope.latex_names()
        counts = Counter(printed.values())
        return {
            spelt: var(name) for name, latex in printed.items() if counts[latex] == 1 and (spelt := _spelt_by(latex))
        }

    def _with_bodies(self, words: set[str]) -> frozenset[str]:
        bodies = tuple(self.scope.definitions[word].body for word in words & self.scope.definitions.keys())
        return self.scope.names([Relation(bodies, ())]).union(words)

    def _check_words(self, latex: str, reading: Relation) -> None:
        """Refuse a declared name that LaTeX makes into something else: a product of letters, or Euler's number."""
        meant = names_in([reading])
        for word in re.findall(r"(?<![\\\w{])[A-Za-z]+(?![\w^']*_)", latex):
            is_declared = word in self.scope.symbols or word in self.scope.definitions
            if (
                is_declared
                and word not in meant
                and ("E" in meant if word == "e" else len(word) > 1 and set(word) - {"e"} <= meant)
            ):
                other = "Euler's number" if word == "e" else "a product of letters"
                raise InputError(
                    f"in LaTeX '{word}' is {other}; write this formula in the plain notation, or rename it"
                )

    def _expand(self, tree: Expr, bound: frozenset[str] = frozenset()) -> Expr:
        """Definitions are expanded as macros: in `diff(g, t)`, the t in the definition of g is the bound one."""
        if tree.op in BINDERS:
            body, variable, *ends = tree.args
            inner = self._within(variable.free).spelt_out(self._expand(body, bound | {variable.name}))
            return self.scope.shortened(
                _limited(node(tree.op, inner, variable, *(self._expand(end, bound) for end in ends)))
            )
        args = tuple(self._expand(arg, bound) for arg in tree.args)
        name = tree.name if tree.op == "var" else tree.op.removesuffix(CALL)
        if is_unknown(tree.op) and name == tree.op and self.scope.opaque([unknown_name(name)]):
            raise InputError(f"{unknown_name(name)} is opaque, so it takes its arguments in round brackets")
        if args and name not in OPERATORS and self.scope.opaque([name]):
            return self._applied(self.scope.symbols[name], args)
        is_built_in = tree.op in OPERATORS and tree.op != "var"
        if name in bound or name not in self.scope.definitions or is_built_in:
            return _limited(node(tree.op, *args)) if args else tree
        definition = self.scope.definitions[name]
        if args and not definition.parameters:
            return _limited(node(tree.op, *args))
        if len(args) != len(definition.parameters):
            raise InputError(f"{name} is defined as {name}({', '.join(definition.parameters)})")
        values = dict(zip(definition.parameters, map(self.scope.spelt_out, args), strict=True))
        body = self._within(definition.parameters).spelt_out(definition.body)
        expanded = self.scope.shortened(_limited(substitute(body, values)))
        if expanded.args and expanded.rational is None:
            self.scope.spellings.setdefault(expanded, tree)
        return expanded

    def _within(self, names: Iterable[str]) -> Scope:
        """The scope inside a binder or a definition, whose variables are not opaque whatever their names."""
        plain = {name: replace(self.scope.symbols[name], opaque=False) for name in self.scope.opaque(names)}
        return replace(self.scope, symbols={**self.scope.symbols, **plain}) if plain else self.scope

    def _applied(self, symbol: Symbol, args: Sequence[Expr]) -> Expr:
        if symbol.depends_on_all or not symbol.arguments:
            raise InputError(f"to give {symbol.name} arguments, list them in its declaration: opaque = ['n']")
        if len(args) != len(symbol.arguments):
            raise InputError(f"{symbol.name} is declared as {symbol.name}({', '.join(symbol.arguments)})")
        return self.scope.shortened(_limited(node(symbol.name + CALL, *map(self.scope.spelt_out, args))))


class ScalarFormulas(Formulas):
    """Reads the formulas of constants and bounds, which are about real numbers alone."""

    def read(self, text: str, place: Place) -> Expr | Relation:
        """As for any formula."""
        formula = super().read(text, place)
        relation = formula if isinstance(formula, Relation) else Relation((formula,), ())
        if self.scope.is_structured(relation) or needs_limits(relation, ()) or relation.is_limit:
            raise place.error("only a statement can speak of sequences, random variables, vectors, functions or limits")
        return formula


@cache
def _spelt_by(latex: str) -> str | None:
    try:
        return read_variable(latex)
    except InputError:
        return None


def _limited(tree: Expr) -> Expr:
    if tree.size > MAX_SIZE or tree.depth > MAX_DEPTH:
        raise InputError(f"with its definitions expanded, a formula is limited to {MAX_SIZE} parts, {MAX_DEPTH} deep")
    return tree
