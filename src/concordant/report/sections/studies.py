"""A user's own study: how it was understood, and its estimates beside the witnesses'."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from concordant.report.estimates import Estimate, headline_estimates, paper_lines, value_of
from concordant.report.file_names import r_script_names
from concordant.report.marks import mark
from concordant.report.model import (
    Block,
    Cell,
    Column,
    Heading,
    Mark,
    Paragraph,
    Plot,
    Span,
    Table,
    facts,
    limited,
)
from concordant.report.paper import paper_table
from concordant.report.plots.curve import Curve, curve_plot
from concordant.report.plots.forest import Interval, forest_plot
from concordant.report.reading import r_calls, reading_facts, warnings
from concordant.report.run import JudgedRun
from concordant.report.text import counted, number, one_line, some
from concordant.spec.evidence import DatasetEvidence
from concordant.spec.method import OWN

MAX_STUDIES, MAX_ESTIMATES, MAX_PLOTTED = 8, 150, 18
MAX_LINES_IN_SUMMARY, MAX_CALLS_IN_SUMMARY = 12, 3


def studies(run: JudgedRun) -> list[Block]:
    blocks = [block for study in run.studies[:MAX_STUDIES] for block in _study(run, study)]
    if rest := len(run.studies[MAX_STUDIES:]):
        more = counted(rest, "further study", "further studies")
        blocks.append(Paragraph(f"The estimates of {more} are in checks.csv."))
    return blocks


def calls_in_r(run: JudgedRun, study: DatasetEvidence, calls: list[str]) -> list[Block]:
    """Show some of R's calls, and how to run them all again."""
    script = r_script_names(run.evidence).get(study.name)
    again = (
        f"The whole script is {script}. Rscript, given it and the data file, prints R's numbers."
    )
    blocks: list[Block] = [Paragraph("\n".join(calls), "code")] if calls else []
    blocks += [Paragraph(again, "small")] if script else []
    return [Heading("What R ran", minor=True), *blocks] if blocks else []


def _study(run: JudgedRun, study: DatasetEvidence) -> list[Block]:
    """Where the study is the only one, leave out what the summary has already shown."""
    is_alone = len(run.studies) == 1
    blocks: list[Block] = [Heading(f"Study: {study.name}")]
    declared = study.declared
    about = ("Title", declared.title), ("Source", declared.source), ("Notes", declared.notes)
    warned = (
        f"{runner}, {line}" for runner in (*run.gating, "R") for line in warnings(study, runner)
    )
    blocks.append(facts(*about, ("File's SHA-256", study.sha256), ("Warnings", "\n".join(warned))))
    lines, estimates = paper_lines(run, study), headline_estimates(run, study)
    if len(lines) > (MAX_LINES_IN_SUMMARY if is_alone else 0):
        blocks += limited(paper_table(run, lines), MAX_ESTIMATES)
    if not is_alone:
        blocks.append(reading_facts(study))
    blocks += [*_forest(study, estimates), *_curves(run, study)]
    if estimates:
        blocks.append(Heading("The main numbers in full", minor=True))
        blocks += limited(_estimates_table(run, estimates), MAX_ESTIMATES)
    if not is_alone or r_calls(study) != r_calls(study, 1)[:MAX_CALLS_IN_SUMMARY]:
        blocks += calls_in_r(run, study, r_calls(study))
    return blocks


def _estimates_table(run: JudgedRun, estimates: list[Estimate]) -> Table:
    code = (name for name in run.gating if name not in run.tables)
    shown = [name for name in code if any(e.checks_of(name) for e in estimates)]
    witnesses = ["R", *["oracle"] * any(e.method.oracle != "none" for e in estimates)]
    columns = [
        Column("Quantity", 2.6),
        *(Column(one_line(name, 30), 1.5, "right") for name in shown),
        *(Column(name.capitalize(), 1.5, "right") for name in witnesses),
        Column("Result", 1.1, "center"),
    ]
    rows: list[list[Cell]] = []
    for place, group in groupby(estimates, lambda e: (e.method.name, e.term)):
        rows.append([Span(": ".join(filter(None, place)), "title")])
        rows += (
            [
                e.declared.name,
                *(number(e.of(runner), 8) for runner in (*shown, *witnesses)),
                _result(e, shown),
            ]
            for e in group
        )
    return Table(columns, rows)


def _result(estimate: Estimate, shown: list[str]) -> Mark:
    """A pass must not be read as that of a user's implementation that gave no number."""
    result = mark([check for name in shown for check in estimate.checks_of(name)])
    given = [name for name in shown if estimate.checks_of(name)]
    if result.tone == "good" and len(given) < len(shown):
        return replace(result, text=one_line(f"only {some(given, 1)}", 30), tone="quiet")
    return result


def _forest(study: DatasetEvidence, estimates: list[Estimate]) -> list[Block]:
    ratios = [
        estimate
        for estimate in estimates
        if estimate.declared.kind == "ratio" and estimate.declared.limits
    ]
    rows: dict[str, dict[str, Interval]] = {}
    for ratio in ratios[:MAX_PLOTTED]:
        intervals = {
            runner: _interval(ratio, runner)
            for runner in (OWN, "R")
            if ratio.of(runner) is not None
        }
        if intervals:
            is_one_method = all(other.method is ratio.method for other in ratios)
            label = filter(None, (ratio.method.name * (not is_one_method), ratio.term))
            rows[": ".join(label) or ratio.method.name] = intervals
    if not rows:
        return []
    level = study.requests[ratios[0].method.name].level
    beside = ", beside R's" * any("R" in intervals for intervals in rows.values())
    caption = f"Ratios with {level * 100:g}% limits{beside}."
    if any(v in (0, math.inf) for row in rows.values() for each in row.values() for v in each):
        caption += " An arrow is an estimate or a limit at zero or infinity."
    if len(ratios) > MAX_PLOTTED:
        caption += f" The first {MAX_PLOTTED} of {len(ratios):,} are drawn."
    return [Plot(forest_plot(rows), caption)]


def _curves(run: JudgedRun, study: DatasetEvidence) -> Iterator[Block]:
    """Draw each ratio that is given, with limits, at points such as "age = 40"."""
    for method, request in study.requests.items():
        declared = map(run.methods[method].quantities.__getitem__, request.quantities)
        for quantity in (q for q in declared if q.per == "point" and q.limits and not q.is_copy):
            plots: dict[str, dict[str, Curve]] = defaultdict(lambda: defaultdict(dict))
            for runner in (OWN, "R"):
                for point in request.names(quantity):
                    names = quantity.name, *quantity.limits
                    ratio, low, high = (value_of(study, runner, method, n, point) for n in names)
                    if not (ratio is None or low is None or high is None or math.isnan(ratio)):
                        column, _, value = point.rpartition(" = ")
                        plots[column][runner][float(value)] = ratio, low, high
            for column, curves in plots.items():
                if drawn := {title: curve for title, curve in curves.items() if len(curve) > 1}:
                    caption = (
                        f"{column}: {quantity.meaning}, with {request.level * 100:g}% limits, from "
                        f"{' and '.join(drawn)}. Anything that it interacts with is at zero or at "
                        "its reference level."
                    )
                    yield Plot(curve_plot(column, drawn), caption)


def _interval(ratio: Estimate, runner: str) -> Interval:
    def read(quantity: str) -> float:
        value = value_of(ratio.dataset, runner, ratio.method.name, quantity, ratio.term)
        return math.nan if value is None else value

    low, high = ratio.declared.limits
    return read(ratio.declared.name), read(low), read(high)
