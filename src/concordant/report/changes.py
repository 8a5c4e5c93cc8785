"""What has changed since the baseline, in words and as tables."""

import math
from collections import Counter
from typing import Any

from concordant.judge.records import Change, Check
from concordant.report.findings import has_value, telling_digits
from concordant.report.marks import count
from concordant.report.model import Cell, Column, Mark, Table
from concordant.report.run import JudgedRun, grouped, quantity_label
from concordant.report.text import ABSENT, counted, number, some

MAX_PRINTED = 20


def baseline_line(run: JudgedRun) -> str:
    """Name the baseline, and count the changes."""
    baseline = run.evidence.baseline
    if baseline is None:
        return ""
    tally = Counter(change.kind for change in run.changes)
    changed = ", ".join(f"{counted(n, 'check')} {kind}" for kind, n in tally.items())
    name = baseline.name and (
        f" “{baseline.name}” (verdict {baseline.verdict}, concordant {baseline.version}, "
        f"digest {baseline.digest[:12]})"
    )
    return f"Compared with the baseline{name}: {changed or 'no change'}"


def change_line(change: Change) -> str:
    before, now = _values(change)
    values = f"; the value was {before}" * (before != ABSENT) + f", now {now}" * (now != ABSENT)
    return f"{change.kind}: {change.check} ({change.before} → {change.after}){values}"


def change_lines(run: JudgedRun) -> list[str]:
    return list(map(change_line, run.changes))


def grouped_lines(run: JudgedRun) -> list[str]:
    """Give one change for each kind, implementation and method, and count the others."""
    return [
        change_line(first) + f" (+{counted(len(rest), 'check')})" * bool(rest)
        for first, *rest in _by_method(run)
    ]


def as_data(run: JudgedRun) -> list[dict[str, Any]]:
    """List the changes for summary.json. The values are text, since JSON has no NaN."""
    return [
        {
            "kind": change.kind,
            "check": change.check,
            "before": change.before,
            "after": change.after,
            "value_before": change.earlier and repr(change.earlier.value),
            "value_after": change.now and repr(change.now.value),
        }
        for change in run.changes
    ]


def summary_table(run: JudgedRun) -> Table:
    columns = [
        Column("Change", 1.4),
        Column("Implementation, method", 2.4),
        Column("Quantities", 3.6),
        Column("Datasets", 0.9, "right"),
        Column("Checks", 0.9, "right"),
    ]
    rows: list[list[Cell]] = []
    for group in _by_method(run):
        places = [change.place for change in group]
        _, method, _, _, implementation = places[0]
        quantities, datasets = some(p[2] for p in places), len({p[0] for p in places})
        name = f"{implementation} {method}"
        rows.append([_kind(group), name, quantities, f"{datasets:,}", _count(group)])
    return Table(columns, rows)


def full_table(run: JudgedRun) -> Table:
    """List every number that changed, once, however many witnesses it was compared with."""
    columns = [
        Column("Change", 1.7),
        Column("Dataset", 3),
        Column("Number", 2.8),
        *(Column(title, 1.6, "right") for title in ("Before", "Now", "Witness")),
        Column("Checks", 0.9, "right"),
    ]
    rows: list[list[Cell]] = []
    for group in grouped(run.changes, lambda change: (change.kind, change.place)).values():
        first = group[0]
        dataset, method, quantity, term, implementation = first.place
        before, now = _values(first)
        unit = " digits" * (first.kind == "digits lost")
        witness = ABSENT
        if (check := first.now) and not math.isnan(check.digits):
            witness = f"{number(check.expected, _digits(first))}\n{check.reference}"
        rows.append(
            [
                _kind(group),
                dataset,
                f"{implementation} {method} {quantity_label(quantity, term)}",
                f"{before}\n{first.before}{unit}",
                f"{now}\n{first.after}{unit}",
                witness,
                _count(group),
            ]
        )
    label = f"Show all {counted(len(rows), 'number')} that changed" * (len(rows) > MAX_PRINTED)
    return Table(columns, rows, label, MAX_PRINTED)


def _by_method(run: JudgedRun) -> list[list[Change]]:
    groups = grouped(run.changes, lambda change: (change.kind, change.place[4], change.place[1]))
    return list(groups.values())


def _kind(group: list[Change]) -> Mark:
    return Mark(group[0].kind, "good" if group[0].kind == "newly passing" else "bad")


def _count(group: list[Change]) -> Mark:
    """A check that has vanished cannot be opened."""
    checks: list[Check] = [change.now for change in group if change.now]
    return count(checks) if len(checks) == len(group) else Mark(f"{len(group):,}")


def _digits(change: Change) -> int:
    """Enough significant digits to show how the worse of the two values is wrong."""
    if change.kind == "newly passing" and change.earlier and change.earlier.digits >= 0:
        return max(6, int(change.earlier.digits) + 3)
    return telling_digits(change.now) if change.now else 6


def _values(change: Change) -> tuple[str, str]:
    earlier, now, digits = change.earlier, change.now, _digits(change)
    had_value = earlier and not math.isnan(earlier.value)
    return (
        number(earlier.value, digits) if earlier and had_value else ABSENT,
        number(now.value, digits) if now and has_value(now) else ABSENT,
    )
