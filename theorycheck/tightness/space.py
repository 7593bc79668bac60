"""The random variables that some hypotheses describe: a law or an equation for each, and which are independent."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from theorycheck.errors import InputError
from theorycheck.knn.grids import Array
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.operators import LAWS, MEANS
from theorycheck.syntax.traversal import subtrees
from theorycheck.tightness.arrays import Arrays, Shape, Terms, check_terms, is_term, name_of, spelt
from theorycheck.tightness.equations import Equation, solve
from theorycheck.tightness.independence import Family, dependent_pair
from theorycheck.tightness.laws import Law, Moments
from theorycheck.tightness.ranges import Cases, Listed, listed
from theorycheck.tightness.spans import TIE, Span

_KINDS = list(LAWS)
FAMILIES = ("iid", "independent")


class Variables(NamedTuple):
    """The terms of one name: their `shape`, and the `laws` of some rows. None stands for all the rows."""

    shape: Shape
    laws: Sequence[tuple[Array | None, Law]]
    is_defined: bool

    def terms(self, columns: int, values: Callable[[Law, int], Span]) -> Terms:
        """A table with the values that so many variables of a law get. It has room for those that are defined."""
        if self.laws and self.laws[0][0] is None:
            return Terms(self.shape, values(self.laws[0][1], self.shape.size))
        parts = [(rows, values(law, len(rows))) for rows, law in self.laws if rows is not None]
        lo, known = np.full((self.shape.size, columns), np.nan), np.zeros(self.shape.size, bool)
        table = Span.of(lo) if all(part.is_plain for _, part in parts) else Span(lo, lo.copy())
        for rows, part in parts:
            table.lo[rows], table.hi[rows], known[rows] = *part, True
        return Terms(self.shape, table, known)


class Outcomes(Arrays):
    """Evaluates formulas in random variables."""

    def lacking(self, name: str, indices: Sequence[int]) -> str:
        """What to say of a term that has no value."""
        return f"{spelt(name.split()[-1], indices)} has no law, and no equation in `given` leads to its value"


class Space:
    """What the hypotheses say, once the grid's variables are fixed. All the terms are numbered, name after name."""

    def __init__(self, hypotheses: Iterable[Expr]) -> None:
        clauses = [clause for tree in hypotheses for clause in _clauses(tree, Cases()) if clause[1].count]
        stated = [(tree, cases) for tree, cases in clauses if tree.op == "law" or is_equation(tree)]
        self.conditions = [each for each in clauses if each not in stated and each[0].op not in FAMILIES]
        subjects = [_subject(tree.args[0], cases) for tree, cases in stated]
        lists = [(tree.op, listed(tree, cases)) for tree, cases in clauses if tree.op in FAMILIES]
        self._shapes = _shapes([*subjects, *(part for _, parts in lists for part in parts)])
        self._starts = dict(
            zip(self._shapes, accumulate((s.size for s in self._shapes.values()), initial=0), strict=False)
        )
        check_terms(count := sum(shape.size for shape in self._shapes.values()))
        self._families = [self._family(parts, op == "iid") for op, parts in lists]
        self.equations = [
            Equation(term.name, self._numbers(term) - self._starts[term.name], cases, tree.args[1])
            for (tree, cases), term in zip(stated, subjects, strict=True)
            if tree.op != "law"
        ]
        # Of each term: which kind of law it has, or -1, and then its parameters.
        self._laws = np.tile([-1.0, 0, 0], (count, 1))
        laws = [(*clause, term) for clause, term in zip(stated, subjects, strict=True) if clause[0].op == "law"]
        for tree, cases, term in laws:
            self._give(self._numbers(term), self._parameters(tree.args[1], cases, {each.name for *_, each in laws}))
        self._share_laws()
        self._check_equations()
        self.variables = {name: self._variables(name) for name in self._shapes}

    def sources(self, trees: Iterable[Expr]) -> list[str]:
        """The names that the trees read, and those that their equations read in turn."""
        found = list(dict.fromkeys(name for tree in trees for name in names_in(tree) if name in self._shapes))
        for name in found:
            read = (other for each in self.equations if each.name == name for other in sorted(names_in(each.formula)))
            found += dict.fromkeys(other for other in read if other in self._shapes and other not in found)
        return sorted(found)

    def is_random(self, tree: Expr) -> bool:
        """Whether it reads a variable with a law."""
        return any(self.variables[name].laws for name in self.sources([tree]))

    def is_drawn(self, tree: Expr) -> bool:
        """Whether it is one of the variables with laws, at indices that are not random."""
        variables = self.variables.get(name_of(tree)) if is_term(tree) else None
        return variables is not None and not variables.is_defined and not any(map(self.is_random, tree.args))

    def law_of(self, term: Expr) -> Law | None:
        """The law of a term whose indices are numbers, if it has one."""
        if name_of(term) not in self._shapes or any(index.rational is None for index in term.args):
            return None
        subject = _subject(term, Cases())
        if (
            self._shapes[subject.name].rows(subject.indices) < 0
            or (row := self._laws[self._numbers(subject)])[0, 0] < 0
        ):
            return None
        return _law(row)

    def moments(self, names: Iterable[str]) -> dict[str, Terms]:
        """A sequence such as `mean X` for each of the moments of each name."""
        return {
            f"{moment} {name}": self.variables[name].terms(
                1,
                lambda law, _, moment=moment: Span.of(np.atleast_2d(getattr(law.moments, moment))),  # type: ignore[misc]
            )
            for name in names
            for moment in Moments._fields
        }

    def check_independent(self, names: Collection[str]) -> None:
        """Refuse names whose joint law the hypotheses leave open."""
        wanted = np.zeros(len(self._laws), bool)
        for name in names:
            wanted[self._span(name)] = self._laws[self._span(name), 0] >= 0
        if pair := dependent_pair(self._families, wanted):
            members = ", ".join(self._written_whole(name) for name in names if wanted[self._span(name)].any())
            first, second = map(self._spelt, pair)
            raise InputError(
                f"`given` leaves open how {first} and {second} depend on each other; if all are independent, "
                f"add independent({members}), with the ends of each range in your own variables"
            )

    def _written_whole(self, name: str) -> str:
        shape = self._shapes[name]
        letters = [f"i{position + 1}" if position > 2 else "ijk"[position] for position in range(len(shape.counts))]
        ranges = (f"({i}, {first}, {first + count - 1})" for i, first, count in zip(letters, *shape, strict=True))
        return ", ".join([spelt(name, letters), *ranges])

    def _span(self, name: str) -> slice:
        return slice(self._starts[name], self._starts[name] + self._shapes[name].size)

    def _numbers(self, terms: Listed) -> Array:
        return np.broadcast_to(
            self._starts[terms.name] + self._shapes[terms.name].rows(terms.indices), terms.cases.shape
        )

    def _spelt(self, number: int) -> str:
        name = next(name for name in reversed(self._starts) if self._starts[name] <= number)
        return spelt(name, self._shapes[name].indices(number - self._starts[name]))

    def _family(self, parts: Sequence[Listed], is_iid: bool) -> Family:
        columns = zip(*((self._numbers(part), part.cases, part.members) for part in parts), strict=True)
        variables, cases, members = map(np.concatenate, columns)
        if (family := Family(variables, cases, members, is_iid)).repeats:
            raise InputError("a variable is listed twice under one iid or independent")
        return family

    def _parameters(self, law: Expr, cases: Cases, drawn: Collection[str]) -> Array:
        """The law in each case. It may read sequences that are defined without any draw."""
        if law.op not in LAWS:
            raise InputError(f"{law} is none of the laws {', '.join(LAWS)}")
        names = self.sources([law])
        equations = [each for each in self.equations if each.name in names]
        if not set(names).isdisjoint(drawn) or any(map(has_mean, (law, *(each.formula for each in equations)))):
            raise InputError(f"the parameters of {law} cannot be random, or hold a mean")
        variables = {name: Variables(self._shapes[name], (), True) for name in names}
        arrays = Outcomes({name: each.terms(1, lambda law, _: law.support) for name, each in variables.items()})
        solve(arrays, equations)
        rows = np.tile([float(_KINDS.index(law.op)), 0, 0], (cases.count, 1))
        for position, parameter in enumerate(law.args, 1):
            rows[:, position : position + 1] = arrays.of(parameter, cases.frame).lo
        _law(rows)
        return rows

    def _give(self, numbers: Array, laws: Array) -> None:
        before, self._laws[numbers] = self._laws[numbers], laws
        before = np.where(before[:, :1] < 0, self._laws[numbers], before)
        for number in numbers[~np.isclose(before, laws, TIE, 0).all(axis=1)][:1]:
            raise InputError(f"`given` has two different laws for {self._spelt(number)}")

    def _share_laws(self) -> None:
        """A law passes to each variable that has the same place in an iid family."""
        count = -1
        while count < (count := int(np.count_nonzero(self._laws[:, 0] >= 0))):
            for family in (family for family in self._families if family.is_iid):
                has_law = self._laws[family.variables, 0] >= 0
                models = np.full(len(family.variables), -1)
                models[family.roles[has_law]] = family.variables[has_law]
                told = models[family.roles] >= 0
                self._give(family.variables[told], self._laws[models[family.roles[told]]])

    def _check_equations(self) -> None:
        defined = np.zeros(len(self._laws), np.int64)
        for equation in self.equations:
            np.add.at(defined, self._starts[equation.name] + equation.rows, 1)
        for family in self._families:
            for number in family.variables[defined[family.variables] > 0][:1]:
                raise InputError(
                    f"an equation defines {self._spelt(number)}, so a simulation cannot also make it iid or "
                    "independent; say that of the variables with laws alone"
                )
        for number in np.flatnonzero(defined + (self._laws[:, 0] >= 0) > 1)[:1]:
            raise InputError(f"{self._spelt(number)} has an equation, and a law or another equation too")

    def _variables(self, name: str) -> Variables:
        laws = self._laws[self._span(name)]
        groups = [np.flatnonzero(laws[:, 0] == kind) for kind in range(len(_KINDS))]
        found = [(None if len(rows) == len(laws) else rows, _law(laws[rows])) for rows in groups if len(rows)]
        return Variables(self._shapes[name], found, any(equation.name == name for equation in self.equations))


@lru_cache(maxsize=4)
def space_of(hypotheses: tuple[Expr, ...]) -> Space:
    """The space of these hypotheses."""
    return Space(hypotheses)


def is_equation(tree: Expr) -> bool:
    """Whether it sets a term of a sequence equal to something."""
    return tree.op == "==" and is_term(tree.args[0]) and bool(tree.args[0].args)


def has_mean(tree: Expr) -> bool:
    """Whether a mean, a variance or a probability is in the tree."""
    return any(part.op in MEANS for part in subtrees(tree))


def names_in(tree: Expr) -> frozenset[str]:
    """The free variables and the sequences."""
    return tree.free | {name_of(part) for part in subtrees(tree) if is_term(part) and not part.name}


def _clauses(tree: Expr, cases: Cases) -> Iterator[tuple[Expr, Cases]]:
    if tree.op == "All":
        yield from _clauses(tree.args[0], cases.inside(tree)[0])
    elif tree.op == "and":
        yield from (clause for part in tree.args for clause in _clauses(part, cases))
    else:
        yield tree, cases


def _subject(term: Expr, cases: Cases) -> Listed:
    if not is_term(term):
        raise InputError(f"a simulation needs the law of a variable or of a term, not of {term}")
    return Listed(name_of(term), list(map(cases.whole, term.args)), np.arange(cases.count), np.arange(cases.count))


def _shapes(terms: Sequence[Listed]) -> Mapping[str, Shape]:
    named = {name: [each.indices for each in terms if each.name == name] for name in sorted({t.name for t in terms})}
    return {name: Shape.around(list(map(np.concatenate, zip(*found, strict=True)))) for name, found in named.items()}


def _law(rows: Array) -> Law:
    """One law for rows of one kind. A parameter that they share is one number, which makes drawing faster."""
    name = _KINDS[int(rows[0, 0])]
    columns = rows.T[1 : 1 + LAWS[name], :, None]
    return Law(name, tuple(float(column[0, 0]) if (column == column[0]).all() else column for column in columns))
