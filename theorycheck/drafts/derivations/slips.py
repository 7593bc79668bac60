"""The small changes that would make a failing step hold, or would make its sides agree where they nearly do."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from theorycheck.drafts.derivations.edits import Change, changes
from theorycheck.drafts.derivations.goals import Question
from theorycheck.drafts.derivations.kinds import IllSorted, rank
from theorycheck.drafts.derivations.proving import Prover
from theorycheck.drafts.derivations.searching import State, mismatch
from theorycheck.drafts.derivations.terms import Term, compare, parts, unmarked, has_order
from theorycheck.drafts.derivations.trials import pinned


@dataclass(frozen=True)
class Slip:
    found: object


def find_slip(question, failing, prover):
    from theorycheck.drafts.derivations.typesetting import latex
    out = []
    if not failing or has_order(question.relation):
        return None
    lab = prover.laboratory
    best = sorted(failing, key=lambda s: (s.mismatch, len(s.goal.pins)))
    chosen = [failing[0]] + [s for s in best[:3] if s is not failing[0] and s.mismatch <= 2]
    for state in chosen:
        goal = state.goal
        rel = goal.relation
        bench, tight = lab.bench(goal), lab.bench(goal, True)
        base = bench(rel)
        sides = [set(parts(s)) for s in rel.args]
        shared = [{unmarked(p) for p in s} for s in sides]
        neigh = [set(parts(n.args[0])) & set(parts(n.args[1])) if n else set() for n in (question.before, question.after)]
        far = set()
        for n in (question.before, question.after):
            if n:
                for s in n.args:
                    if s not in question.relation.args: far |= set(parts(s))
        common = dict(mm=state.mismatch, pins=len(goal.pins), failing=round(base.failing, 2), n=len(base.gaps), plain=base.fails_plainly, size=rel.size, sign=rel.name, rootmm=failing[0].mismatch)
        if rel.name != "==" and state.mismatch <= 2:
            flipped = compare(rel.args[1], rel.name, rel.args[0])
            if bench(flipped).holds:
                out.append(dict(common, kind="flip", tight=tight(flipped).is_tight, holds=True, restored=0, proved=bool(prover.derivation(goal.asking(flipped))), old="", new=""))
        tried = 0
        for change in changes(rel, goal.terms[1:]):
            try:
                rank(change.relation)
            except IllSorted:
                continue
            side = int(change.relation.args[0] is rel.args[0])
            new = [p for p in parts(change.relation.args[side]) if p not in sides[side] and p in sides[1 - side]] if not goal.pins else []
            restored = max(new, key=lambda p: p.size, default=None)
            is_tight = holds = False
            if state.mismatch <= 2:
                is_tight = tight(change.relation).is_tight
            if is_tight or (restored and restored.size >= 5) or (rel.name != "==" and state.mismatch == 0 and base.failing > 0.95 and change.kind in ("constant", "sign", "exponent", "index")):
                holds = bench(change.relation).holds
                if holds or (restored and restored.size >= 5):
                    proved = False
                    if holds and tried < 3 and (is_tight or restored):
                        tried += 1
                        proved = bool(prover.derivation(goal.asking(change.relation)))
                    olds = [p for p in parts(rel.args[side]) if restored and p not in set(parts(change.relation.args[side])) and abs(p.size - restored.size) <= change.old.size + change.new.size]
                    out.append(dict(common, kind=change.kind, tight=is_tight, holds=holds, proved=proved, restored=restored.size if restored else 0,
                        xyx=bool(restored and unmarked(restored) in far), old=latex(change.old)[:60], new=latex(change.new)[:60], rest=latex(restored)[:80] if restored else ""))
    return Slip(out)
