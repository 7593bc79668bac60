"""Independent members, and members with one law."""

from collections.abc import Iterator
from itertools import combinations, product

from theorycheck.kernel.deduction import Known, move
from theorycheck.kernel.goals import require
from theorycheck.kernel.moves.families import TRUE, Place, Reader, Reading, joined, redrawn, throughout
from theorycheck.kernel.spelling import canonical, place
from theorycheck.syntax.expr import ZERO, Expr, node
from theorycheck.syntax.operators import Sort


@move
def separate(known: Known, hypothesis: Expr, wanted: Expr) -> None:
    """Functions of disjoint groups of independent members are independent."""
    require(hypothesis.op in ("independent", "iid") and wanted.op == "independent", "these are not about independence")
    known.require_sure()
    known.require_true(hypothesis)
    known.require_value(*wanted.args)
    known.require_true(separation(known, hypothesis, wanted))
    known.learn_condition(wanted)


def separation(known: Known, hypothesis: Expr, wanted: Expr) -> Expr:
    """What `separate` asks of indices: all that is read is in the family, and no two members read the same one."""
    reader = Reader(known, hypothesis.args)
    groups = [list(reader.readings(member)) for member in wanted.args]
    conditions = [reading.condition for group in groups for reading in group]
    for first, second in combinations(groups, 2):
        conditions += [each for pair in product(first, second) for each in _apart(*pair)]
    for family in (member for member in wanted.args if member.op == "Family"):
        require(family.args[0].op != "Family", f"{family} has more than one range")
        copies = reader.entered(family), reader.entered(family)
        twins = tuple(copy.args[1] for copy in copies)
        pairs = product(*(list(reader.readings(copy.args[0], (copy,))) for copy in copies))
        conditions += [each for ours, theirs in pairs for each in _apart(ours, theirs, twins)]
    condition = joined("and", conditions)
    require(not known.sorts.is_random(condition), "which members are read depends on the outcome")
    return condition


def _apart(first: Reading, second: Reading, twins: tuple[Expr, ...] = ()) -> Iterator[Expr]:
    """What says that two readings are of different members, unless the two indices in `twins` are equal."""
    for ours, theirs in product(first.places, second.places):
        pairs = list(zip(ours.indices, theirs.indices, strict=False))
        gaps = [place(left - right) for left, right in pairs]
        is_plain = any(gap.rational or (twins and gap is place(twins[0] - twins[1])) for gap in gaps)
        if ours.position == theirs.position and not is_plain:
            cases = [node("!=", *pair) for pair in pairs] + ([node("==", *twins)] if twins else [])
            require(bool(cases), "two members read the same one")
            yield throughout(joined("or", cases), first.scope + second.scope)


def apart(first: tuple[Expr, ...], second: tuple[Expr, ...]) -> Expr:
    """The independence of two groups."""
    return node("independent", *(node("joint", *group) for group in (first, second)))


@move
def factorise(known: Known, mean: Expr) -> None:
    """A product of independent factors that have means has one, which is the product of theirs (Fubini).

    Of two factors, the first may be independent of the second and of a condition together.
    """
    require(mean.op == "Expect" and mean.args[0].op in ("mul", "dot", "Product"), f"{mean} is no mean of a product")
    known.require_sure()
    independence, form = factorisation(mean)
    known.require_true(independence)
    known.require_value(form)
    known.learn_condition(node("==", mean, form))


def factorisation(mean: Expr) -> tuple[Expr, Expr]:
    """What `factorise` asks, and the product of the means."""
    body, *given = mean.args
    if body.op == "Product":
        require(not given, "a long product takes no condition")
        form = node("Product", node("Expect", body.args[0]), *body.args[1:])
        return canonical(node("independent", node("Family", *body.args))), canonical(form)
    first, second = body.args
    return apart((first,), (second, *given)), node(body.op, node("Expect", first), node("Expect", second, *given))


@move
def ignore(known: Known, mean: Expr, kept: Expr) -> None:
    """A condition says nothing of the body if it is independent of the body and of the other conditions together."""
    require(mean.op == kept.op == "Expect" and mean.args[0] is kept.args[0], "these are not means of one body")
    require(set(kept.args[1:]) < set(mean.args[1:]), "the conditions that are kept must be some of the others")
    known.require_sure()
    known.require_value(mean)
    known.require_true(apart(kept.args, tuple(member for member in mean.args[1:] if member not in kept.args[1:])))
    known.learn_condition(node("==", mean, kept))


@move
def relabel(known: Known, hypothesis: Expr, tree: Expr, old: tuple[Expr, ...], new: tuple[Expr, ...]) -> None:
    """Any k distinct members of an iid family have the same joint law as any other k.

    So a function of the first has the mean or the law of that of the second, and a condition holds of both alike.
    """
    require(hypothesis.op == "iid", f"{hypothesis} does not give one law")
    known.require_sure()
    known.require_true(hypothesis)
    known.require_true(relabelling(known, hypothesis, old, new))
    other = known.read(relabelled(known, tree, old, new))
    if tree.op == "Expect":
        known.require_value(other if known.has_value(other) else tree)
        known.learn_condition(node("==", tree, other))
    else:
        known.require_true(tree)
        known.learn_condition(other)


def relabelling(known: Known, hypothesis: Expr, old: tuple[Expr, ...], new: tuple[Expr, ...]) -> Expr:
    """What `relabel` asks of indices: each list is of distinct members."""
    reader, conditions = Reader(known, hypothesis.args), [TRUE]
    for members in (old, new):
        readings = [_member(reader, member) for member in members]
        conditions += [reading.condition for reading in readings]
        conditions += [each for pair in combinations(readings, 2) for each in _apart(*pair)]
    return joined("and", conditions)


def _member(reader: Reader, member: Expr) -> Reading:
    """The reading of a whole member."""
    places = [each for each in reader.places(parts_of(member)[0]) if member_at(reader, each) is member]
    require(bool(places), f"{member} is not a member")
    return Reading(places[:1], ())


def member_at(reader: Reader, where: Place) -> Expr:
    """The member at a place of the reader's family."""
    member = reader.family[where.position]
    for index in where.indices:
        member = reader.known.term(member, index)
    return member


def parts_of(member: Expr) -> tuple[Expr, ...]:
    """The numbers and vectors that a member is made of."""
    parts = member.args if member.op == "joint" else (member,)
    require(all(part.op not in ("joint", "Family") for part in parts), f"{member} is nested")
    return parts


def relabelled(known: Known, tree: Expr, old: tuple[Expr, ...], new: tuple[Expr, ...]) -> Expr:
    """A mean, a law or a condition that is about the old members alone, said of the new ones."""
    require([len(parts_of(each)) for each in old] == [len(parts_of(each)) for each in new], "the members are not alike")
    pairs = [pair for a, b in zip(old, new, strict=True) for pair in zip(parts_of(a), parts_of(b), strict=True)]
    values = dict(pairs) | {a.args[0]: b.args[0] for a, b in pairs if a.op == b.op == "Ind"}
    is_about_law = tree.op == "law" or (tree.op == "Expect" and len(tree.args) == 1)
    require(is_about_law or known.sorts.of(tree) is Sort.CONDITION, f"{tree} is no mean, law or condition")
    body = tree.args[0] if is_about_law else tree
    blank = redrawn(known.sorts, body, dict.fromkeys(values, ZERO))
    require(not known.sorts.is_random(blank), f"{body} is not a function of those members")
    changed = redrawn(known.sorts, body, values)
    return canonical(node(tree.op, changed, *tree.args[1:]) if is_about_law else changed)
