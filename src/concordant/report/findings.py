"""Checks that did not pass, in words, and gathered by dataset and method."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from concordant.judge.records import Check
from concordant.judge.witnesses import R_TOLERANCE
from concordant.report.run import JudgedRun, grouped, quantity_label
from concordant.report.text import ABSENT, counted, number, one_line

Kind = Literal[
    "failure", "unsettled", "accepted", "erratum", "reference fault", "tolerance", "not run"
]


def kind_of(check: Check) -> Kind | None:
    if check.effect == "incomplete":
        return "unsettled"
    if check.status == "fail":
        return "accepted" if check.effect == "accepted" else "failure"
    if check.cause == R_TOLERANCE:
        return "tolerance"
    if check.status == "reference_fault":
        return "erratum" if check.reference == "published" else "reference fault"
    return "not run" if check.status == "not_run" and check.effect else None


def telling_digits(check: Check) -> int:
    """Enough significant digits to show where two values part."""
    if not math.isfinite(check.digits + check.value + check.expected):
        return 6
    return min(max(int(check.digits) + 3, 6), 17)


def has_value(check: Check) -> bool:
    """A crash or an omission gave no number, which is not the same as answering NaN."""
    return not (math.isnan(check.value) and math.isnan(check.digits))


def shares_an_error(check: Check) -> bool:
    """Whether it agrees with R, and fails because the oracle shows both to be wrong."""
    return check.status == "fail" and check.is_against_r and check.digits >= check.required_digits


def is_figure(check: Check) -> bool:
    """Whether `printed` is a source's figure. Otherwise it is from a user's table of results."""
    return check.reference == "published" and bool(check.printed)


def value_text(check: Check) -> str:
    if check.printed and not is_figure(check):
        return check.printed
    return number(check.value, telling_digits(check)) if has_value(check) else ABSENT


def expected_text(check: Check) -> str:
    if not has_value(check) and math.isnan(check.expected):
        return ABSENT
    return check.printed if is_figure(check) else number(check.expected, telling_digits(check))


def extent(checks: Sequence[Check]) -> str:
    """Count some checks, and the datasets that they are on."""
    datasets = {check.dataset for check in checks}
    return f"{counted(len(checks), 'check')} on {counted(len(datasets), 'dataset')}"


def explanation(check: Check) -> str:
    return "; ".join(part for part in (check.diagnosis, check.reason) if part)


def describe(check: Check) -> str:
    """One line that names the check and says what is wrong."""
    name = f"{check.dataset} {check.method} {quantity_label(check.quantity, check.term)}"
    if check.status == "not_run" and math.isnan(check.digits):
        return one_line(f"{name}: not compared with {check.reference}; {explanation(check)}")
    if not has_value(check):
        return one_line(f"{name}: {check.implementation}; {explanation(check)}")
    values = f"{check.implementation} {value_text(check)}, {check.reference} {expected_text(check)}"
    return one_line(f"{name}: {values}; {explanation(check)}".removesuffix("; "))


@dataclass(frozen=True)
class Finding:
    """The checks of one kind for one implementation, dataset and method."""

    checks: list[Check]

    @property
    def example(self) -> Check:
        """A diagnosed check says most. The definitions list the main quantities first."""
        return next((check for check in self.checks if check.diagnosis), self.checks[0])

    @property
    def line(self) -> str:
        others = len(self.checks) - 1
        return describe(self.example) + (f" (+{counted(others, 'check')})" if others else "")


def findings(run: JudgedRun, kind: Kind) -> list[Finding]:
    """The user's studies first."""
    chosen = (c for c in run.checks if c.status != "pass" and kind_of(c) == kind)
    groups = grouped(chosen, lambda check: (check.dataset, check.method, check.implementation))
    studies = run.study_names
    return [Finding(groups[key]) for key in sorted(groups, key=lambda k: k[0] not in studies)]


def reference_faults(run: JudgedRun, kind: Kind) -> list[Finding]:
    """A reference's fault is one finding, however many implementations it was found beside."""
    merged: dict[tuple[str, str], dict[tuple[str, ...], Check]] = {}
    for finding in findings(run, kind):
        for check in finding.checks:
            figure = (check.quantity, check.term, check.printed, check.source)
            merged.setdefault((check.dataset, check.method), {}).setdefault(figure, check)
    return [Finding(list(checks.values())) for checks in merged.values()]
