"""What one run on a draft leaves for the next, and that none of it is believed."""

import json

import pytest

from theorycheck.audit import repairing
from theorycheck.audit.notes import Notes
from theorycheck.audit.runner import Runner, Settings
from theorycheck.audit.steps import bare_step
from theorycheck.parallel import Stopped
from theorycheck.syntax.parser import parse_claim

TRUE = parse_claim("log(1 + x) <= x", ["x > -1"])
FALSE = parse_claim("x^2 <= x", ["x >= 0"])
NO_TIME = 1e-9


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("THEORYCHECK_CACHE", str(tmp_path))
    return tmp_path


def decided(claim, seconds=20, saved=None, cache=True):
    [result] = Runner(Settings(seconds, cache, 1), saved).decide([bare_step(claim)]).values()
    return result


def test_note_is_kept_under_its_key(cache):
    Notes(False).keep(["a", "b"], "lost")
    assert list(cache.iterdir()) == []
    Notes(True).keep(["a", "b"], "kept")
    assert [Notes(True).get(["a", "b"]), Notes(True).get(["ab"]), Notes(False).get(["a", "b"])] == ["kept", None, None]


def test_unknown_claim_is_tried_again_only_with_more_time(cache):
    first = decided(TRUE, NO_TIME)
    assert (first.verdict, decided(TRUE, NO_TIME).outcome) == ("unknown", first.outcome)
    assert decided(TRUE).verdict == "proved"


@pytest.mark.parametrize(
    ("options", "verdict"), [({}, "unknown"), ({"saved": {}}, "proved"), ({"cache": False}, "proved")]
)
def test_noted_doubt_is_for_a_draft_with_the_cache(cache, options, verdict):
    decided(TRUE, NO_TIME)
    [note] = cache.glob("*.note")
    note.write_text(json.dumps(json.loads(note.read_text()) | {"seconds": 20}))
    assert decided(TRUE, **options).verdict == verdict


@pytest.mark.parametrize("text", ["", "[]", '{"seconds": 99}', '{"seconds": 99, "doubt": {"verdict": "proved"}}'])
def test_spoilt_note_is_passed_over(cache, text):
    decided(TRUE, NO_TIME)
    [note] = cache.glob("*.note")
    note.write_text(text)
    assert decided(TRUE).verdict == "proved"


def test_noted_repair_counts_only_if_its_certificate_proves_it(cache):
    def changes():
        [repairs] = repairing.repairs_for([decided(FALSE)], Runner(Settings(workers=1)), 20)
        return [str(repair.change) for repair in repairs]

    assert changes() == ["x <= 1"]
    [note] = cache.glob("*.note")
    [[kind, _, entry]] = json.loads(note.read_text())
    note.write_text(json.dumps([[kind, "x <= 2", entry]]))
    assert changes() == ["x <= 1"]
    note.write_text(json.dumps([[kind, "x <= 1", entry]] * 2))
    assert changes() == ["x <= 1", "x <= 1"]


def test_map_keeps_the_order_and_goes_on_after_an_error():
    first, second, third = Runner(Settings(workers=2)).map(int, ["1", "x", "3"], 20)
    assert (first, type(second), third) == (1, Stopped, 3)
