"""Means, variances and probabilities of variables with named laws, against closed forms."""

import json
import math

import numpy as np
import pytest
from scipy import integrate, special, stats

from theorycheck.cli import main
from theorycheck.errors import InputError

SUM, MAX = "Sum(X[i], (i, 1, n))", "Max(X[i], (i, 1, n))"
WALK = "Max(Sum(X[i], (i, 1, k)), (k, 0, n))"
BOTH = "independent(X[i], (i, 1, n), Y[i], (i, 1, n))"


def iid(law, name="X"):
    return f"iid({name}[i], (i, 1, n)), law({name}[1], {law})"


NORMALS, SIGNS, COINS = iid("Normal(0, 1)"), iid("Rademacher()"), iid("Bernoulli(1/2)")
STANDARD = "law(X, Normal(0, 1))"


def greatest_normal(n, power=1):
    return integrate.quad(lambda x: x**power * n * stats.norm.pdf(x) * special.ndtr(x) ** (n - 1), -9, 9)[0]


@pytest.fixture
def row(compared):
    def run(given, truth, bound="<= 1e9", *lines, n=10):
        keys = f"given = ['{given}']", f"over = {{ n = [{n}] }}", f"truth = '{truth}'", f"bound = '{bound}'"
        (found,) = compared("random = ['X', 'Y', 'S', 'N']", *keys, *lines).rows
        return found

    return run


@pytest.mark.parametrize(
    ("given", "truth", "expected"),
    [
        (NORMALS, f"Expect({MAX})", greatest_normal(10)),
        (NORMALS, f"Var({MAX})", greatest_normal(10, 2) - greatest_normal(10) ** 2),
        (NORMALS, f"Expect(({MAX} - Expect({MAX}))^2)", greatest_normal(10, 2) - greatest_normal(10) ** 2),
        (NORMALS, "Prob(Sum(X[i]^2, (i, 1, n)) >= 2*n)", stats.chi2.sf(20, 10)),
        (NORMALS, f"Expect({WALK})", sum((2 * math.pi * k) ** -0.5 for k in range(1, 11))),
        (NORMALS, "Expect(Sum(Sum(X[i]*X[j], (j, 1, i - 1)), (i, 1, n))^2)", 45),
        (NORMALS, "Expect(Sum(Sum(X[j], (j, i, i + 1))^2, (i, 1, n - 1)))", 18),
        (NORMALS, "Expect(Sum(Sum(X[i - j], (j, 0, i - 1))^2, (i, 1, n)))", 55),
        (NORMALS, "Sum(Prob(X[i] > i/n), (i, 1, n))", sum(stats.norm.sf(i / 10) for i in range(1, 11))),
        (NORMALS, "Max(Expect(Sum(X[i], (i, 1, k))^2), (k, 1, 3))", 3),
        (NORMALS, f"Prob({SUM} - Expect({SUM}) >= sqrt(Var({SUM})))", stats.norm.sf(1)),
        (NORMALS, "Expect(Sum(X[i]^2 - Expect(X[i]^2), (i, 1, n))^2)", 20),
        (COINS, f"Prob({SUM}/n - 1/2 >= 1/10)", stats.binom.sf(5, 10, 0.5)),
        (iid("Bernoulli(3/10)"), "Prob(Sum(X[i] - Expect(X[i]), (i, 1, n)) >= 0)", stats.binom.sf(2, 10, 0.3)),
        (COINS, "Prob(Any(X[i] == 1 and X[i + 1] == 1, (i, 1, n - 1)))", 1 - 144 / 1024),
        (SIGNS, f"Expect(abs({SUM}))", 2520 / 1024),
        (SIGNS, f"log(Expect(exp({SUM}/3)))", 10 * math.log(math.cosh(1 / 3))),
        (iid("Uniform(0, 2)"), "Expect(Product(X[i], (i, 1, 3)))", 1),
        (iid("Exponential(2)"), "Expect(Min(X[i], (i, 1, n)))", 1 / 20),
        (iid("Uniform(0, 1)"), "Expect(Sum(Ind(All(ceil(5*X[i]) != j, (i, 1, n))), (j, 1, 5)))", 5 * 0.8**10),
        (f"{COINS}, All(0 <= X[i] <= 1, (i, 1, n)), Expect(X[1]) == 1/2", f"Expect({SUM})", 5),
        (f"{COINS}, {SUM} == S, mu == Expect(S), n < 5 or n > 6", "Expect((S - mu)^2)", 2.5),
        (f"{SIGNS}, S[0] == 0, All(S[k] == S[k - 1] + X[k], (k, 1, n))", "Expect(S[n]^2)", 10),
        (f"{SIGNS}, All(S[k] == S[k + 1] + X[k], (k, 1, n)), S[n + 1] == 1", "Expect(S[1]^2)", 11),
        (
            f"{SIGNS}, All(S[k] == Y[k] + X[k], (k, 1, n)), All(Y[k + 1] == S[k]/2, (k, 1, n)), Y[1] == 0",
            "Var(S[n])",
            (1 - 0.25**10) * 4 / 3,
        ),
        (
            "independent(X[i], (i, 1, n)), All(law(X[i], Bernoulli(p[i])), (i, 1, n)), All(p[i] == 1/i, (i, 1, n))",
            f"Expect({SUM})",
            7381 / 2520,
        ),
        ("independent(X[i], (i, 1, n)), All(law(X[i], Normal(i, i*n)), (i, 1, n))", f"Var({SUM})", 550),
        (f"{NORMALS}, {iid('Poisson(2)', 'Y')}, {BOTH}", "Var(Sum(X[i]*Y[i], (i, 1, n)))", 60),
        (
            "iid([X[i], Y[i]], (i, 1, n)), independent(X[1], Y[1]), law(X[1], Rademacher()), law(Y[2], Poisson(2))",
            "Var(Sum(X[i]*Y[i], (i, 1, n)))",
            60,
        ),
        (
            "iid(X[i, j], (j, 1, 2), (i, 1, n)), law(X[1, 1], Normal(0, 1))",
            "Expect(Max(Sum(X[i, j], (i, 1, n)), (j, 1, 2)))",
            math.sqrt(10 / math.pi),
        ),
        (
            f"{iid('Exponential(1)')}, law(N, Binomial(n, 1/2)), independent(N, [X[i], (i, 1, n)])",
            "Var(Sum(X[i], (i, 1, N))) + Expect(X[max(N, 1)])",
            5 + 2.5 + 1,
        ),
        ("law(N, Poisson(3))", "Expect(Sum(i, (i, 1, N)))", 7.5),
        ("law(X, Uniform(0, 1)), iid(X, Y)", "Expect(abs(X - Y))", 1 / 3),
        (STANDARD, "Expect(X*Ind(X > 0))/Prob(X > 0)", math.sqrt(2 / math.pi)),
        ("X ~ N(0, 1)", "Prob(X > 2)/Prob(X > 1)", stats.norm.sf(2) / stats.norm.sf(1)),
        (r"X \sim N(0, 1)", r"\mathbb{E}[X \mid X > 0]", math.sqrt(2 / math.pi)),
        (r"X_1, \dots, X_n \overset{iid}{\sim} N(0, 1)", r"\mathbb{E}[\max_{1 \le i \le n} X_i]", greatest_normal(10)),
        (r"X_1, \dots, X_n \overset{iid}{\sim} \mathrm{Ber}(1/2)", r"\Pr(\sum_{i=1}^n X_i \ge 6)", 386 / 1024),
    ],
)
def test_a_mean_agrees_with_its_closed_form(row, given, truth, expected):
    found = row(given, truth, "<= 1e9", "trials = 20000")
    assert 0 < found.error < expected / 10 and abs(found.truth - expected) < 4 * found.error
    assert found.limits[0] < expected < found.limits[1] < math.inf


@pytest.mark.parametrize(
    ("given", "truth", "expected"),
    [
        (NORMALS, f"Expect({MAX})", greatest_normal(100)),
        (NORMALS, f"Var({SUM})", 100),
        (NORMALS, f"Expect({WALK})", sum((2 * math.pi * k) ** -0.5 for k in range(1, 101))),
        (SIGNS, f"Expect({SUM}^4)", 29800),
        (iid("Exponential(1)"), f"Expect({MAX})", sum(1 / k for k in range(1, 101))),
        (STANDARD, "Expect(exp(X))", math.exp(0.5)),
        ("law(X, Uniform(0, 1))", "Expect(log(X))", -1),
    ],
)
def test_an_unbounded_mean_is_judged_from_both_sides(row, given, truth, expected):
    gap = abs(expected) / 4
    assert row(given, truth, f"<= {expected - gap}", n=100).flag == "violated"
    assert row(given, truth, f">= {expected + gap}", n=100).flag == "violated"


@pytest.mark.parametrize(
    ("given", "truth", "expected"),
    [
        (STANDARD, "Expect(exp(6*X))", "exp(18)"),
        (STANDARD, "Expect(X*Ind(X > 7))", "phi(7)"),
        (STANDARD, "Expect(X*Ind(X > 37))", "phi(37)"),
        (STANDARD, "Prob(X > 7)", "Phi(-7)"),
        ("law(X, Uniform(0, 1))", "Expect(X^(-0.95))", "20"),
        ("law(X, Poisson(1e-9))", "Expect(1e9*X)", "1"),
        (iid("Bernoulli(1/100)"), "Expect(Product(100*X[i], (i, 1, n)))", "1"),
        (COINS, "Var(Product(2*X[i], (i, 1, n)))", "2^n - 1"),
    ],
)
def test_what_no_trial_sees_does_not_violate_an_equality(row, monkeypatch, given, truth, expected):
    monkeypatch.setattr("theorycheck.tightness.comparison._FURTHER_LOOKS", ())
    for sign in ("<=", ">="):
        assert row(given, truth, f"{sign} {expected}", "trials = 1000", n=30).flag != "violated"


def test_a_mean_given_an_event_has_the_error_of_the_trials_that_meet_it(row):
    found = row("law(X, Exponential(1))", "Expect(X*Ind(X > 4))/Prob(X > 4)", ">= 5.5")
    assert abs(found.truth - 5) < 4 * found.error < 0.12 and found.flag == "violated"


def test_means_stand_in_steps_and_names_come_from_the_file(tmp_path, capsys):
    def run(*options):
        assert main(["tightness", str(tmp_path / "p.toml"), "--json", *options]) == 0
        return json.loads(capsys.readouterr().out)["bounds"]

    (tmp_path / "p.toml").write_text(
        "theorycheck = 1\n[symbols]\nZ = { random = true, given = 'law(Z, Normal(0, 1))' }\n"
        "[definitions]\n'tail(u)' = 'Prob(Z >= u)'\n"
        "[bound.chernoff]\nover = { t = [1, 2] }\nlet = { W = 'exp(t*Z)' }\ntruth = 'tail(t)'\ntrials = 300000\n"
        "steps = [{ is = '<= exp(-t^2)*Expect(W)' }]\nbound = '<= 2*exp(-t^2/2)'\n"
    )
    (bound,) = alone = run("--jobs", "1")
    assert [point["steps"][0]["value"] for point in bound["points"]] == pytest.approx(np.exp([-0.5, -2]), rel=0.05)
    assert alone == run("--jobs", "2") != run("--seed", "1")


@pytest.mark.parametrize(
    ("given", "truth", "message"),
    [
        ("iid(X[i], (i, 1, n))", f"Expect({SUM})", "X has no law"),
        ("All(law(X[i], Normal(0, 1)), (i, 1, n))", f"Expect({MAX})", r"add independent\(X\[i\], \(i, 1, 10\)\)"),
        (f"{STANDARD}, law(Y, Normal(0, 1))", "Expect(X*Y)", r"add independent\(X, Y\)"),
        (f"{NORMALS}, {iid('Poisson(2)', 'Y')}", "Expect(X[1]*Y[2])", "leaves open"),
        (f"{NORMALS}, {iid('Poisson(2)', 'Y')}, All(independent(X[i], Y[i]), (i, 1, n))", "Var(X[1]*Y[2])", "open"),
        ("iid([X[i], Y[i]], (i, 1, n)), law(X[1], Poisson(1)), law(Y[1], Poisson(1))", "Var(X[1]*Y[1])", "open"),
        (f"{STANDARD}, iid(X, Y), iid(Y, S), iid(X, S)", "Expect(X*Y*S)", "leaves open"),
        (
            "All(iid(X[i, j], (j, 1, 2)), (i, 1, n)), All(law(X[i, 1], Poisson(1)), (i, 1, n))",
            "Expect(X[1, 1]*X[2, 2])",
            "leaves open",
        ),
        (NORMALS, "Expect(Sum(X[i], (i, 0, n)))", r"X\[0\] has no law"),
        (f"{NORMALS}, law(X[2], Normal(1, 1))", f"Expect({SUM})", "two different laws"),
        (f"{NORMALS}, X[1] == X[2]", f"Expect({SUM})", "an equation defines"),
        (f"{STANDARD}, X >= 0", "Expect(X)", "X >= 0 is not seen to follow"),
        (f"{STANDARD}, X == 1", "Expect(X)", "is not seen to follow"),
        (f"{STANDARD}, Var(X) == 2", "Expect(X)", "is not seen to follow"),
        (f"{STANDARD}, independent(X, X)", "Expect(X)", "listed twice"),
        (f"{STANDARD}, Y == X^2, independent(X, Y)", "Expect(X*Y)", "variables or their terms"),
        (f"{STANDARD}, Y == X, independent(X, Y)", "Expect(X*Y)", "listed twice"),
        (f"{STANDARD}, Y == X + 1, Y == X + 2", "Expect(Y)", "is not seen to follow"),
        (f"{STANDARD}, Y == S, S == Y + X", "Expect(Y)", "defined by itself"),
        (f"{STANDARD}, law(X + Y, Normal(0, 2))", "Expect(X)", "law of a variable or of a term"),
        (f"{STANDARD}, law(Y, Normal(X, 1))", "Expect(Y)", "needs it fixed"),
        (f"{SIGNS}, All(S[k] == S[k - 1] + X[k], (k, 1, n))", "Expect(S[n])", r"S\[0\] has no law"),
        (f"{SIGNS}, All(S[k] == X[k] - Expect(S[k]), (k, 1, n))", "Expect(S[n])", "a mean that depends on S"),
        (NORMALS, "Expect(X[1, 2])", "sequence of"),
        (NORMALS, "Expect(X[1], X[2])", "is a random variable"),
        (f"{SIGNS}, All(W[k] == X[k], (k, 1, n))", "W[1]", "is random; put it inside"),
        (NORMALS, "X[1]", "is random; put it inside"),
        (STANDARD, "X + Expect(X)", "is random; put it inside"),
        (STANDARD, "Expect(log(X))", "has no value in a trial with X = -"),
        (STANDARD, "Expect(exp(1000*X))", "too large"),
        (STANDARD, "Expect(X*Ind(X > 9))/Prob(X > 9)", "no trial met"),
        (STANDARD, "Integral(Prob(X > u), (u, 0, 1))", "Integral cannot be simulated"),
        (STANDARD, "Expect(X*a)", "undeclared symbol 'a'"),
        (STANDARD, "Expect(Sum(X*i, (i, 1, 10^9)))", "limited to"),
        (NORMALS, "Expect(Sum(Sum(X[1]*i*j, (j, 1, 10^5)), (i, 1, 10^5)))", "limited to"),
        ("iid(X[i], (i, 1, 10^12)), law(X[1], Poisson(1))", "Expect(X[1])", "limited to"),
        ("law(X, Normal(0, -n))", "Expect(X)", "needs variance > 0"),
    ],
)
def test_what_is_not_determined_is_refused_with_its_place(row, given, truth, message):
    with pytest.raises(InputError, match=rf"draft.toml:\d: .*{message}"):
        row(given, truth)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ((), "list the random variables"),
        (("random = ['X']", "vectors = ['X']"), "only numbers have named laws"),
        (("random = ['X']", "integers = ['X']"), "declared an integer"),
        (("random = ['X']", "over = { X = [1] }"), "X is random"),
    ],
)
def test_a_declaration_is_obeyed_or_refused(compared, lines, message):
    with pytest.raises(InputError, match=message):
        compared(*lines, f"given = '{STANDARD}'", "truth = 'Expect(X)'", "bound = '<= 1'")
