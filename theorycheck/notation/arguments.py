"""The commands of LaTeX that take arguments. TeX hands each one a group or one token, before it expands any macro."""

from dataclasses import dataclass

from theorycheck.notation.tokens import commands

# `^` and `_` are not among them: they expand a macro and take its first token. So does `\sqrt` with no degree.
ARGUMENT_COUNTS = {
    **dict.fromkeys(
        commands(
            """hat widehat tilde widetilde bar overline widebar underline check vec dot ddot
            mathrm mathup mathit mathsf mathtt mathcal mathscr mathbb mathbbm mathds Bbb mathbf mathfrak mathnormal
            bm boldsymbol pmb operatorname text textrm textnormal textup textit textbf textsf textsc texttt mbox emph
            boxed ensuremath smash underbrace overbrace substack lefteqn phantom hphantom vphantom
            color label tag footnote hspace vspace intertext shortintertext"""
        ),
        1,
    ),
    **dict.fromkeys(
        commands("frac tfrac dfrac cfrac nicefrac sfrac binom tbinom dbinom textcolor overset underset stackrel"), 2
    ),
}


@dataclass
class Owed:
    """The arguments that the latest command in a row of tokens still waits for."""

    count: int = 0
    previous: str = ""
    in_option: bool = False

    @property
    def is_due(self) -> bool:
        """Whether the next token is an argument."""
        return self.count > 0 and not self.in_option

    def note(self, text: str) -> None:
        """Take account of the next token of the row. A group is noted as its opening brace."""
        if self.in_option:
            self.in_option = text != "]"
        elif text == "[" and self.previous == r"\sqrt":
            self.count, self.in_option = 1, True
        elif text == "[" and self.previous in ARGUMENT_COUNTS:
            self.in_option = True
        elif text != "*" or self.previous not in ARGUMENT_COUNTS:
            self.count = ARGUMENT_COUNTS.get(text, max(0, self.count - 1))
        self.previous = text
