"""A paper file to start from: a small example, or the steps that a draft puts forward."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from theorycheck.drafts.doubts import subject_matter
from theorycheck.drafts.draft import Draft, Heading
from theorycheck.drafts.hypotheses import claim_of
from theorycheck.drafts.steps import Step

EXAMPLE = """\
theorycheck = 1

# Declare each variable once, with the hypotheses that hold wherever it appears.
[symbols]
x = { given = 'x >= 0' }
n = { integer = true, given = 'n >= 1' }

# A statement with one claim. Formulas may be LaTeX: '\\log(1+x) \\le x'.
[lemma.1]
claim = 'log(1 + x) <= x'

# A statement whose proof is a chain. Its claim is the relation between the ends.
[theorem.1]
start = 'n*log(1 + x/n)'
steps = [
  { is = '<= n*(x/n)', using = [{ use = 'lemma-1', with = { x = 'x/n' } }] },
  { is = '== x' },
]
"""
_KINDS = ("lemma", "proposition", "theorem", "corollary", "remark", "definition", "fact")


def starter(draft: Draft) -> str:
    """A paper file with a step for each comparison of the draft. What was not read or is no algebra stays open."""
    by_statement: defaultdict[str, list[Step]] = defaultdict(list)
    for step in draft.steps:
        by_statement[step.statement].append(step)
    lines = [
        "theorycheck = 1",
        "",
        "# Read from a draft: check each claim and its hypotheses against the text.",
        "[symbols]",
    ]
    lines += _symbols(draft.steps)
    text = Heading("", "Running text", draft.steps[0].place) if "" in by_statement else None
    for heading in filter(None, (*draft.statements, text)):
        if steps := by_statement[heading.id]:
            lines += _statement(heading, steps)
    return "\n".join(lines) + "\n"


def _quoted(text: str) -> str:
    return (
        f"'{text}'"
        if text.isprintable() and "'" not in text
        else json.dumps(text, ensure_ascii=False).replace("\x7f", " ")
    )


def _symbols(steps: Sequence[Step]) -> Iterator[str]:
    """A variable is an integer only if it is one in every step, since a symbol is declared once for the file."""
    whole: dict[str, bool] = {}
    latex: dict[str, str] = {}
    for setting in filter(None, (step.setting for step in steps)):
        claim = claim_of(setting.relation, setting.hypotheses)
        whole |= {name: whole.get(name, True) and name in claim.integers for name in claim.variables}
        latex |= {quantity.name: quantity.latex for quantity in setting.opaque}
    for name in sorted(whole):
        keys = f"opaque = true, latex = {_quoted(latex[name])}" if name in latex else "integer = true" * whole[name]
        yield f"{name} = {{ {keys} }}" if keys else f"{name} = {{}}"


def _statement(heading: Heading, steps: list[Step]) -> Iterator[str]:
    kind = next((kind for kind in _KINDS if heading.title.lower().startswith(kind)), "remark")
    table = f"{kind}.{re.sub(r'[^a-z0-9]+', '-', heading.id) or 'text'}"
    yield from ("", f"[{table}]", f"title = {_quoted(heading.title)}")
    yield f"text = {_quoted(f'See {heading.place}.')}"
    yield "open = 'Nothing checks the prose that joins these steps.'"
    for number, step in enumerate(steps, 1):
        yield from ("", f"[[{table}.steps]]", f"id = 'step-{number}'", f"where = 'line {step.place.line}'")
        if step.setting is None:
            yield f"open = {_quoted(f'Not read: {step.reason}.')}"
            continue
        if not step.is_asserted:
            yield "open = 'The text names it as a condition, and does not claim it.'"
            continue
        claim = claim_of(step.setting.relation, step.setting.hypotheses)
        left, right = claim.statement.sides
        text = f"abs({left} - ({right})) > 0" if claim.statement.symbols == ("!=",) else str(claim.statement)
        yield f"claim = {_quoted(text)}"
        if claim.given:
            yield f"given = [{', '.join(_quoted(str(hypothesis)) for hypothesis in claim.given)}]"
        if subject_matter(step.setting):
            yield "open = 'A fact about a quantity that has no formula here.'"
