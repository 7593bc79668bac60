"""Which names are events, vectors and random, where the author has not said so. In doubt the claim is refused."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from theorycheck.errors import InputError
from theorycheck.notation.names import mentions
from theorycheck.notation.structure.chance import Mean
from theorycheck.notation.structure.closing import index_letters
from theorycheck.notation.tokens import Unreadable, spell, split
from theorycheck.syntax.expr import ZERO, Expr, node
from theorycheck.syntax.operators import BINDERS, INDEX, MEANS, Sort, operator, unknown_name
from theorycheck.syntax.sorts import Sorts, function_of, is_application
from theorycheck.syntax.traversal import rebuild, subtrees

_RANDOM_LETTERS = frozenset(("X", "Y", "Z", "xi"))
_PARAMETERS = frozenset((*"abcdkmnpqrstBCDKLMNT", "alpha", "beta", "gamma", "delta", "eta", "lambda", "mu", "tau"))
_PARAMETERS |= {"epsilon", "varepsilon"}
_SAMPLES = frozenset(("x", "y", "z", "sigma", "epsilon", "varepsilon"))
_MATRICES = frozenset((*"AHMPQUVW", "Sigma", "Lambda"))


def name_of(tree: Expr) -> str:
    """The name of a variable, or of the sequence that the tree is a term of."""
    return unknown_name(tree.op) if tree.op.endswith(INDEX) else tree.name if tree.op == "var" else ""


def _stem(name: str) -> str:
    return name.partition("_")[0]


def _names(tree: Expr) -> set[str]:
    """The free variables and the sequences, but not what only stands in an index or a range."""
    if name_of(tree):
        return {name_of(tree)}
    if tree.op in BINDERS:
        return _names(tree.args[0]) - tree.args[1].free
    return set[str]().union(*map(_names, tree.args))


def _parts(trees: Sequence[Expr]) -> list[Expr]:
    return [part for tree in trees for part in subtrees(tree)]


def find_events(trees: Sequence[Expr]) -> frozenset[str]:
    """The names that stand where a condition must."""
    found = {name_of(tree) for tree in trees if tree.op.endswith(INDEX)}
    for part in _parts(trees):
        row = operator(part.op)
        sorts = row.arguments + row.arguments[-1:] * len(part.args)
        found |= {name_of(arg) for arg, sort in zip(part.args, sorts, strict=False) if sort is Sort.CONDITION}
    return frozenset(found - {""})


def with_indicators(tree: Expr, events: Collection[str]) -> Expr:
    """The tree with the indicator of each event that is listed among random variables."""

    def change(part: Expr) -> Expr:
        members = set(_members(part))
        args = (node("Ind", arg) if arg in members and name_of(arg) in events else arg for arg in part.args)
        return node(part.op, *args) if part.op in ("independent", "iid", "joint", "Family") else part

    return rebuild(tree, change)


class Vectors:
    """Finds the vectors: what stands in a norm, an inner product or a gradient, or is added or equal to one.

    In a product that holds no known vector, the last factor is the vector.
    """

    def __init__(self, trees: Sequence[Expr], known: Collection[str], on_vectors: Collection[str]) -> None:
        self.names, self.functions = set(known), set(on_vectors)
        parts = _parts(trees)
        self.numbers = {part.args[1].name for part in parts if part.op in BINDERS}.union(*map(index_letters, trees))
        for self.may_guess in (False, True):
            size = -1
            while size < (size := len(self.names) + len(self.functions)):
                for part in parts:
                    self._learn_from(part)

    def has(self, tree: Expr) -> bool:
        """Whether the tree is a vector, as far as is known."""
        if tree.op == "grad":
            return _function_name(tree) in self.functions
        operands = tree.args if tree.op in ("add", "neg", "mul") else tree.args[:1]
        is_linear = tree.op in ("add", "neg", "mul", "div", "Sum", "Expect")
        return name_of(tree) in self.names or (is_linear and any(map(self.has, operands)))

    def _learn_from(self, tree: Expr) -> None:
        if is_application(tree) and (self.has(tree.args[-1]) or _function_name(tree) in self.functions):
            self.functions.add(_function_name(tree))
            self._force(tree.args[-1])
        elif tree.op in ("dot", "norm") or (tree.op in ("add", "==", "!=") and any(map(self.has, tree.args))):
            for arg in tree.args:
                self._force(arg)

    def _force(self, tree: Expr) -> None:
        if name_of(tree):
            self.names |= {name_of(tree)} - self.numbers
        elif tree.op == "grad":
            self.functions.add(_function_name(tree))
        elif tree.op == "pow" and name_of(tree.args[0]) and tree.args[1].free:
            raise InputError(f"{tree} stands for a vector: write its index as a subscript")
        elif tree.op == "mul":
            known = [arg for arg in tree.args if self.has(arg)]
            for arg in known or [arg for arg in tree.args if self.may_guess and self._may_be_vector(arg)][-1:]:
                self._force(arg)
        elif tree.op in ("add", "neg", "div", "Sum", "Expect") and tree is not ZERO:
            for arg in tree.args if tree.op == "add" else tree.args[:1]:
                self._force(arg)

    def _may_be_vector(self, tree: Expr) -> bool:
        operands = tree.args if tree.op in ("add", "mul") else tree.args[:1]
        if tree.op in ("add", "neg", "div", "Sum", "Expect"):
            return all(map(self._may_be_vector, operands))
        is_name = name_of(tree) not in ("", *self.numbers)
        return is_name or tree.op == "grad" or (tree.op == "mul" and any(map(self._may_be_vector, operands)))

    def with_products(self, tree: Expr) -> Expr:
        """The tree with `dot` for each product of two vectors, and `norm` for bars around one."""

        def change(part: Expr) -> Expr:
            are_vectors = part.op in ("mul", "abs") and all(map(self.has, part.args))
            return node("dot" if part.op == "mul" else "norm", *part.args) if are_vectors else part

        return rebuild(tree, change)

    def check(self, trees: Sequence[Expr], declared: Collection[str], random: Collection[str]) -> None:
        """Refuse what may be a coordinate, an orthogonality or a matrix."""
        names = {name_of(part) for part in _parts(trees)}
        for name in sorted(name for name in self.names if name + "_" in names - self.names):
            raise InputError(f"{name} with a subscript may be a coordinate of the vector {name}, which is not read")
        for part in _parts(trees) if not random else ():
            if part.op == "independent" and len(part.args) == 2 and all(map(self.has, part.args)):
                raise InputError(
                    f"{part.args[0]} and {part.args[1]} may be meant as orthogonal; if not, declare them random"
                )
        for part in _parts(trees) if not declared else ():
            if part.op == "mul" and self.has(part.args[1]):
                left = part.args[0].args[1] if part.args[0].op == "mul" else part.args[0]
                if _stem(name_of(left)) in _MATRICES:
                    raise InputError(f"in {part}, {left} may be a matrix; if it is a number, declare the vectors")


def _function_name(application: Expr) -> str:
    return unknown_name(function_of(application).op)


def find_random(
    trees: Sequence[Expr], sorts: Sorts, integers: Collection[str], declared_events: Collection[str]
) -> Sorts:
    """The sorts with the random names. The first tree is the statement. A declaration is taken to be complete."""
    parts = _parts(trees)
    random = set(sorts.random).union(*map(_names, (member for part in parts for member in _members(part))))
    random -= sorts.events
    means = [part for part in parts if part.op in MEANS]
    if not sorts.random and means:
        random |= {name for tree in trees for name in _names(tree) if _stem(name) in _RANDOM_LETTERS}
        inside = set[str]().union(*map(_names, means)) - sorts.events - {*integers}
        bound = {part.args[1].name for part in parts if part.op in BINDERS}
        outside = _outside_means(trees[0]) | bound | {n for part in parts for n in _parameters(part)}
        terms = {name_of(part) for part in parts if part.op != "var"}
        unclear = {name for name in inside - outside if name not in _PARAMETERS or name in terms}
        random = _spread(random, trees)
        for mean in means:
            if len(candidates := _names(mean.args[0]) & unclear) == 1 and not _names(mean.args[0]) & (
                random | sorts.events
            ):
                random = _spread(random | candidates, trees)
        for name in () if declared_events else sorted(unclear - random):
            raise InputError(f"it is not clear whether {name} is random: declare all the random names")
    found = replace(sorts, random=frozenset(random))
    for mean in means:
        if not found.is_random(mean.args[0]) and not any(part.op in MEANS for part in subtrees(mean.args[0])):
            raise InputError(f"nothing in {mean} is known to be random: declare all the random names")
    return found


def _members(tree: Expr) -> Sequence[Expr]:
    """The arguments that are random by their place, if each is one name."""
    members = tree.args[1:] if tree.op in MEANS else tree.args[:1] if tree.op in ("law", "Family") else ()
    members = tree.args if tree.op in ("independent", "iid", "joint") else members
    return [member for member in members if name_of(member)]


def _parameters(tree: Expr) -> set[str]:
    """The names that a law, or a comparison with a mean, shows to be fixed."""
    has_mean = operator(tree.op).result is Sort.CONDITION and any(arg.op in MEANS for arg in tree.args)
    is_fixed = operator(tree.op).result is Sort.LAW or (
        has_mean and all(len(a.args) < 2 or a.op not in MEANS for a in tree.args)
    )
    return _outside_means(tree) if is_fixed else set()


def _outside_means(tree: Expr) -> set[str]:
    if name_of(tree) or tree.op in MEANS:
        return {name_of(tree)}
    return set[str]().union(*map(_outside_means, tree.args))


def _spread(random: set[str], trees: Sequence[Expr]) -> set[str]:
    """With each name that a hypothesis defines by a formula in random ones."""
    size = -1
    while size < (size := len(random)):
        random = random | {name for name, value in _definitions(trees[1:]) if _is_random(random, value)}
    return random


def _definitions(trees: Sequence[Expr]) -> Iterator[tuple[str, Expr]]:
    for tree in trees:
        while tree.op == "All":
            tree = tree.args[0]
        if tree.op == "==" and name_of(tree.args[0]):
            yield name_of(tree.args[0]), tree.args[1]


def _is_random(random: set[str], tree: Expr) -> bool:
    return Sorts(frozenset(random)).is_random(tree)


def named_in_subscripts(means: Sequence[Mean], names: Collection[str]) -> frozenset[str]:
    """The random names, if each mean says what it is over: by a law, or by a letter that is no parameter's."""
    letters = set(_RANDOM_LETTERS)
    for tree, subscript, _ in means:
        variables, *law = split(subscript, (r"\sim",))
        named = mentions(variables) & set(map(_stem, _names(tree)))
        if not named or not (law or named <= _RANDOM_LETTERS | _SAMPLES):
            return frozenset()
        letters |= named
    return frozenset(name for name in names if means and _stem(name) in letters)


def check_subscripts(means: Sequence[Mean], sorts: Sorts, indices: Collection[str]) -> None:
    """Refuse a subscript on a mean unless it names all that is random there, or is the same law throughout."""
    laws: dict[str, str] = {}
    for tree, subscript, head in means:
        variables, *law = split(subscript, (r"\sim",))
        random = {_stem(name) for name in _names(tree) & (sorts.random | sorts.events)}
        named = mentions(variables) & set(map(_stem, sorts.random))
        if named and not random <= named:
            raise Unreadable(f"this mean is only over {spell(variables)}: write what is held fixed after \\mid", head)
        if subscript and not named and mentions(subscript) & set(indices):
            raise Unreadable("this mean is given the past: list the earlier variables after \\mid", head)
        written = dict.fromkeys(named, spell(law[0])) if named and law else {} if named else {"": spell(subscript)}
        for key, text in written.items():
            if laws.setdefault(key, text) != text:
                raise Unreadable("these means are under different laws, and a claim has only one", head)
