"""The pages in Chromium and in Firefox, wide and narrow."""

import shutil
import subprocess

import pytest

from tests.reports.browsers import Chromium, Firefox, launched, program_of
from theorycheck.reports.page import framed

ALL = "[...document.querySelectorAll({!r})]".format
VISIBLE_STEPS = ALL(".step") + ".filter(step => step.checkVisibility()).map(step => step.id)"
BRIGHTNESS = "Math.max(...getComputedStyle(document.body).backgroundColor.match(/\\d+/g))"
# Whether the element is drawn where the reader looks, and is not behind the menu or the filter.
IS_IN_SIGHT = """(element => {{
  const box = element.getBoundingClientRect();
  return element.checkVisibility() && element.contains(document.elementFromPoint(box.left + 20, box.top + 8));
}})(document.getElementById({!r}))""".format


def browser_of(kind, folder):
    if not program_of(kind):
        pytest.skip(f"{kind.programs[0]} is not installed")
    return launched(kind, folder, is_dark=True)


@pytest.fixture(scope="module", params=[Chromium, Firefox], ids=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    with browser_of(request.param, tmp_path_factory.mktemp("browser")) as running:
        yield running


def choose(browser, kinds):
    browser.run(f"(box => (box.value = {kinds!r}, box.dispatchEvent(new Event('change'))))({ALL('select')}[0])")


def follow(browser, anchor):
    browser.run(f"{ALL('a')}.find(link => link.getAttribute('href') === '#{anchor}').click()")


@pytest.mark.parametrize("width", [390, 1280])
def test_nothing_overflows_or_is_fetched_and_all_is_large_enough(browser, paper_page, draft_page, width):
    for page in (draft_page, paper_page):
        browser.open(page, width)
        browser.run(ALL("details, .sources") + ".forEach(each => each.open = each.checked = true)")
        assert browser.run("document.documentElement.scrollWidth <= document.documentElement.clientWidth")
        above, below = browser.run(f"[...{ALL('mfrac')}[0].children].map(part => part.getBoundingClientRect())")
        assert above["bottom"] <= below["top"]
        browser.run("scrollTo(0, 1500)")
        assert browser.run(ALL("nav a") + ".every(a => a.getBoundingClientRect().right < innerWidth)")
        assert browser.run(ALL("nav") + "[0].getBoundingClientRect().top") == 0
        assert [url for url in browser.requests() if not url.startswith(("data:", page.as_uri()))] == []
        assert browser.errors() == []
    scales = browser.run(ALL("img") + ".map(image => image.width / image.naturalWidth)")
    assert len(scales) == 2 and min(scales) > 0.85
    assert len(set(browser.run(ALL(".graph rect") + ".map(box => getComputedStyle(box).fill)"))) == 3
    assert browser.run(ALL(".constants tbody th") + ".every(name => name.getBoundingClientRect().width > 250)")


def test_steps_are_filtered_by_verdict_and_from_the_keyboard_by_text(browser, paper_page):
    browser.open(paper_page, 1280)
    assert browser.run(VISIBLE_STEPS) == []
    choose(browser, "refuted")
    assert browser.run(VISIBLE_STEPS) == ["lemma-1.square", "theorem-1.counterexample.small"]
    browser.press("/", *"binom")
    browser.wait_for(VISIBLE_STEPS + ".join() === 'theorem-1.counterexample.small'")
    assert browser.run(ALL("output") + "[0].value").startswith("1 of ")
    assert browser.errors() == []


@pytest.mark.parametrize("width", [390, 1280])
def test_a_link_opens_what_is_folded_or_filtered_out(browser, paper_page, width):
    browser.open(paper_page, width, "#lemma-1.wide")
    browser.wait_for(IS_IN_SIGHT("lemma-1.wide"))
    for _ in range(2):  # The second time, the address does not change.
        choose(browser, "cited")
        assert browser.run(VISIBLE_STEPS) == ["lemma-4.conclusion"]
        follow(browser, "lemma-1.square")
        browser.wait_for(IS_IN_SIGHT("lemma-1.square"))
    follow(browser, "constant:better")
    browser.wait_for(IS_IN_SIGHT("constant:better"))
    follow(browser, "show:argued")
    browser.wait_for(VISIBLE_STEPS + ".join() === 'theorem-1.conclusion'")


def test_a_drafts_lines_are_filtered_and_show_their_source(browser, draft_page):
    lines = ALL(".line") + ".filter(line => line.checkVisibility()).map(line => line.id)"
    browser.open(draft_page, 390)
    choose(browser, "suspect")
    assert browser.run(lines) == ["line:more/part.tex:6"]
    assert not browser.run(ALL(".source") + ".some(source => source.checkVisibility())")
    browser.run(ALL(".sources") + "[0].click()")
    assert browser.run(ALL(".source") + ".some(source => source.checkVisibility())")
    choose(browser, "")
    parts = browser.run(ALL("[id='line:17'] .display math") + ".map(part => part.getBoundingClientRect())")
    assert parts[-1]["left"] < parts[0]["right"], "a long formula wraps"
    choose(browser, "suspect")
    follow(browser, "line:8")
    browser.wait_for(IS_IN_SIGHT("line:8"))
    choose(browser, "refuted")
    browser.run("location.hash = '#line:more/part.tex:7'")
    browser.wait_for(IS_IN_SIGHT("line:more/part.tex:6"))


def test_the_theme_follows_the_system_and_the_keyboard_switches_it(browser, draft_page):
    browser.open(draft_page, 1280)
    assert browser.run(BRIGHTNESS) < 50
    browser.run(ALL("nav a") + ".at(-1).focus()")
    browser.press("Tab", "Enter")
    assert browser.run(BRIGHTNESS) == 255


def test_in_a_notebook_links_stay_within_the_frame(browser, paper_page, tmp_path):
    (tmp_path / "notebook.html").write_text(
        f"<!DOCTYPE html><meta charset=utf-8>{framed(paper_page.read_text('utf-8'))}", "utf-8"
    )
    browser.open(tmp_path / "notebook.html", 1280)
    browser.run("frames[0].document.querySelector('a[href=\"#theorem-1\"]').click()")
    browser.wait_for("frames[0].document.getElementById('theorem-1').open")
    assert browser.run("location.hash") == ""


def test_it_can_be_read_without_its_script(browser, paper_page, tmp_path):
    html = paper_page.read_text("utf-8")
    (tmp_path / "plain.html").write_text(html[: html.index("<script>")], "utf-8")
    browser.open(tmp_path / "plain.html", 390)
    browser.run(ALL("summary") + ".forEach(each => each.parentElement.open || each.click())")
    assert browser.run(VISIBLE_STEPS) == browser.run(ALL(".step") + ".map(step => step.id)") != []
    assert not browser.run(ALL("button, select") + ".some(control => control.checkVisibility())")


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_in_print_the_errata_are_unfolded_and_the_controls_are_gone(browser, paper_page):
    browser.open(paper_page, 1280)
    browser.run(ALL(".erratum") + ".forEach(card => card.open = false)")
    printed = subprocess.run(["pdftotext", "-", "-"], input=browser.pdf(), capture_output=True, check=True).stdout
    assert b"The share may be small" in printed and b"Open all" not in printed


@pytest.mark.skipif(not shutil.which("fc-match"), reason="fontconfig is not installed")
def test_without_a_mathematics_font_letters_are_set_in_an_ordinary_one(paper_page, tmp_path, monkeypatch):
    font = subprocess.run(["fc-match", "-f", "%{file}", "sans-serif"], capture_output=True, text=True).stdout
    (tmp_path / "fonts").mkdir()
    shutil.copy(font, tmp_path / "fonts")
    (tmp_path / "fonts.conf").write_text(
        f"<fontconfig><dir>{tmp_path}/fonts</dir><cachedir>{tmp_path}</cachedir></fontconfig>"
    )
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "fonts.conf"))
    with browser_of(Chromium, tmp_path) as browser:
        browser.open(paper_page, 1280)
        assert browser.run(ALL(".no-font") + "[0].checkVisibility()")
        assert browser.run(ALL("mi") + ".every(letter => letter.getAttribute('mathvariant') === 'normal')")
