r"""A formula of a draft as a tree in which any notation has a place.

| `op` | `name` | `args` |
|---|---|---|
| `num`, `const` | The number; `pi`, `E` or `oo` | |
| `add`, `neg`, `mul`, `div`, `pow`, `transpose`, `trace` | | The operands. The order of factors matters |
| `fn` | A function of the plain notation | Its arguments |
| `inner`, `norm` | The subscript | The operands, then the symbols in the subscript |
| `mean` | What it is taken over or conditioned on | The body, then the symbols in the name |
| `ind`, `cmp`, `and`, `or`, `not` | The sign of a `cmp` | Conditions, or the two sides |
| `sym`, `app`, `blob`, `event` | Its LaTeX, with `#` for each argument | What it depends on |
| `sum`, `prod`, `sup`, `inf`, `int`, `all`, `any`, `bind` | The LaTeX of a `bind` | Body, variable and domain |
| `whole` | | What is an integer |
| `as` | `vector`, `matrix`, `random` or two of these | An atom that is such |
| `range`, `interval`, `set` | An interval's brackets; a set's LaTeX, with `@` for the variable | Ends, or symbols |

Of an *atom* nothing is known but that equal arguments give it equal values. The first argument of an `app` is the
function, and a `blob` is notation that could not be read.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from operator import is_
from typing import Any

ATOMS = frozenset(("sym", "app", "blob", "bind"))
BINDERS = frozenset(("sum", "prod", "sup", "inf", "int", "all", "any", "bind"))
ARITHMETIC = frozenset(("num", "const", "add", "neg", "mul", "div", "pow", "fn", "transpose"))
_LETTER = re.compile(r"\\(?:math\w+|hat|bar|tilde|check|underline|nabla|dot|breve)|\\([A-Za-z]+)|([A-Za-z]+)")
_ORDER = re.compile(r"[Oo]|Omega|Theta|omega|poly(log)?")

# The offsets of the first and the last token of a part of the step, in its file.
Span = tuple[int, int]


class Term:
    """One node. Two are equal if they differ at most in their spans and in the order of the terms of a sum."""

    __slots__ = ("args", "free", "key", "name", "op", "size", "span")

    def __init__(self, op: str, name: str = "", args: Sequence[Term] = (), span: Span | None = None) -> None:
        self.op, self.name, self.args, self.span = op, name, tuple(args), span
        keys = [arg.key for arg in args]
        self.key: str = f"{op}:{name}<{'|'.join(sorted(keys) if op == 'add' else keys)}>"
        self.size: int = 1 + sum([arg.size for arg in args])
        self.free: frozenset[str]
        if op in BINDERS:
            self.free = args[0].free - args[1].free | args[2].free
        elif args:
            self.free = args[0].free.union(*[arg.free for arg in args[1:]])
        else:
            self.free = frozenset((name,) if op == "sym" else ())

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self.key == other.key

    def __repr__(self) -> str:
        return self.key

    def __reduce__(self) -> tuple[Any, ...]:
        return Term, (self.op, self.name, self.args, self.span)

    def with_args(self, args: Iterable[Term]) -> Term:
        """The same node over other arguments."""
        args = tuple(args)
        is_same = len(args) == len(self.args) and all(map(is_, args, self.args))
        return self if is_same else Term(self.op, self.name, args, self.span)

    @property
    def is_variable(self) -> bool:
        """Whether it is a symbol without indices."""
        return self.op == "sym" and not self.args

    @property
    def is_numeric(self) -> bool:
        """Whether it is made of numerals and constants alone. A term such as `x_1` is not, yet has no variable."""
        return not any(quantities(self))

    @property
    def head(self) -> str:
        """What all the terms of one sequence, or all the values of one function, have in common."""
        if self.op == "as":
            return self.args[0].head
        if self.op == "blob" and self.name.startswith((r"\nabla", r"\partial")) and self.args:
            return self.name + self.args[-1].head
        return self.args[0].head + self.name if self.op == "app" else self.name

    @property
    def letter(self) -> str:
        """The letter or word of a symbol or an applied function, without its font and its marks."""
        if self.op in ("app", "as"):
            return self.args[0].letter
        found = (match[1] or match[2] for match in _LETTER.finditer(self.name)) if self.op == "sym" else ()
        return next(filter(None, found), "")

    @property
    def value(self) -> Fraction | None:
        """The number, if it is a literal, a negated one or a quotient of two."""
        if self.op == "num":
            return Fraction(self.name)
        if self.op == "neg":
            return None if (inner := self.args[0].value) is None else -inner
        if self.op == "div" and (below := self.args[1].value) and (above := self.args[0].value) is not None:
            return above / below
        return None


def number(value: Fraction | int) -> Term:
    """Any rational."""
    if value < 0:
        return neg(number(-value))
    whole = Term("num", str(value.numerator))
    return whole if value.denominator == 1 else div(whole, number(value.denominator))


def variable(name: str) -> Term:
    """The symbol with this LaTeX."""
    return Term("sym", name)


def neg(term: Term) -> Term:
    """The negative."""
    return term.args[0] if term.op == "neg" else term if term == ZERO else Term("neg", "", (term,))


def add(*terms: Term) -> Term:
    """The sum, without its zeros."""
    kept = [term for term in terms if term != ZERO]
    return Term("add", "", kept) if len(kept) > 1 else kept[0] if kept else ZERO


def sub(left: Term, right: Term) -> Term:
    """The difference."""
    return add(left, neg(right))


def mul(*terms: Term) -> Term:
    """The product, without its ones."""
    kept = [term for term in terms if term != ONE]
    return Term("mul", "", kept) if len(kept) > 1 else kept[0] if kept else ONE


def div(above: Term, below: Term) -> Term:
    """The quotient."""
    return Term("div", "", (above, below))


def power(base: Term, exponent: Term) -> Term:
    """The power."""
    return Term("pow", "", (base, exponent))


def function(name: str, *args: Term) -> Term:
    """A function of the plain notation."""
    return Term("fn", name, args)


def compare(left: Term, sign: str, right: Term) -> Term:
    """A comparison. Its sign is `==`, `!=`, `<` or `<=`: the others are turned round."""
    return Term("cmp", sign.replace(">", "<"), (right, left) if ">" in sign else (left, right))


ZERO, ONE, TWO = (Term("num", digit) for digit in "012")
# A DOT stands among the factors of a product where the author wrote one, since between vectors it has a meaning.
PI, E, OO, DOT = (Term("const", name) for name in ("pi", "E", "oo", "dot"))

# The variables that are bound around a part, each with its domain, the outermost first.
Scope = tuple[tuple[Term, Term], ...]


def parts(term: Term) -> Iterator[Term]:
    """The term and all that is in it."""
    pending = [term]
    while pending:
        part = pending.pop()
        yield part
        pending += part.args[::-1]


def scoped_parts(term: Term, scope: Scope = ()) -> Iterator[tuple[Term, Scope]]:
    """Each part with what is bound around it. The variable of a binder is no part of it."""
    yield term, scope
    if term.op in BINDERS:
        body, bound, domain = term.args
        yield from scoped_parts(body, (*scope, (bound, domain)))
        yield from scoped_parts(domain, scope)
    else:
        for arg in term.args:
            yield from scoped_parts(arg, scope)


def for_all(scope: Scope, condition: Term) -> Term:
    """That the condition holds for all values of those bound variables on which it depends."""
    for bound, domain in reversed(scope):
        if bound.name in condition.free:
            condition = Term("all", "", (condition, bound, domain))
    return condition


def mapped(term: Term, change: Callable[[Term], Term | None]) -> Term:
    """The term with each outermost part for which `change` gives something replaced by that."""
    return change(term) or term.with_args(mapped(arg, change) for arg in term.args)


def opened(condition: Term) -> tuple[Scope, Term]:
    """The variables for all of whose values a condition is stated, and what it says of them."""
    if condition.op != "all":
        return (), condition
    scope, inner = opened(condition.args[0])
    return ((condition.args[1], condition.args[2]), *scope), inner


def swapped(term: Term, old: Term, new: Term) -> Term:
    """The term with `new` for `old`, however their variables are bound."""
    if old.key not in term.key:
        return term
    return new if term == old else term.with_args([swapped(arg, old, new) for arg in term.args])


def replaced(term: Term, old: Term, new: Term, scope: Scope = ()) -> Term:
    """The term with `new` for `old`, where the variables of both are bound as in the scope and nowhere else."""
    names = old.free | new.free
    wanted = tuple(pair for pair in scope if pair[0].name in names)

    def walk(part: Term, around: Scope) -> Term:
        if part == old and around == wanted:
            return new
        if part.size <= old.size:
            return part
        if part.op not in BINDERS:
            return part.with_args(walk(arg, around) for arg in part.args)
        body, bound, domain = part.args
        inside = (*around, (bound, domain)) if bound.name in names else around
        return part.with_args((walk(body, inside), bound, walk(domain, around)))

    return walk(term, ())


def substitute(term: Term, values: Mapping[str, Term]) -> Term:
    """The term with these values for its free variables. A bound variable that would capture one is renamed."""
    if term.free.isdisjoint(values):
        return term
    if term.is_variable:
        return values[term.name]
    if term.op not in BINDERS:
        args = [substitute(arg, values) for arg in term.args]
        return term.with_args(map(collected, args) if term.op in ("sym", "app", "range") else args)
    body, bound, domain = term.args
    inner = {name: value for name, value in values.items() if name != bound.name and name in body.free}
    taken = frozenset().union(*(value.free for value in inner.values()))
    if bound.name in taken:
        bound = unused(bound, taken | body.free)
        inner[term.args[1].name] = bound
    return term.with_args((substitute(body, inner), bound, substitute(domain, values)))


def unused(like: Term, taken: Iterable[str]) -> Term:
    """The variable with as many primes as make it none of those taken."""
    name, names = like.name, set(taken)
    while name in names:
        name += "'"
    return variable(name)


def addends(term: Term) -> list[Term]:
    """The terms of a sum, each with its sign, through any brackets."""
    if term.op == "add":
        return [part for arg in term.args for part in addends(arg)]
    if term.op == "neg" and term.args[0].op in ("add", "neg"):
        return [neg(part) for part in addends(term.args[0])]
    return [] if term == ZERO else [term]


def factors(term: Term) -> list[Term]:
    """The factors of a product, in order, through any brackets."""
    return [part for arg in term.args for part in factors(arg)] if term.op == "mul" else [term]


def apart(mine: Sequence[Term], theirs: Sequence[Term]) -> tuple[list[Term], list[Term], list[Term]]:
    """What is only in the first list, only in the second, and in both."""
    own, others, shared = [], list(theirs), []
    for term in mine:
        if term in others:
            others.remove(term)
            shared.append(term)
        else:
            own.append(term)
    return own, others, shared


def collected(term: Term) -> Term:
    """An index such as `(t - 1) + 1` with its whole numbers added up."""
    terms = addends(term)
    numbers = [value for part in terms if (value := part.value) is not None and value.denominator == 1]
    if len(numbers) < 2:
        return term
    others = (part for part in terms if (value := part.value) is None or value.denominator != 1)
    return add(*others, number(sum(numbers, Fraction())))


def bare(term: Term) -> Term:
    """An atom without what says of which kind it is."""
    return term.args[0] if term.op == "as" else term


def is_atom(term: Term) -> bool:
    """Whether it is an atom, of whatever kind."""
    return bare(term).op in ATOMS


def operands(term: Term) -> tuple[Term, ...]:
    """Its arguments, but for those in a label, the function that is applied and a binder's variable and domain."""
    if term.op in ("mean", "norm") or term.op in BINDERS:
        return term.args[:1]
    return term.args[:2] if term.op == "inner" else term.args[1:] if term.op == "app" else term.args


def quantities(term: Term) -> Iterator[Term]:
    """The outermost parts that are not made by arithmetic."""
    if term.op in ARITHMETIC or term.op == "cmp":
        for arg in term.args:
            yield from quantities(arg)
    else:
        yield term


def atoms(term: Term) -> Iterator[Term]:
    """Its atoms and named events, but not those in an index or a label."""
    if is_atom(term) or bare(term).op == "event":
        yield term
    inner = bare(term)
    if inner.op not in ("sym", "blob", "slack"):
        for arg in operands(inner):
            yield from atoms(arg)


def indices(term: Term) -> set[str]:
    """The variables that stand in an index or in an end of a sum."""
    holders = (part for part in parts(term) if part.op in ("sym", "range"))
    return {each.name for part in holders for arg in part.args for each in quantities(arg) if each.is_variable}


def has_order(term: Term) -> bool:
    """Whether it holds an `O(...)` or the like, which is no one function."""
    return any(
        part.op == "app" and _ORDER.fullmatch(part.args[0].letter) and "mathbf" not in part.head for part in parts(term)
    )


def unmarked(term: Term) -> Term:
    """The term as it was read."""
    return bare(term).with_args(map(unmarked, bare(term).args)) if "as:" in term.key else term
