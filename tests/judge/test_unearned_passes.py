"""Each way in which a suite can pass when it should not, shown failing here."""

import math
from dataclasses import replace

import pytest
from by_name import DEFINITIONS
from judged import evidence, failed, measured, theirs, true, with_outcome, with_plugin, with_values

from concordant import storage
from concordant.judge.baseline import as_baseline
from concordant.judge.rows import worst_rows
from concordant.judge.verdict import judge
from concordant.judge.witnesses import NO_R_ROUTINE
from concordant.spec.declarations import Deviation, Figure
from concordant.spec.evidence import Baseline, Evidence, FaultDeclaration, JobRecord
from concordant.spec.outcome import Outcome, Simulation
from concordant.spec.rules import Criteria


@pytest.fixture
def lecture():
    return measured("lecture26_trial")


def test_unspoilt_evidence_passes(lecture):
    judgement = judge(evidence(lecture))
    assert (judgement.verdict, judgement.reasons) == ("pass", ())
    assert {check.reference for check in judgement.checks} == {
        "R",
        "oracle",
        "published",
        "identity",
    }


@pytest.mark.parametrize("value", [math.nan, math.inf, 0.0])
def test_no_answer_fails_where_there_is_one(lecture, value):
    judgement = judge(evidence(with_values(lecture, "concordant", "mcnemar", z=value)))
    assert judgement.verdict == "fail"
    assert failed(judgement) == {("mcnemar", "z")}


def test_a_number_fails_where_there_is_no_answer():
    dataset = with_values(measured("mcnemar_no_discordant_pairs"), "concordant", "mcnemar", z=0.0)
    assert failed(judge(evidence(dataset))) == {("mcnemar", "z")}


def test_zero_does_not_pass_for_a_far_tail():
    dataset = with_values(measured("mcnemar_far_tail"), "concordant", "mcnemar", p_value=0.0)
    assert failed(judge(evidence(dataset))) == {("mcnemar", "p_value")}


def test_a_huge_standard_error_of_its_own_does_not_excuse_a_coefficient(lecture):
    outcome = Outcome(values={"coef": {"trt": 0.4}, "se": {"trt": 1e12}})
    judgement = judge(evidence(with_plugin(lecture, "clogit", outcome), implementations=theirs()))
    assert failed(judgement) == {("clogit", "coef"), ("clogit", "se")}


@pytest.mark.parametrize("change", [{"aic": None}, {"z": {}}, {"z": 0.68}, {"z": {"other": 0.68}}])
def test_a_dropped_quantity_or_term_fails(lecture, change):
    judgement = judge(evidence(with_values(lecture, "concordant", "clogit", **change)))
    assert failed(judgement) == {("clogit", *change)}


def test_a_dropped_dataset_fails(lecture):
    assert judge(evidence(lecture, replace(lecture, name="lost", outcomes={}))).verdict == "fail"


def test_a_plugin_may_not_omit_what_it_gives_elsewhere(lecture):
    other = measured("jick_coffee")
    datasets = (
        with_plugin(lecture, "mcnemar", Outcome(values=true(lecture, "mcnemar", "z", "p_value"))),
        with_plugin(other, "mcnemar", Outcome(values=true(other, "mcnemar", "z"))),
    )
    assert failed(judge(evidence(*datasets, implementations=theirs()))) == {("mcnemar", "p_value")}


def test_terms_are_matched_by_name():
    dataset = measured("infertility")
    coef = dataset.outcomes["concordant"]["clogit"].values["coef"]
    reordered = with_values(dataset, "concordant", "clogit", coef=dict(reversed(coef.items())))
    assert judge(evidence(reordered)).verdict == "pass"
    swapped = dict(zip(coef, reversed(coef.values()), strict=True))
    judgement = judge(evidence(with_values(dataset, "concordant", "clogit", coef=swapped)))
    assert failed(judgement) == {("clogit", "coef")}
    assert any("out of order" in check.diagnosis for check in judgement.checks)


@pytest.mark.parametrize("state", ["failed", "not_provided", "over_limit", "no_answer"])
def test_a_skip_of_ours_fails(lecture, state):
    dataset = with_outcome(lecture, "concordant", "cmh", Outcome(state, reason="why"))
    assert judge(evidence(dataset)).verdict == "fail"


def test_zero_checks_are_no_pass(lecture):
    assert judge(evidence()).verdict == "incomplete"
    silent = with_plugin(lecture, "cmh", Outcome())
    assert judge(evidence(silent, implementations=theirs())).verdict == "incomplete"


@pytest.mark.parametrize("witness", ["R", "oracle"])
def test_a_broken_witness_is_incomplete_and_one_past_its_limit_is_shown(witness):
    dataset = measured("sleep")
    broken = with_outcome(dataset, witness, "paired_t", Outcome("failed", reason="broke"))
    assert judge(evidence(broken)).verdict == "incomplete"
    limited = with_outcome(dataset, witness, "paired_t", Outcome("over_limit", reason="too big"))
    judgement = judge(evidence(limited))
    assert judgement.verdict == "pass"
    assert any("too big" in note for note in judgement.notes)


def test_an_identity_alone_is_no_witness():
    dataset = measured("sleep")
    for witness in ("R", "oracle"):
        dataset = with_outcome(dataset, witness, "hotelling", Outcome("over_limit", reason="big"))
    judgement = judge(evidence(dataset))
    assert any(c.reference == "identity" and c.method == "hotelling" for c in judgement.checks)
    assert judgement.verdict == "incomplete"


def test_a_broken_identity_fails_without_any_witness(lecture):
    judgement = judge(evidence(with_values(lecture, "concordant", "cmh", statistic=0.5)))
    assert any(c.reference == "identity" and c.status == "fail" for c in judgement.checks)


def test_agreeing_with_r_against_the_oracle_fails(lecture):
    for runner in ("concordant", "R"):
        lecture = with_values(lecture, runner, "mcnemar", difference=0.2)
    checks = [check for check in judge(evidence(lecture)).checks if check.quantity == "difference"]
    assert {(check.reference, check.status) for check in checks} == {
        ("R", "fail"),
        ("oracle", "fail"),
    }


def test_a_fault_of_r_must_be_declared_on_a_builtin_dataset(lecture):
    spoilt = with_values(lecture, "R", "mcnemar", difference=0.1001)
    assert judge(evidence(spoilt)).verdict == "incomplete"
    judgement = judge(evidence(replace(spoilt, declared=replace(spoilt.declared, kind="user"))))
    (fault,) = (c for c in judgement.checks if c.quantity == "difference" and c.reference == "R")
    assert (judgement.verdict, fault.status) == ("pass", "reference_fault")
    assert fault.reference_digits == pytest.approx(3.1, abs=0.1)


def test_a_declared_fault_of_r_does_not_cover_a_fault_of_ours():
    dataset = with_values(
        measured("rabbits_penicillin"), "concordant", "exact_odds_ratio", ci_high=530.0
    )
    checks = judge(evidence(dataset)).checks
    key = ("exact_odds_ratio", "ci_high")
    assert {check.status for check in checks if (check.method, check.quantity) == key} == {"fail"}


def test_warnings_of_r_are_kept():
    assert measured("clogit_complete_separation").outcomes["R"]["clogit"].warnings


def test_loosened_criteria_stand_beside_the_verdict(lecture):
    judgement = judge(evidence(lecture, criteria=Criteria(4, 12, "a legacy limit")))
    assert judgement.departures == ("4 digits are required, not 8: a legacy limit",)


@pytest.mark.parametrize(
    ("printed", "verdict"),
    [
        ("0.474", "pass"),
        ("0.47", "pass"),
        ("<.5", "pass"),
        ("0.473", "fail"),
        ("0.4740", "fail"),
        ("<.0001", "fail"),
    ],
)
def test_a_figure_is_compared_as_printed(lecture, printed, verdict):
    declared = replace(lecture.declared, published=(Figure("cmh", "statistic", printed),))
    assert judge(evidence(replace(lecture, declared=declared))).verdict == verdict


def test_a_figure_that_matches_no_term_fails(lecture):
    declared = replace(lecture.declared, published=(Figure("clogit", "coef", "0.3185", "trtt"),))
    assert judge(evidence(replace(lecture, declared=declared))).verdict == "fail"


def test_no_digit_is_lost_in_storage(lecture):
    values = {"a": 0.1 + 0.2, "b": 5e-324, "c": -math.inf, "d": {"t": 1 / 3}}
    stored = storage.dumps(evidence(with_outcome(lecture, "x", "cmh", Outcome(values=values))))
    assert storage.loads(stored, Evidence).datasets[0].outcomes["x"]["cmh"].values == values


def test_one_failure_among_many_passes_fails_the_run(lecture):
    z = lecture.outcomes["concordant"]["binomial"].values["z"]
    judgement = judge(evidence(with_values(lecture, "concordant", "binomial", z=z * (1 + 1e-11))))
    assert judgement.verdict == "fail"
    assert sum(check.status == "fail" for check in judgement.checks) == 1


def test_ill_conditioning_lowers_the_demand_but_never_to_nothing(lecture):
    oracle = lecture.outcomes["oracle"]["cmh"]
    hard = with_outcome(lecture, "oracle", "cmh", replace(oracle, condition=1e6))
    nudged = with_values(hard, "concordant", "cmh", general=oracle.values["general"] + 1e-10)
    assert judge(evidence(nudged)).verdict == "pass"
    hopeless = with_outcome(lecture, "oracle", "cmh", replace(oracle, condition=1e15))
    assert judge(evidence(hopeless)).verdict == "incomplete"


def test_the_one_wrong_row_is_the_one_that_is_kept():
    rows = {str(row): 0.5 for row in range(100)}
    outcomes = {
        "oracle": {"clogit": Outcome(values={"fitted": rows})},
        "R": {"clogit": Outcome(values={"fitted": rows | {"3": 0.6}})},
        "concordant": {"clogit": Outcome(values={"fitted": rows | {"71": 0.5001}})},
    }
    kept = worst_rows(outcomes, DEFINITIONS.values())["concordant"]["clogit"].values["fitted"]
    assert 0.5001 in kept.values()
    assert len(kept) <= 4
    assert not kept.keys() & rows.keys()


@pytest.mark.parametrize(
    ("outcome", "verdict"),
    [
        (Outcome(values={"statistic": 4 / 19}), "pass"),
        (Outcome(values={"statistic": 9 / 19}), "incomplete"),
        (Outcome("failed", reason="crashed"), "incomplete"),
    ],
)
def test_a_planted_fault_must_be_caught_by_its_values(lecture, outcome, verdict):
    fault = FaultDeclaration("planted", "mcnemar", "a fault")
    dataset = replace(lecture, planted={"planted": outcome})
    assert judge(evidence(dataset, faults=(fault,))).verdict == verdict


def test_deviations_that_cover_everything_earn_no_pass(lecture):
    dataset = with_plugin(lecture, "mcnemar", Outcome(values={"statistic": 0.47}))
    everything = theirs(deviations=(Deviation("anything goes"),))
    assert judge(evidence(dataset, implementations=everything)).verdict == "incomplete"


def test_an_unfinished_workflow_is_incomplete(lecture):
    assert judge(evidence(lecture, unfinished=("a job was lost",))).verdict == "incomplete"


def test_a_users_study_is_held_to_its_own_digits(lecture):
    z = lecture.outcomes["concordant"]["binomial"].values["z"]
    study = replace(lecture, declared=replace(lecture.declared, kind="user"))
    nudged = with_values(study, "concordant", "binomial", z=z * (1 + 1e-11))
    assert judge(evidence(nudged)).verdict == "pass"
    assert judge(evidence(nudged, criteria=Criteria(study_digits=12))).verdict == "fail"


def test_another_version_of_r_may_have_faults_of_its_own_and_excuses_none_of_ours(lecture):
    spoilt = with_values(lecture, "R", "mcnemar", p_value=0.5)
    judgement = judge(evidence(spoilt, r_is_pinned=False))
    assert judgement.verdict == "pass"
    assert any("another version of R" in check.reason for check in judgement.checks)
    ours_too = with_values(spoilt, "concordant", "mcnemar", p_value=0.5)
    assert judge(evidence(ours_too, r_is_pinned=False)).verdict == "fail"


def test_a_difference_from_r_that_the_oracle_cannot_settle_is_incomplete():
    dataset = with_outcome(measured("sleep"), "oracle", "paired_t", Outcome("over_limit"))
    assert (
        judge(evidence(with_values(dataset, "R", "paired_t", p_less=0.5))).verdict == "incomplete"
    )


@pytest.mark.parametrize("runner", ["concordant", "oracle", "R"])
def test_a_lost_job_is_incomplete_and_no_regression(lecture, runner):
    before = Baseline(tuple(map(as_baseline, judge(evidence(lecture)).checks)))
    lost = with_outcome(lecture, runner, "mcnemar", Outcome("lost", reason="cancelled"))
    assert judge(evidence(lost, baseline=before)).verdict == "incomplete"


def test_a_lost_simulation_is_incomplete_and_a_dropped_one_a_regression(lecture):
    panel = Simulation(0, 500, 1000, 0.01, 0.06, (), (), (), "hotelling")
    before = Baseline(
        tuple(map(as_baseline, judge(evidence(lecture, simulations=(panel,))).checks))
    )
    dropped = evidence(lecture, baseline=before)
    jobs = replace(dropped.provenance, jobs=(JobRecord("theorem", "", reused=False),))
    lost = replace(dropped, provenance=jobs, unfinished=("the job `theorem` did not finish",))
    assert (judge(lost).verdict, judge(dropped).verdict) == ("incomplete", "fail")


def test_another_release_does_not_excuse_a_figure_that_the_user_dropped(lecture):
    study = replace(lecture, declared=replace(lecture.declared, kind="user"))
    before = Baseline(tuple(map(as_baseline, judge(evidence(study)).checks)), other_release=True)
    without = replace(study, declared=replace(study.declared, published=()))
    assert {c.kind for c in judge(evidence(without, baseline=before)).changes} == {"vanished"}


def test_only_another_release_may_drop_a_check_and_only_one_of_its_own_making(lecture):
    given = true(lecture, "mcnemar", "z", "p_value")
    plugged = with_plugin(lecture, "mcnemar", Outcome(values=given))
    checks = tuple(map(as_baseline, judge(evidence(plugged, implementations=theirs())).checks))

    def verdict(dataset, other_release):
        before = Baseline(checks, other_release)
        return judge(evidence(dataset, implementations=theirs(), baseline=before)).verdict

    r = replace(lecture.outcomes["R"]["mcnemar"], skipped={"z": NO_R_ROUTINE})
    without_r = with_outcome(plugged, "R", "mcnemar", r)
    assert (verdict(without_r, False), verdict(without_r, True)) == ("fail", "pass")
    assert verdict(with_values(plugged, "theirs", "mcnemar", z=None), True) == "fail"


@pytest.mark.parametrize("quantity", ["p_less", "p_value"])
def test_agreement_within_rs_tolerance_alone_is_incomplete(quantity):
    dataset = with_outcome(measured("sleep"), "oracle", "paired_t", Outcome("over_limit"))
    dataset = replace(dataset, declared=replace(dataset.declared, published=()))
    r = dataset.outcomes["R"]["paired_t"]
    loose = {quantity: r.values[quantity] * 1.0001}
    r = replace(r, values=r.values | loose, tolerances={quantity: 1e-3})
    dataset = with_outcome(dataset, "R", "paired_t", r)
    judgement = judge(evidence(dataset))
    mine = [c for c in judgement.checks if (c.method, c.quantity) == ("paired_t", quantity)]
    assert (judgement.verdict, {check.status for check in mine}) == ("incomplete", {"not_run"})
    values = {quantity: r.values[quantity] * 1.0001, "statistic": r.values["statistic"]}
    submitted = with_plugin(dataset, "paired_t", Outcome(values=values))
    assert judge(evidence(submitted, implementations=theirs())).verdict == "incomplete"


@pytest.mark.parametrize(
    ("name", "reverse"), [("z", lambda z: -z), ("odds_ratio", lambda r: 1 / r)]
)
def test_the_oracle_does_not_excuse_groups_compared_the_other_way_round(lecture, name, reverse):
    value = reverse(lecture.outcomes["R"]["mcnemar"].values[name])
    study = replace(lecture, declared=replace(lecture.declared, kind="user"))
    judgement = judge(evidence(with_values(study, "R", "mcnemar", **{name: value})))
    assert judgement.verdict == "incomplete"


def test_a_misprint_that_a_lost_oracle_cannot_confirm_is_incomplete():
    whole = measured("rabbits_penicillin")
    assert any(figure.fault for figure in whole.declared.published)
    lost = {"oracle": dict.fromkeys(whole.requests, Outcome("lost", reason="cancelled"))}
    assert judge(evidence(replace(whole, outcomes=whole.outcomes | lost))).verdict == "incomplete"


def without_oracle(dataset):
    late = dict.fromkeys(dataset.requests, Outcome("over_limit", reason="no time"))
    return replace(dataset, outcomes=dataset.outcomes | {"oracle": late})


def test_only_the_oracle_can_say_how_many_digits_an_identity_or_a_stated_answer_owes(lecture):
    # Collinear terms cost such digits, and the oracle measures that.
    score = true(lecture, "clogit", "score")["score"] * (1 + 1e-7)
    spoilt = with_values(lecture, "R", "clogit", score=score)
    spoilt = with_values(spoilt, "concordant", "clogit", score=score)
    stated = replace(lecture.declared, expected={"clogit": {"score": score}})
    for dataset in (spoilt, replace(lecture, declared=stated)):
        assert judge(evidence(dataset)).verdict == "fail"
        judgement = judge(evidence(without_oracle(dataset)))
        assert judgement.verdict == "incomplete" and "no time" in judgement.reasons[0]


def test_a_difference_from_a_figure_waits_for_the_oracle(lecture):
    figure = Figure("mcnemar", "z", f"{true(lecture, 'mcnemar', 'z')['z']:.12f}")
    study = replace(lecture, declared=replace(lecture.declared, published=(figure,)))
    study = with_plugin(study, "mcnemar", Outcome(values={"z": float(figure.printed) + 1e-10}))

    def status(dataset):
        checks = judge(evidence(dataset, implementations=theirs())).checks
        (check,) = (c for c in checks if (c.implementation, c.reference) == ("theirs", "published"))
        return check.status, check.effect

    assert status(study) == ("pass", "")
    assert status(without_oracle(study)) == ("not_run", "incomplete")


def test_no_answer_from_r_alone_does_not_confirm_an_infinite_one():
    dataset = with_values(without_oracle(measured("sleep")), "R", "paired_t", p_less=math.nan)
    dataset = replace(dataset, declared=replace(dataset.declared, published=()))
    checks = judge(evidence(with_values(dataset, "concordant", "paired_t", p_less=math.inf))).checks
    mine = [c for c in checks if (c.method, c.quantity) == ("paired_t", "p_less")]
    assert {(c.status, c.effect) for c in mine} == {("not_run", "shown"), ("not_run", "incomplete")}


def test_an_oracle_out_of_time_is_neither_a_regression_nor_a_pass():
    whole = measured("sleep")
    before = Baseline(tuple(map(as_baseline, judge(evidence(whole)).checks)))
    late = with_outcome(whole, "oracle", "paired_t", Outcome("over_limit", reason="no time"))
    judgement = judge(evidence(late, baseline=before))
    assert judgement.verdict == "incomplete"
    assert judgement.reasons[0].endswith("of the baseline not repeated: no time")
