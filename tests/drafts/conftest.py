import pytest

from theorycheck.audit.runner import Settings
from theorycheck.drafts.auditing import audit
from theorycheck.drafts.walk import read_draft


@pytest.fixture
def draft(tmp_path):
    def read(text):
        (tmp_path / "a.tex").write_text(text, "utf-8")
        return read_draft(tmp_path / "a.tex")

    return read


@pytest.fixture
def judged(draft):
    return lambda text, only=None: audit(draft(text), Settings(seconds=20, workers=1), only)
