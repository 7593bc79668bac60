"""`theorycheck tightness`: each bound beside the true quantity."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from theorycheck.cli import FAILED, OK
from theorycheck.cli.options import add_force, add_jobs, add_json, add_seed
from theorycheck.errors import InputError
from theorycheck.reports.fields.of_experiments import comparison_fields

if TYPE_CHECKING:
    from theorycheck.tightness.findings import Comparison


def configure(parser: ArgumentParser) -> None:
    """Add the options."""
    parser.add_argument("papers", nargs="*", metavar="PAPER", help="a bundled name, file or folder (default: bundled)")
    parser.add_argument("--only", action="append", default=[], metavar="ID", help="this bound alone; may be repeated")
    parser.add_argument("--details", action="store_true", help="show every point, even of many bounds")
    parser.add_argument("--plots", metavar="DIR", help="write a PNG and a PDF plot of each bound here")
    add_force(parser)
    add_seed(parser)
    add_jobs(parser)
    add_json(parser)


def run(options: Namespace) -> int:
    """Compare the bounds. A violation or too fast a rate fails the run unless recorded, as does a stale record."""
    from theorycheck.papers.loading import load_papers
    from theorycheck.reports.tightness_plots import plot_files, save_plot
    from theorycheck.reports.tightness_text import FEW
    from theorycheck.tightness.comparison import compare_all, select

    bounds = select(load_papers(options.papers), options.only)
    if not bounds:
        raise InputError("there is no [bound.ID] table to compare; docs/tightness.md shows how to write one")
    plots = (
        [] if options.plots is None else plot_files([bound.id for bound in bounds], Path(options.plots), options.force)
    )
    done: list[Comparison] = []
    try:
        for comparison in compare_all(bounds, seed=options.seed, workers=options.jobs, scheduler=options.scheduler):
            done.append(comparison)
            if plots:
                save_plot(comparison, plots[len(done) - 1])
    finally:  # After Ctrl-C, or a mistake in a later bound, what is finished is still shown.
        if done:
            _print(done, options, options.details or len(bounds) <= FEW)
    return OK if all(comparison.as_claimed for comparison in done) else FAILED


def _print(done: Sequence[Comparison], options: Namespace, in_full: bool) -> None:
    from theorycheck.reports.tightness_text import report

    if options.json:
        print(json.dumps({"bounds": list(map(comparison_fields, done))}))
        return
    print(report(done, len(done) if in_full else 0))
    if not in_full:
        print("\nAdd --only ID for a bound's points and the factor lost at each step.")
