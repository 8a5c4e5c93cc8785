"""Write numbers and tables as plain text."""

import math
from collections.abc import Mapping


def number(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:#.4g}".removesuffix(".")


def p_value(value: float) -> str:
    return "<1e-300" if value < 1e-300 else "-" if math.isnan(value) else f"{value:#.3g}"


def limits(low: float, high: float) -> str:
    return "-" if math.isnan(low) and math.isnan(high) else f"{number(low)} to {number(high)}"


def left_out(rows_by_reason: Mapping[str, int]) -> list[str]:
    return [f"Rows left out, {reason}: {rows:,}." for reason, rows in rows_by_reason.items()]


def table(rows: list[list[str]]) -> list[str]:
    """Align the rows, the first of which is the header."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = ["  ".join([name.ljust(first), *map(str.rjust, rest, widths)]) for name, *rest in rows]
    return [lines[0], "-" * len(lines[0]), *(line.rstrip() for line in lines[1:])]


class Summary(str):
    """Text that shows as itself at the prompt and in a notebook."""

    @classmethod
    def of(cls, *paragraphs: list[str]) -> "Summary":
        return cls("\n\n".join("\n".join(lines) for lines in paragraphs if lines))

    def __repr__(self) -> str:
        return str(self)

    def as_text(self) -> str:
        return str(self)
