"""Structured and asymptotic trees to LaTeX that reads back as the same tree."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from typing import TYPE_CHECKING

from theorycheck.notation.fencing import Level, fenced
from theorycheck.syntax.expr import OO, ZERO, Expr, infinity
from theorycheck.syntax.operators import CALL, CLASSES, COMPARISONS, LAWS, ORDERS, is_unknown, unknown_name

if TYPE_CHECKING:
    from theorycheck.notation.typeset import Setter

SIGNS = dict(zip(COMPARISONS, ("<", r"\le", "=", r"\ne", r"\ge", ">"), strict=True))
_ORDERS = dict(zip(ORDERS, ("O", "o", r"\Omega", r"\Theta", r"\tilde{O}"), strict=True))
_MEANS = {"Expect": (r"\mathbb{E}", "[", "]"), "Prob": (r"\Pr", "(", ")"), "Var": (r"\operatorname{Var}", "(", ")")}
_OPERATORS = ("Product", "Max", "Min", "Sup", "Inf", "Limit")


def turns_round(symbols: Iterable[str]) -> bool:
    """Whether a chain has both < and >, so that a reader is better served by `and`."""
    return {"<", ">"} <= {symbol[0] for symbol in symbols}


def set_structured(setter: Setter, tree: Expr) -> tuple[str, Level]:
    """The text of a tree whose operator is not scalar, and how tightly it holds together."""
    op, args = tree.op, tree.args
    if is_unknown(op):
        return _unknown(setter, tree)
    if op in _OPERATORS:
        level = Level.FRACTION if op == "Product" else Level.PRODUCT
        return f"{_operator(setter, tree)} {setter.at(args[0], level)}", Level.NEGATION
    if op in _MEANS:
        head, *brackets = _MEANS[op]
        given = rf" \mid {_listed(setter, args[1:])}" if args[1:] else ""
        return head + fenced(setter.at(args[0], Level.PHRASE) + given, *brackets), Level.POWER
    if op in _ORDERS:
        return _ORDERS[op] + fenced(_listed(setter, args)), Level.POWER
    if op in LAWS:
        head = r"\mathcal{N}" if op == "Normal" else rf"\mathrm{{{op}}}"
        return head + (fenced(_listed(setter, args)) if args else ""), Level.POWER
    match op:
        case "Ind":
            return r"\mathbf{1}" + fenced(setter.at(args[0], Level.PHRASE), r"\{", r"\}"), Level.POWER
        case "dot":
            return fenced(_listed(setter, args), r"\langle ", r"\rangle"), Level.ATOM
        case "norm":
            return fenced(_listed(setter, args), r"\lVert ", r"\rVert"), Level.ATOM
        case "at" | "grad":
            return r"\nabla " * (op == "grad") + setter.set(args[0])[0] + fenced(_listed(setter, args[1:])), Level.POWER
        case "joint":
            return fenced(_listed(setter, args), *("()" if args[1:] else "[]")), Level.ATOM
        case "Family":
            index, first, last = (setter.at(arg, Level.SUM) for arg in args[1:])
            return f"{fenced(_listed(setter, args[:1]))}_{{{index}={first}}}^{{{last}}}", Level.POWER
    return _condition(setter, tree)


def _listed(setter: Setter, trees: tuple[Expr, ...]) -> str:
    return ", ".join(setter.at(tree, Level.SUM) for tree in trees)


def _unknown(setter: Setter, tree: Expr) -> tuple[str, Level]:
    if tree.op.endswith(CALL) or not tree.args:
        points = fenced(_listed(setter, tree.args)) if tree.args else ""
        return setter.name(unknown_name(tree.op)) + points, Level.POWER
    stem, index = setter.stem(unknown_name(tree.op)), _listed(setter, tree.args)
    # Letters side by side would be read as several indices.
    index = f"({index})" if index.replace(" ", "").isalpha() and len(index) > 1 else index
    return f"{stem}_{{{index}}}", Level.POWER if "^" in stem or "'" in stem else Level.ATOM


def _operator(setter: Setter, tree: Expr) -> str:
    index, first, last = (setter.at(arg, Level.SUM) for arg in tree.args[1:])
    match tree.op:
        case "Product":
            return rf"\prod_{{{index}={first}}}^{{{last}}}"
        case "Max" | "Min":
            return rf"\{tree.op.lower()}_{{{index} = {first}, \dots, {last}}}"
        case "Sup" | "Inf":
            return rf"\{tree.op.lower()}_{{{index} \in ({first}, {last})}}"
    side = "" if tree.args[3] is ZERO else "-" if last.startswith("-") else "+"
    return rf"\lim_{{{set_approach(setter, tree.args[1], tree.args[2], side)}}}"


def set_approach(setter: Setter, moving: Expr, anchor: Expr, side: str) -> str:
    """That a variable tends to a point. The side is +, - or nothing."""
    target = f"{setter.at(anchor, Level.ATOM)}^{{{side}}}" if side else setter.at(anchor, Level.SUM)
    return rf"{setter.at(moving, Level.SUM)} \to {target}"


def _condition(setter: Setter, tree: Expr) -> tuple[str, Level]:
    op, args = tree.op, tree.args
    links = args if op == "and" else (tree,)
    is_chain = all(link.op in SIGNS for link in links) and all(a.args[1] is b.args[0] for a, b in pairwise(links))
    if is_chain and not turns_round(link.op for link in links):
        rest = (f" {SIGNS[link.op]} {setter.at(link.args[1], Level.SUM)}" for link in links)
        return setter.at(links[0].args[0], Level.SUM) + "".join(rest), Level.CONNECTIVE if op == "and" else Level.LINK
    match op:
        case "and" | "or":
            return rf" \text{{ {op} }} ".join(setter.at(arg, Level.LINK) for arg in args), Level.CONNECTIVE
        case "not":
            return r"\neg " + setter.at(args[0], Level.SUM), Level.LINK
        case "Throughout":
            point, first, last = (setter.at(arg, Level.SUM) for arg in args[1:])
            ends = "[("[bool(infinity(args[2]))] + f"{first}, {last}" + "])"[bool(infinity(args[3]))]
            return rf"\forall {point} \in {ends}\colon {setter.at(args[0], Level.PHRASE)}", Level.PHRASE
        case "All" | "Any":
            index, first, last = (setter.at(arg, Level.SUM) for arg in args[1:])
            members = rf"{first}, \dots" + ("" if args[3] is OO else f", {last}")
            quantifier = r"\forall" if op == "All" else r"\exists"
            return rf"{quantifier} {index} \in \{{{members}\}}\colon {setter.at(args[0], Level.PHRASE)}", Level.PHRASE
    return _property(setter, tree), Level.PHRASE


def _property(setter: Setter, tree: Expr) -> str:
    op, args = tree.op, tree.args
    if op == "law":
        return rf"{setter.at(args[0], Level.SUM)} \sim {setter.set(args[1])[0]}"
    if op not in CLASSES:
        return rf"{_listed(setter, args)} \text{{ {'i.i.d.' if op == 'iid' else op}}}"
    word = op.replace("_", " ").replace("lipschitz", "Lipschitz")
    quality = rf"}} {setter.at(args[1], Level.POWER)}\text{{-{word}}}" if args[1:] else word + "}"
    return rf"{setter.set(args[0])[0]} \text{{ is {quality}"
