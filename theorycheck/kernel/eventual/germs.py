"""Whether a formula has a value and a sign for all large x. Functions are first put in terms of exp and log."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import TypeVar

from theorycheck.kernel.algebra import Poly, TooLarge
from theorycheck.kernel.context import Context
from theorycheck.kernel.eventual.scales import OutOfEffort, Scales
from theorycheck.kernel.goals import Rejected, require
from theorycheck.kernel.identities import IDENTITIES, arguments, conditions, formula
from theorycheck.kernel.limits import ASYMPTOTES, Undecided
from theorycheck.kernel.numerics.derivatives import NoDerivative
from theorycheck.kernel.numerics.functions import FUNCTIONS, Cases, whole
from theorycheck.kernel.precision import at_kernel_precision
from theorycheck.kernel.signs import within
from theorycheck.syntax.claim import NEGATIVE, NONNEGATIVE, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import ONE, PI, ZERO, Expr, call, infinity, node, var
from theorycheck.syntax.traversal import substitute

Answer = TypeVar("Answer")
_LARGE = 16  # From here on, log(log(x)) is above 1.
_SLIGHT = ONE / 1000  # What is o(error) is in the end at most this share of it.


class Germs(Scales):
    """For each point of the context, which says nothing of x but that it may be an integer: what holds for large x."""

    def __init__(self, context: Context, x: Expr, is_coarse: bool = True) -> None:
        super().__init__(context.assume(Fact(x - _LARGE, NONNEGATIVE)), x, is_coarse)
        self._rewritten: dict[Expr, Expr] = {}

    def signs(self, tree: Expr) -> int:
        """The one sign that the formula has in the end."""
        self.elementary(tree)
        lead = self.lead(self.elementary(self.form(tree)))
        return NULL if lead is None else POSITIVE if self.strict_sign(lead.factor) > 0 else NEGATIVE

    def holds(self, fact: Fact) -> bool:
        """Whether the fact holds in the end; if not, it fails in the end. Raises `Rejected` if neither is shown."""
        self.elementary(fact.expr)
        signs = self.context.signs(fact.expr)
        if within(signs, fact.signs) or not signs & fact.signs:
            return within(signs, fact.signs)
        return within(self.signs(fact.expr), fact.signs)

    def chosen(self, cases: Cases) -> int | None:
        """The position of a case that holds in the end, or None if each fails."""
        doubt = None
        for position, case in sorted(enumerate(cases), key=lambda item: not self.context.meets([item[1]])):
            try:
                if all(map(self.holds, case)):
                    return position
            except Rejected as error:
                doubt = doubt or error
        if doubt:
            raise doubt
        return None

    def elementary(self, tree: Expr) -> Expr:
        """The tree as the expansion can read it. Raises `Rejected` unless it has a value in the end."""
        if self.x.name not in tree.free:
            require(self.context.is_defined(tree), f"{tree} does not evidently have a value")
            return tree
        if tree not in self._rewritten:
            self._rewritten[tree] = self._rewrite(tree) if tree.args else tree
        return self._rewritten[tree]

    def wobble(self) -> Expr:
        """A new constant between -1 and 1. Its name is no name of the notation, so it meets no variable."""
        self.wobbles.add(name := f"#{len(self.wobbles)}")
        return call("sin", var(name))

    def _rewrite(self, tree: Expr) -> Expr:
        op = tree.op
        require(op in FUNCTIONS or op in ("add", "neg", "mul"), f"{tree} is out of reach")
        args = [self.elementary(arg) for arg in tree.args]
        if op in FUNCTIONS:
            require(self.chosen(FUNCTIONS[op].domain(*tree.args)) is not None, f"{tree} has no value in the end")
        if op in ("add", "neg", "mul", "div", "exp", "log", "sqrt") or (op == "pow" and args[1].rational is not None):
            return node(op, *args)
        if (same := self._identity(tree)) is not None:
            return self.elementary(same)
        if op == "pow":
            require(args[0].rational == -1, f"{tree} is out of reach")
            return self.wobble()
        if op == "abs":
            with suppress(Rejected):
                return args[0] if self.holds(Fact(tree.args[0], NONNEGATIVE)) else -args[0]
        if op == "floor":
            return self._floor(tree, args[0])
        if op in ("sin", "cos"):
            return self._wave(tree, args[0])
        return self._asymptote(tree, args) or node(op, *args)

    def _identity(self, tree: Expr) -> Expr | None:
        table, rows = arguments(*tree.args), IDENTITIES.get(tree.op, {})
        try:
            position = self.chosen([[fact.substitute(table) for fact in conditions(row)] for row in rows])
        except Undecided:
            if tree.op in ("min", "max"):
                raise
            return None
        return None if position is None else substitute(formula([*rows.values()][position]), table)

    def _floor(self, tree: Expr, inside: Expr) -> Expr:
        argument = tree.args[0]
        if self.context.meets([whole(argument)]):
            return inside
        with suppress(Rejected):
            end = self.limit(inside)
            for value in (
                () if infinity(end) or end.free & self.wobbles else (call("floor", end), call("ceil", end) - 1)
            ):
                if self.holds(Fact(argument - value, NONNEGATIVE)) and self.holds(Fact(value + 1 - argument, POSITIVE)):
                    return value
        return inside - (1 + self.wobble()) / 2

    def _wave(self, tree: Expr, inside: Expr) -> Expr:
        """Whole multiples of pi come out as a sign. A wave whose argument has no finite limit is a wobble."""
        turns = self.context.normal(tree.args[0] / PI)
        terms = (Poly.of(powers, scale) for powers, scale in turns.terms.items() if powers)
        half_turns = Poly.sum(term for term in terms if self.context.ranges.is_whole(term))
        if half_turns:
            rest = call(tree.op, self.form((turns - half_turns).expr * PI))
            return self.elementary(node("pow", -ONE, half_turns.expr) * rest)
        with suppress(Rejected):
            if not infinity(self.limit(inside)):
                return node(tree.op, inside)
        return self.wobble()

    def _asymptote(self, tree: Expr, args: list[Expr]) -> Expr | None:
        moving = [position for position, arg in enumerate(tree.args) if self.x.name in arg.free]
        if tree.op not in ASYMPTOTES or len(moving) > 1:
            return None
        end, table = self.limit(args[moving[0]]), arguments(*tree.args)
        row = ASYMPTOTES[tree.op].get((moving[0], str(end) if infinity(end) or end is ZERO else ""))
        if row is None or (end is ZERO and not self.holds(Fact(tree.args[moving[0]], POSITIVE))):
            return None
        required, main, error = row
        require(all(self.holds(fact.substitute(table)) for fact in conditions(required)), f"{tree} is out of reach")
        leading, rest = (self.elementary(substitute(formula(text), table)) for text in (main, error))
        return leading + rest * _SLIGHT * self.wobble()


def expanded(context: Context, x: Expr, tree: Expr, question: Callable[[Germs, Expr], Answer]) -> Answer:
    """The answer about a formula in coarse scales, or else in exact ones. A missing sign is missing in both.

    Last, x is written as exp(y) for a new real y, since a normal form takes a power of x back out of an exponent.
    """
    y = var("#y")
    for moving, is_coarse in ((x, True), (x, False), (y, True), (y, False)):
        try:
            form = tree if moving is x else substitute(tree, {x.name: call("exp", y)})
            return question(Germs(context, moving, is_coarse), form)
        except Undecided:
            raise
        except (OutOfEffort, TooLarge, RecursionError):
            continue
        except NoDerivative as error:
            raise Rejected(f"{tree} is out of reach") from error
    raise Rejected(f"the expansion of {tree} is too long")


@lru_cache(maxsize=1024)
@at_kernel_precision
def holds_in_the_end(context: Context, fact: Fact, x: Expr) -> bool:
    """Whether the fact has a value and holds for all large x, at each point of a context that does not bound x.

    If not, it has a value and fails for all large x. Raises `Rejected` if neither is shown.
    """
    return expanded(context, x, fact.expr, lambda germs, tree: germs.holds(Fact(tree, fact.signs)))
