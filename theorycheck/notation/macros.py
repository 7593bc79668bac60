"""Macro definitions and their expansion, within limits. Nothing is run: a macro only stands for other tokens."""

from __future__ import annotations

import re
import string
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice, pairwise, takewhile

from theorycheck.notation.conditionals import CHOICES, PRIMITIVES
from theorycheck.notation.parameters import (
    FALSE,
    MANDATORY,
    STAR,
    TRUE,
    Parameter,
    of_document_command,
    of_primitive,
    optional,
    without_braces,
)
from theorycheck.notation.scopes import Macro, Scopes
from theorycheck.notation.tokens import END, MAX_NESTING, Token, Tokens, Unreadable, commands, spell, split

MAX_EXPANSION = 100_000
MAX_TOTAL_EXPANSION = 2_000_000
_LONGEST_ENVIRONMENT_NAME = 40
# Styles redefine these for their looks alone.
_PROTECTED = re.compile(
    r"\\(left|right|begin|end|[@\\]|(sub)*section|paragraph|label|(eq)?ref|cite[pt]?|item|par|footnote|caption"
    r"|(end)?proof|maketitle|appendix|qed(here)?|input|include|subalign)"
)
# So they do these, but an author may also take one for a bracket or a quantity.
_RESTYLED = re.compile(r"\\([][(),;:!]|wide(hat|tilde|bar)|bar)")
_LAYOUT = re.compile(r"#|\$|@|\\(begin|end|[hm]s(kip|pace)|m?kern|relax|protect|over|wide|math(accent|palette))")
_PRIMITIVE_TESTS = re.compile(r"\\if(x|num|dim|odd|case|cat|defined|csname|[mvh]mode|inner|void|eof|pdf)?")
_PLAIN = frozenset(string.ascii_letters + string.digits + "+-=<>(),.;:'^_|/")
_PREFIXES = commands("global long outer protected")


class Expander:
    """Reads tokens, learns the definitions among them and replaces each use, by TeX's rules of scope."""

    def __init__(self) -> None:
        self.scopes: Scopes = Scopes()
        self.macros = self.scopes.macros
        self.runaways: dict[str, Token] = {}
        self.commands: dict[str, Callable[[Token], None]] = {
            **dict.fromkeys(commands("newcommand renewcommand providecommand DeclareRobustCommand"), self._new_command),
            **dict.fromkeys(commands("newrobustcmd renewrobustcmd providerobustcmd"), self._new_command),
            **{rf"\{verb}DocumentCommand": self._document_command for verb in ("New", "Renew", "Provide", "Declare")},
            **dict.fromkeys(commands("def gdef edef xdef protected@edef"), self._define),
            **dict.fromkeys(commands("let LetLtxMacro NewCommandCopy RenewCommandCopy DeclareCommandCopy"), self._let),
            **dict.fromkeys(commands("chardef mathchardef futurelet renewcommandx"), self._unknown_macro),
            r"\DeclareMathOperator": self._operator,
            **{rf"\DeclarePairedDelimiter{ending}": self._delimiters for ending in ("", "X", "XPP")},
            r"\newcommandx": self._command_with_defaults,
            r"\newif": self._new_switch,
        }
        # Both are stacks, with the next token last.
        self.source: list[Token] = []
        self.pending: list[Token] = []
        self.output: list[Token] = []
        # For each open conditional, whether it was decided.
        self.tests: list[bool] = []
        self.after_global = False
        self.spent = self.total = self.nesting = 0

    def expand(self, tokens: Tokens) -> list[Token]:
        """The tokens without definitions, and with each macro replaced. One that never ends becomes a fault."""
        self.source, self.output, outermost = list(reversed(tokens)), [], END
        written = 0
        while self.pending or self.source:
            if not self.pending:
                outermost, self.spent, written = self.source[-1], 0, len(self.output)
            token = self.take()
            if token.text in _PLAIN and self.scopes.passes_plain():
                self.output.append(token)
                self._pass_plain()
                continue
            try:
                self._step(token)
            except Unreadable as error:
                self.output.append(token.fault(error.reason))
            if self.spent > MAX_EXPANSION:
                self.pending.clear()
                del self.output[written:]
                self.runaways[outermost.text] = outermost
                self._step(outermost)
            if self.total > MAX_TOTAL_EXPANSION:
                raise Unreadable(f"macros are limited to {MAX_TOTAL_EXPANSION} tokens of expansion", outermost)
        return self.output

    def _pass_plain(self) -> None:
        """Pass the letters and signs that come next. Most of a draft is such, and they change nothing."""
        stack, output = self.pending or self.source, self.output
        while stack and stack[-1].text in _PLAIN:
            output.append(stack.pop())
        self.after_global = False

    def peek(self) -> Token:
        """The next token that is no comment."""
        while (stack := self.pending or self.source) and stack[-1].text.startswith("%"):
            self.output.append(stack.pop())
        return stack[-1] if stack else END

    def take(self) -> Token:
        """Pass the next token, unexpanded."""
        stack = self.pending or self.source
        return stack.pop() if stack else END

    def take_expanded(self) -> Token:
        """Pass the next token that stands for itself."""
        while (token := self.take()).text in self.macros and self.spent <= MAX_EXPANSION and self._expand_once(token):
            pass
        return token

    def accept(self, text: str) -> bool:
        """Pass the next token if it is this one."""
        return self.peek().text == text and bool(self.take())

    def argument(self) -> tuple[Token, ...]:
        """Pass one argument."""
        if self.peek().text in ("}", ""):
            raise Unreadable("a macro lacks an argument", self.peek())
        return self._until("}") if self.accept("{") else (self.take(),)

    def option(self) -> tuple[Token, ...] | None:
        """Pass an argument in square brackets, if there is one."""
        return self._until("]") if self.accept("[") else None

    def push(self, tokens: Tokens) -> None:
        """Have these tokens read next."""
        self.spent += len(tokens) + 1
        self.total += len(tokens) + 1
        self.pending.extend(reversed(tokens))

    @contextmanager
    def reading(self, tokens: Tokens) -> Iterator[None]:
        """Read these tokens alone for a while."""
        if self.nesting >= MAX_NESTING:
            raise Unreadable(f"macros are limited to {MAX_NESTING} levels of nesting", self.peek())
        around = self.source, self.pending
        self.nesting += 1
        self.source, self.pending = [], list(reversed(tokens))
        try:
            yield
        finally:
            self.source, self.pending = around
            self.nesting -= 1

    def _until(self, closer: str, opener: str = "{") -> tuple[Token, ...]:
        found: list[Token] = []
        depth, first = 0, self.peek()
        while (token := self.take()).text != closer or depth:
            if token is END:
                self.source.extend(reversed(found))
                self.total += len(found)
                raise Unreadable(f"an argument is never closed by {closer}", first)
            depth += (token.text in ("{", opener)) - (token.text in ("}", closer if opener != "{" else "}"))
            found.append(token)
        return tuple(found)

    def _step(self, token: Token) -> None:
        text = token.text
        if text.startswith("%"):
            self.output.append(token)
        elif text in self.runaways:
            self.output.append(token.fault(runaway(text)))
        elif text in self.macros and self.scopes.owed.is_due and not self.macros[text].copies:
            self.push([token.said("{"), token, token.said("}")])
        elif text in _PREFIXES:
            self.after_global |= text == r"\global"
        elif not text.startswith("\\") or not self._expand_once(token):
            self._carry_out(token.said(self.original(text)) if text in self.macros else token)
            self.after_global = False

    def original(self, name: str) -> str:
        """The command of TeX that the name is a copy of, or else the name."""
        return (self.macros[name].copies if name in self.macros and self.scopes.is_defined(name) else "") or name

    def _carry_out(self, token: Token) -> None:
        if token.text in (r"\begin", r"\end"):
            self.scopes.note(token, self._environment_name())
        elif token.text not in self.commands:
            self.scopes.note(token)
        self.commands.get(token.text, self.output.append)(token)

    def _environment_name(self) -> str:
        ahead = islice(chain(reversed(self.pending), reversed(self.source)), 1, _LONGEST_ENVIRONMENT_NAME)
        return "".join(takewhile(lambda text: text != "}", (token.text for token in ahead)))

    def _expand_once(self, token: Token) -> bool:
        """Replace a macro or follow a conditional. False if the token stands for itself."""
        macro = self.macros.get(token.text)
        if macro and macro.doubt and not self._is_test(token.text):
            self.push([token.fault(macro.doubt)])
        elif macro and not macro.copies and not macro.doubt:
            self._use(token, macro)
        elif token.text == r"\expandafter":
            self._expand_after()
        elif token.text == r"\csname":
            self.push([token.said("\\" + spell(self.expanded(self._until(r"\endcsname"))))])
        elif token.text == r"\AtBeginDocument":
            self.push(self.argument())
        elif token.text in CHOICES:
            return self._choose(token)
        else:
            return self._branch(self.original(token.text))
        return True

    def _choose(self, command: Token) -> bool:
        """Follow a test whose branches are arguments. One that cannot be decided here is left with its branches."""
        test, outcomes = CHOICES[command.text]
        holds = test(self)
        if holds is not None:
            branches = [self.argument() for _ in outcomes]
            self._put(command, branches[outcomes.index(holds)] if holds in outcomes else ())
        return holds is not None

    def _put(self, use: Token, tokens: Tokens) -> None:
        """Have these tokens read in the place of a command, after the blank before it."""
        self.push([tokens[0]._replace(gap=max(use.gap, tokens[0].gap)), *tokens[1:]] if tokens else ())

    def _expand_after(self) -> None:
        held = [self.take()]
        while self.accept(r"\expandafter"):
            held.append(self.take())
        if not self._expand_once(last := self.take()):
            held.append(last)
        self.push([token for token in held if token is not END])

    def expanded(self, tokens: Tokens) -> tuple[Token, ...]:
        """The tokens with each macro replaced now, and with no definition carried out."""
        found: list[Token] = []
        with self.reading(tokens):
            while (token := self.take()) is not END and self.spent <= MAX_EXPANSION:
                if token.text in (r"\noexpand", r"\unexpanded"):
                    found += self.argument()
                elif token.text == r"\csname" or not self._expand_once(token):
                    found.append(token)
        return tuple(found)

    def _given(self, parameter: Parameter, use: Token) -> Tokens:
        """Pass the argument for a parameter."""
        opener, closer, default, is_flag = parameter
        is_given = not opener or self.accept(opener)
        if is_flag:
            return [use.said(TRUE if is_given else FALSE)]
        if is_given and closer:
            found = self._until(closer, opener if opener == "(" and default is not None else "{")
            return found if opener == "{" else without_braces(found)
        if is_given:
            return self.argument()
        if default is None:
            raise Unreadable(f"{use.text} is not followed by {opener}", use)
        return _placed(map(Token, default), use)

    def _use(self, use: Token, macro: Macro) -> None:
        arguments = [self._given(parameter, use) for parameter in macro.parameters]
        result: list[Token] = []
        body = iter(_placed(macro.body, use))
        for token in body:
            if token.text == "#":
                token = next(body, token)
            else:
                result.append(token)
                continue
            if token.is_digit and 0 < int(token.text) <= len(arguments):
                result.extend(arguments[int(token.text) - 1])
            else:
                result.append(token)
            if len(result) > MAX_EXPANSION:
                break
        self._put(use, result)

    def _is_test(self, name: str) -> bool:
        is_doubtful_switch = name.startswith(r"\if") and name in self.macros and bool(self.macros[name].doubt)
        original = self.original(name)
        return is_doubtful_switch or original in PRIMITIVES or bool(_PRIMITIVE_TESTS.fullmatch(original))

    def _branch(self, text: str) -> bool:
        """Follow a conditional. One that cannot be decided here is left in place, with both its branches."""
        if text in PRIMITIVES and (holds := PRIMITIVES[text](self)) is not None:
            if holds or self._skip() == "\\else":
                self.tests.append(True)
            return True
        if self._is_test(text):
            self.tests.append(False)
        elif text == "\\fi" and self.tests:
            return self.tests.pop()
        elif text == "\\else" and self.tests[-1:] == [True]:
            self._skip()
            return self.tests.pop()
        return False

    def _skip(self) -> str:
        depth = 0
        while (text := self.take().text) and (depth or text not in ("\\else", "\\fi")):
            depth += self._is_test(text) - (text == "\\fi")
        return text

    def _learn(self, name: str, macro: Macro) -> None:
        is_restyled = _RESTYLED.fullmatch(name) and (macro.doubt or not macro.body or _LAYOUT.search(spell(macro.body)))
        if not name.startswith("\\") or _PROTECTED.fullmatch(name) or is_restyled:
            return
        if not all(self.tests):
            macro = self.scopes.perhaps(name, macro)
        (self.scopes.define_globally if self.after_global else self.scopes.define)(name, macro)
        self.runaways.pop(name, None)

    def _declare(self, command: Token, name: str, macro: Macro) -> None:
        """Learn a definition by a command of LaTeX, whose name says what it does with a name that is taken."""
        earlier = self.macros.get(name)
        # A definition from no file stands in for that of a package which the draft may not load.
        is_stand_in = bool(command.file and earlier and earlier.body and not earlier.body[0].file)
        verb = command.text[1:].lower()
        if is_stand_in or not self.scopes.is_defined(name) or verb.startswith(("renew", "declare")):
            self._learn(name, macro)
        elif verb.startswith("new"):
            # LaTeX reports an error and keeps the first, which the author may not have meant.
            self._learn(name, self.scopes.perhaps(name, macro))

    def _name(self) -> str:
        """Pass the name that is being defined."""
        return spell(self.argument())

    def _new_command(self, command: Token) -> None:
        self.accept("*")
        name, count = self._name(), spell(self.option() or ())
        parameters = _mandatory(count)
        if parameters and (default := self.option()) is not None:
            parameters[0] = optional(default)
        self._declare(command, name, Macro(self.argument(), tuple(parameters)))

    def _command_with_defaults(self, command: Token) -> None:
        self.accept("*")
        name, parameters = self._name(), _mandatory(spell(self.option() or ()))
        settings = {spell(split(part, "=")[0]): part[2:] for part in split(self.option() or (), ",") if part}
        for index in range(len(parameters)):
            if (default := settings.get(str(index + 1))) is not None:
                parameters[index] = optional(without_braces(tuple(default)))
        body, others = self.argument(), {key for key in settings if not key.isdigit()} - {"addprefix"}
        # With `usedefault` empty brackets stand for the default, which LyX writes only before a later option.
        is_plain = not others or (others == {"usedefault"} and sum(map(str.isdigit, settings)) == 1)
        self._declare(command, name, Macro(body, tuple(parameters)) if is_plain else _unknown(name))

    def _document_command(self, command: Token) -> None:
        name, parameters, body = self._name(), of_document_command(self.argument()), self.argument()
        self._declare(command, name, _unknown(name) if parameters is None else Macro(body, parameters))

    def _define(self, command: Token) -> None:
        name, text = self._name(), []
        while self.peek().text not in ("{", "}", "\\par", ""):
            text.append(self.take())
        body = self._until("}") if self.accept("{") else ()
        if command.text in (r"\edef", r"\xdef", r"\protected@edef"):
            body = self.expanded(body)
        self.after_global |= command.text in (r"\gdef", r"\xdef")
        parameters = of_primitive(text)
        self._learn(name, _unknown(name) if parameters is None else Macro(body, parameters))

    def _unknown_macro(self, _: Token) -> None:
        self.accept("*")
        name = self._name()
        self._learn(name, _unknown(name))

    def _operator(self, command: Token) -> None:
        self.accept("*")
        name, words = spell(self.argument()), self.argument()
        self._learn(name, Macro((command.said("\\operatorname"), command.said("{"), *words, command.said("}"))))

    def _delimiters(self, command: Token) -> None:
        """Learn a pair of brackets. The star and the option that set their size come before its own parameters."""
        name, count = self._name(), "1" if command.text[-1] == "r" else spell(self.option() or ())
        has_outside = command.text.endswith("PP")
        before = self.argument() if has_outside else ()
        left, right = self.argument(), self.argument()
        after = self.argument() if has_outside else ()
        inside = (command.said("#"), command.said("1")) if command.text[-1] == "r" else self.argument()
        body = [*before, command.said(r"\left"), *left, *inside, command.said(r"\right"), *right, *after]
        for index, (mark, token) in enumerate(pairwise(body), 1):
            if mark.text == "#" and token.is_digit:
                body[index] = token.said(str(int(token.text) + 2))
        self._learn(name, Macro(tuple(body), (STAR, optional(), *_mandatory(count))))

    def _let(self, command: Token) -> None:
        name = self._name()
        self.accept("=")
        # Only `\let` can copy a brace.
        target = self.take().text if command.text == r"\let" and self.peek().text in ("{", "}") else self._name()
        copy = Macro((command.said(target),), copies=target if target.startswith("\\") else "")
        self._learn(name, self.macros.get(target, copy))

    def _new_switch(self, command: Token) -> None:
        name = self._name()
        self._learn(name, Macro((command.said(r"\iffalse"),), copies=r"\iffalse"))
        for value in ("true", "false"):
            body = map(command.said, (r"\let", name, rf"\if{value}"))
            self._learn("\\" + name.removeprefix(r"\if") + value, Macro(tuple(body)))


def _mandatory(count: str) -> list[Parameter]:
    return [MANDATORY] * (int(count) if re.fullmatch("[0-9]", count) else 0)


def _unknown(name: str) -> Macro:
    return Macro((), doubt=f"{name} is defined in a way that is not followed here")


def runaway(name: str) -> str:
    """Why this macro is not expanded."""
    return f"the macro {name} is recursive, or expands to more than {MAX_EXPANSION} tokens"


def _placed(tokens: Iterable[Token], use: Token) -> list[Token]:
    offset, line, file = use.offset, use.line, use.file
    return [Token(each.text, offset, line, file, each.gap, (), each.close) for each in tokens if each.text[:1] != "%"]
