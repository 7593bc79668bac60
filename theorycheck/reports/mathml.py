"""LaTeX as the MathML that browsers lay out. Only layout is kept of what the converter makes: no link and no style."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml import exceptions
from latex2mathml.converter import convert_to_element
from latex2mathml.symbols_parser import convert_symbol
from markupsafe import Markup

from theorycheck.reports.inline_math import OPERATOR

_APPLIED, _THIN = "\u2061", "0.167em"
_KEPT = ("stretchy", "linethickness", "minsize", "width", "accent", "columnalign", "displaystyle")
_REFUSALS: list[type[Exception]] = [found for found in vars(exceptions).values() if isinstance(found, type)]
_MALFORMED: tuple[type[Exception], ...] = (*_REFUSALS, LookupError, StopIteration, ValueError, RecursionError)
_ARITY = {**dict.fromkeys(("mfrac", "mroot", "msub", "msup", "munder", "mover"), 2), "msubsup": 3, "munderover": 3}
_OPENING, _CLOSING, _BARS = tuple("([{⟨⌊⌈"), tuple(")]}⟩⌋⌉"), tuple("|‖∥")
_BREAKS = tuple("=<>≤≥≠≲≳≍≈∼⩽⩾+−⇒⟹⇔⟺")
_ALPHABETS = ("double-struck", "script", "fraktur", "bold", "bold-italic", "sans-serif", "monospace")
# The converter takes some symbols for operators, and some punctuation for letters.
_PRIMES, _SYMBOLS = tuple("′″‴"), tuple("∞∂∇∅⊤⊥")
_RETAGGED = dict.fromkeys(_SYMBOLS, "mi") | dict.fromkeys(":;", "mo")
_SHORT = 30  # In characters of LaTeX.


@lru_cache(maxsize=8192)
def typeset(latex: str) -> Markup | None:
    """The formula, or nothing if it is malformed or has an unknown command.

    No browser breaks a line inside a `math` element, so a long formula is several, cut before its outermost signs.
    """
    # The converter breaks an operator's name into letters if it holds more than letters.
    marked = OPERATOR.sub(lambda call: r"\text{" + _APPLIED + call[1].replace("\\", "") + "}", latex)
    # Nor does it take a superscript after several primes.
    marked = re.sub(r"('+)\s*\^\s*\{", lambda found: "^{" + r"\prime " * len(found[1]), marked)
    try:
        [row] = convert_to_element(marked, display="block")
        parts = _row(row)
    except _MALFORMED:
        return None
    cuts = [0, *_cuts(row), len(parts)] if len(latex) > _SHORT else [0, len(parts)]
    # A sign keeps its spacing only if something stands before it.
    runs = ("<mi></mi>" * bool(start) + "".join(parts[start:end]) for start, end in zip(cuts, cuts[1:], strict=False))
    return Markup("<wbr>".join(f"<math>{run}</math>" for run in runs))


def _cuts(row: Element) -> Iterator[int]:
    depth = 0
    for index, element in enumerate(row):
        text = _text(element)
        if index and depth <= 0 and text in _BREAKS and not _opens(row[index - 1]):
            yield index
        depth += (text in _OPENING) - (text in _CLOSING)


def _row(elements: Sequence[Element] | Element) -> list[str]:
    padded = [None, *elements, None]
    return list(map(_copied, elements, padded, padded[2:]))


def _copied(element: Element, before: Element | None = None, after: Element | None = None) -> str:
    """The element with TeX's spacing."""
    name, text = element.tag, _text(element)
    if "\\" in text and (name == "mi" or len(text) > 1) or len(element) != _ARITY.get(name, len(element)):
        raise ValueError("an unknown command, or one without its arguments")
    if name == "mrow" and len(element) == 1:
        return _copied(element[0], before, after)
    if name in ("msup", "msubsup") and _text(element[-1]) in _PRIMES:
        # The character is raised already, and as a script it would be raised twice.
        primed = f"<mrow>{_copied(element[0])}<mi>{_text(element[-1])}</mi></mrow>"
        return primed if name == "msup" else f"<msub>{primed}{_copied(element[1])}</msub>"
    name = _RETAGGED.get(text, name) if name in ("mi", "mo") else name
    attributes = {key: value for key, value in element.attrib.items() if key in _KEPT}
    follows_opening = before is not None and before.tag == "mo" and _opens(before)
    if _is_operator_name(name, text):
        left = "0" if before is None or follows_opening else _THIN
        right = "0" if after is None or _starts_with_sign(after) else _THIN
        name, text, attributes = "mo", text.removeprefix(_APPLIED), {"lspace": left, "rspace": right}
    elif "minsize" in attributes:
        # Under a script, a bracket takes its size only within a row of its own.
        size = escape(attributes["minsize"])
        sized = f'<mo stretchy="true" symmetric="true" lspace="0" rspace="0" minsize="{size}" maxsize="{size}">'
        return f"<mrow><mi></mi>{sized}{escape(text)}</mo></mrow>"
    elif name == "mo" and (text in ("/", *_BARS) or (text in ("−", "+") and follows_opening)):
        attributes |= {"lspace": "0", "rspace": "0", "stretchy": attributes.get("stretchy", "false")}
    elif text in (*_OPENING, *_CLOSING) and attributes.get("stretchy") == "true":
        del attributes["stretchy"]
    elif (variant := element.get("mathvariant")) in _ALPHABETS:
        text = "".join(_in_alphabet(letter, variant.upper()) for letter in text)
    elif name == "mi" and (variant == "normal" or "Α" <= text <= "Ω" or text == "∇"):
        attributes["mathvariant"] = "normal"
    elif text in ("↑", "↓"):
        attributes["stretchy"] = "false"
    elif name == "mtext" and variant == "italic":
        attributes["class"] = "italic"
    # Only in a row does a child's spacing depend on its neighbours.
    children = _row(element) if name == "mrow" else map(_copied, element)
    listed = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items())
    return f"<{name}{listed}>{escape(text, quote=False)}{''.join(children)}</{name}>"


def _in_alphabet(letter: str, alphabet: str) -> str:
    """Browsers choose no alphabet by an attribute, so each letter is its own character. Some predate the others."""
    plain = re.sub(r"^(LATIN|GREEK) |LETTER ", "", unicodedata.name(letter, ""))
    style = alphabet.replace("BOLD-", "BOLD ")
    for name in (f"MATHEMATICAL {style} {plain}", f"{style.replace('FRAKTUR', 'BLACK-LETTER')} {plain}"):
        with suppress(KeyError):
            return unicodedata.lookup(name)
    return letter


def _is_operator_name(name: str, text: str) -> bool:
    return text.startswith(_APPLIED) or (name in ("mi", "mo") and text.isascii() and text.isalpha() and len(text) > 1)


def _text(element: Element) -> str:
    """The converter leaves the command of a bracket as it is if that has a size."""
    text = element.text or ""
    code = convert_symbol(text) if "minsize" in element.attrib and text.startswith("\\") else None
    return chr(int(code, 16)) if code else unescape(text)


def _starts_with_sign(element: Element) -> bool:
    """Whether it is an operator or an opening bracket, or a group that starts with one."""
    return _opens(element) or (element.tag == "mrow" and bool(len(element) and element[0].get("fence")))


def _opens(element: Element) -> bool:
    """Whether it is an operator or an opening bracket."""
    return element.tag == "mo" and _text(element) not in (*_CLOSING, *_BARS, *_SYMBOLS, "!", "′")
