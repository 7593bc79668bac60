"""The value of a tree at a point, by mpmath. It shares no code with Arb or the kernel, and it is not rigorous.

    python -m benchmarks.oracle FILE.jsonl...     checks each label: witnesses as written, the others by sampling

Arithmetic is exact, in `Fraction`s, until a function leaves the rationals. A comparison counts only if the gap
between its sides is the same at two precisions, so cancellation gives a tie and not a wrong sign. It misses what
quadrature misses (narrow peaks, slow tails, divergence) and poles at irrational points.
"""

import json
import math
import operator
import random
import sys
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from pathlib import Path

import mpmath as mp

from theorycheck import parallel
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.operators import BINDERS
from theorycheck.syntax.parser import parse_claim, parse_expr
from theorycheck.syntax.traversal import subtrees

EXACT_BITS = 200_000
LONGEST_SUM = 20_000
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
COMPARISONS |= {"==": operator.eq, "!=": operator.ne}


class Undefined(Exception):
    """The formula has no real value at this point."""


class OutOfReach(Exception):
    """mpmath cannot evaluate the formula here, which says nothing of whether it has a value."""


def _require(condition):
    if not condition:
        raise Undefined


def _float(x):
    return mp.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else x


def _alike(values):
    return values if all(isinstance(x, Fraction) for x in values) else [_float(x) for x in values]


def _floor(x):
    if isinstance(x, Fraction):
        return Fraction(math.floor(x))
    if mp.mag(x) > mp.mp.prec - 20 or abs(x - mp.nint(x)) < abs(x) * mp.eps * 2**10:
        raise OutOfReach  # Rounding decides on which side of the jump this falls.
    return Fraction(int(mp.floor(x)))


def _quotient(a, b):
    _require(b != 0)
    return a / b


def _power(a, b):
    _require(a > 0 or (a == 0 and b >= 0) or (a < 0 and b == int(b)))
    if isinstance(a, Fraction) and isinstance(b, Fraction) and b.denominator == 1:
        bits = a.numerator.bit_length() + a.denominator.bit_length()
        return a ** int(b) if bits * abs(b) < EXACT_BITS else _float(a) ** int(b)
    return _float(a) ** _moderate(b)


def _moderate(x):
    """The number as an mpf, unless its exponential would take more memory than there is."""
    if x and mp.mag(_float(x)) > 20_000:
        raise OutOfReach
    return _float(x)


def _factorial(n):
    if isinstance(n, Fraction) and n.denominator == 1 and 0 <= n <= 5000:
        return Fraction(math.factorial(int(n)))
    return mp.factorial(_float(n))


def _binomial(n, k):
    if isinstance(n, Fraction) and n.denominator == k.denominator == 1 and 0 <= n <= 20_000:
        return Fraction(math.comb(int(n), int(k)) if k >= 0 else 0)
    return mp.binomial(_float(n), _float(k))


def _kl(p, q):
    _require(0 <= p <= 1 and 0 <= q <= 1)
    return mp.fsum(_float(a) * mp.log(_float(_quotient(a, b))) for a, b in ((p, q), (1 - p, 1 - q)) if a)


def _binom_cdf(k, n, p):
    _require(n >= 0 and 0 <= p <= 1)
    k = int(_floor(k))
    if k < 0 or k >= n:
        return Fraction(k >= 0)
    if isinstance(p, Fraction) and n.denominator == 1 and n <= 200:
        return sum(math.comb(int(n), i) * p**i * (1 - p) ** int(n - i) for i in range(k + 1))
    return mp.betainc(_float(n - k), k + 1, 0, _float(1 - p), regularized=True)


def _poisson_cdf(k, mu):
    _require(mu >= 0)
    return mp.gammainc(int(_floor(k)) + 1, _float(mu), regularized=True) if k >= 0 else Fraction(0)


def _chi2_cdf(x, d):
    _require(d > 0)
    return mp.gammainc(d / 2, 0, x / 2, regularized=True) if x > 0 else mp.mpf(0)


def _ncx2_pdf(x, d, lam):
    _require(d > 0 and lam >= 0)
    if x <= 0:
        return mp.mpf(0)
    central = mp.exp(-x / 2) * (x / 2) ** (d / 2 - 1) / (2 * mp.gamma(d / 2))
    return central * mp.exp(-lam / 2) * mp.hyp0f1(d / 2, lam * x / 4, maxterms=10**5)


def _ncx2_cdf(x, d, lam):
    _require(d > 0 and lam >= 0)
    total, weight = mp.mpf(0), mp.exp(-lam / 2)
    for j in range(LONGEST_SUM):
        term = weight * _chi2_cdf(x, d + 2 * j)
        total, weight = total + term, weight * lam / 2 / (j + 1)
        if j > lam and term <= total * mp.eps:
            return total
    raise OutOfReach


# These take Fractions where every argument is one. The others take mpmath's numbers.
_EXACT = {
    "add": lambda *terms: reduce(operator.add, terms),
    "neg": operator.neg,
    "mul": operator.mul,
    "div": _quotient,
    "pow": _power,
    "abs": abs,
    "min": min,
    "max": max,
    "floor": _floor,
    "ceil": lambda x: -_floor(-x),
    "factorial": _factorial,
    "binomial": _binomial,
    "kl": _kl,
    "binom_cdf": _binom_cdf,
    "poisson_cdf": _poisson_cdf,
}
_INEXACT = {"Phi": mp.ncdf, "phi": mp.npdf, "chi2_cdf": _chi2_cdf, "ncx2_pdf": _ncx2_pdf, "ncx2_cdf": _ncx2_cdf}


def value(tree: Expr, point, noise=0):
    """A Fraction or an mpf, at mpmath's current precision. `point` maps names to either.

    A rounded sum is moved by `noise` times its largest term, to show whether anything hangs on the digits lost.
    """
    if tree.rational is not None:
        return Fraction(int(tree.rational.p), int(tree.rational.q))
    if not tree.args:
        return point[tree.name] if tree.op == "var" else +{"pi": mp.pi, "E": mp.e, "oo": mp.inf}[tree.op]
    if tree.op in BINDERS:
        return _binder(tree, point)
    args = [value(arg, point, noise) for arg in tree.args]
    if tree.op == "neg":
        return -args[0]
    try:
        if tree.op in _EXACT:
            result = _EXACT[tree.op](*(args if tree.op == "pow" else _alike(args)))
        else:
            function = _INEXACT.get(tree.op) or getattr(mp, tree.op)
            result = function(*map(_float if tree.op in ("log", "sqrt") else _moderate, args))
    except (OverflowError, MemoryError, mp.libmp.NoConvergence):
        raise OutOfReach from None
    except (ValueError, ZeroDivisionError) as error:
        raise (OutOfReach if "converge" in str(error) else Undefined) from None
    if isinstance(result, Fraction):
        return result
    if tree.op == "add":
        return result + noise * max(abs(_float(term)) for term in args)
    _require(mp.im(result) == 0 and mp.isfinite(result))
    return mp.re(result)


def _binder(tree, point):
    body, bound, *ends = tree.args
    ends = [value(end, point) for end in ends]

    def at(t):
        return value(body, {**point, bound.name: t})

    def floating(t):
        return _float(at(t))

    if tree.op == "diff":
        at(ends[0])  # The function itself must have a value here.
        left, right = (mp.diff(floating, _float(ends[0]), direction=side) for side in (-1, 1))
        _require(abs(left - right) <= 1e-12 * (1 + abs(left)))
        return (left + right) / 2
    if tree.op == "Integral":
        return _integral(floating, *map(_float, ends))
    if not all(mp.isinf(_float(end)) or end == int(end) for end in ends):
        raise OutOfReach
    if mp.isinf(_float(ends[0])) or mp.isinf(_float(ends[1])):
        return mp.nsum(lambda i: floating(Fraction(int(i))), [_float(end) for end in ends])
    if int(ends[1]) - int(ends[0]) > LONGEST_SUM:
        raise OutOfReach
    return sum(_alike([Fraction(0), *(at(Fraction(i)) for i in range(int(ends[0]), int(ends[1]) + 1))]))


def _integral(function, start, end):
    def inside(t):
        return 0 if t in (start, end) else function(t)

    if start > end:
        return -_integral(function, end, start)
    if mp.isfinite(start) and mp.isfinite(end):
        cuts = mp.linspace(start, end, 5)
    else:
        centre = next((t for t in (start, end) if mp.isfinite(t)), 0)
        cuts = [start, *(t for step in (-30, -5, -1, 0, 1, 5, 30) if start < (t := centre + step) < end), end]
    if not any(mp.isfinite(a + b) for a, b in pairwise(cuts)):
        raise OutOfReach  # The finite end is so far out that the steps from it are lost.
    # quad stops at an absolute error, so a tiny integrand is scaled up.
    scale = max(abs(inside((a + b) / 2)) for a, b in pairwise(cuts) if mp.isfinite(a + b)) or 1
    total, error = mp.quad(lambda t: inside(t) / scale, cuts, error=True)
    if error > 1e-8 * abs(total) and error > mp.eps * 2**20:
        raise OutOfReach
    return total * scale


def _gaps(relation, point, digits, noise):
    with mp.workdps(digits):
        place = {name: value(x, {}) if isinstance(x, Expr) else x for name, x in point.items()}
        sides = [value(side, place, noise * 4 * mp.eps) for side in relation.sides]
        return [operator.sub(*_alike(pair)) for pair in pairwise(sides)]


def _signs(relation, point, digits):
    """The sign of left minus right for each link, or None where the two precisions disagree."""
    gaps = _gaps(relation, point, 2 * digits, 0)
    try:
        rough = _gaps(relation, point, digits, 1)
    except Undefined:
        rough = _gaps(relation, point, digits, 0)
    for coarse, fine in zip(rough, gaps, strict=True):
        settled = isinstance(fine, Fraction) or mp.isinf(fine) or abs(coarse - fine) < 1e-3 * abs(fine)
        yield (fine > 0) - (fine < 0) if settled else None


def holds(relation: Relation, point, digits=30):
    """True or False; or None if nothing fails but the sides of a strict link cannot be told apart."""
    outcome = True
    for sign, symbol in zip(_signs(relation, point, digits), relation.symbols, strict=True):
        if not COMPARISONS[symbol](sign or 0, 0):
            if sign is not None:
                return False
            outcome = None
    return outcome


def at_point(claim: Claim, point, digits=30) -> str:
    """`outside` the hypotheses, `undefined`, `false`, `tie` or `true`. Raises OutOfReach."""
    if any(value(x, {}) % 1 if isinstance(x, Expr) else x % 1 for name, x in point.items() if name in claim.integers):
        return "outside"
    try:
        if not all(holds(hypothesis, point, digits) for hypothesis in claim.given):
            return "outside"
    except Undefined:
        return "outside"
    try:
        return {True: "true", False: "false", None: "tie"}[holds(claim.statement, point, digits)]
    except Undefined:
        return "undefined"


def at_witness(claim: Claim, witness) -> str:
    """As `at_point`, for exact numbers as text or trees, with more digits for as long as the claim seems to hold."""
    point = {name: parse_expr(str(x)) for name, x in witness.items()}
    slow = any(tree.op in (*BINDERS, "ncx2_cdf") for side in claim.statement.sides for tree in subtrees(side))
    for digits in (20, 50) if slow else (60, 400, 3000):
        if (seen := at_point(claim, point, digits)) == "false":
            break
    return seen


def sample(claim: Claim, rng: random.Random):
    """A rational point, at or near the numbers in the hypotheses and the other coordinates, on many scales."""
    trees = [tree for hypothesis in claim.given for side in hypothesis.sides for tree in subtrees(side)]
    marks = [Fraction(0), Fraction(1), *(value(tree, {}) for tree in trees if tree.rational is not None)]
    point = {}
    for name in rng.sample(claim.variables, len(claim.variables)):
        step = Fraction(rng.randint(1, 999), 100) * Fraction(10) ** rng.choice([-5, -3, -2, -1, -1, -1, 0, 0, 1, 2])
        x = rng.choice([*marks, *point.values()]) + step * rng.choice([1, 1, 1, -1, -1, 0])
        point[name] = Fraction(round(x)) if name in claim.integers else x
    return point


def survey(claim: Claim, rng: random.Random, points=50, tries=5000):
    """Up to `points` pairs of a random point that satisfies the hypotheses and what the claim is there."""
    for _ in range(tries if claim.variables else 1):
        point = sample(claim, rng)
        try:
            if (seen := at_point(claim, point, 20)) in ("false", "undefined"):
                seen = at_point(claim, point, 100)
        except OutOfReach:
            continue
        if seen != "outside":
            yield point, seen
            if (points := points - 1) == 0:
                return


def claim_of(line) -> Claim:
    """The claim on a decoded line of a claim file."""
    return parse_claim(line["claim"], line.get("given", ()), line.get("integers", ()))


def read_lines(paths):
    """The decoded lines of these claim files."""
    return [json.loads(line) for path in paths for line in Path(path).read_text("utf-8").splitlines() if line.strip()]


def complaint(line) -> str:
    """What is wrong with the label of a line, or nothing."""
    claim, truth = claim_of(line), line["truth"]
    if truth in (False, "undefined"):
        seen = at_witness(claim, line.get("witness", {}))
        return "" if seen in (("undefined",) if truth else ("false", "tie")) else f"its witness is {seen}"
    seen = None
    for point, seen in survey(claim, random.Random(0)):
        if truth == "vacuous" or seen in ("false", "undefined"):
            return f"{seen} at " + ", ".join(f"{name} = {x}" for name, x in point.items())
    return "" if seen or truth == "vacuous" else "no sampled point is within reach and the hypotheses"


def main(paths) -> int:
    """Print each complaint about these files; the status is 1 if there is one, and 3 if a line was not checked."""
    lines = read_lines(paths)
    outcomes = parallel.attempt(complaint, lines, seconds=30, progress="labels")
    faults = unchecked = 0
    for line, outcome in zip(lines, outcomes, strict=True):
        if isinstance(outcome, parallel.Stopped):
            unchecked += 1
            print(f"{line['id']}: not checked ({outcome.reason})", flush=True)
        elif outcome:
            faults += 1
            print(f"{line['id']}: {outcome}", flush=True)
    print(f"{len(lines)} claims, {faults} complaints, {unchecked} not checked")
    return 1 if faults else 3 if unchecked else 0


if __name__ == "__main__":
    from benchmarks import oracle  # Workers can find functions by this name, but not in __main__.

    raise SystemExit(oracle.main(sys.argv[1:]))
