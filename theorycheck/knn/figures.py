"""The numbers behind Yang and Zhang's Figures 1 to 3. The paper gives no protocol, so the choices here are ours."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from theorycheck.knn.balls import Balls
from theorycheck.knn.complexity import majorant
from theorycheck.knn.counts import rounded_down
from theorycheck.knn.curve import learning_curve
from theorycheck.knn.dataset import Dataset
from theorycheck.knn.grids import Array, Estimate
from theorycheck.knn.jobs import gather
from theorycheck.knn.models import Logistic, Rectangle, SignalModel
from theorycheck.knn.phases import Phases, fit_phases
from theorycheck.knn.pointwise import pointwise_error, strength, typical_masses
from theorycheck.knn.risk import excess_risk
from theorycheck.knn.simulation import Plan, simulate_excess_risk

IMAGE_NEIGHBOURS = 3
IMAGE_SHUFFLES = 3
RECTANGLE_RULE = "n^(3/4)"
_ROWS = (
    (Logistic, "n/12", (10, 20, 50, 200), (24, 48, 120, 240, 600, 1200, 3000, 12_000, 48_000, 240_000, 1_200_000)),
    (Rectangle, RECTANGLE_RULE, (12, 20, 60, 300), (10, 20, 40, 80, 160, 320, 1000, 3000, 10**4, 10**5, 10**6)),
)


@dataclass(frozen=True)
class Curve:
    """Errors against n, their fitted phases, and any simulated checks."""

    name: str
    sizes: Sequence[int]
    values: Sequence[float]
    phases: Phases
    checks: Sequence[tuple[int, Estimate]] = ()


@dataclass(frozen=True, eq=False)
class ModelRow:
    """A row of Figure 2: a sample of the model, and a curve for each of several dimensions."""

    name: str
    rule: str
    points: Array
    labels: Array
    curves: Sequence[Curve]


@dataclass(frozen=True, eq=False)
class FigureCase:
    """One test point of Figure 3. `densities` has a row for class 0 and one for class 1, over the signal's `radii`."""

    name: str
    x: tuple[float, float]
    radii: Array
    densities: Array
    masses: Array
    strengths: Array
    sizes: Sequence[int]
    errors: Sequence[float]


@dataclass(frozen=True, eq=False)
class Anatomy:
    """Figure 3: tau over the rectangle (a row for each x2), an easy and a hard point, and psi for several rho."""

    d: int
    rho: float
    across: Array
    up: Array
    taus: Array
    instances: Sequence[FigureCase]
    levels: Array
    majorants: dict[float, list[float]]


def image_curve(name: str, data: Dataset, plan: Plan) -> Curve:
    """A curve of Figure 1: the test error, averaged over shuffles of the training set."""
    sizes = [round(n) for n in np.geomspace(20, len(data.train), 16)]
    pairs = [(n, IMAGE_NEIGHBOURS) for n in sizes]
    shuffles = (data.shuffled(IMAGE_SHUFFLES * plan.seed + i) for i in range(IMAGE_SHUFFLES))
    curves = [learning_curve(rows, pairs, workers=plan.workers, scheduler=plan.scheduler) for rows in shuffles]
    errors = np.mean([[point.test_error for point in curve] for curve in curves], axis=0).tolist()
    return Curve(name, sizes, errors, fit_phases(sizes, errors))


def model_rows(plan: Plan) -> list[ModelRow]:
    """Figure 2: exact excess risks, with simulations at three sizes."""
    rows = []
    for kind, rule, dimensions, sizes in _ROWS:
        rng, plane = np.random.default_rng(plan.seed), kind(2)
        points = plane.sample(rng, 800)
        curves = [_model_curve(kind(d), rule, sizes, plan) for d in dimensions]
        rows.append(ModelRow(kind.__name__.lower(), rule, points, rng.random(len(points)) < plane.eta(points), curves))
    return rows


def _model_curve(model: SignalModel, rule: str, sizes: Sequence[int], plan: Plan) -> Curve:
    pairs = [(n, rounded_down(rule, n=n)) for n in sizes]
    jobs = [partial(excess_risk, model, n, k) for n, k in pairs]
    risks = [risk.value for risk in gather(jobs, plan.workers, plan.scheduler, f"d = {model.d}")]
    checks = [(n, simulate_excess_risk(model, n, k, replace(plan, trials=40))) for n, k in pairs[2:7:2]]
    return Curve(f"d = {model.d}", sizes, risks, fit_phases(sizes, risks), checks)


def anatomy(d: int = 20, rho: float = 0.1) -> Anatomy:
    """Figure 3, for test points whose noise coordinates have their mean squared norm, d - 2."""
    model, typical = Rectangle(d), typical_masses(rho)
    across, up = np.linspace(-1, 1, 30), np.linspace(-4, 4, 120)
    signals = np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)
    leans = Balls(model, signals, typical[0], typical[-1], 1).at_masses(model.freedom, typical)[1]
    taus = np.sqrt(rho) * (strength(leans * np.sign(model.margin(signals))[:, None]).min(axis=1) - 1)
    instances = [_instance(model, "easy", (0.0, -3.0)), _instance(model, "hard", (0.9, 1.2))]
    levels = np.geomspace(1e-3, 3, 120)
    majorants = {share: [majorant(model, share, t).value for t in levels] for share in (0.1, 0.01, 0.001)}
    return Anatomy(d, rho, across, up, taus.reshape(len(up), -1), instances, levels, majorants)


def _instance(model: Rectangle, name: str, x: tuple[float, float]) -> FigureCase:
    edges, masses = np.linspace(0, 7.5, 301), np.geomspace(1e-24, 0.99, 200)
    mass, lean = model.shells(np.array([x]), edges)
    densities = np.vstack([mass - lean, mass + lean]) / np.diff(edges)
    strengths = strength(Balls(model, np.array([x]), masses[0], masses[-1], 3).at_masses(model.freedom, masses)[1][0])
    # Odd k only, since a tie favours these points' label.
    sizes = [
        n for n in np.unique(np.geomspace(1, 10**5, 80).astype(int)).tolist() if rounded_down(RECTANGLE_RULE, n=n) % 2
    ]
    point = (*x, np.sqrt(model.freedom))
    errors = [pointwise_error(model, point, n, rounded_down(RECTANGLE_RULE, n=n)).value for n in sizes]
    return FigureCase(name, x, (edges[1:] + edges[:-1]) / 2, densities, masses, strengths, sizes, errors)
