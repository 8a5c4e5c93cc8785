"""Requirement → datasets → witnesses → result, with a row for all that the methods define."""

from concordant.judge.compare import WHOLE_METHOD
from concordant.judge.records import Check, Gap
from concordant.report.marks import GAP, legend, result
from concordant.report.model import Block, Bullets, Cell, Column, Heading, Paragraph, Table
from concordant.report.run import JudgedRun, grouped, witnessed
from concordant.report.statements import gap_line, not_covered, requirements
from concordant.report.text import ABSENT, first_lines
from concordant.spec.method import Requirement
from concordant.spec.outcome import NO_FUNCTION

_WITNESSES = ("published", "stated", "R", "R (recorded)", "oracle", "identity")


def traceability(run: JudgedRun) -> list[Block]:
    """A table of results has no requirements: it is judged on the figures that it lists."""
    text = "Each method lists what it must do, and Results defines the quantities that show it."
    if not run.is_whole:
        text += " Methods and requirements that these data do not call for are left out."
    blocks: list[Block] = [Paragraph(text)]
    code = [name for name in run.gating if name not in run.tables]
    matrices = {name: matrix for name in code if (matrix := _matrix(run, name)).rows}
    for name, matrix in matrices.items():
        blocks += [Heading(f"Requirements checked for {name}", minor=True), matrix]
    blocks.append(Paragraph(legend([row for m in matrices.values() for row in m.rows]), "small"))
    gaps = [gap_line(g) for g in run.judgement.gaps if g.implementation in code and _is_partial(g)]
    if lines := not_covered(run) + first_lines(gaps, 40, "evidence.json"):
        blocks += [Heading("Not covered", minor=True), Bullets(lines)]
    return blocks


def _is_partial(gap: Gap) -> bool:
    """A method that is simply absent has been named already."""
    return bool(gap.quantities or gap.datasets) or not gap.reason.startswith(NO_FUNCTION)


def _matrix(run: JudgedRun, name: str) -> Table:
    columns = [
        Column("No.", 2.1),
        Column("Requirement", 4.8),
        Column("Datasets", 1, "right"),
        Column("Witnesses", 3.4),
        Column("Quantities judged", 1.2, "right"),
        Column("Result", 1, "center"),
    ]
    rows: list[list[Cell]] = []
    for method in run.methods_asked_of(name):
        own = (c for c in run.by_method.get(method.name, ()) if c.implementation == name)
        by_quantity = grouped(own, lambda check: check.quantity)
        asked = run.asked.get(method.name, set())
        if by_quantity:
            rows += (
                [label, requirement.text, *_trace(requirement, by_quantity, asked, run.is_whole)]
                for label, requirement in requirements(run, method)
            )
        elif run.is_whole or asked:
            text = f"All requirements: {method.title}"
            rows.append([method.name, text, ABSENT, ABSENT, ABSENT, GAP])
    return Table(columns, rows, "Show the matrix")


def _trace(
    requirement: Requirement, by_quantity: dict[str, list[Check]], asked: set[str], is_whole: bool
) -> list[Cell]:
    # A crash on some dataset counts against everything that the method was to give there.
    names = [*(quantity.name for quantity in requirement.quantities), WHOLE_METHOD]
    checks = [check for name in names for check in by_quantity.get(name, ())]
    judged = [c for c in checks if c.status != "not_run" and c.quantity != WHOLE_METHOD]
    covered = witnessed(judged)
    due = [
        q
        for q in requirement.quantities
        if q.name in asked | covered or (is_whole and not q.only_if_published)
    ]
    overall, references = result(checks), {check.reference for check in judged}
    return [
        f"{len({check.dataset for check in judged}):,}",
        ", ".join(witness for witness in _WITNESSES if witness in references) or ABSENT,
        f"{len(covered)} of {len(due)}",
        overall if covered or overall.tone == "bad" else GAP,
    ]
