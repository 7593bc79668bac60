import json
import subprocess
import sys

import pytest

from benchmarks import oracle
from theorycheck import __version__
from theorycheck.cli import main
from theorycheck.syntax.parser import parse_claim

TRUE = {"id": "true", "claim": "log(1 + x) <= x", "given": ["x > -1"]}
FALSE = {"id": "false", "claim": "n^2 > n", "given": ["n >= 1"], "integers": ["n"]}
OUT_OF_REACH = "zeta(3)*Sum(1/(n^3*sin(n)^2), (n, 1, oo)) <= 40"


@pytest.fixture
def run(capsys):
    def run(*words):
        try:
            status = main(list(map(str, words)))
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def batch(run, tmp_path):
    def batch(content, *words):
        (tmp_path / "claims.jsonl").write_bytes(content if isinstance(content, bytes) else content.encode())
        status, output, _ = run("prove", "--batch", tmp_path / "claims.jsonl", "--json", *words)
        return status, [json.loads(line) for line in output.splitlines()]

    return batch


@pytest.mark.parametrize(
    ("words", "verdict", "status"),
    [
        (["log(1 + x) <= x", "--given", "x > -1"], "proved", 0),
        (["-x<=0", "--given", "-x<-1"], "proved", 0),
        (["--given=-h<0", "-h<1"], "proved", 0),
        ([r"\frac{1}{n} \le 1", "--given", r"n \ge 1", "--integer", "n"], "proved", 0),
        (["x^2 >= x"], "refuted", 1),
        (["sqrt(x) >= 0"], "undefined", 1),
        (["x > 5", "--given", "x > 1", "--given", "x < 0"], "vacuous", 1),
        ([OUT_OF_REACH, "--seconds", "0.2"], "unknown", 3),
    ],
)
def test_each_verdict_has_its_exit_status(run, words, verdict, status):
    found, output, _ = run("prove", *words, "--json")
    assert (json.loads(output)["verdict"], found) == (verdict, status)
    assert json.loads(output).keys() >= {"witness", "axioms", "seconds"}
    found, output, _ = run("prove", *words)
    assert (output.startswith(verdict), found) == (True, status)


def test_a_witness_checks_independently(run):
    claim, given = "exp(d)/(1 + d)^(1 + d) <= exp(-d^2/3)", "d >= 0"
    witness = json.loads(run("prove", claim, "--given", given, "--json")[1])["witness"]
    assert oracle.at_witness(parse_claim(claim, [given]), witness) == "false"


def test_a_refutation_shows_the_reading_and_the_sides_of_the_failing_link(run):
    output = run("prove", "0<=exp(x)<=7", "--given", "x == 2")[1]
    assert [line.split(maxsplit=1) for line in output.splitlines()[:6]] == [
        ["refuted", "at x = 2"],
        ["claim", "0 <= exp(x) <= 7"],
        ["given", "x == 2"],
        ["fails", "exp(x) <= 7"],
        ["left", "7.38906"],
        ["right", "7"],
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["2x < 1"], "column 2"),
        (["x + 1"], "expected a relation sign"),
        (["n >= 1", "--integer", "m"], "the integer m is no variable of the claim; its variables are n"),
        (["x > 0", "--seconds", "nan"], "above 0"),
        (["x > 0", "--jobs", "0"], "above 0"),
        (["x > 0", "--gvien", "x > 1"], "unrecognized"),
        ([], "CLAIM"),
        (["--batch", "absent.jsonl"], "absent.jsonl: cannot read it"),
        (["--batch", "-", "--given", "x > 0"], "not with --batch"),
    ],
)
def test_bad_input_is_named_on_standard_error(run, words, message):
    status, output, messages = run("prove", *words, "--json")
    assert (status, output) == (2, "") and message in messages


def test_an_outline_follows_the_verdict(run):
    words = "prove", TRUE["claim"], "--given", "x > -1"
    outline = json.loads(run(*words, "--explain", "--json")[1])["outline"]
    assert outline and run(*words, "--explain")[1] == run(*words)[1] + "".join(f"  {line}\n" for line in outline)


def test_a_refuted_claim_is_offered_a_proved_repair(run):
    words = "prove", "2^n >= n^2", "--given", "n >= 3", "--integer", "n", "--seconds", "60"
    assert "It is proved for n >= 4." in run(*words)[1]
    assert "n >= 4" in [repair["change"] for repair in json.loads(run(*words, "--json", "--explain")[1])["repairs"]]


def test_a_hidden_constant_is_written_in(run, batch):
    status, output, _ = run("prove", "(x + 1)^2 <~ x^2 + 1", "--seconds", "60")
    assert status == 0 and "This is (x + 1)^2 <~ x^2 + 1 with a constant written in." in output
    status, [row] = batch(json.dumps({"claim": "x^2 <~ x", "given": ["x >= 1"]}), "--seconds", "60")
    assert (status, oracle.at_witness(oracle.claim_of(row), row["witness"])) == (1, "false")


def test_a_certificate_replays_for_its_own_claim_only(run, tmp_path):
    path = tmp_path / "proof.json"
    run("prove", TRUE["claim"], "--given", "x > -1", "--certificate", path)
    status, output, _ = run("check", path)
    assert status == 0 and output.startswith("proved") and TRUE["claim"] in output
    path.write_text(path.read_text().replace("log(1 + x) <= x", "log(1 + x) <= x/2"))
    status, output, _ = run("check", path, "--json")
    assert (status, json.loads(output)["verdict"]) == (1, "unknown")
    path.write_text("[" * 100_000)
    assert run("check", path)[0] == 2


def test_a_certificate_that_runs_out_of_time_is_rejected(run, tmp_path):
    run("prove", TRUE["claim"], "--given", "x > -1", "--certificate", tmp_path / "proof.json")
    status, output, _ = run("check", tmp_path / "proof.json", "--seconds", "0.00001")
    assert status == 1 and "out of time" in output


def test_without_a_proof_no_certificate_is_written(run, tmp_path):
    status, _, messages = run("prove", "x > 0", "--certificate", tmp_path / "proof.json")
    assert status == 1 and "was not written" in messages and not list(tmp_path.iterdir())


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_batch_keeps_its_order_and_ids(batch, jobs):
    status, rows = batch("\n".join(map(json.dumps, [TRUE, FALSE, {"claim": "1 < 2"}])), "--jobs", jobs)
    assert [(row["id"], row["verdict"]) for row in rows] == [("true", "proved"), ("false", "refuted"), (3, "proved")]
    assert (status, rows[1]["witness"]) == (1, {"n": "1"})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"id": "bad", "claim": "x <"}', "column 4"),
        ('{"id": "bad"}', '"claim" must be there'),
        ('{"id": "bad", "claim": "x > 0", "given": [1]}', "list of strings"),
        ('{"id": "bad", "claim": "x > 0", "Given": ["x > 1"]}', 'must be spelt "given"'),
        ('{"id": "bad", "claim": "x <~ x^2", "uniform": ["x"]}', "uniform needs"),
        ('{"id": "bad", "claim": "x <~ x^2", "depends_on": ["x"]}', 'must be spelt "depends"'),
        ('{"id": "bad", "claim": "\\theta > 0"}', "double each backslash"),
        ('{"claim": "x \\le 1"}', "backslash is doubled"),
        ('{"claim": "x > 0", "given": ["x > 1"], "given": []}', "stated twice"),
        ("x > 0", "not one JSON object"),
        ("[1]", "expected a JSON object"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_line_is_named_and_loses_no_other(batch, line, message):
    status, (first, bad, last) = batch(f"{json.dumps(TRUE)}\n\n{line}\n{json.dumps(TRUE)}\n")
    assert (status, first["verdict"], bad["verdict"], last["verdict"]) == (2, "proved", "error", "proved")
    assert bad["id"] == ("bad" if '"id"' in line else 3)
    assert "claims.jsonl:3: " in bad["message"] and message in bad["message"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_a_batch_may_come_from_windows(batch, encoding):
    line = json.dumps(TRUE | {"source": "Hölder"}, ensure_ascii=False)
    status, rows = batch(f"{line}\r\n{line}\r\n\r\n".encode(encoding))
    assert (status, [row["verdict"] for row in rows]) == (0, ["proved"] * 2)


def test_an_empty_batch_is_no_success(batch):
    assert batch("\n") == (2, [])


def test_a_batch_streams_and_ends_quietly_when_its_reader_leaves():
    command = [sys.executable, "-m", "theorycheck", "prove", "--batch", "-", "--json"]
    with subprocess.Popen(command, stdin=-1, stdout=-1, stderr=-1, text=True) as process:
        process.stdin.write((json.dumps(TRUE) + "\n") * 3000)
        process.stdin.close()
        assert json.loads(process.stdout.readline())["verdict"] == "proved"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 141)


@pytest.mark.parametrize(
    ("words", "reading"), [(["-x**2"], "-x^2"), ([r"\frac{a}{2}\le b"], "a/2 <= b"), (["ab", "--latex"], "a*b")]
)
def test_parse_prints_the_reading(run, words, reading):
    assert run("parse", *words) == (0, reading + "\n", "")
    assert json.loads(run("parse", *words, "--json")[1]) == {"claim": reading}


def test_version_and_help(run):
    assert run("--version") == (0, f"theorycheck {__version__}\n", "")
    status, _, messages = run()
    assert status == 2 and "prove or refute" in messages


def test_an_empty_field_changes_no_meaning(batch):
    assert batch(json.dumps(TRUE | {"depends": [], "vectors": None}))[0] == 0


def test_control_characters_of_a_batch_do_not_reach_the_terminal(run, tmp_path):
    rows = [TRUE | {"id": "a\x1b[2J\nb\x9b\u202e"}, {"claim": "x \x1b[2K< 1"}]
    (tmp_path / "claims.jsonl").write_text("\n".join(map(json.dumps, rows)))
    output = run("prove", "--batch", tmp_path / "claims.jsonl")[1]
    assert output.startswith(r"a\x1b[2J\nb\x9b\u202e  proved") and output.replace("\n", "").isprintable()


def test_an_internal_error_is_one_line_and_no_refutation(run, monkeypatch):
    monkeypatch.setattr("theorycheck.notation.inputs.read", lambda *_: {}["two\nlines"])
    status, output, messages = run("parse", "x")
    assert (status, output, messages.count("\n")) == (2, "", 1) and "internal error (KeyError" in messages


@pytest.mark.skipif(sys.platform != "linux", reason="needs a shell and /dev/full")
@pytest.mark.parametrize(
    ("claim", "redirection", "status", "lines"),
    [
        ("x^2>=0", ">&-", 2, 1),
        ("x^2>=0", ">/dev/full", 2, 1),
        ("x^2>=0", "2>&- <&-", 0, 0),
        ("x<", "2>/dev/full", 2, 0),
    ],
)
def test_a_stream_that_cannot_be_written_gives_no_traceback(claim, redirection, status, lines):
    command = ["sh", "-c", f'"$0" -m theorycheck prove "$1" {redirection}', sys.executable, claim]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (status, lines)


def test_a_refuted_uniform_bound_repeats_its_declarations_and_says_what_to_add(batch):
    _, [row] = batch(json.dumps({"claim": "a + n <~ n", "given": ["n > 0", "a > 0"], "depends": ["a"]}))
    assert (row["verdict"], row["depends"]) == ("refuted", ["a"]) and "n -> oo" in row["advice"]


def test_a_proof_is_written_sealed_and_not_over_a_file_of_the_users(run, tmp_path):
    path = tmp_path / "proof.tex"
    words = ["prove", "log(1 + x) <= x", "--given", "x > -1", "--proof", path]
    assert run(*words)[0] == run(*words)[0] == 0
    text = path.read_text("utf-8")
    assert text.startswith("\\begin{proof}\n") and "f'(x) = \\frac{x}{1 + x}" in text
    assert "\\end{proof}\n% theorycheck checksum " in text
    path.write_text(text.replace("Thus", "Hence"), "utf-8")
    assert run(*words)[0] == 2 and "Hence" in path.read_text("utf-8")
    assert run(*words, "--force")[0] == 0 and path.read_text("utf-8") == text


@pytest.mark.parametrize("claim", [["x > 0"], ["x > 0", "--given", "x^2 < 0"]], ids=["refuted", "vacuous"])
def test_without_a_proof_no_file_is_written(run, tmp_path, claim):
    status, _, errors = run("prove", *claim, "--proof", tmp_path / "proof.tex", "--json")
    assert status == 1 and "there is no proof" in errors and not (tmp_path / "proof.tex").exists()


def test_a_proof_needs_one_claim_and_a_file_of_its_own(run, tmp_path):
    path = tmp_path / "proof"
    assert run("prove", "x^2 >= 0", "--proof", path, "--certificate", path)[0] == 2
    assert run("prove", "--batch", "-", "--proof", path)[0] == 2 and not path.exists()


def test_a_chain_that_turns_round_is_shown_with_and(run):
    assert "given   a >= 0 and 0 <= b\n" in run("prove", "a*b >= 0", "--given", "a >= 0 <= b")[1]
