"""The direction of imports, and what the light paths may load."""

import ast
import json
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import theorycheck

ROOT = Path(theorycheck.__file__).parent
# A part imports only itself and the parts on earlier lines, or beside it.
LAYERS = [
    {"errors"},
    {"files", "outputs", "places", "toml_tables", "worker", "parallel"},
    {"syntax"},
    {"kernel"},
    {"notation"},
    {"search"},
    {"constants", "asymptotics", "knn"},
    {"audit", "rechecking"},
    {"papers"},
    {"drafts", "tightness"},
    {"reports"},
    {"api", "notebook", "refereeing", "tables", "experiments", "cli", "plugin", "__init__", "__main__"},
]
RANK = {part: rank for rank, parts in enumerate(LAYERS) for part in parts}
HEAVY = {"numpy", "scipy", "sympy", "mpmath", "matplotlib", "distributed", "pylatexenc", "tqdm", "latex2mathml", "htpy"}


def executed(tree):
    """The nodes of a module, but for those that only a type checker reads."""
    if not (isinstance(tree, ast.If) and ast.unparse(tree.test) == "TYPE_CHECKING"):
        yield tree
        for child in ast.iter_child_nodes(tree):
            yield from executed(child)


def imports(path, walk=ast.walk):
    """Each module that the file imports, at its top or inside a function."""
    for statement in walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            assert statement.level == 0, f"{path} has a relative import"
            yield from (f"{statement.module}.{alias.name}" for alias in statement.names)


def edges():
    """(file, its part, the part of this package or the outside package that it imports)."""
    for path in sorted(ROOT.rglob("*.py")):
        for module in imports(path):
            package, part, *_ = *module.split("."), ""
            if package not in sys.stdlib_module_names and part != "__version__":
                target = (part if part in RANK else "__init__") if package == "theorycheck" else package
                yield str(path.relative_to(ROOT)), path.relative_to(ROOT).parts[0].removesuffix(".py"), target


def test_every_part_has_a_layer():
    assert {path.relative_to(ROOT).parts[0].removesuffix(".py") for path in ROOT.rglob("*.py")} <= RANK.keys()


def test_no_part_imports_a_later_one():
    assert [(file, target) for file, part, target in edges() if RANK.get(target, 0) > RANK[part]] == []


def test_no_modules_import_each_other():
    paths = {".".join(path.relative_to(ROOT.parent).with_suffix("").parts): path for path in ROOT.rglob("*.py")}
    paths = {name.removesuffix(".__init__"): path for name, path in paths.items()}
    graph = {}
    for module, path in paths.items():
        targets = {name if name in paths else name.rpartition(".")[0] for name in imports(path, executed)}
        graph[module] = targets & paths.keys()
    assert "theorycheck.kernel.context" in graph["theorycheck.kernel.replay"]
    TopologicalSorter(graph).prepare()  # It raises an error that lists a cycle.


def test_the_trusted_code_imports_only_flint():
    trusted = {"errors", "syntax", "kernel"}
    assert [
        (file, target) for file, part, target in edges() if part in trusted and target not in {*trusted, "flint"}
    ] == []


def test_simulation_does_not_reach_the_search():
    assert [file for file, part, target in edges() if part == "knn" and target in ("search", "constants")] == []


def loaded_by(code):
    """The modules that are loaded after this code has run in a new interpreter."""
    program = f"import json, sys\ntry:\n    {code}\nfinally:\n    print(json.dumps(list(sys.modules)))"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return set(json.loads(done.stdout.splitlines()[-1]))


def command(*words):
    return f"from theorycheck.cli import main; sys.exit(main({list(map(str, words))}))"


@pytest.mark.parametrize("code", ["import theorycheck", command("--help"), "import theorycheck.plugin"])
def test_starting_loads_no_numerical_library(code):
    assert loaded_by(code) & {*HEAVY, "flint"} == set()


def test_parsing_loads_nothing_heavy():
    assert loaded_by(command("parse", "x <= 1")) & HEAVY == set()


def test_a_simple_proof_loads_no_algebra_system_and_its_replay_no_search(tmp_path):
    search = (
        "from theorycheck.search.decide import decide; from theorycheck.syntax.parser import parse_claim; "
        "assert decide(parse_claim('log(1 + x) <= x', ['x > -1']), 60).verdict == 'proved'"
    )
    prove = command("prove", "log(1 + x) <= x", "--given", "x > -1", "--certificate", tmp_path / "c.json")
    assert (loaded_by(search) | loaded_by(prove)) & HEAVY <= {"numpy"}
    replay = f"from theorycheck.rechecking import _replay; _replay(open({str(tmp_path / 'c.json')!r}).read())"
    loaded = loaded_by(replay) | loaded_by(command("check", tmp_path / "c.json"))
    assert loaded & HEAVY == set()
    assert {name for name in loaded if name.startswith("theorycheck.search.")} == {"theorycheck.search.result"}


def test_the_package_changes_no_global_state_of_its_libraries():
    program = """
import flint, mpmath, pkgutil, sympy
from sympy.core.parameters import global_parameters
state = lambda: (flint.ctx.prec, flint.ctx.cap, mpmath.mp.prec, mpmath.iv.prec, dict(vars(global_parameters)))
before = state()
import theorycheck
for module in pkgutil.walk_packages(theorycheck.__path__, "theorycheck."):
    __import__(module.name)
theorycheck.prove(sympy.exp(sympy.Symbol("x")) >= 1), theorycheck.evaluate("pi", digits=200)
assert state() == before
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
