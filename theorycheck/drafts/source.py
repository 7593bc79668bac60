"""A .tex file with the files that it includes, as one row of tokens with its macros expanded."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from theorycheck.drafts.texfile import Decoder, unclosed_verbatim, without_verbatim
from theorycheck.errors import InputError
from theorycheck.notation.displays import is_display
from theorycheck.notation.macros import Expander, runaway
from theorycheck.notation.scopes import Macro
from theorycheck.notation.tokens import FAULT, Token, Unreadable, commands, spell, tokenize

MAX_CHARACTERS = 4_000_000
MAX_INCLUSIONS = 2000
DIRECTIVE = re.compile(r"%+\s*theorycheck\s*:\s*(.*)", re.IGNORECASE)
_INCLUDING = commands("input include subfile subfileinclude includestandalone expandableinput")
# These take a folder, then a file.
_IMPORTING = commands("import subimport inputfrom subinputfrom includefrom subincludefrom")
# These bring in what cannot be read here.
_EMBEDDING = commands("includepdf ExecuteMetaData CatchFileDef CatchFileEdef CatchFileBetweenTags")
_NOT_IN_PACKAGES = _INCLUDING | _IMPORTING | _EMBEDDING | commands("begin end IfFileExists")
# Styles define these in terms of themselves.
_FONT_SIZES = commands("tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge")
# Packages such as physics define these, and packages are not read.
_USUAL_MACROS = r"\DeclarePairedDelimiter\abs{\lvert}{\rvert}\DeclarePairedDelimiter\norm{\lVert}{\rVert}"


class Place(NamedTuple):
    """A line of a file."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


def place_of(token: Token) -> Place:
    """Where the token stands or, if it comes from a macro, where that is used."""
    return Place(token.file, token.line)


class Problem(NamedTuple):
    """A part of the source that could not be followed."""

    place: Place
    message: str


@dataclass(frozen=True)
class Numbering:
    """How an environment of statements is headed: its word, its counter, and whether that restarts in each section."""

    word: str
    counter: str
    by_section: bool = False


class Source(Expander):
    """Reads no file outside `root`, which is the main file's folder unless the caller names another."""

    def __init__(self, path: Path, root: Path | None = None) -> None:
        super().__init__()
        self.folder = path.parent
        self.root = Path(os.path.realpath(root or path.parent))
        self.problems: list[Problem] = []
        self.numberings: dict[str, Numbering] = {}
        self.ancestors: dict[str, tuple[str, ...]] = {str(path): (os.path.realpath(path),)}
        self.decoder = Decoder()
        # What follows the verb of each comment to theorycheck, with the macros that were in force there expanded.
        self.directives: dict[Place, tuple[Token, ...]] = {}
        self.characters = self.inclusions = 0
        self.commands |= {
            **dict.fromkeys(_INCLUDING | _IMPORTING, self._include),
            **dict.fromkeys((r"\InputIfFileExists", r"\IfFileExists"), self._if_exists),
            **dict.fromkeys(_EMBEDDING, self._embed),
            **dict.fromkeys((r"\usepackage", r"\RequirePackage"), self._use_packages),
            **dict.fromkeys((r"\newtheorem", r"\spnewtheorem", r"\declaretheorem"), self._new_theorem),
            **dict.fromkeys((r"\newenvironment", r"\renewenvironment"), self._new_environment),
            **dict.fromkeys((r"\begin", r"\end"), self._environment),
            r"\endinput": self._end_input,
        }
        self.expand(tokenize(_USUAL_MACROS))
        try:
            self.tokens = self.expand(self._read(path))
        except Unreadable as error:
            raise InputError(f"{place_of(error.token)}: {error}") from None
        self.problems += [Problem(place_of(use), runaway(name)) for name, use in self.runaways.items()]
        unclosed = (token for token in self.tokens if token.text == FAULT and "never closed" in token.close)
        self.problems += [Problem(place_of(token), token.close) for token in unclosed]

    def _step(self, token: Token) -> None:
        super()._step(token)
        if token.text.startswith("%") and (directive := DIRECTIVE.match(token.text)):
            self.directives[place_of(token)] = self._expanded(tokenize(directive[1].strip().partition(" ")[2]))

    def _read(self, path: Path) -> list[Token]:
        text = self.decoder.read(path)
        self.characters += len(text)
        if self.characters > MAX_CHARACTERS:
            raise InputError(f"{path}: a draft is limited to {MAX_CHARACTERS} characters, with all that it includes")
        if unclosed := unclosed_verbatim(text):
            self.report_unclosed(Place(str(path), unclosed[1]), rf"\begin{{{unclosed[0]}}}")
        return tokenize(without_verbatim(text), str(path))

    def report_unclosed(self, place: Place, opener: str) -> None:
        """Note that something has no end, so that what follows it was hidden or misplaced."""
        self.problems.append(Problem(place, f"{opener} is never closed"))

    def _skip(self) -> str:
        first = self.peek()
        end = super()._skip()
        if not end and first.file:
            self.report_unclosed(place_of(first), r"the \iffalse or other conditional before this")
        return end

    def _learn(self, name: str, macro: Macro) -> None:
        if name not in _FONT_SIZES:
            super()._learn(name, macro)

    def _open(self, use: Token, candidates: list[Path]) -> list[Token]:
        """The tokens of the first file that exists. One that may not or cannot be read is reported, and is empty."""
        self.inclusions += 1
        if self.inclusions > MAX_INCLUSIONS:
            raise InputError(f"{place_of(use)}: a draft is limited to {MAX_INCLUSIONS} inclusions of files")
        allowed = list(filter(self._is_allowed, candidates))
        path, above = next(filter(os.path.isfile, allowed), None), self.ancestors.get(use.file, ())
        if path is None and len(allowed) < len(candidates):
            problem = f"{candidates[0]} is outside the draft's folder, so it is not read; --root names a wider folder"
        elif path is None:
            problem = f"{candidates[0]} is not found"
        elif os.path.realpath(path) in above:
            problem = f"{path} includes itself, so it is not read again"
        else:
            self.ancestors[str(path)] = (*above, os.path.realpath(path))
            try:
                return self._read(path)
            except InputError as error:
                if self.characters > MAX_CHARACTERS:
                    raise
                problem = str(error)
        self.problems.append(Problem(place_of(use), problem))
        return []

    def _file_name(self) -> str:
        if self.peek().text == "{":
            parts = list(self._expanded(self.argument()))
        else:
            parts = [self.take()]
            while self.peek().text[:1] not in ("", "\\", "}") and not self.peek().gap:
                parts.append(self.take())
        name = "".join(" " * token.gap + token.text.replace(r"\_", "_") for token in parts).strip(' "')
        # The name must mean the same file in a locale that has no accents.
        return os.fsdecode(name.replace("\0", "").encode())

    def _candidates(self, command: Token, name: str) -> list[Path]:
        folders = [self.folder, Path(command.file).parent]
        if command.text.startswith(r"\sub"):
            folders.reverse()
        endings = ("",) if name.endswith((".tex", ".sty")) else (".tex", "")
        return [folder / (name + ending) for folder in dict.fromkeys(folders) for ending in endings]

    def _insert(self, tokens: list[Token]) -> None:
        """Have the tokens of a file read next. They do not count as the expansion of a macro."""
        self.source += [*self.pending, *reversed(tokens)]
        self.pending.clear()

    def _include(self, command: Token) -> None:
        self.accept("*")
        self.option()
        name = self._file_name()
        if command.text in _IMPORTING:
            name = os.path.join(name, self._file_name())
        self._insert(self._open(command, self._candidates(command, name)))

    def _if_exists(self, command: Token) -> None:
        candidates = self._candidates(command, self._file_name())
        if_present, if_absent = self.argument(), self.argument()
        if all(map(self._is_allowed, candidates)) and not any(map(os.path.isfile, candidates)):
            self.push(if_absent)
        elif command.text == r"\IfFileExists":
            self.push(if_present)
        else:
            self._insert([*if_present, *self._open(command, candidates)])

    def _embed(self, command: Token) -> None:
        self.problems.append(Problem(place_of(command), f"what {command.text} brings in is not read"))

    def _is_allowed(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self.root)

    def _use_packages(self, command: Token) -> None:
        """Learn the definitions in packages that lie beside the draft. The rest of a package is about looks."""
        self.option()
        for name in spell(self.argument()).split(","):
            self._learn_from(command, [self.folder / os.fsdecode(f"{name}.sty".encode())])

    def _learn_from(self, use: Token, candidates: list[Path]) -> None:
        """Carry out the definitions in a file, if it is one of the draft's own."""
        if not any(map(os.path.isfile, candidates)):
            return
        around = self.source, self.pending, self.output
        self.source, self.pending, self.output = self._open(use, candidates)[::-1], [], []
        try:
            while self.source:
                token = self.take()
                if token.text in (r"\input", r"\InputIfFileExists"):
                    self._learn_from(token, self._candidates(token, self._file_name()))
                elif token.text in self.commands and token.text not in _NOT_IN_PACKAGES:
                    with suppress(Unreadable):
                        self.commands[token.text](token)
        finally:
            self.source, self.pending, self.output = around

    def _end_input(self, command: Token) -> None:
        while self.source and self.source[-1].file == command.file:
            self.source.pop()

    def _new_theorem(self, command: Token) -> None:
        is_numbered, options = not self.accept("*"), spell(self.option() or ())
        name, shared = spell(self.argument()), spell(self.option() or ())
        if command.text == r"\declaretheorem":
            settings = dict(re.findall(r"(\w+)=\{?(\w+)", f"{options},{shared}"))
            word, shared = settings.get("name", name.title()), settings.get("sibling", settings.get("numberlike", ""))
            within = settings.get("numberwithin", settings.get("parent", ""))
        else:
            word, within = re.sub(r"\\[a-z]+|\W", "", spell(self.argument())), spell(self.option() or ())
        by_section = within == "section" or (shared in self.numberings and self.numberings[shared].by_section)
        self.numberings[name] = Numbering(word or name.title(), (shared or name) * is_numbered, by_section)

    def _new_environment(self, _: Token) -> None:
        """Learn an environment that only wraps a display."""
        self.accept("*")
        name, takes_arguments = spell(self.argument()), self.option() is not None
        self.option()
        opening, closing = self.argument(), self.argument()
        wrapped = re.match(r"\\begin\{(\w+)|\\\[", spell(opening))
        if wrapped and not takes_arguments and is_display(wrapped[1] or "equation"):
            self.macros[rf"\begin{{{name}}}"], self.macros[rf"\end{{{name}}}"] = Macro(opening), Macro(closing)

    def _environment(self, command: Token) -> None:
        if self.peek().text != "{":
            self.output.append(command)
            return
        name = self.argument()
        key = f"{command.text}{{{spell(name)}}}"
        if key in self.macros:
            self.push([command.said(key)])
            return
        self.output += [command, command.said("{"), *name, command.said("}")]
        if key == r"\end{document}":
            self._end_input(command)
