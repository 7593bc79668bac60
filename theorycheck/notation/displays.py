"""The rows and columns of a display, sorted into statements and the words between them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from theorycheck.notation.relations_and_brackets import COMPARISONS, RELATIONS, TEXTS
from theorycheck.notation.tokens import SPACED, Token, Tokens, commands, has, spell, split
from theorycheck.notation.vocabulary import Usage

_OPERATORS = frozenset(("+", "-", "/", "*")) | commands("cdot wedge vee pm mp")
_SIGNS = RELATIONS | _OPERATORS
_LOOKAHEAD = 300
_CONNECTIVES = commands("forall exists implies iff therefore because")
_AFTER_FULL_STOP = _SIGNS | _CONNECTIVES | TEXTS | {"&", r"\quad", ".", ",", ";", "?"}
_MAY_BREAK = _CONNECTIVES | TEXTS | {"&", r"\quad", r"\mathrm", *".,;:"}
_WORDS = re.compile(
    r"and|or|for|if|then|so|where|when|whenever|with|since|as|by|but|hence|thus|provided|otherwise|iff|on|at|while"
    r"|because|therefore|using|unless|else"
    r"|i\.e\.,?|a\.s\.?|s\.t\.?|w\.h\.p\.?|w\.p\.?|[(\[].*|.*[,.;:]",
    re.IGNORECASE,
)
# A text with one of these words is no name of a quantity.
_PROSE_WORDS = re.compile(
    r"\b(and|or|for|if|then|so|where|when|with|since|as|by|but|hence|thus|therefore|which|is|are|we|that|using|from|to)\b"
    r"|\$|[,.;:]\s*$|^\W*$",
    re.IGNORECASE,
)
_LABEL = re.compile(r"[(\[]([IVX]+|[ivx]+|[A-Za-z]|\d+(\.\d+)?|\*+|\\dagger)[)\]]")
_REASON = re.compile(r" *(by|apply|applying|using|since|because|from|due|lemma|definition) ", re.IGNORECASE)
_LONGEST_LABEL = 4
_TYPED_WORDS = re.compile(r"w\.(h\.)?p\.?|a\.s\.?|s\.t\.?|i\.e\.?")
_DOTS = commands("dots vdots")
_ALIGNED = re.compile(
    r"\\begin\{(equation|displaymath|math|dmath|empheq|(fl|xx?)?align(ed)?(at)?|gather(ed)?|multline(d)?|split|(IEEE)?eqnarray"
    r"|array|subequations)\}"
)


class MathStatement:
    """One formula of a display, on one line: a chain of relations, or an expression. `sides` lie around `signs`."""

    def __init__(self, tokens: Tokens = ()) -> None:
        self.tokens = list(tokens)
        self.signs = [token for token in tokens if token.text in RELATIONS]
        self.sides = split(tokens, RELATIONS)

    def append(self, token: Token) -> None:
        """Add a token at the end."""
        self.tokens.append(token)
        if token.text in RELATIONS:
            self.signs.append(token)
            self.sides.append([])
        else:
            self.sides[-1].append(token)

    @cached_property
    def usage(self) -> Usage:
        """How the finished formula uses its symbols."""
        return Usage(self.tokens)

    @property
    def wants_operand(self) -> bool:
        """Whether it ends with a sign that is no script, as the star in `x^*` is."""
        return self.tokens[-1].text in _SIGNS and not has(self.tokens[-2:-1], "^_")

    @property
    def is_complete(self) -> bool:
        """Whether it holds a relation and could end here."""
        return bool(self.signs) and not self.wants_operand


def is_display(environment: str) -> bool:
    """Whether the environment holds formulas in rows."""
    return bool(_ALIGNED.fullmatch(f"\\begin{{{environment}}}")) and environment not in ("subequations", "array")


def arrange(tokens: Tokens) -> list[MathStatement | Token]:
    """The statements of a tidied display in order, with the text, punctuation and connectives between them."""
    display = _Display()
    for row in split(list(_unwrapped(tokens)), ("\\\\",)):
        display.add_row(_with_typed_words(row))
    return display.parts


def _unwrapped(tokens: Tokens) -> Iterator[Token]:
    for token in tokens:
        if _ALIGNED.fullmatch(token.text) and (has(token.inner, RELATIONS) or "array" not in token.text):
            yield from _unwrapped(token.inner)
        elif token.text == r"\intertext":
            yield from (token.said("\\\\"), token, token.said("\\\\"))
        else:
            yield token


def _with_typed_words(row: list[Token]) -> list[Token]:
    """The row with an abbreviation such as `a.s.` as a text, if it is typed as letters after a space."""
    if not has(row, "."):
        return row
    for index, token in enumerate(row):
        is_spaced = index and (token.gap == SPACED or row[index - 1].text in ("&", r"\quad", ","))
        if is_spaced and (found := _TYPED_WORDS.match("".join(each.text for each in row[index : index + 6]))):
            end = index + len(found[0])
            return [*row[:index], token.holding(r"\text", row[index:end]), *row[end:]]
    return row


def _is_label(token: Token) -> bool:
    return token.text == r"\eqref" or bool(_LABEL.fullmatch(spell(token.inner)))


def _may_be_quantity(token: Token) -> bool:
    """Whether a text could name a quantity, as "total loss" and the label (II) do."""
    if _is_label(token):
        return True
    is_prose = _PROSE_WORDS.search(_words(token.inner)) or _WORDS.fullmatch(spell(token.inner))
    return token.text != r"\intertext" and not is_prose


def _is_prose(token: Token) -> bool:
    if token.text not in TEXTS and token.text != r"\mathrm":
        return False
    words = spell(token.inner).strip("~")
    if token.text in (r"\eqref", r"\intertext"):
        return True
    several = token.text in TEXTS and any(part.gap or part.text in ("$", "~") for part in token.inner[1:])
    return several or not words or bool(_WORDS.fullmatch(words))


def _is_remark(token: Token) -> bool:
    """Whether brackets hold words or a label, such as `(\\text{by Jensen})` or `(*)`."""
    if token.text not in ("(", "["):
        return False
    is_typed = re.match(r"[A-Za-z][a-z]{4}|by[A-Z\\]", spell(token.inner)) or _LABEL.fullmatch(spell([token]))
    return (
        bool(is_typed or _REASON.match(_words(token.inner)))
        or any(map(_is_prose, token.inner))
        or has(token.inner[:1], TEXTS)
    )


def _opens_with_reason(row: Tokens) -> bool:
    """Whether a row of a chain has its reason in brackets before its aligned sign. A label is a left side."""
    rest = [token.text for token in row[1:4] if token.text != r"\quad"]
    if len(rest) < 2 or row[0].text != "(" or rest[0] != "&" or rest[1] not in COMPARISONS:
        return False
    texts = (token for token in row[0].inner if token.text in TEXTS and token.text != r"\eqref")
    return has(row[0].inner, RELATIONS) or any(len(token.inner) > _LONGEST_LABEL for token in texts)


def _closes_with_reason(row: Tokens, index: int) -> bool:
    """Whether the row ends here with a bracket that starts as a reason does."""
    token = row[index]
    return token.text == "(" and index == len(row) - 1 and bool(_REASON.match(_words(token.inner)))


def _words(tokens: Tokens) -> str:
    """The tokens as they are typed, with those of a text in its place."""
    return "".join(" " * bool(t.gap) + (_words(t.inner) if t.text in TEXTS else t.text) for t in tokens)


def _may_go_on(rest: Tokens) -> bool:
    """Whether what follows a wide space has no relation and no words, and so may belong to the statement before."""
    return not has(rest, RELATIONS) and not any(map(_is_prose, rest))


class _Display:
    def __init__(self) -> None:
        self.parts: list[MathStatement | Token] = []
        self.current: MathStatement | None = None
        # The statement that a row which starts with a sign goes on with.
        self.chain: MathStatement | None = None

    def add_row(self, row: Tokens) -> None:
        if self.chain is not None and self.chain.is_complete and _opens_with_reason(row):
            row = [*row[1:], row[0].said(r"\quad"), row[0]]
        content = [token for token in row if token.text not in ("&", r"\quad")]
        if not content:
            return
        doubt = self._resume(row, content)
        columns, pause, begun = 0, False, False
        for index, token in enumerate(row):
            pause = pause or _closes_with_reason(row, index)
            if begun and not pause and self.current and token.text not in _MAY_BREAK and token.gap != SPACED:
                self.current.append(token)
                continue
            complete = begun and self.current is not None and self.current.is_complete
            if token.text == "&":
                columns += 1
                self._next_column(columns, complete)
            elif token.text == r"\quad":
                pause = True
            elif complete and self._ends_quantifier(row, index):
                self.current = self.chain = None
                self._add(token, doubt=False)
            elif (
                self._is_words(row, index, pause and complete or columns > 1 and self.current is None)
                or token.text in _CONNECTIVES
                or self._ends_statement(row, index)
            ):
                self._interrupt(token)
                doubt = False
            elif (pause and complete or self.current is None) and self._add_aside(token, row[index + 1 :]):
                self.current = None
            else:
                if pause and complete and token.text not in _SIGNS:
                    doubt = _may_go_on(row[index:])
                    self.current = self.current if doubt else None
                self._add(token._replace(gap=SPACED) if pause else token, doubt)
                pause, begun, doubt = False, True, False

    def _is_words(self, row: Tokens, index: int, is_set_apart: bool) -> bool:
        """Whether a text is prose. It is a quantity where one is wanted, and a remark if set apart at a row's end."""
        token = row[index]
        if token.text not in TEXTS and token.text != r"\mathrm":
            return False
        after = next((each.text for each in row[index + 1 :] if each.text not in ("&", r"\quad")), "")
        if not _is_prose(token):
            return is_set_apart and after in ("", ".", ",") and len(token.inner) > 2
        if self.current is None:
            is_wanted = after in _SIGNS and not is_set_apart
        else:
            is_wanted = (
                self.current.wants_operand
                and (after in _SIGNS or after in ("", ".", ","))
                and row[index - 1].text != r"\quad"
            )
        return not (is_wanted and _may_be_quantity(token))

    def _ends_quantifier(self, row: Tokens, index: int) -> bool:
        """Whether a small space is all that parts `\\forall x > 0` from the relation that starts here."""
        is_quantified = any(isinstance(p, Token) and p.text in (r"\forall", r"\exists") for p in self.parts[-2:-1])
        token = row[index]
        starts_operand = token.text not in _AFTER_FULL_STOP and token.text not in (":", "^", "_")
        is_apart = token.gap == SPACED and row[index - 1].text not in (",", r"\quad")
        return is_quantified and starts_operand and is_apart and has(row[index:], COMPARISONS)

    def _next_column(self, count: int, is_complete: bool) -> None:
        """The first & of a row aligns its chain, and a later one ends a statement that is complete."""
        if count > 1 and is_complete:
            self.current = None
        elif count == 1 and self.current is not None:
            self.chain = self.current

    def _interrupt(self, token: Token) -> None:
        """End the statement at words, punctuation or a connective."""
        self.parts.append(token)
        self.current = None
        if token.text in (r"\implies", r"\iff"):
            self.chain = None

    def _resume(self, row: Tokens, content: Tokens) -> bool:
        """Choose the statement that the row goes on with, if any. True if the choice is only a guess."""
        first = content[0].text
        is_left_out = (
            self.current is not None and self.current.tokens[0].text in _DOTS and len(self.current.tokens) == 1
        )
        if (first in _DOTS and len(content) == 1 and not (self.chain and self.chain.wants_operand)) or (
            is_left_out and first not in _SIGNS
        ):
            self.current = self.chain = None
            return False
        if self.chain is not None and (self.chain.wants_operand or (first in _SIGNS and self.chain.signs)):
            # What stands after the chain in its row is a remark, even if it ends with a symbol.
            self.current = self.current if self.current and self.current.wants_operand else self.chain
        if self.current is not None and not self.current.is_complete:
            return first not in _SIGNS and not self.current.wants_operand
        before_column = split(row, ("&",))[0]
        has_own_left = has(before_column, ("-",)) and has(row, RELATIONS) and not has(before_column[:1], RELATIONS)
        if first in RELATIONS or (first in _OPERATORS and not has_own_left):
            self.current = self.chain
            return False
        is_remark = _is_prose(content[0]) or (_is_remark(content[0]) and not has(content[1:2], _SIGNS))
        if self.current is not None and not is_remark:
            if not has(row, RELATIONS | _CONNECTIVES) and row[0].text in ("&", r"\quad"):
                return True
            if first == "-" and not has(row, ("&",)):
                return True
        self.current = None
        if not is_remark or (has(content[1:2], RELATIONS) and _may_be_quantity(content[0])):
            self.chain = None
        return False

    def _add(self, token: Token, doubt: bool) -> None:
        if self.current is None:
            self.current = MathStatement()
            self.parts.append(self.current)
            self.chain = self.chain or self.current
        if doubt:
            reason = f"{spell([token])} may go on with the formula before it or start another: write \\cdot or a comma"
            self.current.append(token.fault(reason))
        self.current.append(token)

    def _add_aside(self, token: Token, rest: Tokens) -> bool:
        """Set a bracket aside if it is a remark, or a condition such as `(x > 0)`."""
        after = next((each.text for each in rest if each.text not in ("&", r"\quad")), "")
        is_label = has(rest[:1], (r"\quad",)) and _LABEL.fullmatch(spell([token]))
        is_apart = not rest or rest[0].text in (".", ",", ";", "&") or is_label
        if token.text not in ("(", "[") or after in _SIGNS or not is_apart:
            return False
        if _is_remark(token):
            self.parts += [token.said("("), *arrange(token.inner), token.said(")")]
        elif has(token.inner, RELATIONS | _CONNECTIVES):
            self.parts += [token.said(r"\forall"), *arrange(token.inner)]
        else:
            return False
        return True

    def _ends_statement(self, row: Tokens, index: int) -> bool:
        token, rest = row[index], row[index + 1 : index + _LOOKAHEAD]
        if token.text == ".":
            # Between two operands it is a decimal point or a product.
            is_apart = not rest or rest[0].gap == SPACED or rest[0].text in _AFTER_FULL_STOP
            return is_apart or (self.current is None and not rest[0].is_digit)
        if token.text in (";", ":"):
            return token.text == ";" or self.current is None or self.current.is_complete
        if token.text != ",":
            return False
        if self.current is None or not rest or rest[0].text in ("&", r"\quad") or _is_prose(rest[0]):
            return True
        if not self.current.is_complete or not has(rest, RELATIONS):
            return rest[0].text in _CONNECTIVES
        following = split(rest, (",",))[0]
        if has(following, (r"\dots",)) or rest[0].is_digit and not has(following, RELATIONS):
            return False
        return self.current.tokens[-1].text != r"\dots" and not _share_bounds(self.current, MathStatement(rest))


def _share_bounds(left: MathStatement, right: MathStatement) -> bool:
    """Whether a comma joins two names between the same bounds, as in `0 < p, q < 1`."""
    if len(left.signs) != 1 or not {left.signs[0].text, right.signs[0].text} <= {"<", r"\le"}:
        return False
    names = split([*left.sides[1], Token(","), *right.sides[0]], (",",))
    starts_with_number = any(token.is_digit for token in left.sides[0][:2])
    return starts_with_number and all(len(n) in (1, 3) and not n[0].is_digit and not has(n, _OPERATORS) for n in names)
