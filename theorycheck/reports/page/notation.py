"""What a paper's symbols and definitions mean: those of the whole paper, and then those of each of its files."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from theorycheck.audit.model import Statement
from theorycheck.audit.scope import Scope
from theorycheck.audit.statuses import Audit
from theorycheck.reports import notation_key
from theorycheck.reports.markup import Content, Markup, card, formula, join, mathml, prose, separated, tag
from theorycheck.reports.page.links import Links


def key_list(entries: Iterable[tuple[str, Markup]]) -> Markup:
    """Each name or equation, which is in LaTeX, with its meaning."""
    return tag(
        "ul.key",
        (tag("li", mathml(latex), tag("span.quiet", ":\u2002", text) if text else None) for latex, text in entries),
    )


def to_notation(statement: Statement, links: Links) -> Markup:
    """A link to the notation of the statement's file."""
    return links.to(statement.place.path.stem, "notation", "its notation")


def notation_section(audit: Audit, links: Links) -> Markup:
    """A name may mean one thing in one file and another in the next, so each file has its own list."""
    paper, by_file = audit.paper, defaultdict[Path, list[Statement]](list)
    for statement in map(paper.statements.__getitem__, links.titles):
        by_file[statement.place.path].append(statement)
    claims = (outcome.claim for outcome in audit.verification.steps if outcome.claim)
    used = (relation for claim in claims for relation in (claim.statement, *claim.given))
    shared = dict(_entries(paper.scope)) | {each.latex: prose(each.meaning) for each in notation_key.of_functions(used)}
    cards = [_card("Throughout", key_list(shared.items()), links.anchor("", "notation"))] if shared else []
    for path, statements in by_file.items():
        scopes = dict.fromkeys(
            each.scope for statement in statements for each in (statement, paper.repaired[statement.id])
        )
        own = {latex: text for scope in scopes for latex, text in _entries(scope) if shared.get(latex) != text}
        titles = [prose(links.titles[each.id]) for each in statements]
        name = join("In ", separated(titles[:3], "; "), f"; and {len(titles) - 3} more" if titles[3:] else None)
        rest = (
            tag("p.quiet", links.to("", "notation", "The notation of the whole paper"), " holds too.")
            if shared
            else None
        )
        cards.append(_card(name, (key_list(own.items()), rest), links.anchor(path.stem, "notation")))
    return join(cards)


def _card(name: Content, content: Content, anchor: str) -> Markup:
    return card(tag("span.name", name), content, id=anchor)


def _entries(scope: Scope) -> Iterator[tuple[str, Markup]]:
    for symbol in scope.symbols.values():
        sorts = [*["integer"] * symbol.integer, *(sort.removesuffix("s") for sort in sorted(symbol.listed))]
        ranges = (formula(hypothesis, scope) for hypothesis in symbol.given)
        if about := separated(filter(None, [prose(symbol.meaning), *sorts, *ranges]), "; "):
            yield notation_key.of_symbol(symbol, scope).latex, about
    for definition in scope.definitions.values():
        yield notation_key.of_definition(definition, scope).latex, prose(definition.meaning)
