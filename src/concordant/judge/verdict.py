"""From evidence to a verdict."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from concordant.judge import baseline, coverage, known
from concordant.judge.datasets import dataset_checks, setting_of
from concordant.judge.diagnosis import diagnose
from concordant.judge.identities import theorem_check
from concordant.judge.ladder import reaches
from concordant.judge.planted import planted_faults
from concordant.judge.records import Change, Check, Coverage, Judgement, PlantedFault
from concordant.spec.evidence import Evidence
from concordant.spec.method import OWN
from concordant.spec.reading import READING
from concordant.spec.rules import Criteria


def judge(evidence: Evidence) -> Judgement:
    """Make every check, and derive the verdict. It needs nothing but the evidence."""
    promises = coverage.promises(evidence)
    checks = [
        check
        for dataset in evidence.datasets
        for check in dataset_checks(dataset, evidence, promises)
    ]
    checks = _explained(checks, evidence)
    checks += map(theorem_check, evidence.simulations)
    faults = planted_faults(evidence)
    changes: tuple[Change, ...] = ()
    if evidence.baseline is not None:
        surveyed = {other.name for other in evidence.implementations if not other.gating}
        gating = [check for check in checks if check.implementation not in surveyed]
        changes = tuple(baseline.changes(gating, evidence.baseline, evidence))
    limits = [baseline.oracle_limit(change, evidence) for change in changes]
    settled = [change for change, limit in zip(changes, limits, strict=True) if not limit]
    failures = tuple(_failures(checks, settled))
    covered = tuple(coverage.coverage(evidence))
    thin = dict(_thin_spots(evidence, covered))
    shortfalls = (
        *_shortfalls(evidence, checks, faults),
        *(spot for spot in thin if thin[spot] is None),
        *(
            f"{_checks(count)} of the baseline not repeated: {limit}"
            for limit, count in Counter(filter(None, limits)).items()
        ),
    )
    accepted = (
        f"{s}, as accepted: {why or _NO_REASON}" for s, why in thin.items() if why is not None
    )
    return Judgement(
        verdict="fail" if failures else "incomplete" if shortfalls else "pass",
        reasons=failures + shortfalls,
        checks=tuple(checks),
        departures=(*_departures(evidence, checks), *accepted),
        notes=tuple(_notes(evidence, checks)),
        gaps=tuple(coverage.gaps(evidence, checks)),
        faults=faults,
        scores=tuple(coverage.scores(evidence, checks)),
        changes=changes,
        coverage=covered,
        reaches=tuple(reaches(evidence, checks)),
    )


def _explained(checks: Sequence[Check], evidence: Evidence) -> list[Check]:
    """Diagnose and excuse each implementation's failures, from all its checks of the method."""
    places: dict[tuple[str, str], list[int]] = defaultdict(list)
    for place, check in enumerate(checks):
        places[check.implementation, check.method].append(place)
    others = {other.name: other for other in evidence.implementations}
    explained = list(checks)
    for (name, method), among in places.items():
        group = [checks[place] for place in among]
        asked = [dataset for dataset in evidence.datasets if method in dataset.requests]
        if asked and any(check.status == "fail" for check in group):
            group = diagnose(group, {d.name: setting_of(d, method, evidence) for d in asked})
        if asked and name in others:
            group = known.excused(group, others[name], evidence.methods[method], evidence.rules)
        for place, check in zip(among, group, strict=True):
            explained[place] = check
    return explained


def _thin_spots(
    evidence: Evidence, covered: Sequence[Coverage]
) -> Iterator[tuple[str, str | None]]:
    gating = {other.name: other for other in evidence.implementations if other.gating}
    for each in covered if evidence.rules.thin_coverage == "incomplete" else ():
        if each.implementation in gating:
            yield from coverage.thin_spots(each, gating[each.implementation])


def _failures(checks: Sequence[Check], changes: Sequence[Change]) -> Iterator[str]:
    for name, failed in Counter(c.implementation for c in checks if c.effect == "fail").items():
        yield f"{name} failed {_checks(failed)}"
    for kind, changed in Counter(change.kind for change in changes).items():
        if kind in baseline.REGRESSIONS:
            yield f"{kind} since the baseline: {_checks(changed)}"


def _shortfalls(
    evidence: Evidence, checks: Sequence[Check], faults: Sequence[PlantedFault]
) -> Iterator[str]:
    yield from evidence.unfinished
    incomplete = [check for check in checks if check.effect == "incomplete"]
    for reason, count in Counter(c.reason for c in incomplete if c.status == "not_run").items():
        yield f"{_checks(count)} not run: {reason}"
    undeclared = (f"{c.dataset} ({c.method})" for c in incomplete if c.status == "reference_fault")
    if datasets := ", ".join(dict.fromkeys(undeclared)):
        yield f"faults of R that the dataset does not declare: {datasets}"
    witnessed = {
        check.implementation
        for check in checks
        if check.reference != "identity"
        and check.method != READING
        and check.status != "not_run"
        and (check.effect != "accepted" or known.is_pinned_rounding(check))
    }
    for name in evidence.under_test:
        if name not in witnessed:
            yield f"no witness judged anything that {name} gave"
    yield from _without_a_number(evidence, checks)
    if survivors := ", ".join(fault.name for fault in faults if not fault.caught_by):
        yield f"planted faults survived: {survivors}"


def _without_a_number(evidence: Evidence, checks: Sequence[Check]) -> Iterator[str]:
    """Name the datasets on which a user's method passes only because neither side has an answer."""
    is_empty: dict[tuple[str, str], bool] = {}
    for check in checks:
        definition = evidence.methods.get(check.method)
        if definition and definition.owner == check.implementation != OWN:
            place = check.method, check.dataset
            agrees_on_nothing = check.status == "pass" and not math.isfinite(check.value)
            is_empty[place] = is_empty.get(place, True) and agrees_on_nothing
    for method, dataset in filter(is_empty.get, is_empty):
        yield f"{method} gave no finite number on {dataset}, and nor did R"


def _departures(evidence: Evidence, checks: Sequence[Check]) -> Iterator[str]:
    criteria, default = evidence.criteria, Criteria()
    for what, declared, usual in (
        ("digits", criteria.digits, default.digits),
        ("digits against the oracle", criteria.oracle_digits, default.oracle_digits),
    ):
        if declared != usual:
            reason = criteria.reason or _NO_REASON
            yield f"{declared:g} {what} are required, not {usual:g}: {reason}"
    accepted = [check for check in checks if check.effect == "accepted"]
    for other in evidence.implementations:
        if other.gating and set(other.declared_digits.values()) - {criteria.digits}:
            yield f"{other.name} is held to {other.digits_in_words}: {other.reason or _NO_REASON}"
        own = [check for check in accepted if check.implementation == other.name]
        for deviation in other.deviations:
            if excused := [c for c in own if not c.accepted_as and known.covers(deviation, c)]:
                worst = known.worst_of(excused, evidence.methods)
                yield (
                    f"{other.name} fails {_checks(len(excused))} as declared, at worst "
                    f"{worst}: {deviation.reason}"
                )
        if pinned := sum(bool(check.accepted_as) for check in own):
            yield f"{other.name} fails {_checks(pinned)} as its known failures allow"


def _notes(evidence: Evidence, checks: Sequence[Check]) -> Iterator[str]:
    yield from coverage.misspelt_functions(evidence)
    if evidence.selected:
        yield f"only the datasets asked for were run: {', '.join(evidence.selected)}"
    for name in dict.fromkeys(check.method for check in checks if check.method in evidence.methods):
        if evidence.methods[name].oracle == "none":
            yield f"{name} has no oracle: where it differs from R, nothing tells who is right"
        elif evidence.methods[name].oracle == "user's":
            yield f"the oracle for {name} is the user's own function"
    if evidence.r == "live" and not evidence.r_is_pinned:
        yield "this R is not the one whose faults the corpus declares, so any that it has are shown"
    if evidence.r == "recorded":
        yield "R was not run: its results for the built-in corpus are the recorded ones"
    yield from not_run_notes(checks)
    for other in evidence.implementations:
        yield from known.fixed(checks, other)
        failing = [c for c in checks if c.status == "fail" and c.implementation == other.name]
        for deviation in other.deviations:
            if not any(known.covers(deviation, check) for check in failing):
                yield f"a known deviation of {other.name} no longer occurs: {deviation.reason}"
        if coarse := sum(map(_is_coarse, (c for c in checks if c.implementation == other.name))):
            figures = f"{coarse:,} of its figures"
            yield f"{other.name} gives {figures} only as a bound or to under one digit"
        if not other.gating and failing:
            failed = _checks(len(failing))
            yield f"{other.name} is surveyed, so its failure of {failed} decides nothing"


def not_run_notes(checks: Sequence[Check]) -> Iterator[str]:
    """Count, by reason, the comparisons that were not run and are not needed for a pass."""
    shown = (c for c in checks if c.status == "not_run" and c.effect == "shown")
    for (reference, reason), count in Counter((c.reference, c.reason) for c in shown).items():
        yield f"{_checks(count)} against {reference} not run: {reason}"


def _is_coarse(check: Check) -> bool:
    printed = bool(check.printed) and check.reference == "oracle"
    return printed and check.status == "pass" and (check.digits < 1 or check.printed[0] in "<>")


_NO_REASON = "no reason was given"


def _checks(count: int) -> str:
    return f"{count:,} check{'' if count == 1 else 's'}"
