"""Comments such as `% theorycheck: given n \\ge 2`, `% theorycheck: integer n` and `% theorycheck: skip`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from theorycheck.constants.templates import hides_constant
from theorycheck.drafts.document import Directive
from theorycheck.drafts.draft_steps import DraftStep
from theorycheck.drafts.premise_scope import Kind, Origin, Premise, PremiseScope
from theorycheck.drafts.premises import from_conditions, read_hypotheses
from theorycheck.drafts.quantities import Quantities
from theorycheck.drafts.source import Source
from theorycheck.errors import InputError
from theorycheck.notation.conditions import Conditions
from theorycheck.notation.displays import MathStatement, arrange
from theorycheck.notation.reading import is_latex, read_relation, read_variable
from theorycheck.notation.tidy import tidy
from theorycheck.notation.tokens import Tokens, spell, tokenize
from theorycheck.places import Place


def read_directive(directive: Directive, source: Source, quantities: Quantities, scope: PremiseScope) -> list[Premise]:
    """The premises that a comment adds. Its formulas may use the draft's macros."""
    verb, _, text = directive.text.partition(" ")
    tokens = source.expand(source.directives.get(directive.place) or tokenize(text))
    if verb in ("integer", "integers"):
        names = [read_variable(name) for name in spell(tokens).split(",")]
        premises = [Premise(Kind.INTEGER, name, directive.place) for name in names]
    elif verb in ("given", "assume"):
        is_plain = not is_latex(text) and re.search(r"[*]|_\w\w", text)
        premises = _plain(text, directive.place) if is_plain else _latex(tokens, directive, quantities, scope)
        if any(premise.relation and hides_constant(premise.relation) for premise in premises):
            raise InputError("a hypothesis cannot hide a constant")
    else:
        raise InputError(f"'{verb}' is not understood: a theorycheck comment starts with given, integer or skip")
    return [replace(premise, origin=Origin.STANDING) for premise in premises]


def _plain(text: str, place: Place) -> list[Premise]:
    relations = tuple(read_relation(part) for part in text.split(";"))
    return list(from_conditions(Conditions(relations), place))


def _latex(tokens: Tokens, directive: Directive, quantities: Quantities, scope: PremiseScope) -> list[Premise]:
    statements = [part for part in arrange(tidy(tokens)) if isinstance(part, MathStatement)]
    if not statements or not all(statement.signs for statement in statements):
        raise InputError(f"expected a relation after '{directive.text.partition(' ')[0]}'")
    return [premise for each in statements for premise in read_hypotheses(each, directive.place, quantities, scope)]


def apply_skips(steps: list[DraftStep], skips: list[Directive]) -> Iterator[DraftStep]:
    """The steps, with those set aside that a comment on their line, or alone before them, says to skip."""
    skipped: dict[int, Directive] = {}
    for skip in skips:
        later = [i for i, step in enumerate(steps) if step.place.path == skip.place.path and step.place >= skip.place]
        if not later or not (skip.is_alone or steps[later[0]].place == skip.place):
            continue
        first = steps[later[0]]
        starts_chain = skip.is_alone and (later[0] == 0 or steps[later[0] - 1].chain != first.chain)
        skipped |= {
            i: skip for i in later if steps[i].place == first.place or (starts_chain and steps[i].chain == first.chain)
        }
    for index, step in enumerate(steps):
        comment = skipped.get(index)
        yield (
            replace(
                step,
                setting=None,
                source=None,
                is_set_aside=True,
                reason=f"the comment on line {comment.place.line} says so",
            )
            if comment
            else step
        )
