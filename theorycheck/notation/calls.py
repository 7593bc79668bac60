"""The plain notation with further functions, which the caller defines, and lists of hypotheses in it."""

from collections.abc import Collection, Iterable

from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import Expr, node
from theorycheck.syntax.operators import CALL, OPERATORS
from theorycheck.syntax.parser import ParseError, Parser, Token, parse_relation


def defined_call(name: str, arguments: Iterable[Expr]) -> Expr:
    """A call of a function that the caller defines. If an operator has that name too, the node is told apart."""
    return node(name + CALL if name in OPERATORS else name, *arguments)


def parse_with_calls(text: str, functions: Collection[str]) -> Expr | Relation:
    """A formula or a relation, in which a call of one of these functions is a node with its name."""
    return _Calls(text, functions).whole()


def parse_hypotheses(text: str) -> list[Relation]:
    """The relations that commas or `and` separate."""
    depth, start, found = 0, 0, list[Relation]()
    tokens = Parser(text).tokens
    for before, token in zip([tokens[0], *tokens], tokens, strict=False):
        depth += (token.text == "(") - (token.text == ")")
        is_grouping = before.kind == "number" and text[token.column : token.column + 1].isdigit()
        if token.kind != "end" and (depth or token.text not in (",", "and") or is_grouping):
            continue
        try:
            found.append(parse_relation(text[start : token.column - 1]))
        except ParseError as error:
            raise ParseError(error.reason, text, start + error.column) from None
        if len(found) > 1 and text[start - 1] == "," and _may_share_ends(*found[-2:]):
            raise ParseError("the bounds around this comma may be for both names: write each chain whole", text, start)
        start = token.column - 1 + len(token.text)
    return found


def _may_share_ends(first: Relation, second: Relation) -> bool:
    """Whether the two stand as in `0 < p, q < 1`."""
    (lower, left, *_), right = first.sides, second.sides[0]
    are_single = len(first.symbols) == len(second.symbols) == 1 and {*first.symbols, *second.symbols} <= {"<", "<="}
    return are_single and not lower.free and left.op == right.op == "var" and left is not right


class _Calls(Parser):
    def __init__(self, text: str, functions: Collection[str]) -> None:
        super().__init__(text)
        self.defined = functions

    def function(self, token: Token) -> Expr:
        if token.text not in self.defined:
            return super().function(token)
        arguments = [self.sum()]
        while self.accept(","):
            arguments.append(self.sum())
        self.expect(")")
        return defined_call(token.text, arguments)
