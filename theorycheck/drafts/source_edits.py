"""A change to a term as an edit of the author's own LaTeX."""

from __future__ import annotations

import re
from collections.abc import Mapping

from theorycheck.audit.excerpts import Edit
from theorycheck.drafts.derivations.edits import Change
from theorycheck.drafts.derivations.terms import Span, Term, bare, mapped, parts
from theorycheck.drafts.derivations.typesetting import latex
from theorycheck.drafts.source import place_of
from theorycheck.notation.tokens import Token

_TOKEN = re.compile(r"\\[A-Za-z@]+|\\.|.", re.DOTALL)
_OPENING = re.compile(r"(\\(m?left|[bB]igg?l?|l)\s*)?$")
_BRACKETS = re.compile(r"\\[{}]|\\[lr](?:angle|[vV]ert|floor|ceil)|\\.|[][(){}]")
_BAR = re.compile(r"\|\||\\\||\|")
# A sign or a factor before one of these acts on all of it.
_CLOSED = ("mul", "int", "sum", "pow")
_SIGN_BEFORE = re.compile(r"\+\s*$")
_OPPOSITES = {"le": "ge", "ge": "le", "<": ">", ">": "<"}


def edit_of(change: Change, sign: Token, texts: Mapping[str, str]) -> Edit | None:
    """The edit, unless the part comes from the body of a macro."""
    text = texts[sign.file]
    assert change.old.span
    start, end = _whole(text, change.old.span)
    is_its_own = all(start <= part.span[0] < end for part in parts(change.old) if part.span)
    if not is_its_own or (change.old.op == "num" and text[start:end] != change.old.name):
        return None
    kept = set(parts(change.old))
    new = latex(mapped(change.new, lambda part: _as_written(part, text) if part in kept else None))
    if change.new.op in ("neg", "mul") and change.new.args[-1] is change.old and change.old.op in _CLOSED:
        new = latex(change.new.with_args((*change.new.args[:-1], Term("blob", "@")))).replace("@", text[start:end])
    parent = change.path[-2]
    if parent.op == "add" and (before := _SIGN_BEFORE.search(text, max(0, start - 9), start)) and new.startswith("-"):
        start, new = before.start(), "- " + new[1:]
    elif parent.op == "add" and change.old.op == "neg" and parent.args[0] is not change.old:
        new = new if new.startswith("-") else "+ " + new
    elif change.new.op in ("add", "neg") and parent.op in ("mul", "pow", "neg") and change.old is not parent.args[-1]:
        new = f"({new})"
    is_script = text[:start].rstrip().endswith(("^", "_")) or re.search(
        r"\\[dt]?frac\s*\w?$", text[max(0, start - 9) : start]
    )
    return _placed(text, start, end, f"{{{new}}}" if is_script and len(new) > 1 else new, sign)


def with_sign(sign: Token, new: str, texts: Mapping[str, str]) -> Edit | None:
    """The edit that makes an equation the inequality `new`, or else turns an inequality round."""
    text = texts[sign.file]
    start, end = _whole(text, (sign.offset, sign.offset))
    if text[start:end] == "=":
        return _placed(text, start, end, new + " " * text[end : end + 1].isalpha(), sign)
    found = re.fullmatch(r"(\\?)(le|ge|<|>)(q?(?:slant)?)", text[start:end])
    return found and _placed(text, start, end, found[1] + _OPPOSITES[found[2]] + found[3], sign)


def _as_written(part: Term, text: str) -> Term | None:
    """A part that needs no brackets, in the author's own spelling."""
    if part.span is None or bare(part).op not in ("sym", "app", "norm", "inner", "mean", "blob", "fn", "div"):
        return None
    written = text[slice(*_whole(text, part.span))]
    return None if "#" in written or "/" in written else Term("blob", written)


def _whole(text: str, span: Span) -> tuple[int, int]:
    """From the first token to the last, with the brackets that these open and the arguments of a last macro."""
    start, last = span[0], _TOKEN.match(text, max(span))
    end = last.end() if last else len(text)
    depth = sum(map(_depth, _BRACKETS.findall(text, start, end)))
    for bracket in _BRACKETS.finditer(text, end, end + 200):
        if depth <= 0:
            break
        depth, end = depth + _depth(bracket[0]), bracket.end()
    if (bar := _BAR.match(text, start)) and text.count(bar[0], start, end) % 2:
        end = max(end, text.find(bar[0], end, end + 200) + len(bar[0]))
    opening = _OPENING.search(text[max(0, start - 9) : start]) if text[start] in "([" else None
    return start - len(opening[0] if opening else ""), end


def _depth(bracket: str) -> int:
    if bracket in ("(", "[", "{", r"\{") or re.fullmatch(r"\\l\w{4,}", bracket):
        return 1
    return -1 if bracket in (")", "]", "}", r"\}") or re.fullmatch(r"\\r\w{4,}", bracket) else 0


def _placed(text: str, start: int, end: int, new: str, sign: Token) -> Edit:
    """The edit with as much around it as makes it the only such place on its line."""
    first, last = text.rfind("\n", 0, start) + 1, (text + "\n").find("\n", end)
    before = [token.start() for token in _TOKEN.finditer(text, first, start)]
    after = [token.end() for token in _TOKEN.finditer(text, end, last)][::-1]
    left, right = start, end
    while text.count(text[left:right], first, last) > 1 and (before or after):
        left, right = before.pop() if before else left, after.pop() if after else right
    place = place_of(sign._replace(line=text.count("\n", 0, start) + 1))
    return Edit(text[left:right], text[left:start] + new + text[end:right], place)
