"""Which strategies of the proof search are needed: `python -m benchmarks.ablation CLAIMS.jsonl...`.

Each true claim is proved once, to record the strategies that its proof came from. Then each strategy is switched off
in turn, and the claims that it contributed to are tried again, quickest first, until one is lost.
"""

import argparse
import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from time import process_time
from unittest.mock import patch

from theorycheck.search import engine
from theorycheck.search.decide import decide
from theorycheck.syntax.parser import parse_claim

TABLES = ("SIMPLIFIERS", "STRATEGIES", "DIRECT")


def name_of(strategy) -> str:
    """Such as `slopes.monotone`, or `combinations.squares(2)` for one level of effort."""
    if isinstance(strategy, partial):
        return f"{name_of(strategy.func)}({', '.join(map(str, strategy.args))})"
    return f"{strategy.__module__.rpartition('.')[2]}.{strategy.__name__}"


def _name_in(entry) -> str:
    return name_of(next(filter(callable, entry)))


def names() -> list[str]:
    """All the strategies."""
    return [_name_in(entry) for table in TABLES for entry in getattr(engine, table)]


@contextmanager
def without(*unwanted: str) -> Iterator[None]:
    """The search lacks these strategies."""
    with ExitStack() as stack:
        for table in TABLES:
            kept = [entry for entry in getattr(engine, table) if _name_in(entry) not in unwanted]
            stack.enter_context(patch.object(engine, table, kept))
        yield


def _contributors(node: engine.Node) -> set[str]:
    own = {name_of(node.choice.strategy)} if node.choice.strategy else set()
    return own.union(*map(_contributors, node.choice.open))


def traced(claim, seconds: float, **options):
    """The result on processor time, and the strategies that its proof came from."""
    roots = set()

    class Traced(engine.Search):
        def solve(self, node, budget, depth=0):
            is_solved = super().solve(node, budget, depth)
            if is_solved and not depth:
                roots.add(node)
            return is_solved

    with patch("theorycheck.search.decide.Search", Traced):
        result = decide(claim, seconds, clock=process_time, **options)
    return result, set().union(*map(_contributors, roots))


def _claim(row: dict):
    return parse_claim(row["claim"], row.get("given", ()), row.get("integers", ()))


def record(paths: list[Path], seconds: float) -> Iterator[dict]:
    """Each row that is not labelled false, with its certificate, its time and its strategies."""
    for path in paths:
        for row in map(json.loads, path.read_text("utf-8").splitlines()):
            if row.get("truth") is not False:
                result, used = traced(_claim(row), seconds)
                yield row | {"certificate": result.certificate, "seconds": result.seconds, "strategies": sorted(used)}


def first_loss(name: str, rows: list[dict], seconds: float) -> dict | None:
    """The quickest of the rows that is not proved without the strategy."""
    with without(name):
        for row in sorted(rows, key=lambda row: row["seconds"]):
            if decide(_claim(row), seconds, clock=process_time).certificate is None:
                return row
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("claims", nargs="*", type=Path)
    parser.add_argument("--seconds", type=float, default=10, help="processor time for each claim")
    parser.add_argument("--record", type=Path, help="keep the first pass in this file, or read it if it is there")
    parser.add_argument("--only", nargs="*", choices=names(), default=names(), metavar="STRATEGY")
    options = parser.parse_args()
    if options.record and options.record.exists():
        rows = list(map(json.loads, options.record.read_text("utf-8").splitlines()))
    else:
        rows = list(record(options.claims, options.seconds))
        if options.record:
            options.record.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    proved = [row for row in rows if row["certificate"]]
    print(f"{len(proved)} of {len(rows)} claims are proved")
    for name in options.only:
        served = [row for row in proved if name in row["strategies"]]
        lost = first_loss(name, served, options.seconds)
        outcome = f"needed by {lost.get('id', lost['claim'])}" if lost else "NOT NEEDED"
        print(f"{name:36} in {len(served):4} proofs, {outcome}", flush=True)


if __name__ == "__main__":
    main()
