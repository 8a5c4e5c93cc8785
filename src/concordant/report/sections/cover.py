"""The page that is signed. Every list on it is cut short, and points to where it continues."""

from collections import Counter

from concordant import __version__
from concordant.report.causes import headline
from concordant.report.estimates import headline_estimates
from concordant.report.findings import reference_faults
from concordant.report.marks import VERDICT_TONES, count
from concordant.report.model import (
    Banner,
    Block,
    Bullets,
    Cell,
    Column,
    Heading,
    Mark,
    Paragraph,
    Signatures,
    Table,
    Tone,
    facts,
)
from concordant.report.run import STATUSES, JudgedRun, grouped
from concordant.report.sections.studies import estimates_table, study_line
from concordant.report.statements import (
    VERDICT_MEANINGS,
    count_line,
    coverage_lines,
    not_covered,
    planted_line,
)
from concordant.report.text import counted, first_lines, one_line, sentence, some
from concordant.spec.method import OWN

MAX_ITEMS, MAX_ESTIMATES = 4, 6
_KINDS = {
    "user": ("study supplied for this run", "studies supplied for this run"),
    "real": ("real dataset", ""),
    "hard": ("hard case", ""),
    "generated": ("generated dataset", ""),
}
_TONES: dict[str, Tone] = {"fail": "bad", "reference_fault": "note"}


def cover(run: JudgedRun) -> list[Block]:
    judgement = run.judgement
    failures = list(map(headline, run.causes))
    departures = list(judgement.departures) or ["None."]
    return [
        _banner(run),
        *_list("Failures", failures, "section 2"),
        *_study(run),
        Heading("What was checked", minor=True),
        _scope(run),
        _counts(run),
        *_list("Beside the verdict", _beside(run), "section 2"),
        *_list("Departures from the default criteria", departures, "section 3"),
        *_list("Not covered", not_covered(run) or ["Nothing that section 4 lists."], "section 4"),
        Paragraph(
            "This report is evidence for a validation, not the validation. "
            "Section 8 states its limits.",
            "small",
        ),
        Signatures(),
    ]


def _banner(run: JudgedRun) -> Banner:
    verdict = run.judgement.verdict
    reasons = first_lines(run.judgement.reasons, 3, "section 2")
    reach = list(coverage_lines(run))
    return Banner(
        Mark(f"Verdict: {verdict.upper()}", VERDICT_TONES[verdict]),
        [
            VERDICT_MEANINGS[verdict],
            *(sentence(one_line(reason, 220)) for reason in reasons),
            *(sentence(one_line(line, 220)) for line in first_lines(reach, 3, "summary.json")),
            *(sentence(line) for line in (count_line(run), planted_line(run)) if line),
        ],
    )


def _list(title: str, lines: list[str], where: str) -> list[Block]:
    items = [one_line(line, 240) for line in first_lines(lines, MAX_ITEMS, where)]
    return [Heading(title, minor=True), Bullets(items)] if items else []


def _study(run: JudgedRun) -> list[Block]:
    if not run.studies:
        return []
    if len(run.studies) > 1:
        lines = [f"{study.name}: {study_line(study)}" for study in run.studies]
        return _list("The studies", lines, "section 5")
    (study,) = run.studies
    blocks: list[Block] = [
        Heading(f"The study: {one_line(study.name, 100)}", minor=True),
        Paragraph(one_line(study_line(study))),
    ]
    estimates = headline_estimates(run, study)
    main = [e for e in estimates if e.is_leading] or estimates
    if main:
        blocks.append(estimates_table(run, main[:MAX_ESTIMATES]))
    if len(main) > MAX_ESTIMATES:
        blocks.append(Paragraph("The other estimates are in section 5.", "small"))
    return blocks


def _scope(run: JudgedRun) -> Block:
    evidence = run.evidence
    kinds = Counter(dataset.declared.kind for dataset in run.datasets.values())
    references = {check.reference for check in run.checks if check.status != "not_run"}
    oracles = {
        "a high-precision oracle" if method.owner == OWN else "the user's own oracle"
        for name, method in run.methods.items()
        if any(
            c.reference == "oracle" and c.status != "not_run" for c in run.by_method.get(name, ())
        )
    }
    witnesses = {
        "published": "published figures",
        "stated": "answers stated with the datasets",
        "R": "R, run live",
        "R (recorded)": "R's recorded results",
        "oracle": "; ".join(sorted(oracles)),
    }
    names = [f"{OWN} {__version__}" if name == OWN else name for name in run.gating]
    return facts(
        ("Purpose", one_line(evidence.report.purpose, 700)),
        ("Under test", some(names, 6)),
        ("Methods", ", ".join(name for name in run.methods if name in run.by_method) or "none"),
        ("Data", ", ".join(counted(n, *_KINDS[kind]) for kind, n in kinds.items()) or "none"),
        ("Witnesses", "; ".join(t for r, t in witnesses.items() if r in references) or "none"),
        ("Run (UTC)", evidence.provenance.started),
    )


def _counts(run: JudgedRun) -> Table:
    titles = ("Passed", "Failed", "Reference faults", "Not run")
    rows: list[list[Cell]] = []
    groups = grouped(run.judgement.checks, lambda check: (check.implementation, check.status))
    for name in run.counts:
        surveyed = name in run.surveyed
        row: list[Cell] = [f"{name} (surveyed only)" if surveyed else name]
        for status in STATUSES:
            tone = "" if surveyed else _TONES.get(status, "")
            row.append(count(groups.get((name, status), []), tone))
        rows.append(row)
    return Table([Column("Checks of", 2), *(Column(t, 1, "right") for t in titles)], rows)


def _beside(run: JudgedRun) -> list[str]:
    lines = []
    for what, faults in (
        ("R falls short or gives no answer", reference_faults(run, "reference fault")),
        ("A published figure is wrong", reference_faults(run, "erratum")),
    ):
        if names := list(dict.fromkeys(fault.example.dataset for fault in faults)):
            where = f"{counted(len(names), 'dataset')} ({some(names, 3)})"
            lines.append(f"{what} on {where}. The oracle sides with the implementation.")
    if run.evidence.baseline is not None:
        changes = Counter(change.kind for change in run.judgement.changes)
        summary = ", ".join(f"{count:,} {kind}" for kind, count in changes.items())
        lines.append(f"Checks that differ from the baseline: {summary or 'none'}.")
    return [*lines, *map(sentence, run.judgement.notes)]
