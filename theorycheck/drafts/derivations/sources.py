"""Which formulas of a draft hold where a step stands. This is trusted, as the reading of the text is."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto
from functools import cached_property

from theorycheck.drafts.blocks import Extent
from theorycheck.drafts.derivations.ledger import Ledger, Said, mark
from theorycheck.drafts.derivations.terms import Term, parts
from theorycheck.drafts.premise_scope import Kind, Origin
from theorycheck.drafts.roles import Role

_REACH, _STATEMENTS = 50, 6
_NAMES_FUNCTION = re.compile(r"\bthe (\w+ )?(function|functional|map|mapping|potential|loss)$")


class Source(Enum):
    """How a formula comes to bear on a step."""

    # It belongs to the same argument.
    NEAR = auto()
    # It is an assumption of the draft or a hypothesis of the statement.
    STANDING = auto()
    # The text around the step refers to it.
    CITED = auto()
    # It is concluded by one of the last few statements.
    RECENT = auto()
    DEFINITION = auto()
    # It defines a property that the text around the step names.
    NAMED = auto()


class Sources:
    """`labels` gives the statement that holds each label, and `uses` those that each statement refers to."""

    def __init__(self, ledger: Ledger, labels: Mapping[str, str], uses: Mapping[str, list[str]]) -> None:
        self.ledger, self.labels, self.uses = ledger, labels, uses
        self._positions = {said: position for position, said in enumerate(ledger.said)}
        self._by_statement: dict[str, list[Said]] = {"": []} | {name: [] for name in uses}
        for said in ledger.said:
            if said.block.origin is Origin.STATEMENT:
                self._by_statement[said.block.statement].append(said)

    def around(self, here: Said) -> Iterator[tuple[Said, Source]]:
        """The formulas that may be used, the nearest first, but for definitions far away."""
        position = self._positions[here]
        yield from ((said, Source.NEAR) for said in self._explanations(here))
        yield from ((said, Source.CITED) for said in self._cited(here))
        for said in reversed(self.ledger.said[max(0, position - _REACH) : position]):
            if said.block is here.block and _still_holds(said, here) and not _is_explained_by(said, here):
                yield said, Source.NEAR
        own = self._by_statement[here.block.statement] if here.block.origin is Origin.PROOF else ()
        yield from ((said, Source.STANDING) for said in own if _is_hypothesis(said, here))
        yield from ((said, Source.STANDING) for said in self._assumptions if self._positions[said] < position)
        named = self.ledger.properties_near(here)
        for said in (said for said in self._properties if named & self.ledger.properties_near(said)):
            if said.sentence < here.sentence and (
                said.block.statement != here.block.statement or not said.block.statement
            ):
                yield said, Source.NAMED
        if here.block.origin is not Origin.STATEMENT:
            yield from ((said, Source.RECENT) for said in self._recent(here))

    def neighbours(self, here: Said) -> list[Said]:
        """The other formulas shortly before and after it, and those of its statement, whether or not they hold."""
        position = self._positions[here]
        near = self.ledger.said[max(0, position - _REACH // 2) : position + _REACH // 2]
        return [said for said in (*near, *self._by_statement[here.block.statement]) if said is not here]

    def definitions(self, head: str, here: Said) -> list[tuple[Said, int]]:
        """The last two earlier definitions of the head that may still hold, and the first, each with its sign.

        A function that the statement or its proof defines has no other formula there.
        """
        earlier = [each for each in self._definitions.get(head, ()) if self._positions[each[0]] < self._positions[here]]
        if not _is_introduced_once(self._definitions.get(head, [])):
            earlier = [
                (said, link)
                for said, link in earlier
                if said.block.origin is not Origin.PROOF or said.block is here.block
            ]
        is_only = len({said.between(link, link + 1) for said, link in earlier}) == 1
        found = [each for each in earlier if _may_define(*each, here, is_only)]
        own = [each for each in found if each[0].block.statement == here.block.statement != ""]
        if any((defined := defined_by(*each)) and defined.op == "app" for each in own):
            found = own
        return list(dict.fromkeys([*found[::-1][:2], *found[:1]]))

    @cached_property
    def _definitions(self) -> dict[str, list[tuple[Said, int]]]:
        found = defaultdict(list)
        for said in self.ledger.said:
            mention = said.mention
            is_aside = mention.is_claim and mention.lead.endswith("(") and mention.trail.startswith(")")
            is_open = mention.is_goal or mention.is_supposed or mention.is_antecedent
            if mention.is_asserted and not (is_open or is_aside):
                for link in (link for link, sign in enumerate(said.signs) if sign == "=="):
                    if defined := defined_by(said, link):
                        found[defined.head].append((said, link))
        return found

    @cached_property
    def _assumptions(self) -> list[Said]:
        standing = (said for said in self.ledger.said if said.block.assumes_all and "efinition" not in said.block.where)
        return [said for said in standing if said.mention.is_asserted and not said.mention.is_supposed]

    @cached_property
    def _properties(self) -> list[Said]:
        """The inequalities by which the draft may say what a property of a function means."""
        outside = (said for said in self.ledger.said if said.block.origin is not Origin.PROOF)
        defining = (said for said in outside if self.ledger.defines_property(said))
        return [said for said in defining if (relation := said.between(0, 1)) and len(points_of(relation)) > 1]

    def _recent(self, here: Said) -> list[Said]:
        """A statement that concludes the same as this one may be this one again."""
        own = {
            said.between(0, len(said.signs))
            for said in self._by_statement[here.block.statement]
            if said.mention.is_claim
        }
        found = []
        for stated in [each for each in self._by_statement.values() if each and each[0].sentence < here.sentence][
            -_STATEMENTS:
        ]:
            claims = [
                said for said in stated if said.mention.is_claim and not (said.block.assumes_all or _is_subject(said))
            ]
            if not any(said.between(0, len(said.signs)) in own - {None} for said in claims):
                found += [said for said in claims if self._may_be_cited(said, here)]
        return found[::-1]

    def _explanations(self, here: Said) -> Iterator[Said]:
        """What its own sentence, or the next, says after it to explain it."""
        for said in (*self.ledger.by_sentence[here.sentence], *self.ledger.by_sentence[here.sentence + 1]):
            is_own = said.mention in here.mention.conditions and _is_assumed(said, here)
            if is_own or (self._positions[said] > self._positions[here] and _is_explained_by(here, said)):
                yield said

    def _cited(self, here: Said) -> Iterator[Said]:
        nearby = range(here.sentence - 1, here.sentence + 2)
        for label in dict.fromkeys(label for each in nearby for label in self.ledger.references.get(each, ())):
            if label in self.ledger.displays:
                cited = [
                    said
                    for said in self.ledger.by_sentence[self.ledger.displays[label]]
                    if said.mention.formula.is_display
                ]
            else:
                cited = [
                    said for said in self._by_statement.get(self.labels.get(label, ""), ()) if said.mention.is_claim
                ]
            yield from (said for said in cited if self._may_be_cited(said, here))

    def _may_be_cited(self, said: Said, here: Said) -> bool:
        mention, statement = said.mention, said.block.statement
        if said.block is here.block:
            return said.sentence < here.sentence and _still_holds(said, here)
        if statement and here.block.statement in _reached([statement], self.uses):
            return statement == here.block.statement and _is_hypothesis(said, here)
        is_shown = said.sentence < here.sentence or said.block.origin is Origin.STATEMENT
        return is_shown and mention.is_asserted and not (mention.is_goal or mention.is_supposed or _open_parts(said))


def points_of(relation: Term) -> set[str]:
    """The plain variables at which it takes a function. The definition of a class of functions has two or more."""
    return {arg.name for part in parts(relation) if part.op == "app" for arg in part.args[1:] if arg.is_variable}


def defined_by(said: Said, link: int) -> Term | None:
    """The symbol or the value of a function that an equation of the formula may define."""
    sign = said.mention.statement.signs[link].text
    position = link + _is_reversed(said, link)
    if (sign == "=" and link) or len(said.mention.statement.sides[position]) > 12:
        return None
    defined = said.sides[position]
    return defined if defined and defined.op in ("sym", "app") and all(said.sides[link : link + 2]) else None


def _is_introduced_once(definitions: list[tuple[Said, int]]) -> bool:
    """Whether the draft has one equation for a sequence or a function, and says that it defines it."""
    if len(definitions) != 1:
        return False
    (said, link), defined = definitions[0], defined_by(*definitions[0])
    is_said = said.mention.cue in ("let", "define", "denote") or said.mention.statement.signs[link].text != "="
    return is_said and bool(defined and defined.args and defined.free)


def _may_define(said: Said, link: int, here: Said, is_only: bool) -> bool:
    """A plain symbol keeps its formula beyond the block only if it has no other, and is not brought in anew."""
    defined, value = said.sides[link : link + 2][:: -1 if _is_reversed(said, link) else 1]
    assert defined and value
    if said.block.origin is Origin.STATEMENT and not said.block.assumes_all:
        is_own = said.block.statement == here.block.statement
        if said.mention.role is Role.CLAIM and said.mention.statement.signs[link].text == "=":
            return is_own and _is_subject(said)
        if is_own and said.block is not here.block and not (said.mention.is_claim or _is_hypothesis(said, here)):
            return False
    subjects = {premise.subject for premise in said.reading.premises}
    is_renewed = any(premise.subject in subjects and premise.sentence > said.sentence for premise in here.firm)
    is_lasting = bool(defined.args and value.free) or (is_only and not value.is_numeric and not is_renewed)
    is_far = is_lasting and not _open_cases(said, here) and (said.block is not here.block or bool(defined.args))
    return is_far or (bool(said.reading.premises) and _is_in_force(said, here) and _still_holds(said, here))


def _is_subject(said: Said) -> bool:
    """Whether it only names what a statement speaks of, as in "the function $f(x) = x^2$ is convex"."""
    mention = said.mention
    return bool(_NAMES_FUNCTION.search(mention.lead)) and mention.trail.startswith(("is ", "has ", "satisfies"))


def _is_reversed(said: Said, link: int) -> bool:
    return said.mention.statement.signs[link].text == "=:"


def _open_parts(said: Said) -> set[tuple[Extent, int]]:
    """The cases and the items of a proof in which it stands."""
    kinds = (Extent.CASE, Extent.ITEM, Extent.SUPPOSITION) if said.block.origin is Origin.PROOF else (Extent.CASE,)
    return {part for part in said.parts if part[0] in kinds}


def _open_cases(said: Said, here: Said) -> set[tuple[Extent, int]]:
    """Those that limit a definition. The "let" that gives it opens none for the rest of the draft."""
    return {part for part in _open_parts(said) if said.block is here.block or part[0] is not Extent.SUPPOSITION}


def _is_in_force(said: Said, here: Said) -> bool:
    """Whether all that it was taken to assume of numbers is still assumed."""
    own = (premise for premise in said.reading.premises if premise.kind in (Kind.BOUND, Kind.DEFINITION))
    return all(mark(premise) in here.in_force for premise in own)


def _is_assumed(said: Said, here: Said) -> bool:
    """For a condition in the same sentence. One value of a letter may be the first of several."""
    is_value = said.signs[0] == "==" and bool(said.sides[0] and said.sides[0].is_variable)
    has_premise = any(premise.kind in (Kind.BOUND, Kind.DEFINITION) for premise in said.reading.premises)
    return said.mention.is_asserted and _is_in_force(said, here) and (has_premise or not is_value)


def _still_holds(said: Said, here: Said) -> bool:
    """For an earlier formula of the same block, or one whose premises are in force."""
    mention = said.mention
    if not mention.is_asserted or mention.is_goal or mention.is_antecedent or not _open_parts(said) <= set(here.parts):
        return False
    if mention.role is Role.CLAIM:
        is_unread = any(each.is_supposed and not each.statement.signs for each in mention.conditions)
        is_value = any(premise.is_number for premise in said.reading.premises)
        is_conclusion = said.block.origin is Origin.STATEMENT and not said.block.assumes_all
        return not (is_conclusion or is_unread) and (not is_value or _is_in_force(said, here))
    has_premises = any(premise.kind in (Kind.BOUND, Kind.DEFINITION) for premise in said.reading.premises)
    is_naming = mention.cue in ("where", "with") and said.signs[0] == "=="
    if has_premises and not (is_naming and not any(premise.is_number for premise in said.reading.premises)):
        return _is_in_force(said, here)
    return (mention.role is Role.ASSUMPTION or mention.cue in ("where", "with")) and set(said.parts) <= set(here.parts)


def _is_hypothesis(said: Said, here: Said) -> bool:
    """For a formula of the statement that is being proved."""
    mention = said.mention
    if (
        mention.role is Role.CLAIM
        or not mention.is_asserted
        or mention.mood == "exists"
        or mention.is_result
        or _open_parts(said)
    ):
        return False
    if said.reading.premises:
        return all(mark(premise) in here.in_force or premise.kind is Kind.FRESH for premise in said.reading.premises)
    return mention.role is Role.ASSUMPTION or mention.cue in ("where", "with")


def _is_explained_by(said: Said, later: Said) -> bool:
    """Whether a later formula is given as a reason for this one, or says what its symbols mean."""
    mention = later.mention
    is_meant = mention.mood == "reason" or (mention.cue in ("where", "with") and later.sentence == said.sentence)
    is_near = later.block is said.block and 0 <= later.sentence - said.sentence <= 1 and later.parts == said.parts
    is_aside = said.mention.formula.is_display and (not mention.formula.is_display or mention.role is not Role.CLAIM)
    return is_meant and is_near and is_aside and mention.is_asserted and not mention.is_goal


def _reached(names: Iterable[str], uses: Mapping[str, list[str]]) -> list[str]:
    found = list(names)
    for each in found:
        found += [other for other in uses.get(each, ()) if other not in found]
    return found
