"""One constant of a paper with what was found for it, as the table shows it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from flint import ctx

from theorycheck.constants.brackets import CLOSE, GUARD, Bracket
from theorycheck.constants.decimals import agreement, is_beyond, is_equal, rounded, value_of
from theorycheck.constants.routes import tidy
from theorycheck.constants.spelling import prettiest
from theorycheck.kernel.numerics.digits import round_nearest
from theorycheck.kernel.numerics.reals import Undefined, ball, is_known
from theorycheck.papers.constant_entries import Constant
from theorycheck.papers.solving import FIXED_DIGITS, Findings
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import ZERO, Expr
from theorycheck.syntax.parser import parse_expr
from theorycheck.syntax.traversal import substitute

_FAILURES = ("refuted", "undefined", "vacuous")
_HOPELESS = ("unbounded", "undefined", "vacuous")


@dataclass(frozen=True, eq=False)
class Row:
    """`sources` are the rows of the constants that this one uses, by their names.

    Closed forms go with the sources' closed forms, and digits with their digits. `fixed` is the value at which the
    paper's own formulas use the constant. The row `is_unfounded` if it is read off a statement that is not proved.
    A table adds the rows of the `thresholds`, and the row that has `improved` this one.
    """

    constant: Constant
    digits: int
    sources: Mapping[str, Row]
    fixed: Expr | None = None
    is_unfounded: bool = False
    findings: Findings = Findings()
    thresholds: Mapping[str, Row] = field(default_factory=dict)
    improved: Row | None = None

    @property
    def bracket(self) -> Bracket | None:
        """What is known of the best value. A computed constant has no bracket."""
        return self.findings.bracket

    @cached_property
    def inputs(self) -> dict[str, Expr] | None:
        """The sources' proved values, or None if one of them has none."""
        return self._at_parameters({name: source.value for name, source in self.sources.items()})

    @cached_property
    def written_inputs(self) -> dict[str, Expr] | None:
        """The same as a reader would write them in."""
        return self._at_parameters({name: source.written for name, source in self.sources.items()})

    def _at_parameters(self, values: Mapping[str, Expr | None]) -> dict[str, Expr] | None:
        found = {name: substitute(value, self.constant.at) for name, value in values.items() if value is not None}
        return found if len(found) == len(values) else None

    @cached_property
    def value(self) -> Expr | None:
        """The value that later constants use: the proved one, or the one computed from proved ones."""
        if self.is_unfounded:
            return None
        if self.fixed is not None:
            return self.fixed if self.findings.fixed == "proved" else None
        if self.constant.formula is None or self.inputs is None:
            return self.bracket.proved.value if self.bracket is not None and self.bracket.proved else None
        value = substitute(self.constant.formula, self.inputs)
        return value if value.free else self._checked(value, "is")

    @cached_property
    def written(self) -> Expr | None:
        """The value of the digits, or the formula of a row that has parameters in their place."""
        if self.constant.depends or self.value is None:
            return self.value
        decimal = parse_expr(self.decimal) if self.decimal else None
        return self.value if decimal is not None and is_equal(decimal, self.value) else decimal

    def _checked(self, value: Expr, key: str) -> Expr:
        if not _has_value(value):
            raise self.constant.place.error(f"'{key}' has no value that can be computed: {value}")
        return value

    @cached_property
    def formula(self) -> Expr | None:
        """The closed form of the best value."""
        if self.value is None or not self.has_formula:
            return None
        if self.bracket is None:
            return self.value if self.value.free else _respelt(self.value)
        return self.bracket.formula

    @cached_property
    def has_formula(self) -> bool:
        """Whether there is one. This is far quicker to tell than its best spelling."""
        is_closed = self.bracket is None or (self.bracket.is_located and self.bracket.formula is not None)
        return self.value is not None and self.has_closed_inputs and is_closed

    @cached_property
    def is_outdated(self) -> bool:
        """Whether the paper uses a value other than the best one, which is known in closed form or to its digits."""
        fixed, bracket = self.fixed, self.bracket
        if fixed is None or bracket is None or bracket.proved is None or not bracket.is_located:
            return False
        best = bracket.proved.value
        if self.constant.depends:
            return best is not fixed
        if bracket.formula is None:
            return agreement(best, fixed, CLOSE) < min(FIXED_DIGITS - 1, bracket.agreed - 1)
        return not is_equal(best, fixed)

    @cached_property
    def needs(self) -> tuple[Relation, ...]:
        """The conditions that the row singles out, with the digits of their thresholds where those are known."""
        shown = {name: parse_expr(row.decimal) if row.decimal else row.written for name, row in self.thresholds.items()}
        known = {name: value for name, value in shown.items() if value is not None}
        return tuple(need.substitute(known).substitute(self.constant.at) for need in self.constant.needs)

    @property
    def is_misjudged(self) -> bool:
        """Whether the row that is said to improve this one has a worse value."""
        other = self.improved.value if self.improved else None
        if self.value is None or other is None or self.value.free or other.free:
            return False
        return is_beyond(other, self.value, self.constant.side)

    @property
    def is_excused(self) -> bool:
        """Whether it lacks a value as the file says: it has none, or it is open and has only a refuted end."""
        has_one_end = self.bracket is not None and self.bracket.proved is None and self.bracket.refuted is not None
        return bool(self.constant.no_value or (self.constant.open and has_one_end and not self.is_hopeless))

    @cached_property
    def is_stated(self) -> bool:
        """Whether it is read off a statement, or uses a constant that is."""
        return bool(self.constant.of) or any(source.is_stated for source in self.sources.values())

    @property
    def has_closed_inputs(self) -> bool:
        """Whether each source has a closed form."""
        return all(source.has_formula for source in self.sources.values())

    @cached_property
    def is_exact(self) -> bool:
        """Whether it is proved that the closed form is the best value, and the same of each source."""
        is_own_exact = self.has_formula and (self.bracket is None or self.bracket.is_exact)
        return is_own_exact and all(source.is_exact for source in self.sources.values())

    @cached_property
    def is_settled(self) -> bool:
        """Whether the best value is known: in closed form, or to the digits that the optimiser can give."""
        if self.value is None or not all(source.is_settled for source in self.sources.values()):
            return False
        return self.bracket is None or self.bracket.is_located

    @cached_property
    def is_as_settled_as_said(self) -> bool:
        """Whether it has a value, and is settled but for rows that the file marks as open."""
        is_own = self.bracket is None or self.bracket.is_located or bool(self.constant.open)
        return self.value is not None and is_own and all(row.is_as_settled_as_said for row in self.sources.values())

    @property
    def among(self) -> tuple[Relation, ...]:
        """The hypotheses on the constant alone, with any that the search had to add."""
        question = self.constant.question if self.bracket is None else self.bracket.question
        return question.eligible if question else ()

    @cached_property
    def decimal(self) -> str | None:
        """The value in digits, safe together with the sources' digits. It has fewer if no more are known."""
        formula, side = self.constant.formula, self.constant.side
        if formula is None:
            return self.findings.decimal
        if self.value is None or self.written_inputs is None or self.constant.depends:
            return None
        from_digits = substitute(formula, self.written_inputs)
        if not _has_value(from_digits):
            return None
        digits = self.digits if self.has_closed_inputs else min(self.digits, CLOSE)
        own, other = (rounded(value, side, digits) for value in (self.value, from_digits))
        return other if is_beyond(parse_expr(other), parse_expr(own), side) else own

    @cached_property
    def ends(self) -> tuple[str | None, str | None]:
        """The lower and the upper end. For a computed constant they enclose the value of its formula."""
        if self.constant.depends:
            return None, None
        if self.bracket is not None:
            return self.bracket.lower, self.bracket.upper
        if self.value is None:
            return None, None
        return rounded(self.value, -1, self.digits + GUARD), rounded(self.value, 1, self.digits + GUARD)

    @cached_property
    def printed(self) -> Expr | None:
        """The printed value: a number, or a formula in the parameters."""
        printed = self.constant.printed
        return printed if printed is None or printed.free else self._checked(printed, "printed")

    @cached_property
    def printed_verdict(self) -> str | None:
        """The verdict on the claim at the printed value: the kernel's own, or one that monotonicity gives."""
        if self.printed is None:
            return None
        verdict = "unknown" if self.findings.printed is None else self.findings.printed.verdict
        if verdict == "unknown" and self.bracket is not None and not self.constant.depends:
            if self.bracket.covers(self.printed):
                verdict = "proved"
            elif self.bracket.refuted and self.bracket.excludes(self.printed):
                verdict = self.bracket.refuted.result.verdict
        return "unknown" if verdict == "refuted" and self._may_blame_sources(self.printed) else verdict

    def _may_blame_sources(self, printed: Expr) -> bool:
        """Whether the printed value might hold with the sources at their best, and not at their proved values."""
        if self.has_closed_inputs:
            return False
        if not self.is_settled or self.value is None or self.constant.depends:
            return True
        near = min(self.digits + 1, CLOSE - 1)
        return is_beyond(printed * self.value, ZERO, 1) and agreement(printed, self.value, near) == near

    @property
    def is_printed_refuted(self) -> bool:
        """Whether the claim fails at the printed value."""
        return self.printed_verdict in _FAILURES

    @cached_property
    def factor(self) -> str | None:
        """How many times worse the printed value is than the best, to three digits; below 1 if it is too good."""
        if self.printed is None or self.value is None or self.constant.depends or not self.is_settled:
            return None
        if is_equal(self.printed, self.value):
            return "1"
        if not is_beyond(self.printed * self.value, ZERO, 1):
            return None
        is_larger_worse = is_beyond(self.value, ZERO, self.constant.side)
        ratio = value_of(self.printed / self.value if is_larger_worse else self.value / self.printed, 10)
        with ctx.workprec(64):
            return round_nearest(ball(ratio).mid(), 3 if ratio < 1000 else 2)

    @property
    def is_hopeless(self) -> bool:
        """Whether no value works, or seems to."""
        return self.bracket is not None and self.bracket.status in _HOPELESS

    @property
    def verdict(self) -> str:
        """`proved` if the constant is as the file says, `refuted` if it contradicts the file, and else `unknown`.

        The file says that the printed value holds, or that it `fails`. Without one, it says that some value works.
        If the paper uses the constant, it says that the value used works, and is the best if that is known.
        """
        if self.is_outdated or self.is_misjudged or self.findings.fixed in _FAILURES:
            return "refuted"
        if self.fixed is not None and self.value is None:
            return "unknown"
        if self.printed is None:
            is_answered = self.value is not None or self.is_excused
            return "refuted" if self.is_hopeless else "proved" if is_answered else "unknown"
        if self.printed_verdict == "unknown":
            return "unknown"
        return "proved" if self.is_printed_refuted == self.constant.fails else "refuted"

    @property
    def is_finished(self) -> bool:
        """Whether the table has all that it should show of the row."""
        has_digits = self.decimal is not None or bool(self.constant.depends)
        return (self.is_excused or (self.is_as_settled_as_said and has_digits)) and self.printed_verdict != "unknown"

    @property
    def table_verdict(self) -> str:
        """The `verdict`, for a table, which also needs the best value and its digits."""
        if self.is_hopeless:
            return "refuted"
        return "unknown" if self.verdict == "proved" and not self.is_finished else self.verdict

    @property
    def has_gap(self) -> bool:
        """Whether more time might add to the row: it is not finished, or its likely closed form is not proved."""
        bracket = self.bracket
        if self.is_hopeless:
            return False
        if not self.is_finished:
            return True
        if bracket is None or bracket.guess is None or self.constant.open:
            return False
        return bracket.formula is None and not bracket.excludes(bracket.guess)


def _respelt(number: Expr) -> Expr:
    """A short spelling. Those are found from digits, so the kernel must confirm it."""
    plain = tidy(number)
    return pretty if is_equal(pretty := prettiest(plain), plain) else plain


def _has_value(number: Expr) -> bool:
    try:
        return is_known(value_of(number, 10))
    except Undefined:
        return False
