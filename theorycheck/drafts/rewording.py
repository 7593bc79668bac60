"""Formulas that authors write in a shorthand, in the plain form that says the same."""

import re
from collections.abc import Iterator

from theorycheck.notation.displays import MathStatement
from theorycheck.notation.names import mentions, whole_name
from theorycheck.notation.relations_and_brackets import COMPARISONS, LIMIT_ARROW, RELATIONS
from theorycheck.notation.tidy import tidy
from theorycheck.notation.tokens import Token, Tokens, has, spell, split, tokenize
from theorycheck.notation.vocabulary import defined_name

_LISTED_TERMS = re.compile(
    r"(?P<stem>(?:\\[A-Za-z]+|[A-Za-z]))_\{?[01]\}?(?P<sign>,|<|>|\\le|\\ge) ?(?:(?P=stem)_\{?[12]\}?(?P=sign) ?)*"
    r"\\dots(?:(?P=sign)? ?(?=(?P=stem)_)|$|(?=[<>]|\\[lg]e|\\in))"
)
# Sets of numbers, each as one that is read and that has the same members.
_SAME_SETS = {
    r"\\mathbb\{R\}(\^\{(\+\*|\*\+)\}|_\{?\*\}?\^\{?\+\}?|\^\{?\+\}?_\{?\*\}?)": r"(0,\\infty)",
    r"\\mathbb\{N\}(\\setminus|-)\\\{0\\\}": r"\\mathbb{N}^*",
    r"\\mathbb\{N\}\\cup\\\{0\\\}": r"\\mathbb{N}_0",
    r"\\llbracket ?([^,;]+)[,;]([^,;]+)\\rrbracket|\[\[([^,;]+)[,;]([^,;]+)\]\]": r"\\{\1\3,\\dots,\2\4\\}",
    r"\[([^,;:]+?)(?::|\.\.|\\dots ?)([^,;:]+)\]": r"\\{\1,\\dots,\2\\}",
}
_FROM_A_SYMBOL = re.compile(r"\\\{([^,]*[A-Za-z][^,]*),(?:[^,]+,)?\\dots,? ?([^,]+)\\\}")
_SIGNS = re.compile(r"\\\{(-1,\+?1|\+?1,-1|\\pm1)\\\}")


def written(latex: str, place: Token) -> list[Token]:
    """The tidied tokens of a text, all in this place."""
    return tidy([place.said(token.text)._replace(gap=token.gap) for token in tokenize(latex)])


def in_plain_form(statement: MathStatement) -> Iterator[MathStatement]:
    """The statement with `\\mapsto` and `\\equiv` as equations, and cut before each arrow that is then a `\\lim`."""
    if not has(statement.signs, (r"\mapsto", r"\equiv", LIMIT_ARROW)):
        yield statement
        return
    tokens = _with_equation(statement)
    start = side = 0
    head: Tokens = ()
    for index, token in enumerate(tokens):
        if token.text == LIMIT_ARROW and token.inner and index > side:
            if side > start or head:
                yield MathStatement([*head, *tokens[start:index]])
            limit = token.said(r"\lim"), token.said("_"), token.holding("{", token.inner)
            head, start = [*limit, token.holding("(", tokens[side:index], ")"), token.said("=")], index + 1
        if token.text in RELATIONS:
            side = index + 1
    yield MathStatement([*head, *tokens[start:]])


def without_skipped_sides(statement: MathStatement) -> MathStatement:
    """`a \\le b` for the chain `a \\le \\dots \\le b`, whose middle is left to the reader."""
    tokens = list(statement.tokens)
    for index in reversed(range(1, len(tokens) - 1)):
        if tokens[index].text in (r"\dots", r"\vdots"):
            before, after = tokens[index - 1], tokens[index + 1]
            if before.text in COMPARISONS and after.text in COMPARISONS and before.text in ("=", after.text):
                del tokens[index - 1 : index + 1]
    return MathStatement(tokens) if len(tokens) < len(statement.tokens) else statement


def _with_equation(statement: MathStatement) -> Tokens:
    """`f(x) := y` for `f: x \\mapsto y`, and `a = b` for `a \\equiv b` if that is no congruence."""
    if not has(statement.signs[:1], (r"\mapsto", r"\equiv")):
        return statement.tokens
    sign, left = statement.signs[0], statement.sides[0]
    rest = statement.tokens[len(left) + 1 :]
    if sign.text == r"\equiv":
        is_equation = defined_name(left) and mentions(rest) and "mod" not in spell(rest)
        return [*left, sign.said("="), *rest] if is_equation else statement.tokens
    name, *parameters = split(left, ":")
    if len(parameters) != 1 or not parameters[0] or not name:
        return statement.tokens
    bracket = parameters[0][0] if has(parameters[0][:1], "(") else sign.holding("(", parameters[0], ")")
    return [*name, bracket, sign.said(":="), *rest] if defined_name([*name, bracket]) else statement.tokens


def with_general_term(tokens: Tokens) -> Tokens:
    """`a_1, a_i, a_n` for `a_1, \\dots, a_n`, and the same in a monotone chain."""
    if not has(tokens, (r"\dots",)):
        return tokens
    latex, count = _LISTED_TERMS.subn(_general_term, spell(tokens))
    return written(latex, tokens[0]) if count and "?" not in latex else tokens


def _general_term(terms: re.Match[str]) -> str:
    first = terms[0].partition(r"\dots")[0]
    goes_on = terms.string.startswith(terms["stem"], terms.end())
    return f"{first} {terms['stem']}_i{terms['sign'] * goes_on} "


def memberships(statement: MathStatement) -> list[MathStatement]:
    """Statements that are read and together say what this one does, if it puts symbols in a set of another form."""
    if spell(statement.signs) != r"\in":
        return [statement]
    (left, right), sign = statement.sides, statement.signs[0]
    members = split(left[0].inner if len(left) == 1 and left[0].text == "(" else left, ",")
    factors = split(right, (r"\cdot",))
    if spell(right[-2:]) in (f"^{len(members)}", f"^{{{len(members)}}}"):
        factors = [right[:-2]] * len(members)
    is_tuple = len(members) > 1 and len(left) == 1
    if is_tuple and len(factors) == len(members) and all(map(whole_name, members)):
        pairs = zip(members, factors, strict=True)
        return [each for member, factor in pairs for each in _in_one_set(member, sign, factor)]
    return _in_one_set(left, sign, right)


def _in_one_set(left: Tokens, sign: Token, right: Tokens) -> list[MathStatement]:
    latex = spell(right)
    for pattern, same in _SAME_SETS.items():
        if match := re.fullmatch(pattern, latex):
            latex = match.expand(same)
            right = written(latex, sign)
    names = spell(left)
    if ends := _FROM_A_SYMBOL.fullmatch(latex):
        texts = [rf"{names}\in\mathbb{{Z}}", rf"{ends[1]}\le {names}\le {ends[2]}"]
    elif _SIGNS.fullmatch(latex):
        texts = [rf"{names}\in\mathbb{{Z}}", rf"-1\le {names}\le1", rf"{names}\ne0"]
    else:
        return [MathStatement([*left, sign, *right])]
    return [MathStatement(written(text, sign)) for text in texts]
