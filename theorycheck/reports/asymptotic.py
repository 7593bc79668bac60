"""What settles an asymptotic claim, for a reader: its constants and thresholds, or the path that defeats them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from theorycheck.search.result import Account, Optimum
from theorycheck.syntax.asymptotic import hides_any_constant, likely_to_move
from theorycheck.syntax.claim import Claim
from theorycheck.syntax.expr import Expr


def _listed(values: Mapping[str, Expr]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def moves(account: Account) -> bool:
    """Whether its path is more than one point."""
    return any(account.clock in value.free for value in account.path.values())


def headline(verdict: str, account: Account) -> str:
    """`proved with C = 3, for n >= 2` or `refuted along d = log(t), n = t`."""
    if account.path:
        return f"{verdict} {'along' if moves(account) else 'at'} {_listed(dict(sorted(account.path.items())))}"
    parts = [f"with {_listed(account.constants)}"] if account.constants else []
    parts += [f"for {' and '.join(map(str, account.thresholds))}"] if account.thresholds else []
    return f"{verdict} {', '.join(parts)}".rstrip()


def optimum_rows(optima: Iterable[Optimum]) -> Iterator[tuple[str, str]]:
    """(label, text) for each."""
    for binder, value, point, case in optima:
        place = "" if point is None else f", at {binder.args[1]} = {point}"
        yield binder.op, f"{value}{place}" + (f", if {' and '.join(map(str, case))}" if case else "")


def rows(account: Account) -> Iterator[tuple[str, str]]:
    """(label, text) for each optimum, and for each scalar claim of the proof."""
    yield from optimum_rows(account.optima)
    yield from (("explicit", str(claim)) for claim in account.explicit or ())


def about_the_range(stated: Claim, verdict: str) -> str:
    """For a refuted bound with a hidden constant and no limit: what to add if a limit was meant."""
    if verdict != "refuted" or stated.limit or not hides_any_constant(stated.statement) or not stated.statement.free:
        return ""
    example = f"{likely_to_move(stated.statement.free)} -> oo"
    return f"Without a limit, a bound must hold on the whole range. If a limit was meant, add one such as {example}."


def remark(verdict: str, claim: Claim, account: Account) -> str:
    """What the headline leaves unsaid."""
    if verdict == "proved" and account.explicit is None:
        return "The kernel checked by expansion that there is a threshold. No formula for it was found."
    named = {name for late in account.thresholds for name in late.free} - set(claim.variables)
    if named:
        return f"Here {min(named)} is any positive tolerance."
    if verdict == "proved" or not (moves(account) or any(value.free for value in account.path.values())):
        return ""
    growing = f"for all large integers {account.clock}" if moves(account) else "there"
    return f"Whatever the constants{' and the threshold' * bool(claim.limit)}, the claim fails {growing}."
