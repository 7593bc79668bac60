"""Errata as a LaTeX list for a referee's report. It needs amsmath and amssymb."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence

from theorycheck.audit.statuses import Audit
from theorycheck.outputs import LATEX_COMMENT, sealed
from theorycheck.reports.erratum_view import Block, ErratumView, Formula
from theorycheck.reports.inline_math import prose_to_latex
from theorycheck.reports.notation_key import Entry

FIRST_LINE = r"% Made by theorycheck. Needs \usepackage{amsmath,amssymb}."
GROUPS = {"error": "Errors", "slip": "Slips that leave the results standing", "typo": "Typos"}

_OFTEN = 3
_LONG = 110  # In characters. A longer formula may be wider than the page.
_SIZED = re.compile(r"\\(left|right)(?![a-z.])")


def errata_latex(audits: Iterable[Audit]) -> str:
    """For each paper, its errors, slips and typos, with the witnesses and repairs that the kernel confirmed."""
    lines = [FIRST_LINE]
    for audit in audits:
        lines += ["", rf"\subsection*{{\raggedright Errata for {prose_to_latex(audit.paper.title)}}}"]
        lines += [prose_to_latex(audit.paper.note if audit.errata else "None is recorded.")]
        views = [ErratumView(finding, audit) for finding in audit.errata]
        common = _common(views)
        lines += ["", _key("Notation throughout", common)] if common else []
        for kind, heading in GROUPS.items():
            if own := [view for view in views if view.erratum.kind == kind]:
                lines += ["", rf"\subsubsection*{{{heading}}}", r"\begin{enumerate}\raggedright"]
                lines += [line for view in own for line in _item(view, common) if line]
                lines += [r"\end{enumerate}"]
    return sealed("\n".join(lines) + "\n", LATEX_COMMENT)


def _common(views: Sequence[ErratumView]) -> list[Entry]:
    """What several errata would each explain is said once, unless the name has another meaning in one of them."""
    uses = Counter(entry for view in views for entry in view.key)
    meanings = Counter(entry.name for entry in uses)
    common = (entry for entry, count in uses.items() if count >= _OFTEN and meanings[entry.name] == 1)
    return sorted(common, key=lambda entry: bool(entry.rest))


def _key(heading: str, entries: Iterable[Entry]) -> str:
    said = (_inline(each.latex) + (f" ({prose_to_latex(each.meaning)})" if each.meaning else "") for each in entries)
    return rf"\par{{\small\raggedright\lineskiplimit=2pt \lineskip=2pt \emph{{{heading}.}} {'; '.join(said)}.\par}}"


def _item(view: ErratumView, common: Container[Entry]) -> Iterator[str]:
    erratum = view.erratum
    yield rf"\item \textbf{{{prose_to_latex(': '.join(filter(None, [view.where, erratum.title])))}.}}"
    yield prose_to_latex(erratum.note)
    yield view.caveat and f"({view.caveat})"
    for blocks in filter(None, (*view.failures.values(), view.repair)):
        yield r"\par"
        yield from map(_block, blocks)
    if own := [entry for entry in view.key if entry not in common]:
        yield _key("Notation", own)
    yield rf"\par\emph{{Effect.}} {prose_to_latex(erratum.effect)}" if erratum.effect else ""


def _block(block: Block) -> str:
    if not isinstance(block, Formula):
        return "".join(_inline(part.latex) if isinstance(part, Formula) else prose_to_latex(part) for part in block)
    if len(block.latex) <= _LONG:
        return rf"\[ {block.latex} \]"
    # TeX breaks the lines of a paragraph's formula, and never those of a display.
    whole = _inline(rf"\displaystyle {block.latex}")
    return rf"\begin{{center}}\lineskiplimit=4pt \lineskip=4pt {whole}\end{{center}}"


def _inline(latex: str) -> str:
    """No line breaks between brackets that grow with their contents, so a long formula gets those of one size."""
    is_rigid = len(latex) > _LONG and r"\left." not in latex
    return "$" + (_SIZED.sub(lambda size: rf"\Big{size[1][0]}", latex) if is_rigid else latex) + "$"
