"""Statements and their steps, from tables."""

import re
from collections.abc import Iterator
from dataclasses import replace

from theorycheck.audit.model import ASSUMPTION, CONCLUSION, STATEMENT_KINDS, UNCHECKED, Statement, Use, WrittenStep
from theorycheck.audit.scope import LISTS, Scope
from theorycheck.audit.transitivity import composition
from theorycheck.errors import InputError
from theorycheck.papers.declarations import check_symbol, read_given, with_lists
from theorycheck.papers.formulas import Formulas
from theorycheck.papers.guidance import check_id, read_hidden, read_seconds, read_uses
from theorycheck.syntax.asymptotic import has_order
from theorycheck.syntax.claim import EQUIVALENT, Relation
from theorycheck.syntax.expr import Expr
from theorycheck.toml_tables import Table

_BASES = (*UNCHECKED, "open")
DERIVATION_KEYS = ("claim", "using", "cases", "lemmas", "hide", "depends", "seconds", "unfold", *_BASES)

_STEP_KEYS = ("id", "where", "note", "given", "assumes", "start", "chain", "stated", "beyond", *DERIVATION_KEYS, *LISTS)
_LINK_KEYS = (
    "id",
    "is",
    "where",
    "note",
    "assumes",
    "using",
    "lemmas",
    "hide",
    "depends",
    "seconds",
    "unfold",
    "beyond",
    *_BASES,
)
_STATEMENT_KEYS = ("title", "text", "given", "assumes", "beyond", "start", "steps", *DERIVATION_KEYS, *LISTS)
_LETTERED = re.compile(r"[A-Za-z]\.\d.*")
_SIGN = re.compile(r"[<>=~!]+|[≤≥≲≳≍⩽⩾∼]|\\(?:[lg]eq?|[lg]eqslant|[lg]t|lesssim|gtrsim|asymp|sim)(?![A-Za-z])")


def statement_id(kind: str, key: str) -> str:
    """The id of [kind.key]. A number such as 6, 19.2 or A.1 needs its kind, and has dashes for its dots."""
    return f"{kind}-{key.replace('.', '-')}" if key[:1].isdigit() or _LETTERED.fullmatch(key) else key


def statement_tables(file: Table) -> Iterator[tuple[str, str, Table]]:
    """The kind, the key and the table of each statement of a file."""
    for kind in STATEMENT_KINDS:
        for key in file.table(kind):
            yield from ((kind, *found) for found in _numbered(key, file.table(kind).table(key)))


def _numbered(key: str, table: Table) -> Iterator[tuple[str, Table]]:
    """To TOML, [lemma.19.2] is a table within [lemma.19], which need not be a statement itself."""
    inner = [name for name in table if name[:1].isdigit() and isinstance(table.values[name], dict)]
    own = {name: value for name, value in table.values.items() if name not in inner}
    if own or not inner:
        yield key, replace(table, values=own)
    for name in inner:
        yield from _numbered(f"{key}.{name}", table.table(name))


def read_statement(kind: str, key: str, table: Table, scope: Scope) -> Statement:
    """The statement [kind.key]."""
    if kind == ASSUMPTION:
        return _assumption(check_id(key, table), table, scope)
    table.allow(*_STATEMENT_KEYS, *(["source"] if kind == "cited" else []))
    name = check_id(statement_id(kind, key), table)
    scope = with_lists(table, scope)
    conclusion = read_conclusion(name, table, scope)
    if "start" in table:
        _refuse_on_chain(table, "cases", *_BASES)
        chain = replace(_chain(replace(conclusion, id=name), table, "steps"), id=f"{name}.chain")
        steps: tuple[WrittenStep, ...] = (chain,)
        using = (Use(chain.id, table.place()), *conclusion.using)
        conclusion = replace(conclusion, claim=conclusion.claim or chain.claim, using=using)
    else:
        steps = read_steps(name, table, scope)
        if conclusion.claim and steps and not (steps[-1].given or "using" in table or "cases" in table):
            conclusion = replace(conclusion, using=(Use(steps[-1].id, table.place()),))
    if kind == "cited":
        conclusion = replace(conclusion, basis="cited", text=table.text("source"))
    elif conclusion.claim is None and conclusion.basis == "claimed" and ("text" in table or not steps):
        raise table.error(
            f"nothing derives the statement of {name}: give it a 'claim', or say why it holds in 'argued'"
        )
    is_bare = conclusion.claim is None and conclusion.basis == "claimed" and not conclusion.using
    return Statement(
        name,
        kind,
        table.text("title", key if kind == "cited" else f"{kind.capitalize()} {key}"),
        table.place(),
        scope,
        table.text("text", ""),
        read_given(table, scope),
        table.texts("assumes"),
        steps,
        None if is_bare else conclusion,
        table.flag("beyond"),
    )


def _assumption(name: str, table: Table, scope: Scope) -> Statement:
    """A hypothesis on the paper's model, with the formulas that it amounts to."""
    table.allow("text", "claims")
    claims = []
    for claim in table.tables("claims"):
        claim.allow("id", "given", "claim", "note")
        passage = _passage(f"{name}.{check_id(claim.text('id'), claim)}", claim, scope)
        if not (passage.claim and scope.particular(scope.names([passage.claim]))):
            raise claim.error("it needs a 'claim' about a part of the model; other hypotheses go under 'given'")
        claims.append(replace(passage, basis=ASSUMPTION, text=table.text("text")))
    return Statement(name, ASSUMPTION, name, table.place(), scope, table.text("text"), (), (name,), tuple(claims), None)


def read_conclusion(statement: str, table: Table, scope: Scope) -> WrittenStep:
    """The last step of a statement, whose keys stand in the statement's own table."""
    return replace(_passage(f"{statement}.{CONCLUSION}", table, scope), given=(), assumes=())


def read_steps(statement: str, table: Table, scope: Scope) -> tuple[WrittenStep, ...]:
    """The steps that a table lists. One without an id is numbered."""
    steps = []
    for number, step in enumerate(table.tables("steps"), 1):
        if "is" in step:
            raise step.error("'is' continues a chain: list it under a step's 'chain', or give the statement a 'start'")
        step.allow(*_STEP_KEYS)
        passage = _passage(f"{statement}.{check_id(step.text('id', str(number)), step)}", step, with_lists(step, scope))
        if "start" in step or "chain" in step:
            _refuse_on_chain(step, "claim", "cases", "stated", *_BASES)
            passage = _chain(passage, step, "chain")
        elif passage.claim is None and passage.basis == "claimed":
            raise step.error("a step needs a 'claim', a 'start' and a 'chain', or one of 'cited', 'argued' and 'open'")
        steps.append(passage)
    return tuple(steps)


def read_link(left: Expr, table: Table, key: str, scope: Scope) -> Relation:
    """The comparison of `left` with what follows the relation sign under the key."""
    dollars, sign, formula = split_link(table, key)
    link = Formulas(scope).read(f"{dollars}0 {sign}{formula}", table.place(key))
    if not (isinstance(link, Relation) and len(link.symbols) == 1 and link.symbols != ("!=",) and not link.is_limit):
        raise _bad_link(table, key)
    return Relation((left, link.sides[1]), link.symbols)


def split_link(table: Table, key: str) -> tuple[str, str, str]:
    """The link under the key as written: any dollar signs that open it, its relation sign, and its formula."""
    text = table.text(key)
    dollars = "$" * (len(text) - len(text.lstrip("$")))
    text = text.removeprefix(dollars).lstrip()
    sign = _SIGN.match(text)
    if sign is None:
        raise _bad_link(table, key)
    return dollars, sign[0], text[sign.end() :]


def _bad_link(table: Table, key: str) -> InputError:
    return table.error(f"a link is one relation sign and a formula, such as {key} = '<= 2*x'", key)


def relinked(chain: WrittenStep, links: list[WrittenStep]) -> WrittenStep:
    """The chain with these links, each starting where the one before it ends, and with the relation of its ends."""
    claims = [link.claim for link in links if link.claim]
    sides = [claims[0].sides[0], *(claim.sides[1] for claim in claims)]
    joined = tuple(
        replace(link, claim=Relation((left, claim.sides[1]), claim.symbols))
        for link, claim, left in zip(links, claims, sides, strict=False)
    )
    symbol = composition([claim.symbols[0] for claim in claims])
    if symbol == EQUIVALENT and has_order(sides[-1]):
        symbol = "=="
    return replace(chain, links=joined, claim=Relation((sides[0], sides[-1]), (symbol,)))


def _refuse_on_chain(table: Table, *keys: str) -> None:
    for key in keys:
        if key in table:
            raise table.error(f"a chain cannot have '{key}'; put it on a link or on a step of its own", key)


def _chain(chain: WrittenStep, table: Table, key: str) -> WrittenStep:
    start, links = Formulas(chain.scope).expr(table, "start"), []
    for number, link in enumerate(table.tables(key), 1):
        link.allow(*_LINK_KEYS)
        passage = _passage(f"{chain.id}.{check_id(link.text('id', str(number)), link)}", link, chain.scope)
        links.append(replace(passage, claim=read_link(start, link, "is", chain.scope)))
    if any(map(has_order, [start, *(link.claim.sides[1] for link in links[:-1] if link.claim)])):
        raise table.error("O() can only end a chain, since no two of them are the same; use <~ before that", "start")
    if not links:
        raise table.error(f"a 'start' needs links under '{key}', such as {{ is = '<= 2*x' }}", "start")
    return relinked(chain, links)


def _passage(name: str, table: Table, scope: Scope) -> WrittenStep:
    bases = [basis for basis in _BASES if basis in table]
    if len(bases) + ("cases" in table) > 1:
        raise table.error("a step has only one of 'cited', 'argued', 'skipped', 'open' and 'cases'")
    if table.flag("unfold") and any(key in table for key in (*UNCHECKED, "cases", "hide", "start")):
        raise table.error("only a step or a link that is decided as it stands can 'unfold'", "unfold")
    if "cases" in table and "claim" not in table:
        raise table.error("'cases' needs the 'claim' that holds in each of them", "cases")
    depends = frozenset(check_symbol(symbol, table, "depends", scope) for symbol in table.texts("depends"))
    return WrittenStep(
        name,
        table.place(),
        scope,
        Formulas(scope).relation(table, "claim") if "claim" in table else None,
        read_given(table, scope),
        read_uses(table, "using", scope),
        read_uses(table, "cases", scope),
        lemmas=read_uses(table, "lemmas", scope),
        hide=read_hidden(table, scope),
        assumes=table.texts("assumes"),
        depends=depends,
        seconds=read_seconds(table),
        basis=bases[0] if bases else "claimed",
        text=table.text(bases[0]) if bases else "",
        where=table.text("where", ""),
        note=table.text("note", ""),
        is_stated=table.flag("stated"),
        unfolds=table.flag("unfold"),
        beyond=table.flag("beyond"),
    )
