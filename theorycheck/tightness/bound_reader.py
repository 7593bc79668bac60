"""Reading the formulas of a `[bound.ID]` table."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import product
from math import prod
from typing import Any

from theorycheck.audit.scope import Definition, Scope
from theorycheck.errors import InputError
from theorycheck.knn.models import NAMES
from theorycheck.notation.reading import is_latex
from theorycheck.papers.declarations import check_symbol
from theorycheck.papers.formulas import Formulas, ScalarFormulas
from theorycheck.papers.statements import split_link
from theorycheck.places import Place, suggestion
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import Expr, node, number, var
from theorycheck.syntax.operators import BINDERS, LAWS, SCALAR, Sort
from theorycheck.syntax.sorts import NUMBERS
from theorycheck.syntax.traversal import substitute, subtrees
from theorycheck.tightness.bounds import (
    COORDINATES,
    FORMULA,
    BoundStep,
    Choice,
    WrittenFormula,
    measured,
    simulated,
)
from theorycheck.tightness.functions import Function
from theorycheck.tightness.means import is_quotient
from theorycheck.tightness.measurements import EXPERIMENT, MEASUREMENTS, OF_FORMULAS, Experiment
from theorycheck.tightness.space import names_in
from theorycheck.toml_tables import Table

MAX_POINTS = 2000
_DIRECTIONS = {"<": 1, "<=": 1, "==": 0, ">=": -1, ">": -1}
Grid = tuple[dict[str, tuple[WrittenFormula, ...]], tuple[tuple[int, ...], ...]]


class BoundReader:
    """Reads formulas, each of whose variables must be `known` by then."""

    method = "simulate"
    formulas: type[Formulas] = ScalarFormulas

    def __init__(self, table: Table, scope: Scope, over: Iterable[str], others: Iterable[str] = ()) -> None:
        self.table = table
        names = [*over, *(name for key in ("best", "worst", "let") for name in table.table(key)), *table.texts("fit")]
        if twice := [name for name in names if names.count(name) > 1]:
            raise table.error(f"{twice[0]} is given its value twice")
        scope = scope.declaring([name for name in (*names, *others) if name not in scope.symbols], table.place())
        whole = [check_symbol(name, table, "integers", scope) for name in table.texts("integers")]
        symbols = {**scope.symbols, **{name: replace(scope.symbols[name], integer=True) for name in whole}}
        self.scope = _with_measurements(replace(scope, symbols=symbols), table.place())
        self.known: set[str] = set()
        self.lets: dict[str, Expr] = {}
        self.experiments: list[Experiment] = []

    def grid(self) -> Grid:
        over = {name: self.several(self.table.table("over"), name) for name in self.table.table("over")}
        self.check_size(prod(map(len, over.values())))
        return over, tuple(product(*(range(len(values)) for values in over.values())))

    def check_size(self, points: int) -> None:
        if not 0 < points <= MAX_POINTS:
            raise self.table.error(f"a grid has from 1 to {MAX_POINTS} points", "over")

    def read(self, written: object, place: Place) -> Expr:
        """A formula with each `let` expanded."""
        tree = self.formulas(self.scope).read(text := as_text(written, place), place)
        if isinstance(tree, Relation):
            raise place.error(f"expected a formula without a relation sign, not '{text}'")
        return substitute(tree, self.lets)

    def formula(self, written: object, place: Place) -> WrittenFormula:
        tree = self.read(written, place)
        try:
            tree = self.with_calls(tree)
        except InputError as error:
            raise place.error(str(error)) from None
        return WrittenFormula(as_text(written, place), self.checked(tree, place), place)

    def with_calls(self, tree: Expr) -> Expr:
        """The formula with a call in place of each of the user's own experiments."""
        return tree

    def call(self, experiment: Experiment, variables: Iterable[str]) -> Expr:
        if experiment not in self.experiments:
            self.experiments.append(experiment)
        return node(EXPERIMENT, number(self.experiments.index(experiment)), *map(var, sorted(variables)))

    def called(self, function: Callable[..., Any], variables: Sequence[str]) -> WrittenFormula:
        """The truth that a function computes, from the variables and from each `let`."""
        experiment = Function(function, variables, self.lets)
        return WrittenFormula(self.table.text("truth"), self.call(experiment, variables), self.table.place("truth"))

    def checked(self, tree: Expr, place: Place) -> Expr:
        tree = substitute(tree, self.lets)
        for name in sorted(tree.free - self.known):
            raise place.error(f"{name} has no value here; list its values under `over`, or define it under `let`")
        if any(part.op in BINDERS and measured(part) for part in subtrees(tree)):
            raise place.error("a measurement cannot stand inside a sum, integral or derivative")
        for call in (call for call in measured(tree) if call.op != EXPERIMENT):
            if any(map(simulated, call.args)):
                raise place.error(f"a simulated value cannot be an argument of {call.op}: its noise would be lost")
            for need in MEASUREMENTS[call.op].needs:
                if need not in self.table:
                    raise place.error(f"{call.op} needs the key '{need}'")
            if "model" in MEASUREMENTS[call.op].needs:
                _check_model(call.op, self.table.table("model"), place)
        return tree

    def one(self, table: Table, key: str) -> WrittenFormula:
        if key not in table:
            raise table.error(f"'{key}' is missing")
        return self.formula(table.values[key], table.place(key))

    def several(self, table: Table, key: str) -> tuple[WrittenFormula, ...]:
        formulas = tuple(self.formula(item, table.place(key, i)) for i, item in enumerate(table.items(key)))
        if any(measured(formula.tree) for formula in formulas):
            raise table.error(f"'{key}' cannot depend on a measurement", key)
        return formulas

    def settings(self, model: Table) -> dict[str, tuple[WrittenFormula, ...]]:
        if model.text("name", "") != FORMULA:
            return {key: self.several(model, key) for key in model if key not in ("name", "link")}
        model.allow("name", "d", "x", "eta", "mean", "noise")
        if not model.items("x") or ("eta" in model) == ("mean" in model) or ("noise" in model and "eta" in model):
            raise model.error("the formula model needs x, and either eta or, for regression, mean and any noise")
        if "d" not in model and not isinstance(model.values["x"], list):
            raise model.error("the formula model needs d, or a list with a law for each coordinate")
        laws = model.texts("x")
        d = self.one(model, "d") if "d" in model else WrittenFormula("d", number(len(laws)), model.place("x"))
        label = "eta" if "eta" in model else "mean"
        settings = {
            "d": (d,),
            "x": tuple(self.law(text, model.place("x", i), d) for i, text in enumerate(laws)),
            label: (self.label(model.values[label], model.place(label), d),),
            "noise": (self.law(model.text("noise"), model.place("noise"), d),) if "noise" in model else (),
        }
        if any(measured(formula.tree) for formulas in settings.values() for formula in formulas):
            raise model.error("a model cannot depend on a measurement")
        return settings

    def law(self, text: str, place: Place, d: WrittenFormula) -> WrittenFormula:
        """A named law, which is read as that of x."""
        if is_latex(text):
            stated = rf"{COORDINATES} \sim {text.strip('$')}"
        elif (name := text.partition("(")[0].strip()) in LAWS:
            stated = f"law({COORDINATES}, {text})"
        else:
            raise place.error(f"unknown law '{name}'{suggestion(name, LAWS, 'the laws are ' + ', '.join(LAWS))}")
        read = self.in_model(stated, place, d)
        parts = read.indicated.args if isinstance(read, Relation) and read.indicated else ()
        law = parts[1] if len(parts) == 2 else None
        if law is None or len(law.args) != LAWS.get(law.op) or not all(part.is_scalar for part in law.args):
            raise place.error(f"expected a law with numbers that do not depend on x, as in Normal(0, 1), not '{text}'")
        return WrittenFormula(text, self.checked(law, place), place)

    def label(self, written: object, place: Place, d: WrittenFormula) -> WrittenFormula:
        """A formula in the coordinates x[i]."""
        tree = self.in_model(text := as_text(written, place), place, d)
        if isinstance(tree, Relation):
            raise place.error(f"expected a number, not '{text}'; Ind(...) makes a condition 1 or 0")
        if COORDINATES in tree.free:
            raise place.error("write the point by its coordinates, as in x[1] or Sum(x[i]^2, (i, 1, d))")
        try:
            sort = NUMBERS.of(tree)
        except InputError as error:
            raise place.error(str(error)) from None
        if sort is not Sort.NUMBER:
            raise place.error(f"expected a number, but {text} is {sort.value}")
        return WrittenFormula(text, self.checked(tree, place), place)

    def in_model(self, text: str, place: Place, d: WrittenFormula) -> Expr | Relation:
        """There x is the point and, unless the bound has a d of its own, d is its dimension."""
        own = {} if "d" in {*self.known, *self.lets, *self.scope.definitions} else {"d": d.tree}
        read = Formulas(self.scope.declaring([COORDINATES, *own], place)).read(text, place)
        return read.substitute(own) if isinstance(read, Relation) else substitute(read, own)

    def read_lets(self) -> None:
        let = self.table.table("let")
        for name in let:
            self.lets[name] = self.read(let.values[name], let.place(name))
            for later in sorted(self.lets[name].free.intersection(let)):
                raise let.error(f"{later} has no value here; each `let` is a formula in those before it", name)

    def shown(self) -> dict[str, WrittenFormula]:
        """Each `let` that is one number at a point."""
        let = self.table.table("let")
        return {name: self.one(let, name) for name in let if not self.is_random(self.lets[name])}

    def is_random(self, tree: Expr) -> bool:
        return self.scope.sorts(names_in(tree)).is_random(tree)

    def choice(self) -> Choice | None:
        found = [(goal, name) for goal in ("best", "worst") for name in self.table.table(goal)]
        if not found:
            return None
        goal, name = found[-1]
        ends = self.several(self.table.table(goal), name)
        if len(found) > 1 or len(ends) != 2:
            raise self.table.error(f"one variable is chosen, from a range: {goal} = {{ {name} = [0, 1] }}", goal)
        return Choice(name, goal, ends[0], ends[1])

    def links(self) -> list[tuple[str, Table, str]]:
        """The id of each link of the chain, and the table and the key that hold it."""
        links = [(step.text("id", str(i)), step, "is") for i, step in enumerate(self.table.tables("steps"), 1)]
        for _, step, _ in links:
            step.allow("id", "is")
        if "bound" in self.table or not links:
            links.append(("bound", self.table, "bound"))
        return links

    def chain(self) -> tuple[int, tuple[BoundStep, ...]]:
        directions, steps = set(), []
        for name, table, key in self.links():
            direction, formula = self.link(table, key)
            directions.add(direction)
            steps.append(BoundStep(name, formula))
        if len(directions - {0}) != 1:
            raise self.table.error("a bound's relation signs all point one way, and one at least is <= or >=")
        return sum(directions), tuple(steps)

    def link(self, table: Table, key: str) -> tuple[int, WrittenFormula]:
        """The direction of a link, and its formula. That is read alone, so it may be plain after a sign in LaTeX."""
        dollars, sign, formula = split_link(table, key)
        relation = ScalarFormulas(self.scope).read(f"0 {sign} 0", table.place(key))
        if not isinstance(relation, Relation) or relation.symbols[0] not in _DIRECTIONS:
            raise table.error(
                f"a bound needs a relation sign such as <= or >=, not {sign}; a constant goes in `fit`", key
            )
        return _DIRECTIONS[relation.symbols[0]], self.formula(dollars + formula, table.place(key))

    def hypotheses(self) -> tuple[Relation, ...]:
        """Those on the points: of the table, and those declared with the symbols that have values here."""
        given = self.given()
        valued = self.known | {name for name, tree in self.lets.items() if not self.is_random(tree)}
        standing = [each for each in self.scope.standing(valued) if self.scope.names([each]) <= valued]
        place = self.table.place("given")
        return tuple(
            Relation(
                tuple(self.checked(self.with_calls(substitute(side, self.lets)), place) for side in each.sides),
                each.symbols,
            )
            for each in (*standing, *given)
        )

    def given(self) -> Sequence[Relation]:
        """Read each `let`, and the table's hypotheses."""
        self.read_lets()
        return ScalarFormulas(self.scope).relations(self.table, "given")


def as_text(written: object, place: Place) -> str:
    if type(written) not in (str, int, float):
        raise place.error("expected a number, or a formula in quotes")
    return " ".join(str(written).split())


def _check_model(measurement: str, model: Table, place: Place) -> None:
    """Refuse a measurement that cannot be made of this model."""
    name, key, names = model.text("name"), OF_FORMULAS.get(measurement), (*NAMES, FORMULA)
    if name not in names:
        raise model.error(f"the models are {', '.join(names)}, not '{name}'", "name")
    if name == FORMULA and key is None:
        raise place.error(f"the formula model has no {measurement}; it has {', '.join(OF_FORMULAS)}")
    if (name == FORMULA and key not in model.values) or (name != FORMULA and key == "mean"):
        raise place.error(f"{measurement} needs a model such as {{ name = 'formula', ..., {key} = 'x[1]' }}")


def _with_measurements(scope: Scope, place: Place) -> Scope:
    """The scope with a definition for each measurement whose name the file does not use itself."""

    def definition(name: str, parameters: Iterable[str]) -> Definition:
        return Definition(name, place, tuple(parameters), node(name, *map(var, parameters)))

    free = [name for name in MEASUREMENTS if name not in scope.symbols]
    added = {name: definition(name, MEASUREMENTS[name].parameters) for name in free}
    return replace(scope, definitions={**added, **scope.definitions}, spellings={})


def structured_parts(tree: Expr) -> list[Expr]:
    """The largest parts that only arrays can evaluate: means, and ranges, conditions and terms around them."""
    if tree.is_scalar:
        return []
    if tree.op in (*MEASUREMENTS, EXPERIMENT) or (tree.op in SCALAR - BINDERS and not is_quotient(tree)):
        return list(dict.fromkeys(part for arg in tree.args for part in structured_parts(arg)))
    return [tree]
