"""Plant a slip in the source of each step that is proved in some drafts, and see that none stays proved.

Run as `python -m benchmarks.planted_slips FOLDER/main.tex[:ROOT] ...`. A slip is a small edit, or a sign turned round,
under which the step fails in random models of the facts that it needs. It is planted in a copy of the source, which
is read and audited anew. One slip is planted in each proof or section at a time.
"""

import random
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from theorycheck.audit.excerpts import Edit
from theorycheck.audit.runner import DRAFT_SECONDS, Settings
from theorycheck.drafts.auditing import audit
from theorycheck.drafts.derivations.asking import Asker
from theorycheck.drafts.derivations.edits import changes
from theorycheck.drafts.derivations.goals import Standing
from theorycheck.drafts.derivations.kinds import IllSorted, rank
from theorycheck.drafts.derivations.searching import states
from theorycheck.drafts.derivations.terms import compare
from theorycheck.drafts.derivations.trials import Laboratory
from theorycheck.drafts.draft_steps import DraftStep
from theorycheck.drafts.source_edits import edit_of, with_sign
from theorycheck.drafts.walk import Draft, read_draft

KINDS = ("constant", "sign", "exponent", "index", "factor", "symbol")
SETTINGS = Settings(seconds=DRAFT_SECONDS)


class Planted(NamedTuple):
    """An edit that makes the step false."""

    step: DraftStep
    edit: Edit


def slips(step: DraftStep, draft: Draft, asker: Asker) -> Iterator[Edit | None]:
    """The edits that make a true step false, in an order that depends on its text alone."""
    said, laboratory = draft.sources.ledger.said[step.chain], Laboratory()
    sign, asked = said.mention.statement.signs[step.link], asker.question(said, step.link, Standing.LINK)
    goals = (state.goal for state in states(asked[0])) if asked else ()
    if (goal := next((each for each in goals if laboratory.trial(each).holds), None)) is None:
        return
    bench, chance = laboratory.bench(goal), random.Random(step.written)
    candidates = list(changes(goal.relation, (), KINDS))
    chance.shuffle(candidates)
    kinds = chance.sample([*KINDS, "flip"], len(KINDS) + 1)
    left, right = goal.relation.args
    for kind in kinds:
        if kind == "flip" and bench(compare(right, goal.relation.name, left)).fails_plainly:
            yield with_sign(sign, "=", draft.texts)
        for change in (each for each in candidates if each.kind == kind):
            with suppress(IllSorted):
                rank(change.relation)
                if bench(change.relation).fails_plainly:
                    yield edit_of(change, sign, draft.texts)


def plant(edit: Edit) -> bool:
    """Make the edit in its file, if it stands on one line."""
    lines = edit.place.path.read_bytes().split(b"\n")
    line = lines[edit.place.line - 1]
    lines[edit.place.line - 1] = line.replace(edit.old.encode(), edit.new.encode(), 1)
    edit.place.path.write_bytes(b"\n".join(lines))
    return edit.old.encode() in line


def rounds(draft: Draft, counts: Counter[str]) -> Iterator[list[Planted]]:
    """A slip for each proved step that can have one, in groups that stand in different blocks."""
    asker, by_block = Asker(draft.sources), defaultdict(list)
    for step in (
        finding.step
        for finding in audit(draft, SETTINGS).findings
        if finding.kind == "proved" and not finding.step.is_given
    ):
        counts["steps"] += 1
        if edit := next((each for each in slips(step, draft, asker) if each and "\n" not in each.old), None):
            by_block[step.block].append(Planted(step, edit))
    return ([each for each in group if each] for group in zip_longest(*by_block.values()))


def score(main: Path, root: Path) -> Counter[str]:
    """Print each slip that stays proved, and count the outcomes."""
    counts = Counter[str]()
    for group in rounds(read_draft(main, root), counts):
        saved = {each.edit.place.path: each.edit.place.path.read_bytes() for each in group}
        planted = {(each.step.chain, each.step.link): each.edit for each in group if plant(each.edit)}
        draft = read_draft(main, root)
        steps = tuple(step for step in draft.steps if (step.chain, step.link) in planted)
        for finding in audit(replace(draft, steps=steps), SETTINGS).findings:
            step = finding.step
            is_changed = all(step.written != each.step.written for each in group)
            counts.update(["planted", finding.kind] * is_changed)
            if is_changed and finding.kind == "proved":
                edit = planted[step.chain, step.link]
                print(f"{step.place}: proved with `{edit.new}` for `{edit.old}`: {step.written}", flush=True)
        for path, content in saved.items():
            path.write_bytes(content)
    return counts


def score_copy(argument: str) -> Counter[str]:
    """The counts for a copy of the draft that `main.tex` or `main.tex:ROOT` names."""
    main, _, root = argument.partition(":")
    home = Path(root or Path(main).parent).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(home, Path(scratch).resolve() / home.name))
        return score(copy / Path(main).resolve().relative_to(home), copy)


if __name__ == "__main__":
    total = sum(map(score_copy, sys.argv[1:]), Counter[str]())
    found = total["refuted"] + total["undefined"] + total["suspect"]
    print(
        f"{total['steps']} steps proved, {total['planted']} slips planted, {found} found, {total['proved']} stay proved"
    )
    sys.exit(total["proved"] > 0)
