"""The words for a proof by the kernel's rules. Each goal is stated before it is reduced to others."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

from theorycheck.kernel.algebra import monomial_expr
from theorycheck.kernel.axioms import AXIOMS
from theorycheck.kernel.calculus import path
from theorycheck.kernel.context import Context
from theorycheck.kernel.factoring import factor
from theorycheck.kernel.goals import Goal, Lemma, Proof
from theorycheck.kernel.limits import limit
from theorycheck.kernel.numerics.derivatives import derivative
from theorycheck.kernel.replay import cited, claim_goals, subgoals
from theorycheck.kernel.rule_options import EndOption, PathOption
from theorycheck.kernel.signs import times, within
from theorycheck.reports.proofs.arguments import Teller, because, differentiates, tending, with_its_sign
from theorycheck.reports.proofs.document import (
    Part,
    Phrase,
    Writer,
    applied,
    equation,
    in_full,
    listed,
    phrase,
    prefixed,
    size_of,
)
from theorycheck.search.by_hand.plainness import Glance, balanced, is_bare
from theorycheck.search.by_hand.shortening import Shortener
from theorycheck.search.by_hand.tidying import folded, forms, tidy, without_idle_parts
from theorycheck.syntax.claim import ANY, NONNEGATIVE, NULL, POSITIVE, SYMBOLS, Claim, Fact, Relation, mirror
from theorycheck.syntax.expr import ONE, ZERO, Expr, infinity, node, var
from theorycheck.syntax.traversal import substitute, subtrees

# Past this length of the text, or this depth of cases, what is left of a goal is called a machine check. So is a step
# that would show a formula with more nodes than this.
LONGEST, _DEEPEST, LARGEST = 3000, 4, 110
_LARGEST_FACTOR = 25
_NOTHING = {signs: Relation((ZERO, ZERO), (SYMBOLS[signs],)) for signs in (NULL, NONNEGATIVE)}
_BOOKKEEPING = ("claim", "rewrite", "have", "split", "drop", "forget", "change", "name", "increasing", "use")

Pair = tuple[Goal, Proof | None]


class _TooLong(Exception):
    """A step has a formula that no reader would check."""


def steps_of(proof: Proof | None) -> Iterator[Proof]:
    """The proof's steps, without those of its lemmas."""
    if proof is not None:
        yield proof
        for child in proof.children:
            yield from steps_of(child)


def source(lemma: Lemma) -> str:
    """On what authority a proof uses it."""
    if lemma.proof is None:
        return f"NIST {AXIOMS[lemma.name].source.partition(';')[0]}"
    if lemma.is_assumed:
        return "assumed without proof"
    return "proved earlier" if lemma.name.startswith("step") else "a lemma with a machine-checked proof"


def stated_fact(fact: Fact, context: Context) -> Relation:
    """In a form that the kernel finds equal on the context."""
    return balanced(Fact(tidy(fact.expr, context), fact.signs))


def _facts(context: Context) -> list[Relation]:
    """Each is tidied on its own, since on the whole context it may seem to say nothing."""
    return [stated_fact(fact, Context.of()) for fact in context.facts if fact.signs != ANY and fact.expr.free]


def _where(goal: Goal, before: Goal | None) -> Phrase:
    """The hypotheses that are new, or all of them if one was lost or no goal came before on the same points."""
    old, new = _facts(before.context) if before else [], _facts(goal.context)
    whole = prefixed("integer ", [var(name) for name in sorted(goal.context.integers & goal.names)])
    if before and {*old} <= {*new} and goal.context.integers == before.context.integers:
        return prefixed(" when also ", [fact for fact in new if fact not in old])
    return prefixed(" whenever ", [*new, *filter(None, [whole])]) or (" for all real values",)


class Narrator:
    """Writes proofs of claims about real variables. With a shortener, it first looks for better ones."""

    def __init__(self, writer: Writer, shortener: Shortener | None) -> None:
        self.writer, self.shortener = writer, shortener
        self._links: dict[Fact, Relation] = {}
        self._rules: dict[str, Callable[[Goal, Proof, list[Pair]], None]] = {
            "have": self._have,
            "split": self._split,
            "rewrite": self._rewrite,
            "increasing": self._increasing,
            "use": self._use,
            "known": self._use,
            "monotone": self._monotone,
            "unimodal": self._unimodal,
            "induct": self._induct,
            "termwise": self._termwise,
            "staircase": self._staircase,
            "bisect": self._bisect,
        }

    def claim(self, claim: Claim, proof: Proof, shown: Relation | None = None) -> None:
        """The proof of a claim that the reader has before them, perhaps with its statement `shown` in an equal form."""
        self.writer.taken |= claim.names
        pairs = list(zip_longest(claim_goals(claim, proof.rule), proof.children))
        if proof.rule == "contradiction":
            self.writer.say("We show that the hypotheses contradict each other.")
            self._prove(*pairs[0])
            return
        links = (shown or claim.statement).comparisons()
        self._links |= {goal.fact: link for link, (goal, _) in zip(links, pairs[1::2], strict=True)}
        for link, (_, values), (goal, child) in zip(links, pairs[::2], pairs[1::2], strict=True):
            if len(links) == 1:
                self._link(replace(claim, statement=link), goal, child, values)
                continue
            with self.writer.section("Step", link):
                self._link(replace(claim, statement=link), goal, child, values)

    def _asked(self, goal: Goal) -> Part:
        if goal.expr is ZERO and not goal.signs & NULL:
            return "a contradiction"
        return self._links.get(goal.fact) or stated_fact(goal.fact, goal.context)

    def _link(self, claim: Claim, goal: Goal, proof: Proof | None, values: Proof | None) -> None:
        if self._by_hand(claim, is_part=False):
            return
        self.writer.has_side_conditions |= values is not None
        lemma = _restated_lemma(proof)
        if lemma and lemma.proof and _says(lemma.claim) == _says(claim):
            self.claim(lemma.claim, lemma.proof)
            return
        self._apply(goal, proof)
        if lemma and lemma.proof and self.writer.length < LONGEST:
            with self.writer.aside("Proof of that lemma", in_full(lemma.claim)):
                self.claim(lemma.claim, lemma.proof)

    def _by_hand(self, claim: Claim, is_part: bool) -> bool:
        argument = self.shortener.argument(claim, is_part) if self.shortener else None
        if argument is None:
            return False
        if differentiates(argument) and (whole := sorted(claim.integers & claim.statement.free)):
            self.writer.say("We treat {} as real.", listed(map(var, whole)))
        Teller(self.writer, claim.statement.symbols[0].startswith("<")).tell(argument)
        return True

    def _prove(self, goal: Goal, proof: Proof | None) -> None:
        """The proof of a goal that has been stated."""
        is_easy = proof is None and (self._glanced(goal) or goal.context.is_empty)
        if self.shortener and not is_easy and isinstance(asked := self._asked(goal), Relation):
            claim = Claim(asked, tuple(_facts(goal.context)), goal.context.integers)
            if self.writer.length < LONGEST and self._by_hand(claim, is_part=True):
                return
        self._apply(goal, proof)

    def _apply(self, goal: Goal, proof: Proof | None) -> None:
        is_open = self.writer.length < LONGEST and self.writer.depth <= _DEEPEST
        proof = self.shortener.pruned(goal, proof) if self.shortener and is_open else proof
        if proof is None:
            self._evident(goal)
            return
        try:
            if not is_open and any(proof.children):
                raise _TooLong
            pairs = list(zip_longest(subgoals(goal, proof), proof.children))
            self._rules.get(proof.rule, self._restate)(goal, proof, pairs)
        except _TooLong:
            self._leave(proof)

    def _leave(self, proof: Proof) -> None:
        rules = [step.rule for step in steps_of(proof)]
        means = ["interval arithmetic"] * ("bisect" in rules) + ["lemmas"] * any(cited(proof))
        words = "Machine check: this has a formal proof of {} that is too long to show{}."
        self.writer.say(words, f"{len(rules)} step{'s' * (len(rules) > 1)}", prefixed(", and uses ", means))

    def _check(self, *parts: Part | Phrase) -> None:
        """A step checks all its formulas before it says anything."""
        if any(size_of(*phrase("{}", part)) > LARGEST for part in parts):
            raise _TooLong

    def _say(self, template: str, *values: Part | Phrase) -> None:
        self._check(*values)
        self.writer.say(template, *values)

    def _pass_over(self, pairs: Sequence[Pair]) -> None:
        self.writer.has_side_conditions |= any(proof is not None for _, proof in pairs)

    def _reduce(self, opening: Phrase, goal: Goal | None, pairs: Sequence[Pair], others: Sequence[Pair] = ()) -> None:
        """Say what is enough, and prove it."""
        needed = [(sub, proof) for sub, proof in pairs if proof or self._asked(sub) != _NOTHING.get(sub.signs)]
        self._enough(opening, [((self._asked(sub), *_where(sub, goal)), (sub, proof)) for sub, proof in needed])
        self._pass_over(others)

    def _enough(self, opening: Phrase, needed: Sequence[tuple[Phrase, Pair]]) -> None:
        self._check(opening, *(title for title, _ in needed))
        if not needed:
            self.writer.say("{}the two sides become equal.", opening)
        elif len(needed) == 1:
            self.writer.say("{}it is enough to show {}.", opening, needed[0][0])
            self._prove(*needed[0][1])
        else:
            self.writer.say("{}it is enough to show the following.", opening)
            for title, pair in needed:
                with self.writer.section("Step", title):
                    self._prove(*pair)

    def _glanced(self, goal: Goal) -> tuple[Expr, Sequence[Relation]] | None:
        """A form of the goal's formula whose sign is plain for all real values, with the reasons."""
        glance = _glance(goal)
        signs = ((form, glance(form)) for form in forms(goal.expr, goal.context) if form.size <= LARGEST)
        return next(((f, s.reasons) for f, s in signs if within(s.signs, goal.signs) and not is_bare(f, s)), None)

    def _evident(self, goal: Goal) -> None:
        context, say = goal.context, self.writer.say
        if context.is_empty:
            say("Machine check: bounds on their terms show that the conditions in force cannot all hold.")
        elif context.equal(goal.expr, ZERO):
            is_short = goal.expr.size <= LARGEST / 2
            say(
                "{}he sides are equal, by algebra and the identities of the functions.",
                "T" if is_short else "Machine check: t",
            )
        elif not goal.expr.free and goal.expr.size <= LARGEST:
            say("Numerically, {}.", with_its_sign(tidy(goal.expr, context), context.signs(goal.expr)))
        elif any(within(f.signs, goal.signs) and context.equal(f.expr, goal.expr) for f in context.facts):
            say("This is one of the facts above, rearranged.")
        elif glanced := self._glanced(goal):
            stated = Relation((glanced[0], ZERO), (SYMBOLS[goal.signs],))
            say("{}{}{}.", because(glanced[0], "Indeed, "), stated, prefixed(", since ", glanced[1]))
        else:
            say("Machine check: this follows from the facts above and interval bounds on its terms.")

    def _have(self, goal: Goal, proof: Proof, pairs: list[Pair]) -> None:
        values, (first, shown), (rest, then) = pairs
        self._pass_over([values, *([(first, shown)] if first.signs == ANY else [])])
        if first.signs != ANY:
            self._check(title := self._asked(first))
            with self.writer.section("Step", title):
                self._prove(first, shown)
            self._say("With this, we return to showing {}.", self._asked(goal))
        self._prove(rest, then)

    def _split(self, goal: Goal, proof: Proof, pairs: list[Pair]) -> None:
        fact = proof.arguments[0]
        titles = [stated_fact(case, goal.context) for case in (fact, Fact(fact.expr, ANY ^ fact.signs))]
        self._check(*titles)
        self._pass_over(pairs[:1])
        for title, pair in zip(titles, pairs[1:], strict=True):
            with self.writer.section("Case", title):
                self._prove(*pair)

    def _rewrite(self, goal: Goal, proof: Proof, pairs: list[Pair]) -> None:
        context, parts = goal.context, [pair for pair in pairs if pair[0].signs != ANY]
        needed = [(part, shown) for part, shown in parts if shown is not None or not self._glanced(part)]
        self._pass_over([pair for pair in pairs if pair[0].signs == ANY])
        if len(needed) == 1 and self._asked(needed[0][0]) == self._asked(goal):
            self._apply(*needed[0])
            return
        if len(needed) == 1 and (weight := _weight(goal, needed[0][0])) is not None:
            opening = phrase("Up to the factor {}, ", Relation((weight, ZERO), (SYMBOLS[_glance(goal)(weight).signs],)))
            self._reduce(opening if weight.free else ("Rearranging, ",), goal, needed)
            return
        tidied = {tree: tidy(tree, context) for part, _ in parts for tree in (part.expr, -part.expr)}
        form, glance = _with_tidy_parts(proof.arguments[0], tidied, context), _glance(goal)
        for part, _ in parts:
            glance.grant(tidied[part.expr], part.signs)
            glance.grant(tidied[-part.expr], mirror(part.signs))
        if form.size > LARGEST or not context.equal(form, goal.expr):
            opening = (
                "Machine check: a long identity writes the difference of the sides with parts of known sign. So ",
            )
        else:
            checked = "" if within(glance(form).signs, goal.signs) else " (a machine check)"
            stated = Relation((form, ZERO), (SYMBOLS[goal.signs],))
            opening = phrase("Rearranged, this says that {}. By the signs of its parts{}, ", stated, checked)
        if needed:
            self._reduce(opening, goal, needed)
        else:
            self.writer.say("{}it holds.", opening)

    def _increasing(self, goal: Goal, proof: Proof, pairs: list[Pair]) -> None:
        function, *sides = proof.arguments
        sides = [tidy(side, goal.context) for side in sides]
        is_applied = goal.context.equal(goal.expr, sides[0] - sides[1])
        shown = sides if is_applied else [substitute(function, {"x": side}) for side in sides]
        stated = Relation(tuple(shown), (SYMBOLS[goal.signs],))
        opening = () if stated == self._asked(goal) else phrase("This says that {}. ", stated)
        if is_applied and function.op in ("log", "exp"):
            opening += ("Taking logarithms, " if function.op == "log" else "Exponentiating, ",)
        else:
            opening += phrase("As {} increases strictly{}, ", function, " from 0 on" * (function.op == "pow"))
        self._reduce(opening, goal, [pairs[1], *(pair for pair in pairs[2:] if pair[1] is not None)], pairs[:1])

    def _use(self, goal: Goal, proof: Proof, pairs: list[Pair]) -> None:
        lemma, values = proof.arguments
        table = {n: tidy(value, goal.context) for n, value in zip(lemma.claim.variables, values, strict=True)}
        changed = [(var(name), value) for name, value in table.items() if value is not var(name)]
        at = prefixed(", with ", [phrase("{} in place of {}", value, name) for name, value in changed])
        premises = [pair for pair in pairs[1:] if pair[0].signs != ANY and pair[1] is not None]
        self._check(*(self._asked(premise) for premise, _ in premises))
        self._say("We use that {} ({}){}.", in_full(lemma.claim), source(lemma), at)
        self._pass_over([pair for pair in pairs if pair[0].signs == ANY])
        for premise, shown in premises:
            with self.writer.section("Hypothesis", self._asked(premise)):
                self._prove(premise, shown)
        if pairs[0][0].expr is not goal.expr:
            self._reduce(("With this value, ",), goal, pairs[:1])
            return
        if premises:
            self._say("With this, we return to showing {}.", self._asked(goal))
        self._prove(*pairs[0])

    def _function(self, goal: Goal, inside: Context, x: Expr) -> tuple[str, Relation]:
        """A name for the formula, in a form that is right at the ends too."""
        name = self.writer.new_function()
        return name, equation(applied(name, x), tidy(goal.expr, Context.of((Fact(goal.expr, ANY),))))

    def _start(self, goal: Goal, inside: Context, f: str, x: Expr, end: Expr, side: int, is_limit: bool) -> Phrase:
        if is_limit:
            value = limit(inside, goal.expr, x, end, side)
            value = value if infinity(value) else tidy(value, goal.context)
            return phrase("{} as {}", Relation((applied(f, x), value), ("->",)), tending(x, end, side))
        return (equation(applied(f, end), tidy(substitute(goal.expr, {x.name: end}), goal.context)),)

    def _monotone(self, goal: Goal, proof: Proof, pairs: list[Pair]) -> None:
        x, anchor, side, start, gap, slope, options = proof.arguments
        inside, is_limit = pairs[0][0].context, PathOption.LIMIT in options
        way = path(goal, x, anchor, side, POSITIVE, POSITIVE, options)
        f, definition = self._function(goal, inside, x)
        begin = self._start(goal, way, f, x, anchor, side, is_limit)
        rate = with_its_sign(
            tidy(derivative(goal.expr, x), inside), slope if side > 0 else mirror(slope), applied(f + "'", x)
        )
        rest = pairs[1 if infinity(anchor) else 3 :]
        is_finite = not (is_limit and infinity(begin[0].sides[1]))  # type: ignore[union-attr]
        ends = [*pairs[2:3] * (not infinity(anchor)), *rest[:1] * is_finite]
        opening = phrase("Let {}, so that {}. ", definition, begin)
        failing = "Only points where {} matter, since it cannot pass below 0 without falling there. "
        opening += phrase(failing, Relation((applied(f, x), ZERO), ("<",))) if PathOption.FAILING in options else ()
        self._slope(opening + ("By the mean value theorem, ",), rate, goal, pairs, ends)

    def _slope(self, opening: Phrase, rate: Relation, goal: Goal, pairs: list[Pair], ends: Sequence[Pair]) -> None:
        """Reduce the goal to the sign of a derivative, which comes first among the pairs, and to its ends."""
        needed = [((self._asked(end),), (end, shown)) for end, shown in ends if shown or not self._glanced(end)]
        self._enough(opening, [*needed, ((rate, *_where(pairs[0][0], None)), pairs[0])])
        self._pass_over([pair for pair in pairs[1:] if pair not in ends])

    def _unimodal(self, goal: Goal, proof: Proof, pairs: list[Pair]) -> None:
        x, low, high, weight, options = proof.arguments
        inside = pairs[0][0].context
        f, definition = self._function(goal, inside, x)
        begins, ends = [], []
        for end, side, option in ((low, 1, EndOption.LOWER), (high, -1, EndOption.UPPER)):
            way = path(goal, x, end, side, POSITIVE, POSITIVE, PathOption.LIMIT)
            begins.append(self._start(goal, way, f, x, end, side, option in options))
            value = limit(way, goal.expr, x, end, side) if option in options else substitute(goal.expr, {x.name: end})
            ends += [pair for pair in pairs[3:] if pair[0].expr is value and pair[0].signs != ANY][:1]
        g, weighted = self.writer.new_function(), tidy(weight, inside) * applied(f + "'", x)
        slope = equation(applied(f + "'", x), tidy(derivative(goal.expr, x), inside))
        bend = tidy(derivative(node("mul", weight, derivative(goal.expr, x)), x), inside)
        opening = phrase("Let {}, so that {} and {}. ", definition, listed(begins, ", "), slope)
        if weight is ONE:
            opening, subject = opening + ("A concave function is least at an end, so ",), applied(f + "''", x)
        else:
            words = "If {}, a positive multiple of the derivative, decreases, then {} is least at an end. So "
            opening, subject = (
                opening + phrase(words, equation(applied(g, x), weighted), applied(f, x)),
                applied(g + "'", x),
            )
        self._slope(opening, with_its_sign(bend, mirror(NONNEGATIVE), subject), goal, pairs, ends)

    def _induct(self, goal: Goal, proof: Proof, pairs: list[Pair]) -> None:
        n, start, side = proof.arguments
        opening = phrase("By induction on {}, {} from {}, ", n, "upwards" if side > 0 else "downwards", start)
        self._reduce(opening, None, [pairs[1], pairs[0]], pairs[2:])

    def _termwise(self, goal: Goal, proof: Proof, pairs: list[Pair]) -> None:
        tree, t, primitive, others, weights = proof.arguments[:5]
        noun, increment = ("term", "forward difference") if tree.op == "Sum" else ("integrand", "derivative")
        scope = pairs[0][0].context
        is_equal = scope.equal(pairs[0][0].expr, ZERO)
        words = (
            f"The {noun} of {{}} at {{}} is {{}}. "
            if is_equal
            else f"We compare the {noun} of {{}} at {{}} with {{}}. "
        )
        parts = [] if primitive is ZERO else [phrase(f"the {increment} of {{}}", tidy(primitive, scope))]
        parts += [phrase(f"the {noun} of {{}}", w * other) for w, other in zip(weights, others, strict=True)]
        opening = phrase(words, tree, t, listed(parts or [ZERO], " plus "))
        self._reduce(opening + ("Summing, " if tree.op == "Sum" else "Integrating, ",), goal, pairs[:2], pairs[2:])

    def _staircase(self, goal: Goal, proof: Proof, pairs: list[Pair]) -> None:
        tree, side, _ = proof.arguments
        words = "Comparing each term of {} with the integral over the unit step {} it, "
        self._reduce(phrase(words, tree, "after" if side > 0 else "before"), goal, pairs[:2], pairs[2:])

    def _bisect(self, goal: Goal, proof: Proof, pairs: list[Pair]) -> None:
        steps = len(proof.arguments[0].split())
        parts = (self._asked(goal), *prefixed(" whenever ", _facts(goal.context)))
        shown = parts if size_of(*parts) <= LARGEST else ("this",)
        words = "Machine check: interval arithmetic with rigorous rounding verifies {}, in {}."
        self.writer.say(words, shown, f"{steps} step{'s' * (steps > 1)}")

    def _restate(self, goal: Goal, proof: Proof, pairs: list[Pair]) -> None:
        """The rules that leave one goal that matters."""
        arguments, main = proof.arguments, 2 if proof.rule in ("replace", "change") else int(proof.rule == "name")
        others = pairs[:main] + pairs[main + 1 :]
        match proof.rule:
            case "replace":
                opening = phrase(
                    "The facts above give {}, so ", equation(arguments[0], tidy(arguments[1], Context.of()))
                )
            case "change":
                old, new, forward, backward = (tidy(tree, Context.of()) for tree in arguments)
                opening = phrase("Put {}, so that {}. Then ", equation(new, forward), equation(old, backward))
            case "name":
                opening = phrase("Put {}. Then ", equation(*arguments))
            case "cut":
                verb = "Extending the range of {} to {}, " if arguments[2] else "Cutting the range of {} at {}, "
                opening = phrase(verb, *arguments[:2])
            case "reindex":
                tree, t, offset, side, scale = arguments
                image = offset + (scale * t if side > 0 else -(scale * t))
                opening = phrase("Putting {} for {} in {}, ", image, tree.args[1], tree)
            case _:
                # What holds with fewer facts holds with all, and the reader may be spared the difference.
                self._pass_over(others)
                self.writer.has_side_conditions |= proof.rule == "exists"
                self._apply(*pairs[0]) if proof.rule != "forget" else self._prove(*pairs[0])
                return
        self._reduce(opening, goal, [pairs[main]], others)


def _glance(goal: Goal) -> Glance:
    real = Context.of(goal.context.facts) if goal.context.integers else goal.context
    return Glance(real, real.signs, not goal.signs & NULL)


def _weight(goal: Goal, part: Goal) -> Expr | None:
    """A short factor of plain sign, which times the part's formula is the goal's."""
    quotient = goal.context.normal(node("div", goal.expr, part.expr))
    scale, powers = factor(quotient)
    weight = tidy(monomial_expr(powers, scale), goal.context) if scale else ZERO
    is_plain = weight.size <= _LARGEST_FACTOR and _glance(goal)(weight).signs in (POSITIVE, NONNEGATIVE)
    is_enough = is_plain and within(times(_glance(goal)(weight).signs, part.signs), goal.signs)
    return weight if is_enough and goal.context.is_defined(weight) else None


def _with_tidy_parts(form: Expr, parts: Mapping[Expr, Expr], context: Context) -> Expr:
    """The same sum or product, with each part, factor and term tidied."""
    has_part = any(tree in parts for tree in subtrees(form))
    if form in parts or form.op not in ("add", "neg", "mul", "div") or not (has_part or form.op == "add"):
        return parts.get(form) or min(tidy(form, context), without_idle_parts(form), key=lambda tree: tree.op == "add")
    return folded(node(form.op, *(_with_tidy_parts(arg, parts, context) for arg in form.args)))


def _says(claim: Claim) -> tuple[object, ...]:
    return claim.statement.facts(), {*claim.hypotheses()}, claim.integers


def _restated_lemma(proof: Proof | None) -> Lemma | None:
    """The library's lemma, if the proof does no more than apply one."""
    lemmas = set(cited(proof))
    if len(lemmas) != 1 or any(step.rule not in _BOOKKEEPING for step in steps_of(proof)):
        return None
    [lemma] = lemmas
    return None if lemma.is_assumed or lemma.name.startswith("step") else lemma
