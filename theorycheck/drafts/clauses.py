"""Which claims of a sentence each of its conditions is for.

A condition reaches forwards. It reaches back only if the words make it a part of the claim before it, as in
"..., where $L = 2n$" or "..., which holds for $n \\ge 2$". Any other is at most a hint of what that claim needs.
"""

import re
from collections.abc import Sequence

from theorycheck.drafts.roles import Mention, Role
from theorycheck.notation.names import mentions
from theorycheck.notation.tokens import has

_MANNER = r"(?:(?:\w+ly|almost surely|with (?:high )?probability(?: at least| at most)?(?: \$)?) (?:, )?)*"
_CUES = (
    r"(?:for|if|when|whenever|provided|(?:as|so) (?:long|soon) as|once|assuming|given|where|with|on|at"
    r"|over|under|such that"
    r"|in the (?:case|range|regime)|(?:by|after|upon) (?:choos|sett|tak|lett|pick|writ|defin)ing)\b"
)
_SUBJECT = r"(?:(?:and )?(?:which|this|that) |where (?:the|this) (?:\w+ )?(?:inequality|equality|step|line|bound) )"
_HOLDS = r"(?:(?:also )?(?:holds?|follows|(?:is |are )?(?:true|valid|satisfied)) )"
# The words that join a condition to the claim before it. A value needs the first, closer kind.
_JOINS_CLOSELY = re.compile(rf"(?:[,(:] )*{_HOLDS}?{_MANNER}{_CUES}")
_JOINS = re.compile(rf"(?:[,(:] )*{_SUBJECT}{_HOLDS}{_MANNER}{_CUES}")
# After these the sentence has gone on to something else.
_NEW_CLAUSE = re.compile(
    r";|\b(which|so|hence|thus|then|therefore|since|because|but|while|follows?|(in)?equality|step|line|note"
    r"|including|in particular|notably|especially"
    r"|we (?!(have )?(set|let|define|write|put|denote|take|choose|chose|recall|assume|abbreviate|use the notation))"
    r"|and (\w+ing|by|set|take|choose|let)\b)"
)
_POINTS_AT = re.compile(r"\b(at|for|when|if|to|case is)$")
_REMARK = re.compile(
    r"\b(verif\w+|check\w*|with equality|equality (holds |is \w+ )?(only |exactly )?(at|if|iff|when|for)|tight|sharp"
    r"|attain\w*|achiev\w*|for (example|instance)|e g|say$|from which|trivial\w*|obvious\w*"
    r"|(min|max)imi[sz]ed|vanishes|peaks|later|eventually|(claim|lemma|theorem|result|statement"
    r"|proposition) (\w+ )?follows)\b"
)
_REMARK_AFTER = re.compile(r"(to (see|check|show)|shows?)\b.*\b(sharp|tight|optimal|be improved)\b")
_TURN = re.compile(
    r"(\b(and|but|while|whereas|otherwise|so|hence|thus|therefore|then|that)|;) (.* )?(if|for|when|case)\b|^;"
)
_OTHERWISE = re.compile(r"(?<!\( )(?<!as )(?<!since )(?<!because )\b(otherwise|else)\b")
_GIVES_REASON = re.compile(r"since|because|us(e|ing)|\bas$|by|from")
_CONSEQUENCE = re.compile(r"\b(so|hence|thus|therefore|which|impl\w+|gives|yields|particular)\b")


def arrange(found: Sequence[Mention]) -> list[Mention]:
    """Give each claim its conditions. The result is the order in which the formulas take effect."""
    clauses = _Clauses()
    for index, mention in enumerate(found):
        if mention.is_claim:
            clauses.add_claim(mention)
        else:
            clauses.add_condition(mention, has_later_claim=any(other.is_claim for other in found[index:]))
    return clauses.order


class _Clauses:
    def __init__(self) -> None:
        self.order: list[Mention] = []
        # The conditions of the next claim.
        self.leading: list[Mention] = []
        # The claims that a trailing condition would be for, and the words since the last of them.
        self.targets: list[Mention] = []
        self.bridge = ""

    @property
    def claims(self) -> list[Mention]:
        return [mention for mention in self.order if mention.is_claim]

    def add_claim(self, claim: Mention) -> None:
        is_reason = claim.mood == "reason" and _GIVES_REASON.search(claim.lead)
        is_apart = self.bridge or is_reason or _CONSEQUENCE.search(claim.lead)
        self.targets = [claim] if is_apart else [*self.targets, claim]
        if _OTHERWISE.search(claim.lead) or claim.trail.startswith("otherwise"):
            claim.excluded = self.claims[-1].conditions if self.claims else self.leading
            self.leading = []
        claim.conditions, self.bridge = list(self.leading), ""
        self.order.append(claim)

    def add_condition(self, mention: Mention, has_later_claim: bool) -> None:
        self.bridge = f"{self.bridge} $ {mention.lead}" if self.bridge else mention.lead or ","
        is_in_passing = _REMARK.search(self.bridge) or _REMARK_AFTER.match(mention.trail)
        mention.is_remark = bool(is_in_passing) and has(mention.statement.signs, ("=",))
        if self.targets and has_later_claim and _TURN.search(mention.lead):
            letters = mentions(mention.statement.tokens)
            self.leading = [other for other in self.leading if not letters <= mentions(other.statement.tokens)]
            self.targets = []
        if self.targets:
            mention.serves_reason = self.targets[-1].mood == "reason"
            mention.is_attached = self._joins(mention)
        if mention.is_attached:
            self._attach(mention)
            return
        for claim in self.targets:
            claim.hints.append(mention)
        self.leading.append(mention)
        self.order.append(mention)

    def _joins(self, mention: Mention) -> bool:
        is_value = has(mention.statement.signs, ("=",)) and not has(mention.statement.sides[-1], (r"\dots",))
        joint = (None if is_value else _JOINS.match(self.bridge)) or _JOINS_CLOSELY.match(self.bridge)
        if joint is None or _REMARK.search(self.bridge, joint.end()):
            return False
        if is_value and _POINTS_AT.search(self.bridge, joint.end()):
            return False
        # A new symbol may be explained at length: "where $L$, which bounds the slope, is $L := 2n$".
        return has(mention.statement.signs, (":=",)) or not _NEW_CLAUSE.search(self.bridge, joint.end())

    def _attach(self, mention: Mention) -> None:
        """A symbol that "where" explains is explained for the whole sentence."""
        explains = mention.role is Role.ASSUMPTION and "where" in self.bridge
        targets = self.claims if explains else self.targets
        if mention.is_supposed and targets[-1].lead.startswith((", and", ", but", ", while")):
            targets = targets[-1:]
        self.order.insert(self.order.index(targets[0]), mention)
        for claim in self.claims:
            (claim.conditions if claim in targets else claim.hints).append(mention)
