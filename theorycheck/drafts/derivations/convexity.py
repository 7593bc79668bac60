"""What it means for a function with a gradient to be convex."""

from theorycheck.drafts.derivations.goals import Fact
from theorycheck.drafts.derivations.terms import Term, add, compare, sub, variable

_F, _X, _Y = map(variable, "fxy")
_SLOPE = Term("inner", "", (Term("app", "(#)", (Term("blob", r"\nabla #", (_F,)), _X)), sub(_Y, _X)))
_AT_X, _AT_Y = (Term("app", "(#)", (_F, point)) for point in (_X, _Y))

CONVEXITY = Fact(compare(add(_AT_X, _SLOPE), "<=", _AT_Y), schematic=("f", "x", "y"))
