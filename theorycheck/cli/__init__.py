"""The command line. Each command is a module with `configure(parser)` and `run(options)`, loaded only when called."""

import argparse
import io
import os
import re
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any, TextIO

from theorycheck import __version__
from theorycheck.errors import InputError

OK, FAILED, BAD_INPUT, UNKNOWN = 0, 1, 2, 3
# What a shell reports for a program that SIGINT or SIGPIPE ends.
INTERRUPTED, PIPE_CLOSED = 130, 141

COMMANDS = {
    "prove": "prove or refute a claim, or a file of claims",
    "check": "replay a certificate with the kernel alone",
    "eval": "evaluate a formula with every digit guaranteed",
    "parse": "show how a formula is read",
    "constant": "find the best constant in a claim",
    "verify": "say whether the results of a paper stand",
    "audit": "report on each statement of a paper or a .tex file",
    "table": "tabulate a paper's constants",
    "tightness": "compare a paper's bounds with the true quantities",
    "init": "write a paper file to start from",
    "knn": "k-NN risks, learning curves and figures",
}


class _Parser(argparse.ArgumentParser):
    """Takes a word that starts with a minus sign for a formula, unless it is spelt like an option."""

    def _parse_optional(self, word: str) -> Any:
        if word in self._option_string_actions or re.fullmatch(r"--[a-z][-a-z]*(=.*)?", word, re.DOTALL):
            return super()._parse_optional(word)
        return None


def _options(words: list[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="theorycheck",
        description="Verify the inequalities and constants in a paper.",
        epilog="Exit status: 0 all is as claimed, 1 something fails, 2 bad input, 3 something is unknown.",
    )
    parser.add_argument("--version", action="version", version=f"theorycheck {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:
            import_module(f"theorycheck.cli.{name}").configure(command)
    if not words:
        parser.exit(BAD_INPUT, parser.format_help())
    return parser.parse_args(words)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status. That is 1 only if a claim fails, and never for an error."""
    try:
        _prepare_process()
        options = _options(list(sys.argv[1:] if arguments is None else arguments))
        status = int(import_module(f"theorycheck.cli.{options.command}").run(options))
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _stop(INTERRUPTED, "interrupted")
    except BrokenPipeError:
        _finish(sys.stdout)
        return PIPE_CLOSED
    except (InputError, OSError) as error:
        return _stop(BAD_INPUT, str(error))
    except Exception as error:  # noqa: BLE001 (Python would end with the status of a refuted claim)
        return _stop(BAD_INPUT, _internal(error))
    return status


def printable(text: str, kept: str = "\n\t") -> str:
    """The text with an escape for each character that a terminal would obey and not show, but for those kept."""
    return "".join(c if c.isprintable() or c in kept else c.encode("unicode_escape").decode() for c in text)


def _prepare_process() -> None:
    """Make up for what the process may have inherited."""
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115 (it stays open until the process ends)
    if sys.stdout is None:
        raise InputError("standard output is closed, so no result can be shown")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Only its exit status tells that a worker ran out of time.
    if sys.platform != "win32" and signal.getsignal(signal.SIGCHLD) == signal.SIG_IGN:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)


def _internal(error: Exception) -> str:
    import traceback

    place = traceback.extract_tb(error.__traceback__)[-1]
    what = " ".join(f"{type(error).__name__}: {error}".split())
    return f"internal error ({what}) at {os.path.basename(place.filename)}:{place.lineno}"


def _stop(status: int, message: str) -> int:
    _finish(sys.stdout)
    with suppress(OSError):
        print(f"theorycheck: {printable(message)}", file=sys.stderr)
    _finish(sys.stderr)
    return status


def _finish(stream: TextIO | None) -> None:
    """Write out what the stream holds, or drop it. Python would try again on the way out, and change the status."""
    if stream is None:
        return
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
