"""What the text has said of its variables at one point, and how a new premise displaces older ones."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from theorycheck.drafts.requirements import Requirement
from theorycheck.places import Place
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import Expr, var
from theorycheck.syntax.parser import MAX_DEPTH
from theorycheck.syntax.traversal import substitute

MAX_PREMISES = 400
MAX_SIZE = 20_000


class Kind(Enum):
    """What a premise says of its subject."""

    BOUND = auto()
    DEFINITION = auto()
    FUNCTION = auto()
    INTEGER = auto()
    REAL = auto()
    # The text says something of it that could not be read.
    VAGUE = auto()
    # It is a vector, a matrix or a set.
    NO_NUMBER = auto()
    # It is brought in anew, as in "let $f$ be a function", so an earlier formula for it is over.
    FRESH = auto()
    # It is convex, independent of another, large enough or the like.
    PROPERTY = auto()


_RANGING = (Kind.BOUND, Kind.DEFINITION, Kind.INTEGER, Kind.REAL)


class Origin(Enum):
    """Where a premise comes from, which decides what may displace it."""

    STANDING = auto()
    TEXT = auto()
    STATEMENT = auto()
    PROOF = auto()
    CASE = auto()
    SENTENCE = auto()


@dataclass(frozen=True)
class Premise:
    """A bound has one comparison. A definition has its `value`, and a function its `parameters` too."""

    kind: Kind
    subject: str
    place: Place
    relation: Relation | None = None
    value: Expr | None = None
    parameters: tuple[str, ...] = ()
    origin: Origin = Origin.SENTENCE
    sentence: int = -1
    # Whether it brings its subject in afresh ("let", "for"), rather than narrowing it down ("if", "assume").
    declares: bool = False
    # Whether it is stated for all values in its range ("for every"), whatever was known of its subject.
    is_universal: bool = False
    # Whether it is a definition only since the text states an equation for a symbol that had none.
    is_inferred: bool = False
    # Whether the text claims it. What a statement claims is not assumed in its proof.
    is_claimed: bool = False
    # What must hold for it to mean what it was read as. A function's are in terms of its parameters.
    requires: tuple[Requirement, ...] = ()
    # The formula that states it, if it is a definition or could not be read as a bound.
    latex: str = ""

    @cached_property
    def names(self) -> frozenset[str]:
        """The variables that it speaks of."""
        return self.relation.free if self.relation else frozenset((self.subject,))

    @property
    def says(self) -> tuple[object, ...]:
        """What it states, wherever that is."""
        return self.kind, self.subject, self.relation, self.value, self.latex if self.kind is Kind.PROPERTY else ""

    @property
    def is_number(self) -> bool:
        """Whether it gives its subject one numerical value."""
        return self.kind is Kind.DEFINITION and self.names == {self.subject}

    @property
    def end(self) -> str:
        """`lower` or `upper` if it compares its subject with a number."""
        if self.relation is None or self.names != {self.subject}:
            return ""
        return end_of(self.relation, self.subject)


def end_of(relation: Relation, name: str) -> str:
    """`lower` or `upper` if the comparison has this variable alone on one side."""
    if var(name) not in relation.sides or relation.symbols[0][0] not in "<>":
        return ""
    return "upper" if (relation.sides[0] is var(name)) == (relation.symbols[0][0] == "<") else "lower"


class Definitions(dict[str, Premise]):
    """Definitions by the names of their variables."""

    def expand(self, tree: Expr, used: list[Premise] | None = None) -> Expr:
        """The formula with each defined variable replaced. The definitions are added to `used`."""
        for _ in self:
            needed = [self[name] for name in sorted(tree.free) if name in self]
            if not needed or tree.size > MAX_SIZE or tree.depth > MAX_DEPTH:
                break
            if used is not None:
                used += [premise for premise in needed if premise not in used]
            tree = substitute(tree, {premise.subject: premise.value for premise in needed if premise.value})
        return tree

    def relation(self, relation: Relation, used: list[Premise] | None = None) -> Relation:
        """The relation with each side expanded."""
        if relation.free.isdisjoint(self):
            return relation
        return Relation(tuple(self.expand(side, used) for side in relation.sides), relation.symbols)


@dataclass
class PremiseScope:
    """All that has been said of the variables, by how far it can be trusted.

    - `firm` premises hold here. Only they prove a step.
    - `faded` ones may hold. They can only turn the failure of a step into a question.
    - `lapsed` ones gave the range of an earlier sentence ("for any $b > 1$"). They are lent to a variable that has
      no range without them.
    """

    firm: list[Premise] = field(default_factory=list)
    faded: list[Premise] = field(default_factory=list)
    lapsed: list[Premise] = field(default_factory=list)

    def copy(self) -> PremiseScope:
        """A scope that can change without changing this one."""
        return PremiseScope(self.firm[-MAX_PREMISES:], self.faded[-MAX_PREMISES:], self.lapsed[-MAX_PREMISES:])

    def find(self, kind: Kind, subject: str) -> Premise | None:
        """The latest firm premise of this kind about this subject."""
        return next((p for p in reversed(self.firm) if p.kind is kind and p.subject == subject), None)

    def has_range(self, name: str) -> bool:
        """Whether a firm premise says which numbers the variable ranges over."""
        return any(name in premise.names for premise in self.firm if premise.kind in _RANGING)

    def definitions(self) -> Definitions:
        """The variables that are defined here."""
        return Definitions({premise.subject: premise for premise in self.firm if premise.kind is Kind.DEFINITION})

    def add(self, new: Premise) -> None:
        """Take a premise in, and drop or fade those that it displaces."""
        if new.kind is Kind.DEFINITION:
            self._make_room(new)
        fates = [(old, _fate(old, new)) for old in self.firm if old.origin is not new.origin or old.says != new.says]
        self.firm = [*(old for old, fate in fates if fate is _Fate.KEEP), new]
        self.faded += [old for old, fate in fates if fate is _Fate.FADE]
        self.faded = [old for old in self.faded if old.subject != new.subject or _fate(old, new) is not _Fate.DROP]
        if new.declares or new.kind is Kind.DEFINITION:
            self.lapsed = [old for old in self.lapsed if old.subject != new.subject]

    def fade(self, premises: list[Premise]) -> None:
        """Stop relying on these premises."""
        self.firm = [premise for premise in self.firm if premise not in premises]
        self.faded += premises

    def _make_room(self, new: Premise) -> None:
        """End the old definition of a variable, and those that its new one would make circular."""
        assert new.value is not None
        if old := self.find(Kind.DEFINITION, new.subject):
            self._retire(old)
        used: list[Premise] = []
        if new.subject in self.definitions().expand(new.value, used).free:
            self.firm = [old for old in self.firm if old not in used or new.subject not in old.names]
        circular = [old for old in self.faded if old.kind is Kind.DEFINITION and old.subject in new.value.free]
        self.faded = [old for old in self.faded if old not in circular or new.subject not in old.names]

    def _retire(self, old: Premise) -> None:
        """Remove a definition, and stop relying on what was said under it."""
        self.firm = [premise for premise in self.firm if premise.subject != old.subject]
        self.fade([premise for premise in self.firm if old.subject in premise.names])


def excludes(old: Premise, new: Premise) -> bool:
    """Whether two bounds on one variable are the two sides of a split, as `x <= 1` and `x > 2` are."""
    if not (old.kind is new.kind is Kind.BOUND and old.relation and new.relation):
        return False
    ends = {end_of(old.relation, new.subject): old.relation, end_of(new.relation, new.subject): new.relation}
    if ends.keys() != {"lower", "upper"}:
        return False
    lower, upper = (_limit(ends[end], new.subject) for end in ("lower", "upper"))
    if lower.rational is None or upper.rational is None:
        return lower is upper
    return bool(lower.rational >= upper.rational)


def _limit(relation: Relation, name: str) -> Expr:
    left, right = relation.sides
    return right if left is var(name) else left


class _Fate(Enum):
    KEEP = auto()
    FADE = auto()
    DROP = auto()


def _fate(old: Premise, new: Premise) -> _Fate:
    """What becomes of an earlier premise when a new one is taken in."""
    if old.sentence == new.sentence or new.subject not in old.names or new.kind is Kind.PROPERTY:
        return _Fate.KEEP
    if old.kind is Kind.PROPERTY:
        return _Fate.DROP if new.declares or new.value or new.kind is Kind.FRESH else _Fate.KEEP
    if new.kind is Kind.DEFINITION and old.kind is Kind.BOUND:
        return _bound_after_value(old, new)
    if excludes(old, new):
        return _Fate.KEEP if old.origin is new.origin is Origin.STATEMENT else _Fate.FADE
    if old.subject != new.subject:
        return _Fate.KEEP
    return _after_news(old, new)


def _after_fresh_start(old: Premise) -> _Fate:
    """A symbol is brought in anew, or spoken of "for every" value. What the argument supposed of it is over."""
    if old.kind in (Kind.FUNCTION, Kind.DEFINITION):
        return _Fate.KEEP if old.origin is Origin.STATEMENT else _Fate.DROP
    is_supposed = old.kind is Kind.BOUND and old.origin in (Origin.PROOF, Origin.CASE, Origin.SENTENCE)
    return _Fate.FADE if is_supposed else _Fate.KEEP


def _after_news(old: Premise, new: Premise) -> _Fate:
    """What becomes of a premise when the text says something else of its subject."""
    if new.kind is Kind.FRESH:
        return _after_fresh_start(old)
    if new.kind is Kind.VAGUE and not new.declares:
        return _Fate.KEEP
    if old.kind in (Kind.FUNCTION, Kind.NO_NUMBER):
        return _Fate.KEEP if new.kind is Kind.VAGUE else _Fate.DROP
    if new.kind in (Kind.NO_NUMBER, Kind.VAGUE):
        return _Fate.DROP if old.origin is Origin.TEXT or old.kind is Kind.DEFINITION else _Fate.FADE
    if new.kind in (Kind.FUNCTION, Kind.DEFINITION):
        return _Fate.KEEP if old.origin is new.origin is Origin.STATEMENT else _Fate.DROP
    return _after_range(old, new) if new.declares and (new.end or new.kind is Kind.REAL) else _Fate.KEEP


def _bound_after_value(old: Premise, value: Premise) -> _Fate:
    """A value chosen for a variable must be shown to lie in its range, so the range cannot be assumed."""
    if old.origin is value.origin is Origin.STATEMENT or (value.is_number and old.names != value.names):
        return _Fate.KEEP
    return _Fate.DROP if old.origin is Origin.TEXT else _Fate.FADE


def _after_range(old: Premise, new: Premise) -> _Fate:
    """A variable is brought in with a range. That replaces its old range, unless it can be meant to narrow it."""
    is_foreign = old.origin is Origin.TEXT
    if old.kind is Kind.DEFINITION:
        is_given = old.origin is Origin.STATEMENT and new.origin is not Origin.SENTENCE
        return _Fate.KEEP if is_given else _Fate.DROP
    if old.kind is not Kind.BOUND:
        return _Fate.DROP if is_foreign and old.kind is not Kind.INTEGER else _Fate.KEEP
    if old.origin is new.origin is Origin.STATEMENT:
        return _Fate.KEEP
    if old.end and (old.end == new.end or new.kind is Kind.REAL):
        return _Fate.DROP if is_foreign else _Fate.FADE
    # "For $x \le 1$" narrows a positive variable down, and "for all $x > 0$" starts afresh.
    is_afresh = new.end != "upper" and (is_foreign or new.is_universal or old.origin is Origin.PROOF)
    return _Fate.FADE if is_afresh else _Fate.KEEP
