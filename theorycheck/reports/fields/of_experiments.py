"""The JSON of `tightness` and `knn`."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

from theorycheck.reports.fields import Fields

if TYPE_CHECKING:
    from mpmath import mpf

    from theorycheck.knn.dataset import Dataset
    from theorycheck.tightness.findings import Comparison, GridRow


def comparison_fields(comparison: Comparison) -> Fields:
    """One entry of `bounds`. A number too large for a double is null, and one too small is 0."""
    rate = comparison.rate
    return {
        "id": comparison.id,
        "where": comparison.where,
        "claim": comparison.statement,
        "note": comparison.note,
        "method": comparison.method,
        "expected": comparison.expected or None,
        "fitted": dict(comparison.fitted),
        "slope": rate.slope if rate else None,
        "rate": rate.verdict if rate else None,
        "rate_in_doubt": rate is not None and rate.in_doubt,
        "first_useful": [
            {"parameters": dict(onset.parameters), comparison.axes[0]: onset.first} for onset in comparison.onsets
        ],
        "points": list(map(_point_fields, comparison.rows)),
    }


def _point_fields(row: GridRow) -> Fields:
    numbers = ("bound", "truth", "error", "bound_error", "trivial", "ratio", "exponent_ratio")
    return {
        "parameters": {
            name: _double(value) if isinstance(value, float) else value for name, value in row.parameters.items()
        },
        "flag": row.flag,
        "in_doubt": row.in_doubt,
        **{name: _double(getattr(row, name)) for name in numbers},
        "limits": row.limits and list(map(_double, row.limits)),
        "steps": [
            {"id": loss.id, "value": _double(loss.value), "factor": _double(loss.factor), "fails": loss.fails}
            for loss in row.steps
        ],
    }


def _double(number: mpf | None) -> float | None:
    return float(number) if number is not None and math.isfinite(number) else None


def reading_fields(data: Dataset) -> Fields:
    """What was read from a data set, and how."""
    return {
        "label_column": data.label_column,
        "classes": data.classes.tolist(),
        "features": data.train.shape[1],
        "dropped": list(data.left_out),
    }


def measurement_fields(row: Mapping[str, object]) -> Fields:
    """One row of an experiment. JSON has no infinity, so that is null."""
    return {name: None if value == math.inf else value for name, value in row.items()}
