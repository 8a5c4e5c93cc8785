"""What a run prints when it ends: the tables of the report's first page, as text."""

import unicodedata
from collections.abc import Iterator

from concordant.judge.causes import Cause
from concordant.judge.verdict import not_run_notes
from concordant.report import causes, changes, figures
from concordant.report.estimates import paper_lines
from concordant.report.findings import extent, findings, reference_faults
from concordant.report.ladder import LADDER_TITLE, reach_lines
from concordant.report.model import Span, Table
from concordant.report.paper import paper_table
from concordant.report.r_faults import r_causes
from concordant.report.reading import r_calls, second_reading, warnings
from concordant.report.run import JudgedRun
from concordant.report.standing import (
    SURVEY_TITLE,
    coverage_table,
    not_offered,
    standing_table,
    standings,
    survey_table,
)
from concordant.report.statements import (
    answer_lines,
    count_line,
    other_notes,
    planted_line,
    verdict_line,
)
from concordant.report.text import counted, first_lines, one_line, some, visible
from concordant.spec.evidence import DatasetEvidence
from concordant.spec.method import OWN

MAX_LINES, MAX_STUDIES, MAX_ROWS = 12, 5, 150
MAX_TRACEBACK_LINES = 20
MAX_LABEL_WIDTH = 50  # a longer label takes a line to itself


def render(run: JudgedRun) -> str:
    head = [verdict_line(run), *answer_lines(run), count_line(run), planted_line(run)]
    parts = [[one_line(line, 2000) for line in head if line]]
    lists = attention(run)
    if reasons := lists.pop("Why", None):
        parts.append(_list("Why", reasons))
    if found := [cause for cause in run.causes if cause.implementation not in run.tables]:
        parts.append(_list("Failures, by cause, gravest first", _cause_lines(run, found)))
    for name in run.plug_ins:
        absent = [f"Not offered: {some(names, 20)}" for names in [not_offered(run, name)] if names]
        parts.append(_list(f"What {name} covers", _text(coverage_table(run, name)) + absent))
    if reached := reach_lines(run):
        parts.append(_list(LADDER_TITLE, list(map(one_line, reached))))
    parts += [_study(run, study) for study in run.studies[:MAX_STUDIES]]
    if len(run.studies) > MAX_STUDIES:
        parts.append([f"All {len(run.studies):,} studies are in checks.csv."])
    for name in run.tables:
        parts.append(_list(f"Submitted in {name}", _text(figures.submitted_table(run, name))))
    if (survey := survey_table(run)).rows:
        parts.append(_list(SURVEY_TITLE, _text(survey)))
    if run.leads_with_corpus:
        parts.append(_list("Where each method stands", _text(standing_table(standings(run)))))
    for dataset in run.featured:
        if leading := figures.leading_figures(run, dataset):
            table = figures.published_table(run, leading, by_source=False)
            parts.append(_list(f"Figures published for {dataset.name}", _text(table)))
    parts += [_list(title, lines) for title, lines in lists.items()]
    return "\n\n".join("\n".join(part) for part in parts if part)


def _cause_lines(run: JudgedRun, found: list[Cause]) -> list[str]:
    lines = []
    for place, cause in enumerate(found[:MAX_LINES], 1):
        lines.append(f"{place}. {one_line(causes.headline(cause))}")
        details = [*map(one_line, causes.examples(cause))]
        traceback = visible(causes.traceback(run, cause)).splitlines()
        if len(traceback) > MAX_TRACEBACK_LINES:
            half = MAX_TRACEBACK_LINES // 2
            traceback[half:-half] = ["  … the frames between are in summary.md"]
        details += traceback
        lines += (f"     {line}" for line in details)
    if rest := len(found[MAX_LINES:]):
        lines.append(f"… and {rest:,} more: see the report")
    if any(cause.implementation != OWN for cause in found):
        lines.append("To record these as known, run `concordant accept` on the result folder.")
    return lines


def _study(run: JudgedRun, study: DatasetEvidence) -> list[str]:
    """How the file was read is printed before the run, so only R's part follows the table."""
    if not (lines := paper_lines(run, study)):
        return []
    from_r = [second_reading(study), *(f"R ran {call}" for call in r_calls(study, 1))]
    return _list(
        study.name, [*_text(paper_table(run, lines)), *map(one_line, filter(None, from_r))]
    )


def attention(run: JudgedRun) -> dict[str, list[str]]:
    """What must be read with the verdict and the causes of failure, by heading."""
    judgement, baseline = run.judgement, changes.baseline_line(run)
    # Who came for a study or a plug-in needs no account of what R cannot do on the corpus.
    studies = run.study_names
    wanted = [
        check
        for check in run.checks
        if run.leads_with_corpus or check.dataset in studies or check.implementation != OWN
    ]
    lists = {
        "Why": list(judgement.reasons),
        "Incomplete": [finding.line for finding in findings(run, "unsettled")],
        "Changes from the baseline": [baseline, *changes.grouped_lines(run)] * bool(baseline),
        "Departures from the default criteria": list(judgement.departures),
        "Known failures": list(causes.known_lines(run)),
        "Accepted deviations": [
            causes.headline(cause)
            for cause in run.accepted_causes
            if not all(check.accepted_as for check in cause.checks)
        ],
        "Where a witness falls short (no fault of the implementation)": list(_witnesses(run)),
        "Warnings about the data": [
            f"{study.name} {line}" for study in run.studies for line in warnings(study, OWN)
        ],
        "Notes": [*other_notes(run), *not_run_notes(wanted)],
    }
    return {
        title: [one_line(line) for line in first_lines(lines, MAX_LINES, "the report")]
        for title, lines in lists.items()
        if lines
    }


def _witnesses(run: JudgedRun) -> Iterator[str]:
    """Give each cause a line, with an example if a user's study has one."""
    studies = run.study_names
    for cause in r_causes(run):
        if cause.example.dataset in studies:
            yield f"{cause.title}; {extent(cause.checks)}, such as {cause.example_line}"
        elif run.leads_with_corpus:
            yield f"{cause.title}; {extent(cause.checks)}"
    errata = reference_faults(run, "erratum")
    yield from (fault.line for fault in errata if fault.example.dataset in studies)
    names = list(dict.fromkeys(fault.example.dataset for fault in errata))
    if names and run.leads_with_corpus:
        yield f"A published figure is wrong on {counted(len(names), 'dataset')}: {some(names, 3)}"


def _list(title: str, lines: list[str]) -> list[str]:
    return [f"{one_line(title)}:", *(f"  {line}" for line in lines)]


def _text(table: Table) -> list[str]:
    """Lay a table out in columns, without the meanings, for which a terminal has no room."""
    kept = [n for n, column in enumerate(table.columns) if column is not figures.MEANING]
    rows: list[Span | list[str]] = [[one_line(table.columns[n].title) for n in kept]]
    for row in table.rows[:MAX_ROWS]:
        texts = [one_line(cell if isinstance(cell, str) else cell.text) for cell in row]
        rows.append(row[0] if isinstance(row[0], Span) else [texts[n] for n in kept])
    full = (row for row in rows if isinstance(row, list))
    first, *widths = (max(map(_width, column)) for column in zip(*full, strict=True))
    first, lines = min(first, MAX_LABEL_WIDTH), []
    indent = "  " * any(isinstance(row, Span) and row.role == "title" for row in rows)
    for each in rows if table.rows else ():
        if isinstance(each, Span):
            lines.append(f"{indent}  " * (each.role == "remark") + one_line(each.text))
            continue
        label, *cells = each
        if _width(label) > first:
            lines.append(indent + label)
            label = ""
        padded = (" " * (most - _width(c)) + c for c, most in zip(cells, widths, strict=True))
        lines.append("  ".join([indent + label + " " * (first - _width(label)), *padded]).rstrip())
    if rest := len(table.rows[MAX_ROWS:]):
        lines.append(f"… and {rest:,} more: see the report")
    return lines


def _width(text: str) -> int:
    """A Chinese or Japanese character fills two columns of a terminal."""
    return len(text) + sum(unicodedata.east_asian_width(character) in "WF" for character in text)
