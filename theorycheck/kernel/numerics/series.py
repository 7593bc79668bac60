"""Taylor coefficients in one variable, at a point or uniformly over a ball."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from flint import arb, arb_series, ctx, fmpq

from theorycheck.kernel.numerics.derivatives import NoDerivative, derivative
from theorycheck.kernel.numerics.reals import Undefined, ball
from theorycheck.kernel.numerics.regularity import is_smooth
from theorycheck.syntax.expr import Expr, var
from theorycheck.syntax.operators import BINDERS
from theorycheck.syntax.traversal import surface

if TYPE_CHECKING:
    from theorycheck.kernel.numerics.evaluators import Values


def _require(condition: bool) -> None:
    if not condition:
        raise NoDerivative("not certainly smooth")


def _checked(series: arb_series, condition: bool) -> arb_series:
    _require(condition)
    return series


def _inverse(u: arb_series) -> arb_series:
    return _checked(u, u[0] != 0).inv()


def _log(u: arb_series) -> arb_series:
    return _checked(u, u[0] > 0).log()


def _loggamma(u: arb_series) -> arb_series:
    return _checked(u, u[0] > 0).lgamma()


def _sign(u: arb_series) -> int:
    return 1 if _checked(u, u[0] != 0)[0] > 0 else -1


def _tanh(u: arb_series) -> arb_series:
    sign = 1 if u[0].mid() > 0 else -1
    return sign * (2 * _inverse(1 + (-2 * sign * u).exp()) - 1)


def _step(u: arb_series, value: arb) -> arb_series:
    return _checked(u * 0 + value, not u[0].contains_integer())


def _integer_power(u: arb_series, exponent: int) -> arb_series:
    if exponent < 2:
        return u if exponent == 1 else u * 0 + 1 if exponent == 0 else _integer_power(_inverse(u), -exponent)
    half = _integer_power(u, exponent // 2)
    return half * half * u if exponent % 2 else half * half


# Outside its domain each raises or gives a coefficient that is not finite. Other functions go by their derivatives.
_DIRECT: dict[str, Callable[..., arb_series]] = {
    "add": lambda first, *rest: sum(rest, first),
    "neg": lambda u: -u,
    "mul": lambda u, v: u * v,
    "div": lambda u, v: u * _inverse(v),
    "pow": lambda u, v: (v * _log(u)).exp(),
    "exp": arb_series.exp,
    "log": _log,
    "sqrt": lambda u: _checked(u, u[0] > 0).sqrt(),
    "abs": lambda u: u * _sign(u),
    "min": lambda u, v: v if _sign(u - v) > 0 else u,
    "max": lambda u, v: u if _sign(u - v) > 0 else v,
    "floor": lambda u: _step(u, u[0].floor()),
    "ceil": lambda u: _step(u, u[0].ceil()),
    "sin": arb_series.sin,
    "cos": arb_series.cos,
    "tan": arb_series.tan,
    "atan": arb_series.atan,
    "sinh": lambda u: (u.exp() - (-u).exp()) / 2,
    "cosh": lambda u: (u.exp() + (-u).exp()) / 2,
    "tanh": _tanh,
    "erf": arb_series.erf,
    "erfc": arb_series.erfc,
    "Phi": lambda u: (u * -arb(2).rsqrt()).erfc() / 2,
    "phi": lambda u: (u * u / -2).exp() * (2 * arb.pi()).rsqrt(),
    "gamma": lambda u: _checked(u, u[0].gamma().is_finite()).gamma(),
    "factorial": lambda u: _DIRECT["gamma"](u + 1),
    "loggamma": _loggamma,
    "binomial": lambda n, k: (_loggamma(n + 1) - _loggamma(k + 1) - _loggamma(n - k + 1)).exp(),
    "zeta": lambda u: _checked(u, u[0] != 1 and abs(u[0]) < 100 and u[0].rad() < 1).zeta(),  # Slow on other balls.
}


class _Series(dict[tuple[Expr, int], arb_series]):
    """The series of any tree to any length."""

    def __init__(self, name: str, at: Values) -> None:
        self.name, self.at = name, at

    def __missing__(self, key: tuple[Expr, int]) -> arb_series:
        series = self[key] = self._compute(*key)
        _require(series[0].is_finite() and series.prec >= key[1])  # Past its length a series reads as 0.
        return series

    def _compute(self, tree: Expr, length: int) -> arb_series:
        if self.name not in tree.free or length == 1:
            return arb_series([ball(self.at[tree])], prec=length)
        if tree.op == "var":
            return arb_series([ball(self.at[tree]), 1], prec=length)
        if tree.op == "pow" and self.name not in tree.args[1].free:
            exponent = self.at[tree.args[1]]
            if isinstance(exponent, fmpq) and exponent.q == 1 and exponent.height_bits() < 64:
                return _integer_power(self[tree.args[0], length], int(exponent.p))
        if tree.op in _DIRECT:
            return _DIRECT[tree.op](*(self[arg, length] for arg in tree.args))
        _require(is_smooth(tree, self.name, self.at.enclosures(tree.free)))
        slope = self[derivative(tree, var(self.name)), length - 1]
        return arb_series([ball(self.at[tree]), *(slope[k - 1] / k for k in range(1, length))], prec=length)


def taylor(expr: Expr, name: str, at: Values, order: int) -> list[arb] | None:
    """The coefficients of degree 0 to `order` >= 1, each valid at every point of the balls.

    None unless the expression is certainly defined and that often differentiable there.
    """
    cap, ctx.cap = ctx.cap, order + 1  # Flint cuts every series to this length, silently.
    try:
        series = _Series(name, at)[expr, order + 1]
    except (NoDerivative, Undefined):
        return None
    finally:
        ctx.cap = cap
    coefficients = [series[k] for k in range(order + 1)]
    return coefficients if all(c.is_finite() for c in coefficients) else None


def taylor_model(expr: Expr, name: str, at: Values, lo: fmpq, hi: fmpq, order: int) -> list[arb] | None:
    """Balls such that, at each t in [lo, hi], the value is the sum of c[k] (t - middle)^k for some members c[k]."""
    middle = (lo + hi) / 2
    wide = taylor(expr, name, at.moved({name: arb(middle, (hi - lo) / 2)}), order)
    narrow = wide and taylor(expr, name, at.moved({name: middle}), order)
    return [*narrow[:-1], wide[-1]] if wide and narrow else None


def affordable_order(expr: Expr, name: str, wanted: int) -> int:
    """That order, or a lower even one if the series needs repeated symbolic derivatives."""
    moving = {tree.op for tree in surface(expr) if name in tree.free} - {"var", *_DIRECT}
    return min(wanted, 2 if moving & {*BINDERS} else 12) if moving else wanted
