"""Leaving out the moves of a deduction that its conclusion does not need."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from typing import Any, Self

from theorycheck.kernel.deduction import Known
from theorycheck.kernel.goals import Proof
from theorycheck.kernel.spelling import names_in
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import Expr

# A move's place: for each enclosing move and itself, the number of the list that it is in and its position there.
Place = tuple[int, ...]
_ABSURD = "absurd"


class _Log:
    """Which moves read what other moves wrote."""

    def __init__(self) -> None:
        self.place: Place = ()
        self.lists: dict[Place, int] = {}
        self.needs: dict[Place, set[Place]] = {}


class _Writers:
    """The moves that made the entries of one container."""

    def __init__(self, log: _Log, writers: dict[Hashable, tuple[Place, ...]]) -> None:
        self.log, self.writers = log, writers

    def read(self, key: Hashable) -> None:
        self.log.needs.setdefault(self.log.place, set()).update(self.writers.get(key, ()))

    def write(self, key: Hashable) -> None:
        self.writers[key] = (*self.writers.get(key, ()), self.log.place)

    def __copy__(self) -> _Writers:
        return _Writers(self.log, dict(self.writers))


class _Set(set[Expr]):
    def __init__(self, items: Iterable[Expr], writers: _Writers) -> None:
        super().__init__(items)
        self.writers = writers

    def __contains__(self, item: object) -> bool:
        self.writers.read(item)
        return super().__contains__(item)

    def add(self, item: Expr) -> None:
        if not super().__contains__(item):
            self.writers.write(item)
            super().add(item)

    def update(self, *groups: Iterable[Expr]) -> None:
        for item in (item for group in groups for item in group):
            self.add(item)

    def __copy__(self) -> _Set:
        return _Set(self, self.writers.__copy__())


class _Signs(dict[tuple[Expr, Expr], int]):
    def __init__(self, items: dict[tuple[Expr, Expr], int], writers: _Writers) -> None:
        super().__init__(items)
        self.writers = writers

    def get(self, key: tuple[Expr, Expr], default: Any = None) -> Any:
        self.writers.read(key)
        return super().get(key, default)

    def __setitem__(self, key: tuple[Expr, Expr], signs: int) -> None:
        if super().get(key) != signs:
            self.writers.write(key)
            super().__setitem__(key, signs)

    def __copy__(self) -> _Signs:
        return _Signs(self, self.writers.__copy__())


class _Watched(Known):
    """What is known, with a log. `others` has the moves that named an index or found the contradiction."""

    log: _Log
    others: _Writers

    def watch(self) -> Self:
        self.log = _Log()
        self.others = _Writers(self.log, {})
        self.signs = _Signs(self.signs, _Writers(self.log, {}))
        for field in ("conditions", "valued", "wholes"):
            setattr(self, field, _Set(getattr(self, field), _Writers(self.log, {})))
        return self

    def assuming(self, *cases: Relation) -> Self:
        branch = super().assuming(*cases)
        branch.others = self.others.__copy__()
        return branch

    def name_integer(self, name: str, is_random: bool = False) -> Expr:
        self.others.write(name)
        return super().name_integer(name, is_random)

    def read(self, tree: Expr) -> Expr:
        for name in names_in(tree) if hasattr(self, "log") else ():
            self.others.read(name)
        return super().read(tree)

    def learn_condition(self, condition: Expr) -> None:
        was_absurd = self.is_absurd
        super().learn_condition(condition)
        if self.is_absurd and not was_absurd and hasattr(self, "log"):
            self.others.write(_ABSURD)
            for each in self.conditions:
                _ = each.op in ("or", "not") and each in self.conditions

    def run(self, moves: Iterable[Proof]) -> None:
        log, outer = self.log, self.log.place
        number = log.lists[outer] = log.lists.get(outer, -1) + 1
        for position, move in enumerate(moves):
            log.place = (*outer, number, position)
            self.others.read(_ABSURD)
            super().run([move])
        log.place = outer
        self.others.read(_ABSURD)


def pruned(claim: Claim, moves: Iterable[Proof]) -> tuple[Proof, ...]:
    """The moves that the statement rests on. Raises `Rejected` if the moves do not show it."""
    moves = tuple(moves)
    known = _Watched.of(claim).watch()
    known.run(moves)
    known.require(claim.statement)
    needed, pending = set[Place]([()]), list[Place]([()])
    while pending:
        found = known.log.needs.get(pending.pop(), set()) - needed
        needed |= found
        pending += found
    return tuple(_kept(moves, (0,), needed))


def _kept(moves: tuple[Proof, ...], place: Place, needed: set[Any]) -> Iterator[Proof]:
    for position, move in enumerate(moves):
        if (*place, position) in needed:
            lists = [i for i, argument in enumerate(move.arguments) if _is_moves(move, i, argument)]
            arguments = list(move.arguments)
            for number, i in enumerate(lists):
                arguments[i] = tuple(_kept(arguments[i], (*place, position, number), needed))
            yield Proof(move.rule, tuple(arguments))


def _is_moves(move: Proof, position: int, argument: Any) -> bool:
    if type(argument) is not tuple:
        return False
    return isinstance(argument[0], Proof) if argument else move.rule == "cases" or position == len(move.arguments) - 1
