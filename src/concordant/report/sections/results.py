"""The results: the user's studies, an overview, then each method."""

from concordant.judge.identities import THEOREM
from concordant.report.ladder import ladder_section
from concordant.report.marks import LEGEND, count, mark
from concordant.report.model import (
    Block,
    Cell,
    Column,
    Heading,
    Mark,
    Paragraph,
    Plot,
    Table,
    limited,
)
from concordant.report.plots.digits import digits_plot
from concordant.report.plots.theorem import theorem_plot
from concordant.report.run import JudgedRun, grouped
from concordant.report.sections.methods import featured_figures, method_results
from concordant.report.sections.studies import studies
from concordant.report.text import ABSENT, counted, digit_count, number
from concordant.spec.method import OWN

MAX_DATASETS, MAX_PLOTTED = 400, 56


def results(run: JudgedRun) -> list[Block]:
    blocks = [*studies(run), *_overview(run), *featured_figures(run), *_scoreboard(run)]
    blocks += ladder_section(run)
    for name, method in run.methods.items():
        blocks += method_results(run, method) if name in run.by_method else []
    return [*blocks, *_identities(run), *_theorem(run)]


def _overview(run: JudgedRun) -> list[Block]:
    """A dataset that must be refused has no method: its one check is on the input."""
    methods = [name for name in (*run.methods, "input") if name in run.by_method]
    columns = [
        Column("Dataset", 4.4),
        *(Column(m.replace("_", " "), 1.1, "center") for m in methods),
    ]
    rows: list[list[Cell]] = []
    for dataset in (name for name, each in run.datasets.items() if not each.height):
        cells = ((method, run.cells.get((dataset, method))) for method in methods)
        marks = (mark(c) if c else "" for _, c in cells)
        rows.append([dataset, *marks])
    return [
        Heading("Datasets by method"),
        Paragraph(
            f"{LEGEND} An empty cell is a method that does not apply or was not asked for.", "small"
        ),
        *limited(Table(columns, rows), MAX_DATASETS),
    ]


def _scoreboard(run: JudgedRun) -> list[Block]:
    order = list(run.methods)
    scores = sorted(run.judgement.scores, key=lambda score: order.index(score.method))
    if not scores:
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
        "and the line runs to the worst. An ill-conditioned dataset can pass below the criterion "
        "(section 3)."
    )
    note = (
        "A dataset is right if every quantity given for it is. Implementations give different "
        "quantities, so the seconds are not a benchmark."
    )
    return [
        Heading("Correct digits and scoreboard"),
        Plot(digits_plot(scores[:MAX_PLOTTED], run.evidence.criteria), caption),
        Table(columns, rows, "" if run.surveyed else "Show the scoreboard"),
        Paragraph(note, "small"),
    ]


def _identities(run: JudgedRun) -> list[Block]:
    checks = (c for c in run.checks if c.reference == "identity" and c.dataset in run.datasets)
    rows: list[list[Cell]] = []
    for name, group in grouped(checks, lambda check: check.source).items():
        digits = [check.digits for check in group if check.status != "not_run"]
        datasets = len({check.dataset for check in group})
        worst = digit_count(min(digits)) if digits else ABSENT
        result = mark(group)
        rows.append([name, f"{datasets:,}", count(group), worst, result])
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
        result: Mark = mark([check])
        sizes = (f"{panel.delta:g}", f"{panel.pairs:,}", f"{panel.replicates:,}")
        rows.append([*sizes, number(panel.distance, 3), number(panel.allowed, 3), result])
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
