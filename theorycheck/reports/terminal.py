"""Text fitted to the terminal."""

import re
import shutil
import textwrap
from collections.abc import Iterable


def one_line(text: str) -> str:
    """The text without line breaks, or characters that would steer a terminal."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


def clipped(line: str) -> str:
    """The line, cut to the width of the terminal."""
    width = _width()
    return line.rstrip() if len(line) <= width else line[: width - 3] + "..."


def shortened(latex: str, longest: int) -> str:
    """The LaTeX or, if it is longer, its two ends. No command is cut in two."""
    if len(latex) <= longest:
        return latex
    cuts = [found.start() for found in re.finditer(r"\\[A-Za-z]+|\\.|.", latex)]
    head = max(cut for cut in cuts if cut <= longest // 2)
    tail = min((cut for cut in cuts if cut >= len(latex) - longest // 2), default=len(latex))
    return f"{latex[:head].rstrip()} [...] {latex[tail:].lstrip()}"


def wrapped(text: str, lead: str = "") -> Iterable[str]:
    """The text in lines that fit the terminal, the first after the lead and the others under it."""
    return textwrap.wrap(
        one_line(text),
        _width(),
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _width() -> int:
    return max(shutil.get_terminal_size((120, 40)).columns, 60)
