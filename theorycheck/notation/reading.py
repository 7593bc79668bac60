"""The one way in for a formula that a user wrote: in the plain notation, in LaTeX or pasted from a PDF."""

import re
from collections.abc import Collection, Iterable

from theorycheck.errors import InputError
from theorycheck.notation.alphabet import GREEK
from theorycheck.notation.calls import parse_with_calls
from theorycheck.notation.known import PlainFacts, known_from
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.parser import NAME, ParseError


def is_latex(text: str) -> bool:
    """Whether the text holds a backslash, a brace or a dollar sign."""
    return bool(re.search(r"[\\{}$]", text))


def is_plain(text: str, latex: bool) -> bool:
    """Whether the text is read in the plain notation."""
    return text.isascii() and not latex and not is_latex(text)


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
    parsed = read(text, latex, known=known)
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
    whole = set(map(read_variable, integers))
    hypotheses: list[Relation] = []
    all_plain = is_plain(statement, latex)
    for text in given:
        if is_plain(text, latex):
            hypotheses.append(read_relation(text))
            continue
        from theorycheck.notation import written

        all_plain = False
        for conditions in written.read_hypotheses(text, known_from(hypotheses, whole)):
            hypotheses += conditions.relations
            whole |= conditions.integers
    relation = read_relation(statement, latex, known_from(hypotheses, whole))
    claim = Claim(relation, tuple(hypotheses), frozenset(whole))
    if not all_plain:
        _check_spelling(claim)
    return claim


def _check_spelling(claim: Claim) -> None:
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
