"""`theorycheck knn`: risks in a model, learning curves on data, and the paper's figures."""

from __future__ import annotations

import csv
import json
import math
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from theorycheck.cli import OK
from theorycheck.cli.options import add_force, add_jobs, add_json, add_seed, output, positive_integer
from theorycheck.errors import InputError
from theorycheck.outputs import Output
from theorycheck.reports.fields.of_experiments import measurement_fields, reading_fields
from theorycheck.reports.knn_rows import Row, description, learnability_csv, table_lines

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from theorycheck.knn.models import Model
    from theorycheck.knn.simulation import Plan


def configure(parser: ArgumentParser) -> None:
    """Add the four experiments."""
    experiments = parser.add_subparsers(required=True, metavar="EXPERIMENT")
    risk, point, curve, figures = (
        _experiment(experiments.add_parser(name, help=summary, description=summary), name)
        for name, summary in (
            ("risk", "the expected excess risk in a model"),
            ("point", "the chance of error and the learnability at one point of a model"),
            ("curve", "the test error on a data set"),
            ("figures", "draw Yang and Zhang's Figures 1 to 3"),
        )
    )
    for command in (risk, point):
        _add_model(command)
    point.add_argument(
        "--x", required=True, type=_numbers, metavar="X[,X...]", help="the point; further coordinates are 0"
    )
    curve.add_argument("--data", required=True, metavar="FILE|NAME", help="an .npz or CSV file, fashion-mnist or mnist")
    curve.add_argument("--no-shuffle", action="store_true", help="train on the first n rows")
    curve.add_argument("--label", metavar="COLUMN", help="the name or number of a CSV file's column of labels")
    for name, use in (("--drop", "to leave out"), ("--keep", "to use as features, though they look like row numbers")):
        curve.add_argument(name, action="append", default=[], metavar="COLUMN[,COLUMN...]", help=f"columns {use}")
    curve.add_argument("--header", action=BooleanOptionalAction, help="whether a table's first row names its columns")
    curve.add_argument("--test", metavar="FILE", help="a CSV file to test on (default: a fifth of the rows)")
    curve.add_argument("--learnability", metavar="FILE", help="write each test row's learnability to this CSV file")
    figures.add_argument("-o", "--output", default="figures", metavar="DIR", help="the folder (default: figures)")
    for command in (curve, figures):
        command.add_argument("--download", action="store_true", help="fetch a named data set that has no local copy")
        add_force(command)
    for command in (risk, point, curve):
        command.add_argument("--n", required=True, metavar="N[,N...]", help="sample sizes")
        command.add_argument(
            "--k", required=True, metavar="RULE[,RULE...]", help="formulas in n, rounded down: 15, n/12"
        )
        add_json(command)


def _experiment(parser: ArgumentParser, name: str) -> ArgumentParser:
    parser.set_defaults(experiment=name, trials=None)
    add_seed(parser)
    add_jobs(parser)
    return parser


def _add_model(parser: ArgumentParser) -> None:
    parser.add_argument("--model", required=True, choices=("logistic", "rectangle", "constant", "atoms"))
    parser.add_argument("--d", type=positive_integer, metavar="D", help="the dimension")
    parser.add_argument("--noise", type=_number, metavar="SIGMA", help="the noise level (default: 1; 0 is noiseless)")
    parser.add_argument("--link", choices=("logit", "probit"), help="the link function (default: logit)")
    parser.add_argument("--points", type=_numbers, metavar="X[,X...]", help="atoms: their places on a line")
    parser.add_argument("--masses", type=_numbers, metavar="P[,P...]", help="atoms: their masses")
    parser.add_argument("--eta", type=_numbers, metavar="ETA[,ETA...]", help="constant or atoms: P[Y = 1 | X]")
    parser.add_argument("--method", choices=("exact", "simulate"), default="exact", help="(default: exact)")
    parser.add_argument("--trials", type=positive_integer, metavar="T", help="training sets to simulate")


def _number(text: str) -> float:
    try:
        number = float(Fraction(text) if "/" in text else text)
    except (ValueError, ArithmeticError):
        number = math.nan
    if not math.isfinite(number):
        raise ArgumentTypeError(f"expected a number such as 0.2 or 1/5, not '{text}'")
    return number


def _numbers(text: str) -> tuple[float, ...]:
    return tuple(map(_number, text.split(",")))


def run(options: Namespace) -> int:
    """Run one experiment."""
    if options.experiment == "figures":
        _figures(options)
        return OK
    rows = {"risk": _risks, "point": _points, "curve": _curve}[options.experiment](options)
    lines = (json.dumps(measurement_fields(row)) for row in rows) if options.json else table_lines(rows)
    for line in lines:
        print(line, flush=True)
    return OK


def _pairs(options: Namespace, **values: int) -> list[tuple[int, int]]:
    """Each n with each k, all checked before any work starts."""
    from theorycheck.knn.counts import rounded_down, sample_size

    pairs = []
    for n in map(sample_size, _formulas(options.n)):
        for rule in _formulas(options.k):
            if not 1 <= (k := rounded_down(rule, n=n, **values)) <= n:
                raise InputError(f"k must be between 1 and n, but '{rule}' gives k = {k} at n = {n}")
            pairs.append((n, k))
    return list(dict.fromkeys(pairs))


def _formulas(text: str) -> Iterable[str]:
    """Split at the commas outside brackets."""
    start = 0
    for comma in re.finditer(r"(?<!\\),|$", text):
        part = text[start : comma.start()]
        if not comma[0] or sum(map(part.count, "({[")) == sum(map(part.count, ")}]")):
            yield part.strip()
            start = comma.end()


def _model(options: Namespace) -> tuple[Model, Row]:
    from theorycheck.knn.models import build

    names = ("d", "noise", "link", "points", "masses", "eta")
    model = build(options.model, {name: value for name in names if (value := getattr(options, name)) is not None})
    return model, {"model": options.model, "d": model.d}


def _plan(options: Namespace) -> Plan:
    from theorycheck.knn.simulation import Plan

    return Plan(options.trials, options.seed, options.jobs, options.scheduler)


def _risks(options: Namespace) -> Iterator[Row]:
    from theorycheck.knn.jobs import gather
    from theorycheck.knn.risk import excess_risk

    model, about = _model(options)
    pairs = _pairs(options, d=model.d)
    if options.method == "exact":
        risks = gather([partial(excess_risk, model, n, k) for n, k in pairs], options.jobs, options.scheduler, "risks")
    else:
        from theorycheck.knn.simulation import simulate_excess_risk

        risks = (simulate_excess_risk(model, n, k, _plan(options)) for n, k in pairs)
    for (n, k), risk in zip(pairs, risks, strict=True):
        yield {**about, "n": n, "k": k, "excess_risk": risk.value, "error": risk.error}


def _points(options: Namespace) -> Iterator[Row]:
    from theorycheck.knn.pointwise import learnability, pointwise_error
    from theorycheck.knn.simulation import simulate_pointwise_error

    model, about = _model(options)
    measure = pointwise_error if options.method == "exact" else partial(simulate_pointwise_error, plan=_plan(options))
    for n, k in _pairs(options, d=model.d):
        tau = learnability(model, options.x, min(k / n, 1 - 1e-12)).value
        chance = measure(model, options.x, n, k)
        yield {**about, "n": n, "k": k, "pointwise_error": chance.value, "error": chance.error, "learnability": tau}


def _curve(options: Namespace) -> Iterator[Row]:
    from tqdm import tqdm

    from theorycheck.knn.curve import learning_curve
    from theorycheck.knn.sources import download, load

    pairs, file = _pairs(options), output(options.learnability, options)
    wanted = file is not None
    if options.download:
        download(options.data)
    data = load(
        options.data,
        seed=None if options.no_shuffle else options.seed,
        label=options.label,
        test=options.test,
        drop=_columns(options.drop),
        keep=_columns(options.keep),
        header=options.header,
    )
    print(description(data), file=sys.stderr)
    reading = reading_fields(data) if options.json else {}
    with tqdm(total=len(data.test), desc="test rows", leave=False, disable=None, delay=1) as bar:
        curve = learning_curve(
            data, pairs, learnability=wanted, workers=options.jobs, scheduler=options.scheduler, advance=bar.update
        )
    for point in curve:
        row: Row = {"n": point.n, "k": point.k, "test_error": point.test_error, **reading}
        yield row if point.learnability is None else {**row, "learnable": float((point.learnability > 0).mean())}
    if file:
        file.write(learnability_csv(data, curve))


def _columns(lists: Iterable[str]) -> list[str]:
    """The names in lists with commas. A name that holds a comma is put in double quotes."""
    return [name for names in csv.reader(lists, skipinitialspace=True) for name in names]


def _figures(options: Namespace) -> None:
    from theorycheck.knn import figures, sources
    from theorycheck.reports import knn_figures as drawings
    from theorycheck.reports.plotting import new_figure, rendered

    files = {
        number: [Output(Path(options.output, f"figure-{number}.{kind}"), options.force) for kind in ("png", "pdf")]
        for number in (1, 2, 3)
    }

    def save(number: int, figure: Figure, curves: Iterable[figures.Curve]) -> None:
        for file in files[number]:
            file.write(rendered(figure, file.path.suffix.removeprefix(".")))
            print(file.path)
        print("".join(f"  {drawings.describe(curve)}\n" for curve in curves), end="", flush=True)

    new_figure(1, 1)  # A missing matplotlib should show before the work, not after.
    curves = []
    for name, title in (("mnist", "MNIST"), ("fashion-mnist", "Fashion-MNIST")):
        if options.download:
            sources.download(name)
        if data := sources.local_copy(name):
            print(data.source, file=sys.stderr)
            curves.append(figures.image_curve(title + " sample" * (len(data.train) < 60_000), data, _plan(options)))
        else:
            print(f"no local copy of {name}, so Figure 1 leaves it out; --download fetches it", file=sys.stderr)
    if curves:
        save(1, drawings.figure_1(curves), curves)
    rows = figures.model_rows(_plan(options))
    save(2, drawings.figure_2(rows), [curve for row in rows for curve in row.curves])
    save(3, drawings.figure_3(figures.anatomy()), [])
