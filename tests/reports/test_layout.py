"""The graph of statements has a path for each dependency, and for nothing else."""

import random
from itertools import combinations, pairwise

import pytest

from tests.reports.pages import Page, targets
from theorycheck.cli import main
from theorycheck.reports.page.graph_layout import layout


def closure(pairs):
    """Each pair of names that a path joins."""
    found = set(pairs)
    while more := {(a, d) for a, b in found for c, d in pairs if b == c} - found:
        found |= more
    return found


def test_arrows_go_one_column_at_a_time_and_nothing_overlaps_a_box():
    for seed in range(30):
        rng = random.Random(seed)
        spots, arrows = layout({str(i): [str(j) for j in range(i) if rng.random() < 0.15] for i in range(20)})
        assert all(spots[end][0] == spots[start][0] + 1 for arrow in arrows for start, end in pairwise(arrow))
        for one, other in combinations(spots, 2):
            if spots[one][0] == spots[other][0] and (boxes := isinstance(one, str) + isinstance(other, str)):
                assert abs(spots[one][1] - spots[other][1]) >= boxes / 2 - 1e-9


def test_an_implied_arrow_is_left_out_and_a_cycle_is_drawn_both_ways():
    assert layout({"a": [], "b": ["a"], "c": ["a", "b"]}).arrows == [["a", "b"], ["b", "c"]]
    assert layout({"a": ["b"], "b": ["a"]}).arrows == [["a", "b"], ["b", "a"]]


def test_with_cycles_the_arrows_join_just_what_the_uses_join():
    for seed in range(60):
        rng = random.Random(seed)
        uses = {str(i): [str(j) for j in range(14) if j != i and rng.random() < 0.13] for i in range(14)}
        spots, arrows = layout(uses)
        assert all(abs(spots[end][0] - spots[start][0]) == 1 for arrow in arrows for start, end in pairwise(arrow))
        wanted = {(used, name) for name in uses for used in uses[name]}
        assert closure({(arrow[0], arrow[-1]) for arrow in arrows}) == closure(wanted)


def paper_of(count):
    """Lemmas 1 and 2 use each other's steps, and so do two facts. The others use some that come before them."""
    rng, names = random.Random(count), ["lemma-1", "lemma-2", "left", "right"]
    lines = ["theorycheck = 1"]
    for table, other in zip(
        ("lemma.1", "lemma.2", "fact.left", "fact.right"), ("lemma-2", "lemma-1", "right", "left"), strict=True
    ):
        steps = f"[{{ id = 'a', claim = '0 < 1' }}, {{ id = 'b', argued = 'So.', lemmas = ['{other}.a'] }}]"
        lines += [f"[{table}]", f"steps = {steps}"]
    for index in range(3, count):
        used = rng.sample(names[:2] + names[4:], 2)
        table, name = (f"theorem.{index}", f"theorem-{index}") if index % 5 == 0 else (f"fact.f{index}", f"f{index}")
        lines += [f"[{table}]", "argued = 'So.'", f"lemmas = {used}"]
        names.append(name)
    return "\n".join(lines)


@pytest.mark.parametrize("count", [10, 60])
def test_the_page_has_a_path_for_every_dependency_that_a_card_lists(tmp_path, count):
    (tmp_path / "a.toml").write_text(paper_of(count))
    assert main(["audit", str(tmp_path / "a.toml"), "--jobs", "1", "--html", str(tmp_path / "a.html")]) == 0
    page = Page((tmp_path / "a.html").read_text("utf-8"))
    cards = page.all("card", page["section:statements"])
    listed = {(used, card.get("id")) for card in cards for uses in page.all("uses", card) for used in targets(uses)}
    assert {("lemma-1", "lemma-2"), ("lemma-2", "lemma-1"), ("left", "right"), ("right", "left")} <= listed
    graphs, drawn = page.all("graph"), set()
    for graph in graphs:
        drawn |= closure({(edge.get("data-from"), edge.get("data-to")) for edge in page.all("edge", graph)})
        assert len(targets(graph)) <= 30
    assert listed <= drawn <= closure(listed)
    assert (len(graphs) == 1) == (count == 10)
