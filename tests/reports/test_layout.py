import random
from itertools import combinations, pairwise

from theorycheck.reports.graph_layout import layout


def test_arrows_go_one_column_at_a_time_and_nothing_overlaps_a_box():
    for seed in range(30):
        rng = random.Random(seed)
        spots, arrows = layout({str(i): [str(j) for j in range(i) if rng.random() < 0.15] for i in range(20)})
        assert all(spots[end][0] == spots[start][0] + 1 for arrow in arrows for start, end in pairwise(arrow))
        for one, other in combinations(spots, 2):
            if spots[one][0] == spots[other][0] and (boxes := isinstance(one, str) + isinstance(other, str)):
                assert abs(spots[one][1] - spots[other][1]) >= boxes / 2 - 1e-9


def test_an_implied_arrow_is_left_out_and_a_cycle_is_still_drawn():
    assert layout({"a": [], "b": ["a"], "c": ["a", "b"]}).arrows == [["a", "b"], ["b", "c"]]
    assert layout({"a": ["b"], "b": ["a"]}).arrows == [["a", "b"]]
