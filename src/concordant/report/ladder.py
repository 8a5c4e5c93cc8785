"""How far each implementation climbed the ladder, for the console and the report."""

from collections import defaultdict
from collections.abc import Iterator

from concordant.judge.ladder import WRONG
from concordant.judge.records import Reach
from concordant.report.model import Block, Cell, Column, Heading, Mark, Paragraph, Table
from concordant.report.run import JudgedRun, grouped
from concordant.report.text import ABSENT, some
from concordant.spec.evidence import Height

LADDER_TITLE = "Largest sizes answered rightly"
_EXPLANATION = (
    "Each implementation was given generated studies of growing size, and one small study in "
    "several forms. The oracle alone judged them. A size counts as right only if no smaller one "
    "was wrong. Being too slow for a size is no failure, and nothing is claimed about that size. "
    "Since a sum of n doubles may be off by n roundings, κ is at least the number of subjects."
)


def reach_lines(run: JudgedRun) -> list[str]:
    """Give one line for each method of each implementation. Forms are named only if not right."""
    by_method = grouped(run.judgement.reaches, lambda each: f"{each.implementation} {each.method}")
    return [f"{name}: {'; '.join(_phrases(reaches))}" for name, reaches in by_method.items()]


def ladder_section(run: JudgedRun) -> list[Block]:
    rows: list[list[Cell]] = [
        [
            reach.implementation,
            reach.method,
            reach.of,
            f"{reach.size:,}" if reach.size else ABSENT,
            Mark(_obstacle(reach), "bad")
            if reach.obstacle == WRONG
            else _obstacle(reach) or Mark("right throughout" if reach.size else "right", "good"),
        ]
        for reach in run.judgement.reaches
    ]
    columns = [
        Column("Implementation", 2),
        Column("Method", 2),
        Column("Dimension or form", 3),
        Column("Right up to", 1.3, "right"),
        Column("Result", 2.4),
    ]
    return [Heading(LADDER_TITLE), Paragraph(_EXPLANATION), Table(columns, rows)] if rows else []


def _obstacle(reach: Reach) -> str:
    return f"{reach.obstacle} at {reach.next_size:,}" if reach.next_size else reach.obstacle


def _phrases(reaches: list[Reach]) -> Iterator[str]:
    never_right: dict[str, list[str]] = defaultdict(list)
    for reach in reaches:
        if reach.size:
            ending = f" ({_obstacle(reach)})" if reach.obstacle else ""
            yield f"{reach.size:,} {reach.of}{ending}"
        elif reach.obstacle:
            never_right[reach.obstacle].append(str(Height(reach.of, reach.next_size)))
    yield from (f"{obstacle} at {some(rungs, 4)}" for obstacle, rungs in never_right.items())
