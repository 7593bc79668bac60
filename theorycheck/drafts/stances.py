"""Whether the text stands behind a formula, or only names it, wants it, denies it or offers it as one of several."""

import re
from collections.abc import Sequence
from itertools import pairwise

from theorycheck.drafts.roles import IN_BRANCH, Mention, Role
from theorycheck.notation.tokens import spell

# Words before and after a relation that name it without saying that it holds.
_NAMED_BEFORE = re.compile(
    r"\b(iff|only if|(?<!claim is )(?<!inequality is )(?<!bound is )(?<!written )equivalent(ly ,|ly)?"
    r"|unless|whether|either|or"
    r"|(we|us) (\w+ )?(need|require|want|would like)(?! to (show|prove|check|verify))|requires?|conjecture|equating"
    r"|solves?|solving(?! for)|(solutions?|roots?) (of|to)|not|cannot|violat\w+|contradict\w+|(probability|event) that"
    r"|(never|not) have|never|(false|impossible|wrong) that|(hope|wish|guess) that|tests|starting from"
    r"|(compare|contrast) (this |it )?(with|to)|(might|would|could) (\w+ )?(expect|hope|think|guess)"
    r"|convention|(suffices|enough) (that|to have)|the (equation|condition|constraint)(?! #| number))"
    r"( (?!gives|yields|have|get|obtain|since|because|so|hence|thus|then|find|shows?|but|estimate|inequality|bound|fact"
    r"|following)[\w#]+){0,3}( :)?$"
)
# Words that end with what is asked of a variable, or with what singles out an event or a moment.
_WANTED = re.compile(
    r"(\b(suffices|sufficient|enough|need|needs|have|remains) to (choose|pick|take|find|set|ensure|guarantee|make)\b"
    r"[^,;]*|\b(define|consider|denote|be|by) (the|an?) (\w+ )?event|\bprobability of|\buntil|\bup to"
    r"|\b(for|in|at|on) which"
    r"|\b(order|optimality|stationarity|stopping|elimination) (conditions?|rule|criterion)( is| reads| gives)?"
    r"|\bto (zero|0)( ,)?( we)?( (gives|yields|get|obtain|have))?)( [,:])?$"
)
_OBTAINED = re.compile(r"(\b(get|obtain|gives|yields)|\bby (assumption|#)( ,)?( we have)?)( [,:])?$")
_CONCLUDING = re.compile(r"\b(have|gets?|obtains?|gives|yields|implies|follows|hence|thus|therefore)( that)?( [,:])?$")
_NAMED_AFTER = re.compile(
    r"(, )?(which )?(iff|or\b|(\w+ )?(if and )?only (if|when)|is (equivalent|false|not|impossible|violated)"
    r"|(up )?to( \d+\b|$)|through$|breaks down|but (this|that|it) (is (false|not|wrong)|fails)|is wrong"
    r"|fails|cannot|(does|need|may) not|(is )?a contradiction|contradict"
    r"|has (\w+ ){0,3}(solutions?|roots?)|exactly when|\(? ?by (convention|continuity)"
    r"|is (an?|the) (\w+ )?(root|solution|zero|(min|max)im\w+|critical|fixed))"
)
# Words before and after one of several alternatives, or before what is denied.
_ALTERNATIVE_BEFORE = re.compile(
    r"\b(either|or( (if|when|for|that))?|nor|neither|not( have)?|except( \w+)?|resp(ectively)?( ,)?"
    r"|(cases|regimes|ranges|possibilities)( :)?)$"
)
_ALTERNATIVE_AFTER = re.compile(
    r"(, )?(or( (if|when|for))?$|(up )?to( \d+\b|$)|\( resp|fails|is (false|violated)|does not hold)|.*\belsewhere\b"
)
# Words before a condition that is left out, only thought of, or made by somebody else.
_DISOWNED = re.compile(
    r"\b(outside|apart from|other than|beyond|besides|excluding)( \w+){0,3}$"
    r"|\b(not|\w+n t|cannot|never|no longer|no need to|without|could|might|tempt\w+ to|who|they"
    r"|(earlier|previous|prior) \w+) (\w+ )?(assum|suppos|requir|tak|set|choos|fix|let|put)\w*( that)?$"
)
# Words that lead to what is wanted, or to what singles out the members of a set.
_DESCRIBES = re.compile(
    r"(\b(want|would like|need) to (choose|pick|find|take)|(?<!on )(?<!under )\b(the|an?) (event|(set|number) of))"
    r"\b[^,;:]*\b(that|with|which|satisfying|where)$|\bindicator (of|that)$"
)
_IMPLIES = re.compile(
    r"((would |\w+ly |also |together )?(impl(y|ies)|ensures?|guarantees?|forces?|entails?|means)"
    r"|would (give|yield|mean|lead))\b"
)
# Words before a relation that is yet to be shown.
_GOAL = re.compile(
    r"\b(show|prove|verify|check|establish|claim|showing|proving|(goal|aim) is|(be|remains) (shown|proved))"
    r"( (\w+ly|now|next|by induction|the( \w+){1,2}))?( that)?( [,:])?$"
)
# Words before a formula that says the one before it again.
_EQUIVALENT = re.compile(
    r"(, )?(\( )?((or )?(equivalently|in other words)|i e|that is"
    r"|(which|this|that|(the|this) (\w+ )?(inequality|bound|claim|condition)) (in turn )?is (in turn )?equivalent to)"
    r"( [,:])?"
)
_TRANSFORMED = re.compile(
    r"\b(equivalent\w*|in other words|rearrang\w+|rewrit\w+|reduces to|simplifies to|becomes|amounts to|boils down)\b"
    r"|^(after |by |upon )?(squaring|multiplying|dividing|cancell?ing|simplifying|exponentiating|taking log\w*)\b"
)
# Words that open a list of which only some members hold.
_OPENS_ALTERNATIVES = re.compile(
    r"\b(one of the(se| following| below| next| two| three)|(two|three|four|following) (cases|events|possibilities))\b"
    r"(?!.*\b(have|get|obtain|so|hence|thus|if|when|for)\b)"
)
_LEFT_OUT = (
    r"(up ?to|ignoring|neglecting|omitting|hiding|suppressing|modulo)( \w+){0,4} (constant|factor|term|sign)s?\b"
)
_LOOSE_BEFORE = re.compile(rf"\b({_LEFT_OUT}|heuristically|informally|roughly speaking)( ,)?( \w+){{0,4}}( [,:])?$")
_LOOSE_AFTER = re.compile(
    rf"([,(] )?({_LEFT_OUT}|mod(ulo)?\b|approximately|roughly|in (distribution|law)\b"
    r"|(plus )?(lower|higher) ?order terms)"
)
_CONGRUENCE = re.compile(r"\\p?mod(?![a-z])|\(\\(operatorname|mathrm|text)\{mod")
_LEAVES_BRANCH = re.compile(r"\b(trivial\w*|nothing|obvious|done|holds)\b.*\b(so|hence|thus|therefore)\b.*\bassume")
_PRODUCED = re.compile(
    r"\b(outputs|returns|finds|produces|admits|computes|constructs|can (construct|find|compute))"
    r"(( \w+){0,3}|( [\w$]+){0,5} (satisfying|such that|with|for which))$"
    r"|\b(stops|halts|terminates|ends) (with|at)( \w+){0,3}$"
)
_DESCRIBED_IN_CONCLUSION = re.compile(
    r"\b(then|hence|thus|therefore)\b((?!\b(for|if|let|where|when|take|choose|pick|fix|consider)\b).)*$"
)
# Nobody asks for the absolute value of a row of digits.
_STRING_LENGTH = re.compile(r"(\||\\lvert)\d+(\||\\rvert)")
_ITEM_LABEL = re.compile(r" ?\( ([a-e]|i+|iv|\d) \)$")


def add_stances(found: Sequence[Mention], previous: Mention | None) -> None:
    """Note which formulas are asserted and which are goals. `previous` is the last display of the sentence before."""
    is_among_alternatives = False
    for index, mention in enumerate(found):
        before = found[index - 1] if index else None
        lead = _ITEM_LABEL.sub("", mention.lead).removesuffix(" (").replace("convention ,", "convention")
        goes_on = is_among_alternatives and lead.strip(",; ") in ("", "and", "or")
        is_among_alternatives = goes_on or bool(_OPENS_ALTERNATIVES.search(lead))
        # In "we check that $x$ satisfies $A$" the goal stands after its subject.
        follows_subject = before is not None and before.is_goal and not before.statement.signs
        mention.is_goal = (follows_subject and ", we " not in lead) or bool(_GOAL.search(lead))
        is_also_result = before is not None and before.is_result and mention.continues_list
        words = " $ ".join(other.lead for other in found[max(0, index - 1) : index + 1])
        mention.is_result = is_also_result or bool(_PRODUCED.search(words)) or _ends_conclusion(found, index)
        if (is_among_alternatives and not mention.is_derivation) or _is_loose(mention):
            mention.is_asserted = False
        elif mention.role is not Role.CLAIM:
            mention.is_asserted = _is_made(mention, lead, before)
        elif restated := _restated(lead, found[:index], previous):
            mention.is_goal |= restated.is_goal
            holds = restated.is_asserted and not restated.is_supposed
            mention.is_asserted = mention.is_derivation or (holds and not _is_named_after(mention))
        else:
            mention.is_asserted = _is_claimed(mention, lead, before)
    _mark_first_alternatives(found)
    _mark_branches(found)
    _mark_antecedents(found)


def _ends_conclusion(found: Sequence[Mention], index: int) -> bool:
    """Whether it completes a conclusion in words, as in "then $P$ is a map such that $\\|Pv\\| \\le \\|v\\|$"."""
    if found[index].cue not in ("such that", "satisfying") or any(other.is_claim for other in found[index:]):
        return False
    return bool(_DESCRIBED_IN_CONCLUSION.search(" $ ".join(other.lead for other in found[: index + 1])))


def _is_loose(mention: Mention) -> bool:
    """Whether it is claimed only in a wider sense than its signs say."""
    if not mention.is_claim:
        return False
    is_marked = _LOOSE_AFTER.match(mention.trail) or _LOOSE_BEFORE.search(mention.lead)
    sides = mention.statement.sides
    is_of_other_things = _CONGRUENCE.search(spell(sides[-1][-3:])) or _STRING_LENGTH.fullmatch(spell(sides[0]))
    return bool(is_marked or is_of_other_things)


def _restated(lead: str, earlier: Sequence[Mention], previous: Mention | None) -> Mention | None:
    """The formula that one with this lead says in another way. The range of a claim is passed over."""
    if earlier:
        before = next((other for other in reversed(earlier) if other.cue != "for" or other.is_claim), earlier[-1])
        is_shown_again = lead in ("or", ", or") and before.formula.is_display and _CONCLUDING.search(before.lead)
        is_same = _is_derived(before) or (before.lead == "iff") if lead == "iff" else _EQUIVALENT.fullmatch(lead)
        return before if before.statement.signs and (is_same or is_shown_again) else None
    return previous if previous and _TRANSFORMED.search(lead) and "#" not in lead else None


def _is_made(condition: Mention, lead: str, before: Mention | None) -> bool:
    """Whether the text makes an assumption or a condition its own."""
    if before and before.statement.signs and condition.continues_list and not before.is_asserted:
        return False
    words = f"{before.lead} $ {lead}" if before and not before.statement.signs else lead
    is_alternative = _ALTERNATIVE_BEFORE.search(lead) or _ALTERNATIVE_AFTER.match(condition.trail)
    return not (is_alternative or _DESCRIBES.search(words) or _DISOWNED.search(lead))


def _is_claimed(mention: Mention, lead: str, before: Mention | None) -> bool:
    if mention.is_derivation and "convention" not in lead:
        return True
    if _is_named_after(mention):
        return False
    if before is None and lead == "while":
        return False
    if before and (
        mention.continues_list or lead == "to" or (not lead and mention.formula.is_display and before.is_claim)
    ):
        mention.is_goal = before.is_goal
        return before.is_asserted
    words = f"{before.lead} $ {lead}" if before and not before.statement.signs else lead
    return not (_NAMED_BEFORE.search(lead) or _WANTED.search(words))


def _is_named_after(mention: Mention) -> bool:
    """What the text has derived or will show stays so, if it goes on to put it in another way."""
    is_restated = _EQUIVALENT.fullmatch(mention.trail) or mention.trail in ("or", ", or")
    if mention.trail == "iff" and _is_derived(mention):
        return False
    is_put_forward = mention.is_goal or _CONCLUDING.search(mention.lead)
    return bool(_NAMED_AFTER.match(mention.trail)) and not (
        is_restated and is_put_forward and mention.formula.is_display
    )


def _is_derived(mention: Mention) -> bool:
    """Whether it is the first of a displayed row of implications that the words say has been obtained."""
    return mention.formula.is_display and bool(_OBTAINED.search(mention.lead))


def _mark_first_alternatives(found: Sequence[Mention]) -> None:
    """In "suppose that $A$ and $B$, or that $C$" neither $A$ nor $B$ is assumed."""
    is_before_or = False
    for mention, after in reversed(list(pairwise(found))):
        is_before_or = after.lead in (", or", ", or that", "or that") or (is_before_or and after.continues_list)
        if is_before_or and Role.CLAIM not in (mention.role, after.role):
            mention.is_asserted = False


def _mark_branches(found: Sequence[Mention]) -> None:
    """A choice made in one branch ("if $a > 1$, take $b = 1/a$") is a condition, and so is none of several values."""
    in_branch = bool(found and re.match(r"(\w+ ,? ?)?(if|when|otherwise)\b", found[0].lead))
    for mention in found:
        in_branch &= not _LEAVES_BRANCH.search(mention.lead)
        in_branch |= mention.is_supposed and mention.cue != "case"
        if in_branch and mention.role is Role.ASSUMPTION and mention.cue != "where":
            mention.role, mention.cue = Role.CONDITION, IN_BRANCH
    for before, mention in pairwise(found):
        if mention.continues_list and not mention.is_claim and _give_two_values(before, mention):
            before.is_asserted = mention.is_asserted = False


def _give_two_values(first: Mention, second: Mention) -> bool:
    are_equations = all(spell(mention.statement.signs) == "=" for mention in (first, second))
    return are_equations and spell(first.statement.sides[0]) == spell(second.statement.sides[0])


def _mark_antecedents(found: Sequence[Mention]) -> None:
    """In "$A$ and $B$ imply $C$" neither $A$ nor $B$ is claimed, unless it follows from what came before."""
    for mention, after in reversed(list(pairwise(found))):
        is_listed = after.is_antecedent and after.continues_list
        if mention.is_claim and not mention.is_derivation and (is_listed or _IMPLIES.match(mention.trail)):
            mention.is_antecedent = True
            mention.is_asserted &= bool(_IMPLIES.match(mention.lead) or _is_derived(mention))
