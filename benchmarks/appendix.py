"""How many claims get a short proof that needs no machine, that mpmath agrees with, and that compiles.

python -m benchmarks.appendix [CLAIMS.jsonl] [--seconds S] [--keep DIR]
"""

from __future__ import annotations

import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Iterable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import monotonic

from benchmarks.referee import faults_of
from theorycheck.constants.stated import decide_stated
from theorycheck.notation.batch import read_batch
from theorycheck.notation.typeset import claim_to_latex
from theorycheck.outputs import LATEX_COMMENT, sealed
from theorycheck.reports.proofs.rendering import as_latex
from theorycheck.reports.proofs.showing import short_proof
from theorycheck.search.limited import DEFAULT_SECONDS, decide_all
from theorycheck.syntax.claim import Claim

CLAIMS = Path(__file__).parent / "claims" / "appendix.jsonl"
SHORT = 1500
PREAMBLE = "\\documentclass{article}\n\\usepackage{amsmath,amssymb,amsthm}\n\\begin{document}\n"


def compiled(parts: Iterable[str], folder: Path) -> str | None:
    """The log of pdflatex on one document with these parts, or None if it fails."""
    (folder / "proofs.tex").write_text(PREAMBLE + "\n".join(parts) + "\\end{document}\n", "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "proofs.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=300)
    return None if done.returncode else done.stdout


def main() -> int:
    """Print each claim that falls short, and the counts."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("claims", nargs="?", default=CLAIMS)
    parser.add_argument("--seconds", type=float, default=DEFAULT_SECONDS)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the LaTeX and the PDF in this folder")
    options = parser.parse_args()
    lines = [line for line in read_batch(str(options.claims), False) if isinstance(line.content, Claim)]
    parts, lengths, times = [], [], []
    good = faults = tried = 0
    for line in lines:
        [result] = decide_all([line.content], options.seconds, search=decide_stated)
        if result.verdict != "proved":
            print(f"{line.id}: {result.verdict}")
            continue
        start = monotonic()
        document = short_proof(result, options.seconds, line.content)
        times.append(monotonic() - start)
        text = sealed(as_latex(document), LATEX_COMMENT)
        if result.claim.is_scalar and not result.claim.is_asymptotic:
            found, count = faults_of(result.claim, document)
            faults, tried = faults + len(found), tried + count
            print(*(f"{line.id}: {fault}\n" for fault in found), sep="", end="")
        lengths.append(len(text))
        parts.append(f"\\noindent\\textbf{{Claim.}} ${claim_to_latex(line.content)}$\n{text}")
        checks = text.lower().count("machine check")
        good += len(text) <= SHORT and not checks
        if len(text) > SHORT or checks:
            print(f"{line.id}: {len(text)} characters, {checks} machine checks", flush=True)
    with TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        log = compiled(parts, folder)
    print(f"{good} of {len(lines)} have a proof of at most {SHORT} characters with no machine check")
    print(f"mpmath disputes {faults} of {tried} formulas")
    print(f"characters: median {median(lengths):.0f}, most {max(lengths)}")
    print(f"seconds beyond the verdict: median {median(times):.2f}, most {max(times):.1f}")
    print("pdflatex fails" if log is None else f"all {len(parts)} compile, with {log.count('Overfull')} overfull lines")
    return int(log is None or faults > 0)


if __name__ == "__main__":
    sys.exit(main())
