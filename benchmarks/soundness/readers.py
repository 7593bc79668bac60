"""Damaged formulas, drafts and paper files. Each must be read, or refused with a message."""

import re
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.soundness.formulas import binder, formula
from benchmarks.soundness.judging import Tally, case
from theorycheck.audit.planning import plan
from theorycheck.drafts.walk import read_draft
from theorycheck.errors import InputError
from theorycheck.notation.reading import read, read_claim
from theorycheck.notation.typeset import to_latex
from theorycheck.papers.loading import load_paper
from theorycheck.syntax.parser import parse

ROOT = Path(__file__).parents[2]
_PIECE = re.compile(r"\\[A-Za-z]+|\\.|\w+|\s+|.", re.DOTALL)
_ODD = (
    *"{}()[]|$&^_#%!',.=<>~\\\"\n\0∞√≤²−π",
    *re.findall(r"\S+", r"\left \right \frac \sum \int \infty \sqrt \mid \\ \text \over \begin \end \def \dots \in"),
    *re.findall(r"\S+", r"\edef \let \global \expandafter \csname \ifx \fi \textcolor \underbrace \wedge \sqrt[3]"),
    *("oo", "true", "[]", "{}", "''", "-1", "1e400", "0", "O("),
)


def damaged(rng: Random, text: str) -> str:
    """The text with a few pieces dropped, doubled, moved or put in."""
    pieces = _PIECE.findall(text)
    for _ in range(rng.choice((1, 1, 2, 4))):
        start, other = rng.randrange(len(pieces) + 1), rng.choice(pieces or [""])
        span = slice(start, start + rng.choice((0, 1, 1, 1, 2, 6)))
        pieces[span] = rng.choice(([], [other], [other], [rng.choice(_ODD)], [rng.choice(_ODD)], pieces[span] * 2))
    return "".join(pieces)


def _formula(rng: Random) -> str:
    text = f"{formula(rng, 'xyn', rng.randrange(6))} <= {(binder if rng.random() < 0.3 else formula)(rng, 'xyn', 1)}"
    return damaged(rng, to_latex(parse(text)) if rng.random() < 0.7 else text)


def _read_formula(text: str, folder: Path) -> None:
    found = read(text)
    assert parse(str(found)) == found, "what is shown is not what was read"
    read_claim("x > 0", [text])


@cache
def _texts(pattern: str) -> list[str]:
    return [path.read_text("utf-8") for path in sorted(ROOT.glob(pattern))]


def _draft(rng: Random) -> str:
    return damaged(rng, damaged(rng, rng.choice(_texts("benchmarks/drafts/*.tex"))))


def _read_draft(text: str, folder: Path) -> None:
    (folder / "a.tex").write_text(text, "utf-8")
    read_draft(folder / "a.tex")


def _paper(rng: Random) -> str:
    """Damage within one line, often in a way that leaves valid TOML."""
    lines = rng.choice(_texts("proofs/johnson-lindenstrauss/paper.toml")).splitlines()
    index, kind = rng.randrange(len(lines)), rng.random()
    strings = list(re.finditer("'[^']*'", lines[index]))
    if kind < 0.6 and strings:
        old = rng.choice(strings)[0]
        other = rng.choice(("1", "true", "[]", "{}", "''", "[[1]]", "[{}]", "nan", "2020-01-01", f"[{old}]"))
        lines[index] = lines[index].replace(old, other if kind < 0.25 else f"'{damaged(rng, old[1:-1])}'", 1)
    else:
        lines[index] = rng.choice(("", rng.choice(lines), damaged(rng, lines[index])))
    return "\n".join(lines)


def _read_paper(text: str, folder: Path) -> None:
    (folder / "a.toml").write_text(text, "utf-8")
    plan(load_paper(folder / "a.toml"))


READERS = {"formula": (_formula, _read_formula), "draft": (_draft, _read_draft), "paper": (_paper, _read_paper)}


def attack(rng: Random, tally: Tally) -> None:
    """Read one damaged text."""
    [kind] = rng.choices(list(READERS), (90, 2, 8))
    write, reader = READERS[kind]
    with TemporaryDirectory() as folder:
        text = write(rng)
        with case(tally, lambda: repr(text), 2):
            try:
                reader(text, Path(folder))
                tally.counts[f"{kind}s read"] += 1
            except InputError:
                tally.counts[f"{kind}s refused"] += 1
