"""Trees to the plain notation. Parsing the text gives the same tree back."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from flint import fmpq, fmpz

from theorycheck.syntax.operators import BINDERS, COMPARISONS, ITSELF, LAWS, SCALAR, is_unknown, unknown_name

if TYPE_CHECKING:
    from theorycheck.syntax.expr import Expr

_OR, _AND, _NOT, _COMPARISON, _SUM, _NEGATION, _PRODUCT, _POWER, _ATOM = range(9)
_LEVELS = {"add": _SUM, "neg": _NEGATION, "mul": _PRODUCT, "div": _PRODUCT, "pow": _POWER}
_LEVELS |= {"or": _OR, "and": _AND, "not": _NOT, **dict.fromkeys(COMPARISONS, _COMPARISON)}

_SIDE_MARKS = {"1": "+", "-1": "-", "0": ""}


@lru_cache(maxsize=1 << 14)
def show(tree: Expr) -> str:
    """The formula in the plain notation."""
    op, args = tree.op, tree.args
    if op == "num":
        assert tree.rational is not None
        return _decimal(tree.rational)
    if op not in SCALAR and (text := _structured(tree)):
        return text
    if not args:
        return tree.name or op
    if op == "add":
        rest = (f" - {_at(t.args[0], _PRODUCT)}" if t.op == "neg" else f" + {_at(t, _PRODUCT)}" for t in args[1:])
        return _at(args[0], _NEGATION) + "".join(rest)
    if op == "neg":
        return "-" + _at(args[0], _PRODUCT)
    if op in ("mul", "div"):
        return _at(args[0], _PRODUCT) + ("*" if op == "mul" else "/") + _at(args[1], _POWER)
    if op == "pow":
        return f"{_at(args[0], _ATOM)}^{_at(args[1], _ATOM)}"
    if op == "diff" and args[1] is args[2]:
        return f"diff({show(args[0])}, {show(args[1])})"
    if op in BINDERS:
        return f"{op}({show(args[0])}, ({', '.join(map(show, args[1:]))}))"
    while op in ("min", "max") and args[0].op == op:
        args = (*args[0].args, *args[1:])
    return f"{op}({', '.join(map(show, args))})"


def _structured(tree: Expr) -> str | None:
    """The text of a tree that is written neither as a function nor as a binder."""
    op, args = tree.op, tree.args
    listed = ", ".join(map(show, args))
    if op.endswith(ITSELF):
        return unknown_name(op) + (f"[{listed}]" if args else "")
    if is_unknown(op):
        return op[:-1] + listed + op[-1]
    if op == "not":
        return f"not {_at(args[0], _SUM)}"
    if op in _LEVELS:
        return f" {op} ".join(_at(arg, _LEVELS[op] + 1) for arg in args)
    if op == "Family":
        return f"{show(args[0])}, ({', '.join(map(show, args[1:]))})"
    if op == "Limit":
        return f"Limit({show(args[0])}, ({show(args[1])}, {show(args[2])}{_SIDE_MARKS[show(args[3])]}))"
    if op == "at":
        return f"{show(args[0])}({show(args[1])})"
    if op == "joint":
        return f"[{listed}]"
    return f"{op}({listed})" if op in LAWS else None


def _at(tree: Expr, level: int) -> str:
    return show(tree) if _LEVELS.get(tree.op, _ATOM) >= level else f"({show(tree)})"


def _decimal(value: fmpq) -> str:
    places = value.q.bit_length() if value.q != 1 else 0
    scaled = str((value * fmpz(10) ** places).p)
    digits = scaled.rstrip("0")
    if not digits:
        return "0"
    exponent = len(scaled) - len(digits) - places
    if exponent > 9 or len(digits) + exponent < -6:
        return f"{digits[0]}{'.' if digits[1:] else ''}{digits[1:]}e{exponent + len(digits) - 1}"
    if exponent >= 0:
        return digits + "0" * exponent
    digits = digits.rjust(1 - exponent, "0")
    return f"{digits[:exponent]}.{digits[exponent:]}"
