"""The laboratory's rows, for a terminal, as JSON Lines and as CSV."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from theorycheck.reports.csv_cells import inert

if TYPE_CHECKING:
    from theorycheck.knn.curve import CurvePoint
    from theorycheck.knn.dataset import Dataset

Row = Mapping[str, object]
_SHOWN_CLASSES = 10


def description(data: Dataset) -> str:
    """What was read, and how."""
    sizes = f"{len(data.train):,} training rows, {len(data.test):,} test rows, {data.train.shape[1]:,} features"
    names = [repr(name) for name in data.classes[:_SHOWN_CLASSES].tolist()]
    if len(data.classes) > _SHOWN_CLASSES:
        names.append("...")
    return f"{data.source}: {sizes}, {len(data.classes):,} classes ({', '.join(names)})"


def table_lines(rows: Iterable[Row]) -> Iterator[str]:
    """A heading, and then each row as soon as it comes."""
    for index, row in enumerate(rows):
        widths = [max(len(name), 4 if name == "d" else 10) for name in row]
        if not index:
            yield "  ".join(name.replace("_", " ").rjust(width) for name, width in zip(row, widths, strict=True))
        yield "  ".join(_cell(name, row[name]).rjust(width) for name, width in zip(row, widths, strict=True))


def _cell(name: str, value: object) -> str:
    return f"{value:.1e}" if name == "error" else f"{value:#.4g}" if isinstance(value, float) else str(value)


def learnability_csv(data: Dataset, curve: Sequence[CurvePoint]) -> str:
    """A row for each n, k and test row, which is counted from 0."""
    labels = [inert(label) for label in data.classes.tolist()]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["n", "k", "test_row", "label", "wrong", "learnability"])
    for point in curve:
        assert point.learnability is not None
        for i, (code, wrong, tau) in enumerate(zip(data.test_labels, point.wrong, point.learnability, strict=True)):
            writer.writerow([point.n, point.k, i, labels[code], int(wrong), f"{tau:.6g}"])
    return text.getvalue()
