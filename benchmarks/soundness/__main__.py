"""Run the soundness campaign, in one process.

    python -m benchmarks.soundness                        a hundred cases of each part
    python -m benchmarks.soundness claims --cases 100000 --log campaign.jsonl

Cases come in chunks, each seeded by its number. A log keeps the finished chunks, so a second run goes on from there.
The status is 1 if a verdict was wrong or the product crashed.
"""

import argparse
import gc
import json
from collections import Counter
from functools import partial
from pathlib import Path
from random import Random
from time import process_time

from benchmarks.soundness import claims, evidence, forgeries, limits, readers, sharp, steps, structured
from benchmarks.soundness.judging import Tally

PARTS = {
    "claims": claims.attack,
    "binders": partial(claims.attack, families=claims.WITH_BINDERS),
    "sharp": sharp.attack,
    "forgeries": forgeries.attack,
    "steps": steps.attack,
    "structured": structured.attack,
    "deductions": structured.deductions,
    "formulas": evidence.formulas,
    "contexts": evidence.contexts,
    "limits": limits.attack,
    "readers": readers.attack,
}
CHUNK = 100


def chunk(part: str, number: int) -> dict:
    """The record of one chunk."""
    tally, start = Tally(), process_time()
    for index in range(number * CHUNK, (number + 1) * CHUNK):
        PARTS[part](Random(f"{part} {index}"), tally)
    counts = {"cases": CHUNK, **tally.counts, "processor seconds": round(process_time() - start, 2)}
    return {"part": part, "chunk": number, "counts": counts, "findings": tally.findings}


def main(words=None) -> int:
    """Print each finding as it is made, then the counts of each part."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--cases", type=int, default=CHUNK, help="for each part")
    parser.add_argument("--log", type=Path, help="a JSON Lines file of finished chunks")
    options = parser.parse_args(words)
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"there is no part {min(unknown)}")
    lines = options.log.read_text("utf-8").splitlines() if options.log and options.log.exists() else []
    done = {(record["part"], record["chunk"]): record for record in map(json.loads, lines)}
    totals = {part: Counter() for part in options.parts or PARTS}
    for number in range(-(-options.cases // CHUNK)):
        for part, total in totals.items():
            record = done.get((part, number)) or chunk(part, number)
            if options.log and (part, number) not in done:
                with options.log.open("a", encoding="utf-8") as log:
                    print(json.dumps(record), file=log)
            for kind, text in record["findings"]:
                print(f"{kind} in {part}, chunk {number}: {text}", flush=True)
            total.update(record["counts"])
    for part, total in totals.items():
        print(f"{part}: " + ", ".join(f"{round(count)} {name}" for name, count in total.items()))
    return int(any(total["wrong"] or total["crash"] for total in totals.values()))


if __name__ == "__main__":
    gc.set_threshold(100_000)  # Full collections of the caches would outlast whole cases.
    raise SystemExit(main())
