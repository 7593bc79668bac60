"""Steps of algebra: a form of plain sign, a factor taken out, logarithms or squares, and the cases of a kink."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from operator import or_

from flint import fmpq

from theorycheck.kernel.algebra import Monomial, Poly, monomial, raised
from theorycheck.kernel.factoring import Factored, factor
from theorycheck.kernel.goals import Goal, Proof, require
from theorycheck.kernel.signs import plus, times, within
from theorycheck.search import plans
from theorycheck.search.by_hand.checking import Checker, seems
from theorycheck.search.by_hand.plainness import Sign, completed_squares, is_bare, is_one_sided, joined
from theorycheck.search.by_hand.terms import added, difference, sides_of, terms_of, without_idle_parts
from theorycheck.search.by_hand.tidying import Tidier, call_of, forms, is_transcendental, tidy
from theorycheck.search.by_hand.wants import Compare, Factor, Neglect, Plain, Step, Unfold, Want
from theorycheck.syntax.claim import ANY, NONNEGATIVE, POSITIVE, Fact, Relation, mirror
from theorycheck.syntax.expr import ONE, ZERO, E, Expr, node, var
from theorycheck.syntax.traversal import replace_parts, substitute, subtrees

# What each idea costs a reader, beside its formulas.
_PLAIN, _FACTOR, _NEGLECT, _COMPARE, _UNFOLD = 2, 14, 16, 8, 4
_MOST_FACTORS = 5
_HIGH_POWER = 4
# One derivative removes these, unless a logarithm or a square is taken first.
_TAILS = ("Phi", "erf", "erfc")
_WAVES = ("sin", "cos", "sinh", "cosh")


def _glances(want: Want, checker: Checker, tree: Expr, wanted: int = 0) -> list[Sign]:
    return [checker.glance(want.context(piece), tree, wanted or piece.signs) for piece in want.pieces]


def _reasons(signs: list[Sign]) -> tuple[tuple[Relation, ...], ...]:
    return tuple(sign.reasons for sign in signs)


def weight_of(reasons: tuple[tuple[Relation, ...], ...]) -> float:
    """What it costs to read them."""
    return sum(side.size for reason in {r for own in reasons for r in own} for side in reason.sides)


def _rewrite(form: Expr, signs: int, *facts: Fact) -> Proof:
    """The kernel's goal is about the negated formula if the signs are negative."""
    return plans.rewrite(form if within(signs, NONNEGATIVE) else node("neg", form), *facts)


def plain(want: Want, checker: Checker) -> Iterator[Step]:
    """The cheapest form whose sign is seen at a glance."""
    steps = []
    for form in (*forms(want.expr, want.hull), *completed_squares(want.expr, want.hull)):
        pairs = list(zip(want.pieces, signs := _glances(want, checker, form), strict=True))
        if all(within(sign.signs, piece.signs) for piece, sign in pairs):
            rewrites = tuple(_rewrite(form, piece.signs, *sign.facts) for piece, sign in pairs)
            cost = _PLAIN + form.size + weight_of(_reasons(signs))
            is_claim = want.x is None or want.right is not ZERO
            if not (is_claim and is_bare(form, signs[0])):
                steps.append(Step(Plain(form, _reasons(signs)), cost, (), rewrites))
    yield from sorted(steps, key=lambda step: step.cost)[:1]


def splittings(want: Want, checker: Checker) -> Iterator[tuple[Expr, Expr]]:
    """Ways to write the formula as a weight of plain sign times a core that may be easier to differentiate."""
    assert want.x is not None
    context = want.hull
    found: dict[Expr, Expr] = {}
    tidier = Tidier(context, want.expr)
    for poly in {poly.expr: poly for poly in tidier.polys(want.expr)}.values():
        scale, powers = factor(poly)
        is_plain = {
            item: all(is_one_sided(sign.signs) for sign in _glances(want, checker, tidier.product(scale**0, (item,))))
            for item in powers
        }
        outer = tuple(item for item in powers if is_plain[item])
        core = tidier.poly(tidier.product(scale**0, tuple(item for item in powers if not is_plain[item])))
        for share, divisor in _divisors(core.collect(is_transcendental), want.x):
            weight = tidier.product(scale * share, monomial(outer + divisor))
            rest = tidier.collected(core * tidier.poly(tidier.product(1 / share, raised(divisor, -1))))
            if weight.op == "neg":
                weight, rest = -weight, tidier.collected(-tidier.poly(rest))
            if want.x.name in weight.free and rest.free:
                found.setdefault(rest, weight)
    for rest, weight in sorted(found.items(), key=lambda pair: pair[0].size + pair[1].size)[:_MOST_FACTORS]:
        has_value = all(checker.holds(Goal(want.context(piece), rest, ANY)) for piece in want.pieces)
        if has_value and context.equal(want.expr, node("mul", weight, rest)):
            yield weight, rest


def _divisors(groups: dict[Monomial, Poly], x: Expr) -> Iterator[Factored]:
    """Nothing, and what leaves one function alone or makes one term constant."""
    yield fmpq(1), ()
    for powers, rest in groups.items() if any(groups) else ():
        scale, own = factor(rest)
        outer = tuple(item for item in powers if item[0].op in ("exp", "base") or call_of(item[0]).op in ("phi", "pow"))
        waves = tuple(item for item in powers if call_of(item[0]).op in _WAVES)
        for divisor in (own + outer, own + outer + waves, outer + waves):
            if any(x.name in atom.expr.free for atom, _ in divisor):
                yield abs(scale) if own else fmpq(1), monomial(divisor)


def factors(want: Want, checker: Checker) -> Iterator[Step]:
    """Take out a factor of plain sign."""
    for weight, core in splittings(want, checker) if want.x and not want.is_core and not any(kinks(want)) else ():
        signs = _glances(want, checker, weight)
        pieces = [
            piece._replace(signs=piece.signs if within(sign.signs, NONNEGATIVE) else mirror(piece.signs))
            for piece, sign in zip(want.pieces, signs, strict=True)
        ]
        rows = list(zip(want.pieces, pieces, signs, strict=True))
        if all(within(times(sign.signs, inner.signs), piece.signs) for piece, inner, sign in rows):
            form = node("mul", weight, core)
            rewrites = (_rewrite(form, p.signs, Fact(core, inner.signs), *sign.facts) for p, inner, sign in rows)
            cost = _FACTOR + weight.size + weight_of(_reasons(signs))
            yield Step(
                Factor(weight, reduce(or_, (sign.signs for sign in signs)), _reasons(signs)),
                cost,
                (want.about(core, *pieces)._replace(is_core=True),),
                tuple(rewrites),
            )


def neglected(want: Want, checker: Checker) -> Iterator[Step]:
    """Leave out a term that has the right sign."""
    if want.x is None or len(want.pieces) > 1 or any(kinks(want)):
        return
    [piece], tidier = want.pieces, Tidier(want.hull, want.expr)
    terms = [tidier.product(scale, powers) for powers, scale in tidier.poly(want.expr).ordered]
    for term in (term for term in terms if term.free and len(terms) > 2):
        [sign], rest = _glances(want, checker, term), tidy(added(t for t in terms if t is not term), want.hull)
        is_idle = within(plus(sign.signs, piece.signs), piece.signs) and seems(want.context(piece), rest, piece.signs)
        if is_idle:
            plan = _rewrite(node("add", rest, term), piece.signs, Fact(rest, piece.signs), *sign.facts)
            cost = _NEGLECT + term.size + weight_of((sign.reasons,))
            yield Step(Neglect(term, (sign.reasons,)), cost, (want.about(rest),), (plan,))


def _logarithm(tree: Expr) -> Expr:
    """With products and powers taken apart."""
    op, args = tree.op, tree.args
    if tree is ONE or tree is E or op == "exp":
        return ZERO if tree is ONE else args[0] if args else ONE
    if op == "mul":
        return added([*terms_of(_logarithm(args[0])), *terms_of(_logarithm(args[1]))])
    if op == "div":
        return difference(_logarithm(args[0]), _logarithm(args[1]))
    if op == "pow":
        return args[1] * _logarithm(args[0])
    return _logarithm(args[0]) / 2 if op == "sqrt" else node("log", tree)


def comparisons(want: Want, checker: Checker) -> Iterator[Step]:
    """Take the logarithms or the squares of two sides of plain sign."""
    if want.x is None or any(kinks(want)):
        return
    left, right = sides_of(want.expr) if want.right is ZERO else (want.left, want.right)
    ops = {part.op for side in (left, right) for part in subtrees(side) if want.x.name in part.free}
    exponents = [part.args[1] for part in subtrees(want.expr) if part.op == "pow" and want.x.name in part.free]
    is_powered = any(want.x.name in power.free or (power.rational or 0) > _HIGH_POWER for power in exponents)
    if not ops.isdisjoint(_TAILS):
        return
    if "exp" in ops or is_powered:
        signs = _of_both(want, checker, left, right, POSITIVE)
        if all(sign.signs == POSITIVE for sign in signs):
            yield _compared(want, Compare("log", left, right, _reasons(signs)), _logarithm(left), _logarithm(right))
    if "sqrt" in ops and "log" not in ops:
        signs = _of_both(want, checker, left, right, NONNEGATIVE)
        if all(within(sign.signs, NONNEGATIVE) for sign in signs):
            squares = (tidy(side**2, want.hull) for side in (left, right))
            yield _compared(want, Compare("square", left, right, _reasons(signs)), *squares)


def _of_both(want: Want, checker: Checker, left: Expr, right: Expr, wanted: int) -> list[Sign]:
    pairs = zip(_glances(want, checker, left, wanted), _glances(want, checker, right, wanted), strict=True)
    return [joined(first.signs | second.signs, first, second) for first, second in pairs]


def _compared(want: Want, idea: Compare, left: Expr, right: Expr) -> Step:
    function = node("log", var("x")) if idea.function == "log" else var("x") ** 2
    for side, image in ((idea.left, left), (idea.right, right)):
        exact = substitute(function, {"x": side})
        require(all(want.context(piece).equal(exact, image) for piece in want.pieces), f"{exact} is not {image}")
    sides = [(idea.left, idea.right)[:: 1 if within(piece.signs, NONNEGATIVE) else -1] for piece in want.pieces]
    cost = _COMPARE + weight_of(idea.reasons) + (want.expr.size if want.right is ZERO else want.expr.size / 2)
    rules = tuple(plans.increasing(function, *pair) for pair in sides)
    return Step(idea, cost, (want._replace(left=left, right=right),), rules)


def kinks(want: Want) -> Iterator[tuple[Expr, Expr, Expr, Expr]]:
    """Each `abs`, `min` or `max`, a formula, and the values that it has where this is positive and negative."""
    for part in subtrees(want.expr):
        if part.op == "abs" and part.free:
            yield part, part.args[0], part.args[0], difference(ZERO, part.args[0])
        elif part.op in ("min", "max") and part.free:
            above, below = part.args if part.op == "max" else reversed(part.args)
            yield part, difference(*part.args), above, below


def unfoldings(want: Want, checker: Checker) -> Iterator[Step]:
    """Put for a kink the value that it plainly has, or each of its two values."""

    def putting(part: Expr, *values: Expr) -> tuple[Want, ...]:
        sides = [
            [without_idle_parts(replace_parts(side, {part: value})) for side in (want.left, want.right)]
            for value in values
        ]
        return tuple(want._replace(left=left, right=right) for left, right in sides)

    if len(want.pieces) > 1:
        return
    for part, test, above, below in kinks(want):
        [sign] = _glances(want, checker, test)
        if is_one_sided(sign.signs):
            value = above if within(sign.signs, NONNEGATIVE) else below
            require(want.context(want.pieces[0]).assume(Fact(test, sign.signs)).equal(part, value), "another value")
            have = plans.have(Fact(test, sign.signs))
            yield Step(Unfold(part, (value,)), _UNFOLD + part.size, putting(part, value), (have,))
            return
    for part, test, above, below in kinks(want):
        cases = plans.split(Fact(test, NONNEGATIVE))
        yield Step(Unfold(part, (above, below)), _UNFOLD + part.size, putting(part, above, below), (cases,))
