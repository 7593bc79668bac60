"""The one precision at which the kernel decides what is evident."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from flint import ctx

PRECISION = 128

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


def at_kernel_precision(function: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """Run it at `PRECISION` bits, whatever the caller works at.

    Answers are remembered and shared, so one that was found at another precision would change later verdicts.
    """

    @wraps(function)
    def pinned(*args: Arguments.args, **keywords: Arguments.kwargs) -> Answer:
        if ctx.prec == PRECISION:
            return function(*args, **keywords)
        with ctx.workprec(PRECISION):
            return function(*args, **keywords)

    return pinned
