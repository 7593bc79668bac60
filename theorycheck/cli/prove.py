"""`theorycheck prove`: decide one claim, or each claim of a file."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from contextlib import closing

from theorycheck.cli import printable
from theorycheck.cli.options import (
    add_declarations,
    add_force,
    add_hypotheses,
    add_jobs,
    add_json,
    add_latex,
    add_seconds,
    declared,
    exit_status,
    output,
)
from theorycheck.constants.stated import decide_stated, repairs_of
from theorycheck.errors import InputError
from theorycheck.notation.batch import BatchLine, read_batch
from theorycheck.notation.inputs import Inputs, check_integers
from theorycheck.outputs import LATEX_COMMENT, Output, sealed
from theorycheck.reports import results
from theorycheck.reports.fields.of_claims import error_fields, result_fields, stated_fields
from theorycheck.reports.proofs.document import Document
from theorycheck.reports.proofs.rendering import as_latex, as_lines
from theorycheck.search.limited import DEFAULT_SECONDS, decide_all
from theorycheck.search.result import Result
from theorycheck.search.sides import sides_of
from theorycheck.syntax.claim import Claim

_WIDEST_LABEL = 40


def configure(parser: ArgumentParser) -> None:
    """Declare the arguments."""
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("claim", nargs="?", metavar="CLAIM", help="a relation or a chain, plain or in LaTeX")
    source.add_argument("--batch", metavar="FILE", help="claims as JSON Lines; - is standard input")
    add_hypotheses(parser)
    add_declarations(parser)
    add_seconds(parser, DEFAULT_SECONDS)
    parser.add_argument("--explain", action="store_true", help="show the proof; with --json, look for repairs too")
    parser.add_argument("--proof", metavar="FILE.tex", help="write the proof as a LaTeX `proof` environment")
    parser.add_argument(
        "--certificate",
        metavar="FILE",
        help="save the certificate, for `theorycheck check`",
    )
    add_force(parser)
    add_jobs(parser)
    add_latex(parser)
    add_json(parser)


def run(options: Namespace) -> int:
    """Print each result as it comes."""
    return _one(options) if options.batch is None else _batch(options)


def _one(options: Namespace) -> int:
    file, appendix = output(options.certificate, options), output(options.proof, options)
    if file and appendix and file.path.resolve() == appendix.path.resolve():
        raise InputError("--certificate and --proof name the same file")
    claim = Inputs(options.latex).any_claim(options.claim, options.given, options.integers, **declared(options))
    check_integers(claim)
    [result] = decide_all([claim], options.seconds, scheduler=options.scheduler, search=decide_stated)
    wants_repairs = result.verdict == "refuted" and (options.explain or not options.json)
    if not options.json:
        # The verdict waits neither for a short proof nor for the repairs.
        print(*results.lines(result, sides_of(result), claim), sep="\n", flush=True)
    proof = _proof(result, claim, options) if options.explain or appendix else ()
    outline = as_lines(proof) if options.explain else []
    if outline and not options.json:
        print(*(f"  {line}" for line in outline), sep="\n")
    repairs = repairs_of(result, options.seconds / 2, claim) if wants_repairs else []
    if options.json:
        print(json.dumps(result_fields(result, outline, repairs) | stated_fields(claim, result.verdict)))
    elif repairs:
        from theorycheck.reports.constants import repair_lines

        print(*repair_lines(repairs), sep="\n")
    _save(file, result.certificate)
    _save(appendix, sealed(as_latex(proof), LATEX_COMMENT) if appendix and result.verdict == "proved" else None)
    return exit_status([result.verdict])


def _proof(result: Result, claim: Claim, options: Namespace) -> Document:
    from theorycheck.reports.proofs.showing import short_proof

    return short_proof(result, options.seconds, claim)


def _save(file: Output | None, text: str | None) -> None:
    if file and text is not None:
        file.write(text)
    elif file:
        print(f"theorycheck: there is no proof, so {file.path} was not written", file=sys.stderr)


def _batch(options: Namespace) -> int:
    if options.given or options.integers or declared(options) or options.certificate or options.proof:
        raise InputError(
            "--given, --certificate, --proof and declarations of names go with one claim, not with --batch"
        )
    lines = read_batch(options.batch, options.latex)
    source = "<stdin>" if options.batch == "-" else options.batch
    claims = [line.content for line in lines if isinstance(line.content, Claim)]
    width = min(_WIDEST_LABEL, max(len(_label(line)) for line in lines))
    counts: Counter[str] = Counter()
    decided = decide_all(
        claims,
        options.seconds,
        workers=options.jobs,
        scheduler=options.scheduler,
        progress="claims",
        search=decide_stated,
    )
    with closing(decided):
        for line in lines:
            if isinstance(line.content, Claim):
                result = next(decided)
                outline = as_lines(_proof(result, line.content, options)) if options.explain else []
                fields = result_fields(result, outline) | stated_fields(line.content, result.verdict)
                text = "\n    ".join(
                    [results.headline(result), *outline, *map(str, filter(None, [fields.get("advice")]))]
                )
            else:
                message = f"{source}:{line.number}: {line.content}"
                fields = error_fields(line.number, message)
                text = printable(f"error: {message}")
            counts[str(fields["verdict"])] += 1
            shown = json.dumps({"id": line.id, **fields}) if options.json else f"{_label(line):{width}}  {text}"
            print(shown, flush=True)
    if not options.json:
        print(", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()))
    return exit_status(counts)


def _label(line: BatchLine) -> str:
    return printable(str(line.id), kept="")
