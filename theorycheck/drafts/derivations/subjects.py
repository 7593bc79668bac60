"""What a term speaks of."""

import re
from functools import lru_cache

from theorycheck.drafts.derivations.terms import ATOMS, BINDERS, Term, bare, indices, operands, parts

_COUNTER = re.compile(r"[a-z]|\\ell|\\tau")


def heads(*terms: Term) -> frozenset[str]:
    """The heads of all their atoms."""
    return frozenset[str]().union(*map(_heads, terms))


@lru_cache(maxsize=1 << 13)
def _heads(term: Term) -> frozenset[str]:
    return frozenset(part.head for part in parts(term) if part.op in ATOMS)


def counters_of(term: Term) -> set[str]:
    """The small letters in its indices."""
    return set(filter(_COUNTER.fullmatch, indices(term)))


@lru_cache(maxsize=1 << 13)
def topics(term: Term) -> frozenset[str]:
    """The heads of its atoms, but for its counters."""
    return _heads(term) - counters_of(term)


def mismatch(relation: Term) -> int:
    """The number of atoms that stand on one side alone. A sum speaks of all terms of a sequence, and may count."""
    left, right = map(subjects, relation.args)
    if "range:" not in relation.key:
        return len(left ^ right)
    summed = {each for each in left | right if "<" not in each}
    mine, theirs = ({_family(each) if _family(each) in summed else each for each in side} for side in (left, right))
    ends = (end for part in parts(relation) if part.op == "range" for end in part.args)
    return len((mine ^ theirs).difference(*map(subjects, ends)))


@lru_cache(maxsize=1 << 14)
def subjects(term: Term) -> frozenset[str]:
    """A key for each of its atoms. Under a sum or the like, one key stands for all the terms of a sequence."""
    term = bare(term)
    if term.op == "slack":
        return frozenset()
    if term.op in BINDERS:
        return frozenset(map(_family, subjects(term.args[0]) - subjects(term.args[1])))
    if term.op in ("sym", "blob", "event"):
        return frozenset((term.key if term.args else _family(term.key),))
    inner = frozenset[str]().union(*map(subjects, operands(term)))
    return inner | {term.head} if term.op == "app" else inner


def _family(key: str) -> str:
    return key.partition("<")[0]
