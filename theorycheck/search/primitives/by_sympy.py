"""sympy's antiderivatives and antidifferences, for the bodies on which ours fail."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from inspect import CO_GENERATOR
from itertools import count
from time import process_time
from types import FrameType
from typing import Any

import sympy
from sympy.concrete.gosper import gosper_term
from sympy.polys.polyerrors import BasePolynomialError

from theorycheck.errors import InputError
from theorycheck.kernel.context import Context
from theorycheck.notation.sympy_in import SympyReader
from theorycheck.notation.sympy_out import to_sympy
from theorycheck.syntax.claim import NEGATIVE, NONNEGATIVE, POSITIVE
from theorycheck.syntax.expr import Expr, var
from theorycheck.syntax.traversal import has_binder

# The processor time that sympy may spend on one body.
MAX_SECONDS = 2.0
_CALLS_BETWEEN_CHECKS = 1000
_ASSUMPTIONS = {POSITIVE: "positive", NONNEGATIVE: "nonnegative", NEGATIVE: "negative"}
# The ways in which sympy gives up, or its answer proves to be no formula of ours.
_FAILURES = (InputError, NotImplementedError, BasePolynomialError, ValueError, TypeError, AttributeError, LookupError)


class _Stopped(BaseException):
    """sympy's allowance has run out. This is no `Exception`, so that no handler inside sympy takes it."""


@contextmanager
def _allowance(keep_going: Callable[[], bool]) -> Iterator[None]:
    """Raise `_Stopped` inside the block once its own time or the search's is up. sympy has no limit of its own."""
    calls, previous, end = count(1), sys.gettrace(), process_time() + MAX_SECONDS

    def on_call(frame: FrameType, *_: Any) -> None:
        # Python drops what is raised in a finaliser, and stops tracing. So only sympy's plain functions count.
        if frame.f_code.co_flags & CO_GENERATOR or not frame.f_globals.get("__name__", "").startswith("sympy."):
            return
        if next(calls) % _CALLS_BETWEEN_CHECKS == 0 and (process_time() >= end or not keep_going()):
            raise _Stopped

    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(previous)


def primitive(op: str, scope: Context, body: Expr, t: Expr, keep_going: Callable[[], bool]) -> Expr | None:
    """What should be an antidifference for a sum, or an antiderivative for an integral."""
    if has_binder(body):
        return None
    symbols = tuple(
        sympy.Symbol(name, **{_ASSUMPTIONS.get(scope.signs(var(name)), "real"): True})
        for name in sorted(body.free | t.free)
    )
    return _primitive(op, body, t, symbols, keep_going)


@lru_cache(maxsize=256)
def _primitive(op: str, body: Expr, t: Expr, symbols: tuple[Any, ...], keep_going: Callable[[], bool]) -> Expr | None:
    named = {symbol.name: symbol for symbol in symbols}
    find = _antidifference if op == "Sum" else _antiderivative
    try:
        with _allowance(keep_going):
            found = find(to_sympy(body, named), named[t.name])
        tree = None if found is None else SympyReader().expr(found)
    except (_Stopped, *_FAILURES):
        return None
    return None if tree is None or not tree.is_scalar or has_binder(tree) else tree


def _antiderivative(integrand: Any, t: Any) -> Any:
    return sympy.integrate(integrand, t, conds="none")


def _antidifference(term: Any, t: Any) -> Any:
    ratio = gosper_term(term, t)
    return None if ratio is None else sympy.factor(ratio * term)
