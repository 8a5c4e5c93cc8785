"""The one result that stands for a group of checks: the gravest among them."""

from collections.abc import Sequence

from concordant.judge.records import Check
from concordant.report.findings import kind_of
from concordant.report.model import Mark, Tone

VERDICT_TONES: dict[str, Tone] = {"pass": "good", "fail": "bad", "incomplete": "warn"}
GAP = Mark("GAP", "warn")
_GRAVEST_FIRST: dict[str, tuple[str, Tone]] = {
    "failure": ("FAIL", "bad"),
    "unsettled": ("incomplete", "warn"),
    "accepted": ("accepted", "warn"),
    "reference fault": ("ref. fault", "note"),
    "erratum": ("erratum", "note"),
    "pass": ("pass", "good"),
}
LEGEND = (
    "Each result is the gravest among its checks. FAIL: an implementation disagrees. "
    "Incomplete: a needed comparison is missing or unexplained. Accepted: a known failure or a "
    "declared deviation. Ref. fault and erratum: the implementation is right by the oracle, and "
    "the reference or the printed figure is not."
)


def mark(checks: Sequence[Check]) -> Mark:
    """Return the gravest result among the checks, as a cell that opens them."""
    kinds = {"pass" if check.status == "pass" else kind_of(check) for check in checks}
    for kind, (text, tone) in _GRAVEST_FIRST.items():
        if kind in kinds:
            return Mark(text, tone, checks)
    return Mark("not run", "quiet", checks)


def count(checks: Sequence[Check], tone: Tone = "") -> Mark:
    """Return the number of checks, as a cell that opens them."""
    return Mark(f"{len(checks):,}", tone if checks else "", checks)
