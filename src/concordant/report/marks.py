"""The one result that stands for a group of checks: the gravest among them."""

from collections.abc import Collection, Sequence

from concordant.judge.records import Check
from concordant.report.findings import kind_of
from concordant.report.model import Mark, Tone

VERDICT_TONES: dict[str, Tone] = {"pass": "good", "fail": "bad", "incomplete": "warn"}
GAP = Mark("GAP", "warn")
_GRAVEST_FIRST: dict[str, tuple[str, Tone]] = {
    "failure": ("FAIL", "bad"),
    "unsettled": ("incomplete", "warn"),
    "accepted": ("accepted", "warn"),
    "reference fault": ("R at fault", "note"),
    "erratum": ("source wrong", "note"),
    "tolerance": ("tolerance", "good"),
    "pass": ("pass", "good"),
}
_OF_WITNESSES = ("reference fault", "erratum", "tolerance")
_MEANINGS = {
    "FAIL": "the implementation is wrong",
    "incomplete": "a comparison that is needed is missing or unexplained",
    "accepted": "it is wrong in a way that was declared beforehand",
    "R at fault": "the oracle confirms the implementation, and R is wrong or gives no answer",
    "source wrong": "the oracle confirms the implementation, and the published figure is wrong",
    "tolerance": "the oracle confirms the implementation, and R is within its documented tolerance",
    "GAP": "no witness judged it; an identity alone is not a witness",
    "declined": "the implementation has the method, but would not take this dataset",
}


def mark(checks: Sequence[Check]) -> Mark:
    """Return the gravest result among the checks, as a cell that opens them."""
    return _gravest(checks, ())


def result(checks: Sequence[Check]) -> Mark:
    """Return how the implementation fared. A witness's own fault is a pass for it."""
    return _gravest(checks, _OF_WITNESSES)


def _gravest(checks: Sequence[Check], passing: Collection[str]) -> Mark:
    kinds = {"pass" if check.status == "pass" else kind_of(check) for check in checks}
    kinds = {"pass" if kind in passing else kind for kind in kinds}
    for kind, (text, tone) in _GRAVEST_FIRST.items():
        if kind in kinds:
            return Mark(text, tone, checks)
    return Mark("not run", "quiet", checks)


def count(checks: Sequence[Check], tone: Tone = "") -> Mark:
    """Return the number of checks, as a cell that opens them."""
    return Mark(f"{len(checks):,}", tone if checks else "", checks)


def legend(rows: Sequence[Sequence[object]]) -> str:
    """Explain the results that appear in these rows."""
    shown = {cell.text for row in rows for cell in row if isinstance(cell, Mark)}
    meanings = (f"“{text}”: {meaning}." for text, meaning in _MEANINGS.items() if text in shown)
    return " ".join(["Each result is the gravest among its checks.", *meanings])
