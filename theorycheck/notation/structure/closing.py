"""Hypotheses such as `a_i \\ge 0`, whose index is meant to run."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from flint import fmpq

from theorycheck.errors import InputError
from theorycheck.syntax.claim import as_relation
from theorycheck.syntax.expr import Expr, node, var
from theorycheck.syntax.operators import INDEX, ITSELF, Trait, operator
from theorycheck.syntax.traversal import subtrees


def index_letters(tree: Expr) -> set[str]:
    """The free variables that must be integers for each index and each end of a range to be one."""
    found = set[str]().union(*map(index_letters, tree.args))
    is_ranged = Trait.INDEXED in operator(tree.op).traits
    for index in tree.args[2:] if is_ranged else tree.args if tree.op.endswith((INDEX, ITSELF)) else ():
        found |= set(_whole_parts(index))
    return found & tree.free


def _whole_parts(tree: Expr) -> Iterator[str]:
    if tree.op == "var":
        yield tree.name
    for arg in tree.args if tree.op in ("add", "neg", "mul") else ():
        yield from _whole_parts(arg)


class Hypotheses(NamedTuple):
    """What one text says, and the letters that it says this for all of. In the plain notation no index is loose."""

    trees: list[Expr]
    for_all: frozenset[str] = frozenset()
    is_plain: bool = False


_Ranges = Mapping[str, list[tuple[Expr, ...]]]


def close(statement: Expr, texts: Sequence[Hypotheses]) -> list[Expr]:
    """The hypotheses, with each loose index over the range that its text gives it, or else over those in the claim."""
    trees = [statement, *(tree for text in texts for tree in text.trees)]
    used: defaultdict[str, list[tuple[Expr, ...]]] = defaultdict(list)
    for part in dict.fromkeys(part for tree in trees for part in subtrees(tree)):
        if Trait.INDEXED in operator(part.op).traits and part.args[2:] not in used[part.args[1].name]:
            used[part.args[1].name].append(part.args[2:])
    stated = [_stated_ranges(text, statement, used) for text in texts]
    shared = {letter: ends for ranges in stated for letter, ends in ranges.items()}
    fixed = statement.free.union(*(tree.free - _subscripts(tree) for tree in trees[1:])) - shared.keys()
    found = []
    for text, own in zip(texts, stated, strict=True):
        for tree in text.trees:
            if text.is_plain:
                found.append(tree)
            elif _subscripts(tree) or tree.free.isdisjoint(own):
                found += _closed(tree, statement, {**used, **shared, **own}, fixed - text.for_all, shared)
    return found


def _stated_ranges(text: Hypotheses, statement: Expr, used: _Ranges) -> _Ranges:
    """Each `1 <= i <= n` whose letter is an index in the same text, or runs elsewhere, and is not in the statement."""
    letters = set(used).union(*map(_subscripts, text.trees)) - statement.free
    chains = (as_relation(tree) for tree in text.trees if tree.op == "and" and not text.is_plain)
    return {c.sides[1].name: [c.sides[::2]] for c in chains if c.symbols == ("<=", "<=") and c.sides[1].name in letters}


def _closed(hypothesis: Expr, statement: Expr, ranges: _Ranges, fixed: frozenset[str], stated: _Ranges) -> list[Expr]:
    for letter in sorted(index_letters(hypothesis) - fixed | _subscripts(hypothesis)):
        ends = ranges.get(letter, [])
        is_twofold = bool(ends) and letter in _subscripts(statement)
        if (letter in fixed and not is_twofold) or not (ends or letter in _subscripts(hypothesis)):
            continue
        is_loose = bool(ends) and letter not in fixed and not any(letter in end.free for pair in ends for end in pair)
        if not is_loose or not (letter in stated or _covers(hypothesis, letter, ends, statement)):
            raise InputError(
                f"it is not clear for which {letter} the hypothesis {hypothesis} holds: "
                f"add a range, as in \\forall {letter} = 1, \\dots, n"
            )
        quantified = (node("All", hypothesis, var(letter), *pair) for pair in ends)
        return [tree for each in quantified for tree in _closed(each, statement, {**ranges, letter: []}, fixed, stated)]
    return [hypothesis]


def _terms(tree: Expr) -> list[Expr]:
    return [part for part in subtrees(tree) if part.op.endswith((INDEX, ITSELF))]


def _subscripts(tree: Expr) -> set[str]:
    return {name for term in _terms(tree) for name in term.free} & tree.free


def _shift(index: Expr) -> fmpq:
    """The number that an index adds to its variables."""
    return sum((part.rational or fmpq() for part in (index.args if index.op == "add" else [index])), fmpq())


def _covers(hypothesis: Expr, letter: str, ranges: Sequence[tuple[Expr, ...]], statement: Expr) -> bool:
    """Whether over these ranges the hypothesis reaches the terms of its sequences that the statement reads."""
    first = min(_shift(low) for low, _ in ranges)
    reached = [(place, _shift(index)) for place, index in _indices(hypothesis) if letter in index.free]
    for place, index in _indices(statement):
        shifts = [shift for other, shift in reached if other == place]
        if shifts and (_shift(index) not in shifts if index.free else _shift(index) < first + min(shifts)):
            return False
    return True


def _indices(tree: Expr) -> list[tuple[tuple[str, int], Expr]]:
    """Each index in the tree, with its sequence and its position."""
    return [((term.op, position), index) for term in _terms(tree) for position, index in enumerate(term.args)]
