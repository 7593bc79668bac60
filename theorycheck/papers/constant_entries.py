"""Reading `[constant.ID]` tables. A table with `over` gives one entry for each combination of values."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from pathlib import Path

from theorycheck.audit.paper import Entry, Paper
from theorycheck.audit.scope import Scope, Symbol
from theorycheck.audit.terms import hypotheses_of
from theorycheck.constants.question import LARGEST, SMALLEST, Question
from theorycheck.errors import InputError
from theorycheck.kernel.verdicts import satisfies
from theorycheck.papers.constant_places import has_part, values_in
from theorycheck.papers.discovery import SHARED
from theorycheck.papers.formulas import Formulas, ScalarFormulas
from theorycheck.places import Place, suggestion
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import ZERO, Expr, fresh
from theorycheck.syntax.traversal import substitute
from theorycheck.toml_tables import Table

MAX_ROWS = 200
_KEYS = (
    *("where", "note", "largest", "smallest", "claim", "is", "given", "printed", "expect", "name", "depends", "over"),
    *("by", "fails", "seconds", "latex", "of", "in", "open", "with", "needs", "headline", "improves", "at"),
)
_UNVALUED_KEYS = ("where", "note", "none", "needs", "headline")


@dataclass(frozen=True, eq=False)
class Constant:
    """One row to compute: the best value in `question`, or else the value of `formula`.

    The parameters in `at` are already put in, and those in `depends` stay free. Both kinds may mention the `inputs`,
    earlier constants that stand under their names. A formula's `comparison` asks that the constant be on its safe side.
    The formula may be read off the statement that the row is `of`. A row is `open` if its best value is out of reach.

    `point` is the part of `at` that sets the row apart from the others of its table. It `needs` conditions, in which
    the `thresholds` stand under their names. A row that gives a reason why it has `no_value` has no side either.
    It `is_vouched` for if this run also has the kernel decide all of the statement that it is proved `by`.
    """

    id: str
    where: str
    note: str
    place: Place
    scope: Scope
    is_headline: bool
    needs: tuple[Relation, ...]
    thresholds: Mapping[str, Constant]
    no_value: str = ""
    side: int = 0
    question: Question | None = None
    formula: Expr | None = None
    recipe: Expr | None = None  # The formula before its parameters were put in.
    comparison: Question | None = None
    printed: Expr | None = None
    expected: Expr | None = None
    name: str = ""
    latex: str = ""
    at: Mapping[str, Expr] = field(default_factory=dict)
    point: Mapping[str, Expr] = field(default_factory=dict)
    depends: frozenset[str] = frozenset()
    inputs: Mapping[str, Constant] = field(default_factory=dict)
    witness: Mapping[str, Expr] = field(default_factory=dict)
    by: str = ""
    is_vouched: bool = False
    fails: bool = False
    seconds: int = 0
    of: str = ""
    open: str = ""
    improves: str = ""


def read_constants(paper: Paper, vouching: Collection[str] = ()) -> list[Constant]:
    """The constants of the paper, or of its one file that was asked for, in order. They may use any earlier one."""
    entries = paper.all_constants if paper.constants else ()
    for table in (entry.table for entry in entries):
        if (by := table.text("by", "")) and by not in paper.statements:
            raise table.error(f"there is no statement '{by}'{suggestion(by, paper.statements)}", "by")
    asked = {entry.table.path for entry in paper.constants}
    constants = rows_of(entries, vouching)
    _check_headlines(constants)
    _check_improvements(constants)
    return [constant for constant in constants if constant.place.path in asked]


def _check_headlines(constants: Sequence[Constant]) -> None:
    headlines: dict[str, Constant] = {}
    for constant in (constant for constant in constants if constant.is_headline):
        if (first := headlines.setdefault(constant.where, constant)) is not constant:
            raise constant.place.error(f"{constant.where} has its headline already: {first.id}, at {first.place}")


def _check_improvements(constants: Sequence[Constant]) -> None:
    by_id = {constant.id: constant for constant in constants}
    improved: dict[str, Constant] = {}
    for constant in (constant for constant in constants if constant.improves):
        name, other = constant.improves, by_id.get(constant.improves)
        if other is None or other is constant:
            raise constant.place.error(f"there is no other row '{name}' to improve{suggestion(name, by_id)}")
        if other.side == -constant.side:
            raise constant.place.error(f"of this row and '{name}', one is a largest value and one a smallest")
        if (first := improved.setdefault(name, constant)) is not constant:
            raise constant.place.error(f"'{name}' is improved already, by {first.id}")


def rows_of(entries: Sequence[Entry], vouching: Collection[str] = ()) -> list[Constant]:
    """The rows of these entries, in order. The statements named in `vouching` vouch for those proved by them."""
    places = {entry.table.text("name"): entry.table.place("name") for entry in entries[::-1] if "name" in entry.table}
    constants: list[Constant] = []
    for entry in entries:
        is_vouched = entry.table.text("by", "") in vouching
        constants += (replace(row, is_vouched=is_vouched) for row in _Reader(entry, constants, places).rows())
    return constants


def used_by(constants: Iterable[Constant]) -> list[Constant]:
    """The constants that these use, directly or not."""
    used = list(dict.fromkeys(source for constant in constants for source in constant.inputs.values()))
    return list(dict.fromkeys([*used_by(used), *used])) if used else []


def whole_of(path: Path) -> Path:
    """The folder of which this file is a part, or else the path itself."""
    return path.parent if path.is_file() and path.with_name(SHARED).exists() else path


class _Reader:
    def __init__(self, entry: Entry, earlier: list[Constant], places: Mapping[str, Place]) -> None:
        self.entry, self.table, self.earlier = entry, entry.table, tuple(earlier)
        table = entry.table
        table.allow(*(_UNVALUED_KEYS if "none" in table else (*_KEYS, "none")))
        if "none" not in table:
            _check_kind(table)
        self.side = LARGEST if "largest" in table else SMALLEST
        self.variable = _variable(table)
        symbols = entry.scope.symbols
        in_scope = {name for name, place in places.items() if name in symbols and symbols[name].place == place}
        declared = {*symbols, *entry.scope.definitions} - in_scope
        taken = {constant.name for constant in earlier} - {""}
        # A statement's own symbol hides a constant there.
        self.names = taken - declared if entry.statement else taken
        self.later = in_scope - taken - {self.variable}
        self.name = _identifier(table, "name") if "name" in table else ""
        if self.name and self.name in taken | declared:
            raise table.error(f"the name '{self.name}' is taken", "name")
        scope = entry.scope.declaring(filter(None, [*self.names, self.variable]), table.place())
        shown = {row.name: Symbol(row.name, row.place, row.latex) for row in earlier if row.name in self.names}
        shown.pop(self.variable, None)
        self.scope = replace(scope, symbols={**scope.symbols, **shown})
        self._check_definitions()

    def _check_definitions(self) -> None:
        """In a row a constant is one symbol, which the call of a definition could not move to other parameters."""
        for definition in self.scope.definitions.values():
            for source in (row for row in self.earlier if row.name in self.names & definition.body.free):
                for name in sorted(source.depends.intersection(definition.parameters)):
                    raise definition.place.error(f"'{source.name}' depends on {name}, so that cannot be a parameter")

    def rows(self) -> Iterator[Constant]:
        """The formula if there are parameters to depend on, and a row for each point of the grid."""
        table, over = self.table, self.table.table("over")
        if "none" in table:
            yield replace(self._heading({}, {}), no_value=_reason(table, "none"))
            return
        for key, names in (
            ("over", list(over)),
            ("with", list(table.table("with"))),
            ("depends", table.texts("depends")),
        ):
            for name in names:
                if name not in self.entry.scope.symbols or name == self.variable:
                    raise table.error(
                        f"'{name}' is no declared symbol{suggestion(name, self.entry.scope.symbols)}", key
                    )
        grid = {name: self._values(over, name) for name in over}
        if not 0 < prod(map(len, grid.values())) <= MAX_ROWS:
            raise table.error(f"a constant has from 1 to {MAX_ROWS} rows", "over")
        depends = frozenset(table.texts("depends"))
        common = {name: self._number(table.table("with"), name) for name in table.table("with")}
        for name in sorted(common.keys() & {*grid, *depends}):
            raise table.error(f"{name} is under 'over' or 'depends' too", "with")
        if depends or not grid:
            yield self._row(common, {}, depends)
        for values in product(*grid.values()) if grid else ():
            point = dict(zip(grid, values, strict=True))
            yield self._row(common | point, point, depends.difference(grid))

    def _values(self, over: Table, name: str) -> list[Expr]:
        values = [ScalarFormulas(self.scope).read(text, over.place(name)) for text in over.texts(name)]
        if any(isinstance(value, Relation) or value.free for value in values):
            raise over.error(f"the values of {name} are numbers", name)
        return [value for value in values if isinstance(value, Expr)]

    def _heading(self, at: Mapping[str, Expr], point: Mapping[str, Expr]) -> Constant:
        """What every kind of row has. Of the rows of a table with a formula, only that is the headline."""
        table, needs = self.table, ScalarFormulas(self.scope).relations(self.table, "needs")
        names = frozenset().union(*(need.free for need in needs))
        self._check_order(names, "needs")
        depends = frozenset(table.texts("depends"))
        return Constant(
            self.entry.id + _suffix(point),
            table.text("where", self.entry.id),
            table.text("note", ""),
            table.place(),
            self.scope,
            table.flag("headline") and not (point and depends),
            tuple(need.substitute(at) for need in needs),
            {name: self._input(name, at, depends) for name in sorted(names & self.names - {self.variable})},
        )

    def _row(self, at: Mapping[str, Expr], point: Mapping[str, Expr], depends: frozenset[str]) -> Constant:
        table = self.table
        if self.entry.statement:
            self._check_needs(self.entry.statement.hypotheses)
        formula, printed, expected = (self._formula(key, at, depends) for key in (self._key, "printed", "expect"))
        question = self._question(at, depends) if "claim" in table else None
        used = set(question.claim.variables if question else ()).union(*(f.free for f in (formula, expected) if f))
        if printed is not None and printed.free & self.names:
            raise table.error("'printed' is the paper's value, so it cannot use another constant", "printed")
        if table.flag("fails") and printed is None:
            raise table.error("'fails' says that the 'printed' value is false, and there is none", "fails")
        seconds = table.values.get("seconds", 0)
        if type(seconds) is not int or seconds < 0:
            raise table.error("'seconds' is a whole number, without quotes", "seconds")
        return replace(
            self._heading(at, point),
            side=self.side,
            question=question,
            formula=formula,
            recipe=ScalarFormulas(self.scope).expr(table, "is") if at and "is" in table else formula,
            comparison=None if formula is None else self._comparison(formula, at, depends),
            printed=printed,
            expected=expected,
            name=self.name,
            latex=table.text("latex", ""),
            at=at,
            point=point,
            depends=depends,
            inputs={name: self._input(name, at, depends) for name in sorted(used & self.names - {self.variable})},
            witness=self._witness(question),
            by=table.text("by", ""),
            fails=table.flag("fails"),
            seconds=seconds,
            of=table.text("of", ""),
            open=_reason(table, "open") if "open" in table else "",
            improves=table.text("improves") + _suffix(point) if "improves" in table else "",
        )

    def _witness(self, question: Question | None) -> dict[str, Expr]:
        """The point under `at`, which gives a number to each variable of the claim."""
        if "at" not in self.table:
            return {}
        table = self.table.table("at")
        if question is None or question.parameters:
            raise self.table.error("'at' is a point of a 'claim' without 'depends'", "at")
        names = set(question.claim.variables) - self.names - {self.variable}
        if set(table) != names:
            raise self.table.error(f"'at' gives a value to each of {', '.join(sorted(names))}, and to no other", "at")
        return {name: self._number(table, name) for name in table}

    def _number(self, table: Table, name: str) -> Expr:
        match self._values(table, name):
            case [value]:
                return value
        raise table.error(f"{name} has one value here", name)

    def _check_needs(self, hypotheses: Sequence[Relation]) -> None:
        """A row with hypotheses can only single out some of them."""
        known = {*hypotheses, *(link for hypothesis in hypotheses for link in hypothesis.comparisons())}
        for index, need in enumerate(ScalarFormulas(self.scope).relations(self.table, "needs")):
            if need not in known:
                listed = ", ".join(map(str, hypotheses)) or "none"
                raise self.table.error(f"{need} is not among the hypotheses, which are: {listed}", "needs", index)

    @property
    def _key(self) -> str:
        """The key that gives a computed row its formula."""
        return "in" if "in" in self.table else "is"

    def _formula(self, key: str, at: Mapping[str, Expr], depends: frozenset[str]) -> Expr | None:
        if key not in self.table:
            return None
        formula = self._read_off() if key == "in" else ScalarFormulas(self.scope).expr(self.table, key)
        if key == "is" and self.entry.statement and not has_part(self.entry.statement, formula):
            raise self.table.error(f"{formula} is no part of {self._stated()}", key)
        formula = substitute(formula, at)
        self._check_order(formula.free, key)
        for name in sorted(formula.free - depends - self.names):
            raise self.table.error(f"{name} has no value here; list it under 'depends' or 'over'", key)
        return formula

    def _read_off(self) -> Expr:
        """What the statement has in the place that the constant's variable has under `in`."""
        assert self.entry.statement
        pattern = Formulas(self.scope).read(self.table.text("in"), self.table.place("in"))
        if self.variable not in pattern.free:
            raise self.table.error(f"'in' is a part of the statement with {self.variable} for the constant", "in")
        values = values_in(self.entry.statement, pattern, self.variable)
        if not values:
            raise self.table.error(f"nothing has the form {pattern} in {self._stated()}", "in")
        if len(values) > 1:
            raise self.table.error(f"{self.variable} could be {values[0]} or {values[1]}; quote a larger part", "in")
        if not values[0].is_scalar or self.scope.is_structured(Relation((values[0],), ())):
            raise self.table.error(f"{values[0]} is not about real numbers alone", "in")
        return values[0]

    def _stated(self) -> str:
        statement = self.entry.statement
        assert statement
        given = " if " + ", ".join(map(str, statement.given)) if statement.given else ""
        return f"'{statement.id}', which " + (f"states {statement.claim}{given}" if statement.claim else "has no claim")

    def _check_order(self, names: Iterable[str], key: str) -> None:
        for name in sorted(self.later.intersection(names)):
            reason = "is this constant itself" if name == self.name else "comes later"
            raise self.table.error(f"a constant may use only earlier ones, and '{name}' {reason}", key)

    def _question(self, at: Mapping[str, Expr], depends: frozenset[str]) -> Question:
        table = self.table
        claim = self.scope.claim(
            ScalarFormulas(self.scope).relation(table, "claim"), ScalarFormulas(self.scope).relations(table, "given")
        )
        self._check_order(claim.variables, "claim")
        self._check_needs(claim.given)
        if opaque := sorted(self.scope.opaque(claim.variables)):
            raise table.error(f"'{opaque[0]}' is opaque, so no constant can be computed for it", "claim")
        if any(map(self.scope.is_structured, hypotheses_of(claim))):
            raise table.error("the range of one of its symbols is not about real numbers alone", "claim")
        settled = tuple(hypothesis for hypothesis in claim.given_comparisons if hypothesis.free <= at.keys())
        if not satisfies(Claim(Relation((ZERO, ZERO), ("==",)), settled, claim.integers.intersection(at)), at):
            key = "over" if "over" in table else "with"
            raise table.error(f"a value under '{key}' does not meet the hypotheses", key)
        question = self._asking(claim, self.variable, at, depends)
        try:
            question.check()
        except InputError as error:
            raise table.error(str(error), "claim") from None
        return question

    def _comparison(self, formula: Expr, at: Mapping[str, Expr], depends: frozenset[str]) -> Question:
        c = fresh("c", [*self.scope.symbols, *self.names])
        given = (*self.scope.standing(depends), *ScalarFormulas(self.scope).relations(self.table, "given"))
        claim = self.scope.claim(Relation((c, formula), (">=" if self.side == SMALLEST else "<=",)), given)
        return self._asking(claim, c.name, at, depends)

    def _asking(self, claim: Claim, name: str, at: Mapping[str, Expr], depends: frozenset[str]) -> Question:
        """The question with the parameters' values put in."""
        given = [hypothesis.substitute(at) for hypothesis in claim.given]
        open_ones = tuple(hypothesis for hypothesis in given if hypothesis.free)
        integers = claim.integers.difference(at) | self.entry.scope.integers([name])
        return Question(Claim(claim.statement.substitute(at), open_ones, integers), name, self.side, depends)

    def _input(self, name: str, at: Mapping[str, Expr], depends: frozenset[str]) -> Constant:
        """The row of that constant for the same values of the parameters, or else its formula."""
        rows = (row for row in self.earlier if row.name == name and row.point.items() <= at.items())
        usable = [row for row in rows if row.depends <= depends | at.keys()]
        if not usable:
            raise self.table.error(
                f"'{name}' has no value for these parameters; give both the same 'over' or 'depends'"
            )
        return max(usable, key=lambda row: len(row.point))


def _suffix(point: Mapping[str, Expr]) -> str:
    return f"[{','.join(f'{name}={value}' for name, value in point.items())}]".replace(" ", "") if point else ""


def _reason(table: Table, key: str) -> str:
    if not (reason := table.text(key)):
        raise table.error(f"say why under '{key}'", key)
    return reason


def _check_kind(table: Table) -> None:
    if "is" in table and "largest" not in table and "smallest" not in table:
        raise table.error("add `smallest = true` if larger values are safe, or else `largest = true`")
    if ("largest" in table) == ("smallest" in table):
        raise table.error("name the constant under either 'largest' or 'smallest'")
    if sum(key in table for key in ("claim", "is", "in")) != 1:
        raise table.error("a constant has either a 'claim' or, if it is computed from others, an 'is'")
    if ("in" in table and "of" not in table) or ("of" in table and "claim" in table):
        raise table.error("'of' names a statement, and 'in' or 'is' says where in it the constant stands")
    if table.text("by", "") and not {"claim", "expect"} <= table.values.keys():
        raise table.error("'by' goes with a 'claim', and with the value at which it is proved under 'expect'", "by")
    if "open" in table and "claim" not in table:
        raise table.error("only the best value in a 'claim' can be 'open'", "open")


def _variable(table: Table) -> str:
    """The name of the constant in the row's claim. A row that has no value, or is computed, needs none."""
    key = "largest" if "largest" in table else "smallest"
    is_nameless = "none" in table or ("is" in table and table.values[key] is True)
    return "" if is_nameless else _identifier(table, key)


def _identifier(table: Table, key: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name := table.text(key)) or name in ("E", "pi", "oo"):
        raise table.error(f"'{key}' is the name of a variable, such as 'c'", key)
    return name


def belongs(where: str, paper: Paper, only: str | None) -> bool:
    """Whether what stands there belongs to the statement that `--only` names by its id or title, if it is given."""
    if only is None:
        return True
    named = (each for name, each in paper.statements.items() if only.lower() in (name.lower(), each.title.lower()))
    return any(re.match(rf"{re.escape(statement.title)}(?!\w|\.\d)", where) for statement in named)


def constants_under(paper: Paper, only: str | None, steps_hold: bool) -> list[Constant]:
    """The constants of the statement that `only` names, or all of them, for a run that decides the same steps.

    No statement vouches for a row unless that run finds that the `steps_hold` as the file says.
    """
    named = {entry.table.text("by", "") for entry in paper.constants} & paper.statements.keys()
    is_whole = only is None and whole_of(paper.path) == paper.path
    vouching = [name for name in named if steps_hold and is_whole and _is_for_the_kernel(paper, name)]
    return [constant for constant in read_constants(paper, vouching) if belongs(constant.where, paper, only)]


def _is_for_the_kernel(paper: Paper, name: str) -> bool:
    """Whether neither the statement nor any that it uses has an erratum, or a step that is not to be proved."""
    names = [name]
    for statement in (paper.statements[each] for each in names):
        passages = list(statement.passages())
        if any(step.basis != "claimed" for step in passages) or any(e.statement == statement.id for e in paper.errata):
            return False
        used = {use.target.partition(".")[0] for step in passages for use in (*step.using, *step.cases, *step.lemmas)}
        names += sorted(used.intersection(paper.statements).difference(names))
    return True
