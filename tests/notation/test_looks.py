"""Braces, colours and macros that leave the printed page alone leave the reading alone, or are refused."""

import random
import re
from pathlib import Path

from theorycheck.errors import InputError
from theorycheck.notation.reading import read
from theorycheck.syntax.claim import Relation

# A command or a script is kept whole with its arguments: braces within them would print.
GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
ARGUMENT = rf"\s*(?:{GROUP}|\\[a-z]+|\S)"
PIECE = re.compile(
    rf"\s*(?:\\[tdc]?(?:frac|binom){ARGUMENT}{ARGUMENT}"
    rf"|(?:[\^_]|\\(?:sqrt|hat|bar|tilde|mathrm|mathcal|text|operatorname)(?![a-z])(?:\[\w\])?){ARGUMENT}"
    rf"|{GROUP}|\\[A-Za-z]+|\\.|.)"
)
# Formulas with commands that PIECE does not know, or whose own braces or blanks give their meaning.
UNSPLIT = re.compile(
    r"\\(left|right|[bB]ig|begin|def|new|let|Decl|over|under|stack|choose|math[io]|wide|rm|nice|sfr|phantom|textcolor)"
    r"|[\^t]\\frac|!=| sqrt|\\log\{n\}k|[$%&]"
)
DISGUISES = (
    "{%s}",
    "{{%s}}",
    r"{\color{red}%s}",
    r"\textcolor{blue}{%s}",
    r"\ensuremath{%s}",
    r"\new{%s}",
    r"\same{%s}",
    r"{\def\same#1{0}}\same{%s}",
    r"\def\part{%s}\part{}",
    r"\def\part{%s}\edef\kept{\part}\def\part{0}\kept{}",
)
TRIALS = 2000
PREAMBLE = r"\newcommand{\new}[1]{{\color{red}#1}}\newcommand{\same}[1]{#1}"


def formulas():
    rows = (Path(__file__).parent / "read.txt").read_text("utf-8").splitlines()
    written = [row.split("  ⟹  ")[0] for row in rows if not row.startswith("#")]
    return [text for text in written if text.isascii() and not UNSPLIT.search(text)]


def disguised(rng, text):
    pieces = PIECE.findall(text)
    starts = [index for index, piece in enumerate(pieces) if piece.strip()[:1] not in "^_'"]
    start = rng.choice(starts)
    end = min(len(pieces), start + rng.choice((1, 1, 2, 2, 3, 4, 6)))
    inside = "".join(pieces[start:end])
    blank = " " * inside.startswith(" ")
    return "".join([*pieces[:start], blank, rng.choice(DISGUISES) % inside.strip(" "), *pieces[end:]])


def shape(tree):
    """The tree without the grouping of its sums."""
    if isinstance(tree, Relation):
        return tree.symbols, *map(shape, tree.sides)
    if tree.op != "add":
        return (tree.op, *map(shape, tree.args)) if tree.args else tree
    return "add", *(term for arg in tree.args for term in (shape(arg)[1:] if arg.op == "add" else [shape(arg)]))


def test_what_does_not_print_does_not_change_the_reading():
    rng, texts, read_alike = random.Random(11), formulas(), 0
    for _ in range(TRIALS):
        text = rng.choice(texts)
        changed = disguised(rng, text)
        try:
            meaning = read(PREAMBLE + changed)
        except InputError:
            continue
        assert shape(meaning) == shape(read(text, latex=True)), changed
        read_alike += 1
    assert read_alike > 0.8 * TRIALS
