"""What each implementation provides, what it does not, and how well it does."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from concordant.judge.datasets import Promises
from concordant.judge.digits import MAX_DIGITS
from concordant.judge.records import NAN, Check, Coverage, Gap, Score
from concordant.judge.reported import unasked
from concordant.spec.declarations import Implementation
from concordant.spec.evidence import Evidence
from concordant.spec.method import OWN, Definition
from concordant.spec.outcome import NO_FUNCTION, Outcome


def promises(evidence: Evidence) -> Promises:
    """List what each implementation gives anywhere. A table of results promises nothing."""
    given: dict[tuple[str, str], set[str]] = defaultdict(set)
    for implementation in evidence.implementations:
        for dataset in evidence.datasets if implementation.kind != "results" else ():
            for method, outcome in dataset.outcomes.get(implementation.name, {}).items():
                given[implementation.name, method] |= outcome.values.keys()
    return given


def coverage(evidence: Evidence) -> Iterator[Coverage]:
    """Measure each implementation on each method that it has. A table of results is exempt."""
    for other in (other for other in evidence.implementations if other.kind != "results"):
        for method, definition in evidence.methods.items():
            outcomes = {
                dataset.name: outcome
                for dataset in evidence.datasets
                if (outcome := dataset.outcomes.get(other.name, {}).get(method))
                and not (dataset.height or outcome.reason.startswith(NO_FUNCTION))
            }
            if outcomes:
                yield coverage_of(other.name, definition, outcomes)


def coverage_of(name: str, definition: Definition, outcomes: Mapping[str, Outcome]) -> Coverage:
    """Measure one implementation on one method, from its outcomes by dataset."""
    declined = tuple(dataset for dataset, each in outcomes.items() if each.state == "not_provided")
    answered = tuple(dataset for dataset in outcomes if dataset not in declined)
    given = {quantity for outcome in outcomes.values() for quantity in outcome.values}
    main = {quantity.name for quantity in definition.quantities.values() if quantity.headline}
    lacks_main = bool(given and main) and not given & main
    return Coverage(name, definition.name, answered, declined, tuple(sorted(given)), lacks_main)


def thin_spots(each: Coverage, implementation: Implementation) -> Iterator[tuple[str, str | None]]:
    """Say where too little was given for a pass, each with its reason if that is accepted."""
    known = [cause for cause in implementation.known_failures if cause.method == each.method]
    if each.declines_most:
        asked = len(each.answered) + len(each.declined)
        accepted = (
            cause.reason
            for cause in known
            if cause.answers_only is not None and not set(cause.answers_only) & set(each.declined)
        )
        text = f"declines {len(each.declined):,} of the {asked:,} datasets for {each.method}"
        yield f"{each.implementation} {text}", next(accepted, None)
    if each.lacks_main:
        given = set(each.quantities)
        accepted = (c.reason for c in known if c.gives_only and set(c.gives_only) <= given)
        text = f"gives no main quantity of {each.method}, but only {', '.join(each.quantities)}"
        yield f"{each.implementation} {text}", next(accepted, None)


def misspelt_functions(evidence: Evidence) -> Iterator[str]:
    """Repeat what the runner said of functions whose names are nearly a method's."""
    for other in evidence.implementations:
        outcomes = (o for d in evidence.datasets for o in d.outcomes.get(other.name, {}).values())
        for reason in dict.fromkeys(outcome.reason for outcome in outcomes):
            if reason.startswith(f"{NO_FUNCTION} ("):
                yield f"{other.name} has an {reason[len(NO_FUNCTION) + 2 : -1]}"


def gaps(evidence: Evidence, checks: Sequence[Check]) -> Iterator[Gap]:
    """List the methods, quantities and datasets that an implementation did not provide."""
    judged: dict[tuple[str, str], set[str]] = defaultdict(set)
    for check in checks:
        if check.status != "not_run":
            judged[check.implementation, check.method].add(check.quantity)
    for implementation in evidence.implementations:
        for method in filter(implementation.is_asked, evidence.methods):
            name, asked = implementation.name, set[str]()
            passed_over: dict[str, list[str]] = defaultdict(list)
            for dataset in evidence.datasets:
                outcome = dataset.outcomes.get(name, {}).get(method)
                if outcome is None or outcome.state == "lost" or dataset.height:
                    continue
                request = dataset.requests[method]
                asked.update(request.quantities)
                # What it gave is no gap of its own, even if no witness could judge it.
                judged[name, method] |= outcome.values.keys() & request.quantities
                conventions = implementation.conventions.get(method, ())
                if outcome.state == "not_provided":
                    passed_over[outcome.reason].append(dataset.name)
                elif outcome.state == "no_answer":
                    passed_over["it raised ValueError, so gave no values"].append(dataset.name)
                elif outcome.skipped:
                    passed_over[next(iter(outcome.skipped.values()))].append(dataset.name)
                elif extra := unasked(request, outcome, conventions):
                    reason = f"{', '.join(extra)}: not judged for a study of this shape or size"
                    passed_over[reason].append(dataset.name)
            if asked and not judged[name, method]:
                yield Gap(name, method, reason=next(iter(passed_over), ""))
                continue
            if lacking := asked - judged[name, method]:
                ordered = tuple(q for q in evidence.methods[method].quantities if q in lacking)
                yield Gap(name, method, ordered, reason="not provided")
            for reason, datasets in passed_over.items():
                yield Gap(name, method, datasets=tuple(datasets), reason=reason)


def scores(evidence: Evidence, checks: Sequence[Check]) -> Iterator[Score]:
    """Score each implementation against the oracle. A dataset counts at its worst quantity."""
    results: dict[tuple[str, str], dict[str, list[tuple[bool, float]]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for check in checks:
        # A printed figure has only the digits that were printed, which is no measure of accuracy.
        if check.reference == "oracle" and check.status != "not_run" and not check.printed:
            result = check.status == "pass", check.digits
            results[check.implementation, check.method][check.dataset].append(result)
        elif _measures_r(check):
            digits = MAX_DIGITS if _both_lack_an_answer(check) else check.reference_digits
            result = digits >= check.required_digits, digits
            results["R", check.method][check.dataset].append(result)
    seconds: dict[tuple[str, str], float] = defaultdict(float)
    for dataset in evidence.datasets:
        for runner, outcomes in dataset.outcomes.items():
            for method, outcome in outcomes.items():
                seconds[runner, method] += outcome.seconds
    for name in (OWN, "R", *(other.name for other in evidence.implementations)):
        for method in evidence.methods:
            if datasets := list(results[name, method].values()):
                worst = [min(0.0 if math.isnan(d) else d for _, d in each) for each in datasets]
                right = sum(all(passed for passed, _ in each) for each in datasets)
                median, time = statistics.median(worst), seconds.get((name, method), NAN)
                yield Score(name, method, len(datasets), right, median, min(worst), time)


def _measures_r(check: Check) -> bool:
    own = check.implementation == OWN
    return own and check.is_against_r and not math.isnan(check.reference_digits)


def _both_lack_an_answer(check: Check) -> bool:
    return check.status == "pass" and not math.isfinite(check.expected)
