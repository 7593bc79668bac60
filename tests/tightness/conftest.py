import pytest

from theorycheck.papers.loading import load_papers
from theorycheck.tightness.comparison import compare, select


@pytest.fixture
def compared(tmp_path):
    def run(*lines, seed=0):
        (tmp_path / "draft.toml").write_text("\n".join(["theorycheck = 1", "[bound.one]", *lines]))
        (bound,) = select(load_papers([tmp_path / "draft.toml"]))
        return compare(bound, seed)

    return run
