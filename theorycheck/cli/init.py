"""`theorycheck init`: write a paper file to start from."""

import os
import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from theorycheck.audit.runner import DRAFT_SECONDS
from theorycheck.cli import OK
from theorycheck.cli.draft import add_reading, read
from theorycheck.cli.options import add_force, add_jobs, add_seconds
from theorycheck.cli.paper_options import add_no_cache, settings
from theorycheck.drafts.starter import EXAMPLE, starter
from theorycheck.errors import InputError
from theorycheck.files import write_whole


def configure(parser: ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("draft", nargs="?", type=Path, metavar="FILE.tex", help="this draft, or its folder or archive")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="the new file (default: NAME-steps.toml)")
    add_force(parser)
    add_reading(parser)
    add_no_cache(parser)
    add_seconds(parser, DRAFT_SECONDS)
    add_jobs(parser)


def run(options: Namespace) -> int:
    """Write the file, unless one of that name exists."""
    if options.draft and options.draft.suffix.lower() == ".toml":
        raise InputError(f"{options.draft}: expected a .tex file; a file to write is named with -o")
    draft = read(options.draft, options) if options.draft else None
    source = draft.path if draft else Path("paper.tex")
    folder = options.draft.parent if options.draft and options.draft.is_file() else source.parent
    output = options.output or folder / f"{source.stem}-steps.toml"
    if os.path.lexists(output) and not options.force:
        raise InputError(f"{output} exists, and is left as it is; name another file with -o, or add --force")
    if draft and not draft.steps:
        raise InputError(f"{source}: no comparison is claimed in it; `theorycheck init` alone writes an example")
    write_whole(output, starter(draft, settings(options, DRAFT_SECONDS)) if draft else EXAMPLE)
    print(f"Wrote {output}. Next: theorycheck verify {shlex.quote(str(output))}")
    return OK
