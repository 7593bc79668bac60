"""The words for a proof by the kernel's rules. Each goal is stated before it is reduced to others."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import zip_longest

from theorycheck.kernel.calculus import path
from theorycheck.kernel.context import Context
from theorycheck.kernel.goals import Goal, Proof
from theorycheck.kernel.limits import limit
from theorycheck.kernel.numerics.derivatives import derivative
from theorycheck.kernel.replay import cited, claim_goals, subgoals
from theorycheck.kernel.rule_options import EndOption, PathOption
from theorycheck.kernel.signs import within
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
from theorycheck.reports.proofs.goals import facts_of, glance_at, plain_factor, stated_fact, where, with_tidy_parts
from theorycheck.reports.proofs.lemmas import covers, restated_lemma, source, steps_of
from theorycheck.search.by_hand.induction import induction
from theorycheck.search.by_hand.plainness import is_bare
from theorycheck.search.by_hand.shortening import FOR_CLAIM, FOR_PART, Effort, Shortener
from theorycheck.search.by_hand.tidying import forms, tidy
from theorycheck.search.by_hand.wants import Argument
from theorycheck.syntax.claim import ANY, NONNEGATIVE, NULL, POSITIVE, SYMBOLS, Claim, Fact, Relation, mirror
from theorycheck.syntax.expr import ONE, ZERO, Expr, infinity, node, var
from theorycheck.syntax.traversal import has_binder, substitute

# Past this length of the text, or this depth of cases, what is left of a goal is called a machine check. So is a step
# that would show a formula with more nodes than this.
LONGEST, _DEEPEST, LARGEST = 3000, 4, 110
_NOTHING = {signs: Relation((ZERO, ZERO), (SYMBOLS[signs],)) for signs in (NULL, NONNEGATIVE)}

Pair = tuple[Goal, Proof | None]


class _TooLong(Exception):
    """A step cannot be shown, for instance since no reader would check its formulas."""


class Narrator:
    """Writes proofs of claims about real variables. With a shortener, it first looks for better ones."""

    def __init__(self, writer: Writer, shortener: Shortener | None) -> None:
        self.writer, self.shortener = writer, shortener
        self._given_up = 0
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
        if any(map(infinity, claim.statement.sides)):
            checked = "Machine check: the" if values or any(map(has_binder, claim.statement.sides)) else "The"
            self.writer.say("{} formula has a real value, and so is finite.", checked)
            return
        if self._by_induction(claim) or self._by_hand(claim, FOR_CLAIM):
            return
        self.writer.has_side_conditions |= values is not None
        lemma = restated_lemma(proof)
        if lemma and lemma.proof and covers(lemma.claim, claim, goal.context):
            self.claim(lemma.claim, lemma.proof)
            return
        self._apply(goal, proof)
        if lemma and lemma.proof and self.writer.length < LONGEST:
            with self.writer.aside("Proof of that lemma", in_full(lemma.claim)):
                self.claim(lemma.claim, lemma.proof)

    def _by_hand(self, claim: Claim, effort: Effort) -> bool:
        argument = self.shortener.argument(claim, effort) if self.shortener else None
        if argument is not None:
            self._tell(claim, argument)
        return argument is not None

    def _by_induction(self, claim: Claim) -> bool:
        plan = induction(claim) if self.shortener else None
        argument = self.shortener.argument(plan.step, FOR_CLAIM) if self.shortener and plan else None
        if plan is None or argument is None:
            return False
        self.writer.say("We use induction on {}, from {}, where the claim reads {}.", plan.n, plan.start, plan.base)
        words = "Both sides are positive, and when {} grows by 1 they are multiplied by {} and by {}."
        self.writer.say(words, plan.n, *plan.step.statement.sides)
        self.writer.say("So it is enough to show {}.", in_full(replace(plan.step, integers=frozenset())))
        self._tell(plan.step, argument)
        return True

    def _tell(self, claim: Claim, argument: Argument) -> None:
        if differentiates(argument) and (whole := sorted(claim.integers & claim.statement.free)):
            self.writer.say("We treat {} as real.", listed(map(var, whole)))
        Teller(self.writer, claim.statement.symbols[0].startswith("<")).tell(argument)

    def _prove(self, goal: Goal, proof: Proof | None) -> None:
        """The proof of a goal that has been stated."""
        is_easy = proof is None and (self._glanced(goal) or goal.context.is_empty)
        if self.shortener and not is_easy and isinstance(asked := self._asked(goal), Relation):
            claim = Claim(asked, tuple(facts_of(goal.context)), goal.context.integers)
            if self.writer.length < LONGEST and self._by_hand(claim, FOR_PART):
                return
        self._apply(goal, proof)

    def _apply(self, goal: Goal, proof: Proof | None) -> None:
        is_open = self.writer.length < LONGEST and self.writer.depth <= _DEEPEST
        proof = self.shortener.pruned(goal, proof) if self.shortener and is_open else proof
        if proof is None:
            self._evident(goal)
            return
        before = self.writer.mark()
        try:
            if not is_open and any(proof.children):
                raise _TooLong
            pairs = list(zip_longest(subgoals(goal, proof), proof.children))
            self._rules.get(proof.rule, self._restate)(goal, proof, pairs)
            # To rearrange a goal, and then give it up, helps nobody.
            if proof.rule == "rewrite" and self._given_up == self.writer.sentences == before.sentences + 2:
                raise _TooLong
        except _TooLong:
            self.writer.restore(before)
            self._leave(proof)

    def _leave(self, proof: Proof) -> None:
        rules = [step.rule for step in steps_of(proof)]
        means = ["interval arithmetic"] * ("bisect" in rules) + ["lemmas"] * any(cited(proof))
        words = "Machine check: this has a formal proof of {} that is too long to show{}."
        self.writer.say(words, f"{len(rules)} step{'s' * (len(rules) > 1)}", prefixed(", and uses ", means))
        self._given_up = self.writer.sentences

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
        self._enough(opening, [((self._asked(sub), *where(sub, goal)), (sub, proof)) for sub, proof in needed])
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
        glance = glance_at(goal)
        signs = ((form, glance(form)) for form in forms(goal.expr, goal.context) if size_of(form) <= LARGEST)
        return next(((f, s.reasons) for f, s in signs if within(s.signs, goal.signs) and not is_bare(f, s)), None)

    def _evident(self, goal: Goal) -> None:
        context, say = goal.context, self.writer.say
        if context.is_empty:
            say("Machine check: bounds on their terms show that the conditions in force cannot all hold.")
        elif context.equal(goal.expr, ZERO):
            opening = "The sides" if goal.expr.size <= LARGEST / 2 else "Machine check: the sides"
            say("{} are equal, by algebra and the identities of the functions.", opening)
        elif not goal.expr.free and size_of(tidy(goal.expr, context)) <= LARGEST:
            say("Numerically, {}.", with_its_sign(tidy(goal.expr, context), context.signs(goal.expr)))
        elif any(within(f.signs, goal.signs) and context.equal(f.expr, goal.expr) for f in context.facts):
            say("This is one of the facts above, rearranged.")
        elif glanced := self._glanced(goal):
            stated = Relation((glanced[0], ZERO), (SYMBOLS[goal.signs],))
            say("{}{}{}.", because(glanced[0], "Indeed, "), stated, prefixed(", since ", glanced[1]))
        else:
            say("Machine check: interval bounds on its terms show this, under the conditions in force.")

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

    def _needed(self, pairs: Sequence[Pair]) -> list[Pair]:
        """Those that are about a sign which is not seen at a glance."""
        return [(goal, proof) for goal, proof in pairs if goal.signs != ANY and (proof or not self._glanced(goal))]

    def _rewrite(self, goal: Goal, proof: Proof, pairs: list[Pair]) -> None:
        context, parts = goal.context, [pair for pair in pairs if pair[0].signs != ANY]
        needed = self._needed(parts)
        # One factor after another is told as one.
        while len(needed) == 1 and (inner := needed[0][1]) and inner.rule == "rewrite":
            deeper = self._needed(list(zip_longest(subgoals(needed[0][0], inner), inner.children)))
            if len(deeper) != 1 or plain_factor(goal, deeper[0][0]) is None:
                break
            needed = deeper
        self._pass_over([pair for pair in pairs if pair[0].signs == ANY])
        if len(needed) == 1 and self._asked(needed[0][0]) == self._asked(goal):
            self._apply(*needed[0])
            return
        if len(needed) == 1 and (weight := plain_factor(goal, needed[0][0])) is not None:
            opening = phrase(
                "Up to the factor {}, ", Relation((weight, ZERO), (SYMBOLS[glance_at(goal)(weight).signs],))
            )
            self._reduce(opening if weight.free else ("Rearranging, ",), goal, needed)
            return
        tidied = {tree: tidy(tree, context) for part, _ in parts for tree in (part.expr, -part.expr)}
        form, glance = with_tidy_parts(proof.arguments[0], tidied, context), glance_at(goal)
        for part, _ in parts:
            glance.grant(tidied[part.expr], part.signs)
            glance.grant(tidied[-part.expr], mirror(part.signs))
        if size_of(form) > LARGEST or not context.equal(form, goal.expr):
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

    def _function(self, goal: Goal, x: Expr) -> tuple[str, Relation]:
        """A name for the formula, and its definition in a form that is right wherever it has a value."""
        name = self.writer.new_function()
        return name, equation(applied(name, x), tidy(goal.expr, Context.of((Fact(goal.expr, ANY),))))

    def _monotone(self, goal: Goal, proof: Proof, pairs: list[Pair]) -> None:
        x, anchor, side, _, _, slope, options = proof.arguments
        f, definition = self._function(goal, x)
        value, start = _start(goal, applied(f, x), anchor, side, options)
        rate = tidy(derivative(goal.expr, x), pairs[0][0].context)
        # The goals about the distance from the anchor, and about the value there, come after that about the slope.
        ends = pairs[1:2] * (not infinity(value)) if infinity(anchor) else pairs[2 : 3 + (not infinity(value))]
        opening = phrase("Let {}, so that {}. ", definition, start)
        if PathOption.FAILING in options:
            words = "Were the claim false, {} would fall somewhere on the way, so only points where {} matter. "
            opening += phrase(words, applied(f, x), Relation((applied(f, x), ZERO), ("<",)))
        wanted = with_its_sign(rate, slope if side > 0 else mirror(slope), applied(f + "'", x))
        self._slope((*opening, "By the mean value theorem, "), wanted, pairs, ends)

    def _slope(self, opening: Phrase, rate: Relation, pairs: list[Pair], ends: Sequence[Pair]) -> None:
        """Reduce the goal to the sign of a derivative, which comes first among the pairs, and to its ends."""
        needed = [((self._asked(end),), (end, shown)) for end, shown in self._needed(ends)]
        self._enough(opening, [*needed, ((rate, *where(pairs[0][0], None)), pairs[0])])
        self._pass_over([pair for pair in pairs[1:] if pair not in ends])

    def _unimodal(self, goal: Goal, proof: Proof, pairs: list[Pair]) -> None:
        x, low, high, weight, options = proof.arguments
        f, definition = self._function(goal, x)
        inside, slope, starts, ends = pairs[0][0].context, derivative(goal.expr, x), [], []
        for end, side, option in ((low, 1, EndOption.LOWER), (high, -1, EndOption.UPPER)):
            approach = PathOption.LIMIT if option in options else PathOption.NONE
            value, start = _start(goal, applied(f, x), end, side, approach)
            starts.append(start)
            ends += [pair for pair in pairs[3:] if pair[0].expr is value and pair[0].signs != ANY][:1]
        rate = equation(applied(f + "'", x), tidy(slope, inside))
        opening = phrase("Let {}, so that {}. ", definition, listed([*starts, rate]))
        if weight is ONE:
            bent = f + "''"
            opening += ("A concave function is least at an end, so ",)
        else:
            g = self.writer.new_function()
            bent, multiple = g + "'", equation(applied(g, x), tidy(weight, inside) * rate.sides[0])
            words = "If {}, a positive multiple of the derivative, decreases, then {} is least at an end. So "
            opening += phrase(words, multiple, applied(f, x))
        bend = tidy(derivative(node("mul", weight, slope), x), inside)
        self._slope(opening, with_its_sign(bend, mirror(NONNEGATIVE), applied(bent, x)), pairs, ends)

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
        parts = (self._asked(goal), *(where(goal, None) if goal.expr.free else ()))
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
            case "drop" | "forget" | "exists":
                # What holds with fewer facts holds with all, and the reader may be spared the difference.
                self._pass_over(others)
                self.writer.has_side_conditions |= proof.rule == "exists"
                self._apply(*pairs[0])
                return
            case _:
                raise _TooLong
        self._reduce(opening, goal, [pairs[main]], others)


def _start(goal: Goal, function: Expr, anchor: Expr, side: int, options: PathOption) -> tuple[Expr, Phrase]:
    """The value or the limit of the goal's formula at an anchor, as the kernel has it and in words."""
    [x] = function.args
    if PathOption.LIMIT not in options:
        value = substitute(goal.expr, {x.name: anchor})
        return value, (equation(node(function.op, anchor), tidy(value, goal.context)),)
    value = limit(path(goal, x, anchor, side, POSITIVE, POSITIVE, options), goal.expr, x, anchor, side)
    approach = Relation((function, value if infinity(value) else tidy(value, goal.context)), ("->",))
    return value, phrase("{} as {}", approach, tending(x, anchor, side))
