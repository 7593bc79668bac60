"""The walk through a draft that keeps track of what is assumed, and collects its statements and steps."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path

from theorycheck.drafts.blocks import Block, Extent
from theorycheck.drafts.derivations.sources import Sources
from theorycheck.drafts.directives import apply_skips, read_directive
from theorycheck.drafts.document import Closing, Directive, Formula, Opening, Reference, Sentence, read_events
from theorycheck.drafts.draft_steps import DraftStep
from theorycheck.drafts.premise_scope import Kind, Origin, Premise, PremiseScope
from theorycheck.drafts.quantities import Quantities
from theorycheck.drafts.sentences import SentenceReader
from theorycheck.drafts.source import Source, SourceProblem, place_of
from theorycheck.errors import InputError
from theorycheck.notation.tokens import Tokens
from theorycheck.places import Place

_STANDING = re.compile(r"Assumption|Condition|Hypothesis|Notation|Convention|Setting")
_STANDING_SECTION = re.compile(r"notation|setting|setup|assumption|convention")
_EXPERIMENTS = re.compile(r"experiment|simulation|numerical|empirical")
_ANNOUNCES_PROOF = re.compile(r"\b(now|next|ready|finally|turn|begin|start)\b.*\b(prove|proof of) (\w+ )?#")
_PROOF_HEADING = re.compile(r"\bproof (of|to|for)\b(?! concept)|\bmain proof\b")
_BORROWS = re.compile(
    r"\b(assumptions?|conditions?|hypothes[ei]s|setting|notation|as (defined )?in)\b[^$]*#|\bas above"
)


@dataclass
class Heading:
    """A theorem, a lemma or the like. `uses` holds the ids of the statements that it or its proof refers to."""

    id: str
    title: str
    place: Place
    uses: list[str] = field(default_factory=list)
    scope: PremiseScope = field(default_factory=PremiseScope, repr=False)


@dataclass(frozen=True)
class Draft:
    """All that a .tex file puts forward. `premises` holds each relation in a proof that is no step.

    `sources` tells which formulas hold where a step stands. `tokens` are all of it with its macros expanded, and
    `texts` are what their offsets point into.
    """

    path: Path
    statements: tuple[Heading, ...]
    steps: tuple[DraftStep, ...]
    premises: tuple[DraftStep, ...]
    problems: tuple[SourceProblem, ...]
    sources: Sources = field(repr=False)
    texts: Mapping[str, str] = field(repr=False)
    tokens: Tokens = field(repr=False)


def read_draft(path: Path, root: Path | None = None) -> Draft:
    """Read a .tex file and those that it includes from within `root`, which is its own folder by default."""
    return _Walk(Source(path, root)).finish(path)


class _Walk:
    def __init__(self, source: Source) -> None:
        self.source, self.events = source, read_events(source)
        self.quantities = Quantities(self.events)
        self.reader = SentenceReader(self.quantities)
        self.text = Block(PremiseScope(), Origin.TEXT)
        # A proof that no environment encloses lasts until the next heading or statement.
        self.loose_proof: Block | None = None
        # One that a heading announces goes on after the statements and the lesser headings within it.
        self.headed_proof: tuple[Block, str] | None = None
        self.blocks: list[tuple[Block, Heading | None, Opening]] = []
        self.statements: list[Heading] = []
        self.latest: Heading | None = None
        self.by_label: dict[str, Heading] = {}
        self.by_equation: dict[str, list[Premise]] = {}
        # The number of sentences before each subsection of the present section.
        self.subsections: list[int] = []
        self.skips: list[Directive] = []
        self.problems = list(source.problems)

    @property
    def block(self) -> Block:
        return self.blocks[-1][0] if self.blocks else self.loose_proof or self.text

    def finish(self, path: Path) -> Draft:
        for event in self.events:
            if isinstance(event, Sentence):
                self._sentence(event)
            elif isinstance(event, Opening):
                self._open(event)
            elif isinstance(event, Closing):
                self._close()
            else:
                self._directive(event)
        for heading in self.statements:
            used = (other.id for other in self._labelled(heading.uses))
            heading.uses = [other for other in dict.fromkeys(used) if other != heading.id]
        listing = self.reader.listing
        steps = tuple(apply_skips(listing.steps, self.skips))
        labels = {label: heading.id for label, heading in self.by_label.items()}
        sources = Sources(listing.ledger, labels, {heading.id: heading.uses for heading in self.statements})
        found = tuple(self.statements), steps, tuple(listing.premises), tuple(self.problems)
        return Draft(path, *found, sources, self.source.texts, self.source.tokens)

    def _sentence(self, sentence: Sentence) -> None:
        if not self.blocks and re.match(r"proof\b", sentence.text):
            self.loose_proof = self._proof(sentence, self.text)
        block, labels = self.block, list(_references(sentence))
        if not self.blocks and _ANNOUNCES_PROOF.search(sentence.text):
            self.latest = next(iter(self._labelled(labels)), None)
        self._note_references(sentence, labels, block)
        if _BORROWS.search(sentence.text):
            previous = self.statements[-2:-1] if "as above" in sentence.text else []
            for heading in self._labelled(labels) or previous:
                self._borrow(heading, block, sentence)
        block.scope.faded += [premise for label in labels for premise in self.by_equation.get(label, ())]
        self.reader.read(sentence, block)
        self.reader.listing.ledger.note(sentence, labels, block)
        self._note_equations(sentence, block)

    def _labelled(self, labels: Iterable[str]) -> list[Heading]:
        """The statements that hold these labels."""
        return [self.by_label[label] for label in labels if label in self.by_label]

    def _note_references(self, sentence: Sentence, labels: list[str], block: Block) -> None:
        """Give the block's statement the labels that the sentence refers to, and those that it sets."""
        owner = next((heading for heading in self.statements if heading.id == block.statement), None)
        if owner:
            owner.uses += labels
            self.by_label |= dict.fromkeys(sentence.labels + sentence.equations, owner)

    def _note_equations(self, sentence: Sentence, block: Block) -> None:
        """Keep the premises that the sentence displays, for the steps that refer to them."""
        displays = [part for part in sentence.parts if isinstance(part, Formula) and part.is_display]
        shown = {place_of(sign) for display in displays for sign in display.statement.signs}
        self.by_equation |= dict.fromkeys(sentence.equations, [p for p in block.scope.firm if p.place in shown])

    def _borrow(self, heading: Heading, block: Block, sentence: Sentence) -> None:
        """Take over the hypotheses of another statement, for the variables that have none here."""
        is_whole = not re.search(r"\bas (defined )?in\b", sentence.text)
        known = {name for premise in heading.scope.firm for name in premise.names if block.scope.has_range(name)}
        # A proof that speaks of another statement's hypotheses has yet to show that they hold.
        is_assumed = block.origin is not Origin.PROOF or sentence.text.startswith(("let", "define", "fix"))
        for premise in heading.scope.firm:
            if is_assumed and premise.subject not in known:
                block.assume_throughout([replace(premise, origin=block.origin if is_whole else Origin.TEXT)])
            elif premise not in block.scope.firm:
                block.scope.faded.append(premise)

    def _open(self, opening: Opening) -> None:
        if opening.kind in ("chapter", "section", "subsection"):
            self._section(opening)
            return
        outer, heading = self.block if self.blocks else self.text, None
        if opening.kind != "aside" and outer is self.text:
            outer.close((Extent.PARAGRAPH, Extent.CASE))
        if opening.kind == "proof":
            block = self._proof(opening.caption, outer)
        elif opening.kind == "aside":
            block = Block(self.block.scope.copy(), self.block.origin, outer.statement, outer.where, is_aside=True)
        else:
            name = opening.title.lower().replace(" ", "-")
            count = sum(other.title == opening.title for other in self.statements)
            heading = Heading(f"{name}-{count + 1}" if count else name, opening.title, opening.place)
            self.statements.append(heading)
            block = Block(outer.scope.copy(), Origin.STATEMENT, heading.id, heading.title)
            block.assumes_all = bool(_STANDING.match(opening.title)) or opening.title.startswith("Definition")
        if opening.kind != "aside" and not self.blocks:
            self.loose_proof = None
        self.blocks.append((block, heading, opening))

    def _section(self, opening: Opening) -> None:
        self.text.close_all()
        scope, caption = self.text.scope, opening.caption.text
        if opening.kind != "subsection":
            kept = [p for p in scope.firm if p.origin is not Origin.TEXT or p.kind is Kind.NO_NUMBER]
            scope = PremiseScope(kept)
        scope.fade([premise for premise in scope.firm if self._is_stale(premise)])
        self.subsections = [*self.subsections, self.reader.sentences] if opening.kind == "subsection" else []
        if opening.kind == "chapter":
            scope.fade([p for p in scope.firm if p.kind in (Kind.BOUND, Kind.DEFINITION, Kind.INTEGER)])
        self.text = Block(PremiseScope(scope.firm, scope.faded), Origin.TEXT, where=opening.title)
        if "proof" not in caption:
            self.latest = None
        self.text.is_standing = bool(_STANDING_SECTION.search(caption)) and not _EXPERIMENTS.search(caption)
        self._section_as_proof(opening)

    def _is_stale(self, premise: Premise) -> bool:
        """What one subsection says of a letter lasts through the next, and a letter's only formula for longer."""
        is_old = bool(self.subsections) and self.subsections[0] < premise.sentence <= self.subsections[-1]
        is_one_of_several = premise.kind is Kind.DEFINITION and self.quantities.equations[premise.subject] > 1
        return is_old and premise.origin is Origin.TEXT and (premise.kind is Kind.BOUND or is_one_of_several)

    def _section_as_proof(self, opening: Opening) -> None:
        goes_on = self.headed_proof is not None and (self.headed_proof[1], opening.kind) == ("section", "subsection")
        self.loose_proof = None
        if _PROOF_HEADING.search(opening.caption.text):
            self.loose_proof = self._proof(opening.caption, self.text)
            self.headed_proof = self.loose_proof, opening.kind
        elif goes_on:
            self._resume_proof([])
        else:
            self.headed_proof = None

    def _resume_proof(self, guesses: list[Premise]) -> None:
        """Go back to the proof that a heading announced. It may now rest on the hypotheses of a statement in it."""
        if self.headed_proof and not self.blocks:
            self.loose_proof = self.headed_proof[0]
            self.loose_proof.close_all()
            self.loose_proof.scope.faded += guesses

    def _proof(self, caption: Sentence, outer: Block) -> Block:
        named = self._labelled(_references(caption))
        named += [heading for heading in self.statements if f"{heading.title.lower()} " in f"{caption.text} "]
        heading = named[0] if named else None if "#" in caption.text or "proof of" in caption.text else self.latest
        if heading is None and self.loose_proof:
            loose = self.loose_proof
            return Block(loose.scope.copy(), Origin.PROOF, loose.statement, loose.where)
        if heading is None:
            return Block(outer.scope.copy(), Origin.PROOF, where="Proof")
        scope = heading.scope.copy()
        known = {name for premise in scope.firm for name in premise.names}
        scope.firm[:0] = [premise for premise in outer.scope.firm if premise.subject not in known]
        return Block(scope, Origin.PROOF, heading.id, f"{heading.title}, proof")

    def _close(self) -> None:
        block, heading, opening = self.blocks.pop()
        if not block.is_aside:
            self._resume_proof(block.scope.firm if heading else [])
        outer = self.block.scope
        if block.is_aside:
            outer.faded += [p for p in (*block.scope.firm, *block.scope.lapsed) if p.place >= opening.place]
        if heading is None:
            self.latest = self.latest if block.is_aside else None
            return
        heading.scope = block.for_proof(self._namings(block))
        if not re.match("Remark|Example", heading.title) and not block.assumes_all:
            self.latest = heading
        for premise in heading.scope.firm:
            # A function that a statement names, other than the all-purpose f and g, keeps its name afterwards.
            if premise.kind is Kind.FUNCTION and not premise.is_inferred and premise.subject not in ("f", "g"):
                kept = premise if premise in outer.firm else replace(premise, origin=Origin.TEXT)
                self.block.assume(kept, Extent.REST)
        if block.assumes_all:
            self._keep_standing(heading)

    def _namings(self, block: Block) -> list[Premise]:
        """The equations that a statement goes on to use, each the only one that the draft has for its symbol."""
        steps = takewhile(lambda step: step.statement == block.statement, reversed(self.reader.listing.steps))
        used = (definition for step in steps if step.setting for definition in step.setting.definitions)
        return [each for each in used if each.is_inferred and self.quantities.equations[each.subject] == 1]

    def _keep_standing(self, heading: Heading) -> None:
        """All that an assumption says holds after it, and so does what a definition defines."""
        own = [p for p in heading.scope.firm if p.origin is not Origin.STANDING and p.place >= heading.place]
        for premise in own:
            if premise.kind in (Kind.DEFINITION, Kind.FUNCTION) or _STANDING.match(heading.title):
                self.block.assume(replace(premise, origin=Origin.STANDING), Extent.REST)

    def _directive(self, directive: Directive) -> None:
        if re.match(r"skip\b", directive.text):
            self.skips.append(directive)
            return
        try:
            self.block.assume_throughout(read_directive(directive, self.source, self.quantities, self.block.scope))
        except InputError as error:
            self.problems.append(SourceProblem(directive.place, str(error)))


def _references(sentence: Sentence) -> Iterator[str]:
    return (part.label for part in sentence.parts if isinstance(part, Reference))
