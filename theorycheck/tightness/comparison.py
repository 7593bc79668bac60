"""Holding each bound against the true quantity over its grid.

Noise fails a run only where a confidence limit is wrong. `FALSE_ALARMS` is shared equally among all the simulated
values of the run and all the looks that each may get, so by the union bound it covers flags, steps and rates at once.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from flint import ctx

from theorycheck.audit.paper import Paper
from theorycheck.errors import InputError
from theorycheck.knn.grids import one_thread
from theorycheck.knn.jobs import gather
from theorycheck.places import suggestion
from theorycheck.tightness.bounds import Bound
from theorycheck.tightness.evaluation import MAX_EFFORT, WORKING_BITS, Evaluator
from theorycheck.tightness.findings import Comparison
from theorycheck.tightness.fitting import fitted_constant
from theorycheck.tightness.grid import Site, grid
from theorycheck.tightness.means import MAX_TRIALS
from theorycheck.tightness.measurements import Sampling
from theorycheck.tightness.onsets import onsets
from theorycheck.tightness.rates import overall_rate, rate_along
from theorycheck.tightness.reading import read_bound
from theorycheck.tightness.rows import is_worth_trials, row_at

FALSE_ALARMS = 1e-3
# No value gets more than one of this many shares, so that a suite may compare its bounds one at a time.
LEAST_SHARES = 200
# A table or a function has few trials and cannot be asked for more, so its values may get larger shares.
LEAST_SINGLE_SHARES = 10
# A point gets a further look, with this effort, if it is on the wrong side by this many standard errors. The threshold
# rises from look to look, so that a bound that holds with equality seldom costs many trials.
_FURTHER_LOOKS = ((1, -2.0), (4, 0.5), (16, 1.5), (MAX_EFFORT, 2.0))
_DOUBTFUL_ERRORS = 3.0  # A point that ends this far on the wrong side, and yet within its limits, is reported.
_FEW = 3


def select(papers: Iterable[Paper], only: Sequence[str] = ()) -> list[Bound]:
    """The papers' bounds, or those with the given ids. An id that no bound has stands for all that start with `ID-`."""
    entries = [entry for paper in papers for entry in paper.bounds]
    ids, wanted = [entry.id for entry in entries], set()
    for name in only:
        found = [name] if name in ids else [other for other in ids if other.startswith(f"{name}-")]
        if not found:
            raise InputError(
                f"no bound '{name}'{suggestion(name, ids, 'the bounds are ' + (', '.join(ids) or 'none'))}"
            )
        wanted.update(found)
    return [read_bound(entry) for entry in entries if not only or entry.id in wanted]


def compare_all(
    bounds: Iterable[Bound], *, seed: int = 0, workers: int | None = None, scheduler: str | None = None
) -> Iterator[Comparison]:
    """Each comparison, in order, as soon as it is done. The workers share many bounds, or the trials of a few."""
    bounds = list(bounds)
    simulations = sum(bound.simulations for bound in bounds)
    if len(bounds) <= _FEW and all(bound.simulations for bound in bounds):
        return (compare(bound, seed, simulations, workers, scheduler) for bound in bounds)
    return gather([partial(compare, bound, seed, simulations) for bound in bounds], workers, scheduler, "bounds")


def compare(
    bound: Bound, seed: int = 0, simulations: int = 0, workers: int | None = 1, scheduler: str | None = None
) -> Comparison:
    """The flags, ratios, losses, onsets and rate of one bound, in a run with this many simulated values in all."""
    values = max(simulations, bound.simulations)
    chance = FALSE_ALARMS / max(values, LEAST_SHARES) / (1 + len(_FURTHER_LOOKS))
    single_chance = FALSE_ALARMS / max(values, LEAST_SINGLE_SHARES)
    sampling = Sampling(seed, chance, single_chance, bound.trials, 0, workers, scheduler)
    evaluator = Evaluator(bound, sampling)
    with ctx.workprec(WORKING_BITS), one_thread():
        series = grid(evaluator)
        if bound.simulations:
            for effort, errors in _FURTHER_LOOKS:
                series = _looked_again(bound, series, effort, errors)
        fitted = fitted_constant(bound, series)
        series = [[site.having(fitted) for site in sites] for sites in series]
        rows = [[row_at(site, _DOUBTFUL_ERRORS) for site in sites] for sites in series]
        return Comparison(
            id=bound.id,
            where=bound.where,
            place=str(bound.place) if bound.place.line else "",
            note=bound.note,
            truth=bound.truth.text,
            relation="<=" if bound.direction > 0 else ">=",
            bound=bound.formula.text,
            axes=tuple(bound.over),
            rows=tuple(row for part in rows for row in part),
            onsets=tuple(onsets(bound, series, rows)),
            fitted={name: float(value) for name, value in fitted.items()},
            rate=overall_rate(bound, series),
            method=bound.method,
            expected=bound.expected,
            latex=bound.latex,
        )


def _looked_again(bound: Bound, series: list[list[Site]], effort: int, errors: float) -> list[list[Site]]:
    """The same grid, with this effort where a point is this many standard errors wrong or a rate is in doubt."""
    fitted = fitted_constant(bound, series)

    def revised(sites: list[Site]) -> list[Site]:
        rate = rate_along(bound, sites)
        # Noise can hide a slope altogether, so a rate always gets the usual number of trials.
        doubts_rate = bool(bound.fit) and len(sites) > 2 and (effort == 1 or (rate is not None and rate.in_doubt))
        return [harder(site) if doubts_rate or is_suspect(site.having(fitted)) else site for site in sites]

    def is_suspect(site: Site) -> bool:
        had = site.evaluator.sampling.effort
        return is_worth_trials(site, errors, MAX_EFFORT // had if had else MAX_TRIALS)

    def harder(site: Site) -> Site:
        return replace(site, evaluator=Evaluator(bound, replace(site.evaluator.sampling, effort=effort)))

    return list(map(revised, series))
