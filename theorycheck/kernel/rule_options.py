"""The options of rules. The rules say what each means. A certificate spells them as words in lower case."""

from enum import Flag, auto


class PathOption(Flag):
    """How `monotone` goes from its anchor."""

    NONE = 0
    LIMIT = auto()
    FAILING = auto()
    KEEP = auto()


class EndOption(Flag):
    """How a rule treats the ends of a range."""

    NONE = 0
    LOWER = auto()
    UPPER = auto()
    REVERSED = auto()
    LOG = auto()
