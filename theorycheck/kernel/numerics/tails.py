"""The part of an integral or a sum that lies next to an infinite or singular end."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from flint import arb, fmpq

from theorycheck.kernel.numerics.asymptotics import LOG, LOGLOG, Expansions, Term, near_end, power_term, stays_from_zero
from theorycheck.kernel.numerics.derivatives import derivative
from theorycheck.kernel.numerics.intervals import Interval
from theorycheck.kernel.numerics.monotonicity import ZERO
from theorycheck.kernel.numerics.reals import NAN, Undefined, ball
from theorycheck.kernel.numerics.regularity import is_smooth
from theorycheck.syntax.claim import NEGATIVE, POSITIVE
from theorycheck.syntax.expr import ONE, Expr, node

if TYPE_CHECKING:
    from theorycheck.kernel.numerics.evaluators import Enclosures


@dataclass(frozen=True)
class Tail:
    """A side of the variable whose upper (1) or lower (-1) end is the hard one. `others` bounds the rest."""

    variable: Expr
    side: Interval
    direction: int
    others: Enclosures
    is_sum: bool

    def by_comparison(self, body: Expr) -> arb:
        """From the body's expansion. Raises `Undefined` if the body is no smaller than a multiple of 1/(x log x)."""
        found = near_end(body, self.variable, self.side, self.direction, self.others)
        if found is None:
            return NAN
        expansions, terms = found
        if self.side.lo is not None and self.side.hi is not None:
            terms = [term.times(power_term(-2)) for term in terms]  # dt = dx/x^2.
        if stays_from_zero(expansions.values([term.times(power_term(1, 1)) for term in terms])):
            raise Undefined(f"the {'sum' if self.is_sum else 'integral'} of {body} diverges")
        return sum((self._term(expansions, term) for term in terms), arb(0))

    def _term(self, expansions: Expansions, term: Term) -> arb:
        """One term, as a bounded multiple of the gauge x^p log(x)^q."""
        p, q = (term.scale.get(monomial, ZERO).rational_ends()[1] for monomial in (LOG, LOGLOG))
        if p is None or q is None or max(term.scale, default=LOG) > LOG:
            p, q = fmpq(-2), fmpq(0)
        multiple, start = expansions.size(term.times(power_term(-p, -q))).ball(), ball(expansions.start)
        if self.is_sum and p < -1 and not q:
            return multiple * ball(-p).zeta(start)
        log = start.log()
        if p < -1:
            rate = ball(-1 - p)
            gauge = (rate * log).gamma_upper(ball(q + 1)) / rate ** ball(q + 1) if q else start**-rate / rate
        else:
            gauge = log ** ball(q + 1) / (-1 - q) if p == -1 and q < -1 else NAN
        if self.is_sum:  # The integral test, for a gauge that falls.
            gauge += (start ** ball(p) * log ** ball(q)).union(arb(0)) if p * log + q < 0 else NAN
        return multiple * gauge

    def by_oscillation(self, body: Expr) -> arb:
        """Dirichlet's test, for a sine or cosine of a linear argument times a factor that tends monotonically to 0."""
        t, split = self.variable, _wave_and_rest(body, self.variable.name)
        if split is None or (self.side.lo is not None and self.side.hi is not None):
            return NAN
        phase, amplitude = split
        values = self.others.moved({t: self.side})
        if not all(is_smooth(part, t.name, values) for part in split) or t.name in derivative(phase, t).free:
            return NAN
        size, slope = (
            near_end(f, t, self.side, self.direction, self.others) for f in (amplitude, derivative(amplitude, t))
        )
        if not (size and slope and all(term.vanishes for term in size[1])):
            return NAN
        signs = slope[0].values(slope[1]).signs
        if signs & NEGATIVE and signs & POSITIVE:
            return NAN
        half = values[derivative(phase, t)].ball() / 2
        return arb(0, 1) * abs(size[0].values(size[1])).ball() / (half.sin() if self.is_sum else half)


def _wave_and_rest(tree: Expr, name: str) -> tuple[Expr, Expr] | None:
    """The argument of a sine or cosine that is a factor of the tree, and the tree without that factor."""
    if tree.op in ("sin", "cos") and name in tree.free:
        return tree.args[0], ONE
    for i in {"mul": (0, 1), "div": (0,), "neg": (0,)}.get(tree.op, ()):
        if found := _wave_and_rest(tree.args[i], name):
            return found[0], node(tree.op, *tree.args[:i], found[1], *tree.args[i + 1 :])
    return None
