"""A term as LaTeX, for a reader."""

import re
from collections.abc import Iterable

from theorycheck.drafts.derivations.terms import BINDERS, E, Term

_SIGNS = {"==": "=", "!=": r"\ne", "<=": r"\le", "<": "<"}
_CONSTANTS = {"pi": r"\pi", "E": "e", "oo": r"\infty", "dot": r"\cdot"}
_FORMS = {
    "div": r"\frac{#}{#}",
    "trace": r"\mathrm{tr}(#)",
    "ind": r"\mathbb{1}\{#\}",
    "not": r"\neg(#)",
    "as": "#",
    "whole": r"# \in \mathbb{Z}",
    "sqrt": r"\sqrt{#}",
    "abs": "|#|",
    "floor": r"\lfloor # \rfloor",
    "ceil": r"\lceil # \rceil",
    "factorial": "(#)!",
    "binomial": r"\binom{#}{#}",
    "gamma": r"\Gamma(#)",
}
_BINDING = {"sum": r"\sum", "prod": r"\prod", "sup": r"\sup", "inf": r"\inf", "int": r"\int"}
_LOOSE = frozenset(("add", "neg"))


def latex(term: Term) -> str:
    """The term, with the brackets that its meaning needs."""
    op, args = term.op, term.args
    if form := _FORMS.get(term.name if op == "fn" else op):
        return _filled(form, args)
    if op in BINDERS:
        return _binder(term)
    if op in ("add", "neg", "mul", "pow", "transpose"):
        return _arithmetic(term)
    if op in ("and", "or"):
        return rf" \text{{ {op} }} ".join(map(latex, args))
    templates = {
        "const": _CONSTANTS.get(term.name, ""),
        "cmp": f"# {_SIGNS.get(term.name)} #",
        "fn": rf"\{term.name}({', '.join('#' * len(args))})",
        "app": "#" + term.name,
        "inner": r"\langle #, # \rangle" + _subscript(term.name),
        "norm": r"\|#\|" + _subscript(term.name),
    }
    if op == "mean":
        return _mean(term)
    return _filled(templates.get(op, term.name), args)


def _filled(template: str, args: Iterable[Term]) -> str:
    texts = map(latex, args)
    template = re.sub(r"(\\[A-Za-z]+|#)(?=#)", r"\1 ", template)
    return re.sub(r"([_^])\{(\w)\}", r"\1\2", re.sub("#", lambda _: next(texts, "#"), template))


def _subscript(label: str) -> str:
    return f"_{{{label}}}" if label else ""


def _bracketed(term: Term, loose: Iterable[str]) -> str:
    return f"({latex(term)})" if term.op in loose else latex(term)


def _arithmetic(term: Term) -> str:
    args = term.args
    if term.op == "add":
        return " + ".join(_bracketed(arg, ("add",)) for arg in args).replace(" + -", " - ")
    if term.op == "neg":
        return "-" + _bracketed(args[0], _LOOSE)
    if term.op == "mul":
        texts = [*(_bracketed(arg, _LOOSE | BINDERS) for arg in args[:-1]), _bracketed(args[-1], _LOOSE)]
        return re.sub(r"(?<!\\cdot)\t(?=\d)", r" \\cdot ", "\t".join(texts)).replace("\t", " ")
    base = _bracketed(args[0], {"mul", "div", "pow", "transpose", *_LOOSE, *BINDERS})
    base = f"({base})" if args[0].op == "sym" and "^" in base else base
    if term.op == "transpose":
        return base + r"^\top"
    return rf"\exp({latex(args[1])})" if args[0] == E else _filled(base.replace("#", "") + "^{#}", args[1:])


def _mean(term: Term) -> str:
    body = term.args[0]
    below, bar, condition = _filled(term.name, term.args[1:]).partition(r"\mid")
    given = rf" \mid {condition.strip()}" if bar else ""
    if body.op == "ind":
        return rf"\Pr{_subscript(below)}[{latex(body.args[0])}{given}]"
    return rf"\mathbb{{E}}{_subscript(below)}[{latex(body)}{given}]"


def _binder(term: Term) -> str:
    body, bound, domain = term.args
    name, ends = latex(bound), [latex(end) for end in domain.args]
    if domain.op == "set":
        extent = _filled(domain.name, domain.args).replace("@@", r"\cdot").replace("@", f" {name} ").strip()
    else:
        strict = ["<" if bracket in "()" else r"\le" for bracket in domain.name or "[]"]
        extent = f"{ends[0]} {strict[0]} {name} {strict[1]} {ends[1]}"
    if term.op in ("all", "any"):
        return rf"{latex(body)} \text{{ for {'all' if term.op == 'all' else 'some'} }} {extent}"
    return f"{_BINDING.get(term.op, term.name)}_{{{extent}}} {_bracketed(body, _LOOSE)}"
