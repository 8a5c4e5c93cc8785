"""Where each method stands, dataset by dataset: concordant's, and those of a user's code."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from concordant.judge.records import Check
from concordant.report.findings import is_figure, kind_of
from concordant.report.marks import result
from concordant.report.model import Cell, Column, Mark, Table, Tone
from concordant.report.run import JudgedRun, grouped, witnessed
from concordant.report.text import ABSENT
from concordant.spec.method import OWN, Definition

# How a dataset can stand, gravest first, after the kind of check that puts it there.
STANDINGS = {
    "failure": "failed",
    "unsettled": "incomplete",
    "reference fault": "R at fault",
    "tolerance": "R within tolerance",
    "pass": "R agrees",
    "not run": "not compared with R",
}
SURVEY_TITLE = "Datasets on which every number given meets the criteria, against the oracle"
TONES: dict[str, Tone] = {"failure": "bad", "unsettled": "warn", "reference fault": "note"}


@dataclass(frozen=True)
class Standing:
    """One of concordant's methods over all the datasets."""

    method: Definition
    result: Mark
    datasets: Counter[str]  # by a key of STANDINGS
    figures: list[Check]


def standings(run: JudgedRun) -> list[Standing]:
    found = []
    for name, method in run.methods.items():
        own = [check for check in run.by_method.get(name, ()) if check.implementation == OWN]
        by_dataset = grouped(own, lambda check: check.dataset)
        if datasets := Counter(_standing(by_dataset[d]) for d in by_dataset if d in run.datasets):
            found.append(Standing(method, result(own), datasets, list(filter(is_figure, own))))
    return found


def _standing(checks: list[Check]) -> str:
    kinds = {kind_of(c) for c in checks if c.status != "pass"} | {
        "pass" for c in checks if c.status == "pass" and c.is_against_r
    }
    return next((kind for kind in STANDINGS if kind in kinds), "not run")


def standing_table(found: list[Standing]) -> Table:
    """Count each method's datasets by how they stand."""
    kinds = [kind for kind in STANDINGS if any(each.datasets[kind] for each in found)]
    kinds.sort(key=lambda kind: kind != "pass")
    columns = [
        Column("Method", 2),
        Column("Result", 1, "center"),
        Column("Datasets", 1, "right"),
        *(Column(STANDINGS[k][0].upper() + STANDINGS[k][1:], 1.4, "right") for k in kinds),
    ]
    rows: list[list[Cell]] = [
        [
            each.method.name,
            each.result,
            f"{each.datasets.total():,}",
            *(_tally(each.datasets[kind], TONES.get(kind, "")) for kind in kinds),
        ]
        for each in found
    ]
    return Table(columns, rows)


def _tally(datasets: int, tone: Tone = "") -> Mark:
    return Mark(f"{datasets:,}", tone if datasets else "")


def survey_table(run: JudgedRun) -> Table:
    """Count the datasets that each surveyed library gets right, beside concordant."""
    scores = {(score.method, score.implementation): score for score in run.judgement.scores}
    names = [*run.surveyed, OWN]

    def cell(method: str, name: str) -> str:
        score = scores.get((method, name))
        return f"{score.right:,} of {score.datasets:,}" if score else ABSENT

    rows: list[list[Cell]] = [
        [method, *(cell(method, name) for name in names)]
        for method in run.methods
        if any((method, name) in scores for name in run.surveyed)
    ]
    return Table([Column("Method", 1.4), *(Column(name, 1, "right") for name in names)], rows)


@dataclass(frozen=True)
class Offer:
    """What a user's implementation gave for one method."""

    method: Definition
    result: Mark
    right: list[str]  # datasets
    wrong: list[str]  # accepted or not
    unjudged: list[str]
    declined: int
    quantities: tuple[int, int]  # those judged, and those that were asked for


def offers(run: JudgedRun, name: str) -> Iterator[Offer]:
    """Yield the methods that an implementation has. The ladder's studies count as datasets."""
    covered = {c.method: c for c in run.judgement.coverage if c.implementation == name}
    for method in run.methods.values():
        own = [c for c in run.by_method.get(method.name, ()) if c.implementation == name]
        coverage = covered.get(method.name)
        if not (own or coverage):
            continue
        by_tone: dict[Tone, list[str]] = {"good": [], "bad": [], "warn": []}
        for dataset, checks in grouped(own, lambda check: check.dataset).items():
            is_wrong = any(check.status == "fail" for check in checks)
            is_right = result(checks).tone == "good"
            by_tone["bad" if is_wrong else "good" if is_right else "warn"].append(dataset)
        overall = result(own)
        is_thin = coverage and (coverage.declines_most or coverage.lacks_main)
        if is_thin and overall.tone in ("good", "quiet"):
            overall = Mark("too little", "warn", own)
        judged, asked = witnessed(own), run.asked.get(method.name, set())
        quantities = len(judged & asked), len(asked)
        declined = len(coverage.declined) if coverage else 0
        right, wrong, unjudged = by_tone.values()
        yield Offer(method, overall, right, wrong, unjudged, declined, quantities)


def coverage_table(run: JudgedRun, name: str) -> Table:
    found = list(offers(run, name))
    counts: dict[str, Callable[[Offer], Cell]] = {
        "Datasets right": lambda each: _tally(len(each.right)),
        "Wrong": lambda each: _tally(len(each.wrong), each.result.tone),
        "Not judged": lambda each: _tally(len(each.unjudged), "warn"),
        "Declined": lambda each: f"{each.declined:,}",
        "Quantities given": lambda each: "{} of {}".format(*each.quantities),
    }
    if not any(each.unjudged for each in found):
        del counts["Not judged"]
    columns = [
        Column("Method", 1.8),
        Column("Result", 1.2, "center"),
        *(Column(title, 1.3, "right") for title in counts),
    ]
    rows: list[list[Cell]] = [
        [each.method.name, each.result, *(cell(each) for cell in counts.values())] for each in found
    ]
    return Table(columns, rows)


def not_offered(run: JudgedRun, name: str) -> list[str]:
    """Name the methods that were run and that an implementation does not have."""
    offered = {each.method.name for each in offers(run, name)}
    asked = (method.name for method in run.methods_asked_of(name) if method.name in run.asked)
    return [method for method in asked if method not in offered]
