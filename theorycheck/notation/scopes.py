"""What each macro stands for, and until when: a definition ends with its group, environment, formula or cell."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from theorycheck.notation.alphabet import GREEK
from theorycheck.notation.arguments import ARGUMENT_COUNTS, Owed
from theorycheck.notation.parameters import Parameter
from theorycheck.notation.tokens import Token, commands, spell

_CLOSERS = {
    **dict.fromkeys(("{", r"\bgroup"), "}"),
    r"\begingroup": r"\endgroup",
    r"\begin": r"\end",
    r"\left": r"\right",
    r"\(": r"\)",
    r"\[": r"\]",
}
_WITH_CELLS = re.compile(r"align|gather|multline|split|array|matrix|cases|tabular|longtable")
_FORMULAS = re.compile(r"equation|(fl)?align|gather|multline|(IEEE)?eqnarray|(display|d)?math|dgroup")
# LaTeX has given these a meaning, which a macro may replace.
_STANDARD = frozenset(ARGUMENT_COUNTS) | commands(
    " ".join(GREEK) + " log ln exp sin cos tan min max sqrt sum int le leq ge geq ne neq cdot times infty wedge vee"
)
# Braces after any other command may be its argument, which it may run outside a group, or not at all.
_WITHOUT_ARGUMENT = commands("par item noindent quad qquad end right endgroup ) ] \\ , ;")
_BEFORE_GROUPS = _STANDARD - {r"\ensuremath"} | _WITHOUT_ARGUMENT | set(_CLOSERS)


@dataclass(frozen=True)
class Macro:
    """What a command stands for."""

    body: tuple[Token, ...]
    parameters: tuple[Parameter, ...] = ()
    # The command of TeX that `\let` has copied. It keeps its meaning if its own name is given another.
    copies: str = ""
    # Why no use of the macro can be read.
    doubt: str = ""

    def is_like(self, other: Macro) -> bool:
        """Whether both stand for the same tokens, wherever they were defined."""
        return self._spelling == other._spelling

    @property
    def _spelling(self) -> tuple[object, ...]:
        return spell(self.body), self.parameters, self.doubt


@dataclass
class _Group:
    closer: str
    has_cells: bool = False
    may_be_argument: bool = False
    is_formula: bool = False
    # What the names that were defined in the group stood for before.
    outer: dict[str, Macro | None] = field(default_factory=dict)
    owed: Owed = field(default_factory=Owed)


class Scopes:
    """The macros now in force, and the groups now open."""

    def __init__(self) -> None:
        self.macros: dict[str, Macro] = {}
        self._groups = [_Group("")]
        self._awaited: Counter[str] = Counter()
        self._defined_in: defaultdict[str, list[_Group]] = defaultdict(list)
        self._in_call = False

    @property
    def owed(self) -> Owed:
        """The arguments that a command in the innermost group waits for."""
        return self._groups[-1].owed

    @property
    def in_formula(self) -> bool:
        """Whether a formula is open."""
        return self._groups[-1].is_formula

    def is_defined(self, name: str) -> bool:
        """Whether the name has a meaning, as a macro or from LaTeX."""
        macro = self.macros.get(name)
        return macro.copies not in (r"\relax", r"\undefined") if macro else name in _STANDARD

    def define(self, name: str, macro: Macro) -> None:
        """Give the name a meaning until the innermost group ends."""
        self._groups[-1].outer.setdefault(name, self.macros.get(name))
        self._defined_in[name].append(self._groups[-1])
        self.macros[name] = macro

    def define_globally(self, name: str, macro: Macro) -> None:
        """Give the name a meaning that outlasts all the open groups."""
        for group in self._defined_in.pop(name, ()):
            group.outer.pop(name, None)
        self.macros[name] = macro

    def perhaps(self, name: str, macro: Macro) -> Macro:
        """What the name stands for after a definition that TeX may or may not carry out."""
        if not self.is_defined(name) or (name in self.macros and macro.is_like(self.macros[name])):
            return macro
        return Macro((), doubt=f"{name} has two definitions, and it is not clear which one holds here")

    def passes_plain(self) -> bool:
        """Take account of a run of letters and signs, unless the first may be an argument."""
        owed = self.owed
        if owed.count or owed.in_option:
            return False
        owed.previous, self._in_call = "", False
        return True

    def note(self, token: Token, environment: str = "") -> None:
        """Take account of a token that is no macro. `environment` is the name that follows `\\begin` or `\\end`."""
        text, innermost = "}" if token.text == r"\egroup" else token.text, self._groups[-1]
        after_call, self._in_call = self._in_call, self._goes_on_with_call(token)
        starts_formula = innermost.owed.previous == r"\ensuremath" or bool(environment and _FORMULAS.match(environment))
        innermost.owed.note(text)
        if environment == "document":
            return
        if text in _CLOSERS:
            self._open(
                _Group(
                    _CLOSERS[text], bool(_WITH_CELLS.search(environment)), text == "{" and after_call, starts_formula
                )
            )
        elif text in ("$", "$$"):
            self._shift_mode(text)
        elif text in ("&", "\\\\", r"\cr") and innermost.has_cells:
            self._close()
            self._open(_Group(innermost.closer, has_cells=True, is_formula=innermost.is_formula))
        elif text == r"\par" and innermost.closer in ("$", "$$"):
            self._close()
        elif text == innermost.closer or (text in ("}", r"\end") and self._awaited[text]):
            while self._close() != text:
                pass

    def _goes_on_with_call(self, token: Token) -> bool:
        """Whether braces after this token may be an argument of a command that is not known here."""
        return token.text.startswith("\\") and token.text not in _BEFORE_GROUPS

    def _shift_mode(self, sign: str) -> None:
        closer = self._groups[-1].closer
        if closer in ("$", "$$"):
            self._close()
        if closer != sign:
            # Within a formula, `$$` ends it and starts the next.
            self._open(_Group("$" if closer == "$" else sign))

    def _open(self, group: _Group) -> None:
        group.is_formula |= self.in_formula or group.closer in ("$", "$$", r"\)", r"\]")
        self._groups.append(group)
        self._awaited[group.closer] += 1

    def _close(self) -> str:
        group = self._groups.pop()
        self._awaited[group.closer] -= 1
        self._in_call = group.may_be_argument
        for name, outer in group.outer.items():
            inner = self.macros.pop(name, None)
            if outer:
                self.macros[name] = outer
            if inner and group.may_be_argument:
                self.define(name, self.perhaps(name, inner))
        return group.closer
