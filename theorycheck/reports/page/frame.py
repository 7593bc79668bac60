"""What every page has around its content: its policy, its styles and script, and its menu."""

from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from importlib.resources import files

from theorycheck import __version__
from theorycheck.outputs import HTML_COMMENT, sealed
from theorycheck.reports.markup import Content, Markup, join, tag
from theorycheck.reports.page.links import Links

_HEAD = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">"""
# Only the page's own script may run, and nothing may be fetched or sent.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'; script-src 'sha256-{}'"
_NO_FONT = (
    "This browser has no mathematics font, so formulas are drawn plainly, and special alphabets as bold. "
    "Installing one, such as Latin Modern Math or STIX Two Math, mends that."
)


def whole_page(title: str, content: Content) -> str:
    """The file. Its content can be read without its script, which filters steps and unfolds what a link points to."""
    style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "page.js"))
    policy = _POLICY.format(b64encode(sha256(script.encode()).digest()).decode())
    page = join(
        Markup(_HEAD),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("title", title),
        tag("link", rel="icon", href="data:,"),
        tag("style", Markup(style)),
        tag(
            "body",
            tag("p.no-font.quiet.small", _NO_FONT),
            tag("main", content),
            tag("footer", f"Made by theorycheck {__version__}."),
            tag("script", Markup(script)),
        ),
    )
    # A file's name may hold bytes that are no text.
    return sealed(f"{page}\n".encode(errors="replace").decode(), HTML_COMMENT)


def article(links: Links, opening: Content, sections: Mapping[str, Content]) -> Markup:
    """The opening and each section that is not empty, under a menu that stays in sight."""
    shown = {heading: body for heading, content in sections.items() if (body := join(content))}
    menu = (links.to_section(heading, heading) for heading in ("Top", *shown))
    theme = tag("button.theme.scripted", "◐", type="button", aria_label="Switch between light and dark")
    return tag(
        "article",
        tag("nav", tag("div", menu), theme, aria_label="Sections"),
        tag("header", opening, id=links.section("Top")),
        (tag("section", tag("h2", heading), body, id=links.section(heading)) for heading, body in shown.items()),
    )


def unfolder() -> Markup:
    """A button that opens or closes all the cards of its section."""
    return tag("button.unfold.scripted", "Open all", type="button")


def framed(page: str) -> str:
    """The page inside another, such as a notebook, whose styles it leaves alone."""
    inner = page.replace("<title>", '<base href="about:srcdoc"><title>', 1)
    return tag("div", tag("iframe", srcdoc=inner, title="theorycheck", style="width: 100%; height: 36rem; border: 0"))
