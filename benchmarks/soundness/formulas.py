"""Random formulas and hypotheses, as text. They crowd the places where functions change their behaviour."""

from random import Random

from theorycheck.syntax.operators import ARITY

NUMBERS = ("0", "1", "1", "2", "2", "3", "1/2", "1/2", "-1", "-1", "-2", "1/3", "3/2", "-1/2", "5", "pi", "E", "0.1")
EXPONENTS = ("2", "2", "2", "3", "-1", "-2", "1/2", "1/2", "1/3", "3/2", "-1/2", "2/3", "4", "0", "13", "14")
ENDS = ("-3", "-1", "-1/2", "0", "0", "0", "0", "1/2", "1", "1", "1", "2", "pi", "5", "20")
COMMON = ("exp", "log", "sqrt", "abs")
FUNCTIONS = tuple(sorted(ARITY.keys() - {"O"}))
# Arguments that are usually parameters, by position.
PARAMETERS = {
    "polygamma": {0: ("0", "1", "1", "2")},
    "besseli": {0: ("0", "0", "1", "2", "1/2", "-1/2", "-1", "3")},
    "besselk": {0: ("0", "1", "1/2", "2", "-1")},
    "binomial": {1: ("0", "1", "2", "3", "1/2", "-1")},
    "kl": {0: ("0", "1", "1/2", "1/3")},
    "binom_cdf": {0: ("0", "1", "2", "3/2"), 1: ("1", "3", "5", "5/2")},
    "poisson_cdf": {0: ("0", "1", "2", "-1")},
    "chi2_cdf": {1: ("1", "2", "3")},
    "ncx2_pdf": {1: ("1", "2", "3"), 2: ("0", "1")},
    "ncx2_cdf": {1: ("1", "2", "3"), 2: ("0", "1")},
}


def formula(rng: Random, names: str, size: int) -> str:
    """A formula with about this many operations, in variables whose names are these letters."""
    if size <= 0:
        return rng.choice(names) if rng.random() < 0.75 else f"({rng.choice(NUMBERS)})"
    kind, left = rng.random(), rng.randrange(size)
    if kind < 0.5:
        return f"({formula(rng, names, left)} {rng.choice('++--***//^')} {formula(rng, names, size - 1 - left)})"
    if kind < 0.62:
        return f"({formula(rng, names, size - 1)}^({rng.choice(EXPONENTS)}))"
    if kind < 0.99:
        return application(rng, rng.choice(COMMON if kind < 0.78 else FUNCTIONS), names, size - 1)
    return binder(rng, names, min(size - 1, 1))


def application(rng: Random, function: str, names: str, size: int) -> str:
    """The function at random arguments."""
    usual = PARAMETERS.get(function, {})
    args = [
        rng.choice(usual[i]) if i in usual and rng.random() < 0.7 else formula(rng, names, size // ARITY[function])
        for i in range(ARITY[function])
    ]
    return f"{function}({', '.join(args)})"


def binder(rng: Random, names: str, size: int) -> str:
    """A sum, integral or derivative, whose variable sometimes shadows a free one."""
    bound = rng.choice("ttt" + names[0])
    body, kind = formula(rng, bound * 3 + names, size), rng.choice(("Sum", "Integral", "diff"))
    if kind == "diff":
        return f"diff({body}, ({bound}, {formula(rng, names, 0)}))"
    ends = rng.choice(("0", "1", "1", "-1", names[0])), rng.choice(("1", "3", "oo", *names, *names))
    return f"{kind}({body}, ({bound}, {', '.join(ends)}))"


def side(rng: Random, name: str) -> list[str]:
    """A range for one variable: the line, a half-line or an interval, open or closed."""
    first = rng.randrange(len(ENDS) - 1)
    low, high = ENDS[first], rng.choice([end for end in ENDS[first:] if end != ENDS[first]])
    a, b = rng.choices(("<", "<="), k=2)
    forms = [], [f"{low} {a} {name}"], [f"{name} {b} {low}"], [f"{low} {a} {name} {b} {high}"], [f"{name} != {low}"]
    return rng.choices([*forms, [f"{name} == {low}"]], (10, 42, 8, 35, 3, 2))[0]


def hypotheses(rng: Random, names: str) -> list[str]:
    """A range for each variable, and sometimes a relation between them."""
    given = [text for name in names for text in side(rng, name)]
    if rng.random() < 0.1 * len(names):
        symbol = rng.choice(("<", "<=", "<=", ">", ">=", "==", "!="))
        given.append(f"{formula(rng, names, rng.randrange(3))} {symbol} {formula(rng, names, rng.randrange(2))}")
    return given
