"""The account of a draft's relations: each claim is a step, and each other relation in a proof is a premise."""

import re
from dataclasses import replace

from theorycheck.drafts.blocks import Block
from theorycheck.drafts.chains import chain_steps, link_step
from theorycheck.drafts.derivations.ledger import Ledger
from theorycheck.drafts.draft_steps import Caveat, DraftStep
from theorycheck.drafts.formula_meaning import Reading
from theorycheck.drafts.premise_scope import Origin, PremiseScope
from theorycheck.drafts.quantities import Quantities
from theorycheck.drafts.roles import Mention, Role
from theorycheck.drafts.source import place_of
from theorycheck.drafts.turns import lists_alternatives

_EXCEPTED = re.compile(r"\b(unless|except|convention|by continuity)\b")
# These may narrow the variables down in words, or lead to an equation that is to be solved.
_NARROWED = re.compile(
    r"\b((for|at|in) which|until|as soon as|close to|near|(larg|small)(er|est)|(choose|pick|take) \$ so that"
    r"|eventually|asymptotically|all but finitely|in the limit|unit interval"
    r"|to zero|first ?order|balanc\w+|optimum|optimality|stationar\w+"
    r"|(by|from) (the |our )?(\w+ )?(assumption|hypothesis))\b"
)


class Listing:
    """The steps and the premises so far."""

    def __init__(self, quantities: Quantities) -> None:
        self.quantities = quantities
        self.steps: list[DraftStep] = []
        self.premises: list[DraftStep] = []
        self.ledger = Ledger(quantities)

    def add(self, mention: Mention, reading: Reading, scope: PremiseScope, block: Block, caveat: Caveat) -> None:
        """Account for each sign of a formula that stands in this scope."""
        statement, is_in_proof = mention.statement, block.origin is Origin.PROOF
        if not statement.signs:
            return
        chain = self.ledger.add(mention, reading, scope, block)
        if block.is_aside and not is_in_proof:
            return
        if block.is_aside:
            reading = Reading(taken=dict.fromkeys(range(len(statement.signs)), "it is outside the running text"))
        model = self._model(mention, block, caveat, chain)
        steps = chain_steps(mention.formula, reading.links, model, self.quantities, scope)
        for index, reason in reading.taken.items():
            steps.append(link_step(statement, index, replace(model, reason=reason, is_given=True)))
        # What is displayed or claimed may be false though it was taken as given, so it counts as a step.
        if model.is_shown:
            is_doubtful = is_in_proof or (mention.is_claim and not block.assumes_all)
        else:
            is_doubtful = is_in_proof and any(p.is_claimed and p.is_inferred for p in reading.premises)
        for step in sorted(steps, key=lambda step: step.link):
            only_names = step.link in reading.taken and bool(reading.links) and _names(mention, step.link)
            if (is_doubtful and not only_names) or not step.is_given:
                self.steps.append(step)
            elif is_in_proof:
                self.premises.append(step)

    def _model(self, mention: Mention, block: Block, caveat: Caveat, chain: int) -> DraftStep:
        is_asserted = mention.is_asserted and not block.assumes_all and not lists_alternatives(block)
        return DraftStep(
            place_of(mention.statement.tokens[0]),
            "",
            block.statement,
            block.where,
            caveat=Caveat.NONE if caveat is Caveat.NARROWED and mention.is_derivation else caveat,
            is_asserted=is_asserted and mention.role is Role.CLAIM,
            is_shown=mention.formula.is_display,
            origin=block.origin,
            is_reason=mention.mood == "reason" or mention.is_antecedent,
            chain=chain,
            sentence=block.sentence,
            block=block.number,
        )


def _names(mention: Mention, link: int) -> bool:
    """Whether a sign is no claim by its very form, or by the words before it."""
    return mention.statement.signs[link].text in (":=", "=:") or mention.role is Role.ASSUMPTION


def caveat_of(text: str, block: Block) -> Caveat:
    """Why a failure in a sentence with these words may mean little."""
    if _EXCEPTED.search(text):
        return Caveat.EXCEPTED
    if block.is_indirect:
        return Caveat.INDIRECT
    if _NARROWED.search(text):
        return Caveat.NARROWED
    return Caveat.RANDOM if block.is_random else Caveat.NONE
