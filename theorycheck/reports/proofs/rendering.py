"""A proof as lines of text, and as LaTeX that needs amsmath, amssymb and amsthm."""

from __future__ import annotations

import re
from collections.abc import Iterator

from theorycheck.notation.fencing import Level, fenced
from theorycheck.notation.typeset import Setter, name_to_latex
from theorycheck.reports.proofs.document import Document, Formula, Phrase, all_trees, trees_of
from theorycheck.syntax.expr import E, Expr, node
from theorycheck.syntax.operators import CALL, INDEX, ITSELF, unknown_name
from theorycheck.syntax.traversal import subtrees

# In widths of a letter. A wider formula is displayed, unless it must be broken across lines.
_INLINE, _INLINE_TALL, _LINE = 40, 16, 68
_SMALL_FRACTION = 8
_JOINTS = {" and ": r" \quad\text{and}\quad ", ", where ": r", \quad\text{where}\quad "}
_SHORT_EXPONENT = 10
_WAVES = ("sin", "cos", "tan", "sinh", "cosh", "tanh")


def as_lines(document: Document) -> list[str]:
    """One sentence a line, indented by the depth of the cases."""
    lines = []
    for depth, heading, sentences in document:
        lines += ["  " * (depth - 1) + _text(heading)] if heading else []
        lines += ["  " * depth + _text(sentence) for sentence in sentences]
    return lines


def _text(sentence: Phrase) -> str:
    return "".join(part if isinstance(part, str) else str(part).replace(" == ", " = ") for part in sentence)


class ProofSetter(Setter):
    """Sets formulas for a reader alone, who will take `x (1 - x)` for a product."""

    def __init__(self, document: Document) -> None:
        trees = all_trees(document)
        parts = [part for tree in trees for part in subtrees(tree)]
        free, ops = {part.name for part in parts}, {part.op for part in parts}
        derivatives = {unknown_name(part.op) for part in parts if part.op.endswith(("'" + CALL, "'" + ITSELF))}
        names = {
            name: name_to_latex(stem := name.rstrip("'")) + _primes(name.removeprefix(stem)) for name in derivatives
        }
        # The kernel keeps the old value of x as x_.
        names |= {name: rf"\bar{{{name_to_latex(name)}}}" for name in free if name.endswith("_") and name[:-1] in free}
        # The search numbers its own variables, as x0 or j6.
        numbered = (re.fullmatch(r"([a-z])(\d+)", name) for name in free)
        names |= {
            m[0]: f"{m[1]}_{{{m[2]}}}"
            for m in numbered
            if m and f"{m[1]}_{m[2]}" not in free and m[1] + INDEX not in ops
        }
        names |= {"eps": r"\varepsilon"} if free.isdisjoint(("epsilon", "varepsilon")) else {}
        super().__init__(names, trees)
        self._has_e = "e" in free

    def breakable(self, formula: Formula) -> str:
        """With brackets of a fixed size if it is wider than a line, since those that grow allow no break."""
        text = self.whole(formula)
        return re.sub(r"\\(l)eft\b|\\(r)ight\b", r"\\big\1\2", text) if _line_width(formula) > _LINE else text

    def set(self, tree: Expr) -> tuple[str, Level]:
        if tree.op == "exp" and not self._has_e and _is_short(tree.args[0]):
            return super().set(node("pow", E, tree.args[0]))
        if tree.op == "div" and _width(tree) > _LINE * 0.8:
            return f"{self.at(tree.args[0], Level.PRODUCT)} / {self.at(tree.args[1], Level.POWER)}", Level.NEGATION
        if tree.op == "pow" and tree.args[0].op in _WAVES and tree.args[1].op == "num":
            wave, power = tree.args
            return rf"\{wave.op}^{{{self.exponent(power)}}}{fenced(self.whole(wave.args[0]))}", Level.POWER
        return super().set(tree)

    def product(self, left: Expr, right: Expr) -> str:
        last = left.args[1] if left.op == "mul" else left
        is_bracketed = right.op == "add" or (right.op == "pow" and right.args[0].op == "add")
        if is_bracketed and last.op in ("var", "pow") and last.is_scalar:
            return f"{self.at(left, Level.PRODUCT)} {self.at(right, Level.FRACTION)}"
        return super().product(left, right)


def _primes(marks: str) -> str:
    return marks if len(marks) < 4 else f"^{{({len(marks)})}}"


def _is_short(exponent: Expr) -> bool:
    inner = [part for part in subtrees(exponent) if part.op == "div"]
    return exponent.size <= _SHORT_EXPONENT and exponent.is_scalar and len(inner) <= (exponent.op in ("div", "neg"))


def _width(tree: Expr) -> float:
    widths = list(map(_width, tree.args))
    if tree.op in ("div", "binomial"):
        return max(widths) + 1
    if tree.op in ("pow", "exp"):
        return widths[0] + 1 + 0.7 * sum(widths[1:])
    if tree.op in ("add", "neg", "mul"):
        return sum(widths) + (2.4 * (len(widths) - 1) if tree.op == "add" else 1)
    return sum(widths) + (
        min(len(tree.op), 8) + 2 if tree.args else len(str(tree)) if tree.op == "num" else min(len(tree.name), 3) or 1
    )


def _line_width(formula: Formula) -> float:
    return sum(_width(tree) + 3 for tree in trees_of(formula)) - 3


def _is_displayed(formula: Formula) -> bool:
    """Whether it is better on a line of its own."""
    parts = (part for tree in trees_of(formula) for part in subtrees(tree))
    is_tall = any(part.op == "div" and part.free and part.size > _SMALL_FRACTION for part in parts)
    return (_INLINE_TALL if is_tall else _INLINE) < _line_width(formula) <= _LINE


def pieces(sentence: Phrase, setter: ProofSetter, may_display: bool = True) -> Iterator[tuple[str, str, bool]]:
    """(words, the LaTeX of the formula after them, whether that is displayed). A display takes the next stop in."""
    words, rest = "", list(sentence)
    while rest:
        if isinstance(part := rest.pop(0), str):
            words += part
            continue
        formula, is_displayed = setter.breakable(part), _is_displayed(part)
        if may_display and words.endswith("Then ") and rest[1:] and not isinstance(second := rest[1], str):
            joint = _JOINTS.get(str(rest[0]))
            if joint and _INLINE < _line_width(part) + _line_width(second) + len(str(rest[0])) + 4 <= _LINE:
                formula, is_displayed, rest = formula + joint + setter.whole(second), True, rest[2:]
        is_displayed = is_displayed and may_display and not words.endswith("(as ")
        if is_displayed and rest and isinstance(rest[0], str) and rest[0][0] in ".,:;":
            formula, rest[0] = formula + rest[0][0], rest[0][1:]
        yield words, formula, is_displayed
        words = ""
    yield words, "", False


def _latex(sentence: Phrase, setter: ProofSetter, may_display: bool = True) -> str:
    from pylatexenc.latexencode import unicode_to_latex

    text = ""
    for words, formula, displayed in pieces(sentence, setter, may_display):
        text += unicode_to_latex(words, unknown_char_policy="unihex", unknown_char_warning=False)
        text += f"\n\\[ {formula} \\]\n" if displayed else f"${formula}$" if formula else ""
    return "\n".join(line.strip() for line in text.splitlines() if line.strip())


def latex_paragraphs(document: Document, label_form: str = "%s") -> str:
    """The paragraphs alone."""
    setter, paragraphs = ProofSetter(document), []
    for _, heading, sentences in document:
        opening = [f"{label_form % heading[0]} {_latex(heading[1:], setter, may_display=False)}"] if heading else []
        paragraphs.append("\n".join([*opening, *(_latex(sentence, setter) for sentence in sentences)]))
    return "\n\n".join(paragraphs)


def as_latex(document: Document) -> str:
    """A `proof` environment."""
    body = latex_paragraphs(document, r"\emph{%s}")
    if body.endswith(r" \]"):
        body = body.removesuffix(r"\]") + r"\qedhere \]"
    # A line cannot break within a bracket or a fraction, so long formulas need loose spacing.
    loose = "\\sloppy\n" * any(_width(tree) > _INLINE for tree in all_trees(document))
    return f"\\begin{{proof}}\n{loose}{body}\n\\end{{proof}}\n"
