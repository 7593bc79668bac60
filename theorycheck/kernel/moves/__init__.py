"""The moves of a deduction. Each docstring says why what it adds follows. Importing registers them."""

from theorycheck.kernel.moves import lemmas, logic, means, ranges

__all__ = ["lemmas", "logic", "means", "ranges"]
