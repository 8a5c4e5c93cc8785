"""The page's list of all checks: what each row shows, and the addresses that select rows."""

import json
from collections import Counter
from collections.abc import Sequence
from functools import cache
from urllib.parse import urlencode

from concordant.judge.records import Check, Effect, Status
from concordant.report.checks_csv import COLUMNS, Row
from concordant.report.findings import explanation, has_value, is_figure, kind_of
from concordant.report.marks import mark
from concordant.report.run import JudgedRun, quantity_label
from concordant.report.text import ABSENT, visible

# The columns that the page has a menu for.
MENUS = ("status", "dataset", "method", "implementation", "reference")
_COMPARED = {
    "pass": ("value", "expected"),
    "fail": ("value", "expected"),
    "reference_fault": ("value", "expected", "oracle"),
    "not_run": (),
}
_EFFECTS_SHOWN = ("accepted", "surveyed", "incomplete")


class AllChecks:
    """The list's cells, a column at a time. `rows` are the run's checks as in checks.csv."""

    def __init__(self, run: JudgedRun, rows: list[Row]) -> None:
        checks = run.judgement.checks
        written = {name: [row[n] for row in rows] for n, name in enumerate(COLUMNS)}
        remarks = [_remarks(run, check) for check in checks]
        titles = {name: method.title for name, method in run.methods.items()}
        self._columns: dict[str, list[str]] = {
            **{name: written[name] for name in MENUS},
            **_numbers(checks, written),
            "effect": [c.effect if c.effect in _EFFECTS_SHOWN else "" for c in checks],
            "quantity": [quantity_label(c.quantity, c.term) for c in checks],
            "reason": [reason for reason, _ in remarks],
            "note": [note for _, note in remarks],
            # What the rest of the report calls a check. These are searched, and not shown.
            "result": [_results(c.status, c.effect, c.reference, c.cause) for c in checks],
            "cause": [c.accepted_as or c.cause for c in checks],
            "title": [titles.get(c.method, "") for c in checks],
        }
        self._positions = {id(check): n for n, check in enumerate(checks)}
        self._tallies: dict[tuple[str, ...], Counter[tuple[str, ...]]] = {}
        self._groups: dict[tuple[int, ...], int] = {}

    def address(self, checks: Sequence[Check]) -> str:
        """Return a link to exactly these checks: by the menus alone, if they can select them."""
        rows = sorted({self._positions[id(check)] for check in checks})
        shared = {}
        for name in MENUS:
            column = self._columns[name]
            first = column[rows[0]]
            if first and all(column[row] == first for row in rows):
                shared[name] = first
        for left_out in (("status", "reference"), ("status",), ("reference",), ()):
            chosen = {name: text for name, text in shared.items() if name not in left_out}
            if self._count(chosen) == len(rows):
                break
        else:
            chosen = {n: text for n, text in shared.items() if n not in ("status", "reference")}
            chosen["group"] = str(self._groups.setdefault(tuple(rows), len(self._groups)))
        return f"#checks?{urlencode({name: visible(text) for name, text in chosen.items()})}"

    def as_json(self) -> str:
        """Pack the list, and the groups of the addresses that were given out, for the script."""
        columns = {}
        for name, cells in self._columns.items():
            texts: dict[str, int] = {}  # most cells repeat
            index = [texts.setdefault(cell, len(texts)) for cell in cells]
            columns[name] = {"texts": list(map(visible, texts)), "index": index}
        data = {"columns": columns, "groups": list(self._groups)}
        return json.dumps(data, separators=(",", ":"), ensure_ascii=False).replace("<", "\\u003c")

    def _count(self, chosen: dict[str, str]) -> int:
        names = tuple(chosen)
        if not names:
            return len(self._positions)
        if names not in self._tallies:
            self._tallies[names] = Counter(zip(*map(self._columns.__getitem__, names), strict=True))
        return self._tallies[names][tuple(chosen.values())]


def _numbers(checks: Sequence[Check], written: dict[str, list[str]]) -> dict[str, list[str]]:
    """Give the numbers in full. NaN is an answer, and a dash is the lack of one."""
    names = ("value", "expected", "oracle", "digits", "required_digits")
    columns = {name: [ABSENT if n == "nan" else n for n in written[name]] for name in names}
    for row, check in enumerate(checks):
        if check.printed:
            columns["expected" if is_figure(check) else "value"][row] = check.printed
        for name in _COMPARED[check.status]:
            if columns[name][row] == ABSENT and has_value(check):
                columns[name][row] = "NaN"
    return columns


def _remarks(run: JudgedRun, check: Check) -> tuple[str, str]:
    """Return what is said of this check, and apart from it what is said of its whole dataset."""
    reason, note = explanation(check), ""
    if check.status == "reference_fault" and check.dataset in run.datasets:
        for fault in run.datasets[check.dataset].declared.r_faults:
            if fault.evidence and reason.endswith(fault.evidence.rstrip()):
                reason = reason.removesuffix(fault.evidence.rstrip()).rstrip()
                note = f"Of R on this dataset in general, not of this quantity: {fault.evidence}"
    return "; ".join(filter(None, (reason, check.source))), note


@cache
def _results(status: Status, effect: Effect, reference: str, cause: str) -> str:
    like = Check("", "", "", "", "", reference, status=status, effect=effect, cause=cause)
    return f"{mark([like]).text} {kind_of(like) or ''}"
