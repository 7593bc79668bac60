"""`theorycheck init`: write a paper file to start from."""

import os
import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from theorycheck.audit.runner import DRAFT_SECONDS
from theorycheck.cli import OK
from theorycheck.cli.draft import add_root, warn
from theorycheck.cli.options import add_force, add_jobs, add_seconds
from theorycheck.cli.paper_options import add_no_cache, settings
from theorycheck.drafts.main_file import main_file
from theorycheck.drafts.starter import EXAMPLE, starter
from theorycheck.drafts.walk import read_draft
from theorycheck.errors import InputError
from theorycheck.files import write_whole


def configure(parser: ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("draft", nargs="?", type=Path, metavar="FILE.tex", help="take the steps from this draft")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="the new file (default: NAME-steps.toml)")
    add_force(parser)
    add_root(parser)
    add_no_cache(parser)
    add_seconds(parser, DRAFT_SECONDS)
    add_jobs(parser)


def run(options: Namespace) -> int:
    """Write the file, unless one of that name exists."""
    source = main_file(options.draft) if options.draft else Path("paper.tex")
    output = options.output or source.with_name(f"{source.stem}-steps.toml")
    if os.path.lexists(output) and not options.force:
        raise InputError(f"{output} exists, and is left as it is; name another file with -o, or add --force")
    text = EXAMPLE
    if options.draft:
        draft = read_draft(source, options.root)
        warn(draft)
        if not draft.steps:
            raise InputError(f"{source}: no comparison is claimed in it; `theorycheck init` alone writes an example")
        text = starter(draft, settings(options))
    write_whole(output, text)
    print(f"Wrote {output}. Next: theorycheck verify {shlex.quote(str(output))}")
    return OK
