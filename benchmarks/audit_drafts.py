"""Audit the model-labelled drafts in benchmarks/drafts, whose lines end in `% true` or `% slip`.

Run as `python -m benchmarks.audit_drafts [FILE.tex ...]`. A refutation on any line but a slip's is a false alarm.
"""

import re
import sys
from collections import Counter
from pathlib import Path

from theorycheck.audit.runner import Settings
from theorycheck.drafts.auditing import audit
from theorycheck.drafts.walk import read_draft


def score(path: Path) -> Counter[str]:
    """Print each line that is not judged as labelled, and count the outcomes."""
    findings = audit(
        read_draft(path),
        Settings(
            cache=False,
        ),
    ).findings
    counts: Counter[str] = Counter()
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        label = match[1] if (match := re.search(r"% (true|slip)$", line)) else ""
        here = [finding for finding in findings if finding.step.place.line == number]
        kinds = {finding.kind for finding in here}
        alarm = bool(kinds & {"refuted", "undefined", "vacuous"})
        is_right = {"true": kinds == {"proved"}, "slip": alarm, "": not alarm}[label]
        counts.update({label: 1, f"{label} right": is_right, "false alarms": alarm and label != "slip"})
        if not is_right:
            print(f"{path}:{number}: labelled {label or 'no claim'}")
            for finding in here:
                claim = "" if finding.result is None else finding.result.claim
                print(f"    {finding.kind}: {claim} {finding.reason or finding.question}")
    return counts


if __name__ == "__main__":
    paths = list(map(Path, sys.argv[1:])) or sorted((Path(__file__).parent / "drafts").glob("*.tex"))
    total = sum(map(score, paths), Counter[str]())
    print(
        f"{total['true right']} of {total['true']} true lines proved, {total['slip right']} of {total['slip']} "
        f"slips found, {total['false alarms']} false alarms"
    )
