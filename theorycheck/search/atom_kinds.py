"""The kinds of atom that strategies tell apart. A normal form's `base` is a sum or a number under a power."""

from theorycheck.syntax.operators import Trait, having

ALGEBRAIC = frozenset({"var", "base"})
WAVES = having(Trait.WAVE)
# Those that derivatives and limits deal with. The others are special, and mostly need lemmas.
ELEMENTARY = ALGEBRAIC | having(Trait.ELEMENTARY) | WAVES | {"atan", "asin"}
CORNERS = having(Trait.KINK) - having(Trait.ROUNDS)
BESSEL = frozenset({"besseli", "besselk"})
