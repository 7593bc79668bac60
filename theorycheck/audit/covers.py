"""The claims that make a list of cases exhaustive."""

from collections.abc import Iterator, Sequence
from itertools import permutations, product

from theorycheck.audit.terms import as_goals
from theorycheck.audit.transitivity import REVERSED, implies
from theorycheck.syntax.claim import Relation

MAX_CHOICES = 1024


def alternatives(cases: Sequence[Sequence[Relation]]) -> Iterator[tuple[Relation, list[Relation]]]:
    """Goals with hypotheses. Each case is a list of comparisons, and some case holds if all the goals do.

    No case holds exactly when some comparison fails in each. So for each choice of one comparison from every case,
    one of those chosen must hold where the others fail.
    """
    for choice in product(*cases):
        pairs = ((goal, other.negation()) for goal, other in permutations(choice, 2))
        if pair := next(((goal, other) for goal, other in pairs if _follows(goal, other)), None):
            yield pair[0], [pair[1]]
            continue
        # An equation makes a poor goal: the point that shows the other hypotheses to be consistent must satisfy it.
        *others, goal = sorted(choice, key=lambda comparison: comparison.symbols[0] not in ("==", "!="))
        yield next(as_goals([goal])), [other.negation() for other in others]


def _follows(goal: Relation, known: Relation) -> bool:
    if goal.symbols == ("!=",):
        return False
    if known.sides == goal.sides[::-1]:
        return implies(REVERSED[known.symbols[0]], goal.symbols[0])
    return known.sides == goal.sides and implies(known.symbols[0], goal.symbols[0])
