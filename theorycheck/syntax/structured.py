"""The plain notation with sequences, conditions, random variables, vectors and unknown functions.

Numbers, vectors and conditions share one grammar. `sorts.py` then says whether the parts fit together.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from theorycheck.errors import InputError
from theorycheck.syntax.claim import SIGNS, Claim, Relation, as_relation
from theorycheck.syntax.expr import CONSTANTS, Expr, node
from theorycheck.syntax.operators import (
    ARITY,
    ASYMPTOTIC,
    BINDERS,
    CALL,
    CLASSES,
    INDEX,
    ITSELF,
    LAWS,
    OPERATORS,
    SCALAR,
    SPELLINGS,
    Sort,
    unknown_name,
)
from theorycheck.syntax.parser import ASYMPTOTIC_SIGNS, ParseError, Parser, Token
from theorycheck.syntax.sorts import NUMBERS, SortError, Sorts, applied, is_application
from theorycheck.syntax.traversal import subtrees

# The operators beyond the scalar ones that are written `name(...)`.
WORDS = frozenset(filter(str.isidentifier, OPERATORS)) - SCALAR - ASYMPTOTIC
WORDS -= {"and", "or", "not", "Family", "joint", "at"}
_BUILT_IN = frozenset((*ARITY, *(BINDERS - ASYMPTOTIC), *SPELLINGS, *CONSTANTS, *WORDS))
# What a claim may state. A law, independence or a class of functions can be assumed, and is never put to the search.
PROVABLE = (Sort.CONDITION,)
ASSUMABLE = (Sort.CONDITION, Sort.PROPERTY)


class StructuredParser(Parser):
    """Only the declared `functions` can be called, so that a misspelt name or a missing * is still an error."""

    def __init__(self, text: str, functions: Collection[str] = (), vectors: Collection[str] = ()) -> None:
        super().__init__(text)
        self.functions, self.vectors = functions, frozenset(vectors)
        self.columns: dict[Expr, int] = {}

    def trees(self) -> list[Expr]:
        """The whole text, as trees of any sort that commas separate."""
        if sign := next((token for token in self.tokens if token.text in ASYMPTOTIC_SIGNS), None):
            raise self.error(f"{sign.text} needs a claim about real variables alone; write its constant in", sign)
        trees = self.family()
        self.finish()
        return trees

    def tree(self) -> Expr:
        """The whole text, as one tree of any sort."""
        first, *others = self.trees()
        if others:
            raise ParseError("expected one formula, not a list", self.text, self.columns.get(others[0], 1))
        return first

    def relation(self) -> Relation:
        """The whole text, as the relation that states it."""
        if any(token.text in ASYMPTOTIC_SIGNS for token in self.tokens):
            return super().relation()
        return as_relation(self.tree())

    def inner(self) -> Expr:
        # A bracket takes twice the stack here that it takes in a scalar formula, so it counts twice.
        self.descend()
        tree = self._joined("or", lambda: self._joined("and", self.negation))
        self.nesting -= 1
        return tree

    def _joined(self, word: str, part: Callable[[], Expr]) -> Expr:
        start, parts = self.next, list[Expr]()
        while not parts or self.accept(word):
            opening, tree = self.position, part()
            # The links of a chain join the conditions beside them. A bracket of its own keeps a condition whole.
            is_chain = tree.op == word and not self._is_one_bracket(opening)
            parts += tree.args if is_chain else [tree]
        return self._placed(parts[0] if len(parts) == 1 else node(word, *parts), start)

    def _is_one_bracket(self, opening: int) -> bool:
        """Whether the tokens from this position up to the next one are a single pair of brackets and its content."""
        depth = 0
        for token in self.tokens[opening : self.position - 1]:
            depth += (token.text == "(") - (token.text == ")")
            if depth <= 0:
                return False
        return True

    def negation(self) -> Expr:
        if self.accept("not"):
            self.descend()
            tree = node("not", self.negation())
            self.nesting -= 1
            return tree
        start, left, links = self.next, self.end(), []
        while sign := self.accept(*SIGNS):
            links.append(self._placed(node(sign, left, left := self.end()), start))
        return node("and", *links) if len(links) > 1 else links[0] if links else left

    def term(self) -> Expr:
        start = self.next
        return self._placed(super().term(), start)

    def sum(self) -> Expr:
        start = self.next
        return self._placed(super().sum(), start)

    def _placed(self, tree: Expr, start: Token) -> Expr:
        self.columns.setdefault(tree, start.column)
        return self.shallow(tree)

    def size(self, tree: Expr) -> Expr:
        """Single or double bars around a vector give its length."""
        if tree.op == "norm":
            return tree
        try:
            is_vector = Sorts(vectors=self.vectors).of(tree) is Sort.VECTOR
        except SortError:
            is_vector = True
        return node("norm", tree) if is_vector else super().size(tree)

    def atom(self) -> Expr:
        token = self.next
        if self.accept("["):
            return node("joint", *self._closed(self.family(), "]"))
        if token.kind != "name" or token.text in CONSTANTS:
            return self._placed(super().atom(), token)
        before = [earlier.text for earlier in self.tokens[max(0, self.position - 2) : self.position]]
        is_named = len(before) == 2 and before[0] in (*CLASSES, "grad") and before[1] == "("
        if not is_named and self.tokens[self.position + 1].text != "[":
            return self._placed(super().atom(), token)
        self.position += 1
        indices = self.arguments("]") if self.accept("[") else []
        if not is_named and not self.accept("("):
            return self._placed(node(token.text + INDEX, *indices), token)
        if token.text not in self.functions:
            raise self.error(f"{token.text} is not declared among the functions", token)
        function = node(token.text + ITSELF, *indices)
        return function if is_named else self._placed(applied(function, *self._closed([self.inner()], ")")), token)

    def function(self, token: Token) -> Expr:
        name = token.text
        if name in self.functions:
            return node(name + CALL, *self.arguments(")"))
        if name == "law":
            return self._law()
        if name not in WORDS:
            return super().function(token)
        args = [] if self.next.text == ")" else self.family()
        self.expect(")")
        is_ranged = len(args) == 1 and args[0].op == "Family"
        if name in BINDERS and is_ranged:
            return node(name, *args[0].args)
        if name in SPELLINGS and len(args) > 1:
            return self.extreme(SPELLINGS[name], args)
        if name in BINDERS:
            raise self.error(f"{name} is written {name}(body, (i, lo, hi))", token)
        if OPERATORS[name].is_variadic and not args:
            raise self.error(f"{name} needs an argument", token)
        return node(name, *args)

    def _law(self) -> Expr:
        variable = self.inner()
        self.expect(",")
        if self.next.text not in LAWS:
            raise self.error(f"expected one of the laws {', '.join(LAWS)}")
        return node("law", variable, *self._closed(self.family(), ")"))

    def family(self) -> list[Expr]:
        """Arguments, where a range repeats the one before it."""
        start, members = self.next, [self.inner()]
        while self.accept(","):
            following = [token.text for token in self.tokens[self.position : self.position + 3]]
            if following[::2] == ["(", ","]:
                members[-1] = self._placed(self.ranging("Family", members[-1]), start)
            else:
                members.append(self.inner())
        return members

    def _closed(self, trees: list[Expr], closing: str) -> list[Expr]:
        self.expect(closing)
        return trees


def parse_structured(
    statement: str,
    given: Iterable[str] = (),
    integers: Iterable[str] = (),
    functions: Collection[str] = (),
    sorts: Sorts = NUMBERS,
) -> Claim:
    """A claim in this notation. One text may hold several hypotheses, with commas between."""
    first, *others = parsers = [StructuredParser(text, functions, sorts.vectors) for text in (statement, *given)]
    try:
        hypotheses = [tree for parser in others for tree in parser.trees()]
        return structured_claim(first.relation(), hypotheses, integers, sorts)
    except SortError as error:
        parser = next((parser for parser in parsers if error.tree in parser.columns), None)
        if parser is None:
            raise
        raise ParseError(error.reason, parser.text, parser.columns[error.tree]) from None


def structured_claim(
    statement: Relation,
    hypotheses: Iterable[Expr],
    integers: Iterable[str] = (),
    sorts: Sorts = NUMBERS,
    stated: tuple[Sort, ...] = PROVABLE,
) -> Claim:
    """The claim with these conditions for hypotheses. Raises `InputError` if its parts do not fit together."""
    relations = {tree: as_relation(tree) for tree in hypotheses}
    given = tuple(relation for tree, relation in relations.items() if relation.indicated is not tree)
    conditions = tuple(tree for tree, relation in relations.items() if relation.indicated is tree)
    claim = Claim(statement, given, frozenset(integers), conditions, sorts)
    _check_names(claim)
    parts = [part for tree in claim.trees for part in subtrees(tree)]
    claim = replace(claim, sorts=sorts.with_domains(filter(is_application, parts)))
    _check_sorts(claim, stated)
    return claim


def _check_sorts(claim: Claim, stated: tuple[Sort, ...]) -> None:
    """Refuse a claim whose statement is of another sort, or with a hypothesis that is no condition or property."""
    for relation in (claim.statement, *claim.given):
        if relation.indicated is not None:
            _check_condition(claim.sorts, relation.indicated, stated if relation is claim.statement else PROVABLE)
            continue
        for left, symbol, right in relation.links():
            claim.sorts.of(node(symbol if symbol in SIGNS else "<=", left, right))
    for condition in claim.conditions:
        _check_condition(claim.sorts, condition, ASSUMABLE)


def _check_condition(sorts: Sorts, tree: Expr, allowed: tuple[Sort, ...]) -> None:
    if (sort := sorts.of(tree)) not in allowed:
        wanted = "stands only among the hypotheses" if sort is Sort.PROPERTY else "needs a relation sign such as <="
        raise SortError(tree, f"{tree} is {sort.value}, and {wanted}")


def _check_names(claim: Claim) -> None:
    """Refuse a name that is used in two ways, such as a and a[i], or f(x) and f(x, y)."""
    sorts, uses = claim.sorts, dict.fromkeys(claim.variables, "written alone")
    for tree in claim.applications:
        name, use = unknown_name(tree.op), _use(tree)
        if not tree.op.endswith(INDEX) and name in _BUILT_IN:
            raise InputError(f"{name} is built in; give the unknown one another name")
        if uses.setdefault(name, use) != use:
            raise InputError(f"{name} is {use} in {tree}, but {uses[name]} elsewhere")
    kinds = {"an integer": claim.integers, "a vector": sorts.vectors, "an event": sorts.events}
    misdeclared = (sorts.random | sorts.vectors | sorts.events).intersection(claim.functions)
    for name in sorted(claim.names):
        found = [kind for kind, names in kinds.items() if name in names]
        if name in misdeclared:
            raise InputError(f"the function {name} has real values, and is not random")
        if len(found) > 1:
            raise InputError(f"{name} cannot be both {found[0]} and {found[1]}")


def _use(tree: Expr) -> str:
    count = len(tree.args)
    if tree.op.endswith(INDEX):
        return f"a sequence of {count} argument{'s' * (count > 1)}"
    if tree.op.endswith(ITSELF) and count:
        return f"a sequence of functions with {count} ind{'ices' if count > 1 else 'ex'}"
    return f"a function of {max(count, 1)} argument{'s' * (count > 1)}"
