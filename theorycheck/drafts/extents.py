"""How long each premise lasts. In doubt it ends early: that costs a proof, and never gives a wrong one."""

import re

from theorycheck.drafts.blocks import Block, Extent
from theorycheck.drafts.premise_scope import Kind, Origin, Premise
from theorycheck.drafts.roles import IN_BRANCH, Mention, Role
from theorycheck.notation.relations_and_brackets import COMPARISONS
from theorycheck.notation.tokens import has

_WITHOUT_LOSS = re.compile(r"\b(wlog|w l o g|generality|throughout|(may|can) (\w+ )?(assume|suppose))\b")
# A value that is put into another result, as in "taking $x = 1/n$ in (3)" or "by Lemma 2 with $x = 1/n$".
_APPLIED_BEFORE = re.compile(r"(#|\b(appl\w+|invok\w+|lemma|theorem|inequality))[^,]*\b(with|to|for|at)$")
_APPLIED_AFTER = re.compile(r"in(to)? (\( )?(#|the|this|it|eq\w*|lemma|theorem|inequality)")
# A supposition that the text does not go on with, as in "suppose we knew that $x \le 1$".
_IMAGINED = re.compile(r"\b(knew|could|were|imagine|pretend|we had(?! \w+ed\b))\b")
_NAMING = ("let", "define", "defined", "denote", "write", "put", "set", "abbreviate", "where", "defining", "denoting")


def extent_of(premise: Premise, mention: Mention, block: Block, has_claim: bool) -> Extent:
    """The extent of a premise that this formula states, in a sentence with or without a claim."""
    if _is_in_passing(premise, mention, block):
        return Extent.SENTENCE
    if premise.kind is Kind.FUNCTION:
        is_conditional = any(has(other.statement.signs, COMPARISONS) for other in mention.conditions)
        return Extent.SENTENCE if premise.is_inferred and is_conditional else Extent.REST
    if block.opens_case and not mention.is_claim and not mention.is_attached:
        is_about_case = not has_claim or mention.cue == "case" or mention.role is Role.ASSUMPTION
        return Extent.REST if is_about_case else Extent.SENTENCE
    if mention.is_supposed or any(other.is_supposed for other in mention.conditions):
        return Extent.SENTENCE
    if _starts_second_part(premise, mention, block):
        return Extent.CASE
    if premise.kind is Kind.DEFINITION:
        return _of_value(premise, mention, block)
    if mention.role is Role.ASSUMPTION:
        return _of_assumption(premise, mention, block)
    return _of_condition(premise, mention, has_claim)


def _is_in_passing(premise: Premise, mention: Mention, block: Block) -> bool:
    # "The minimum is attained at $x^* = 1/a$" names a point, and "at $x = 1/a$" only a value of the variable.
    names_point = "_" in premise.subject and not block.scope.has_range(premise.subject)
    return (mention.is_remark and not names_point) or mention.is_antecedent or mention.cue == IN_BRANCH


def _of_condition(premise: Premise, mention: Mention, has_claim: bool) -> Extent:
    sets_scene = not has_claim and premise.origin in (Origin.STANDING, Origin.STATEMENT)
    is_described = mention.is_claim and (premise.end or premise.declares) and not mention.cue
    return Extent.REST if sets_scene or is_described or mention.mood == "exists" else Extent.SENTENCE


def _starts_second_part(premise: Premise, mention: Mention, block: Block) -> bool:
    """Whether a statement assumes more after a conclusion, as in "In particular, choosing $\\eta = 1/n$ gives"."""
    is_later = block.origin is Origin.STATEMENT and block.conclusions and not mention.is_attached
    is_notation = has(mention.statement.signs, (":=",)) and not block.scope.has_range(premise.subject)
    return bool(is_later) and mention.role is Role.ASSUMPTION and not is_notation


def _of_assumption(premise: Premise, mention: Mention, block: Block) -> Extent:
    if mention.serves_reason or _IMAGINED.search(mention.lead):
        return Extent.SENTENCE
    if premise.origin is not Origin.PROOF or _WITHOUT_LOSS.search(mention.lead):
        return Extent.REST
    supposes = re.match("assum|suppos|consider|restrict", mention.cue)
    narrows = any(old.subject == premise.subject and old.sentence != premise.sentence for old in block.scope.firm)
    return Extent.SUPPOSITION if supposes or narrows else Extent.REST


def _of_value(premise: Premise, mention: Mention, block: Block) -> Extent:
    """A new symbol keeps its value. A variable that has a range only takes one for a while."""
    is_variable = any(
        old.subject == premise.subject and old.kind in (Kind.BOUND, Kind.INTEGER, Kind.REAL) for old in block.scope.firm
    )
    is_declared = has(mention.statement.signs, (":=", "=:"))
    if is_declared and not is_variable:
        return Extent.REST
    if mention.mood == "strong" or _APPLIED_BEFORE.search(mention.lead) or _APPLIED_AFTER.match(mention.trail):
        return Extent.SENTENCE
    is_chosen = is_declared or mention.mood in ("order", "choice")
    if block.origin is Origin.STATEMENT and (is_chosen or not mention.is_claim or not premise.is_number):
        return Extent.REST
    if not is_chosen and (is_variable or (premise.is_number and mention.mood != "weak")):
        return Extent.SENTENCE
    if block.origin is Origin.TEXT:
        return _of_value_in_text(premise, mention)
    return _of_value_in_argument(premise, mention, is_variable)


def _of_value_in_text(premise: Premise, mention: Mention) -> Extent:
    is_named = mention.mood != "choice" and not premise.is_inferred and not premise.is_number
    return Extent.REST if is_named or _WITHOUT_LOSS.search(mention.lead) else Extent.PARAGRAPH


def _of_value_in_argument(premise: Premise, mention: Mention, is_variable: bool) -> Extent:
    if premise.is_number:
        return Extent.REST if mention.cue in _NAMING and not is_variable else Extent.PARAGRAPH
    if is_variable:
        return Extent.PARAGRAPH if mention.mood == "choice" else Extent.SUPPOSITION
    return Extent.SUPPOSITION if re.match("assum|suppos", mention.cue) else Extent.REST
