"""checks.csv: every comparison, with numbers that round-trip and text that stays text."""

import csv
import io
import math
import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from concordant.judge.records import Check
from concordant.report.text import code_point, rounded_down

COLUMNS = (
    "dataset", "method", "quantity", "term", "implementation", "reference", "value", "expected",
    "digits", "status", "reason", "diagnosis", "effect", "required_digits", "oracle",
    "reference_digits", "printed", "source", "origin",
)  # fmt: skip
_NUMERIC = {"value", "expected", "digits", "required_digits", "oracle", "reference_digits"}
# A spreadsheet runs a cell that starts like this as a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r']")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
# NUL stops many readers, and UTF-8 has no form for a lone surrogate.
_UNWRITABLE = re.compile("[\0\ud800-\udfff]")
_SPELT = re.compile(r"\[U\+(0000|D[89A-F][0-9A-F]{2})\]")

Row = tuple[str, ...]


def rows(checks: Iterable[Check]) -> list[Row]:
    return [
        (
            c.dataset, c.method, c.quantity, c.term, c.implementation, c.reference,
            str(c.value), str(c.expected), _digits(c.digits), c.status, c.reason, c.diagnosis,
            c.effect, _digits(c.required_digits), str(c.oracle), _digits(c.reference_digits),
            c.printed, c.source, c.origin,
        )
        for c in checks
    ]  # fmt: skip


def render(table: list[Row]) -> bytes:
    guard = cache(_inert)
    columns = [
        cells if name in _NUMERIC else map(guard, cells)
        for name, cells in zip(COLUMNS, zip(*table, strict=True), strict=False)
    ]
    file = io.StringIO()
    csv.writer(file).writerows([COLUMNS, *zip(*columns, strict=True)])
    return file.getvalue().encode()


def outline(row: dict[str, str]) -> Check:
    """Read a row as a check, with what identifies it and how it ended. Older files lack columns."""
    text: dict[str, Any] = {
        name: _as_given(row[name]) for name in COLUMNS if name in row and name not in _NUMERIC
    }
    return Check(**text, digits=float(row["digits"]), value=float(row["value"]))


def _digits(digits: float) -> str:
    """Two decimals, so that a logarithm's last bit cannot make two machines' files differ."""
    return rounded_down(digits, 2) if math.isfinite(digits) else repr(digits)


def _inert(text: str) -> str:
    text = _UNWRITABLE.sub(lambda match: code_point(match[0]), text)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _as_given(cell: str) -> str:
    return _SPELT.sub(lambda match: chr(int(match[1], 16)), cell.removeprefix("'"))
