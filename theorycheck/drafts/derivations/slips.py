"""Whether a step that fails in models of its facts is likely to be a slip."""
from __future__ import annotations
from dataclasses import dataclass
from theorycheck.drafts.derivations.edits import Change, changes

@dataclass(frozen=True)
class Slip:
    found: object

def find_slip(question, failing, prover):
    return None
