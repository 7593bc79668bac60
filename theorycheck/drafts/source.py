"""A .tex file with the files that it includes, as one row of tokens with its macros expanded."""

import os
import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from theorycheck.drafts.packages import ALWAYS, PACKAGES
from theorycheck.drafts.texfile import Decoder, unclosed_verbatim, without_verbatim
from theorycheck.errors import InputError
from theorycheck.notation.conditionals import CHOICES
from theorycheck.notation.displays import is_display
from theorycheck.notation.macros import Expander, runaway
from theorycheck.notation.scopes import Macro
from theorycheck.notation.tokens import FAULT, Token, Unreadable, commands, spell, tokenize
from theorycheck.places import Place

MAX_CHARACTERS = 4_000_000
MAX_INCLUSIONS = 2000
DIRECTIVE = re.compile(r"%+\s*theorycheck\s*:\s*(.*)", re.IGNORECASE)
_INCLUDING = commands("input include subfile subfileinclude includestandalone expandableinput")
# These take a folder, then a file.
_IMPORTING = commands("import subimport inputfrom subinputfrom includefrom subincludefrom")
# These bring in what cannot be read here.
_EMBEDDING = commands("includepdf ExecuteMetaData CatchFileDef CatchFileEdef CatchFileBetweenTags")
# A package's options and hooks run later than they stand, or never.
_DEFERRING = commands("DeclareOption DeclareOptionX DeclareVoidOption AtEndOfPackage AtBeginDocument AtEndPreamble")
# Packages make a pair of such commands for each kind of thing that is numbered.
_KINDS_OF_LABEL = re.compile(
    r"\\(?:[Tt]hm|[Ll]em|[Cc]or|[Pp]rop|[Ss]ec|[Ff]ig|[Dd]ef|[Aa]ssu|[Cc]ond|eq(?=l)|Eq|v)(label|ref)$"
)
_SWITCH = re.compile(r"\\if(?!f$)[A-Za-z@]+")
# Styles define these in terms of themselves.
_FONT_SIZES = commands("tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge")


@lru_cache(MAX_INCLUSIONS)
def _path(file: str) -> Path:
    return Path(file)


def place_of(token: Token) -> Place:
    """Where the token stands or, if it comes from a macro, where that is used."""
    return Place(_path(token.file), token.line)


class SourceProblem(NamedTuple):
    """A part of the source that could not be followed."""

    place: Place
    message: str


@dataclass(frozen=True)
class Numbering:
    """How an environment of statements is headed: its word, its counter, and whether that restarts in each section."""

    word: str
    counter: str
    by_section: bool = False


@dataclass
class _Package:
    """A package that is being read: its open braces, and the code that it has put off."""

    braces: int = 0
    deferred: list[Token] = field(default_factory=list)


class Source(Expander):
    """Reads no file outside `root`, which is the main file's folder unless the caller names another."""

    def __init__(self, path: Path, root: Path | None = None) -> None:
        super().__init__()
        self.folder = path.parent
        # Online editors look for a name at the top of the project too.
        self.top = root or path.parent
        self.root = Path(os.path.realpath(root or path.parent))
        self.problems: list[SourceProblem] = []
        self.numberings: dict[str, Numbering] = {}
        self.ancestors: dict[str, tuple[str, ...]] = {str(path): (os.path.realpath(path),)}
        self.decoder = Decoder()
        self.texts: dict[str, str] = {}  # What the offsets of each file's tokens point into.
        # What follows the verb of each comment to theorycheck, with the macros that were in force there expanded.
        self.directives: dict[Place, tuple[Token, ...]] = {}
        self.characters = self.inclusions = 0
        self.loaded: set[Path] = set()
        self.package: _Package | None = None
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
        self.expand(tokenize(ALWAYS, at_is_letter=True))
        try:
            self.tokens = self.expand(self._read(path))
        except Unreadable as error:
            raise InputError(f"{place_of(error.token)}: {error}") from None
        self.problems += [SourceProblem(place_of(use), runaway(name)) for name, use in self.runaways.items()]
        unclosed = (token for token in self.tokens if token.text == FAULT and "never closed" in token.close)
        self.problems += [SourceProblem(place_of(token), token.close) for token in unclosed]

    def _step(self, token: Token) -> None:
        if self.package:
            self._note_in(self.package, token)
        if token.text.endswith(("label", "ref")) and token.text not in self.macros and self.peek().text == "{":
            token = token.said(_KINDS_OF_LABEL.sub(r"\\\1", token.text))
        super()._step(token)
        if token.text.startswith("%") and (directive := DIRECTIVE.match(token.text)):
            self.directives[place_of(token)] = self.expanded(tokenize(directive[1].strip().partition(" ")[2]))

    def _read(self, path: Path) -> list[Token]:
        text = self.decoder.read(path)
        self.characters += len(text)
        if self.characters > MAX_CHARACTERS:
            raise InputError(f"{path}: a draft is limited to {MAX_CHARACTERS} characters, with all that it includes")
        if unclosed := unclosed_verbatim(text):
            self.report_unclosed(Place(path, unclosed[1]), rf"\begin{{{unclosed[0]}}}")
        self.texts[str(path)] = without_verbatim(text)
        return tokenize(self.texts[str(path)], str(path), at_is_letter=self.package is not None)

    def report_unclosed(self, place: Place, opener: str) -> None:
        """Note that something has no end, so that what follows it was hidden or misplaced."""
        self.problems.append(SourceProblem(place, f"{opener} is never closed"))

    def _skip(self) -> str:
        first = self.peek()
        end = super()._skip()
        if not end and first.file:
            self.report_unclosed(place_of(first), r"the \iffalse or other conditional before this")
        return end

    def _learn(self, name: str, macro: Macro) -> None:
        # A package's private switches are also set in ways that are not followed here.
        if name in _FONT_SIZES or name.startswith(r"\if@"):
            return
        is_in_braces = self.package is not None and self.package.braces > 0
        super()._learn(name, self.scopes.perhaps(name, macro) if is_in_braces and self.after_global else macro)

    def _expand_once(self, token: Token) -> bool:
        """Private commands are followed in packages and formulas. In running text they are about looks."""
        is_followed = (
            self.package is not None or self.scopes.in_formula or "@" not in token.text or token.text in CHOICES
        )
        return is_followed and super()._expand_once(token)

    def _is_test(self, name: str) -> bool:
        """Packages also test switches that were made elsewhere. Unlike `\\ifthenelse`, those take no braces."""
        is_foreign = self.package is not None and name not in self.macros and bool(_SWITCH.fullmatch(name))
        return super()._is_test(name) or (is_foreign and self.peek().text != "{")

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
        self.problems.append(SourceProblem(place_of(use), problem))
        return []

    def _file_name(self) -> str:
        if self.peek().text == "{":
            parts = list(self.expanded(self.argument()))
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
        folders.append(self.top)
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
        candidates = self._candidates(command, name)
        # A package may include files of the TeX installation.
        if self.package is None or any(map(os.path.isfile, candidates)):
            self._insert(self._open(command, candidates))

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
        self.problems.append(SourceProblem(place_of(command), f"what {command.text} brings in is not read"))

    def _is_allowed(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self.root)

    def _use_packages(self, command: Token) -> None:
        """Learn the definitions in packages that lie beside the draft. The rest of a package is about looks."""
        self.option()
        for name in spell(self.argument()).split(","):
            near, far = (folder / os.fsdecode(f"{name}.sty".encode()) for folder in (self.folder, self.top))
            path = near if os.path.isfile(near) else far
            if path in self.loaded:
                continue
            self.loaded.add(path)
            if name in PACKAGES:
                self.push(tokenize(PACKAGES[name], at_is_letter=True))
            elif os.path.isfile(path):
                self._load(command, path)

    def _load(self, use: Token, path: Path) -> None:
        """Read a package as a preamble is read, and keep only its definitions."""
        around = self.source, self.pending, self.output, self.tests, self.package, self.runaways
        self.package = package = _Package()
        self.pending, self.tests, self.runaways = [], list(self.tests), {}
        try:
            self.expand(self._open(use, [path]))
            self.expand([use.said("}")] * package.braces)
            self.tests = [False]
            self.expand(package.deferred)
        finally:
            self.source, self.pending, self.output, self.tests, self.package, self.runaways = around
            # What a package expands is no part of the command that loads it.
            self.spent = 0

    def _note_in(self, package: _Package, token: Token) -> None:
        """Count braces, and keep what an option or a hook holds. That may take effect here, or after the package."""
        package.braces = max(0, package.braces + (token.text == "{") - (token.text == "}"))
        if token.text not in _DEFERRING:
            return
        if "Option" in token.text and not self.accept("*"):
            self.argument()
            self.option()
        code = [token.said("{"), *self.argument(), token.said("}")]
        package.deferred += code[1:-1]
        self.push(code)

    def _end_input(self, command: Token) -> None:
        if self.package and (self.package.braces or not all(self.tests)):
            # The rest of the package may or may not be read.
            self.tests.insert(0, False)
            return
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
