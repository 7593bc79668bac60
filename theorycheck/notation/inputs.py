"""Claims and formulas from a caller, whose parts may be text in any notation, numbers or sympy's objects."""

from __future__ import annotations

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any

from theorycheck.errors import InputError
from theorycheck.notation.known import NOTHING_KNOWN
from theorycheck.notation.reading import is_plain, read_claim, read_expr, read_variable
from theorycheck.syntax.claim import UP_TO_CONSTANT, Claim, Relation
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.operators import OPERATORS, SPELLINGS, Trait, unknown_name
from theorycheck.syntax.sorts import Sorts
from theorycheck.syntax.structured import WORDS, parse_structured
from theorycheck.syntax.traversal import subtrees

if TYPE_CHECKING:
    from theorycheck.notation.sympy_in import SympyReader

# What is left of \frac, \beta, \theta, \rho, \alpha, \varepsilon and \nu once Python or JSON has read the escape.
_SWALLOWED_BACKSLASH = re.compile(r"[\a\b\f\v][a-z]|\t(?:heta|au|imes|ext|frac|ilde|an)|\r(?:ho|ight)|\n(?:u|eq?)\b")
_STRUCTURE = re.compile(
    rf"\w\s*\[|\b(?:or|not)\b|\b(?:{'|'.join(WORDS - SPELLINGS.keys())})\s*\(|\b(?:Max|Min)\s*\(.*,\s*\(\w+\s*,"
)
_INDEXED = {name for name, row in OPERATORS.items() if Trait.INDEXED in row.traits}
DECLARATIONS = ("random", "vectors", "events", "functions")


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
        claim = Claim(statement if isinstance(statement, Relation) else read.statement, tuple(hypotheses), whole)
        if has_lost_hypothesis:
            self._check_assumed(claim)
        return claim

    def any_claim(self, statement: Any, given: Any = (), integers: Any = (), **declared: Any) -> Claim:
        """As `claim`, and it may be structured. The keywords are the `DECLARATIONS`, each with some names."""
        given = list(_several(given))
        names = {field: frozenset(map(self.name, _several(declared.get(field)))) for field in DECLARATIONS}
        texts = [part for part in (statement, *given) if isinstance(part, str) and is_plain(part, self.latex)]
        if not any(names.values()) and not any(_STRUCTURE.search(text) for text in texts):
            return self.claim(statement, given, integers)
        if len(texts) <= len(given):
            raise InputError("a structured claim must be all in the plain notation")
        sorts = Sorts(names["random"], names["vectors"], names["events"])
        claim = parse_structured(texts[0], texts[1:], map(self.name, _several(integers)), names["functions"], sorts)
        for field in DECLARATIONS:
            if strays := sorted(names[field] - claim.names):
                raise InputError(f"{strays[0]} is declared in {field}, but the claim does not speak of it")
        signs = (symbol for relation in (claim.statement, *claim.given) for symbol in relation.symbols)
        if any(sign in UP_TO_CONSTANT for sign in signs) or any(p.op == "O" for t in claim.trees for p in subtrees(t)):
            raise InputError("a structured claim needs its constants written in")
        return claim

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


def _is_sympy(thing: Any) -> bool:
    return hasattr(thing, "free_symbols") and hasattr(thing, "func")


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
