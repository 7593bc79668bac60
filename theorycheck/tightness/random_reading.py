"""The random variables of a bound's table: their names, the hypotheses on them, and the means in its formulas."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from theorycheck.audit.scope import Scope
from theorycheck.errors import InputError
from theorycheck.notation.reading import is_plain
from theorycheck.papers.formulas import Formulas
from theorycheck.places import Place
from theorycheck.syntax.claim import Relation, as_relation
from theorycheck.syntax.expr import ZERO, Expr, node
from theorycheck.syntax.operators import BINDERS, MEANS
from theorycheck.syntax.parser import NAME
from theorycheck.syntax.structured import StructuredParser, structured_claim
from theorycheck.syntax.traversal import replace_parts, substitute, subtrees
from theorycheck.tightness.arrays import RANGES, is_term, name_of
from theorycheck.tightness.bound_reader import BoundReader, structured_parts
from theorycheck.tightness.laws import WHOLE_LAWS
from theorycheck.tightness.means import Means
from theorycheck.tightness.measurements import MEASUREMENTS
from theorycheck.tightness.space import is_equation, names_in
from theorycheck.toml_tables import Table

Hypothesis = tuple[Expr, Place]


class RandomReader(BoundReader):
    """Reads a table with random variables. An equation for a plain name acts as a `let`."""

    formulas = Formulas

    def __init__(self, table: Table, scope: Scope, random: frozenset[str]) -> None:
        self.written = _listed_hypotheses(table, scope)
        defined = _defined_names(self.written) - scope.definitions.keys()
        super().__init__(table, scope, table.table("over"), defined)
        for name in sorted(random.intersection(table.table("over"))):
            raise table.error(f"{name} is random, so it has no values under `over`", "over")
        self.described = random | defined
        self.laws: tuple[Expr, ...] = ()

    def given(self) -> Sequence[Relation]:
        self.read_lets()
        standing = [each for each in self.scope.standing(self.described) if self.scope.is_structured(each)]
        hypotheses = [_expanded(each, self.scope) for each in self.written]
        hypotheses += [(each.condition, self.table.place()) for each in standing]
        free, trees = _defined_names(hypotheses) - self.known, []
        for tree, place in hypotheses:
            if tree.op == "==" and (name := tree.args[0].name) in free - self.lets.keys():
                if name in (value := substitute(tree.args[1], self.lets)).free:
                    raise place.error(f"{name} is defined by itself")
                self.lets = {other: substitute(known, {name: value}) for other, known in self.lets.items()}
                self.lets[name] = value
            else:
                trees.append(tree)
        trees = [substitute(tree, self.lets) for tree in trees]
        on_points = [tree for tree in trees if names_in(tree) <= self.known]
        self.laws = tuple(tree for tree in trees if tree not in on_points)
        return list(map(as_relation, on_points))

    def with_calls(self, tree: Expr) -> Expr:
        calls = {}
        for part in structured_parts(tree):
            _check_simulable(part, self.laws, self.scope, self.known)
            variables = self.known.intersection(part.free.union(*(law.free for law in self.laws)))
            calls[part] = self.call(Means(part, self.laws), variables)
        if self.is_random(found := replace_parts(tree, calls)):
            raise InputError(f"{tree} is random; put it inside Expect, Var or Prob")
        return found


def random_names(table: Table, scope: Scope) -> frozenset[str]:
    """The random variables that the table lists or mentions, also through definitions."""
    words = set(NAME.findall(" ".join(_texts(table.values))))
    words |= {word.partition("_")[0] for word in words}
    words = words.union(*(names_in(scope.definitions[word].body) for word in words & scope.definitions.keys()))
    return scope.listed("random", words)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _texts([each for key, each in value.items() if key not in ("where", "note")])
    elif isinstance(value, list):
        yield from (text for each in value for text in _texts(each))


def _listed_hypotheses(table: Table, scope: Scope) -> list[Hypothesis]:
    """Each hypothesis under `given`, as written. One text may hold several."""
    found = []
    for position, text in enumerate(table.texts("given")):
        place = table.place("given", position)
        try:
            parts = [part for tree in _trees(text, scope) for part in (tree.args if tree.op == "and" else (tree,))]
        except InputError as error:
            raise place.error(str(error)) from None
        found += [(_named_first(part), place) for part in parts]
    return found


def _named_first(tree: Expr) -> Expr:
    """An equation with a name alone on its right is turned round."""
    is_turned = tree.op == "==" and tree.args[1].op == "var" and not is_term(tree.args[0])
    return node("==", *tree.args[::-1]) if is_turned else tree


def _trees(text: str, scope: Scope) -> list[Expr]:
    functions = frozenset(name for name, definition in scope.definitions.items() if definition.parameters)
    if is_plain(text, latex=False) and "~" not in text:
        return StructuredParser(text, functions).trees()
    from theorycheck.notation.structure.claims import read_formulas

    stems = {name.partition("_")[0] for name in scope.symbols if "_" in name}
    sequences = frozenset(re.findall(r"[A-Za-z]+(?=_)", text)).intersection(scope.symbols) - stems
    return read_formulas(
        text, {"random": scope.listed("random", scope.symbols), "sequences": sequences, "functions": functions}
    )


def _defined_names(hypotheses: Sequence[Hypothesis]) -> set[str]:
    """The names that stand alone on the left of an equation, and have no law."""
    parts = [part for tree, _ in hypotheses for part in _stated(tree)]
    left = {name_of(part.args[0]) for part in parts if part.op == "==" and is_term(part.args[0])}
    return left.difference(*(part.args[0].free for part in parts if part.op == "law"))


def _stated(tree: Expr) -> Iterator[Expr]:
    """What is stated, within any `All`."""
    if tree.op in ("All", "and"):
        yield from (part for arg in (tree.args if tree.op == "and" else tree.args[:1]) for part in _stated(arg))
    else:
        yield tree


def _expanded(hypothesis: Hypothesis, scope: Scope) -> Hypothesis:
    """The hypothesis with the file's definitions expanded."""
    tree, place = hypothesis
    if not isinstance(read := Formulas(scope).read(str(tree), place), Relation):
        raise place.error(f"expected a law, a family or a relation sign such as <= in '{tree}'")
    return read.condition, place


def _check_simulable(tree: Expr, hypotheses: Sequence[Expr], scope: Scope, known: Collection[str]) -> None:
    """Refuse a mean that the hypotheses do not determine, or that cannot be simulated."""
    parts = [part for each in (tree, *hypotheses) for part in subtrees(each)]
    stated = [part for hypothesis in hypotheses for part in _stated(hypothesis)]
    for part in parts:
        if part.op in MEANS and len(part.args) > 1:
            raise InputError(
                f"{part} is a random variable, which cannot be simulated; for a mean given an event A, "
                "write Expect(Y*Ind(A))/Prob(A)"
            )
        if part.op in MEASUREMENTS or (part.op in BINDERS - RANGES.keys() - {"Family"} and not part.is_scalar):
            raise InputError(f"{part.op} cannot be simulated together with random variables")
    names = frozenset().union(*map(names_in, (tree, *hypotheses)))
    for name in sorted(
        scope.listed("vectors", names) | scope.listed("events", names) | scope.listed("functions", names)
    ):
        raise InputError(f"{name} is a vector, an event or a function, but only numbers have named laws")
    claim = structured_claim(as_relation(node("<=", tree, ZERO)), hypotheses, (), scope.sorts(names))
    if claim.sorts.is_random(tree):
        raise InputError(f"{tree} is random; put it inside Expect, Var or Prob")
    for name in sorted(scope.listed("random", (part.args[1].name for part in parts if part.op in BINDERS))):
        raise InputError(f"{name} cannot be both an index and a random variable")
    _check_sources(names, stated, scope, known)


def _check_sources(names: Collection[str], stated: Sequence[Expr], scope: Scope, known: Collection[str]) -> None:
    laws: Mapping[Expr, Expr] = {part.args[0]: part.args[1] for part in stated if part.op == "law"}
    drawn = {name_of(term) for term in laws if is_term(term)}
    drawn = drawn.union(*(names_in(part) for part in stated if part.op == "iid" and names_in(part) & drawn))
    defined = {name_of(part.args[0]) for part in stated if is_equation(part)}
    for term in (term for term in laws if not is_term(term)):
        raise InputError(f"a simulation needs the law of a variable or of a term, not of {term}")
    for name in sorted({name_of(term) for term in laws} - scope.listed("random", names)):
        raise InputError(f"{name} has a law, so list it under `random`")
    for name in sorted(set(names) - (drawn & scope.listed("random", names)) - defined - set(known)):
        if scope.listed("random", [name]):
            raise InputError(f"{name} has no law; add one to `given`, as in law({name}, ...) or law({name}[1], ...)")
        raise InputError(f"{name} has no value here; list its values under `over`, or define it under `let` or `given`")
    fractional = defined | {name_of(term) for term, law in laws.items() if law.op not in WHOLE_LAWS}
    for name in sorted(scope.integers(fractional)):
        raise InputError(f"{name} is declared an integer, which only the laws {', '.join(WHOLE_LAWS)} ensure")
