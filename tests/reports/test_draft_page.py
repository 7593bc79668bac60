"""The page of a draft shows the author's own lines."""

import re

import pytest

from tests.reports.pages import Page, targets, text
from theorycheck import audit_draft
from theorycheck.audit.excerpts import Edit
from theorycheck.drafts.transcript import Mathematics, transcribe
from theorycheck.drafts.walk import read_draft
from theorycheck.places import Place
from theorycheck.reports.mathml import typeset
from theorycheck.reports.page.authors_latex import for_converter
from theorycheck.reports.page.draft_steps import edited
from theorycheck.reports.page.sources import Sources


@pytest.fixture(scope="module")
def page(draft_page):
    return Page(draft_page.read_text("utf-8"))


def shown(page, line):
    return text(page[f"line:{line}"][1])


def page_of(folder, source, only=None):
    (folder / "a.tex").write_text(source, "utf-8")
    return Page(audit_draft(folder / "a.tex", only, seconds=20, jobs=1).html())


def test_it_opens_with_the_verdict_and_an_index_of_the_findings(page):
    assert text(page.all("headline")[0]) == "1 step fails as written, and 1 more looks like a slip."
    assert "read only in part" in text(page["section:top"])
    assert [page[name].get("data-kind") for name in targets(page["section:findings"])] == ["refuted", "suspect"]
    assert len(page.ids) == len(set(page.ids)) and set(targets(page.root)) <= set(page.ids)


def test_the_lines_are_typeset_in_order_with_their_numbers_and_their_macros_expanded(page):
    numbers = [text(number) for number in page.all("number")]
    assert numbers == [*map(str, (7, 8, 10, 11, 13, 14, 16, 17, 1, 2, 4, 5, 6))]
    assert shown(page, 7) == "Lemma 1 gap (Hölder's cousin)"
    assert shown(page, 8) == "Let a>0 and b>0. Then ab≤a2+b22. [footnote: not checked]"
    assert page["line:8"].find(".//mfrac") is not None
    assert shown(page, "more/part.tex:5") == "By Lemma 1," and "line:7" in targets(page["line:more/part.tex:5"])
    assert "line 5" in text(page.all("left-out")[0])


def test_each_step_stands_at_its_line_and_a_slip_is_marked_with_its_edit(page):
    kinds = {line.get("id"): [step.get("data-kind") for step in page.all("step", line)] for line in page.all("line")}
    assert (kinds["line:13"], kinds["line:14"], kinds["line:more/part.tex:6"]) == (["refuted"], ["proved"], ["suspect"])
    assert [line.get("id") for line in page.all("flagged")] == ["line:13", "line:more/part.tex:6"]
    assert [text(each) for line in page.all("flagged") for each in line.iter("ins")] == ["2", "2"]
    assert "line:8" in targets(page["line:13"])


def test_the_source_is_beside_each_line_without_its_comments_or_its_folder(page):
    assert text(page.all("source", page["line:13"])[0]) == r"a + \sqrt{a^2 + b^2} &\le b + a \label{eq:a} \\"
    assert "private" not in page.html


def test_a_formula_that_cannot_be_typeset_is_quoted_whole_and_as_text(page):
    assert text(page["line:16"][1].find("code")) == r"\unknowncommand{a} \le \eps + \text{<b>bold</b>}"


def test_each_statement_has_its_status(page):
    rows = [[*map(text, row)][:2] for row in page["section:statements"].iter("tr")]
    assert rows[1:] == [["Lemma 1", "gap"], ["Theorem 1", "gap"]]


def test_it_says_what_was_not_checked_and_why(page):
    said = text(page["section:notchecked"])
    for part in ("The prose", "line 20: absent.tex is not found", "Footnote (1)line 8", "Table (1)line 19", "1 step"):
        assert part in said


def test_reasons_and_definitions_are_typeset(tmp_path):
    source = r"Let $F_t(x) := x^2$. Then $F_t(2) \le (\frac{9}{2})$. Also $\langle u, v \rangle \le \Pr[A_t] + \eta$."
    page = page_of(tmp_path, source)
    proved, skipped = page.all("step")
    assert "Ft(x)= x2" in text(proved) and proved.find(".//dd//msub").findtext("mi[2]") == "t"
    assert page.all("claim", proved)[0].find(".//mo[@stretchy='false']/../mfrac") is None
    assert "it is a fact about" in text(skipped) and "\\" not in text(skipped)


def test_a_draft_with_no_slip_is_not_called_right(tmp_path):
    page = page_of(tmp_path, "Let $n \\ge 1$. Then $n^2 \\ge n$.")
    assert text(page.all("headline")[0]) == "No slip was found in the 1 step that could be checked."
    assert text(page_of(tmp_path, "").all("headline")[0]) == "No step could be checked."


def test_only_one_statement_is_shown_if_only_one_is_audited(tmp_path):
    page = page_of(tmp_path, "\\begin{lemma}$1 < 2$\\end{lemma}\n\\begin{lemma}$2 < 3$\\end{lemma}", "lemma-2")
    assert [text(number) for number in page.all("number")] == ["2"]


@pytest.mark.parametrize(
    "source",
    [
        r"\begin{proof} $1 < 2 \end{proof} \end{lemma} $2 < 3$",
        r"\begin{lemma}[$1 < 2$ \section{a}] \begin{table} $2 < 3$",
        r"\section{$1 < 2$} \section{} \[ \] \[ \label{a} \] \begin{align} \\ 2 < 3 \\ \end{align}",
        r"\begin{proof} \begin{claim} $1 < 2$ \end{claim} so $2 < 3$\footnote{$3 < 4$}\end{proof}",
        r"\begin{myalign} a &\le b \end{myalign} \def\loop{\loop} $\loop < 1$ $\text{\text{$}} < 1$",
        "$1 < " + "{" * 400 + "2" + "}" * 400 + "$ $1 < " + r"\sqrt" * 900 + "2$",
    ],
    ids=range(6),
)
def test_every_step_of_a_malformed_draft_has_its_row(tmp_path, source):
    page = page_of(tmp_path, source)
    assert len(page.all("step")) == len(audit_draft(tmp_path / "a.tex", jobs=1).steps)
    assert len(page.ids) == len(set(page.ids)) and set(targets(page.root)) <= set(page.ids)


@pytest.mark.parametrize(
    ("source", "rows"),
    [
        (r"\begin{alignat*}{2} a &= b \\[2pt] &\le c \nonumber \end{alignat*}", ["a=b", "≤c"]),
        (r"\[ \begin{aligned}[t] a &:= b \\ [c] &< d \end{aligned} \]", ["a≔b", "[c]<d"]),
        (r"\[ f = \begin{cases} 1 & \text{if $x > 0$} \\ 0 \end{cases} \]", ["f={1if x>00"]),
        (r"$\Bigl\{ \bm{x} \Bigr\}^2 \mathbbm{R} \textcolor{red}{y}$", ["{𝒙}2ℝy"]),
        (r"\DeclareMathOperator*{\E}{\mathbb{E}} $\E\limits_x 1.5 pt \arg\max$", ["𝔼x1.5ptargmax"]),
        (r"$x^{\raisebox{1pt}{$\top$}} \overset{\eqref{a}}{\le} 1$", ["x⊤≤a1"]),
    ],
)
def test_formulas_are_typeset_as_authors_write_them(tmp_path, source, rows):
    (tmp_path / "a.tex").write_text(source)
    parts = [part for each in transcribe(read_draft(tmp_path / "a.tex")) for line in each.lines for part in line.parts]
    typeset_rows = (typeset(for_converter(part.tokens, str)) for part in parts if isinstance(part, Mathematics))
    assert [
        " ".join(Page(f"<body>{row}</body>").root.itertext()).replace(" ", "").replace("\xa0", " ")
        for row in typeset_rows
    ] == rows


@pytest.mark.parametrize(
    ("old", "new", "marked"),
    [
        (r"\leq", r"\geq", r"a [\leq](\geq) 12 b"),
        ("12 b", "13 b", r"a \leq [12](13) b"),
        ("b", "2 b", r"a \leq 12 (2 )b"),
    ],
)
def test_an_edit_marks_whole_commands_and_numbers(tmp_path, old, new, marked):
    path = tmp_path / "a.tex"
    html = edited(Edit(old, new, Place(path, 1)), Sources(path, {str(path): r"a \leq 12 b % note"}))
    marks = {"<del>": "[", "</del>": "]", "<ins>": "(", "</ins>": ")"}
    assert re.sub("<[^>]*>", lambda tag: marks.get(tag[0], ""), html) == marked
