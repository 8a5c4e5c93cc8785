"""A run's causes of failure and its known failures, in words and as data."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from concordant.judge.causes import Cause
from concordant.judge.compare import WHOLE_METHOD
from concordant.judge.symptoms import Symptom
from concordant.report.findings import describe, expected_text, extent, has_value, value_text
from concordant.report.marks import count, result
from concordant.report.model import Cell, Column, Span, Table
from concordant.report.run import JudgedRun, quantity_label
from concordant.report.text import counted, one_line, some


def headline(cause: Cause) -> str:
    """Name a cause, and say how far it reaches."""
    quantities = some(name for name in cause.quantities if name != WHOLE_METHOD)
    title = f"{cause.title} ({quantities})" if quantities else cause.title
    return f"{cause.implementation} {cause.method}: {title}; {extent(cause.checks)}"


def examples(cause: Cause) -> list[str]:
    """Show the failure on the smallest dataset and, if another is much graver, that one too."""
    example, worst = cause.example, cause.worst
    lines = [f"smallest: {describe(example.check)}"]
    is_graver = worst.symptom is not example.symptom or worst.error > 10 * example.error
    if is_graver and worst.symptom is not Symptom.TAIL:
        lines.append(f"worst: {describe(worst.check)}")
    return lines


def cause_table(found: list[Cause]) -> Table:
    """Give each cause a row, with its failure on the smallest dataset."""
    columns = [
        Column("Where", 2),
        Column("Cause", 6),
        Column("Datasets", 0.9, "right"),
        Column("Checks", 0.9, "right"),
        Column("Result", 1, "center"),
    ]
    rows: list[list[Cell]] = []
    for cause in found:
        check, checks = cause.example.check, cause.checks
        place = f"On {check.dataset}, {quantity_label(check.quantity, check.term)}"
        example = f"On {check.dataset}: {check.reason}"
        if has_value(check) and check.digits >= 0:
            witness = {"oracle": "the oracle", "published": "the source"}.get(check.reference)
            theirs = f"{witness or check.reference} has {expected_text(check)}"
            example = f"{place} is {value_text(check)}, where {theirs}."
        where, datasets = f"{cause.implementation} {cause.method}", f"{len(cause.datasets):,}"
        rows.append([where, one_line(cause.title, 200), datasets, count(checks), result(checks)])
        rows.append([Span(one_line(example, 240), "remark")])
    return Table(columns, rows)


def traceback(run: JudgedRun, cause: Cause) -> str:
    """Return the traceback on the smallest dataset that has one. Only public data do."""
    for name in filter(run.datasets.__contains__, [cause.example.check.dataset, *cause.datasets]):
        outcome = run.datasets[name].outcomes.get(cause.implementation, {}).get(cause.method)
        if outcome and outcome.traceback:
            return outcome.traceback
    return ""


def known_lines(run: JudgedRun) -> Iterator[str]:
    """Give a line for each entry of a known-failures file that this run needed."""
    for other in run.evidence.implementations:
        checks = [c for c in run.checks if c.accepted_as and c.implementation == other.name]
        counts = Counter((check.method, check.accepted_as) for check in checks)
        for cause in other.known_failures:
            if total := counts[cause.method, cause.cause]:
                title = f"{other.name} {cause.method}: {cause.cause}"
                yield f"{title}; {counted(total, 'check')}: {cause.reason or 'no reason was given'}"


def as_data(run: JudgedRun) -> list[dict[str, Any]]:
    """List the causes for summary.json: those that fail the run, and then the accepted ones."""
    return [
        {
            "implementation": cause.implementation,
            "method": cause.method,
            "cause": cause.title,
            "symptom": cause.worst.symptom.value,
            "accepted": accepted,
            "quantities": cause.quantities,
            "count": len(cause.checks),
            "datasets": cause.datasets,
            "smallest_dataset": cause.example.check.dataset,
            "example": describe(cause.example.check),
            "worst": describe(cause.worst.check),
            "traceback": traceback(run, cause),
        }
        for accepted, found in ((False, run.causes), (True, run.accepted_causes))
        for cause in found
    ]
