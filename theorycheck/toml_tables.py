"""TOML tables that know the line of each key, so that a mistake is reported where it is."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from theorycheck.errors import InputError
from theorycheck.files import read_text
from theorycheck.places import Place, suggestion

Route = tuple[str | int, ...]

MAX_DEPTH = 32
_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|\#[^\n]*|[^\s\][{}=,.\#"']+|\S|\n''',
    re.DOTALL,
)
# What TOML makes of \b, \t, \f and \r in "\beta", "\tau", "\frac" and "\rho".
_EATEN_BACKSLASH = re.compile(r"(?<!\\)(?:\\\\)*\\[btnfr][A-Za-z]")
_QUOTING = "write text with a backslash between 'single quotes'"


@dataclass(frozen=True)
class Table:
    """One table of a file. Each getter checks the type of its value; one without a default requires the key."""

    values: Mapping[str, Any]
    path: Path
    route: Route
    lines: Mapping[Route, int]

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def __iter__(self) -> Iterator[str]:
        return iter(self.values)

    def place(self, *keys: str | int) -> Place:
        """The line of the table, of one of its keys, or of an item of a list under a key."""
        route = (*self.route, *keys)
        while route not in self.lines:
            route = route[:-1]
        return Place(self.path, self.lines[route])

    def error(self, message: str, *keys: str | int) -> InputError:
        """An error to raise about the table or one of its keys."""
        return self.place(*keys).error(message)

    def allow(self, *keys: str) -> None:
        """Refuse every key but these."""
        for key in self.values:
            if key not in keys:
                advice = suggestion(key, keys, f"the keys here are {', '.join(keys)}")
                raise self.error(f"unknown key '{key}'{advice}", key)

    def text(self, key: str, default: str | None = None) -> str:
        """A string. A whole number stands for its digits."""
        if key not in self.values and default is None:
            raise self.error(f"'{key}' is missing")
        return self._string(self.values.get(key, default), key).strip()

    def texts(self, key: str) -> tuple[str, ...]:
        """A list of strings, which may be absent or a single string."""
        return tuple(self._string(item, key, index).strip() for index, item in enumerate(self.items(key)))

    def items(self, key: str) -> list[Any]:
        """A list of raw values, which may be absent or a single value."""
        value = self.values.get(key, [])
        return value if isinstance(value, list) else [value]

    def flag(self, key: str) -> bool:
        """A truth value, false if absent."""
        value = self.values.get(key, False)
        if not isinstance(value, bool):
            raise self.error(f"'{key}' is true or false, without quotes", key)
        return value

    def table(self, key: str, index: int | None = None) -> Table:
        """The table under a key, empty if absent, or one item of a list of tables."""
        keys = (key,) if index is None else (key, index)
        value = self.values.get(key, {}) if index is None else self.items(key)[index]
        if not isinstance(value, dict):
            raise self.error(f"expected a table such as {{ key = 'value' }} under '{key}'", *keys)
        return Table(value, self.path, (*self.route, *keys), self.lines)

    def tables(self, key: str) -> list[Table]:
        """A list of tables, which may be absent or a single table."""
        return [self.table(key, index) for index in range(len(self.items(key)))]

    def _string(self, value: object, *keys: str | int) -> str:
        if isinstance(value, str) or type(value) is int:
            return str(value)
        raise self.error(f"expected text in quotes under '{keys[0]}'", *keys)


def read_table(path: Path) -> Table:
    """The top table of a TOML file."""
    text = read_text(path)
    try:
        values = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(path, text, str(error)) from None
    except (RecursionError, ValueError):
        raise Place(path, 1).error("not valid TOML: its lists are nested too deeply or a number is too long") from None
    return Table(values, path, (), _Locator(path, text).lines)


def _syntax_error(path: Path, text: str, message: str) -> InputError:
    lines = text.split("\n")
    found = re.search(r" \(at line (\d+), column \d+\)| \(at end of document\)", message)
    number = int(found[1]) if found and found[1] else len(text.rstrip().split("\n"))
    line, advice = lines[number - 1].strip(), ""
    if re.search("[‘’“”]", line):
        advice = "; use straight quotes"
    elif re.search("[\u00a0\u200b\u202f\ufeff]", line):
        advice = "; the line holds an invisible or no-break space"
    elif "\\" in line and '"' in line:
        advice = f"; {_QUOTING}"
    elif line.count("'") % 2:
        advice = "; text with an apostrophe goes between '''triple quotes'''"
    reason = message[: found.start()] if found else message
    return Place(path, number).error(f"not valid TOML: {reason}{advice}\n    {line[:200]}")


class _Locator:
    """Finds the line of each key and list item in a text that is valid TOML. `tomllib` keeps no positions."""

    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.lines: dict[Route, int] = {(): 1}
        self.tokens: list[tuple[str, int]] = []
        line = 1
        for token in _TOKEN.findall(text):
            if token[0] == '"' and _EATEN_BACKSLASH.search(token):
                raise Place(path, line).error(
                    f"between double quotes TOML drops the backslash of a command; {_QUOTING}"
                )
            if token[0] != "#":
                self.tokens.append((token, line))
            line += token.count("\n")
        self.tokens = [("\n", line), *reversed(self.tokens)]
        self.document()

    def accept(self, token: str) -> bool:
        return bool(self.tokens) and self.tokens[-1][0] == token and bool(self.tokens.pop())

    def document(self) -> None:
        table: Route = ()
        last: dict[Route, int] = {}
        while self.tokens:
            if self.accept("["):
                is_list, table = self.accept("["), ()
                while True:
                    table = self.key(table)
                    if not self.accept("."):
                        break
                    table += (last[table],) if table in last else ()
                if is_list:
                    last[table] = last.get(table, -1) + 1
                    table += (last[table],)
                    self.lines[table] = self.tokens[-1][1]
            elif not (self.accept("\n") or self.accept("]")):
                self.pair(table)

    def key(self, parent: Route) -> Route:
        token, line = self.tokens.pop()
        route = (*parent, tomllib.loads(f"key = {token}")["key"] if token[0] in "'\"" else token)
        if len(route) > MAX_DEPTH:
            raise Place(self.path, line).error(f"tables and lists are nested more than {MAX_DEPTH} deep")
        self.lines.setdefault(route, line)
        return route

    def pair(self, route: Route) -> None:
        while not self.accept("="):
            self.accept(".")
            route = self.key(route)
        self.value(route)

    def value(self, route: Route) -> None:
        self.lines.setdefault(route, self.tokens[-1][1])
        if self.accept("["):
            index = 0
            while not self.accept("]"):
                if not (self.accept("\n") or self.accept(",")):
                    self.value((*route, index))
                    index += 1
        elif self.accept("{"):
            while not self.accept("}"):
                if not (self.accept("\n") or self.accept(",")):
                    self.pair(route)
        else:
            while self.tokens[-1][0] not in ("\n", ",", "]", "}"):
                self.tokens.pop()
