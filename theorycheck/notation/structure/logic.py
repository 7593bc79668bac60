"""Conditions and events: comparisons, connectives, quantifiers over an index, and unions and intersections."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from theorycheck.notation.conditions import read_conditions
from theorycheck.notation.displays import MathStatement
from theorycheck.notation.names import Name, read_scripts, whole_name
from theorycheck.notation.relations_and_brackets import RELATIONS
from theorycheck.notation.spans import Span, read_spans
from theorycheck.notation.structure.families import read_family
from theorycheck.notation.structure.lexicon import QUANTIFIERS, quantified
from theorycheck.notation.structure.properties import PROPERTY_SIGNS, read_properties
from theorycheck.notation.structure.ranging import binding, ranged
from theorycheck.notation.tokens import MAX_NESTING, Cursor, Token, Tokens, Unreadable, has, spell, split
from theorycheck.syntax.claim import SIGNS, whole_relation
from theorycheck.syntax.expr import Expr, fresh, node, var
from theorycheck.syntax.traversal import substitute

if TYPE_CHECKING:
    from theorycheck.notation.structure.reader import StructureReader

_BIG = {r"\bigcup": "Any", r"\bigcap": "All", r"\cup": "Any", r"\cap": "All"}
# From the loosest to the tightest.
_CONNECTIVES = ((r"\or", r"\vee", "or"), (r"\and", r"\wedge", "and"))
_SET_SIGNS = frozenset((*_BIG, r"\setminus", r"\neg"))
_MARKS = RELATIONS | _SET_SIGNS | {r"\or", r"\and", r"\implies", *QUANTIFIERS}
_MEMBER = "member"
_GROUPS = ("(", "[", r"\{", "{")
_COMPLEMENTS = ("c", "C", r"\complement", r"\mathsf{c}", r"\mathrm{c}", r"\mathsf{C}", r"\mathrm{C}")


def is_condition(tokens: Tokens) -> bool:
    """Whether a sign shows that the tokens are true or false, and no number."""
    is_complement = spell(tokens[-2:-1]) == "^" and spell(tokens[-1:]).strip("{}") == "c"
    is_group = len(tokens) == 1 and tokens[0].text in _GROUPS
    return has(tokens, _MARKS) or is_complement or (is_group and is_condition(tokens[0].inner))


def read_condition(reader: StructureReader, tokens: Tokens, near: Token) -> Expr:
    """One condition. A comma in it means `and`."""
    return _joined("and", read_list(reader, tokens, near))


def read_list(reader: StructureReader, tokens: Tokens, near: Token) -> list[Expr]:
    """The conditions or properties that the tokens list. A quantifier at either end covers them all."""
    if not tokens:
        raise Unreadable(f"a condition is missing next to {near.text}", near)
    if reader.nesting >= MAX_NESTING:
        raise Unreadable(f"a formula is limited to {MAX_NESTING} levels of nesting", near)
    reader.nesting += 1
    try:
        if found := quantifier(tokens):
            return _quantified(reader, *found)
        trees = [tree for part in _listed(tokens) for tree in _clause(reader, part, near)]
        return [reader.placed(tree, tokens[0]) for tree in trees]
    finally:
        reader.nesting -= 1


def quantifier(tokens: Tokens) -> tuple[Token, Tokens, Tokens] | None:
    """The outermost quantifier, its range and what it covers: the first token, or else the one that comes last."""
    places = [index for index, token in enumerate(tokens) if token.text in QUANTIFIERS]
    if not places:
        return None
    index = places[0] if places[0] == 0 else places[-1]
    written, rest = quantified(tokens[index + 1 :])
    before = tokens[:index]
    if before and rest:
        return None
    while before and before[-1].text in (",", ":", r"\and"):
        before = before[:-1]
    return tokens[index], written, before or rest


def _quantified(reader: StructureReader, sign: Token, written: Tokens, body: Tokens) -> list[Expr]:
    spans, condition = read_spans(written, (), sign)
    for span in spans:
        if not is_over_index(reader, span):
            reason = f"there is no quantifier over reals or vectors such as {span.name}: state it at the points used"
            raise Unreadable(reason, sign)
    if condition:
        raise Unreadable(f"a quantifier needs a whole range, and not {spell(condition)}", sign)
    with binding(reader, spans):
        trees = read_list(reader, body, sign)
    if sign.text == r"\exists" or not has(body, PROPERTY_SIGNS):
        trees = [_joined("and", trees)]
    return [ranged(reader, QUANTIFIERS[sign.text], tree, spans, sign) for tree in trees]


def is_over_index(reader: StructureReader, span: Span) -> bool:
    """Whether a quantifier with this range is over integers."""
    return span.name in reader.vocabulary.in_subscripts if span.is_whole is None else span.is_whole


def _listed(tokens: Tokens) -> list[Tokens]:
    """The parts between those commas that follow a whole condition, unlike the one in `a, b > 0`."""
    parts: list[list[Token]] = [[]]
    pieces = split(tokens, ",")
    for count, piece in enumerate(pieces):
        latest = parts[-1]
        has_more = any(is_condition(later) or has(later, PROPERTY_SIGNS) for later in pieces[count:])
        is_whole = is_condition(latest) or has(latest, PROPERTY_SIGNS) or not is_condition(tokens)
        is_dotted = spell(piece) == r"\dots" or spell(latest[-1:]) == r"\dots"
        is_apart = is_whole and not is_dotted and (has_more or not has(latest, {"=", *PROPERTY_SIGNS}))
        if has(tokens, PROPERTY_SIGNS):
            is_apart = is_apart and (has(latest, PROPERTY_SIGNS | RELATIONS) and has(piece, RELATIONS))
        if latest and is_apart and not _share_ends(latest, piece):
            parts.append([])
        parts[-1] += [*([piece[0].said(",")] if parts[-1] and piece else []), *piece]
    return [part for part in parts if part] or [tokens]


def _share_ends(left: Tokens, right: Tokens) -> bool:
    """Whether the comma between them stands as in `0 \\le a_i, b_i \\le 1`."""
    first, second = (split(part, ("<", r"\le")) for part in (left, right))
    is_pair = len(first) == len(second) == 2 and bool(whole_name(first[1]) and whole_name(second[0]))
    return is_pair and any(token.is_digit for token in first[0][:2])


def _joined(word: str, trees: Sequence[Expr]) -> Expr:
    return trees[0] if len(trees) == 1 else node(word, *trees)


def _clause(reader: StructureReader, tokens: Tokens, near: Token) -> list[Expr]:
    if has(tokens, PROPERTY_SIGNS):
        return read_properties(reader, tokens)
    for sign in (r"\implies", r"\subseteq"):
        if len(parts := split(tokens, (sign,))) == 2:
            premise, conclusion = (read_condition(reader, part, near) for part in parts)
            return [node("or", node("not", premise), conclusion)]
    for word, symbol, op in _CONNECTIVES:
        is_logical = all(map(is_condition, split(tokens, (word, symbol)))) or not has(tokens, RELATIONS)
        if len(parts := split(tokens, (word, symbol) if is_logical else (word,))) > 1:
            return [node(op, *(tree for part in parts for tree in _links(reader, op, part, near)))]
    if spell(tokens[-2:]) in (r"=\emptyset", r"=\varnothing"):
        return [node("not", read_condition(reader, tokens[:-2], near))]
    if has(tokens, RELATIONS) and tokens[0].text != r"\neg":
        return _comparisons(reader, tokens)
    return [_event(reader, tokens, near)]


def _links(reader: StructureReader, op: str, tokens: Tokens, near: Token) -> Sequence[Expr]:
    """The links of a chain join the conditions beside them. A bracket keeps a condition whole."""
    tree = read_condition(reader, tokens, near)
    return tree.args if tree.op == op == "and" and has(tokens, RELATIONS) else [tree]


def _comparisons(reader: StructureReader, tokens: Tokens) -> list[Expr]:
    statement = MathStatement(tokens)
    if statement.signs[-1].text == r"\notin":
        inside = [token.said(r"\in") if token is statement.signs[-1] else token for token in tokens]
        return [node("not", _joined("and", _comparisons(reader, inside)))]
    for side in statement.sides[: -1 if statement.signs[-1].text == "=" else None]:
        if has(side, (r"\dots",)):
            return _for_each(reader, tokens, side)
    if pair := _two_values(reader, statement):
        return pair
    found = read_conditions(reader, statement)
    if not all(symbol in SIGNS for relation in found.relations for symbol in relation.symbols):
        raise Unreadable("a structured claim needs its constants written in", statement.signs[0])
    wholes = [whole_relation(var(name)).condition for name in sorted(found.integers)]
    if not found.relations and not wholes:
        raise Unreadable(f"{spell(tokens)} declares a name, and stands only alone among the hypotheses", tokens[0])
    return [*(relation.condition for relation in found.relations), *wholes]


def _for_each(reader: StructureReader, tokens: Tokens, listed: Tokens) -> list[Expr]:
    """A comparison in which one side is a list such as `a_1, \\dots, a_n`."""
    start = tokens.index(listed[0])
    blank = listed[0].holding(r"\mathit", [Token(letter) for letter in _MEMBER])
    condition = _joined("and", _comparisons(reader, [*tokens[:start], blank, *tokens[start + len(listed) :]]))

    def at(member: Expr) -> Expr:
        if member.op != "Family":
            return substitute(condition, {_MEMBER: member})
        term, bound, *ends = member.args
        index = fresh(bound.name, condition.free | member.free)
        return node("All", at(substitute(term, {bound.name: index})), index, *ends)

    return list(map(at, read_family(reader, listed, listed[0])))


def _two_values(reader: StructureReader, statement: MathStatement) -> list[Expr]:
    """`x \\in \\{a, b\\}` and `x \\in \\{\\pm 1\\}`, for a term of a sequence or a variable."""
    sign, group = statement.signs[0], statement.tokens[-1]
    if sign.text != r"\in" or statement.sides[1] != [group] or group.text != r"\{" or has(group.inner, (r"\dots",)):
        return []
    if spell(group.inner[:1]) == r"\pm":
        size = reader.expression(group.inner[1:], group)
        values = [node("neg", size), size]
    else:
        values = [reader.expression(part, group) for part in split(group.inner, ",")]
    members = [reader.expression(part, sign) for part in split(statement.sides[0], ",")]
    return [_joined("or", [node("==", member, value) for value in values]) for member in members]


def _event(reader: StructureReader, tokens: Tokens, near: Token) -> Expr:
    signs = [index for index, token in enumerate(tokens) if _is_infix(tokens, index)]
    if signs:
        kinds = {tokens[index].text for index in signs}
        if len(kinds) > 1 or (kinds == {r"\setminus"} and len(signs) > 1):
            raise Unreadable("write brackets that show which of these operations comes first", tokens[signs[1]])
        cuts = zip([-1, *signs], [*signs, len(tokens)], strict=True)
        first, *others = (read_condition(reader, tokens[low + 1 : high], near) for low, high in cuts)
        others = [node("not", others[0])] if kinds == {r"\setminus"} else others
        return node("or" if kinds == {r"\cup"} else "and", first, *others)
    cursor, head = Cursor(tokens, 1), tokens[0]
    if head.text == r"\neg":
        return node("not", read_condition(reader, tokens[1:], head))
    if head.text in _BIG:
        limits = read_scripts(cursor, Name(""))
        spans, condition = read_spans(limits.subscript, limits.power, head)
        if condition:
            raise Unreadable(f"only a sum may have a condition such as {spell(condition)}", head)
        with binding(reader, spans):
            body = read_condition(reader, tokens[cursor.position :], head)
        return ranged(reader, _BIG[head.text], body, spans, head)
    if (inner := _complemented(reader, tokens)) is not None:
        return node("not", read_condition(reader, inner, head))
    if len(tokens) == 1 and head.text in _GROUPS:
        return read_condition(reader, head.inner, head)
    if whole_name(tokens) is None:
        raise Unreadable(f"{spell(tokens)} is no event: expected a relation sign such as \\le", head)
    return reader.expression(tokens, near)


def _is_infix(tokens: Tokens, index: int) -> bool:
    is_big = spell(tokens[index + 1 : index + 2]) in ("_", "^")
    return tokens[index].text in (r"\cup", r"\cap", r"\setminus") and not is_big


def _complemented(reader: StructureReader, tokens: Tokens) -> Tokens | None:
    """The A of `A^c` or `\\bar A`."""
    if len(tokens) > 2 and tokens[-2].text == "^" and spell(Cursor(tokens[-1:]).argument()) in _COMPLEMENTS:
        return tokens[:-2]
    is_declared = str(whole_name(tokens)) in reader.vocabulary.named_whole
    return tokens[1:] if tokens[0].text == r"\bar" and not is_declared else None
