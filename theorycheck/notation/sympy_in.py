"""sympy's objects to trees. The objects are walked; no text is evaluated.

sympy simplifies an expression as it is built, so `x/x` arrives as 1: what is read is what sympy kept.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from itertools import count
from typing import Any

import sympy
from flint import fmpq
from mpmath.libmp import from_str, prec_to_dps, round_nearest, to_str
from sympy.core.function import AppliedUndef

from theorycheck.errors import InputError
from theorycheck.notation.reading import read_expr
from theorycheck.syntax.claim import ANY, NEGATIVE, NULL, POSITIVE, SIGNS, SYMBOLS, Relation, mirror
from theorycheck.syntax.expr import CONSTANTS, ONE, OO, PI, E, Expr, fresh, infinity, node, number, var
from theorycheck.syntax.operators import ARITY, CALL, INDEX
from theorycheck.syntax.parser import NAME, ParseError, parse, parse_decimal, parse_expr, parse_relation
from theorycheck.syntax.structured import StructuredParser
from theorycheck.syntax.traversal import substitute

SYMPY_NAMES = {"abs": "Abs", "min": "Min", "max": "Max", "ceil": "ceiling", "lambertw": "LambertW"}
_OPERATORS = {getattr(sympy, name): op for op in ARITY if hasattr(sympy, name := SYMPY_NAMES.get(op, op)) and op != "O"}
_CONSTANTS = {sympy.pi: PI, sympy.E: E, sympy.oo: OO, -sympy.oo: node("neg", OO)}
_SPELT_OUT = {
    (sympy.log, 2): "log(a)/log(b)",
    (sympy.cot, 1): "cos(a)/sin(a)",
    (sympy.sec, 1): "1/cos(a)",
    (sympy.csc, 1): "1/sin(a)",
    (sympy.coth, 1): "cosh(a)/sinh(a)",
    (sympy.sech, 1): "1/cosh(a)",
    (sympy.csch, 1): "1/sinh(a)",
    (sympy.frac, 1): "a - floor(a)",
    (sympy.beta, 2): "gamma(a)*gamma(b)/gamma(a + b)",
    (sympy.harmonic, 1): "digamma(a + 1) - digamma(1)",
    (sympy.lowergamma, 2): "Integral(t^(a - 1)*exp(-t), (t, 0, b))",
    (sympy.uppergamma, 2): "Integral(t^(a - 1)*exp(-t), (t, b, oo))",
    (type(sympy.EulerGamma), 0): "-digamma(1)",
    (type(sympy.GoldenRatio), 0): "(1 + sqrt(5))/2",
}


def from_sympy(formula: Any) -> Expr | Relation:
    """The tree of a sympy expression, relation or chain. Assumptions on symbols are not part of it."""
    reader = SympyReader()
    return reader.expr(formula) if isinstance(formula, sympy.Expr) else reader.chain(formula)


class SympyReader:
    """Reads the parts of one claim, so that each symbol has one name in all of them."""

    def __init__(self) -> None:
        self.symbols: dict[str, Any] = {}
        self.functions: set[str] = set()

    def expr(self, formula: Any) -> Expr:
        """The tree of an expression."""
        try:
            tree = self._tree(formula, {})
            # The parser knows the limits on size and where infinity may stand.
            parse(str(tree)) if tree.is_scalar else StructuredParser(str(tree), self.functions).tree()
        except RecursionError:
            raise InputError("the sympy expression is nested too deeply") from None
        except ParseError as error:
            raise InputError(f"in the sympy expression, {error.reason}") from None
        return tree

    def relations(self, formula: Any) -> list[Relation]:
        """The comparisons that a relation, or an `And` of them, states."""
        if formula is sympy.true:
            return []
        if isinstance(formula, sympy.And):
            return [relation for part in formula.args for relation in self.relations(part)]
        if isinstance(formula, sympy.Rel):
            return [Relation((self.expr(formula.lhs), self.expr(formula.rhs)), (formula.rel_op,))]
        raise _already_decided(formula) if formula is sympy.false else InputError(f"{formula} is not a relation")

    def chain(self, formula: Any) -> Relation:
        """One relation, or an `And` of them that share sides as `a <= b < c` does."""
        links = self.relations(formula)
        if not links:
            raise _already_decided(formula)
        first = links.pop(0)
        sides, symbols = list(first.sides), list(first.symbols)
        while links:
            link = next((link for link in links if {sides[0], sides[-1]} & set(link.sides)), None)
            if link is None:
                raise InputError(f"{first} and {links[0]} do not form a chain; prove them one at a time")
            links.remove(link)
            (left, right), (symbol,) = link.sides, link.symbols
            if sides[-1] is not left and sides[0] is not right:
                left, right, symbol = right, left, SYMBOLS[mirror(SIGNS[symbol])]
            if sides[-1] is left:
                sides, symbols = [*sides, right], [*symbols, symbol]
            else:
                sides, symbols = [left, *sides], [symbol, *symbols]
        return Relation(tuple(sides), tuple(symbols))

    def assumptions(self) -> list[Relation]:
        """The hypotheses that the symbols read so far carry, apart from being integers."""
        found = []
        for name, symbol in sorted(self.symbols.items()):
            if _unstatable(symbol):
                raise InputError(f"the assumptions on {symbol} cannot be stated as inequalities between reals")
            found += [parse_relation(text).substitute({"a": var(name)}) for text in _hypotheses(symbol)]
        return found

    def integers(self) -> list[str]:
        """The names of the integer symbols read so far."""
        return [name for name, symbol in self.symbols.items() if symbol.is_integer]

    def _variable(self, symbol: Any) -> Expr:
        name = _name(symbol.name)
        if not symbol.is_commutative:
            raise InputError(f"the symbol {symbol} does not commute, and only real numbers are read")
        if self.symbols.setdefault(name, symbol) != symbol:
            raise InputError(f"two different sympy symbols are both called {name}; use one, or rename one")
        return var(name)

    def _tree(self, formula: Any, bound: Mapping[Any, Expr]) -> Expr:
        if isinstance(formula, sympy.Symbol):
            return bound.get(formula) or self._variable(formula)
        if isinstance(formula, sympy.Rational):
            return number(fmpq(formula.p, formula.q))
        if isinstance(formula, sympy.Float):
            size = parse_decimal(_decimal(abs(formula)))
            return node("neg", size) if formula < 0 else size
        if formula in _CONSTANTS:
            return _CONSTANTS[formula]
        if isinstance(formula, sympy.Integral | sympy.Sum | sympy.Product):
            return self._ranged(type(formula).__name__, formula.function, formula.limits, bound)
        if isinstance(formula, sympy.Indexed | AppliedUndef) and formula.name not in ARITY:
            return self._unknown(formula, bound)
        if isinstance(formula, sympy.Limit):
            return self._limit(formula, bound)
        if isinstance(formula, sympy.Derivative):
            return self._derivative(formula, bound)
        if isinstance(formula, sympy.Subs):
            inner = {**bound, **{v: self._fresh(v, formula, bound) for v in formula.variables}}
            points = {
                inner[v].name: self._tree(p, bound) for v, p in zip(formula.variables, formula.point, strict=True)
            }
            return substitute(self._tree(formula.expr, inner), points)
        if isinstance(formula, sympy.Add):
            return node("add", *(self._tree(term, bound) for term in formula.args))
        if isinstance(formula, sympy.Mul | sympy.Pow):
            return self._product(sympy.Mul.make_args(formula), bound)
        return self._function(formula, bound)

    def _unknown(self, formula: Any, bound: Mapping[Any, Expr]) -> Expr:
        if _signs(formula) != ANY or formula.is_integer is not None or _unstatable(formula):
            raise InputError(f"the assumptions on {formula} are not read: state them as hypotheses")
        if isinstance(formula, sympy.Indexed):
            return node(_name(formula.base.name) + INDEX, *(self._tree(index, bound) for index in formula.indices))
        self.functions.add(name := _name(formula.name))
        return node(name + CALL, *(self._tree(arg, bound) for arg in formula.args))

    def _limit(self, formula: Any, bound: Mapping[Any, Expr]) -> Expr:
        body, symbol, point, direction = formula.args
        if symbol.is_integer:
            raise InputError(f"write the limit over the integer {symbol} as text, and declare it")
        moving, anchor = self._fresh(symbol, body, bound), self._tree(point, bound)
        side = 0 if infinity(anchor) else {"+": 1, "-": -1, "+-": 0}[str(direction)]
        return node("Limit", self._tree(body, {**bound, symbol: moving}), moving, anchor, number(side))

    def _function(self, formula: Any, bound: Mapping[Any, Expr]) -> Expr:
        op, spelling = _OPERATORS.get(formula.func), _SPELT_OUT.get((formula.func, len(formula.args)))
        if not spelling and not (op and (op in ("min", "max") or ARITY[op] == len(formula.args))):
            raise InputError(f"the notation has nothing for sympy's {formula}; see docs/notation.md for what it has")
        args = [self._tree(arg, bound) for arg in formula.args]
        if spelling:
            return substitute(parse_expr(spelling), dict(zip("ab", args, strict=False)))
        assert op is not None
        if op == "polygamma" and args[0].rational == 0:
            return node("digamma", args[1])
        return reduce(lambda a, b: node(op, a, b), args) if op in ("min", "max") else node(op, *args)

    def _product(self, factors: Iterable[Any], bound: Mapping[Any, Expr]) -> Expr:
        above, below, negative = [], [], False
        for factor in factors:
            if isinstance(factor, sympy.Rational):
                negative ^= factor.p < 0
                above.append(number(abs(factor.p)))
                below.append(number(factor.q))
            elif not isinstance(factor, sympy.Pow):
                above.append(self._tree(factor, bound))
            elif isinstance(factor.exp, sympy.Rational) and factor.exp < 0:
                below.append(self._power(factor.base, -factor.exp, bound))
            else:
                above.append(self._power(factor.base, factor.exp, bound))
        tree, divisor = _multiplied(above), _multiplied(below)
        tree = tree if divisor is ONE else node("div", tree, divisor)
        return node("neg", tree) if negative else tree

    def _power(self, base: Any, exponent: Any, bound: Mapping[Any, Expr]) -> Expr:
        tree, power = self._tree(base, bound), self._tree(exponent, bound)
        return (
            tree if power is ONE else node("sqrt", tree) if power.rational == fmpq(1, 2) else node("pow", tree, power)
        )

    def _fresh(self, symbol: Any, body: Any, bound: Mapping[Any, Expr]) -> Expr:
        others = (bound[s].name if s in bound else _name(s.name) for s in body.free_symbols - {symbol})
        return fresh(_name(symbol.name), others)

    def _ranged(self, op: str, body: Any, limits: tuple[Any, ...], bound: Mapping[Any, Expr]) -> Expr:
        if not limits:
            return self._tree(body, bound)
        *inner, (symbol, *ends) = limits
        if len(ends) != 2:
            raise InputError(f"the {op} over {symbol} needs both ends of its range")
        index = self._fresh(symbol, sympy.Tuple(body, *inner), bound)
        lower, upper = (self._tree(end, bound) for end in ends)
        tree = self._ranged(op, body, tuple(inner), {**bound, symbol: index})
        whole = node(op, tree, index, lower, upper)
        if op == "Integral" or infinity(upper) == 1 or infinity(lower) == -1 or (ends[1] - ends[0] + 1).is_nonnegative:
            return whole
        if infinity(lower) or infinity(upper):
            raise InputError(f"the {op} over {symbol} runs backwards from or to infinity")
        # sympy takes a sum whose ends are in reverse order for minus the sum of the terms between them.
        between = node(op, tree, index, *(self._tree(end, bound) for end in (ends[1] + 1, ends[0] - 1)))
        return node("div", whole, between) if op == "Product" else node("add", whole, node("neg", between))

    def _derivative(self, formula: Any, bound: Mapping[Any, Expr]) -> Expr:
        tree = self._tree(formula.expr, bound)
        for symbol, order in formula.variable_count:
            if not (isinstance(symbol, sympy.Symbol) and order.is_Integer and order < 100):
                raise InputError(f"{formula} must be by a symbol, and of a small whole order")
            for _ in range(order):
                tree = node("diff", tree, *[self._tree(symbol, bound)] * 2)
        return tree


def _decimal(size: Any) -> str:
    """The digits that sympy shows, and as many more as tell this float from its neighbours."""
    shown = prec_to_dps(size._prec)
    texts = (to_str(size._mpf_, digits) for digits in count(shown))
    return str(next(text for text in texts if from_str(text, size._prec, round_nearest) == size._mpf_))


def _multiplied(factors: list[Expr]) -> Expr:
    return reduce(lambda a, b: node("mul", a, b), [factor for factor in factors if factor is not ONE] or [ONE])


def _name(label: str) -> str:
    """The variable that stands for a symbol. A label such as `\\alpha_{1}` means what it does in a formula."""
    if NAME.fullmatch(label):
        return label + "_" if label in CONSTANTS else label
    try:
        name = read_expr(label).name
    except InputError:
        name = ""
    return name if NAME.fullmatch(name) else "v_" + re.sub(r"[^A-Za-z0-9]+", "_", label).strip("_")


def _signs(symbol: Any) -> int:
    has = {NEGATIVE: symbol.is_negative, NULL: symbol.is_zero, POSITIVE: symbol.is_positive}
    return sum(sign for sign, answer in has.items() if answer is not False)


def _hypotheses(symbol: Any) -> Iterator[str]:
    """What the symbol's assumptions say of a real number `a`."""
    if (signs := _signs(symbol)) != ANY:
        yield f"a {SYMBOLS[signs]} 0"
    if symbol.is_integer is False:
        yield "floor(a) != a"
    elif symbol.is_even is not None:
        yield f"floor(a/2) {'==' if symbol.is_even else '!='} a/2"
    elif symbol.is_odd is False:
        yield "floor((a + 1)/2) != (a + 1)/2"


def _unstatable(symbol: Any) -> bool:
    """Whether the symbol is confined to a set that hypotheses do not describe, so that a witness could miss it."""
    if symbol.is_real is False or symbol.is_rational is False or symbol.is_prime or symbol.is_composite:
        return True
    if symbol.is_complex and symbol.is_real is None:
        return True
    return bool(symbol.is_algebraic and not symbol.is_integer) or not _signs(symbol)


def _already_decided(formula: Any) -> InputError:
    return InputError(
        f"sympy turned the relation into {formula} before theorycheck saw it, and that is no proof; "
        "write it as text, or as Le(a, b, evaluate=False)"
    )
