"""A draft for a reader: its passages, line by line, with the words and the formulas of each."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from theorycheck.drafts.document import ASIDE, HEADINGS, LISTS, REFERENCES, SILENT
from theorycheck.drafts.source import place_of
from theorycheck.drafts.spans import CLOSERS, PROOF, pass_bracket, pass_display, pass_formula
from theorycheck.drafts.walk import Draft, Heading
from theorycheck.notation.displays import is_display
from theorycheck.notation.tidy import environment_name
from theorycheck.notation.tokens import TIGHT, Cursor, Token, Tokens, spell
from theorycheck.places import Place

_OPENS = re.compile(r"\{|\\m?left|\\begin")
_CLOSES = re.compile(r"\}|\\m?right|\\end")
_ASIDE_NAMES = {"figure": "figure", "tikz": "figure", "tab": "table", "algo": "algorithm", "biblio": "bibliography"}


class Mathematics(NamedTuple):
    """A formula with its macros expanded, and as its `source` has it."""

    tokens: Tokens
    source: str


class Reference(NamedTuple):
    """A reference to a label. One that `is_named` prints a word before the number, as `\\cref` does."""

    label: str
    is_named: bool


class Aside(NamedTuple):
    """A footnote, a table, a figure or the like. Nothing in it is checked."""

    name: str
    place: Place


@dataclass
class Line:
    """A line of text, or a row of a display. It starts at `offset` in its file, and ends on line `last`."""

    place: Place
    offset: int
    last: int
    is_display: bool = False
    parts: list[Token | Mathematics | Reference | Aside] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)


@dataclass
class Passage:
    """A `heading`, a `statement`, a `proof`, or a paragraph of `text`. One that another interrupts is two."""

    kind: str
    statement: Heading | None = None
    lines: list[Line] = field(default_factory=list)
    is_resumed: bool = False


def transcribe(draft: Draft) -> list[Passage]:
    """The passages of the document's body, or of the whole source if it has no preamble."""
    return _Transcriber(draft).read()


class _Transcriber:
    def __init__(self, draft: Draft) -> None:
        self.draft, self.cursor = draft, Cursor(draft.tokens)
        self.due = list(draft.statements)
        self.passages = [Passage("text")]
        self.open: list[tuple[str, Passage]] = []
        self.has_body = False

    def read(self) -> list[Passage]:
        self._text(self.cursor)
        return [passage for passage in self.passages if passage.lines]

    def _text(self, cursor: Cursor) -> None:
        while cursor:
            token = cursor.take()
            text = token.text
            if text in ("$$", r"\["):
                self._display(pass_formula(cursor, token), cursor)
            elif text in CLOSERS:
                self._inline(token, pass_formula(cursor, token), cursor)
            elif text.startswith("\\"):
                self._command(token, cursor)
            elif not text.startswith("%"):
                self._line(token).parts.append(token)

    def _line(self, token: Token) -> Line:
        """The line of text that the token stands on."""
        lines = self.passages[-1].lines
        if not lines or lines[-1].is_display or lines[-1].last < token.line or str(lines[-1].place.path) != token.file:
            lines.append(Line(place_of(token), token.offset, token.line))
        return lines[-1]

    def _add(self, opener: Token, part: Mathematics | Reference | Aside, inner: Tokens = ()) -> None:
        line = self._line(opener)
        line.parts += [opener.said(""), part]  # The empty token keeps the blank before it.
        line.last = max([line.last, *(token.line for token in inner if token.file == opener.file)])

    def _command(self, token: Token, cursor: Cursor) -> None:
        text = token.text
        if text == r"\begin":
            self._begin(token, environment_name(cursor), cursor)
        elif text == r"\end":
            self._end(environment_name(cursor))
        elif text in HEADINGS and not self.open and not text.endswith("paragraph"):
            self._heading(cursor)
        elif text == r"\par":
            self.passages += [] if self.open else [Passage("text")]
        elif text in REFERENCES:
            for label in spell(pass_bracket(cursor, "{", "}")).split(","):
                self._add(token, Reference(label, text not in (r"\ref", r"\eqref")))
        elif text == r"\label":
            self._line(token).labels.append(spell(pass_bracket(cursor, "{", "}")))
        elif text == r"\footnote":
            pass_bracket(cursor, "[", "]")
            self._add(token, Aside("footnote", place_of(token)), pass_bracket(cursor, "{", "}"))
        elif text == r"\ensuremath":
            self._inline(token, pass_bracket(cursor, "{", "}"), cursor)
        elif text in SILENT or text.startswith(r"\cite"):
            while pass_bracket(cursor, "[", "]"):
                pass
            keys = spell(pass_bracket(cursor, "{", "}"))
            self._line(token).parts += [token.said(f"[{keys}]")] if text.startswith(r"\cite") else []
        else:
            self._line(token).parts.append(token)

    def _heading(self, cursor: Cursor) -> None:
        cursor.accept("*")
        pass_bracket(cursor, "[", "]")
        self.passages.append(Passage("heading"))
        self._text(Cursor([token for token in pass_bracket(cursor, "{", "}") if token.text not in HEADINGS]))
        self.passages.append(Passage("text"))

    def _begin(self, token: Token, name: str, cursor: Cursor) -> None:
        if name == "math":
            self._inline(token, _inside(pass_display(cursor, name)), cursor)
        elif is_display(name):
            _pass_options(name, cursor)
            self._display(_inside(pass_display(cursor, name)), cursor)
        elif name == "document" and not self.has_body:
            self.passages, self.open, self.has_body = [Passage("text")], [], True
        elif ASIDE.fullmatch(name):
            word = next((word for part, word in _ASIDE_NAMES.items() if part in name), name)
            self._add(token, Aside(word, place_of(token)), _pass_environment(cursor, name))
        elif LISTS.fullmatch(name):
            pass_bracket(cursor, "[", "]")
        elif PROOF.fullmatch(name):
            self._open(token, name, Passage("proof"))
            words = pass_bracket(cursor, "[", "]") or [token.said("Proof")]
            self._text(Cursor([*words, _after(words, ". ")]))
        elif heading := next((each for each in self.due if each.place == place_of(token)), None):
            self.due.remove(heading)
            self._open(token, name, Passage("statement", heading))
            if words := pass_bracket(cursor, "[", "]"):
                self._text(Cursor([token.said("("), *words, _after(words, ") ")]))
            for _ in range(2 * (name == "restatable")):
                pass_bracket(cursor, "{", "}")

    def _open(self, token: Token, name: str, passage: Passage) -> None:
        self.open.append((name, passage))
        self.passages.append(passage)
        self._line(token)

    def _end(self, name: str) -> None:
        if any(name == each for each, _ in self.open):
            while self.open.pop()[0] != name:
                pass
            outer = self.open[-1][1] if self.open else Passage("text")
            self.passages.append(Passage(outer.kind, outer.statement, is_resumed=True))

    def _inline(self, opener: Token, tokens: Tokens, cursor: Cursor) -> None:
        if tokens:
            self._add(opener, self._mathematics(tokens, cursor.peek(-1)), tokens)

    def _display(self, tokens: Tokens, cursor: Cursor) -> None:
        for row, end in _rows([token for token in tokens if not token.text.startswith("%")]):
            reader, seen, labels = Cursor(row), [], []
            while reader:
                if reader.accept(r"\label"):
                    labels.append(spell(pass_bracket(reader, "{", "}")))
                else:
                    seen.append(reader.take())
            first = (seen or row)[0]
            last = max(token.line for token in seen or row if token.file == first.file)
            parts = [self._mathematics(seen, end or cursor.peek(-1))] if seen else []
            self.passages[-1].lines.append(Line(place_of(first), first.offset, last, True, [*parts], labels))

    def _mathematics(self, tokens: Tokens, end: Token) -> Mathematics:
        """Its source reaches to the token that ends it or, if one macro gave both, to the end of their line."""
        text = self.draft.texts.get(tokens[0].file, "")
        offsets = [token.offset for token in tokens if token.file == tokens[0].file]
        is_ended = end.file == tokens[0].file and end.offset > max(offsets)
        stop = end.offset if is_ended else (text + "\n").find("\n", max(offsets))
        return Mathematics(tokens, re.sub(r"\\end\s*\{[\w*]+$", "", text[min(offsets) : stop]).strip())


def _after(words: Tokens, mark: str) -> Token:
    return words[-1].said(mark)._replace(gap=TIGHT)


def _inside(tokens: Tokens) -> Tokens:
    """The rest of an environment without its `\\end`."""
    ends = [index for index, token in enumerate(tokens) if token.text == r"\end"]
    return tokens[: ends[-1]] if ends else tokens


def _pass_options(name: str, cursor: Cursor) -> None:
    """Pass what says how the rows of a display are placed."""
    if spell([cursor.peek(ahead) for ahead in range(3)]) in ("[t]", "[b]", "[c]") or name == "empheq":
        pass_bracket(cursor, "[", "]")
    if name.endswith("at") or name in ("IEEEeqnarray", "empheq"):
        pass_bracket(cursor, "{", "}")


def _pass_environment(cursor: Cursor, name: str) -> Tokens:
    start, depth = cursor.position, 1
    while cursor and depth:
        if (text := cursor.take().text) in (r"\begin", r"\end") and environment_name(cursor) == name:
            depth += 1 if text == r"\begin" else -1
    return cursor.since(start)


def _rows(tokens: Tokens) -> Iterator[tuple[list[Token], Token | None]]:
    """Each row of a display that holds something, and the token after it. The rows of an `aligned` are its own."""
    cursor, row, depth = Cursor(tokens), list[Token](), 0
    while cursor:
        token = cursor.take()
        name = environment_name(Cursor(tokens, cursor.position)) if token.text in (r"\begin", r"\end") else ""
        if not depth and is_display(name):
            environment_name(cursor)
            if token.text == r"\begin":
                _pass_options(name, cursor)
        elif not depth and token.text in ("\\\\", r"\cr"):
            if not cursor.peek().gap:
                cursor.accept("*")
                pass_bracket(cursor, "[", "]")
            yield from [(row, token)] if row else ()
            row = []
        else:
            depth += bool(_OPENS.fullmatch(token.text)) - bool(_CLOSES.fullmatch(token.text))
            row.append(token)
    yield from [(row, None)] if row else ()
