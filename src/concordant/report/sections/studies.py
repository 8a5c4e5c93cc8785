"""A user's own study: how it was understood, and its estimates beside the witnesses'."""

import math
from collections import defaultdict
from collections.abc import Iterator

from concordant.judge.reading import NO_SECOND_WITNESS
from concordant.report.estimates import Estimate, headline_estimates, value_of
from concordant.report.file_names import r_script_names
from concordant.report.marks import mark
from concordant.report.model import (
    Block,
    Cell,
    Column,
    Heading,
    Paragraph,
    Plot,
    Table,
    facts,
    limited,
)
from concordant.report.plots.curve import Curve, curve_plot
from concordant.report.plots.forest import Interval, forest_plot
from concordant.report.run import JudgedRun
from concordant.report.text import counted, number
from concordant.spec.evidence import DatasetEvidence
from concordant.spec.method import OWN

MAX_STUDIES, MAX_ESTIMATES, MAX_PLOTTED = 8, 150, 18


def study_line(study: DatasetEvidence) -> str:
    shape = study.description
    if shape is None:
        return f"refused: {study.refusal}"
    if not shape.formula:
        return shape.design
    left_out = sum(shape.left_out.values())
    roles = (f"{role} = {column}" for role, column in shape.role_columns.items())
    subset = shape.subset and f"subset {shape.subset}"
    analysis = "; ".join(filter(None, (shape.formula, subset, *roles, *shape.options)))
    return (
        f"{analysis}; {counted(shape.subjects, 'subject')} in "
        f"{counted(shape.strata, 'stratum', 'strata')} ({shape.design}); "
        f"{counted(left_out, 'row') if left_out else 'no rows'} left out"
    )


def estimates_table(run: JudgedRun, estimates: list[Estimate]) -> Table:
    users = [name for name in run.supplied if any(e.of(name) is not None for e in estimates)]
    methods = [run.methods[estimate.method] for estimate in estimates]
    runners = {
        **{name: name for name in users[:2]},
        **({OWN: OWN} if any(method.owner == OWN for method in methods) else {}),
        "R": "R",
        **({"oracle": "Oracle"} if any(method.oracle != "none" for method in methods) else {}),
    }
    columns = [
        Column("Method", 1.4),
        Column("Quantity", 2.6),
        *(Column(title, 1.4, "right") for title in runners.values()),
        Column("Result", 1, "center"),
    ]
    rows: list[list[Cell]] = [
        [
            e.method,
            e.label,
            *(number(e.of(runner), 8) for runner in runners),
            mark(e.checks),
        ]
        for e in estimates
    ]
    return Table(columns, rows)


def studies(run: JudgedRun) -> list[Block]:
    blocks = [block for study in run.studies[:MAX_STUDIES] for block in _study(run, study)]
    if rest := len(run.studies[MAX_STUDIES:]):
        more = counted(rest, "further study", "further studies")
        blocks.append(Paragraph(f"The estimates of {more} are in checks.csv."))
    return blocks


def _study(run: JudgedRun, study: DatasetEvidence) -> list[Block]:
    blocks: list[Block] = [Heading(f"Study: {study.name}")]
    shape = study.description
    if shape is None:
        return [*blocks, Paragraph(study_line(study))]
    cases = f", of whom {shape.cases:,} are cases" if shape.has_label else ""
    subjects = f"{shape.subjects:,} in {counted(shape.rows, 'row')}{cases}"
    left_out = "; ".join(f"{counted(n, 'row')}: {why}" for why, n in shape.left_out.items())
    warnings = (
        f"{runner}, {method}: {warning}"
        for runner in (*run.gating, "R")
        for method, outcome in study.outcomes.get(runner, {}).items()
        for warning in outcome.warnings
    )
    if not shape.formula:
        blocks.append(
            facts(
                ("Title", study.declared.title),
                ("Data", shape.design),
                ("Warnings", "\n".join([*shape.notes, *warnings])),
            )
        )
        return [
            *blocks,
            *limited(estimates_table(run, headline_estimates(run, study)), MAX_ESTIMATES),
        ]
    blocks.append(
        facts(
            ("Title", study.declared.title),
            ("Formula", shape.formula),
            ("Read as", "; ".join(f"{a} is {b}" for a, b in shape.rewritten.items())),
            ("Subset", shape.subset),
            ("Options", "; ".join(shape.options)),
            ("Design", shape.design),
            ("Subjects", subjects),
            ("Strata", shape.strata_line),
            ("A case is", shape.case_value),
            ("Reference levels", "; ".join(f"{c}: {v}" for c, v in shape.reference_levels.items())),
            ("Other columns", "; ".join(f"{r}: {c}" for r, c in shape.role_columns.items())),
            ("Left out", left_out or "nothing"),
            ("R's reading", _second_reading(study)),
            ("R's script", r_script_names(run.evidence).get(study.name, "")),
            ("Warnings", "\n".join([*shape.notes, *warnings])),
        )
    )
    estimates = headline_estimates(run, study)
    return [
        *blocks,
        *_forest(study, estimates),
        *_curves(run, study),
        *limited(estimates_table(run, estimates), MAX_ESTIMATES),
    ]


def _second_reading(study: DatasetEvidence) -> str:
    reading = study.reading
    if reading is None or not (reading.aspects or reading.failure):
        return "Not compared: R gave none."
    if differing := [f"{each.name}: {each.detail}" for each in reading.aspects if each.differing]:
        return f"It differs from concordant's. {'; '.join(differing)}."
    if reading.failure:
        return f"Not compared: {reading.failure}."
    if reading.unreadable:
        return (
            f"{NO_SECOND_WITNESS.capitalize()}: {reading.unreadable}. From a copy of the cells, R "
            "found the same rows, strata, response, terms and design matrix. The script needs "
            "such a copy, as CSV."
        )
    return "R found the same rows, strata, response, terms and design matrix, cell by cell."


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
            rows[f"{ratio.method}: {ratio.term}" if ratio.term else ratio.method] = intervals
    if not rows:
        return []
    level = study.requests[ratios[0].method].level
    beside = ", beside R's" * any("R" in intervals for intervals in rows.values())
    caption = (
        f"Ratios with {level * 100:g}% limits{beside}. "
        "An arrow is an estimate or a limit at zero or infinity."
    )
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
        value = value_of(ratio.dataset, runner, ratio.method, quantity, ratio.term)
        return math.nan if value is None else value

    low, high = ratio.declared.limits
    return read(ratio.quantity), read(low), read(high)
