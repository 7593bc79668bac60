"""A draft's own LaTeX for a browser: formulas as the converter takes them, and the words between them as text."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache

from pylatexenc.latex2text import get_default_latex_context_db

from theorycheck.drafts.document import REFERENCES
from theorycheck.drafts.spans import pass_bracket
from theorycheck.notation.relations_and_brackets import TEXTS
from theorycheck.notation.tidy import BOXES, environment_name
from theorycheck.notation.tokens import FAULT, MAX_NESTING, Cursor, Token, Tokens, commands, spell, split

_UNSEEN = commands(
    """nonumber notag qedhere qed allowbreak displaybreak nobreak linebreak relax xspace protect small footnotesize tiny
    scriptsize normalsize large Large par numberthis bgroup egroup begingroup endgroup boldmath unboldmath noindent /
    IEEEnonumber IEEEyesnumber allowdisplaybreaks centering unskip normalfont ensuremath lefteqn shoveleft shoveright
    mathop mathrel mathbin mathord mathopen mathclose mathpunct mathinner mathlarger mathsmaller mathclap mathllap
    mathrlap cramped smash limits nolimits footnotemark
    hfill hline aftergroup delimsize nonscript @ - ! negthinspace negmedspace"""
)
# The argument of each of these is unseen too.
_UNSEEN_WITH_ARGUMENT = commands(
    "label tag color textcolor vspace hspace vphantom footnote stepcounter refstepcounter index marginpar noalign"
)
_SYNONYMS = {
    new: commands(olds)
    for new, olds in {
        r"\boldsymbol": "bm pmb symbf",
        r"\mathbb": "mathbbm mathds Bbb",
        r"\mathcal": "mathscr EuScript",
        r"\frac": "nicefrac sfrac",
        r"\left": "mleft",
        r"\right": "mright",
        r"\overline": "widebar",
        r"\check": "widecheck",
        r"\dots": "dotsc dotso",
        r"\cdots": "dotsb dotsm dotsi hdots",
        r"\quad": "hfil",
        r"\;": "enskip enspace",
        r"\setminus": "backslash",
        r"\operatorname{arg}": "arg",
        "\\\\": "cr",
        "|": "vrule",
        r"\le": "leqslant",
        r"\ge": "geqslant",
        r"\coloneq": "coloneqq colonequals",
        r"\eqcolon": "eqqcolon",
        ":": "vcentcolon",
    }.items()
}
_RESPELT = {old: new for new, olds in _SYNONYMS.items() for old in olds}
_PAIRS = {(":", "="): r"\coloneq", ("=", ":"): r"\eqcolon", (r"\mid", r"\mid"): r"\|"}
_ENVIRONMENTS = {"aligned": "split", "alignedat": "split", "gathered": "matrix", "subarray": "array"}
_WORDED = (TEXTS | BOXES.keys() | commands("shortintertext textsuperscript")) - REFERENCES
_ACCENTS = dict(
    zip("`'^~=u.\"rHvc", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", strict=True)
)
_LIGATURES = {"---": "\u2014", "--": "\u2013", "``": "\u201c", "''": "\u201d", "`": "\u2018", "~": " "}
_LIGATURE = re.compile("|".join(_LIGATURES))
_COMMANDS = get_default_latex_context_db()
_SIGNS = commands("le leq ge geq leqslant geqslant") | {"=", "<", ">"}


def for_converter(tokens: Tokens, named: Callable[[str], str]) -> str | None:
    """The formula without what prints nothing, unless a macro in it was not followed. `named` words a label."""
    depths = [0]
    for token in tokens:
        depths.append(depths[-1] + (token.text == "{") - (token.text == "}"))
    if any(token.text == FAULT for token in tokens) or max(depths) > MAX_NESTING or min(depths) < 0 or depths[-1]:
        return None
    # Blanks keep letters from being read as a unit or as part of a command, and must not cut a number in two.
    return re.sub(r"(?<=[\d.]) (?=[\d.])", "", " ".join(_formula(Cursor(tokens), named))).strip()


def _formula(cursor: Cursor, named: Callable[[str], str]) -> Iterator[str]:
    tables = columns = 0
    while cursor:
        text = cursor.take().text
        if text in _UNSEEN_WITH_ARGUMENT:
            cursor.accept("*")
            _argument(cursor)
        elif text in (r"\begin", r"\end"):
            name = environment_name(cursor)
            tables += 1 if text == r"\begin" else -1
            yield f"{text}{{{_ENVIRONMENTS.get(name, name)}}}"
        elif text in REFERENCES or text.startswith(r"\cite"):
            yield _text(named(spell(_argument(cursor))))
        elif text in _WORDED:
            for _ in range(BOXES.get(text, 0)):
                _argument(cursor)
            while text in BOXES and pass_bracket(cursor, "[", "]"):
                pass
            yield "{" + " ".join(_worded(_argument(cursor), named)) + "}"
        elif text == r"\operatorname":
            cursor.accept("*")
            yield _operator(_argument(cursor), named)
        elif (text, cursor.peek().text) in _PAIRS:
            yield _PAIRS[text, cursor.take().text]
        elif text == "&" and not tables:
            columns += 1
            yield r"\quad" if columns > 1 and not {cursor.peek().text, cursor.peek(-2).text} & _SIGNS else ""
        elif text not in _UNSEEN and not text.startswith("%"):
            yield _RESPELT.get(text, text)


def _argument(cursor: Cursor) -> Tokens:
    return pass_bracket(cursor, "{", "}") if cursor.peek().text == "{" else [cursor.take()]


def _operator(tokens: Tokens, named: Callable[[str], str]) -> str:
    name = "".join(token.text for token in tokens if token.text not in (r"\,", r"\mathrm", r"\rm", "{", "}"))
    is_word = name.isascii() and name.isalpha()
    return rf"\operatorname{{{name}}}" if is_word else "{" + " ".join(_formula(Cursor(tokens), named)) + "}"


def _worded(tokens: Tokens, named: Callable[[str], str]) -> Iterator[str]:
    """The words within a formula, and the formulas within those."""
    marked = [part for token in tokens for part in ((token.said(""), token) if token.text == "$" else (token,))]
    for index, run in enumerate(split(marked, ("$", r"\(", r"\)"))):
        if index % 2:
            yield from _formula(Cursor(run), named)
        else:
            yield _text(as_text(list(_with_references(Cursor(run), named))))


def _with_references(cursor: Cursor, named: Callable[[str], str]) -> Iterator[Token]:
    while cursor:
        token = cursor.take()
        if token.text in _UNSEEN_WITH_ARGUMENT:
            _argument(cursor)
        else:
            yield token.said(named(spell(_argument(cursor)))) if token.text in REFERENCES else token


def _text(words: str) -> str:
    kept = re.sub(r"[\\{}$]", "", words)
    return rf"\text{{{kept}}}" if kept else ""


def as_text(tokens: Tokens) -> str:
    """The words with their accents and dashes. A command that stands for no character is left out."""
    parts, accent = [], ""
    for token in tokens:
        text = token.text
        if text[:1] == "\\" and text[1:] in _ACCENTS:
            parts.append(" " * bool(token.gap))
            accent = _ACCENTS[text[1:]]
        elif text in ("{", "}"):
            parts.append(" " * bool(token.gap))
        else:
            character = _character(text) if text[:1] == "\\" else text
            parts.append(character + accent if accent else " " * bool(token.gap) + character)
            accent = ""
    return unicodedata.normalize("NFC", _LIGATURE.sub(lambda found: _LIGATURES[found[0]], "".join(parts)))


@cache
def _character(command: str) -> str:
    if command in (r"\item", "\\\\"):
        return "• " if command == r"\item" else " "
    known = _COMMANDS.get_macro_spec(command[1:])
    text = known.simplify_repl if known else None
    return text if isinstance(text, str) and ("%" not in text or text == "%") else ""
