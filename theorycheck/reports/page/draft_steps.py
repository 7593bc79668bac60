"""One step of a draft: its verdict, which unfolds to the evidence, and the edit that mends it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile
from operator import eq

from theorycheck.audit.excerpts import Edit
from theorycheck.audit.outcomes import Outcome
from theorycheck.notation.tokens import Token, Tokens, commands, has, tokenize
from theorycheck.reports.markup import Markup, chip, tag
from theorycheck.reports.mathml import typeset
from theorycheck.reports.page.authors_latex import for_converter
from theorycheck.reports.page.links import Links
from theorycheck.reports.page.sources import Sources
from theorycheck.reports.page.steps import draft_step_body
from theorycheck.reports.step_view import StepView
from theorycheck.reports.terminal import shortened

_PIECE = re.compile(r"\\[A-Za-z]+|\\.|\d+|.", re.DOTALL)
_CONTEXT = 200
_PAIRS = {"(": ")", "[": "]", r"\{": r"\}", r"\lvert": r"\rvert", r"\lVert": r"\rVert", "{": "}"}
_TALL = commands("frac sum prod int binom")


def draft_step(outcome: Outcome, sources: Sources, links: Links) -> Markup:
    """The step beside its line. One that is flagged is unfolded, and quotes that line."""
    view, excerpt = StepView(outcome), outcome.step.excerpt
    assert excerpt
    source = None
    if view.is_flagged:
        source = edited(excerpt.edit, sources) if excerpt.edit else tag("pre", sources.line(outcome.step.place).strip())
    return tag(
        "details.step",
        tag("summary", chip(outcome.kind), " with assumptions" if outcome.is_proved and excerpt.assumed else None),
        tag("div.claim", saying(outcome)),
        tag("p", "It is proved with this edit to ", sources.span(excerpt.edit.place), ":")
        if source and excerpt.edit
        else None,
        source,
        draft_step_body(outcome, links),
        tag(
            "p.small.quiet",
            excerpt.where,
            " · " * bool(excerpt.where),
            links.to_step(outcome.step, "link to this step"),
        ),
        id=links.anchor(outcome.step.id),
        data_kind=outcome.kind,
        **({"open": ""} if view.is_flagged else {}),
    )


def saying(outcome: Outcome) -> Markup:
    """The step's two sides and its sign, as they were read."""
    assert outcome.step.excerpt
    written = outcome.step.excerpt.latex
    latex = for_converter(_with_tall_brackets(tokenize(written)), "({})".format)
    return (latex and typeset(latex)) or tag("code", written)


def _with_tall_brackets(tokens: Tokens) -> list[Token]:
    """Reading drops the sizes of brackets, so those around a fraction or a sum get them back."""
    sized: list[Token] = []
    opened: list[int] = []
    for token in tokens:
        if token.text in _PAIRS.values() and opened:
            start = opened.pop()
            if token.text == _PAIRS[sized[start].text] != "}" and has(sized[start:], _TALL):
                sized.insert(start, token.said(r"\left"))
                sized.append(token.said(r"\right"))
        opened += [len(sized)] * (token.text in _PAIRS)
        sized.append(token)
    return sized


def edited(edit: Edit, sources: Sources) -> Markup:
    """The line of the source, with what goes struck out and what comes marked. No command is cut in two."""
    before, found, after = sources.line(edit.place).partition(edit.old)
    old, new = _PIECE.findall(edit.old), _PIECE.findall(edit.new)
    start = _alike(old, new)
    end = _alike(old[start:][::-1], new[start:][::-1])
    gone, come = ("".join(pieces[start : len(pieces) - end]) for pieces in (old, new))
    before, after = before * bool(found) + "".join(old[:start]), "".join(old[len(old) - end :]) + after
    change = tag("del", gone) if gone else None, tag("ins", come) if come else None
    return tag("pre", shortened(before.lstrip(), _CONTEXT), change, shortened(after, _CONTEXT))


def _alike(first: Sequence[str], second: Sequence[str]) -> int:
    """The number of pieces with which both start."""
    return sum(takewhile(bool, map(eq, first, second)))
