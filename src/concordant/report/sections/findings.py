"""Everything that did not simply pass: its values, its cause, and how to see it again."""

from concordant.judge.causes import Cause
from concordant.judge.records import Check
from concordant.report import causes, changes
from concordant.report.findings import (
    Finding,
    Kind,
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
    Paragraph,
    Span,
    Table,
    limited,
)
from concordant.report.r_faults import RCause, r_causes
from concordant.report.run import JudgedRun, grouped, quantity_label
from concordant.report.statements import other_notes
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
_REACH = Column("Datasets", 0.9, "right"), Column("Checks", 0.9, "right")


def all_findings(run: JudgedRun) -> list[Block]:
    of_r = r_causes(run)
    parts = {
        "Why the verdict is not a pass": _bullets(run.judgement.reasons),
        "Failures": _causes(run, run.causes),
        "Incomplete evidence": _missing(findings(run, "unsettled")),
        "Changes from the baseline": _changes(run),
        "Known failures": _bullets(tuple(causes.known_lines(run))),
        "Accepted deviations": _causes(run, run.accepted_causes),
        "Where R is wrong or gives no answer": _r_wrong(run, of_r),
        "Where R stops within its documented tolerance": _r_tolerance(run, of_r),
        "Published figures that are wrong": _errata(run),
        "Comparisons not run": _missing(findings(run, "not run")),
        "Notes": _bullets(tuple(other_notes(run))),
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
    if rest := found[MAX_IN_FULL:]:
        blocks.append(Heading(counted(len(rest), "further cause"), minor=True))
        blocks += limited(causes.cause_table(rest), MAX_ROWS, "summary.json")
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
        Column("Digits agreed", 1.2, "right"),
        Column("Checks of this cause", 1.4, "right"),
    ]
    rows: list[list[Cell]] = []
    for label, checks in list(quantities.items())[:MAX_QUANTITIES]:
        expected = {check.reference: expected_text(check) for check in checks}
        values = [value_text(checks[0]), *(expected.get(name, "") for name in witnesses)]
        digits = ABSENT if checks[0].printed else digit_count(checks[0].digits)
        rows.append([label, *values, digits, "" if rows else count(cause.checks)])
        rows.append([Span(one_line(explanation(checks[0]), 700), "remark")])
    smallest = f". The smallest is {first.dataset}" * (len(cause.datasets) > 1)
    blocks: list[Block] = [
        Heading(one_line(causes.headline(cause)), minor=True),
        Paragraph(one_line(f"On {some(cause.datasets, 8)}{smallest}:")),
        Table(columns, rows),
        *(Paragraph(one_line(line), "small") for line in causes.examples(cause)[1:]),
    ]
    if traceback := causes.traceback(run, cause):
        blocks.append(Paragraph(traceback, "code"))
    if others := list(quantities)[MAX_QUANTITIES:]:
        blocks.append(Paragraph(f"Also {some(others, 12)}: see checks.csv.", "small"))
    return [*blocks, Paragraph(_command(run, first.dataset), "code")]


def _r_wrong(run: JudgedRun, of_r: list[RCause]) -> list[Block]:
    found = [cause for cause in of_r if not cause.is_tolerance]
    if not found:
        return []
    columns = [Column("Cause", 6), Column("Methods", 2.2), *_REACH]
    rows: list[list[Cell]] = []
    for cause in found:
        remark = f"On {some(cause.datasets, 12)}. For example, {cause.example_line}."
        datasets = f"{len(cause.datasets):,}"
        rows.append([cause.title, some(cause.methods), datasets, count(cause.checks, "note")])
        rows.append([Span(one_line(f"{remark} {_declared(run, cause.example)}", 900), "remark")])
    text = "The oracle confirms the implementation's number, so these do not count against it."
    return [Paragraph(text), Table(columns, rows), *_details(run, "reference fault")]


def _declared(run: JudgedRun, check: Check) -> str:
    """Return what the dataset says of this fault of R's."""
    faults = run.datasets[check.dataset].declared.r_faults
    return next((fault.evidence for fault in faults if fault.evidence in check.reason), "")


def _r_tolerance(run: JudgedRun, of_r: list[RCause]) -> list[Block]:
    checks = [check for cause in of_r if cause.is_tolerance for check in cause.checks]
    if not checks:
        return []
    columns = [
        Column("Method", 1.8),
        Column("Where R's routine stops", 5),
        Column("R's fewest correct digits", 1.4, "right"),
        *_REACH,
    ]
    rows: list[list[Cell]] = [
        [
            method,
            run.methods[method].r_tolerance,
            digit_count(min(check.reference_digits for check in group)),
            f"{len({check.dataset for check in group}):,}",
            count(group),
        ]
        for method, group in grouped(checks, lambda check: check.method).items()
    ]
    text = (
        "R finds these numbers by a search that stops once it is close enough. The oracle confirms "
        "the implementation's number, and R's is as close to it as R's own documentation or source "
        "promises. These are not counted as wrong answers."
    )
    return [Paragraph(text), Table(columns, rows), *_details(run, "tolerance")]


def _errata(run: JudgedRun) -> list[Block]:
    text = "The source's figure is wrong, and the oracle confirms the implementation's number."
    found = reference_faults(run, "erratum")
    return [Paragraph(text), *_in_brief(run, found, "Published")] if found else []


def _details(run: JudgedRun, kind: Kind) -> list[Block]:
    """List every such number of a user's study. The corpus has a row for each finding."""
    studies = run.study_names
    found = reference_faults(run, kind)
    columns = [
        Column("Study", 2),
        Column("Method, quantity", 3.6),
        *(Column(title, 1.7, "right") for title in ("Implementation", "R", "Oracle")),
    ]
    rows: list[list[Cell]] = [
        [
            check.dataset,
            f"{check.method} {quantity_label(check.quantity, check.term)}",
            *_three(check),
        ]
        for finding in found
        for check in finding.checks
        if check.dataset in studies
    ]
    blocks = limited(Table(columns, rows), MAX_ROWS // 2)
    if corpus := [finding for finding in found if finding.example.dataset not in studies]:
        label = "Show these dataset by dataset, each with a command that repeats it"
        blocks += _in_brief(run, corpus, "R", label)
    return blocks


def _three(check: Check) -> tuple[str, str, str]:
    return value_text(check), expected_text(check), number(check.oracle, telling_digits(check))


def _in_brief(run: JudgedRun, found: list[Finding], witness: str, folded: str = "") -> list[Block]:
    """One check stands for each finding. What is folded on the page is left out of the PDF."""
    columns = [
        Column("Dataset, method", 4.2),
        Column("Quantity", 2),
        *(Column(title, 1.7, "right") for title in ("Implementation", witness, "Oracle")),
        Column("Checks", 0.8, "right"),
    ]
    rows: list[list[Cell]] = []
    for finding in found[:MAX_ROWS]:
        check = finding.example
        place = f"{check.dataset}, {check.method}", quantity_label(check.quantity, check.term)
        rows += [
            [*place, *_three(check), count(finding.checks, mark(finding.checks).tone)],
            [Span(one_line(explanation(check), 700), "remark", _command(run, check.dataset))],
        ]
    blocks: list[Block] = [Table(columns, rows, folded, 0 if folded else None)]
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
    if not (line := changes.baseline_line(run)):
        return []
    tables = [changes.summary_table(run), changes.full_table(run)] if run.changes else []
    return [Paragraph(f"{line}."), *tables]
