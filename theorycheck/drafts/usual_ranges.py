"""What authors leave unsaid. None of it proves a step, but a counterexample must meet all of it to be a slip."""

import re
from collections.abc import Iterator, Sequence

from theorycheck.drafts.hypotheses import Hypothesis
from theorycheck.drafts.premise_scope import end_of
from theorycheck.drafts.premises import COUNTS
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import ONE, ZERO, Expr, infinity, node, number, var
from theorycheck.syntax.traversal import subtrees

_REALS = ("x", "y", "z", "u")
_FRACTIONS = re.compile(r"(delta|(var)?epsilon|p|q|eta|gamma|alpha|beta|rho)(_.*)?")
# An index, and the letters that it commonly runs up to besides its own capital.
_RUNS_UP_TO = {"i": "ndm", "j": "ndm", "k": "n", "s": "t", "t": "n", "m": "", "n": "", "h": ""}


def usual_ranges(relation: Relation, names: Sequence[str], stated: Sequence[Hypothesis]) -> Iterator[Hypothesis]:
    """What may be taken for granted of these variables, and of the counts, sums and parities in the relation."""
    for name in names:
        yield from _of_variable(name, stated)
    for part in _parts(relation):
        yield from _of_part(part)
        if part.op == "pow" and part.args[0] is -ONE:
            half = node("div", part.args[1], number(2))
            yield _that(node("floor", half), "==", half)
    for name in names:
        if name in _RUNS_UP_TO:
            ends = [end for end in (name.upper(), *_RUNS_UP_TO[name]) if end in names]
            yield from (_that(var(name), "<=", var(end)) for end in ends)


def excuses(relation: Relation, stated: Sequence[Hypothesis]) -> Iterator[Hypothesis]:
    """What lets a step have no value: an end of its range, `0 log 0` or `0/0`, or a probability above 1."""
    for hypothesis in stated:
        if hypothesis.relation and hypothesis.relation.symbols in (("<=",), (">=",)):
            yield Hypothesis(Relation(hypothesis.relation.sides, (hypothesis.relation.symbols[0][0],)))
    for name in filter(_FRACTIONS.fullmatch, sorted(relation.free)):
        yield _that(var(name), "<", ONE)
    for part in _parts(relation):
        if part.op in ("div", "log", "pow"):
            pole = part.args[1] if part.op == "div" else part.args[0]
            if pole.free <= relation.free and not pole.rational and pole.op not in ("E", "pi"):
                yield _that(pole, "!=", ZERO)


def _that(left: Expr, symbol: str, right: Expr) -> Hypothesis:
    return Hypothesis(Relation((left, right), (symbol,)))


def _parts(relation: Relation) -> Iterator[Expr]:
    return (part for side in relation.sides for part in subtrees(side))


def _of_variable(name: str, stated: Sequence[Hypothesis]) -> Iterator[Hypothesis]:
    """A count is a positive integer, and a parameter is positive or small."""
    relations = [hypothesis.relation for hypothesis in stated if hypothesis.relation]
    own = [relation for relation in relations if relation.free == {name}]
    is_count = bool(COUNTS.fullmatch(name))
    if is_count and not own:
        yield from (_that(var(name), ">=", ONE), Hypothesis(integer=name))
        return
    lower = [relation for relation in own if end_of(relation, name) == "lower"]
    if not lower and not _has_either_sign(name, relations) and not (own and name in _REALS):
        yield _that(var(name), ">", ZERO)
    if (is_count or name == "t") and any(map(_starts_counting, lower)):
        yield Hypothesis(integer=name)
    if _FRACTIONS.fullmatch(name) and not own and all(end_of(relation, name) != "upper" for relation in relations):
        yield _that(var(name), "<", ONE)


def _has_either_sign(name: str, relations: Sequence[Relation]) -> bool:
    """Whether its range is as `|x| <= a` or `-a < x`."""
    is_in_bars = any(side.op == "abs" and name in side.free for relation in relations for side in relation.sides)
    lower = (relation for relation in relations if end_of(relation, name) == "lower")
    return is_in_bars or any(str(side).startswith("-") for relation in lower for side in relation.sides)


def _starts_counting(lower_bound: Relation) -> bool:
    """Whether it is like `n >= 2`, and unlike `n > 2` or `n >= 0`."""
    return "=" in lower_bound.symbols[0] and ZERO not in lower_bound.sides


def _of_part(part: Expr) -> Iterator[Hypothesis]:
    """Binomials and factorials count things, and a sum runs upwards over whole numbers."""
    if part.op == "Sum":
        counts = [end for end in part.args[2:] if not infinity(end)]
    elif part.op in ("binomial", "factorial"):
        counts = list(part.args[::-1])
        yield _that(counts[0], ">=", ZERO)
    else:
        return
    for count in counts:
        yield Hypothesis(integer=count.name) if count.op == "var" else _that(node("floor", count), "==", count)
    if len(counts) == 2:
        yield _that(counts[0], "<=", counts[1])
