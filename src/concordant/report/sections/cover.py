"""The page that is signed. It leads with what its reader came for: code, a study or the corpus.

Every list on it is cut short, and points to where it continues.
"""

from collections import Counter

from concordant import __version__
from concordant.report import causes, changes, figures
from concordant.report.estimates import PaperLine, paper_lines, submitted_figures
from concordant.report.marks import VERDICT_TONES, count, result
from concordant.report.model import (
    Banner,
    Block,
    Bullets,
    Cell,
    Column,
    Heading,
    Mark,
    Paragraph,
    Plot,
    Signatures,
    Table,
    Tone,
    facts,
)
from concordant.report.paper import paper_table
from concordant.report.plots.standing import standing_plot
from concordant.report.reading import r_calls, reading_facts, study_line, warnings
from concordant.report.run import JudgedRun, grouped
from concordant.report.sections.studies import (
    MAX_CALLS_IN_SUMMARY,
    MAX_LINES_IN_SUMMARY,
    MAX_STUDIES,
    calls_in_r,
)
from concordant.report.standing import (
    SURVEY_TITLE,
    coverage_table,
    not_offered,
    standings,
    survey_table,
)
from concordant.report.statements import (
    ENDINGS,
    VERDICT_MEANINGS,
    answer_lines,
    ending,
    not_covered,
    not_provided,
    other_notes,
    planted_line,
)
from concordant.report.text import counted, first_lines, one_line, sentence, some
from concordant.spec.evidence import DatasetEvidence
from concordant.spec.method import OWN

MAX_ITEMS, MAX_CAUSES, MAX_FIGURES, MAX_SUBMITTED = 4, 5, 10, 6
_KINDS = {
    "user": ("study supplied for this run", "studies supplied for this run"),
    "real": ("real dataset", ""),
    "hard": ("hard case", ""),
    "generated": ("generated dataset", ""),
    "rung": ("study of a set size or form", "studies of growing size or unusual form"),
}
_TONES: dict[str, Tone] = {"fail": "bad", "accepted": "warn", "r_wrong": "note", "erratum": "note"}


def cover(run: JudgedRun) -> list[Block]:
    said = set(not_provided(run)) if run.plug_ins else set()
    return [
        _banner(run),
        *_causes(run),
        *_coverage(run),
        *_baseline(run),
        *_studies(run),
        *_corpus(run),
        Heading("What was checked", minor=True),
        _scope(run),
        _counts(run),
        *_list("Notes", list(map(sentence, other_notes(run))), "Findings"),
        *_list(
            "Departures from the default criteria",
            list(map(sentence, run.judgement.departures)),
            "Acceptance criteria",
        ),
        *_list(
            "Not covered", [s for s in not_covered(run) if s not in said], "Traceability matrix"
        ),
        Paragraph(
            "This report is evidence for a validation, not the validation. "
            "Its last section states its limits.",
            "small",
        ),
        Signatures(),
    ]


def _banner(run: JudgedRun) -> Banner:
    verdict = run.judgement.verdict
    reasons = "; ".join(one_line(r, 220) for r in first_lines(run.judgement.reasons, 3, "Findings"))
    meaning = VERDICT_MEANINGS[verdict]
    answers = first_lines(answer_lines(run), 6, "Results")
    return Banner(
        Mark(f"Verdict: {verdict.upper()}", VERDICT_TONES[verdict]),
        [
            sentence(f"{meaning} Why: {reasons}") if reasons else meaning,
            *(one_line(line, 300) for line in answers),
        ],
    )


def _list(title: str, lines: list[str], where: str) -> list[Block]:
    items = [one_line(line, 240) for line in first_lines(lines, MAX_ITEMS, where)]
    return [Heading(title, minor=True), Bullets(items)] if items else []


def _more(left_out: int, noun: str, where: str) -> list[Block]:
    text = f"{where} has {counted(left_out, f'more {noun}')}."
    return [Paragraph(text, "small")] if left_out > 0 else []


def _causes(run: JudgedRun) -> list[Block]:
    """A wrong figure in a table of results has its own row further down."""
    found = [c for c in (*run.causes, *run.accepted_causes) if c.implementation not in run.tables]
    if not found:
        return []
    return [
        Heading("What fails, gravest first", minor=True),
        causes.cause_table(found[:MAX_CAUSES]),
        *_more(len(found) - MAX_CAUSES, "cause", "Findings"),
    ]


def _coverage(run: JudgedRun) -> list[Block]:
    blocks: list[Block] = []
    for name in run.plug_ins[:MAX_ITEMS]:
        blocks.append(Heading(f"What {one_line(name, 100)} covers", minor=True))
        if (table := coverage_table(run, name)).rows:
            blocks.append(table)
        if absent := not_offered(run, name):
            blocks.append(Paragraph(f"Not offered, so not checked: {', '.join(absent)}.", "small"))
    return [*blocks, *_more(len(run.plug_ins) - MAX_ITEMS, "implementation", "Results")]


def _baseline(run: JudgedRun) -> list[Block]:
    if not (line := changes.baseline_line(run)):
        return []
    where = " Findings lists each change, with its values." * bool(run.changes)
    return [Heading("Since the baseline", minor=True), Paragraph(f"{line}.{where}")]


def _studies(run: JudgedRun) -> list[Block]:
    submitted = [block for name in run.tables[:MAX_ITEMS] for block in _submitted(run, name)]
    if len(run.studies) != 1:
        return [*_several_studies(run), *submitted]
    (study,) = run.studies
    calls = r_calls(study, 1)
    return [
        Heading(f"The study: {one_line(study.declared.title or study.name, 100)}", minor=True),
        *_paper(run, paper_lines(run, study)),
        *_list("Warnings", list(warnings(study, OWN)), "Results"),
        *submitted,
        Heading("How the file was read", minor=True),
        reading_facts(study),
        *calls_in_r(run, study, calls[:MAX_CALLS_IN_SUMMARY]),
    ]


def _several_studies(run: JudgedRun) -> list[Block]:
    by_study = grouped(run.checks, lambda check: check.dataset)
    studies, shown = run.studies, run.studies[:MAX_STUDIES]
    marks = {study.name: result(by_study.get(study.name, [])) for study in shown}
    if not shown:
        return []
    columns = [Column("Study", 1.6), Column("As it was read", 6), Column("Result", 1, "center")]
    rows: list[list[Cell]] = [
        [one_line(s.name, 100), one_line(study_line(s), 240), marks[s.name]] for s in shown
    ]
    lines = [paper_lines(run, study) for study in shown]
    share = max(MAX_LINES_IN_SUMMARY // len(shown), 1)
    return [
        Heading("The studies", minor=True),
        *_paper(run, [line for each in lines for line in each[:share]], sum(map(len, lines))),
        Table(columns, rows),
        *[Paragraph(f"checks.csv has all {len(studies):,} studies.", "small")] * (shown != studies),
    ]


def _paper(run: JudgedRun, lines: list[PaperLine], total: int = 0) -> list[Block]:
    shown = lines[:MAX_LINES_IN_SUMMARY]
    more = _more((total or len(lines)) - len(shown), "line", "Results")
    return [paper_table(run, shown), *more] if shown else []


def _submitted(run: JudgedRun, name: str) -> list[Block]:
    left_out = len(submitted_figures(run, name)) - MAX_SUBMITTED
    return [
        Heading(f"Submitted in {one_line(name, 100)}", minor=True),
        figures.submitted_table(run, name, MAX_SUBMITTED),
        *_more(left_out, "figure", "Results"),
    ]


def _corpus(run: JudgedRun) -> list[Block]:
    blocks: list[Block] = []
    if (survey := survey_table(run)).rows:
        note = "The libraries give different quantities. The survey does not affect the verdict."
        blocks += [Heading(SURVEY_TITLE, minor=True), survey, Paragraph(note, "small")]
    if run.leads_with_corpus and (found := standings(run)):
        caption = "A dataset counts at its gravest check."
        if run.totals["reference_fault"]:
            caption += " Findings says where R or a published figure falls short, and why."
        blocks += [
            Heading("Where each method stands", minor=True),
            Plot(standing_plot(found), caption),
        ]
    return blocks + [block for d in run.featured[:1] if not run.studies for block in _lead(run, d)]


def _lead(run: JudgedRun, dataset: DatasetEvidence) -> list[Block]:
    leading = figures.leading_figures(run, dataset)[:MAX_FIGURES]
    if not leading:
        return []
    share = f"{len(leading)} of the {len(figures.figures_of(run, dataset)):,} figures"
    source = one_line(dataset.declared.source.partition(" (")[0], 160)
    return [
        Heading(f"A published example: {dataset.declared.title or dataset.name}", minor=True),
        figures.published_table(run, leading, by_source=False),
        Paragraph(f"{sentence(source)} These are {share}; Results has all.".strip(), "small"),
    ]


def _scope(run: JudgedRun) -> Block:
    evidence = run.evidence
    kinds = Counter("rung" if d.height else d.declared.kind for d in run.datasets.values())
    names = [f"{OWN} {__version__}" if name == OWN else name for name in run.gating]
    planted = planted_line(run)
    criteria = f"the default ones: {evidence.criteria.digits:g} significant digits, as a rule"
    return facts(
        ("Purpose", one_line(evidence.report.purpose, 700)),
        ("Under test", f"{some(names, 6)}; run at {evidence.provenance.started}"),
        ("Compared with", _witnesses(run)),
        ("Data", ", ".join(counted(n, *_KINDS[kind]) for kind, n in kinds.items()) or "none"),
        ("Criteria", "" if run.judgement.departures else criteria),
        ("Test of the checks", planted and f"{planted}, in code that is wrong on purpose"),
    )


def _witnesses(run: JudgedRun) -> str:
    judged = [check for check in run.checks if check.status != "not_run"]
    version = run.evidence.provenance.versions.get("R", {}).get("R", "")
    owners = {run.methods[c.method].owner for c in judged if c.reference == "oracle"}
    oracles = {"a high-precision oracle" if o == OWN else "the user's own oracle" for o in owners}
    names = {
        "R": f"R {version}".strip() + ", run live",
        "R (recorded)": "R's recorded results",
        "oracle": "; ".join(sorted(oracles)),
        "published": "published figures",
        "stated": "answers stated with the datasets",
    }
    references = {check.reference for check in judged}
    return "; ".join(text for name, text in names.items() if name in references) or "nothing"


def _counts(run: JudgedRun) -> Table:
    groups = grouped(run.judgement.checks, lambda check: (check.implementation, ending(check)))
    endings = [e for e in ENDINGS if e in ("pass", "fail") or any(e == key[1] for key in groups)]
    rows: list[list[Cell]] = []
    for name in run.counts:
        surveyed = name in run.surveyed
        counts = (
            count(groups.get((name, each), []), "" if surveyed else _TONES.get(each, ""))
            for each in endings
        )
        rows.append([f"{name} (surveyed only)" if surveyed else name, *counts])
    titles = (
        Column(ENDINGS[each][0], max(len(ENDINGS[each][0]) / 8, 1), "right") for each in endings
    )
    return Table([Column("Checks of", 2.8), *titles], rows)
