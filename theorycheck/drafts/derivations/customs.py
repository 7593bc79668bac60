"""What an author leaves unsaid: that a parameter is positive, that a count is whole, that both sides have a value."""

from __future__ import annotations

from collections.abc import Container, Iterator

from theorycheck.drafts.derivations.goals import Basis, Given, Goal
from theorycheck.drafts.derivations.kinds import Rank, rank
from theorycheck.drafts.derivations.signs import Signs
from theorycheck.drafts.derivations.terms import (
    ONE,
    OO,
    ZERO,
    E,
    Scope,
    Term,
    addends,
    bare,
    compare,
    factors,
    for_all,
    indices,
    is_atom,
    opened,
    parts,
    quantities,
    scoped_parts,
    variable,
)

_WEIGHT = variable(r"\theta")
_COUNTS = frozenset("nmdNTK")
_INDICES = frozenset((*"hijklrstHLM", "ell", "tau"))
# The functions whose values are probabilities, counts or divergences.
_WEIGHTS = frozenset((*"pqnNT", "pi", "KL", "kl"))
_PARAMETERS = frozenset(
    (
        *"LRDGBCKMNTcdhkmnpqrst",
        *("alpha", "beta", "gamma", "delta", "epsilon", "varepsilon", "eta", "kappa", "lambda", "mu", "nu", "rho"),
        *("sigma", "tau", "Delta", "Lambda"),
    )
)
# With an index, these letters also name means, noise, coefficients and signs.
_SIGNED_TERMS = frozenset((*"cdhrsmD", "mu", "nu", "beta", "epsilon", "varepsilon", "sigma", "delta"))


def with_customs(goal: Goal, reals: Container[str]) -> Goal:
    """The goal, whose atoms are marked, with a customary range for each symbol that has none."""
    stated = [opened(each.condition)[1] for each in goal.given if each.is_range]
    below, above = (
        {each.args[side].head for each in stated if each.op == "cmp" and each.args[1 - side].value is not None}
        for side in (1, 0)
    )
    every = dict.fromkeys(pair for term in goal.terms for pair in scoped_parts(term))
    below |= {part.args[0].head for part in parts(goal.relation) if (part.op, part.name) == ("fn", "abs")}
    # A function is no number, and a marked atom is spoken of with its mark.
    inner = {part.args[0] for part, _ in every if part.op in ("as", "app")}
    counting = set[str]().union(*map(indices, goal.terms))
    found = []
    for part, scope in every:
        is_free = is_atom(part) and part not in inner and all(bare(part) != bound for bound, _ in scope)
        is_number = is_free and rank(part) is Rank.NUMBER and part.head not in reals
        if part.op == "div" and goal.relation.name != "==":
            found += [Given(for_all(scope, each), Basis.CUSTOM) for each in _of_divisor(part.args[1])]
        conditions = [*(_of_symbol(part, counting, part.head in below) if is_number else ()), *_of_operation(part)]
        kept = (each for each in conditions if each.op == "whole" or each.args[0].head not in above - {""})
        found += [Given(for_all(scope, each), Basis.CUSTOM) for each in kept]
    return goal.assuming(*found)


def is_parameter(term: Term) -> bool:
    """Whether authors take a symbol or a value of a function that is written so to be positive."""
    term = bare(term)
    if term.op == "app":
        return term.letter in _WEIGHTS
    has_index = any(arg.free for arg in term.args)
    is_estimate = term.name.startswith((r"\hat", r"\bar")) and term.letter in _SIGNED_TERMS
    is_mean = term.letter == "mu" and term.name != r"\mu"
    is_signed = (has_index and term.letter in _SIGNED_TERMS) or is_estimate or is_mean
    return term.op == "sym" and term.letter in _PARAMETERS and not is_signed


def _of_symbol(symbol: Term, counting: Container[str], has_lower_end: bool) -> Iterator[Term]:
    is_count = symbol.is_variable and symbol.name in _COUNTS
    is_index = symbol.is_variable and symbol.name in counting and symbol.letter in _INDICES
    if is_count or is_index:
        yield Term("whole", "", (symbol,))
    if not has_lower_end and (is_count or is_index or is_parameter(symbol)):
        yield compare(ONE, "<=", symbol) if is_count else compare(ZERO, "<", symbol)
    if symbol.name == r"\delta":
        yield compare(symbol, "<", ONE)


def _of_operation(term: Term) -> Iterator[Term]:
    """A sum has whole ends in order, and `1 - p` is positive as a factor, a divisor, a base or under a logarithm."""
    if term.op == "range":
        low, high = term.args
        yield from (Term("whole", "", (each,)) for end in term.args for each in _summed_atoms(end))
        yield from [compare(low, "<=", high)] * (
            high != OO and bool(not low.is_numeric or (is_atom(high) and high.args))
        )
    inside = term.args[1:] if term.op == "div" else term.args[:1] if term.op == "pow" else term.args
    for each in inside if term.op in ("mul", "div", "pow") or term.name in ("log", "sqrt") else ():
        is_complement = each.op == "add" and len(each.args) == 2 and each.args[0] == ONE and each.args[1].op == "neg"
        if not is_complement:
            continue
        if is_parameter(parameter := each.args[1].args[0]) and rank(parameter) is Rank.NUMBER:
            yield compare(parameter, "<", ONE)
        elif parameter == _WEIGHT or (term.op == "pow" and not term.args[1].is_numeric and _is_rate(parameter)):
            yield from (compare(ZERO, "<", parameter), compare(parameter, "<", ONE))


def _of_divisor(divisor: Term) -> Iterator[Term]:
    """In a bound, nobody divides by a difference of parameters that may be negative."""
    for each in (each for each in factors(divisor) if each.op == "add" and not each.is_numeric):
        terms = addends(each)
        is_difference = terms[0].op != "neg" and any(term.op == "neg" for term in terms)
        if is_difference and all(_is_rate(term.args[0] if term.op == "neg" else term) for term in terms):
            yield compare(ZERO, "<", each)


def _is_rate(term: Term) -> bool:
    """Whether it is a product or a quotient of numerals and parameters."""
    if term.op in ("mul", "div", "pow") or term.name == "sqrt":
        return all(map(_is_rate, term.args))
    is_weight = bare(term).op == "app" and is_parameter(bare(term).args[0])
    return term.op in ("num", "const") or (rank(term) is Rank.NUMBER and (is_parameter(term) or is_weight))


def _summed_atoms(end: Term) -> Iterator[Term]:
    terms = (each.args[0] if each.op == "neg" else each for each in addends(end))
    return (each for each in terms if is_atom(each))


def with_values(goal: Goal) -> Goal:
    """The goal under what it takes for its sides and its facts to have a value."""
    signs = Signs(goal.given)
    every = dict.fromkeys(pair for term in goal.terms for pair in scoped_parts(term))
    needed = (
        for_all(scope, each) for part, scope in every for each in _domain(part, scope, signs) if not each.is_numeric
    )
    return goal.assuming(*(Given(each, Basis.VALUE) for each in needed))


def _is_fractional(exponent: Term) -> bool:
    """Whether it is a quotient or holds a Greek parameter, and so is no count."""
    letters = {each.letter for each in quantities(exponent)}
    return exponent.op == "div" or any(len(letter) > 1 for letter in letters & _PARAMETERS - _INDICES)


def _domain(term: Term, scope: Scope, signs: Signs) -> Iterator[Term]:
    op = term.name if term.op == "fn" else term.op
    if op == "pow" and rank(term.args[0]) is Rank.MATRIX:
        return
    exponent = term.args[1].value if op == "pow" else None
    is_root = op == "sqrt" or (exponent is not None and exponent.denominator > 1)
    if op == "div" or (exponent is not None and exponent < 0 and exponent.denominator == 1):
        for each in factors(term.args[op == "div"]):
            if each.name != "exp" and E not in each.args[:1]:
                yield compare(ZERO, "!=" if signs.nonnegative(each, scope) is None else "<", each)
    elif op in ("log", "gamma") or (op == "pow" and (exponent is None or exponent < 0)):
        if (
            op != "pow"
            or (term.args[0].value is None and _is_fractional(term.args[1]))
            or signs.nonnegative(term.args[0], scope) is not None
        ):
            yield compare(ZERO, "<", term.args[0])
    elif is_root and signs.nonnegative(term.args[0], scope) is None:
        yield compare(ZERO, "<=", term.args[0])
