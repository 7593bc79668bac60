from pathlib import Path

from theorycheck.kernel.axioms import AXIOMS
from theorycheck.kernel.deduction import MOVES
from theorycheck.kernel.eventual.aims import AIM_RULES
from theorycheck.kernel.goals import RULES

PAGE = (Path(__file__).parents[2] / "docs/trust.md").read_text("utf-8")


def rows(heading):
    section = PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    table = [line.strip("| ").split(" | ") for line in section.splitlines() if line.startswith("| `")]
    return {cells[0].strip("`"): cells[-1] for cells in table}


def test_the_page_lists_every_rule():
    assert rows("Rules").keys() == RULES.keys()


def test_the_page_lists_every_rule_for_limits_and_orders():
    assert rows("Limits and orders").keys() == AIM_RULES.keys()


def test_the_page_lists_every_axiom_with_its_source():
    assert rows("Axioms") == {name: axiom.source.removeprefix("DLMF ") for name, axiom in AXIOMS.items()}


def test_the_page_lists_every_move():
    assert rows("Moves").keys() == MOVES.keys()
