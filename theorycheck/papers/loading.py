"""Papers from their names, files and folders."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from theorycheck.audit.model import ASSUMPTION, STATEMENT_KINDS, Statement
from theorycheck.audit.paper import Entry, Erratum, Paper
from theorycheck.audit.scope import LISTS, Definition, Scope, Symbol
from theorycheck.errors import InputError
from theorycheck.papers.constant_uses import declared_names, used_names
from theorycheck.papers.constant_values import fixed_values
from theorycheck.papers.declarations import read_scope
from theorycheck.papers.discovery import SHARED, VERSION_KEY, bundled, is_paper_file
from theorycheck.papers.errata import read_erratum
from theorycheck.papers.mending import apply_repair
from theorycheck.papers.statements import read_statement, statement_id, statement_tables
from theorycheck.places import suggestion
from theorycheck.toml_tables import Table, read_table

VERSION = 1
_ABOUT = ("title", "authors", "note", "order")
_SECTIONS = ("symbols", "definitions", "assumptions", *STATEMENT_KINDS, "erratum", "constant", "bound")


def load_papers(names: Iterable[str | os.PathLike[str]] = ()) -> list[Paper]:
    """The papers with these bundled names, files or folders; without any, the bundled papers."""
    paths = [path for name in names for path in _find(name)] or bundled().values()
    return [_load(path) for path in dict.fromkeys(paths)]


def load_paper(name: str | os.PathLike[str]) -> Paper:
    """The one paper with this bundled name, file or folder."""
    first, *others = _find(name)
    if others:
        raise InputError(f"{name} holds {len(others) + 1} papers; name one, or add a {SHARED} to make them one")
    return _load(first)


def _find(name: str | os.PathLike[str]) -> list[Path]:
    path, shipped = Path(os.path.abspath(name)), bundled()
    if os.path.isfile(path):
        if path.suffix.lower() == ".tex":
            raise InputError(f"{name} is not a paper file; run `theorycheck audit` or `theorycheck init` on it")
        return [path.parent if path.name == SHARED else path]
    if os.path.isdir(path) and (found := list(_papers_under(path))):
        return found
    if str(name) in shipped:
        return [shipped[str(name)]]
    if os.path.isdir(path):
        raise InputError(f"{name}: no paper file in this folder; one is a .toml file with `{VERSION_KEY} = {VERSION}`")
    advice = suggestion(str(name), shipped, f"the bundled papers are {', '.join(shipped)}")
    raise InputError(f"{name}: no such file, folder or bundled paper{advice}")


def _papers_under(root: Path) -> Iterator[Path]:
    for name, subfolders, _ in os.walk(root):
        subfolders[:] = sorted(sub for sub in subfolders if not sub.startswith(".") and sub != "site-packages")
        folder = Path(name)
        yield from [folder] if (folder / SHARED).is_file() else _paper_files(folder, root)


def _paper_files(folder: Path, root: Path) -> list[Path]:
    files = [file for file in folder.iterdir() if file.suffix.lower() == ".toml"]
    for file in files:
        if not Path(os.path.realpath(file)).is_relative_to(root.resolve()):
            raise InputError(f"{file}: this link leads out of {root}; copy the file into the folder")
    found = [file for file in files if file.name == SHARED or is_paper_file(file)]
    return sorted(found, key=lambda file: (file.name != SHARED, re.sub(r"\d+", lambda n: n[0].zfill(9), file.stem)))


def _load(path: Path) -> Paper:
    folder = path if path.is_dir() else path.parent
    is_folder = (folder / SHARED).exists()
    paths = dict.fromkeys([*(_paper_files(folder, folder) if is_folder else []), *([] if path is folder else [path])])
    head, *rest = map(read_table, paths)
    for file in (head, *rest):
        _check_version(file)
        file.allow(VERSION_KEY, *(_ABOUT if file is head else ()), *LISTS, *_SECTIONS)
    tables = [head, *_ordered(head, rest)]
    named = _named(tables)
    used = used_names(tables, frozenset(named))
    # The constants' own tables are read first, with each used name as a symbol. For all else it is then a definition.
    files = _scopes(tables, Scope({name: _as_symbol(name, named[name]) for name in sorted(used)}))
    constants = _constants(files)
    name = folder.name if is_folder else path.stem
    paper = Paper(
        name,
        path,
        head.text("title", name),
        head.text("authors", ""),
        head.text("note", ""),
        files[0][1],
        {key: file.table("assumptions").text(key) for file in tables for key in file.table("assumptions")},
        statements={},
        repaired={},
        errata=(),
        constants=_asked(constants, path),
        bounds=(),
        certificates=folder / "certificates.jsonl" if is_folder else path.with_suffix(".certificates.jsonl"),
        all_constants=tuple(constants),
    )
    if used:
        paper = replace(paper, values=fixed_values(paper, used))
        defined = {name: _as_definition(name, named[name], paper) for name in sorted(used)}
        files = _scopes(tables, Scope(definitions=defined))
    statements = _statements(files)
    repaired, errata = _repaired(statements, _entries("erratum", files))
    bounds = _asked(_entries("bound", files), path)
    stated = {key: statement.text for key, statement in statements.items() if statement.kind == ASSUMPTION}
    paper = replace(paper, scope=files[0][1], assumptions={**paper.assumptions, **stated}, bounds=bounds)
    return replace(paper, statements=statements, repaired=repaired, errata=tuple(errata))


def _asked(entries: list[Entry], path: Path) -> tuple[Entry, ...]:
    return tuple(entry for entry in entries if path in (entry.table.path, entry.table.path.parent))


def _named(files: list[Table]) -> dict[str, Table]:
    """The table of each named constant."""
    tables = [file.table("constant").table(key) for file in files for key in file.table("constant")]
    return {table.text("name"): table for table in reversed(tables) if "name" in table}


def _as_symbol(name: str, table: Table) -> Symbol:
    """One fixed number, on which nothing needs to be declared as depending."""
    return Symbol(name, table.place("name"), table.text("latex", ""), opaque=True)


def _as_definition(name: str, table: Table, paper: Paper) -> Definition:
    value = next(paper.values[entry.id] for entry in paper.all_constants if entry.table.values is table.values)
    return Definition(name, table.place("name"), (), value, table.text("latex", ""), table.text("note", ""))


def _scopes(files: list[Table], constants: Scope) -> list[tuple[Table, Scope]]:
    """The scope of each file. A name that it declares hides a constant, unless the shared file uses that one."""
    head, *rest = files
    names = frozenset({*constants.symbols, *constants.definitions}) - declared_names(head)
    shared = read_scope(head, _without(constants, declared_names(head)))
    hideable = names - used_names([head], names)
    scopes = (read_scope(file, _without(shared, hideable and hideable & declared_names(file))) for file in rest)
    return [(head, shared), *zip(rest, scopes, strict=True)]


def _without(scope: Scope, names: Collection[str]) -> Scope:
    symbols = {name: symbol for name, symbol in scope.symbols.items() if name not in names}
    definitions = {name: definition for name, definition in scope.definitions.items() if name not in names}
    return replace(scope, symbols=symbols, definitions=definitions)


def _constants(files: list[tuple[Table, Scope]]) -> list[Entry]:
    """The constants' entries. One that is `of` a statement gets it as repaired, with the constants' names kept."""
    entries = _entries("constant", files)
    wanted = {entry.table.text("of") for entry in entries if "of" in entry.table}
    statements = _statements(files, wanted)
    repaired, _ = _repaired(statements, [e for e in _entries("erratum", files) if _subject(e.table) in statements])
    for index, entry in enumerate(entries):
        if "of" in entry.table:
            if (name := entry.table.text("of")) not in repaired:
                known = (statement_id(kind, key) for file, _ in files for kind, key, _ in statement_tables(file))
                raise entry.table.error(f"there is no statement '{name}'{suggestion(name, list(known))}", "of")
            entries[index] = replace(entry, scope=repaired[name].scope, statement=repaired[name])
    return entries


def _subject(erratum: Table) -> str:
    return erratum.text("statement", "".join(erratum.texts("step")[:1]).partition(".")[0])


def _repaired(statements: dict[str, Statement], entries: list[Entry]) -> tuple[dict[str, Statement], list[Erratum]]:
    repaired, errata = dict(statements), []
    for entry in entries:
        errata.append(erratum := read_erratum(entry.id, entry.table, statements))
        repaired[erratum.statement] = apply_repair(repaired[erratum.statement], erratum, entry.table)
    return repaired, errata


def _check_version(file: Table) -> None:
    if VERSION_KEY not in file:
        raise file.error(
            f"a paper file starts with the version of its format: add the line `{VERSION_KEY} = {VERSION}`"
        )
    if file.text(VERSION_KEY) != str(VERSION):
        raise file.error(f"this theorycheck reads version {VERSION} of the format; upgrade it", VERSION_KEY)


def _ordered(head: Table, files: list[Table]) -> list[Table]:
    order, stems = head.texts("order"), [file.path.stem for file in files]
    for index, stem in enumerate(order):
        if stem not in stems:
            raise head.error(f"no file {stem}.toml in this folder{suggestion(stem, stems)}", "order", index)
    return sorted(files, key=lambda file: order.index(file.path.stem) if file.path.stem in order else len(order))


def _statements(files: list[tuple[Table, Scope]], only: Collection[str] | None = None) -> dict[str, Statement]:
    statements: dict[str, Statement] = {}
    for file, scope in files:
        tables = [each for each in statement_tables(file) if only is None or statement_id(*each[:2]) in only]
        for kind, key, table in sorted(tables, key=lambda found: found[2].place().line):
            statement = read_statement(kind, key, table, scope)
            if statement.id in statements:
                raise table.error(f"'{statement.id}' is already the id of {statements[statement.id].place}")
            statements[statement.id] = statement
    return statements


def _entries(section: str, files: list[tuple[Table, Scope]]) -> list[Entry]:
    entries: dict[str, Entry] = {}
    for file, scope in files:
        for key in file.table(section):
            table = file.table(section).table(key)
            if key in entries:
                raise table.error(f"[{section}.{key}] is already at {entries[key].table.place()}")
            entries[key] = Entry(key, table, scope)
    return list(entries.values())
