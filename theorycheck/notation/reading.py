"""The one way in for a formula that a user wrote: in the plain notation, in LaTeX or pasted from a PDF."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace

from theorycheck.errors import InputError
from theorycheck.notation.alphabet import GREEK
from theorycheck.notation.calls import parse_hypotheses, parse_with_calls
from theorycheck.notation.known import PlainFacts, known_from
from theorycheck.syntax.claim import TENDS, Claim, Relation
from theorycheck.syntax.expr import Expr, node, number
from theorycheck.syntax.parser import NAME, ParseError

_SUBSCRIPTED_ORDER = re.compile(r"\bO_[A-Za-z]\(")
_STRUCTURE = re.compile(
    r"\\(?:sum|prod|(?:max|min|sup|inf)(?:\\limits)?\s*_|[lr]?Vert|\||langle|nabla|top|intercal|forall|exists|perp|sim\b"
    r"|mathb[bf]|mathds|bm\b|bold|vec\b|(?:big)?c[au]p|implies|Rightarrow|EE?\b|PP?\b|Pr|Var|ind|norm|left\s*<)|cases|_.*\\[cl]?dots|\|\|"
    r"|\b(?:E|P|Pr|Var|Cov)\b\}?\s*(?:\\\w+\s*)?[\[(_]|\{E\}|\^\{?(?:T|\\math..\{T)|\\(?:text|mbox)|\w\[|m(?:ax|in)[_ᵢⱼₖₜ]"
    r"|[∑∏‖∥⟨〈∇⊤ᵀ∀∃⊥⟂⫫∼𝔼ℙ𝟙𝟏∪∩⋃⋂⇒⟹𝐚-𝐳]"
)


def is_latex(text: str) -> bool:
    """Whether the text holds a backslash, a brace or a dollar sign."""
    return bool(re.search(r"[\\{}$]", text))


def is_plain(text: str, latex: bool) -> bool:
    """Whether the text is read in the plain notation."""
    return text.isascii() and not latex and not is_latex(text)


def looks_structured(text: str) -> bool:
    """Whether LaTeX or pasted text has a sign that a formula about real variables alone would not have."""
    return bool(_STRUCTURE.search(text))


def read(
    text: str, latex: bool = False, functions: Collection[str] = (), known: PlainFacts | None = None
) -> Expr | Relation:
    """A formula, or a relation if the text holds a relation sign. A call of one of `functions` is a node so named."""
    if is_plain(text, latex):
        return parse_with_calls(text, functions)
    from theorycheck.notation import written

    return written.read(text, functions, known)


def read_expr(text: str, latex: bool = False, known: PlainFacts | None = None) -> Expr:
    """A formula without a relation sign."""
    parsed = read(text, latex, known=known)
    if isinstance(parsed, Relation):
        raise ParseError("expected a formula, not a relation", text, max(1, text.find(parsed.symbols[0][0]) + 1))
    return parsed


def read_relation(text: str, latex: bool = False, known: PlainFacts | None = None) -> Relation:
    """A comparison or a chain of comparisons."""
    return _as_relation(read(text, latex, known=known), text)


def _as_relation(parsed: Expr | Relation, text: str) -> Relation:
    if isinstance(parsed, Expr):
        raise ParseError("expected a relation sign such as <=", text, len(text) + 1)
    return parsed


def read_variable(text: str) -> str:
    """The name of the variable that the text spells, such as `lambda_min` for `\\lambda_{\\min}`."""
    if NAME.fullmatch(text):
        return text
    tree = read_expr(text)
    if tree.op != "var":
        raise ParseError("expected the name of a variable", text, 1)
    return tree.name


def read_claim(statement: str, given: Iterable[str] = (), integers: Iterable[str] = (), latex: bool = False) -> Claim:
    """A claim, each of whose parts may be in any of the notations.

    A hypothesis in LaTeX may also be a list (`a, b > 0`) or a membership (`p \\in (0, 1]`, `n \\in \\mathbb{N}`).
    """
    whole, given = set(map(read_variable, integers)), list(given)
    is_written = not is_plain(statement, latex) or bool(_SUBSCRIPTED_ORDER.search(statement))
    if not is_written and all(is_plain(text, latex) for text in given):
        listed = tuple(relation for text in given for relation in parse_hypotheses(text))
        return Claim(read_relation(statement), listed, frozenset(whole))
    from theorycheck.notation import written

    hypotheses, notes = list[Relation](), written.Asymptotics()
    for text in given:
        if is_plain(text, latex):
            hypotheses += parse_hypotheses(text)
            continue
        for conditions in written.read_hypotheses(text, known_from(hypotheses, whole), notes):
            hypotheses += conditions.relations
            whole |= conditions.integers
    known = known_from(hypotheses, whole)
    parsed = written.read(statement, (), known, notes) if is_written else read(statement)
    claim = Claim(_as_relation(parsed, statement), (*hypotheses, *notes.limits), frozenset(whole))
    check_spelling(claim)
    return _with_dependence(_with_limit_bound(claim), frozenset[str]().union(*notes.dependences))


def _with_limit_bound(claim: Claim) -> Claim:
    """`f \\to b` as `x \\to a` says what a `Limit` is."""
    limit, (body, *values) = claim.limit, claim.statement.sides
    if limit is None or claim.statement.symbols != ("->",):
        return claim
    statement = Relation((node("Limit", body, *limit.sides, number(TENDS[limit.symbols[0]])), *values), ("==",))
    return replace(claim, statement=statement, given=tuple(h for h in claim.given if h is not limit))


def _with_dependence(claim: Claim, names: frozenset[str]) -> Claim:
    """The claim whose hidden constants depend on these variables alone, if any are named."""
    if strays := sorted(names - set(claim.variables)):
        raise InputError(f"a hidden constant is said to depend on {strays[0]}, which is no variable of the claim")
    if claim.limit is None or not names:
        return replace(claim, depends=names)
    return replace(claim, uniform=frozenset(claim.variables) - names - claim.limit.free)


def check_spelling(claim: Claim) -> None:
    """Refuse a hypothesis that misses its variable only since two notations spell it differently."""
    used = claim.statement.free
    for name in sorted(set(claim.variables) - used):
        twin = name.removeprefix("var") if name.startswith("var") else "var" + name
        if twin in used and twin.partition("_")[0] in GREEK and not any({name, twin} <= h.free for h in claim.given):
            raise InputError(f"the claim has {twin} but a hypothesis has {name}: spell both alike")
        if len(name) > 1 and name not in GREEK and set(name) <= used:
            raise InputError(
                f"the claim has the product {'*'.join(name)} but a hypothesis has one name {name}: write *"
            )
        if name == "e":
            raise InputError("e is Euler's number in LaTeX but a variable in the plain notation: write E or rename it")
