"""The words for a proof about limits and orders."""

from __future__ import annotations

from itertools import zip_longest

from theorycheck.asymptotics.accounts import is_threshold
from theorycheck.kernel.eventual.aims import Aim
from theorycheck.kernel.eventual.openings import Opening, subaims
from theorycheck.kernel.goals import Proof
from theorycheck.kernel.verdicts import Certificate
from theorycheck.reports.proofs.document import Phrase, equation, listed, phrase, prefixed, size_of
from theorycheck.reports.proofs.rules import LARGEST, LONGEST, Narrator
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import ZERO, infinity, var

Pair = tuple[Aim, Proof | None]


def tell_aims(certificate: Certificate, narrator: Narrator) -> None:
    """The constants, and each comparison that they are to satisfy."""
    claim, proof, writer = certificate.claim, certificate.proof, narrator.writer
    if proof.rule != "proved":
        writer.say("Machine check: for no constants can the hypotheses all hold.")
        return
    opening = Opening(claim)
    pairs = zip(opening.template.constants, proof.arguments[0], strict=True)
    if constants := [equation(var(name), value) for name, value in pairs]:
        writer.say("For the hidden constant{} we take {}.", "s" * (len(constants) > 1), listed(constants))
    aims = opening.holding(proof.arguments[0])
    _show_each("It is", list(zip_longest(aims, proof.children[: len(aims)])), None, claim, narrator)


def _is_idle(aim: Aim) -> bool:
    """Whether it only repeats a hypothesis, or says that a formula has a value."""
    left, right = aim.link.sides
    is_about_values = left is right or (left.op == "mul" and left.args[0] is ZERO)
    is_trivial = all(side.rational is not None for side in aim.link.sides) or (
        aim.link.is_scalar and _is_endless(aim.link)
    )
    return aim.link in aim.given or is_about_values or is_trivial


def _is_endless(link: Relation) -> bool:
    return any(map(infinity, link.sides))


def _title(aim: Aim, before: Aim | None, claim: Claim) -> Phrase:
    old = before.given if before else (*claim.given, *claim.given_comparisons)
    is_new = aim.limit is not None and (before is None or aim.limit != before.limit)
    late = phrase(", eventually as {}", aim.limit) if aim.limit and is_new else ()
    return (
        aim.link,
        *prefixed(" for ", [link for link in aim.given if link not in old and not _is_endless(link)]),
        *late,
    )


def _show_each(opening: str | Phrase, pairs: list[Pair], before: Aim | None, claim: Claim, narrator: Narrator) -> None:
    writer, needed = narrator.writer, [pair for pair in pairs if not _is_idle(pair[0])]
    writer.has_side_conditions |= any(proof is not None for aim, proof in pairs if _is_idle(aim))
    titles = [_title(aim, before, claim) for aim, _ in needed]
    if writer.length > LONGEST or any(size_of(*title) > LARGEST for title in titles):
        writer.say("Machine check: this has a formal proof that is too long to show.")
    elif not needed:
        writer.say("{} enough to check that each formula has a value and is finite, which a machine has done.", opening)
    elif len(needed) == 1:
        if titles[0] != (claim.statement,):
            writer.say("{} enough to show {}.", opening, titles[0])
        _prove(*needed[0], claim, narrator)
    else:
        writer.say("{} enough to show the following.", opening)
        for title, pair in zip(titles, needed, strict=True):
            with writer.section("Step", title):
                _prove(*pair, claim, narrator)


def _prove(aim: Aim, proof: Proof | None, claim: Claim, narrator: Narrator) -> None:
    say = narrator.writer.say
    if proof is None:
        if aim.link.is_scalar and aim.link not in aim.given:
            narrator.claim(Claim(aim.link, aim.given, aim.integers), Proof("claim", (), (None, None)))
        else:
            say("This is assumed here." if aim.link in aim.given else "Machine check: the conditions cannot all hold.")
        return
    arguments, pairs = proof.arguments, list(zip_longest(subaims(aim, proof), proof.children))
    if proof.rule == "everywhere":
        narrator.claim(arguments[0].claim, arguments[0].proof)
    elif proof.rule == "beyond" and is_threshold(aim, arguments[0]):
        say("We may assume that {}.", arguments[0])
        _prove(*pairs[0], claim, narrator)
    elif proof.rule == "beyond":
        late = arguments[0] if size_of(arguments[0]) <= LARGEST else "a long comparison"
        say("Machine check: the leading term of an asymptotic expansion shows that {} holds eventually.", late)
        if arguments[0] != aim.link:
            _prove(*pairs[0], claim, narrator)
    else:
        _show_each(_opening(proof), pairs, aim, claim, narrator)


def _opening(proof: Proof) -> Phrase:
    match proof.rule, proof.arguments:
        case "either", _:
            return ("By cases, it is",)
        case "converges", (tree, value):
            return phrase("We claim that {}. By the definition of a limit, it is", equation(tree, value))
        case "extreme", (tree, bound, reached, _):
            outer, inner = ("at most", "at least")[:: 1 if tree.op == "Sup" else -1]
            parts = [phrase(f"{outer} {{}}, as each value is", bound)] * (not infinity(bound) or bound is reached)
            parts += [phrase(f"{inner} {{}}, which is attained or approached", reached)]
            named = "" if bound is reached else ", written as a new variable below,"
            return phrase("We claim that {}{} is {}. So it is", tree, named, listed(parts, ", and "))
    return ("It is",)
