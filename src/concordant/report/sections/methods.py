"""One method: its definition, how it fared against each witness, and its published figures."""

import math
import statistics
from collections import Counter

from concordant.judge.records import Check
from concordant.judge.witnesses import NO_R_ROUTINE
from concordant.report.findings import is_figure
from concordant.report.marks import count, mark
from concordant.report.model import Block, Cell, Column, Heading, Span, Table, facts, limited
from concordant.report.run import STATUSES, JudgedRun, grouped, quantity_label
from concordant.report.text import ABSENT, counted, digit_count, number
from concordant.spec.method import OWN, Definition

MAX_ROWS = 250


def featured_figures(run: JudgedRun) -> list[Block]:
    blocks: list[Block] = []
    for dataset in run.featured:
        if figures := _figures([c for c in run.checks if c.dataset == dataset.name]):
            blocks += [
                Heading(f"The published figures of {dataset.name}"),
                facts(("Study", dataset.declared.title), ("Source", dataset.declared.source)),
                *_figure_table(figures),
            ]
    return blocks


def method_results(run: JudgedRun, method: Definition) -> list[Block]:
    checks = run.by_method[method.name]
    featured = {dataset.name for dataset in run.featured}
    blocks: list[Block] = [
        Heading(f"{method.name}: {method.title}"),
        facts(
            ("Formula", method.formula),
            ("R's routines", method.r_routine),
            ("R's numbers", _origins(checks, method)),
            ("No R routine", _without_r(run, method)),
            ("Conventions", "; ".join(f"{c.name} ({c.meaning})" for c in method.conventions)),
        ),
        _by_witness(checks),
        _definitions(method),
    ]
    if figures := _figures([check for check in checks if check.dataset not in featured]):
        blocks += _figure_table(figures, f"Show {counted(len(figures), 'published figure')}")
    return blocks


def _origins(checks: list[Check], method: Definition) -> str:
    origins = Counter(check.origin for check in checks)
    if not origins["routine"] + origins["derived"]:
        return ""
    if method.owner != OWN:
        return "What the user's R function returned. The scripts in the folder r hold it."
    return (
        f"{counted(origins['routine'], 'check')} of what a routine returned, and "
        f"{origins['derived']:,} of arithmetic on that. The scripts in the folder r show each call."
    )


def _without_r(run: JudgedRun, method: Definition) -> str:
    """Name the quantities on which R had nothing to say."""
    outcomes = (d.outcomes.get("R", {}).get(method.name) for d in run.evidence.datasets)
    asked = [outcome for outcome in outcomes if outcome]
    lacking = {q for each in asked for q, why in each.skipped.items() if why == NO_R_ROUTINE}
    given = {quantity for each in asked for quantity in each.values}
    names = [
        f"{name} (on some datasets)" if name in given else name
        for name in method.quantities
        if name in lacking
    ]
    return f"{', '.join(names)}. R is no witness to these." if names else ""


def _by_witness(checks: list[Check]) -> Table:
    titles = ("Datasets", "Passed", "Failed", "Ref. faults", "Not run", "Median digits")
    columns = [Column("Implementation", 1.8), Column("Witness", 1.2)]
    columns += [*(Column(title, 1.1, "right") for title in titles), Column("Result", 1.1, "center")]
    rows: list[list[Cell]] = []
    groups = grouped(checks, lambda check: (check.implementation, check.reference))
    for (name, reference), group in sorted(groups.items()):
        # A printed figure has only the digits that were printed.
        digits = [c.digits for c in group if not c.printed and math.isfinite(c.digits)]
        rows.append(
            [
                name,
                reference,
                f"{len({check.dataset for check in group}):,}",
                *(count([c for c in group if c.status == status]) for status in STATUSES),
                digit_count(statistics.median(digits)) if digits else ABSENT,
                mark(group),
            ]
        )
    return Table(columns, rows)


def _definitions(method: Definition) -> Table:
    rows: list[list[Cell]] = [
        [
            f"{method.name}.{n}",
            "; ".join(f"{q.name}: {q.meaning}" for q in requirement.quantities if not q.is_copy)
            or requirement.text,
        ]
        for n, requirement in enumerate(method.requirements, 1)
    ]
    columns = [Column("Requirement"), Column("Its quantities", 5.5)]
    return Table(columns, rows, "Show what each quantity means")


def _figures(checks: list[Check]) -> list[Check]:
    return [check for check in checks if is_figure(check) and check.implementation == OWN]


def _figure_table(figures: list[Check], folded: str = "") -> list[Block]:
    columns = [
        Column("Method", 2),
        Column("Quantity", 4),
        Column("Printed", 1.6, "right"),
        Column(OWN, 1.8, "right"),
        Column("Result", 1, "center"),
    ]
    rows: list[list[Cell]] = []
    for (dataset, source), group in grouped(figures, lambda c: (c.dataset, c.source)).items():
        rows.append([Span(f"{dataset}: {source}" if source else dataset, "title")])
        rows += (
            [
                check.method,
                quantity_label(check.quantity, check.term),
                check.printed,
                number(check.value, 10),
                mark([check]),
            ]
            for check in group
        )
    return limited(Table(columns, rows, folded), MAX_ROWS)
