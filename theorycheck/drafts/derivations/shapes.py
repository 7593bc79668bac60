"""Steps of a shape that authors seldom mean. For a step that nothing proves, that is a sign of a slip."""

from __future__ import annotations

import re

from theorycheck.drafts.derivations.ledger import Said
from theorycheck.drafts.derivations.subjects import counters_of
from theorycheck.drafts.derivations.terms import OO, E, Term, addends, factors, parts, substitute

_UNREAD = re.compile(r"(blob:(?!\\nabla)|event:|set:)")
_ORDERS = ("<", "<=", ">", ">=")


def odd_shape(said: Said, link: int) -> str:
    """What is odd about a link of a formula, if anything."""
    relation = said.between(link, link + 1)
    if relation is None or relation.name == "==" or OO in said.sides:
        return ""
    # A last comparison with a number, as in `a <= b > 0`, is a remark on `b`.
    count = len(said.signs) - bool(said.sides[-1] and said.sides[-1].value is not None)
    if link < count and _runs_against(said.signs[:count], link):
        return "its sign runs against the others of its chain"
    smaller, larger = relation.args
    terms = addends(larger)
    if _is_size(smaller) and any(map(_is_size, terms)) and any(t.op == "neg" and _is_size(t.args[0]) for t in terms):
        return "it bounds a norm or a probability from above by a difference of such"
    if _is_probability(larger) and said.sides[link] is larger and _is_tail_bound(smaller):
        return "it bounds a probability from below by what looks like a tail bound"
    return ""


def idle_index(said: Said, relation: Term) -> str:
    """Which sum in a link of the formula runs over one letter and has terms that are numbered by another, if any."""
    for part in (part for part in parts(relation) if part.op in ("sum", "prod") and part.args[2].op == "range"):
        body, bound, _ = part.args
        if bound.name in body.free or "_" in bound.name or _UNREAD.search(body.key):
            continue
        for other in sorted(counters_of(body) & body.free & relation.free):
            # An inequality may well bound each term by the last.
            proper = substitute(body, {other: bound})
            if {*said.signs} == {"=="} or not any(proper in parts(side) for side in filter(None, said.sides)):
                return f"${bound.name}$ runs through terms that have the index ${other}$ and no ${bound.name}$"
    return ""


def loose_index(said: Said, link: int) -> str:
    """Which letter that a sum runs over on one side of a link is a free index on the next, if any."""
    first, before, after = said.sides[0], *said.sides[link : link + 2]
    if not (first and before and after) or _UNREAD.search(after.key):
        return ""
    after = _without_labels(after)
    for name in sorted((_summed(before) & counters_of(after) & after.free) - before.free - first.free):
        # Terms with one law have the mean of any one of them.
        if name in _summed(after) or "mean:" not in after.key:
            return f"${name}$ is summed over on one side, and is a free index on the next"
    return ""


def _without_labels(term: Term) -> Term:
    return term.with_args(map(_without_labels, term.args[:1] if term.op == "mean" else term.args))


def _summed(term: Term) -> set[str]:
    return {part.args[1].name for part in parts(term) if part.op in ("sum", "prod") and part.args[2].op == "range"}


def _runs_against(signs: list[str], link: int) -> bool:
    """Whether the chain has inequalities in the other direction, and no fewer than in this one."""
    directions = [sign[0] for sign in signs if sign in _ORDERS]
    return all(signs) and 2 * directions.count(signs[link][0]) <= len(directions)


def _is_probability(term: Term) -> bool:
    return term.op == "mean" and term.args[0].op == "ind"


def _is_size(term: Term) -> bool:
    """Whether it is a norm or a probability, times anything, or the supremum of one."""
    if term.op == "sup":
        return _is_size(term.args[0])
    return any(each.op == "norm" or _is_probability(each) for each in factors(term))


def _is_tail_bound(term: Term) -> bool:
    first, last = factors(term)[0], factors(term)[-1]
    is_exponential = last.name == "exp" or (last.op == "pow" and last.args[0] == E)
    return is_exponential and (first.value or 0) > 1 and "neg:" in last.key
