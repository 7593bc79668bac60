"""A paper and a draft that have one of each thing that a page shows, and a reader of pages."""

from html.parser import HTMLParser
from urllib.parse import unquote
from xml.etree.ElementTree import TreeBuilder

PAPER = r"""theorycheck = 1
title = 'A small paper'
[symbols]
n = { integer = true, given = 'n >= 1', meaning = 'sample size' }
rho = { given = '0 < rho < 1', meaning = 'share of the votes' }
x = { given = 'x >= 0' }
y = { given = 'y >= 0' }
rate = { given = 'rate > 0' }
unit = { opaque = [], given = 'unit > 0', meaning = 'a constant with no value' }
[definitions]
half = { is = 'rho/2', latex = 'h', meaning = 'half of the share' }
[assumptions]
smooth = 'the density is smooth'

[lemma.1]
start = 'x*y'
steps = [
  { id = 'square', is = '<= (x^2 + y^2)/3' },
  { id = 'wide', is = '<= (x + y)^2 + sqrt(1 + x + x^2 + x^3 + x^4 + x^5 + y + y^2 + y^3 + y^4 + y^5 + y^6)' },
]
[erratum.third]
kind = 'slip'
title = 'a third for a half'
step = 'lemma-1.square'
repair = '<= (x^2 + y^2)/2'
note = 'Theorem 1 survives, unlike Theorem 1 of Smith.'

[lemma.2]
claim = 'n*rate > 0'
[lemma.3]
claim = 'n*rate > 0'
[lemma.4]
claim = 'rate < 2*rate'
cited = 'Smith (2003), Lemma 2'

[theorem.1]
claim = 'binom_cdf(0, n, 1/2) <= unit*half'
argued = 'By Lemma 2.'
lemmas = ['lemma-2', 'lemma-4']
[erratum.small]
kind = 'error'
title = 'a small share'
statement = 'theorem-1'
note = 'The share may be small.'
effect = 'It stands for large shares.'
counterexample = { at = { n = 1, rho = '1/12', unit = 1 }, argued = 'Take one voter.' }
amend = { given = ['unit*rho >= 1'], assumes = ['smooth'] }

[lemma.ours]
beyond = true
claim = 'x^2 + 1 >= 2*x'

[constant.printed]
where = 'Lemma 1, first step'
note = 'Factor, as the proof goes'
smallest = 'c'
claim = 'x*y <= c*(x^2 + y^2)'
printed = '1'
headline = true
[constant.better]
where = 'Lemma 1, first step'
note = 'Factor, another way'
improves = 'printed'
smallest = 'c'
claim = 'x*y <= c*(x + y)^2'

[bound.decay]
where = 'Theorem 1, its rate'
over = { n = [10, 100, 1000] }
truth = '1/(n + 1)'
bound = '<= c/n'
fit = 'c'
[bound.fast]
over = { n = [4, 9] }
truth = 1
bound = '<= c/n'
fit = 'c'
expect = 'too-fast'
"""
DRAFT = r"""\documentclass{article}
\newcommand{\half}[1]{\frac{#1}{2}} \newcommand{\eps}{\varepsilon}
\begin{document}
\section{The estimate}
This paragraph has no step.

\begin{lemma}[H\"older's cousin]\label{lem:a}
Let $a > 0$ and $b > 0$. Then $ab \le \half{a^2 + b^2}$.\footnote{Also $1 < 0$.} % a private note
\end{lemma}
\begin{proof}
We have
\begin{align}
  a + \sqrt{a^2 + b^2} &\le b + a \label{eq:a} \\
  &\le b + 3a .
\end{align}
Hence $\unknowncommand{a} \le \eps + \text{<b>bold</b>}$, and
\[ (a + b)^2 \le (a + b)^2 + \sqrt{(a + 1)^8 + (b + 1)^8 + (a + 2)^8 + (b + 2)^8 + (a + 3)^8 + (b + 3)^8} . \]
\end{proof}
\begin{table}$2 < 1$\end{table}
\input{absent}
\input{more/part}
\end{document}
"""
PART = r"""\begin{theorem}
Let $w_{t+1} = w_t - \eta g_t$, where $\|g_t\| \le G$.
\end{theorem}
\begin{proof}
By Lemma~\ref{lem:a},
\[ \|w_{t+1}\|^2 = \|w_t\|^2 - \eta \langle g_t, w_t \rangle + \eta^2 \|g_t\|^2 . \]
\end{proof}
"""


class _Reader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.builder = TreeBuilder()

    def handle_starttag(self, tag, attrs):
        self.builder.start(tag, {name: value or "" for name, value in attrs})
        if tag in ("meta", "link", "img", "input", "wbr"):
            self.builder.end(tag)

    def handle_endtag(self, tag):
        self.builder.end(tag)

    def handle_data(self, data):
        self.builder.data(data)


class Page:
    """A page as a tree, whose elements are found by their ids and classes."""

    def __init__(self, html):
        reader = _Reader()
        reader.feed(html[html.index("<body") : html.index("</body>") + len("</body>")])
        self.html, self.root = html, reader.builder.close()
        self.ids = [element.get("id") for element in self.root.iter() if element.get("id")]

    def __getitem__(self, anchor):
        return self.root.find(f".//*[@id='{anchor}']")

    def all(self, name, within=None):
        elements = (self.root if within is None else within).iter()
        return [element for element in elements if name in element.get("class", "").split()]


def text(element):
    return " ".join("".join(element.itertext()).split())


def targets(element):
    """The anchors that its links lead to."""
    return [unquote(link.get("href")).removeprefix("#") for link in element.iter("a")]
