"""Files of claims, one JSON object a line. A bad line costs only itself."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any

from theorycheck.errors import InputError
from theorycheck.files import read_text
from theorycheck.notation.inputs import DECLARATIONS, Inputs
from theorycheck.syntax.claim import Claim

_MISSPELT = {
    **dict.fromkeys(("givens", "hypotheses", "assumptions"), "given"),
    "integer": "integers",
    "function": "functions",
    "vector": "vectors",
    "event": "events",
    "randoms": "random",
    **dict.fromkeys(("depend", "depends_on", "depend_on"), "depends"),
    **dict.fromkeys(("uniforms", "uniform_on", "uniform_in"), "uniform"),
}
_FIELDS = {name: name for name in ("claim", "given", "integers", *DECLARATIONS)} | _MISSPELT


@dataclass(frozen=True)
class BatchLine:
    """A line's claim, or the reason why it has none. A line without an id takes its number."""

    number: int
    id: str | int
    content: Claim | InputError


def read_batch(path: str, latex: bool = False) -> list[BatchLine]:
    """Each line that is not blank. A byte that is not UTF-8 spoils only a formula that holds it."""
    texts = read_text(path, errors="replace").split("\n")
    lines = [_line(number, text, latex) for number, text in enumerate(texts, 1) if text.strip()]
    if not lines:
        raise InputError(f"{path}: there is no claim in it")
    return lines


def _line(number: int, text: str, latex: bool) -> BatchLine:
    label: str | int = number
    try:
        fields = _decoded(text)
        if (stated := fields.get("id")) is not None:
            label = stated if isinstance(stated, str | int) else json.dumps(stated)
        return BatchLine(number, label, _claim(fields, latex))
    except InputError as error:
        return BatchLine(number, label, error)


def _decoded(text: str) -> dict[str, Any]:
    try:
        fields = json.loads(text, object_pairs_hook=_without_repeats)
    except InputError:
        raise
    except json.JSONDecodeError as error:
        hint = "; in JSON each backslash is doubled" if "escape" in error.msg else ""
        raise InputError(f"not one JSON object on a line: {error.msg} (column {error.colno}){hint}") from None
    except (ValueError, RecursionError):
        raise InputError("not one JSON object: it is nested too deeply, or a number is too long") from None
    if not isinstance(fields, dict):
        raise InputError('expected a JSON object such as {"claim": "x <= x^2", "given": ["x >= 1"]}')
    return fields


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise InputError("a field is stated twice; put several hypotheses in one list")
    return fields


def _check_field(key: str) -> None:
    """Refuse a field that bears on the meaning and would not be obeyed. Other fields are passed over."""
    word = key.strip().lower()
    if (meant := _FIELDS.get(word, key)) != key:
        raise InputError(f'the field "{key}" must be spelt "{meant}"')


def _claim(fields: dict[str, Any], latex: bool) -> Claim:
    for key in fields:
        _check_field(key)
    if not isinstance(fields.get("claim"), str):
        raise InputError('"claim" must be there, as a string')
    lists = {key: fields.get(key) or [] for key in ("given", "integers", *DECLARATIONS)}
    for key, value in lists.items():
        if not (isinstance(value, str | list) and all(isinstance(part, str) for part in value)):
            raise InputError(f'"{key}" must be a list of strings')
    return Inputs(latex).any_claim(fields["claim"], **lists)
