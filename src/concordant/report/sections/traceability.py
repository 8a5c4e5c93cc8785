"""Requirement → datasets → witnesses → result, with a row for all that the methods define."""

from dataclasses import replace

from concordant.judge.compare import WHOLE_METHOD
from concordant.judge.records import Check
from concordant.report.marks import GAP, LEGEND, mark
from concordant.report.model import Block, Bullets, Cell, Column, Heading, Paragraph, Table
from concordant.report.run import JudgedRun, grouped, witnessed
from concordant.report.statements import gap_line, not_covered
from concordant.report.text import ABSENT, first_lines
from concordant.spec.method import Requirement

_WITNESSES = ("published", "stated", "R", "R (recorded)", "oracle", "identity")


def traceability(run: JudgedRun) -> list[Block]:
    blocks: list[Block] = [
        Paragraph(
            "Each method's definition lists its requirements, and section 5 their quantities. "
            "GAP means that no witness judged a requirement; an identity alone is not a witness."
        )
    ]
    for name in run.gating:
        blocks += [Heading(f"Requirements checked for {name}", minor=True), _matrix(run, name)]
    blocks.append(Paragraph(LEGEND, "small"))
    gaps = [gap_line(gap) for gap in run.judgement.gaps if gap.implementation in run.gating]
    if lines := not_covered(run) + first_lines(gaps, 40, "evidence.json"):
        blocks += [Heading("Not covered", minor=True), Bullets(lines)]
    return blocks


def _matrix(run: JudgedRun, name: str) -> Table:
    columns = [
        Column("No.", 2.1),
        Column("Requirement", 3.8),
        Column("Datasets", 1.3),
        Column("Witnesses", 3.1),
        Column("Quantities judged", 1.2, "right"),
        Column("Result", 1.7, "center"),
    ]
    rows: list[list[Cell]] = []
    for method in run.methods_asked_of(name):
        own = (c for c in run.by_method.get(method.name, ()) if c.implementation == name)
        by_quantity = grouped(own, lambda check: check.quantity)
        if not by_quantity:
            text = f"All requirements of the method: {method.title}"
            listed = sum(not quantity.is_copy for quantity in method.quantities.values())
            rows.append([method.name, text, ABSENT, ABSENT, f"0 of {listed}", GAP])
            continue
        for position, requirement in enumerate(method.requirements, 1):
            if requirement.is_optional and not any(
                q.name in by_quantity for q in requirement.quantities
            ):
                continue
            trace = _trace(requirement, by_quantity)
            rows.append([f"{method.name}.{position}", requirement.text, *trace])
    return Table(columns, rows, "Show the matrix")


def _trace(requirement: Requirement, by_quantity: dict[str, list[Check]]) -> list[Cell]:
    # A crash on some dataset counts against everything that the method was to give there.
    names = [*(quantity.name for quantity in requirement.quantities), WHOLE_METHOD]
    checks = [check for name in names for check in by_quantity.get(name, ())]
    judged = [c for c in checks if c.status != "not_run" and c.quantity != WHOLE_METHOD]
    covered = witnessed(judged)
    due = [q for q in requirement.quantities if q.name in covered or not q.only_if_published]
    result = mark(checks)
    if not covered and result.tone != "bad":
        result = GAP
    elif result.tone == "note":
        result = replace(result, text=f"pass; {result.text}")
    datasets = list(dict.fromkeys(check.dataset for check in judged))
    references = {check.reference for check in judged}
    return [
        datasets[0] if len(datasets) == 1 else f"{len(datasets):,}",
        ", ".join(witness for witness in _WITNESSES if witness in references) or ABSENT,
        f"{len(covered)} of {len(due)}",
        result,
    ]
