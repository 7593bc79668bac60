"""The text of one LaTeX file: in the encoding that the draft declares, and without what is set verbatim."""

import re
from pathlib import Path

from theorycheck.errors import InputError
from theorycheck.files import read_text

_COMMENT = re.compile(r"(\\.)|%.*")
_DECLARATION = re.compile(
    r"\\(?:usepackage|RequirePackage)\s*\[\s*(\w+)[^]]*\]\s*\{[^}]*inputen[cx]|\\inputencoding\s*\{(\w+)"
)
# The options of inputenc that Python knows by another name.
_CODECS = {"ansinew": "cp1252", "applemac": "mac_roman", "macce": "mac_latin2", "utf8x": "utf8", "cp437de": "cp437"}
_LATIN_OR_PAGE = re.compile(r"latin([1-59]|10)|cp(437|85[0258]|86[56]|125[0-27])")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_VERBATIM = re.compile(
    r"\\[%\\]|%.*|(?P<hidden>\\begin\{(?P<name>[vV]erbatim\*?|lstlisting|minted|comment|filecontents\*?)\}"
    r"(?s:.*?)(?:\\end\s*\{(?P=name)\}|(?P<open>\Z))|\\verb\*?(?P<mark>[^a-zA-Z\s]).*?(?P=mark)"
    r"|\\(?:url|href)\{[^}\n]*\})"
)


class Decoder:
    """Reads the files of one draft. An encoding that one declares holds for those after it, as in LaTeX."""

    def __init__(self) -> None:
        self.encoding = "utf8"

    def read(self, path: Path) -> str:
        """The text. What is UTF-8 outside its comments is read as that, since editors save it so."""
        text = read_text(path, errors="surrogateescape")
        code = without_comments(text)
        if declared := _DECLARATION.search(code):
            name = declared[1] or declared[2]
            self.encoding = name if _LATIN_OR_PAGE.fullmatch(name) else _CODECS.get(name, "utf8")
        stray = _STRAY_BYTE.search(code)
        if stray is None:
            return _STRAY_BYTE.sub("?", text)
        if self.encoding == "utf8":
            line = code.count("\n", 0, stray.start()) + 1
            raise InputError(f"{path}:{line}: not UTF-8 text; save it as UTF-8, or declare its encoding with inputenc")
        return read_text(path, errors="replace", encoding=self.encoding)


def without_comments(text: str) -> str:
    """The text with each line cut at its comment."""
    return _COMMENT.sub(r"\1", text)


def without_verbatim(text: str) -> str:
    """The text with only the line ends of each verbatim part."""
    return _VERBATIM.sub(lambda match: " " + "%\n" * match[0].count("\n") if match["hidden"] else match[0], text)


def unclosed_verbatim(text: str) -> tuple[str, int] | None:
    """The name and the line of a verbatim environment that is never closed."""
    match = next((match for match in _VERBATIM.finditer(text) if match["open"] is not None), None)
    return (match["name"], text.count("\n", 0, match.start()) + 1) if match else None
