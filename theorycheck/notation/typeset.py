"""Trees and claims to LaTeX for math mode. The output needs amsmath and amssymb."""

import re
from collections.abc import Iterable, Mapping
from types import MappingProxyType

from theorycheck.notation.alphabet import ACCENTS, GREEK
from theorycheck.notation.fencing import Level, fenced
from theorycheck.notation.structure.setting import SIGNS, set_approach, set_structured
from theorycheck.syntax.claim import Claim, Relation, as_relation
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.operators import (
    BINDERS,
    INDEX,
    ITSELF,
    OPERATORS,
    SCALAR,
    Trait,
    is_unknown,
    operator,
    unknown_name,
)
from theorycheck.syntax.printer import show
from theorycheck.syntax.traversal import subtrees

_RELATIONS = SIGNS | {"<~": r"\lesssim", ">~": r"\gtrsim", "~~": r"\asymp", "~": r"\sim"}
_FENCES = {"abs": (r"\lvert ", r"\rvert "), "floor": (r"\lfloor ", r"\rfloor "), "ceil": (r"\lceil ", r"\rceil ")}
_FUNCTIONS = {
    **{name: "\\" + name for name in ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "Phi", "phi", "zeta")},
    "asin": r"\arcsin",
    "acos": r"\arccos",
    "atan": r"\arctan",
    "gamma": r"\Gamma",
    "O": "O",
}
_REACH_ON = ("Sum", "Product", "Max", "Min", "Sup", "Inf", "Limit")
_NO_NAMES: Mapping[str, str] = MappingProxyType({})


def to_latex(formula: Expr | Relation, names: Mapping[str, str] = _NO_NAMES) -> str:
    """The formula without dollar signs. `names` gives the LaTeX of any variable that is not to be spelt by its name."""
    return Setter(names, [formula] if isinstance(formula, Expr) else formula.sides).whole(formula)


def claim_to_latex(claim: Claim) -> str:
    """The statement, and after it the hypotheses and what the names stand for."""
    setter = Setter(_NO_NAMES, claim.trees)
    sequences = {unknown_name(tree.op) for tree in claim.applications if tree.op.endswith(INDEX)}

    def listed(names: Iterable[str]) -> str:
        return ", ".join(setter.stem(n) + r"_{\bullet}" if n in sequences else setter.name(n) for n in sorted(names))

    hypotheses: list[Expr | Relation] = [*claim.given, *claim.conditions]
    parts = [
        *map(setter.whole, hypotheses),
        *(rf"{listed([name])} \in \mathbb{{Z}}" for name in sorted(claim.integers)),
    ]
    parts += [rf"\text{{{field} }} {listed(names)}" for field, names in claim.declarations.items()]
    conditions = (r",\; " if claim.is_scalar else r";\; ").join(parts)
    return setter.whole(claim.statement) + (rf" \quad \text{{for }} {conditions}" if conditions else "")


def name_to_latex(name: str) -> str:
    """A variable as an author would write it: `lambda_min`, `p_hat_n`, `x_prime`."""
    stem, *parts = name.removesuffix("_").split("_")
    if not stem or "" in parts or name in ("e", "E_"):
        return "E" if name == "E_" else _as_word(name)
    text, marks = _word(stem, "mathit"), ""
    while parts and parts[0] in ACCENTS:
        text = f"\\{ACCENTS[parts.pop(0)]}{{{text}}}"
    if parts[-1:] == ["star"]:
        marks, parts = "^{*}", parts[:-1]
    while parts[-1:] == ["prime"]:
        marks, parts = "'" + marks, parts[:-1]
    return text + (f"_{{{','.join(_word(part, 'mathrm') for part in parts)}}}" if parts else "") + marks


def _as_word(name: str) -> str:
    return r"\mathit{" + name.replace("_", r"\_") + "}"


def _word(word: str, font: str) -> str:
    if word in GREEK:
        return "\\" + word
    return word if len(word) == 1 or word.isdigit() else f"\\{font}{{{word}}}"


def _is_simple(text: str) -> bool:
    """Whether the text is one symbol with its scripts, so that it needs no brackets."""
    depth = 0
    for character in text:
        depth += (character == "{") - (character == "}")
        if depth == 0 and character in "+-/ ":
            return False
    return True


def _shows(tree: Expr, index: Expr) -> bool:
    """Whether the index may seem to stand free in the tree."""
    is_bound = any(part.op in BINDERS and part.op not in _REACH_ON and part.args[1] is index for part in subtrees(tree))
    return is_bound or any(index.name.partition("_")[0] in name.split("_") for name in tree.free)


class Setter:
    """Sets the parts of some trees. Where these have sequences, no name is spelt so that it looks like a term."""

    def __init__(self, names: Mapping[str, str], trees: Iterable[Expr]) -> None:
        self.names = names
        parts = [part for tree in trees for part in subtrees(tree)]
        self.has_terms = any(part.op.endswith((INDEX, ITSELF)) and part.args for part in parts)
        self.indices = {part.args[1].name for part in parts if Trait.INDEXED in operator(part.op).traits}

    def name(self, name: str) -> str:
        """A variable or a function."""
        text = name_to_latex(name)
        has_index = self.has_terms or not self.indices.isdisjoint(name.split("_")[1:])
        looks_indexed = has_index and "_{" in text and "mathrm" not in text
        return self.names.get(name) or (_as_word(name) if looks_indexed else text)

    def stem(self, name: str) -> str:
        """A sequence, ready for its subscript."""
        text = self.name(name)
        return _as_word(name) if re.search(r"(?<!\\)_", text) else text

    def whole(self, formula: Expr | Relation) -> str:
        """A tree of any sort, or a relation."""
        if isinstance(formula, Expr):
            return self.at(formula, Level.PHRASE).strip()
        if formula.is_limit:
            return set_approach(self, formula.sides[0], formula.sides[1], formula.symbols[0][2:])
        if formula.indicated is not None and as_relation(formula.indicated) == formula:
            return self.whole(formula.indicated)
        rest = (f"{_RELATIONS[symbol]} {self.whole(right)}" for _, symbol, right in formula.links())
        return " ".join([self.whole(formula.sides[0]), *rest])

    def at(self, tree: Expr, level: Level) -> str:
        text, own = self.set(tree)
        return text if own >= level else fenced(text)

    def set(self, tree: Expr) -> tuple[str, Level]:
        op, args = tree.op, tree.args
        match op:
            case "num":
                digits, _, exponent = show(tree).partition("e")
                return (rf"{digits} \cdot 10^{{{exponent}}}", Level.PRODUCT) if exponent else (digits, Level.ATOM)
            case "var":
                text = self.name(tree.name)
                return text, Level.SUM if not _is_simple(
                    text
                ) else Level.POWER if "^" in text or "'" in text else Level.ATOM
            case "pi" | "E" | "oo":
                return {"pi": r"\pi", "E": "e", "oo": r"\infty"}[op], Level.ATOM
            case "add":
                return self.sum(args), Level.SUM
            case "neg":
                return "-" + self.term(args[0], Level.PRODUCT), Level.NEGATION
            case "mul":
                return self.product(*args), Level.PRODUCT
            case "div":
                return rf"\frac{{{self.at(args[0], Level.SUM)}}}{{{self.at(args[1], Level.SUM)}}}", Level.FRACTION
            case "pow":
                return f"{self.at(args[0], Level.ATOM)}^{{{self.exponent(args[1])}}}", Level.POWER
            case "Sum" | "Integral" | "diff":
                return self.binder(tree), Level.NEGATION
        is_call = op in SCALAR or not (op in OPERATORS or is_unknown(op))
        return self.function(tree) if is_call else set_structured(self, tree)

    def sum(self, terms: tuple[Expr, ...]) -> str:
        text = ""
        for count, term in enumerate(terms):
            is_negated = term.op == "neg"
            size = term.args[0] if is_negated else term
            sign = (" - " if is_negated else " + ") if count else "-" * is_negated
            takes_in_more = size.op in _REACH_ON and any(_shows(later, size.args[1]) for later in terms[count + 1 :])
            level = Level.PRODUCT if sign else Level.NEGATION
            text += sign + (self.at(size, Level.ATOM) if takes_in_more else self.term(size, level))
        return text

    def term(self, tree: Expr, level: Level = Level.NEGATION) -> str:
        return self.at(tree, Level.NEGATION if tree.op in ("Sum", "Integral") else level)

    def exponent(self, tree: Expr) -> str:
        if tree.op == "neg":
            return "-" + (
                self.exponent(tree.args[0]) if tree.args[0].op == "div" else self.at(tree.args[0], Level.PRODUCT)
            )
        if tree.op == "div":
            return f"{self.at(tree.args[0], Level.NEGATION)}/{self.at(tree.args[1], Level.POWER)}"
        return self.at(tree, Level.SUM)

    def product(self, left: Expr, right: Expr) -> str:
        first, second = self.at(left, Level.PRODUCT), self.at(right, Level.FRACTION)
        last = left.args[1] if left.op == "mul" else left
        is_symbol = (
            last.op == "var"
            or last.op.endswith(INDEX)
            or (last.op == "pow" and not (last.is_scalar and right.op == "add"))
        )
        looks_applied = (is_symbol and second.startswith(("(", r"\left("))) or first.endswith("^{T}")
        looks_mixed = last.op == "num" and right.op == "div" and right.rational is not None
        # Beside a name of several letters, another letter would seem to belong to it.
        looks_joined = second.startswith(r"\mathit") or (
            last.op == "var" and self.name(last.name).startswith(r"\mathit")
        )
        needs_sign = second[0].isdigit() or looks_applied or looks_mixed or looks_joined
        return first + (r" \cdot " if needs_sign else " ") + second

    def binder(self, tree: Expr) -> str:
        body = self.at(tree.args[0], Level.PRODUCT)
        bound, *ends = (self.at(arg, Level.SUM) for arg in tree.args[1:])
        if tree.op == "Sum":
            return rf"\sum_{{{bound}={ends[0]}}}^{{{ends[1]}}} {body}"
        if tree.op == "Integral":
            return rf"\int_{{{ends[0]}}}^{{{ends[1]}}} {body} \,\mathrm{{d}}{bound}"
        derivative = rf"\frac{{\mathrm{{d}}}}{{\mathrm{{d}}{bound}}} {body}"
        return derivative if tree.args[1] is tree.args[2] else rf"\left.{derivative}\right|_{{{bound}={ends[0]}}}"

    def function(self, tree: Expr) -> tuple[str, Level]:
        op, args = tree.op, tree.args
        if op == "factorial":
            return self.at(args[0], Level.ATOM) + "!", Level.POWER
        while op in ("min", "max") and args[0].op == op:
            args = (*args[0].args, *args[1:])
        parts = [self.at(arg, Level.SUM) for arg in args]
        if op in _FENCES:
            return fenced(parts[0], *_FENCES[op]).strip(), Level.ATOM
        match op:
            case "sqrt":
                return rf"\sqrt{{{parts[0]}}}", Level.POWER
            case "binomial":
                return rf"\binom{{{parts[0]}}}{{{parts[1]}}}", Level.ATOM
            case "min" | "max":
                return "\\" + op + fenced(", ".join(parts), r"\{", r"\}"), Level.POWER
            case "besseli" | "besselk":
                return f"{op[-1].upper()}_{{{parts[0]}}}{fenced(parts[1])}", Level.ATOM
        head = _FUNCTIONS.get(op) or r"\operatorname{" + op.replace("_", r"\_") + "}"
        return head + fenced(", ".join(parts)), Level.POWER
