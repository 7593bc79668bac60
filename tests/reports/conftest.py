import pytest

from tests.reports.pages import DRAFT, PAPER, PART
from theorycheck.cli import main


@pytest.fixture(scope="session")
def paper_page(tmp_path_factory):
    """The file of the paper's page, beside its errata.tex."""
    folder = tmp_path_factory.mktemp("paper")
    (folder / "paper.toml").write_text(PAPER, "utf-8")
    outputs = ["--html", str(folder / "page.html"), "--errata", str(folder / "errata.tex")]
    assert main(["audit", str(folder / "paper.toml"), "--jobs", "1", *outputs]) == 0
    return folder / "page.html"


@pytest.fixture(scope="session")
def draft_page(tmp_path_factory):
    """The file of the draft's page."""
    folder = tmp_path_factory.mktemp("private-folder")
    (folder / "more").mkdir()
    (folder / "more" / "part.tex").write_text(PART, "utf-8")
    (folder / "main.tex").write_text(DRAFT, "utf-8")
    assert (
        main(["audit", str(folder / "main.tex"), "--jobs", "1", "--seconds", "30", "--html", str(folder / "page.html")])
        == 1
    )
    return folder / "page.html"
