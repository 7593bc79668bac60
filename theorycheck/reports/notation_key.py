"""What a reader must be told of the names in some formulas: definitions, special functions and symbols."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from theorycheck.audit.scope import Definition, Scope, Symbol
from theorycheck.audit.terms import names_in
from theorycheck.notation.calls import defined_call
from theorycheck.notation.typeset import to_latex
from theorycheck.reports.inline_math import in_latex
from theorycheck.reports.proofs.document import trees_of
from theorycheck.reports.proofs.glossary import meanings
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import var
from theorycheck.syntax.operators import Sort, is_unknown, operator, unknown_name
from theorycheck.syntax.traversal import replace_parts


class Entry(NamedTuple):
    """A name and the rest of its equation, if it has one, in LaTeX; and its meaning, as prose with mathematics."""

    name: str
    rest: str
    meaning: str

    @property
    def latex(self) -> str:
        """The whole equation."""
        return f"{self.name} {self.rest}".rstrip()


def key(relations: Sequence[Relation], scope: Scope) -> list[Entry]:
    """An entry for each symbol with a meaning, each definition and each special function that the relations show."""
    shown = list(map(scope.abridged, relations))
    defined: dict[str, Relation] = {}
    for relation in shown:
        for name in sorted(_stems([relation]) & scope.definitions.keys() - defined.keys()):
            defined[name] = _equation(scope.definitions[name], scope)
            shown.append(defined[name])
    parameters = {parameter for name in defined for parameter in scope.definitions[name].parameters}
    names = _stems(shown) - (parameters - scope.names(relations))
    symbols = (scope.symbols[name] for name in sorted(names & scope.symbols.keys()))
    return [
        *(of_symbol(symbol, scope) for symbol in symbols if symbol.meaning),
        *(of_definition(scope.definitions[name], scope) for name in defined),
        *of_functions(shown),
    ]


def _stems(relations: Iterable[Relation]) -> set[str]:
    return {unknown_name(name) if is_unknown(name) else name for name in names_in(relations)}


def _equation(definition: Definition, scope: Scope) -> Relation:
    """Its body has the names of other definitions, unless a parameter could hide in one of those."""
    name, parameters, body = definition.name, definition.parameters, definition.body
    if parameters:
        return Relation((defined_call(name, map(var, parameters)), body), ("==",))
    # A paper may print two definitions with one letter.
    namesakes = {var(each.name) for each in scope.definitions.values() if each.latex == definition.latex != ""}
    others = {part: spelt for part, spelt in scope.spellings.items() if part is not body and spelt not in namesakes}
    return Relation((var(name), replace_parts(body, others)), ("==",))


def of_definition(definition: Definition, scope: Scope) -> Entry:
    """Its equation, or only its name if that already shows what it is."""
    head, body = (in_latex(Relation((side,), ()), scope.unabridged) for side in _equation(definition, scope).sides)
    sign = "=" if operator(definition.body.op).result is Sort.NUMBER else r"\iff"
    is_plain = head.replace(" ", "") == body.replace(" ", "")
    return Entry(head, "" if is_plain else f"{sign} {body}", definition.meaning)


def of_symbol(symbol: Symbol, scope: Scope) -> Entry:
    """The symbol as the paper prints it."""
    return Entry(in_latex(Relation((var(symbol.name),), ()), scope.unabridged), "", symbol.meaning)


def of_functions(relations: Iterable[Relation]) -> Iterator[Entry]:
    """An entry for each function in the relations whose name a reader may not know."""
    for first, *rest in meanings(side for relation in relations for side in relation.sides):
        name, *values = map(to_latex, trees_of(first))
        words = "".join(part if isinstance(part, str) else f"${to_latex(part)}$" for part in rest)
        yield Entry(name, "".join(f"= {value}" for value in values), words.lstrip(", ").removeprefix("is "))
