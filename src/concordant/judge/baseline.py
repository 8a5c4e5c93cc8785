"""Compare a run's checks with those of an earlier one."""

import math
import statistics
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from concordant.judge.compare import WHOLE_METHOD
from concordant.judge.identities import THEOREM
from concordant.judge.records import Change, Check
from concordant.judge.symptoms import MIN_CLOSE_DIGITS
from concordant.spec.evidence import RUNG_PREFIX, Baseline, BaselineCheck, DatasetEvidence, Evidence
from concordant.spec.method import OWN
from concordant.spec.outcome import Outcome
from concordant.spec.rules import Rules
from concordant.terms import find_term

REGRESSIONS = ("newly failing", "vanished", "digits lost")
MIN_CHECKS_FOR_A_TREND = 8


def as_baseline(check: Check) -> BaselineCheck:
    """Keep what identifies a check, and how it ended. Live and recorded R are one witness."""
    witness = check.reference.removesuffix(" (recorded)")
    detail = {"published": check.printed, "identity": check.source}.get(witness, "")
    place = check.dataset, check.method, check.quantity, check.term, check.implementation
    return BaselineCheck(*place, witness, detail, check.status, check.digits, check.value)


def changes(checks: Sequence[Check], baseline: Baseline, evidence: Evidence) -> Iterator[Change]:
    """List the checks that fail, pass, vanished or lost digits since the baseline."""
    datasets = {dataset.name: dataset for dataset in evidence.datasets}
    now = {_key(as_baseline(check)): check for check in checks}
    still_judged = {as_baseline(check)[:5] for check in checks if check.status != "not_run"}
    earlier = {_key(each): each for each in (_respelt(b, datasets) for b in baseline.checks)}
    measured = {
        name: (before, now[name])
        for name, before in earlier.items()
        if name in now and _measures_accuracy(now[name], baseline, evidence)
    }
    lost = _real_losses(measured, evidence.rules)
    # Once a computation has broken down, rounding decides what the rest of its values are.
    broken = {_answer(b) for b in earlier.values() if evidence.rules.isolated_loss and _is_gross(b)}
    for name, before in earlier.items():
        dataset = datasets.get(before.dataset)
        check = now.get(name)
        if check is None or check.status == "not_run":
            removed = (
                baseline.other_release
                and not _is_users_figure(before, dataset)
                and (before[:5] in still_judged or _no_longer_asked(before, dataset))
            )
            excused = _was_lost(before, dataset, evidence) or _not_climbed(
                before, dataset, evidence
            )
            if _was_judged(before) and not removed and not excused:
                after = "not_run" if check else "absent"
                yield Change("vanished", name, before.status, after, before, check)
        elif check.status == "fail" and before.status != "fail":
            if not _is_expected(check, broken):
                yield Change("newly failing", name, before.status, check.status, before, check)
        elif before.status == "fail" and check.status != "fail":
            yield Change("newly passing", name, before.status, check.status, before, check)
        elif name in lost and _answer(check) not in broken:
            digits = f"{before.digits:.2f}", f"{check.digits:.2f}"
            yield Change("digits lost", name, *digits, before, check)
    for name, check in now.items():
        if name not in earlier and check.status == "fail" and not _is_expected(check, broken):
            yield Change("newly failing", name, "absent", check.status, None, check)


def oracle_limit(change: Change, evidence: Evidence) -> str:
    """Name the limit of the oracle's for which a check vanished, if any. That is no regression."""
    name, method, quantity, *_ = change.place
    is_unjudged = change.kind == "vanished" and change.now is not None
    if not is_unjudged or evidence.rules.unsettled_difference != "incomplete":
        return ""
    outcomes = next((each.outcomes for each in evidence.datasets if each.name == name), {})
    oracle = outcomes.get("oracle", {}).get(method, Outcome())
    return oracle.reason if oracle.state == "over_limit" else oracle.skipped.get(quantity, "")


def _answer(check: Check | BaselineCheck) -> tuple[str, str, str]:
    return check.implementation, check.method, check.dataset


def _is_gross(before: BaselineCheck) -> bool:
    is_wrong = before.status == "fail" and not before.digits >= MIN_CLOSE_DIGITS
    return is_wrong or before.quantity == WHOLE_METHOD


def _is_expected(check: Check, broken: Collection[tuple[str, str, str]]) -> bool:
    """Tell whether a new failure is pinned as known, or is accepted in an answer already wrong."""
    return bool(check.accepted_as) or (check.effect == "accepted" and _answer(check) in broken)


def _respelt(before: BaselineCheck, datasets: Mapping[str, DatasetEvidence]) -> BaselineCheck:
    """Spell an earlier check's term as this run does."""
    dataset = datasets.get(before.dataset)
    if before.term and dataset and before.method in dataset.requests:
        return before._replace(term=find_term(before.term, dataset.requests[before.method].terms))
    return before


def _real_losses(pairs: Mapping[str, tuple[BaselineCheck, Check]], rules: Rules) -> set[str]:
    """Name the checks whose loss of digits is more than rounding.

    A rounding error is small now and then by luck, so one check's digits say little. A loss is
    real if the quantity shows it over the datasets, or if the check falls far below both the
    quantity's usual digits and the least accurate value of its own earlier answer.
    """
    by_quantity: dict[tuple[str, ...], list[tuple[float, float]]] = defaultdict(list)
    least: dict[tuple[str, ...], float] = defaultdict(lambda: rules.loss_ceiling)
    for before, check in pairs.values():
        if not math.isnan(before.digits + check.digits):
            both = min(before.digits, rules.loss_ceiling), min(check.digits, rules.loss_ceiling)
            by_quantity[check.implementation, check.method, check.quantity].append(both)
        if before.digits >= MIN_CLOSE_DIGITS:
            least[_answer(check)] = min(least[_answer(check)], before.digits)
    usual = {key: statistics.median(then for then, _ in each) for key, each in by_quantity.items()}
    trends = {
        key
        for key, each in by_quantity.items()
        if len(each) >= MIN_CHECKS_FOR_A_TREND
        and statistics.median(then - now for then, now in each) >= rules.lost_digits
    }
    lost = set()
    for name, (before, check) in pairs.items():
        if min(before.digits, rules.loss_ceiling) - check.digits >= rules.lost_digits:
            quantity = check.implementation, check.method, check.quantity
            level = min(usual[quantity], least[_answer(check)])
            is_far = not rules.isolated_loss or level - check.digits >= rules.isolated_loss
            if is_far or quantity in trends:
                lost.add(name)
    return lost


def _key(check: BaselineCheck) -> str:
    return " / ".join(filter(None, check[:7]))


def _was_judged(before: BaselineCheck) -> bool:
    """A crash or a misspelt name has no digits, and its check goes away when it is mended."""
    return before.status != "not_run" and not (
        before.status == "fail" and math.isnan(before.digits)
    )


def _no_longer_asked(before: BaselineCheck, dataset: DatasetEvidence | None) -> bool:
    """Tell whether this release runs the method on that dataset, but without that quantity."""
    if dataset is None:
        return False
    if before.method not in dataset.requests:
        # The corpus's methods are the release's choice, and a study's are the user's.
        return dataset.declared.kind != "user" and before.implementation == OWN
    return before.quantity not in dataset.requests[before.method].quantities


def _is_users_figure(before: BaselineCheck, dataset: DatasetEvidence | None) -> bool:
    """Tell whether this is a figure from the user's config, which no release can have removed."""
    is_figure = before.reference == "published" and bool(before.detail)
    return is_figure and dataset is not None and dataset.declared.kind == "user"


def _was_lost(before: BaselineCheck, dataset: DatasetEvidence | None, evidence: Evidence) -> bool:
    """Tell whether the check's job was lost. That is incomplete, and no regression."""
    if dataset is None:
        any_lost = any(not job.computed for job in evidence.provenance.jobs)
        return before.dataset == THEOREM and any_lost and not evidence.simulations
    outcomes = (each for by_method in dataset.outcomes.values() for each in by_method.values())
    unread = dataset.description is None and not dataset.refusal
    return unread or any(outcome.state == "lost" for outcome in outcomes)


def _not_climbed(
    before: BaselineCheck, dataset: DatasetEvidence | None, evidence: Evidence
) -> bool:
    """Tell whether this is a rung that a slower machine, or a partial run, did not get to."""
    if dataset is None:
        assert evidence.baseline
        is_partial = evidence.selected or evidence.unfinished or evidence.baseline.other_release
        return bool(is_partial) and before.dataset.startswith(f"{RUNG_PREFIX}_")
    outcome = dataset.outcomes.get(before.implementation, {}).get(before.method)
    return bool(dataset.height and outcome and outcome.state == "over_limit")


def _measures_accuracy(check: Check, baseline: Baseline, evidence: Evidence) -> bool:
    """Digits against R count where the oracle is silent, unless a release changed R's call."""
    alone = check.is_against_r and math.isnan(check.oracle)
    if alone and baseline.other_release:
        return evidence.methods[check.method].owner != OWN
    return alone or check.reference == "oracle"
