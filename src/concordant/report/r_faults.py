"""Where R differs and the oracle sides with the implementation, gathered by cause."""

import math
from dataclasses import dataclass
from typing import Any

from concordant.judge.records import Check
from concordant.judge.witnesses import R_TOLERANCE
from concordant.report.findings import telling_digits
from concordant.report.run import JudgedRun, grouped, quantity_label
from concordant.report.text import number


@dataclass(frozen=True)
class RCause:
    """The checks on which R falls short for one reason."""

    title: str
    checks: list[Check]
    example: Check  # of a user's study and a main quantity if there is one, and then the worst

    @property
    def is_tolerance(self) -> bool:
        return self.title == R_TOLERANCE

    @property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(check.dataset for check in self.checks))

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(check.method for check in self.checks))

    @property
    def example_line(self) -> str:
        check = self.example
        r, truth = (
            "no answer" if math.isnan(value) else number(value, telling_digits(check))
            for value in (check.expected, check.oracle)
        )
        name = f"{check.dataset} {check.method} {quantity_label(check.quantity, check.term)}"
        return f"{name}: R gives {r}, and the oracle gives {truth}"


def r_causes(run: JudgedRun) -> list[RCause]:
    """List the causes of R's wrong answers, the commonest first, and then its tolerance."""
    studies = run.study_names

    def order(check: Check) -> tuple[bool, bool, float]:
        is_main = run.quantities[check.method][check.quantity].headline
        return check.dataset not in studies, not is_main, check.reference_digits

    faults = (c for c in run.checks if c.status == "reference_fault" and c.is_against_r)
    causes = [
        RCause(title, checks, min(checks, key=order))
        for title, checks in grouped(faults, lambda check: check.cause).items()
    ]
    return sorted(causes, key=lambda cause: (cause.is_tolerance, -len(cause.datasets)))


def as_data(run: JudgedRun) -> list[dict[str, Any]]:
    """List the causes for summary.json."""
    return [
        {
            "cause": cause.title,
            "within_tolerance": cause.is_tolerance,
            "methods": cause.methods,
            "count": len(cause.checks),
            "datasets": cause.datasets,
            "example": cause.example_line,
        }
        for cause in r_causes(run)
    ]
