"""What the kernel accepts does not depend on what the process did before, nor on the precision that it works at."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.kernel.forging import by, document
from tests.kernel.test_certificates import BUNDLED, FROZEN

PI_50 = "3.14159265358979323846264338327950288419716939937510"
PI_30 = PI_50[:32]
BARE = by("claim")
# All are true. The first of each pair needs more bits than the kernel's, and the second more than a double's.
CLOSE_CALLS = [
    document(f"x*(pi - {PI_50}) > 0; x > 0", BARE, {"x": "1"}),
    document(f"x*(pi - {PI_30}) > 0; x > 0", BARE, {"x": "1"}),
    document(f"exp(x) > {PI_50} - pi + 1; x >= 0", BARE, {"x": "1"}),
    document(f"exp(x) > {PI_30} - pi + 1; x >= 0", BARE, {"x": "1"}),
]
PROGRAM = """
import json, random, sys
from flint import ctx
from theorycheck.kernel.certificates import loads
from theorycheck.kernel.context import Context
from theorycheck.kernel.goals import Rejected
from theorycheck.kernel.projection import eliminate
from theorycheck.kernel.verdicts import replay
from theorycheck.syntax.parser import parse_expr

def outcome(certificate):
    try:
        return replay(certificate).name
    except Rejected:
        return "rejected"

certificates, ctx.prec = list(enumerate(map(loads, sys.stdin))), int(sys.argv[1])
ctx.cap = 2
random.Random(ctx.prec).shuffle(certificates)
Context.of().normal(parse_expr("abs(pi - 3)"))
for _, certificate in certificates:
    claim = certificate.claim
    context = Context.of(claim.hypotheses(), claim.integers)
    for fact in claim.statement.facts():
        context.ranges.interval(context.normal(fact.expr)), context.is_defined(fact.expr), context.holds(fact)
    for name in claim.variables:
        eliminate(context, name)
print(json.dumps([name for _, name in sorted((i, outcome(each)) for i, each in certificates)]))
"""


@pytest.mark.parametrize("bits", [16, 128, 1024])
def test_certificates_get_the_same_result_in_any_order_and_after_work_at_any_precision(bits):
    stored = [*FROZEN, *BUNDLED]
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, str(bits)],
        input="\n".join([*CLOSE_CALLS, *stored]),
        text=True,
        capture_output=True,
        cwd=Path(__file__).parents[2],
    )
    assert done.returncode == 0, done.stderr
    verdicts = ["vacuous" if json.loads(text)["example"] is None else "proved" for text in stored]
    assert json.loads(done.stdout) == ["rejected", "proved", "rejected", "proved", *verdicts]
