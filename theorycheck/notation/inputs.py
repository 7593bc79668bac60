"""Claims and formulas from a caller, whose parts may be text in any notation, numbers or sympy's objects."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any

from theorycheck.errors import InputError
from theorycheck.notation.known import NOTHING_KNOWN
from theorycheck.notation.reading import is_plain, looks_structured, read, read_claim, read_expr, read_variable
from theorycheck.syntax.asymptotic import check_asymptotic
from theorycheck.syntax.claim import Claim, Relation, as_relation
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.operators import OPERATORS, SPELLINGS, Trait, unknown_name
from theorycheck.syntax.parser import ParseError
from theorycheck.syntax.sorts import Sorts
from theorycheck.syntax.structured import WORDS, StructuredParser, parse_structured
from theorycheck.syntax.traversal import subtrees

if TYPE_CHECKING:
    from theorycheck.notation.sympy_in import SympyReader

# What is left of \frac, \beta, \theta, \rho, \alpha, \varepsilon and \nu once Python or JSON has read the escape.
_SWALLOWED_BACKSLASH = re.compile(r"[\a\b\f\v][a-z]|\t(?:heta|au|imes|ext|frac|ilde|an)|\r(?:ho|ight)|\n(?:u|eq?)\b")
_STRUCTURE = re.compile(
    rf"\w\s*\[|\b(?:or|not)\b|\b(?:{'|'.join(WORDS - SPELLINGS.keys())})\s*\(|\b(?:Max|Min)\s*\(.*,\s*\(\w+\s*,"
)
_INDEXED = {name for name, row in OPERATORS.items() if Trait.INDEXED in row.traits} | {"Limit"}
_STRUCTURAL = ("random", "vectors", "events", "functions")
# The lists of names that a claim may have beside its integers: fields of a batch, options, and keywords in Python.
DECLARATIONS = {
    "random": "a random variable, or a sequence of them",
    "vectors": "a vector, or a sequence of them",
    "events": "an event, or a sequence of them",
    "functions": "an unknown real function",
    "uniform": "with a limit: a variable on which no hidden constant or threshold depends",
    "depends": "without a limit: a variable on which a constant may depend",
}


class Inputs:
    """Reads the parts of one question. sympy is loaded only if one of them comes from it."""

    def __init__(self, latex: bool = False) -> None:
        self.latex = latex

    @cached_property
    def _sympy(self) -> SympyReader:
        from theorycheck.notation.sympy_in import SympyReader

        return SympyReader()

    @property
    def symbols(self) -> dict[str, Any]:
        """The sympy symbols read so far, by the names that they were given."""
        return self._sympy.symbols if "_sympy" in vars(self) else {}

    def expr(self, formula: Any) -> Expr:
        """A formula or a number. A float is the decimal that it prints as."""
        if isinstance(formula, Expr):
            return formula
        if _is_sympy(formula):
            return self._sympy.expr(formula)
        if isinstance(formula, Real | Decimal) and not isinstance(formula, bool):
            number = read_expr(str(formula))
            if number.rational is None:
                raise InputError(f"{formula} is not a finite number")
            return number
        return read_expr(_text(formula), self.latex, NOTHING_KNOWN)

    def name(self, variable: Any) -> str:
        """The name of a variable."""
        name = self.expr(variable).name if _is_sympy(variable) else _text(variable)
        return read_variable(name)

    def claim(self, statement: Any, given: Any = (), integers: Any = ()) -> Claim:
        """A claim, with what its sympy symbols assume among the hypotheses. One hypothesis or integer needs no list."""
        if _is_sympy(statement):
            statement = self._sympy.chain(statement)
        given = list(_several(given))
        has_lost_hypothesis = any(_is_sympy(h) and not self._sympy.relations(h) for h in given)
        given = [part for h in given for part in (self._sympy.relations(h) if _is_sympy(h) else [h])]
        names = [self.name(variable) for variable in _several(integers)]
        # Trees are kept from the reader of text, which in LaTeX would take their names for products.
        texts = [_text(h) for h in given if not isinstance(h, Relation)]
        read = read_claim("0 == 0" if isinstance(statement, Relation) else _text(statement), texts, names, self.latex)
        hypotheses, whole = [*read.given, *(h for h in given if isinstance(h, Relation))], read.integers
        if self.symbols:
            hypotheses, whole = hypotheses + self._sympy.assumptions(), whole.union(self._sympy.integers())
        claim = replace(read, given=tuple(hypotheses), integers=whole)
        if isinstance(statement, Relation):
            claim = replace(claim, statement=statement)
        if has_lost_hypothesis:
            self._check_assumed(claim)
        return claim

    def any_claim(self, statement: Any, given: Any = (), integers: Any = (), **declared: Any) -> Claim:
        """As `claim`, and it may be structured. The keywords are the `DECLARATIONS`, each with some names."""
        _check_declarations(declared)
        names = {field: frozenset(map(self.name, _several(declared.get(field)))) for field in DECLARATIONS}
        claim = self._structured(statement, list(_several(given)), integers, names)
        claim = replace(claim, uniform=claim.uniform | names["uniform"], depends=claim.depends | names["depends"])
        check_asymptotic(claim)
        return claim

    def reading(self, text: str, **declared: Any) -> str:
        """A formula, a relation or a hypothesis, as it is read. It need not be a whole claim."""
        _check_declarations(declared)
        names = {field: frozenset(map(self.name, _several(declared.get(field)))) for field in _STRUCTURAL}
        if not is_plain(text, self.latex):
            from theorycheck.notation.structure.claims import read_formulas
            from theorycheck.notation.written import described

            try:
                return _listed(read_formulas(text, names)) if any(names.values()) else described(text)
            except ParseError:
                if not looks_structured(text):
                    raise
                return _listed(read_formulas(text, names))
        if not (any(names.values()) or _STRUCTURE.search(text)):
            return str(read(text))
        return _listed(StructuredParser(text, names["functions"], names["vectors"]).trees())

    def _structured(self, statement: Any, given: list[Any], integers: Any, names: dict[str, frozenset[str]]) -> Claim:
        texts = [text for count, part in enumerate((statement, *given)) for text in self._texts(part, count == 0)]
        plain = [text for text in texts if is_plain(text, self.latex)]
        is_declared = any(map(names.get, _STRUCTURAL)) or bool(self.symbols and self._sympy.functions)
        if not is_declared and not any(map(_STRUCTURE.search, plain)):
            try:
                return self.claim(statement, given, integers)
            except ParseError:
                if not any(looks_structured(text) for text in texts if text not in plain):
                    raise
        whole = frozenset(map(self.name, _several(integers)))
        if self.symbols:
            assumed = list(map(str, self._sympy.assumptions()))
            texts, plain, whole = texts + assumed, plain + assumed, whole.union(self._sympy.integers())
            names = names | {"functions": names["functions"] | self._sympy.functions}
        if len(plain) == len(texts):
            sorts = Sorts(names["random"], names["vectors"], names["events"])
            claim = parse_structured(texts[0], texts[1:], whole, names["functions"], sorts)
        else:
            from theorycheck.notation.structure.claims import Reading

            claim = Reading(texts, {"integers": whole, **{f: names[f] for f in _STRUCTURAL}}, self.latex).claim()
        for field in _STRUCTURAL:
            if strays := sorted(names[field] - claim.names):
                raise InputError(f"{strays[0]} is declared in {field}, but the claim does not speak of it")
        if claim.is_asymptotic:
            raise InputError("a structured claim needs its constants written in, and has no limit or supremum")
        if any(_is_sympy(h) and not self._sympy.relations(h) for h in given):
            self._check_assumed(claim)
        return claim

    def _texts(self, part: Any, is_statement: bool) -> list[str]:
        """A part of a claim as text. One from sympy is in the plain notation."""
        if _is_sympy(part):
            return list(map(str, [self._sympy.chain(part)] if is_statement else self._sympy.relations(part)))
        return [str(part) if isinstance(part, Relation) else _text(part)]

    def _check_assumed(self, claim: Claim) -> None:
        """Refuse a hypothesis that sympy has turned into True, unless the claim carries the assumptions behind that."""
        if not self.symbols.keys() >= set(claim.variables) or not (self._sympy.assumptions() or self._sympy.integers()):
            raise InputError(
                "sympy turned a hypothesis into True from the assumptions of its symbols, so it is lost; "
                "write it as text, or write the claim with the same symbols"
            )


def check_integers(claim: Claim) -> None:
    """Refuse an integer that is no variable of the claim: a misspelt one would leave the real one real."""
    indices = {part.args[1].name for tree in claim.trees for part in subtrees(tree) if part.op in _INDEXED}
    unknowns = {unknown_name(tree.op) for tree in claim.applications}
    if strays := sorted(claim.integers - indices - unknowns - set(claim.variables)):
        variables = f"its variables are {', '.join(claim.variables)}" if claim.variables else "it has none"
        raise InputError(f"the integer {strays[0]} is no variable of the claim; {variables}")


def _listed(trees: list[Expr]) -> str:
    return ", ".join(str(as_relation(tree)) if tree.op == "and" else str(tree) for tree in trees)


def _is_sympy(thing: Any) -> bool:
    return hasattr(thing, "free_symbols") and hasattr(thing, "func")


def _check_declarations(declared: Mapping[str, Any]) -> None:
    if unknown := sorted(declared.keys() - DECLARATIONS.keys()):
        raise InputError(f"{unknown[0]} is none of the declarations {', '.join(DECLARATIONS)}")


def _several(things: Any) -> Iterable[Any]:
    return (
        () if things is None else things if isinstance(things, Iterable) and not isinstance(things, str) else [things]
    )


def _text(thing: Any) -> str:
    if isinstance(thing, bool):
        raise InputError(f"Python turned the relation into {thing}; write it as text, or with sympy's Eq or Ne")
    if not isinstance(thing, str):
        raise InputError(f"expected a formula as text or from sympy, not {type(thing).__name__}")
    if damage := _SWALLOWED_BACKSLASH.search(thing):
        raise InputError(f"the formula holds {damage[0]!r}, an escape and not a LaTeX command: double each backslash")
    return thing
