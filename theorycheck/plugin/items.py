"""Paper files and their steps, constants and bounds as pytest nodes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest

from theorycheck.audit.paper import Entry, Paper
from theorycheck.audit.planning import plan
from theorycheck.audit.runner import Runner, Settings
from theorycheck.audit.steps import Step
from theorycheck.audit.verifying import Verifier
from theorycheck.errors import InputError
from theorycheck.papers.constant_entries import Constant, read_constants, whole_of
from theorycheck.papers.loading import load_paper
from theorycheck.papers.tabulating import check_constants
from theorycheck.reports.constant_checks import complaint
from theorycheck.reports.verification import complaint_lines

_VERIFIERS = pytest.StashKey[dict[Path, Verifier]]()


class PaperFile(pytest.File):
    """The steps, the constants and the bounds in one file."""

    def collect(self) -> Iterator[pytest.Item]:
        """One item for each of them. A mistake in the file is an error of collection."""
        try:
            verifier = self._verifier()
            paper = verifier.plan.paper
            constants = read_constants(paper) if any(entry.table.path == self.path for entry in paper.constants) else []
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for step in verifier.plan.steps.values():
            if paper.statements[step.statement].place.path == self.path:
                yield StepItem.from_parent(self, name=step.id, step=step, verifier=verifier)
        for constant in constants:
            if constant.place.path == self.path:
                yield ConstantItem.from_parent(
                    self, name=f"constant.{constant.id}", constant=constant, verifier=verifier
                )
        for bound in paper.bounds:
            if bound.table.path == self.path:
                yield BoundItem.from_parent(self, name=f"bound.{bound.id}", bound=bound, paper=paper)

    def _verifier(self) -> Verifier:
        """A folder that is one paper is loaded once for all its files."""
        whole, verifiers = whole_of(self.path), self.config.stash.setdefault(_VERIFIERS, {})
        if whole not in verifiers:
            option = self.config.getoption
            settings = Settings(option("theorycheck_seconds"), not option("theorycheck_no_cache"), workers=1)
            verifiers[whole] = Verifier(plan(paper := load_paper(whole)), Runner.of(paper, settings))
        return verifiers[whole]


class StepItem(pytest.Item):
    """Passes if the step is proved, or is refuted as an erratum says. A step that nothing checks is skipped."""

    def __init__(self, *, step: Step, verifier: Verifier, **node: Any) -> None:
        super().__init__(**node)
        self.step, self.verifier = step, verifier

    def runtest(self) -> None:
        """Decide the step and, if it concludes a statement, have the kernel check that the statement follows."""
        verification = self.verifier.verify([self.step])
        outcome = verification.steps[0]
        self.user_properties.append(("verdict", outcome.verdict))
        for surprise in verification.unexpected:
            pytest.fail("\n".join(complaint_lines(surprise, self.verifier.plan.paper)), pytrace=False)
        if outcome.verdict == "unknown":
            pytest.xfail(f"open: {self.step.text}")
        if outcome.is_assumed:
            raise pytest.skip.Exception(f"{outcome.verdict}: {self.step.text}", _use_item_location=True)

    def reportinfo(self) -> tuple[Path, int, str]:
        """Where the step is written."""
        return self.step.place.path, self.step.place.line - 1, self.step.id


class ConstantItem(pytest.Item):
    """Passes if the printed value holds, or fails as the file says. Without one, some value must be proved."""

    def __init__(self, *, constant: Constant, verifier: Verifier, **node: Any) -> None:
        super().__init__(**node)
        self.constant, self.verifier = constant, verifier

    def runtest(self) -> None:
        """Check the constant."""
        with _reporting_mistakes():
            [row] = check_constants(self.verifier.plan.paper, [self.constant], self.verifier.runner.settings).rows
        self.user_properties.append(("verdict", row.printed_verdict or row.verdict))
        if row.verdict != "proved":
            pytest.fail(complaint(row), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        """Where the constant is written."""
        return self.constant.place.path, self.constant.place.line - 1, self.name


class BoundItem(pytest.Item):
    """Fails when `theorycheck tightness` would."""

    def __init__(self, *, bound: Entry, paper: Paper, **node: Any) -> None:
        super().__init__(**node)
        self.bound, self.paper = bound, paper

    def runtest(self) -> None:
        """Set the bound beside the true quantity."""
        from theorycheck.reports.tightness_text import findings
        from theorycheck.tightness.comparison import compare_all, select

        with _reporting_mistakes():
            comparisons = list(compare_all(select([self.paper], [self.bound.id]), workers=1))
        if not all(comparison.as_claimed for comparison in comparisons):
            pytest.fail("\n".join(findings(comparisons)), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        """Where the bound is written."""
        place = self.bound.table.place()
        return place.path, place.line - 1, self.name


@contextmanager
def _reporting_mistakes() -> Iterator[None]:
    """A mistake in the file that shows only during the work fails the item, with its message alone."""
    try:
        yield
    except InputError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
