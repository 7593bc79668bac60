"""Claims put to z3, cvc5, dReal and sympy, as a practised user of each would put them.

A peer has a list of attempts: (share of the time that is left, function). The function takes a claim and seconds, and
returns "proved", "refuted", or a list of points that may be witnesses. No peer has to show that a claim is defined.
"""

import math
import operator
from fractions import Fraction
from functools import partial, reduce

from benchmarks.oracle import COMPARISONS
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import E, node, number
from theorycheck.syntax.operators import BINDERS
from theorycheck.syntax.parser import parse_expr
from theorycheck.syntax.traversal import substitute

LONGEST_SUM = 200
NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
ELEMENTARY = ("exp", "log", "sin", "cos", "tan", "asin", "acos", "atan")
HYPERBOLIC = ("sinh", "cosh", "tanh")
DEFINITIONS = {
    "E": "exp(1)",
    "sqrt": "a^(1/2)",
    "abs": "max(a, -a)",
    "ceil": "-floor(-a)",
    "sinh": "(exp(a) - exp(-a))/2",
    "cosh": "(exp(a) + exp(-a))/2",
    "tanh": "1 - 2/(exp(2*a) + 1)",
    "asinh": "log(a + sqrt(a^2 + 1))",
    "acosh": "log(a + sqrt(a^2 - 1))",
    "atanh": "log((1 + a)/(1 - a))/2",
    "phi": "exp(-a^2/2)/sqrt(2*pi)",
    "kl": "a*log(a/b) + (1 - a)*log((1 - a)/(1 - b))",
    "binom_cdf": "Sum(binomial(b, i)*c^i*(1 - c)^(b - i), (i, 0, min(a, b)))",
    "poisson_cdf": "exp(-b)*Sum(b^i/factorial(i), (i, 0, a))",
}
ARITHMETIC = {"add": operator.add, "mul": operator.mul, "div": operator.truediv}
FOLDED = {"min": min, "max": max, "factorial": math.factorial, "binomial": math.comb}


class Unsupported(Exception):
    """The peer's language cannot state the claim."""


def lowered(tree, native):
    """The tree with numbers folded, short sums written out, and functions not in `native` replaced by definitions."""
    if tree.op == "Sum":
        body, index, *ends = tree.args
        first, last = (_whole(lowered(end, native)) for end in ends)
        if first is None or last is None or last - first > LONGEST_SUM:
            raise Unsupported("Sum")
        terms = (substitute(body, {index.name: number(i)}) for i in range(first, last + 1))
        return lowered(node("add", number(0), number(0), *terms), native)
    if tree.op in BINDERS and tree.op not in native or tree.op == "oo":
        raise Unsupported(tree.op)
    if tree.op == "pow" and tree.args[0] is E:
        tree = node("exp", tree.args[1])
    args = [lowered(arg, native) for arg in tree.args]
    values, whole = [arg.rational for arg in args], [_whole(arg) for arg in args]
    if tree.op in ARITHMETIC and None not in values and (tree.op != "div" or values[1]):
        return number(reduce(ARITHMETIC[tree.op], values))
    if tree.op == "pow" and values[0] and whole[1] is not None:
        return number(values[0] ** whole[1])
    if tree.op in FOLDED and None not in whole and min(whole) >= 0:
        return number(FOLDED[tree.op](*whole))
    if tree.op in DEFINITIONS and tree.op not in native:
        return lowered(substitute(parse_expr(DEFINITIONS[tree.op]), dict(zip("abc", args, strict=False))), native)
    return node(tree.op, *args) if args else tree


def _whole(tree):
    return int(tree.rational.p) if tree.rational is not None and tree.rational.q == 1 else None


class Smt:
    """The hypotheses and the negated claim in SMT-LIB. A function is left free off its domain, so unsat is sound."""

    def __init__(self, claim, native, pi):
        self.native, self.pi, self.auxiliary, self.facts = native, pi, {}, []
        self.sorts = {name: "Int" if name in claim.integers else "Real" for name in claim.variables}
        self.facts += [self.link(*link) for hypothesis in claim.given for link in hypothesis.links()]
        self.facts.append(f"(not (and true {' '.join(self.link(*link) for link in claim.statement.links())}))")

    def __str__(self):
        lines = [f"(declare-const v_{name} {sort})" for name, sort in self.sorts.items()]
        lines += [f"(declare-const {name} Real)" for name in self.auxiliary.values()]
        return "\n".join(lines + [f"(assert {fact})" for fact in self.facts])

    def link(self, left, symbol, right):
        left, right = (self.term(lowered(side, self.native)) for side in (left, right))
        return f"({ {'==': '=', '!=': 'distinct'}.get(symbol, symbol) } {left} {right})"

    def defined_by(self, fact):
        """A new constant, which stands for `?` in the fact."""
        if fact not in self.auxiliary:
            self.auxiliary[fact] = f"y{len(self.auxiliary)}"
            self.facts.append(fact.replace("?", self.auxiliary[fact]))
        return self.auxiliary[fact]

    def term(self, tree):
        if (r := tree.rational) is not None:
            size = f"{abs(r.p)}.0" if r.q == 1 else f"(/ {abs(r.p)}.0 {r.q}.0)"
            return f"(- {size})" if r < 0 else size
        if tree.op == "var":
            return f"(to_real v_{tree.name})" if self.sorts[tree.name] == "Int" else f"v_{tree.name}"
        if tree.op == "pow":
            return self.power(*tree.args)
        return self.pi if tree.op == "pi" else self.apply(tree.op, *map(self.term, tree.args))

    def apply(self, op, *args):
        if op in ("min", "max"):
            return f"(ite ({'<=' if op == 'min' else '>='} {args[0]} {args[1]}) {args[0]} {args[1]})"
        if op == "floor":
            return f"(to_real (to_int {args[0]}))"
        if op == "log" and op not in self.native:
            return self.defined_by(f"(=> (> {args[0]} 0.0) (= (exp ?) {args[0]}))")
        signs = {"add": "+", "neg": "-", "mul": "*", "div": "/"}
        spellings = {name.replace("arc", "a"): name for name in self.native} | signs
        if op not in spellings:
            raise Unsupported(op)
        return f"({spellings[op]} {' '.join(args)})"

    def power(self, base, exponent):
        a, r = self.term(base), exponent.rational
        if r is not None and r.q <= 10 and abs(r.p) <= 1000:
            if r.q > 1:
                a = self.defined_by(f"(=> (>= {a} 0.0) (and (>= ? 0.0) (= (*{' ?' * int(r.q)}) {a})))")
            product = f"(* 1.0 1.0{f' {a}' * abs(int(r.p))})"
            return product if r >= 0 else f"(/ 1.0 {product})"
        b = self.term(exponent)
        usual, free = f"(exp (* {b} {self.apply('log', a)}))", self.defined_by(f"(or true (= ? {a} {b}))")
        return f"(ite (> {a} 0.0) {usual} (ite (= {a} 0.0) (ite (= {b} 0.0) 1.0 0.0) {free}))"


def ask_z3(claim, seconds, tactic=None):
    import z3

    problem = Smt(claim, ELEMENTARY if tactic else ELEMENTARY + HYPERBOLIC, "pi")
    solver = z3.Then("simplify", "propagate-values", tactic).solver() if tactic else z3.Solver()
    solver.set(timeout=int(900 * seconds))
    solver.from_string(str(problem))
    if solver.check() == z3.unsat:
        return "proved"
    point = {}
    for name, sort in problem.sorts.items():  # After "unknown" there may still be a candidate model.
        x = solver.model().eval(getattr(z3, sort)(f"v_{name}"), model_completion=True)
        point[name] = (x.approx(40) if z3.is_algebraic_value(x) else x).as_string()
    return [point]


def ask_cvc5(claim, seconds, options=()):
    import cvc5

    script = str(Smt(claim, ("exp", "sin", "cos", "tan", "arcsin", "arccos", "arctan"), "real.pi"))
    transcendental = any(word in script for word in ("(exp", "sin ", "cos ", "tan ", "real.pi"))
    # cvc5 picks its procedure by the logic, so it gets the narrowest.
    logic = "QF_N" + "I" * ("(to_" in script) + "RA" + "T" * transcendental
    solver = cvc5.Solver(cvc5.TermManager())
    for option in [("produce-models", "true"), ("tlimit-per", str(int(800 * seconds))), *options]:
        solver.setOption(*option)
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, f"(set-logic {logic})\n{script}", "claim")
    symbols = parser.getSymbolManager()
    while not (command := parser.nextCommand()).isNull():
        if "(error" in (reply := command.invoke(solver, symbols)):
            raise Unsupported(reply)
    if solver.checkSat().isUnsat():
        return "proved"
    values = {str(t)[2:]: solver.getValue(t) for t in symbols.getDeclaredTerms() if str(t).startswith("v_")}
    near = {
        name: x.getRealAlgebraicNumberLowerBound() if x.isRealAlgebraicNumber() else x for name, x in values.items()
    }
    return [{name: str(x.getRealValue()) for name, x in near.items()}]


def ask_dreal(claim, seconds, delta, margin=0.0):
    """With a margin, look in a finite box for a failure larger than it: that can refute, and never proves."""
    import dreal

    kinds = dreal.Variable.Real, dreal.Variable.Int
    variables = {name: dreal.Variable(name, kinds[name in claim.integers]) for name in claim.variables}
    native, facts = (*ELEMENTARY, *HYPERBOLIC, "sqrt", "abs", "diff"), []
    operators = {"neg": operator.neg, "pow": operator.pow, "abs": abs, "min": dreal.Min, "max": dreal.Max}

    def term(tree):
        if tree.rational is not None or tree.op == "pi":
            return dreal.Expression(math.pi if tree.op == "pi" else float(tree.rational))
        if tree.op == "var":
            return dreal.Expression(variables[tree.name])
        args = [term(arg) for arg in tree.args]
        if tree.op in ARITHMETIC:
            return reduce(ARITHMETIC[tree.op], args)
        if tree.op == "diff" and tree.args[1] is tree.args[2]:
            return args[0].Differentiate(variables[tree.args[1].name])
        if tree.op == "floor":
            whole = dreal.Variable(f"floor{len(facts)}", dreal.Variable.Int)
            facts.extend([whole <= args[0], args[0] < whole + 1])
            return dreal.Expression(whole)
        if tree.op not in (*operators, *native) or tree.op == "diff":
            raise Unsupported(tree.op)
        return (operators.get(tree.op) or getattr(dreal, tree.op))(*args)

    def link(left, symbol, right, room):
        gap = term(lowered(left, native)) - term(lowered(right, native))
        if room and symbol == "!=":
            return abs(gap) > room
        return COMPARISONS[symbol](gap, room * ((">" in symbol) - ("<" in symbol)))

    facts += [link(a, op, b, margin * (op in ("<", ">"))) for h in claim.given for a, op, b in h.links()]
    facts += [bound for x in variables.values() for bound in (x >= -100, x <= 100) if margin]
    failures = [link(a, NEGATED[op], b, margin) for a, op, b in claim.statement.links()]
    query = dreal.And(*facts, dreal.Or(*failures, dreal.Formula.FALSE()), dreal.Formula.TRUE())
    box = dreal.CheckSatisfiability(query, delta)
    if box is None:
        return [] if margin else "proved"
    middle = {str(x): side.mid() for x, side in box.items()}
    point = {name: Fraction(repr(middle.get(name, 0.0))) for name in variables}
    return [{name: str(round(x) if name in claim.integers else x) for name, x in point.items()}]


def _in_sympy(claim, signed):
    """The symbols, the hypotheses, and (gap, sign) for each link, which says that `gap sign 0`."""
    import sympy

    from theorycheck.notation.sympy_out import to_sympy

    kinds = {name: {"integer" if signed and name in claim.integers else "real": True} for name in claim.variables}
    links = [link for hypothesis in claim.given for link in hypothesis.links()]
    for _ in range(3):
        symbols = {name: sympy.Symbol(name, **kind) for name, kind in kinds.items()}
        for a, op, b in links if signed else ():
            low, high = (to_sympy(a, symbols), b) if "<" in op else (to_sympy(b, symbols), a)
            if op not in ("==", "!=") and high.op == "var" and low.is_nonnegative:
                kinds[high.name]["positive" if low.is_positive or "=" not in op else "nonnegative"] = True
    given = [to_sympy(Relation((a, b), (op,)), symbols) for a, op, b in links]
    goals = [
        (to_sympy(b - a if "<" in op else a - b, symbols), op.replace("<", ">")) for a, op, b in claim.statement.links()
    ]
    return symbols, given, goals


def _by_simplifying(sympy, symbols, given, gap, sign):
    if not symbols and (size := gap.evalf(30)).is_comparable and abs(size) > 1e-25:
        return bool(sympy.Rel(size, 0, sign))
    gap = gap.doit()
    for form in (sympy.S, sympy.factor, sympy.simplify, lambda f: sympy.simplify(f.rewrite(sympy.exp))):
        if (relation := sympy.Rel(form(gap), 0, sign)) in (sympy.true, sympy.false):
            return bool(relation)
    return (sign == "==" and gap.equals(0)) or None


def _by_asking(sympy, symbols, given, gap, sign):
    return sympy.ask(sympy.Rel(gap.doit(), 0, sign), sympy.And(*given))


def _line(sympy, symbols, given):
    (x,) = symbols.values()
    return x, sympy.Intersection(sympy.Reals, *(sympy.solveset(h, x, sympy.Reals) for h in given))


def _by_solving(sympy, symbols, given, gap, sign):
    return sympy.solveset(sympy.Rel(gap.doit(), 0, NEGATED[sign]), *_line(sympy, symbols, given))


def _by_reducing(sympy, symbols, given, gap, sign):
    (x,) = symbols.values()
    return sympy.reduce_inequalities([*given, sympy.Rel(gap.doit(), 0, NEGATED[sign])], x).as_set()


def _by_minimising(sympy, symbols, given, gap, sign):
    least = sympy.minimum(gap.doit(), *_line(sympy, symbols, given))
    if ">" in sign and least.is_extended_real:
        return True if sympy.Rel(least, 0, sign) == sympy.true else False if least.is_extended_negative else None
    return None


def _members(sympy, region):
    for part in region.args if isinstance(region, sympy.Union) else [region]:
        if isinstance(part, sympy.FiniteSet):
            yield from part.args
        elif isinstance(part, sympy.Interval):
            low = part.inf if part.inf.is_finite else sympy.Min(part.sup, 0) - 2
            high = part.sup if part.sup.is_finite else low + 2
            yield from ((low + high) / 2, sympy.floor(low) + 1, sympy.ceiling(low), sympy.floor(high))


def ask_sympy(claim, seconds, method):
    import sympy

    symbols, given, goals = _in_sympy(claim, signed=method is _by_simplifying)
    proved = True
    for goal in goals:
        outcome = method(sympy, symbols, given, *goal)
        if outcome is False and not (claim.integers and method is _by_minimising):
            return "refuted"
        if isinstance(outcome, sympy.Set) and (members := [x for x in _members(sympy, outcome) if x.is_real]):
            return [dict.fromkeys(symbols, str(x if x.is_Rational else x.evalf(30))) for x in members[:8]]
        proved &= outcome is True or outcome is sympy.EmptySet
    return "proved" if proved else []


ATTEMPTS = {
    "z3": [(0.6, ask_z3), (0.5, partial(ask_z3, tactic="qfnra-nlsat")), (1, partial(ask_z3, tactic="smt"))],
    "cvc5": [
        (0.6, ask_cvc5),
        (0.5, partial(ask_cvc5, options=[("nl-cov", "true"), ("nl-cov-force", "true")])),
        (1, partial(ask_cvc5, options=[("tlimit-per", "150")])),
    ],
    "dreal": [
        (0.5, partial(ask_dreal, delta=1e-3)),
        (0.15, partial(ask_dreal, delta=1e-4, margin=4e-4)),
        (0.6, partial(ask_dreal, delta=1e-7)),
        (0.2, partial(ask_dreal, delta=1e-9, margin=4e-9)),
        (1, partial(ask_dreal, delta=1e-14)),
    ],
    "sympy": [
        (share, partial(ask_sympy, method=method))
        for share, method in [
            (0.4, _by_simplifying),
            (0.4, _by_solving),
            (0.6, _by_minimising),
            (0.6, _by_reducing),
            (1, _by_asking),
        ]
    ],
}
