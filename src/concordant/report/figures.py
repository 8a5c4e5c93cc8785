"""Printed figures beside the computed numbers: those that a source published, or a user gave."""

from collections.abc import Iterable
from itertools import groupby

from concordant.judge.records import Check
from concordant.report.estimates import Estimate, published_figures, submitted_figures
from concordant.report.findings import explanation, kind_of
from concordant.report.marks import mark
from concordant.report.model import Cell, Column, Mark, Span, Table, Tone
from concordant.report.run import JudgedRun
from concordant.report.text import number, one_line
from concordant.spec.evidence import DatasetEvidence
from concordant.spec.method import OWN

SIGNIFICANT = 7
MEANING = Column("Meaning", 3.4)
PublishedFigure = tuple[Check, Estimate]


def figures_of(run: JudgedRun, dataset: DatasetEvidence) -> list[PublishedFigure]:
    cells = (run.cells.get((dataset.name, method), []) for method in dataset.requests)
    return [figure for checks in cells for figure in published_figures(run, checks)]


def leading_figures(run: JudgedRun, dataset: DatasetEvidence) -> list[PublishedFigure]:
    """Choose the featured method's main figures, and one of each other method's."""
    chosen: dict[tuple[str, str], PublishedFigure] = {}
    for figure in figures_of(run, dataset):
        check, estimate = figure
        if estimate.declared.headline or check.status != "pass":
            stands_alone = estimate.method.featured or check.status != "pass"
            chosen.setdefault((check.method, estimate.label * stands_alone), figure)
    return sorted(chosen.values(), key=lambda figure: not figure[1].method.featured)


def published_table(run: JudgedRun, figures: list[PublishedFigure], *, by_source: bool) -> Table:
    """With other implementations, each has its own result, and concordant's shows only if bad."""
    owners = list(dict.fromkeys(estimate.method.owner for _, estimate in figures))
    others = [
        name
        for name in run.supplied
        if name in run.plug_ins or any(e.checks_of(name) for _, e in figures)
        if name not in owners
    ]
    own = owners[0] if len(owners) == 1 else "Computed"
    columns = [
        Column("Method, quantity", 4.2 if by_source else 5.6),
        Column("Printed", 1.3, "right"),
        *(Column(one_line(name, 30), 2.3, "right") for name in others),
        *(Column(title, 1.5, "right") for title in (own, run.r_label, "Oracle")),
        *[Column("Result", 1.5, "center")] * (not others),
    ]
    rows: list[list[Cell]] = []
    place = None
    for check, estimate in figures:
        if by_source and place != (check.dataset, check.source):
            place = check.dataset, check.source
            rows.append([Span(": ".join(filter(None, place)), "title")])
        value: Cell = number(check.value, SIGNIFICANT)
        result, in_words = mark([check]), f"{estimate.method.title}: {estimate.in_words}"
        if others and check.status != "pass":
            value = Mark(f"{value}  {result.text}", result.tone, [check])
        rows.append(
            [
                f"{check.method} {estimate.label}" if by_source else in_words,
                check.printed,
                *(_with_result(estimate, name) for name in others),
                value,
                *_witnesses(estimate),
                *[result] * (not others),
            ]
        )
    return Table(columns, rows)


def _with_result(estimate: Estimate, name: str) -> Mark:
    checks = [c for c in estimate.checks_of(name) if c.status != "reference_fault"]
    if not checks:
        return Mark("not given", "quiet")
    result = mark(checks)
    return Mark(f"{number(estimate.of(name), SIGNIFICANT)}  {result.text}", result.tone, checks)


def _witnesses(estimate: Estimate) -> Iterable[str]:
    values = (number(estimate.of(witness), SIGNIFICANT) for witness in ("R", "oracle"))
    return ("no answer" if text == "NaN" else text for text in values)


def verdict_on(checks: list[Check]) -> Mark:
    """Say whether a submitted figure is right."""
    kinds = {kind_of(check) for check in checks}
    verdicts: list[tuple[bool, str, Tone]] = [
        ("failure" in kinds, "WRONG", "bad"),
        ("accepted" in kinds, "wrong: accepted", "warn"),
        ("unsettled" in kinds or all(c.status == "not_run" for c in checks), "not judged", "warn"),
        (True, "right", "good"),
    ]
    return next(Mark(text, tone, checks) for holds, text, tone in verdicts if holds)


def submitted_table(run: JudgedRun, name: str, most: int | None = None) -> Table:
    """List a table of results, figure by figure. If it is cut short, those not right come first."""
    figures = submitted_figures(run, name)
    if most is not None and len(figures) > most:
        figures = sorted(figures, key=lambda each: verdict_on(each[2]).tone == "good")[:most]
    is_one_dataset = len({estimate.dataset.name for _, estimate, _ in figures}) == 1
    columns = [
        Column("Method, quantity", 3.8),
        MEANING,
        *(Column(title, 1.5, "right") for title in ("Submitted", OWN, run.r_label, "Oracle")),
        Column("Verdict", 1.3, "center"),
    ]
    rows: list[list[Cell]] = []
    for dataset, group in groupby(figures, lambda each: each[1].dataset.name):
        if not (is_one_dataset and len(run.datasets) == 1):
            rows.append([Span(dataset, "title")])
        for text, estimate, checks in group:
            label, verdict = f"{estimate.method.name} {estimate.label}", verdict_on(checks)
            computed = number(estimate.of(OWN), SIGNIFICANT), *_witnesses(estimate)
            rows.append([label, estimate.in_words, text, *computed, verdict])
            # Values side by side explain a plain difference.
            unplain = (c for c in checks if c.status != "pass" and (c.diagnosis or not c.printed))
            if verdict.tone != "good" and (check := next(unplain, None)):
                rows.append([Span(one_line(check.diagnosis or explanation(check)), "remark")])
    return Table(columns, rows)
