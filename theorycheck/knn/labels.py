"""Labels from a table's cells, and the signs that they are not classes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from math import isfinite

import numpy as np

from theorycheck.errors import InputError
from theorycheck.knn.cells import is_missing, number
from theorycheck.knn.grids import Array

FEW_ROWS = 10  # Fewer rows than this show no pattern.
_UNIQUE_SHARE = 0.8
_EXACT_BELOW = 2**53
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
# What clings to a label that was pasted or retyped. Signs stay, since A+ and A- are different classes.
_CLUTTER = re.compile(r"</?\w+/?>|&nbsp;|[\u00ad\u200b-\u200f\u2060\ufeff]")
_CLINGING = " .,;:!*_`'\"\u2018\u2019\u201c\u201d()[]"


def are_nearly_unique(labels: Collection[object]) -> bool:
    """Whether nearly every row would be a class of its own."""
    return len(labels) >= FEW_ROWS and len(set(labels)) > _UNIQUE_SHARE * len(labels)


def classes_of(places: Mapping[str, str], counts: Counter[str]) -> dict[str, int] | dict[str, str]:
    """The class of each cell: a whole number if all are, or else its text. `places` says where each is first seen."""
    for cell, place in places.items():
        if is_missing(cell):
            raise InputError(f"{place}: the label is missing")
        if _CONTROL.search(cell):
            raise InputError(f"{place}: the label holds a line break, a tab or a control code; is a quote left open?")
    numbers = {cell: number(cell.replace(",", ".")) for cell in places}
    words = [cell for cell, value in numbers.items() if not (isfinite(value) and abs(value) < _EXACT_BELOW)]
    if not words:
        for cell, value in numbers.items():
            if not value.is_integer():
                raise InputError(f"{places[cell]}: '{cell}' is no class; name the labels' column with --label")
        return {cell: int(value) for cell, value in numbers.items()}
    if sum(counts[word] for word in words) == 1 and counts.total() >= FEW_ROWS:
        raise InputError(f"{places[words[0]]}: the label '{words[0]}' is text, and all the others are numbers")
    return {cell: unicodedata.normalize("NFC", cell) for cell in places}


def check_spellings(labels: Iterable[tuple[str, str]]) -> None:
    """Refuse two labels that are surely one class. Each comes with the place where it is first seen."""
    spellings: dict[str, str] = {}
    for label, place in labels:
        if (other := spellings.setdefault(_bare(label), label)) != label:
            fault = "differ only in case, spacing or punctuation; spell them alike"
            raise InputError(f"{place}: the labels '{other}' and '{label}' {fault}")


def _bare(label: str) -> str:
    """What is left without the differences that seldom tell classes apart."""
    # Single characters are exempt, as in a set of handwritten ones.
    if len(label) == 1:
        return label
    plain = " ".join(_CLUTTER.sub("", unicodedata.normalize("NFKC", label)).split()).strip(_CLINGING).lstrip("#")
    return (plain.casefold() if len(plain) > 1 else plain) or label


def check_classes(train: Array, test: Array, source: str) -> None:
    """Refuse labels with which no classifier could be right."""
    labels = np.concatenate([train, test]).tolist()
    if are_nearly_unique(labels):
        found = f"{len(set(labels)):,} different labels in {len(labels):,} rows"
        raise InputError(f"{source}: {found} are no classes; in a table, name the labels' column with --label")
    if not np.isin(test, train).any():
        examples = f"such as '{test[0]}' in the test rows and '{train[0]}' in the training rows"
        raise InputError(f"{source}: no test label occurs in training, {examples}")
