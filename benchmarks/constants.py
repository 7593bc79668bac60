"""Score `best_constant` on a file of constants whose values are known.

    python -m benchmarks.constants FILE.jsonl [--seconds S] [--digits N] [--only REGEX]

A line has `id`, `template` (a claim in c), `given`, `integers`, `direction` (`max` or `min`), `sharp` (the best value
as a decimal) and `closed_form` (null if none is known). The exit status is 1 if any answer is wrong.
"""

import json
import re
import statistics
import sys
from argparse import ArgumentParser
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

from theorycheck import Constant, InputError, best_constant, evaluate


def number(text: str) -> Fraction:
    """The value of a formula, to 30 digits."""
    return Fraction(evaluate(text, digits=30).value or 0)


def grade(found: Constant, case: dict[str, Any], digits: int) -> str:
    """`wrong`, `closed form`, `bracketed` or `open`. The known value may be off by a unit in its last place."""
    sharp = number(case["closed_form"] or case["sharp"])
    error = (
        abs(sharp) / 10**25 if case["closed_form"] else Fraction(10) ** int(Decimal(case["sharp"]).as_tuple().exponent)
    )
    lower, upper, closed = (text and number(text) for text in (found.lower, found.upper, found.closed_form))
    is_outside = (isinstance(lower, Fraction) and lower > sharp + error) or (
        isinstance(upper, Fraction) and upper < sharp - error
    )
    if (
        is_outside
        or (isinstance(closed, Fraction) and abs(closed - sharp) > error)
        or found.status not in ("bracketed", "unknown")
    ):
        return "wrong"
    if (
        not (isinstance(lower, Fraction) and isinstance(upper, Fraction))
        or upper - lower > (abs(sharp) or 1) / 10**digits
    ):
        return "open"
    return "bracketed" if closed is None else "closed form"


def main() -> int:
    """Print a line for each constant, then the totals."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--digits", type=int, default=6)
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    grades: Counter[str] = Counter()
    times, exact = [], 0
    for case in map(json.loads, options.file.read_text("utf-8-sig").splitlines()):
        if not re.search(options.only, case["id"]):
            continue
        goal: dict[str, Any] = {"largest" if case["direction"] == "max" else "smallest": "c"}
        limits = {"digits": options.digits, "seconds": options.seconds}
        try:
            found = best_constant(case["template"], case["given"], case["integers"], **goal, **limits)
        except InputError as error:
            grades["refused"] += 1
            print(f"{case['id']:24} refused: {error}", flush=True)
            continue
        grades[mark := grade(found, case, options.digits)] += 1
        times += [found.seconds] if mark != "open" else []
        guess = f" (guess {found.guess})" if found.guess is not None else ""
        answer = found.closed_form or f"[{found.lower}, {found.upper}]{guess}"
        exact += mark == "closed form" and found.is_exact
        note = "" if found.is_monotone else "; monotonicity not proved"
        note += "; not proved exact" if found.closed_form and not found.is_exact else ""
        print(f"{case['id']:24} {mark:11} {found.seconds:5.1f} s  {answer}{note}", flush=True)
    print(
        f"{grades['bracketed'] + grades['closed form']} of {grades.total()} bracketed to {options.digits} digits, "
        f"{grades['closed form']} in closed form, {exact} proved exact, {grades['wrong']} wrong; "
        f"median {statistics.median(times or [0]):.2f} s"
    )
    return int(bool(grades["wrong"]))


if __name__ == "__main__":
    sys.exit(main())
