"""A certificate of any kind as a document."""

from __future__ import annotations

from theorycheck.kernel.goals import ABSURD, DEDUCE
from theorycheck.kernel.precision import at_kernel_precision
from theorycheck.kernel.verdicts import Certificate
from theorycheck.reports.proofs.aims import tell_aims
from theorycheck.reports.proofs.deductions import tell_deduction
from theorycheck.reports.proofs.document import Document, Paragraph, Writer, all_trees, listed, phrase
from theorycheck.reports.proofs.glossary import meanings
from theorycheck.reports.proofs.rules import Narrator
from theorycheck.search.by_hand.shortening import Shortener


@at_kernel_precision
def written(certificate: Certificate, shortener: Shortener | None = None) -> Document:
    """The proof in a certificate that the kernel has accepted, or the better one that the shortener finds."""
    claim, proof = certificate.claim, certificate.proof
    writer = Writer(claim.names)
    narrator = Narrator(writer, shortener)
    if claim.is_asymptotic:
        tell_aims(certificate, narrator)
    elif proof.rule in (DEDUCE, ABSURD):
        tell_deduction(claim, proof.arguments[0], narrator)
    else:
        narrator.claim(claim, proof)
    if writer.has_side_conditions:
        writer.close()
        writer.say("Side conditions that are not shown, such as that each formula has a value, are machine checks.")
    defined = list(meanings([*claim.trees, *all_trees(writer.document)]))
    notation = Paragraph(0, (), (phrase("Here {}.", listed(defined, ", and ")),))
    return (notation, *writer.document) if defined else writer.document
