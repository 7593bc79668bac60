"""What the page of a paper holds. `test_page_in_browsers.py` tests how it looks and behaves."""

import base64
import re
from collections import Counter

import pytest

from tests.reports.pages import PAPER, Page, targets, text
from theorycheck import load_paper
from theorycheck.cli import main
from theorycheck.reports.markup import mathml
from theorycheck.reports.page import tightness_page
from theorycheck.reports.page.links import Links
from theorycheck.tightness.comparison import compare_all, select

HOSTILE = r"<script>alert(1)</script> 100% & a_b # $\input{/etc/passwd}$ $\text{<img src=x>}$ \end{document} η"
HOSTILE_PAPER = rf"""theorycheck = 1
title = '{HOSTILE}'
[symbols]
x = {{ latex = '\href{{http://example.com}}{{x}}', meaning = '{HOSTILE}' }}
y = {{ latex = '\lambda_1', given = '0 <= y <= 2' }}
[lemma.1]
title = '{HOSTILE}'
start = 'y^2'
steps = [{{ id = 'a', is = '<= y', where = '{HOSTILE}' }}, {{ id = 'b', is = '<= 8/2 + x^2' }}]
[theorem.1]
argued = 'Also.'
[theorem.2]
claim = '0 < 1'
[theorem.3]
text = 'So $\frac{{1}}{{2}}$ it is.'
argued = '{HOSTILE}'
using = ['lemma-1']
[erratum.e]
step = 'lemma-1.a'
repair = '<= 2*y'
note = '{HOSTILE}'
"""


@pytest.fixture(scope="module")
def page(paper_page):
    return Page(paper_page.read_text("utf-8"))


def audited(folder, papers, *options):
    for index, paper in enumerate(papers):
        (folder / f"{index}.toml").write_text(paper, "utf-8")
    names = (str(folder / f"{index}.toml") for index in range(len(papers)))
    assert main(["audit", *names, "--jobs", "1", "--html", str(folder / "page.html"), *options]) == 0
    return Page((folder / "page.html").read_text("utf-8"))


def assert_links_lead_somewhere(page):
    assert len(page.ids) == len(set(page.ids))
    assert set(targets(page.root)) <= set(page.ids)


def test_it_opens_with_the_verdict_on_the_papers_own_results(page, paper_page):
    opening = page["section:top"]
    assert (
        text(page.all("verdict")[0]).replace(".1", ". 1")
        == load_paper(paper_page.with_name("paper.toml")).audit().verdict
    )
    assert {"theorem-1", "lemma-1", "erratum:small", "theorem-1.conclusion"} <= set(targets(opening))
    assert "ours" not in targets(opening)
    assert "a small share. It stands for large shares." in text(opening)


def test_every_link_leads_somewhere(page):
    assert_links_lead_somewhere(page)


@pytest.mark.parametrize("only", ["theorem-1", "lemma-1.square", "lemma-4"])
def test_so_it_does_on_the_page_of_one_statement(tmp_path, only):
    assert_links_lead_somewhere(audited(tmp_path, [PAPER.partition("[bound")[0]], "--only", only))


def test_and_on_that_of_two_papers(tmp_path):
    page = audited(tmp_path, [PAPER.partition("[constant")[0]] * 2)
    assert_links_lead_somewhere(page)
    assert "p1-erratum:third" in targets(page["p1-lemma-1"])


def test_each_step_links_to_itself_and_proved_connections_have_no_row(page):
    steps = page.all("step")
    assert steps and all(step.get("id") in targets(step) for step in steps)
    assert "connections proved" in text(page["section:counts"])
    assert not any("(connection)" in text(step) for step in steps)


def test_the_rows_the_cards_the_filter_and_the_table_count_alike(page):
    rows = Counter(step.get("data-kind") for step in page.all("step"))
    assert rows["refuted"] == 2 and len(page.all("repeat")) >= 1
    on_cards = Counter()
    for card in page["section:statements"].iter("details"):
        if card.get("id"):
            on_cards += {kind: int(count) for count, kind in re.findall(r"(\d+) (\w+)", text(card[0][-1]))}
    offered = dict(re.findall(r"([\w ]+) \((\d+)\)", "".join(map(text, page.root.iter("option")))))
    head, *_, whole = page["section:counts"].iter("tr")
    tabled = dict(zip(map(text, head), map(text, whole), strict=True))
    assert on_cards == rows
    assert all(offered[kind] == tabled[kind] == str(count) for kind, count in rows.items())
    assert offered["all steps"] == tabled["in all"] == str(rows.total())


def test_a_statement_its_errata_its_constants_and_its_plots_link_to_each_other(page):
    for statement, other in [
        ("lemma-1", "erratum:third"),
        ("lemma-1.square", "erratum:third"),
        ("lemma-1", "constant:printed"),
        ("theorem-1", "bound:decay"),
        ("theorem-1", "lemma-2"),
    ]:
        assert other in targets(page[statement]) and statement in targets(page[other])


def test_two_values_of_one_constant_point_to_each_other(page):
    assert "constant:better" in targets(page["constant:printed"]) and "(0.250000)" in text(page["constant:printed"])
    assert "constant:printed" in targets(page["constant:better"]) and "(0.500000)" in text(page["constant:better"])


def test_a_fitted_constant_is_marked_wherever_its_bound_is_judged(page):
    _, decay, fast = page["section:tightness"].iter("tr")
    assert "tightfitted c = 1, not proved" in text(decay)
    assert "fitted c = 1, not proved" in text(page["bound:decay"])
    assert page.all("too-fast", fast) and page.all("too-fast", page["bound:fast"])


def test_an_amendment_is_marked(page):
    marked = [text(each) for each in page["theorem-1"].iter("ins")]
    assert len(marked) == 2 and "the density is smooth" in marked
    assert "false as printed, holds as amended" in text(page["theorem-1"][0])


def test_each_chip_and_each_word_of_our_own_is_defined(page):
    terms = {text(term) for term in page["section:terms"].iter("dt")}
    plain = {text(chip) for chip in page.all("chip", page["section:top"])}
    assert {text(chip) for chip in page.all("chip")} - plain | {"argued", "connection", "kernel", "vacuous"} <= terms


def test_a_short_proof_is_shown(page):
    [proof] = page.all("proof", page["ours"])
    assert proof.find(".//math") is not None


def test_python_gives_the_same_page(paper_page):
    assert load_paper(paper_page.with_name("paper.toml")).audit(jobs=1).html() == paper_page.read_text("utf-8")


def test_a_page_of_bounds_alone_has_their_plots(paper_page):
    bounds = list(compare_all(select([load_paper(paper_page.with_name("paper.toml"))]), workers=1))
    page = Page(tightness_page(bounds))
    assert len(list(page.root.iter("img"))) == 2
    assert_links_lead_somewhere(page)


def test_a_plot_is_drawn_again_when_its_numbers_change(tmp_path):
    bound = "theorycheck = 1\n[lemma.1]\nclaim = '0 < 1'\n[bound.b]\nover.n = [1, 2]\ntruth = 1\nbound = '<= %s*n'"
    first, second, again = (next(audited(tmp_path, [bound % c]).root.iter("img")).get("src") for c in (2, 3, 2))
    assert first == again != second


@pytest.mark.parametrize(
    ("words", "linked"),
    [
        ("By Theorem 1 and Lemma\n2.", ["theorem-1", "lemma-2"]),
        ("Theorem 3, lower bound, and Theorem 3", ["lower", "upper"]),
        ("Theorem 10, Theorem 1.2, Theorem 1a", []),
        ("Smith (2003), Theorem 1; their Lemma 2; Lemma 2 of Smith", []),
    ],
)
def test_prose_links_to_the_papers_own_statements_only(words, linked):
    titles = {"theorem-1": "Theorem 1", "lemma-2": "Lemma 2"}
    titles |= {"upper": "Theorem 3, upper bound", "lower": "Theorem 3, lower bound"}
    assert re.findall('href="#([^"]*)', Links(titles=titles).prose(words)) == linked


def test_a_constant_or_a_bound_belongs_to_the_statement_whose_title_starts_its_place():
    links = Links(titles={"limit": "Limit of k-NN", "one": "Lemma 1", "ten": "Lemma 10"})
    assert list(map(links.owner, ["Limit of k-NN, even k", "Lemma 10, (3)", "Lemma 12"])) == ["limit", "ten", None]


def test_it_refers_to_nothing_outside_itself_and_keeps_text_as_text(tmp_path):
    bound = f"[bound.b]\nwhere = '{HOSTILE} style=\"a\"'\nover = {{ y = [1, 2] }}\ntruth = 'y'\nbound = '<= 2*y'"
    page = audited(tmp_path, [HOSTILE_PAPER + bound])
    assert not re.search(r"https?://|@import", page.html)
    assert "&lt;script&gt;alert(1)" in page.html
    [_], [image] = page.root.iter("script"), page.root.iter("img")
    picture = base64.b64decode(image.get("src").partition(",")[2])
    assert b"<script" not in picture and b'style="a"' in picture
    assert "default-src &#39;none&#39;" in page.html
    assert_links_lead_somewhere(page)


@pytest.mark.parametrize("latex", ["x^1^2", r"\left(", r"\frac", r"\frac{a}", "_", r"\sqrt", r"\mine{a}"])
def test_malformed_mathematics_is_shown_as_it_is(latex):
    assert mathml(latex) == f"<code>{latex}</code>"


@pytest.mark.parametrize("latex", [r"\href{http://a}{x}", r"\style{color: red}{x}", r"\class{step}{x}"])
def test_a_formula_keeps_no_link_style_or_class(latex):
    assert mathml(latex) == "<math><mi>x</mi></math>"


def test_a_long_formula_may_break_only_at_its_outermost_signs():
    parts = mathml(r"-a + \frac{b + c}{2} \le (d + e) \cdot \left(f - g\right) - h").split("</math>")[:-1]
    assert [re.sub("<[^>]*>", "", part) for part in parts] == ["−a", "+b+c2", "≤(d+e)·(f−g)", "−h"]


def test_a_superscript_may_follow_several_primes():
    assert mathml("X''^{(1)}").startswith("<math><msup><mi>X</mi>")


def test_letters_of_other_alphabets_are_characters_of_their_own():
    assert re.sub("<[^>]*>", "", mathml(r"\mathbb R \mathcal F \mathbf{ab} \boldsymbol\theta")) == "ℝℱ𝐚𝐛𝜽"
