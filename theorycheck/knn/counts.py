"""Whole numbers from formulas, such as `1e6` for n and `n^(3/4)` for k."""

from collections.abc import Mapping

from flint import ctx, fmpq

from theorycheck.errors import InputError
from theorycheck.kernel.numerics.points import Undefined, value
from theorycheck.kernel.numerics.reals import ball, is_known
from theorycheck.notation.reading import read_expr
from theorycheck.syntax.expr import Expr


def rounded_down(formula: str, **values: int) -> int:
    """The floor of a formula at these values. It is exact: n^(3/4) at 10000 is 1000, where floats may give 999."""
    return _floor(read_expr(formula), formula, values)


def sample_size(formula: str) -> int:
    """The positive whole number that a formula without variables equals."""
    n = rounded_down(formula)
    if n < 1 or _floor(-read_expr(formula), formula, {}) != -n:
        raise InputError(f"a sample size is a whole number above 0, without commas inside it, not '{formula}'")
    return n


def _floor(tree: Expr, formula: str, values: Mapping[str, int]) -> int:
    place = "".join(f" at {name} = {number}" for name, number in values.items() if name in tree.free)
    if unknown := sorted(tree.free - set(values)):
        raise InputError(f"'{formula}' mentions {unknown[0]}; it may hold only {' and '.join(values) or 'numbers'}")
    with ctx.workprec(256):
        try:
            result = value(tree, {name: fmpq(number) for name, number in values.items()})
        except Undefined:
            raise InputError(f"'{formula}' has no value{place}") from None
        if not (is_known(result) and abs(ball(result)) < 10**18):
            raise InputError(f"'{formula}' is too large, or has no value{place}")
        # A ball this narrow that reaches a whole number is that number, as with log(1000)/log(10).
        return int(ball(result).upper().fmpq().floor())
