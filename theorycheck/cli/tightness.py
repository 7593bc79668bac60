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
from theorycheck.outputs import Output
from theorycheck.reports.fields.of_experiments import comparison_fields

if TYPE_CHECKING:
    from theorycheck.tightness.findings import Comparison

_FEW = 3


def configure(parser: ArgumentParser) -> None:
    """Add the options."""
    parser.add_argument("papers", nargs="*", metavar="PAPER", help="a bundled name, file or folder (default: bundled)")
    parser.add_argument("--only", action="append", default=[], metavar="ID", help="this bound alone; may be repeated")
    parser.add_argument("--details", action="store_true", help=f"show every point, as for {_FEW} bounds or fewer")
    parser.add_argument("--plots", metavar="DIR", help="write a PNG and a PDF plot of each bound here")
    add_force(parser)
    add_seed(parser)
    add_jobs(parser)
    add_json(parser)


def run(options: Namespace) -> int:
    """Compare the bounds. A violation or too fast a rate fails the run unless recorded, as does a stale record."""
    from theorycheck.papers.loading import load_papers
    from theorycheck.tightness.comparison import compare_all, select

    bounds = select(load_papers(options.papers), options.only)
    if not bounds:
        raise InputError("there is no [bound.ID] table to compare; docs/tightness.md shows how to write one")
    plots = _plot_files([bound.id for bound in bounds], options)
    done: list[Comparison] = []
    try:
        for comparison in compare_all(bounds, seed=options.seed, workers=options.jobs, scheduler=options.scheduler):
            done.append(comparison)
            if plots:
                _save_plot(comparison, plots[len(done) - 1])
    finally:  # After Ctrl-C, or a mistake in a later bound, what is finished is still shown.
        if done:
            _print(done, options, options.details or len(bounds) <= _FEW)
    return OK if all(comparison.as_claimed for comparison in done) else FAILED


def _plot_files(ids: Sequence[str], options: Namespace) -> list[dict[str, Output]]:
    """For each bound, its plot's file of each kind. Two papers may use one id, and then the later file is numbered."""
    if options.plots is None:
        return []
    files = []
    for index, name in enumerate(ids):
        count = ids[: index + 1].count(name)
        stem = name if count == 1 else f"{name} ({count})"
        files.append({kind: Output(Path(options.plots, f"{stem}.{kind}"), options.force) for kind in ("png", "pdf")})
    return files


def _save_plot(comparison: Comparison, files: dict[str, Output]) -> None:
    from theorycheck.reports.plotting import rendered
    from theorycheck.reports.tightness_plots import plot

    figure = plot(comparison)
    for kind, file in files.items():
        file.write(rendered(figure, kind))


def _print(done: Sequence[Comparison], options: Namespace, in_full: bool) -> None:
    from theorycheck.reports.tightness_text import details, findings, summary

    if options.json:
        print(json.dumps({"bounds": list(map(comparison_fields, done))}))
        return
    blocks = [list(details(comparison)) for comparison in done if in_full]
    blocks += [list(summary(done)) if len(done) > 1 else [], list(findings(done))]
    blocks.append([] if in_full else ["Add --only ID for a bound's points and the factor lost at each step."])
    print("\n\n".join("\n".join(block) for block in blocks if block))
