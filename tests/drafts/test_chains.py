import pytest


@pytest.fixture
def links(draft):
    return lambda text: [step.written for step in draft(rf"\begin{{proof}} {text} \end{{proof}}").steps]


def aligned(rows):
    return rf"We have \begin{{align*}} {rows} \end{{align*}}"


@pytest.mark.parametrize(
    "text",
    [
        r"\[ a+1 < b+2 < \] \[ < c+3 \]",
        r"\[ a+1 < b+2 < \] \[ c+3 \]",
        r"\[ a+1 < b \] \[ +2 < c+3 \]",
        r"\[ a+1 \] \[ < b+2 \] \[ < c+3 \]",
        r"\[ a+1 < b+2. \] By convexity we go on with \[ < c+3 \]",
        aligned(r"&a+1 \\ &< b \\ &\quad +2 \intertext{and by convexity} &< c+3"),
        aligned(r"a+1 &< b+2 && \text{by convexity of } f \\ &< c+3 && \text{Jensen}"),
        aligned(r"a+1 &< b+ && \text{by \eqref{x}} \\ & 2 < c+3 \quad (Jensen)"),
        aligned(r"a+1 &<^{(a)} b+2 \quad (ii) \\ &< c+3 \quad a.s."),
        r"$$ a+1 < b+2 < c+3 \eqno(4) $$",
    ],
)
def test_chain_is_one_however_it_is_broken(links, text):
    assert links(text) == ["a+1<b+2", "b+2<c+3"]


@pytest.mark.parametrize(
    ("words", "link"),
    [
        ("which is at most", [r"b+2\le c+3"]),
        (". The right-hand side can be rewritten as", ["b+2=c+3"]),
        ("which is at least", []),
        ("and the first term is at most", []),
    ],
)
def test_words_between_displays_may_be_a_sign(links, words, link):
    assert links(rf"\[ a+1 < b+2 \] {words} \[ c+3 \]") == ["a+1<b+2", *link]


def test_display_about_one_term_does_not_go_on_from_the_whole(links):
    assert links(r"\[ a+1 < b+2. \] The first term is \[ < c \]") == ["a+1<b+2", "<c"]


def test_text_is_a_quantity_where_one_is_wanted(links):
    assert links(aligned(r"\text{total loss} &< \text{(I)} + \text{(II)} \\ &< 2a \quad \text{by (I)}")) == [
        r"\text{total loss}<\text{(I)}+\text{(II)}",
        r"\text{(I)}+\text{(II)}<2a",
    ]


def test_label_may_be_a_side_and_a_dot_a_product(links):
    assert links(aligned(r"(A) &< a.b \\ &< 2c. \\ (ii) \quad 2d &< e")) == ["(A)<a.b", "a.b<2c", "2d<e"]


def test_rows_that_are_left_out_part_their_neighbours(links):
    assert links(aligned(r"2a &< 2b \\ &\vdots \\ &= 2c")) == ["2a<2b", r"\vdots=2c"]


def test_unbalanced_bracket_costs_only_its_own_side(links):
    assert links(aligned(r"a+1 &< ((b \\ &< 2c \\ &< 2d \\ &< e)"))[2] == "2c<2d"


def test_bar_without_a_partner_is_a_plain_one(links):
    assert links(r"\[ E\left[\left. X \right| Y\right] < E[Z \lvert Y] \]") == ["E[X|Y]<E[Z|Y]"]


def test_brace_before_a_table_makes_cases(links):
    [link] = links(r"\[ 2a < \left\{ \begin{array}{ll} 1 & a<0 \\ 2 & a>0 \end{array} \right. \]")
    assert link.startswith(r"2a<\begin{cases}1&a<0")


def test_each_link_is_at_the_line_of_its_sign(draft):
    steps = draft("\\[ a+1\n< b+2 <\\]\n\\[\n< c+3\n\\]").steps
    assert [step.place.line for step in steps] == [2, 4]


@pytest.mark.parametrize(
    "rows",
    [
        r"a &\le b \\ (\text{Jensen}) &\le c",
        r"a &\le b \\ (\textmd{by Lemma 2}) &\le c",
        r"a &\le b (Apply\ Lemma\ \ref{x}) \\ &\le c",
        r"&\text{Average:} & a &\le b \\ &\le c",
    ],
)
def test_reason_in_a_row_is_no_factor(draft, rows):
    steps = draft(rf"We have \begin{{align}} {rows} \end{{align}}").steps
    assert [step.written for step in steps] == [r"a\le b", r"b\le c"]
