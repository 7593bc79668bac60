"""Where an argument turns: the words and the layout that start and end its cases, items and paragraphs."""

import re
from collections.abc import Iterator
from dataclasses import replace

from theorycheck.drafts.blocks import Block, Branch, Extent
from theorycheck.drafts.document import Sentence
from theorycheck.drafts.premise_scope import Kind, Origin, Premise

_SUPPOSE = r"(suppose|assume|consider|treat|handle|deal with)"
_FIRST_CASE = re.compile(
    r"\b(case (1|i|a|one)|(first|base|initial) case|base (step|of the induction)|induction basis)\b"
    rf"|\bfirst\b.{{0,6}}\b{_SUPPOSE}|\b{_SUPPOSE} first\b"
)
_NEXT_CASE = re.compile(
    r"\b(case (\( )?(\d+|i+|iv|[b-d]|two|three)|(second|third|last|final|other|opposite|remaining|general) case"
    r"|inducti(ve|on) (step|case)|step of the induction)\b"
)
_SOME_CASE = re.compile(
    r"^case\b|(?<!this )(?<!that )(?<!which )(?<!each )(?<!any )\b(sub)?case (\d|\(|\$|of \$|where|when|that|in which)"
    r"|\b(in|for) the (?!same|worst|best)(\w+ ){1,3}case\b"
    rf"|^(now|next|second|finally|conversely)\b.{{0,12}}\b({_SUPPOSE}|(let|for|if|when) \$)"
    rf"|\b{_SUPPOSE} (now|next|instead|finally)\b|\bnow {_SUPPOSE}|^(part )?\( (i+|iv|[a-e]|\d) \)"
    r"|\b(suppose|assume)\b.*\b(contradiction|contrary)|^(suppose|assume) not"
)
_OTHERWISE = re.compile(r"^(otherwise|else|if not)\b|\b(other|opposite|remaining) case")
_CASES_END = re.compile(r"\b(both|either|all|each|any|every|two|three|these) cases?\b|\bin general\b")
# The argument may have left its case here.
_TURN = re.compile(
    r"\b(on the other hand|conversely|instead|remains to|inducti\w+|altogether|overall|in (summary|conclusion|total)"
    r"|(for|to) (general|arbitrary|larger?|smaller|the (other|rest))|remaining|other direction|converse"
    r"|complementary|(on|in) (the|its) complement|regardless|irrespective|alternatively|failing (this|that)"
    r"|(if|when) (this|that|it) (fails|is (not|false)|does not)"
    r"|(drop|remov|lift|relax|dispens|without)\w* (\w+ ){1,2}(assumption|restriction|condition|hypothesis)"
    r"|(second|third|last|other|next) (part|claim|statement|assertion|item|half)"
    r"|(suppose|assume) (that )?(the (claim|statement|result|bound|lemma|inequality)|it))\b"
    r"|^(finally|combining|putting|summing up|to (conclude|summari[sz]e|sum up)|(step|part)( \w+)?( :|$)"
    r"|(we )?now turn)"
)
# A paragraph that starts so is a new part: "Next", "2." or an arrow in brackets.
_NEW_PART = re.compile(r"next|\d\b|\( (\$|implies|iff) \)")
# The argument leaves its case after this sentence.
_FINISHED = re.compile(
    r"\b(a contradiction|contradict(s|ing)|absurd|(complet|conclud|finish|settl|prov)(es|ing) (the|this))\b"
)
# A sentence that claims no formula settles its case with these.
_DISMISSED = re.compile(r"\b(trivial(ly)?|nothing (to|needs)|obvious|immediate|clear|done|vacuous(ly)?)\b")
_SHOWN = re.compile(r"^(?!.*\b(assum|suppos|let\b)).*\b(holds|is (true|proved|shown)|(claim|result|lemma) follows)\b")
_GOES_ON = re.compile(r"(then|in (this|that) case)\b")
_MAY_GO_ON = re.compile(r"(hence|thus|therefore|so|consequently|in particular|it follows|this)\b")
_LISTS_PREMISES = re.compile(
    r"\b(assume|suppose|let|define|where|if|notations?|assumptions|conditions)\b"
    r"(?!.*\bthen\b)(.*\b(that|following( \w+){0,3}))?( :)?$"
)
_LISTS_ALTERNATIVES = re.compile(r"\b(equivalent|one of|either|possibilities)\b")
_SOFT = (Extent.PARAGRAPH, Extent.SUPPOSITION, Extent.CASE)


def enter(sentence: Sentence, block: Block) -> None:
    """Close the parts of the block that end before this sentence, and open those that it starts."""
    block.close_items(sentence.depth + (not sentence.opens_item))
    block.depth = sentence.depth
    if sentence.opens_paragraph:
        block.close((Extent.PARAGRAPH,))
        block.branch.is_open = False
    if sentence.opens_item and not lists_premises(block):
        block.open(Extent.ITEM)
    if not block.assumes_all:
        _turn(sentence, block)


def leave(sentence: Sentence, block: Block, has_claim: bool) -> None:
    """Close the parts of the block that end with this sentence."""
    text = sentence.text
    if not sentence.depth:
        block.list_lead = text
    if _FINISHED.search(text) and not block.opens_case:
        block.close(_SOFT)
    elif not has_claim and block.origin is Origin.PROOF and (_DISMISSED.search(text) or _SHOWN.search(text)):
        _settle(block)


def _settle(block: Block) -> None:
    """The innermost case is dealt with. What follows may rest on its opposite, and "otherwise" will."""
    block.branch.is_open = False
    frame = block.frames[-1] if block.frames else None
    if frame is None or frame.extent is Extent.ITEM or block.branch.sentence >= frame.sentence:
        return
    if frame.extent is Extent.CASE and not block.opens_case:
        # The case stays open, so that the next one is known to be its sibling.
        block.scope.fade([premise for premise in block.scope.firm if premise not in frame.outer.firm])
        return
    opening = block.close((frame.extent,), is_certain=block.opens_case)
    block.scope.faded += opposite(opening)
    block.branch = Branch(opening, sentence=block.sentence)


def lists_premises(block: Block) -> bool:
    """Whether the present list follows words like "Assume that:"."""
    is_led = block.assumes_all or _LISTS_PREMISES.search(block.list_lead)
    return bool(block.depth and is_led) and not lists_alternatives(block) and "cases" not in block.list_lead


def lists_alternatives(block: Block) -> bool:
    """Whether the present list follows words like "One of these holds:"."""
    return bool(block.depth and _LISTS_ALTERNATIVES.search(block.list_lead))


def _turn(sentence: Sentence, block: Block) -> None:
    text = sentence.text
    is_otherwise = bool(_OTHERWISE.search(text))
    if is_otherwise and _answers_if(text, block):
        block.branch = Branch(list(opposite(block.branch.supposed)), is_open=True, is_last=True)
    elif is_otherwise or (_NEXT_CASE.search(text) and not _FIRST_CASE.search(text)):
        supposed = block.branch.supposed
        supposed = _end_case(block, is_certain=True) or supposed
        block.open(Extent.CASE)
        if is_otherwise:
            block.branch = Branch(list(opposite(supposed)), is_open=True)
    elif _FIRST_CASE.search(text):
        block.close((Extent.CASE,))
        block.open(Extent.CASE)
    elif _CASES_END.search(text):
        _end_case(block, is_certain=True)
    elif _SOME_CASE.search(text) or (sentence.is_heading and "$" in text):
        _end_case(block, is_certain=False)
        block.open(Extent.CASE)
    elif _starts_part(sentence) or _TURN.search(text):
        _end_case(block, is_certain=False)
    elif not _GOES_ON.match(text) and (block.branch.is_last or not _MAY_GO_ON.match(text)):
        block.branch.is_open = False


def _answers_if(text: str, block: Block) -> bool:
    """Whether an "otherwise" in these words is the other side of the last "if", and not of a case."""
    follows_if = block.branch.supposed and all(frame.sentence < block.branch.sentence for frame in block.frames)
    return bool(follows_if) and not (block.is_in_part and "case" in text)


def _starts_part(sentence: Sentence) -> bool:
    is_marked = sentence.starts_emphasised or _NEW_PART.match(sentence.text)
    return sentence.is_heading or (sentence.opens_paragraph and bool(is_marked))


def _end_case(block: Block, is_certain: bool) -> list[Premise]:
    """End the open case. If none was announced, then the suppositions so far were one."""
    has_case = any(frame.extent is Extent.CASE for frame in block.frames)
    opening = block.close((Extent.CASE,) if has_case else _SOFT, is_certain)
    block.close((Extent.PARAGRAPH,))
    block.branch = Branch()
    return opening


def opposite(premises: list[Premise]) -> Iterator[Premise]:
    """The negation of one comparison. That of several is no hypothesis, and leaves their variables in doubt."""
    for premise in premises:
        if len(premises) == 1 and premise.relation:
            relation = premise.relation.negation()
            yield replace(
                premise, kind=Kind.BOUND, relation=relation, value=None, declares=False, origin=Origin.SENTENCE
            )
        else:
            yield from (Premise(Kind.VAGUE, name, premise.place) for name in sorted(premise.names))
