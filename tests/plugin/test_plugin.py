import subprocess
import sys
from xml.etree import ElementTree

PAPER = """theorycheck = 1
[symbols]
x = {}
[lemma.1]
steps = [
  { id = 'square', claim = 'x^2 >= 0' },
  { id = 'slip', given = ['x == 2'], claim = 'x^2 > 5' },
  { id = 'known', claim = 'x < x' },
  { id = 'prose', argued = 'Plain.' },
  { id = 'hard', open = 'No idea.' },
]
[erratum.strict]
step = 'lemma-1.known'
repair = 'x <= x'
"""


def run(folder, *arguments):
    plugins = ["--disable-plugin-autoload", "-p", "theorycheck.plugin"]
    command = [sys.executable, "-m", "pytest", "-q", *plugins, *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300).stdout


def test_each_step_is_an_item_and_a_failure_carries_its_witness(tmp_path):
    (tmp_path / "bounds.toml").write_text(PAPER)
    output = run(tmp_path, "--junitxml=report.xml", "-p", "xdist.plugin", "-n", "2")
    assert "1 failed, 3 passed, 1 skipped, 1 xfailed" in output
    [case] = ElementTree.parse(tmp_path / "report.xml").findall(".//testcase[failure]")
    assert case.get("name") == "lemma-1.slip"
    assert "bounds.toml:7: lemma-1.slip is false at x = 2" in case.find("failure").get("message")


def test_steps_are_chosen_by_name_and_a_bad_file_is_a_collection_error(tmp_path):
    (tmp_path / "bounds.toml").write_text(PAPER)
    (tmp_path / "broken.toml").write_text(PAPER.replace("steps", "stps"))
    output = run(tmp_path, "-k", "square", "--continue-on-collection-errors")
    assert "1 passed, 5 deselected, 1 error" in output
    assert "broken.toml:5: unknown key 'stps'; did you mean 'steps'?" in output
    assert "Traceback" not in output


def test_constants_and_bounds_are_items(tmp_path):
    tables = ["theorycheck = 1\n[symbols]\nx = {}"]
    for name, printed in (("safe", "1/2"), ("slip", "1/5")):
        tables += [f"[constant.{name}]\nname = '{name}'\nsmallest = 'c'\nclaim = 'x - x^2 <= c'\nprinted = '{printed}'"]
    tables += ["[constant.derived]\nsmallest = 'c'\nis = '8*safe'\nprinted = '1'"]
    for name, bound in (("holds", "2/n"), ("broken", "1/2")):
        tables += [f"[bound.{name}]\nover = {{ n = [1, 2] }}\ntruth = '1/n'\nbound = '<= {bound}'"]
    (tmp_path / "paper.toml").write_text("\n".join(tables))
    output = run(tmp_path, "--junitxml=report.xml", "--theorycheck-seconds", "120")
    failed = ElementTree.parse(tmp_path / "report.xml").findall(".//testcase[failure]")
    assert [case.get("name") for case in failed] == ["constant.slip", "constant.derived", "bound.broken"]
    assert "3 failed, 2 passed" in output
    assert "slip: the claim is false at the printed value 1/5, with x = " in output


def test_another_project_loads_nothing_heavy_and_keeps_its_toml_files(tmp_path):
    (tmp_path / "settings.toml").write_text('[dependencies]\ntheorycheck = "0.1"\n')
    heavy = "{'flint', 'numpy', 'sympy', 'scipy', 'mpmath', 'theorycheck.syntax'}"
    (tmp_path / "test_it.py").write_text(f"import sys\ndef test_it():\n    assert not {heavy} & set(sys.modules)\n")
    assert "1 passed in" in run(tmp_path)


def test_a_structured_step_fails_with_its_model(tmp_path):
    steps = "{ id = 'true', claim = 'Var(X) >= 0' }, { id = 'false', claim = 'Expect(X^2) <= Expect(X)^2' }"
    (tmp_path / "means.toml").write_text(f"theorycheck = 1\n[lemma.1]\nrandom = ['X']\nsteps = [{steps}]\n")
    output = run(tmp_path)
    assert "1 failed, 1 passed" in output
    assert "lemma-1.false is false in a finite model" in output and "outcome" in output
