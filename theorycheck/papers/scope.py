"""The symbols and definitions that a file's formulas may use."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from theorycheck.errors import InputError
from theorycheck.notation.reading import is_latex, read, read_variable
from theorycheck.papers.located import Place, Table, suggestion
from theorycheck.papers.terms import names_in, variables
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import Expr, node, var
from theorycheck.syntax.operators import BINDERS, CALL, OPERATORS, is_unknown, unknown_name
from theorycheck.syntax.parser import MAX_DEPTH
from theorycheck.syntax.traversal import applications, outer_subtrees, replace_parts, substitute

MAX_SIZE = 20_000


@dataclass(frozen=True)
class Symbol:
    """A real or integer variable. An opaque one stands for a quantity without a formula, such as a probability.

    It is a function of its `arguments`: the symbols that the file lists or, if it `depends_on_all`, every plain one.
    In a formula its name alone means its value there, and a value elsewhere is an application, such as `P(2*t)`.
    """

    name: str
    place: Place
    latex: str = ""
    meaning: str = ""
    given: tuple[Relation, ...] = ()
    integer: bool = False
    opaque: bool = False
    arguments: tuple[str, ...] = ()
    depends_on_all: bool = False


@dataclass(frozen=True)
class Definition:
    """A name for a formula. `body` mentions no other definition."""

    name: str
    place: Place
    parameters: tuple[str, ...]
    body: Expr
    latex: str = ""
    meaning: str = ""


@dataclass(frozen=True, eq=False)
class Scope:
    """What the names in a file mean. `spellings` takes each expansion met so far back to the way it was written."""

    symbols: Mapping[str, Symbol] = field(default_factory=dict)
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    spellings: dict[Expr, Expr] = field(default_factory=dict)

    def declaring(self, names: Iterable[str], place: Place) -> Scope:
        """The scope in which these names are plain real variables, whatever they meant before."""
        added = {name: Symbol(name, place) for name in names}
        kept = {name: definition for name, definition in self.definitions.items() if name not in added}
        return replace(self, symbols={**self.symbols, **added}, definitions=kept)

    def read(self, text: str, place: Place) -> Expr | Relation:
        """A formula or a relation with its definitions expanded, all of whose variables are declared."""
        try:
            written = self._parse(text)
            sides = tuple(map(self._expand, written.sides if isinstance(written, Relation) else (written,)))
        except InputError as error:
            raise place.error(str(error)) from None
        for name in sorted(name for side in sides for name in side.free if name not in self.symbols):
            near = suggestion(name, [*self.symbols, *self.definitions])
            raise place.error(f"undeclared symbol '{name}'{near or '.'} Declare it under [symbols]: {name} = {{}}")
        return Relation(sides, written.symbols) if isinstance(written, Relation) else sides[0]

    def expr(self, table: Table, key: str) -> Expr:
        """The formula under a key."""
        formula = self.read(table.text(key), table.place(key))
        if isinstance(formula, Relation):
            raise table.error(f"'{key}' is a formula, without a relation sign", key)
        return formula

    def relation(self, table: Table, key: str) -> Relation:
        """The relation under a key."""
        return self._relation(table.text(key), table.place(key))

    def relations(self, table: Table, key: str) -> tuple[Relation, ...]:
        """The relations listed under a key, if it is there."""
        return tuple(self._relation(text, table.place(key, index)) for index, text in enumerate(table.texts(key)))

    def standing(self, names: Iterable[str]) -> tuple[Relation, ...]:
        """The hypotheses declared with these symbols, and with the symbols that those hypotheses mention."""
        queue = sorted(names)
        seen, found = set(queue), list[Relation]()
        for name in queue:
            for hypothesis in self.symbols[name].given if name in self.symbols else ():
                found.append(hypothesis)
                queue += sorted(hypothesis.free - seen)
                seen |= hypothesis.free
        return tuple(dict.fromkeys(found))

    def in_force(self, names: Iterable[str], hypotheses: Sequence[Relation]) -> tuple[Relation, ...]:
        """The symbols' hypotheses, and those of the given ones that are tied to the names through shared variables.

        The others are about other variables, so leaving them out changes neither a proof nor a counterexample.
        """
        names = frozenset(names)
        while True:
            standing = self.standing(names)
            reach = names | variables(standing)
            tied = [hypothesis for hypothesis in hypotheses if not hypothesis.free or hypothesis.free & reach]
            if variables(tied) <= reach:
                return tuple(dict.fromkeys((*standing, *tied)))
            names = reach | variables(tied)

    def declared(self, relations: Sequence[Relation]) -> tuple[Relation, ...]:
        """The hypotheses declared with the symbols in these relations, also for an opaque one at other arguments."""
        moved = self.ranges(relations)
        return tuple(dict.fromkeys((*self.standing(variables([*relations, *moved])), *moved)))

    def ranges(self, relations: Iterable[Relation]) -> list[Relation]:
        """What is declared of the values of opaque symbols at other arguments."""
        return [
            self.substituted(hypothesis, values)
            for symbol, values in self.moved(relations)
            for hypothesis in symbol.given
        ]

    def moved(self, relations: Iterable[Relation]) -> Iterator[tuple[Symbol, dict[str, Expr]]]:
        """Each opaque symbol that stands outside binders at other arguments, with those."""
        sides = (side for relation in relations for side in relation.sides if not side.is_scalar)
        for part in dict.fromkeys(part for side in sides for part in outer_subtrees(side) if is_unknown(part.op)):
            symbol = self.symbols[unknown_name(part.op)]
            yield symbol, dict(zip(symbol.arguments, part.args, strict=True))

    def spelt_out(self, tree: Expr) -> Expr:
        """The formula with each opaque symbol that depends on something applied to its arguments."""
        return substitute(tree, {name: self._application(name) for name in self.opaque(tree.free)})

    def _application(self, name: str) -> Expr:
        arguments = self.symbols[name].arguments
        return node(name + CALL, *(self.spelt_out(var(each)) for each in arguments)) if arguments else var(name)

    def shortened(self, tree: Expr) -> Expr:
        """The formula with each opaque symbol that stands at its own arguments written as its name."""
        names = {unknown_name(part.op) for part in applications(tree)}
        return replace_parts(tree, {self._application(name): var(name) for name in self.opaque(names)})

    def substituted(self, relation: Relation, values: Mapping[str, Expr]) -> Relation:
        """The relation at other values of some symbols. An opaque quantity moves with what it depends on."""
        full = {name: self.spelt_out(value) for name, value in values.items()}
        sides = (self.shortened(substitute(self.spelt_out(side), full)) for side in relation.sides)
        return Relation(tuple(sides), relation.symbols)

    def claim(self, statement: Relation, given: Iterable[Relation] = ()) -> Claim:
        """The claim under these hypotheses and those declared with its symbols."""
        given = tuple(given)
        claim = Claim(statement, tuple(dict.fromkeys((*self.declared([statement, *given]), *given))))
        return replace(claim, integers=self.integers(claim.variables))

    def integers(self, names: Iterable[str]) -> frozenset[str]:
        """Those of the names that are declared as integers."""
        return frozenset(name for name in names if name in self.symbols and self.symbols[name].integer)

    def opaque(self, names: Iterable[str]) -> frozenset[str]:
        """Those of the names that are declared as opaque."""
        return frozenset(name for name in names if name in self.symbols and self.symbols[name].opaque)

    def abridged(self, relation: Relation) -> Relation:
        """The relation with definitions in place of their expansions, for display."""
        return relation.replace_parts(self.spellings)

    def defining(self, relations: Iterable[Relation]) -> dict[str, Relation]:
        """An equation for each definition that the relations show when they are abridged."""
        shown = (self.definitions.get(name) for name in sorted(names_in(map(self.abridged, relations))))
        return {
            d.name: Relation((node(d.name, *map(var, d.parameters)) if d.parameters else var(d.name), d.body), ("==",))
            for d in filter(None, shown)
        }

    @cached_property
    def unabridged(self) -> Scope:
        """The same scope, in which formulas are shown in full."""
        return Scope(self.symbols, self.definitions)

    def latex_names(self) -> dict[str, str]:
        """How the paper prints each symbol and definition for which the file says so."""
        entries: list[Symbol | Definition] = [*self.symbols.values(), *self.definitions.values()]
        return {entry.name: entry.latex for entry in entries if entry.latex}

    def _relation(self, text: str, place: Place) -> Relation:
        relation = self.read(text, place)
        if isinstance(relation, Expr):
            raise place.error(f"expected a relation sign such as <= in '{text}'")
        return relation

    def _parse(self, text: str) -> Expr | Relation:
        functions = {name for name, definition in self.definitions.items() if definition.parameters}
        if text.isascii() and not is_latex(text):  # In LaTeX, P(1 - x) is a product.
            functions |= self.opaque(self.symbols) - OPERATORS.keys()
        written = read(text, functions=functions)
        if is_latex(text):
            self._check_words(text, written if isinstance(written, Relation) else Relation((written,), ()))
        if strangers := written.free - self.symbols.keys() - self.definitions.keys():
            # A formula may spell a symbol as the paper prints it.
            spellings = list(self.latex_names().values())
            known = {
                spelling: var(name)
                for name, latex in self.latex_names().items()
                if (spelling := _spelt_by(latex)) and spellings.count(latex) == 1
            }
            values = {name: known[name] for name in strangers if name in known}
            return written.substitute(values) if isinstance(written, Relation) else substitute(written, values)
        return written

    def _check_words(self, latex: str, reading: Relation) -> None:
        """Refuse a declared name that LaTeX makes into something else: a product of letters, or Euler's number."""
        meant = names_in([reading])
        for word in re.findall(r"(?<![\\\w{])[A-Za-z]+(?![\w^']*_)", latex):
            is_declared = word in self.symbols or word in self.definitions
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
            return self.shortened(_limited(node(tree.op, inner, variable, *(self._expand(end, bound) for end in ends))))
        args = tuple(self._expand(arg, bound) for arg in tree.args)
        name = tree.name if tree.op == "var" else tree.op
        if args and name not in OPERATORS and self.opaque([name]):
            return self._applied(self.symbols[name], args)
        if name in bound or name not in self.definitions or not (args or tree.op == "var"):
            return _limited(node(tree.op, *args)) if args else tree
        definition = self.definitions[name]
        if args and not definition.parameters:
            return _limited(node(tree.op, *args))
        if len(args) != len(definition.parameters):
            raise InputError(f"{name} is defined as {name}({', '.join(definition.parameters)})")
        values = dict(zip(definition.parameters, map(self.spelt_out, args), strict=True))
        body = self._within(definition.parameters).spelt_out(definition.body)
        expanded = self.shortened(_limited(substitute(body, values)))
        if expanded.args and expanded.rational is None:
            self.spellings.setdefault(expanded, tree)
        return expanded

    def _within(self, names: Iterable[str]) -> Scope:
        """The scope inside a binder or a definition, whose variables are not opaque whatever their names."""
        plain = {name: replace(self.symbols[name], opaque=False) for name in self.opaque(names)}
        return replace(self, symbols={**self.symbols, **plain}) if plain else self

    def _applied(self, symbol: Symbol, args: Sequence[Expr]) -> Expr:
        if symbol.depends_on_all or not symbol.arguments:
            raise InputError(f"to give {symbol.name} arguments, list them in its declaration: opaque = ['n']")
        if len(args) != len(symbol.arguments):
            raise InputError(f"{symbol.name} is declared as {symbol.name}({', '.join(symbol.arguments)})")
        return self.shortened(_limited(node(symbol.name + CALL, *map(self.spelt_out, args))))


def _spelt_by(latex: str) -> str | None:
    try:
        return read_variable(latex)
    except InputError:
        return None


def _limited(tree: Expr) -> Expr:
    if tree.size > MAX_SIZE or tree.depth > MAX_DEPTH:
        raise InputError(f"with its definitions expanded, a formula is limited to {MAX_SIZE} parts, {MAX_DEPTH} deep")
    return tree
