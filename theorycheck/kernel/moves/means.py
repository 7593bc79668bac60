"""From what holds of each term or outcome to what holds of sums and means."""

from theorycheck.kernel.deduction import Known, move
from theorycheck.kernel.goals import require
from theorycheck.kernel.moves.families import is_determined
from theorycheck.kernel.spelling import names_in, place
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import ZERO, Expr, fresh, infinity, node, number
from theorycheck.syntax.operators import Sort
from theorycheck.syntax.sorts import Sorts
from theorycheck.syntax.traversal import substitute


def measure(mean: Expr) -> tuple[Expr, ...]:
    """The ends of a sum, or what a mean is conditioned on."""
    return mean.args[2:] if mean.op == "Sum" else mean.args[1:]


def combination(sorts: Sorts, weights: tuple[Expr, ...], parts: list[Expr], constant: Expr) -> Expr:
    """The weighted sum. A vector weighs a vector by their inner product."""
    pairs = zip(weights, parts, strict=True)
    products = [node("dot" if sorts.of(w) is sorts.of(part) is Sort.VECTOR else "mul", w, part) for w, part in pairs]
    return node("add", *products, constant)


def premise(sorts: Sorts, means: tuple[Expr, ...], weights: tuple[Expr, ...], constant: Expr, symbol: str) -> Expr:
    """What `average` asks: the comparison at each index, or at each outcome."""
    if means[0].op == "Expect":
        return node(symbol, combination(sorts, weights, [mean.args[0] for mean in means], constant), ZERO)
    taken = sorts.random.union(sorts.vectors, sorts.events, *map(names_in, (*means, *weights, constant)))
    index = fresh("j", taken)
    bodies = [substitute(mean.args[0], {mean.args[1].name: index}) for mean in means]
    return node("All", node(symbol, combination(sorts, weights, bodies, constant), ZERO), index, *measure(means[0]))


def mass(mean: Expr) -> Expr:
    """The number of terms of a finite sum."""
    lower, upper = mean.args[2:]
    return node("max", place(upper - lower + 1), ZERO)


@move
def average(known: Known, means: tuple[Expr, ...], weights: tuple[Expr, ...], constant: Expr, symbol: str) -> None:
    """If w1*h1 + w2*h2 + ... + c has a sign at each index or outcome, then so it has with the sums or means of the h.

    For sums, c counts once for each term, and a strict sign needs a term. For means, each weight and c must be
    determined by what the means are conditioned on.
    """
    require(symbol in (">=", ">", "==") and 0 < len(means) == len(weights), "a weight for each mean, and >=, > or ==")
    first = means[0]
    is_alike = all(mean.op == first.op and measure(mean) == measure(first) for mean in means)
    require(first.op in ("Sum", "Expect") and is_alike, "the sums or means are not over the same range or outcomes")
    known.require_value(*means, *weights, constant)
    known.require_true(premise(known.sorts, means, weights, constant, symbol))
    if first.op == "Expect":
        known.require_sure()
        are_determined = all(is_determined(known, part, measure(first)) for part in (*weights, constant))
        require(are_determined, "a weight is random")
    elif any(map(infinity, measure(first))):
        require(constant is ZERO and symbol != ">", "a series takes neither a constant nor a strict sign")
    else:
        if symbol == ">":
            known.require(Relation(measure(first), ("<=",)))
        constant = constant if constant is ZERO else node("mul", mass(first), constant)
    known.learn_condition(node(symbol, combination(known.sorts, weights, list(means), constant), ZERO))


@move
def dominated(known: Known, mean: Expr, bound: Expr) -> None:
    """A mean or a series exists if its terms are no larger in size than those of one that exists."""
    require(mean.op == bound.op and mean.op in ("Sum", "Expect"), f"{mean} and {bound} are not both sums or both means")
    if mean.op == "Expect":
        known.require_sure()
        known.require_value(*measure(mean))
    else:
        require(measure(mean) == measure(bound) and known.has_range(mean), "the sums are not over the same range")
    known.require_value(bound)
    known.require_true(domination(known.sorts, mean, bound))
    known.learn_value(mean)


def domination(sorts: Sorts, mean: Expr, bound: Expr) -> Expr:
    """What `dominated` asks."""
    size = "norm" if sorts.of(mean) is Sort.VECTOR else "abs"
    if mean.op == "Expect":
        return node("<=", node(size, mean.args[0]), bound.args[0])
    index = fresh("j", sorts.random.union(sorts.vectors, sorts.events, names_in(mean), names_in(bound)))
    own, other = (substitute(each.args[0], {each.args[1].name: index}) for each in (mean, bound))
    return node("All", node("<=", node(size, own), other), index, *measure(mean))


@move
def variance(known: Known, tree: Expr) -> None:
    """`Var` has a value if the square of its argument has a mean. It is then the mean square about the mean."""
    require(tree.op == "Var", f"{tree} is not a variance")
    known.require_value(tree)
    body, *given = tree.args
    mean, two = node("Expect", body, *given), number(2)
    centred = node("Expect", node("pow", node("add", body, node("neg", mean)), two), *given)
    raw = node("add", node("Expect", node("pow", body, two), *given), node("neg", node("pow", mean, two)))
    known.learn(Relation((ZERO, tree, centred), ("<=", "==")))
    known.learn(Relation((tree, raw), ("==",)))
    known.learn_value(node("Expect", node("pow", body, two)))


@move
def vanishes(known: Known, mean: Expr) -> None:
    """What is never negative and has mean 0 is 0 almost surely: it exceeds each 1/n with probability 0."""
    require(mean.op == "Expect", f"{mean} is not a mean")
    known.require_sure()
    known.require_true(node(">=", mean.args[0], ZERO))
    known.require_true(node("<=", mean, ZERO))
    known.learn_condition(node("==", mean.args[0], ZERO))
