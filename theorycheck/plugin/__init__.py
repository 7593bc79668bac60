"""The pytest plugin: one item for each step, constant and bound of a paper file.

pytest loads this module in every project that has theorycheck installed, so it imports the rest only for a paper file.
"""

from pathlib import Path

import pytest

from theorycheck.papers.discovery import is_paper_file


def pytest_addoption(parser: pytest.Parser) -> None:
    """Add the plugin's options."""
    group = parser.getgroup("theorycheck")
    group.addoption("--theorycheck-seconds", type=float, default=10, metavar="S", help="time for a claim (default: 10)")
    group.addoption("--theorycheck-no-cache", action="store_true", help="search afresh, and use no stored certificate")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """The collector of a paper file's items."""
    if not is_paper_file(file_path):
        return None
    from theorycheck.plugin.items import PaperFile

    return PaperFile.from_parent(parent, path=file_path)
