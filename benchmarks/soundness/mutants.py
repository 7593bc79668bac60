"""Mutation testing: drop a side condition or a subgoal, flip a rounding, or open a domain, and see a test fail.

    python -m benchmarks.soundness.mutants [FILE...]      files below theorycheck/kernel/; by default all in GUARDS

Each mutant runs in a copy of the checkout. The status is 1 if one survives.
"""

import ast
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[2]
# The tests below tests/kernel/ that guard each file.
GUARDS = {
    "rules.py": "test_rules.py",
    "calculus.py": "test_rules.py",
    "continuity.py": "test_rules.py test_range_rules.py test_accumulation.py",
    "accumulation.py": "test_range_rules.py test_accumulation.py",
    "deduction.py": "test_deduction.py test_moves.py",
    **{f"moves/{name}.py": "test_moves.py test_deduction.py" for name in ("lemmas", "logic", "means", "ranges")},
    **{f"finite_models/{name}.py": "test_finite_models.py" for name in ("numbers", "values", "hypotheses")},
    "replay.py": "test_verdicts.py",
    "verdicts.py": "test_verdicts.py",
    "limits.py": "test_one_sided_limits.py",
    "numerics/intervals.py": "numerics/test_intervals.py",
    "numerics/function_row.py": "numerics/test_functions.py",
    "numerics/forms.py": "numerics/test_forms.py",
    "numerics/functions.py": "numerics/test_domains.py",
}
FLIPS = {"below": "above", "above": "below", "lower": "upper", "upper": "lower", "positive": "nonnegative"}
# A mutant that only spoils a valid proof has not been caught.
SELECTION = "not true_claim and not is_found"


def _is_goal(tree: ast.expr) -> bool:
    text = ast.unparse(tree)
    return isinstance(tree, ast.Starred | ast.Name) or text.startswith(("Goal(", "_substituted(")) or ".ask" in text


def _changes(tree: ast.AST, makes_goals: bool) -> Iterator[tuple[ast.AST, str]]:
    """Each node to replace, with the text that takes its place."""
    for part in ast.walk(tree):
        if isinstance(part, ast.Call):
            name = ast.unparse(part.func).rpartition(".")[2]
            if name.startswith("require") and isinstance(part.func, ast.Attribute):
                yield part, "None"  # A move's demand that a relation be known.
            elif name == "require":
                condition = part.args[0]
                is_several = isinstance(condition, ast.BoolOp) and isinstance(condition.op, ast.And)
                yield from ((each, "True") for each in (condition.values if is_several else [condition]))
            elif name in FLIPS:
                yield part.func, ast.unparse(part.func).removesuffix(name) + FLIPS[name]
        elif makes_goals and isinstance(part, ast.List):
            yield from ((item, "*()") for item in part.elts if _is_goal(item))


def mutants(source: str) -> Iterator[tuple[str, str]]:
    """A description and the source of each mutant."""
    lines = source.encode().splitlines(keepends=True)
    for statement in ast.parse(source).body:
        result = getattr(statement, "returns", None)
        for part, text in _changes(statement, result is not None and ast.unparse(result) == "list[Goal]"):
            before = b"".join(lines[: part.lineno - 1]) + lines[part.lineno - 1][: part.col_offset]
            after = lines[part.end_lineno - 1][part.end_col_offset :] + b"".join(lines[part.end_lineno :])
            place = f"{part.lineno}:{part.col_offset + 1}"
            yield f"{place}: {ast.unparse(part)} -> {text}", before.decode() + text + after.decode()


def _passes(copy: Path, tests: str) -> bool:
    command = [sys.executable, "-B", "-m", "pytest", "-xq", "--tb=no", "--assert=plain", "-k", SELECTION]
    env = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command += [f"tests/kernel/{name}" for name in tests.split()]
    return not subprocess.run(command, cwd=copy, env=env, capture_output=True).returncode


def main(names: list[str]) -> int:
    """Print each mutant that survives, and the counts of each file."""
    survivors = 0
    with TemporaryDirectory() as folder:
        copy = Path(folder)
        for part in ("theorycheck", "benchmarks", "tests"):
            shutil.copytree(ROOT / part, copy / part)
        shutil.copy(ROOT / "pyproject.toml", copy)
        for name in names or GUARDS:
            path = copy / "theorycheck/kernel" / name
            source, outcomes = path.read_text("utf-8"), []
            if not _passes(copy, GUARDS[name]):
                raise SystemExit(f"{GUARDS[name]} fails without a mutant")
            for description, mutant in mutants(source):
                path.write_text(mutant, "utf-8")
                outcomes.append(_passes(copy, GUARDS[name]))
                if outcomes[-1]:
                    print(f"survives: {name}:{description}", flush=True)
            path.write_text(source, "utf-8")
            print(f"{name}: {outcomes.count(False)} of {len(outcomes)} mutants caught", flush=True)
            survivors += sum(outcomes)
    return int(survivors > 0)


if __name__ == "__main__":
    raise SystemExit(main(sys.argv[1:]))
