"""The plain notation with unknown functions `f(x)`, unknown sequences `a[i]` and hypotheses over an index."""

from collections.abc import Collection, Iterable

from theorycheck.errors import InputError
from theorycheck.syntax.claim import SIGNS, Claim, Relation
from theorycheck.syntax.expr import CONSTANTS, Expr, node
from theorycheck.syntax.operators import ARITY, BINDERS, CALL, INDEX, SPELLINGS, unknown_name
from theorycheck.syntax.parser import Parser, Token

_BUILT_IN = frozenset((*ARITY, *BINDERS, *SPELLINGS, *CONSTANTS))


class StructuredParser(Parser):
    """Only the declared `functions` can be called, so that a misspelt name or a missing * is still an error."""

    def __init__(self, text: str, functions: Collection[str] = ()) -> None:
        super().__init__(text)
        self.functions = functions

    def hypothesis(self) -> Relation | Expr:
        """The whole text as a relation, or as a condition over an index."""
        if self.next.text != "All":
            return self.relation()
        condition = self.condition()
        self.finish()
        return condition

    def condition(self) -> Expr:
        parts = self.conjuncts()
        while self.accept("and"):
            parts += self.conjuncts()
        return parts[0] if len(parts) == 1 else node("and", *parts)

    def conjuncts(self) -> list[Expr]:
        if self.accept("All"):
            self.expect("(")
            self.descend()
            body = self.condition()
            self.nesting -= 1
            self.expect(",")
            return [self.ranging("All", body)]
        left, links = self.end(), []
        while sign := self.accept(*SIGNS):
            links.append(node(sign, left, left := self.end()))
        if not links:
            raise self.unexpected("a relation sign such as <=")
        return links

    def atom(self) -> Expr:
        token = self.next
        if token.kind != "name" or token.text in CONSTANTS or self.tokens[self.position + 1].text != "[":
            return super().atom()
        self.position += 2
        return node(token.text + INDEX, *self.arguments("]"))

    def function(self, token: Token) -> Expr:
        if token.text in self.functions:
            return node(token.text + CALL, *self.arguments(")"))
        return super().function(token)


def parse_structured(
    statement: str, given: Iterable[str] = (), integers: Iterable[str] = (), functions: Collection[str] = ()
) -> Claim:
    """A claim in this notation."""
    hypotheses = [StructuredParser(text, functions).hypothesis() for text in given]
    claim = Claim(
        StructuredParser(statement, functions).relation(),
        tuple(hypothesis for hypothesis in hypotheses if isinstance(hypothesis, Relation)),
        frozenset(integers),
        tuple(hypothesis for hypothesis in hypotheses if isinstance(hypothesis, Expr)),
    )
    check_sorts(claim)
    return claim


def check_sorts(claim: Claim) -> None:
    """Refuse a name that is used in two ways, such as a and a[i], or f(x) and f(x, y)."""
    uses = dict.fromkeys(claim.variables, "a number")
    for tree in claim.applications:
        name, count = unknown_name(tree.op), len(tree.args)
        if tree.op.endswith(CALL) and name in _BUILT_IN:
            raise InputError(f"{name} is built in; give the unknown one another name")
        kind = "a function" if tree.op.endswith(CALL) else "a sequence"
        use = f"{kind} of {count} argument{'s' * (count > 1)}"
        if uses.setdefault(name, use) != use:
            raise InputError(f"{name} is {use} in {tree}, but {uses[name]} elsewhere")
