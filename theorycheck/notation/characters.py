"""Unicode mathematics, as pasted from a PDF or typed into a source, to the LaTeX that would print it."""

import re
import unicodedata
from itertools import groupby

from theorycheck.notation.alphabet import GREEK
from theorycheck.notation.tokens import Token, Tokens

_SIGNS = {
    "≤⩽≦": r"\le",
    "≥⩾≧": r"\ge",
    "≠": r"\ne",
    "≲": r"\lesssim",
    "≳": r"\gtrsim",
    "≍": r"\asymp",
    "≈": r"\approx",
    "≪": r"\ll",
    "≫": r"\gg",
    "∼": r"\sim",
    "≔≜≝": ":=",
    "∈∊": r"\in",
    "∀": r"\forall",
    "∃": r"\exists",
    "¬": r"\neg",
    "⇒⟹": r"\implies",
    "→⟶": r"\to",
    "↓": r"\downarrow",
    "↑": r"\uparrow",
    "∪": r"\cup",
    "∩": r"\cap",
    "⋃": r"\bigcup",
    "⋂": r"\bigcap",
    "⊆": r"\subseteq",
    "∖": r"\setminus",
    "∏": r"\prod",
    "∇": r"\nabla",
    "⊤": r"\top",
    "⊥⟂⫫": r"\perp",
    "⟨〈": r"\langle",
    "⟩〉": r"\rangle",
    "−–‐‑": "-",
    "·⋅∙•×": r"\cdot",
    "∗⋆": "*",
    "∕⁄÷": "/",
    "∧": r"\wedge",
    "∨": r"\vee",
    "∞": r"\infty",
    "∑": r"\sum",
    "∫": r"\int",
    "⌊": r"\lfloor",
    "⌋": r"\rfloor",
    "⌈": r"\lceil",
    "⌉": r"\rceil",
    "∣": "|",
    "‖∥": r"\|",
    "′’": "'",
    "ℓ": r"\ell",
    "∆": r"\Delta",
    "ϑ": r"\vartheta",
    "ϱ": r"\varrho",
    "…⋯": r"\dots",
    "ℯⅇ": "e",
}
_COMMANDS = {character: command for characters, command in _SIGNS.items() for character in characters}
_MARKS = {"\u0302": r"\hat", "\u0303": r"\tilde", "\u0304": r"\bar", "\u0305": r"\bar"}
_FONTS = {"BOLD": r"\mathbf", "DOUBLE-STRUCK": r"\mathbb", "SCRIPT CAPITAL": r"\mathcal", "FRAKTUR": r"\mathfrak"}
# Unicode folds each of these letters into its twin, which an author may use for another quantity.
_TWINS = {"ε": ("ϵ", r"\varepsilon"), "φ": ("ϕ", r"\varphi")}


def translate(tokens: Tokens) -> list[Token]:
    """The tokens with each character beyond ASCII replaced by LaTeX, where it has a known meaning."""
    if all(token.text.isascii() for token in tokens):
        return list(tokens)
    present = {_unstyled(token.text) for token in tokens}
    twins = {letter: command for letter, (twin, command) in _TWINS.items() if twin in present}
    result: list[Token] = []
    for script, members in groupby(tokens, _script):
        run = list(members)
        if script:
            result += [run[0].said(script), run[0].said("{")]
        for token in run:
            for character in _parts(token.text):
                if character in _MARKS and result:
                    result.insert(-1, result[-1].said(_MARKS[character]))
                else:
                    words = [twins[key]] if (key := _unstyled(character)) in twins else _words(character)
                    result += [token.said(word)._replace(gap=0 if i else token.gap) for i, word in enumerate(words)]
        if script:
            result.append(run[-1].said("}"))
    return result


def to_plain(text: str) -> str:
    """The text with its Unicode relation signs, minus signs and Greek letters in the plain notation."""
    plain = {r"\le": "<=", r"\ge": ">=", r"\ne": "!=", r"\lesssim": "<~", r"\gtrsim": ">~", r"\asymp": "~~", "-": "-"}

    def replace(match: re.Match[str]) -> str:
        word = "".join(_words(match[0]))
        return plain.get(word) or (f" {word[1:]} " if word[1:] in GREEK else match[0])

    if any(letter in text and twin in text for letter, (twin, _) in _TWINS.items()):
        return text
    return re.sub(r"[^\0-\x7f]", lambda match: match[0] if _script(Token(match[0])) else replace(match), text)


def _decomposition(text: str) -> str:
    return unicodedata.decomposition(text) if len(text) == 1 else ""


def _script(token: Token) -> str:
    return {"<super>": "^", "<sub>": "_"}.get(_decomposition(token.text).partition(" ")[0], "")


def _unstyled(text: str) -> str:
    kind, _, code = _decomposition(text).partition(" ")
    return chr(int(code, 16)) if kind == "<font>" and text not in _COMMANDS else text


def _parts(text: str) -> list[str]:
    """A letter and its accent, or the token whole."""
    parts = unicodedata.normalize("NFD", text)
    return list(parts) if len(text) == 1 and parts[1:] in _MARKS else [text]


def _words(character: str) -> list[str]:
    if character.isascii() or len(character) > 1:
        return [character]
    if unicodedata.category(character) == "Cf":
        return []
    name, plain = unicodedata.name(character, ""), unicodedata.normalize("NFKC", character)
    if (unstyled := _unstyled(character)) in _COMMANDS or plain in _COMMANDS:
        return [_COMMANDS.get(unstyled) or _COMMANDS[plain]]
    if "⁄" in plain:
        above, below = plain.split("⁄")
        return [r"\frac", "{", *above, "}", "{", *below, "}"]
    if len(plain) > 1:
        return [word for part in plain for word in _words(part)]
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(plain, "")):
        letter = greek[2].lower().replace("lamda", "lambda")
        plain = "\\" + (letter if greek[1] == "SMALL" else letter.title())
    font = next((command for style, command in _FONTS.items() if style in name), None)
    return [font, "{", plain, "}"] if font else [plain]
