"""A paper file to start from: a small example, or the paper that a draft makes."""

import json
from collections.abc import Iterator, Mapping

from theorycheck.audit.excerpts import Excerpt
from theorycheck.audit.model import Statement, WrittenStep
from theorycheck.audit.paper import Paper
from theorycheck.audit.runner import Settings
from theorycheck.audit.scope import LISTS, Symbol
from theorycheck.drafts.auditing import audit
from theorycheck.drafts.walk import Draft
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import Expr, fresh, node
from theorycheck.syntax.operators import is_unknown, unknown_name
from theorycheck.syntax.traversal import rebuild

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
_HEAD = (
    "theorycheck = 1",
    "",
    "# Read from a draft: check each claim and its hypotheses against the text.",
    "[symbols]",
)

# What a declaration says of a symbol: its name in the draft, whether it is an integer, and how an opaque one is spelt.
Declaration = tuple[str, bool, str]


def starter(draft: Draft, settings: Settings) -> str:
    """The paper file whose statements have the statuses that `audit` gives those of the draft."""
    return paper_file(audit(draft, settings).audit.paper)


def paper_file(paper: Paper) -> str:
    """The text of a paper that was made from a draft."""
    statements = paper.statements.values()
    symbols = [symbol for statement in statements for step in statement.steps for symbol in step.scope.symbols.values()]
    names = _names(symbols)
    lines = [*_HEAD, *sorted(_declared(declaration, name) for declaration, name in names.items())]
    for statement in statements:
        lines += _statement(statement, names)
    return "\n".join(lines) + "\n"


def _quoted(text: str) -> str:
    return (
        f"'{text}'"
        if text.isprintable() and "'" not in text
        else json.dumps(text, ensure_ascii=False).replace("\x7f", " ")
    )


def _declaration(symbol: Symbol) -> Declaration:
    return symbol.name, symbol.integer, symbol.latex if symbol.opaque else ""


def _names(symbols: list[Symbol]) -> dict[Declaration, Expr]:
    """A file declares a symbol once, so a letter that is an integer only in some steps gets a second name."""
    names: dict[Declaration, Expr] = {}
    taken, seen = {symbol.name for symbol in symbols}, set[str]()
    for declaration in dict.fromkeys(map(_declaration, symbols)):
        letter = declaration[0]
        names[declaration] = fresh(letter, taken if letter in seen else ())
        taken.add(names[declaration].name)
        seen.add(letter)
    return names


def _declared(declaration: Declaration, name: Expr) -> str:
    _, is_integer, latex = declaration
    keys = ["integer = true"] if is_integer else []
    keys += ["opaque = []", f"latex = {_quoted(latex)}"] if latex else []
    return f"{name} = {{ {', '.join(keys)} }}" if keys else f"{name} = {{}}"


def _statement(statement: Statement, names: Mapping[Declaration, Expr]) -> Iterator[str]:
    table, prose = f"{statement.kind}.{statement.id}", statement.conclusion
    assert prose
    yield from ("", f"[{table}]", f"title = {_quoted(statement.title)}", f"text = {_quoted(f'See {statement.place}.')}")
    yield f"skipped = {_quoted(prose.text)}"
    if prose.lemmas:
        yield f"lemmas = [{', '.join(_quoted(use.target) for use in prose.lemmas)}]"
    for step in statement.steps:
        yield from ("", f"[[{table}.steps]]", *_step(step, names))


def _step(step: WrittenStep, names: Mapping[Declaration, Expr]) -> Iterator[str]:
    yield from (f"id = '{step.id.partition('.')[2]}'", f"where = {_quoted(step.where)}")
    excerpt = step.excerpt
    assert excerpt
    if step.basis == "open" or excerpt.suspicion or excerpt.missing:
        yield f"open = {_quoted(_why_open(step.text, excerpt))}"
        # The claim may lack a fact of the text, and would then be refuted.
        yield from (f"# {line}" for line in _claim(step, names))
    else:
        yield from _claim(step, names)
    if step.basis == "skipped":
        yield f"skipped = {_quoted(step.text)}"
    if note := _note(excerpt):
        yield f"note = {_quoted(note)}"


def _why_open(reason: str, excerpt: Excerpt) -> str:
    reasons = (
        "it is a suspect" if excerpt.suspicion else reason,
        excerpt.edit and f"it is proved with `{excerpt.edit.new}` for `{excerpt.edit.old}`",
        excerpt.missing and f"it is proved if {excerpt.missing}",
    )
    return "; ".join(filter(None, reasons)) or "it was neither proved nor refuted"


def _note(excerpt: Excerpt) -> str:
    """Where the claim is not just what the draft says."""
    assumed = ", ".join(str(each.fact) for each in excerpt.assumed)
    notes = (
        f"The draft has `{excerpt.latex}`." if excerpt.written is None else "",
        assumed and f"The draft does not state {assumed}.",
        *(f"The step also needs {part.claim.statement}." for part in excerpt.parts),
    )
    return " ".join(filter(None, notes))


def _claim(step: WrittenStep, names: Mapping[Declaration, Expr]) -> Iterator[str]:
    values = {name: names[_declaration(symbol)] for name, symbol in step.scope.symbols.items()}
    for field in LISTS:
        if listed := sorted(step.scope.listed(field, step.scope.symbols)):
            yield f"{field} = [{', '.join(_quoted(values[name].name) for name in listed)}]"
    if step.claim:
        yield f"claim = {_quoted(_renamed(step.claim, values))}"
    if step.given:
        yield f"given = [{', '.join(_quoted(_renamed(hypothesis, values)) for hypothesis in step.given)}]"
    if step.depends:
        yield f"depends = [{', '.join(_quoted(values[name].name) for name in sorted(step.depends))}]"
    if step.is_stated:
        yield "stated = true"


def _renamed(relation: Relation, names: Mapping[str, Expr]) -> str:
    def rename(part: Expr) -> Expr:
        old = unknown_name(part.op)
        return node(names[old].name + part.op.removeprefix(old), *part.args) if is_unknown(part.op) else part

    return str(Relation(tuple(rebuild(side, rename) for side in relation.substitute(names).sides), relation.symbols))
