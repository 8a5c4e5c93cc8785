"""Sentences about a run that several outputs share."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator

from concordant.judge.compare import WHOLE_METHOD
from concordant.judge.records import Check, Gap
from concordant.judge.verdict import not_run_notes
from concordant.report.estimates import submitted_figures
from concordant.report.figures import verdict_on
from concordant.report.findings import is_figure, kind_of, shares_an_error
from concordant.report.run import JudgedRun, witnessed
from concordant.report.standing import not_offered, offers
from concordant.report.text import counted, some
from concordant.spec.method import OWN, Definition, Requirement

VERDICT_MEANINGS = {
    "pass": "The acceptance criteria were met.",
    "fail": "The acceptance criteria were not met.",
    "incomplete": "The evidence is not enough to say that the acceptance criteria were met.",
}
# How a check can end, with the title of its column and the words for its count.
ENDINGS = {
    "pass": ("Passed", "passed"),
    "fail": ("Failed", "failed"),
    "accepted": ("Failed, accepted", "failed as accepted"),
    "tolerance": ("R within tolerance", "within R's documented tolerance"),
    "r_wrong": ("R at fault", "where R is wrong or gives no answer"),
    "erratum": ("Source wrong", "where a published figure is wrong"),
    "not_run": ("Not run", "not run"),
}
_WITH_R = {
    "pass": "agrees",
    "tolerance": "is within its documented tolerance",
    "r_wrong": "is wrong",
    "no_answer": "gives no answer",
    "both_wrong": "shares an error",
    "fail": "differs",
}


def ending(check: Check) -> str:
    """Return the check's status, with accepted failures and reference faults told apart."""
    if check.effect == "accepted" and check.status == "fail":
        return "accepted"
    if check.status != "reference_fault":
        return check.status
    if check.reference == "published":
        return "erratum"
    return "tolerance" if kind_of(check) == "tolerance" else "r_wrong"


def verdict_line(run: JudgedRun) -> str:
    """The verdict, with how much of each of the user's implementations it rests on."""
    reach = "; ".join(coverage_lines(run))
    return f"Verdict: {run.judgement.verdict}" + (f" ({reach})" if reach else "")


def coverage_counts(run: JudgedRun, name: str) -> dict[str, int]:
    """Count what was judged of one implementation, beside what could have been."""
    checks = [c for c in run.judgement.checks if c.implementation == name]
    judged = [check for check in checks if check.status != "not_run"]
    methods = {check.method for check in judged}
    offered = [set(each.outcomes.get(name, ())) for each in run.evidence.datasets]
    return {
        "methods": len(methods),
        "methods_asked": len(set().union(*offered)),
        "datasets": len({check.dataset for check in judged}),
        "datasets_asked": sum(bool(methods & each) for each in offered),  # for those methods
        "checks": len(judged),
        "accepted": sum(check.effect == "accepted" for check in checks),
    }


def coverage_lines(run: JudgedRun) -> Iterator[str]:
    for name in run.supplied:
        n = coverage_counts(run, name)
        accepted = f", {counted(n['accepted'], 'accepted failure')}" if n["accepted"] else ""
        if name in run.tables:
            yield f"{name}: {counted(len(submitted_figures(run, name)), 'figure')}{accepted}"
            continue
        yield (
            f"{name}: {counted(n['checks'], 'check')}, "
            f"{n['methods']} of {counted(n['methods_asked'], 'method')}, "
            f"{n['datasets']:,} of their {counted(n['datasets_asked'], 'dataset')}{accepted}"
        )


def answer_lines(run: JudgedRun) -> list[str]:
    """Answer in plain words what the reader came to ask."""
    lines = [_submitted_line(run, name) for name in run.tables]
    lines += [_plug_in_line(run, name) for name in run.plug_ins]
    if misread := [name for name, d in run.datasets.items() if d.reading and d.reading.differs]:
        lines.append(f"R does not read {some(misread, 3)} as {OWN} does, which no oracle excuses.")
    owners = dict.fromkeys(run.methods[name].owner for name in run.asked)
    for owner in owners:
        if owner != OWN or run.studies or not run.supplied:
            lines += _witness_lines(run, owner)
    return lines


def _submitted_line(run: JudgedRun, name: str) -> str:
    verdicts = Counter(verdict_on(checks).text for _, _, checks in submitted_figures(run, name))
    words = {"WRONG": "wrong", "wrong: accepted": "wrong but accepted", "right": "right as printed"}
    if list(verdicts) == ["right"] and verdicts["right"] > 1:
        return f"All {verdicts['right']:,} figures submitted in {name} are right as printed."
    parts = (f"{n:,} {_is(n)} {words.get(text, text)}" for text, n in sorted(verdicts.items()))
    return f"Of {counted(verdicts.total(), 'figure')} submitted in {name}, {_joined(parts)}."


def _plug_in_line(run: JudgedRun, name: str) -> str:
    found = list(offers(run, name))
    wrong = {dataset for each in found for dataset in each.wrong}
    judged = wrong | {dataset for each in found for dataset in each.right}
    asked = counted(len(found) + len(not_offered(run, name)), "method")
    extent = f"It offers {len(found)} of the {asked} run."
    if not judged:
        return f"Nothing that {name} gave could be judged. {extent}"
    is_one = len(judged) == 1
    datasets = (
        f"the {'one dataset' if is_one else f'{len(judged):,} datasets'} on which it was judged"
    )
    if not wrong:
        return f"No number that {name} gave is wrong, on {datasets}. {extent}"
    causes = sum(cause.implementation == name for cause in run.causes)
    why = f"from {counted(causes, 'cause')}" if causes else "only in ways that were accepted"
    share = "" if is_one else f"{len(wrong):,} of "
    return f"{name} fails on {share}{datasets}, {why}. {extent}"


def _witness_lines(run: JudgedRun, owner: str) -> Iterator[str]:
    """Say what R, the oracle and published figures make of the numbers. A study's come alone."""
    studies = run.study_names
    checks = [
        check
        for check in run.checks
        if check.implementation == owner and check.method in run.asked
        if check.dataset in (studies or run.datasets) and check.quantity != WHOLE_METHOD
    ]
    if not (total := len({(c.dataset, c.method, c.quantity, c.term) for c in checks})):
        return
    numbers = f"the {counted(total, 'number')} that {owner} gave"
    if studies and run.has_corpus:
        numbers += f" for the {'studies' if len(studies) > 1 else 'study'}"
    r = "R" if studies else run.r_label
    from_r = Counter(_with_r(c) for c in checks if c.is_against_r and c.digits >= 0)
    parts = (f"{words} on {from_r[key]:,}" for key, words in _WITH_R.items() if from_r[key])
    if not from_r:
        yield f"R checked none of {numbers}."
    elif from_r["pass"] == total:
        yield f"{r} agrees with {'all of ' * (total > 1)}{numbers}."
    else:
        outcome = "agrees on each" if list(from_r) == ["pass"] else _joined(parts)
        yield f"{r} was asked for {from_r.total():,} of {numbers}: it {outcome}."
    by_oracle = Counter(check.status for check in checks if check.reference == "oracle")
    if by_oracle:
        passed, failed = by_oracle["pass"], by_oracle["fail"]
        share = f"all {total:,}" if passed == total > 1 else f"{passed:,} of the {total:,}"
        share += f", and finds {failed:,} wrong" * bool(failed)
        oracle = (
            "a second computation at high precision" if owner == OWN else "the user's own function"
        )
        said = f"confirms {share}" if passed + failed else "could check none of them"
        yield f"The oracle, {oracle}, {said}."
    if figures := Counter(map(ending, filter(is_figure, checks))):
        errata = figures["erratum"]
        rest = f"; by the oracle, {errata:,} {_is(errata)} wrong in the source" * bool(errata)
        published = counted(figures.total(), "published figure")
        yield f"{owner} matches {figures['pass']:,} of {published}{rest}."


def _with_r(check: Check) -> str:
    if shares_an_error(check):
        return "both_wrong"
    if check.status != "pass" and math.isnan(check.expected):
        return "no_answer"
    return ending(check) if check.status in ("pass", "reference_fault") else "fail"


def _is(count: int) -> str:
    return "is" if count == 1 else "are"


def _joined(parts: Iterable[str]) -> str:
    *others, last = list(parts) or ["none was judged"]
    return f"{', '.join(others)} and {last}" if others else last


def count_line(run: JudgedRun) -> str:
    tally = Counter(map(ending, run.checks))
    counts = (
        f"{tally[name]:,} {words}"
        for name, (_, words) in ENDINGS.items()
        if tally[name] or name in ("pass", "fail")
    )
    return (
        f"{counted(len(run.checks), 'check')} on {counted(len(run.datasets), 'dataset')}: "
        f"{', '.join(counts)}"
    )


def planted_line(run: JudgedRun) -> str:
    faults = run.judgement.faults
    caught = sum(bool(fault.caught_by) for fault in faults)
    return f"{caught} of {counted(len(faults), 'planted fault')} caught" if faults else ""


def other_notes(run: JudgedRun) -> list[str]:
    """Return the judge's notes but for those on comparisons not run, which have their own table."""
    listed = set(not_run_notes(run.judgement.checks))
    return [note for note in run.judgement.notes if note not in listed]


def gap_line(gap: Gap) -> str:
    what = f"{gap.method} ({some(gap.quantities)})" if gap.quantities else gap.method
    where = f" on {some(gap.datasets, 3)}" if gap.datasets else ""
    why = f": {gap.reason}" if gap.reason not in ("", "not provided") else ""
    return f"{gap.implementation} does not provide {what}{where}{why}"


def not_covered(run: JudgedRun) -> list[str]:
    lines = []
    if run.evidence.r == "missing":
        lines.append("R was not available.")
    elif run.evidence.r == "recorded":
        studies = ", and there are none for the studies supplied" * bool(run.studies)
        lines.append(f"R was not run: its results are recorded ones{studies}.")
    if run.evidence.selected:
        lines.append(f"Every dataset but those asked for: {some(run.evidence.selected)}.")
    if run.is_whole and (unused := [name for name in run.methods if name not in run.by_method]):
        lines.append(f"Methods not run on any dataset: {', '.join(unused)}.")
    if unchecked := list(_unchecked_requirements(run)):
        lines.append(f"Requirements with no check: {some(unchecked, 6)}.")
    lines += not_provided(run)
    lines += (f"Any number that {name} does not list." for name in run.tables)
    if not_run := run.totals["not_run"]:
        lines.append(f"{counted(not_run, 'comparison')} not run; Findings gives the reasons.")
    if not run.judgement.faults:
        lines.append(
            "Proof that these checks can fail. A run of all the built-in datasets gives it, "
            "with faults planted on purpose."
        )
    return lines


def not_provided(run: JudgedRun) -> Iterator[str]:
    for name in (name for name in run.supplied if name not in run.tables):
        gaps = [gap for gap in run.judgement.gaps if gap.implementation == name]
        whole = [gap.method for gap in gaps if not gap.quantities and not gap.datasets]
        parts = [gap.method for gap in gaps if gap.method not in whole]
        missing = [some(whole, 8)] * bool(whole) + [f"parts of {some(parts, 8)}"] * bool(parts)
        if missing:
            yield f"{name} does not provide {'; '.join(missing)}."


def requirements(run: JudgedRun, method: Definition) -> Iterator[tuple[str, Requirement]]:
    """Number the requirements that apply. All do in a whole run, else those that the data raise."""
    asked = run.asked.get(method.name, set())
    for position, requirement in enumerate(method.requirements, 1):
        is_asked = any(quantity.name in asked for quantity in requirement.quantities)
        if is_asked or (run.is_whole and not requirement.is_optional):
            yield f"{method.name}.{position}", requirement


def _unchecked_requirements(run: JudgedRun) -> Iterator[str]:
    """Of the methods that were run."""
    for method in (method for name, method in run.methods.items() if name in run.by_method):
        checks = run.by_method[method.name]
        judged = witnessed(check for check in checks if check.implementation == method.owner)
        for label, requirement in requirements(run, method):
            if not any(quantity.name in judged for quantity in requirement.quantities):
                yield label
