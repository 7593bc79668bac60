"""Trees to sympy's objects. sympy simplifies them as they are built, which keeps values but can enlarge domains."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from types import MappingProxyType
from typing import Any

import sympy

from theorycheck.errors import InputError
from theorycheck.notation.known import NOTHING_KNOWN
from theorycheck.notation.reading import read
from theorycheck.notation.sympy_in import SYMPY_NAMES
from theorycheck.syntax.claim import SIGNS, Relation
from theorycheck.syntax.expr import CONSTANTS, Expr, infinity
from theorycheck.syntax.operators import BINDERS, CALL, INDEX, SCALAR, is_unknown, unknown_name


def to_sympy(formula: Expr | Relation | str, symbols: Mapping[str, Any] = MappingProxyType({})) -> Any:
    """The sympy expression, or the undecided relation or `And`. A variable not in `symbols` becomes `Symbol(name)`."""
    if hasattr(formula, "_sympy_"):
        return sympy.sympify(formula)
    if isinstance(formula, str):
        formula = read(formula, known=NOTHING_KNOWN)
    if not isinstance(formula, Expr | Relation):
        raise InputError(f"expected a formula or a relation, as a tree or as text, not {type(formula).__name__}")
    if isinstance(formula, Relation):
        if not set(formula.symbols) <= SIGNS.keys():
            raise InputError("sympy has no relation that holds up to a constant")
        return sympy.And(
            *(sympy.Rel(to_sympy(a, symbols), to_sympy(b, symbols), op, evaluate=False) for a, op, b in formula.links())
        )
    if formula.rational is not None:
        return sympy.Rational(int(formula.rational.p), int(formula.rational.q))
    if formula.op == "var":
        return symbols[formula.name] if formula.name in symbols else sympy.Symbol(formula.name)
    if formula.op in CONSTANTS:
        return getattr(sympy, formula.op)
    if formula.op == "O":
        raise InputError("sympy's O holds only near a point, so it has nothing for O(...)")
    if formula.op not in SCALAR | _BUILDERS.keys() | {"Product", "Limit"} and not formula.op.endswith((CALL, INDEX)):
        raise InputError(f"sympy has nothing that means just what {formula} does")
    if formula.op in BINDERS:
        return _binder(formula, symbols)
    if is_unknown(formula.op):
        name, args = unknown_name(formula.op), tuple(to_sympy(arg, symbols) for arg in formula.args)
        return sympy.IndexedBase(name)[args] if formula.op.endswith(INDEX) else sympy.Function(name)(*args)
    build = _BUILDERS.get(formula.op) or getattr(sympy, SYMPY_NAMES.get(formula.op, formula.op))
    return build(*(to_sympy(arg, symbols) for arg in formula.args))


def _binder(tree: Expr, symbols: Mapping[str, Any]) -> Any:
    body, bound, *ends = tree.args
    places = [to_sympy(end, symbols) for end in ends]
    if tree.op == "diff" and bound is ends[0] and places[0].is_Symbol:
        return sympy.Derivative(to_sympy(body, symbols), places[0])
    is_indexed = tree.op in ("Sum", "Product")
    index = sympy.Dummy(bound.name, **{"integer" if is_indexed else "real": True})
    inside = to_sympy(body, {**symbols, bound.name: index})
    if tree.op == "diff":
        return sympy.Subs(sympy.Derivative(inside, index), index, places[0])
    if tree.op == "Limit":
        return sympy.Limit(inside, index, places[0], {1: "+", -1: "-", 0: "+-"}[int(places[1])])
    if is_indexed and not any(map(infinity, ends)) and not (places[1] - places[0] + 1).is_nonnegative:
        # With its ends in reverse order the sum is empty, while sympy would negate the terms between them.
        places[1] = sympy.Max(places[1], places[0] - 1)
    return getattr(sympy, tree.op)(inside, (index, *places))


def _zero_unless(condition: Any, value: Any) -> Any:
    return sympy.Piecewise((value, condition), (0, True))


def _kl(p: Any, q: Any) -> Any:
    return sum(_zero_unless(sympy.Ne(a, 0), a * sympy.log(a / b)) for a, b in ((p, q), (1 - p, 1 - q)))


def _binom_cdf(k: Any, n: Any, p: Any) -> Any:
    if not n.is_integer:
        last = sympy.floor(k)
        tail = sympy.betainc_regularized(n - last, last + 1, 0, 1 - p)
        return sympy.Piecewise((0, k < 0), (1, last >= n), (tail, True))
    i = sympy.Dummy("i", integer=True)
    mass = sympy.binomial(n, i) * p**i * (1 - p) ** (n - i)
    return _zero_unless(k >= 0, sympy.Sum(mass, (i, 0, sympy.Min(sympy.floor(k), n))))


def _poisson_cdf(k: Any, mu: Any) -> Any:
    return _zero_unless(k >= 0, sympy.uppergamma(sympy.floor(k) + 1, mu) / sympy.factorial(sympy.floor(k)))


def _ncx2_pdf(x: Any, d: Any, lam: Any) -> Any:
    central = sympy.exp(-x / 2) * x ** (d / 2 - 1) / (2 ** (d / 2) * sympy.gamma(d / 2))
    return _zero_unless(x > 0, central * sympy.exp(-lam / 2) * sympy.hyper([], [d / 2], lam * x / 4))


def _ncx2_cdf(x: Any, d: Any, lam: Any) -> Any:
    t = sympy.Dummy("t", positive=True)
    return _zero_unless(x > 0, sympy.Integral(_ncx2_pdf(t, d, lam), (t, 0, x)))


_BUILDERS: dict[str, Callable[..., Any]] = {
    "add": sympy.Add,
    "mul": sympy.Mul,
    "pow": sympy.Pow,
    "neg": lambda a: -a,
    "div": lambda a, b: a / b,
    **{sign: partial(sympy.Rel, rop=sign, evaluate=False) for sign in SIGNS},
    "and": sympy.And,
    "or": sympy.Or,
    "not": sympy.Not,
    "Ind": lambda condition: _zero_unless(condition, 1),
    "Phi": lambda x: (1 + sympy.erf(x / sympy.sqrt(2))) / 2,
    "phi": lambda x: sympy.exp(-(x**2) / 2) / sympy.sqrt(2 * sympy.pi),
    "kl": _kl,
    "binom_cdf": _binom_cdf,
    "poisson_cdf": _poisson_cdf,
    "chi2_cdf": lambda x, d: _zero_unless(x > 0, sympy.lowergamma(d / 2, x / 2) / sympy.gamma(d / 2)),
    "ncx2_pdf": _ncx2_pdf,
    "ncx2_cdf": _ncx2_cdf,
}
