"""Symbols whose superscript counts iterations, as in `w^{t+1} = w^t - \\eta g^t`, and is no power."""

import re
from contextlib import suppress

from theorycheck.drafts.document import Formula, Sentence, words_of
from theorycheck.notation.displays import MathStatement
from theorycheck.notation.names import Name, mentions, names_in, read_name
from theorycheck.notation.tokens import Cursor, Tokens, Unreadable, has, spell

_NAMED_BEFORE = re.compile(r"\b(iterates?|iterations?|estimates?|weights|vectors?)$")
_NAMED_AFTER = re.compile(r"(denotes?|(be|is|are) the (\w+ ){0,2}(iterates?|estimate|value|point|weights?|state))\b")
_WORDS = 6
# An exponent such as `t`, `t+1` or `0`.
_INDEX = re.compile(r"[01]|([A-Za-z]|\\[a-z]+)([+-]\d)?")


class Iterates:
    """What a whole draft shows of its superscripts."""

    def __init__(self) -> None:
        self.named: set[str] = set()
        self.updated: set[str] = set()
        self.indexed: set[str] = set()
        self.plain: set[str] = set()

    def survey(self, sentence: Sentence) -> None:
        """Take one more sentence into account."""
        parts = sentence.parts
        for index, part in enumerate(parts):
            if isinstance(part, Formula) and not part.error:
                self._note_names(part.statement)
                if has(part.statement.sides[0], "^"):
                    before, after = parts[max(0, index - _WORDS) : index], parts[index + 1 : index + 1 + _WORDS]
                    self._note_subject(part.statement, words_of(before), words_of(after))

    def holds(self, name: Name, has_range: bool) -> bool:
        """Whether the superscript of this symbol is an index. A symbol that `has_range` itself is a number."""
        if not name.power or (key := _key(name)) == "e" or _is_transposed(name):
            return False
        is_likely = key in self.updated or (key in self.indexed and key not in self.plain)
        return key in self.named or (is_likely and not has_range)

    def _note_names(self, statement: MathStatement) -> None:
        for name in statement.usage.names:
            (self.indexed if name.power and _has_index(name) else self.plain).add(_key(name))
            if name.power and spell(name.power) == "0":
                self.updated.add(_key(name))

    def _note_subject(self, statement: MathStatement, before: str, after: str) -> None:
        first = _lone_name(statement.sides[0])
        if first is None or not _has_index(first):
            return
        others = [name for side in statement.sides[1:] for name, _ in names_in(side)]
        is_update = has(statement.signs[:1], ("=",)) and all(name.power for name in others if _key(name) == _key(first))
        if _NAMED_BEFORE.search(before) or _NAMED_AFTER.match(after) or has(statement.signs[:1], (":=", r"\gets")):
            self.named.add(_key(first))
        elif is_update or has(statement.signs[:1], (r"\in", r"\sim")):
            self.updated.add(_key(first))


def _key(name: Name) -> str:
    """The same for all the coordinates of a vector."""
    return f"{Name(name.stem, name.accents, (), name.marks)}_" if name.subscript else str(name)


def _has_index(name: Name) -> bool:
    is_index = _INDEX.fullmatch(spell(name.power)) and name.stem not in mentions(name.power)
    return bool(is_index) and not _is_transposed(name)


def _is_transposed(name: Name) -> bool:
    return spell(name.power) == r"\top"


def _lone_name(tokens: Tokens) -> Name | None:
    cursor = Cursor(tokens)
    with suppress(Unreadable):
        name = read_name(cursor)
        return None if cursor else name
    return None
