"""A proof as HTML with MathML, which needs no script and no style sheet."""

from theorycheck.reports.markup import Markup, join, mathml, tag
from theorycheck.reports.proofs.document import Document, Phrase
from theorycheck.reports.proofs.rendering import ProofSetter, pieces

_DISPLAY = "display: block; text-align: center; overflow: auto hidden; padding: 0.4em 0"
_INDENT = 1.2


def as_html(document: Document) -> Markup:
    """One `div` of the class `proof`, with a `p` for each paragraph."""
    setter = ProofSetter(document)

    def shown(sentence: Phrase, may_display: bool = True) -> Markup:
        return join(
            (words, tag("span", mathml(formula), style=_DISPLAY) if displayed else mathml(formula) if formula else " ")
            for words, formula, displayed in pieces(sentence, setter, may_display)
        )

    paragraphs = (
        tag(
            "p",
            (tag("em", str(title[0])), shown(title[1:], may_display=False)) if title else None,
            map(shown, rest),
            style=f"margin-left: {_INDENT * depth:g}em",
        )
        for depth, title, rest in document
    )
    return tag("div.proof", paragraphs)
