"""Steps about sums and means: one claim for each way of proving, and the library."""

import pytest

from theorycheck import prove
from theorycheck.kernel.certificates import loads
from theorycheck.kernel.deduction import MOVES
from theorycheck.kernel.goals import RULES, Proof
from theorycheck.kernel.replay import cited
from theorycheck.kernel.verdicts import replay
from theorycheck.reports.results import proof_outline
from theorycheck.search.structured import library
from theorycheck.search.structured.rebuild import claim_of

R = "(i, 1, n)"
SOME = "n >= 1"
WEIGHTS = f"{SOME}, All(w[i] >= 0, {R}), Sum(w[i], {R}) == 1"
TWO_LAWS = f"{SOME}, All(p[i] > 0 and q[i] > 0, {R}), Sum(p[i], {R}) == 1, Sum(q[i], {R}) == 1"


def decided(claim, given=""):
    text = f"{claim} {given}"
    names = set("".join(letter if letter.isalpha() else " " for letter in text).split())
    declared = {"random": sorted(names & {"X", "Y"}), "events": sorted(names & {"A", "B"})}
    return prove(claim, [given] if given else [], sorted(names & {"n", "k"}), seconds=30, **declared)


PROVED = {
    "term by term": (f"abs(Sum(a[i], {R})) <= Sum(abs(a[i]), {R})", SOME),
    "a weight carries the constant": (f"exp(Sum(w[i]*a[i], {R})) <= Sum(w[i]*exp(a[i]), {R})", WEIGHTS),
    "a tangent at the mean": (f"Sum(w[i]^2, {R}) >= 1/n", WEIGHTS),
    "a chord": ("Var(X) <= (b - a)^2/4", "a <= X <= b"),
    "a mean as a weight": ("Expect(sqrt(X)) == sqrt(Expect(X))*Expect(sqrt(Y))", "X > 0, Y == X/Expect(X)"),
    "a defined variable": ("Var(Y) == Var(X)/c^2", "c > 0, Y == X/c"),
    "indicators": ("Prob(A or B) == Prob(A) + Prob(B) - Prob(A and B)", ""),
    "one of three": ("X <= a or Y >= b or a < b", "X < Y"),
    "opposite events": ("Prob(X <= c)^2 == (1 - Prob(X > c))^2", ""),
    "a recursion of means": (
        "Expect(X[n]) == r^n*Expect(X[0])",
        f"n >= 0, r > 0, All(Expect(X[i]) == r*Expect(X[i - 1]), {R})",
    ),
    "a discounted sum": (f"Sum(b^i*r[i], {R}) <= G/(1 - b)", f"{SOME}, 0 < b < 1, All(0 <= r[i] <= G, {R})"),
    "a divisor that is a sum": (f"Sum(a[i]/s, {R}) == 1", f"{SOME}, All(a[i] > 0, {R}), s == Sum(a[i], {R})"),
    "equivalent events": ("Prob(X >= t) == Prob(exp(X) >= exp(t))", ""),
    "a case about sums": (f"Prob(Sum(X[i], {R}) < 0) <= Prob(Any(X[i] < 0, {R}))", ""),
    "an attained maximum": (f"Max(a[i] + b[i], {R}) <= Max(a[i], {R}) + Max(b[i], {R})", SOME),
    "a term below its sum": (f"Max(a[i], {R})^2 <= Sum(a[i]^2, {R})", SOME),
    "a weight below 1": (f"Sum(w[i]^3, {R}) <= 1", WEIGHTS),
    "a positive weighted sum": (f"Sum(w[i]*exp(a[i]), {R}) > 0", WEIGHTS),
    "pigeonholes": (f"Any(a[i] >= c/n, {R})", f"{SOME}, Sum(a[i], {R}) >= c"),
    "a double sum": (f"Sum(a[i], {R})^2 == Sum(Sum(a[i]*a[j], (j, 1, n)), {R})", SOME),
    "a triangle": (f"Sum(Sum(c[i, j], (j, 1, i)), {R}) == Sum(Sum(c[i, j], (i, j, n)), (j, 1, n))", SOME),
    "a picked term": (f"Sum(Ind(i != k)*a[i], {R}) + a[k] == Sum(a[i], {R})", "1 <= k <= n"),
    "a reversed index": (f"Sum(a[i]*b[n + 1 - i], {R}) == Sum(a[n + 1 - i]*b[i], {R})", SOME),
    "a part of the range": (f"Sum(a[i], (i, 1, k)) <= Sum(a[i], {R})", f"1 <= k <= n, All(a[i] >= 0, {R})"),
    "an explicit bound": (f"Sum(r[i], {R}) <= 2*sqrt(n)", f"{SOME}, All(r[i] <= 1/sqrt(i), {R})"),
    "a series": ("Sum(a[i]/2^i, (i, 0, oo)) <= 2", "All(0 <= a[i] <= 1, (i, 0, oo))"),
    "a recursion": ("a[n] <= r^n*a[0]", f"n >= 0, r >= 0, All(a[i] <= r*a[i - 1], {R})"),
    "a stronger induction": (
        f"Sum((d[i] - d[i + 1])*c[i], {R}) <= D*c[n]",
        f"{SOME}, All(0 <= d[i] <= D, (i, 1, n + 1)), All(c[i] >= 0, {R}), All(c[i] <= c[i + 1], (i, 1, n - 1))",
    ),
    "a product": (f"Product(1 + a[i], {R}) <= exp(Sum(a[i], {R}))", f"{SOME}, All(a[i] >= 0, {R})"),
    "an empty range": (f"Sum(abs(a[i]), {R})^2 <= n*Sum(a[i]^2, {R})", ""),
    "Cauchy and Schwarz": (f"Sum(sqrt(a[i]), {R}) <= sqrt(n*T)", f"{SOME}, All(a[i] >= 0, {R}), Sum(a[i], {R}) <= T"),
    "a covariance": ("abs(Expect(X*Y) - Expect(X)*Expect(Y)) <= sqrt(Var(X)*Var(Y))", ""),
    "Pinsker": (f"Sum(abs(q[i] - p[i]), {R})/2 <= sqrt(Sum(q[i]*log(q[i]/p[i]), {R})/2)", TWO_LAWS),
    "a union": (f"Prob(All(X[i] <= t, {R})) >= 1 - n*d", f"{SOME}, All(Prob(X[i] > t) <= d, {R})"),
    "probability 1": ("Expect(X) <= c", "Prob(X <= c) == 1"),
    "no variance": ("X == Expect(X)", "Var(X) == 0"),
}


@pytest.mark.parametrize(("claim", "given"), PROVED.values(), ids=PROVED)
def test_a_true_step_is_proved_and_can_be_explained(claim, given):
    result = decided(claim, given)
    assert result.verdict == "proved"
    assert proof_outline(result)


def test_hypotheses_without_a_model_are_vacuous():
    result = decided("Expect(X) == 5", "X >= 1, Expect(X) < 1")
    assert (result.verdict, replay(loads(result.certificate)).name) == ("vacuous", "vacuous")


def test_a_series_that_may_diverge_is_not_taken_to_have_a_value():
    result = prove("Sum(a[i], (i, 1, oo)) >= 0", ["All(a[i] >= 0, (i, 1, oo))"], seconds=1)
    assert result.verdict in ("unknown", "undefined")


def test_a_certificate_leaves_out_what_was_tried_in_vain():
    result = decided("Expect(X) <= 1", "X <= 1, Expect(Y^2) <= 7, Y >= 0")
    proof = loads(result.certificate).proof
    assert "Y" not in repr(_arguments(proof))
    assert len(list(cited(proof))) <= 3


def _arguments(part):
    if isinstance(part, Proof):
        return _arguments(part.arguments)
    return [_arguments(item) for item in part] if isinstance(part, tuple) else str(part)


def test_no_move_has_the_name_of_a_rule():
    assert not MOVES.keys() & RULES.keys()


def test_the_library_states_each_lemma_once_and_stores_no_other():
    names = [entry["id"] for entry in library.statements()]
    assert sorted(names) == sorted(path.stem for path in library.CERTIFICATES.iterdir())


@pytest.mark.parametrize("entry", library.statements(), ids=lambda entry: entry["id"])
def test_each_lemma_of_the_library_replays(entry):
    verdict = replay(loads((library.CERTIFICATES / f"{entry['id']}.json").read_text("utf-8")))
    assert (verdict.name, verdict.claim) == ("proved", claim_of(entry))


def test_a_random_index_is_averaged_over_its_values():
    given = f"{SOME}, 1 <= K <= n, All(Prob(K == i) == p[i], {R})"
    claim = f"Expect(a[K]) == Sum(p[i]*a[i], {R})"
    assert prove(claim, [given], ["n", "K"], random=["K"], seconds=30).verdict == "proved"


def test_a_hypothesis_is_taken_at_a_term_of_a_sequence():
    given = f"{SOME}, All(p[i] > 0, (i, 1, m)), All(1 <= k[i] <= m, {R})"
    assert prove(f"Sum(p[k[i]], {R}) > 0", [given], ["n", "m", "k"], seconds=30).verdict == "proved"
