"""One method: its definition, how it fared against each witness, and its published figures."""

import math
import statistics
from collections import Counter
from dataclasses import replace

from concordant.judge.records import Check
from concordant.judge.witnesses import NO_R_ROUTINE
from concordant.report.estimates import published_figures
from concordant.report.figures import PublishedFigure, figures_of, published_table
from concordant.report.marks import count, result
from concordant.report.model import Block, Cell, Column, Heading, Table, facts, limited
from concordant.report.run import JudgedRun, grouped
from concordant.report.statements import ENDINGS, ending, requirements
from concordant.report.text import ABSENT, counted, digit_count
from concordant.spec.method import OWN, Definition

MAX_ROWS = 250


def featured_figures(run: JudgedRun) -> list[Block]:
    blocks: list[Block] = []
    for dataset in run.featured:
        if found := figures_of(run, dataset):
            blocks += [
                Heading(f"The figures published for {dataset.name}"),
                facts(("Study", dataset.declared.title), ("Source", dataset.declared.source)),
                *_figure_table(run, found),
            ]
    return blocks


def method_results(run: JudgedRun, method: Definition) -> list[Block]:
    checks = run.by_method[method.name]
    featured = {dataset.name for dataset in run.featured}
    conventions = "; ".join(f"{c.name} ({c.meaning})" for c in method.conventions)
    is_offered = any(check.implementation != method.owner for check in checks)
    blocks: list[Block] = [
        Heading(f"{method.title} ({method.name})", minor=True),
        facts(
            ("Formula", method.formula),
            ("R's routines", "; ".join(filter(None, (method.r_routine, _origins(checks, method))))),
            ("R has no routine for", _without_r(run, method)),
            # Only another implementation can declare one.
            ("Conventions", conventions if is_offered else ""),
        ),
        _by_witness(run, checks),
    ]
    others = published_figures(run, [check for check in checks if check.dataset not in featured])
    if found := list(others):
        blocks += _figure_table(run, found, f"Show {counted(len(found), 'published figure')}")
    return blocks


def meanings(run: JudgedRun) -> Table:
    """Define the quantities that this run asked for, by requirement."""
    rows: list[list[Cell]] = []
    for method in (method for name, method in run.methods.items() if name in run.asked):
        for label, requirement in requirements(run, method):
            asked = (q for q in requirement.quantities if q.name in run.asked[method.name])
            text = "; ".join(f"{q.name}: {q.meaning}" for q in asked if q.meaning)
            rows += [[label, text]] if text else []
    columns = [Column("Requirement"), Column("Its quantities", 5.5)]
    return Table(columns, rows, "Show what each quantity means")


def _origins(checks: list[Check], method: Definition) -> str:
    origins = Counter(check.origin for check in checks)
    if not origins["routine"] + origins["derived"]:
        return ""
    if method.owner != OWN:
        return "R's numbers are what the user's R function returned"
    return (
        f"{counted(origins['routine'], 'check')} of what a routine returned, and "
        f"{origins['derived']:,} of arithmetic on that"
    )


def _without_r(run: JudgedRun, method: Definition) -> str:
    """Name the quantities on which R had nothing to say."""
    outcomes = (d.outcomes.get("R", {}).get(method.name) for d in run.evidence.datasets)
    asked = [outcome for outcome in outcomes if outcome]
    lacking = {q for each in asked for q, why in each.skipped.items() if why == NO_R_ROUTINE}
    given = {quantity for each in asked for quantity in each.values}
    never, at_times = (
        ", ".join(name for name in method.quantities if name in names)
        for names in (lacking - given, lacking & given)
    )
    return "; ".join(filter(None, (never, at_times and f"on some datasets, {at_times}")))


def _by_witness(run: JudgedRun, checks: list[Check]) -> Table:
    endings = [e for e in ENDINGS if e in ("pass", "fail") or e in map(ending, checks)]
    titles = ("Datasets", *(ENDINGS[each][0] for each in endings), "Median digits")
    columns = [Column("Implementation", 1.8), Column("Witness", 1.2)]
    columns += [*(Column(title, 1.3, "right") for title in titles), Column("Result", 1.1, "center")]
    rows: list[list[Cell]] = []
    groups = grouped(checks, lambda check: (check.implementation, check.reference))
    for name, reference in sorted(groups, key=lambda key: (key[0] == OWN, key)):
        group = groups[name, reference]
        by_ending = grouped(group, ending)
        # A printed figure has only the digits that were printed.
        digits = [c.digits for c in group if not c.printed and math.isfinite(c.digits)]
        rows.append(
            [
                name,
                reference,
                f"{len({check.dataset for check in group}):,}",
                *(count(by_ending.get(each, [])) for each in endings),
                digit_count(statistics.median(digits)) if digits else ABSENT,
                result(group),
            ]
        )
    return Table(columns, rows)


def _figure_table(run: JudgedRun, found: list[PublishedFigure], folded: str = "") -> list[Block]:
    sources = {(check.dataset, check.source): None for check, _ in found}
    order = {source: position for position, source in enumerate(sources)}
    found = sorted(found, key=lambda figure: order[figure[0].dataset, figure[0].source])
    return limited(replace(published_table(run, found, by_source=True), folded=folded), MAX_ROWS)
