"""The words that a page uses in a sense of its own."""

from collections.abc import Mapping

from theorycheck.reports.audit import MEANINGS
from theorycheck.reports.markup import Markup, chip, join, tag
from theorycheck.reports.page.links import Links

_KERNEL = {
    "kernel": "The small program that checks each proof and each counterexample, in exact or interval arithmetic. "
    "A search proposes them, and only the kernel's check gives a verdict.",
}
_VERDICTS = {
    "proved": "The kernel has checked a proof for all the values that the hypotheses allow.",
    "refuted": "False: the kernel has checked an exact point that meets the hypotheses and fails the claim.",
    "undefined": "At an exact point that meets the hypotheses, a side has no value.",
    "vacuous": "Of a step: its hypotheses contradict each other, so it says nothing.",
    "unknown": "Neither proved nor refuted. It may be true or false.",
}
OF_PAPERS = {
    "Words": {
        **_KERNEL,
        "step": "One equation or inequality of a proof, or one appeal to a source or to an argument in words.",
        "connection": "A small claim that joins steps: that a lemma's hypotheses hold where it is used, that cases "
        "cover all values, or that a chain gives its ends. Only those that are not proved are listed.",
        "repeat": "A step that only says again what another step or a fact that it uses says. It is not counted.",
        "beyond the paper": "Added by whoever wrote the paper file. The paper's authors do not claim it.",
        "holds as amended": "The statement follows once its errata are applied. Its card marks what they change.",
        "axiom": "A standard fact about a special function or a law, which the kernel takes without proof.",
    },
    "Steps": {
        **_VERDICTS,
        "cited": "Taken from the source that is named. Nothing checks it.",
        "argued": "An argument in words. Nothing checks it.",
        "skipped": "Not checked, for the reason shown.",
    },
    "Statements": MEANINGS,
    "Errata": {
        "error": "The gravest kind, as the paper file judges it. It may change a statement.",
        "slip": "A fault that every result survives.",
        "typo": "A fault of writing.",
        "confirmed": "The kernel has checked the counterexample.",
        "not confirmed": "The paper file says that something is false, and the kernel did not refute it.",
        "unchecked": "There is no formula for the kernel to refute.",
    },
}
OF_BOUNDS = {
    "Bounds": {
        "tight": "Within a factor 2 of the true quantity.",
        "loose": "On the right side of the true quantity, and more than a factor 2 from it.",
        "vacuous": "Of a bound: no better than the trivial one, such as 1 for a probability.",
        "violated": "The true quantity is on the wrong side of the bound, beyond the error of its measurement.",
        "too-fast": "The constant that the bound needs keeps growing, so no one constant seems to serve.",
        "fitted": "The bound has a constant with no stated value, so the best one for these points was put in. That "
        "value is not proved, and being tight with it says nothing of the constant that a proof gives.",
    }
}
OF_DRAFTS = {
    "Words": {
        **_KERNEL,
        "step": "One relation sign that the draft claims, with the formulas on its two sides.",
        "assumed": "A customary range, such as that a count is at least 1, which a proof needs and the text omits.",
    },
    "Steps": {
        **_VERDICTS,
        "suspect": "A guess. It looks like a slip, but it may rest on a fact that was missed.",
        "question": "It fails as it was read, perhaps only for want of something that the author assumed.",
        "skipped": "Not checked, for the reason shown. It may be true or false.",
    },
    "Statements": {
        "conditional": "None of its steps failed or was left open. Skipped steps and the prose are not checked.",
        "gap": "One of its steps, or of a statement that it refers to, is false or unsettled. It may still be true.",
        "false": "What it states is itself refuted.",
    },
}


def terms_section(groups: Mapping[str, Mapping[str, str]]) -> Markup:
    """Each group of terms under its heading. The script shows a term's meaning wherever its chip is pointed at."""
    return join(
        (
            tag("h3", heading),
            tag(
                "dl.terms",
                (
                    (tag("dt", term if heading == "Words" else chip(term)), tag("dd", text))
                    for term, text in terms.items()
                ),
            ),
        )
        for heading, terms in groups.items()
    )


def pointer(links: Links) -> Markup:
    """A sentence that leads to the terms."""
    return join("The words used here are explained under ", links.to_section("Terms", "Terms"), ".")
