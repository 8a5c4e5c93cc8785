"""The table that a paper prints: estimates, limits and p-values, and whether the others agree."""

import math
from collections.abc import Iterator
from itertools import groupby

from concordant.judge.compare import WHOLE_METHOD
from concordant.judge.records import Check
from concordant.judge.witnesses import NO_R_ROUTINE, NO_WITNESS
from concordant.report.estimates import PaperLine
from concordant.report.findings import kind_of, shares_an_error
from concordant.report.model import Cell, Column, Mark, Span, Table, Tone
from concordant.report.run import JudgedRun
from concordant.report.text import ABSENT, digits_to_part, one_line, sentence

_MIN_P_VALUE = 1e-300  # a little below it, doubles hold only 0
_ANSWERS: dict[str, tuple[str, Tone]] = {  # gravest first
    "failure": ("NO", "bad"),
    "both wrong": ("yes: both wrong", "bad"),
    "unexplained": ("no: unsettled", "warn"),
    "unsettled": ("not compared", "warn"),
    "accepted": ("no: accepted", "warn"),
    "reference fault": ("no: R at fault", "note"),
    "tolerance": ("within tolerance", "good"),
    "pass": ("yes", "good"),
}


def paper_table(run: JudgedRun, lines: list[PaperLine]) -> Table:
    """Lay out the lines of one study or of several, under the title of each method."""
    measures, levels = {each.line.measure for each in lines}, {each.level for each in lines}
    by_term = len(measures) == 1 and all(each.first.term for each in lines)
    has_limits = any(each.line.limits for each in lines)
    has_p = any(each.line.p_value for each in lines)
    others = _others(run, lines)
    level = f"{min(levels) * 100:g}% limits" if len(levels) == 1 else "Limits"
    columns = [
        Column("Term" if by_term else "Measure", 3.4),
        Column(min(measures).capitalize() if by_term else "Value", 1.3, "right"),
        *[Column(level, 2.2, "right")] * has_limits,
        *[Column("p-value", 1.2, "right")] * has_p,
        *(Column(f"{_title(other)} agrees?", 1.7, "center") for other in others),
    ]
    is_one_study = len({each.first.dataset.name for each in lines}) == 1
    rows: list[list[Cell]] = []
    for _, group in groupby(lines, lambda e: (e.first.dataset.name, e.first.method.name)):
        said: set[str] = set()
        for position, each in enumerate(group):
            dataset, method, term = each.first.dataset, each.first.method, each.first.term
            if not position:
                title = f"{method.title} ({method.name})"
                title += f", with {each.level * 100:g}% limits" * (len(levels) > 1)
                rows.append([Span(title if is_one_study else f"{dataset.name}: {title}", "title")])
            value, limits, p_value = _printed(each, method.owner)
            term += " (contrast)" * (each.first.declared.per == "contrast")
            label = term if by_term else ": ".join(filter(None, (term, each.line.measure)))
            numbers = value, *[limits] * has_limits, *[p_value] * has_p
            rows.append([label, *numbers, *(_agreement(each, other) for other in others)])
            # A table of results has its own list, which shows each figure as it was printed.
            remarks = [
                text
                for other in others
                if other not in run.tables
                for text in _remarks(each, other)
            ]
            if new := [text for text in dict.fromkeys(remarks) if text not in said]:
                rows.append([Span(" ".join(new), "remark")])
            said.update(remarks)
    return Table(columns, rows)


def _others(run: JudgedRun, lines: list[PaperLine]) -> list[str]:
    """Name those that the numbers are compared with: the user's implementations, then witnesses."""
    numbers = [number for each in lines for number in each.numbers.values()]
    users = [
        n for n in run.supplied if any(e.checks_of(n) and e.method.owner != n for e in numbers)
    ]
    return [*users, "R", *["oracle"] * any(e.method.oracle != "none" for e in numbers)]


def _title(runner: str) -> str:
    return "Oracle" if runner == "oracle" else one_line(runner, 30)


def _printed(each: PaperLine, runner: str) -> tuple[str, str, str]:
    """Return one runner's value, limits and p-value, rounded as for a paper."""
    line = each.line
    digits = digits_to_part(each.of(each.first.method.owner, limit) for limit in line.limits)
    is_count = each.first.declared.kind == "count"
    value = _rounded(each.of(runner, line.value), digits, is_count) if line.value else ""
    low_and_high = [_rounded(each.of(runner, limit), digits) for limit in line.limits]
    limits = " to ".join(low_and_high) if set(low_and_high) - {"none", ABSENT} else ""
    p_value = each.of(runner, line.p_value)
    is_tiny = p_value is not None and 0 <= p_value < _MIN_P_VALUE
    p_text = f"< {_MIN_P_VALUE:g}" if is_tiny else _rounded(p_value) if line.p_value else ""
    return value, limits or "".join(low_and_high[:1]), p_text


def _rounded(value: float | None, digits: int = 4, is_count: bool = False) -> str:
    if value is None:
        return ABSENT
    if not math.isfinite(value):
        return "none" if math.isnan(value) else "infinity" if value > 0 else "-infinity"
    if is_count or not value or 10 ** (digits - 1) <= abs(value) < 1e7:
        return f"{value:.0f}"
    return f"{value:#.{digits}g}".removesuffix(".")


def _checks(each: PaperLine, other: str) -> Iterator[list[Check]]:
    """Yield the checks that bear on `other`, for each number of the line."""
    for number in each.numbers.values():
        own = number.checks_of(number.method.owner)
        if other == "R":
            yield [check for check in own if check.is_against_r]
        elif other == "oracle":
            yield [check for check in own if check.reference == "oracle"]
        else:
            given = number.checks_of(other)
            # Another's agreement with the oracle does not depend on what R does.
            yield [check for check in given if check.status != "reference_fault"]


def _agreement(each: PaperLine, other: str) -> Mark:
    by_number = list(_checks(each, other))
    checks = [check for found in by_number for check in found]
    answers = {_answer(check) for check in checks}
    for answer, (text, tone) in _ANSWERS.items():
        if answer in answers:
            is_whole = all({*map(_answer, found)} & _ANSWERS.keys() for found in by_number)
            return Mark(text if is_whole or tone != "good" else "yes, in part", tone, checks)
    return Mark("not compared" if other in ("R", "oracle") else "not given", "quiet", checks)


def _answer(check: Check) -> str | None:
    kind = kind_of(check)
    if kind == "failure" and shares_an_error(check):
        return "both wrong"
    if kind == "unsettled" and not math.isnan(check.digits):
        return "unexplained"
    return "pass" if check.status == "pass" else kind


def _remarks(each: PaperLine, other: str) -> Iterator[str]:
    """Say why a comparison is missing, and give the other's numbers if they print differently."""
    checks = [check for found in _checks(each, other) for check in found]
    name = "the oracle" if other == "oracle" else _title(other)
    for check in (check for check in checks if math.isnan(check.digits)):
        if check.quantity == WHOLE_METHOD:
            yield sentence(one_line(f"{check.implementation}: {check.reason}", 200))
        elif check.status == "not_run" and other in ("R", "oracle"):
            reason = check.reason.removeprefix(NO_WITNESS)
            yield sentence(one_line(f"Not compared with {name}: {reason}", 200))
    r = each.first.dataset.outcomes.get("R", {}).get(each.first.method.name)
    if other == "R" and r:
        line = each.line
        parts = {"value": (line.value,), "limits": line.limits, "p-value": (line.p_value,)}
        if lacking := [p for p, qs in parts.items() if NO_R_ROUTINE in map(r.skipped.get, qs)]:
            yield f"R has no routine for the {' or the '.join(lacking)}."
    own, theirs = _printed(each, each.first.method.owner), _printed(each, other)
    differing = {kind_of(c) for c in checks if c.status != "pass" and not math.isnan(c.digits)}
    if differing and any(b not in (a, ABSENT) for a, b in zip(own, theirs, strict=True)):
        value, limits, p_value = ("" if text == ABSENT else text for text in theirs)
        given = value, limits and f"limits {limits}", p_value and f"p-value {p_value}"
        numbers = ", ".join(filter(None, given)) if {*theirs} - {"none", ""} else "no answer"
        why = ": its solver stops at a documented tolerance" * (differing == {"tolerance"})
        yield f"{name.capitalize() if other == 'oracle' else name} gives {numbers}{why}."
