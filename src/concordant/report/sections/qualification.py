"""Evidence that the suite can fail: the planted faults, and what caught each."""

from concordant.report.model import Block, Cell, Column, Mark, Paragraph, Table
from concordant.report.run import JudgedRun
from concordant.report.statements import planted_line


def qualification(run: JudgedRun) -> list[Block]:
    faults = sorted(run.judgement.faults, key=lambda fault: bool(fault.caught_by))
    if not faults:
        return [
            Paragraph(
                "The planted faults were not part of this run, so it does not show that the suite "
                "can fail. A run with the built-in corpus does: file its report with this one."
            )
        ]
    columns = [
        Column("Method", 1.6),
        Column("Planted fault", 7.5),
        Column("Datasets that caught it", 1.5, "right"),
        Column("Result", 1.2, "center"),
    ]
    rows: list[list[Cell]] = [
        [
            fault.method,
            f"{fault.name}: {fault.description}",
            f"{len(fault.caught_by):,} of {fault.tried:,}",
            Mark("caught", "good") if fault.caught_by else Mark("SURVIVED", "bad"),
        ]
        for fault in faults
    ]
    r = "R's recorded" if run.evidence.r == "recorded" else "R's"
    return [
        Paragraph(
            "Methods that are wrong on purpose were compared with the oracle, wrong readings with "
            f"{r} reading, and slightly wrong answers with {r} answers: "
            f"{planted_line(run)}. One that survives makes the verdict incomplete. "
            "The file summary.json names every dataset that caught each."
        ),
        Table(columns, rows, f"Show the {len(rows)} planted faults" if faults[0].caught_by else ""),
    ]
