"""A draft as a row of events: headings, environments, sentences with their formulas, and comments meant for us."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple, cast

from theorycheck.drafts.continuations import continued, joined
from theorycheck.drafts.formula_forms import as_chain, hidden_sign, is_range, is_short, qualifies
from theorycheck.drafts.rewording import in_plain_form, without_skipped_sides
from theorycheck.drafts.source import DIRECTIVE, Numbering, Source, place_of
from theorycheck.drafts.spans import CLOSERS, PROOF, pass_bracket, pass_display, pass_formula
from theorycheck.notation.displays import MathStatement, arrange, is_display
from theorycheck.notation.tidy import environment_name, tidy
from theorycheck.notation.tokens import Cursor, Token, Tokens, Unreadable, commands, has, spell
from theorycheck.places import Place

_STATEMENTS = {
    **{name: name.title() for name in ("theorem", "lemma", "proposition", "corollary", "claim", "fact", "remark")},
    **{name: name.title() for name in ("example", "definition", "assumption", "condition", "conjecture")},
    **dict(thm="Theorem", lem="Lemma", prop="Proposition", cor="Corollary", defn="Definition", rem="Remark"),  # noqa: C408
}
ASIDE = re.compile(r"(wrap|sub)?(figure|table)|(long)?tab(ular|le).?|tikz\w+|algo\w+|thebibliography|abstract")
HEADINGS = commands("chapter section subsection subsubsection paragraph subparagraph")
LISTS = re.compile(r".*(itemize|enumerate|description|list|compactitem|compactenum|inparaenum)\*?")
_ORDER_SIGNS = commands("le leq leqslant ge geq geqslant")
_EMPHASES = commands("textbf textit textsc emph underline bf bfseries it itshape em sc")
REFERENCES = commands("ref eqref cref Cref autoref nameref")
SILENT = commands("cite citep citet todo marginpar index includegraphics vspace hspace color title author")
_CONNECTIVES = {
    r"\forall": ("for", "all"),
    r"\exists": ("there", "exists"),
    r"\implies": ("implies",),
    r"\iff": ("iff",),
    r"\therefore": ("therefore",),
    r"\because": ("because",),
}
_ABBREVIATION = re.compile(r"[a-z]|cf|eqs?|eqn|resp|etc|al|thm|lem|prop|sec|fig|vs|viz|def|cor|pp|ch")
# Text that goes on for more words than this without a full stop is no sentence.
_LONGEST_SENTENCE = 500


class Formula(NamedTuple):
    """One statement in math mode. If it could not even be split, `error` says why and it holds its raw tokens."""

    statement: MathStatement
    is_display: bool
    error: str = ""


class Reference(NamedTuple):
    """A `\\ref` or the like."""

    label: str


@dataclass
class Sentence:
    """Words in lower case, punctuation marks, formulas and references."""

    parts: list[str | Formula | Reference] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    equations: list[str] = field(default_factory=list)
    opens_paragraph: bool = False
    opens_item: bool = False
    is_heading: bool = False
    starts_emphasised: bool = False
    # The number of lists that it stands in.
    depth: int = 0
    last: Place | None = None

    @cached_property
    def text(self) -> str:
        """The words of the finished sentence, with `$` for each formula and `#` for each reference."""
        return words_of(self.parts)


def words_of(parts: list[str | Formula | Reference]) -> str:
    """The parts as one string, with `$` for each formula and `#` for each reference."""
    return " ".join(part if isinstance(part, str) else "$" if isinstance(part, Formula) else "#" for part in parts)


class Opening(NamedTuple):
    """The start of a `chapter`, `section`, `subsection`, `statement`, `proof` or `aside`, with its own words."""

    kind: str
    title: str
    caption: Sentence
    place: Place


class Closing(NamedTuple):
    """The end of the latest environment."""


class Directive(NamedTuple):
    """A `% theorycheck:` comment."""

    text: str
    place: Place
    is_alone: bool


Event = Sentence | Opening | Closing | Directive


def read_events(source: Source) -> list[Event]:
    """The events of the document's body, or of the whole source if it has no preamble."""
    return _EventReader(source).read()


def _rest_of_word(cursor: Cursor) -> str:
    """Pass the letters up to the next blank or mark, and give them without hyphens."""
    tokens, letters = cursor.tokens, []
    for index in range(cursor.position, len(tokens)):
        token = tokens[index]
        if token.gap or not (token.text.isalnum() or token.text == "-"):
            break
        letters.append(token.text)
    cursor.position += len(letters)
    return "".join(letters).replace("-", "")


class _EventReader:
    def __init__(self, source: Source) -> None:
        self.numberings = {name: Numbering(word, word) for name, word in _STATEMENTS.items()} | source.numberings
        self.source = source
        self.events: list[Event] = []
        self.sentence = Sentence(opens_paragraph=True)
        # Each open environment, as its name in the place of its `\begin`.
        self.environments: list[Token] = []
        self.footnotes: list[Tokens] = []
        self.depth = 0
        self.counters: Counter[str] = Counter()
        self.in_appendix = self.has_body = self.after_display = False

    def read(self) -> list[Event]:
        self._text(self.source.tokens)
        self._end_sentence()
        for begin in self.environments:
            self._report_unclosed(begin)
        return self.events

    def _end_sentence(self) -> None:
        if self.sentence.parts or self.sentence.labels:
            self.sentence.depth = self.depth
            self.events.append(self.sentence)
            self.sentence = Sentence()
        footnotes, self.footnotes = self.footnotes, []
        for tokens in filter(None, footnotes):
            opening = Opening("aside", "", Sentence(), place_of(tokens[0]))
            self.events += [opening, self._caption(tokens), Closing()]

    def _word(self, word: str) -> None:
        if (self.after_display and word[0].isupper()) or len(self.sentence.parts) > _LONGEST_SENTENCE:
            self._end_sentence()
        previous = self.events[-1] if self.events else None
        if word == "Here" and not self.sentence.parts and isinstance(previous, Sentence):
            self.sentence, word = previous, "where"
            self.events.pop()
        self.sentence.parts.append(word.lower())
        self.after_display = False

    def _text(self, tokens: Tokens) -> None:
        cursor = Cursor(tokens)
        while cursor:
            token = cursor.take()
            text = token.text
            if text.isalnum():
                self._word(text + _rest_of_word(cursor))
            elif text in (",", ";", ":", "(", ")"):
                self.sentence.parts.append(text)
            elif text in (".", "?"):
                self._stop(cursor)
            elif text in CLOSERS:
                self._math(pass_formula(cursor, token), is_shown=text in ("$$", r"\["))
            elif text == "&" and cursor.peek().text in ("=", "<", ">"):
                self._stray_sign(cursor.take())
            elif text.startswith("%"):
                self._comment(tokens, cursor.position - 1)
            elif text.startswith("\\"):
                self._command(token, cursor)

    def _stop(self, cursor: Cursor) -> None:
        last, following = self.sentence.parts[-1] if self.sentence.parts else "", cursor.peek()
        is_abbreviation = isinstance(last, str) and _ABBREVIATION.fullmatch(last)
        if len(self.sentence.parts) == 2 and self.sentence.parts[0] == "case":
            self.sentence.parts.append(":")
        elif not is_abbreviation and not (following.text.isalnum() and not following.gap):
            self._end_sentence()

    def _comment(self, tokens: Tokens, index: int) -> None:
        if match := DIRECTIVE.match(tokens[index].text):
            place = place_of(tokens[index])
            is_alone = index == 0 or place_of(tokens[index - 1]) != place
            # A comment speaks for its whole line, even for a sentence that has just ended on it.
            position = len(self.events)
            while position and isinstance(last := self.events[position - 1], Sentence) and last.last == place:
                position -= 1
            self.events.insert(position, Directive(match[1].strip(), place, is_alone))

    def _command(self, token: Token, cursor: Cursor) -> None:
        text = token.text
        if text == r"\begin":
            self._begin(token, environment_name(cursor), cursor)
        elif text == r"\end":
            self._end(environment_name(cursor))
        elif text in HEADINGS:
            self._heading(token, cursor)
        elif text in (r"\par", r"\item"):
            if text == r"\item" or not self.sentence.parts or cursor.peek().text not in (r"\[", "$$", r"\begin"):
                self._end_sentence()
                self.sentence.opens_paragraph = True
                self.sentence.opens_item |= text == r"\item"
            if text == r"\item" and has(label := pass_bracket(Cursor(cursor.tokens, cursor.position), "[", "]"), "$"):
                self._text(label)
                cursor.position += len(label) + 2
                self.sentence.parts += [":"] * (self.sentence.parts[-1:] != [":"])
        elif text in REFERENCES:
            self.sentence.parts += map(Reference, spell(pass_bracket(cursor, "{", "}")).split(","))
        elif text == r"\label":
            self.sentence.labels.append(spell(pass_bracket(cursor, "{", "}")))
        elif text == r"\footnote":
            pass_bracket(cursor, "[", "]")
            self.footnotes.append(pass_bracket(cursor, "{", "}"))
        elif text in _ORDER_SIGNS:
            self._stray_sign(token)
        elif text == r"\ensuremath":
            self._math(pass_bracket(cursor, "{", "}"), is_shown=False)
        elif text in _EMPHASES and not self.sentence.parts:
            self.sentence.starts_emphasised = True
        elif text == r"\appendix":
            self.in_appendix, self.counters["section"] = True, 0
        elif text in SILENT:
            while pass_bracket(cursor, "[", "]"):
                pass
            pass_bracket(cursor, "{", "}")

    def _end(self, name: str) -> None:
        if LISTS.fullmatch(name):
            self._end_sentence()
            self.depth = max(0, self.depth - 1)
        if not has(self.environments, (name,)):
            return
        self._end_sentence()
        while (begin := self.environments.pop()).text != name:
            self._report_unclosed(begin)
            self.events.append(Closing())
        self.events.append(Closing())

    def _report_unclosed(self, begin: Token) -> None:
        self.source.report_unclosed(place_of(begin), rf"\begin{{{begin.text}}}")

    def _stray_sign(self, sign: Token) -> None:
        statement = MathStatement([sign.said(r"\le") if sign.text in _ORDER_SIGNS else sign])
        self.sentence.parts.append(Formula(statement, True, "it stands in an environment that is not known"))

    def _caption(self, tokens: Tokens) -> Sentence:
        around, self.sentence = self.sentence, Sentence()
        self._text([token for token in tokens if token.text not in (".", "?", r"\begin", r"\par", *HEADINGS)])
        caption, self.sentence = self.sentence, around
        return caption

    def _heading(self, token: Token, cursor: Cursor) -> None:
        self._end_sentence()
        self.sentence.opens_paragraph = True
        is_numbered = not cursor.accept("*")
        pass_bracket(cursor, "[", "]")
        caption = self._caption(pass_bracket(cursor, "{", "}"))
        if token.text.endswith("paragraph") or self.environments:
            caption.is_heading, caption.opens_paragraph, caption.depth = True, True, self.depth
            self.events.append(caption)
            return
        if token.text == r"\section" and is_numbered:
            self.counters["section"] += 1
            for numbering in self.numberings.values():
                self.counters[numbering.counter] *= not numbering.by_section
        kind = "subsection" if "sub" in token.text else token.text[1:]
        self.events.append(
            Opening(kind, f"Section {self._section()}" * bool(self._section()), caption, place_of(token))
        )

    def _section(self) -> str:
        count = self.counters["section"]
        return "" if not count else chr(ord("A") + (count - 1) % 26) if self.in_appendix else str(count)

    def _begin(self, token: Token, name: str, cursor: Cursor) -> None:
        if is_display(name):
            begin = [token, *map(token.said, ("{", name, "}"))]
            self._math([*begin, *pass_display(cursor, name)], is_shown=name != "math")
            return
        if name == "document" and not self.has_body:
            self.events = [event for event in self.events if isinstance(event, Directive)]
            self.sentence, self.has_body, self.environments = Sentence(), True, []
            self.counters.clear()
        if LISTS.fullmatch(name):
            self._end_sentence()
            self.depth += 1
            pass_bracket(cursor, "[", "]")
        kind = "statement" if name in self.numberings or name == "restatable" else "proof" * bool(PROOF.fullmatch(name))
        kind = kind or "aside" * bool(ASIDE.fullmatch(name))
        if not kind:
            return
        self._end_sentence()
        # Some styles give a proof's caption in braces, and `restatable` names its kind and a macro there.
        words = pass_bracket(cursor, "[", "]") or (pass_bracket(cursor, "{", "}") if kind == "proof" != name else ())
        caption, numbering = self._caption(words), self.numberings.get(name)
        if name == "restatable":
            numbering = self.numberings.get(spell(pass_bracket(cursor, "{", "}")))
            pass_bracket(cursor, "{", "}")
        title = numbering.word if numbering else name.title()
        if numbering and numbering.counter:
            self.counters[numbering.counter] += 1
            prefix = f"{self._section()}." if numbering.by_section and self._section() else ""
            title += f" {prefix}{self.counters[numbering.counter]}"
        self.environments.append(token.said(name))
        self.events.append(Opening(kind, title, caption, place_of(token)))

    def _math(self, tokens: Tokens, is_shown: bool) -> None:
        if not tokens:
            return
        for index, token in enumerate(tokens):
            if token.text.startswith("%"):
                self._comment(tokens, index)
            elif token.text == r"\label":
                self.sentence.equations.append(spell(pass_bracket(Cursor(tokens, index + 1), "{", "}")))
            elif token.text in REFERENCES:
                self.sentence.parts.append(Reference(spell(pass_bracket(Cursor(tokens, index + 1), "{", "}"))))
        try:
            parts = arrange(tidy(tokens))
        except Unreadable as error:
            written = [token.said(r"\le") if token.text in _ORDER_SIGNS else token for token in tokens]
            self.sentence.parts.append(Formula(MathStatement(written), is_shown, error.reason))
            return
        for part in parts:
            self.sentence.last = place_of(tokens[-1])
            if isinstance(part, MathStatement) and is_shown and (sign := hidden_sign(part)):
                self.sentence.parts.append(
                    Formula(MathStatement([sign]), is_shown, "it stands inside a group or a table")
                )
            elif isinstance(part, MathStatement):
                self._statement(part, is_shown, is_first=part is parts[0])
            elif part.text in _CONNECTIVES:
                self.sentence.parts += _CONNECTIVES[part.text]
            elif part.text != r"\eqref" and (part.text != "." or part is parts[-1]):
                self.after_display = False
                self._text(part.inner or [part])
        self.after_display = is_shown

    def _statement(self, statement: MathStatement, is_shown: bool, is_first: bool) -> None:
        parts = self.sentence.parts
        before = next((part for part in reversed(parts) if part != ","), None)
        if isinstance(before, Formula) and before.is_display and not before.error and parts[-1] is before:
            whole = joined(before.statement, statement) if is_first or not statement.sides[0] else None
            if whole:
                parts[-1] = Formula(whole, is_display=True)
                return
        if isinstance(before, Formula) and not is_first and qualifies(statement, before.statement):
            parts.append("for")
        if is_shown and (is_first or not statement.sides[0]) and (latest := self._latest_display()):
            statement = continued(*latest, statement) or statement
        is_shown &= is_first or not is_short(statement)
        statement = without_skipped_sides(statement) if is_shown and not is_range(statement) else statement
        parts += [Formula(as_chain(each), is_shown) for each in in_plain_form(statement)]

    def _latest_display(self) -> tuple[MathStatement, str] | None:
        """The display in this sentence or one of the two before it, and the words since. Its conditions are words."""
        recent = takewhile(lambda event: isinstance(event, Sentence), reversed(self.events[-2:]))
        since: list[str | Formula | Reference] = []
        for sentence in (self.sentence, *recent):
            for part in reversed(cast(Sentence, sentence).parts):
                if isinstance(part, Formula) and part.is_display:
                    return None if part.error else (part.statement, words_of(since[::-1]))
                since.append(part)
        return None
