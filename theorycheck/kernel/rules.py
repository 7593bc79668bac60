"""The rules of logic and algebra. Each docstring says why the subgoals imply the goal."""

from theorycheck.kernel.context import Context
from theorycheck.kernel.goals import Goal, Lemma, require, rule
from theorycheck.kernel.numerics.functions import whole
from theorycheck.kernel.projection import bounds, eliminate, without
from theorycheck.syntax.claim import ANY, NONNEGATIVE, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import Expr, node, var
from theorycheck.syntax.traversal import replace_parts, substitute, subtrees

INCREASING = ("exp", "log", "sqrt", "Phi", "atan", "asin", "lambertw")


@rule
def have(goal: Goal, fact: Fact) -> list[Goal]:
    """A fact that has a value and holds at every point may be assumed."""
    return [goal.ask_values(fact.expr), goal.ask(*fact), goal.assume(fact)]


@rule
def split(goal: Goal, fact: Fact) -> list[Goal]:
    """At each point a formula that has a value has one of the signs or one of the others."""
    require(fact.signs != ANY, "a case needs a sign")
    other = goal.ask(fact.expr, ANY ^ fact.signs).fact
    return [goal.ask_values(fact.expr), goal.assume(fact), goal.assume(other)]


@rule
def rewrite(goal: Goal, form: Expr, facts: tuple[Fact, ...]) -> list[Goal]:
    """The formula equals `form`, whose sign follows from the signs of some of its parts.

    This covers factoring, sums of squares, Bernstein coefficients and linear combinations of hypotheses. The parts
    that count lie outside binders, so they have a value wherever `form` has one.
    """
    require(goal.signs != ANY, "it shows a sign, not that there is a value")
    require(goal.context.equal(goal.expr, form), f"{form} is not evidently the same formula")
    require(goal.context.follows(form, dict(facts), goal.signs), f"the sign of {form} does not follow")
    return [goal.ask_values(form), *(goal.ask(*fact) for fact in facts)]


@rule
def increasing(goal: Goal, function: Expr, left: Expr, right: Expr) -> list[Goal]:
    """For a strictly increasing function F of x, left - right and F(left) - F(right) have the same sign.

    The goal is about either difference and the subgoal about the other. A positive power counts on [0, oo).
    """
    is_power = function.op == "pow" and (function.args[1].rational or 0) > 0
    require((is_power or function.op in INCREASING) and function.args[0] is var("x"), f"{function} is not listed")
    require(goal.signs != ANY, "it shows a sign, not that there is a value")
    inner = node("add", left, node("neg", right))
    outer = node("add", substitute(function, {"x": left}), node("neg", substitute(function, {"x": right})))
    known = goal.assume(Fact(outer, ANY))
    if goal.context.equal(goal.expr, inner):
        other = outer
    else:
        require(goal.context.equal(goal.expr, outer), f"the formula is neither {inner} nor {outer}")
        other = inner
    sides = [goal.ask(side, NONNEGATIVE) for side in (left, right) if is_power]
    return [goal.ask_values(outer), known.ask(other, goal.signs), *sides]


@rule
def use(goal: Goal, lemma: Lemma, values: tuple[Expr, ...]) -> list[Goal]:
    """Where a lemma's hypotheses hold, so does its conclusion. The values are for its variables, in order."""
    claim = lemma.claim
    require(len(values) == len(claim.variables), f"{lemma.name} has the variables {claim.variables}")
    table = dict(zip(claim.variables, values, strict=True))
    premises = [fact.substitute(table) for fact in claim.hypotheses()]
    premises += whole(*(value for name, value in table.items() if name in claim.integers))
    conclusions = [fact.substitute(table) for fact in claim.statement.facts()]
    trees = [*values, *(fact.expr for fact in premises)]
    return [
        goal.assume(*premises, *conclusions),
        *([goal.ask_values(*trees)] if trees else []),
        *(goal.ask(*p) for p in premises),
    ]


@rule
def drop(goal: Goal, facts: tuple[Fact, ...]) -> list[Goal]:
    """What holds on a larger set holds on a smaller one."""
    return [goal._replace(context=without(goal.context, facts))]


@rule
def forget(goal: Goal, x: Expr) -> list[Goal]:
    """The facts about x give way to their consequences for the other variables."""
    require(x.op == "var", f"{x} is not a variable")
    return [goal._replace(context=eliminate(goal.context, x.name))]


@rule
def replace(goal: Goal, x: Expr, value: Expr) -> list[Goal]:
    """If x equals the value at every point, then each point also satisfies the facts with the value put for x."""
    require(x.op == "var" and x.name not in value.free, f"{x} is not a variable that {value} is free of")
    facts = (*goal.context.facts, *(whole(x) if x.name in goal.context.integers else ()))
    return [goal.ask_values(value), goal.ask(x - value, NULL), _substituted(goal, facts, x, value)]


@rule
def change(goal: Goal, x: Expr, y: Expr, forward: Expr, backward: Expr) -> list[Goal]:
    """A new variable y = forward takes the place of x = backward.

    Each point gives a point of the subgoal, with y at the value of `forward`, where all formulas keep their values.
    """
    require(x.op == y.op == "var" and x.name not in backward.free, f"{backward} must be free of the variable {x}")
    require(y.name not in goal.names | forward.free | x.free, f"{y} is not new")
    there_and_back = substitute(backward, {y.name: forward})
    ranges = goal.context.ranges
    extent = bounds(y, ranges.interval(goal.context.normal(forward)))
    signs = goal.context.signs(forward)
    facts = (*extent, Fact(y, signs or ANY), *goal.context.facts)
    moved = _substituted(
        goal, facts, x, backward, y.free if ranges.is_whole(goal.context.normal(forward)) else frozenset()
    )
    return [goal.ask_values(forward, there_and_back), goal.ask(x - there_and_back, NULL), moved]


def _substituted(
    goal: Goal, facts: tuple[Fact, ...], x: Expr, value: Expr, integers: frozenset[str] = frozenset()
) -> Goal:
    table = {x.name: value}
    context = Context.of(tuple(fact.substitute(table) for fact in facts), goal.context.integers - x.free | integers)
    return Goal(context, substitute(goal.expr, table), goal.signs)


@rule
def name(goal: Goal, y: Expr, tree: Expr) -> list[Goal]:
    """A new variable stands for a subtree of the normal forms. Each point extends to it, with the tree's value.

    A floor becomes an integer with its two defining inequalities.
    """
    require(y.op == "var" and y.name not in goal.names | tree.free, f"{y} is not a new variable")
    context = goal.context

    def renamed(fact: Fact) -> Fact:
        # A normal form can have a value where its tree has none, so it must not stand in for a question of values.
        form = fact.expr if fact.signs == ANY else context.normal(fact.expr).expr
        return Fact(replace_parts(form if tree in subtrees(form) else fact.expr, {tree: y}), fact.signs)

    if tree.op == "floor":
        definition = [Fact(tree.args[0] - y, NONNEGATIVE), Fact(y + 1 - tree.args[0], POSITIVE)]
    else:
        definition = [Fact(y - tree, NULL)]
    facts = (*map(renamed, context.facts), *bounds(y, context.ranges.interval(context.normal(tree))), *definition)
    integers = context.integers | y.free if tree.op == "floor" else context.integers
    return [goal.ask_values(tree), Goal(Context.of(facts, integers), *renamed(goal.fact))]
