"""A certificate as an outline that a mathematician can follow. Side conditions and bookkeeping are left out."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import zip_longest

from flint import ctx

from theorycheck.kernel.algebra import monomial_expr
from theorycheck.kernel.factoring import factor
from theorycheck.kernel.goals import ABSURD, DEDUCE, RULES, Goal, Lemma, Proof
from theorycheck.kernel.numerics.derivatives import derivative
from theorycheck.kernel.precision import PRECISION
from theorycheck.kernel.replay import claim_goals, subgoals
from theorycheck.kernel.rule_options import PathOption
from theorycheck.kernel.verdicts import Certificate
from theorycheck.reports.deductions import deduction_outline
from theorycheck.syntax.claim import ANY, NULL, SYMBOLS, Fact, Relation
from theorycheck.syntax.expr import ZERO, Expr, total

_TEMPLATES = {
    "unimodal": "In {0} the difference rises and then falls, so it is least at {1} or at {2}.",
    "staircase": "Compare each term of {0} with the integral over a unit step beside it.",
    "replace": "Here {0} = {1}.",
    "change": "Put {1} = {2}, so that {0} = {3}.",
    "name": "Put {0} = {1}.",
    "induct": "Induct on {0} from {1}.",
    "bisect": "Interval arithmetic shows this, piece by piece.",
    "drop": "",
    "forget": "",
}
_READABLE = 60


def outline(certificate: Certificate) -> list[str]:
    """The lines of the outline, indented by the depth of the cases."""
    claim, proof = certificate.claim, certificate.proof
    if proof.rule in (DEDUCE, ABSURD):
        return deduction_outline(claim, proof.arguments[0])
    with ctx.workprec(PRECISION):
        pairs = [pair for pair in zip_longest(claim_goals(claim, proof.rule), proof.children) if pair[0].signs != ANY]
        return [line for goal, child in pairs for line in _shown(goal, child)]


def _worded(fact: Fact) -> str:
    """A fact with its negative terms moved to the right."""
    terms = fact.expr.args if fact.expr.op == "add" else (fact.expr,)
    if fact.signs not in SYMBOLS:
        return str(fact)
    left = total(term for term in terms if term.op != "neg")
    return f"{left} {SYMBOLS[fact.signs]} {total(term.args[0] for term in terms if term.op == 'neg')}"


def _asked(goal: Goal) -> str:
    if goal.expr is ZERO and not goal.signs & NULL:
        return "a contradiction"
    return _worded(goal.fact if goal.signs == ANY else Fact(goal.context.normal(goal.expr).expr, goal.signs))


def _shown(goal: Goal, proof: Proof | None) -> Iterator[str]:
    if proof is None and goal.context.is_empty:
        yield "The hypotheses evidently contradict each other."
    elif proof is None:
        yield f"Evident from the ranges and the hypotheses: {_asked(goal)}."
    else:
        yield f"Show {_asked(goal)}."
        yield from _indented(_steps(goal, proof))


def _indented(lines: Iterator[str]) -> Iterator[str]:
    return ("  " + line for line in lines)


def _steps(goal: Goal, proof: Proof | None) -> Iterator[str]:
    if proof is None:
        yield "No point is left." if goal.context.is_empty else "This is evident."
        return
    pairs = list(zip_longest(subgoals(goal, proof), proof.children))
    if proof.rule == "split":
        for case, child in pairs[1:]:
            if not case.context.is_empty:
                fact = proof.arguments[0]
                shown = fact if case is pairs[1][0] else goal.ask(fact.expr, ANY ^ fact.signs).fact
                yield f"Case {_worded(Fact(goal.context.normal(shown.expr).expr, shown.signs))}:"
                yield from _indented(_steps(case, child))
        return
    if proof.rule == "have":
        if pairs[1][0].signs != ANY:
            yield from _shown(*pairs[1])
        if not pairs[2][0].context.is_empty:
            yield from _steps(*pairs[2])
        return
    if sentence := _sentence(goal, proof):
        yield sentence
    remaining = [(sub, child) for sub, child in pairs if child is not None and sub.signs != ANY]
    for sub, child in remaining:
        if len(remaining) > 1:
            yield from _shown(sub, child)
        else:
            yield from [f"It remains to show {_asked(sub)}."] if _asked(sub) != _asked(goal) else []
            yield from _steps(sub, child)
    if not remaining and proof.rule not in ("bisect", "use"):
        yield "The rest is evident."


def _termwise(
    tree: Expr, t: Expr, primitive: Expr, others: tuple[Expr, ...], weights: tuple[Expr, ...], signs: int
) -> str:
    noun, increment = ("term", "difference") if tree.op == "Sum" else ("integrand", "derivative")
    parts = [] if primitive is ZERO else [f"the {increment} in {t} of {primitive}"]
    parts += [f"that of {weight * other}" for weight, other in zip(weights, others, strict=True)]
    return f"The {noun} of {tree} is {'' if signs == NULL else SYMBOLS[signs] + ' '}{' plus '.join(parts) or 0}."


def _rewrite(form: Expr, facts: tuple[Fact, ...]) -> str:
    if any(fact.expr is form for fact in facts):
        return ""
    if form.size < _READABLE / 2:
        return f"The difference is {form}."
    return "Write the difference as a sum of parts of known sign." if form.op == "add" else "Factor the difference."


def _increasing(goal: Goal, function: Expr, left: Expr, right: Expr) -> str:
    if not goal.context.equal(goal.expr, left - right):
        return f"The function {function} increases."
    return {"log": "Take logarithms.", "exp": "Exponentiate."}.get(function.op, f"Apply {function} to both sides.")


def _monotone(goal: Goal, proof: Proof) -> str:
    x, anchor, side, start, _, slope, options = proof.arguments
    where = f"as {x} tends to {anchor}" if PathOption.LIMIT in options else f"at {x} = {anchor}"
    way = "is constant" if slope == NULL else "increases" if side > 0 else "decreases"
    failing = " wherever it is negative" if PathOption.FAILING in options else ""
    scale, powers = factor(subgoals(goal, proof)[0].context.normal(derivative(goal.expr, x)))
    rate = monomial_expr(powers, scale) if scale else ZERO
    shown = f": its derivative is {rate}" if rate.size < _READABLE else ""
    return f"The difference is {SYMBOLS[start]} 0 {where}, and it {way} in {x}{failing}{shown}."


def _title(lemma: Lemma) -> str:
    return f"the {'lemma' if lemma.proof else 'axiom'} {lemma.name}"


def _use(lemma: Lemma, values: tuple[Expr, ...]) -> str:
    pairs = zip(lemma.claim.variables, values, strict=True)
    at = "".join(f", with {name} = {value}" for name, value in pairs if value.name != name or value.op != "var")
    return f"Apply {_title(lemma)}, {lemma.claim.statement}{at}."


def _stated_at(lemma: Lemma, values: tuple[Expr, ...]) -> Relation:
    return lemma.claim.statement.substitute(dict(zip(lemma.claim.variables, values, strict=True)))


def _sentence(goal: Goal, proof: Proof) -> str:
    arguments = proof.arguments
    match proof.rule:
        case "rewrite":
            return _rewrite(*arguments)
        case "increasing":
            return _increasing(goal, *arguments)
        case "monotone":
            return _monotone(goal, proof)
        case "use":
            return _use(*arguments)
        case "termwise":
            return _termwise(*arguments[:-1])
        case "known":
            return f"By {_title(arguments[0])}, {_stated_at(*arguments)}."
        case "cut":
            tree, point, side = arguments
            return f"Extend the range of {tree} to {point}." if side else f"Cut the range of {tree} at {point}."
        case "reindex":
            tree, t, offset, side, scale = arguments
            return f"In {tree} put {offset + (scale * t if side > 0 else -(scale * t))} for {tree.args[1]}."
        case rule if rule in _TEMPLATES:
            return _TEMPLATES[rule].format(*arguments)
    summary = (RULES[proof.rule].__doc__ or "").splitlines()[0]
    return f"By the rule {proof.rule} ({', '.join(map(str, arguments))}): {summary}"
