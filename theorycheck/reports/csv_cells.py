"""Cells of CSV files that stay text in a spreadsheet."""

import re

_FORMULA = re.compile(r"\s*[-=+@]|[\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-[\d.]+(e-?\d+)?")


def inert(cell: object) -> str:
    """The cell as text that no spreadsheet takes for a formula."""
    text = "" if cell is None else str(cell)
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text
