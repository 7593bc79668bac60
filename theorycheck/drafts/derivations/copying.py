"""Parts that an author copies from side to side of a chain. One that differs a little on one side may be miscopied."""

from __future__ import annotations

from collections import Counter

from theorycheck.drafts.derivations.terms import BINDERS, DOT, Term, add, mul, parts
from theorycheck.drafts.derivations.typesetting import latex

_SMALLEST = 4


def miscopied(before: Term, side: Term, after: Term) -> str:
    """Which part the side has where those before and after it have another, if there is one."""
    first, middle, last = (Counter(parts(each)) for each in (before, side, after))
    lost = [part for part in first if part.size >= _SMALLEST and first[part] == last[part] > middle[part]]
    new = [part for part in middle if part not in first and part not in last]
    pairs = [(old, part) for old in lost for part in new if _is_variant(old, part) and old not in parts(part)]
    # A bound on both sides of a quantity is much like it.
    if not any(2 * part.size <= side.size for _, part in pairs):
        return ""
    old, part = max(pairs, key=lambda pair: pair[0].size)
    return f"it has ${latex(part)}$ where the sides before and after it have ${latex(old)}$"


def _is_variant(first: Term, second: Term) -> bool:
    """Whether they differ in one numeral, sign, exponent, shift or short factor. The ends of a sum often move."""
    if first.op == second.op == "num" or second in _shortened(first) or first in _shortened(second):
        return True
    if first.op == "range" or (first.op, first.name, len(first.args)) != (second.op, second.name, len(second.args)):
        return False
    differing = [pair for pair in zip(first.args, second.args, strict=True) if pair[0] != pair[1]]
    is_alike = first.op not in BINDERS or first.args[1:] == second.args[1:]
    return is_alike and len(differing) == 1 and _is_variant(*differing[0])


def _shortened(term: Term) -> list[Term]:
    if term.op == "neg" or term.name == "sqrt" or (term.op in ("pow", "div") and term.args[1].value is not None):
        return [term.args[0]]
    kept = [arg for arg in term.args if arg != DOT] if term.op in ("mul", "add") else []
    dropped = (index for index, arg in enumerate(kept) if arg.value is not None or (term.op == "mul" and arg.size == 1))
    return [(mul if term.op == "mul" else add)(*kept[:index], *kept[index + 1 :]) for index in dropped]
