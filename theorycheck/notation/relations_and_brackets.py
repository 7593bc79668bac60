"""The signs of relation, the brackets, the breaks and the texts of a formula, each in its one spelling."""

from theorycheck.notation.tokens import commands

COMPARISONS = {
    **{sign: sign for sign in ("<", ">")},
    **dict.fromkeys(("=", ":=", "=:"), "=="),
    **dict(zip((r"\le", r"\ge", r"\ne"), ("<=", ">=", "!="), strict=True)),
    **dict(zip((r"\lesssim", r"\gtrsim", r"\asymp"), ("<~", ">~", "~~"), strict=True)),
}
RELATIONS = frozenset(COMPARISONS) | commands(
    """in notin ni approx sim simeq cong equiv propto ll gg to mapsto gets subset subseteq supset supseteq subsetneq
    prec preceq succ succeq preccurlyeq succcurlyeq perp nleq ngeq nless ngtr lessapprox gtrapprox uparrow downarrow
    searrow nearrow xrightarrow rightsquigarrow"""
)
LIMIT_ARROW = r"\xrightarrow"
ROWS_AND_COLUMNS = frozenset(("\\\\", "&", r"\quad"))
CLOSERS = {
    **dict.fromkeys("([", (")", "]")),
    **{rf"\l{name}": (rf"\r{name}",) for name in ("vert", "Vert", "floor", "ceil", "angle")},
    r"\{": (r"\}",),
    r"\llbracket": (r"\rrbracket",),
}
CLOSING = {closer for closers in CLOSERS.values() for closer in closers}
TEXTS = commands(
    "text textrm textnormal textup textit textbf textmd textsl textsf textsc texttt mbox hbox emph intertext eqref"
)
INFIXES = commands("over choose")
PRODUCTS = frozenset(("/", "*", r"\cdot"))
