"""Oversized and hostile input gets a short, clear answer from the command line, in 4 GiB of address space."""

import json
import subprocess
import sys

import pytest

resource = pytest.importorskip("resource")
CAP = 4 * 2**30
PAPER = "theorycheck = 1\n[lemma.a]\nclaim = '1 < 2'\n"
DOUBLING = "theorycheck = 1\n[symbols]\na0 = {}\n[definitions]\n" + "".join(
    f"a{i + 1} = 'a{i}*a{i}'\n" for i in range(80)
)


def draft(preamble, body):
    return rf"\documentclass{{article}}{preamble}\begin{{document}}{body}\end{{document}}"


def certificate(proof):
    head = {"format": "theorycheck certificate", "version": 1, "claim": "x > 0", "given": [], "integers": []}
    return json.dumps(head | {"example": {"x": "1"}, "lemmas": [], "proof": proof})


@pytest.fixture
def answer(tmp_path):
    """The exit status and all the output of a command, run in an empty folder."""

    def run(*words):
        done = subprocess.run(
            [sys.executable, "-m", "theorycheck", *words],
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
        )
        assert len(done.stdout) < 1000
        assert "Traceback" not in done.stdout and "a fault in theorycheck" not in done.stdout
        return done.returncode, done.stdout

    return run


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (("eval", "9^9^9^9"), 3, "too large"),
        (("prove", "9^9^9^9 > 1"), 0, "proved"),
        (("prove", "(" * 20_000 + "x" + ")" * 20_000 + " > 0"), 2, "limited to"),
        (("parse", "{" * 20_000 + "x" + "}" * 20_000), 2, "limited to"),
        (("prove", "(x+y+z+w+1)^2000 >= 0"), 0, "proved"),
        (("prove", "(x+y+z+w+1)^2000 >= x^2000"), 1, "refuted"),
        (("eval", "Sum(1/i, (i, 1, 10^18))"), 0, "42.0237473387"),
        (("eval", "floor(exp(10^9))"), 0, "10^(434294481)"),
        (("eval", "1e999999999"), 2, "limited to"),
        (("prove", "__import__('os').getcwd() > 0"), 2, "not a known function"),
    ],
    ids=lambda value: " ".join(value)[:40] if isinstance(value, tuple) else None,
)
def test_a_formula(answer, words, status, message):
    found, output = answer(*words)
    assert found == status and message in output


@pytest.mark.parametrize(
    ("command", "name", "text", "status", "message"),
    [
        ("audit", "a.tex", draft(r"\def\a{\a\a}", r"$$\a \le 1$$"), 3, "is recursive"),
        ("audit", "a.tex", draft("", r"\input{a} $$x^2 \ge 0$$"), 3, "includes itself"),
        ("audit", "a.tex", draft("", "$$" + "{" * 20_000 + "x" + "}" * 20_000 + r"\le 1$$"), 3, "limited to"),
        ("check", "a.json", " " * 30_000_000, 2, "limited to"),
        ("check", "a.json", "[" * 20_000, 2, "nested too deeply"),
        ("check", "a.json", certificate({"by": "claim", "then": {10**9: {"by": "claim"}}}), 2, "out of range"),
        ("verify", "a.toml", "theorycheck = 1\na = " + "[" * 20_000 + "]" * 20_000, 2, "nested too deeply"),
        ("verify", "a.toml", DOUBLING, 2, "limited to"),
    ],
    ids=["macro", "cycle", "braces", "long", "deep", "wide", "lists", "definitions"],
)
def test_a_file(answer, tmp_path, command, name, text, status, message):
    (tmp_path / name).write_text(text)
    found, output = answer(command, name, *["--all"] * (command == "audit"))
    assert found == status and message in output


@pytest.mark.parametrize(
    ("link", "words", "message"),
    [
        ("other.toml", ("verify", "paper"), "leads out of"),
        ("certificates.jsonl", ("verify", "paper", "--save-certificates"), "is a link"),
        ("other.tex", ("audit", "paper/main.tex"), "outside the draft's folder"),
    ],
)
def test_a_link_leads_nowhere_outside_the_folder(answer, tmp_path, link, words, message):
    private, folder = tmp_path / "private", tmp_path / "paper"
    private.write_text(secret := r"$$\text{swordfish} < 1$$")
    folder.mkdir()
    (folder / "paper.toml").write_text(PAPER)
    (folder / "main.tex").write_text(draft("", r"\input{other} \input{../private} $$1 < 2$$"))
    (folder / link).symlink_to(private)
    status, output = answer(*words)
    assert status in (2, 3) and message in output
    assert "swordfish" not in output and private.read_text() == secret
