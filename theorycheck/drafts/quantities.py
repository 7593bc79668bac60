"""The meaning of symbols in a draft: its own definitions, and a variable for each quantity that has no formula."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from theorycheck.drafts.document import Event, Formula, Sentence
from theorycheck.drafts.iterates import Iterates
from theorycheck.drafts.premise_scope import Kind, Premise, PremiseScope
from theorycheck.drafts.requirements import Requirement, throughout
from theorycheck.drafts.source import place_of
from theorycheck.kernel.binders import diff_conditions
from theorycheck.kernel.numerics.derivatives import NoDerivative, expand_diff
from theorycheck.notation.bars import pair_bars
from theorycheck.notation.displays import MathStatement
from theorycheck.notation.latex import Reader
from theorycheck.notation.names import Name, mentions, read_name, read_scripts, whole_name
from theorycheck.notation.relations_and_brackets import RELATIONS
from theorycheck.notation.tokens import Cursor, Token, Tokens, Unreadable, has, spell, walk
from theorycheck.notation.vocabulary import BRACKETS, Usage, Vocabulary, bracket_at
from theorycheck.syntax.claim import SYMBOLS, Relation
from theorycheck.syntax.expr import ONE, ZERO, Expr, node, number, var
from theorycheck.syntax.traversal import substitute

# A letter has its usual meaning only where the text says so, since authors also use it for their own functions.
_SPECIAL = {
    "Phi": (r"\Phi", r"normal|gaussian"),
    "phi": (r"phi", r"(normal|gaussian).*(density|pdf)|(density|pdf).*(normal|gaussian)"),
    "gamma": (r"\Gamma", r"gamma function|stirling|volume|chi|moment|beta function"),
    "zeta": (r"\zeta", r"zeta|riemann"),
    "besseli": ("", r"bessel"),
    "besselk": ("", r"bessel"),
    "kl": ("", r"(bernoulli|binary).*(entropy|divergence|kl)|(entropy|divergence).*bernoulli"),
}
_TRANSPOSED = re.compile(r"([A-Z]|(?<=\\)[A-Z][a-z]+)(?:_\w|_\{\w+\})?\^\{?(?:\\top|T|\\math(?:rm|sf)\{T)")
_SHADOWED = re.compile(
    r"(?:^| |(?<![\w}])0(?:<|\\le ?))(e|\\pi)"
    r"(?=\\in(?![a-z])|:=|\\sim|(?:<|\\le ?)(?:1|1/\d|0\.\d+|\\frac\{?1\}?\{?\d\}?)(?: |$))"
)
_SUM = re.compile(r"\\sum_\{([a-z])[^{}]*\}(?:\^\{?([a-z]))?")
_PLAIN_PI = re.compile(r"\\pi(?![a-z_])")
_PI_AS_NUMBER = re.compile(
    r"(\\sqrt\{|\\(log|ln)\(?)(\d/?|\\frac\{?\d\}?\{?)\\pi(?![a-z_^(])|\\pi\^\{?2\}?(/|\}\{)\d|\(2\\pi( e)?\)"
)
_OTHER_NORM = re.compile(r"\b(dual|arbitrary|any|general|some) norms?\b|normed|banach")
_BASE_TWO = re.compile(r"\bbase ?(2|two)\b|\bbinary log|\bbase of\b.*\bis (2|two)\b")
_BASE_IN_FORMULA = re.compile(r"\bbase (of\b.*\bis )?\$")
_DUAL_NORM = re.compile(r"(?:\||Vert) ?_\{?(?:\*|\\ast|\\star)")
_FONT = r"\\(?:math\w+|operatorname|text\w*)|[{} ]"
_AVERAGES = {"E": "mean", **{"\\" + name: name for name in ("sum", "sup", "inf", "max", "min", "prod")}}
_NONNEGATIVE = re.compile(r"(Var|var|KL|kl|D_\\?KL|TV|d_TV|diam|dist|vol|Vol|rank|\\dim)(?![A-Za-z])")


# What each use of a definition requires, with the variables that were bound around it.
Required = list[tuple[list[Requirement], tuple[str, ...]]]


@dataclass(frozen=True)
class Quantity:
    """A real number with no formula here, such as an expectation. `known` is what holds for any such quantity."""

    name: str
    latex: str
    known: Relation | None


class Quantities(Vocabulary):
    """Reads each formula in `scope`, and adds to `used` each function of the draft that it expands."""

    def __init__(self, events: Sequence[Event]) -> None:
        super().__init__()
        self.scope = PremiseScope()
        self.formula: Tokens = ()
        self.used: list[Premise] = []
        self.required: Required = []
        self.by_name: dict[str, Quantity] = {}
        self.by_latex: dict[str, Quantity] = {}
        self.everywhere = Usage()
        self.surveyed: dict[int, MathStatement] = {}  # By the identity of their tokens.
        self.special = {"O"}
        self.matrices: set[str] = set()
        self.shadowed: set[str] = set()
        self.with_other_norms: set[Path] = set()  # The files in which a bare norm may not be Euclid's.
        self.iterates = Iterates()
        self.summed, self.ends_of_sums = set[str](), set[str]()  # Letters.
        self.equations = Counter[str]()  # How often each symbol is a whole side of an equation.
        for event in events:
            if isinstance(event, Sentence):
                self._survey(event)

    def _survey(self, sentence: Sentence) -> None:
        """Note what a sentence shows of the author's notation."""
        statements = [part.statement for part in sentence.parts if isinstance(part, Formula) and not part.error]
        for statement in statements:
            self.everywhere.include(statement.usage)
            self.surveyed[id(statement.tokens)] = statement
            if has(statement.signs, ("=", ":=", "=:")):
                self.equations.update(str(name) for name in map(_lone_name, statement.sides) if name)
        self.iterates.survey(sentence)
        text, written = sentence.text, " ".join(spell(statement.tokens) for statement in statements)
        self.matrices |= set(_TRANSPOSED.findall(written))
        for index, end in _SUM.findall(written):
            self.summed.add(index)
            self.ends_of_sums.add(end)
        if _OTHER_NORM.search(text) or _DUAL_NORM.search(written):
            self.with_other_norms |= {place_of(each.tokens[0]).path for each in statements if each.tokens}
        self.shadowed |= {name.lstrip("\\") for name in _SHADOWED.findall(written)}
        self.special |= {f for f, (sign, words) in _SPECIAL.items() if sign in written and re.search(words, text)}
        is_base = _BASE_TWO.search(text) or (_BASE_IN_FORMULA.search(text) and "2" in written.split())
        if is_base and "log" in text + written and (r"\log_" not in written or r"\log" in written.split()):
            self.base = number(2)

    def is_constant(self, name: Name) -> bool:
        if name.stem not in self.shadowed:
            return True
        return bool(name.power) if name.stem == "e" else is_of_the_circle(self.formula)

    def reader(self, tokens: Tokens, scope: PremiseScope) -> Reader:
        """A reader for the parts of one formula."""
        if tokens is not self.formula:
            known = self.surveyed.get(id(tokens))
            self.formula, self.usage = tokens, known.usage if known else Usage(tokens)
        self.scope, self.used, self.required = scope, [], []
        return _IterateReader(self)

    def requirements(self, trees: Sequence[Expr], parameters: Sequence[str] = ()) -> tuple[Requirement, ...]:
        """What the definitions in these trees require. The latest reader has read them, with these parameters bound."""
        found: list[Requirement] = []
        for requirements, bound in self.required:
            for index in reversed(bound[len(parameters) :]):
                requirements = throughout(requirements, index, trees)
            found += requirements
        return tuple(dict.fromkeys(found))

    def _require(self, requirements: Iterable[Requirement], reader: Reader) -> None:
        self.required.append((list(requirements), tuple(reader.bound)))

    def reads_as_usual(self, operators: set[str]) -> bool:
        """Whether the draft means by these operators what a formula by itself would."""
        shadowed = {"E" if name == "e" else name for name in self.shadowed} | (_SPECIAL.keys() - self.special)
        return operators.isdisjoint(shadowed) and (self.base is not number(2) or "log" not in operators)

    def is_special(self, function: str) -> bool:
        return function in self.special or (function == "gamma" and "Gamma" not in self.everywhere.alone)

    def is_function(self, name: Name) -> bool:
        if str(name) in self.usage.functions:
            return True
        is_number = str(name) in self.usage.alone or self.scope.has_range(str(name))
        return str(name) in self.everywhere.functions and not is_number

    def is_factor(self, name: Name, bracket: Token, after: Token) -> bool:
        is_number = self.scope.has_range(str(name)) and not self.is_function(name)
        return super().is_factor(name, bracket, after) or (is_number and not has(bracket.inner, RELATIONS | {","}))

    def variable(self, name: Name, written: Tokens, reader: Reader) -> Expr:
        if spell(name.power) in ("0", "1"):
            raise Unreadable(f"the superscript of {spell(written)} is no power", written[0])
        plain = self.named(name)
        if not reader.bound or plain.name in reader.bound:
            return plain
        # A definition that holds the variable of a sum changes from term to term.
        used: list[Premise] = []
        value = self.scope.definitions().expand(plain, used)
        hidden = {letter for free in value.free & self.by_name.keys() for letter in _letters(self.by_name[free].latex)}
        if not hidden.isdisjoint(reader.bound):
            raise Unreadable(f"{spell(written)} changes with its index, and has no formula", written[0])
        if value.free.isdisjoint(reader.bound):
            return plain
        self.used += used
        self._require((requirement for definition in used for requirement in definition.requires), reader)
        return value

    def defined(self, name: Name, arguments: Sequence[Tokens], reader: Reader) -> Expr | None:
        if not arguments:
            return self._term(name, reader)
        marks = name.marks
        while not (function := self.scope.find(Kind.FUNCTION, str(name._replace(marks=marks)))):
            if marks[-1:] != ("prime",):
                return None
            marks = marks[:-1]
        order, body = len(name.marks) - len(marks), function.value
        if body is None or len(arguments) != len(function.parameters) or (order and len(arguments) > 1):
            return None
        values = [reader.expression(argument, Token(name.stem)) for argument in arguments]
        point = dict(zip(function.parameters, values, strict=True))
        requires = [each.for_derivative() if order else each for each in function.requires]
        for _ in range(order):
            body = node("diff", body, var(function.parameters[0]), var(function.parameters[0]))
        if order and not values[0].free.isdisjoint(reader.bound) and (worked := _worked_out(body)):
            body, conditions = worked
            requires += [Requirement(function.subject, function.place, condition) for condition in conditions]
        self.used.append(function)
        self._require((each.at(point) for each in requires), reader)
        return substitute(body, point)

    def _term(self, name: Name, reader: Reader) -> Expr | None:
        """A term of a sequence such as `\\eta_t := 1/t`, at an index that is plainly one of its own."""
        sequence = self.scope.find(Kind.FUNCTION, sequence_key(name)) if name.subscript else None
        if sequence is None or sequence.value is None or self.scope.find(Kind.DEFINITION, str(name)):
            return None
        parameter, letters = sequence.parameters[0], mentions(name.subscript)
        is_numbered = all(token.is_digit for token in name.subscript) and not self.scope.has_range(str(name))
        is_index = parameter in letters or (
            letters and all(x in reader.bound or self.scope.has_range(x) for x in letters)
        )
        if not is_index and not (is_numbered and len(parameter) == 1 and name.stem not in ("c", "C")):
            return None
        point = {parameter: reader.expression(name.subscript, name.subscript[0])}
        self.used.append(sequence)
        self._require((each.at(point) for each in (*sequence.requires, *self._after_first_terms(sequence))), reader)
        return substitute(sequence.value, point)

    def _after_first_terms(self, sequence: Premise) -> Iterator[Requirement]:
        """The formula of a sequence is for the terms after those that the text gives one by one."""
        stem = sequence.subject.removesuffix("[]")
        for subject in self.scope.definitions():
            if first := re.fullmatch(rf"{re.escape(stem)}_([0-9]{{1,9}})", subject):
                later = Relation((var(sequence.parameters[0]), number(int(first[1]))), (">",))
                yield Requirement(stem, sequence.place, later)

    def opaque(self, written: Tokens, error: Unreadable) -> Expr:
        latex = spell(written)
        if re.match(r"\\mathbb\{[RNZCQS]\}|\\mathbf\{1\}$|\\lim|\\operatorname\{arg", latex):
            raise Unreadable(f"{latex} is no real number", written[0])
        key = re.sub(r"([_^])\{(\w|\\[A-Za-z]+)\}", r"\1\2", latex).replace(" ", "")
        if key not in self.by_latex:
            stem, ends = _kind(pair_bars(written))
            name = f"{stem}{len(self.by_latex) + 1}"
            known = Relation((ends[0], var(name), *ends[1:]), ("<=",) * len(ends)) if ends else None
            self.by_latex[key] = self.by_name[name] = Quantity(name, latex, known)
        return var(self.by_latex[key].name)


class _IterateReader(Reader):
    """Reads an iterate such as `w^t` as one quantity."""

    vocabulary: Quantities

    def factor(self, cursor: Cursor) -> Expr:
        if cursor.peek().text.isalnum() and cursor.peek(1).text not in ("^", "_", "'"):
            return super().factor(cursor)
        ahead, quantities = Cursor(cursor.tokens, cursor.position), self.vocabulary
        name = read_name(ahead)
        if name is None or not name.power or not quantities.iterates.holds(name, quantities.scope.has_range(str(name))):
            return super().factor(cursor)
        bracket = bracket_at(ahead)
        if bracket and not quantities.is_factor(name, bracket, ahead.peek(1)):
            return super().factor(cursor)
        written, cursor.position = ahead.since(cursor.position), ahead.position
        return self.opaque(written, Unreadable(f"{spell(written)} changes with its index", written[0]))


def is_of_the_circle(formula: Tokens) -> bool:
    """Whether each plain pi in the formula stands where only the number does, as under a root with 2."""
    return not _PLAIN_PI.search(_PI_AS_NUMBER.sub("", spell(formula)))


def sequence_key(name: Name) -> str:
    """The name under which the formula of a sequence is kept."""
    return f"{name._replace(subscript=())}[]"


def _worked_out(derivative: Expr) -> tuple[Expr, list[Relation]] | None:
    """The formula for a derivative and where it is right, since the kernel integrates none that is left as a sign."""
    try:
        conditions, formula = list(diff_conditions(derivative)), expand_diff(derivative)
    except NoDerivative:
        return None
    if not all(conditions) or any(fact.signs not in SYMBOLS for cases in conditions for fact in cases[0]):
        return None
    return formula, [Relation((fact.expr, ZERO), (SYMBOLS[fact.signs],)) for cases in conditions for fact in cases[0]]


def _lone_name(side: Tokens) -> Name | None:
    try:
        return whole_name(side)
    except Unreadable:
        return None


def _letters(latex: str) -> list[str]:
    return [word.lstrip("\\") for word in re.findall(r"\\[A-Za-z]+|[A-Za-z]", latex)]


def _kind(written: Tokens) -> tuple[str, tuple[Expr, ...]]:
    """A stem for the quantity's name, and its lower and upper ends as far as they are certain."""
    first, cursor = written[0].text, Cursor(written, 1)
    if first in (r"\lVert", r"\lvert"):
        return "norm", (ZERO,)
    head, scripts = re.sub(_FONT, "", spell(written[:1])), read_scripts(cursor, Name(""))
    body = written[cursor.position :]
    if stem := _between_zero_and_one(first, head, scripts, body):
        return stem, (ZERO, ONE)
    if head in _AVERAGES and first != r"\mathcal":
        return _AVERAGES[head], (ZERO,) * _is_nonnegative(body)
    is_named = _NONNEGATIVE.match(re.sub(_FONT, "", spell(written))) or (head, first) == ("V", r"\mathbb")
    return "quantity", (ZERO,) * bool(is_named)


def _between_zero_and_one(first: str, head: str, scripts: Name, body: Tokens) -> str:
    """`prob` for a probability, `indicator` for an indicator, and else nothing."""
    if scripts.power or len(body) > 1 or not all(token.text in (*BRACKETS, "{") for token in body):
        return ""
    inside = [token.text for token in walk([*body, *scripts.subscript])]
    holds_event = not RELATIONS.isdisjoint(inside) and ";" not in inside
    # With a subscript, a styled P is also written for an empirical mean.
    is_styled = first not in ("P", r"\mathcal") and not scripts.subscript
    if body and (head in (r"\Pr", "Pr", "Prob") or (head == "P" and (holds_event or is_styled))):
        return "prob"
    return "indicator" if (head == "1" and body) or (head in ("1", "I") and holds_event) else ""


def _is_nonnegative(body: Tokens) -> bool:
    """Whether the tokens are plainly one norm, exponential or square."""
    while len(body) == 1 and body[0].text in (*BRACKETS, "{"):
        body = body[0].inner
    try:
        body = pair_bars(body)
        cursor = Cursor(body, 1)
        scripts = read_scripts(cursor, Name(""))
    except Unreadable:
        return False
    if not body or cursor:
        return len(body) == 2 and body[0].text == r"\exp"
    is_square = spell(scripts.power) in ("2", "4") and (body[0].text in BRACKETS or whole_name(body[:1]) is not None)
    return is_square or body[0].text in (r"\lVert", r"\lvert") or (body[0].text == "e" and not scripts.subscript)
