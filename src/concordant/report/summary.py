"""A run in brief: summary.json for programs, and summary.md for a CI job's page."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict

from concordant import __version__
from concordant.report import causes, changes, console, r_faults
from concordant.report.ladder import LADDER_TITLE, reach_lines
from concordant.report.run import STATUSES, JudgedRun
from concordant.report.statements import (
    ENDINGS,
    answer_lines,
    count_line,
    coverage_counts,
    coverage_lines,
    ending,
    not_covered,
    planted_line,
)
from concordant.report.text import one_line, visible

MAX_CAUSES = 50


def as_json(run: JudgedRun) -> bytes:
    evidence, judgement = run.evidence, run.judgement
    endings = Counter(map(ending, run.checks))
    summary = {
        "format": evidence.format,
        "version": __version__,
        "verdict": judgement.verdict,
        "reasons": judgement.reasons,
        "causes": causes.as_data(run),
        "coverage": {name: coverage_counts(run, name) for name in run.supplied},
        "r": evidence.r,
        "datasets": len(run.datasets),
        "checks": len(run.checks),
        "counts": run.totals,
        "reference_faults": {name: endings[name] for name in ("tolerance", "r_wrong", "erratum")},
        "r_causes": r_faults.as_data(run),
        "implementations": {
            name: {"gating": name not in run.surveyed, **{s: counts[s] for s in STATUSES}}
            for name, counts in run.counts.items()
        },
        "planted_faults": {
            "planted": len(judgement.faults),
            "caught": sum(bool(fault.caught_by) for fault in judgement.faults),
            "caught_by": {fault.name: fault.caught_by for fault in judgement.faults},
        },
        "criteria": asdict(evidence.criteria),
        "departures": judgement.departures,
        "notes": judgement.notes,
        "not_covered": not_covered(run),
        "ladder": list(map(asdict, judgement.reaches)),
        "baseline": None if evidence.baseline is None else changes.as_data(run),
        "fingerprint": evidence.provenance.fingerprint,
        "console": console.render(run),
    }
    return f"{json.dumps(summary, indent=2)}\n".encode()


def as_markdown(run: JudgedRun) -> bytes:
    lines = [f"## concordant: {run.judgement.verdict}", ""]
    lines += [f"{_code(line)}\n" for line in (*coverage_lines(run), *answer_lines(run))]
    lines += [f"{line}." for line in (count_line(run), planted_line(run)) if line]
    lines += ["", f"| Implementation | {' | '.join(title for title, _ in ENDINGS.values())} |"]
    lines += ["| --- |" + " ---: |" * len(ENDINGS)]
    counts = Counter((check.implementation, ending(check)) for check in run.judgement.checks)
    for name in run.counts:
        label = _code(name).replace("|", r"\|") + (" (surveyed)" if name in run.surveyed else "")
        lines.append(f"| {label} | {' | '.join(f'{counts[name, e]:,}' for e in ENDINGS)} |")
    if run.causes:
        lines += ["", "### Failures, by cause, gravest first", "", *_causes(run)]
    extent = {"Not covered": not_covered(run), LADDER_TITLE: reach_lines(run)}
    for title, items in (console.attention(run) | extent).items():
        if items:
            lines += ["", f"### {title}", "", *(f"- {_code(item)}" for item in items)]
    return "\n".join([*lines, ""]).encode()


def _causes(run: JudgedRun) -> Iterator[str]:
    for cause in run.causes[:MAX_CAUSES]:
        yield f"1. {_code(causes.headline(cause))}"
        yield from (f"   - {_code(line)}" for line in causes.examples(cause))
        if text := visible(causes.traceback(run, cause)):
            fence = _fence(text, 3)
            yield from (f"   {line}" for line in (fence, *text.splitlines(), fence))
    if rest := len(run.causes[MAX_CAUSES:]):
        yield f"\nAnother {rest:,} are in summary.json."


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(text: str) -> str:
    """In a code span nothing is markup, a link or a mention."""
    line = one_line(text)
    fence = _fence(line, 1)
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`"
