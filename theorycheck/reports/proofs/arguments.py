"""The words for a proof by hand. On the way down it shows the formulas, and on the way back it draws conclusions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from theorycheck.kernel.signs import within
from theorycheck.reports.proofs.document import Part, Phrase, Writer, applied, equation, listed, phrase, prefixed
from theorycheck.search.by_hand import wants
from theorycheck.search.by_hand.plainness import rounded_towards_zero
from theorycheck.search.by_hand.terms import terms_of
from theorycheck.search.by_hand.wants import Argument, Piece, Value, Want, context_of
from theorycheck.syntax.claim import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NULL, POSITIVE, SYMBOLS, Relation, mirror
from theorycheck.syntax.expr import ONE, ZERO, Expr, infinity, node, var
from theorycheck.syntax.operators import ITSELF
from theorycheck.syntax.traversal import substitute, subtrees

_QUALITIES = {POSITIVE: "positive", NONNEGATIVE: "nonnegative", NEGATIVE: "negative", NONPOSITIVE: "nonpositive"}
# A number with a longer formula or longer digits than these is given by a decimal bound alone.
_LONGEST_NUMBER, _MOST_BITS = 16, 12

_Calculus = wants.Slopes | wants.Hump | wants.Dip
Reasons = Sequence[Sequence[Relation]]


class _Function(NamedTuple):
    """A derivative, of some order from 0 up, of a function that the proof has named."""

    stem: str
    x: Expr
    formula: Expr
    order: int = 0

    @property
    def derivative(self) -> _Function:
        return self._replace(order=self.order + 1)

    @property
    def name(self) -> Expr:
        return node(self.stem + "'" * self.order + ITSELF)

    def at(self, point: Expr | None = None) -> Expr:
        return applied(self.stem + "'" * self.order, point or self.x)


def because(form: Expr, otherwise: str) -> str:
    """How a sentence opens that reads a sign off this form."""
    moving = [part for part in form.args if part.free] if form.op in ("neg", "mul", "div") else []
    return (
        because(moving[0], otherwise) if len(moving) == 1 else "By the signs of the factors, " if moving else otherwise
    )


def with_its_sign(value: Expr, signs: int, *names: Expr) -> Relation:
    """That the names equal the value, and how that compares with 0, or with a decimal if it is a number."""
    sides = tuple(dict.fromkeys((*names, value)))
    if value.rational is not None and len(sides) > 1:
        return equation(*sides)
    parts = list(subtrees(value))
    bound = rounded_towards_zero(value) if not value.free and any(part.op == "add" for part in parts) else None
    is_long = value.size > _LONGEST_NUMBER or any(p.rational and p.rational.height_bits() > _MOST_BITS for p in parts)
    sides = sides[:1] if bound and is_long else sides
    return Relation((*sides, bound or ZERO), (*equation(*sides).symbols, SYMBOLS[signs]))


class Teller:
    """Writes the argument for one inequality, whose smaller side the claim puts first if it `is_turned`."""

    def __init__(self, writer: Writer, is_turned: bool) -> None:
        self.writer, self.is_turned = writer, is_turned
        self._functions: dict[tuple[Expr, Expr], _Function] = {}
        self._shown: set[Relation] = set()
        self._waiting: list[Part | Phrase] = []

    def tell(self, argument: Argument, f: _Function | None = None) -> None:
        """The argument about a named function, or else about the inequality that the reader has in mind."""
        match idea := argument.idea:
            case wants.Plain():
                self._plain(argument.want, idea, f)
            case wants.Factor():
                self._factored(argument, idea, f)
            case wants.Neglect():
                self._neglected(argument, idea, f)
            case wants.Compare():
                self._compared(argument, idea, f)
            case wants.Slopes():
                self._slopes(argument, idea, f or self._introduced(argument.want))
            case wants.Hump():
                self._hump(argument, idea, f or self._introduced(argument.want))
            case wants.Dip():
                self._dip(argument, idea, f or self._introduced(argument.want))
            case wants.Cases():
                self._cases(argument, idea, f)
            case wants.Mirror():
                self._mirrored(argument, idea, f)
            case wants.Unfold():
                self._unfolded(argument, idea)
            case wants.Choose():
                if idea.derived:
                    self._say("The hypotheses give {}.", listed([(bound,) for bound in idea.derived]))
                self.tell(argument.parts[0])

    def _say(self, template: str, *values: Part | Phrase) -> None:
        self._flush()
        self.writer.say(template, *values)

    def _flush(self) -> None:
        if self._waiting:
            self.writer.say("Then {}.", listed(self._waiting))
            self._waiting = []

    def _show(self, f: _Function | None, form: Expr) -> None:
        """Give the function's formula with those that follow at once, unless the reader has it."""
        if f is not None and (shown := equation(f.at(), form)) not in self._shown:
            self._shown.add(shown)
            self._waiting.append(shown)

    def _named(self, want: Want, formula: Expr, *forms: Expr) -> tuple[_Function, Relation]:
        """A function with its definition, which goes on to other forms of it."""
        assert want.x is not None
        if (want.x, formula) not in self._functions:
            self._functions[want.x, formula] = _Function(self.writer.new_function(), want.x, formula)
        f = self._functions[want.x, formula]
        self._shown.update(equation(f.at(), form) for form in (formula, *forms))
        return f, equation(*dict.fromkeys((f.at(), formula, *forms)))

    def _introduced(self, want: Want) -> _Function:
        assert want.x is not None
        f, definition = self._named(want, want.expr)
        fixed = prefixed("Fix ", [var(name) for name in sorted(want.expr.free - want.x.free)], ", and let")
        asked = Relation((f.at(), ZERO), (SYMBOLS[want.pieces[0].signs],))
        self._say("{} {}; we must show that {}.", fixed or "Let", definition, asked)
        return f

    def _relation(self, left: Expr, signs: int, right: Expr) -> Relation:
        if self.is_turned:
            return Relation((right, left), (SYMBOLS[mirror(signs)],))
        return Relation((left, right), (SYMBOLS[signs],))

    def _asked(self, want: Want) -> Relation:
        return self._relation(want.left, want.pieces[0].signs, want.right)

    def _stated(self, want: Want, sides: tuple[Expr, ...] = (), reasons: Reasons = ()) -> Phrase:
        """The want on each piece: of sides that are all equal, or else as an inequality."""
        shared = [reason for reason in reasons[0] if all(reason in own for own in reasons)] if reasons else []
        clauses = []
        for index, piece in enumerate(want.pieces):
            symbols = (*equation(*sides).symbols, SYMBOLS[piece.signs])
            stated = Relation((*sides, ZERO), symbols) if sides else self._asked(want)
            own = [reason for reason in reasons[index] if reason not in shared] if reasons else []
            clauses.append((stated, *_where(want, piece), *prefixed(" (as ", own, ")")))
        return (*listed(clauses, ", and "), *prefixed(", since ", shared))

    def _conclude(self, opening: Part | Phrase, want: Want, f: _Function | None, reasons: Reasons = ()) -> None:
        self._say("{}{}.", opening, self._stated(want, (f.at(),) if f else (), reasons))

    def _plain(self, want: Want, idea: wants.Plain, f: _Function | None) -> None:
        if f is not None:
            self._show(f, idea.form)
            self._conclude(because(idea.form, "So "), want, f, idea.reasons)
        elif not want.expr.free or idea.form is ZERO:
            signs = context_of(want.given).signs(idea.form)
            self._say("This holds, as {}.", with_its_sign(idea.form, signs, want.expr))
        else:
            is_reordered = Counter(terms_of(want.expr)) == Counter(terms_of(idea.form))
            sides = (idea.form,) if is_reordered else (want.expr, idea.form)
            stated = self._stated(want._replace(x=want.x if want.pieces[1:] else None), sides, idea.reasons)
            self._say("{}{}.", because(idea.form, "Indeed, "), stated)

    def _split_off(self, f: _Function | None, want: Want, whole: Callable[[Expr], Expr], *core: Expr) -> _Function:
        """Name what is left without a factor or a term."""
        g, definition = self._named(want, *core)
        if f is None:
            self._say("We have {}, where {}.", equation(want.expr, whole(g.at())), definition)
        else:
            self._waiting.append(phrase("{}, where {}", equation(f.at(), whole(g.at())), definition))
            self._flush()
        return g

    def _factored(self, argument: Argument, idea: wants.Factor, f: _Function | None) -> None:
        want, [part] = argument.want, argument.parts
        self.tell(part, self._split_off(f, want, partial(_times, idea.weight), *_forms(part)))
        quality = _QUALITIES.get(idea.signs)
        opening = f"The other factor is {quality}, so " if quality else "With the sign of the other factor, "
        self._conclude(opening, want, f, idea.reasons)

    def _neglected(self, argument: Argument, idea: wants.Neglect, f: _Function | None) -> None:
        want, [part] = argument.want, argument.parts
        self.tell(part, self._split_off(f, want, lambda core: node("add", core, idea.term), *_forms(part)))
        self._conclude(f"The other term is {_QUALITIES[want.pieces[0].signs | NULL]}, so ", want, f, idea.reasons)

    def _compared(self, argument: Argument, idea: wants.Compare, f: _Function | None) -> None:
        want, [part] = argument.want, argument.parts
        quality, noun = ("positive", "logarithms") if idea.function == "log" else ("nonnegative", "squares")
        common = prefixed(" (as ", [r for r in idea.reasons[0] if all(r in own for own in idea.reasons)], ")")
        if f is None:
            if (idea.left, idea.right) != (want.left, want.right):
                self._say("We must show that {}.", self._relation(idea.left, want.pieces[0].signs, idea.right))
            words = f"Both sides are {quality}{{}}, so we compare their {noun} and show that {{}}."
            self._say(words, common, self._asked(part.want))
            self.tell(part)
            return
        self._show(f, want.expr)
        g, definition = self._named(want, *_forms(part))
        words = f"As {{}} and {{}} are {quality}{{}}, {{}} has the sign of the difference of their {noun}, {{}}."
        self._say(words, idea.left, idea.right, common, f.at(), definition)
        self.tell(part, g)
        self._conclude("Hence ", want, f)

    def _slopes(self, argument: Argument, idea: wants.Slopes, f: _Function) -> None:
        self._show(f, argument.want.expr)
        self.tell(argument.parts[0], f.derivative)
        ways = [_way(piece.signs) for piece in argument.parts[0].want.pieces]
        if len(set(ways)) == 1:
            shape = f"{ways[0]} on each of these intervals" if ways[1:] else f"{ways[0]} there"
        elif len(ways) == 2:
            shape = f"{ways[0]} on the first interval and {ways[1]} on the second"
        else:
            shape = f"in turn {', '.join(ways[:-1])} and {ways[-1]}"
        self._from_values(phrase("Thus {} is {}", f.name, shape), argument, idea.values, f)

    def _hump(self, argument: Argument, idea: wants.Hump, f: _Function) -> None:
        want, bend = argument.want, argument.parts[0]
        is_above = within(want.pieces[0].signs, NONNEGATIVE)
        self._show(f, want.expr)
        if idea.weight is ONE:
            self._show(f.derivative, idea.core)
            self.tell(bend, f.derivative.derivative)
            shape = phrase("Thus {} is {} there", f.name, "concave" if is_above else "convex")
        else:
            g = self._split_off(f.derivative, want, partial(_times, idea.weight), idea.core)
            self.tell(bend, g.derivative)
            self._say("Thus {} is {} there.", g.name, _way(bend.want.pieces[0].signs))
            change = "positive to negative" if is_above else "negative to positive"
            reasons = prefixed(" (as ", idea.reasons, ")")
            words = "The other factor of {} is positive{}, so {} can change sign only from {}"
            shape = phrase(words, f.derivative.name, reasons, f.derivative.name, change)
        self._from_values((*shape, ", and it is enough to look at the ends"), argument, idea.values, f)

    def _dip(self, argument: Argument, idea: wants.Dip, f: _Function) -> None:
        self._show(f, argument.want.expr)
        self._show(f.derivative, idea.slope)
        self.tell(argument.parts[0], f.derivative.derivative)
        first, last = f.derivative.at(idea.low), f.derivative.at(idea.high)
        tangent = Relation((node("add", f.at(idea.low), idea.width * first), idea.bound), (">",))
        self._say("Thus {} is convex there.", f.name)
        self._say(
            "Numerically {}, so {} is least between these points.", Relation((first, ZERO, last), ("<", "<")), f.name
        )
        self._say("There its tangent at {} bounds it from below by {}.", idea.low, tangent)
        self._conclude("Hence ", argument.want, f)

    def _from_values(self, shape: Phrase, argument: Argument, values: Sequence[Value], f: _Function) -> None:
        self._say("{}.", shape)
        others, clauses = iter(argument.parts[1:]), []
        for value in values:
            part = next(others) if value.value.free else None
            is_plain = part is not None and isinstance(part.idea, wants.Plain)
            if part is not None and not is_plain:
                with self.writer.section("Step", Relation((value.value, ZERO), (SYMBOLS[value.signs],))):
                    Teller(self.writer, False).tell(part)
            reasons = part.idea.reasons[0] if part and isinstance(part.idea, wants.Plain) else ()
            valued = _valued(f, argument.want, value, _forms(part) if part else (value.value,))
            clauses.append((*valued, *prefixed(" (as ", reasons, ")")))
        self._conclude(phrase("Since {}, we get ", listed(dict.fromkeys(clauses))), argument.want, f)

    def _cases(self, argument: Argument, idea: wants.Cases, f: _Function | None) -> None:
        want, x = argument.want, argument.want.x
        assert x is not None
        if f is None and all(isinstance(part.idea, _Calculus) for part in argument.parts):
            f = self._introduced(want)
        self._show(f, want.expr)
        self._flush()
        for case, part in zip(idea.cases, argument.parts, strict=True):
            with self.writer.section("Case", case):
                if case.symbols != ("==",):
                    self.tell(part, f)
                    continue
                if f is not None:
                    self._say("Here {}.", equation(f.at(case.sides[1]), part.want.expr))
                self._say("We must show that {}.", self._asked(part.want))
                self.tell(part)
        if f is not None:
            self._conclude("Together, ", want, f)

    def _mirrored(self, argument: Argument, idea: wants.Mirror, f: _Function | None) -> None:
        want, [part] = argument.want, argument.parts
        assert want.x is not None
        self._show(f, want.expr)
        subject = f.at() if f else "the difference of the sides"
        half = listed(part.want.pieces[0].bounds(want.x))
        self._say("Putting {} for {} leaves {} unchanged, so we may assume that {}.", idea.image, want.x, subject, half)
        self.tell(part, f)
        if f is not None:
            self._conclude("By this symmetry, ", want, f)

    def _unfolded(self, argument: Argument, idea: wants.Unfold) -> None:
        if len(idea.values) == 1:
            [part], equations = argument.parts, [equation(idea.part, *idea.values)]
            while isinstance(part.idea, wants.Unfold) and len(part.parts) == 1:
                equations, [part] = [*equations, equation(part.idea.part, *part.idea.values)], part.parts
            self._say("Here {}, so we must show that {}.", listed(equations), self._asked(part.want))
            self.tell(part)
            return
        self._say("It is enough to treat each of the two values that {} may take.", idea.part)
        for part in argument.parts:
            with self.writer.section("Step", self._asked(part.want)):
                self.tell(part)


def differentiates(argument: Argument) -> bool:
    """Whether it takes a derivative anywhere."""
    return isinstance(argument.idea, _Calculus) or any(map(differentiates, argument.parts))


def _forms(argument: Argument) -> tuple[Expr, ...]:
    """Its formula, and the form that shows its sign if that is all there is to it."""
    return (argument.want.expr, *([argument.idea.form] if isinstance(argument.idea, wants.Plain) else []))


def _where(want: Want, piece: Piece) -> Phrase:
    if want.x is None:
        return ()
    return prefixed(" for ", piece.bounds(want.x)) or phrase(" for all {}", want.x)


def _way(signs: int) -> str:
    return ("" if signs & NULL else "strictly ") + ("increasing" if within(signs, NONNEGATIVE) else "decreasing")


def _times(weight: Expr, core: Expr) -> Expr:
    return weight.args[0] * core / weight.args[1] if weight.op == "div" else weight * core


def tending(x: Expr, point: Expr, side: int) -> Relation:
    """That x tends to the point from above (side 1) or from below."""
    return Relation((x, point), ("->" if infinity(point) else "->+" if side > 0 else "->-",))


def _valued(f: _Function, want: Want, value: Value, forms: Sequence[Expr]) -> Phrase:
    """A derivative is given by its limit at a point where the function itself has no value."""
    there = substitute(f.formula, {f.x.name: value.point})
    if not value.is_limit and (not f.order or context_of(want.given).is_defined(there)):
        return (with_its_sign(forms[-1], value.signs, f.at(value.point), *forms[:-1]),)
    is_plain = infinity(value.value) or value.value.rational is not None
    end = () if is_plain else phrase(", where {}", with_its_sign(forms[-1], value.signs, *forms[:-1]))
    return phrase("{} as {}{}", Relation((f.at(), value.value), ("->",)), tending(f.x, value.point, value.side), end)
