"""Everything that did not simply pass: its values, its cause, and how to see it again."""

import math
from collections import Counter

from concordant.judge.causes import Cause
from concordant.report import causes
from concordant.report.findings import (
    Finding,
    expected_text,
    explanation,
    findings,
    reference_faults,
    telling_digits,
    value_text,
)
from concordant.report.marks import count, mark
from concordant.report.model import (
    Block,
    Bullets,
    Cell,
    Column,
    Heading,
    Mark,
    Paragraph,
    Span,
    Table,
    limited,
)
from concordant.report.run import JudgedRun, grouped, quantity_label
from concordant.report.text import (
    ABSENT,
    counted,
    digit_count,
    first_lines,
    number,
    one_line,
    sentence,
    some,
)

# The first causes are given in full, and the rest in a line each.
MAX_IN_FULL, MAX_QUANTITIES, MAX_ROWS = 12, 4, 100


def all_findings(run: JudgedRun) -> list[Block]:
    judgement = run.judgement
    parts = {
        "Why the verdict is not a pass": _bullets(judgement.reasons),
        "Failures": _causes(run, run.causes),
        "Incomplete evidence": _missing(findings(run, "unsettled")),
        "Changes from the baseline": _changes(run),
        "Known failures": _bullets(tuple(causes.known_lines(run))),
        "Accepted deviations": _causes(run, run.accepted_causes),
        "Faults of the reference": _faults(
            run,
            reference_faults(run, "reference fault"),
            "Here R is wrong, stops at its own tolerance or gives no answer, and the oracle sides "
            "with the implementation.",
        ),
        "Errata in published figures": _faults(
            run,
            reference_faults(run, "erratum"),
            "Here the source's figure is wrong, and the oracle sides with the implementation.",
        ),
        "Comparisons not run": _missing(findings(run, "not run")),
        "Notes": _bullets(judgement.notes),
    }
    blocks: list[Block] = []
    if not parts["Failures"]:
        blocks.append(Paragraph("No check failed in a way that bears on the verdict."))
    for title, part in parts.items():
        blocks += [Heading(title), *part] if part else []
    return blocks


def _bullets(lines: tuple[str, ...]) -> list[Block]:
    items = [sentence(line) for line in first_lines(lines, 30, "summary.json")]
    return [Bullets(items)] if items else []


def _command(run: JudgedRun, dataset: str) -> str:
    evidence = run.datasets.get(dataset)
    return (evidence and evidence.reproduce) or run.evidence.provenance.command


def _causes(run: JudgedRun, found: list[Cause]) -> list[Block]:
    blocks = [block for cause in found[:MAX_IN_FULL] for block in _in_full(run, cause)]
    if rest := tuple(one_line(causes.headline(cause)) for cause in found[MAX_IN_FULL:]):
        blocks += [Heading(counted(len(rest), "further cause"), minor=True), *_bullets(rest)]
    return blocks


def _in_full(run: JudgedRun, cause: Cause) -> list[Block]:
    """A row for each quantity on the smallest dataset, beside the witnesses that differ."""
    first = cause.example.check
    shown = [check for check in cause.checks if check.dataset == first.dataset]
    quantities = grouped(shown, lambda check: quantity_label(check.quantity, check.term))
    witnesses = list(dict.fromkeys(check.reference for check in shown))
    columns = [
        Column("Quantity", 2.4),
        *(Column(title, 2, "right") for title in (first.implementation, *witnesses)),
        Column("Digits", 0.8, "right"),
    ]
    rows: list[list[Cell]] = []
    for label, checks in list(quantities.items())[:MAX_QUANTITIES]:
        expected = {check.reference: expected_text(check) for check in checks}
        values = [value_text(checks[0]), *(expected.get(name, "") for name in witnesses)]
        rows.append([label, *values, digit_count(checks[0].digits)])
        rows.append([Span(one_line(explanation(checks[0]), 700), "remark")])
    blocks: list[Block] = [
        Heading(one_line(causes.headline(cause)), minor=True),
        Paragraph(one_line(f"On {some(cause.datasets, 8)}. The smallest is {first.dataset}:")),
        Table(columns, rows),
        *(Paragraph(one_line(line), "small") for line in causes.examples(cause)[1:]),
    ]
    if traceback := causes.traceback(run, cause):
        blocks.append(Paragraph(traceback, "code"))
    if others := list(quantities)[MAX_QUANTITIES:]:
        blocks.append(Paragraph(f"Also {some(others, 12)}: see checks.csv.", "small"))
    return [*blocks, Paragraph(_command(run, first.dataset), "code")]


def _faults(run: JudgedRun, found: list[Finding], meaning: str) -> list[Block]:
    if not found:
        return []
    corpus_only = all(run.datasets[f.example.dataset].declared.kind != "user" for f in found)
    label = f"Show the {counted(len(found), 'finding')}" if corpus_only and len(found) > 5 else ""
    where = some((finding.example.dataset for finding in found), 5)
    return [
        Paragraph(f"{meaning} This does not fail the implementation. Found on {where}."),
        *_in_brief(run, found, label),
    ]


def _in_brief(run: JudgedRun, found: list[Finding], folded: str = "") -> list[Block]:
    """One check stands for each finding."""
    columns = [
        Column("Dataset, method", 4.2),
        Column("Quantity", 2),
        *(Column(title, 1.7, "right") for title in ("Implementation", "Witness", "Oracle")),
        Column("Checks", 0.8, "right"),
    ]
    rows: list[list[Cell]] = []
    for finding in found[:MAX_ROWS]:
        check = finding.example
        unknown = math.isnan(check.oracle) and check.status != "reference_fault"
        oracle = ABSENT if unknown else number(check.oracle, telling_digits(check))
        remark = f"{check.implementation} against {check.reference}: {explanation(check)}"
        rows += [
            [
                f"{check.dataset}, {check.method}",
                quantity_label(check.quantity, check.term),
                value_text(check),
                expected_text(check),
                oracle,
                count(finding.checks, mark(finding.checks).tone),
            ],
            [Span(one_line(remark, 700), "remark", _command(run, check.dataset))],
        ]
    blocks: list[Block] = [Table(columns, rows, folded)]
    if rest := len(found[MAX_ROWS:]):
        blocks.append(Paragraph(f"Another {counted(rest, 'finding')}: see checks.csv.", "small"))
    return blocks


def _missing(found: list[Finding]) -> list[Block]:
    checks = (check for finding in found for check in finding.checks)
    columns = [
        Column("Witness"),
        Column("Reason", 3.5),
        Column("Datasets", 2.5),
        Column("Quantities", 2.5),
        Column("Checks", 0.8, "right"),
    ]
    rows: list[list[Cell]] = [
        [
            reference,
            one_line(reason, 600),
            some(check.dataset for check in group),
            some(f"{check.method} {check.quantity}" for check in group),
            count(group),
        ]
        for (reference, reason), group in grouped(checks, lambda c: (c.reference, c.reason)).items()
    ]
    return limited(Table(columns, rows), MAX_ROWS // 3)


def _changes(run: JudgedRun) -> list[Block]:
    if run.evidence.baseline is None:
        return []
    compared = f"Compared with the baseline's {counted(len(run.evidence.baseline.checks), 'check')}"
    changes = run.changes
    tally = ", ".join(f"{n:,} {kind}" for kind, n in Counter(c.kind for c in changes).items())
    columns = [Column("Change", 1.3), Column("Check", 6), Column("Before", 1.2), Column("Now", 1.2)]
    rows: list[list[Cell]] = [
        [Mark(c.kind, "good" if c.kind == "newly passing" else "bad"), c.check, c.before, c.after]
        for c in changes
    ]
    return [
        Paragraph(f"{compared}: {tally or 'no change'}."),
        *limited(Table(columns, rows), MAX_ROWS // 2, "summary.json"),
    ]
