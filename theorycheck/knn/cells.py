"""From a delimited text file to rows of cells, and from a cell to a number."""

import csv
import gzip
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from math import nan
from pathlib import Path
from statistics import mode
from typing import NamedTuple

from theorycheck.errors import InputError

MAX_CHARACTERS = 2**30
_DELIMITERS = [",", ";", "\t", "|", " "]
_SNIFFED_LINES = 20
_SNIFFED_CHARACTERS = 20_000
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "?")
_SPREADSHEET_ERROR = re.compile(r"#([A-Z/0]+[!?]|N/A)")
_NUMERAL = re.compile(r"[-+\N{MINUS SIGN}]?[.,]?\d[\d.,]*([eE][-+]?\d+)?|[-+]?inf|true|false", re.IGNORECASE)


class SourceLine(NamedTuple):
    """A row's text, and the number of its first line in the file."""

    number: int
    text: str


@dataclass(frozen=True)
class Sheet:
    """A file's lines without the blank ones, and with the comments set apart."""

    path: Path
    delimiter: str
    lines: list[SourceLine]
    comments: list[SourceLine]

    def cells(self, line: SourceLine, following: Iterable[str] = ()) -> list[str]:
        """The cells of the row that starts at a line. It runs on into the `following` texts while a quote is open."""
        reader = csv.reader(chain([line.text], following), delimiter=self.delimiter, skipinitialspace=True)
        try:
            return list(map(str.strip, next(reader)))
        except csv.Error as error:
            raise InputError(f"{self.path}:{line.number}: {error}") from None


def read_sheet(path: Path) -> Sheet:
    """Read a file, which may be gzipped."""
    numbered = enumerate(_text(path).split("\n"), 1)
    lines = [SourceLine(i, text.strip(" ")) for i, text in numbered if text.strip(' \t,;|"\x1a')]
    plain = [line for line in lines if not line.text.startswith(("# ", "```"))]
    if not plain:
        raise InputError(f"{path}: the file is empty, but for any comments")
    sheet = Sheet(path, _delimiter(path, [*_middle(plain), plain[0]]), [], [])
    rows = list(_whole_rows(sheet, iter(lines)))
    width = mode(len(sheet.cells(row)) for row in _middle([row for row in rows if not row.text.startswith("# ")]))
    for row in rows:
        (sheet.comments if _is_comment(sheet, row, width) else sheet.lines).append(row)
    return sheet


def _middle(lines: Sequence[SourceLine]) -> Sequence[SourceLine]:
    """A few lines that are far from any title or footer."""
    return lines[len(lines) // 2 :][:_SNIFFED_LINES]


def _whole_rows(sheet: Sheet, lines: Iterator[SourceLine]) -> Iterator[SourceLine]:
    """The lines, joined where a quoted cell spans several."""
    for line in lines:
        if line.text.count('"') % 2 and not line.text.startswith("# "):
            cells = sheet.cells(line, (f"\n{later.text}" for later in lines))
            yield SourceLine(line.number, sheet.delimiter.join('"' + cell.replace('"', '""') + '"' for cell in cells))
        else:
            yield line


def _text(path: Path) -> str:
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            text: str = file.read(MAX_CHARACTERS + 1)
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as CSV UTF-8") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: cannot read it: {getattr(error, 'strerror', None) or error}") from None
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{path}: a table is limited to 1 GiB; use .npz")
    if "\0" in text:
        raise InputError(f"{path}: not UTF-8 text; save it as CSV UTF-8")
    return text


def _delimiter(path: Path, lines: Sequence[SourceLine]) -> str:
    from clevercsv import Detector

    enough = lines[: 1 + _SNIFFED_CHARACTERS // len(lines[0].text)]
    # A run of spaces that lines up columns is one delimiter.
    sample = re.sub(" +", " ", "\n".join(line.text[:_SNIFFED_CHARACTERS] for line in enough))
    dialect = Detector().detect(sample, delimiters=_DELIMITERS)
    if dialect is None or not dialect.delimiter:
        raise InputError(f"{path}:{lines[0].number}: no columns can be told apart; a table needs two or more")
    return str(dialect.delimiter)


def _is_comment(sheet: Sheet, line: SourceLine, width: int) -> bool:
    """A full row that starts like `#1` is no comment, since that may be a label. Nor is a spreadsheet's #N/A."""
    if not line.text.startswith("#"):
        return line.text.startswith("```")
    return line.text.startswith("# ") or not (len(sheet.cells(line)) == width or _SPREADSHEET_ERROR.match(line.text))


def number(cell: str) -> float:
    """NaN for anything but a number or a truth value. Python would read 1_11 as 111."""
    try:
        return nan if "_" in cell else float(cell.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return {"true": 1.0, "false": 0.0}.get(cell.casefold(), nan)


def is_missing(cell: str) -> bool:
    """Whether the cell is empty, or says that it is."""
    return cell.casefold() in _MISSING


def is_numeral(cell: str) -> bool:
    """Whether the cell is meant as a number or a truth value, however its commas and points are to be read."""
    return _NUMERAL.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    """Whether the cell holds text."""
    return not (is_numeral(cell) or is_missing(cell))
