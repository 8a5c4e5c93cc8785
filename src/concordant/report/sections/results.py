"""The results: the user's studies, an overview, then each method."""

from collections.abc import Callable
from dataclasses import replace

from concordant.judge.identities import THEOREM
from concordant.judge.records import Check
from concordant.report.figures import submitted_table
from concordant.report.ladder import ladder_section
from concordant.report.marks import count, legend, mark, result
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
    limited,
)
from concordant.report.plots.digits import digits_plot
from concordant.report.plots.theorem import theorem_plot
from concordant.report.run import JudgedRun, grouped
from concordant.report.sections.methods import featured_figures, meanings, method_results
from concordant.report.sections.studies import studies
from concordant.report.standing import not_offered, offers, standing_table, standings
from concordant.report.text import ABSENT, counted, digit_count, number
from concordant.spec.evidence import DatasetEvidence
from concordant.spec.method import OWN

MAX_DATASETS, MAX_PLOTTED, MAX_SUBMITTED = 400, 56, 2000
MAX_OPEN_ROWS, MAX_PRINTED_METHODS = 20, 8


def results(run: JudgedRun) -> list[Block]:
    blocks = [block for name in run.tables for block in _submitted(run, name)]
    blocks = [*studies(run), *blocks]
    blocks += [block for name in run.plug_ins for block in _implementation(run, name)]
    blocks += [*ladder_section(run), *featured_figures(run), *_standing(run), *_scoreboard(run)]
    if used := [method for name, method in run.methods.items() if name in run.by_method]:
        blocks.append(Heading("Each method"))
        blocks += [block for method in used for block in method_results(run, method)]
    if (table := meanings(run)).rows:
        blocks += [Heading("Quantities"), table]
    return [*blocks, *_identities(run), *_theorem(run)]


def _submitted(run: JudgedRun, name: str) -> list[Block]:
    text = (
        "A figure is right if the correct value, rounded to the digits submitted, gives it. "
        "A bound such as <.0001 is right if the correct value is within it."
    )
    table = limited(submitted_table(run, name), MAX_SUBMITTED)
    return [Heading(f"Every figure submitted in {name}"), Paragraph(text), *table]


def _implementation(run: JudgedRun, name: str) -> list[Block]:
    """Show only this implementation's checks, and only the methods that it has."""
    methods = [offer.method.name for offer in offers(run, name)]
    absent = not_offered(run, name)
    blocks: list[Block] = [Heading(f"{name}, dataset by dataset")]
    if absent:
        blocks.append(Paragraph(f"{name} does not offer {', '.join(absent)}."))
    return [*blocks, *_grid(run, name, methods, result)]


def _standing(run: JudgedRun) -> list[Block]:
    if not (found := standings(run)) or len(run.datasets) < 2:
        return []
    # A dataset that must be refused has no method: its one check is on the input.
    methods = [*(each.method.name for each in found), *["input"] * ("input" in run.by_method)]
    label = "Show the counts of datasets that the summary pictures" * run.leads_with_corpus
    table = replace(standing_table(found), folded=label, printed_rows=0 if label else None)
    return [Heading(f"{OWN}, dataset by dataset"), table, *_grid(run, OWN, methods, mark)]


def _grid(
    run: JudgedRun, name: str, methods: list[str], judged: Callable[[list[Check]], Mark]
) -> list[Block]:
    """Lay out datasets by method, those that did not pass first. Only those are printed."""

    def cell(dataset: DatasetEvidence, method: str) -> Cell:
        checks = [c for c in run.cells.get((dataset.name, method), ()) if c.implementation == name]
        if checks:
            return judged(checks)
        outcome = dataset.outcomes.get(name, {}).get(method)
        if outcome is None:
            return ""
        return Mark("declined" if outcome.state == "not_provided" else "not judged", "quiet")

    def is_fine(row: list[Cell]) -> bool:
        return not any(isinstance(each, Mark) and each.tone in ("bad", "warn") for each in row)

    rows: list[list[Cell]] = [
        [dataset.name, *cells]
        for dataset in run.datasets.values()
        if not dataset.height and any(cells := [cell(dataset, method) for method in methods])
    ]
    if not rows:
        return []
    rows.sort(key=is_fine)
    titles = (Column(method.replace("_", " "), 1.1, "center") for method in methods)
    label = f"Show all {len(rows):,} datasets by method" if len(rows) > MAX_OPEN_ROWS else ""
    printed = sum(not is_fine(row) for row in rows) if label else None
    if len(methods) > MAX_PRINTED_METHODS:
        label, printed = label or "Show the datasets by method", 0
    empty = " An empty cell is a method that does not apply or was not asked for."
    rows.insert(0, [Span(legend(rows) + empty, "title")])
    table = Table([Column("Dataset", 4.4), *titles], rows, label, printed and printed + 1)
    return limited(table, MAX_DATASETS)


def _scoreboard(run: JudgedRun) -> list[Block]:
    order = list(run.methods)
    scores = sorted(run.judgement.scores, key=lambda score: order.index(score.method))
    # For a study alone, the digits are in each method's own table.
    if not scores or not (run.has_corpus or run.plug_ins or run.surveyed):
        return []
    titles = ("Datasets right", "Median digits", "Worst digits", "Seconds")
    columns = [
        Column("Method", 1.3),
        Column("Implementation", 2),
        *(Column(t, 1, "right") for t in titles),
    ]
    rows: list[list[Cell]] = [
        [
            score.method,
            score.implementation + (" (surveyed)" if score.implementation in run.surveyed else ""),
            f"{score.right:,} of {score.datasets:,}",
            digit_count(score.median_digits),
            digit_count(score.worst_digits),
            f"{score.seconds:.3f}" if score.seconds >= 0 else ABSENT,
        ]
        for score in scores
    ]
    caption = (
        "A dataset counts at its least accurate quantity. The marker is the median dataset, "
        "and the line runs to the worst. A dataset that magnifies rounding errors can pass below "
        "the criterion, as Acceptance criteria explains."
    )
    criteria = run.evidence.criteria
    own = criteria.study_digits if run.studies and not run.has_corpus else criteria.oracle_digits
    is_others = bool(run.surveyed or run.plug_ins)
    note = (
        "A dataset is right if every quantity given for it has the digits required, which R can "
        "miss within its documented tolerance. Implementations give different quantities, so the "
        "seconds are not a benchmark."
    )
    return [
        Heading("Correct digits and scoreboard"),
        Plot(digits_plot(scores[:MAX_PLOTTED], criteria.digits, own), caption),
        Table(
            columns, rows, *(("", None) if is_others else ("Show the same figures as a table", 0))
        ),
        *[Paragraph(note, "small")] * is_others,
    ]


def _identities(run: JudgedRun) -> list[Block]:
    checks = (c for c in run.checks if c.reference == "identity" and c.dataset in run.datasets)
    rows: list[list[Cell]] = []
    for name, group in grouped(checks, lambda check: check.source).items():
        digits = [check.digits for check in group if check.status != "not_run"]
        datasets = len({check.dataset for check in group})
        worst = digit_count(min(digits)) if digits else ABSENT
        rows.append([name, f"{datasets:,}", count(group), worst, mark(group)])
    if not rows:
        return []
    counts = (Column(title, 1, "right") for title in ("Datasets", "Checks", "Worst digits"))
    return [
        Heading("Identities"),
        Paragraph(
            f"Results that must be equal in theory. One side is {OWN}'s, and the other is "
            f"{OWN}'s or R's."
        ),
        Table([Column("Identity", 6), *counts, Column("Result", 1, "center")], rows),
    ]


def _theorem(run: JudgedRun) -> list[Block]:
    simulations = run.evidence.simulations
    if not simulations:
        return []
    checks = [c for c in run.checks if c.dataset == THEOREM and c.reference == "identity"]
    titles = ("δ", "Pairs", "Replicates", "Kolmogorov distance", "Allowed")
    rows: list[list[Cell]] = []
    for panel, check in zip(simulations, checks, strict=True):
        sizes = (f"{panel.delta:g}", f"{panel.pairs:,}", f"{panel.replicates:,}")
        rows.append([*sizes, number(panel.distance, 3), number(panel.allowed, 3), mark([check])])
    return [
        Heading("Theorem 1 and Figure 1"),
        Paragraph(
            "Balazard's Theorem 1: on n pairs whose mean difference is δ/√n, n times the "
            "difference between the conditional score statistic and Hotelling's T² tends in "
            "distribution to K = Q (1 − Q). For one predictor of unit variance Q = (δ + V)², with "
            f"V standard normal. Both statistics are {OWN}'s, on seeded samples."
        ),
        Plot(
            theorem_plot(simulations),
            f"Figure 1. Distribution functions of the simulated statistic and of K, for "
            f"{counted(len(simulations), 'value')} of δ.",
        ),
        Table([*(Column(t, 1, "right") for t in titles), Column("Result", 1, "center")], rows),
    ]
