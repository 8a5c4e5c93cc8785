"""The report as data. The HTML and the PDF are two renderings of one Document.

Every string is plain text, never markup. Only a plot's `svg` is markup, escaped as it is drawn.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from concordant.judge.records import Check

Tone = Literal["", "good", "bad", "warn", "note", "quiet"]


@dataclass(frozen=True)
class Mark:
    """A cell whose colour repeats what its text says. On the page it opens its `checks`."""

    text: str
    tone: Tone = ""
    checks: Sequence[Check] = ()


@dataclass(frozen=True)
class Span:
    """The only cell of its row: a title for the rows below, or a remark on the row above."""

    text: str
    role: Literal["title", "remark"]
    command: str = ""


Cell = str | Mark | Span


@dataclass(frozen=True)
class Column:
    title: str
    width: float = 1  # its share of the page
    align: Literal["left", "right", "center"] = "left"
    code: bool = False


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    rows: list[list[Cell]]
    # A long table starts closed on screen, under this label.
    folded: str = ""
    # The PDF has only this many rows, and says that the page has the rest.
    printed_rows: int | None = None
    kind: str = "table"


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: Literal["", "small", "code"] = ""
    kind: str = "paragraph"


@dataclass(frozen=True)
class Heading:
    text: str
    minor: bool = False  # left out of the contents
    kind: str = "heading"


@dataclass(frozen=True)
class Bullets:
    items: list[str]
    kind: str = "bullets"


@dataclass(frozen=True)
class Facts:
    rows: list[tuple[str, str]]
    kind: str = "facts"


@dataclass(frozen=True)
class Plot:
    svg: str
    caption: str
    kind: str = "plot"


@dataclass(frozen=True)
class Banner:
    verdict: Mark
    lines: list[str]
    kind: str = "banner"


@dataclass(frozen=True)
class Signatures:
    roles: tuple[str, ...] = ("Author", "Reviewer", "Approver")
    kind: str = "signatures"


Block = Table | Paragraph | Heading | Bullets | Facts | Plot | Banner | Signatures


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    blocks: list[Block]


@dataclass(frozen=True)
class Document:
    title: str
    organisation: str
    number: str
    started: str
    verdict: str
    evidence_digest: str
    sections: list[Section]  # the first is the page that is signed


def facts(*rows: tuple[str, str]) -> Facts:
    """Those that have something to say."""
    return Facts([row for row in rows if row[1]])


def limited(table: Table, most: int, where: str = "checks.csv") -> list[Block]:
    """A table that cannot swamp the report, and says so where it was cut."""
    if len(table.rows) <= most:
        return [table] if table.rows else []
    rest = f"The first {most:,} of {len(table.rows):,} rows. All of them are in {where}."
    return [replace(table, rows=table.rows[:most]), Paragraph(rest, "small")]
