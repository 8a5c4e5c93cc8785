"""Work out an implementation's known failures from a run, keeping what people wrote before."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from decimal import ROUND_UP, Context

from concordant.judge.causes import Cause, causes
from concordant.judge.known import allows, covers, pin_name, pin_of
from concordant.judge.records import Check, Judgement
from concordant.judge.symptoms import Symptom
from concordant.spec.declarations import Implementation, KnownCause, Pin, Pins
from concordant.spec.evidence import Evidence

# Rounding that shows on this many datasets, and on a quarter of all, is the working precision.
MIN_WIDESPREAD = 8


def known_failures(
    implementation: Implementation,
    evidence: Evidence,
    judgement: Judgement,
    earlier: Sequence[KnownCause],
) -> list[KnownCause]:
    """List the causes that would accept this run. What it did not run stays as it was."""
    checks = [check for check in judgement.checks if check.implementation == implementation.name]
    found = []
    for cause in causes(checks, evidence):
        entry = _entry(cause, checks, earlier, partial_run=bool(evidence.selected))
        declared = (d.reason for d in implementation.deviations if covers(d, cause.example.check))
        found.append(replace(entry, reason=next(declared, "")))
    if not evidence.selected:  # part of a run says nothing of what is declined elsewhere
        found += _thin_coverage(implementation.name, judgement)
    found = [replace(each, reason=_reason(each, found, earlier) or each.reason) for each in found]
    unreached = {
        (method, dataset.name)
        for dataset in evidence.datasets
        for method, outcome in dataset.outcomes.get(implementation.name, {}).items()
        if outcome.state == "over_limit"
    }

    def was_run(method: str, dataset: str) -> bool:
        is_selected = not evidence.selected or dataset in evidence.selected
        return is_selected and (method, dataset) not in unreached

    found = _with_the_rest(found, earlier, was_run, partial_run=bool(evidence.selected))
    found = [_with_unreached(each, earlier, unreached, evidence) for each in found]
    methods = {name: place for place, name in enumerate(evidence.methods)}
    return sorted(found, key=lambda each: (methods.get(each.method, math.inf), each.cause))


def _entry(
    cause: Cause, checks: Sequence[Check], earlier: Sequence[KnownCause], partial_run: bool
) -> KnownCause:
    before = [each for each in earlier if each.method == cause.method]
    anywhere: Pins = {}
    for quantity, error in () if partial_run else _working_precision(cause, checks):
        anywhere[quantity] = _pinned([error], [k.anywhere for k in before], quantity)
    found: dict[str, dict[str, list[Pin]]] = defaultdict(lambda: defaultdict(list))
    for failure in cause.failures:
        check, pin = failure.check, pin_of(failure)
        # Listed even if `anywhere` would just allow it, so that it too has room to vary.
        usual = anywhere.get(check.quantity, (0.0,))[0]
        if isinstance(pin, str) or isinstance(usual, str) or abs(pin) > usual:
            found[check.dataset][pin_name(failure)].append(pin)
    datasets = {
        dataset: {
            quantity: _pinned(pins, [k.datasets.get(dataset, {}) for k in before], quantity)
            for quantity, pins in sorted(found[dataset].items())
        }
        for dataset in sorted(found)
    }
    return KnownCause(cause.method, cause.title, anywhere=anywhere, datasets=datasets)


def _working_precision(cause: Cause, checks: Sequence[Check]) -> Iterator[tuple[str, float]]:
    """Give the upper quartile of each quantity's rounding error, where that is widespread."""
    if cause.worst.symptom is not Symptom.IMPRECISE or cause.worst.check.cause:
        return
    for quantity in sorted(cause.quantities):
        errors = {
            failure.check.dataset: failure.error
            for failure in sorted(cause.failures, key=lambda failure: failure.error)
            if failure.check.quantity == quantity
        }
        judged = {c.dataset for c in checks if (c.method, c.quantity) == (cause.method, quantity)}
        if len(errors) >= max(MIN_WIDESPREAD, len(judged) / 4):
            yield quantity, statistics.quantiles(errors.values())[-1]


def _pinned(found: Sequence[Pin], earlier: Sequence[Pins], quantity: str) -> tuple[Pin, ...]:
    """Keep the worst error and each word. An earlier error that is as good is left as it was."""
    words = tuple(sorted({pin for pin in found if isinstance(pin, str)}))
    errors = [pin for pin in found if not isinstance(pin, str)]
    if not errors:
        return words
    largest = max(errors, key=abs)
    worst = float(Context(2, ROUND_UP).create_decimal(f"{largest:.6g}"))
    before = (pin for pins in earlier for pin in pins.get(quantity, ()))
    return next((p for p in before if allows(p, largest) and allows(worst, p)), worst), *words


def _thin_coverage(name: str, judgement: Judgement) -> Iterator[KnownCause]:
    for each in (each for each in judgement.coverage if each.implementation == name):
        if each.declines_most:
            answered = tuple(sorted(each.answered))
            yield KnownCause(each.method, "declines most datasets", answers_only=answered)
        if each.lacks_main:
            yield KnownCause(each.method, "gives no main quantity", gives_only=each.quantities)


def _reason(entry: KnownCause, found: Sequence[KnownCause], earlier: Sequence[KnownCause]) -> str:
    """Find the reason written for this cause, even if it now goes by another title."""
    titles = {each.cause for each in found if each.method == entry.method}
    before = [each for each in earlier if each.method == entry.method and each.reason]
    reasons = [each.reason for each in before if each.cause == entry.cause]
    for each in (each for each in before if each.cause not in titles):
        shared = Counter({other.cause: len(_places(each) & _places(other)) for other in found})
        if shared[entry.cause] and shared.most_common(1)[0][0] == entry.cause:
            reasons.append(each.reason)
    return "; ".join(dict.fromkeys(reasons))


def _places(entry: KnownCause) -> set[tuple[str, str, str]]:
    pinned = entry.datasets | {"": entry.anywhere}
    return {(entry.method, dataset, name) for dataset, pins in pinned.items() for name in pins}


def _with_the_rest(
    found: list[KnownCause],
    earlier: Sequence[KnownCause],
    was_run: Callable[[str, str], bool],
    partial_run: bool,
) -> list[KnownCause]:
    """Add what the earlier file says of the datasets that were not run."""
    merged = {(each.method, each.cause): each for each in found}
    for each in earlier:
        new = merged.get((each.method, each.cause), KnownCause(each.method, each.cause))
        left = {
            name: pins for name, pins in each.datasets.items() if not was_run(each.method, name)
        }
        kept = replace(
            each if partial_run else new,
            reason=new.reason or each.reason,
            datasets=dict(sorted((left | new.datasets).items())),
        )
        if _places(kept) or kept.answers_only is not None or kept.gives_only:
            merged[each.method, each.cause] = kept
    return list(merged.values())


def _with_unreached(
    entry: KnownCause,
    earlier: Sequence[KnownCause],
    unreached: set[tuple[str, str]],
    evidence: Evidence,
) -> KnownCause:
    """Expect a cause on the higher rungs of its ladders, which a faster machine may reach."""
    heights = {d.name: d.height for d in evidence.datasets if d.height}
    ladders = {heights[name].of for name in entry.datasets if name in heights}
    names = {
        name
        for method, name in unreached
        if method == entry.method
        and name in heights
        and (entry.anywhere or heights[name].of in ladders)
    }
    for each in earlier:
        if (each.method, each.cause) == (entry.method, entry.cause):
            names.update(each.not_reached)
    return replace(entry, not_reached=tuple(sorted(names - entry.datasets.keys())))
