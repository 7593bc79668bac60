"""Papers for the Python interface, with results that show themselves in a terminal or a notebook."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

from theorycheck.audit import paper, statuses, verifying
from theorycheck.audit.runner import Settings
from theorycheck.constants import best
from theorycheck.papers import loading
from theorycheck.papers.constant_entries import constants_under
from theorycheck.papers.tabulating import Tabulation, check_constants, tabulate, tabulate_papers
from theorycheck.reports.audit import account_lines, audit_lines
from theorycheck.reports.constant_checks import check_lines
from theorycheck.reports.errata_latex import errata_latex
from theorycheck.reports.fields import Fields
from theorycheck.reports.fields.of_audits import audits_fields, verifications_fields
from theorycheck.reports.standing import Standing
from theorycheck.reports.summary import summary_lines
from theorycheck.reports.verification import verification_lines
from theorycheck.search.limited import DEFAULT_SECONDS
from theorycheck.tables import Table

if TYPE_CHECKING:
    from theorycheck.experiments import Tightness


@dataclass(frozen=True, repr=False)
class Verification(verifying.Verification):
    """The outcome of each step, and the check of the `constants`. It has no truth value: look at `ok`."""

    constants: Tabulation | None = None
    standing: Standing | None = None

    @property
    def ok(self) -> bool:
        """Whether every step and every constant is as the paper file says."""
        rows = self.constants.rows if self.constants else ()
        return not self.unexpected and all(row.verdict == "proved" for row in rows)

    def fields(self) -> Fields:
        """The verification as in `--json`."""
        return verifications_fields([self], filter(None, [self.constants]))

    def listing(self) -> str:
        """Every step, as with `--steps`."""
        return "\n".join([*verification_lines(self), *(check_lines(self.constants) if self.constants else ())])

    def __repr__(self) -> str:
        return "\n".join(summary_lines([self.standing])) if self.standing else self.listing()

    def _repr_html_(self) -> str:
        from theorycheck.reports.page import framed, verification_page

        return framed(verification_page(self, self.standing))


@dataclass(frozen=True, repr=False)
class Audit(statuses.Audit):
    """The account of each of the `statements`, the `errata`, and the `verification` behind them."""

    verification: Verification
    only: str | None
    _settings: Settings

    @property
    def verdict(self) -> str:
        """Whether the results stand, in a few sentences."""
        return " ".join(self._standing.verdict)

    @property
    def _standing(self) -> Standing:
        return Standing(self, self.verification.constants)

    def fields(self) -> Fields:
        """The audit as in `--json`."""
        return audits_fields([self], filter(None, [self.verification.constants]))

    def html(self) -> str:
        """The page of `--html`. For it the best constants are found and the bounds measured, which may take a while."""
        from theorycheck.reports.page import audit_page, in_full

        constants = constants_under(self.paper, self.only, not self.verification.unexpected)
        table = tabulate(self.paper, constants, self._settings, done=[self.verification]) if constants else None
        return audit_page([in_full(Standing(self, table), self.only, self._settings)], self._settings)

    def latex(self) -> str:
        """The list of `--errata`."""
        return errata_latex([self])

    def __repr__(self) -> str:
        return "\n".join(account_lines(self) if self.only else audit_lines(self._standing))

    def _repr_html_(self) -> str:
        from theorycheck.reports.page import Audited, audit_page, framed

        return framed(audit_page([Audited(self._standing)], self._settings))


class Paper(paper.Paper):
    """A loaded paper. Each method takes the options of the command of its name."""

    def verify(
        self,
        only: str | None = None,
        *,
        seconds: float = DEFAULT_SECONDS,
        cache: bool = True,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> Verification:
        """Decide every step, and each constant at its printed value."""
        settings = Settings(seconds, cache, jobs, scheduler)
        if only is not None:
            [steps] = verifying.verify_papers([self], only, settings)
            return Verification(**vars(steps), constants=_checked(steps, only, settings))
        [(steps, audited)] = statuses.verify_and_audit([self], settings)
        audit, constants = audited(), _checked(steps, None, settings)
        return Verification(**vars(steps), constants=constants, standing=Standing(audit, constants))

    def audit(
        self,
        only: str | None = None,
        *,
        seconds: float = DEFAULT_SECONDS,
        cache: bool = True,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> Audit:
        """Give every statement a status."""
        settings = Settings(seconds, cache, jobs, scheduler)
        [found] = statuses.audit_papers([self], only, settings)
        steps = Verification(**vars(found.verification), constants=_checked(found.verification, only, settings))
        return Audit(steps, found.statements, found.errata, only, settings)

    def table(
        self,
        only: str | None = None,
        *,
        digits: int = best.DEFAULT_DIGITS,
        seconds: float = best.DEFAULT_SECONDS,
        cache: bool = True,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> Table:
        """Find the best value of each constant."""
        [found] = tabulate_papers([self], only, Settings(seconds, cache, jobs, scheduler), digits)
        return Table(found)

    def tightness(
        self, only: str | None = None, *, seed: int = 0, jobs: int | None = None, scheduler: str | None = None
    ) -> Tightness:
        """Set each bound beside the true quantity."""
        from theorycheck.experiments import paper_tightness

        return paper_tightness(self, only, seed=seed, jobs=jobs, scheduler=scheduler)


def _checked(steps: verifying.Verification, only: str | None, settings: Settings) -> Tabulation | None:
    loaded = steps.plan.paper
    constants = constants_under(loaded, only, steps.ok)
    return check_constants(loaded, constants, settings) if constants else None


def load_paper(name: str | os.PathLike[str]) -> Paper:
    """The paper with this bundled name, file or folder. Raises `InputError` for a mistake in it.

    >>> load_paper("johnson-lindenstrauss").verify("Lemma 1").ok
    True
    """
    return Paper(**vars(loading.load_paper(name)))
