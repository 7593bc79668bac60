"""The bar that lists only some of the steps. The script hides each other step, and each `holder` that has none left."""

from collections import Counter
from collections.abc import Iterable

from theorycheck.audit.outcomes import FAILURES, Outcome
from theorycheck.reports.drafts import STEP_KINDS
from theorycheck.reports.markup import Content, Markup, tag
from theorycheck.reports.page.links import Links

KINDS = (*STEP_KINDS, "cited", "argued")
_GROUPS = {"false": FAILURES, "not proved": tuple(kind for kind in KINDS if kind != "proved")}


def filtered(outcomes: Iterable[Outcome], links: Links, content: Content, more: Content = None) -> Markup:
    """The content, which has a row for each of the outcomes, under the bar. `to_kind` links to each of its choices."""
    counts = Counter(outcome.kind for outcome in outcomes)
    groups = {name: kinds for name, kinds in _GROUPS.items() if sum(map(bool, map(counts.get, kinds))) > 1}
    choices = groups | {kind: (kind,) for kind in KINDS if counts[kind]}
    options = (
        tag("option", f"{name} ({sum(counts[kind] for kind in kinds)})", value=" ".join(kinds))
        for name, kinds in choices.items()
    )
    bar = tag(
        "div.filter.scripted",
        tag("select", tag("option", f"all steps ({counts.total()})", value=""), options, aria_label="Verdict"),
        tag("input", type="search", placeholder="Search the steps", aria_label="Search the steps"),
        more,
        tag("output"),
        role="search",
    )
    anchors = (tag("span", id=links.anchor(name, "show"), data_show=" ".join(kinds)) for name, kinds in choices.items())
    return tag("div.filtered", anchors, bar if counts else None, content)


def to_kind(kind: str, links: Links, *content: Content) -> Markup:
    """A link that lists only the steps of this kind."""
    return links.to(kind, "show", content)
