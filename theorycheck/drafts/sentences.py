"""What one sentence adds to its block, and the steps that it puts forward."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from theorycheck.drafts import turns
from theorycheck.drafts.blocks import Block, Branch, Extent
from theorycheck.drafts.clauses import arrange
from theorycheck.drafts.document import Sentence
from theorycheck.drafts.domains import with_domain
from theorycheck.drafts.extents import extent_of
from theorycheck.drafts.formula_meaning import Reading, read_mention
from theorycheck.drafts.listing import Listing, caveat_of
from theorycheck.drafts.premise_scope import Kind, Origin, Premise, PremiseScope, excludes
from theorycheck.drafts.premises import read_bounds
from theorycheck.drafts.properties import add_properties
from theorycheck.drafts.quantities import Quantities
from theorycheck.drafts.roles import IN_BRANCH, Mention, Role, understand
from theorycheck.drafts.stances import add_stances
from theorycheck.drafts.traits import add_traits
from theorycheck.drafts.worded_ranges import add_limits
from theorycheck.notation.displays import MathStatement

_STANDING = re.compile(r"\b(throughout|henceforth|from now on|in what follows|in the sequel|standing|always assume)\b")
_SETTLED = re.compile(r"\b(nothing|trivial\w*|obvious\w*|clear\w*|immediate\w*|done|vacuous\w*|easy)\b")
_RANDOM = re.compile(r"\b(with (high )?probability|(on|under) (the|this|that) (\w+ )?event|almost surely|w h p)\b")
_INDIRECT = re.compile(r"contradiction|contrary|suppose not|absurd|if (this|that|it) were")
_CONCLUDES = re.compile(
    r"then|(?!.*(assum|suppos|let))(moreover|furthermore|in addition|also|finally|.*\b(always|in general|any case)\b)"
)
# A conclusion that starts so has the conditions of the one before it.
_FOLLOWS = re.compile(r"(in particular|consequently|hence|thus|therefore|as a (result|consequence)|equivalently)\b")
# What stands before these words is concluded without the condition after them.
_ADDS_CONDITIONAL = re.compile(r"^[^$]*\b(is|are)\b[^$]*(\band|\bbut|;) (if|when)\b")
_LEADS_WITH_IF = re.compile(r"(?!.*\b(say|call|called)\b)([\w,()#]+ ){0,6}(if|when|whenever|provided|once|as|case)\b")
_MOVES_ON = re.compile(r";|^(, )?(and|but) (since|because|as|using|by)\b|\b(so|hence|thus|then|therefore|if|when)\b")
_INSTEAD = re.compile(r"\b(instead|on the other hand|conversely|alternatively|in contrast|otherwise)\b")
_BRANCHING = re.compile(r"\b(if|when|otherwise)\b")


class SentenceReader:
    """Reads the sentences of one draft in order."""

    def __init__(self, quantities: Quantities) -> None:
        self.quantities = quantities
        self.listing = Listing(quantities)
        self.sentences = 0

    def read(self, sentence: Sentence, block: Block) -> None:
        """Read the next sentence. What it assumes goes into the block."""
        self.sentences += 1
        block.sentence, text = self.sentences, sentence.text
        turns.enter(sentence, block)
        if block.origin is Origin.TEXT and sentence.opens_paragraph:
            block.is_random = block.is_indirect = False
        block.is_random |= bool(_RANDOM.search(text))
        block.is_indirect |= bool(_INDIRECT.search(text))
        reading = _Sentence(sentence, block, self.quantities)
        reading.read(self.listing)
        turns.leave(sentence, block, reading.has_claim)


class _Sentence:
    def __init__(self, sentence: Sentence, block: Block, quantities: Quantities) -> None:
        self.quantities, self.block, self.text = quantities, block, sentence.text
        is_premise = block.assumes_all or sentence.is_heading or (sentence.opens_item and turns.lists_premises(block))
        found = understand(sentence, "order" if is_premise else "claim")
        add_stances(found, block.last_display)
        ending = next((mention for mention in reversed(found) if mention.statement.signs), None)
        block.last_display = ending if ending and ending.formula.is_display else None
        add_limits(found)
        add_traits(found)
        add_properties(found)
        self.as_written, self.mentions = found, arrange(found)
        self.opens_part = sentence.opens_item and not is_premise
        self.follows_conclusion = bool(block.conclusions)
        self.has_claim = any(mention.is_claim for mention in found)
        is_standing = block.origin is Origin.TEXT and (block.is_standing or _STANDING.search(self.text))
        self.origin = Origin.STANDING if is_standing else block.origin
        self.carried = [*block.branch.supposed, *block.branch.chosen] if block.branch.is_open else []
        # The premises that last only for this sentence, and those that outlast it or are not stated outright.
        self.local: defaultdict[Mention, list[Premise]] = defaultdict(list)
        self.others: defaultdict[Mention, list[Premise]] = defaultdict(list)

    def read(self, listing: Listing) -> None:
        caveat = caveat_of(self.text, self.block)
        # A hint stands after its claim, so the steps are made when all premises are known.
        claims = [self._take_in(mention) for mention in self.mentions]
        for mention, (reading, scope) in zip(self.mentions, claims, strict=True):
            for hint in mention.hints:
                scope.faded += _guesses(hint, [*self.local[hint], *self.others[hint]])
            _suppose(self._premises_of(self._reasons_after(mention)), scope)
            listing.add(mention, reading, scope, self.block, caveat)
        self._note_conclusion_in_words()
        self._remember_branch()
        self._remember_ranges()

    def _reasons_after(self, claim: Mention) -> Iterator[Mention]:
        """The ranges that are recalled for a claim after it, as in "..., since $x \\le 1$". No value reaches back."""
        later = self.as_written[self.as_written.index(claim) + 1 :] if claim.is_claim and claim.mood != "reason" else []
        for mention in later:
            if _MOVES_ON.search(mention.lead) or (mention.is_claim and mention.mood != "reason"):
                return
            is_range = all(premise.kind is not Kind.DEFINITION for premise in self.local[mention])
            if mention.mood == "reason" and is_range and not mention.conditions and not mention.is_antecedent:
                yield mention

    def _conditions(self, mention: Mention) -> list[Premise]:
        recalled = [other for other in self.mentions[: self.mentions.index(mention)] if other.is_claim]
        own = self._premises_of([*mention.conditions, *recalled])
        return [*self.carried, *own, *turns.opposite(self._premises_of(mention.excluded))]

    def _premises_of(self, mentions: Iterable[Mention]) -> list[Premise]:
        return [premise for mention in mentions for premise in self.local[mention]]

    def _take_in(self, mention: Mention) -> tuple[Reading, PremiseScope]:
        """Read a formula and keep its premises. The scope is the one in which its own claims stand."""
        block, conditions = self.block, self._conditions(mention)
        scope = block.scope.copy()
        _suppose(conditions, scope)
        scope.faded += [premise for premises in self.local.values() for premise in premises]
        reading = read_mention(mention, block.assumes_all, self.quantities, scope)
        if reading.taken and reading.links and mention.role is not Role.CLAIM and block.origin is Origin.STATEMENT:
            self._assume_links(mention, reading, scope)
        for premise in reading.premises:
            premise = replace(premise, sentence=block.sentence)
            if premise.kind is Kind.FUNCTION and self._is_in_pieces(premise, mention, scope):
                premise = replace(premise, value=None)
            if premise.value is not None:
                premise = with_domain(premise, mention, self.as_written, self.quantities, scope)
            self._keep(premise, mention)
            if reading.taken and not mention.is_antecedent and mention.is_asserted:
                scope.add(premise)
        is_concluded = reading.links or any(premise.is_claimed for premise in reading.premises)
        is_corollary = block.conclusions and not conditions and _FOLLOWS.match(self.text)
        if is_concluded and mention.is_claim and not mention.is_antecedent and not is_corollary:
            block.conclusions.append(conditions)
        return reading, scope

    def _is_in_pieces(self, function: Premise, mention: Mention, scope: PremiseScope) -> bool:
        """Whether the sentence gives the function this formula only in one case."""
        other = scope.find(Kind.FUNCTION, function.subject)
        has_other_piece = other is not None and other.sentence == self.block.sentence
        return has_other_piece or bool(re.match(r"(, )?(if|when|otherwise)\b", mention.trail))

    def _assume_links(self, mention: Mention, reading: Reading, scope: PremiseScope) -> None:
        """In a statement, "let $k = \\lfloor n/2 \\rfloor \\ge 1$" assumes the bound too. In a proof it claims it."""
        sides, signs = mention.statement.sides, mention.statement.signs
        for index in reading.links:
            link = MathStatement([*sides[index], signs[index], *sides[index + 1]])
            reading.premises += read_bounds(link, self.quantities, scope)
        reading.links = []

    def _keep(self, premise: Premise, mention: Mention) -> None:
        block = self.block
        if not mention.is_asserted and not mention.is_antecedent and premise.relation:
            self.others[mention].append(premise)
            premise = Premise(Kind.VAGUE, premise.subject, premise.place, sentence=premise.sentence)
        lasting = replace(premise, origin=self.origin)
        extent = extent_of(lasting, mention, block, self.has_claim)
        is_split = any(excludes(old, premise) and self._may_part(old, mention) for old in block.scope.firm)
        self._note_other_case(premise, mention)
        if block.origin is Origin.STATEMENT and (is_split or extent is Extent.CASE):
            # What it excludes was then only the first case of the statement.
            for scope in (block.scope, block.outermost):
                scope.fade([old for old in scope.firm if excludes(old, premise)])
        if extent is Extent.SENTENCE or is_split or (self.carried and premise.is_inferred):
            self.local[mention].append(premise)
            return
        self.others[mention].append(premise)
        block.assume(lasting, extent)

    def _may_part(self, old: Premise, mention: Mention) -> bool:
        """Whether a formula that contradicts an earlier premise may be another case, and no slip."""
        is_in_other_words = old.sentence == self.block.sentence and len(mention.lead.split()) > 2
        return mention.role is Role.CONDITION or is_in_other_words

    def _note_other_case(self, premise: Premise, mention: Mention) -> None:
        """After a conclusion, a second value or "if instead" shows that what was said of a symbol was for one case."""
        block = self.block
        if block.origin is not Origin.STATEMENT or not self.follows_conclusion or mention.is_claim:
            return
        earlier = [old for old in block.outermost.firm if old.origin is Origin.STATEMENT and old.relation]
        earlier = [old for old in earlier if old.subject == premise.subject and old.sentence < block.sentence]
        is_second_value = premise.kind is Kind.DEFINITION and any(old.kind is premise.kind for old in earlier)
        if earlier and premise.relation and (is_second_value or _INSTEAD.search(self.text)):
            block.by_cases.add(premise.subject)
            block.scope.fade(earlier)

    def _note_conclusion_in_words(self) -> None:
        """Count "Then the map is convex" and "If $a > 1$, it is convex" as conclusions of a statement."""
        supposed = self._premises_of(mention for mention in self.mentions if mention.is_supposed)
        if self.has_claim or self.block.assumes_all or not (supposed or self.opens_part or _CONCLUDES.match(self.text)):
            return
        has_alternatives = len(_BRANCHING.findall(self.text)) > 1 or _ADDS_CONDITIONAL.search(self.text)
        self.block.conclusions.append([] if has_alternatives else [*self.carried, *self._premises_of(self.mentions)])

    def _remember_branch(self) -> None:
        """Keep what the sentence supposes for a sentence that goes on with "then" or "otherwise"."""
        block = self.block
        supposed = self._premises_of(mention for mention in self.mentions if mention.is_supposed)
        if not supposed:
            block.branch = Branch() if re.search(r"\b(if|when)\b", self.text) else block.branch
            return
        earlier = {name for premise in block.branch.supposed for name in premise.names}
        is_single = len(_BRANCHING.findall(self.text)) < 2
        block.branch = Branch(
            supposed,
            self._premises_of(mention for mention in self.mentions if mention.cue == IN_BRANCH),
            is_open=bool(is_single and _LEADS_WITH_IF.match(self.text)) and not _SETTLED.search(self.text),
            is_last=any(premise.is_number or premise.names & earlier for premise in supposed),
            sentence=block.sentence,
        )

    def _remember_ranges(self) -> None:
        """Keep the sentence's conditions as guesses for later steps. A range that it introduces can also be lent."""
        scope = self.block.scope
        scope.faded += self.carried
        for mention in self.mentions:
            premises = _guesses(mention, self.local[mention])
            if _SETTLED.search(self.text) and len(premises) == 1:
                scope.faded += turns.opposite(premises)
            elif mention.is_supposed or mention.is_antecedent or mention.is_remark or self.carried:
                scope.faded += premises
            else:
                # The range of a cited fact says nothing of the range to which the text then applies it.
                origin = Origin.SENTENCE if mention.serves_reason else self.block.origin
                scope.lapsed += [replace(premise, origin=origin) for premise in premises]


def _guesses(mention: Mention, premises: list[Premise]) -> list[Premise]:
    """The premises that another step may rest on. None rests on a number that is named in passing."""
    return [premise for premise in premises if not (mention.is_remark and premise.is_number)]


def _suppose(conditions: list[Premise], scope: PremiseScope) -> None:
    """Add the conditions of a claim. One made for a range of a variable is not narrowed to a value then put in."""
    ranged = {premise.subject: premise.sentence for premise in conditions if premise.declares and premise.end}
    for premise in conditions:
        scope.add(premise)
    scope.firm = [p for p in scope.firm if p.kind is not Kind.DEFINITION or ranged.get(p.subject) != p.sentence]
