"""Decide which failures are accepted: by a file of known failures, or by a deviation."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from concordant.judge.compare import WHOLE_METHOD
from concordant.judge.diagnosis import is_another_method
from concordant.judge.records import Check
from concordant.judge.symptoms import MIN_CLOSE_DIGITS, Failure, Symptom, failures
from concordant.spec.declarations import Deviation, Implementation, KnownCause, Pin
from concordant.spec.method import Definition
from concordant.spec.rules import Rules

# How much larger than its pin an error may be. Rounding errors vary with the machine and with the
# order of the rows; the error of a wrong formula does not.
MAX_ROUNDING_GROWTH, MAX_GROWTH = 10, 1.25
MAX_SHRINKAGE = 10  # a value that is more times too small is pinned in words
MIN_SIGNED_ERROR = 0.1  # a smaller error may be rounding, which falls on either side
KNOWN = "known failure"
_TOO_WRONG = "a deviation does not excuse so large an error; `concordant accept` can pin it"


def pin_of(failure: Failure) -> Pin:
    """Say how wrong a number is: its relative error or, where that means nothing, in words.

    A large error is negative if the value lies towards zero, or past it.
    """
    value, expected = failure.check.value, failure.check.expected
    is_measured = failure.symptom in (Symptom.WRONG, Symptom.IMPRECISE)
    # As a value shrinks to 0 its relative error stops at 1, which any gross pin would allow.
    if failure.symptom is Symptom.WRONG and abs(value) * MAX_SHRINKAGE < abs(expected):
        return "far too small"
    if not (is_measured and failure.error > 0):
        return failure.manner
    falls_short = value < expected if expected >= 0 else value > expected
    return -failure.error if falls_short and failure.error >= MIN_SIGNED_ERROR else failure.error


def allows(pin: Pin, found: Pin) -> bool:
    """Tell whether a failure is of the pinned kind, on the pinned side, and no worse."""
    if isinstance(pin, str) or isinstance(found, str):
        return pin == found
    if (pin < 0) != (found < 0) and abs(found) > MIN_SIGNED_ERROR * MAX_GROWTH:
        return False
    rounding = min(abs(pin) * MAX_ROUNDING_GROWTH, 10**-MIN_CLOSE_DIGITS)
    return abs(found) <= max(abs(pin) * MAX_GROWTH, rounding)


def pin_name(failure: Failure) -> str:
    """Name what a pin is of. A quantity's terms share their rounding, and nothing graver."""
    check = failure.check
    is_shared = not check.term or failure.symptom in (Symptom.IMPRECISE, Symptom.TAIL)
    return check.quantity if is_shared else f"{check.quantity} of {check.term}"


def quantity_of(name: str) -> str:
    return name.partition(" of ")[0]


def pins_at(cause: KnownCause, failure: Failure) -> list[Pin]:
    """List what a known cause pins at a failure's place. A study that it never met has them all."""
    check, name = failure.check, pin_name(failure)
    if cause.method != check.method:
        return []
    is_new = not check.dataset or check.dataset in cause.not_reached
    datasets = cause.datasets.values() if is_new else [cause.datasets.get(check.dataset, {})]
    any_term = is_new or name == check.quantity
    return [
        pin
        for pins in (*datasets, cause.anywhere)
        for of in pins
        if of in (name, check.quantity) or (any_term and quantity_of(of) == check.quantity)
        for pin in pins[of]
    ]


def known_cause(failure: Failure, implementation: Implementation) -> KnownCause | None:
    """Find the known cause that pins this failure."""
    found = pin_of(failure)
    for cause in implementation.known_failures:
        if any(allows(pin, found) for pin in pins_at(cause, failure)):
            return cause
    return None


def covers(deviation: Deviation, check: Check) -> bool:
    """Tell whether a declared deviation names this check's place."""
    return (
        deviation.dataset in ("", check.dataset)
        and deviation.method in ("", check.method)
        and deviation.quantity in ("", check.quantity)
    )


def excused(
    checks: Sequence[Check], implementation: Implementation, definition: Definition, rules: Rules
) -> list[Check]:
    """Stop accepted and surveyed failures from deciding the verdict. They keep their status."""
    changed = {
        id(check): after
        for failure in failures(checks, {definition.name: definition})
        for check, after in zip(failure.checks, _ruled(failure, implementation, rules), strict=True)
    }
    ruled = [changed.get(id(check), check) for check in checks]
    if implementation.gating:
        return ruled
    return [replace(c, effect="surveyed") if c.effect not in ("", "accepted") else c for c in ruled]


def _ruled(failure: Failure, implementation: Implementation, rules: Rules) -> Iterator[Check]:
    cause, lead = known_cause(failure, implementation), failure.check
    deviation = next((each for each in implementation.deviations if covers(each, lead)), None)
    pins = [pin for each in implementation.known_failures for pin in pins_at(each, failure)]
    is_gross = failure.symptom is Symptom.WRONG and lead.digits < rules.deviation_digits
    for check in failure.checks:
        if cause:
            reason = f"{check.reason}; {KNOWN}: {cause.reason or cause.cause}"
            yield replace(check, effect="accepted", reason=reason, accepted_as=cause.cause)
        elif pins:
            now, then = _text([pin_of(failure)]), _text(pins)
            yield replace(
                check, reason=f"{check.reason}; not the {KNOWN}: {now}, where it was {then}"
            )
        elif deviation is None or check.effect != "fail":
            yield check
        elif is_gross and not is_another_method(lead):
            yield replace(check, reason=f"{check.reason}; {_TOO_WRONG}")
        else:
            reason = f"{check.reason}; known deviation: {deviation.reason}"
            yield replace(check, effect="accepted", reason=reason)


def is_pinned_rounding(check: Check) -> bool:
    """Such a check shows a value to be right, if to fewer digits than the criterion."""
    return bool(check.accepted_as) and check.digits >= MIN_CLOSE_DIGITS


def worst_of(checks: Sequence[Check], methods: Mapping[str, Definition]) -> str:
    """Say how wrong the gravest of some failed checks is."""
    return _text([pin_of(min(failures(checks, methods), key=lambda failure: failure.gravity))])


def _text(pins: Sequence[Pin]) -> str:
    errors = [pin for pin in pins if not isinstance(pin, str)]
    words = [f"'{pin}'" for pin in dict.fromkeys(pins) if isinstance(pin, str)]
    return " or ".join(
        [f"a relative error of {max(errors, key=abs):.2g}", *words] if errors else words
    )


def fixed(checks: Sequence[Check], implementation: Implementation) -> Iterator[str]:
    """Say which known failures now pass. One that was not judged this time is not fixed."""
    passing: dict[tuple[str, str, str], bool] = {}
    for c in checks:
        if c.implementation == implementation.name and (c.status != "not_run" or c.accepted_as):
            is_right = c.status != "fail" and not c.accepted_as
            # "" stands for every dataset.
            for place in ((c.method, c.dataset, c.quantity), (c.method, "", c.quantity)):
                passing[place] = passing.get(place, True) and is_right
            passing.setdefault((c.method, c.dataset, WHOLE_METHOD), True)  # the call did not crash
    for cause in implementation.known_failures:
        pinned = cause.datasets | ({"": cause.anywhere} if cause.anywhere else {})
        mended = [
            dataset or "every dataset"
            for dataset, pins in pinned.items()
            if any(passing.get((cause.method, dataset, quantity_of(name))) for name in pins)
        ]
        if mended:
            more = f" and {len(mended) - 3} more" if len(mended) > 3 else ""
            yield (
                f"a {KNOWN} of {implementation.name} is fixed on {', '.join(mended[:3])}{more} "
                f"({cause.method}: {cause.cause}); `concordant accept` updates the file"
            )
