"""An aim is a comparison that is to hold near a limit. These rules reduce aims to scalar lemmas."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

from theorycheck.kernel.context import Context
from theorycheck.kernel.eventual.germs import holds_in_the_end
from theorycheck.kernel.goals import Lemma, Rejected, require
from theorycheck.kernel.projection import eliminate
from theorycheck.kernel.signs import within
from theorycheck.syntax.claim import ANY, NEGATIVE, POSITIVE, SIGNS, TENDS, Fact, Relation
from theorycheck.syntax.expr import ZERO, Expr, fresh, infinity, node
from theorycheck.syntax.traversal import subtrees

# In place of a relation sign: the left side has no value.
LACKS = "lacks"


def relation(left: Expr, symbol: str, right: Expr) -> Relation:
    """One comparison."""
    return Relation((left, right), (symbol,))


class Aim(NamedTuple):
    """For all values of the `fixed` variables there is a threshold beyond which the link holds wherever `given` does.

    Without a `limit` there is no threshold. Both sides must have values, unless the link says that one lacks it.
    """

    link: Relation
    given: tuple[Relation, ...]
    integers: frozenset[str]
    limit: Relation | None
    fixed: frozenset[str]

    def __str__(self) -> str:
        given = [*map(str, self.given), *([str(self.limit)] if self.limit else [])]
        return f"{self.link}  given  {', '.join(given)}" if given else str(self.link)

    @property
    def context(self) -> Context:
        """The points that meet the hypotheses."""
        return Context.of(tuple(fact for hypothesis in self.given for fact in hypothesis.facts()), self.integers)

    @property
    def names(self) -> frozenset[str]:
        """Every name that it speaks of, the bound ones too."""
        relations = (self.link, *self.given, *filter(None, [self.limit]))
        return self.integers | self.fixed | {p.name for r in relations for side in r.sides for p in subtrees(side)}

    @property
    def is_evident(self) -> bool:
        """Whether it holds without a rule."""
        if self.link in self.given or self.context.is_empty:
            return True
        if self.link.symbols[0] not in SIGNS or not self.link.is_scalar:
            return False
        [fact] = self.link.facts()
        return self.context.is_defined(fact.expr) and self.context.holds(fact)

    def ask(self, left: Expr, symbol: str, right: Expr) -> Aim:
        """Another aim under the same hypotheses."""
        return self._replace(link=relation(left, symbol, right))

    def assume(self, *hypotheses: Relation) -> Aim:
        """The same aim where these comparisons also hold."""
        for hypothesis in hypotheses:
            require(hypothesis.is_scalar and len(hypothesis.symbols) == 1, f"{hypothesis} is not a plain comparison")
            require(hypothesis.symbols[0] in SIGNS, f"{hypothesis} is not a plain comparison")
        return self._replace(given=tuple(dict.fromkeys((*self.given, *hypotheses))))

    def towards(self, limit: Relation) -> Aim:
        """The aim with this limit in place of its own. The variable is on its side of the limit, and not at it."""
        x, anchor = limit.sides
        side = [] if infinity(anchor) else [relation(x, {1: ">", -1: "<", 0: "!="}[TENDS[limit.symbols[0]]], anchor)]
        return self._replace(limit=limit).assume(*side)

    def fresh(self, stem: str) -> Expr:
        """A variable that it does not speak of."""
        return fresh(stem, self.names)

    def settles(self, fact: Fact) -> bool:
        """Whether a fact about the moving and the fixed variables holds in the end, from each side that has points.

        Raises `Rejected` if that is not shown either way.
        """
        return all(holds_in_the_end(*germ) for germ in self.germs(fact))

    def germs(self, fact: Fact) -> Iterator[tuple[Context, Fact, Expr]]:
        """For each side: what is known of the fixed variables, and the fact in a variable that tends to oo."""
        if self.limit is None:
            raise Rejected("nothing tends to a limit")
        (x, anchor), side = self.limit.sides, TENDS[self.limit.symbols[0]]
        require(fact.expr.is_scalar and fact.expr.free <= self.fixed | x.free, f"{fact} is not about {x} alone")
        for sign in (infinity(anchor) or side,) if infinity(anchor) or side else (1, -1):
            context = self.context if infinity(anchor) else self.context.assume(Fact(sign * (x - anchor), POSITIVE))
            if not context.is_empty:
                fixed = reduce(eliminate, sorted((context.names | x.free) - self.fixed), context)
                whole = fixed.assume(integers=self.integers & (self.fixed | x.free if infinity(anchor) else self.fixed))
                yield whole, fact.substitute({x.name: sign * x if infinity(anchor) else anchor + sign / x}), x

    def signs(self, tree: Expr) -> int:
        """The signs that a formula may have beyond some threshold, where it has a value."""
        evident = self.context.signs(tree) if tree.is_scalar else ANY
        for sign in () if evident in (NEGATIVE, POSITIVE) else (POSITIVE, NEGATIVE):
            with suppress(Rejected):
                if self.settles(Fact(tree, sign)):
                    return sign
        return evident


AIM_RULES: dict[str, Callable[..., list[Aim]]] = {}


def aim_rule(function: Callable[..., list[Aim]]) -> Callable[..., list[Aim]]:
    """Register a rule. It maps an aim and its arguments to aims that imply it, beyond the last of their thresholds."""
    AIM_RULES[function.__name__] = function
    return function


@aim_rule
def everywhere(aim: Aim, lemma: Lemma) -> list[Aim]:
    """A scalar lemma states the link, under some of the hypotheses."""
    claim = lemma.claim
    require(claim.is_scalar and claim.statement == aim.link, f"the lemma states {claim.statement}")
    require({*claim.given} <= {*aim.given} and claim.integers <= aim.integers, "the lemma needs other hypotheses")
    return []


@aim_rule
def beyond(aim: Aim, late: Relation) -> list[Aim]:
    """A comparison that holds in the end may be assumed. Its threshold depends only on the fixed variables."""
    further = aim.assume(late)
    require(aim.settles(late.facts()[0]), f"{late} fails in the end")
    return [further]


@aim_rule
def either(aim: Aim, case: Relation) -> list[Aim]:
    """A comparison whose sides have values holds or fails."""
    holding, gap = aim.assume(case), case.facts()[0].expr
    return [aim.ask(gap, "==", gap), holding, aim.assume(case.negation())]


@aim_rule
def through(aim: Aim, middle: Expr) -> list[Aim]:
    """a <= m and m < b give a < b, and likewise for the other inequalities."""
    (left, right), (symbol,) = aim.link.sides, aim.link.symbols
    require(symbol in ("<", "<=", ">", ">=") and middle.is_scalar, "it needs an inequality and a plain formula")
    return [aim.ask(left, symbol[0] + "=", middle), aim.ask(middle, symbol, right)]


@aim_rule
def gathered(aim: Aim) -> list[Aim]:
    """Two sides compare as their difference does with 0."""
    (left, right), (symbol,) = aim.link.sides, aim.link.symbols
    require(symbol in SIGNS and aim.link.is_scalar and not infinity(left) and not infinity(right), "it needs numbers")
    return [aim.ask(node("add", left, node("neg", right)), symbol, ZERO)]


@aim_rule
def sharper(aim: Aim, symbols: tuple[str, ...]) -> list[Aim]:
    """Other comparisons of the same sides leave only signs that the link allows, as <= and >= do for ==."""
    require(symbols and {*symbols, *aim.link.symbols} <= SIGNS.keys(), "it needs comparisons")
    common = reduce(int.__and__, (SIGNS[symbol] for symbol in symbols))
    require(within(common, SIGNS[aim.link.symbols[0]]), "the comparisons do not imply the link")
    return [aim.ask(aim.link.sides[0], symbol, aim.link.sides[1]) for symbol in symbols]


@aim_rule
def put(aim: Aim, x: Expr, value: Expr) -> list[Aim]:
    """A variable may be replaced by what it equals."""
    require(x.op == "var" and value.is_scalar and aim.link.is_scalar, "it needs a variable and plain formulas")
    return [aim.ask(x, "==", value), aim._replace(link=aim.link.substitute({x.name: value}))]
