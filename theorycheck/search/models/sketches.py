"""A claim written out over a model of one shape, with a variable for each number. The kernel's own code does it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations, islice

from flint import fmpq

from theorycheck.kernel.finite_models.hypotheses import Hypotheses, masses
from theorycheck.kernel.finite_models.numbers import Value, added, dot, minus, times
from theorycheck.kernel.finite_models.values import Column, Function, Model, evaluated
from theorycheck.kernel.goals import require
from theorycheck.search.models import pinning
from theorycheck.search.models.budgets import Budget
from theorycheck.search.models.equations import Equations
from theorycheck.search.models.shapes import SELDOM, Shape
from theorycheck.search.models.spaces import SHARE, Layout, Space
from theorycheck.syntax.claim import Claim
from theorycheck.syntax.expr import ONE, OO, ZERO, Expr, infinity, node, number, var
from theorycheck.syntax.operators import BINDERS, CLASSES, MEANS, OPERATORS, Trait, unknown_name
from theorycheck.syntax.points import GRADIENT, Entry
from theorycheck.syntax.traversal import applications, subtrees

_DIMENSIONS = (1, 2, 3, 4, 5, 6, 8)
_MAX_PIVOTS = 3
_SHORT_SUM = 64
_VALUE_WORK, _EQUATION_WORK = 4, 40
_STEPS = ("Ind", "floor", "ceil", "min", "max")


class Sketch(Model):
    """A condition that depends on the variables is `Ind` of a tree. Where a number is needed, variables are pinned.

    The `demands` are what is left of the hypotheses, and the `risks` are the parts that may lack a value.
    """

    def __init__(self, claim: Claim, shape: Shape, space: Space | None, may_draw: bool, budget: Budget) -> None:
        super().__init__(replace(claim, given=tuple(sorted(claim.given, key=lambda r: not r.is_scalar))), {})
        self.shape, self.space, self.may_draw, self.budget = shape, space, may_draw, budget
        self._has_function = bool(claim.functions)
        self.dimension = (
            shape.size("dimension", _DIMENSIONS, is_mostly_small=self._has_function) if claim.sorts.vectors else 1
        )
        self._parts = [part for tree in claim.trees for part in subtrees(tree)]
        assumed = (*(relation.condition for relation in claim.given), *claim.conditions)
        self._assumed_means = _conditional_means(part for tree in assumed for part in subtrees(tree))
        self._is_endless = any(p.op in ("All", "Sum") and p.args[3] is OO and not p.is_scalar for p in self._parts)
        self.last_index = shape.size("listed", (0, 2, 1, 3)) if self._is_endless else 0
        self.equations, self.hypotheses = Equations(), _ByConstruction(self)
        self.entries: dict[Entry, Expr] = {}
        self.variables: dict[str, Entry] = {}
        self.demands: list[Expr] = []
        self.risks: list[Expr] = []
        self._distinct: list[tuple[Value, Value]] = []
        self._frame: dict[Entry, int] = {}

    @cached_property
    def weights(self) -> list[Expr]:
        return self.space.weights if self.space else [ONE]

    def value(self, tree: Expr, w: int) -> Value:
        self.budget.spend(_VALUE_WORK)
        return super().value(tree, w)

    def lists(self, entry: Entry) -> bool:
        is_late = self._is_endless and max(entry.indices, default=0) > self.last_index
        return entry in self.entries or not (is_late or (self.may_draw and entry.outcome))

    def read(self, entry: Entry) -> Expr:
        if entry not in self.entries:
            source = self.space.source(entry) if self.space and entry.outcome else entry
            self.entries[entry] = number(source) if isinstance(source, int) else self._variable(source)
        return self.entries[entry]

    def _variable(self, entry: Entry) -> Expr:
        is_rest = self._is_endless and not entry.indices and entry.name not in self.claim.variables
        if is_rest and not entry.label.endswith(")") and self.shape.variant(f"{entry.name} ends", (True, False)):
            return ZERO
        if self._is_at_origin(entry):
            return ZERO
        self.variables[str(entry)] = entry
        return node("Ind", node(">", var(str(entry)), ZERO)) if entry.name in self.sorts.events else var(str(entry))

    def _is_at_origin(self, entry: Entry) -> bool:
        """After a rotation, the k-th vector lies in the span of the first k axes.

        Most claims about a function also allow a shift, which makes the first vector and the first value 0.
        """
        is_shifted = self._has_function and self.shape.variant("shifted", (False, True))
        if not entry.axis:
            return is_shifted and entry.label.endswith("(#0)") and not entry.label.startswith(GRADIENT)
        position = self._frame.setdefault(entry._replace(axis=0), len(self._frame) + 1)
        return entry.axis > position - is_shifted and self.shape.variant("rotated", (True, True, False))

    def is_whole(self, name: str) -> bool:
        """Whether the variable must be an integer."""
        return name in self.variables and self.variables[name].name in self.claim.integers

    def _with_numbers(self, tree: Expr) -> Expr:
        """The tree with a number chosen for each of its variables, other than those of ranges."""
        if tree.free <= self.ranges.keys():
            return tree
        for name in sorted(self.equations.resolved(tree).free - self.ranges.keys()):
            options = self._options(name)
            require(options, f"no number suits {name}")
            choose = self.shape.size if name in self.claim.variables else self.shape.variant
            self.equations.assign(name, number(choose(name, options)))
        return _folded(self.equations.resolved(tree))

    def _options(self, name: str) -> list[fmpq]:
        demands = [*map(self.equations.resolved, self.demands)]
        demands += [node("<", ZERO, var(name)), node("<", var(name), ONE)] if name.startswith(SHARE) else []
        stated = (part.rational for part in self._parts if part.rational is not None)
        return pinning.options(name, demands, filter(self.is_whole, self.variables), stated)

    def _is_open(self, *trees: Expr) -> bool:
        """Whether the trees can stay as they are until their variables have values."""
        free = frozenset[str]().union(*(tree.free for tree in trees))
        return bool(free) and free.isdisjoint(self.ranges)

    def checked(self, tree: Expr) -> Expr:
        if tree.op in BINDERS or not self._is_open(tree):
            return super().checked(self._with_numbers(tree))
        power = tree.args[1].rational if tree.op == "pow" else None
        if Trait.TOTAL not in OPERATORS[tree.op].traits and not (power is not None and power.q == 1 and power >= 0):
            self.risks.append(tree)
        return tree

    def anywhere(self, lower: Expr, upper: Expr, is_whole: bool) -> Expr:
        return super().anywhere(self._with_numbers(lower), self._with_numbers(upper), is_whole)

    def rational(self, tree: Expr) -> fmpq:
        return super().rational(self._with_numbers(tree))

    def index(self, tree: Expr) -> Expr:
        return super().index(self._with_numbers(tree))

    def truth(self, left: Expr, symbol: str, right: Expr) -> Expr:
        if infinity(left) or infinity(right):
            return self.compare(number(infinity(left)), symbol, number(infinity(right)))
        if self._is_open(left, right):
            return node("Ind", node(symbol, left, right))
        return super().truth(self._with_numbers(left), symbol, self._with_numbers(right))

    def every(self, conditions: Iterable[Expr]) -> Expr:
        parts = [part for part in dict.fromkeys(conditions) if part is not ONE]
        if ZERO in parts or len(parts) < 2:
            return ZERO if ZERO in parts else parts[0] if parts else ONE
        return node("Ind", node("and", *(part.args[0] for part in parts)))

    def negation(self, condition: Expr) -> Expr:
        if condition.op != "Ind":
            return ONE - condition
        [inner] = condition.args
        return node("Ind", inner.args[0] if inner.op == "not" else node("not", inner))

    def bound(self, tree: Expr, w: int) -> Value:
        if tree.op == "Integral" and not tree.is_scalar:
            ends = [self._with_numbers(self.side(end, w)[0]) for end in tree.args[2:]]
            return (self.integral(tree, ends[0], ends[1], w),)
        if tree.op == "Sum" and tree.is_scalar and not any(map(infinity, tree.args[2:])):
            first, last = (self.index(self.number(end, w)).rational for end in tree.args[2:])
            if first is not None and last is not None and last - first < _SHORT_SUM:
                return self.written_out(tree, w)
        return super().bound(tree, w)

    def restricted(self, column: Column, value: Value) -> list[Expr]:
        """Where hypotheses must be solved, formulas that vary continuously differ unless they are the same."""
        parts = (part for x in {x for other in column for x in other} for part in subtrees(x))
        is_varying = self._assumed_means and any(x.free for x in value)
        if not is_varying or any(part.op in _STEPS or self.is_whole(part.name) for part in parts):
            return super().restricted(column, value)
        is_there = {other: self.is_same_point(other, value) for other in dict.fromkeys(column)}
        self._distinct += [(other, value) for other, is_same in is_there.items() if not is_same]
        return [weight if is_there[other] else ZERO for weight, other in zip(self.weights, column, strict=True)]

    def distinctions(self) -> list[Expr]:
        """The conditions that those formulas do differ, unless an equation has made them the same."""
        pairs = {frozenset(pair): pair for pair in self._distinct if not self.is_same_point(*pair)}
        conditions = (self.negation(self.equal(*pair)) for pair in pairs.values())
        return [condition.args[0] for condition in conditions if condition.op == "Ind"]

    def is_same_point(self, at: Value, other: Value) -> bool:
        return all(map(self.equations.is_zero, minus(at, other)))

    def new_place(self, function: Function, at: Value, is_vector: bool) -> str:
        require(all(x.free.isdisjoint(self.ranges) for x in at), "a few values of a function do not settle a range")
        place = f"{function.label}(#{len(self.places[function])})"
        if function in self.hypotheses.classes and self.shape.variant("quadratic", SELDOM):
            axes = range(1, len(at) + 1) if is_vector else [0]
            slope = tuple(self._variable(Entry(f"slope of {function.label}()", 0, axis)) for axis in axes)
            bend, height = (self._variable(Entry(f"{part} of {function.label}()")) for part in ("bend", "height"))
            self.entries[Entry(place)] = height + dot(slope, at) + bend * dot(at, at) / 2
            for axis, x in zip(axes, added((slope, times((bend,), at))), strict=True):
                self.entries[Entry(GRADIENT + place, 0, axis)] = x
        return place

    def meet(self, demands: Iterable[Expr]) -> None:
        """Take on the demands, and solve those that are equations."""
        for demand in demands:
            require(demand is not ZERO and not self.lacks_value, "a hypothesis fails in this shape")
            if demand is not ONE:
                self._meet(demand.args[0])

    def _meet(self, condition: Expr) -> None:
        branches = condition.args[0].args if condition.op == "not" and condition.args[0].op == "and" else ()
        if condition.op == "and":
            for part in condition.args:
                self._meet(part)
        elif any(part.op == "not" and part.args[0].op == "==" for part in branches):
            # A disjunction with an equation in it would hardly ever hold by chance.
            branch = self.shape.variant(f"case {len(self.demands)} {len(self.equations.solved)}", branches)
            self._meet(self.negation(node("Ind", branch)).args[0])
        elif condition.op != "==" or not self._solve(*map(self.equations.resolved, condition.args)):
            self.demands.append(condition)

    def _solve(self, left: Expr, right: Expr) -> bool:
        """Whether the equation now holds wherever its sides have values."""
        if self.equations.is_zero(left - right):
            return True
        self.budget.spend(_EQUATION_WORK * (len(self.equations.solved) + len(left.free | right.free)))
        order = {name: position for position, name in enumerate(self.variables)}
        names = sorted(
            left.free | right.free,
            key=lambda x: (self.is_whole(x), x not in (left.name, right.name), -order.get(x, -1), x),
        )
        options = list(islice(self.equations.solutions(left, right, names), _MAX_PIVOTS))
        key = f"equation {len(self.equations.solved)} {len(self.demands)}"
        # An equation between indicators often holds by chance, where solving it would divide by one of them.
        has_steps = any(part.op == "Ind" for part in subtrees(left - right))
        if options and not (has_steps and self.shape.variant(f"{key} is left", (False, True))):
            is_definition = options[0][0] in (left.name, right.name) and not self.shape.variant("strays", SELDOM)
            name, value = options[0] if is_definition else self.shape.variant(key, options)
            self.equations.assign(name, value)
            self.demands += [node("==", node("floor", value), value)] if self.is_whole(name) else []
        return self.equations.is_zero(left - right)

    def consistency(self) -> Iterator[Expr]:
        """A function has one value and one gradient at a point."""
        for function, places in self.places.items():
            if all(kind != "smooth" for kind, _ in self.hypotheses.classes.get(function, ())):
                for pair in combinations(places, 2):
                    here, there = (self._listed(place) for place in pair)
                    alike = self.every(self.compare(here[key], "==", there[key]) for key in here if key in there)
                    apart = self.negation(self.equal(*(places[place] for place in pair)))
                    yield self.some((apart, alike))

    def _listed(self, place: str) -> dict[tuple[bool, int], Expr]:
        labels = place, GRADIENT + place
        return {(e.label == place, e.axis): tree for e, tree in self.entries.items() if e.label in labels}

    def labels(self, member: Sequence[Expr]) -> list[str]:
        """The random names and terms that a member of a family reads."""
        free = frozenset[str]().union(*(x.free for x in self.joint(member)[0]))
        return sorted({self.variables[name].label for name in free if self.variables[name].outcome})

    def layout(self) -> Layout:
        """What the hypotheses on laws ask of a space. The sketch must have none yet."""
        means, assumed = _conditional_means(self._parts), self._assumed_means
        known = _names_in(x for args in assumed for x in args[1:]) - _names_in(args[0] for args in assumed)
        found = Layout(conditioned_on=_names_in(x for args in means for x in args[1:]), known=known)
        fixed = (relation for relation in self.claim.given if relation.is_scalar)
        self.meet(self.holds(relation.condition) for relation in fixed)
        for tree in self.hypotheses.properties():
            if tree.op == "law" and not self.may_draw:
                subject, law = tree.args
                support = list(masses(self, law.op, [self.number(arg) for arg in law.args]))
                if self.number(subject).op == "var":
                    found.supports[self.labels([subject])[0]] = support
            elif tree.op not in (*CLASSES, "law"):
                members = [self.labels(member) for member in self.members(tree.args)]
                found.families.append(members)
                is_one_sequence = len(tree.args) == 1
                if tree.op == "iid" or (is_one_sequence and self.shape.variant("one law", (False, True))):
                    found.copies += [(members[0], member) for member in members[1:]]
        return found


class _ByConstruction(Hypotheses):
    def family(self, tree: Expr) -> Iterator[Expr]:
        """The space sees to independence, and the kernel will check it. The members only have to be listed."""
        if self.drawn:
            yield from super().family(tree)
        else:
            self.model.joint([part for member in self.model.members(tree.args) for part in member])


def _folded(tree: Expr) -> Expr:
    """The tree with each part that has no variable at its simplest."""
    if tree.op in BINDERS or not tree.args or infinity(tree):
        return tree
    return node(tree.op, *map(_folded, tree.args)) if tree.free else evaluated(tree, {})


def _conditional_means(parts: Iterable[Expr]) -> list[tuple[Expr, ...]]:
    return [part.args for part in parts if part.op in MEANS and len(part.args) > 1]


def _names_in(trees: Iterable[Expr]) -> frozenset[str]:
    """The names of the variables and the unknowns."""
    return frozenset(name for tree in trees for name in (*tree.free, *(unknown_name(x.op) for x in applications(tree))))


def sketched(claim: Claim, shape: Shape, may_draw: bool, budget: Budget) -> Sketch:
    """A sketch that has met the hypotheses on values. Raises `Rejected` if the shape will not do."""
    space, pinned = None, {}
    if claim.sorts.random or claim.sorts.events:
        survey = Sketch(claim, shape, None, may_draw, budget)
        space = Space(shape, survey.layout())
        pinned = {name: x for name, x in survey.equations.solved.items() if not x.free and name in claim.variables}
    sketch = Sketch(claim, shape, space, may_draw, budget)
    for name, value in pinned.items():
        sketch.entries[Entry(name)] = evaluated(value, {})
    sketch.meet(sketch.hypotheses.on_values())
    return sketch
