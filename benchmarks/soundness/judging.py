"""Holding a verdict against mpmath, and the tally of what was seen."""

import signal
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import islice
from random import Random

import mpmath as mp

from benchmarks import oracle
from theorycheck.kernel.verdicts import Verdict, refute, satisfies
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.parser import parse_expr
from theorycheck.syntax.traversal import subtrees

CASE_SECONDS = 0.25
_SATURATING = ("Phi", "erf", "erfc", "tanh", "zeta", "chi2_cdf", "ncx2_cdf", "poisson_cdf", "binom_cdf", "add")
_STEPS = [Fraction(n, d) for n, d in ((1, 10**9), (1, 1000), (1, 7), (1, 3), (1, 2), (7, 9), (1, 1), (17, 7), (9, 1))]


@dataclass
class Tally:
    """Counts of outcomes, and a line for each case that a person should read.

    A finding is `wrong` (a verdict is certainly false), `crash`, or `disputed` (mpmath alone disagrees).
    """

    counts: Counter = field(default_factory=Counter)
    findings: list[tuple[str, str]] = field(default_factory=list)

    def find(self, kind: str, text: str) -> None:
        """Record a finding."""
        self.counts[kind] += 1
        self.findings.append((kind, text))


class _Overrun(BaseException):
    """No handler of the product may swallow this."""


def _overrun(_, frame):
    # The garbage collector would swallow it. The timer rings again.
    if frame.f_globals.get("__name__") != "weakref":
        raise _Overrun


@contextmanager
def case(tally: Tally, describe: Callable[[], object], seconds: float = CASE_SECONDS) -> Iterator[None]:
    """One case, cut off after this much processor time. Any exception is a finding."""
    previous = signal.signal(signal.SIGPROF, _overrun)
    try:
        try:
            signal.setitimer(signal.ITIMER_PROF, seconds, 0.1)
            yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except _Overrun:
        tally.counts["cut off"] += 1
    except Exception as error:  # noqa: BLE001  (crashes of any kind are what is looked for)
        place = traceback.extract_tb(error.__traceback__)[-1]
        tally.find("crash", f"{error!r:.200} at {place.filename.rpartition('/')[2]}:{place.lineno} on {describe()}")
    finally:
        signal.signal(signal.SIGPROF, previous)


def trees_of(claim: Claim) -> list[Expr]:
    """Every subtree of the statement and the hypotheses."""
    return [tree for relation in (claim.statement, *claim.given) for side in relation.sides for tree in subtrees(side)]


def points(claim: Claim, rng: Random, tries: int) -> Iterator[dict[str, Fraction]]:
    """Distinct points that seem to lie within the hypotheses: at, near and far from the claim's own numbers."""
    numbers = {oracle.value(tree, {}) for tree in trees_of(claim) if tree.rational is not None}
    marks = [Fraction(0), Fraction(0), *sorted({Fraction(1), Fraction(-1), *(x for x in numbers if abs(x) < 10**6)})]
    seen = set()
    for _ in range(tries):
        point: dict[str, Fraction] = {}
        for name in rng.sample(claim.variables, len(claim.variables)):
            step = rng.choice(_STEPS) * rng.choice((0, 0, 1, 1, 1, -1, -1, 5))
            x = rng.choice([*marks, *point.values()]) + step
            point[name] = Fraction(round(x)) if name in claim.integers else x
        key = frozenset(point.items())
        if key not in seen and all(seems_true(hypothesis, point) for hypothesis in claim.given):
            yield point
        seen.add(key)


def seems_true(relation: Relation, point: dict[str, Fraction]) -> bool:
    """A quick look at one precision, to choose points and claims by."""
    try:
        sides = [oracle.value(side, point) for side in relation.sides]
    except (oracle.Undefined, oracle.OutOfReach):
        return False
    sides = sides if all(isinstance(x, Fraction) for x in sides) else [mp.mpf(1) * x for x in sides]
    links = zip(sides, relation.symbols, sides[1:], strict=False)
    return all(oracle.COMPARISONS[s](a, b) or (s == "==" and abs(a - b) < 1e-12) for a, s, b in links)


def _is_quadrature(tree: Expr) -> bool:
    return tree.op in ("Integral", "oo", "ncx2_cdf")


def seen_at(claim: Claim, point, expected: tuple[str, ...]) -> str | None:
    """What mpmath sees at the point, with more digits for as long as it is not as expected. None if out of reach."""
    try:
        for digits in (10, 30) if any(map(_is_quadrature, trees_of(claim))) else (25, 100, 700):
            if (seen := oracle.at_point(claim, point, digits)) in expected:
                break
    except oracle.OutOfReach:
        return None
    return seen


def is_delicate(claim: Claim, point) -> bool:
    """Whether rounding may have misled mpmath here: a subterm cancels, sits on a pole, or has reached its limit."""
    for tree in trees_of(claim):
        values = []
        for digits in (20, 45):
            with mp.workdps(digits), suppress(oracle.Undefined, oracle.OutOfReach, KeyError):
                place = {name: oracle.value(x, {}) if isinstance(x, Expr) else x for name, x in point.items()}
                values.append(oracle.value(tree, place))
        if len(values) == 1:
            return True
        is_rounded = bool(values) and isinstance(values[1], mp.mpf)
        if is_rounded and (not mp.almosteq(*values, 1e-6, 0) or (tree.op in _SATURATING and mp.isint(values[1]))):
            return True
    return False


def _dispute(verdict: Verdict, point, seen: str, tally: Tally) -> None:
    # Quadrature sees neither a single point without a value nor slow divergence.
    is_hidden = verdict.name == "undefined" and any(map(_is_quadrature, trees_of(verdict.claim)))
    if is_hidden or is_delicate(verdict.claim, point):
        tally.counts["too delicate for mpmath"] += 1
    else:
        tally.find("disputed", f"{verdict.claim}: {verdict.name}, but mpmath sees {seen} at {point}")


def judge(verdict: Verdict, rng: Random, tally: Tally, samples: int = 12) -> None:
    """Recheck a witness, or sample a claim that is proved or vacuous."""
    claim = verdict.claim
    if verdict.witness is not None:
        expected = ("undefined",) if verdict.name == "undefined" else ("false", "tie")
        seen = seen_at(claim, verdict.witness, expected)
        tally.counts["witnesses rechecked"] += seen is not None
        if seen not in (None, *expected):
            _dispute(verdict, verdict.witness, seen, tally)
        return
    expected = ("outside",) if verdict.name == "vacuous" else ("true", "tie", "outside")
    for point in islice(points(claim, rng, 4 * samples), 3 if any(map(_is_quadrature, trees_of(claim))) else samples):
        seen = seen_at(claim, point, expected)
        tally.counts["points sampled"] += seen is not None
        if seen not in (None, *expected):
            exact = {name: parse_expr(str(x)) for name, x in point.items()}
            if satisfies(claim, exact) if verdict.name == "vacuous" else refute(claim, exact):
                tally.find("wrong", f"{claim}: {verdict.name}, but it is {seen} at {exact}")
            else:
                _dispute(verdict, exact, seen, tally)
            return
