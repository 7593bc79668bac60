"""Whether a paper's results stand, what must change and what is unchecked, as every report first says it.

This only words the statuses. What an erratum says of itself is the file's word, and reports must show it as such.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from theorycheck.audit.counting import PAPER
from theorycheck.audit.model import ASSUMPTION, UNCHECKED
from theorycheck.audit.outcomes import Outcome
from theorycheck.audit.paper import ERRATUM_KINDS
from theorycheck.audit.statuses import Audit, ErratumCheck, StatementAudit
from theorycheck.papers.constant_rows import Row
from theorycheck.papers.tabulating import Tabulation
from theorycheck.reports.results import counted
from theorycheck.reports.terminal import one_line
from theorycheck.reports.verification import are_counted

# What becomes of a statement, the worst first.
FATES = {
    "false": "false, with no amendment",
    "gap": "has a gap in its proof",
    "amended": "holds once amended",
    "repaired": "holds by a repaired proof",
    "unchecked": "taken on trust",
    "conditional": "holds, given what is unchecked",
    "proved": "proved as printed",
}
_NUMBERED = ("theorem", "proposition", "lemma", "corollary")
_MOST_NAMED = 3


def fate(account: StatementAudit) -> str:
    """One of the `FATES`."""
    if account.version and account.mended != "gap":
        return "amended"
    if account.status in ("false", "gap", "repaired"):
        return account.status
    if account.status == "verified" and account.certified:
        return "proved"
    is_checked = any(outcome.is_proved and outcome.step.role == "step" for outcome in account.steps)
    has_prose = any(outcome.is_assumed for outcome in account.steps)
    return "unchecked" if has_prose and not is_checked else "conditional"


def listing(names: Sequence[str], most: int | None = None) -> str:
    """`a, b and c`, or `a, b and 5 more` past the most that may be named. Semicolons part names that are lists."""
    parts = [*names[:most], f"{len(names) - most} more"] if most and len(names) > most + 1 else list(names)
    if any("," in part or " and " in part for part in parts):
        return "; ".join(parts)
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def titles(accounts: Iterable[StatementAudit]) -> list[str]:
    """Each statement's title."""
    return [one_line(account.statement.title) for account in accounts]


@dataclass(frozen=True)
class Standing:
    """An audit, and the check of the paper's constants if it has any."""

    audit: Audit
    constants: Tabulation | None = None

    @cached_property
    def results(self) -> list[StatementAudit]:
        """The paper's own theorems, propositions, lemmas and corollaries or, if it has none, all its statements."""
        own = [account for account in self.audit.statements if not account.statement.beyond]
        return [account for account in own if account.statement.kind in _NUMBERED] or own or [*self.audit.statements]

    @cached_property
    def _result_ids(self) -> set[str]:
        return {account.statement.id for account in self.results}

    @cached_property
    def fates(self) -> dict[str, list[StatementAudit]]:
        """The results by their fates, the worst first."""
        return _by_fate(self.results)

    @property
    def worst(self) -> StatementAudit | None:
        """The first of the results with the worst fate."""
        return next((accounts[0] for accounts in self.fates.values()), None)

    @cached_property
    def other_failures(self) -> dict[str, list[StatementAudit]]:
        """The statements that are no results, such as remarks, and are false, not shown or amended."""
        others = _by_fate(account for account in self.audit.statements if account.statement.id not in self._result_ids)
        return {name: accounts for name, accounts in others.items() if name in ("false", "gap", "amended")}

    @cached_property
    def changes(self) -> list[list[ErratumCheck]]:
        """The errata that change a statement, then the other errors. Those that say the same stand together."""
        groups: dict[tuple[str, str], list[ErratumCheck]] = {}
        for check in sorted(filter(_is_grave, self.audit.errata), key=lambda check: not check.erratum.amends):
            groups.setdefault((check.erratum.title or check.erratum.id, check.erratum.effect), []).append(check)
        return list(groups.values())

    @cached_property
    def slips(self) -> list[ErratumCheck]:
        """The other errata, the graver first."""
        minor = (check for check in self.audit.errata if not _is_grave(check))
        return sorted(minor, key=lambda check: ERRATUM_KINDS.index(check.erratum.kind))

    @property
    def false_constants(self) -> list[Row]:
        """The constants whose printed value fails."""
        return [row for row in self._rows if row.is_printed_refuted]

    @property
    def surprising_constants(self) -> list[Row]:
        """The constants that are not as the file says, or are undecided."""
        return [row for row in self._rows if row.verdict != "proved"]

    @property
    def _rows(self) -> Sequence[Row]:
        return self.constants.rows if self.constants else ()

    @cached_property
    def unchecked(self) -> dict[str, list[Outcome]]:
        """The `argued`, `cited`, `skipped` and `open` steps, each counted once. The paper's own come first."""
        verification = self.audit.verification
        own = verification.counted(PAPER)
        steps = {outcome.step: outcome for outcome in (*own, *verification.counted())}.values()
        found = {basis: [each for each in steps if each.verdict == basis] for basis in UNCHECKED}
        found["open"] = [each for each in steps if each.verdict == "unknown" and each.step.basis == "open"]
        return {basis: outcomes for basis, outcomes in found.items() if outcomes}

    @property
    def formulaless(self) -> list[StatementAudit]:
        """The statements that are no formulas, of which the kernel has seen only steps."""
        holding = (each for each in self.audit.statements if fate(each) in ("amended", "repaired", "conditional"))
        return [account for account in holding if not account.certified]

    @property
    def assumptions(self) -> list[str]:
        """The names of the assumptions that the results make, as they hold."""
        stated = (account.version or account.statement for account in self.results)
        return list(dict.fromkeys(name for each in stated if each.kind != ASSUMPTION for name in each.assumes))

    @property
    def headline(self) -> str:
        """One sentence on whether the results stand."""
        fates, total = self.fates, len(self.results)
        if not fates:
            return "The file states no results."
        if "false" in fates:
            return f"Not every result stands: {_are(fates['false'], 'false')}."
        if "gap" in fates:
            return f"Not every proof is complete: there is a gap in the proof of {_named(fates['gap'])}."
        if list(fates) == ["unchecked"]:
            return "No result is checked: each is taken on trust."
        standing = total - len(self.fates.get("unchecked", ()))
        every = {1: "the result", 2: "both results"}.get(total, f"all {total} results")
        subject = every if standing == total else f"{standing} of the {total} results"
        clause = f"{subject} stand{'s' * (standing == 1)} {self._manner()}."
        is_whole = all(
            each.certified and not each.certified.assumptions and not each.unchecked for each in self.results
        )
        return clause[0].upper() + clause[1:] if is_whole else f"Given what is unchecked, {clause}"

    def _manner(self) -> str:
        needs = {"amended": "an amended statement", "repaired": "a repaired proof"}
        counts = {what: len(self.fates[name]) for name, what in needs.items() if name in self.fates}
        changes = ", and ".join(f"{count} need{'s' * (count == 1)} {what}" for what, count in counts.items())
        return f"after changes: {changes}" if changes else "as printed"

    @property
    def verdict(self) -> list[str]:
        """The headline, and each sentence without which it would mislead."""
        return [self.headline, *self._faults(), *self._provisos()]

    def _faults(self) -> Iterator[str]:
        if "gap" in self.fates and "false" in self.fates:
            yield f"There is a gap in the proof of {_named(self.fates['gap'])}."
        gaps = self.fates.get("gap", [])
        if proved := [account for account in gaps if account.probe and account.probe.is_proved]:
            yield f"{_are(proved, 'proved')} by another argument."
        if len(proved) < len(gaps):
            yield "A gap does not make a result false."
        false = [account for account in self.results if account.status == "false"]
        argued = sum(account.is_argued_false for account in false)
        if argued or len(false) > len(self.fates.get("false", ())):
            which = f"{argued} of the counterexamples" if argued < len(false) else "each counterexample"
            by_prose = f"; {which} rest{'s' * (argued in (1, len(false)))} partly on prose" if argued else ""
            yield f"{_are_counted(len(false), 'result')} false as printed{by_prose}."
        for name, predicate in (("false", "false"), ("gap", "not shown"), ("amended", "amended")):
            if others := self.other_failures.get(name):
                yield f"Among the other statements, {_are(others, predicate)}."
        surprises = self.audit.verification.unexpected
        if decided := [outcome for outcome in surprises if outcome.verdict != "unknown"]:
            yield f"{are_counted(decided)} not as the paper file says."
        if undecided := [outcome for outcome in surprises if outcome.verdict == "unknown"]:
            yield f"{are_counted(undecided)} neither proved nor refuted."
        if false_values := len(self.false_constants):
            yield f"{_are_counted(false_values, 'constant')} false as printed."
        if rest := sum(not row.is_printed_refuted for row in self.surprising_constants):
            yield f"{_are_counted(rest, 'constant')} undecided, or not as the paper file says."

    def _provisos(self) -> Iterator[str]:
        counts = {basis: len(self.unchecked[basis]) for basis in UNCHECKED if basis in self.unchecked}
        if counts:
            kinds = listing([f"{count} {basis}" for basis, count in counts.items()])
            yield f"Nothing checks {kinds} step{'s' * (sum(counts.values()) > 1)}."
        if worded := [account for account in self.formulaless if account.statement.id in self._result_ids]:
            yield f"The kernel checked steps, and no statement, for {_named(worded)}."
        if 0 < len(trusted := self.fates.get("unchecked", [])) < len(self.results):
            yield f"Taken on trust: {_named(trusted)}."


def _by_fate(accounts: Iterable[StatementAudit]) -> dict[str, list[StatementAudit]]:
    groups: dict[str, list[StatementAudit]] = {name: [] for name in FATES}
    for account in accounts:
        groups[fate(account)].append(account)
    return {name: group for name, group in groups.items() if group}


def _is_grave(check: ErratumCheck) -> bool:
    return check.erratum.amends or check.erratum.kind == "error"


def _named(accounts: Sequence[StatementAudit]) -> str:
    return listing(titles(accounts), _MOST_NAMED)


def _are(accounts: Sequence[StatementAudit], predicate: str) -> str:
    return f"{_named(accounts)} {'is' if len(accounts) == 1 else 'are'} {predicate}"


def _are_counted(count: int, noun: str) -> str:
    return f"{counted(count, noun)} {'is' if count == 1 else 'are'}"
