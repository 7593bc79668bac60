"""Why a counterexample to a step, as it was read, may be no fault of the author's."""

from collections.abc import Iterable, Sequence

from theorycheck.constants.templates import hides_constant
from theorycheck.drafts.draft_steps import Caveat, DraftStep, Setting
from theorycheck.drafts.hypotheses import Hypothesis
from theorycheck.drafts.premise_scope import Kind, Origin, Premise
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import ZERO

MAX_EARLIER = 30
UNLINKED = "it does not follow from the stated ranges: did you assume it?"


def listing(words: Iterable[str]) -> str:
    """The words with commas and a last "and"."""
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def spelt(setting: Setting, names: Iterable[str]) -> str:
    """The variables in a list, each opaque one as the author wrote it."""
    latex = {quantity.name: quantity.latex for quantity in setting.opaque}
    return listing(latex.get(name, name) for name in sorted(names))


def subject_matter(setting: Setting) -> set[str]:
    """The quantities with no formula and no range that the step bounds. No algebra could show such a step."""
    opaque = {quantity.name for quantity in setting.opaque}
    loose = setting.loose(0) | setting.loose(1)
    return loose & (opaque | {*setting.unranged, *setting.vague} if setting.is_unlinked else opaque)


def _narrows(relation: Relation) -> bool:
    """Whether it has the form of an equation to solve, or of a condition on two indices."""
    is_bare = all(side.op == "var" for side in relation.sides)
    return is_bare or relation.symbols == ("!=",) or (relation.symbols == ("==",) and ZERO in relation.sides)


def is_setting(step: DraftStep) -> bool:
    """Whether it may only give a variable a value or a range, as "a budget $m = 500$" or "$1 \\le k < n$" does."""
    assert step.setting is not None
    written = step.setting.as_written
    definitions = {definition.subject: definition for definition in step.setting.definitions}
    for lone, other in (written.sides, written.sides[::-1]):
        if lone.op != "var" or lone.name in other.free:
            continue
        if definition := definitions.get(lone.name):
            return not other.free and (definition.is_number or step.origin is Origin.TEXT)
        is_plain = other.op == "var" or not step.is_shown
        if written.symbols == ("==",) or not other.free or (is_plain and other.free.isdisjoint(definitions)):
            return True
    return False


def is_identity(step: DraftStep) -> bool:
    """Whether it computes a derivative, or is displayed in a proof as one formula turned into another.

    No range would make such a step true.
    """
    setting = step.setting
    assert setting is not None
    left, right = setting.relation.sides
    if left.op == "diff" and setting.relation.symbols == ("==",):
        return bool(right.free) and right.free <= left.free
    is_rewriting = step.is_shown and step.origin is Origin.PROOF and setting.relation.symbols == ("==",)
    # One equation in one unknown is there to be solved, and a symbol with a subscript may be a sign or an indicator.
    has_plain_symbols = len(left.free) > 1 and not any("_" in name or name == "I" for name in left.free)
    return is_rewriting and left.free == right.free and has_plain_symbols and not setting.definitions


def doubt(step: DraftStep) -> str:
    """The question to ask if the step fails, or nothing if its failure is a slip."""
    setting = step.setting
    assert setting is not None
    if opaque := {quantity.name for quantity in setting.opaque}:
        return f"it depends on what else is known of {spelt(setting, opaque)}: does the argument show it?"
    for name, place in setting.vague.items():
        return f"line {place.line} says more of {name} than could be used: does the step rest on that?"
    if setting.unranged and not is_identity(step):
        return f"no range is stated for {listing(setting.unranged)}: what did you assume?"
    has_values = any(definition.kind is Kind.DEFINITION for definition in setting.definitions)
    if not step.is_asserted or (_narrows(setting.relation) and setting.relation.free and not has_values):
        return "is it a condition rather than a claim?"
    for definition in setting.definitions:
        if _may_be_over(definition, step):
            return f"does {definition.subject} still have the value that line {definition.place.line} gives it?"
    return _doubt_from_words(step, setting) or (UNLINKED if setting.is_unlinked else "")


def _doubt_from_words(step: DraftStep, setting: Setting) -> str:
    if step.caveat is Caveat.EXCEPTED:
        return "is this the exception or the convention that the text names?"
    if step.caveat is Caveat.NARROWED and setting.relation.free and not setting.definitions:
        return "do the words around it narrow its variables down?"
    if step.caveat is Caveat.INDIRECT:
        return "is it part of an argument by contradiction?"
    if step.caveat is Caveat.RANDOM and any("_" in name for name in setting.loose(0) | setting.loose(1)):
        return "does it hold only on the event under study?"
    return ""


def _may_be_over(definition: Premise, step: DraftStep) -> bool:
    """Whether a value was a setting in running text, or was stated in passing and the step states another."""
    assert step.setting is not None
    is_from_text = definition.origin in (Origin.TEXT, Origin.STANDING) or step.origin is Origin.TEXT
    if definition.is_number and is_from_text and definition.origin is not Origin.SENTENCE:
        return True
    written = step.setting.as_written
    restates = written.symbols == ("==",) and written.sides[0].name == definition.subject
    return restates and (definition.is_inferred or is_from_text)


def unchecked_neighbours(steps: Sequence[DraftStep], index: int) -> list[Hypothesis]:
    """What the same argument says nearby that no algebra shows, and that this step may rest on."""
    step, found = steps[index], []
    assert step.setting is not None
    names = step.setting.relation.free.union(*(hypothesis.names for hypothesis in step.setting.hypotheses))
    for other in steps[max(0, index - MAX_EARLIER) : index + MAX_EARLIER]:
        if other is step or other.setting is None or not _may_support(other, step):
            continue
        for setting in filter(None, (other.setting, other.ends if other.chain != step.chain else None)):
            if hides_constant(setting.relation):
                continue
            if setting.relation != step.setting.relation and setting.relation.free and setting.relation.free <= names:
                found.append(Hypothesis(setting.relation, place=other.place, why="not itself proved"))
    return list(dict.fromkeys(found))


def _may_support(other: DraftStep, step: DraftStep) -> bool:
    """Whether the other step is the reason given for this one, or a fact nearby that is no mere algebra."""
    is_near = other.block == step.block or (other.is_conclusion and other.statement == step.statement)
    if not is_near or other.sentence > step.sentence + 1:
        return False
    is_premise = other.sentence == step.sentence and other.chain != step.chain and other.is_reason
    return is_premise or (bool(doubt(other)) and (other.sentence <= step.sentence or other.is_reason))
