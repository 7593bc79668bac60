"""Whether LaTeX from a paper file is mathematics that compiles and can do nothing else."""

import re

from theorycheck.notation.alphabet import GREEK

_MAX_LENGTH, _MAX_DEPTH = 2000, 40


def _commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


_FENCES = _commands("lfloor rfloor lceil rceil lvert rvert lVert rVert langle rangle uparrow downarrow { } |")
_DELIMITERS = _FENCES | frozenset("()[]|./<>")
# What may be a script or an argument without braces.
_SYMBOLS = (
    _FENCES
    | _commands(" ".join(GREEK))
    | _commands(
        """mid le leq ge geq ll gg lesssim gtrsim asymp approx sim simeq equiv propto triangleq to rightarrow leftarrow
        Rightarrow Leftrightarrow in subset subseteq supset supseteq cup cap setminus emptyset wedge vee pm mp cdot
        times circ ast star infty partial nabla top perp prime forall exists"""
    )
)
_PHRASES = {"\\ "} | _commands(
    """sum prod int exp log ln sin cos tan sinh cosh tanh arcsin arccos arctan min max sup inf lim liminf limsup arg det
    Pr ne neq mapsto implies iff notin ldots cdots dots quad qquad , ; : ! _ %"""
)
_SIZES = _commands("big Big bigl bigr Bigl Bigr")
_FONTS = _commands("mathrm mathit mathbf mathsf mathcal mathbb")
_ACCENTS = _commands("hat widehat bar overline underline tilde widetilde check vec")
_ARGUMENTS = {
    **dict.fromkeys(_commands("frac tfrac dfrac binom"), 2),
    **dict.fromkeys(_FONTS | _ACCENTS | _commands("sqrt boldsymbol operatorname"), 1),
}
_BARE_SCRIPTS = _FONTS | _commands("frac text")
_TEXT_COMMANDS = {"\\ "} | _commands(", ; : ! _ % { }")


class _Broken(Exception):
    """TeX would stop here, or the command is not known to be harmless."""


def is_harmless(latex: str) -> bool:
    """Whether this is well-formed mathematics made of known commands, which read, write and define nothing."""
    if not 0 < len(latex.strip()) <= _MAX_LENGTH or "^^" in latex:
        return False
    try:
        _MathReader(" ".join(latex.split())).formula("", 0)
    except _Broken:
        return False
    return True


def _require(condition: bool) -> None:
    if not condition:
        raise _Broken


def _is_character(token: str) -> bool:
    return len(token) == 1 and token.isascii() and token.isprintable() and token not in "%#&${}^_\\"


class _MathReader:
    """Goes through the tokens as TeX's math mode would. The empty token is the end."""

    def __init__(self, latex: str) -> None:
        # Primes, and a superscript straight after them, are one script.
        self.tokens = re.findall(r"\\[A-Za-z]+|\\.?|'+\^?|\S", latex)[::-1]

    def take(self) -> str:
        return self.tokens.pop() if self.tokens else ""

    def formula(self, end: str, depth: int) -> None:
        """Atoms up to the token that ends them. Each has at most one script of each kind."""
        _require(depth < _MAX_DEPTH)
        scripts: set[str] = set()
        while (token := self.take()) != end:
            if token == "_" or token.startswith(("^", "'")):
                kind = "_" if token == "_" else "^"
                _require(kind not in scripts)
                scripts.add(kind)
                if not token.endswith("'"):
                    self.argument(_BARE_SCRIPTS if token in ("^", "_") else frozenset(), depth)
            else:
                self.atom(token, depth)
                scripts.clear()

    def atom(self, token: str, depth: int) -> None:
        if token == "{":
            self.formula("}", depth + 1)
        elif token == r"\left":
            _require(self.take() in _DELIMITERS)
            self.formula(r"\right", depth + 1)
            _require(self.take() in _DELIMITERS)
        elif token in _SIZES:
            _require(self.take() in _DELIMITERS)
        elif token == r"\text":
            _require(self.take() == "{")
            while (word := self.take()) != "}":
                _require(_is_character(word) or word in _TEXT_COMMANDS)
        elif token in _ARGUMENTS:
            if token == r"\sqrt" and self.tokens[-1:] == ["["]:
                self.take()
                while (index := self.take()) != "]":
                    _require(_is_character(index) or index in _SYMBOLS)
            # A star after this command is no argument.
            _require(token != r"\operatorname" or self.tokens[-1:] != ["*"])
            for _ in range(_ARGUMENTS[token]):
                self.argument(frozenset(), depth)
        else:
            _require(_is_character(token) or token in _SYMBOLS or token in _PHRASES)

    def argument(self, commands: frozenset[str], depth: int) -> None:
        """A group, one symbol, or one of these commands with its own arguments."""
        token = self.take()
        _require(token == "{" or token in _SYMBOLS or token in commands or (_is_character(token) and token not in "'~"))
        self.atom(token, depth)
